//! How an object is classified: by its size, and by how the marker must scan it.

use crate::object::TypeDescriptor;
use crate::object::layout::WORD;

/// The heap is handed out in blocks of this size, which is also the size of a page.
pub const BLOCK_SIZE: usize = 4096;
/// Every cell is a whole number of these.
pub const GRANULE: usize = 16;
/// C allows a pointer just past the end of an object, and that must not keep the next object
/// alive. So every request grows by one byte, and a 32-byte object takes 48.
pub const EXTRA_BYTE: usize = 1;

/// The largest cell, in granules. A larger request takes whole blocks.
const MAX_GRANULES: usize = BLOCK_SIZE / 2 / GRANULE;
/// Up to here, every number of granules is a class of its own.
const TINY_GRANULES: usize = 24;
/// How much of an object bdwgc's one-word bitmap of references can describe.
pub const BITMAP_BYTES: usize = 62 * WORD;

/// How the marker scans an object. A block holds objects of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Never scanned.
    PointerFree,
    /// Only the references that the descriptor lists are followed.
    Typed,
    /// Every word is taken for a possible pointer: reference arrays, and classes with a reference
    /// too far in for the bitmap.
    Conservative,
}

impl Kind {
    const COUNT: usize = 3;

    #[inline]
    pub fn of(descriptor: &TypeDescriptor) -> Kind {
        let is_beyond_bitmap = |&offset: &u32| offset as usize + WORD >= BITMAP_BYTES;
        let is_wide = descriptor.base_size as usize >= BITMAP_BYTES;
        if !descriptor.has_references() {
            Kind::PointerFree
        } else if descriptor.is_reference_array()
            || (is_wide && descriptor.references.iter().any(is_beyond_bitmap))
        {
            Kind::Conservative
        } else {
            Kind::Typed
        }
    }
}

/// A kind and a cell size. Each class has its own free list and its own blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeClass {
    pub kind: Kind,
    granules: u8,
}

impl SizeClass {
    /// Every [`SizeClass::index`] is below this.
    pub const COUNT: usize = (MAX_GRANULES + 1) * Kind::COUNT;
    /// The tiny classes are those whose index is below this.
    pub const TINY_COUNT: usize = (TINY_GRANULES + 1) * Kind::COUNT;

    /// The class for an object of `size` bytes, or `None` if the object is large.
    #[inline]
    pub fn of(kind: Kind, size: usize) -> Option<SizeClass> {
        let granules = *CELL_GRANULES.get((size + EXTRA_BYTE).div_ceil(GRANULE))?;
        Some(SizeClass { kind, granules })
    }

    #[inline]
    pub fn index(self) -> usize {
        self.granules as usize * Kind::COUNT + self.kind as usize
    }

    #[inline]
    pub fn cell_size(self) -> usize {
        self.granules as usize * GRANULE
    }

    pub fn cells_per_block(self) -> usize {
        BLOCK_SIZE / self.cell_size()
    }
}

/// For each request in granules, the cell that serves it.
static CELL_GRANULES: [u8; MAX_GRANULES + 1] = {
    let mut table = [0; MAX_GRANULES + 1];
    let (mut request, mut cell) = (1, 0);
    while request <= MAX_GRANULES {
        if cell < request {
            cell = if request <= TINY_GRANULES { request } else { shared_cell(request) };
        }
        table[request] = cell as u8;
        request += 1;
    }
    table
};

/// Few classes mean few half-empty blocks. So a class above the tiny ones is an eighth larger than
/// its least request, and is then widened as far as it can be without losing a cell per block.
const fn shared_cell(request: usize) -> usize {
    let wanted = (request + request / 8).next_multiple_of(2);
    let cells_per_block = BLOCK_SIZE / GRANULE / wanted;
    (BLOCK_SIZE / GRANULE / cells_per_block) & !1
}
