//! Shows `mini heap` the marks of the collection that has just ended.

use super::blocks::Blocks;
use super::size_class::BLOCK_SIZE;
use crate::gc::{Marks, Waste};
use crate::object::{Address, ObjectRef};

impl Marks for Blocks {
    #[inline]
    fn object_containing(&self, word: Address) -> Option<ObjectRef> {
        let hit = self.find(word).filter(|hit| hit.mark.is_set())?;
        // SAFETY: the headers have just said that this is a cell.
        unsafe { hit.cell.object() }
    }

    fn for_each_object(&self, visit: &mut dyn FnMut(ObjectRef, Waste)) {
        for block in self.starts() {
            // A guess may have marked a cell that holds no object.
            // SAFETY: only a block that is in use has cells.
            let objects =
                || self.cells(block, self[block].marks()).filter_map(|cell| unsafe { cell.object() });
            let count = objects().count();
            let (cell_size, _) = self.cell_layout(block);
            let holes = self[block].contents().span() * BLOCK_SIZE - count * cell_size;
            for (index, object) in objects().enumerate() {
                // The first few take the remainder, so that the shares add up.
                let share = holes / count + usize::from(index < holes % count);
                visit(object, Waste { rounding: cell_size - object.size(), holes: share });
            }
        }
    }
}
