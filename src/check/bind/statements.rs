//! Blocks, declarations and the simple statements.

use super::Binder;
use super::functions::LocalFunction;
use super::locals::LocalName;
use super::operand::{Meaning, Operand};
use crate::check::build;
use crate::check::declare::Container;
use crate::check::model::{
    Block, Expression, KnownMethod, KnownType, LocalKind, Statement, StatementKind as Kind, Type,
};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written, LocalsKind, StatementKind};

/// The local functions of a block that are yet to be reached, in source order.
pub type Announced = std::vec::IntoIter<LocalFunction>;

impl<'a> Binder<'a, '_> {
    /// The statements of a block, in the scope that is open.
    pub(super) fn statements(&mut self, written: &'a [syntax::Statement<'a>]) -> Vec<Statement> {
        let mut functions = self.announce(written);
        self.announced_statements(written, &mut functions)
    }

    /// Brings the names that a block declares into scope, which they are from its very start.
    pub(super) fn announce(
        &mut self,
        written: impl IntoIterator<Item = &'a syntax::Statement<'a>>,
    ) -> Announced {
        let mut functions = Vec::new();
        for statement in written {
            match statement.kind {
                StatementKind::Locals(locals) => {
                    for declarator in locals.declarators {
                        self.declare_name(declarator.name, LocalName::Pending);
                    }
                }
                StatementKind::LocalFunction(function) => {
                    functions.push(self.announce_local_function(function))
                }
                StatementKind::Label(name) => self.announce_label(name),
                _ => {}
            }
        }
        functions.into_iter()
    }

    pub(super) fn announced_statements(
        &mut self,
        written: &'a [syntax::Statement<'a>],
        functions: &mut Announced,
    ) -> Vec<Statement> {
        let mut bound = Vec::new();
        let mut resources = Vec::new();
        for statement in written {
            match statement.kind {
                StatementKind::Empty => {}
                StatementKind::Locals(locals) => resources.extend(self.locals(locals, &mut bound)),
                StatementKind::LocalFunction(function) => {
                    if let (Some(announced), Some(body)) = (functions.next(), function.body) {
                        self.local_function(announced, body);
                    }
                }
                _ => bound.push(Statement { kind: self.statement(statement), span: statement.span }),
            }
        }
        self.disposing(bound, resources)
    }

    /// The body of an `if`, a loop or a `lock`, which is a scope even without braces.
    pub(super) fn embedded(&mut self, written: &'a syntax::Statement<'a>) -> Statement {
        let mut block = self.block(std::slice::from_ref(written));
        match block.statements.len() {
            1 if block.locals.is_empty() => block.statements.remove(0),
            _ => build::block(block, written.span),
        }
    }

    pub(super) fn block(&mut self, statements: &'a [syntax::Statement<'a>]) -> Block {
        self.scoped(|binder| binder.statements(statements))
    }

    fn statement(&mut self, written: &'a syntax::Statement<'a>) -> Kind {
        let span = written.span;
        match written.kind {
            StatementKind::Block(block) => Kind::Block(self.block(block.statements)),
            StatementKind::Expression(value) => Kind::Expression(self.effect(value)),
            StatementKind::If { condition, then, otherwise } => Kind::If {
                condition: self.condition(condition),
                then: Box::new(self.embedded(then)),
                otherwise: otherwise.map(|otherwise| Box::new(self.embedded(otherwise))),
            },
            StatementKind::While { condition, body } => self.plain_loop(true, Some(condition), &[], body),
            StatementKind::DoWhile { body, condition } => self.plain_loop(false, Some(condition), &[], body),
            StatementKind::For(written) => Kind::Block(self.for_loop(written, span)),
            StatementKind::Foreach(written) => Kind::Block(self.foreach(written, span)),
            StatementKind::Switch { value, sections } => Kind::Block(self.switch(value, sections, span)),
            StatementKind::Break => self.loop_jump(Kind::Break, span),
            StatementKind::Continue => self.loop_jump(Kind::Continue, span),
            StatementKind::Label(name) => self.label_statement(name),
            StatementKind::Goto(name) => self.goto(name),
            StatementKind::GotoCase(constant) => self.goto_case(constant, span),
            StatementKind::Yield(value) => self.yield_statement(value, span),
            StatementKind::Try(written) => Kind::Block(self.try_statement(written, span)),
            StatementKind::Rethrow => self.rethrow(span),
            StatementKind::Using { resource, body } => Kind::Block(self.using(resource, body)),
            StatementKind::Return(value) => self.return_statement(value, span),
            StatementKind::Throw(exception) => {
                let throw = self.throw(exception, span);
                Kind::Expression(self.convert(throw, Type::VOID))
            }
            StatementKind::Lock { object, body } => self.lock(object, body, span),
            StatementKind::Checked { is_checked, statements } => {
                Kind::Block(self.checking(is_checked, |binder| binder.block(statements)))
            }
            StatementKind::Error => Kind::Expression(build::error(span)),
            StatementKind::Empty | StatementKind::Locals(_) | StatementKind::LocalFunction(_) => {
                unreachable!("these are bound with their block")
            }
        }
    }

    /// An expression that is evaluated only for what it does.
    pub(super) fn effect(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        match written.kind {
            // Without the old value, `x++` is `++x`.
            Written::Step { step, target, .. } => self.step(step, true, target, written.span),
            Written::ConditionalAccess { .. } if ends_in_call(written) => self.conditional_effect(written),
            Written::Throw(exception) => {
                let throw = self.throw(exception, written.span);
                self.convert(throw, Type::VOID)
            }
            Written::Assign { .. } | Written::Call { .. } | Written::New { .. } | Written::Error => {
                let operand = self.operand(written);
                self.with_own_type(operand)
            }
            _ => match self.operand(written) {
                operand if operand.is_error() => build::error(written.span),
                _ => self.error_with_hint(
                    written.span,
                    "this expression does nothing, so it cannot be a statement",
                    "only an assignment, a call, `++`, `--` or `new` can stand alone",
                ),
            },
        }
    }

    /// The type of a declaration, or `None` for `var`.
    pub(super) fn declared_type(&mut self, written: &syntax::Type<'a>) -> Option<Type> {
        let is_inferred = written.simple_name().is_some_and(|name| {
            name.text == "var" && self.program.find_container(&self.scope, name, &[]).is_none()
        });
        (!is_inferred).then(|| self.resolve(written))
    }

    pub(super) fn resolve(&mut self, written: &syntax::Type<'a>) -> Type {
        self.program.resolve_type(&self.scope, written)
    }

    /// Gives the variables that `using` declares, each after the number of statements that are bound by then.
    pub(super) fn locals(
        &mut self,
        locals: &'a syntax::Locals<'a>,
        bound: &mut Vec<Statement>,
    ) -> Vec<(usize, Expression)> {
        let is_const = locals.kind == LocalsKind::Constants;
        let kind =
            if locals.kind == LocalsKind::Resources { LocalKind::Resource } else { LocalKind::Variable };
        let mut resources = Vec::new();
        let mut declared = self.declared_type(&locals.ty);
        if declared.is_none() && (is_const || locals.declarators.len() > 1) {
            let message = "`var` declares one variable, and no constant";
            declared = Some(self.error_with_hint(locals.ty.span, message, "write the type instead").ty);
        }
        for &syntax::Declarator { name, initializer } in locals.declarators {
            let (local, value) = match (declared, initializer) {
                (Some(ty), _) if is_const => {
                    let value = match initializer {
                        Some(written) => self.constant_of_type(written, ty),
                        None => self.error(name.span, format!("the constant `{}` needs a value", name.text)),
                    };
                    self.declare_name(name, LocalName::Constant(value));
                    continue;
                }
                (Some(ty), _) => {
                    let local = self.declare_variable(name, ty, kind);
                    let Some(written) = initializer else {
                        if kind == LocalKind::Resource {
                            self.error(
                                name.span,
                                format!("the `using` variable `{}` needs a value", name.text),
                            );
                        }
                        continue;
                    };
                    (local, self.initial_value(written, ty))
                }
                (None, _) => {
                    let value = match initializer {
                        Some(written) => {
                            let operand = self.operand(written);
                            self.with_natural_type(operand)
                        }
                        None => self.error(name.span, "`var` needs a value to take its type from"),
                    };
                    (self.declare_variable(name, value.ty, kind), value)
                }
            };
            bound.push(build::assign(self.local(local, name.span), value, name.span).into_statement());
            if kind == LocalKind::Resource {
                resources.push((bound.len(), self.local(local, name.span)));
            }
        }
        resources
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a syntax::Expression<'a>>, span: Span) -> Kind {
        let function = &self.body.functions[self.frame().id];
        let result = function.result;
        if function.yields.is_some() {
            let hint = "write `yield return value;` or `yield break;`";
            return Kind::Expression(self.error_with_hint(
                span,
                "an iterator cannot have a plain `return`",
                hint,
            ));
        } else if self.around().cleanups > 0 {
            return self.leaves_finally(span);
        }
        let Some(value) = value else {
            if result == Type::VOID || (result == Type::ERROR && self.frame().returns.is_none()) {
                return Kind::Return(None);
            }
            let message = format!("this `return` needs a value of type {}", self.quoted(result));
            return Kind::Expression(self.error(span, message));
        };
        let operand = self.operand(value);
        if let Some(returns) = &mut self.frame_mut().returns {
            returns.push(operand);
            return Kind::Return(None);
        }
        if result == Type::VOID {
            return Kind::Expression(
                self.error(span, "this function is `void`, so it cannot return a value"),
            );
        }
        // During a trial, converting a lambda makes no code, and so would not find that it is wrong.
        if self.trials_left.is_some() && operand.is_lambda() && !self.converts(&operand, result) {
            return Kind::Expression(self.error(span, "this lambda does not fit the result"));
        }
        Kind::Return(Some(self.convert(operand, result)))
    }

    /// `{ var held = object; Monitor.Enter(held); body; finally Monitor.Exit(held); }`
    fn lock(
        &mut self,
        object: &'a syntax::Expression<'a>,
        body: &'a syntax::Statement<'a>,
        span: Span,
    ) -> Kind {
        let mut object = self.value(object);
        if self.symbols().is_value(object.ty) {
            let message = format!("`lock` needs a reference, but this is {}", self.quoted(object.ty));
            object =
                self.error_with_hint(object.span, message, "lock a `readonly object` made for the purpose");
        }
        let object = self.convert(object.into(), Type::OBJECT);
        let (keep, held) = self.store(object);
        let monitor = Container::Type(self.known_type(KnownType::Monitor));
        let [enter, cleanup] = [KnownMethod::MonitorEnter, KnownMethod::MonitorExit].map(|method| {
            let arguments = vec![Operand::from(held.clone()).into()];
            self.call_named(Meaning::Container(monitor.clone()), method.name(), arguments, held.span)
        });
        let guarded = Statement { span, ..build::guarded(self.embedded(body), cleanup.into_statement()) };
        let statements = vec![keep.into_statement(), enter.into_statement(), guarded];
        Kind::Block(Block { locals: Vec::new(), statements })
    }
}

fn ends_in_call(written: &syntax::Expression) -> bool {
    match written.kind {
        Written::ConditionalAccess { access, .. } => ends_in_call(access),
        kind => matches!(kind, Written::Call { .. } | Written::Step { .. } | Written::Error),
    }
}
