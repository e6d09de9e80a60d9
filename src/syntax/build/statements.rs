//! Builds statements.

use super::{Builder, Header};
use crate::syntax::features;
use crate::syntax::token::Token;
use crate::syntax::tree::{
    Expression, ExpressionKind, Field, For, Foreach, Locals, Method, Modifier, Name, Statement,
    StatementKind, SwitchLabel, SwitchLabelKind, SwitchSection, Type,
};

/// What stands before the body of a statement.
#[derive(Clone, Copy)]
pub enum Head<'a> {
    While(&'a Expression<'a>),
    Lock(&'a Expression<'a>),
    For {
        initializers: &'a [Statement<'a>],
        condition: Option<&'a Expression<'a>>,
        steps: &'a [&'a Expression<'a>],
    },
    Foreach {
        ty: &'a Type<'a>,
        name: Name<'a>,
        collection: &'a Expression<'a>,
    },
    Error,
}

/// The grammar reads the body of a `switch` as a flat list of these.
#[derive(Clone, Copy)]
pub enum SwitchItem<'a> {
    Label(&'a SwitchLabel<'a>),
    Statement(&'a Statement<'a>),
}

impl<'a> SwitchItem<'a> {
    fn label(&self) -> Option<SwitchLabel<'a>> {
        if let Self::Label(label) = self { Some(**label) } else { None }
    }

    fn statement(&self) -> Option<Statement<'a>> {
        if let Self::Statement(statement) = self { Some(**statement) } else { None }
    }
}

impl<'a> Builder<'a> {
    pub fn statement(&self, start: u32, end: u32, kind: StatementKind<'a>) -> &'a Statement<'a> {
        match kind {
            StatementKind::If { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).for_each(|branch| self.check_embedded(branch));
            }
            StatementKind::DoWhile { body, .. } => self.check_embedded(body),
            _ => {}
        }
        let span = self.span(start, end);
        self.alloc(Statement { kind: if self.fits_height(span) { kind } else { StatementKind::Error }, span })
    }

    pub fn headed(&self, head: Head<'a>, body: &'a Statement<'a>) -> StatementKind<'a> {
        self.check_embedded(body);
        match head {
            Head::While(condition) => StatementKind::While { condition, body },
            Head::Lock(object) => StatementKind::Lock { object, body },
            Head::For { initializers, condition, steps } => {
                StatementKind::For(self.alloc(For { initializers, condition, steps, body }))
            }
            Head::Foreach { ty: &ty, name, collection } => {
                StatementKind::Foreach(self.alloc(Foreach { ty, name, collection, body }))
            }
            Head::Error => StatementKind::Error,
        }
    }

    /// `for (var x : items)`
    pub fn for_over_collection(&self, sign: Token) -> Head<'a> {
        self.error(
            sign,
            "a `for` loop has three parts",
            "to visit each element, write `foreach (var x in items)`",
        );
        Head::Error
    }

    pub fn foreach_without_type(&self, variable: &Expression<'a>) -> Head<'a> {
        if let ExpressionKind::Call { .. } = variable.kind {
            return self.refuse(variable.span, features::DECONSTRUCTION);
        }
        self.error(
            variable.span,
            "the variable of a `foreach` needs a type",
            "write `foreach (var x in items)`",
        );
        Head::Error
    }

    pub fn foreach(
        &self,
        header: Option<Header>,
        ty: &'a Type<'a>,
        name: Name<'a>,
        collection: &'a Expression<'a>,
    ) -> Head<'a> {
        if header.is_some() {
            self.error(
                name.span,
                "the variable of a `foreach` takes no modifier and no attribute",
                "remove it",
            );
        }
        Head::Foreach { ty, name, collection }
    }

    fn check_embedded(&self, body: &Statement) {
        if let StatementKind::Locals(_) | StatementKind::LocalFunction(_) = body.kind {
            self.error(
                body.span,
                "a declaration cannot be the whole body of a statement",
                "put braces around it",
            );
        }
    }

    pub fn expression_statement(&self, expression: &'a Expression<'a>) -> StatementKind<'a> {
        match expression.kind {
            ExpressionKind::Throw(exception) => StatementKind::Throw(exception),
            _ => StatementKind::Expression(expression),
        }
    }

    pub fn expression_statements(&self, expressions: &[&'a Expression<'a>]) -> &'a [Statement<'a>] {
        let statement = |&value: &&'a Expression<'a>| Statement {
            kind: StatementKind::Expression(value),
            span: value.span,
        };
        self.collect(expressions.iter().map(statement))
    }

    pub fn locals(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        variables: &Field<'a>,
    ) -> StatementKind<'a> {
        let Field { ty, declarators, .. } = *variables;
        let hint = "to make it a field, declare it inside a class";
        if let Some(modifier) = modifiers.iter().find(|&modifier| modifier != Modifier::Const) {
            self.error(
                declarators[0].name.span,
                format!("a local variable cannot be `{}`", modifier.keyword()),
                hint,
            );
        } else if let Some(attribute) = attributes.first() {
            self.error(attribute.name.span, "a local variable cannot have an attribute", hint);
        }
        StatementKind::Locals(self.alloc(Locals {
            is_const: modifiers.has(Modifier::Const),
            ty,
            declarators,
        }))
    }

    pub fn local_function(&self, header: Option<Header<'a>>, function: &Method<'a>) -> StatementKind<'a> {
        if let Some(interface) = function.interface {
            self.error(
                interface.span,
                "the name of a local function cannot have a `.`",
                "is a `;` or an `=` missing before it?",
            );
        }
        let Header { attributes, modifiers } = header.unwrap_or_default();
        StatementKind::LocalFunction(self.alloc(Method { attributes, modifiers, ..*function }))
    }

    pub fn switch_label(&self, start: u32, end: u32, kind: SwitchLabelKind<'a>) -> SwitchItem<'a> {
        SwitchItem::Label(self.alloc(SwitchLabel { kind, span: self.span(start, end) }))
    }

    pub fn switch_sections(&self, items: &[SwitchItem<'a>]) -> &'a [SwitchSection<'a>] {
        if let Some(SwitchItem::Statement(first)) = items.first()
            && !matches!(first.kind, StatementKind::Error)
        {
            self.error(
                first.span,
                "expected `case` or `default`",
                "every statement of a `switch` stands under a label",
            );
        }
        let sections =
            items.chunk_by(|a, b| !matches!((a, b), (SwitchItem::Statement(_), SwitchItem::Label(_))));
        self.collect(sections.map(|items| SwitchSection {
            labels: self.collect(items.iter().filter_map(SwitchItem::label)),
            statements: self.collect(items.iter().filter_map(SwitchItem::statement)),
        }))
    }
}
