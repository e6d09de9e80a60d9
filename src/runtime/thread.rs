//! A thread that runs the program, as the entries see it. Natives see less of it: see [`super::caller`].

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Runtime;
use super::ending::Ending;
use super::fault::Fault;
use super::profile::Counts;
use super::stack_trace::Origin;
use crate::events::ThreadRole;
use crate::gc::Heap;
use crate::object::ObjectRef;
use crate::platform;
use crate::threads::Mutator;

/// Room for 20,000 frames of 400 bytes. Only the pages that are used take memory.
const PROGRAM_STACK: usize = 8 << 20;
/// A collection runs on the stack of the thread that triggers it, and must not overflow half way.
const COLLECTOR_STACK: usize = 256 << 10;
/// The most threads that may run at once. It ends a runaway loop of starts well before Linux's usual
/// 32,768 process ids are gone, which every other program on the machine would suffer from.
pub(super) const MAX_THREADS: usize = 16_384;

/// Compiled code keeps a pointer to this in a register, and reads it as a `ThreadContext`.
#[repr(C)]
pub struct ManagedThread {
    mutator: Mutator,
    pub runtime: &'static Runtime,
    /// Only under `mini profile`.
    pub(super) allocation_counts: Option<Arc<Counts>>,
}

impl Deref for ManagedThread {
    type Target = Mutator;

    #[inline]
    fn deref(&self) -> &Mutator {
        &self.mutator
    }
}

impl ManagedThread {
    #[inline]
    pub(super) fn heap(&self) -> &Heap {
        &self.runtime.heap
    }

    #[inline]
    pub(super) fn check_stack(&self) {
        if self.stack_left() < COLLECTOR_STACK {
            self.raise(Fault::STACK_OVERFLOW);
        }
    }

    #[cold]
    pub(super) fn raise(&self, fault: Fault) -> ! {
        let origin = Origin::Stub(self.context.exit_frame.load(Relaxed));
        self.end(Ending::Fault { fault, origin, stack: self.stack() })
    }

    /// Ends the program, unless another thread already has, and stays out of the collector's way.
    pub(super) fn end(&self, ending: Ending) -> ! {
        self.runtime.endings.end(ending);
        self.mutator.in_native_mode(|| sleep_forever())
    }

    /// Runs a managed function.
    ///
    /// # Safety
    /// `function` is one of the image's entries, and `argument` is what it takes.
    pub(super) unsafe fn call(&self, function: usize, argument: Option<ObjectRef>) -> i32 {
        // SAFETY: both are from the image that `Runtime::run` was promised is sound, and the
        // thread is attached and in managed mode.
        let result = unsafe { (self.runtime.code().enter)(self, function, argument) };
        self.context.exit_frame.store(0, Relaxed);
        result
    }
}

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
            return Err(Fault::too_many_threads(MAX_THREADS));
        }
        let mutator = Mutator::new(&self.world, role);
        let allocation_counts = self.profiler.as_ref().map(|profiler| profiler.add_thread(mutator.id()));
        let thread = ManagedThread { mutator, runtime: self, allocation_counts };
        if !is_background {
            self.endings.foreground_thread_starts();
        }
        let started = platform::thread::spawn(PROGRAM_STACK + COLLECTOR_STACK, move || {
            self.heap.with_thread(&thread, || {
                super::fault::catch_traps_of(&thread, || body(&thread));
            });
            self.running_threads.fetch_sub(1, Relaxed);
            if !is_background {
                self.endings.foreground_thread_ends();
            }
        });
        started.map_err(Fault::no_thread)
    }
}

pub(super) fn sleep_forever() -> ! {
    loop {
        std::thread::sleep(std::time::Duration::MAX);
    }
}
