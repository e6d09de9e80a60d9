//! Finding the roots of a stopped world. Nothing here allocates, or takes a lock that a stopped thread may hold.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::{Handles, RootSource, Sabotage, StackWord, StaticLayout, StoppedWorld, ThreadRecord};
use crate::object::layout::WORD;
use crate::object::{Address, Slot};
use crate::platform::cpu::Registers;
use crate::platform::stack::Frame;

/// What a collector uses.
impl StoppedWorld<'_> {
    /// Visits, once each, every slot outside the heap that keeps an object alive. A slot may hold
    /// null or a frozen object. The world must have stopped at safe points.
    #[inline]
    pub fn for_each_root(&self, visit: impl FnMut(Slot, RootSource)) {
        let mut visit = self.unless_sabotaged(visit);
        self.for_each_frame_slot(&mut visit);
        self.for_each_global_slot(visit);
    }

    /// Visits every word that might be a root: all of the stacks, registers, statics and handles.
    /// The world must have been stopped by signals.
    #[inline]
    pub fn for_each_possible_root(&self, visit: impl FnMut(Address, RootSource)) {
        let mut visit = self.unless_sabotaged(visit);
        self.for_each_stack_word(&mut visit);
        for (start, layout, source) in self.static_areas() {
            // SAFETY: a static area is word-aligned, and lives as long as its program or thread.
            unsafe { for_each_word(start..start + layout.size, |_, word| visit(word, source)) };
        }
        self.world.handles.for_each_root(|slot, source| visit(slot.load_address(), source));
    }

    /// The weak handles, and the objects that have finalizers.
    pub fn handles(&self) -> &Handles {
        &self.world.handles
    }

    /// How much stack a conservative scan reads.
    pub fn stack_bytes(&self) -> usize {
        self.threads().map(|thread| self.stack_of(thread)).map(|stack| stack.end - stack.start).sum()
    }

    /// How much of statics and thread statics a conservative scan reads.
    pub fn static_bytes(&self) -> usize {
        self.static_areas().map(|(_, layout, _)| layout.size).sum()
    }

    #[inline]
    fn unless_sabotaged<T>(&self, mut visit: impl FnMut(T, RootSource)) -> impl FnMut(T, RootSource) {
        move |root, source| match (self.world.sabotage, source) {
            (Some(Sabotage::Roots), RootSource::Frame { .. } | RootSource::StackWord(_)) => {}
            #[cfg(test)]
            (Some(Sabotage::RootsFrom(hidden)), _) if hidden == source => {}
            _ => visit(root, source),
        }
    }
}

/// The parts, which the verifier uses too. Sabotage does not reach these.
impl StoppedWorld<'_> {
    /// The references in statics, thread statics, handles and the finalization queue.
    pub fn for_each_global_slot(&self, mut visit: impl FnMut(Slot, RootSource)) {
        for (start, layout, source) in self.static_areas() {
            for &offset in &layout.references {
                // SAFETY: the layout lists a reference at this offset of the area.
                visit(unsafe { Slot::at(start + offset as usize) }, source);
            }
        }
        self.world.handles.for_each_root(visit);
    }

    /// The references that stack maps list, from each thread's innermost frame outwards.
    #[inline]
    pub fn for_each_frame_slot(&self, mut visit: impl FnMut(Slot, RootSource)) {
        assert!(self.has_precise_stacks());
        let Some(program) = self.world.program() else { return };
        for thread in self.threads() {
            let mut pointer = thread.context.exit_frame.load(Relaxed);
            while pointer != 0 {
                // SAFETY: a thread at a safe point is still inside the stub that set `exit_frame`,
                // and the walk goes on only through managed frames, which keep frame pointers.
                let frame = unsafe { Frame::caller_of(pointer) };
                let Some(offsets) = program.code.stack_map(frame.instruction) else { break };
                for &offset in offsets {
                    // SAFETY: the stack map says that this word of the frame holds a reference.
                    let slot =
                        unsafe { Slot::at(Address(frame.pointer.wrapping_add_signed(offset as isize))) };
                    visit(slot, RootSource::Frame { return_address: frame.instruction });
                }
                pointer = frame.pointer;
            }
        }
    }

    /// Every word of every thread's registers and stack.
    #[inline]
    pub fn for_each_stack_word(&self, mut visit: impl FnMut(Address, RootSource)) {
        self.for_each_placed_stack_word(|word| visit(word.value, RootSource::StackWord(word.thread)));
    }

    /// The same words, each with where it was found.
    #[inline]
    pub fn for_each_placed_stack_word(&self, mut visit: impl FnMut(StackWord)) {
        for thread in self.threads() {
            let mut in_register = |value| visit(StackWord { value, thread: thread.id(), place: None });
            match self.registers_of(thread) {
                Some(registers) => registers.words().map(Address).for_each(&mut in_register),
                None => self.caller_registers.into_iter().map(Address).for_each(&mut in_register),
            }
            in_register(Address(thread.context.pending_store.load(Relaxed)));
            in_register(Address(thread.context.result.load(Relaxed)));
            let on_stack = |place, value| visit(StackWord { value, thread: thread.id(), place: Some(place) });
            // SAFETY: this is the used part of the stack of a thread that cannot end meanwhile.
            unsafe { for_each_word(self.stack_of(thread), on_stack) };
        }
    }

    /// `None` for the caller, which no signal has interrupted.
    fn registers_of<'t>(&self, thread: &'t ThreadRecord) -> Option<&'t Registers> {
        assert!(!self.has_precise_stacks());
        // SAFETY: every other thread is suspended for as long as this world is stopped.
        (!self.is_caller(thread)).then(|| unsafe { thread.suspendable.registers() })
    }

    fn stack_of(&self, thread: &ThreadRecord) -> Range<Address> {
        let stack = thread.stack();
        let start =
            self.registers_of(thread).map_or(self.caller_stack_start, |registers| registers.stack_start);
        // The red zone of a nearly full stack reaches below it. A thread that is above its stack is
        // reporting a fault on the signal stack, and needs no object again.
        Address(start.clamp(stack.start, stack.end)).align_up(WORD)..Address(stack.end)
    }

    fn static_areas(&self) -> impl Iterator<Item = (Address, &StaticLayout, RootSource)> {
        self.world.program().into_iter().flat_map(|program| {
            let threads = self.threads().filter(|thread| !thread.thread_statics.is_empty());
            let areas = threads.map(|thread| {
                let start = Address::of(thread.thread_statics.as_ptr());
                (start, &program.thread_statics, RootSource::ThreadStatic(thread.id()))
            });
            areas.chain([(program.statics_start, &program.statics, RootSource::Static)])
        })
    }
}

/// Visits the address and the contents of each word.
///
/// # Safety
/// `range` is mapped, and starts at a word boundary.
#[inline]
unsafe fn for_each_word(range: Range<Address>, mut visit: impl FnMut(Address, Address)) {
    for index in 0..(range.end - range.start) / WORD {
        let place = range.start + index * WORD;
        // SAFETY: a whole word of the range.
        visit(place, Address(unsafe { place.load_word() }));
    }
}
