//! Names the roots of a picture for `mini explain`, from the [`RootCopy`] that its pause made.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::record::Place;
use super::root_copy::{Entry, RootCopy};
use super::stacks::{Call, MethodSlots, Stack, Variable, call_in, slot_address, unflipped};
use crate::code::CodeTable;
use crate::events::{Location, ThreadId};
use crate::object::Address;
use crate::platform::stack::Frame;
use crate::threads::{ProgramLayout, StackWord};

#[derive(Clone)]
pub struct NamedRoot {
    pub kind: RootKind,
    /// Such as "`head` in Program.Main". What stands between backquotes is the program's own text.
    pub name: String,
    /// For a word that a conservative collector guessed from: where it lies.
    pub place: Option<String>,
    pub target: Address,
}

/// The better reasons to keep an object come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RootKind {
    /// The program, or the runtime, can still use it.
    Needed,
    /// A word of a thread that was stopped between safe points, where nothing says whether it is needed.
    Unsure,
    /// An entry of the finalization queue.
    Queued,
    /// A word that no method will read again.
    Stale,
}

pub struct NamedRoots {
    /// Those of one kind are in order: variables before statics, and the surest blame first.
    pub roots: Vec<NamedRoot>,
    /// The program's own calls on the collecting thread, innermost first.
    pub calls: Vec<Call>,
}

/// What was copied of one thread.
#[derive(Default)]
struct ThreadCopy {
    exit_frame: usize,
    is_at_safe_point: bool,
    is_collecting: bool,
    /// Innermost first. Empty unless it is at a safe point.
    frames: Vec<Frame>,
    words: Vec<StackWord>,
}

impl NamedRoots {
    /// `object_at` gives the start of the object that an address points into.
    pub fn of(
        mut copy: RootCopy,
        program: &ProgramLayout,
        object_at: &dyn Fn(Address) -> Option<Address>,
    ) -> NamedRoots {
        let entries = Vec::from_iter(std::iter::from_fn(|| copy.entries.pop()));
        let mut globals = Vec::new();
        let mut threads = BTreeMap::<ThreadId, ThreadCopy>::new();
        for entry in entries.into_iter().rev() {
            match entry {
                Entry::Static { index, is_per_thread, target } => {
                    let layout = if is_per_thread { &program.thread_statics } else { &program.statics };
                    let name = format!("the static field `{}`", layout.reference_names[index]);
                    globals.push(root(RootKind::Needed, name, target));
                }
                Entry::Handle(target) => globals.push(root(RootKind::Needed, "the runtime".into(), target)),
                Entry::Queued(target) => {
                    globals.push(root(RootKind::Queued, "the finalization queue".into(), target));
                }
                Entry::Thread { id, exit_frame, is_at_safe_point, is_collecting } => {
                    let thread =
                        ThreadCopy { exit_frame, is_at_safe_point, is_collecting, ..ThreadCopy::default() };
                    threads.insert(id, thread);
                }
                Entry::Frame(id, frame) => threads.entry(id).or_default().frames.push(frame),
                Entry::Word(word) => threads.entry(word.thread).or_default().words.push(word),
            }
        }

        let (code, mut roots, mut calls) = (&*program.code, Vec::new(), Vec::new());
        let slots = MethodSlots::of(code);
        for thread in threads.values() {
            let stack = StackCopy::of(thread, code);
            roots.extend(stack.variables());
            if !copy.has_precise_stacks {
                roots.extend(stack.guesses(&slots, object_at));
            }
            if thread.is_collecting {
                calls = stack.own_calls();
            }
        }
        roots.append(&mut globals);
        roots.retain(|root| object_at(root.target).is_some());
        roots.sort_by_key(|root| root.kind);
        NamedRoots { roots, calls }
    }
}

fn root(kind: RootKind, name: String, target: Address) -> NamedRoot {
    NamedRoot { kind, name, place: None, target }
}

/// A thread's copied words, to be read as if they were still its stack.
struct StackCopy<'a> {
    thread: &'a ThreadCopy,
    code: &'a CodeTable,
    by_place: FxHashMap<Address, Address>,
}

impl<'a> StackCopy<'a> {
    fn of(thread: &'a ThreadCopy, code: &'a CodeTable) -> StackCopy<'a> {
        let by_place = thread.words.iter().filter_map(|word| Some((word.place?, word.value))).collect();
        StackCopy { thread, code, by_place }
    }

    /// A word that was not copied pointed at no object, so it reads as null.
    fn read(&self, frame: Frame, offset: i32) -> Address {
        self.by_place.get(&slot_address(frame, offset)).copied().unwrap_or_default()
    }

    /// What the stack maps list. The outermost frame that holds an object is the one that holds it longest.
    fn variables(&self) -> Vec<NamedRoot> {
        let mut roots = Vec::new();
        for &frame in self.thread.frames.iter().rev() {
            for &offset in self.code.stack_map(frame.instruction).unwrap_or_default() {
                let word = self.read(frame, offset);
                let name = self.describe_variable(Variable::in_slot(frame, offset, self.code), frame);
                roots.push(root(RootKind::Needed, name, unflipped(word).unwrap_or(word)));
            }
        }
        roots
    }

    /// Every word that points into an object, as if it were stale. The surest blame comes first.
    fn guesses(&self, slots: &MethodSlots, object_at: &dyn Fn(Address) -> Option<Address>) -> Vec<NamedRoot> {
        let ThreadCopy { frames, exit_frame, is_at_safe_point, words, .. } = self.thread;
        let stack = Stack::new(frames.clone(), *exit_frame, slots, |frame, offset| self.read(frame, offset));
        let mut found = Vec::new();
        for word in words {
            let Some(object) = object_at(word.value) else { continue };
            let blame = stack.blame(object, word.place);
            let (kind, name) = match blame.variable.zip(blame.frame) {
                _ if !is_at_safe_point => {
                    (RootKind::Unsure, format!("a word of running thread {}", word.thread))
                }
                Some((variable, frame)) => {
                    (RootKind::Stale, format!("a stale copy of {}", self.describe_variable(variable, frame)))
                }
                None if blame.place == Place::Runtime => {
                    (RootKind::Stale, "a stale word of the runtime".to_owned())
                }
                None => (RootKind::Stale, "a stale word left by an earlier call".to_owned()),
            };
            let place = Some(self.describe_place(&stack, word));
            found.push((blame.place, NamedRoot { kind, name, place, target: word.value }));
        }
        found.sort_by_key(|&(place, _)| place);
        found.into_iter().map(|(_, root)| root).collect()
    }

    fn describe_place(&self, stack: &Stack, word: &StackWord) -> String {
        let Some(Address(place)) = word.place else { return "in a register".to_owned() };
        match stack.frame_at(word.place) {
            Some(frame) => format!("at {place:#x} on the stack, in the frame of {}", self.method(frame)),
            None if self.thread.is_at_safe_point => {
                format!("at {place:#x} on the stack, in a frame of the runtime")
            }
            None => format!("at {place:#x} on the stack"),
        }
    }

    fn describe_variable(&self, variable: Variable, frame: Frame) -> String {
        format!("{variable} in {}", self.method(frame))
    }

    fn method(&self, frame: Frame) -> String {
        call_in(frame, self.code).map_or("the runtime".to_owned(), |call| call.method.to_string())
    }

    fn own_calls(&self) -> Vec<Call> {
        let positions =
            self.thread.frames.iter().flat_map(|frame| self.code.positions_at(frame.instruction - 1));
        let own = positions.filter(|position| !position.is_library && position.line != 0);
        own.map(|it| Call { method: it.method.clone(), location: Some(Location::new(&it.file, it.line)) })
            .collect()
    }
}
