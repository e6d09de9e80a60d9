//! The registers of a thread that has faulted or been suspended, and how much of its stack exists.

use std::arch::asm;

use windows_sys::Win32::System::Diagnostics::Debug::CONTEXT;

use crate::platform::cpu::{self, Frame, Registers};
use crate::platform::fault_handler::Diversion;

/// Where a thread's *environment block* has its own address, and the lowest address of the stack that is committed.
const OWN_ADDRESS: usize = 0x30;
const STACK_LIMIT: usize = 0x10;

/// The calling thread's environment block, which lasts as long as the thread.
pub fn environment_block() -> usize {
    let block;
    // SAFETY: in every thread, `gs` points at the block.
    unsafe {
        asm!("mov {}, gs:[{}]", out(reg) block, const OWN_ADDRESS, options(readonly, nostack, preserves_flags))
    };
    block
}

/// # Safety
/// `block` is the environment block of the thread that the context is of, which is suspended or is the caller.
pub unsafe fn registers(saved: &CONTEXT, block: usize) -> Registers {
    // SAFETY: by this function's contract. Both members of the union are the same plain integers.
    let (limit, vectors) =
        unsafe { (((block + STACK_LIMIT) as *const usize).read(), saved.Anonymous.FltSave.XmmRegisters) };
    let &CONTEXT { Rax, Rcx, Rdx, Rbx, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15, .. } = saved;
    Registers {
        frame: Frame { instruction: saved.Rip as usize, pointer: saved.Rbp as usize },
        // A stack is committed as its own thread touches it. A new frame may reach further, but holds nothing yet.
        stack_start: limit.max(saved.Rsp as usize),
        general: [Rax, Rcx, Rdx, Rbx, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15],
        vectors: vectors.map(|vector| u128::from(vector.High as u64) << 64 | u128::from(vector.Low)),
    }
}

/// The return address is one byte into the interrupted instruction.
pub fn divert(saved: &mut CONTEXT, to: Diversion) {
    saved.Rdx = saved.Rip + 1;
    saved.Rax = to.function as u64;
    saved.Rdi = to.argument as u64;
    saved.Rip = cpu::diverted_call as *const () as u64;
}
