//! A thread as it sees itself: joining the world, and changing mode.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::account::Account;
use super::timeline::State;
use super::world::Attached;
use super::{ThreadContext, ThreadRecord, World};
use crate::events::{Activity, Event, ThreadRole, ThreadTimes};
use crate::platform::{faults, stack};

thread_local! {
    static CURRENT: Cell<*const ThreadContext> = const { Cell::new(ptr::null()) };
}

/// A thread that may hold references. Only that thread calls its methods.
#[repr(C)]
pub struct Mutator {
    /// First, so that a pointer to the record's context is a pointer to the mutator.
    record: ThreadRecord,
    pub(super) world: Arc<World>,
}

impl Deref for Mutator {
    type Target = ThreadRecord;

    #[inline]
    fn deref(&self) -> &ThreadRecord {
        &self.record
    }
}

impl Mutator {
    /// A thread that is not attached yet: see [`Mutator::attached`].
    pub fn new(world: &Arc<World>, role: ThreadRole) -> Mutator {
        let account = Account::new(world.new_thread_id(role), role);
        let thread_static_bytes = world.program().map_or(0, |program| program.thread_statics.size);
        let record = ThreadRecord::new(account, thread_static_bytes, world.widens_races.load(Relaxed));
        Mutator { record, world: Arc::clone(world) }
    }

    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// Runs `work`, and charges its time to `activity`. A nested call takes its time from the outer
    /// one. This reads the clock, so keep it off the uncontended paths.
    #[inline]
    pub fn during<R>(&self, activity: Activity, work: impl FnOnce() -> R) -> R {
        self.in_state(activity.into(), work)
    }

    #[inline]
    pub(super) fn in_state<R>(&self, state: State, work: impl FnOnce() -> R) -> R {
        let clock = self.world.events.has_listeners().then_some(&self.world.pause_clock);
        self.account.during(clock, state, work)
    }

    /// Where the thread's time has gone so far. All is zero if nobody listens.
    pub fn times(&self) -> ThreadTimes {
        self.account.times(&self.world.pause_clock)
    }

    /// Runs `body` in managed mode, with the calling thread attached to the world as this mutator.
    pub fn attached<R>(&self, body: impl FnOnce() -> R) -> R {
        /// Keeps the frame of `body` below `stack_end`, where a conservative scan looks.
        #[inline(never)]
        fn in_new_frame<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        faults::with_room_to_handle(|| {
            self.stack_start.store(stack::bounds().start, Relaxed);
            self.stack_end.store(stack::pointer(), Relaxed);
            self.world.suspender.serving(&self.suspendable, || {
                let _attachment = Attachment::new(self);
                in_new_frame(body)
            })
        })
    }

    /// The context of the calling thread, or null if it is not attached.
    #[inline]
    pub fn current_context() -> *const ThreadContext {
        CURRENT.get()
    }
}

/// Managed and native mode. [`super::safe_points`] has the handshake.
impl Mutator {
    /// A safe point: if the world is being stopped, waits here until it resumes.
    #[inline]
    pub fn safe_point(&self) {
        self.world.safe_points.pass(&self.record);
    }

    /// Runs `work`, which must not touch the heap, without holding up collections. References held
    /// across this call go stale. In native mode already, it just runs `work`.
    #[inline]
    pub fn in_native_mode<R>(&self, work: impl FnOnce() -> R) -> R {
        let was_managed = self.mode.is_managed();
        self.enter_native_mode();
        let result = work();
        if was_managed {
            self.enter_managed_mode();
        }
        result
    }

    /// Runs `work`, which may block or take long, in native mode, and accounts for it as such.
    pub fn idly<R>(&self, work: impl FnOnce() -> R) -> R {
        // In this order, a wait to get back into managed mode counts as stopped time.
        self.in_native_mode(|| self.during(Activity::Native, work))
    }

    fn enter_native_mode(&self) {
        if self.mode.is_managed() {
            self.count_buffer();
            self.world.safe_points.enter_native_mode(&self.record);
        }
    }

    fn enter_managed_mode(&self) {
        self.world.safe_points.enter_managed_mode(&self.record);
    }
}

/// A mutator's stay in the registry. It ends on a panic too, so that no stop waits for ever.
struct Attachment<'a>(&'a Mutator);

impl Attachment<'_> {
    fn new(thread: &Mutator) -> Attachment<'_> {
        let (world, account) = (&*thread.world, &thread.account);
        assert!(
            CURRENT.replace(ptr::from_ref(thread).cast()).is_null(),
            "a thread is attached once at a time"
        );
        account.open(&world.events, &world.pause_clock);
        world.ledger.add(account);
        let mut threads = world.threads.lock();
        // SAFETY: the result borrows the mutator, and removes the entry when it is dropped.
        threads.push(unsafe { Attached::current(thread) });
        if let Some(hold) = world.hold.get() {
            hold.admit(thread);
        }
        drop(threads);
        thread.dangerous_instant();
        thread.enter_managed_mode();
        Attachment(thread)
    }
}

impl Drop for Attachment<'_> {
    fn drop(&mut self) {
        let (thread, world) = (self.0, &*self.0.world);
        thread.enter_native_mode();
        world.threads.lock().retain(|entry| !ptr::eq(entry.record(), &thread.record));
        CURRENT.set(ptr::null());
        if let Some(report) = thread.account.close(&world.pause_clock) {
            world.events.emit(Event::ThreadEnded(report));
        }
        world.ledger.remove(&thread.account);
    }
}
