//! The exceptions that the CPU raises on a fault.
//!
//! A *vectored* handler is asked before Windows looks at the stack, so compiled code needs no unwind tables. It runs
//! on the thread's own stack, below the frames that were there.

use windows_sys::Win32::Foundation::{
    EXCEPTION_ACCESS_VIOLATION, EXCEPTION_ILLEGAL_INSTRUCTION, EXCEPTION_INT_DIVIDE_BY_ZERO,
    EXCEPTION_INT_OVERFLOW, EXCEPTION_STACK_OVERFLOW, NTSTATUS,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::Threading::SetThreadStackGuarantee;

use super::context;
use crate::platform::fault_handler::FaultHandler;

const FAULTS: [NTSTATUS; 5] = [
    EXCEPTION_ILLEGAL_INSTRUCTION,
    EXCEPTION_INT_DIVIDE_BY_ZERO,
    EXCEPTION_INT_OVERFLOW,
    EXCEPTION_ACCESS_VIOLATION,
    EXCEPTION_STACK_OVERFLOW,
];

/// An overflow is raised while so much of the stack is left, for its handler.
pub(super) const HANDLER_STACK: usize = 48 << 10;

/// Has `H` handle the faults of every thread.
pub fn handle_with<H: FaultHandler>() {
    const BEFORE_OTHERS: u32 = 1;
    // SAFETY: `deliver` has the type that the call asks for.
    unsafe { AddVectoredExceptionHandler(BEFORE_OTHERS, Some(deliver::<H>)) };
}

unsafe extern "system" fn deliver<H: FaultHandler>(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes the record and the registers of this thread, and they last until we return.
    let (record, saved) = unsafe { (&*(*exception).ExceptionRecord, &mut *(*exception).ContextRecord) };
    if !FAULTS.contains(&record.ExceptionCode) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    // SAFETY: both are the calling thread's.
    let registers = unsafe { context::registers(saved, context::environment_block()) };
    let Some(diversion) = H::handle(&registers) else { return EXCEPTION_CONTINUE_SEARCH };
    context::divert(saved, diversion);
    EXCEPTION_CONTINUE_EXECUTION
}

/// Runs `body` with the calling thread ready for faults, even if its stack is full.
pub fn with_room_to_handle<R>(body: impl FnOnce() -> R) -> R {
    // SAFETY: the call reads the new size, and writes the old one in its place.
    unsafe { SetThreadStackGuarantee(&mut (HANDLER_STACK as u32)) };
    body()
}

/// A handler blocks nothing here.
pub fn unblock() {}
