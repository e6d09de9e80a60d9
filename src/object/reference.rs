//! A reference to an object, and how to find the references inside it.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use super::layout::{DESCRIPTOR_OFFSET, ELEMENTS_OFFSET, HASH_OFFSET, LENGTH_OFFSET, MONITOR_OFFSET, WORD};
use super::{Address, Role, Slot, TypeDescriptor};

/// The address of an object. `Option<ObjectRef>` is a nullable reference as compiled code passes it.
///
/// It is not a root: it goes stale at the thread's next safe point, where the object may move.
/// So outside the collectors, whatever gives one is `unsafe`, and safe code has an [`super::Object`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ObjectRef(NonZeroUsize);

impl ObjectRef {
    /// # Safety
    /// An object starts at `address`, and stays there for as long as the result is used.
    #[inline]
    pub unsafe fn at(address: Address) -> ObjectRef {
        // SAFETY: no object starts at null.
        ObjectRef(unsafe { NonZeroUsize::new_unchecked(address.0) })
    }

    #[inline]
    pub fn address(self) -> Address {
        Address(self.0.get())
    }

    #[inline]
    pub fn descriptor(self) -> &'static TypeDescriptor {
        // SAFETY: every object's header points at a descriptor, and descriptors are never freed.
        unsafe { &*((self.address() + DESCRIPTOR_OFFSET).load_word() as *const TypeDescriptor) }
    }

    #[inline]
    pub fn is_filler(self) -> bool {
        self.descriptor().role == Role::Filler
    }

    /// The number of elements; zero for what is neither an array nor a string.
    #[inline]
    pub fn length(self) -> u32 {
        if !self.descriptor().has_elements() {
            return 0;
        }
        // SAFETY: an object with elements has a length, which never changes.
        unsafe { (self.address() + LENGTH_OFFSET).as_ptr::<u32>().read() }
    }

    /// The size in bytes, header included: a whole number of words.
    #[inline]
    pub fn size(self) -> usize {
        let descriptor = self.descriptor();
        if descriptor.has_elements() {
            descriptor.size_with(self.length())
        } else {
            descriptor.base_size as usize
        }
    }

    /// The address of an array's or string's first element.
    #[inline]
    pub fn elements(self) -> Address {
        self.address() + ELEMENTS_OFFSET
    }

    /// The header's hash code.
    #[inline]
    pub fn hash_word(&self) -> &AtomicU32 {
        // SAFETY: an aligned part of the header, which is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr((self.address() + HASH_OFFSET).as_ptr()) }
    }

    /// The header's monitor number.
    #[inline]
    pub fn monitor_word(&self) -> &AtomicU32 {
        // SAFETY: an aligned part of the header, which is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr((self.address() + MONITOR_OFFSET).as_ptr()) }
    }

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
        let mut visit = |address| visit(unsafe { Slot::at(address) });
        let (mut element, end, stride, offsets) = if descriptor.element_references.is_empty() {
            (self.address(), self.address() + WORD, WORD, descriptor.references)
        } else {
            let stride = descriptor.element_size as usize;
            let start = range.start.max(self.elements());
            let end = range.end.min(self.elements() + self.length() as usize * stride);
            if descriptor.is_reference_array() {
                return (start.align_up(WORD).0..end.0).step_by(WORD).for_each(|word| visit(Address(word)));
            }
            (start - (start - self.elements()) % stride, end, stride, descriptor.element_references)
        };
        while element < end {
            for &offset in offsets {
                if range.contains(&(element + offset as usize)) {
                    visit(element + offset as usize);
                }
            }
            element += stride;
        }
    }
}

impl fmt::Debug for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.address().fmt(formatter)
    }
}
