//! Offsets and sizes, in bytes. They match .NET's, so two 8-byte fields make a 32-byte object.
//!
//! ```text
//!          0            8      12        16       24
//! class    | descriptor | hash | monitor | fields ...
//! array    | descriptor | hash | monitor | length | elements ...
//! ```

/// The size of a reference, and the alignment of every object.
pub const WORD: usize = 8;

/// Where an object points at its [`super::TypeDescriptor`].
pub const DESCRIPTOR_OFFSET: usize = 0;
/// A `u32` whose low 31 bits are a hash code, or 0 until one is asked for. It moves with the object.
pub const HASH_OFFSET: usize = 8;
/// The remaining bit of that word: `GC.SuppressFinalize` has been called.
pub const FINALIZER_SUPPRESSED: u32 = 1 << 31;
/// A `u32` that names the object's monitor, or 0 until it is first locked.
pub const MONITOR_OFFSET: usize = 12;
/// Where the fields of a class start.
pub const HEADER_SIZE: usize = 16;
/// The `u32` length of an array or string.
pub const LENGTH_OFFSET: usize = 16;
/// Where the elements of an array or string start.
pub const ELEMENTS_OFFSET: usize = 24;
/// No object is smaller, even one without fields.
pub const MIN_OBJECT_SIZE: usize = 24;

/// The most elements in an array, as in .NET.
pub const MAX_ARRAY_LENGTH: u32 = 0x7FFF_FFC7;
/// The most UTF-16 units in a string, as in .NET.
pub const MAX_STRING_LENGTH: u32 = 0x3FFF_FFDF;

/// Rounds a size up to whole words.
#[inline]
pub const fn align_to_word(bytes: usize) -> usize {
    (bytes + WORD - 1) & !(WORD - 1)
}
