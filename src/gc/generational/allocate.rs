//! The slow paths of allocation: refilling a thread's buffer, and making a large object.
//!
//! Both hold the lock only to claim addresses. Zeroing is most of the work, and threads do that
//! side by side afterwards. No collection can come in between for a buffer, because there is no safe point.
//! A large object may take long to zero, so that is done in native mode, before collections know of it.

use super::collect::Request;
use super::collecting::Generational;
use super::lock::Guard;
use super::no_gc::NoGcRegion;
use super::space::{Grant, Space};
use crate::events::Reason;
use crate::object::{NewObject, ObjectRef};
use crate::platform;
use crate::threads::Mutator;

/// The share of the machine's memory in use, from which it counts as short of memory.
const HIGH_MEMORY_LOAD: f64 = 0.95;

impl Generational {
    #[inline]
    pub(super) fn refill_buffer(&self, thread: &Mutator, bytes: usize) -> bool {
        let mut space = self.lock_within_budget(thread, Reason::Allocation, bytes);
        // SAFETY: it has just been taken from its thread.
        unsafe { space.take_back(thread.take_buffer()) };
        let Some(grant) = space.grant_buffer(bytes) else { return false };
        drop(space);
        zero(&grant);
        // SAFETY: the grant is zeroed, and is this thread's until the next pause takes it back. By then an
        // object or a filler is at its start, or else that has been forgotten.
        unsafe {
            self.map.starts.note(grant.range.start);
            thread.give_buffer(grant.range);
        }
        true
    }

    pub(super) fn allocate_large(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        let grant =
            self.lock_within_budget(thread, Reason::LargeAllocation, new.size()).grant_large(new.size())?;
        thread.in_native_mode(|| zero(&grant));
        // No safe point comes after this, so no collection sees the object half made.
        self.space.lock(thread).large.list(grant.range.start, new.size());
        // SAFETY: the grant is zeroed, and has the object's size.
        let object = unsafe { new.initialize(grant.range.start) };
        if self.map.is_marking() {
            // It survives the background mark unscanned: it is empty, and the barrier sees the stores to it.
            self.map.marks.mark(object.address());
        }
        self.map.add_large(object);
        Some(object)
    }

    /// Takes the allocation lock for a claim of `bytes`, after doing whatever collector's work is owed.
    #[inline]
    fn lock_within_budget(&self, thread: &Mutator, kind: Reason, bytes: usize) -> Guard<'_, Space> {
        let mut space = self.space.lock(thread);
        let is_large = kind == Reason::LargeAllocation;
        if (is_large || space.needs_region(bytes)) && space.needs_help() {
            drop(space);
            self.collecting(thread).help_background(bytes);
            space = self.space.lock(thread);
        }
        if is_large && space.large.bytes >= space.large.check_memory_at {
            drop(space);
            self.wait_if_memory_is_short(thread);
            space = self.space.lock(thread);
        }
        while is_spent(&space, kind) && self.settings.collect {
            drop(space);
            self.collect_if_still_spent(thread, kind);
            space = self.space.lock(thread);
        }
        space
    }

    /// A background collection lets the large heap overrun its budget, but not until the machine swaps.
    #[cold]
    fn wait_if_memory_is_short(&self, thread: &Mutator) {
        if platform::memory_load().is_some_and(|load| load >= HIGH_MEMORY_LOAD) {
            self.collecting(thread).finish_background();
        }
    }

    /// A program can drop objects faster than one thread finalizes them, and then the queue grows without end.
    /// The wait has a limit because a finalizer may be slow, or may need a lock that this thread holds.
    fn let_finalizers_catch_up(&self, thread: &Mutator) {
        let patience = self.design.patience_per_finalizer.mul_f64(thread.young_finalizable_count() as f64);
        if !patience.is_zero() {
            thread.wait_for_finalizers(patience);
        }
    }

    #[cold]
    fn collect_if_still_spent(&self, thread: &Mutator, kind: Reason) {
        self.let_finalizers_catch_up(thread);
        let mut collecting = self.collecting(thread);
        // Another thread may have collected while this one waited.
        let is_still_spent = || is_spent(&self.space.lock(thread), kind);
        if kind == Reason::LargeAllocation && is_still_spent() {
            // Only a gen2 collection frees large objects, and one may be under way.
            collecting.finish_background();
        }
        if is_still_spent() {
            collecting.collect(Request::ByBudget, kind);
        }
    }
}

#[inline]
fn is_spent(space: &Space, kind: Reason) -> bool {
    let (small_limit, large_limit) = match space.no_gc {
        NoGcRegion::On { small_limit, large_limit } => (small_limit, large_limit),
        _ => (space.nursery.collect_at, space.large.collect_at),
    };
    if kind == Reason::LargeAllocation {
        space.large.bytes >= large_limit
    } else {
        space.nursery.bytes >= small_limit
    }
}

#[inline]
fn zero(grant: &Grant) {
    if !grant.is_zero {
        // SAFETY: a grant is free memory that belongs to the thread that took it.
        unsafe { grant.range.start.zero(grant.range.end - grant.range.start) }
    }
}
