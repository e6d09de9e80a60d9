//! `typeof`, `GetType` and `MemberwiseClone`: what depends on the exact type of an object.

use super::BodyLowering;
use crate::check::model::{
    BinaryOperator, Callee, Conversion, Expression, ExpressionKind, KnownMethod, MethodRef, Support, Type,
};
use crate::ir::lower::emit::one;
use crate::ir::{Op, Var, Vars};

impl<'a> BodyLowering<'a> {
    /// Calls a method that is made for each type, on an object or a value.
    pub(super) fn call_on_any(&mut self, receiver: &'a Expression, method: &MethodRef) -> Vars {
        let ty = self.type_of(receiver);
        let value = self.value(receiver);
        if self.symbols.is_never_null(ty) && self.symbols[method.id].known == Some(KnownMethod::GetType) {
            let no_box = self.out.zero(Type::OBJECT);
            return one(self.out.support(Support::TypeOfObject, &[ty], &no_box));
        }
        let object = self.out.upcast(value, ty, Type::OBJECT);
        self.out.code.effect(Op::CheckNull(object[0]));
        self.out.call_virtual(self.narrowest_type(receiver), method, &object)
    }

    /// The most that is known of the object that an expression gives, or would be boxed into.
    pub(super) fn narrowest_type(&self, expression: &Expression) -> Type {
        match &expression.kind {
            ExpressionKind::Convert { conversion: Conversion::Up, operand } => self.narrowest_type(operand),
            _ => self.symbols.without_nullable(self.type_of(expression)),
        }
    }

    /// `typeof(A) == typeof(B)` is a constant, so only one side of a branch on it is compiled.
    pub(super) fn compare_types(
        &mut self,
        operator: BinaryOperator,
        operands: [&Expression; 2],
    ) -> Option<Var> {
        let is_same = self.named_by_typeof(operands[0])? == self.named_by_typeof(operands[1])?;
        Some(self.out.bool(is_same == (operator == BinaryOperator::Equal)))
    }

    fn named_by_typeof(&self, expression: &Expression) -> Option<Type> {
        let ExpressionKind::Call { callee, .. } = &self.without_upcasts(expression).kind else { return None };
        let Callee::Method { method, .. } = &**callee else { return None };
        let is_typeof = self.symbols[method.id].known == Some(KnownMethod::TypeOf);
        is_typeof.then(|| self.concrete(method.type_arguments[0]))
    }
}
