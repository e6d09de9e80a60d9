//! The mark stack: the *grey* objects, which are marked but not yet scanned.
//!
//! It never calls `malloc`, so it may be used in a world stopped by signals.

use std::io;

use crate::platform::MappedStack;

pub struct MarkStack<T: Copy> {
    entries: MappedStack<T>,
    /// Set when the system refused to let the stack grow, so that some marked object will not be
    /// scanned. The cure is to look through the heap for such objects.
    pub overflowed: bool,
}

impl<T: Copy> MarkStack<T> {
    pub fn new() -> io::Result<MarkStack<T>> {
        Ok(MarkStack { entries: MappedStack::new()?, overflowed: false })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn push(&mut self, grey: T) {
        if self.entries.push(grey).is_err() {
            self.overflowed = true;
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.entries.pop()
    }

    /// Moves up to `count` entries to `other`, which reverses their order.
    pub fn move_to(&mut self, other: &mut MarkStack<T>, count: usize) {
        std::iter::from_fn(|| self.pop()).take(count).for_each(|grey| other.push(grey));
    }
}
