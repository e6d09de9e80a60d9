//! A reference to an object, and what its header says.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::layout::{
    DESCRIPTOR_OFFSET, ELEMENTS_OFFSET, FINALIZER_SUPPRESSED, HASH_OFFSET, LENGTH_OFFSET, MONITOR_OFFSET,
};
use super::{Address, Role, TypeDescriptor};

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

    /// The part of the header that has the hash code.
    #[inline]
    pub fn hash_word(&self) -> &AtomicU32 {
        // SAFETY: an aligned part of the header, which is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr((self.address() + HASH_OFFSET).as_ptr()) }
    }

    /// The hash code. An object that has none yet gets the low 31 bits of `draw`, which are not all zero.
    #[inline]
    pub fn hash_code_or(self, draw: impl Fn() -> u32) -> u32 {
        let code_in = |word: u32| word & !FINALIZER_SUPPRESSED;
        let give_one = |word: u32| (code_in(word) == 0).then(|| word | code_in(draw()));
        // If another thread gets there first, its number stands.
        _ = self.hash_word().fetch_update(Relaxed, Relaxed, give_one);
        code_in(self.hash_word().load(Relaxed))
    }

    pub fn suppress_finalizer(self) {
        self.hash_word().fetch_or(FINALIZER_SUPPRESSED, Relaxed);
    }

    pub fn is_finalizer_suppressed(self) -> bool {
        self.hash_word().load(Relaxed) & FINALIZER_SUPPRESSED != 0
    }

    /// Whether the finalizer was suppressed. Afterwards it is not, so one call cancels one registration.
    #[inline]
    pub fn take_suppression(self) -> bool {
        let clear = |word: u32| (word & FINALIZER_SUPPRESSED != 0).then_some(word & !FINALIZER_SUPPRESSED);
        self.hash_word().fetch_update(Relaxed, Relaxed, clear).is_ok()
    }

    /// The header's monitor number.
    #[inline]
    pub fn monitor_word(&self) -> &AtomicU32 {
        // SAFETY: an aligned part of the header, which is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr((self.address() + MONITOR_OFFSET).as_ptr()) }
    }
}

impl fmt::Debug for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.address().fmt(formatter)
    }
}
