//! The outermost layer of a method or a local function: its parameters, and the code that is implicit in it.

use std::mem::replace;

use rustc_hash::FxHashSet;

use super::Binder;
use super::frame::Frame;
use super::locals::LocalName;
use super::names::Use;
use super::operand::Receiver;
use crate::check::build;
use crate::check::declare::Code;
use crate::check::model::{
    Block, Expression, FieldId, FieldRef, Function, FunctionId, LocalKind, MethodId, MethodKind, MethodRef,
    Mode, Parameter, Statement, Type,
};
use crate::syntax::{Diagnostic, Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub(super) fn new_function(&mut self, symbol: Option<MethodId>, result: Type, span: Span) -> FunctionId {
        self.body.functions.push(Function {
            parent: self.frames.last().map(|frame| frame.id),
            symbol,
            parameters: Vec::new(),
            result,
            block: Block::default(),
            span,
            captures: Vec::new(),
            is_delegate: false,
            yields: None,
        })
    }

    /// Gives a function the code that `bind` makes.
    pub(super) fn fill_function(
        &mut self,
        frame: Frame<'a>,
        bind: impl FnOnce(&mut Self) -> Vec<Statement>,
    ) -> Frame<'a> {
        let id = frame.id;
        self.frames.push(frame);
        self.body.functions[id].block = self.scoped(bind);
        self.frames.pop().expect("it was pushed above")
    }

    /// A parameter without a name is one that the code cannot mention.
    pub(super) fn declare_parameter(&mut self, name: syntax::Name, ty: Type, mode: Mode) {
        let (function, local) = (self.frame().id, self.new_local(name, ty, LocalKind::Parameter, mode));
        self.body.functions[function].parameters.push(local);
        if !name.text.is_empty() {
            self.declare_name(name, LocalName::Variable(local));
        }
    }

    fn declare_parameters(&mut self, method: MethodId) {
        self.declare_parameters_but(method, |_| false);
    }

    /// The code cannot mention those whose positions are `is_hidden`.
    pub(super) fn declare_parameters_but(&mut self, method: MethodId, is_hidden: impl Fn(usize) -> bool) {
        let mut seen = FxHashSet::default();
        for (position, parameter) in self.symbols()[method].parameters.clone().iter().enumerate() {
            // A repeated name has been reported with the signature.
            let is_named = seen.insert(parameter.name.clone()) && !is_hidden(position);
            let text = if is_named { &parameter.name } else { "" };
            let name = syntax::Name { text, span: parameter.span };
            self.declare_parameter(name, parameter.ty, parameter.mode);
        }
    }

    /// The type whose code is being bound, as that code sees it.
    pub(super) fn own_type(&self) -> Type {
        self.scope.owner.map_or(Type::ERROR, |owner| self.symbols().own_type(owner))
    }

    /// Whether this is the code of a constructor or an `init`, which may assign the `readonly` fields of `this`.
    /// With `of_statics`, whether it is that of the static initialiser.
    pub(super) fn is_constructing(&self, of_statics: bool) -> bool {
        let Some(symbol) = self.body.functions[self.frame().id].symbol else { return false };
        match self.symbols()[symbol].kind {
            MethodKind::StaticInitializer => of_statics,
            MethodKind::Constructor => !of_statics,
            MethodKind::Accessor(id) => {
                !of_statics && self.symbols()[id].is_init_only && self.symbols()[id].setter == Some(symbol)
            }
            _ => false,
        }
    }

    /// The method's own parameter at this position.
    pub(super) fn parameter(&self, position: usize, span: Span) -> Expression {
        self.local(self.body.functions[FunctionId::ROOT].parameters[position], span)
    }

    pub(super) fn method(&mut self, method: MethodId, code: Code<'a>) {
        let symbol = &self.symbols()[method];
        let (result, span, is_static) = (symbol.result, symbol.span, symbol.is_static);
        let root = self.new_function(Some(method), result, span);
        self.fill_function(Frame::new(root, false), |binder| {
            if !is_static {
                let ty = binder.own_type();
                let mode = if binder.symbols().is_value(ty) { Mode::Ref } else { Mode::Value };
                let name = syntax::Name { text: "this", span };
                binder.body.this = Some(binder.new_local(name, ty, LocalKind::This, mode));
            }
            binder.code(method, code, span)
        });
    }

    fn code(&mut self, method: MethodId, code: Code<'a>, span: Span) -> Vec<Statement> {
        let mut statements = self.prologue(method, code, span);
        self.has_this = self.body.this.is_some();
        match code {
            Code::Written(body)
            | Code::Constructor { body: Some(body), .. }
            | Code::StaticInitializer(Some(body)) => {
                statements.extend(self.function_body(body));
            }
            Code::StaticInitializer(None) | Code::Constructor { body: None, .. } => {}
            Code::TopLevel(written) => {
                statements.extend(self.statements(written));
                if self.symbols()[method].result == Type::INT {
                    statements.push(build::returning(build::int(0, span)));
                }
            }
            Code::Finalizer(body) => statements.push(self.finalizer(body, span)),
            Code::AutomaticGetter(field) => statements.push(build::returning(self.own_field(field, span))),
            Code::AutomaticSetter(field) => {
                let value = self.parameter(0, span);
                statements.push(build::assign(self.own_field(field, span), value, span).into_statement());
            }
            Code::AutomaticEvent(field, operator) => {
                statements.push(self.automatic_event(field, operator, span))
            }
            Code::Multicast => statements.extend(self.invoke_all(span)),
            Code::Record(member) => statements.extend(self.record_member(member, span)),
        }
        statements
    }

    /// Declares the parameters, and gives what runs before the body: initialisers, and another constructor.
    fn prologue(&mut self, method: MethodId, code: Code<'a>, span: Span) -> Vec<Statement> {
        // Initialisers see only the parameters of a primary constructor, so others are declared after them.
        let sees_parameters = matches!(code, Code::Constructor { is_primary: true, .. });
        let mut statements =
            if sees_parameters { self.declare_primary_parameters(method) } else { Vec::new() };
        statements.extend(match code {
            Code::StaticInitializer(_) => self.field_initializers(true),
            Code::Constructor { initializer, .. }
                if !self.defers_to_sibling(initializer) && !self.program.is_copy_constructor(method) =>
            {
                self.field_initializers(false)
            }
            _ => Vec::new(),
        });
        if !sees_parameters {
            self.declare_parameters(method);
        }
        if let Code::Constructor { initializer, .. } = code {
            statements.extend(self.chained_constructor(initializer, span).map(Expression::into_statement));
        }
        statements
    }

    /// `try { body } finally { base.Finalize(); }`
    fn finalizer(&mut self, body: syntax::Body<'a>, span: Span) -> Statement {
        let own = build::group(self.function_body(body), span);
        let base = self.base_receiver(span);
        let inherited = self.member_of_value(base, Use::plain("Finalize", span));
        build::guarded(own, self.invoke(inherited, Vec::new(), span).into_statement())
    }

    pub(super) fn function_body(&mut self, body: syntax::Body<'a>) -> Vec<Statement> {
        match body {
            syntax::Body::Block(block) => {
                self.note_yields(block);
                self.statements(block.statements)
            }
            syntax::Body::Expression(value) if self.body.functions[self.frame().id].result == Type::VOID => {
                vec![self.effect(value).into_statement()]
            }
            syntax::Body::Expression(value) => {
                vec![Statement { kind: self.return_statement(Some(value), value.span), span: value.span }]
            }
        }
    }

    pub(super) fn own_field(&self, id: FieldId, span: Span) -> Expression {
        let this = self.body.this.filter(|_| !self.symbols()[id].is_static);
        let receiver = this.map(|this| self.local(this, span));
        build::field(self.symbols(), receiver, FieldRef { id, owner: self.own_type() }, span)
    }

    fn field_initializers(&mut self, of_statics: bool) -> Vec<Statement> {
        let mut statements = Vec::new();
        for id in self.scope.owner.map(|owner| self.symbols()[owner].fields.clone()).unwrap_or_default() {
            let field = &self.symbols()[id];
            if field.is_static == of_statics
                && !field.is_const
                && let Some((scope, value)) = self.program.initializer(id)
            {
                let (place, outer) = (self.own_field(id, value.span), replace(&mut self.scope, scope));
                let block = self.scoped(|binder| {
                    let initial = binder.initial_value(value, place.ty);
                    vec![build::assign(place, initial, value.span).into_statement()]
                });
                statements.push(build::block(block, value.span));
                self.scope = outer;
            }
        }
        statements
    }

    /// Whether a constructor starts with `: this(..)`, and so leaves the fields to the one that it calls.
    fn defers_to_sibling(&self, initializer: Option<syntax::ConstructorInitializer>) -> bool {
        initializer.is_some_and(|call| {
            !call.calls_base && !self.is_zero_construction(self.own_type(), call.arguments)
        })
    }

    fn chained_constructor(
        &mut self,
        initializer: Option<syntax::ConstructorInitializer<'a>>,
        name: Span,
    ) -> Option<Expression> {
        let (own_type, span) = (self.own_type(), initializer.map_or(name, |call| call.span));
        let target = if self.defers_to_sibling(initializer) {
            own_type
        } else if self.symbols().is_value(own_type) {
            return None;
        } else {
            self.symbols().base_of(own_type).filter(|&base| base != Type::OBJECT || initializer.is_some())?
        };
        if initializer.is_none() && self.needs_arguments(target) {
            // The constructor that passes them may be hidden by an error.
            if self.program.is_incomplete(own_type) {
                return Some(build::error(span));
            }
            let message =
                format!("the base class {} has no constructor without parameters", self.quoted(target));
            return Some(self.error_with_hint(
                span,
                message,
                "write a constructor that passes them on with `: base(..)`",
            ));
        }
        let arguments = self.arguments(initializer.map_or(&[], |call| call.arguments));
        let Some((constructor, arguments)) = self.choose_constructor(target, own_type, arguments, span)
        else {
            return Some(build::error(span));
        };
        if self.program.chain_constructor(self.body.functions[FunctionId::ROOT].symbol?, constructor.id) {
            return Some(self.error(span, "a constructor cannot call itself, directly or through another"));
        }
        let this = self.local(self.body.this?, span);
        Some(self.call_method(Receiver::Value(this), constructor, arguments, span))
    }

    fn needs_arguments(&self, class: Type) -> bool {
        let symbols = self.symbols();
        let mut constructors =
            symbols.definition_of(class).into_iter().flat_map(|id| symbols.methods_named(id, ".ctor"));
        let is_required = |parameter: &Parameter| !parameter.is_optional && !parameter.is_params;
        !self.program.is_incomplete(class)
            && constructors.all(|id| symbols[id].parameters.iter().any(is_required))
    }

    /// Makes a local function callable, from anywhere in its block. Gives what `local_function` needs.
    pub(super) fn announce_local_function(&mut self, function: &'a syntax::Method<'a>) -> LocalFunction {
        let (symbol, scope) = self.program.declare_local_function(&self.scope, function);

        let id = self.new_function(Some(symbol), self.symbols()[symbol].result, function.name.span);
        let type_arguments = self.scope.type_parameters.clone();
        let method = MethodRef { id: symbol, owner: self.own_type(), type_arguments };
        self.declare_name(function.name, LocalName::Function(id, method));
        LocalFunction { id, symbol, scope }
    }

    /// A `static` local function may not capture a variable even by calling a function that does.
    pub(super) fn check_static_functions(&mut self) {
        for function in self.body.functions.values() {
            let is_static = function.symbol.is_some_and(|id| self.program.symbols[id].is_static);
            if let Some(&local) = function.captures.first().filter(|_| is_static) {
                let message = format!(
                    "this is `static`, but calls a function that captures `{}`",
                    self.body.locals[local].name
                );
                self.program
                    .diagnostics
                    .push(Diagnostic::error(function.span, message).with_hint("remove `static`"));
            }
        }
    }

    pub(super) fn local_function(&mut self, function: LocalFunction, body: syntax::Body<'a>) {
        for parameter in self.symbols()[function.symbol].parameters.clone().iter() {
            self.local_default(parameter);
        }
        let outer = replace(&mut self.scope, function.scope);
        self.fill_function(Frame::new(function.id, self.symbols()[function.symbol].is_static), |binder| {
            binder.declare_parameters(function.symbol);
            binder.function_body(body)
        });
        self.scope = outer;
    }
}

/// A local function that has been announced, but whose code is not yet bound.
pub struct LocalFunction {
    id: FunctionId,
    symbol: MethodId,
    scope: crate::check::declare::Scope,
}
