//! A place that holds a reference: a field, an element, a static, a stack slot or a handle.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::layout::WORD;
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

/// Finding the slots of an object.
impl ObjectRef {
    /// Visits every slot of the object, null or not, in address order.
    #[inline(always)]
    pub fn for_each_slot(self, mut visit: impl FnMut(Slot)) {
        let descriptor = self.descriptor();
        // SAFETY: the descriptor lists a reference at each address that is passed below.
        let slot_at = |address| unsafe { Slot::at(address) };
        for &offset in descriptor.references {
            visit(slot_at(self.address() + offset as usize));
        }
        if descriptor.element_references.is_empty() {
            return;
        }
        let mut element = self.elements();
        for _ in 0..self.length() {
            for &offset in descriptor.element_references {
                visit(slot_at(element + offset as usize));
            }
            element += descriptor.element_size as usize;
        }
    }

    /// Visits the slots that lie within `range`, such as a card or a slice of a huge array. The
    /// time taken depends on the range, not on the length of the array.
    #[inline(always)]
    pub fn for_each_slot_in(self, range: Range<Address>, mut visit: impl FnMut(Slot)) {
        let descriptor = self.descriptor();
        // SAFETY: the descriptor lists a reference at each address that is passed below.
        let slot_at = |address| unsafe { Slot::at(address) };
        let (mut element, end, stride, offsets) = if descriptor.element_references.is_empty() {
            (self.address(), self.address() + WORD, WORD, descriptor.references)
        } else {
            let stride = descriptor.element_size as usize;
            let start = range.start.max(self.elements());
            let end = range.end.min(self.elements() + self.length() as usize * stride);
            if descriptor.is_reference_array() {
                for word in (start.align_up(WORD).0..end.0).step_by(WORD) {
                    visit(slot_at(Address(word)));
                }
                return;
            }
            (start - (start - self.elements()) % stride, end, stride, descriptor.element_references)
        };
        while element < end {
            for &offset in offsets {
                if range.contains(&(element + offset as usize)) {
                    visit(slot_at(element + offset as usize));
                }
            }
            element += stride;
        }
    }
}
