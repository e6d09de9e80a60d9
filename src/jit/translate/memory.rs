//! Loads, stores and the checks in front of them.
//!
//! An address inside an object is formed right where it is used. It must not outlive a safe point, because
//! the collector would move the object and leave the address behind.
//!
//! A CPU that reorders stores needs two things more. `docs/platforms.md` argues that they are enough.
//!
//! - A store that may publish an object is a *release*, so no thread sees the reference before the object.
//! - A fence follows each atomic operation, which C# promises to be a full one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, StackSlotData, StackSlotKey, Value, types};

use super::Translator;
use super::arithmetic::memory_type;
use super::barriers::may_be_in_heap;
use crate::code::Trap;
use crate::ir::{Access, AtomicOp, Base, Place, Scalar, Var};
use crate::jit::machine::{self, POINTER, Region};
use crate::jit::sites::Purpose;
use crate::object::layout::{ELEMENTS_OFFSET, HEADER_SIZE, LENGTH_OFFSET, WORD};
use crate::threads::ThreadContext;

impl Translator<'_> {
    /// Makes the stack slots that are still in use, with their references null.
    pub(super) fn create_slots(&mut self) {
        for place in self.function.instructions().filter_map(|instruction| instruction.op.place()) {
            let Base::Slot(id) = place.base else { continue };
            if self.slots[id].is_some() {
                continue;
            }
            let layout = &self.function.slots[id];
            let size = layout.size.max(1).next_multiple_of(WORD as u32);
            let key = Some(StackSlotKey::new(id.as_u32().into()));
            let slot =
                self.builder.create_sized_stack_slot(StackSlotData { size, key, ..machine::word_slot() });
            self.slots[id] = Some(slot);
            for field in layout.references() {
                let null = self.address(0);
                let start = self.builder.ins().stack_addr(POINTER, slot, 0);
                self.store(Region::Program, null, start, field.offset as usize);
                self.roots.iter_mut().for_each(|roots| roots.permanent.push((slot, field.offset)));
                self.shadows.iter_mut().for_each(|shadows| shadows.permanent.push((slot, field.offset)));
            }
        }
    }

    pub(super) fn address_of(&mut self, place: Place) -> Value {
        let start = self.start_of(place.base);
        self.builder.ins().iadd_imm_u(start, constant_offset(place))
    }

    /// An address less its constant offset, which a load or store adds for free.
    pub(super) fn start_of(&mut self, base: Base) -> Value {
        match self.object_and_offset(base) {
            (Some(object), Some(offset)) => self.builder.ins().iadd(object, offset),
            (object, offset) => object.or(offset).expect("a place has an object or an address"),
        }
    }

    pub(super) fn make_ref(&mut self, place: Place) -> [Value; 2] {
        let (object, offset) = self.object_and_offset(place.base);
        let zero = self.address(0);
        [
            object.unwrap_or(zero),
            self.builder.ins().iadd_imm_u(offset.unwrap_or(zero), constant_offset(place)),
        ]
    }

    /// The object that a place is in, and the part of its offset that is known only at run time.
    fn object_and_offset(&mut self, base: Base) -> (Option<Value>, Option<Value>) {
        match base {
            Base::Object(object) => (Some(self.value(object)), None),
            Base::Ref { object, offset } => (Some(self.value(object)), Some(self.value(offset))),
            Base::Element { array, index, stride } => {
                let offset = self.scaled(index, stride.into());
                (Some(self.value(array)), Some(offset))
            }
            Base::Native { address, index, stride, .. } => {
                let offset = self.scaled(index, stride.into());
                let address = self.value(address);
                (None, Some(self.builder.ins().iadd(address, offset)))
            }
            Base::Statics => (None, Some(self.address(self.job.data.statics.0))),
            Base::ThreadStatics => {
                (None, Some(self.load_from_context(POINTER, ThreadContext::THREAD_STATICS_OFFSET)))
            }
            Base::Slot(id) => {
                let slot = self.slots[id].expect("every slot in use was made on entry");
                (None, Some(self.builder.ins().stack_addr(POINTER, slot, 0)))
            }
        }
    }

    /// Widening only after all index arithmetic keeps Cranelift from making up a pointer outside the array, which
    /// a conservative scan would not recognise.
    pub(super) fn scaled(&mut self, index: Var, bytes: i64) -> Value {
        let index = self.value(index);
        let index = self.builder.ins().uextend(POINTER, index);
        self.builder.ins().imul_imm_s(index, bytes)
    }

    pub(super) fn load_access(&mut self, access: Access) -> Value {
        let ty = memory_type(access.scalar);
        let loaded = if access.volatile {
            let address = self.address_of(access.place);
            // Cranelift never merges an atomic load with an earlier one.
            let flags = machine::memory_flags(self.builder.func, Region::Program);
            let bits = self.builder.ins().atomic_load(ty.as_int(), flags, address);
            self.reinterpret(bits, ty)
        } else {
            let start = self.start_of(access.place.base);
            self.load(Region::Program, ty, start, constant_offset(access.place) as usize)
        };
        self.widen(loaded, access.scalar)
    }

    pub(super) fn store_without_barrier(&mut self, access: Access, value: Var) {
        let is_release = self.job.reorders_stores && (access.volatile || self.may_publish(access, value));
        let start = self.start_of(access.place.base);
        let value = self.value(value);
        let value = self.narrow(value, access.scalar);
        if is_release {
            let address = self.builder.ins().iadd_imm_u(start, constant_offset(access.place));
            let bits = self.reinterpret(value, memory_type(access.scalar).as_int());
            let flags = machine::memory_flags(self.builder.func, Region::Program);
            self.builder.ins().atomic_store(flags, bits, address);
            return;
        }
        // Where stores stay in order, a volatile one only has to be safe from Cranelift, which may not
        // merge or drop memory accesses across a sequence point.
        if access.volatile {
            self.builder.ins().sequence_point();
        }
        self.store(Region::Program, value, start, constant_offset(access.place) as usize);
        if access.volatile {
            self.builder.ins().sequence_point();
        }
    }

    /// Whether another thread may come to know an object through this store. Even a new object may have been
    /// published already, so a store into one counts.
    fn may_publish(&self, access: Access, value: Var) -> bool {
        let is_private = matches!(access.place.base, Base::Slot(_) | Base::ThreadStatics);
        access.scalar == Scalar::Ref && !is_private && may_be_in_heap(value, &self.definitions)
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, access: Access, operand: Var) -> Value {
        self.with_barrier(access, operand, |this| {
            // The instructions are for integers, so a float goes through them as its bits.
            let ty = memory_type(access.scalar);
            let bits_of = |this: &mut Self, var| {
                let value = this.value(var);
                this.reinterpret(value, ty.as_int())
            };
            let address = this.address_of(access.place);
            let value = bits_of(this, operand);
            let flags = machine::memory_flags(this.builder.func, Region::Program);
            let old = match op {
                AtomicOp::Add => this.builder.ins().atomic_rmw(ty, flags, AtomicRmwOp::Add, address, value),
                AtomicOp::Exchange => {
                    this.builder.ins().atomic_rmw(ty.as_int(), flags, AtomicRmwOp::Xchg, address, value)
                }
                AtomicOp::CompareExchange { expected } => {
                    let expected = bits_of(this, expected);
                    this.builder.ins().atomic_cas(flags, address, expected, value)
                }
            };
            if this.job.reorders_stores {
                this.builder.ins().fence();
            }
            this.reinterpret(old, ty)
        })
    }

    pub(super) fn length(&mut self, array: Var) -> Value {
        let array = self.value(array);
        self.load(Region::Program, types::I32, array, LENGTH_OFFSET)
    }

    pub(super) fn check_null(&mut self, object: Var) {
        let object = self.value(object);
        self.label(Purpose::NullCheck);
        let is_null = self.builder.ins().icmp_imm_u(IntCC::Equal, object, 0);
        self.fault_if(is_null, Trap::NullReference);
    }

    /// One unsigned comparison does for both ends: a negative index looks like a huge one.
    pub(super) fn check_bounds(&mut self, index: Var, length: Var) {
        let index = self.value(index);
        let length = self.value(length);
        self.label(Purpose::BoundsCheck);
        let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fault_if(is_outside, Trap::IndexOutOfRange);
    }
}

/// The part of a place's offset that is known now. The IR counts from the first field, so add the header.
pub(super) fn constant_offset(place: Place) -> i64 {
    let header = match place.base {
        Base::Object(_) => HEADER_SIZE,
        Base::Element { .. } => ELEMENTS_OFFSET,
        Base::Native { .. } | Base::Statics | Base::ThreadStatics | Base::Slot(_) | Base::Ref { .. } => 0,
    };
    header as i64 + i64::from(place.offset)
}
