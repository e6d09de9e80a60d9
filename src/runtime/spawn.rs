//! Starting a thread that runs the program.

use std::sync::atomic::Ordering::Relaxed;

use super::fault::Fault;
use super::thread::COLLECTOR_STACK;
use super::{ManagedThread, Runtime, traps};
use crate::events::ThreadRole;
use crate::platform;
use crate::threads::Mutator;

/// Room for 20,000 frames of 400 bytes. Only the pages that are used take memory.
const PROGRAM_STACK: usize = 8 << 20;
/// The most threads that may run at once. It ends a runaway loop of starts well before Linux's usual
/// 32,768 process ids are gone, which every other program on the machine would suffer from.
pub(super) const MAX_THREADS: usize = 16_384;

impl Runtime {
    /// Runs `body` in managed mode on a new thread. The program lasts until its last foreground
    /// thread has ended.
    pub(super) fn spawn(
        &'static self,
        role: ThreadRole,
        is_background: bool,
        body: impl FnOnce(&ManagedThread) + Send + 'static,
    ) -> Result<(), Fault> {
        if self.running_threads.fetch_add(1, Relaxed) >= MAX_THREADS {
            self.running_threads.fetch_sub(1, Relaxed);
            return Err(Fault::too_many_threads(MAX_THREADS));
        }
        let thread = ManagedThread::new(self, Mutator::new(&self.world, role));
        if !is_background {
            self.endings.foreground_thread_starts();
        }
        let started = platform::thread::spawn(PROGRAM_STACK + COLLECTOR_STACK, move || {
            self.heap.with_thread(&thread, || {
                traps::catch_traps_of(&thread, || body(&thread));
            });
            self.running_threads.fetch_sub(1, Relaxed);
            if !is_background {
                self.endings.foreground_thread_ends();
            }
        });
        started.map_err(|error| {
            // The program may catch this and go on.
            self.running_threads.fetch_sub(1, Relaxed);
            if !is_background {
                self.endings.foreground_thread_never_started();
            }
            Fault::no_thread(error)
        })
    }
}
