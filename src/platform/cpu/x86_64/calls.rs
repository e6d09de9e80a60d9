//! Direct calls in x86-64, and the thunks that stand for functions that have no code yet.
//!
//! ```text
//! each thunk:  jmp next              backpatched, to lead to the function
//!        next: mov eax, function
//!              jmp shared
//!      shared: mov r10, handler
//!              mov r11, trampoline
//!              jmp r11
//! ```

use std::arch::{asm, naked_asm};
use std::ptr;

use cranelift_codegen::binemit::{Addend, Reloc};

use crate::platform::cpu::{SHARED_THUNK_SIZE, THUNK_SIZE, ThunkHandler};

/// How far a direct call reaches, with room to spare.
pub const CALL_REACH: usize = 1 << 30;
/// A core that loads a function's address from memory is sure to find the function's code there.
pub const FETCHES_AS_IT_LOADS: bool = true;

// How many values Cranelift's `Tail` convention passes in registers. The rest go on the stack, a word each.
pub const INTEGER_ARGUMENTS: usize = 6;
pub const FLOAT_ARGUMENTS: usize = 8;
/// How many of those integer registers the address for results takes, where there is one.
pub const RESULT_ADDRESS_ARGUMENTS: usize = 1;

/// The CPU fetches instructions, and sees another core's stores, a whole line at a time.
const CACHE_LINE: usize = 64;
const DISTANCE_SIZE: usize = size_of::<i32>();

const JMP: &[u8] = &[0xE9];
const MOV_EAX: &[u8] = &[0xB8];
const MOV_R10: &[u8] = &[0x49, 0xBA];
const MOV_R11: &[u8] = &[0x49, 0xBB];
const JMP_R11: &[u8] = &[0x41, 0xFF, 0xE3];
const PADDING: u8 = 0xCC;

/// The last four bytes of a direct call or jump: how far its target is from the next instruction.
#[derive(Clone, Copy)]
pub struct Displacement(pub usize);

impl Displacement {
    pub const RELOCATION: Reloc = Reloc::X86CallPCRel4;
    /// It counts from its own end.
    pub const ADDEND: Addend = -(DISTANCE_SIZE as Addend);

    /// That of the jump that starts at this address.
    pub fn of_jump(address: usize) -> Displacement {
        Displacement(address + JMP.len())
    }

    /// Whether a thread that runs the instruction while it changes sees all of the old bytes, or all of the new.
    pub fn changes_atomically(self) -> bool {
        self.0 % CACHE_LINE + DISTANCE_SIZE <= CACHE_LINE
    }

    /// # Safety
    /// This is a displacement in writable code, and `target`, within reach, is what the instruction may go to.
    /// No thread can be running the instruction, unless it [changes atomically](Self::changes_atomically).
    pub unsafe fn point_at(self, target: usize) {
        let distance = target.wrapping_sub(self.0 + DISTANCE_SIZE) as u32;
        // SAFETY: by this function's contract. It must be one store, which Rust promises only if it is aligned.
        unsafe {
            asm!("mov [{}], {:e}", in(reg) self.0, in(reg) distance, options(nostack, preserves_flags))
        };
    }
}

/// The code of so many thunks.
pub fn thunks<H: ThunkHandler>(count: u32, handler: &'static H) -> Vec<u8> {
    let handler = ptr::from_ref(handler).expose_provenance().to_le_bytes();
    let trampoline = (trampoline::<H> as *const ()).addr().to_le_bytes();
    let mut code = [MOV_R10, &handler, MOV_R11, &trampoline, JMP_R11].concat();
    code.resize(SHARED_THUNK_SIZE, PADDING);
    for function in 0..count {
        code.extend([JMP, &[0; DISTANCE_SIZE], MOV_EAX, &function.to_le_bytes(), JMP].concat());
        let back_to_shared = -((code.len() + DISTANCE_SIZE) as i32);
        code.extend(back_to_shared.to_le_bytes());
        code.resize(code.len().next_multiple_of(THUNK_SIZE), PADDING);
    }
    code
}

/// Takes the function's number in `eax` and the handler in `r10`. Its frame is as `jit/thunks.rs` describes.
#[unsafe(naked)]
unsafe extern "sysv64" fn trampoline<H: ThunkHandler>() {
    unsafe extern "sysv64" fn call<H: ThunkHandler>(
        handler: &'static H,
        pinned: usize,
        function: u32,
        frame: usize,
    ) -> usize {
        // SAFETY: only the trampoline calls this.
        unsafe { handler.resolve(pinned, function, frame) }
    }
    naked_asm!(
        "push rbp; mov rbp, rsp",
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9",
        "sub rsp, 64",
        "movq [rsp], xmm0; movq [rsp + 8], xmm1; movq [rsp + 16], xmm2; movq [rsp + 24], xmm3",
        "movq [rsp + 32], xmm4; movq [rsp + 40], xmm5; movq [rsp + 48], xmm6; movq [rsp + 56], xmm7",
        "mov rdi, r10; mov rsi, r15; mov edx, eax; mov rcx, rbp",
        "call {call}",
        "movq xmm0, [rsp]; movq xmm1, [rsp + 8]; movq xmm2, [rsp + 16]; movq xmm3, [rsp + 24]",
        "movq xmm4, [rsp + 32]; movq xmm5, [rsp + 40]; movq xmm6, [rsp + 48]; movq xmm7, [rsp + 56]",
        "add rsp, 64",
        "pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "pop rbp",
        "jmp rax",
        call = sym call::<H>,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_displacement_across_two_lines_cannot_change_atomically() {
        let torn = (0..128).filter(|&address| !Displacement(address).changes_atomically());
        assert!(torn.eq([61, 62, 63, 125, 126, 127]));
    }
}
