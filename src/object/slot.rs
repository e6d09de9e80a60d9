//! A place that holds a reference: a field, an element, a static, a stack slot or a handle.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{Address, ObjectRef};

/// The address of a word that holds null or a reference. A moving collector updates slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(Address);

impl Slot {
    /// # Safety
    /// For as long as the slot is used, the word at `address` holds null or a reference.
    #[inline]
    pub unsafe fn at(address: Address) -> Slot {
        Slot(address)
    }

    #[inline]
    pub fn address(self) -> Address {
        self.0
    }

    /// The slot's contents as a number, for code that does not trust them yet.
    #[inline]
    pub fn load_address(self) -> Address {
        Address(self.word().load(Acquire))
    }

    #[inline]
    pub fn load(self) -> Option<ObjectRef> {
        let address = self.load_address();
        // SAFETY: by the contract of `Slot::at`, a word that is not null is a reference.
        (!address.is_null()).then(|| unsafe { ObjectRef::at(address) })
    }

    /// Stores with no write barrier.
    #[inline]
    pub fn store(self, value: Option<ObjectRef>) {
        self.word().store(value.map_or(0, |object| object.address().0), Release);
    }

    #[inline]
    fn word(&self) -> &AtomicUsize {
        // SAFETY: by the contract of `Slot::at`, this is a live, aligned word.
        unsafe { AtomicUsize::from_ptr(self.0.as_ptr()) }
    }
}
