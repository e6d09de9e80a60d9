//! A signal's context on Linux for x86-64.

use std::array;

use libc::{REG_R8, REG_RAX, REG_RBP, REG_RDI, REG_RDX, REG_RIP, REG_RSP, ucontext_t};

use crate::platform::cpu::{self, Frame, Registers};
use crate::platform::fault_handler::Diversion;

/// A function that calls no other may keep values this far below its stack pointer.
const RED_ZONE: usize = 128;

/// # Safety
/// The kernel has passed `context` to a handler that has not returned.
pub unsafe fn registers(context: *const ucontext_t) -> Registers {
    // SAFETY: by this function's contract. The vector registers are saved beside the others, for as long.
    let (saved, vectors) = unsafe { (&(*context).uc_mcontext, (*context).uc_mcontext.fpregs.as_ref()) };
    let register = |name: i32| saved.gregs[name as usize] as usize;
    let join =
        |parts: [u32; 4]| parts.into_iter().fold(0, |whole: u128, part| whole >> 32 | u128::from(part) << 96);
    Registers {
        frame: Frame { instruction: register(REG_RIP), pointer: register(REG_RBP) },
        stack_start: register(REG_RSP) - RED_ZONE,
        // The stack pointer is listed after all the others.
        general: array::from_fn(|index| register(REG_R8 + index as i32) as u64),
        vectors: array::from_fn(|index| vectors.map_or(0, |saved| join(saved._xmm[index].element))),
    }
}

/// The return address is one byte into the interrupted instruction.
///
/// # Safety
/// As for [`registers`], and a `FaultHandler` has asked for the diversion.
pub unsafe fn divert(context: *mut ucontext_t, to: Diversion) {
    // SAFETY: by this function's contract.
    let saved = unsafe { &mut (*context).uc_mcontext.gregs };
    saved[REG_RDX as usize] = saved[REG_RIP as usize] + 1;
    saved[REG_RAX as usize] = to.function as i64;
    saved[REG_RDI as usize] = to.argument as i64;
    saved[REG_RIP as usize] = cpu::diverted_call as *const () as i64;
}
