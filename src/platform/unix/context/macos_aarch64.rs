//! A signal's context on macOS. A suspended thread's registers come in the same two structures.

use std::array;

use libc::{__darwin_arm_neon_state64, __darwin_arm_thread_state64, ucontext_t};

use crate::platform::cpu::{Frame, INSTRUCTION_SIZE, Registers};
use crate::platform::fault_handler::Diversion;

/// Apple lets a function keep values this far below its stack pointer.
const RED_ZONE: usize = 128;

pub fn registers_from(state: &__darwin_arm_thread_state64, vectors: &__darwin_arm_neon_state64) -> Registers {
    Registers {
        frame: Frame { instruction: state.__pc as usize, pointer: state.__fp as usize },
        stack_start: (state.__sp as usize).saturating_sub(RED_ZONE),
        general: array::from_fn(|index| match index {
            29 => state.__fp,
            30 => state.__lr,
            _ => state.__x[index],
        }),
        vectors: vectors.__v,
    }
}

/// # Safety
/// The kernel has passed `context` to a handler that has not returned.
pub unsafe fn registers(context: *const ucontext_t) -> Registers {
    // SAFETY: by this function's contract. The registers last as long as what points at them.
    let saved = unsafe { &*(*context).uc_mcontext };
    registers_from(&saved.__ss, &saved.__ns)
}

/// # Safety
/// As for [`registers`], and a `FaultHandler` has asked for the diversion.
pub unsafe fn divert(context: *mut ucontext_t, to: Diversion) {
    // SAFETY: by this function's contract.
    let saved = unsafe { &mut (*(*context).uc_mcontext).__ss };
    saved.__lr = saved.__pc + INSTRUCTION_SIZE as u64;
    saved.__x[2] = to.argument as u64;
    saved.__pc = to.function as u64;
}
