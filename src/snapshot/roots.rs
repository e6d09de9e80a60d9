//! The roots of a snapshot, each with the name that a person would give it.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::record::Place;
use super::stacks::{Blame, Call, MethodSlots, Stack, Variable, call_in, frames_of, read_slot, unflipped};
use crate::events::ThreadId;
use crate::gc::{Census, Guesses};
use crate::object::Address;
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
    Local(Variable<'a>, Call),
    /// The runtime holds it.
    Handle,
    /// Its finalizer has yet to run.
    FinalizationQueue,
    Stale {
        place: Place,
        thread: ThreadId,
        call: Option<Call>,
        variable: Option<Variable<'a>>,
    },
    Number,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Label::Static(name) => formatter.write_str(name),
            Label::Local(variable, call) => write!(formatter, "{variable} in {}", call.method),
            Label::Handle => formatter.write_str("the runtime"),
            Label::FinalizationQueue => formatter.write_str("the finalization queue"),
            Label::Stale { call: Some(call), variable: Some(variable), .. } => {
                write!(formatter, "a stale copy of {variable} in {}", call.method)
            }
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
    let mut roots = unsafe { named_statics(program.statics_start, &program.statics) };
    for thread in census.stopped.threads() {
        // SAFETY: the area of a thread that cannot end meanwhile, with the layout that it was made for.
        roots.extend(unsafe { named_statics(thread.thread_statics(), &program.thread_statics) });
    }
    for thread in census.stopped.threads() {
        // SAFETY: every thread of a census is at a safe point.
        let frames = Vec::from_iter(unsafe { frames_of(thread, &program.code) });
        // The outermost frame that holds an object is the one that holds it longest.
        for frame in frames.into_iter().rev() {
            let call = call_in(frame, &program.code);
            for &offset in program.code.stack_map(frame.instruction).unwrap_or_default() {
                // SAFETY: the frame's thread is stopped, and the offset is of its stack map.
                let word = unsafe { read_slot(frame, offset) };
                let variable = Variable::in_slot(frame, offset, &program.code);
                let label = call.clone().map_or(Label::Handle, |call| Label::Local(variable, call));
                roots.push(Root { word: unflipped(word).unwrap_or(word), label });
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
    let slots = MethodSlots::of(code);
    let stack_of = |thread: &ThreadRecord| {
        // SAFETY: every thread of a census is at a safe point.
        let frames = unsafe { frames_of(thread, code) }.collect();
        // SAFETY: the frame's thread is stopped, and the offsets are of its method's stack maps.
        let read = |frame, offset| unsafe { read_slot(frame, offset) };
        (thread.id(), Stack::new(frames, thread.context.exit_frame.load(Relaxed), &slots, read))
    };
    let stacks: FxHashMap<_, _> = census.stopped.threads().map(stack_of).collect();
    let mut found = Vec::new();
    for word in guesses.stack_words {
        let Some(object) = guesses.marks.object_containing(word.value) else { continue };
        let Blame { place, frame, variable } = match stacks.get(&word.thread) {
            Some(stack) => stack.blame(object.address(), word.place),
            // A thread that was ending has left the world by now.
            None => Blame { place: Place::Runtime, frame: None, variable: None },
        };
        let call = frame.and_then(|frame| call_in(frame, code));
        let label = Label::Stale { place, thread: word.thread, call, variable };
        found.push((place, Root { word: word.value, label }));
    }
    found.sort_by_key(|&(place, _)| place);
    found.into_iter().map(|(_, root)| root).collect()
}

fn program_of<'a>(census: &Census<'a>) -> &'a ProgramLayout {
    census.stopped.world().program().expect("a running program is loaded")
}

/// The contents of each field that holds a reference. This allocates nothing.
///
/// # Safety
/// An area with this layout is at `start`, for as long as the result is used.
pub unsafe fn statics(start: Address, layout: &StaticLayout) -> impl Iterator<Item = Address> {
    // SAFETY: the layout lists a word at each of these offsets.
    layout.references.iter().map(move |&offset| Address(unsafe { (start + offset as usize).load_word() }))
}

/// # Safety
/// As for [`statics`].
unsafe fn named_statics(start: Address, layout: &StaticLayout) -> Vec<Root<'_>> {
    // SAFETY: by this function's contract.
    let fields = unsafe { statics(start, layout) }.zip(&layout.reference_names);
    fields.map(|(word, name)| Root { word, label: Label::Static(name) }).collect()
}
