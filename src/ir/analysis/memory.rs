//! Which stores can change what a load reads.
//!
//! Mini is type-safe, so a store to a `float` never changes an `int`, a store to an element never changes
//! a field, and fields at different offsets are different memory. Locations are sorted into 128 classes on
//! those lines. Two locations in different classes are certainly apart; two in the same class may be one.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ir::{
    Access, Base, Block, Callee, Exit, Function, FunctionId, Native, NativeId, Op, Program, Scalar, VectorOp,
};

/// The classes set aside for each type of scalar.
const CLASSES_PER_SCALAR: u32 = 18;
/// The elements of every `NativeArray`. No `ref` can name one.
const NATIVE_CLASS: u32 = 127;

/// A set of classes of locations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Locations(u128);

impl Locations {
    pub const CLASSES: usize = 128;
    pub const NONE: Locations = Locations(0);
    pub const ALL: Locations = Locations(u128::MAX);

    pub fn of(access: &Access) -> Locations {
        let group = match access.scalar {
            Scalar::I8 | Scalar::U8 => 0,
            Scalar::I16 | Scalar::U16 => 1,
            Scalar::I32 | Scalar::U32 => 2,
            Scalar::I64 | Scalar::U64 => 3,
            Scalar::F32 => 4,
            Scalar::F64 => 5,
            Scalar::Ref => 6,
        };
        let position = access.place.offset / access.scalar.size();
        let within_group: u128 = match access.place.base {
            Base::Object(_) => 1 << (position % 8),
            Base::Element { .. } => 1 << (8 + position % 3),
            Base::Statics | Base::ThreadStatics => 1 << (11 + position % 6),
            Base::Slot(_) => 1 << 17,
            Base::Native { .. } => return Locations(1 << NATIVE_CLASS),
            // A `ref` can name any class of its group.
            Base::Ref { .. } => (1 << CLASSES_PER_SCALAR) - 1,
        };
        Locations(within_group << (group * CLASSES_PER_SCALAR))
    }

    pub fn union(self, other: Locations) -> Locations {
        Locations(self.0 | other.0)
    }

    pub fn overlaps(self, other: Locations) -> bool {
        self.0 & other.0 != 0
    }

    pub fn classes(self) -> impl Iterator<Item = usize> {
        let without_lowest = |bits: &u128| Some(bits & bits.wrapping_sub(1));
        let remaining = std::iter::successors(Some(self.0), without_lowest).take_while(|&bits| bits != 0);
        remaining.map(|bits| bits.trailing_zeros() as usize)
    }
}

/// What each function may write, for those that have been looked at. Any other may write anything.
pub struct Summaries {
    functions: SecondaryMap<FunctionId, Locations>,
    natives: PrimaryMap<NativeId, Locations>,
}

impl Summaries {
    pub fn new(program: &Program) -> Self {
        let of_native = |native: &Native| if native.is_pure { Locations::NONE } else { Locations::ALL };
        let natives = program.natives.values().map(of_native).collect();
        Summaries { functions: SecondaryMap::with_default(Locations::ALL), natives }
    }

    pub fn record(&mut self, id: FunctionId, function: &Function) {
        // What is written on the way to a throw does not count. Only a handler can see it, and that starts
        // with `Caught`, which counts as writing everything.
        let returning = function.blocks.values().filter(|block| !matches!(block.exit, Exit::Unreachable));
        self.functions[id] =
            returning.map(|block| self.written_in(block)).fold(Locations::NONE, Locations::union);
    }

    pub fn written_in(&self, block: &Block) -> Locations {
        let each = block.instructions.iter().map(|instruction| self.written_by(&instruction.op));
        each.fold(Locations::NONE, Locations::union)
    }

    /// Synchronising with another thread makes its writes visible, so that counts as writing everything.
    pub fn written_by(&self, op: &Op) -> Locations {
        match op {
            Op::Load(access) | Op::Store(access, _) if access.volatile => Locations::ALL,
            Op::Store(access, _) | Op::StoreYoung(access, _) => Locations::of(access),
            Op::Vector(op) if let VectorOp::Store { run, .. } = &**op => Locations::of(&run.first),
            Op::Call(Callee::Direct(callee), _) => self.functions[*callee],
            Op::Call(Callee::Native(native), _) => self.natives[*native],
            Op::Call(..) | Op::Atomic(..) | Op::Caught => Locations::ALL,
            _ => Locations::NONE,
        }
    }
}
