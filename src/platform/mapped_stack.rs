//! A growable stack that never calls `malloc`.
//!
//! A signal may stop a thread while it holds the allocator's lock, so a collector that stops the
//! world by signals cannot use `Vec` for its work list.

use std::io;
use std::marker::PhantomData;

use super::Reservation;

const FIRST_SIZE: usize = 64 << 10;

pub struct MappedStack<T: Copy> {
    memory: Reservation,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Copy> MappedStack<T> {
    pub fn new() -> io::Result<MappedStack<T>> {
        Ok(MappedStack { memory: Reservation::committed(FIRST_SIZE)?, length: 0, items: PhantomData })
    }

    /// Fails, leaving the stack as it was, only if the system refuses more memory.
    #[inline]
    pub fn push(&mut self, item: T) -> io::Result<()> {
        while (self.length + 1) * size_of::<T>() > self.memory.size() {
            self.double()?;
        }
        // SAFETY: the loop above made room for one more item.
        unsafe { self.first().add(self.length).write(item) };
        self.length += 1;
        Ok(())
    }

    #[cold]
    fn double(&mut self) -> io::Result<()> {
        let larger = Reservation::committed(2 * self.memory.size())?;
        // SAFETY: `push` wrote these items, and the new memory has room for them.
        unsafe { (larger.start() as *mut T).copy_from_nonoverlapping(self.first(), self.length) };
        self.memory = larger;
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        // SAFETY: `push` wrote this item.
        Some(unsafe { self.first().add(self.length).read() })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    fn first(&self) -> *mut T {
        self.memory.start() as *mut T
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_keeps_every_item() {
        let mut stack = MappedStack::new().unwrap();
        (0..100_000usize).for_each(|item| stack.push(item).unwrap());
        assert!(std::iter::from_fn(|| stack.pop()).eq((0..100_000).rev()));
    }
}
