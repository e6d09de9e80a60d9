//! `switch`. Integer labels stay constants, for a jump table; any other label becomes a test.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Binder;
use super::frame::{CaseJump, Surroundings};
use super::locals::InnerScope;
use super::operand::{Meaning, Operand};
use crate::check::build;
use crate::check::declare::Container;
use crate::check::model::{Block, Constant, Expression, Label, Section, Statement, StatementKind, Type};
use crate::syntax::tree::{self as syntax, BinaryOperator, PatternKind};
use crate::syntax::{Diagnostic, Span};

/// The labels so far, to find one that can never be reached.
#[derive(Default)]
pub struct Seen {
    constants: FxHashMap<Key, Span>,
    types: Vec<(Type, Span)>,
    pub default: Option<Span>,
    /// Whether a `default`, or a pattern other than a constant, stands anywhere in the `switch`.
    has_default: bool,
}

impl Seen {
    pub fn before<'a>(mut cases: impl Iterator<Item = Option<syntax::Case<'a>>>) -> Self {
        let is_constant = |case: syntax::Case| match case.pattern.kind {
            PatternKind::Constant(value) => matches!(value.kind, syntax::ExpressionKind::Literal(_)),
            _ => false,
        };
        Self { has_default: !cases.all(|case| case.is_some_and(is_constant)), ..Self::default() }
    }
}

/// A constant label, in a form that is equal for two which match the same values.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Null,
    Number(Type, i128),
    Text(Rc<[u16]>),
}

impl Key {
    fn of(constant: &Constant, ty: Type) -> Self {
        match *constant {
            Constant::Null => Self::Null,
            Constant::Bool(truth) => Self::Number(ty, truth.into()),
            Constant::Integer(number) => Self::Number(ty, number),
            // Adding zero turns -0.0 into 0.0.
            Constant::Real(real) => Self::Number(ty, (real + 0.0).to_bits().into()),
            Constant::String(ref text) => Self::Text(text.clone()),
        }
    }
}

impl<'a> Binder<'a, '_> {
    pub(super) fn switch(
        &mut self,
        value: &'a syntax::Expression<'a>,
        written: &'a [syntax::SwitchSection<'a>],
        span: Span,
    ) -> Block {
        let mut effects = Vec::new();
        let value = self.value(value);
        let value = self.remember(value, &mut effects);
        let around = Surroundings { can_break: true, switch: Some(value.ty), ..self.around() };
        self.scoped(|binder| {
            let sections = binder.within(around, |binder| {
                binder.sharing_reads(&mut effects, |binder| binder.sections(&value, written))
            });
            let switch = binder.switch_over(value, sections, span);
            effects.into_iter().map(Expression::into_statement).chain([switch]).collect()
        })
    }

    /// If any label is a test, all become tests, so that they are tried in order.
    pub(super) fn switch_over(
        &mut self,
        value: Expression,
        mut sections: Vec<Section>,
        span: Span,
    ) -> Statement {
        if sections.iter().flat_map(|section| &section.labels).any(|label| matches!(label, Label::Test(_))) {
            for label in sections.iter_mut().flat_map(|section| &mut section.labels) {
                if let Label::Constant(number) = *label {
                    let number = build::constant(Constant::Integer(number), value.ty, span);
                    *label = Label::Test(self.compare_with(&value, BinaryOperator::Equal, number).test);
                }
            }
        }
        build::statement(StatementKind::Switch { value, sections }, span)
    }

    fn sections(&mut self, value: &Expression, written: &'a [syntax::SwitchSection<'a>]) -> Vec<Section> {
        let mut functions = self.announce(written.iter().flat_map(|section| section.statements));
        let mut seen =
            Seen::before(written.iter().flat_map(|section| section.labels).map(|label| label.case));
        let outer_jumps = self.frame().case_jumps.len();
        let mut sections = Vec::new();
        for section in written {
            self.refuse_resources(section.statements);
            let bind = |binder: &mut Self| {
                let labels = section
                    .labels
                    .iter()
                    .flat_map(|label| binder.labels(value, label.case, label.span, &mut seen));
                let labels = labels.collect();
                let statements = binder.announced_statements(section.statements, &mut functions);
                Section {
                    labels,
                    statements,
                    span: section.labels.last().map_or(value.span, |label| label.span),
                }
            };
            sections.push(self.in_inner_scope(&InnerScope::default(), bind).0);
        }
        for jump in self.frame_mut().case_jumps.split_off(outer_jumps) {
            self.place_label(jump, &seen, &mut sections);
        }
        sections
    }

    fn place_label(&mut self, jump: CaseJump, seen: &Seen, sections: &mut [Section]) {
        let target = match jump.constant.as_ref().map(|value| (value.constant(), value.ty)) {
            None => seen.default,
            Some((Some(constant), ty)) => seen.constants.get(&Key::of(constant, ty)).copied(),
            Some((None, _)) => return,
        };
        match target.and_then(|target| sections.iter_mut().find(|section| target.start < section.span.end)) {
            Some(section) => {
                section.statements.insert(0, build::statement(StatementKind::Label(jump.label), jump.span))
            }
            None => _ = self.error(jump.span, "this `switch` has no such label to go to"),
        }
    }

    /// `case 1 or 2` gives two labels. Without a `case`, it is `default`.
    pub(super) fn labels(
        &mut self,
        value: &Expression,
        case: Option<syntax::Case<'a>>,
        span: Span,
        seen: &mut Seen,
    ) -> Vec<Label> {
        let Some(syntax::Case { pattern, guard }) = case else {
            self.report_shadowed(span, seen.default.replace(span));
            return vec![Label::Default];
        };
        if let Some(guard) = guard {
            let test = self.pattern(value, pattern).test;
            return vec![Label::Test(build::both(test, self.condition(guard)))];
        }
        let (target, name) = match pattern.kind {
            PatternKind::Logical { is_and: false, left, right } => {
                self.refuse_variables([left, right]);
                let alternatives = [left, right].map(|pattern| Some(syntax::Case { pattern, guard: None }));
                return alternatives
                    .into_iter()
                    .flat_map(|case| self.labels(value, case, span, seen))
                    .collect();
            }
            PatternKind::Type { ty, name } if let Some(target) = self.declared_type(ty) => (target, name),
            PatternKind::Constant(constant) if !self.is_discard_pattern(pattern) => {
                match self.constant_or_type(constant) {
                    Meaning::Container(Container::Type(ty)) => (ty, None),
                    meaning => {
                        let operand = self.operand_of(meaning, span);
                        return self.constant_label(value, operand, span, seen).into_iter().collect();
                    }
                }
            }
            _ => return vec![Label::Test(self.pattern(value, pattern).test)],
        };
        self.report_shadowed(span, self.covering_label(target, seen));
        seen.types.push((target, span));
        vec![Label::Test(self.type_pattern(&Expression { span, ..value.clone() }, target, name).test)]
    }

    /// `None` for a constant that an earlier label has.
    fn constant_label(
        &mut self,
        value: &Expression,
        operand: Operand<'a>,
        span: Span,
        seen: &mut Seen,
    ) -> Option<Label> {
        let label = self.pattern_constant(value.ty, operand);
        let Some(constant) = label.constant() else { return Some(Label::Test(label)) };
        let earlier = seen.constants.insert(Key::of(constant, label.ty), span);
        let covering = self.covering_label(label.ty, seen).filter(|_| *constant != Constant::Null);
        self.report_shadowed(span, earlier.filter(|&earlier| earlier != span).or(covering));
        Some(match *constant {
            _ if earlier.is_some() => return None,
            Constant::Integer(number) if label.ty == value.ty => Label::Constant(number),
            // The second of `true` and `false` takes all that is left, so no path goes round the `switch`.
            Constant::Bool(_) if label.ty == value.ty && seen.constants.len() == 2 && !seen.has_default => {
                Label::Default
            }
            _ => Label::Test(self.compare_with(value, BinaryOperator::Equal, label).test),
        })
    }

    /// An earlier `case T x` that takes every value of `ty`.
    fn covering_label(&self, ty: Type, seen: &Seen) -> Option<Span> {
        let covers =
            |&&(earlier, _): &&(Type, Span)| ty != Type::ERROR && self.symbols().is_subtype(ty, earlier);
        seen.types.iter().find(covers).map(|&(_, span)| span)
    }

    pub(super) fn report_shadowed(&mut self, span: Span, earlier: Option<Span>) {
        if let Some(earlier) = earlier {
            let error = Diagnostic::error(span, "this label can never be reached");
            self.report(error.with_note(earlier, "this earlier one matches first"));
        }
    }
}
