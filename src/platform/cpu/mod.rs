//! What depends on the CPU. Each has a folder with the same files: `registers` reads and sets them, `calls` writes
//! and patches the few instructions that Cranelift does not, and `decode` reads machine code back.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod instruction;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
pub use instruction::{Effect, Instruction};
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

/// A function in the middle of running: the instruction that it is at, and its frame pointer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub instruction: usize,
    pub pointer: usize,
}

impl Frame {
    /// The frame that called the one at `pointer`. Its instruction is the return address.
    ///
    /// # Safety
    /// `pointer` is the frame pointer of a function that has not returned.
    #[inline]
    pub unsafe fn caller_of(pointer: usize) -> Frame {
        // SAFETY: on both CPUs a frame starts with its caller's frame pointer and then the return address.
        let [pointer, instruction] = unsafe { (pointer as *const [usize; 2]).read() };
        Frame { instruction, pointer }
    }
}

/// A thread's registers, at an instant when it was interrupted.
#[derive(Clone, Copy)]
pub struct Registers {
    pub frame: Frame,
    /// The lowest address of the stack that may be in use.
    pub stack_start: usize,
    pub general: [u64; GENERAL_REGISTERS],
    pub vectors: [u128; VECTOR_REGISTERS],
}

impl Registers {
    /// Every word in a register. Compilers move pairs of pointers through vector registers too.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        let halves = self.vectors.iter().flat_map(|&vector| [vector as u64, (vector >> 64) as u64]);
        self.general.iter().copied().chain(halves).map(|word| word as usize)
    }
}

/// Where [`jump`] goes on, and the registers that it sets.
pub struct Jump {
    pub instruction: usize,
    pub frame_pointer: usize,
    pub stack_pointer: usize,
    /// The register that compiled code keeps its thread in.
    pub pinned: usize,
}

/// Whoever is asked for a function's code when a call reaches its thunk.
pub trait ThunkHandler: Sync + 'static {
    /// Gives the address of the code.
    ///
    /// # Safety
    /// Only the trampoline calls this: with the pinned register, the number of the thunk, and its own frame pointer.
    unsafe fn resolve(&'static self, pinned: usize, function: u32, frame: usize) -> usize;
}

/// The code that all thunks share comes first, and then each thunk. Each starts with a jump that can be patched.
pub const SHARED_THUNK_SIZE: usize = 32;
pub const THUNK_SIZE: usize = 16;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_halves_of_a_vector_are_words() {
        let mut registers = Registers {
            frame: Frame::default(),
            stack_start: 0,
            general: [0; GENERAL_REGISTERS],
            vectors: [0; VECTOR_REGISTERS],
        };
        registers.general[GENERAL_REGISTERS - 1] = 1;
        registers.vectors[VECTOR_REGISTERS - 1] = 3 << 64 | 2;
        assert!(registers.words().filter(|&word| word != 0).eq([1, 2, 3]));
    }
}
