//! Constants, operators and casts, with C#'s rules wherever the machine's differ.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value, types};

use super::Translator;
use super::calls::Target;
use crate::code::Trap;
use crate::ir::{BinaryOp, Comparison, Constant, Instruction, Kind, Op, Scalar, Signature, UnaryOp, Var};
use crate::jit::machine;
use crate::threads::ThreadContext;

/// The most arithmetic instructions in a row that Cranelift may put off.
const LONGEST_CHAIN: u8 = 64;

impl Translator<'_> {
    /// Cranelift computes a value only where an effect needs it. After a thousand lines of `sum += F()` it would
    /// still hold every result, and take quadratic time to find them registers. A store makes it catch up.
    pub(super) fn break_long_chain(&mut self, instruction: &Instruction, value: Value) {
        if instruction.op.depends_only_on_operands() {
            let mut length = 0;
            instruction.op.for_each_use(|var| length = length.max(self.chain_lengths[var] + 1));
            if length == LONGEST_CHAIN {
                self.store_to_context(value, ThreadContext::RESULT_OFFSET);
                self.builder.ins().sequence_point();
            }
            self.chain_lengths[instruction.results[0]] = length % LONGEST_CHAIN;
        }
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        match constant {
            Constant::I32(value) => self.builder.ins().iconst(types::I32, i64::from(value as u32)),
            Constant::I64(value) => self.builder.ins().iconst(types::I64, value),
            Constant::F32(0) => self.builder.ins().f32const(0.0),
            Constant::F64(0) => self.builder.ins().f64const(0.0),
            Constant::F32(bits) => self.pooled_float(types::F32X4, bits.into()),
            Constant::F64(bits) => self.pooled_float(types::F64X2, bits.into()),
            Constant::Null => self.address(0),
            Constant::String(id) => self.address(self.job.data.strings[id].0),
        }
    }

    /// Cranelift rebuilds a float constant from an integer register in every iteration of a loop. As the first lane
    /// of a vector constant, it is one load in front of the loop.
    fn pooled_float(&mut self, vector: clif::Type, bits: u128) -> Value {
        let pooled = self.builder.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
        let lanes = self.builder.ins().vconst(vector, pooled);
        self.builder.ins().extractlane(lanes, 0)
    }

    /// Cranelift's operators take vectors too, so those below serve for both.
    fn holds_floats(&self, value: Value) -> bool {
        self.builder.func.dfg.value_type(value).lane_type().is_float()
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Var) -> Value {
        let value = self.value(operand);
        let is_float = self.holds_floats(value);
        let ins = self.builder.ins();
        match op {
            UnaryOp::Negate if is_float => ins.fneg(value),
            UnaryOp::Negate => ins.ineg(value),
            UnaryOp::Complement => ins.bnot(value),
            UnaryOp::Abs => ins.fabs(value),
            UnaryOp::Sqrt => ins.sqrt(value),
            UnaryOp::Floor => ins.floor(value),
            UnaryOp::Ceiling => ins.ceil(value),
            UnaryOp::Round => ins.nearest(value),
            UnaryOp::Truncate => ins.trunc(value),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Var, right: Var) -> Value {
        let kind = self.function.vars[left];
        let a = self.value(left);
        let b = self.value(right);
        if op == BinaryOp::Remainder && kind.is_float() {
            return self.float_remainder(kind, a, b);
        }
        let is_float = self.holds_floats(a);
        if !is_float {
            self.check_division(op, right, a, b);
        }
        let ins = self.builder.ins();
        match op {
            BinaryOp::Add if is_float => ins.fadd(a, b),
            BinaryOp::Subtract if is_float => ins.fsub(a, b),
            BinaryOp::Multiply if is_float => ins.fmul(a, b),
            BinaryOp::Divide if is_float => ins.fdiv(a, b),
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Subtract => ins.isub(a, b),
            BinaryOp::Multiply => ins.imul(a, b),
            BinaryOp::Divide => ins.sdiv(a, b),
            BinaryOp::DivideUnsigned => ins.udiv(a, b),
            BinaryOp::Remainder => ins.srem(a, b),
            BinaryOp::RemainderUnsigned => ins.urem(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::ShiftLeft => ins.ishl(a, b),
            BinaryOp::ShiftRight => ins.sshr(a, b),
            BinaryOp::ShiftRightUnsigned => ins.ushr(a, b),
        }
    }

    /// A division instruction traps by itself, so it needs checks only where a trap will not do.
    fn check_division(&mut self, op: BinaryOp, divisor: Var, a: Value, b: Value) {
        use BinaryOp::{Divide, DivideUnsigned, Remainder, RemainderUnsigned};
        let constant = match self.definitions.op(divisor) {
            Some(Op::Constant(constant)) => constant.as_integer(),
            _ => None,
        };
        let is_harmless = constant.is_some_and(|constant| constant != 0 && constant != -1);
        // The edge to a handler must be written, even if the divisor has only now turned out harmless.
        if !matches!(op, Divide | DivideUnsigned | Remainder | RemainderUnsigned)
            || (is_harmless && self.handler.is_none())
        {
            return;
        }
        if self.faults_by_call() {
            let is_zero = self.builder.ins().icmp_imm_u(IntCC::Equal, b, 0);
            self.fault_if(is_zero, Trap::DivideByZero);
        }
        // Cranelift defines `MinValue % -1` as 0, where .NET faults.
        if op == Remainder || (op == Divide && self.faults_by_call()) {
            self.check_overflow(self.function.vars[divisor], a, b);
        }
    }

    fn check_overflow(&mut self, kind: Kind, dividend: Value, divisor: Value) {
        let least = if kind == Kind::I32 { i32::MIN.into() } else { i64::MIN };
        let zero_if_least = self.builder.ins().bxor_imm_s(dividend, least);
        let zero_if_minus_one = self.builder.ins().bnot(divisor);
        let zero_if_both = self.builder.ins().bor(zero_if_least, zero_if_minus_one);
        let overflows = self.builder.ins().icmp_imm_s(IntCC::Equal, zero_if_both, 0);
        self.fault_if(overflows, Trap::Overflow);
    }

    /// The CPU has no instruction for it. Rust's `%` on floats is C#'s.
    fn float_remainder(&mut self, kind: Kind, dividend: Value, divisor: Value) -> Value {
        let signature = machine::signature(
            machine::native_call(),
            &Signature { parameters: vec![kind; 2], results: vec![kind] },
        );
        let address = self.address(remainder_address(kind));
        let signature = self.builder.import_signature(signature);
        self.plain_call(Target::Address(address, signature), &[dividend, divisor]).1[0]
    }

    pub(super) fn compare(&mut self, how: Comparison, left: Var, right: Var) -> Value {
        let holds = self.test(how, left, right);
        self.builder.ins().uextend(types::I32, holds)
    }

    /// Gives a byte for two numbers, and a mask for two vectors.
    pub(super) fn test(&mut self, how: Comparison, left: Var, right: Var) -> Value {
        let (on_integers, on_floats) = match how {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::LessUnsigned => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqualUnsigned => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        let a = self.low_bits_tested(how, left, right).unwrap_or_else(|| self.value(left));
        let b = self.value(right);
        match self.holds_floats(a) {
            true => self.builder.ins().fcmp(on_floats, a, b),
            false => self.builder.ins().icmp(on_integers, a, b),
        }
    }

    /// `n % 2 == 0` needs only the low bits of `n`, and not the remainder's sign, which takes four instructions more.
    fn low_bits_tested(&mut self, how: Comparison, left: Var, right: Var) -> Option<Value> {
        let integer = |var| match self.definitions.op(var)? {
            Op::Constant(constant) => constant.as_integer(),
            _ => None,
        };
        let &Op::Binary(BinaryOp::Remainder, dividend, divisor) = self.definitions.op(left)? else {
            return None;
        };
        let divisor = integer(divisor).filter(|&it| it > 0 && it.count_ones() == 1)?;
        if !how.is_symmetric() || integer(right) != Some(0) {
            return None;
        }
        let dividend = self.value(dividend);
        Some(self.builder.ins().band_imm_u(dividend, divisor - 1))
    }

    pub(super) fn select(&mut self, condition: Var, if_true: Var, if_false: Var) -> Value {
        let [condition, if_true, if_false] = [condition, if_true, if_false].map(|var| self.value(var));
        self.builder.ins().select(condition, if_true, if_false)
    }

    pub(super) fn convert(&mut self, from: Scalar, to: Scalar, operand: Var) -> Value {
        let value = self.value(operand);
        let target = machine::type_of(to.kind());
        let converted = match (from.kind(), to.kind()) {
            (source, result) if source == result => value,
            (Kind::F32, Kind::F64) => self.builder.ins().fpromote(target, value),
            (Kind::F64, Kind::F32) => self.builder.ins().fdemote(target, value),
            // As in .NET, a float that is out of range gives the nearest 32- or 64-bit integer, and NaN gives 0.
            (Kind::F32 | Kind::F64, _) if matches!(to, Scalar::U32 | Scalar::U64) => {
                self.builder.ins().fcvt_to_uint_sat(target, value)
            }
            (Kind::F32 | Kind::F64, _) => self.builder.ins().fcvt_to_sint_sat(target, value),
            (_, Kind::F32 | Kind::F64) if matches!(from, Scalar::U32 | Scalar::U64) => {
                self.builder.ins().fcvt_from_uint(target, value)
            }
            (_, Kind::F32 | Kind::F64) => self.builder.ins().fcvt_from_sint(target, value),
            (Kind::I64, _) => self.builder.ins().ireduce(target, value),
            _ => self.extend(value, from, target),
        };
        let narrow = self.narrow(converted, to);
        self.widen(narrow, to)
    }

    pub(super) fn bits(&mut self, operand: Var) -> Value {
        let value = self.value(operand);
        self.reinterpret(value, machine::type_of(self.function.vars[operand]).as_int())
    }

    pub(super) fn reinterpret(&mut self, value: Value, ty: clif::Type) -> Value {
        match self.builder.func.dfg.value_type(value) == ty {
            true => value,
            false => self.builder.ins().bitcast(ty, MemFlagsData::new(), value),
        }
    }

    /// From a variable's width to the scalar's own.
    pub(super) fn narrow(&mut self, value: Value, scalar: Scalar) -> Value {
        if scalar.size() < 4 { self.builder.ins().ireduce(memory_type(scalar), value) } else { value }
    }

    /// From the scalar's own width to a variable's.
    pub(super) fn widen(&mut self, value: Value, scalar: Scalar) -> Value {
        if scalar.size() < 4 { self.extend(value, scalar, types::I32) } else { value }
    }

    fn extend(&mut self, value: Value, from: Scalar, to: clif::Type) -> Value {
        if from.is_signed() {
            self.builder.ins().sextend(to, value)
        } else {
            self.builder.ins().uextend(to, value)
        }
    }
}

pub(super) fn memory_type(scalar: Scalar) -> clif::Type {
    match scalar.size() {
        1 => types::I8,
        2 => types::I16,
        _ => machine::type_of(scalar.kind()),
    }
}

/// Never inlined, because each copy of it could name a different copy of the generic function.
#[inline(never)]
pub fn remainder_address(kind: Kind) -> usize {
    extern "C" fn remainder<T: std::ops::Rem<Output = T>>(dividend: T, divisor: T) -> T {
        dividend % divisor
    }
    if kind == Kind::F32 { remainder::<f32> as *const () } else { remainder::<f64> as *const () }.addr()
}
