//! Copies the roots of a picture for `mini explain`.
//!
//! A pause may not call `malloc`, and by the time that it is over the stacks have changed. So the pause copies
//! the few words that matter, and their [names](super::root_names) are worked out from the copy.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::roots::statics;
use super::stacks::{frames_of, read_slot, slot_address, unflipped};
use crate::events::ThreadId;
use crate::object::Address;
use crate::platform::MappedStack;
use crate::platform::stack::Frame;
use crate::threads::{ProgramLayout, RootSource, StackWord, StoppedWorld, ThreadRecord};

pub struct RootCopy {
    pub(super) entries: MappedStack<Entry>,
    pub(super) has_precise_stacks: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// `index` counts the references among the statics, or among the thread statics.
    Static {
        index: usize,
        is_per_thread: bool,
        target: Address,
    },
    Handle(Address),
    Queued(Address),
    Thread {
        id: ThreadId,
        exit_frame: usize,
        is_at_safe_point: bool,
        is_collecting: bool,
    },
    Frame(ThreadId, Frame),
    Word(StackWord),
}

impl RootCopy {
    /// Copies what may point into `heap`. A program that is filmed has stack maps under any collector.
    pub fn take(stopped: &StoppedWorld, heap: Range<Address>) -> io::Result<RootCopy> {
        let program = stopped.world().program().expect("a running program is loaded");
        let mut entries = MappedStack::new()?;
        let mut outcome = Ok(());
        let mut add = |entry| {
            if let Err(error) = entries.push(entry) {
                outcome = Err(error);
            }
        };
        // SAFETY: the program's own area, with its layout.
        for (index, target) in unsafe { statics(program.statics_start, &program.statics) }.enumerate() {
            add(Entry::Static { index, is_per_thread: false, target });
        }
        stopped.threads().for_each(|thread| copy_thread(stopped, thread, program, &mut add));
        if !stopped.has_precise_stacks() {
            stopped.for_each_placed_stack_word(|word| {
                if heap.contains(&unflipped(word.value).unwrap_or(word.value)) {
                    add(Entry::Word(word));
                }
            });
        }
        stopped.for_each_global_slot(|slot, source| match source {
            RootSource::Handle => add(Entry::Handle(slot.load_address())),
            RootSource::FinalizationQueue => add(Entry::Queued(slot.load_address())),
            _ => {}
        });
        outcome.map(|()| RootCopy { entries, has_precise_stacks: stopped.has_precise_stacks() })
    }
}

fn copy_thread(
    stopped: &StoppedWorld,
    thread: &ThreadRecord,
    program: &ProgramLayout,
    add: &mut impl FnMut(Entry),
) {
    // SAFETY: the area of a thread that cannot end meanwhile, with the layout that it was made for.
    for (index, target) in unsafe { statics(thread.thread_statics(), &program.thread_statics) }.enumerate() {
        add(Entry::Static { index, is_per_thread: true, target });
    }
    let (id, exit_frame) = (thread.id(), thread.context.exit_frame.load(Relaxed));
    let is_at_safe_point = stopped.is_at_safe_point(thread);
    add(Entry::Thread { id, exit_frame, is_at_safe_point, is_collecting: stopped.is_caller(thread) });
    if !is_at_safe_point {
        return;
    }
    // SAFETY: the thread is at a safe point, and stays there for as long as the world is stopped.
    for frame in unsafe { frames_of(thread, &program.code) } {
        add(Entry::Frame(id, frame));
        // Otherwise every word of the stack is copied anyway.
        if stopped.has_precise_stacks() {
            for &offset in program.code.stack_map(frame.instruction).unwrap_or_default() {
                // SAFETY: the frame's thread is stopped, and the offset is of its stack map.
                let value = unsafe { read_slot(frame, offset) };
                add(Entry::Word(StackWord { value, thread: id, place: Some(slot_address(frame, offset)) }));
            }
        }
    }
}
