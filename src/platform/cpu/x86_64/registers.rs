//! Reading and setting the registers of x86-64. Compiled code keeps its thread in `r15`.

use std::arch::{asm, naked_asm};

use crate::platform::cpu::Jump;

/// All but the stack pointer.
pub const GENERAL_REGISTERS: usize = 15;
pub const VECTOR_REGISTERS: usize = 16;

/// The registers that a call preserves. Windows adds `rsi`, `rdi` and ten vectors.
pub type Preserved = [usize; if cfg!(windows) { 28 } else { 6 }];

/// The caller's stack pointer.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only copies a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// A caller may be keeping its only reference in one of these.
#[inline(always)]
pub fn preserved_registers() -> Preserved {
    let mut registers = Preserved::default();
    // SAFETY: writes the first six words of `registers`, and nothing else.
    unsafe {
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    #[cfg(windows)]
    // SAFETY: writes the other 22 words, and nothing else.
    unsafe {
        asm!(
            "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            "movups [rax + 64], xmm6", "movups [rax + 80], xmm7", "movups [rax + 96], xmm8",
            "movups [rax + 112], xmm9", "movups [rax + 128], xmm10", "movups [rax + 144], xmm11",
            "movups [rax + 160], xmm12", "movups [rax + 176], xmm13", "movups [rax + 192], xmm14",
            "movups [rax + 208], xmm15",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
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
            "mov rbp, rsi", "mov rsp, rcx", "jmp rax",
            in("rax") to.instruction, in("rsi") to.frame_pointer, in("rcx") to.stack_pointer,
            in("r15") to.pinned, options(noreturn),
        )
    }
}

/// Abandons the function with this frame pointer, as if its caller had called `function(argument)` instead.
///
/// # Safety
/// `function` is managed, takes that argument and never returns. No abandoned frame has anything to drop.
pub unsafe fn call_instead_of(frame: usize, function: usize, argument: usize, pinned: usize) -> ! {
    // SAFETY: once the saved frame pointer is popped, the return address is on top, as a function expects.
    unsafe {
        asm!(
            "mov rsp, rsi", "pop rbp", "jmp rax",
            in("rsi") frame, in("rax") function, in("rdi") argument, in("r15") pinned, options(noreturn),
        )
    }
}

/// A diverted thread goes on here, with the function in `rax`, its argument in `rdi` and the return address in
/// `rdx`. The fault's handler cannot push that itself, since on Windows it runs just below the stack pointer.
///
/// # Safety
/// It is never called, and only resumed at.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn diverted_call() {
    naked_asm!("and rsp, -16", "push rdx", "jmp rax")
}
