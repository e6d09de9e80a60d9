//! Implicit conversion: `converts` asks whether an operand fits a type, and `convert` makes it fit.

use super::operand::{Operand, Untyped};
use super::relations::Implicit;
use super::{Binder, build};
use crate::check::model::{Constant, Conversion, Expression, ExpressionKind, Type};
use crate::syntax::Span;

impl<'a> Binder<'a, '_> {
    pub(super) fn converts(&mut self, operand: &Operand<'a>, to: Type) -> bool {
        let untyped = match operand {
            Operand::Typed(value) => return self.implicit_for(value, to).is_some(),
            Operand::Untyped(untyped, _) => untyped,
        };
        match untyped {
            _ if to == Type::ERROR => true,
            Untyped::Null => self.symbols().is_reference(to),
            Untyped::Default | Untyped::Throw(_) | Untyped::New(..) | Untyped::OutVariable(_) => true,
            Untyped::Lambda(lambda) => self.lambda_fits(lambda, to, operand.span()),
            Untyped::Methods(group) => self.method_for_delegate(group, to).is_some(),
            Untyped::Conditional(parts) => parts.1.iter().all(|branch| self.converts(branch, to)),
        }
    }

    fn implicit_for(&self, value: &Expression, to: Type) -> Option<Implicit> {
        let by_value = || self.constant_fits(value, to).then_some(Implicit::Numeric);
        self.symbols().implicit(value.ty, to).or_else(by_value)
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
            ExpressionKind::Conditional { then, otherwise, .. } => {
                self.constant_fits(then, to) && self.constant_fits(otherwise, to)
            }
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
            Untyped::Null if self.symbols().is_reference(to) => build::constant(Constant::Null, to, span),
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
            Some(Implicit::Identity) if value.ty == to => value,
            Some(Implicit::Identity) => build::error(value.span),
            Some(Implicit::Numeric) => self.change_number(value, to),
            Some(Implicit::Up) => value.converted(Conversion::Up, to),
            Some(Implicit::Variance) => self.refuse_variance(value.ty, to, value.span),
            None => self.mismatch(&value, to),
        }
    }

    pub(super) fn refuse_variance(&mut self, from: Type, to: Type, span: Span) -> Expression {
        let feature = format!("variance, which turns {} into {},", self.quoted(from), self.quoted(to));
        let way_round = format!("make it {} from the start, or copy it into one", self.quoted(to));
        self.refuse(span, &feature, &way_round)
    }

    fn mismatch(&mut self, value: &Expression, to: Type) -> Expression {
        let (symbols, from, span) = (self.symbols(), value.ty, value.span);
        let message = format!("cannot convert {} to {}", self.quoted(from), self.quoted(to));
        let hint = match (&value.kind, from, to) {
            (_, Type::VOID, _) => "this gives no value".to_owned(),
            (ExpressionKind::Assign { .. }, _, Type::BOOL) => {
                "`=` assigns; to compare, write `==`".to_owned()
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
            (_, _, Type::STRING) if from != Type::OBJECT => "call its `ToString()`".to_owned(),
            (_, Type::STRING, _) if to.primitive().is_some() => {
                format!("use `{}.Parse`", symbols.display(to))
            }
            _ if symbols.explicit(from, to).is_some() => {
                format!("if you mean it, cast it: `({})`", symbols.display(to))
            }
            _ => return self.error(span, message),
        };
        self.error_with_hint(span, message, &hint)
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
    pub(super) fn widest(&self, types: &[Type]) -> Option<Type> {
        types
            .iter()
            .copied()
            .find(|&ty| types.iter().all(|&other| self.symbols().implicit(other, ty).is_some()))
    }
}
