//! Reading a thread's managed frames, and finding the one that is to blame for a stale word.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, iter};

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

/// What a slot of a stack map holds, as the program calls it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable<'a>(&'a str);

impl<'a> Variable<'a> {
    /// A shadow has one slot for the whole method, so a call at which it is dead takes its name from another.
    pub fn in_slot(frame: Frame, offset: i32, code: &'a CodeTable) -> Variable<'a> {
        let name = code.method_at(frame.instruction - 1).and_then(|method| {
            let this_call = (frame.instruction - method.addresses.start) as u32;
            let mut calls = [this_call].into_iter().chain(method.stack_maps.iter().map(|&(call, _)| call));
            calls.find_map(|call| method.root_name(call, offset))
        });
        Variable(name.unwrap_or("a temporary"))
    }
}

/// A name is in backquotes. A description, such as "the new Node", is not.
impl fmt::Display for Variable<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quote = |text: &str| if text.contains(' ') { text.to_owned() } else { format!("`{text}`") };
        formatter.write_str(&Vec::from_iter(self.0.split(" or ").map(quote)).join(" or "))
    }
}

/// Whose fault a stale word is.
pub struct Blame<'a> {
    pub place: Place,
    pub frame: Option<Frame>,
    /// The variable of that frame which held the same object, if one did.
    pub variable: Option<Variable<'a>>,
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
    fn in_frame(&self, frame: Frame) -> impl Iterator<Item = i32> {
        let offsets = start_of_method(self.code, frame.instruction).and_then(|start| self.slots.get(&start));
        offsets.into_iter().flatten().copied()
    }
}

/// One thread's managed frames, and the references that each has held.
pub struct Stack<'a> {
    code: &'a CodeTable,
    /// Innermost first, which is in order of address.
    frames: Vec<Frame>,
    /// Below this are the runtime's own frames.
    exit_frame: usize,
    /// For an object, its shadows, innermost first.
    shadows: FxHashMap<Address, Vec<Shadow>>,
}

/// A slot that has a copy of a reference, which the collector cannot see.
struct Shadow {
    frame_index: usize,
    offset: i32,
}

impl<'a> Stack<'a> {
    /// `read` gives the word in one of a frame's `slots`.
    pub fn new(
        frames: Vec<Frame>,
        exit_frame: usize,
        slots: &MethodSlots<'a>,
        read: impl Fn(Frame, i32) -> Address,
    ) -> Stack<'a> {
        let mut shadows = FxHashMap::<_, Vec<_>>::default();
        for (frame_index, &frame) in frames.iter().enumerate() {
            for offset in slots.in_frame(frame) {
                if let Some(object) = unflipped(read(frame, offset)) {
                    shadows.entry(object).or_default().push(Shadow { frame_index, offset });
                }
            }
        }
        Stack { code: slots.code, frames, exit_frame, shadows }
    }

    /// A stale word often sits in a register that its method no longer needs, and then some callee saves it
    /// in a frame of its own. So the guilty frame is the nearest at or above the word that held the object.
    pub fn blame(&self, object: Address, place: Option<Address>) -> Blame<'a> {
        let found_in = self.index_at(place);
        let shadows = self.shadows.get(&object).map_or(&[][..], Vec::as_slice);
        let nearest = shadows.get(shadows.partition_point(|shadow| shadow.frame_index < found_in));
        match (nearest, self.frame_at(place)) {
            (Some(shadow), _) => {
                let frame = self.frames[shadow.frame_index];
                let variable = Variable::in_slot(frame, shadow.offset, self.code);
                Blame { place: Place::Variable, frame: Some(frame), variable: Some(variable) }
            }
            (None, Some(frame)) => Blame { place: Place::Leftover, frame: Some(frame), variable: None },
            (None, None) => {
                Blame { place: Place::Runtime, frame: self.frames.get(found_in).copied(), variable: None }
            }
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
