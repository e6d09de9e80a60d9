//! Reading and setting the registers of 64-bit Arm.
//!
//! Compiled code keeps its thread in `x21`, and takes its first argument in `x2`. The frame pointer is `x29`, and a
//! call leaves its return address in `x30`.

use std::arch::asm;

use crate::platform::cpu::Jump;

/// All but the stack pointer.
pub const GENERAL_REGISTERS: usize = 31;
pub const VECTOR_REGISTERS: usize = 32;

/// The registers that a call preserves: `x19` to `x29`, and the low halves of eight vectors.
pub type Preserved = [usize; 19];

/// The caller's stack pointer.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only copies a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// A caller may be keeping its only reference in one of these.
#[inline(always)]
pub fn preserved_registers() -> Preserved {
    let mut registers = Preserved::default();
    // SAFETY: writes the 19 words of `registers`, and nothing else.
    unsafe {
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            "stp d8, d9, [x0, 88]", "stp d10, d11, [x0, 104]", "stp d12, d13, [x0, 120]", "stp d14, d15, [x0, 136]",
            in("x0") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    registers
}

/// Abandons every frame below the new stack pointer.
///
/// # Safety
/// The code there expects just these registers, and no abandoned frame has anything to drop.
pub unsafe fn jump(to: Jump) -> ! {
    // SAFETY: by this function's contract.
    unsafe {
        asm!(
            "mov x29, x1", "mov sp, x2", "br x0",
            in("x0") to.instruction, in("x1") to.frame_pointer, in("x2") to.stack_pointer,
            in("x21") to.pinned, options(noreturn),
        )
    }
}

/// Abandons the function with this frame pointer, as if its caller had called `function(argument)` instead.
///
/// # Safety
/// `function` is managed, takes that argument and never returns. No abandoned frame has anything to drop.
pub unsafe fn call_instead_of(frame: usize, function: usize, argument: usize, pinned: usize) -> ! {
    // SAFETY: popping the frame puts back the three registers as the caller's call left them.
    unsafe {
        asm!(
            "mov sp, x1", "ldp x29, x30, [sp], 16", "br x0",
            in("x1") frame, in("x0") function, in("x2") argument, in("x21") pinned, options(noreturn),
        )
    }
}
