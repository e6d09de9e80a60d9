//! The `ast` stage's statements and expressions.

use super::outline::Outline;
use crate::syntax::Sources;
use crate::syntax::tree::{
    Argument, ArrayShape, Body, Case, Expression, ExpressionKind as Kind, For, Initializer,
    InitializerTarget, InitializerValue, InterpolatedPart, LocalsKind, Passing, Statement, StatementKind,
    Try, Type,
};

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub sources: &'a Sources,
}

pub fn passing(passing: Passing) -> &'static str {
    match passing {
        Passing::Value => "",
        Passing::Ref => "ref ",
        Passing::Out => "out ",
        Passing::In => "in ",
    }
}

fn checked(is_checked: bool) -> &'static str {
    if is_checked { "checked" } else { "unchecked" }
}

impl<'a> Syntax<'a> {
    /// A type is shown as it was written.
    pub fn ty(self, ty: &Type) -> &'a str {
        self.sources.text(ty.span)
    }

    pub fn body(self, out: &mut Outline, body: Option<Body>) {
        match body {
            Some(Body::Block(block)) => self.statements(out, block.statements),
            Some(Body::Expression(value)) => self.over(out, "=>", [value]),
            None => {}
        }
    }

    fn statements(self, out: &mut Outline, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(out, statement));
    }

    pub fn statement(self, out: &mut Outline, statement: &Statement) {
        if !matches!(statement.kind, StatementKind::Block(_)) {
            out.quote_start_of(self.sources, statement.span);
        }
        let mut with_body = |title: &str, head, body| {
            out.node(title, "", |out| {
                self.expression(out, head);
                self.statement(out, body);
            });
        };
        match statement.kind {
            StatementKind::While { condition, body } => with_body("while", condition, body),
            StatementKind::DoWhile { body, condition } => with_body("do while", condition, body),
            StatementKind::Lock { object, body } => with_body("lock", object, body),
            StatementKind::Foreach(it) => {
                with_body(
                    &format!("foreach {}", self.sources.text(it.variable.span)),
                    it.collection,
                    it.body,
                );
            }
            StatementKind::For(it) => out.node("for", "", |out| self.for_parts(out, it)),
            StatementKind::If { condition, then, otherwise } => out.node("if", "", |out| {
                self.expression(out, condition);
                out.node("then", "", |out| self.statement(out, then));
                otherwise.iter().for_each(|it| out.node("else", "", |out| self.statement(out, it)));
            }),
            StatementKind::Switch { value, sections } => out.node("switch", "", |out| {
                self.expression(out, value);
                for section in sections {
                    let labels: Vec<_> = section.labels.iter().map(|it| self.sources.text(it.span)).collect();
                    out.node(&labels.join(" "), "", |out| self.statements(out, section.statements));
                }
            }),
            StatementKind::Block(block) => {
                out.node("block", "", |out| self.statements(out, block.statements))
            }
            StatementKind::Checked { is_checked, statements } => {
                out.node(checked(is_checked), "", |out| self.statements(out, statements));
            }
            StatementKind::Using { resource, body } => out.node("using", "", |out| {
                self.statement(out, resource);
                self.statement(out, body);
            }),
            StatementKind::Try(it) => self.try_parts(out, it),
            StatementKind::Locals(locals) => {
                let word = match locals.kind {
                    LocalsKind::Variables => "local",
                    LocalsKind::Constants => "constant",
                    LocalsKind::Resources => "resource",
                };
                for it in locals.declarators {
                    self.over(
                        out,
                        &format!("{word} {}: {}", it.name.text, self.ty(&locals.ty)),
                        it.initializer,
                    );
                }
            }
            StatementKind::LocalFunction(method) => self.method(out, method),
            StatementKind::Expression(value) => self.expression(out, value),
            StatementKind::Return(value) => self.over(out, "return", value),
            StatementKind::Throw(value) => self.over(out, "throw", [value]),
            StatementKind::Yield(Some(value)) => self.over(out, "yield return", [value]),
            StatementKind::Yield(None) => out.leaf("yield break"),
            StatementKind::Rethrow => out.leaf("throw again"),
            StatementKind::Label(name) => out.leaf(&format!("label {}", name.text)),
            StatementKind::Goto(name) => out.leaf(&format!("goto {}", name.text)),
            StatementKind::GotoCase(Some(value)) => self.over(out, "goto case", [value]),
            StatementKind::GotoCase(None) => out.leaf("goto default"),
            StatementKind::Break => out.leaf("break"),
            StatementKind::Continue => out.leaf("continue"),
            StatementKind::Empty => out.leaf("empty"),
            StatementKind::Error => out.leaf("error"),
        }
    }

    fn try_parts(self, out: &mut Outline, parts: &Try) {
        out.node("try", "", |out| self.statements(out, parts.block.statements));
        for catch in parts.catches {
            let caught = catch.ty.map(|ty| self.ty(ty)).into_iter().chain(catch.name.map(|name| name.text));
            out.node(&caught.fold("catch".to_owned(), |title, word| title + " " + word), "", |out| {
                catch.filter.iter().for_each(|&filter| self.over(out, "when", [filter]));
                self.statements(out, catch.block.statements);
            });
        }
        parts
            .finally
            .iter()
            .for_each(|block| out.node("finally", "", |out| self.statements(out, block.statements)));
    }

    fn for_parts(self, out: &mut Outline, parts: &For) {
        self.statements(out, parts.initializers);
        parts.condition.iter().for_each(|&condition| self.over(out, "while", [condition]));
        parts.steps.iter().for_each(|&step| self.over(out, "step", [step]));
        self.statement(out, parts.body);
    }

    /// A node whose children are these expressions.
    pub fn over<'e>(
        self,
        out: &mut Outline,
        title: &str,
        operands: impl IntoIterator<Item = &'e Expression<'e>>,
    ) {
        out.node(title, "", |out| self.each(out, operands));
    }

    pub fn each<'e>(self, out: &mut Outline, expressions: impl IntoIterator<Item = &'e Expression<'e>>) {
        expressions.into_iter().for_each(|expression| self.expression(out, expression));
    }

    pub fn arguments(self, out: &mut Outline, arguments: &[Argument]) {
        for argument in arguments {
            let name = argument.name.map_or(String::new(), |name| format!("{}: ", name.text));
            match (name + passing(argument.passing)).trim_end() {
                "" => self.expression(out, argument.value),
                title => self.over(out, title, [argument.value]),
            }
        }
    }

    fn expression(self, out: &mut Outline, expression: &Expression) {
        let text = self.sources.text(expression.span);
        let optional = |ty: Option<&Type>| ty.map_or(String::new(), |ty| format!(" {}", self.ty(ty)));
        let (title, operands) = match expression.kind {
            Kind::Literal(_) => (format!("literal {text}"), vec![]),
            Kind::Name { .. } => (format!("name {text}"), vec![]),
            Kind::PredefinedType(_) => (format!("type {text}"), vec![]),
            Kind::This | Kind::Base | Kind::Default(_) | Kind::TypeOf(_) | Kind::SizeOf(_) => {
                (text.into(), vec![])
            }
            Kind::Declaration { ty, name } => (format!("local {}: {}", name.text, self.ty(ty)), vec![]),
            Kind::ConditionalReceiver => ("the value that is not null".into(), vec![]),
            Kind::Error => ("error".into(), vec![]),
            Kind::Parenthesized(inner) => ("parentheses".into(), vec![inner]),
            Kind::Checked { is_checked, operand } => (checked(is_checked).into(), vec![operand]),
            Kind::FromEnd(count) => ("from the end".into(), vec![count]),
            Kind::Range { start: None, end } => ("range up to".into(), end.into_iter().collect()),
            Kind::Range { start: Some(start), end } => {
                ("range from".into(), [start].into_iter().chain(end).collect())
            }
            Kind::Throw(inner) => ("throw".into(), vec![inner]),
            Kind::Member { target, name, type_arguments } => {
                let arguments: Vec<_> = type_arguments.iter().map(|ty| self.ty(ty)).collect();
                let arguments =
                    if arguments.is_empty() { "".into() } else { format!("<{}>", arguments.join(", ")) };
                (format!("member .{}{arguments}", name.text), vec![target])
            }
            Kind::ConditionalAccess { target, access } => ("if not null".into(), vec![target, access]),
            Kind::NewArray { shape, items } => {
                let (title, lengths) = match *shape {
                    ArrayShape::Sized { element, lengths } => {
                        (format!("new array of {}", self.ty(element)), lengths)
                    }
                    ArrayShape::Typed(ty) => (format!("new {}", self.ty(ty)), &[][..]),
                    ArrayShape::Inferred { .. } => ("new array".into(), &[][..]),
                };
                let lengths = lengths.iter().map(|length| length.value);
                (title, lengths.chain(items.unwrap_or_default().iter().copied()).collect())
            }
            Kind::ArrayItems(items) => ("array items".into(), items.to_vec()),
            Kind::Unary { operator, operand } => (format!("unary {}", operator.symbol()), vec![operand]),
            Kind::Step { step, is_prefix, target } => {
                (format!("{} {}", if is_prefix { "prefix" } else { "postfix" }, step.symbol()), vec![target])
            }
            Kind::Cast { ty, operand } => (format!("cast to {}", self.ty(ty)), vec![operand]),
            Kind::As { operand, ty } => (format!("as {}", self.ty(ty)), vec![operand]),
            Kind::Binary { operator, left, right } => {
                (format!("binary {}", operator.symbol()), vec![left, right])
            }
            Kind::Assign { operator, target, value } => {
                (format!("assign {}=", operator.map_or("", |it| it.symbol())), vec![target, value])
            }
            Kind::Conditional { condition, then, otherwise } => {
                ("conditional".into(), vec![condition, then, otherwise])
            }
            Kind::Is { operand, pattern } => {
                (format!("is {}", self.sources.text(pattern.span)), vec![operand])
            }
            Kind::Switch { value, arms } => {
                return out.node("switch", "", |out| {
                    self.expression(out, value);
                    arms.iter().for_each(|arm| self.arm(out, arm.case, arm.value));
                });
            }
            Kind::With { target, initializer } => {
                return out.node("with", "", |out| {
                    self.expression(out, target);
                    self.initializer(out, initializer);
                });
            }
            Kind::Tuple(items) => return out.node("tuple", "", |out| self.arguments(out, items)),
            Kind::Collection(items) => return out.node("collection", "", |out| self.arguments(out, items)),
            Kind::NewAnonymous(members) => {
                return out.node("new anonymous", "", |out| self.arguments(out, members));
            }
            Kind::Call { callee, arguments } => return self.applied(out, "call", callee, arguments),
            Kind::Index { target, arguments } => return self.applied(out, "index", target, arguments),
            Kind::New { ty, arguments, initializer } => {
                return out.node(&format!("new{}", optional(ty)), "", |out| {
                    self.arguments(out, arguments);
                    initializer.iter().for_each(|initializer| self.initializer(out, initializer));
                });
            }
            Kind::Lambda(lambda) => {
                let names: Vec<_> =
                    lambda.parameters.unwrap_or_default().iter().map(|it| it.name.text).collect();
                return out.node(&format!("lambda ({})", names.join(", ")), "", |out| {
                    self.body(out, Some(lambda.body))
                });
            }
            Kind::Interpolated(parts) => {
                return out
                    .node("interpolated string", "", |out| parts.iter().for_each(|it| self.part(out, it)));
            }
        };
        self.over(out, &title, operands);
    }

    fn arm(self, out: &mut Outline, case: Case, value: &Expression) {
        out.node(&format!("case {}", self.sources.text(case.pattern.span)), "", |out| {
            case.guard.iter().for_each(|&guard| self.over(out, "when", [guard]));
            self.expression(out, value);
        });
    }

    fn applied(self, out: &mut Outline, title: &str, target: &Expression, arguments: &[Argument]) {
        out.node(title, "", |out| {
            self.expression(out, target);
            self.arguments(out, arguments);
        });
    }

    fn part(self, out: &mut Outline, part: &InterpolatedPart) {
        match *part {
            InterpolatedPart::Text(text) => out.leaf(&format!("text {:?}", String::from_utf16_lossy(text))),
            InterpolatedPart::Hole { value, alignment, format } => {
                let title = format
                    .map_or("hole".into(), |format| format!("hole, as {}", String::from_utf16_lossy(format)));
                self.over(out, &title, [value].into_iter().chain(alignment));
            }
        }
    }

    fn initializer(self, out: &mut Outline, initializer: &Initializer) {
        let members = match *initializer {
            Initializer::Object(members) => members,
            Initializer::Collection(elements) => {
                return elements
                    .iter()
                    .for_each(|it| out.node("add", "", |out| self.arguments(out, it.arguments)));
            }
        };
        for member in members {
            let (title, index) = match member.target {
                InitializerTarget::Member(name) => (format!("set .{}", name.text), &[][..]),
                InitializerTarget::Index(arguments) => ("set element".to_owned(), arguments),
            };
            out.node(&title, "", |out| {
                self.arguments(out, index);
                match member.value {
                    InitializerValue::Expression(value) => self.expression(out, value),
                    InitializerValue::Nested(inner) => self.initializer(out, &inner),
                }
            });
        }
    }
}
