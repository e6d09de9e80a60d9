//! Widening: computes a value for all the iterations of a round at once.
//!
//! A round has as many iterations as fill a vector or two with the smallest elements in the loop. Larger values then take
//! several vectors, called *parts*. An integer is computed in the smallest lanes that will do: those that hold its
//! range, or those of a store that keeps only its low bits.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::ranges::bits;
use super::writer::Writer;
use crate::ir::{Access, BinaryOp, Comparison, Kind, Lane, Op, Run, Scalar, UnaryOp, Var, Vars, VectorOp};

pub struct Widener<'a> {
    pub writer: Writer<'a>,
    /// The size of the smallest lanes that are worth using.
    least_size: u32,
    values: FxHashMap<(Var, Lane), Vars>,
    masks: FxHashMap<(Var, Lane), Vars>,
}

/// Each method gives nothing if vectors cannot do what is asked.
impl<'a> Widener<'a> {
    pub fn new(writer: Writer<'a>, least_size: u32) -> Self {
        Widener { writer, least_size, values: FxHashMap::default(), masks: FxHashMap::default() }
    }

    /// The parts of `var`. Lanes that are smaller than it hold its low bits.
    pub fn value(&mut self, var: Var, lane: Lane) -> Option<Vars> {
        if let Some(parts) = self.values.get(&(var, lane)) {
            return Some(parts.clone());
        }
        let parts = match self.writer.flow.step(var) {
            Some(0) if let Some(first) = self.writer.first(var) => self.splat(first, lane),
            Some(step) if step != 0 => self.induction_variable(var, step, lane)?,
            _ if !lane.is_float() && self.smallest_type(&[var]).size() < lane.size() => {
                let small = self.smallest_type(&[var]);
                let parts = self.value(var, Lane::of(small)?)?;
                self.resize(parts, lane, small.is_signed())
            }
            _ => self.compute(var, lane)?,
        };
        self.values.insert((var, lane), parts.clone());
        Some(parts)
    }

    /// The masks that say where `condition` is not zero, in lanes of the size of `lane`.
    pub fn mask(&mut self, condition: Var, lane: Lane) -> Option<Vars> {
        let lane = lane.as_integer();
        let parts = self.natural_mask(condition)?;
        if let Some(parts) = self.masks.get(&(condition, lane)) {
            return Some(parts.clone());
        }
        let parts = self.resize(parts, lane, true);
        self.masks.insert((condition, lane), parts.clone());
        Some(parts)
    }

    /// The same, in whichever lanes they come most cheaply.
    pub fn natural_mask(&mut self, condition: Var) -> Option<Vars> {
        let mut lanes = [Lane::I8, Lane::I16, Lane::I32, Lane::I64].into_iter();
        if let Some(parts) = lanes.find_map(|lane| self.masks.get(&(condition, lane))) {
            return Some(parts.clone());
        }
        // An invariant is computed before the loop if it can be. One that depends on a choice between floats cannot.
        let is_hoisted = self.writer.invariant(condition).is_some();
        let parts = match self.writer.flow.op(condition).filter(|_| !is_hoisted) {
            Some(Op::Compare(how, left, right)) => self.compare(how, left, right)?,
            Some(Op::Select { condition, if_true, if_false }) => {
                self.choose_mask(condition, if_true, if_false)?
            }
            _ => {
                let zero = self.writer.flow.integer(Kind::I32, 0);
                self.compare(Comparison::NotEqual, condition, zero)?
            }
        };
        self.masks.insert((condition, self.lane_of(&parts)), parts.clone());
        Some(parts)
    }

    /// The places of an access, with one run for each part.
    pub fn runs(&mut self, access: Access) -> Option<Vec<Run>> {
        let subscript = access.place.subscript()?;
        let pitch =
            self.writer.flow.step(subscript.index).filter(|&step| step != 0)? * subscript.stride as i32;
        let Op::Load(first) = self.writer.in_first_iteration(Op::Load(access))? else { return None };
        let lane = Lane::of(access.scalar)?;
        let (done, part_size) = (self.writer.done, pitch * lane.per_vector() as i32);
        let run = |part| Run { first, done, pitch, skip: part as i32 * part_size, spacing: pitch };
        Some((0..self.parts(lane)).map(run).collect())
    }

    pub fn lane_of(&self, parts: &[Var]) -> Lane {
        let Kind::Vector(lane) = self.writer.flow.vars[parts[0]] else { unreachable!("a part is a vector") };
        lane
    }

    /// Makes integer lanes larger or smaller.
    pub fn resize(&mut self, mut parts: Vars, lane: Lane, is_signed: bool) -> Vars {
        while self.lane_of(&parts) != lane {
            let size = self.lane_of(&parts).size();
            let next = Lane::integer(if size < lane.size() { size * 2 } else { size / 2 });
            parts = self.cast(&parts, next, is_signed);
        }
        parts
    }

    fn compute(&mut self, var: Var, lane: Lane) -> Option<Vars> {
        match self.writer.flow.op(var)? {
            Op::Load(access) => self.load(access, lane),
            Op::Unary(op, value) => {
                let value = self.value(value, lane)?;
                Some(self.each(lane, |part| VectorOp::Unary(op, value[part])))
            }
            Op::Binary(op, value, count) if op.is_shift() => self.shift(op, value, count, lane),
            Op::Binary(op, left, right) => self.binary(op, left, right, lane),
            Op::Compare(..) => {
                let mask = self.mask(var, lane)?;
                Some(self.each(lane, |part| VectorOp::Unary(UnaryOp::Negate, mask[part])))
            }
            Op::Select { condition, if_true, if_false } => {
                let mask = self.mask(condition, lane)?;
                let (one, other) = (self.value(if_true, lane)?, self.value(if_false, lane)?);
                Some(self.select(&mask, &one, &other))
            }
            Op::Convert { from, to, value } if from.kind().is_float() || to.kind().is_float() => {
                self.convert_floats(from, to, value, lane)
            }
            Op::Convert { to, value, .. } => {
                let parts = self.value(value, lane)?;
                Some(self.wrap(parts, to))
            }
            Op::Bits(value) => {
                let floats = Lane::holding(self.writer.flow.vars[value])?;
                let value = self.value(value, floats)?;
                let parts = self.each(floats.as_integer(), |part| VectorOp::Bits(value[part]));
                Some(self.resize(parts, lane, true))
            }
            _ => None,
        }
    }

    fn splat(&mut self, mut value: Var, lane: Lane) -> Vars {
        if self.writer.flow.vars[value] != lane.kind() {
            value = self.writer.before(Kind::I32, Op::Convert { from: Scalar::I64, to: Scalar::I32, value });
        }
        Vars::from_elem(self.writer.vector_before(lane, VectorOp::Splat(value)), self.parts(lane))
    }

    fn induction_variable(&mut self, var: Var, step: i32, lane: Lane) -> Option<Vars> {
        let current = self.writer.current(var, self.writer.done)?;
        let current = self.writer.vector(lane, VectorOp::Splat(current));
        let offsets = Vars::from_iter((0..self.parts(lane)).map(|part| {
            let first = step.wrapping_mul((part as u32 * lane.per_vector()) as i32);
            self.writer.vector_before(lane, VectorOp::Sequence { first, step })
        }));
        Some(self.each(lane, |part| VectorOp::Binary(BinaryOp::Add, current, offsets[part])))
    }

    fn load(&mut self, access: Access, lane: Lane) -> Option<Vars> {
        let own = Lane::of(access.scalar)?;
        let runs = self.runs(access)?;
        if own.size() < 4 && runs[0].spacing.unsigned_abs() != own.size() {
            return None;
        }
        let parts = self.each(own, |part| VectorOp::Load(runs[part]));
        Some(self.resize(parts, lane, access.scalar.is_signed()))
    }

    /// The low bits of these results depend only on the low bits of their operands.
    fn binary(&mut self, op: BinaryOp, left: Var, right: Var, lane: Lane) -> Option<Vars> {
        let working = match op {
            BinaryOp::Divide if lane.is_float() => lane,
            BinaryOp::Multiply if lane == Lane::I8 => Lane::I16,
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => lane,
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => lane,
            _ => return None,
        };
        let (left, right) = (self.value(left, working)?, self.value(right, working)?);
        let parts = self.each(working, |part| VectorOp::Binary(op, left[part], right[part]));
        Some(self.resize(parts, lane, true))
    }

    fn shift(&mut self, mut op: BinaryOp, value: Var, count: Var, lane: Lane) -> Option<Vars> {
        let kind = self.writer.flow.vars[value];
        let small = self.smallest_type(&[value]);
        let small_bits = i64::from(8 * small.size());
        let constant = self.writer.flow.constant(count).map(|count| count & (bits(kind) - 1));
        let mut count = self.writer.invariant(count)?;
        let working = match (op, constant) {
            (BinaryOp::ShiftLeft, Some(constant)) if constant < (8 * lane.size()).into() => lane,
            (BinaryOp::ShiftRight, Some(constant)) if small.is_signed() => {
                count = self.writer.int(constant.min(small_bits - 1) as i32);
                Lane::of(small)?
            }
            (BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned, Some(constant))
                if constant < small_bits && self.writer.flow.range(value).least >= 0 =>
            {
                op = BinaryOp::ShiftRightUnsigned;
                Lane::of(small)?
            }
            _ => Lane::holding(kind)?,
        };
        let value = self.value(value, working)?;
        let parts = self.each(working, |part| VectorOp::Binary(op, value[part], count));
        Some(self.resize(parts, lane, op == BinaryOp::ShiftRight))
    }

    fn compare(&mut self, how: Comparison, left: Var, right: Var) -> Option<Vars> {
        let whole = Lane::holding(self.writer.flow.vars[left])?;
        let small = Some(self.smallest_type(&[left, right])).filter(|_| !whole.is_float());
        let lane = small.and_then(Lane::of).unwrap_or(whole);
        let how = match (how, small.is_some_and(|small| !small.is_signed())) {
            (Comparison::Less, true) => Comparison::LessUnsigned,
            (Comparison::LessOrEqual, true) => Comparison::LessOrEqualUnsigned,
            _ => how,
        };
        let (left, right) = (self.value(left, lane)?, self.value(right, lane)?);
        Some(self.each(lane.as_integer(), |part| VectorOp::Compare(how, left[part], right[part])))
    }

    /// This is what `!`, `&&` and `||` have become.
    fn choose_mask(&mut self, condition: Var, if_true: Var, if_false: Var) -> Option<Vars> {
        let mask = self.natural_mask(condition)?;
        let lane = self.lane_of(&mask);
        let truth = |var| self.writer.flow.constant(var).map(|value| value != 0);
        let (op, other) = match (truth(if_true), truth(if_false)) {
            (Some(true), Some(false)) => return Some(mask),
            (Some(true), _) => (BinaryOp::Or, if_false),
            (_, Some(false)) => (BinaryOp::And, if_true),
            _ => {
                let (one, other) = (self.mask(if_true, lane)?, self.mask(if_false, lane)?);
                return Some(self.select(&mask, &one, &other));
            }
        };
        let other = self.mask(other, lane)?;
        Some(self.each(lane, |part| VectorOp::Binary(op, mask[part], other[part])))
    }

    fn select(&mut self, mask: &[Var], one: &[Var], other: &[Var]) -> Vars {
        let select = |part| VectorOp::Select { mask: mask[part], if_true: one[part], if_false: other[part] };
        self.each(self.lane_of(one), select)
    }

    fn convert_floats(&mut self, from: Scalar, to: Scalar, value: Var, lane: Lane) -> Option<Vars> {
        let (source, target) = (Lane::holding(from.kind())?, Lane::holding(to.kind())?);
        if source == Lane::I64 || target == Lane::I64 || (from, to) == (Scalar::F64, Scalar::U32) {
            return None;
        }
        let value = self.value(value, source)?;
        let parts = self.cast(&value, target, from != Scalar::U32 && to != Scalar::U32);
        let parts = self.resize(parts, lane, true);
        Some(self.wrap(parts, to))
    }

    /// Cuts integers to the range of a type that is smaller than their lanes.
    fn wrap(&mut self, mut parts: Vars, to: Scalar) -> Vars {
        let lane = self.lane_of(&parts);
        if to.size() < lane.size() {
            let count = self.writer.int(8 * (lane.size() - to.size()) as i32);
            let back = if to.is_signed() { BinaryOp::ShiftRight } else { BinaryOp::ShiftRightUnsigned };
            for op in [BinaryOp::ShiftLeft, back] {
                parts = self.each(lane, |part| VectorOp::Binary(op, parts[part], count));
            }
        }
        parts
    }

    /// To lanes of the same size, of twice that or of half.
    fn cast(&mut self, parts: &[Var], lane: Lane, is_signed: bool) -> Vars {
        let size = self.lane_of(parts).size();
        self.each(lane, |part| match lane.size().cmp(&size) {
            Ordering::Equal => VectorOp::Convert { value: parts[part], is_signed },
            Ordering::Greater => {
                VectorOp::Widen { value: parts[part / 2], is_high_half: part % 2 == 1, is_signed }
            }
            Ordering::Less => VectorOp::Narrow(parts[2 * part], parts[2 * part + 1]),
        })
    }

    /// The smallest type that holds the values of all these integers, and is worth using.
    fn smallest_type(&self, vars: &[Var]) -> Scalar {
        use Scalar::*;
        let flow = &self.writer.flow;
        let suits = |&small: &Scalar| {
            small.size() >= self.least_size && vars.iter().all(|&var| flow.range(var).fits(small))
        };
        [I8, U8, I16, U16, I32, U32].into_iter().find(suits).unwrap_or(I64)
    }

    fn parts(&self, lane: Lane) -> usize {
        (self.writer.width / lane.per_vector()) as usize
    }

    fn each(&mut self, lane: Lane, op: impl Fn(usize) -> VectorOp) -> Vars {
        (0..self.parts(lane)).map(|part| self.writer.vector(lane, op(part))).collect()
    }
}
