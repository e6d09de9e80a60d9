//! `switch`. Integer labels stay constants, for a jump table; any other label becomes a test.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::operand::Meaning;
use super::{Binder, build};
use crate::check::declare::Container;
use crate::check::model::{
    BinaryOperator, Block, Constant, Expression, Label, Section, Statement, StatementKind, Type,
};
use crate::syntax::tree::{self as syntax, SwitchLabelKind};
use crate::syntax::{Diagnostic, Span};

/// The labels so far, to find one that can never be reached.
#[derive(Default)]
struct Seen {
    /// By the constant's debug text, since a constant may be a float and so cannot be hashed.
    constants: FxHashMap<String, Span>,
    types: Vec<(Type, Span)>,
    default: Option<Span>,
    /// Whether a `default` or a type stands anywhere in the `switch`, even further down.
    has_default: bool,
}

impl<'a> Binder<'a, '_> {
    pub(super) fn switch(
        &mut self,
        value: &'a syntax::Expression<'a>,
        written: &'a [syntax::SwitchSection<'a>],
        span: Span,
    ) -> Block {
        let (value, mut effects) = (self.value(value), Vec::new());
        let value = self.remember(value, &mut effects);
        let could_break = replace(&mut self.frame_mut().can_break, true);
        let block = self.scoped(|binder| {
            let mut sections = binder.sections(&value, written);
            let mut labels = sections.iter().flat_map(|section| &section.labels);
            if labels.any(|label| matches!(label, Label::Test(_))) {
                for label in sections.iter_mut().flat_map(|section| &mut section.labels) {
                    if let Label::Constant(number) = *label {
                        let number = build::constant(Constant::Integer(number), value.ty, span);
                        *label = Label::Test(binder.equals_constant(&value, number));
                    }
                }
            }
            let switch = Statement { kind: StatementKind::Switch { value, sections }, span };
            effects.into_iter().map(Expression::into_statement).chain([switch]).collect()
        });
        self.frame_mut().can_break = could_break;
        block
    }

    fn sections(&mut self, value: &Expression, written: &'a [syntax::SwitchSection<'a>]) -> Vec<Section> {
        let mut functions = self.announce(written.iter().flat_map(|section| section.statements));
        let mut labels = written.iter().flat_map(|section| section.labels);
        let has_default = labels.any(|label| !matches!(label.kind, SwitchLabelKind::Constant(_)));
        let (mut seen, mut sections) = (Seen { has_default, ..Seen::default() }, Vec::new());
        for section in written {
            // The `c` of `case Circle c` is known in its own section only, though it lives in the block.
            self.names.open();
            let labels = section.labels.iter().map(|label| self.label(value, label, &mut seen)).collect();
            let statements = self.announced_statements(section.statements, &mut functions);
            let variables = self.names.close();
            self.names.innermost_variables().extend(variables);
            let span = section.labels.last().map_or(value.span, |label| label.span);
            sections.push(Section { labels, statements, span });
        }
        sections
    }

    fn label(&mut self, value: &Expression, written: &'a syntax::SwitchLabel<'a>, seen: &mut Seen) -> Label {
        let span = written.span;
        let (target, name) = match written.kind {
            SwitchLabelKind::Default => {
                self.report_shadowed(span, seen.default.replace(span));
                return Label::Default;
            }
            SwitchLabelKind::Type { ty, name } => (self.pattern_type(ty), Some(name)),
            SwitchLabelKind::Constant(constant) => match self.meaning(constant) {
                Meaning::Container(Container::Type(ty)) => (ty, None),
                meaning => return self.constant_label(value, meaning, span, seen),
            },
        };
        let covers = |&&(earlier, _): &&(Type, Span)| self.symbols().is_subtype(target, earlier);
        let earlier = seen.types.iter().find(covers).filter(|_| target != Type::ERROR);
        self.report_shadowed(span, earlier.map(|&(_, span)| span));
        seen.types.push((target, span));
        Label::Test(self.type_pattern(Expression { span, ..value.clone() }, target, name))
    }

    fn constant_label(
        &mut self,
        value: &Expression,
        meaning: Meaning<'a>,
        span: Span,
        seen: &mut Seen,
    ) -> Label {
        let operand = self.operand_of(meaning, span);
        let can_hold_constants = value.ty == Type::STRING || self.symbols().scalar(value.ty).is_some();
        if !(can_hold_constants || operand.is_null() || operand.is_error() || value.is_error()) {
            let feature = format!("a constant pattern on {}", self.quoted(value.ty));
            return Label::Test(self.refuse(
                span,
                &feature,
                "match the type, as in `case int n:`, then use `if`",
            ));
        }
        let ty = if self.symbols().is_parameter(value.ty) { Type::OBJECT } else { value.ty };
        let label = self.convert(operand, ty);
        let label = self.require_constant(label);
        let Some(constant) = label.constant() else { return Label::Test(label) };
        self.report_shadowed(span, seen.constants.insert(format!("{constant:?}"), span));
        match *constant {
            Constant::Integer(number) => Label::Constant(number),
            // The second of `true` and `false` takes all that is left, so no path goes round the `switch`.
            Constant::Bool(_) if seen.constants.len() == 2 && !seen.has_default => Label::Default,
            _ => Label::Test(self.equals_constant(value, label)),
        }
    }

    fn equals_constant(&mut self, value: &Expression, constant: Expression) -> Expression {
        let span = constant.span;
        match constant.constant() {
            Some(Constant::Null) => value.clone().null_test(),
            // As a label, NaN matches NaN: the one value that differs from itself.
            Some(Constant::Real(real)) if real.is_nan() => {
                build::binary(BinaryOperator::NotEqual, value.clone(), value.clone(), span)
            }
            _ => self.binary_operator(
                syntax::BinaryOperator::Equal,
                value.clone().into(),
                constant.into(),
                span,
            ),
        }
    }

    fn report_shadowed(&mut self, span: Span, earlier: Option<Span>) {
        if let Some(earlier) = earlier {
            let error = Diagnostic::error(span, "this label can never be reached");
            self.report(error.with_note(earlier, "this earlier one matches first"));
        }
    }
}
