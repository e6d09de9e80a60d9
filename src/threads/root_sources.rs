//! The places outside the heap where references are kept.

use std::ops::Range;
use std::sync::Arc;

use crate::code::CodeTable;
use crate::events::ThreadId;
use crate::object::Address;

/// Where a compiled program keeps references outside the heap.
#[derive(Default)]
pub struct ProgramLayout {
    pub code: Arc<CodeTable>,
    /// A zeroed, word-aligned area of `statics.size` bytes that is never freed.
    pub statics_start: Address,
    pub statics: StaticLayout,
    /// Each thread gets an area like this of its own.
    pub thread_statics: StaticLayout,
    /// The string literals: objects that are never moved, freed or scanned.
    pub frozen: Range<Address>,
}

#[derive(Clone, Debug, Default)]
pub struct StaticLayout {
    pub size: usize,
    /// The offsets of the fields that hold references.
    pub references: Vec<u32>,
    /// A name such as `Events.Paused` for each of `references`.
    pub reference_names: Vec<String>,
}

/// A word that a conservative collector is shown as a possible root.
#[derive(Clone, Copy)]
pub struct StackWord {
    pub value: Address,
    pub thread: ThreadId,
    /// Where on the stack it is. `None` for a register.
    pub place: Option<Address>,
}

/// Why something is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootSource {
    /// A stack map lists it, in the frame that this address returns to.
    Frame {
        return_address: usize,
    },
    /// A word on this thread's stack or in its registers, which may be a mere number.
    StackWord(ThreadId),
    Static,
    ThreadStatic(ThreadId),
    /// The runtime holds it.
    Handle,
    /// It was found dead, and its finalizer has yet to run.
    FinalizationQueue,
}
