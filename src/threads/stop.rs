//! What the two ways of stopping the world have in common.

use std::sync::MutexGuard;
use std::{io, ptr};

use super::hold::Hold;
use super::timeline::State;
use super::world::Attached;
use super::{Mutator, Sabotage, StackWord, ThreadRecord, World};
use crate::events::{Pause, ThreadId};
use crate::platform::suspension::Suspendable;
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
    pub(super) caller_registers: stack::Preserved,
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

    /// Runs `work` with every other attached thread suspended. It may have been anywhere, so `work` must not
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
                hold.witness(|note| stopped.for_each_placed_stack_word(note));
            }
            let result = out_of_line(|| work(&stopped));
            // Read before resuming: a woken thread may take this one's processor at once.
            let end = self.pause_clock.stop();
            drop(stopped);
            self.pause_clock.remember(start..end);
            (result, Pause { start, time_to_stop, duration: end - start })
        };
        match caller {
            Some(caller) => caller.in_state(State::STOPPING_THE_WORLD, pause),
            None => pause(),
        }
    }

    /// Locks the registry. The holder may be stopping the world, so `caller` waits in native mode.
    fn lock_threads(&self, caller: Option<&Mutator>) -> MutexGuard<'_, Vec<Attached>> {
        self.threads.try_lock().unwrap_or_else(|| match caller {
            Some(caller) => caller.in_native_mode(|| self.threads.lock()),
            None => self.threads.lock(),
        })
    }
}

/// For `mini heap`: see [`super::hold`].
impl World {
    /// Allows [`World::hold_then_stop`]. Call it before any thread is attached. From then on, nothing else
    /// may stop this world at safe points.
    pub fn prepare_to_hold(&self) -> io::Result<()> {
        let hold = Hold::new()?;
        self.hold.get_or_init(|| hold);
        Ok(())
    }

    /// Brings every other thread to a safe point, and runs `collect`, which may stop the world by signals.
    /// Before any of them goes on, `inspect` gets the world, and the words that the last such stop found.
    /// Only one thread at a time may call this.
    pub fn hold_then_stop<R>(
        &self,
        caller: &Mutator,
        collect: impl FnOnce(),
        inspect: impl FnOnce(&StoppedWorld, &[StackWord]) -> R,
    ) -> R {
        let hold = self.hold.get().expect("`prepare_to_hold` has been called");
        let threads = self.threads.lock();
        hold.begin();
        let others = threads.iter().map(Attached::record).filter(|thread| thread.id() != caller.id());
        self.safe_points.request(others);
        // A thread may have to finish a collection of its own on the way, and that needs the registry.
        drop(threads);
        self.safe_points.wait_until_stopped();

        collect();

        // The end of this stop lets the held threads go.
        self.stop_at_safe_points(Some(caller), |stopped| inspect(stopped, &hold.end())).0
    }
}

/// Keeps the collector's variables out of the part of the stack that a conservative scan reads.
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl<'a> StoppedWorld<'a> {
    /// Every attached thread, the caller included.
    pub fn threads(&self) -> impl Iterator<Item = &'a ThreadRecord> + use<'a> {
        self.threads.iter().map(Attached::record)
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
            // SAFETY: these are the threads of this stop, and a `StoppedWorld` stays on the stopper's thread.
            unsafe { self.world.suspender.resume(self.suspendable_others()) };
        }
    }

    /// Whether the thread's `exit_frame` leads to all its managed frames. A signal may stop it where that is not so.
    pub fn is_at_safe_point(&self, thread: &ThreadRecord) -> bool {
        self.has_precise_stacks() || self.is_caller(thread) || !thread.mode.is_managed()
    }

    pub fn is_caller(&self, thread: &ThreadRecord) -> bool {
        self.caller.is_some_and(|caller| ptr::eq(&**caller, thread))
    }

    fn others(&self) -> impl Iterator<Item = &'a Attached> {
        self.threads.iter().filter(|thread| !self.is_caller(thread.record()))
    }

    fn suspendable_others(&self) -> impl Iterator<Item = &'a Suspendable> {
        self.others().map(|thread| &thread.record().suspendable)
    }

    fn stop_others(&mut self) {
        if self.method == Method::Signals {
            // SAFETY: a thread leaves the registry before it stops being served, and the registry is locked.
            return unsafe { self.world.suspender.suspend(self.suspendable_others()) };
        }
        let running = self.world.safe_points.request(self.others().map(Attached::record));
        if self.world.sabotage == Some(Sabotage::Safepoint) {
            self.still_running = running.map(ThreadRecord::id);
        } else {
            self.world.safe_points.wait_until_stopped();
        }
    }
}

impl Drop for StoppedWorld<'_> {
    fn drop(&mut self) {
        match self.method {
            Method::SafePoints => self.world.safe_points.resume(self.others().map(Attached::record)),
            Method::Signals => self.abandon(),
        }
    }
}
