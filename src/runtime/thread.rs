//! A thread that runs the program, as the entries see it. Natives see less of it: see [`super::caller`].

use std::ops::Deref;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Runtime;
use super::ending::{Ending, Trace};
use super::fault::Fault;
use super::profile::Counts;
use super::stack_trace::WalkStart;
use crate::gc::Heap;
use crate::object::ObjectRef;
use crate::threads::Mutator;

/// A collection runs on the stack of the thread that triggers it, and must not overflow half way.
pub(super) const COLLECTOR_STACK: usize = 256 << 10;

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
    pub(super) fn new(runtime: &'static Runtime, mutator: Mutator) -> ManagedThread {
        let allocation_counts = runtime.profiler.as_ref().map(|profiler| profiler.add_thread(mutator.id()));
        ManagedThread { mutator, runtime, allocation_counts }
    }

    #[inline]
    pub(super) fn heap(&self) -> &'static Heap {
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
        let start = WalkStart::Stub(self.context.exit_frame.load(Relaxed));
        self.end(Ending::Fault { fault, trace: Trace::OnStack { start, stack: self.stack() } })
    }

    /// The fault of the last allocation that failed.
    pub(super) fn out_of_memory(&self) -> Fault {
        Fault::out_of_memory(self.runtime.refused_bytes.load(Relaxed), self.heap().context())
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
        let result = unsafe { (self.runtime.code().enter)(ptr::from_ref(self).cast(), function, argument) };
        self.context.exit_frame.store(0, Relaxed);
        result
    }
}

pub(super) fn sleep_forever() -> ! {
    loop {
        std::thread::sleep(std::time::Duration::MAX);
    }
}
