//! The instructions.
//!
//! Nothing checks for null or bounds by itself: lowering puts a [`Op::CheckNull`] or [`Op::CheckBounds`]
//! in front, where the optimiser can see it and often remove it.
//!
//! No instruction yields a pointer into the middle of an object. A [`Place`] names the object and the way
//! in, and the JIT forms the address at the last moment, so a moving collector only ever updates whole
//! references.

use cranelift_entity::PrimaryMap;

use super::{
    FunctionId, InlineId, Kind, Label, NativeId, RegionId, Scalar, SelectorId, SlotId, StringId, TypeId,
    TypeSetId, Var, Vars,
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

/// Floats are kept as their bits, so that constants can be compared and hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    I32(i32),
    I64(i64),
    F32(u32),
    F64(u64),
    Null,
    String(StringId),
}

impl Constant {
    pub fn kind(self) -> Kind {
        match self {
            Constant::I32(_) => Kind::I32,
            Constant::I64(_) => Kind::I64,
            Constant::F32(_) => Kind::F32,
            Constant::F64(_) => Kind::F64,
            Constant::Null | Constant::String(_) => Kind::Ref,
        }
    }

    /// An integer's value, sign-extended.
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Constant::I32(value) => Some(value.into()),
            Constant::I64(value) => Some(value),
            _ => None,
        }
    }

    /// The value that a zeroed variable of this kind holds.
    pub fn zero(kind: Kind) -> Constant {
        match kind {
            Kind::I32 => Constant::I32(0),
            Kind::I64 => Constant::I64(0),
            Kind::F32 => Constant::F32(0),
            Kind::F64 => Constant::F64(0),
            Kind::Ref => Constant::Null,
            Kind::Vector(_) => unreachable!("a vector is always assigned before it is read"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// Flips every bit of an integer.
    Complement,
    // The rest are for floats only.
    Abs,
    Sqrt,
    Floor,
    Ceiling,
    /// To the nearest integer, ties to even.
    Round,
    Truncate,
}

/// Integer arithmetic wraps, and shift counts are masked. An integer division or remainder faults on zero,
/// and a signed one on `MinValue` by -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Signed or floating.
    Divide,
    DivideUnsigned,
    /// Signed or floating.
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned)
    }
}

/// With a NaN, every comparison but `NotEqual` is false. Swap the operands for "greater".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    LessUnsigned,
    LessOrEqualUnsigned,
}

impl Comparison {
    pub fn is_symmetric(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }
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

/// One scalar in memory, and how to read or write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub place: Place,
    pub scalar: Scalar,
    pub volatile: bool,
    pub label: Option<Label>,
}

/// A location: so many bytes into something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub base: Base,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The fields of an object that is not null.
    Object(Var),
    /// An element whose `i32` index has been checked. `stride` is the size of one element.
    Element {
        array: Var,
        index: Var,
        stride: u32,
    },
    /// The same in a `NativeArray`, whose `length` elements lie outside the heap, at an `i64` address.
    Native {
        address: Var,
        length: Var,
        index: Var,
        stride: u32,
    },
    Statics,
    ThreadStatics,
    Slot(SlotId),
    /// What a `ref` names: `offset` bytes from the start of `object`. For memory outside the heap, the
    /// object is null and the offset is the address.
    Ref {
        object: Var,
        offset: Var,
    },
}

/// Which element of which array, in the heap or outside it.
#[derive(Clone, Copy)]
pub struct Subscript {
    pub array: Var,
    pub index: Var,
    pub stride: u32,
}

impl Place {
    pub fn subscript(self) -> Option<Subscript> {
        match self.base {
            Base::Element { array, index, stride } | Base::Native { address: array, index, stride, .. } => {
                Some(Subscript { array, index, stride })
            }
            _ => None,
        }
    }

    /// The place `bytes` further on, such as a field of the struct that starts here.
    pub fn plus(self, bytes: u32) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

impl From<Base> for Place {
    fn from(base: Base) -> Self {
        Place { base, offset: 0 }
    }
}

/// An operation on each *lane* of a vector. The kind of its result says which type the lanes have.
///
/// A *mask* is a vector of integers, each with all its bits set or none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// The same number in every lane. An integer is cut to fit.
    Splat(Var),
    /// A number for each lane.
    Pack(Vars),
    /// The integers `first`, `first + step` and so on.
    Sequence {
        first: i32,
        step: i32,
    },
    /// The number in one lane.
    Extract(Var, u8),
    /// Whether any lane of a mask is set, as an `i32` that is 0 or 1.
    Any(Var),
    Unary(UnaryOp, Var),
    /// A shift count is an `i32`, and is masked to the width of a lane. Integers cannot be divided, nor bytes
    /// multiplied.
    Binary(BinaryOp, Var, Var),
    /// Gives a mask.
    Compare(Comparison, Var, Var),
    Select {
        mask: Var,
        if_true: Var,
        if_false: Var,
    },
    /// Casts half of the lanes to twice their size: integers to integers, or anything of 32 bits to `f64`.
    Widen {
        value: Var,
        is_high_half: bool,
        is_signed: bool,
    },
    /// Casts the lanes of two vectors to half their size: integers to integers, or `f64` to `f32` or `i32`.
    Narrow(Var, Var),
    /// Casts from `i32` to `f32`, or back.
    Convert {
        value: Var,
        is_signed: bool,
    },
    /// The bits of floats, as integers.
    Bits(Var),
    Load(Run),
    /// With a mask, it leaves the other places alone. Another thread may own them.
    Store {
        run: Run,
        value: Var,
        mask: Option<Var>,
    },
}

/// Evenly spaced places in one array, one for each lane. All are in bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// What the first iteration of a loop accesses.
    pub first: Access,
    /// How many iterations have been done since, as an `i32`, and how many bytes each moves on.
    pub done: Var,
    pub pitch: i32,
    /// The bytes from there to the first lane, and from each lane to the next.
    pub skip: i32,
    pub spacing: i32,
}

macro_rules! visit_place {
    ($place:expr, $visit:ident) => {
        match $place {
            Place { base: Base::Object(object), .. } => $visit(object),
            Place { base: Base::Element { array: first, index: second, .. }, .. }
            | Place { base: Base::Ref { object: first, offset: second }, .. } => {
                $visit(first);
                $visit(second);
            }
            Place { base: Base::Native { address, length, index, .. }, .. } => {
                $visit(address);
                $visit(length);
                $visit(index);
            }
            Place { base: Base::Statics | Base::ThreadStatics | Base::Slot(_), .. } => {}
        }
    };
}

impl VectorOp {
    fn visit_operands(&mut self, mut visit: impl FnMut(&mut Var)) {
        if let VectorOp::Load(run) | VectorOp::Store { run, .. } = self {
            visit_place!(&mut run.first.place, visit);
            visit(&mut run.done);
        }
        match self {
            VectorOp::Splat(value)
            | VectorOp::Extract(value, _)
            | VectorOp::Any(value)
            | VectorOp::Unary(_, value)
            | VectorOp::Widen { value, .. }
            | VectorOp::Convert { value, .. }
            | VectorOp::Bits(value) => visit(value),
            VectorOp::Binary(_, first, second)
            | VectorOp::Compare(_, first, second)
            | VectorOp::Narrow(first, second) => [first, second].into_iter().for_each(visit),
            VectorOp::Select { mask, if_true, if_false } => {
                [mask, if_true, if_false].into_iter().for_each(visit)
            }
            VectorOp::Pack(values) => values.iter_mut().for_each(visit),
            VectorOp::Store { value, mask, .. } => mask.iter_mut().chain([value]).for_each(visit),
            VectorOp::Sequence { .. } | VectorOp::Load(_) => {}
        }
    }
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
