//! The roots of a snapshot, each with the name that a person would give it.

use std::collections::BTreeSet;
use std::fmt;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::record::Place;
use crate::code::CodeTable;
use crate::events::{Location, ThreadId};
use crate::gc::{Census, Guesses};
use crate::object::Address;
use crate::platform::stack::Frame;
use crate::threads::{ProgramLayout, RootSource, StaticLayout, ThreadRecord};

#[derive(Clone)]
pub struct Root<'a> {
    /// It may be null, or point at a string literal.
    pub word: Address,
    pub label: Label<'a>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Label<'a> {
    Static(&'a str),
    Local(Call),
    /// The runtime holds it.
    Handle,
    /// Its finalizer has yet to run.
    FinalizationQueue,
    Stale {
        place: Place,
        thread: ThreadId,
        call: Option<Call>,
    },
    Number,
}

/// A method that has not returned, and the line that it has reached if it is the program's own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub method: Arc<str>,
    pub location: Option<Location>,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Label::Static(name) => formatter.write_str(name),
            Label::Local(call) => write!(formatter, "a local of {}", call.method),
            Label::Handle => formatter.write_str("the runtime"),
            Label::FinalizationQueue => formatter.write_str("the finalization queue"),
            Label::Stale { call: Some(call), .. } => write!(formatter, "a stale word of {}", call.method),
            Label::Stale { call: None, .. } => formatter.write_str("a stale word of the runtime"),
            Label::Number => formatter.write_str("a number that looks like an address"),
        }
    }
}

/// What the program can still reach objects from. The statics come first, since they make the best names.
pub fn precise<'a>(census: &Census<'a>) -> Vec<Root<'a>> {
    let program = program_of(census);
    // SAFETY: the program's own area, with its layout.
    let mut roots = unsafe { statics(program.statics_start, &program.statics) };
    for thread in census.stopped.threads() {
        // SAFETY: the area of a thread that cannot end meanwhile, with the layout that it was made for.
        roots.extend(unsafe { statics(thread.thread_statics(), &program.thread_statics) });
    }
    for thread in census.stopped.threads() {
        // SAFETY: every thread of a census is at a safe point.
        let frames = unsafe { frames_of(thread, &program.code) };
        // The outermost frame that holds an object is the one that holds it longest.
        for frame in frames.into_iter().rev() {
            let label = call_in(frame, &program.code).map_or(Label::Handle, Label::Local);
            for &offset in program.code.stack_map(frame.instruction).unwrap_or_default() {
                // SAFETY: the frame's thread is stopped, and the offset is of its stack map.
                let word = unsafe { read_slot(frame, offset) };
                roots.push(Root { word: unflipped(word).unwrap_or(word), label: label.clone() });
            }
        }
    }
    census.stopped.for_each_global_slot(|slot, source| {
        let label = match source {
            RootSource::Handle => Label::Handle,
            RootSource::FinalizationQueue => Label::FinalizationQueue,
            _ => return,
        };
        roots.push(Root { word: slot.load_address(), label });
    });
    roots
}

/// The stack words that point into an object, each charged to a frame. The surest blame comes first.
pub fn guessed<'a>(census: &Census<'a>, guesses: &Guesses) -> Vec<Root<'a>> {
    let code = &program_of(census).code;
    let slots = slots_by_method(code);
    // SAFETY: every thread of a census is at a safe point, and the slots are those of its program's code.
    let stack_of = |thread: &ThreadRecord| (thread.id(), unsafe { Stack::of(thread, code, &slots) });
    let stacks: FxHashMap<_, _> = census.stopped.threads().map(stack_of).collect();
    let mut found = Vec::new();
    for word in guesses.stack_words {
        let Some(object) = guesses.marks.object_containing(word.value) else { continue };
        // A thread that was ending has left the world by now.
        let stack = stacks.get(&word.thread);
        let (place, frame) =
            stack.map_or((Place::Runtime, None), |it| it.blame(object.address(), word.place));
        let call = frame.and_then(|frame| call_in(frame, code));
        found.push((
            place,
            Root { word: word.value, label: Label::Stale { place, thread: word.thread, call } },
        ));
    }
    found.sort_by_key(|&(place, _)| place);
    found.into_iter().map(|(_, root)| root).collect()
}

/// One thread's managed frames, and the references that each has held.
struct Stack {
    /// Innermost first, which is in order of address.
    frames: Vec<Frame>,
    /// Below this are the runtime's own frames.
    exit_frame: usize,
    /// For an object, the indices of the frames that have a shadow of it. Ascending.
    holders: FxHashMap<Address, Vec<usize>>,
}

impl Stack {
    /// # Safety
    /// As for [`frames_of`], and `slots` is [`slots_by_method`] of the same code.
    unsafe fn of(thread: &ThreadRecord, code: &CodeTable, slots: &FxHashMap<usize, BTreeSet<i32>>) -> Stack {
        // SAFETY: by this function's contract.
        let frames = unsafe { frames_of(thread, code) };
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for (index, &frame) in frames.iter().enumerate() {
            let offsets = start_of_method(code, frame.instruction).and_then(|start| slots.get(&start));
            // SAFETY: the frame's thread is stopped, and the offsets are of its method's stack maps.
            let words = offsets.into_iter().flatten().map(|&offset| unsafe { read_slot(frame, offset) });
            for object in words.filter_map(unflipped) {
                holders.entry(object).or_default().push(index);
            }
        }
        Stack { frames, exit_frame: thread.context.exit_frame.load(Relaxed), holders }
    }

    /// A stale word often sits in a register that its method no longer needs, and then some callee saves it
    /// in a frame of its own. So the guilty frame is the nearest at or above the word that held the object.
    fn blame(&self, object: Address, place: Option<Address>) -> (Place, Option<Frame>) {
        let place = place.unwrap_or(Address::NULL).0;
        let found_in = self.frames.partition_point(|frame| frame.pointer < place);
        let holders = self.holders.get(&object).map_or(&[][..], Vec::as_slice);
        match (holders.get(holders.partition_point(|&index| index < found_in)), self.frames.get(found_in)) {
            (Some(&holder), _) => (Place::Variable, Some(self.frames[holder])),
            (None, Some(&frame)) if place > self.exit_frame => (Place::Leftover, Some(frame)),
            (None, frame) => (Place::Runtime, frame.copied()),
        }
    }
}

fn program_of<'a>(census: &Census<'a>) -> &'a ProgramLayout {
    census.stopped.world().program().expect("a running program is loaded")
}

/// # Safety
/// An area with this layout is at `start`.
unsafe fn statics(start: Address, layout: &StaticLayout) -> Vec<Root<'_>> {
    // SAFETY: the layout lists a word at each offset that is passed below.
    let word_at = |offset: u32| Address(unsafe { (start + offset as usize).load_word() });
    let fields = layout.references.iter().zip(&layout.reference_names);
    fields.map(|(&offset, name)| Root { word: word_at(offset), label: Label::Static(name) }).collect()
}

/// The managed frames of a thread, innermost first.
///
/// # Safety
/// The thread runs `code`, and stays at a safe point.
unsafe fn frames_of(thread: &ThreadRecord, code: &CodeTable) -> Vec<Frame> {
    let caller_of = |pointer: usize| {
        // SAFETY: a thread at a safe point is still inside the stub that set `exit_frame`, and the walk goes
        // on only through managed frames, which keep frame pointers.
        let frame = (pointer != 0).then(|| unsafe { Frame::caller_of(pointer) })?;
        code.stack_map(frame.instruction).map(|_| frame)
    };
    let innermost = caller_of(thread.context.exit_frame.load(Relaxed));
    iter::successors(innermost, |frame| caller_of(frame.pointer)).collect()
}

/// # Safety
/// The frame has not returned, and `offset` is from a stack map of its method.
unsafe fn read_slot(frame: Frame, offset: i32) -> Address {
    // SAFETY: every slot of a method's stack maps is a word of its frame.
    Address(unsafe { Address(frame.pointer.wrapping_add_signed(offset as isize)).load_word() })
}

/// The reference in a shadow slot, which holds it with every bit flipped. No address has its top bit set.
fn unflipped(word: Address) -> Option<Address> {
    word.0.cast_signed().is_negative().then_some(Address(!word.0))
}

/// By each method's first address, the slots that any of its stack maps lists.
fn slots_by_method(code: &CodeTable) -> FxHashMap<usize, BTreeSet<i32>> {
    let mut slots = FxHashMap::<_, BTreeSet<_>>::default();
    for (return_address, offsets) in code.stack_maps() {
        if let Some(start) = start_of_method(code, return_address) {
            slots.entry(start).or_default().extend(offsets);
        }
    }
    slots
}

fn start_of_method(code: &CodeTable, return_address: usize) -> Option<usize> {
    code.method_at(return_address - 1).map(|method| method.addresses.start)
}

/// Of the methods that were inlined into one frame, names the outermost that the program wrote.
fn call_in(frame: Frame, code: &CodeTable) -> Option<Call> {
    let positions = code.positions_at(frame.instruction - 1);
    let position = positions.iter().rfind(|position| !position.is_library).or(positions.last())?;
    let is_own_line = position.line != 0 && !position.is_library;
    let location = is_own_line.then(|| Location::new(&position.file, position.line));
    Some(Call { method: Arc::clone(&position.method), location })
}
