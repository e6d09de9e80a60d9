//! Builds statements.

use super::Builder;
use crate::syntax::tree::{
    Expression, ExpressionKind, Field, Locals, Method, Modifier, Statement, StatementKind, SwitchLabel,
    SwitchLabelKind, SwitchSection,
};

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
            StatementKind::While { body, .. }
            | StatementKind::DoWhile { body, .. }
            | StatementKind::Lock { body, .. } => {
                self.check_embedded(body);
            }
            StatementKind::For(for_loop) => self.check_embedded(for_loop.body),
            StatementKind::Foreach(foreach) => self.check_embedded(foreach.body),
            _ => {}
        }
        let span = self.span(start, end);
        self.alloc(Statement { kind: if self.fits_height(span) { kind } else { StatementKind::Error }, span })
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

    pub fn locals(&self, variables: &Field<'a>) -> StatementKind<'a> {
        let Field { attributes, modifiers, ty, declarators } = *variables;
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

    pub fn local_function(&self, function: &'a Method<'a>) -> StatementKind<'a> {
        if let Some(interface) = function.interface {
            self.error(
                interface.span,
                "the name of a local function cannot have a `.`",
                "is a `;` or an `=` missing before it?",
            );
        }
        StatementKind::LocalFunction(function)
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
