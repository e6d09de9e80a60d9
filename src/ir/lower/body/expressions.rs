//! Expressions that give a value.

use super::BodyLowering;
use crate::check::model::{
    self as tree, BinaryOperator, Conversion, Expression, ExpressionKind, Support, Type, UnaryOperator,
};
use crate::ir::lower::emit::one;
use crate::ir::{BinaryOp, Comparison, Constant, Kind, Op, Scalar, UnaryOp, Var, Vars};

impl<'a> BodyLowering<'a> {
    /// Evaluates an expression to the list of its scalars. Nothing that is evaluated later changes them.
    pub(super) fn value(&mut self, expression: &'a Expression) -> Vars {
        let ty = self.type_of(expression);
        if !self.out.is_reachable() {
            return self.out.new_vars(ty);
        }
        let line_around = self.out.code.line;
        self.at(expression.span);
        let value = self.evaluate(expression, ty);
        self.out.code.line = line_around;
        value
    }

    /// Evaluates a number or a reference.
    pub(super) fn scalar(&mut self, expression: &'a Expression) -> Var {
        self.value(expression)[0]
    }

    fn evaluate(&mut self, expression: &'a Expression, ty: Type) -> Vars {
        match &expression.kind {
            ExpressionKind::Constant(constant) => one(self.constant(constant, ty)),
            ExpressionKind::Default => self.out.zero(ty),
            ExpressionKind::Local(_)
            | ExpressionKind::Environment(_)
            | ExpressionKind::Field { .. }
            | ExpressionKind::Element { .. }
            | ExpressionKind::Reference { .. } => {
                let location = self.location(expression);
                self.out.read(&location, ty)
            }
            ExpressionKind::Length(array) => {
                let array = self.scalar(array);
                one(self.out.length(array))
            }
            ExpressionKind::Assign { place, value } => {
                let location = self.location(place);
                let value = self.value(value);
                self.out.write(&location, self.type_of(place), &value);
                value
            }
            ExpressionKind::Call { callee, arguments } => self.call(callee, arguments, ty),
            ExpressionKind::New { constructor, arguments } => {
                self.construct(&self.symbols.substitute_method(constructor, &self.with), arguments)
            }
            ExpressionKind::Allocate => one(self.out.new_instance(ty)),
            ExpressionKind::Statement(statement) => {
                self.statements(std::slice::from_ref(statement));
                Vars::new()
            }
            ExpressionKind::NewArray(length) => {
                let wide_length = self.scalar(length);
                let length = self.out.narrow_index(wide_length, self.type_of(length));
                self.out.new_array(ty, length)
            }
            ExpressionKind::ArrayOf(elements) => self.array_of(ty, elements),
            ExpressionKind::NewDelegate { callee, may_reuse } => {
                one(self.new_delegate(ty, callee, *may_reuse))
            }
            ExpressionKind::Unary { operator, operand } => one(self.unary(*operator, operand)),
            ExpressionKind::Binary { operator, left, right } => one(self.binary(*operator, left, right)),
            ExpressionKind::Logical { .. } | ExpressionKind::Is { .. } => {
                let [yes, no] = self.out.new_blocks();
                self.condition(expression, yes, no);
                one(self.out.truth_of(yes, no))
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                self.conditional(ty, condition, then, otherwise)
            }
            ExpressionKind::Convert { conversion, operand } => self.convert(*conversion, operand, ty),
            ExpressionKind::IsNull(operand) => {
                let value = self.value(operand);
                one(self.out.null_test(&value, self.type_of(operand)))
            }
            ExpressionKind::Concatenate(parts) => one(self.concatenate(parts)),
            ExpressionKind::Interpolate(parts) => one(self.interpolate(parts)),
            ExpressionKind::Sequence { effects, value } => {
                self.effects(effects);
                self.value(value)
            }
            ExpressionKind::Throw(exception) => {
                let exception = self.scalar(exception);
                self.out.fault(Support::Throw, &[exception]);
                self.out.new_vars(ty)
            }
            ExpressionKind::Error => unreachable!("a program with errors is not lowered"),
        }
    }

    /// Evaluates expressions and discards their values.
    pub(super) fn effects(&mut self, expressions: &'a [Expression]) {
        for expression in expressions {
            self.value(expression);
        }
    }

    fn constant(&mut self, constant: &tree::Constant, ty: Type) -> Var {
        let constant = match (constant, self.out.world.scalar(ty).kind()) {
            (tree::Constant::Bool(truth), _) => return self.out.bool(*truth),
            (tree::Constant::Null, _) => Constant::Null,
            (tree::Constant::String(text), _) => Constant::String(self.out.world.string(text.clone())),
            (tree::Constant::Integer(value), Kind::I32) => Constant::I32(*value as i32),
            (tree::Constant::Integer(value), _) => Constant::I64(*value as i64),
            (tree::Constant::Real(value), Kind::F32) => Constant::F32((*value as f32).to_bits()),
            (tree::Constant::Real(value), _) => Constant::F64(value.to_bits()),
        };
        self.out.code.constant(constant)
    }

    fn array_of(&mut self, ty: Type, elements: &'a [Expression]) -> Vars {
        let element_type = self.symbols.element_of(ty).expect("only an array has elements");
        let length = self.out.int(elements.len() as i32);
        let array = self.out.new_array(ty, length);
        for (index, element) in elements.iter().enumerate() {
            let value = self.value(element);
            let index = self.out.int(index as i32);
            let memory = self.out.element(array[0], index, element_type);
            self.out.store(&memory, element_type, &value);
        }
        array
    }

    fn conditional(
        &mut self,
        ty: Type,
        condition: &'a Expression,
        then: &'a Expression,
        otherwise: &'a Expression,
    ) -> Vars {
        let result = self.out.new_vars(ty);
        let [yes, no, done] = self.out.new_blocks();
        self.condition(condition, yes, no);
        for (block, branch) in [(yes, then), (no, otherwise)] {
            self.out.enter(block);
            let value = self.value(branch);
            self.out.assign(&result, &value);
            self.out.jump(done);
        }
        self.out.enter(done);
        result
    }

    fn convert(&mut self, conversion: Conversion, operand: &'a Expression, to: Type) -> Vars {
        let value = self.value(operand);
        let from = self.type_of(operand);
        match conversion {
            Conversion::Numeric => {
                one(self.out.convert(value[0], self.out.world.scalar(from), self.out.world.scalar(to)))
            }
            Conversion::Up => self.out.upcast(value, from, to),
            Conversion::Down => self.out.downcast(value[0], from, to),
            Conversion::As => self.out.try_cast(value[0], from, to),
        }
    }

    fn unary(&mut self, operator: UnaryOperator, operand: &'a Expression) -> Var {
        let value = self.scalar(operand);
        let kind = self.out.world.scalar(self.type_of(operand)).kind();
        match operator {
            UnaryOperator::Negate => self.out.code.value(kind, Op::Unary(UnaryOp::Negate, value)),
            UnaryOperator::Complement => self.out.code.value(kind, Op::Unary(UnaryOp::Complement, value)),
            UnaryOperator::Not => self.not(value),
        }
    }

    fn not(&mut self, truth: Var) -> Var {
        let zero = self.out.int(0);
        self.out.compare(Comparison::Equal, truth, zero)
    }

    fn binary(&mut self, operator: BinaryOperator, left: &'a Expression, right: &'a Expression) -> Var {
        if let Some(outcome) = self.compare_types(operator, [left, right]) {
            return outcome;
        }
        let ty = self.type_of(left);
        let is_null_test = [left, right].iter().any(|side| side.constant() == Some(&tree::Constant::Null));
        let left = self.scalar(left);
        let right = self.scalar(right);
        let equality = match ty {
            Type::STRING if !is_null_test => Support::StringsEqual,
            Type::DELEGATE if !is_null_test => Support::DelegatesEqual,
            _ => {
                let scalar = self.out.world.scalar(ty);
                let op = operation(operator, scalar, left, right);
                let kind = if matches!(op, Op::Compare(..)) { Kind::I32 } else { scalar.kind() };
                return self.out.code.value(kind, op);
            }
        };
        let equal = self.out.support(equality, &[], &[left, right]);
        if operator == BinaryOperator::Equal { equal } else { self.not(equal) }
    }
}

/// The instruction for an operator. Whether an integer is signed is part of the type in C#, and part of the
/// operation in the IR.
fn operation(operator: BinaryOperator, operands: Scalar, left: Var, right: Var) -> Op {
    let is_unsigned = !operands.is_signed() && !operands.kind().is_float();
    let (less, less_or_equal) = if is_unsigned {
        (Comparison::LessUnsigned, Comparison::LessOrEqualUnsigned)
    } else {
        (Comparison::Less, Comparison::LessOrEqual)
    };
    let binary = |op| Op::Binary(op, left, right);
    match operator {
        BinaryOperator::Add => binary(BinaryOp::Add),
        BinaryOperator::Subtract => binary(BinaryOp::Subtract),
        BinaryOperator::Multiply => binary(BinaryOp::Multiply),
        BinaryOperator::Divide if is_unsigned => binary(BinaryOp::DivideUnsigned),
        BinaryOperator::Divide => binary(BinaryOp::Divide),
        BinaryOperator::Remainder if is_unsigned => binary(BinaryOp::RemainderUnsigned),
        BinaryOperator::Remainder => binary(BinaryOp::Remainder),
        BinaryOperator::And => binary(BinaryOp::And),
        BinaryOperator::Or => binary(BinaryOp::Or),
        BinaryOperator::Xor => binary(BinaryOp::Xor),
        BinaryOperator::ShiftLeft => binary(BinaryOp::ShiftLeft),
        BinaryOperator::ShiftRight if !is_unsigned => binary(BinaryOp::ShiftRight),
        BinaryOperator::ShiftRight | BinaryOperator::ShiftRightUnsigned => {
            binary(BinaryOp::ShiftRightUnsigned)
        }
        BinaryOperator::Equal => Op::Compare(Comparison::Equal, left, right),
        BinaryOperator::NotEqual => Op::Compare(Comparison::NotEqual, left, right),
        BinaryOperator::Less => Op::Compare(less, left, right),
        BinaryOperator::LessOrEqual => Op::Compare(less_or_equal, left, right),
        BinaryOperator::Greater => Op::Compare(less, right, left),
        BinaryOperator::GreaterOrEqual => Op::Compare(less_or_equal, right, left),
    }
}
