//! What the runtime knows about a type: its size, and where its references are.

use std::mem::offset_of;

use super::layout::{ELEMENTS_OFFSET, MIN_OBJECT_SIZE, WORD, align_to_word};

/// Why objects of a type exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Role {
    Class,
    Array,
    String,
    Box,
    Closure,
    Delegate,
    /// Not an object, but a gap dressed as one so that a walk of the heap can step over it.
    Filler,
}

/// The first word of every object points at one of these. They are never freed.
#[derive(Debug)]
#[repr(C)]
pub struct TypeDescriptor {
    /// Indexes the compiled program's tables for dispatch and casts.
    pub id: u32,
    /// The size without elements, header included, in whole words.
    pub base_size: u32,
    /// Zero unless this is an array or a string.
    pub element_size: u32,
    pub role: Role,
    /// Ascending offsets of the reference fields, from the start of the object.
    pub references: &'static [u32],
    /// Ascending offsets of the references within one element.
    pub element_references: &'static [u32],
    pub name: &'static str,
    /// A name such as `Node.Next` for each of `references`; or in an array, one such as `Key` for each
    /// of `element_references` (empty when the element is itself the reference).
    pub reference_names: &'static [&'static str],
}

impl TypeDescriptor {
    // Where compiled code finds the fields that it reads.
    pub const ID_OFFSET: usize = offset_of!(TypeDescriptor, id);
    pub const BASE_SIZE_OFFSET: usize = offset_of!(TypeDescriptor, base_size);
    pub const ELEMENT_SIZE_OFFSET: usize = offset_of!(TypeDescriptor, element_size);
    /// The id of the runtime's own types, which a program never sees.
    pub const NO_ID: u32 = u32::MAX;

    /// A type of fixed size. `size` includes the header, and is rounded up here.
    pub const fn fixed(
        id: u32,
        name: &'static str,
        role: Role,
        size: usize,
        references: &'static [u32],
        reference_names: &'static [&'static str],
    ) -> TypeDescriptor {
        let base_size = if size < MIN_OBJECT_SIZE { MIN_OBJECT_SIZE } else { align_to_word(size) } as u32;
        let (element_size, element_references) = (0, &[]);
        TypeDescriptor {
            id,
            base_size,
            element_size,
            role,
            references,
            element_references,
            name,
            reference_names,
        }
    }

    /// An array or string type.
    pub const fn sequence(
        id: u32,
        name: &'static str,
        role: Role,
        element_size: u32,
        element_references: &'static [u32],
        reference_names: &'static [&'static str],
    ) -> TypeDescriptor {
        let (base_size, references) = (ELEMENTS_OFFSET as u32, &[]);
        TypeDescriptor {
            id,
            base_size,
            element_size,
            role,
            references,
            element_references,
            name,
            reference_names,
        }
    }

    #[inline]
    pub fn has_elements(&self) -> bool {
        self.element_size != 0
    }

    #[inline]
    pub fn has_references(&self) -> bool {
        !self.references.is_empty() || !self.element_references.is_empty()
    }

    /// Whether this is an array in which every word is a reference.
    #[inline]
    pub fn is_reference_array(&self) -> bool {
        self.element_size as usize == WORD && !self.element_references.is_empty()
    }

    /// The name of the reference at `offset` from an object's start, and in an array its element.
    pub fn reference_at(&self, offset: usize) -> (&'static str, Option<usize>) {
        let (offsets, offset, element) = match self.element_size as usize {
            0 => (self.references, offset, None),
            stride => {
                let offset = offset - ELEMENTS_OFFSET;
                (self.element_references, offset % stride, Some(offset / stride))
            }
        };
        let index = offsets.iter().position(|&candidate| candidate as usize == offset);
        (index.and_then(|index| self.reference_names.get(index)).copied().unwrap_or_default(), element)
    }

    /// The size of an instance with `length` elements, in whole words.
    #[inline]
    pub fn size_with(&self, length: u32) -> usize {
        align_to_word(self.base_size as usize + self.element_size as usize * length as usize)
    }
}
