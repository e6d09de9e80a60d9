//! Stopping the world by agreement, as CoreCLR does.
//!
//! The stopper sets each thread's poll flag and then reads its mode; a thread that changes mode
//! writes the mode and then reads the flag. All four are sequentially consistent, so at least one
//! side sees the other: either the stopper waits for the thread, or the thread waits for the stopper.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::countdown::Countdown;
use super::sync::{AtomicBool, AtomicU32, Mutex, futex};

/// The bit of a thread's poll word which says that another thread is stopping the world.
pub(super) const POLL_STOP: u32 = 1;

/// Where one thread stands. It starts in native mode.
#[derive(Default)]
pub(super) struct Mode {
    is_managed: AtomicBool,
    /// The stopper has counted this thread, and waits for it. Guarded by `SafePoints::handshake`.
    is_awaited: AtomicBool,
    /// The thread sleeps until the world resumes. Guarded by `SafePoints::handshake`.
    is_parked: AtomicBool,
}

impl Mode {
    /// For the thread itself, or whoever has stopped it.
    #[inline]
    pub fn is_managed(&self) -> bool {
        self.is_managed.load(Relaxed)
    }
}

/// A thread, as the handshake sees it.
pub(super) trait Participant {
    /// The word that its polls read.
    fn poll(&self) -> &AtomicU32;
    fn mode(&self) -> &Mode;
    /// Marks an instant at which a race is most likely to do harm.
    fn dangerous_instant(&self);

    #[inline]
    fn is_asked_to_stop(&self) -> bool {
        self.poll().load(SeqCst) & POLL_STOP != 0
    }
}

#[derive(Default)]
pub(super) struct SafePoints {
    handshake: Mutex<()>,
    awaited: Countdown,
    /// Counts the ends of stops. Parked threads sleep on it.
    resumptions: AtomicU32,
}

/// The stopper's side.
impl SafePoints {
    /// Asks `threads` to stop, and returns one that has yet to, if there is any.
    pub fn request<'a, T: Participant>(&self, threads: impl Iterator<Item = &'a T>) -> Option<&'a T> {
        let _handshake = self.handshake.lock();
        let mut running = None;
        for thread in threads {
            thread.poll().fetch_or(POLL_STOP, SeqCst);
            if thread.mode().is_managed.load(SeqCst) {
                thread.mode().is_awaited.store(true, Relaxed);
                self.awaited.expect_one();
                running = Some(thread);
            }
        }
        running
    }

    pub fn wait_until_stopped(&self) {
        self.awaited.wait_for_all();
    }

    pub fn resume<'a, T: Participant + 'a>(&self, threads: impl Iterator<Item = &'a T>) {
        let handshake = self.handshake.lock();
        let mut any_parked = false;
        for thread in threads {
            thread.poll().fetch_and(!POLL_STOP, SeqCst);
            // A parked thread is managed from now, not from when it wakes. So the next stop waits
            // for it to reach its next safe point, and collections in a row cannot starve it.
            if thread.mode().is_parked.swap(false, Relaxed) {
                thread.mode().is_managed.store(true, SeqCst);
                any_parked = true;
            }
        }
        self.resumptions.fetch_add(1, SeqCst);
        drop(handshake);
        if any_parked {
            futex::wake_all(&self.resumptions);
        }
    }
}

/// The side of a thread that may be stopped. Only that thread calls these.
impl SafePoints {
    /// If the world is being stopped, waits here until it resumes.
    #[inline]
    pub fn pass(&self, thread: &impl Participant) {
        if thread.is_asked_to_stop() {
            self.park(thread);
        }
    }

    #[inline]
    pub fn enter_native_mode(&self, thread: &impl Participant) {
        thread.mode().is_managed.store(false, SeqCst);
        thread.dangerous_instant();
        if thread.is_asked_to_stop() {
            self.acknowledge(thread);
        }
    }

    #[inline]
    pub fn enter_managed_mode(&self, thread: &impl Participant) {
        thread.dangerous_instant();
        thread.mode().is_managed.store(true, SeqCst);
        thread.dangerous_instant();
        self.pass(thread);
    }

    /// Tells the stopper, if it waits for `thread`, that the thread has left the heap alone.
    #[cold]
    fn acknowledge(&self, thread: &impl Participant) {
        let handshake = self.handshake.lock();
        let was_awaited = thread.mode().is_awaited.swap(false, Relaxed);
        drop(handshake);
        if was_awaited {
            self.awaited.arrive();
        }
    }

    /// Sleeps until the current stop, if there still is one, is over.
    #[cold]
    fn park(&self, thread: &impl Participant) {
        let handshake = self.handshake.lock();
        if !thread.is_asked_to_stop() {
            return;
        }
        thread.mode().is_managed.store(false, SeqCst);
        thread.mode().is_parked.store(true, Relaxed);
        let was_awaited = thread.mode().is_awaited.swap(false, Relaxed);
        let resumptions = self.resumptions.load(SeqCst);
        drop(handshake);
        if was_awaited {
            self.awaited.arrive();
        }
        thread.dangerous_instant();
        while self.resumptions.load(SeqCst) == resumptions {
            futex::wait(&self.resumptions, resumptions);
        }
    }
}
