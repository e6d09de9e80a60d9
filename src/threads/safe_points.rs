//! Stopping the world by agreement, as CoreCLR does.
//!
//! The stopper sets each thread's poll flag and then reads its mode; a thread that changes mode
//! writes the mode and then reads the flag. All four are sequentially consistent, so at least one
//! side sees the other: either the stopper waits for the thread, or the thread waits for the stopper.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::ThreadRecord;
use super::context::POLL_STOP;
use super::countdown::Countdown;
use super::lock::Mutex;
use crate::events::ThreadId;
use crate::platform::futex;

#[derive(Default)]
pub(super) struct SafePoints {
    handshake: Mutex<()>,
    awaited: Countdown,
    /// Counts the ends of stops. Parked threads sleep on it.
    resumptions: AtomicU32,
}

impl SafePoints {
    /// Asks `threads` to stop, and returns one that has yet to, if there is any.
    pub fn request<'a>(&self, threads: impl Iterator<Item = &'a ThreadRecord>) -> Option<ThreadId> {
        let _handshake = self.handshake.lock();
        let mut running = None;
        for thread in threads {
            thread.context.poll.fetch_or(POLL_STOP, SeqCst);
            if thread.mode.is_managed.load(SeqCst) {
                thread.mode.is_awaited.store(true, Relaxed);
                self.awaited.expect_one();
                running = Some(thread.id());
            }
        }
        running
    }

    pub fn wait_until_stopped(&self) {
        self.awaited.wait_for_all();
    }

    pub fn resume<'a>(&self, threads: impl Iterator<Item = &'a ThreadRecord>) {
        let handshake = self.handshake.lock();
        let mut any_parked = false;
        for thread in threads {
            thread.context.poll.fetch_and(!POLL_STOP, SeqCst);
            // A parked thread is managed from now, not from when it wakes. So the next stop waits
            // for it to reach its next safe point, and collections in a row cannot starve it.
            if thread.mode.is_parked.swap(false, Relaxed) {
                thread.mode.is_managed.store(true, SeqCst);
                any_parked = true;
            }
        }
        self.resumptions.fetch_add(1, SeqCst);
        drop(handshake);
        if any_parked {
            futex::wake_all(&self.resumptions);
        }
    }

    /// Tells the stopper, if it waits for `thread`, that the thread has left the heap alone.
    pub fn acknowledge(&self, thread: &ThreadRecord) {
        let handshake = self.handshake.lock();
        let was_awaited = thread.mode.is_awaited.swap(false, Relaxed);
        drop(handshake);
        if was_awaited {
            self.awaited.arrive();
        }
    }

    /// Sleeps until the current stop, if there still is one, is over.
    #[cold]
    pub fn park(&self, thread: &ThreadRecord) {
        let handshake = self.handshake.lock();
        if !thread.is_asked_to_stop() {
            return;
        }
        thread.mode.is_managed.store(false, SeqCst);
        thread.mode.is_parked.store(true, Relaxed);
        let was_awaited = thread.mode.is_awaited.swap(false, Relaxed);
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
