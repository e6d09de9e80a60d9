//! Unary and binary operators: first those that a type declares, then the built-in ones.

use super::Binder;
use super::operand::{Argument, Candidate, Operand, Receiver, Untyped};
use super::overloads::{Failure, Style};
use crate::check::build;
use crate::check::declare::operator_name;
use crate::check::model::{BinaryOperator, Constant, Conversion, Expression, MethodRef, Type, UnaryOperator};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator as Written, OperatorSymbol};

/// The types that arithmetic is done in. Operands are promoted to the first that takes them all.
const NUMBERS: [Type; 6] = [Type::INT, Type::UINT, Type::LONG, Type::ULONG, Type::FLOAT, Type::DOUBLE];
const INTEGERS: &[Type] = NUMBERS.split_at(4).0;

impl<'a> Binder<'a, '_> {
    /// The call of a declared operator. The operands come back if none applies.
    pub(super) fn declared_operator(
        &mut self,
        symbol: OperatorSymbol,
        operands: Vec<Operand<'a>>,
        span: Span,
    ) -> Result<Expression, Vec<Operand<'a>>> {
        let (symbols, mut candidates) = (self.symbols(), Vec::<Candidate>::new());
        let types = operands.iter().filter_map(Operand::ty).filter(|ty| ty.primitive().is_none());
        for owner in types.flat_map(|ty| symbols.ancestry(ty)) {
            let ids = symbols
                .definition_of(owner)
                .into_iter()
                .flat_map(|id| symbols.methods_named(id, operator_name(symbol)));
            for method in ids.map(|id| MethodRef::new(id, owner)) {
                if candidates.iter().all(|candidate| candidate.method != method) {
                    candidates.push(self.candidate(method));
                }
            }
        }
        if candidates.is_empty() {
            return Err(operands);
        }
        let arguments: Vec<Argument> = operands.into_iter().map(Argument::from).collect();
        match self.choose(&candidates, &[], &arguments, Style::Call) {
            Ok(chosen) => {
                let arguments = self.pass(&chosen, arguments, span);
                Ok(self.call_method(Receiver::Type, chosen.method, arguments, span))
            }
            Err(Failure::NoneFits(_)) => Err(arguments.into_iter().map(|argument| argument.value).collect()),
            Err(ambiguity) => Ok(self.report_failure(ambiguity, arguments, span)),
        }
    }

    pub(super) fn unary(
        &mut self,
        operator: syntax::UnaryOperator,
        written: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        if let (syntax::UnaryOperator::Negate, Some(least)) = (operator, least_integer(written, span)) {
            return least;
        }
        let operand = self.value(written);
        if self.symbols().is_nullable(operand.ty) {
            return self.lifted(operand, |binder, value| binder.unary_operator(operator, value, span));
        }
        self.unary_operator(operator, operand, span)
    }

    fn unary_operator(
        &mut self,
        operator: syntax::UnaryOperator,
        operand: Expression,
        span: Span,
    ) -> Expression {
        use syntax::UnaryOperator::{Complement, Negate, Not, Plus};
        let operand =
            match self.declared_operator(OperatorSymbol::Unary(operator), vec![operand.into()], span) {
                Ok(call) => return call,
                Err(mut operands) => operands.remove(0),
            };
        let own = operand.ty().unwrap_or(Type::ERROR);
        let enumeration = (operator == Complement && self.symbols().is_enum(own)).then_some(own);
        let operand = self.without_enum(operand, enumeration);
        let types: &[Type] = match operator {
            Plus => &NUMBERS,
            Negate if own == Type::ULONG => &[],
            Negate => &[Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE],
            Not => &[Type::BOOL],
            Complement => INTEGERS,
        };
        let Some(ty) = self.promotion(types, &[&operand]) else {
            if self.may_have_lost_operator([own]) {
                return build::error(span);
            }
            return self
                .error(span, format!("`{}` cannot be applied to {}", operator.symbol(), self.quoted(own)));
        };
        let operand = self.convert(operand, ty);
        let result = match operator {
            Plus => operand.into_value(),
            Negate => self.fold_unary(UnaryOperator::Negate, operand, span),
            Not => self.fold_unary(UnaryOperator::Not, operand, span),
            Complement => self.fold_unary(UnaryOperator::Complement, operand, span),
        };
        match enumeration {
            Some(ty) => self.checking(false, |binder| binder.change_number(result, ty)),
            None => result,
        }
    }

    fn promotion(&mut self, types: &[Type], operands: &[&Operand<'a>]) -> Option<Type> {
        types.iter().copied().find(|&ty| operands.iter().all(|operand| self.converts(operand, ty)))
    }

    fn without_enum(&mut self, operand: Operand<'a>, enumeration: Option<Type>) -> Operand<'a> {
        match (operand, enumeration) {
            (Operand::Typed(value), Some(ty)) if value.ty == ty => {
                self.change_number(value, self.symbols().underlying(ty)).into()
            }
            (operand, _) => operand,
        }
    }

    pub(super) fn binary_operator(
        &mut self,
        operator: Written,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        if left.is_error() || right.is_error() {
            return build::error(span);
        }
        let Some(built_in) = built_in(operator) else {
            return self.logical(operator == Written::And, left, right, span);
        };
        let compares = matches!(operator, Written::Equal | Written::NotEqual);
        let needs_type = |operand: &Operand| match operand {
            Operand::Untyped(Untyped::Default, _) => !compares,
            operand => matches!(operand, Operand::Untyped(Untyped::New(..) | Untyped::Throw(_), _)),
        };
        if needs_type(&left) || needs_type(&right) {
            return self.no_such_operator(operator, &[left, right], span);
        }
        let (left_type, right_type) = (left.ty(), right.ty());
        match self.declared_operator(OperatorSymbol::Binary(operator), vec![left, right], span) {
            Ok(call) => call,
            Err(mut operands) => {
                let (right, left) = (operands.remove(1), operands.remove(0));
                if compares && self.are_tuples_alike(&left, &right) {
                    return self.tuple_equality(operator, left, right, span);
                }
                let (left, right) = (self.settled(left, right_type), self.settled(right, left_type));
                if self.needs_lifting(&left, &right) {
                    return self.lifted_operator(operator, left, right, span);
                }
                self.built_in_operator(built_in, left, right, span)
                    .unwrap_or_else(|operands| self.no_such_operator(operator, &operands, span))
            }
        }
    }

    /// Gives a type to an operand that needs one, from the other side. Only `null` goes on without.
    fn settled(&mut self, operand: Operand<'a>, other: Option<Type>) -> Operand<'a> {
        match (&operand, other) {
            (Operand::Typed(_) | Operand::Untyped(Untyped::Null, _), _) => operand,
            (_, Some(ty)) if self.converts(&operand, ty) => self.convert(operand, ty).into(),
            _ => self.with_natural_type(operand).into(),
        }
    }

    /// The operands come back if the operator does not take them.
    fn built_in_operator(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Result<Expression, Box<[Operand<'a>; 2]>> {
        use BinaryOperator::*;
        let types = [left.ty(), right.ty()];
        if left.is_error() || right.is_error() || types.contains(&Some(Type::VOID)) {
            return Err(Box::new([left, right]));
        }
        if matches!(operator, Add | Subtract)
            && let Some(delegate) = self.common_delegate(&left, &right)
        {
            let [left, right] = [left, right].map(|side| self.convert(side, delegate));
            return Ok(self.multicast(operator == Add, left, right, span));
        }
        // Beside any other reference, `null` is taken for a string.
        let is_object = |ty: &Type| self.symbols().is_reference(*ty) && !self.symbols().is_delegate(*ty);
        let has_null_text = (left.is_null() || right.is_null()) && types.iter().flatten().any(is_object);
        if operator == Add && (types.contains(&Some(Type::STRING)) || has_null_text) {
            return Ok(self.concatenation(left, right, span));
        }
        if let Some(result) = self.enum_result(operator, &left, &right) {
            let enumeration = types.into_iter().flatten().find(|&ty| self.symbols().is_enum(ty));
            let number = self.symbols().underlying(enumeration.unwrap_or(result));
            let [left, right] = [left, right].map(|operand| self.cast(operand, number, span).into());
            let computed = self.built_in_operator(operator, left, right, span)?;
            return Ok(if result == Type::BOOL { computed } else { self.change_number(computed, result) });
        }
        let is_shift = matches!(operator, ShiftLeft | ShiftRight | ShiftRightUnsigned);
        let ty = match operator {
            _ if is_shift => self.promotion(INTEGERS, &[&left]).filter(|_| self.converts(&right, Type::INT)),
            And | Or | Xor | Equal | NotEqual if self.are_truths(operator, &left, &right) => Some(Type::BOOL),
            And | Or | Xor => self.promotion(INTEGERS, &[&left, &right]),
            // `long` and `ulong` have no common integer type, and are not to meet in a `float`.
            _ if types.iter().all(|ty| ty.is_some_and(Type::is_integral)) => {
                self.promotion(INTEGERS, &[&left, &right])
            }
            _ => self.promotion(&NUMBERS, &[&left, &right]),
        };
        match ty {
            Some(ty) => {
                let (left, right) =
                    (self.convert(left, ty), self.convert(right, if is_shift { Type::INT } else { ty }));
                Ok(self.fold_binary(operator, left, right, span))
            }
            None if matches!(operator, Equal | NotEqual) => {
                self.reference_equality(operator, left, right, span)
            }
            None => Err(Box::new([left, right])),
        }
    }

    /// Two references that convert to `bool` are still compared as references.
    fn are_truths(&mut self, operator: BinaryOperator, left: &Operand<'a>, right: &Operand<'a>) -> bool {
        let has_value =
            [left, right].iter().filter_map(|side| side.ty()).any(|ty| self.symbols().is_value(ty));
        (has_value || !build::is_comparison(operator))
            && self.promotion(&[Type::BOOL], &[left, right]).is_some()
    }

    /// The type of an operation on an enum, which is carried out on its integer type.
    fn enum_result(
        &mut self,
        operator: BinaryOperator,
        left: &Operand<'a>,
        right: &Operand<'a>,
    ) -> Option<Type> {
        use BinaryOperator::*;
        let ty = [left.ty(), right.ty()].into_iter().flatten().find(|&ty| self.symbols().is_enum(ty))?;
        let number = self.symbols().underlying(ty);
        let has_number = self.converts(left, number) || self.converts(right, number);
        let are_both_enums = self.converts(left, ty) && self.converts(right, ty);
        match operator {
            // A zero is both a number and an enum, and counts as a number only on the right, with the very type.
            Subtract if are_both_enums && right.ty() != Some(number) => Some(number),
            Add | Subtract if has_number => Some(ty),
            And | Or | Xor if are_both_enums => Some(ty),
            _ => (are_both_enums && build::is_comparison(operator)).then_some(Type::BOOL),
        }
    }

    fn reference_equality(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Result<Expression, Box<[Operand<'a>; 2]>> {
        let (symbols, is_negated) = (self.symbols(), operator == BinaryOperator::NotEqual);
        let class_of = |ty| symbols.ancestry(ty).find(|&ty| !symbols.is_parameter(ty)).unwrap_or(ty);
        let test = match (left, right) {
            (Operand::Typed(left), Operand::Typed(right))
                if symbols.is_reference(left.ty)
                    && symbols.is_reference(right.ty)
                    && symbols.are_related(class_of(left.ty), class_of(right.ty)) =>
            {
                let is_shared =
                    |&ty: &Type| symbols.is_subtype(left.ty, ty) && symbols.is_subtype(right.ty, ty);
                let ty = [Type::STRING, Type::DELEGATE].into_iter().find(is_shared).unwrap_or(Type::OBJECT);
                let [left, right] = [left, right].map(|side| side.converted(Conversion::Up, ty));
                return Ok(self.fold_binary(operator, left, right, span));
            }
            (Operand::Typed(value), Operand::Untyped(..)) | (Operand::Untyped(..), Operand::Typed(value))
                if !symbols.is_value(value.ty) =>
            {
                value.null_test()
            }
            (Operand::Untyped(..), Operand::Untyped(..)) => build::boolean(true, span),
            (left, right) => return Err(Box::new([left, right])),
        };
        Ok(Expression { span, ..test }.negated_if(is_negated))
    }

    fn no_such_operator(&mut self, operator: Written, operands: &[Operand<'a>; 2], span: Span) -> Expression {
        let symbols = self.symbols();
        let has = |test: &dyn Fn(Type) -> bool| operands.iter().filter_map(Operand::ty).any(test);
        if has(&|ty| symbols.is_broken(ty)) {
            return build::error(span);
        }
        if self.may_have_lost_operator(operands.iter().filter_map(Operand::ty)) {
            return build::error(span);
        }
        let [left, right] = [0, 1].map(|side| self.describe(&operands[side]));
        let message = format!("`{}` cannot be applied to {left} and {right}", operator.symbol());
        let hint = match operator {
            _ if has(&|ty| ty == Type::VOID) => "a `void` call gives no value",
            _ if has(&|ty| symbols.is_never_null(ty)) && operands.iter().any(Operand::is_null) => {
                "a value is never `null`"
            }
            _ if has(&|ty| ty == Type::STRING) && has(&|ty| ty == Type::CHAR) => {
                "\"a\" is a string, and 'a' a `char`"
            }
            Written::Equal | Written::NotEqual if left == right => "call `Equals`",
            Written::Less | Written::LessOrEqual | Written::Greater | Written::GreaterOrEqual
                if left == right =>
            {
                "call `CompareTo`"
            }
            _ => return self.error(span, message),
        };
        self.error_with_hint(span, message, hint)
    }

    /// An operand as messages have it.
    pub(super) fn describe(&self, operand: &Operand) -> String {
        match operand {
            Operand::Typed(value) => self.quoted(value.ty),
            Operand::Untyped(untyped, _) => untyped.description(),
        }
    }
}

/// `-2147483648` is an `int` though `2147483648` is not, and so for `long`.
fn least_integer(negated: &syntax::Expression, span: Span) -> Option<Expression> {
    let syntax::ExpressionKind::Literal(syntax::Literal::Integer { value, is_unsigned: false, is_long }) =
        negated.kind
    else {
        return None;
    };
    let ty = match value {
        0x8000_0000 if !is_long => Type::INT,
        0x8000_0000_0000_0000 => Type::LONG,
        _ => return None,
    };
    Some(build::constant(Constant::Integer(-i128::from(value)), ty, span))
}

/// `None` for the operators that may skip their right side.
fn built_in(operator: Written) -> Option<BinaryOperator> {
    Some(match operator {
        Written::Add => BinaryOperator::Add,
        Written::Subtract => BinaryOperator::Subtract,
        Written::Multiply => BinaryOperator::Multiply,
        Written::Divide => BinaryOperator::Divide,
        Written::Remainder => BinaryOperator::Remainder,
        Written::ShiftLeft => BinaryOperator::ShiftLeft,
        Written::ShiftRight => BinaryOperator::ShiftRight,
        Written::UnsignedShiftRight => BinaryOperator::ShiftRightUnsigned,
        Written::BitAnd => BinaryOperator::And,
        Written::BitOr => BinaryOperator::Or,
        Written::BitXor => BinaryOperator::Xor,
        Written::Equal => BinaryOperator::Equal,
        Written::NotEqual => BinaryOperator::NotEqual,
        Written::Less => BinaryOperator::Less,
        Written::LessOrEqual => BinaryOperator::LessOrEqual,
        Written::Greater => BinaryOperator::Greater,
        Written::GreaterOrEqual => BinaryOperator::GreaterOrEqual,
        Written::And | Written::Or | Written::Coalesce => return None,
    })
}
