//! Reading a thread's managed frames, and finding the one that is to blame for a stale word.

use std::collections::BTreeSet;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::record::Place;
use crate::code::CodeTable;
use crate::events::Location;
use crate::object::Address;
use crate::platform::stack::Frame;
use crate::threads::ThreadRecord;

/// A method that has not returned, and the line that it has reached if it is the program's own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub method: Arc<str>,
    pub location: Option<Location>,
}

/// By each method's first address, the slots that any of its stack maps lists.
pub struct MethodSlots<'a> {
    code: &'a CodeTable,
    slots: FxHashMap<usize, BTreeSet<i32>>,
}

impl<'a> MethodSlots<'a> {
    pub fn of(code: &'a CodeTable) -> MethodSlots<'a> {
        let mut slots = FxHashMap::<_, BTreeSet<_>>::default();
        for (return_address, offsets) in code.stack_maps() {
            if let Some(start) = start_of_method(code, return_address) {
                slots.entry(start).or_default().extend(offsets);
            }
        }
        MethodSlots { code, slots }
    }

    /// Where the frame has its shadows, whether they are live or not.
    pub fn in_frame(&self, frame: Frame) -> impl Iterator<Item = i32> {
        let offsets = start_of_method(self.code, frame.instruction).and_then(|start| self.slots.get(&start));
        offsets.into_iter().flatten().copied()
    }
}

/// One thread's managed frames, and the references that each has held.
pub struct Stack {
    /// Innermost first, which is in order of address.
    frames: Vec<Frame>,
    /// Below this are the runtime's own frames.
    exit_frame: usize,
    /// For an object, the indices of the frames that have a shadow of it. Ascending.
    holders: FxHashMap<Address, Vec<usize>>,
}

impl Stack {
    /// `read` gives the word in one of a frame's `slots`.
    pub fn new(
        frames: Vec<Frame>,
        exit_frame: usize,
        slots: &MethodSlots,
        read: impl Fn(Frame, i32) -> Address,
    ) -> Stack {
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for (index, &frame) in frames.iter().enumerate() {
            for object in slots.in_frame(frame).filter_map(|offset| unflipped(read(frame, offset))) {
                holders.entry(object).or_default().push(index);
            }
        }
        Stack { frames, exit_frame, holders }
    }

    /// A stale word often sits in a register that its method no longer needs, and then some callee saves it
    /// in a frame of its own. So the guilty frame is the nearest at or above the word that held the object.
    pub fn blame(&self, object: Address, place: Option<Address>) -> (Place, Option<Frame>) {
        let found_in = self.index_at(place);
        let holders = self.holders.get(&object).map_or(&[][..], Vec::as_slice);
        match (holders.get(holders.partition_point(|&index| index < found_in)), self.frame_at(place)) {
            (Some(&holder), _) => (Place::Variable, Some(self.frames[holder])),
            (None, Some(frame)) => (Place::Leftover, Some(frame)),
            (None, None) => (Place::Runtime, self.frames.get(found_in).copied()),
        }
    }

    /// The managed frame that a word lies in. `None` for a register, and for the runtime's own frames.
    pub fn frame_at(&self, place: Option<Address>) -> Option<Frame> {
        let is_managed = place.is_some_and(|place| place.0 > self.exit_frame);
        self.frames.get(self.index_at(place)).copied().filter(|_| is_managed)
    }

    fn index_at(&self, place: Option<Address>) -> usize {
        self.frames.partition_point(|frame| frame.pointer < place.unwrap_or(Address::NULL).0)
    }
}

/// The managed frames of a thread, innermost first. This allocates nothing.
///
/// # Safety
/// The thread runs `code`, and stays at a safe point while the result is used.
pub unsafe fn frames_of(thread: &ThreadRecord, code: &CodeTable) -> impl Iterator<Item = Frame> {
    let caller_of = move |pointer: usize| {
        // SAFETY: a thread at a safe point is still inside the stub that set `exit_frame`, and the walk goes
        // on only through managed frames, which keep frame pointers.
        let frame = (pointer != 0).then(|| unsafe { Frame::caller_of(pointer) })?;
        code.stack_map(frame.instruction).map(|_| frame)
    };
    let innermost = caller_of(thread.context.exit_frame.load(Relaxed));
    iter::successors(innermost, move |frame| caller_of(frame.pointer))
}

/// Where a slot of a stack map is.
pub fn slot_address(frame: Frame, offset: i32) -> Address {
    Address(frame.pointer.wrapping_add_signed(offset as isize))
}

/// # Safety
/// The frame has not returned, and `offset` is from a stack map of its method.
pub unsafe fn read_slot(frame: Frame, offset: i32) -> Address {
    // SAFETY: every slot of a method's stack maps is a word of its frame.
    Address(unsafe { slot_address(frame, offset).load_word() })
}

/// The reference in a shadow slot, which holds it with every bit flipped. No address has its top bit set.
pub fn unflipped(word: Address) -> Option<Address> {
    word.0.cast_signed().is_negative().then_some(Address(!word.0))
}

fn start_of_method(code: &CodeTable, return_address: usize) -> Option<usize> {
    code.method_at(return_address - 1).map(|method| method.addresses.start)
}

/// Of the methods that were inlined into one frame, names the outermost that the program wrote.
pub fn call_in(frame: Frame, code: &CodeTable) -> Option<Call> {
    let positions = code.positions_at(frame.instruction - 1);
    let position = positions.iter().rfind(|position| !position.is_library).or(positions.last())?;
    let is_own_line = position.line != 0 && !position.is_library;
    let location = is_own_line.then(|| Location::new(&position.file, position.line));
    Some(Call { method: Arc::clone(&position.method), location })
}
