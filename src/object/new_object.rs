//! Making an object out of free memory.

use super::layout::LENGTH_OFFSET;
use super::{Address, ObjectRef, TypeDescriptor};

/// An object that is about to be allocated.
#[derive(Clone, Copy, Debug)]
pub struct NewObject {
    pub descriptor: &'static TypeDescriptor,
    pub length: u32,
}

impl NewObject {
    #[inline]
    pub fn size(self) -> usize {
        self.descriptor.size_with(self.length)
    }

    /// Turns memory into the object, by writing its length and then its descriptor.
    ///
    /// # Safety
    /// The caller owns `self.size()` word-aligned bytes at `address`, zeroed after the first word.
    #[inline]
    pub unsafe fn initialize(self, address: Address) -> ObjectRef {
        // SAFETY: both words are within the caller's bytes, which then hold a whole object.
        unsafe {
            if self.descriptor.has_elements() {
                (address + LENGTH_OFFSET).store_word(self.length as usize);
            }
            // Whoever sees the descriptor, even from a signal, must see the length too.
            std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
            address.store_word(Address::of(self.descriptor).0);
            ObjectRef::at(address)
        }
    }
}
