//! A signal's context on Linux for 64-bit Arm.

use libc::ucontext_t;

use crate::platform::cpu::{Frame, INSTRUCTION_SIZE, Registers};
use crate::platform::fault_handler::Diversion;

/// The start of the kernel's `sigcontext`. The `libc` crate hides its vectors.
#[repr(C)]
struct Saved {
    fault_address: u64,
    general: [u64; 31],
    stack_pointer: u64,
    instruction: u64,
    flags: u64,
    /// A list of records follows, and this is always the first.
    first_record: Vectors,
}

#[repr(C, align(16))]
struct Vectors {
    header: [u32; 4],
    vectors: [u128; 32],
}

/// # Safety
/// The kernel has passed `context` to a handler that has not returned.
pub unsafe fn registers(context: *const ucontext_t) -> Registers {
    // SAFETY: by this function's contract, and `Saved` is how that field starts.
    let saved = unsafe { &*(&raw const (*context).uc_mcontext).cast::<Saved>() };
    Registers {
        frame: Frame { instruction: saved.instruction as usize, pointer: saved.general[29] as usize },
        stack_start: saved.stack_pointer as usize,
        general: saved.general,
        vectors: saved.first_record.vectors,
    }
}

/// # Safety
/// As for [`registers`], and a `FaultHandler` has asked for the diversion.
pub unsafe fn divert(context: *mut ucontext_t, to: Diversion) {
    // SAFETY: by this function's contract.
    let saved = unsafe { &mut (*context).uc_mcontext };
    saved.regs[30] = saved.pc + INSTRUCTION_SIZE as u64;
    saved.regs[2] = to.argument as u64;
    saved.pc = to.function as u64;
}
