//! What the world knows of one thread, and a collector sees of a thread that it has stopped.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use super::account::Account;
use super::context::{POLL_STRESS, ThreadContext};
use super::races;
use super::safe_points::{Mode, Participant};
use crate::events::ThreadId;
use crate::object::Address;
use crate::object::layout::WORD;
use crate::platform::stack;
use crate::platform::suspension::Suspendable;

/// Only its own thread calls these methods, except that a collector may use those on the allocation buffer
/// and on its own state while the world is stopped.
#[repr(C)]
pub struct ThreadRecord {
    /// First, so that a pointer to the context is a pointer to the record.
    pub context: ThreadContext,
    /// Counted only under `--gc-stress`.
    pub polls_since_allocation: AtomicU64,
    pub(super) account: Arc<Account>,
    pub(super) mode: Mode,
    pub(super) suspendable: Suspendable,
    /// The lowest address of the stack.
    pub(super) stack_start: AtomicUsize,
    /// Everything that the thread runs while attached has its frame below this address.
    pub(super) stack_end: AtomicUsize,
    pub(super) thread_statics: Box<[AtomicUsize]>,
    widens_races: bool,
    buffer_start: AtomicUsize,
    /// Where the buffer really ends. Under stress, compiled code is told less.
    buffer_end: AtomicUsize,
    /// The buffer is in the account up to here.
    counted_to: AtomicUsize,
    collector_state: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl ThreadRecord {
    pub(super) fn new(account: Account, thread_static_bytes: usize, widens_races: bool) -> ThreadRecord {
        let words = thread_static_bytes.div_ceil(WORD);
        let thread_statics: Box<[AtomicUsize]> = (0..words).map(|_| AtomicUsize::new(0)).collect();
        ThreadRecord {
            context: ThreadContext {
                thread_statics: AtomicUsize::new(thread_statics.as_ptr() as usize),
                ..ThreadContext::default()
            },
            polls_since_allocation: AtomicU64::new(0),
            account: Arc::new(account),
            mode: Mode::default(),
            suspendable: Suspendable::default(),
            stack_start: AtomicUsize::new(0),
            stack_end: AtomicUsize::new(0),
            thread_statics,
            widens_races,
            buffer_start: AtomicUsize::new(0),
            buffer_end: AtomicUsize::new(0),
            counted_to: AtomicUsize::new(0),
            collector_state: OnceLock::new(),
        }
    }

    pub fn id(&self) -> ThreadId {
        self.account.id
    }

    /// Where the thread's `[ThreadStatic]` fields are.
    pub fn thread_statics(&self) -> Address {
        Address::of(self.thread_statics.as_ptr())
    }

    /// Names the thread in reports.
    pub fn set_name(&self, name: String) {
        self.account.set_name(name);
    }

    /// Marks an instant at which a stop, or another thread, is most likely to find a fault of ours.
    #[inline]
    pub fn dangerous_instant(&self) {
        if self.widens_races {
            races::yield_now_and_then();
        }
    }

    /// How long the thread has waited for allocation locks so far. Zero if nobody listens.
    pub fn lock_wait(&self) -> std::time::Duration {
        self.account.lock_wait()
    }

    /// How many more bytes of stack the thread can use.
    #[inline]
    pub fn stack_left(&self) -> usize {
        stack::pointer().saturating_sub(self.stack_start.load(Relaxed))
    }

    /// The addresses that the thread's frames can have while it is attached.
    pub fn stack(&self) -> Range<usize> {
        self.stack_start.load(Relaxed)..self.stack_end.load(Relaxed)
    }

    /// Makes every poll of this thread take its slow path.
    pub fn poll_always(&self) {
        self.context.poll.fetch_or(POLL_STRESS, Relaxed);
    }

    /// Whatever the collector keeps for each thread, made on first use. Making it allocates.
    #[inline]
    pub fn collector_state<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        let state = self.collector_state.get_or_init(|| Box::new(make()));
        state.downcast_ref().expect("a collector keeps one type of state for its threads")
    }

    /// The collector's state, if this thread has any yet. Safe in a world stopped by signals.
    #[inline]
    pub fn existing_collector_state<T: Any>(&self) -> Option<&T> {
        self.collector_state.get()?.downcast_ref()
    }
}

impl Participant for ThreadRecord {
    #[inline]
    fn poll(&self) -> &AtomicU32 {
        &self.context.poll
    }

    #[inline]
    fn mode(&self) -> &Mode {
        &self.mode
    }

    #[inline]
    fn dangerous_instant(&self) {
        ThreadRecord::dangerous_instant(self);
    }
}

/// The allocation buffer, and the count of bytes allocated.
impl ThreadRecord {
    /// Replaces the thread's buffer.
    ///
    /// # Safety
    /// `buffer` is zeroed, word-aligned memory of the heap, which nothing else uses until it is taken back.
    #[inline]
    pub unsafe fn give_buffer(&self, buffer: Range<Address>) {
        self.count_buffer();
        self.context.cursor.store(buffer.start.0, Relaxed);
        self.counted_to.store(buffer.start.0, Relaxed);
        self.context.limit.store(buffer.end.0, Relaxed);
        self.buffer_start.store(buffer.start.0, Relaxed);
        self.buffer_end.store(buffer.end.0, Relaxed);
    }

    /// Leaves the thread with no buffer, and returns the part that it had not used.
    #[inline]
    pub fn take_buffer(&self) -> Range<Address> {
        let unused = self.buffer();
        // SAFETY: nothing can be allocated in an empty buffer.
        unsafe { self.give_buffer(Address::NULL..Address::NULL) };
        unused
    }

    /// The unused part of the buffer.
    #[inline]
    pub fn buffer(&self) -> Range<Address> {
        Address(self.context.cursor.load(Relaxed))..Address(self.buffer_end.load(Relaxed))
    }

    /// The buffer as it was given.
    pub fn whole_buffer(&self) -> Range<Address> {
        Address(self.buffer_start.load(Relaxed))..self.buffer().end
    }

    /// Lets compiled code see no more than `bytes` of the buffer.
    #[inline]
    pub fn ration_buffer(&self, bytes: usize) {
        let Range { start, end } = self.buffer();
        self.context.limit.store(start.0 + bytes.min(end - start), Relaxed);
    }

    /// Does what compiled code does inline: takes `bytes` from the buffer, which must have that many.
    #[inline]
    pub fn bump(&self, bytes: usize) -> Address {
        let Range { start, end } = self.buffer();
        assert!(bytes <= end - start);
        self.context.cursor.store(start.0 + bytes, Relaxed);
        start
    }

    /// Counts an object that did not come from the buffer.
    #[inline]
    pub fn count_allocation(&self, bytes: usize) {
        self.account.add_bytes(bytes);
        self.account.add_unbuffered_object();
    }

    /// Exactly how much this thread has allocated.
    pub fn bytes_allocated(&self) -> usize {
        self.count_buffer();
        self.account.bytes()
    }

    /// Brings the account up to date with what compiled code has taken from the buffer.
    #[inline]
    pub(super) fn count_buffer(&self) {
        let cursor = self.context.cursor.load(Relaxed);
        self.account.add_bytes(cursor - self.counted_to.load(Relaxed));
        self.counted_to.store(cursor, Relaxed);
    }
}
