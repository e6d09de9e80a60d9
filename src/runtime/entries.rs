//! The slow paths of compiled code. Each is called through a stub that has set the thread's
//! `exit_frame`, and each is a safe point.

use std::sync::atomic::Ordering::Relaxed;

use super::fault::Fault;
pub use super::unwinding::unwind;
use super::{ManagedThread, snapshots, unwinding};
use crate::code::Trap;
use crate::gc::OutOfMemory;
use crate::object::layout::WORD;
use crate::object::{Address, NewObject, ObjectRef, Slot, TypeDescriptor};
use crate::threads::{Mutator, ThreadContext};

/// The kind of fault that follows the last `Trap`.
const OUT_OF_MEMORY: usize = Trap::NegativeSize as usize + 1;

/// The thread's `poll` word was not zero.
pub extern "C" fn poll(thread: &ManagedThread) {
    thread.check_stack();
    thread.heap().poll(thread);
}

/// The allocation buffer was too small. On return it has room for `bytes`.
pub extern "C" fn refill(thread: &ManagedThread, bytes: usize) {
    thread.check_stack();
    thread.heap().refill(thread, bytes).unwrap_or_else(|OutOfMemory| out_of_memory(thread, bytes))
}

/// Makes a whole object. `length` is ignored unless it is an array or a string.
///
/// # Safety
/// The result is not used after the thread's next safe point, unless a stack map lists it.
pub unsafe extern "C" fn allocate(
    thread: &ManagedThread,
    descriptor: &'static TypeDescriptor,
    length: u32,
) -> ObjectRef {
    // SAFETY: by this function's contract.
    allocate_with(thread, descriptor, length, |new| unsafe {
        match &thread.allocation_counts {
            None => thread.heap().allocate(thread, new),
            Some(counts) => counts.allocate(thread.heap(), thread, new),
        }
    })
}

/// For the allocation helpers, which look their thread up instead of keeping it in a register. It is called
/// directly, and is no safe point.
pub extern "C" fn current_context(_: &ManagedThread) -> *const ThreadContext {
    Mutator::current_context()
}

/// Takes the place of [`allocate`] under `mini heap`, so that other runs pay nothing for that.
///
/// # Safety
/// As for [`allocate`].
pub unsafe extern "C" fn allocate_observed(
    thread: &ManagedThread,
    descriptor: &'static TypeDescriptor,
    length: u32,
) -> ObjectRef {
    // SAFETY: by this function's contract, and the stub has set `exit_frame`.
    allocate_with(thread, descriptor, length, |new| unsafe { snapshots::allocate(thread, new) })
}

/// Always inlined, because this is all of `new` for a collector that has no buffers.
#[inline(always)]
fn allocate_with(
    thread: &ManagedThread,
    descriptor: &'static TypeDescriptor,
    length: u32,
    allocate: impl FnOnce(NewObject) -> Result<ObjectRef, OutOfMemory>,
) -> ObjectRef {
    thread.check_stack();
    let new = NewObject { descriptor, length: if descriptor.has_elements() { length } else { 0 } };
    allocate(new).unwrap_or_else(|OutOfMemory| out_of_memory(thread, new.size()))
}

/// The thread has called a function that has no code yet. `compile` gives its address, or says why there is none.
/// That takes long, so collections go on meanwhile.
///
/// # Safety
/// `frame` is the frame pointer of the trampoline that the call has reached, and `arguments` are the places of
/// all the references that it passes.
pub unsafe fn first_call(
    thread: &ManagedThread,
    frame: usize,
    arguments: &[Slot],
    compile: impl FnOnce() -> Result<usize, String>,
) -> usize {
    thread.context.exit_frame.store(frame, Relaxed);
    thread.check_stack();
    let roots = Vec::from_iter(arguments.iter().map(|argument| thread.root(argument.load())));
    // So that `--gc-stress` collects here too.
    thread.heap().poll(thread);
    let compiled = thread.idly(compile);
    for (argument, root) in arguments.iter().zip(roots) {
        // SAFETY: the thread is in managed mode again, and reaches no safe point before the function has its arguments.
        argument.store(unsafe { root.load() });
    }
    compiled.unwrap_or_else(|cause| thread.raise(Fault::new("System.InvalidProgramException", cause)))
}

/// A store into an old object calls this first, during a mark from a snapshot. It is no safe point.
pub extern "C" fn keep_overwritten(thread: &ManagedThread, slot: Slot) {
    thread.check_stack();
    thread.heap().keep_in_snapshot(thread, slot.load());
}

/// Under `mini profile`, compiled code calls this before a store and its barrier. It is no safe point.
///
/// # Safety
/// `slot` is about to be written, and is in an object or else outside the heap.
pub unsafe extern "C" fn count_store(thread: &ManagedThread, slot: usize, target: usize) {
    if let Some(counts) = &thread.allocation_counts {
        // SAFETY: by this function's contract.
        unsafe {
            counts.count_store(
                thread.heap(),
                thread,
                Address(slot)..Address(slot + WORD),
                Some(Address(target)),
            )
        };
    }
}

/// Under `--widen-races`, compiled code calls this between a store and its barrier. It is called
/// directly, and is no safe point.
pub extern "C" fn between_store_and_barrier(thread: &ManagedThread) {
    thread.dangerous_instant();
}

#[cold]
fn out_of_memory(thread: &ManagedThread, bytes: usize) -> ! {
    thread.runtime.refused_bytes.store(bytes, Relaxed);
    match thread.runtime.code().raise_fault {
        // SAFETY: every caller is an entry, whose allocation has failed and left nothing to drop.
        Some(function) => unsafe { unwinding::replace_stub(thread, function, OUT_OF_MEMORY) },
        None => thread.raise(thread.out_of_memory()),
    }
}
