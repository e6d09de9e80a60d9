//! Operator overloads, which are static methods with the names that .NET gives them.

use super::attributes::Target;
use super::methods::blank_method;
use super::{Code, Declarations, Scope};
use crate::check::model::{DefinitionId, Method, MethodId, MethodKind, Type};
use crate::syntax::tree::BinaryOperator::*;
use crate::syntax::tree::Modifier::{Extern, Public, Static};
use crate::syntax::tree::{self, Modifiers, OperatorSymbol, Passing, Step, UnaryOperator};

pub fn operator_name(symbol: OperatorSymbol) -> &'static str {
    match symbol {
        OperatorSymbol::Unary(UnaryOperator::Plus) => "op_UnaryPlus",
        OperatorSymbol::Unary(UnaryOperator::Negate) => "op_UnaryNegation",
        OperatorSymbol::Unary(UnaryOperator::Not) => "op_LogicalNot",
        OperatorSymbol::Unary(UnaryOperator::Complement) => "op_OnesComplement",
        OperatorSymbol::Step(Step::Increment) => "op_Increment",
        OperatorSymbol::Step(Step::Decrement) => "op_Decrement",
        OperatorSymbol::Truth(true) => "op_True",
        OperatorSymbol::Truth(false) => "op_False",
        OperatorSymbol::Conversion { is_implicit: true } => "op_Implicit",
        OperatorSymbol::Conversion { is_implicit: false } => "op_Explicit",
        OperatorSymbol::Binary(operator) => match operator {
            Add => "op_Addition",
            Subtract => "op_Subtraction",
            Multiply => "op_Multiply",
            Divide => "op_Division",
            Remainder => "op_Modulus",
            ShiftLeft => "op_LeftShift",
            ShiftRight => "op_RightShift",
            UnsignedShiftRight => "op_UnsignedRightShift",
            BitAnd => "op_BitwiseAnd",
            BitOr => "op_BitwiseOr",
            BitXor => "op_ExclusiveOr",
            Equal => "op_Equality",
            NotEqual => "op_Inequality",
            Less => "op_LessThan",
            LessOrEqual => "op_LessThanOrEqual",
            Greater => "op_GreaterThan",
            GreaterOrEqual => "op_GreaterThanOrEqual",
            // These cannot be declared, and no member has this name.
            And | Or | Coalesce => "",
        },
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn declare_operator(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::Operator<'a>,
    ) {
        let span = written.span;
        let modifiers =
            self.member_modifiers(owner, written.modifiers, &[Static, Extern], "an operator", span);
        if !modifiers.has(Public) || !modifiers.has(Static) {
            self.error(span, "an operator must be public and static", "write `public static` before it");
        }
        let method = Method {
            is_extern: modifiers.has(Extern),
            attributes: self.attributes(scope, written.attributes, Target::Method).of_method,
            result: self.resolve_type(scope, &written.result),
            parameters: self.declare_parameters(scope, written.parameters, false),
            ..self.with_modifiers(
                blank_method(operator_name(written.symbol), owner, MethodKind::Operator, span),
                Modifiers::default().with(Public).with(Static),
            )
        };
        match written.symbol {
            OperatorSymbol::Conversion { .. } => self.check_conversion(&method),
            _ => self.check_operands(&method, written),
        }
        let code = self.check_body(&method, written.body).map(Code::Written);
        self.add_named_method(scope, method, code);
    }

    fn check_conversion(&mut self, method: &Method) {
        let symbols = &self.symbols;
        let own = symbols.own_type(method.owner);
        let [from, to] = [method.parameters[0].ty, method.result].map(|ty| symbols.without_nullable(ty));
        let other = if from == own { to } else { from };
        let is_related =
            symbols.is_subtype(own, other) || symbols.is_subtype(other, own) || symbols.is_interface(other);
        if from != own && to != own && from != Type::ERROR && to != Type::ERROR {
            let message = format!("this conversion must be to or from {}", self.quote(own));
            self.error(method.span, message, "declare it in one of its two types");
        } else if is_related && !symbols.is_parameter(other) {
            let message = "a conversion cannot be between a type and its base, its subclass or an interface";
            self.error(method.span, message, "write a method");
        } else if let Some(twin) = self.conversion_like(method) {
            self.report_duplicate("this conversion", method.span, self.symbols[twin].span);
        }
    }

    /// A conversion between the same types that is explicit where `method` is implicit, or the reverse.
    fn conversion_like(&self, method: &Method) -> Option<MethodId> {
        let names =
            [true, false].map(|is_implicit| operator_name(OperatorSymbol::Conversion { is_implicit }));
        let other_name = names.into_iter().find(|&name| *method.name != *name)?;
        self.symbols.methods_named(method.owner, other_name).find(|&id| {
            let other = &self.symbols[id];
            other.result == method.result && other.parameters[0].ty == method.parameters[0].ty
        })
    }

    fn check_operands(&mut self, method: &Method, written: &tree::Operator) {
        let own = self.symbols.own_type(method.owner);
        let is_shift =
            matches!(written.symbol, OperatorSymbol::Binary(ShiftLeft | ShiftRight | UnsignedShiftRight));
        let mut operands = method.parameters.iter().take(if is_shift { 1 } else { 2 });
        let is_step = matches!(written.symbol, OperatorSymbol::Step(_));
        if !operands
            .any(|operand| self.symbols.without_nullable(operand.ty) == own || operand.ty == Type::ERROR)
        {
            let which = if is_shift { "the first operand" } else { "an operand" };
            let message = format!("{which} of this operator must be of type {}", self.quote(own));
            self.error(method.span, message, "declare an operator in the type that it works on");
        } else if is_step && method.result != Type::ERROR && !self.symbols.is_subtype(method.result, own) {
            self.error(
                method.span,
                format!("this operator must return {}", self.quote(own)),
                "return the new value",
            );
        } else if matches!(written.symbol, OperatorSymbol::Truth(_))
            && ![Type::BOOL, Type::ERROR].contains(&method.result)
        {
            self.error(method.span, "this operator must return `bool`", "change its type");
        } else if written
            .parameters
            .iter()
            .any(|operand| operand.is_params || matches!(operand.passing, Passing::Ref | Passing::Out))
        {
            self.error(
                method.span,
                "an operand cannot be `ref`, `out` or `params`",
                "pass it by value or with `in`",
            );
        }
    }

    /// Comparisons come in pairs, and so do `true` and `false`.
    pub(super) fn check_operator_pairs(&mut self, owner: DefinitionId) {
        let comparisons = [[Equal, NotEqual], [Less, Greater], [LessOrEqual, GreaterOrEqual]]
            .map(|pair| pair.map(|operator| (OperatorSymbol::Binary(operator), operator.symbol())));
        let truths = [(OperatorSymbol::Truth(true), "true"), (OperatorSymbol::Truth(false), "false")];
        for [(one, ours), (other, theirs)] in
            comparisons.into_iter().chain([truths]).flat_map(|[a, b]| [[a, b], [b, a]])
        {
            let declared = |symbol| self.symbols.methods_named(owner, operator_name(symbol));
            let shape = |id| (self.symbols.parameter_types(&self.own_method(id)), self.symbols[id].result);
            let alone = declared(one).find(|&id| !declared(other).any(|partner| shape(partner) == shape(id)));
            if let Some(id) = alone.filter(|_| !self.written[owner].lacks_members()) {
                let message = format!("`operator {ours}` needs a matching `operator {theirs}`");
                self.error(self.symbols[id].span, message, "declare it with the same parameters and result");
            }
        }
    }
}
