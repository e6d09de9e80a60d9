//! One half of the heap: a stretch of memory that fills from its start.

use std::io;
use std::ops::Range;

use crate::gc::{Area, Canvas, HeapView};
use crate::object::{Address, ObjectRef};
use crate::platform::{PAGE_SIZE, Reservation};

/// Memory is committed in steps of this size, to save calls to the system.
const COMMIT_STEP: usize = 1 << 20;

pub struct Space {
    memory: Reservation,
    capacity: usize,
    committed: usize,
    used: usize,
}

impl Space {
    pub fn reserve(capacity: usize) -> io::Result<Space> {
        Ok(Space { memory: Reservation::new(capacity)?, capacity, committed: 0, used: 0 })
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// The addresses that have been taken.
    pub fn range(&self) -> Range<Address> {
        let start = Address(self.memory.start());
        start..start + self.used
    }

    /// Makes sure that the space can hold `bytes` in all. `None` if it is too small, or the system refuses.
    pub fn commit(&mut self, bytes: usize) -> Option<()> {
        if bytes > self.committed {
            let wanted = bytes.next_multiple_of(COMMIT_STEP).min(self.capacity);
            self.memory.commit(self.memory.start()..self.memory.start() + wanted).ok()?;
            self.committed = wanted;
        }
        (bytes <= self.committed).then_some(())
    }

    /// The next `bytes`, holding whatever they held before. `None` if there are not that many.
    pub fn take(&mut self, bytes: usize) -> Option<Range<Address>> {
        let start = self.range().end;
        self.commit(self.used + bytes)?;
        self.used += bytes;
        Some(start..start + bytes)
    }

    /// The world must be stopped.
    pub fn draw(&self, canvas: &mut Canvas) {
        // SAFETY: all that is taken from a space is zeroed or copied over before the next safe point.
        unsafe { canvas.space(Area::new("space", self.range()), |_| false) };
    }

    /// Forgets every object, and gives all but the first `kept` bytes back to the system.
    ///
    /// # Safety
    /// Nothing refers to an object of this space.
    pub unsafe fn empty(&mut self, kept: usize, poison: bool) {
        let Range { start, end } = self.range();
        let surplus = (start + kept).align_up(PAGE_SIZE).0..end.align_up(PAGE_SIZE).0;
        // SAFETY: the caller gives up the space's contents.
        unsafe {
            if poison {
                start.poison(self.used);
            }
            if !surplus.is_empty() {
                self.memory.release(surplus);
            }
        }
        self.used = 0;
    }
}

/// All that `--gc-verify` needs: a reference that leads anywhere but the current space is damage.
impl HeapView for Space {
    fn object_at(&self, address: Address) -> Option<ObjectRef> {
        // SAFETY: the address is in mapped memory, and the verifier checks the header before it trusts it.
        self.range().contains(&address).then(|| unsafe { ObjectRef::at(address) })
    }
}
