//! What a call reaches if its function has not been compiled: x86-64 code, written by hand.
//!
//! ```text
//! each thunk:  jmp next              backpatched, to lead to the function
//!        next: mov eax, function
//!              jmp shared
//!      shared: mov r10, handler
//!              mov r11, trampoline
//!              jmp r11
//! ```
//!
//! The [`trampoline`] saves the arguments, has the function compiled, and jumps to it. So the function finds
//! the stack and the registers as if it had been called directly.

use std::arch::naked_asm;
use std::ptr;

use cranelift_entity::EntityRef;

use crate::ir::{FunctionId, Kind, Signature};
use crate::object::layout::WORD;
use crate::object::{Address, Slot};
use crate::platform::Displacement;
use crate::runtime::ManagedThread;

const THUNK_SIZE: usize = 16;
const SHARED_SIZE: usize = 32;

const JMP: &[u8] = &[0xE9];
const MOV_EAX: &[u8] = &[0xB8];
const MOV_R10: &[u8] = &[0x49, 0xBA];
const MOV_R11: &[u8] = &[0x49, 0xBB];
const JMP_R11: &[u8] = &[0x41, 0xFF, 0xE3];
const PADDING: u8 = 0xCC;

// How many values Cranelift's `Tail` convention passes in registers. The rest go on the stack, a word each.
const INTEGER_ARGUMENTS: usize = 6;
const FLOAT_ARGUMENTS: usize = 8;
/// Of each of the two sorts. If there are more, a hidden first argument says where to put them.
const RESULTS: usize = 8;

/// Whoever compiles a function when it is first called.
pub trait FirstCalls: Sync {
    /// Gives the address of the function's code.
    ///
    /// # Safety
    /// `frame` is the frame pointer of the [`trampoline`], which `thread` has reached by calling `function`.
    unsafe fn compile(&'static self, thread: &ManagedThread, function: FunctionId, frame: usize) -> usize;
}

/// The thunks of all functions, in one piece of code that starts at `start`.
pub struct Thunks {
    pub start: usize,
}

impl Thunks {
    pub fn code<H: FirstCalls>(count: usize, handler: &'static H) -> Vec<u8> {
        let handler = ptr::from_ref(handler).expose_provenance().to_le_bytes();
        let trampoline = (trampoline::<H> as *const ()).addr().to_le_bytes();
        let mut code = [MOV_R10, &handler, MOV_R11, &trampoline, JMP_R11].concat();
        code.resize(SHARED_SIZE, PADDING);
        for function in 0..count as u32 {
            code.extend([JMP, &[0; Displacement::SIZE], MOV_EAX, &function.to_le_bytes(), JMP].concat());
            let back_to_shared = -((code.len() + Displacement::SIZE) as i32);
            code.extend(back_to_shared.to_le_bytes());
            code.resize(code.len().next_multiple_of(THUNK_SIZE), PADDING);
        }
        code
    }

    /// How far into that code a function's thunk is.
    pub fn offset_of(function: FunctionId) -> usize {
        SHARED_SIZE + function.index() * THUNK_SIZE
    }

    pub fn address_of(&self, function: FunctionId) -> usize {
        self.start + Thunks::offset_of(function)
    }

    /// The thunk's first jump. Being so near an aligned address, it changes atomically.
    pub fn jump_of(&self, function: FunctionId) -> Displacement {
        Displacement(self.address_of(function) + JMP.len())
    }
}

/// Takes the function's number in `eax`, the handler in `r10` and the thread in `r15`.
///
/// | From its frame pointer, in words | |
/// |---|---|
/// | 2 and up | The arguments that are passed on the stack |
/// | 0 and 1 | The caller's frame pointer, and the return address |
/// | -1 to -6 | The integer registers, in the order of the arguments |
/// | -7 to -14 | The floating-point registers |
#[unsafe(naked)]
unsafe extern "C" fn trampoline<H: FirstCalls + 'static>() {
    unsafe extern "C" fn call<H: FirstCalls>(
        handler: &'static H,
        thread: &ManagedThread,
        function: u32,
        frame: usize,
    ) -> usize {
        // SAFETY: only the trampoline calls this, with its own frame pointer and what its thunk gave it.
        unsafe { handler.compile(thread, FunctionId::from_u32(function), frame) }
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

/// Where the references among a waiting call's arguments are. No stack map lists them.
///
/// # Safety
/// `frame` is the frame pointer of a [`trampoline`], for a function with this signature, and outlives the result.
pub unsafe fn reference_arguments(frame: usize, signature: &Signature) -> Vec<Slot> {
    let float_results = signature.results.iter().filter(|kind| kind.is_float()).count();
    let integer_results = signature.results.len() - float_results;
    let has_hidden_argument = float_results.max(integer_results) > RESULTS;

    let mut integer_registers = (1..=INTEGER_ARGUMENTS).skip(has_hidden_argument.into());
    let mut float_registers = INTEGER_ARGUMENTS + 1..=INTEGER_ARGUMENTS + FLOAT_ARGUMENTS;
    let mut on_stack = 2..;
    let mut slots = Vec::new();
    for &kind in &signature.parameters {
        let register = if kind.is_float() { float_registers.next() } else { integer_registers.next() };
        let place = match register {
            Some(words_below) => frame - words_below * WORD,
            None => frame + on_stack.next().expect("the range is endless") * WORD,
        };
        if kind == Kind::Ref {
            // SAFETY: the convention puts this argument there, as the trampoline's table has it.
            slots.push(unsafe { Slot::at(Address(place)) });
        }
    }
    slots
}
