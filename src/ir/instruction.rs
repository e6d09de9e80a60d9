//! The instructions.
//!
//! Nothing checks for null or bounds by itself: lowering puts a [`Op::CheckNull`] or [`Op::CheckBounds`]
//! in front, where the optimiser can see it and often remove it.

use cranelift_entity::PrimaryMap;

use super::place::visit_place;
use super::{
    Access, Base, BinaryOp, Comparison, Constant, FunctionId, InlineId, Kind, NativeId, Place, RegionId,
    Scalar, SelectorId, SlotId, TypeId, TypeSetId, UnaryOp, Var, Vars, VectorOp,
};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// The variables that are assigned, after all operands have been read.
    pub results: Vars,
    pub op: Op,
    pub origin: SourceLine,
}

impl Instruction {
    pub fn new(results: impl IntoIterator<Item = Var>, op: Op, origin: SourceLine) -> Self {
        Instruction { results: results.into_iter().collect(), op, origin }
    }

    /// Whether it must run even if nothing uses its results.
    pub fn has_effect(&self, kinds: &PrimaryMap<Var, Kind>) -> bool {
        match self.op {
            Op::Binary(..) => self.may_throw(kinds),
            Op::Load(access) => access.volatile,
            Op::Constant(_) | Op::Copy(_) | Op::Unary(..) | Op::Compare(..) => false,
            Op::Convert { .. } | Op::Bits(_) | Op::MakeRef(_) | Op::Length(_) | Op::IsType(..) => false,
            Op::Select { .. } | Op::Narrow(..) | Op::Restore(_) => false,
            Op::Vector(ref op) => matches!(**op, VectorOp::Store { .. }),
            _ => true,
        }
    }

    /// An allocation may find no memory. A native never throws: it tells the library, which does.
    pub fn may_throw(&self, kinds: &PrimaryMap<Var, Kind>) -> bool {
        use BinaryOp::{Divide, DivideUnsigned, Remainder, RemainderUnsigned};
        match self.op {
            Op::Binary(Divide | DivideUnsigned | Remainder | RemainderUnsigned, left, _) => {
                !kinds[left].is_float()
            }
            Op::CheckNull(_) | Op::CheckBounds { .. } | Op::Unwind { .. } => true,
            Op::New(_) | Op::NewArray(..) | Op::Reserve(_) => true,
            Op::Call(Callee::Direct(_) | Callee::Virtual(_), _) => true,
            _ => false,
        }
    }
}

/// Where in the source an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: crate::syntax::FileId,
    /// Counted from 1. Zero where the compiler made the code up.
    pub line: u32,
    /// The inlined call that the line belongs to, or `None` for a line of the function itself.
    pub inlined: Option<InlineId>,
    /// The innermost try region around it, which may be one around that call.
    pub region: Option<RegionId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(Constant),
    Copy(Var),
    Unary(UnaryOp, Var),
    /// Both operands have the result's kind, but a shift count is always an `i32`.
    Binary(BinaryOp, Var, Var),
    /// Compares two values of one kind, giving an `i32` that is 0 or 1.
    Compare(Comparison, Var, Var),
    /// Chooses between two integers without a branch.
    Select {
        condition: Var,
        if_true: Var,
        if_false: Var,
    },
    /// C#'s unchecked cast between numbers. It also wraps an `i32` to a small integer's range.
    Convert {
        from: Scalar,
        to: Scalar,
        value: Var,
    },
    /// The bits of a float, as an integer of the same width.
    Bits(Var),

    Load(Access),
    /// Writes a value. For a reference, the JIT adds the collector's write barrier.
    Store(Access, Var),
    /// Writes a reference into an object that is known to be still in the youngest generation.
    StoreYoung(Access, Var),
    /// Changes memory in one indivisible step with a full fence, and gives the old value.
    Atomic(AtomicOp, Access, Var),
    /// Forms a `ref`. The two results, an object and an `i64`, are what [`Base::Ref`] takes.
    MakeRef(Place),
    /// The length of an array or string that is not null.
    Length(Var),

    CheckNull(Var),
    /// Faults unless `0 <= index < length`. Both are `i32`.
    CheckBounds {
        index: Var,
        length: Var,
    },
    /// Whether an object that is not null has one of the set's types, as 0 or 1.
    IsType(Var, TypeSetId),
    /// Copies a reference that is known to be null or to have one of the set's types. It checks nothing.
    Narrow(Var, TypeSetId),

    /// Allocates a zeroed object.
    New(TypeId),
    /// Allocates a zeroed array or string. Faults if the `i32` length is negative.
    NewArray(TypeId, Var),
    /// Makes room for several objects with one limit check. A [`Op::NewReserved`] follows for each.
    Reserve(Vec<TypeId>),
    NewReserved(TypeId),

    Call(Callee, Vars),
    /// Keeps an object reachable up to here.
    KeepAlive(Var),
    /// Lets the collector stop this thread. Inserted only for collectors that ask for polls.
    Poll,

    /// Works on several numbers at once. Only the vectoriser makes these.
    Vector(Box<VectorOp>),

    /// Starts a handler, and gives the exception and its `i64` *route*. If a clause of this region takes the
    /// exception, the route is that clause's position. If not, it is no position, and is to be passed on.
    Caught,
    /// Sends an exception to the next handler on its route. It never returns.
    Unwind {
        exception: Var,
        route: Var,
    },
    /// Keeps a value for a handler, in a slot that nothing else can reach.
    Save(SlotId, Var),
    /// What was last saved in the slot.
    Restore(SlotId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Exchange,
    CompareExchange { expected: Var },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Direct(FunctionId),
    /// Chosen by the type of the first argument, which is not null.
    Virtual(SelectorId),
    Native(NativeId),
}

/// Lists the operands of an [`Op`] once, for both shared and mutable visits.
macro_rules! visit_operands {
    ($op:expr, $visit:ident) => {{
        match $op {
            Op::Load(Access { place, .. })
            | Op::Store(Access { place, .. }, _)
            | Op::StoreYoung(Access { place, .. }, _)
            | Op::Atomic(_, Access { place, .. }, _)
            | Op::MakeRef(place) => visit_place!(place, $visit),
            _ => {}
        }
        match $op {
            Op::Binary(_, first, second)
            | Op::Compare(_, first, second)
            | Op::CheckBounds { index: first, length: second }
            | Op::Unwind { exception: first, route: second }
            | Op::Atomic(AtomicOp::CompareExchange { expected: first }, _, second) => {
                $visit(first);
                $visit(second);
            }
            Op::Copy(value)
            | Op::Unary(_, value)
            | Op::Convert { value, .. }
            | Op::Bits(value)
            | Op::Store(_, value)
            | Op::StoreYoung(_, value)
            | Op::Atomic(_, _, value)
            | Op::Length(value)
            | Op::CheckNull(value)
            | Op::IsType(value, _)
            | Op::Narrow(value, _)
            | Op::NewArray(_, value)
            | Op::Save(_, value)
            | Op::KeepAlive(value) => $visit(value),
            Op::Select { condition, if_true, if_false } => {
                [condition, if_true, if_false].into_iter().for_each($visit)
            }
            Op::Call(_, arguments) => arguments.into_iter().for_each($visit),
            Op::Constant(_) | Op::Load(_) | Op::MakeRef(_) | Op::Poll | Op::Vector(_) => {}
            Op::New(_) | Op::Reserve(_) | Op::NewReserved(_) | Op::Caught | Op::Restore(_) => {}
        }
    }};
}

impl Op {
    /// Visits the variables that this instruction reads.
    pub fn for_each_use(&self, mut visit: impl FnMut(Var)) {
        let mut visit = |var: &Var| visit(*var);
        if let Op::Vector(op) = self {
            return VectorOp::clone(op).visit_operands(|var| visit(var));
        }
        visit_operands!(self, visit)
    }

    /// Replaces each variable that this instruction reads.
    pub fn map_uses(&mut self, mut map: impl FnMut(Var) -> Var) {
        let mut visit = |var: &mut Var| *var = map(*var);
        if let Op::Vector(op) = self {
            return op.visit_operands(visit);
        }
        visit_operands!(&mut *self, visit)
    }

    /// The location that this instruction reads, writes or takes the address of.
    pub fn place(&self) -> Option<Place> {
        match self {
            Op::Load(access)
            | Op::Store(access, _)
            | Op::StoreYoung(access, _)
            | Op::Atomic(_, access, _) => Some(access.place),
            Op::MakeRef(place) => Some(*place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Op::Load(access)
            | Op::Store(access, _)
            | Op::StoreYoung(access, _)
            | Op::Atomic(_, access, _) => Some(&mut access.place),
            Op::MakeRef(place) => Some(place),
            _ => None,
        }
    }

    /// The slot that this instruction names, in a place or by itself.
    pub fn slot_mut(&mut self) -> Option<&mut SlotId> {
        match self {
            Op::Save(slot, _) | Op::Restore(slot) => Some(slot),
            _ => match self.place_mut()? {
                Place { base: Base::Slot(slot), .. } => Some(slot),
                _ => None,
            },
        }
    }

    /// Whether doing it again on the same operands can only give the same result, or pass the same check.
    pub fn depends_only_on_operands(&self) -> bool {
        matches!(self, Op::Constant(_) | Op::Copy(_) | Op::Unary(..) | Op::Binary(..) | Op::Compare(..))
            || matches!(
                self,
                Op::Select { .. } | Op::Convert { .. } | Op::Bits(_) | Op::Length(_) | Op::IsType(..)
            )
            || matches!(self, Op::Narrow(..) | Op::CheckNull(_) | Op::CheckBounds { .. })
    }

    /// Whether a collection can happen during this instruction, or on the way to it as a handler.
    pub fn is_safe_point(&self) -> bool {
        matches!(self, Op::New(_) | Op::NewArray(..) | Op::Reserve(_) | Op::Call(..) | Op::Poll)
            || matches!(self, Op::Caught | Op::Unwind { .. })
    }
}
