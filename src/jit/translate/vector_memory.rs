//! Loads and stores of vectors.
//!
//! Cranelift keeps a pointer to a run's first element throughout the loop. That pointer is inside the array, and
//! the loop has no safe point, so it misleads no collector.

use cranelift_codegen::ir::{self as clif, InstBuilder, Value, types};

use super::Translator;
use super::memory::constant_offset;
use super::vectors::VECTOR_SIZE;
use crate::ir::{Run, Var};
use crate::jit::machine::{self, POINTER, Region};

impl Translator<'_> {
    pub(super) fn load_run(&mut self, run: Run, ty: clif::Type) -> Value {
        if run.spacing.unsigned_abs() != ty.lane_type().bytes() {
            return self.gather(run, ty);
        }
        let (address, offset) = self.first_lane(run);
        let flags = machine::unaligned_flags(self.builder.func, Region::Program);
        let loaded = self.builder.ins().load(ty, flags, address, offset + lowest_lane(run, ty));
        self.in_order_of(run, loaded, ty)
    }

    pub(super) fn store_run(&mut self, run: Run, value: Var, mask: Option<Var>) {
        let value = self.value(value);
        let ty = self.builder.func.dfg.value_type(value);
        if let Some(mask) = mask {
            return self.store_where(run, value, mask);
        }
        let (address, offset) = self.first_lane(run);
        let flags = machine::unaligned_flags(self.builder.func, Region::Program);
        if run.spacing.unsigned_abs() == ty.lane_type().bytes() {
            let value = self.in_order_of(run, value, ty);
            self.builder.ins().store(flags, value, address, offset + lowest_lane(run, ty));
            return;
        }
        for lane in 0..ty.lane_count() as u8 {
            let number = self.builder.ins().extractlane(value, lane);
            self.builder.ins().store(flags, number, address, offset + i32::from(lane) * run.spacing);
        }
    }

    /// A lane that is masked out goes to a spare slot instead. A branch for each would often be mispredicted.
    fn store_where(&mut self, run: Run, value: Value, mask: Var) {
        let mask = self.value(mask);
        let chosen = self.builder.ins().vhigh_bits(types::I32, mask);
        let [some, after] = [(); 2].map(|()| self.new_block());
        self.builder.ins().brif(chosen, some, &[], after, &[]);

        self.builder.switch_to_block(some);
        let spare = self.builder.create_sized_stack_slot(machine::word_slot());
        let spare = self.builder.ins().stack_addr(POINTER, spare, 0);
        let (address, offset) = self.first_lane(run);
        for lane in 0..self.builder.func.dfg.value_type(value).lane_count() as u8 {
            let is_chosen = self.builder.ins().band_imm_u(chosen, 1_i64 << lane);
            let place =
                self.builder.ins().iadd_imm_s(address, i64::from(offset + i32::from(lane) * run.spacing));
            let place = self.builder.ins().select(is_chosen, place, spare);
            let number = self.builder.ins().extractlane(value, lane);
            self.store(Region::Program, number, place, 0);
        }
        self.builder.ins().jump(after, &[]);
        self.builder.switch_to_block(after);
    }

    /// Picks lanes of 4 or 8 bytes out of the whole vectors that cover their elements. The other fields of those
    /// elements are in the same vectors, and Cranelift loads each only once.
    fn gather(&mut self, run: Run, ty: clif::Type) -> Value {
        let stride = run.first.place.subscript().expect("a run is in an array").stride as i32;
        let start = lowest_lane(run, ty) - run.first.place.offset as i32;
        let length = stride + (ty.lane_count() as i32 - 1) * run.spacing.abs();
        let (address, offset) = self.first_lane(run);
        let flags = machine::unaligned_flags(self.builder.func, Region::Program);
        // For each lane, a vector, and the 32-bit word of it at which the lane starts.
        let found = Vec::from_iter((0..ty.lane_count() as i32).map(|lane| {
            let position = lane * run.spacing - start;
            let size = VECTOR_SIZE as i32;
            let window = (position - position % size).min(length - size);
            let vector = self.builder.ins().load(types::I8X16, flags, address, offset + start + window);
            (vector, (position - window) as usize / 4)
        }));
        // Two words from one vector and two from another is a shuffle that every CPU does well.
        let pairs = Vec::from_iter(found.as_chunks().0.iter().map(|&[(first, a), (second, b)]| {
            let second_word = usize::from(ty.lane_count() == 2);
            self.shuffle([first, second], &[a, a + second_word, 4 + b, 4 + b + second_word], ty)
        }));
        match pairs[..] {
            [low, high] => self.shuffle([low, high], &[0, 2, 4, 6], ty),
            _ => pairs[0],
        }
    }

    /// The address of the first lane, less a constant that is given apart.
    fn first_lane(&mut self, run: Run) -> (Value, i32) {
        let start = self.start_of(run.first.place.base);
        let progress = self.scaled(run.done, run.pitch.into());
        (self.builder.ins().iadd(start, progress), constant_offset(run.first.place) as i32 + run.skip)
    }

    /// A loop that counts down has its first lane at the highest address.
    fn in_order_of(&mut self, run: Run, value: Value, ty: clif::Type) -> Value {
        if run.spacing > 0 {
            return value;
        }
        self.shuffle([value, value], &Vec::from_iter((0..ty.lane_count() as usize).rev()), ty)
    }
}

/// The bytes from the first lane to the one with the lowest address.
fn lowest_lane(run: Run, ty: clif::Type) -> i32 {
    (ty.lane_count() as i32 - 1) * run.spacing.min(0)
}
