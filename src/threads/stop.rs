//! What the two ways of stopping the world have in common.

use std::ptr;

use super::account::State;
use super::world::Attached;
use super::{Mutator, Sabotage, World};
use crate::events::{Pause, ThreadId};
use crate::platform::{self, stack};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    SafePoints,
    Signals,
}

/// Proof that no other thread is using the heap, and the way to the roots.
pub struct StoppedWorld<'a> {
    pub(super) world: &'a World,
    pub(super) caller: Option<&'a Mutator>,
    /// The caller's stack pointer and registers from before the collector's own frames.
    pub(super) caller_stack_start: usize,
    pub(super) caller_registers: [usize; 6],
    threads: &'a [Attached],
    method: Method,
    still_running: Option<ThreadId>,
}

impl World {
    /// Runs `work` once every other thread is at a safe point or in native mode. `caller` is the
    /// calling thread, if it is attached; this call is then a safe point for it.
    pub fn stop_at_safe_points<R>(
        &self,
        caller: Option<&Mutator>,
        work: impl FnOnce(&StoppedWorld) -> R,
    ) -> (R, Pause) {
        self.stop(caller, Method::SafePoints, work)
    }

    /// Runs `work` with every other attached thread held in a signal handler. `work` must not
    /// allocate with `malloc`, print, or take a lock that one of them may hold.
    pub fn stop_by_signals<R>(
        &self,
        caller: Option<&Mutator>,
        work: impl FnOnce(&StoppedWorld) -> R,
    ) -> (R, Pause) {
        self.stop(caller, Method::Signals, work)
    }

    /// Never inlined, so that whatever its callers hold is on the stack or in a preserved register.
    #[inline(never)]
    fn stop<R>(
        &self,
        caller: Option<&Mutator>,
        method: Method,
        work: impl FnOnce(&StoppedWorld) -> R,
    ) -> (R, Pause) {
        let (caller_registers, caller_stack_start) = (stack::preserved_registers(), stack::pointer());
        let hold = self.hold.get().filter(|_| method == Method::Signals);
        // A collector that waited in native mode could be held, with its own lock taken.
        let threads = self.lock_threads(caller.filter(|_| hold.is_none()));
        let pause = || {
            let start = self.pause_clock.start();
            let mut stopped = StoppedWorld {
                world: self,
                caller,
                caller_stack_start,
                caller_registers,
                threads: &threads,
                method,
                still_running: None,
            };
            stopped.stop_others();
            let time_to_stop = platform::now() - start;
            if let Some(hold) = hold {
                hold.witness(&stopped);
            }
            let result = out_of_line(|| work(&stopped));
            // Read before resuming: a woken thread may take this one's processor at once.
            let end = self.pause_clock.stop();
            drop(stopped);
            self.pause_clock.remember(start..end);
            (result, Pause { start, time_to_stop, duration: end - start })
        };
        match caller {
            Some(caller) => caller.account.during(self, State::STOPPING_THE_WORLD, pause),
            None => pause(),
        }
    }
}

/// Keeps the collector's variables out of the part of the stack that a conservative scan reads.
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl<'a> StoppedWorld<'a> {
    /// Every attached thread, the caller included.
    pub fn threads(&self) -> impl Iterator<Item = &'a Mutator> + use<'a> {
        self.threads.iter().map(Attached::mutator)
    }

    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Whether stacks can be read with stack maps, as opposed to guessed at.
    pub fn has_precise_stacks(&self) -> bool {
        self.method == Method::SafePoints
    }

    /// A thread that was not waited for. There is one only under [`Sabotage::Safepoint`].
    pub fn still_running(&self) -> Option<ThreadId> {
        self.still_running
    }

    /// For a caller that will never finish the collection: lets go of threads held by a signal,
    /// because one may hold a lock that reporting the failure needs.
    pub fn abandon(&self) {
        if self.method == Method::Signals {
            self.world.signal_stop.resume();
        }
    }

    pub(super) fn is_caller(&self, thread: &Mutator) -> bool {
        self.caller.is_some_and(|caller| ptr::eq(caller, thread))
    }

    fn others(&self) -> impl Iterator<Item = &'a Attached> {
        self.threads.iter().filter(|thread| !self.is_caller(thread.mutator()))
    }

    fn stop_others(&mut self) {
        if self.method == Method::Signals {
            return self.world.signal_stop.stop(self.others());
        }
        let running = self.world.safe_points.request(self.others().map(Attached::mutator));
        if self.world.sabotage == Some(Sabotage::Safepoint) {
            self.still_running = running;
        } else {
            self.world.safe_points.wait_until_stopped();
        }
    }
}

impl Drop for StoppedWorld<'_> {
    fn drop(&mut self) {
        match self.method {
            Method::SafePoints => self.world.safe_points.resume(self.others().map(Attached::mutator)),
            Method::Signals => self.world.signal_stop.resume(),
        }
    }
}
