//! Implicit conversion: `converts` asks whether an operand fits a type, and `convert` makes it fit.

use super::Binder;
use super::operand::{Operand, Untyped};
use super::relations::Implicit;
use crate::check::build;
use crate::check::model::{Constant, Conversion, Expression, ExpressionKind, KnownType, Type};
use crate::syntax::{Diagnostic, Span};

impl<'a> Binder<'a, '_> {
    pub(super) fn converts(&mut self, operand: &Operand<'a>, to: Type) -> bool {
        self.converts_by_standard(operand, to) || self.declared_conversion(operand, to, false).is_some()
    }

    /// Without a conversion operator.
    pub(super) fn converts_by_standard(&mut self, operand: &Operand<'a>, to: Type) -> bool {
        let untyped = match operand {
            Operand::Typed(value) => return self.implicit_for(value, to).is_some(),
            Operand::Untyped(untyped, _) => untyped,
        };
        match untyped {
            _ if to == Type::ERROR => true,
            Untyped::Null => self.symbols().takes_null(to),
            Untyped::Default | Untyped::Throw(_) | Untyped::New(..) | Untyped::OutVariable(_) => true,
            _ if takes_any_delegate(untyped, to) => self.natural_delegate(untyped, operand.span()).is_some(),
            Untyped::Lambda(lambda) => self.lambda_fits(lambda, to, operand.span()),
            Untyped::Methods(group) => self.method_for_delegate(group, to).is_some(),
            Untyped::Conditional(parts) => parts.1.iter().all(|branch| self.converts(branch, to)),
            Untyped::Switch(switch) => self.arms_convert(switch, to),
            Untyped::Tuple(elements) => self.elements_convert(elements, self.symbols().without_nullable(to)),
            Untyped::Collection(items) => self.items_convert(items, to),
        }
    }

    pub(super) fn implicit_for(&mut self, value: &Expression, to: Type) -> Option<Implicit> {
        if let Some(by_type) = self.symbols().implicit(value.ty, to) {
            return Some(by_type);
        }
        // A value may fit where others of its type do not.
        match self.symbols().inside_nullable(to) {
            Some(inner) => self.implicit_for(value, inner).map(|_| Implicit::Nullable),
            None if self.constant_fits(value, to) || self.each_arm_fits(value, to) => Some(Implicit::Numeric),
            None => self.tuple_converts(value, to).then_some(Implicit::Tuple),
        }
    }

    /// A constant fits a narrower type if its value does, and zero fits every enum.
    fn constant_fits(&self, value: &Expression, to: Type) -> bool {
        match &value.kind {
            ExpressionKind::Constant(Constant::Integer(0)) if self.symbols().is_enum(to) => {
                value.ty.is_integral() && value.ty != Type::CHAR
            }
            ExpressionKind::Constant(Constant::Integer(number)) => {
                let may_narrow = value.ty == Type::INT || (value.ty, to) == (Type::LONG, Type::ULONG);
                may_narrow
                    && to != Type::CHAR
                    && to.range().is_some_and(|(low, high)| (low..=high).contains(number))
            }
            ExpressionKind::Constant(Constant::Real(real)) => *real == 0.0 && self.symbols().is_enum(to),
            _ => false,
        }
    }

    pub(super) fn convert(&mut self, operand: Operand<'a>, to: Type) -> Expression {
        let (untyped, span) = match operand {
            Operand::Typed(value) => return self.convert_value(value, to),
            Operand::Untyped(untyped, span) => (untyped, span),
        };
        match untyped {
            Untyped::OutVariable(name) => {
                let variable = self.declare_or_discard(name, to);
                self.local(variable, span)
            }
            _ if to == Type::ERROR => build::error(span),
            Untyped::Null if self.symbols().takes_null(to) => build::zero(self.symbols(), to, span),
            Untyped::Null
                if let Some(operator) =
                    self.declared_conversion(&Operand::Untyped(Untyped::Null, span), to, false) =>
            {
                self.apply_conversion(operator, Operand::Untyped(untyped, span), to, span)
            }
            Untyped::New(..) | Untyped::Tuple(_) if let Some(inner) = self.symbols().inside_nullable(to) => {
                let value = self.convert(Operand::Untyped(untyped, span), inner);
                self.wrapped(value)
            }
            Untyped::Switch(switch) => self.arms_to(*switch, to, span),
            Untyped::Tuple(elements) => self.elements_to(elements, to, span, Self::convert),
            Untyped::Collection(items) => self.collection_to(items, to, span),
            Untyped::Null => self.error_with_hint(
                span,
                format!("{} cannot be `null`", self.quoted(to)),
                "`default` gives its zero",
            ),
            Untyped::Default => build::zero(self.symbols(), to, span),
            Untyped::Throw(exception) => build::node(ExpressionKind::Throw(exception), to, span),
            Untyped::New(arguments, initializer) => self.new_object(to, arguments, initializer, span),
            Untyped::Conditional(parts) => {
                let (condition, branches) = *parts;
                let [then, otherwise] = branches.map(|branch| self.convert(branch, to));
                build::conditional(condition, then, otherwise, span)
            }
            Untyped::Lambda(lambda) if self.symbols().is_delegate(to) => {
                self.lambda_to_delegate(&lambda, to, span)
            }
            Untyped::Methods(group) if self.symbols().is_delegate(to) => {
                self.methods_to_delegate(*group, to, span)
            }
            _ if takes_any_delegate(&untyped, to) => {
                let delegate = self.with_natural_type(Operand::Untyped(untyped, span));
                self.convert_value(delegate, to)
            }
            Untyped::Methods(_) if to == Type::OBJECT => self.refuse(
                span,
                "a method as an `object`",
                "add `(..)` to call it, or cast it to a delegate type",
            ),
            Untyped::Lambda(_) | Untyped::Methods(_) => {
                let message = format!(
                    "cannot convert {} to {}, which is not a delegate",
                    untyped.description(),
                    self.quoted(to)
                );
                let is_lambda = matches!(untyped, Untyped::Lambda(_));
                let hint =
                    if is_lambda { "cast it to an `Action` or a `Func`" } else { "add `(..)` to call it" };
                self.error_with_hint(span, message, hint)
            }
        }
    }

    fn convert_value(&mut self, value: Expression, to: Type) -> Expression {
        match self.implicit_for(&value, to) {
            // They may differ in the names of a tuple's elements.
            Some(Implicit::Identity) if self.symbols().is_same(value.ty, to) => {
                Expression { ty: to, ..value }
            }
            Some(Implicit::Identity) => build::error(value.span),
            Some(Implicit::Numeric) => self.change_number(value, to),
            Some(Implicit::Up) => value.converted(Conversion::Up, to),
            Some(Implicit::Nullable) => self.change_nullable(value, to, Self::convert),
            Some(Implicit::Tuple) => self.change_tuple(value, to, Self::convert),
            None => {
                let span = value.span;
                let operand = Operand::from(value);
                match self.declared_conversion(&operand, to, false) {
                    Some(operator) => self.apply_conversion(operator, operand, to, span),
                    None => {
                        let value = self.with_own_type(operand);
                        self.mismatch(&value, to)
                    }
                }
            }
        }
    }

    fn mismatch(&mut self, value: &Expression, to: Type) -> Expression {
        if self.may_have_lost_operator([value.ty, to]) {
            return build::error(value.span);
        }
        let message = format!("cannot convert {} to {}", self.quoted(value.ty), self.quoted(to));
        let hint = self.way_to_convert(value, to);
        self.report(Diagnostic { hint, ..Diagnostic::error(value.span, message) })
    }

    /// Whether an error hides a member of one of these types, which may be the operator that is wanted.
    pub(super) fn may_have_lost_operator(&self, types: impl IntoIterator<Item = Type>) -> bool {
        types.into_iter().any(|ty| self.program.is_incomplete(ty))
    }

    /// A hint for someone who has a `value` and wants a `to`.
    pub(super) fn way_to_convert(&self, value: &Expression, to: Type) -> Option<String> {
        let (symbols, from) = (self.symbols(), value.ty);
        Some(match (&value.kind, from, to) {
            (_, Type::VOID, _) => "this gives no value".to_owned(),
            (ExpressionKind::Assign { .. }, _, Type::BOOL) => {
                "`=` assigns; to compare, write `==`".to_owned()
            }
            _ if symbols.inside_nullable(from) == Some(to) => {
                "it may be `null`: write `?? value`, or `.Value`".to_owned()
            }
            (_, _, Type::BOOL) if from.is_numeric() => "compare it, as in `x != 0`".to_owned(),
            (_, _, Type::BOOL) if symbols.is_reference(from) => "compare it, as in `x != null`".to_owned(),
            (ExpressionKind::Constant(_), Type::DOUBLE, Type::FLOAT) => {
                "a `float` ends in `f`, as in `1.5f`".to_owned()
            }
            (ExpressionKind::Constant(Constant::Integer(number)), Type::INT, _)
                if to.is_integral() && to != Type::CHAR =>
            {
                format!("{number} is outside its range")
            }
            (ExpressionKind::Constant(_), Type::STRING, Type::CHAR) => {
                "a `char` goes in single quotes".to_owned()
            }
            _ if let Some(method) = self.collector_for(from, to) => format!("call its `{method}()`"),
            (_, _, Type::STRING) if from != Type::OBJECT => "call its `ToString()`".to_owned(),
            (_, Type::STRING, _) if to.primitive().is_some() => {
                format!("use `{}.Parse`", symbols.display(to))
            }
            _ if symbols.has_standard_cast(from, to) => {
                format!("if you mean it, cast it: `({})`", symbols.display(to))
            }
            _ => return None,
        })
    }

    /// The method that copies a sequence into a collection of type `to`.
    fn collector_for(&self, from: Type, to: Type) -> Option<&'static str> {
        let symbols = self.symbols();
        let (element, method) = match symbols.element_of(to) {
            Some(element) => (element, "ToArray"),
            None if symbols.is_known(to, KnownType::List) => (symbols.arguments_of(to)[0], "ToList"),
            None => return None,
        };
        symbols.is_subtype(from, symbols.sequence_of(element)?).then_some(method)
    }

    /// The one type, among those that the operands have, which all of them convert to. It serves `?:`,
    /// `new[] { .. }` and a lambda's returns.
    pub(super) fn common_type(&mut self, operands: &[Operand<'a>]) -> Option<Type> {
        let mut types: Vec<Type> = operands.iter().filter_map(Operand::ty).collect();
        types.sort();
        types.dedup();
        if types.contains(&Type::ERROR) {
            return Some(Type::ERROR);
        }
        types.retain(|&ty| ty != Type::VOID && operands.iter().all(|operand| self.converts(operand, ty)));
        self.widest(&types)
    }

    /// The type that all the others convert to.
    pub(super) fn widest(&mut self, types: &[Type]) -> Option<Type> {
        types.iter().copied().find(|&ty| types.iter().all(|&other| self.type_converts(other, ty)))
    }

    /// Whether every value of `from` converts without a cast.
    pub(super) fn type_converts(&mut self, from: Type, to: Type) -> bool {
        self.converts(&build::stand_in(from, Span::default()).into(), to)
    }
}

/// Whether a lambda or a method may become a `to` by way of a delegate type of its own. A method that is
/// to become an `object` is refused, since that is nearly always a call without its `()`.
fn takes_any_delegate(untyped: &Untyped, to: Type) -> bool {
    matches!(
        (untyped, to),
        (Untyped::Lambda(_), Type::OBJECT | Type::DELEGATE) | (Untyped::Methods(_), Type::DELEGATE)
    )
}
