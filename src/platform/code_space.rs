//! Memory for machine code, which may be added to while other threads run what is there.

use std::arch::asm;
use std::io;

use super::machine::address_space_left;
use super::memory::Reservation;

/// All code lies within this, so that a call needs only a 32-bit distance.
const MOST_BYTES: usize = 1 << 30;
/// Under `ulimit -v`, code gets one part in so many of what is left.
const SHARE_OF_LIMIT: usize = 16;
const COMMIT_STEP: usize = 256 << 10;
/// The CPU fetches instructions, and sees another core's stores, a whole line at a time.
const CACHE_LINE: usize = 64;

/// Its pages are writable and executable at once, since a thread may be running on the page that gets more code.
/// They stay mapped until the process ends.
pub struct CodeSpace {
    memory: &'static Reservation,
    next: usize,
    committed_to: usize,
}

impl CodeSpace {
    pub fn new() -> io::Result<CodeSpace> {
        let size = address_space_left().map_or(MOST_BYTES, |left| MOST_BYTES.min(left / SHARE_OF_LIMIT));
        let memory = Box::leak(Box::new(Reservation::new(size.next_multiple_of(COMMIT_STEP))?));
        Ok(CodeSpace { next: memory.start(), committed_to: memory.start(), memory })
    }

    /// Gives the address of `size` bytes, above all that have been given out before.
    pub fn allocate(&mut self, size: usize, alignment: usize) -> io::Result<usize> {
        let start = self.next.next_multiple_of(alignment);
        let end = start + size;
        if end > self.committed_to {
            let new_limit = self.committed_to + (end - self.committed_to).next_multiple_of(COMMIT_STEP);
            if new_limit > self.memory.start() + self.memory.size() {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            self.memory.commit_for_code(self.committed_to..new_limit)?;
            self.committed_to = new_limit;
        }
        self.next = end;
        Ok(start)
    }
}

/// The last four bytes of a direct call or jump: how far its target is from the next instruction.
#[derive(Clone, Copy)]
pub struct Displacement(pub usize);

impl Displacement {
    pub const SIZE: usize = size_of::<i32>();

    /// Whether a thread that runs the instruction while it changes sees all of the old bytes, or all of the new.
    pub fn changes_atomically(self) -> bool {
        self.0 % CACHE_LINE + Self::SIZE <= CACHE_LINE
    }

    /// # Safety
    /// This is a displacement in a [`CodeSpace`], and `target`, in the same one, is what the instruction may go to.
    /// No thread can be running the instruction, unless it [changes atomically](Self::changes_atomically).
    pub unsafe fn point_at(self, target: usize) {
        let distance = target.wrapping_sub(self.0 + Self::SIZE) as u32;
        // SAFETY: by this function's contract. It must be one store, which Rust promises only if it is aligned.
        unsafe {
            asm!("mov [{}], {:e}", in(reg) self.0, in(reg) distance, options(nostack, preserves_flags))
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_goes_where_it_was_last_pointed() {
        let mut space = CodeSpace::new().unwrap();
        let mut add = |code: &[u8], alignment| {
            let start = space.allocate(code.len(), alignment).unwrap();
            // SAFETY: these bytes have just been given out.
            unsafe { (start as *mut u8).copy_from_nonoverlapping(code.as_ptr(), code.len()) };
            start
        };
        // `mov eax, n; ret`, and `jmp`.
        let targets = [1, 2].map(|n| add(&[0xB8, n, 0, 0, 0, 0xC3], COMMIT_STEP));
        let jump = add(&[0xE9, 0, 0, 0, 0], CACHE_LINE);
        // SAFETY: the jump leads to one of two functions with this signature, and only this thread runs it.
        let results = targets.map(|target| unsafe {
            Displacement(jump + 1).point_at(target);
            std::mem::transmute::<usize, extern "C" fn() -> i32>(jump)()
        });
        assert_eq!(results, [1, 2]);
    }

    #[test]
    fn only_a_displacement_across_two_lines_cannot_change_atomically() {
        let torn = (0..128).filter(|&address| !Displacement(address).changes_atomically());
        assert!(torn.eq([61, 62, 63, 125, 126, 127]));
    }
}
