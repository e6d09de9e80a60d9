//! Collects the code of a vector loop, and the *guards* in front of it. If a guard fails, the scalar loop does all.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dataflow::Dataflow;
use crate::ir::{
    Base, BinaryOp, Comparison, Constant, Instruction, Kind, Lane, Op, Place, SourceLine, Var, VectorOp,
};

/// The largest step of an index. Over a whole strip, such an index moves too little to wrap round.
pub const LARGEST_STEP: u32 = 64;

/// Code that must end with its condition true.
pub struct Guard {
    pub code: Vec<Instruction>,
    pub condition: Var,
}

pub struct Writer<'a> {
    pub flow: Dataflow<'a>,
    pub origin: SourceLine,
    /// The iterations that one round of the vector loop does.
    pub width: u32,
    /// How many iterations the vector loop has done, and how many it is to do.
    pub done: Var,
    pub count: Var,
    pub guards: Vec<Guard>,
    /// What comes after the last guard, before the loop.
    pub setup: Vec<Instruction>,
    /// The block that is being written.
    pub code: Vec<Instruction>,
    /// The value that each node has in the first iteration, where that has been computed.
    firsts: FxHashMap<Var, Var>,
    /// The objects whose type the function tests. They may lack a field that some iteration would have read.
    of_unknown_type: &'a FxHashSet<Var>,
    in_setup: FxHashMap<Op, Var>,
}

impl<'a> Writer<'a> {
    /// `firsts` has what enters the loop, and `left` is how many iterations the strip has.
    pub fn new(
        flow: Dataflow<'a>,
        origin: SourceLine,
        width: u32,
        firsts: FxHashMap<Var, Var>,
        left: Var,
        of_unknown_type: &'a FxHashSet<Var>,
    ) -> Self {
        let done = flow.vars.push(Kind::I32);
        let (guards, setup, code, in_setup) = Default::default();
        let mut writer = Writer {
            flow,
            origin,
            width,
            done,
            count: left,
            guards,
            setup,
            code,
            firsts,
            of_unknown_type,
            in_setup,
        };
        // At least one iteration is left to the scalar loop, which then gives the values that later code needs.
        let most = writer.before_with(BinaryOp::Subtract, left, 1);
        writer.count = writer.before_with(BinaryOp::And, most, -(width as i32));
        writer.require(writer.count);
        writer
    }

    pub fn emit(&mut self, kind: Kind, op: Op) -> Var {
        let result = self.flow.vars.push(kind);
        self.code.push(Instruction::new([result], op, self.origin));
        result
    }

    pub fn vector(&mut self, lane: Lane, op: VectorOp) -> Var {
        self.emit(Kind::Vector(lane), Op::Vector(Box::new(op)))
    }

    /// Computes something once, before the loop.
    pub fn before(&mut self, kind: Kind, op: Op) -> Var {
        let mut compute = |op: &Op| {
            let result = self.flow.vars.push(kind);
            self.setup.push(Instruction::new([result], op.clone(), self.origin));
            result
        };
        match op {
            // The operation alone does not say which lanes it gives.
            Op::Vector(_) => compute(&op),
            _ => *self.in_setup.entry(op).or_insert_with_key(compute),
        }
    }

    pub fn vector_before(&mut self, lane: Lane, op: VectorOp) -> Var {
        self.before(Kind::Vector(lane), Op::Vector(Box::new(op)))
    }

    pub fn int(&mut self, value: i32) -> Var {
        self.before(Kind::I32, Op::Constant(Constant::I32(value)))
    }

    pub fn before_with(&mut self, op: BinaryOp, left: Var, right: i32) -> Var {
        let right = self.int(right);
        self.before(Kind::I32, Op::Binary(op, left, right))
    }

    pub fn test(&mut self, how: Comparison, left: Var, right: Var) -> Var {
        self.before(Kind::I32, Op::Compare(how, left, right))
    }

    pub fn is_required(&self, condition: Var) -> bool {
        self.guards.iter().any(|guard| guard.condition == condition)
    }

    pub fn require(&mut self, condition: Var) {
        if !self.is_required(condition) {
            self.guards.push(Guard { code: take(&mut self.setup), condition });
        }
    }

    /// The value that an invariant or an induction variable has in the first iteration.
    pub fn first(&mut self, var: Var) -> Option<Var> {
        if let Some(&first) = self.firsts.get(&var) {
            return Some(first);
        }
        let Some(op) = self.flow.op(var) else { return Some(var) };
        match op {
            Op::Load(access) => self.require_place(access.place)?,
            Op::Length(array) => _ = self.require_object(array)?,
            // Only integers can be selected.
            Op::Select { .. } if !matches!(self.flow.vars[var], Kind::I32 | Kind::I64) => return None,
            _ => {}
        }
        let op = self.in_first_iteration(op)?;
        let first = self.before(self.flow.vars[var], op);
        self.firsts.insert(var, first);
        Some(first)
    }

    pub fn in_first_iteration(&mut self, mut op: Op) -> Option<Op> {
        let mut is_known = true;
        op.map_uses(|var| {
            let first = self.flow.step(var).filter(|_| is_known).and_then(|_| self.first(var));
            is_known &= first.is_some();
            first.unwrap_or(var)
        });
        is_known.then_some(op)
    }

    /// The value that an induction variable has after `done` iterations.
    pub fn current(&mut self, var: Var, done: Var) -> Option<Var> {
        let step = self.flow.step(var)?;
        let (first, step) = (self.first(var)?, self.int(step));
        let progress = self.emit(Kind::I32, Op::Binary(BinaryOp::Multiply, done, step));
        Some(self.emit(Kind::I32, Op::Binary(BinaryOp::Add, first, progress)))
    }

    /// Makes sure that a check passes in every iteration, even in those that would not have come to it.
    pub fn require_check(&mut self, check: &Op) -> Option<()> {
        match *check {
            Op::CheckNull(object) => self.require_not_null(object).map(drop),
            Op::CheckBounds { index, length } => {
                let length = self.invariant(length)?;
                self.require_in_bounds(index, length)
            }
            _ => None,
        }
    }

    /// Makes sure that a place exists in every iteration.
    pub fn require_place(&mut self, place: Place) -> Option<()> {
        match place.base {
            Base::Object(object) => self.require_object(object).map(drop),
            Base::Element { array, index, .. } => {
                let array = self.require_object(array)?;
                let length = self.before(Kind::I32, Op::Length(array));
                self.require_in_bounds(index, length)
            }
            Base::Native { length, index, .. } => self.require_check(&Op::CheckBounds { index, length }),
            Base::Statics | Base::ThreadStatics | Base::Slot(_) | Base::Ref { .. } => Some(()),
        }
    }

    pub fn invariant(&mut self, var: Var) -> Option<Var> {
        if self.flow.is_invariant(var) { self.first(var) } else { None }
    }

    fn require_object(&mut self, object: Var) -> Option<Var> {
        if self.of_unknown_type.contains(&object) { None } else { self.require_not_null(object) }
    }

    fn require_not_null(&mut self, object: Var) -> Option<Var> {
        let object = self.invariant(object)?;
        let null = self.before(Kind::Ref, Op::Constant(Constant::Null));
        let exists = self.test(Comparison::NotEqual, object, null);
        self.require(exists);
        Some(object)
    }

    fn require_in_bounds(&mut self, index: Var, length: Var) -> Option<()> {
        for end in self.ends_of(index)? {
            let is_inside = self.test(Comparison::LessUnsigned, end, length);
            self.require(is_inside);
        }
        Some(())
    }

    /// The lowest and the highest value that an index has in the vector loop.
    pub fn ends_of(&mut self, index: Var) -> Option<[Var; 2]> {
        let step = self.flow.step(index).filter(|step| step.unsigned_abs() <= LARGEST_STEP)?;
        let first = self.first(index)?;
        if step == 0 {
            return Some([first, first]);
        }
        let steps = self.before_with(BinaryOp::Subtract, self.count, 1);
        let distance = self.before_with(BinaryOp::Multiply, steps, step);
        let last = self.before(Kind::I32, Op::Binary(BinaryOp::Add, first, distance));
        Some(if step > 0 { [first, last] } else { [last, first] })
    }
}
