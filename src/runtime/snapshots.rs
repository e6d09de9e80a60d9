//! Where a run under `mini heap` meets its [`Observer`]: at each allocation, and at each `GC.Collect()`.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

use super::ManagedThread;
use super::ending::Ending;
use super::stack_trace::{self, WalkStart};
use crate::code::SourcePosition;
use crate::events::Reason;
use crate::gc::OutOfMemory;
use crate::object::{NewObject, ObjectRef};
use crate::snapshot::{Observer, Outcome, Trigger};

/// More than taking a snapshot uses, and less than every entry of the runtime has checked for.
const WIPED_BYTES: usize = 64 << 10;

/// Allocates an object that remembers its line, after any snapshot that is due.
///
/// # Safety
/// The thread's `exit_frame` leads to all its managed frames. The result is not used after its next safe
/// point.
pub(super) unsafe fn allocate(thread: &ManagedThread, new: NewObject) -> Result<ObjectRef, OutOfMemory> {
    let Some(observer) = thread.runtime.observer.as_deref() else {
        // SAFETY: by this function's contract. The program is only being filmed.
        return unsafe { thread.heap().allocate(thread, new) };
    };
    if observer.count_allocation(new.size()) {
        // SAFETY: by this function's contract.
        unsafe { offer_snapshot(thread, observer, Trigger::Allocation) };
    }
    let line = current_line(thread);
    // SAFETY: by this function's contract.
    unsafe {
        let Ok(object) = thread.heap().allocate(thread, new) else {
            offer_snapshot(thread, observer, Trigger::OutOfMemory);
            return Err(OutOfMemory);
        };
        observer.stamp(object, line);
        Ok(object)
    }
}

/// `GC.Collect`. A snapshot has a full collection in it, which then stands for the one that was asked for.
///
/// # Safety
/// The thread's `exit_frame` leads to all its managed frames, and its Rust frames hold no reference.
pub(super) unsafe fn collect(thread: &ManagedThread, observer: &Observer, generation: u32) {
    thread.check_stack();
    let is_full = generation >= thread.heap().max_generation();
    // SAFETY: by this function's contract.
    let has_collected = is_full && unsafe { offer_snapshot(thread, observer, Trigger::Collect) };
    if !has_collected {
        thread.heap().collect(thread, generation, Reason::Induced);
    }
}

/// Returns whether a snapshot was taken. The stack is wiped before and after, because a conservative
/// collector would take an address that is left in an unused slot of these frames for one of the program's.
///
/// # Safety
/// As for [`collect`].
#[inline(always)]
unsafe fn offer_snapshot(thread: &ManagedThread, observer: &Observer, trigger: Trigger) -> bool {
    wipe_stack();
    // SAFETY: an observed program is compiled with stack maps; the rest is this function's contract.
    let has_collected = unsafe { ask_observer(thread, observer, trigger) };
    wipe_stack();
    has_collected
}

/// # Safety
/// As for [`Observer::consider`].
#[inline(never)]
unsafe fn ask_observer(thread: &ManagedThread, observer: &Observer, trigger: Trigger) -> bool {
    // SAFETY: by this function's contract.
    match unsafe { observer.consider(thread.heap(), thread, trigger, current_line(thread)) } {
        Ok(Outcome::Passed) => false,
        Ok(Outcome::Taken) => true,
        Ok(Outcome::Finished) => thread.end(Ending::Exit(0)),
        Err(error) => thread.end(Ending::OutputFailed(error)),
    }
}

#[inline(never)]
fn wipe_stack() {
    black_box(&mut [0u8; WIPED_BYTES]);
}

/// The innermost line of the program on the thread's stack.
fn current_line(thread: &ManagedThread) -> Option<&SourcePosition> {
    let code = &thread.world().program().expect("a running program is loaded").code;
    let start = WalkStart::Stub(thread.context.exit_frame.load(Relaxed));
    // SAFETY: this is the calling thread's own stack.
    let mut positions = unsafe { stack_trace::positions(code, start, thread.stack()) };
    positions.find(|position| !position.is_library)
}
