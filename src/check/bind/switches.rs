//! `switch`. Integer labels stay constants, for a jump table; any other label becomes a test.

use std::mem::replace;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::operand::{Meaning, Operand, Untyped};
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
    constants: FxHashMap<Key, Span>,
    types: Vec<(Type, Span)>,
    default: Option<Span>,
    /// Whether a `default` or a type stands anywhere in the `switch`, even further down.
    has_default: bool,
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
        self.report_shadowed(span, self.covering_label(target, seen));
        seen.types.push((target, span));
        if name.is_none() && !self.may_be(value.ty, target) {
            return Label::Test(self.never_is(value.ty, target, span));
        }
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
        if matches!(operand, Operand::Untyped(Untyped::Default, _)) {
            return Label::Test(self.error_with_hint(
                span,
                "`default` is not a pattern",
                "write `default:` without `case`",
            ));
        }
        // A value that may be of several types is first tested for the constant's own.
        let is_open = value.ty != Type::STRING && self.symbols().scalar(value.ty).is_none();
        let ty = match operand.ty() {
            Some(own) if is_open => own,
            _ if self.symbols().is_parameter(value.ty) => Type::OBJECT,
            _ => value.ty,
        };
        let label = self.convert(operand, ty);
        let label = self.require_constant(label);
        let Some(constant) = label.constant() else { return Label::Test(label) };
        let earlier = seen.constants.insert(Key::of(constant, ty), span);
        let covering = self.covering_label(ty, seen).filter(|_| *constant != Constant::Null);
        self.report_shadowed(span, earlier.or(covering));
        match *constant {
            Constant::Null => Label::Test(value.clone().null_test()),
            _ if is_open => Label::Test(self.holds_constant(value, label)),
            Constant::Integer(number) => Label::Constant(number),
            // The second of `true` and `false` takes all that is left, so no path goes round the `switch`.
            Constant::Bool(_) if seen.constants.len() == 2 && !seen.has_default => Label::Default,
            _ => Label::Test(self.equals_constant(value, label)),
        }
    }

    /// `value is T held && held == constant`
    fn holds_constant(&mut self, value: &Expression, constant: Expression) -> Expression {
        let (ty, span) = (constant.ty, constant.span);
        if !self.may_be(value.ty, ty) {
            return self.never_is(value.ty, ty, span);
        }
        let held = self.new_temporary(ty, span);
        let is_equal = self.equals_constant(&self.local(held, span), constant);
        build::logical(true, value.clone().type_test(ty, Some(held)), is_equal, span)
    }

    fn equals_constant(&mut self, value: &Expression, constant: Expression) -> Expression {
        let span = constant.span;
        match constant.constant() {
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

    /// An earlier `case T x` that takes every value of `ty`.
    fn covering_label(&self, ty: Type, seen: &Seen) -> Option<Span> {
        let covers =
            |&&(earlier, _): &&(Type, Span)| ty != Type::ERROR && self.symbols().is_subtype(ty, earlier);
        seen.types.iter().find(covers).map(|&(_, span)| span)
    }

    fn report_shadowed(&mut self, span: Span, earlier: Option<Span>) {
        if let Some(earlier) = earlier {
            let error = Diagnostic::error(span, "this label can never be reached");
            self.report(error.with_note(earlier, "this earlier one matches first"));
        }
    }
}
