//! Direct calls in 64-bit Arm, and the thunks that stand for functions that have no code yet.
//!
//! ```text
//! each thunk:  b    next             backpatched, to lead to the function
//!        next: movz w9, function     its low half
//!              movk w9, function     its high half
//!              b    shared
//!      shared: ldr  x10, handler     both addresses follow these instructions
//!              ldr  x16, trampoline
//!              br   x16
//! ```

use std::arch::naked_asm;
use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use cranelift_codegen::binemit::{Addend, Reloc};

use crate::platform::cpu::{SHARED_THUNK_SIZE, THUNK_SIZE, ThunkHandler};

pub const INSTRUCTION_SIZE: usize = size_of::<u32>();

/// How far a direct call reaches.
pub const CALL_REACH: usize = 128 << 20;
/// A core that loads a function's address from memory may already have fetched what was there before the code. One
/// that fetches a patched branch is sure to find the code behind it.
pub const FETCHES_AS_IT_LOADS: bool = false;

// How many values Cranelift's `Tail` convention passes in registers. The rest go on the stack, a word each.
pub const INTEGER_ARGUMENTS: usize = 6;
pub const FLOAT_ARGUMENTS: usize = 8;
/// The address for results takes none of those integer registers. It has `x8`.
pub const RESULT_ADDRESS_ARGUMENTS: usize = 0;

/// The bits of `b` and `bl` that hold the distance, in instructions.
const DISTANCE: u32 = (1 << 26) - 1;

const B: u32 = 0x1400_0000;
const MOVZ_W9: u32 = 0x5280_0009;
const MOVK_W9_HIGH: u32 = 0x72A0_0009;
/// Where an instruction has its constant.
const CONSTANT_SHIFT: u32 = 5;
const LDR_X10_16_BYTES_ON: u32 = 0x5800_008A;
const LDR_X16_20_BYTES_ON: u32 = 0x5800_00B0;
const BR_X16: u32 = 0xD61F_0200;
const PADDING: u32 = 0;

/// A direct call or jump, whose low bits say how far its target is from itself.
#[derive(Clone, Copy)]
pub struct Displacement(pub usize);

impl Displacement {
    pub const RELOCATION: Reloc = Reloc::Arm64Call;
    pub const ADDEND: Addend = 0;

    /// That of the jump that starts at this address.
    pub fn of_jump(address: usize) -> Displacement {
        Displacement(address)
    }

    /// Arm lets `b` and `bl` be changed while another core runs them.
    pub fn changes_atomically(self) -> bool {
        true
    }

    /// # Safety
    /// This is such an instruction in writable code, and `target`, within reach, is what it may go to.
    pub unsafe fn point_at(self, target: usize) {
        // SAFETY: every instruction is aligned, and this one is writable, by this function's contract.
        let instruction = unsafe { AtomicU32::from_ptr(self.0 as *mut u32) };
        instruction.store(instruction.load(Relaxed) & !DISTANCE | distance(self.0, target), Relaxed);
    }
}

fn distance(from: usize, to: usize) -> u32 {
    (to.wrapping_sub(from) / INSTRUCTION_SIZE) as u32 & DISTANCE
}

/// The code of so many thunks.
pub fn thunks<H: ThunkHandler>(count: u32, handler: &'static H) -> Vec<u8> {
    let shared = [LDR_X10_16_BYTES_ON, LDR_X16_20_BYTES_ON, BR_X16, PADDING];
    let mut code = shared.map(u32::to_le_bytes).concat();
    code.extend(ptr::from_ref(handler).expose_provenance().to_le_bytes());
    code.extend((trampoline::<H> as *const ()).addr().to_le_bytes());
    assert_eq!(code.len(), SHARED_THUNK_SIZE);
    for function in 0..count {
        let last = code.len() + THUNK_SIZE - INSTRUCTION_SIZE;
        let thunk = [
            B | distance(0, INSTRUCTION_SIZE),
            MOVZ_W9 | (function & 0xFFFF) << CONSTANT_SHIFT,
            MOVK_W9_HIGH | (function >> 16) << CONSTANT_SHIFT,
            B | distance(last, 0),
        ];
        code.extend(thunk.map(u32::to_le_bytes).as_flattened());
    }
    code
}

/// Takes the function's number in `w9` and the handler in `x10`. Its frame is as `jit/thunks.rs` describes.
#[unsafe(naked)]
unsafe extern "C" fn trampoline<H: ThunkHandler>() {
    unsafe extern "C" fn call<H: ThunkHandler>(
        handler: &'static H,
        pinned: usize,
        function: u32,
        frame: usize,
    ) -> usize {
        // SAFETY: only the trampoline calls this.
        unsafe { handler.resolve(pinned, function, frame) }
    }
    // One instruction to a string, since Apple's assembler takes `;` for a comment.
    naked_asm!(
        "stp x29, x30, [sp, -16]!",
        "mov x29, sp",
        "stp x3, x2, [sp, -16]!",
        "stp x5, x4, [sp, -16]!",
        "stp x7, x6, [sp, -16]!",
        "stp d1, d0, [sp, -16]!",
        "stp d3, d2, [sp, -16]!",
        "stp d5, d4, [sp, -16]!",
        "stp d7, d6, [sp, -16]!",
        "str x8, [sp, -16]!",
        "mov x0, x10",
        "mov x1, x21",
        "mov w2, w9",
        "mov x3, x29",
        "bl {call}",
        "ldr x8, [sp], 16",
        "ldp d7, d6, [sp], 16",
        "ldp d5, d4, [sp], 16",
        "ldp d3, d2, [sp], 16",
        "ldp d1, d0, [sp], 16",
        "ldp x7, x6, [sp], 16",
        "ldp x5, x4, [sp], 16",
        "ldp x3, x2, [sp], 16",
        "ldp x29, x30, [sp], 16",
        // Another core may have written the code. This drops whatever has been fetched ahead.
        "isb",
        "br x0",
        call = sym call::<H>,
    )
}
