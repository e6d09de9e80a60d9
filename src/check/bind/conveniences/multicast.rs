//! `+` and `-` on delegates. A multicast delegate is an ordinary one, whose target is a list of delegates, and whose
//! method calls each in turn. `library/compiler/multicast.mini` joins and shortens the lists.

use crate::check::bind::Binder;
use crate::check::bind::delegates::new_delegate;
use crate::check::bind::operand::{Operand, Receiver};
use crate::check::build;
use crate::check::model::{
    BinaryOperator, Callee, Conversion, Expression, ExpressionKind, FunctionId, Helper, Mode, Statement, Type,
};
use crate::syntax::Span;

impl<'a> Binder<'a, '_> {
    /// The delegate type of one side, if the other converts to it.
    pub fn common_delegate(&mut self, left: &Operand<'a>, right: &Operand<'a>) -> Option<Type> {
        let mut types = [left.ty(), right.ty()].into_iter().flatten();
        types
            .find(|&ty| self.symbols().is_delegate(ty) && self.converts(left, ty) && self.converts(right, ty))
    }

    /// `Combine(left, right) is Invocation[] list ? list.InvokeAll : (D)that`
    pub fn multicast(&mut self, is_add: bool, left: Expression, right: Expression, span: Span) -> Expression {
        let ty = left.ty;
        let Some(method) = self.program.multicast_method(ty) else { return build::error(span) };
        let result =
            self.call_helper(if is_add { Helper::Combine } else { Helper::Remove }, vec![left, right], span);
        let (keep, result) = self.store(result);
        let list = self.temporary(self.symbols().parameter_types(&method)[0], span);
        let is_list = keep.type_test(list.ty, list.as_local());
        let several =
            new_delegate(Callee::Method { receiver: Some(list), method, is_virtual: false }, ty, span);
        build::conditional(is_list, several, result.converted(Conversion::Down, ty), span)
    }

    /// `i = 0; do result = ((D)list[i].Delegate)(arguments); while (++i < list.Length); return result;`
    pub fn invoke_all(&mut self, span: Span) -> Vec<Statement> {
        let delegate = self.own_type();
        let Some(invoke) = self.symbols().delegate_signature(delegate) else { return Vec::new() };
        let list = self.parameter(0, span);
        let (start, index) = self.store(build::int(0, span));
        let entry = self.element(list.clone(), vec![index.clone().into()], span);
        let next = self.read_named(entry, "Delegate", span).converted(Conversion::Down, delegate);
        let pass_on = |&id| match self.body.locals[id].mode {
            Mode::Value => self.local(id, span),
            mode => build::reference(self.local(id, span), mode),
        };
        let arguments = self.body.functions[FunctionId::ROOT].parameters[1..].iter().map(pass_on).collect();
        let call = self.call_method(Receiver::Value(next), invoke, arguments, span);

        let length = build::node(ExpressionKind::Length(Box::new(list)), Type::INT, span);
        let has_more = build::binary(BinaryOperator::Less, build::increment(index), length, span);
        let (call, result) = if call.ty == Type::VOID {
            (call, None)
        } else {
            let (keep, result) = self.store(call);
            (keep, Some(build::returning(result)))
        };
        [start.into_statement(), build::repeat(call.into_statement(), has_more)]
            .into_iter()
            .chain(result)
            .collect()
    }
}
