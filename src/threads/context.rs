//! The part of a thread that compiled code reads and writes, through a pinned register.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize, compiler_fence};

use crate::object::Address;

/// The bit of `poll` after `POLL_STOP`: `--gc-stress` wants to see every poll.
pub(super) const POLL_STRESS: u32 = 2;

/// The fields are atomic only so that a collector may touch them while their thread is stopped.
#[derive(Default)]
#[repr(C)]
pub struct ThreadContext {
    /// The next free byte of the allocation buffer. All from here to `limit` is zero.
    pub(super) cursor: AtomicUsize,
    pub(super) limit: AtomicUsize,
    /// While this is not zero, a poll takes its slow path.
    pub(super) poll: AtomicU32,
    /// The frame pointer of the stub through which the thread last left managed code, where a
    /// stack walk starts. Zero if the thread has no managed frames.
    pub exit_frame: AtomicUsize,
    /// A slow path that preserves every register returns its result here, and a handler finds its exception.
    pub result: AtomicUsize,
    /// The reference being stored. A conservative collector scans it, which covers a thread that
    /// a signal stops between a store and its barrier.
    pub pending_store: AtomicUsize,
    /// The address of this thread's `[ThreadStatic]` fields.
    pub(super) thread_statics: AtomicUsize,
    /// The start and end of the words that the runtime is copying references into.
    pub(super) pending_copy: [AtomicUsize; 2],
    /// Where the exception in `result` is going.
    pub route: AtomicUsize,
}

impl ThreadContext {
    pub const CURSOR_OFFSET: usize = offset_of!(ThreadContext, cursor);
    pub const LIMIT_OFFSET: usize = offset_of!(ThreadContext, limit);
    pub const POLL_OFFSET: usize = offset_of!(ThreadContext, poll);
    pub const EXIT_FRAME_OFFSET: usize = offset_of!(ThreadContext, exit_frame);
    pub const RESULT_OFFSET: usize = offset_of!(ThreadContext, result);
    pub const ROUTE_OFFSET: usize = offset_of!(ThreadContext, route);
    pub const PENDING_STORE_OFFSET: usize = offset_of!(ThreadContext, pending_store);
    pub const THREAD_STATICS_OFFSET: usize = offset_of!(ThreadContext, thread_statics);
}

/// A signal may stop a thread half way through a block copy, before any of its pages is dirty.
impl ThreadContext {
    /// Runs `copy` with `target` on show to a collector that stops the thread meanwhile.
    #[inline]
    pub fn while_copying_to(&self, target: Range<Address>, copy: impl FnOnce()) {
        let [start, end] = &self.pending_copy;
        // The range is empty for as long as its end is null, so it is never seen half set.
        start.store(target.start.0, Relaxed);
        compiler_fence(SeqCst);
        end.store(target.end.0, Relaxed);
        compiler_fence(SeqCst);
        copy();
        compiler_fence(SeqCst);
        end.store(0, Relaxed);
    }

    /// What a stopped thread may have written with no barrier yet.
    pub fn pending_copy(&self) -> Range<Address> {
        let [start, end] = self.pending_copy.each_ref().map(|word| Address(word.load(Relaxed)));
        start.min(end)..end
    }
}
