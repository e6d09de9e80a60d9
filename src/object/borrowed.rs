//! A reference that the compiler keeps from going stale.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use super::{Address, ObjectRef, TypeDescriptor};

/// An object that stays alive, and where it is, for all of `'h`.
///
/// The lifetime is a borrow of the thread that holds the reference. Whatever may let a collection
/// move the object needs that thread exclusively, so no `Object` is left by then. The raw pointer in
/// the marker keeps it from going to another thread, whose safe points are not this one's.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Object<'h>(ObjectRef, PhantomData<&'h *const ()>);

impl<'h> Object<'h> {
    /// # Safety
    /// The object neither moves nor dies during `'h`.
    #[inline]
    pub unsafe fn new(object: ObjectRef) -> Object<'h> {
        Object(object, PhantomData)
    }

    /// # Safety
    /// The result is not used after `'h`. It may be stored where the collector will find it.
    #[inline]
    pub unsafe fn raw(self) -> ObjectRef {
        self.0
    }

    #[inline]
    pub fn address(self) -> Address {
        self.0.address()
    }

    #[inline]
    pub fn descriptor(self) -> &'static TypeDescriptor {
        self.0.descriptor()
    }

    /// The number of elements; zero for what is neither an array nor a string.
    #[inline]
    pub fn length(self) -> usize {
        self.0.length() as usize
    }

    /// The address of an array's or string's first element.
    #[inline]
    pub fn elements(self) -> Address {
        self.0.elements()
    }

    /// See [`ObjectRef::hash_code_or`].
    #[inline]
    pub fn hash_code_or(self, draw: impl Fn() -> u32) -> u32 {
        self.0.hash_code_or(draw)
    }

    /// The header's monitor number.
    #[inline]
    pub fn monitor_word(&self) -> &AtomicU32 {
        self.0.monitor_word()
    }
}
