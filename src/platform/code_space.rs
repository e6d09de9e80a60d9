//! Memory for machine code, which may be added to while other threads run what is there.

use std::io;
use std::ops::Range;

use super::cpu::{CALL_REACH, Displacement};
use super::rations::address_space_left;
use super::system::pages;

/// Under `ulimit -v`, code gets one part in so many of what is left.
const SHARE_OF_LIMIT: usize = 16;
const COMMIT_STEP: usize = 256 << 10;

/// Its pages are writable and executable at once, since a thread may be running on the page that gets more code.
/// On macOS, each thread chooses which of the two they are for it. They stay mapped until the process ends.
pub struct CodeSpace {
    /// All code lies within a direct call's reach of all other code.
    unused: Range<usize>,
    committed_to: usize,
}

impl CodeSpace {
    pub fn new() -> io::Result<CodeSpace> {
        let most = address_space_left().map_or(CALL_REACH, |left| CALL_REACH.min(left / SHARE_OF_LIMIT));
        let size = most.max(1).next_multiple_of(COMMIT_STEP);
        let start = pages::map_for_code(size)?;
        Ok(CodeSpace { unused: start..start + size, committed_to: start })
    }

    /// Gives the address of `size` bytes, above all that have been given out before.
    pub fn allocate(&mut self, size: usize, alignment: usize) -> io::Result<usize> {
        let start = self.unused.start.next_multiple_of(alignment);
        let end = start + size;
        if end > self.unused.end {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        if end > self.committed_to {
            let new_limit = self.committed_to + (end - self.committed_to).next_multiple_of(COMMIT_STEP);
            // SAFETY: the mapping is whole steps, and `end` is within it.
            unsafe { pages::commit_for_code(self.committed_to..new_limit) }?;
            self.committed_to = new_limit;
        }
        self.unused.start = end;
        Ok(start)
    }

    /// Runs `write`, which may write to any code space, but must not run code in one.
    pub fn writing<R>(write: impl FnOnce() -> R) -> R {
        pages::set_code_writable(true);
        let result = write();
        pages::set_code_writable(false);
        result
    }

    /// Arm has a separate cache for instructions, and must be told of new ones before any core runs them.
    ///
    /// # Safety
    /// The addresses have been given out by a code space.
    pub unsafe fn publish(code: Range<usize>) {
        // SAFETY: they are mapped, by this function's contract.
        unsafe { pages::flush_instructions(code) }
    }

    /// Points a call or a jump elsewhere, while other threads may be running it.
    ///
    /// # Safety
    /// As for [`Displacement::point_at`]. The instruction is in a code space, and its target has been published.
    pub unsafe fn patch(displacement: Displacement, target: usize) {
        // SAFETY: by this function's contract.
        unsafe {
            CodeSpace::writing(|| displacement.point_at(target));
            CodeSpace::publish(displacement.0..displacement.0 + size_of::<u32>());
        }
    }
}
