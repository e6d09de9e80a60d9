//! What a call reaches if its function has not been compiled: a *thunk*, whose few instructions are in `platform/cpu`.
//!
//! Every thunk leads to the *trampoline*. That saves the arguments, has the function compiled, and jumps to it. So
//! the function finds the stack and the registers as if it had been called directly.
//!
//! | From the trampoline's frame pointer, in words | |
//! |---|---|
//! | 2 and up | The arguments that are passed on the stack |
//! | 0 and 1 | The caller's frame pointer, and the return address |
//! | -1 to -6 | The integer registers, in the order of the arguments |
//! | -7 to -14 | The floating-point registers |

use cranelift_entity::EntityRef;

use crate::ir::{FunctionId, Kind, Signature};
use crate::object::layout::WORD;
use crate::object::{Address, Slot};
use crate::platform::cpu::{
    Displacement, FLOAT_ARGUMENTS, INTEGER_ARGUMENTS, RESULT_ADDRESS_ARGUMENTS, SHARED_THUNK_SIZE, THUNK_SIZE,
};

/// How many results of each of the two sorts fit in registers. If there are more, the caller passes an address.
const RESULTS: usize = 8;

/// The thunks of all functions, in one piece of code that starts at `start`.
pub struct Thunks {
    pub start: usize,
}

impl Thunks {
    /// How far into that code a function's thunk is.
    pub fn offset_of(function: FunctionId) -> usize {
        SHARED_THUNK_SIZE + function.index() * THUNK_SIZE
    }

    pub fn address_of(&self, function: FunctionId) -> usize {
        self.start + Thunks::offset_of(function)
    }

    /// The thunk's first jump. Being so near an aligned address, it changes atomically.
    pub fn jump_of(&self, function: FunctionId) -> Displacement {
        Displacement::of_jump(self.address_of(function))
    }
}

/// Where the references among a waiting call's arguments are. No stack map lists them.
///
/// # Safety
/// `frame` is the frame pointer of the trampoline, for a function with this signature, and outlives the result.
pub unsafe fn reference_arguments(frame: usize, signature: &Signature) -> Vec<Slot> {
    let float_results = signature.results.iter().filter(|kind| kind.is_float()).count();
    let integer_results = signature.results.len() - float_results;
    let hidden_arguments =
        if float_results.max(integer_results) > RESULTS { RESULT_ADDRESS_ARGUMENTS } else { 0 };

    let mut integer_registers = (1..=INTEGER_ARGUMENTS).skip(hidden_arguments);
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
            // SAFETY: the convention puts this argument there, as the table above has it.
            slots.push(unsafe { Slot::at(Address(place)) });
        }
    }
    slots
}
