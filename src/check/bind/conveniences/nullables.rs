//! `T?` for a value is the library's `Nullable<T>`. Conversions and operators are *lifted* to it:
//!
//! `a + b` becomes `a != null && b != null ? new T?(a.value + b.value) : null`.

use crate::check::bind::Binder;
use crate::check::bind::operand::Operand;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind, Helper, MethodRef, Type};
use crate::syntax::Span;
use crate::syntax::tree::BinaryOperator;

impl<'a> Binder<'a, '_> {
    /// A value as a `T?`. What can be null already is left alone.
    pub fn wrapped(&mut self, value: Expression) -> Expression {
        let ty = self.program.nullable_type(value.ty);
        if ty == value.ty { value } else { self.new_of_library(ty, vec![value]) }
    }

    /// Calls the one constructor of a struct that takes these many arguments, which have been converted.
    pub fn new_of_library(&self, ty: Type, arguments: Vec<Expression>) -> Expression {
        let symbols = self.symbols();
        let span = arguments[0].span;
        let mut constructors =
            symbols.definition_of(ty).into_iter().flat_map(|id| symbols.methods_named(id, ".ctor"));
        let Some(id) = constructors.find(|&id| symbols[id].parameters.len() == arguments.len()) else {
            return build::error(span);
        };
        build::node(Kind::New { constructor: MethodRef::new(id, ty), arguments }, ty, span)
    }

    /// What [`Self::wrapped`] was given, if `value` is its result.
    pub fn unwrapped<'e>(&self, value: &'e Expression) -> &'e Expression {
        match &value.kind {
            Kind::New { arguments, .. } if self.symbols().is_nullable(value.ty) => &arguments[0],
            _ => value,
        }
    }

    /// The `T` inside a `T?` that is known not to be null. Any other value is its own.
    pub fn held_value(&self, value: Expression) -> Expression {
        if !self.symbols().is_nullable(value.ty) {
            return value;
        }
        let span = value.span;
        let field = self.symbols().field_at(value.ty, 1);
        build::field(self.symbols(), Some(value), field, span).into_value()
    }

    /// Applies `operation` to the value inside a `T?`, or gives null.
    pub fn lifted(
        &mut self,
        value: Expression,
        operation: impl FnOnce(&mut Self, Expression) -> Expression,
    ) -> Expression {
        let (keep, kept) = self.store(value);
        let result = operation(self, self.held_value(kept));
        self.if_present(keep.null_test().negated_if(true), result)
    }

    fn if_present(&mut self, is_present: Expression, result: Expression) -> Expression {
        let result = self.wrapped(result);
        let span = result.span;
        let null = build::zero(self.symbols(), result.ty, span);
        build::conditional(is_present, result, null, span)
    }

    /// Converts between two values of which one or both are nullable. `change` converts between the plain ones.
    pub fn change_nullable(
        &mut self,
        value: Expression,
        to: Type,
        change: impl Fn(&mut Self, Operand<'a>, Type) -> Expression,
    ) -> Expression {
        let span = value.span;
        match (self.symbols().is_nullable(value.ty), self.symbols().inside_nullable(to)) {
            (true, Some(inner)) => self.lifted(value, |binder, held| change(binder, held.into(), inner)),
            (false, Some(inner)) => {
                let changed = change(self, value.into(), inner);
                self.wrapped(changed)
            }
            (_, None) => {
                let held = self.read_named(value, "Value", span);
                change(self, held.into(), to)
            }
        }
    }

    /// Whether both operands are values or `null`, and one of them may be null.
    pub fn needs_lifting(&self, left: &Operand, right: &Operand) -> bool {
        match (left.ty(), right.ty()) {
            (Some(left), Some(right)) => self.symbols().is_nullable_pair(left, right),
            (Some(ty), None) | (None, Some(ty)) => self.symbols().is_value(ty),
            (None, None) => false,
        }
    }

    pub fn lifted_operator(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        use BinaryOperator::{BitAnd, BitOr, Equal, NotEqual};
        let typed = left.ty().or(right.ty()).expect("one side has a type");
        if matches!(operator, Equal | NotEqual) && (left.is_null() || right.is_null()) {
            let value = self.with_own_type(if left.is_null() { right } else { left });
            return value.null_test().negated_if(operator == NotEqual);
        }
        let nullable = self.program.nullable_type(typed);
        let [left, right] = [left, right]
            .map(|side| if side.is_null() { self.convert(side, nullable) } else { self.with_own_type(side) });
        match operator {
            // `false & null` is `false`, and `true | null` is `true`.
            BitAnd | BitOr if self.symbols().without_nullable(typed) == Type::BOOL => self.call_helper(
                if operator == BitAnd { Helper::And } else { Helper::Or },
                vec![left, right],
                span,
            ),
            Equal | NotEqual if right.constant().is_some() => {
                self.equals_constant(left, right, span).negated_if(operator == NotEqual)
            }
            _ => self.on_both_values(operator, left, right, span),
        }
    }

    /// `map?.TryGetValue(key, out x) == true` stays one chain of `&&`, so that `x` is known to be assigned.
    fn equals_constant(&mut self, value: Expression, constant: Expression, span: Span) -> Expression {
        if let Kind::Conditional { condition, then, otherwise } = &value.kind
            && matches!((&then.kind, &otherwise.kind), (Kind::New { .. }, Kind::Default))
        {
            let is_equal = self.binary_operator(
                BinaryOperator::Equal,
                self.unwrapped(then).clone().into(),
                constant.into(),
                span,
            );
            return build::logical(true, (**condition).clone(), is_equal, span);
        }
        self.on_both_values(BinaryOperator::Equal, value, constant, span)
    }

    fn on_both_values(
        &mut self,
        operator: BinaryOperator,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Expression {
        use BinaryOperator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let mut effects = Vec::new();
        let sides = [left, right].map(|side| self.remember(side, &mut effects));
        let [left_is_null, right_is_null] = sides.clone().map(Expression::null_test);
        let are_present =
            build::both(left_is_null.clone().negated_if(true), right_is_null.clone().negated_if(true));
        let [left, right] = sides.map(|side| Operand::from(self.held_value(side)));
        let result = self.binary_operator(operator, left, right, span);
        let result = match operator {
            _ if result.is_error() => result,
            Equal | NotEqual => {
                let are_null = build::logical(true, left_is_null, right_is_null, span);
                build::conditional(are_present, result, are_null.negated_if(operator == NotEqual), span)
            }
            Less | LessOrEqual | Greater | GreaterOrEqual => build::logical(true, are_present, result, span),
            _ => self.if_present(are_present, result),
        };
        result.after(effects)
    }
}
