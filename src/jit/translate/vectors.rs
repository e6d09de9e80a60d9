//! Operations on vectors. Each gives in every lane just what its scalar twin in [`arithmetic`] gives.
//!
//! [`arithmetic`]: super::arithmetic

use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, Value, types};

use super::Translator;
use crate::ir::{Lane, Var, VectorOp};
use crate::jit::machine;

pub(super) const VECTOR_SIZE: usize = Lane::VECTOR_SIZE as usize;

impl Translator<'_> {
    pub(super) fn vector_instruction(&mut self, op: &VectorOp, results: &[Var]) {
        if let VectorOp::Store { run, value, mask } = *op {
            return self.store_run(run, value, mask);
        }
        let result = self.vector_value(op, machine::type_of(self.function.vars[results[0]]));
        self.define_all(results, &[result]);
    }

    fn vector_value(&mut self, op: &VectorOp, ty: clif::Type) -> Value {
        match *op {
            VectorOp::Splat(value) => self.splat(value, ty),
            VectorOp::Pack(ref values) => {
                let mut vector = self.splat(values[0], ty);
                for (lane, &value) in values.iter().enumerate().skip(1) {
                    let value = self.value(value);
                    vector = self.builder.ins().insertlane(vector, value, lane as u8);
                }
                vector
            }
            VectorOp::Sequence { first, step } => {
                let numbers =
                    (0..ty.lane_count() as i32).map(|lane| first.wrapping_add(step.wrapping_mul(lane)));
                let size = ty.lane_type().bytes() as usize;
                self.vector_constant(
                    ty,
                    numbers.flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect(),
                )
            }
            VectorOp::Extract(vector, lane) => {
                let vector = self.value(vector);
                self.builder.ins().extractlane(vector, lane)
            }
            VectorOp::Any(mask) => {
                let mask = self.value(mask);
                let any = self.builder.ins().vany_true(mask);
                self.builder.ins().uextend(ty, any)
            }
            VectorOp::Unary(op, value) => self.unary(op, value),
            VectorOp::Binary(op, left, right) => self.binary(op, left, right),
            VectorOp::Compare(how, left, right) => self.test(how, left, right),
            VectorOp::Select { mask, if_true, if_false } => {
                let [mask, if_true, if_false] = [mask, if_true, if_false].map(|var| self.value(var));
                let mask = self.as_lanes(mask, ty);
                self.builder.ins().bitselect(mask, if_true, if_false)
            }
            VectorOp::Widen { value, is_high_half, is_signed } => {
                self.widen_half(value, is_high_half, is_signed, ty)
            }
            VectorOp::Narrow(low, high) => self.narrow_pair(low, high, ty),
            VectorOp::Convert { value, is_signed } => {
                let value = self.value(value);
                self.convert_lanes(value, is_signed, ty)
            }
            VectorOp::Bits(value) => {
                let value = self.value(value);
                self.as_lanes(value, ty)
            }
            VectorOp::Load(run) => self.load_run(run, ty),
            VectorOp::Store { .. } => unreachable!("a store gives no value"),
        }
    }

    fn splat(&mut self, var: Var, ty: clif::Type) -> Value {
        let mut value = self.value(var);
        if ty.lane_bits() < 32 {
            value = self.builder.ins().ireduce(ty.lane_type(), value);
        }
        self.builder.ins().splat(ty, value)
    }

    fn vector_constant(&mut self, ty: clif::Type, bytes: Vec<u8>) -> Value {
        let pooled = self.builder.func.dfg.constants.insert(bytes.into());
        self.builder.ins().vconst(ty, pooled)
    }

    /// Between integers and floats of one size.
    fn convert_lanes(&mut self, value: Value, is_signed: bool, ty: clif::Type) -> Value {
        let ins = self.builder.ins();
        match (ty.lane_type().is_float(), is_signed) {
            (true, true) => ins.fcvt_from_sint(ty, value),
            (true, false) => ins.fcvt_from_uint(ty, value),
            (false, true) => ins.fcvt_to_sint_sat(ty, value),
            (false, false) => ins.fcvt_to_uint_sat(ty, value),
        }
    }

    fn widen_half(&mut self, var: Var, is_high_half: bool, is_signed: bool, ty: clif::Type) -> Value {
        let mut value = self.value(var);
        let from = self.builder.func.dfg.value_type(value);
        // Cranelift is good at casting only the low half to floats.
        if is_high_half && ty == types::F64X2 {
            value = self.shuffle([value, value], &[2, 3, 2, 3], from);
        }
        let ins = self.builder.ins();
        let wide = match (is_high_half && ty != types::F64X2, is_signed) {
            _ if from == types::F32X4 => return ins.fvpromote_low(value),
            (true, true) => ins.swiden_high(value),
            (true, false) => ins.uwiden_high(value),
            (false, true) => ins.swiden_low(value),
            (false, false) => ins.uwiden_low(value),
        };
        if ty == types::F64X2 { self.convert_lanes(wide, is_signed, ty) } else { wide }
    }

    fn narrow_pair(&mut self, low: Var, high: Var, ty: clif::Type) -> Value {
        let pair = [low, high].map(|var| self.value(var));
        if self.builder.func.dfg.value_type(pair[0]) != types::F64X2 {
            let low_halves = Vec::from_iter((0..ty.lane_count() as usize).map(|lane| 2 * lane));
            return self.shuffle(pair, &low_halves, ty);
        }
        // Each of these fills the low two lanes.
        let pair = pair.map(|value| {
            if ty == types::F32X4 {
                return self.builder.ins().fvdemote(value);
            }
            let wide = self.convert_lanes(value, true, types::I64X2);
            let zero = self.vector_constant(types::I64X2, vec![0; VECTOR_SIZE]);
            self.builder.ins().snarrow(wide, zero)
        });
        self.shuffle(pair, &[0, 1, 4, 5], ty)
    }

    /// Picks lanes from a pair of vectors, numbered as if the two were one. The number of lanes gives their size.
    pub(super) fn shuffle(&mut self, pair: [Value; 2], lanes: &[usize], ty: clif::Type) -> Value {
        let size = VECTOR_SIZE / lanes.len();
        let bytes =
            Vec::from_iter(lanes.iter().flat_map(|lane| lane * size..(lane + 1) * size).map(|it| it as u8));
        let bytes = self.builder.func.dfg.immediates.push(bytes.into());
        let [first, second] = pair.map(|value| self.as_lanes(value, types::I8X16));
        let picked = self.builder.ins().shuffle(first, second, bytes);
        self.as_lanes(picked, ty)
    }

    /// The same bits, seen as another type of vector.
    fn as_lanes(&mut self, value: Value, ty: clif::Type) -> Value {
        match self.builder.func.dfg.value_type(value) == ty {
            true => value,
            false => {
                self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
            }
        }
    }
}
