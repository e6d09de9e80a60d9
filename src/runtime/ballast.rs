//! `--ballast`: a live heap that stands for the rest of a game. Every full collection must trace it.

use crate::events::{Reason, ThreadRole};
use crate::gc::{Heap, OutOfMemory};
use crate::object::layout::{HEADER_SIZE, WORD};
use crate::object::{NewObject, ObjectRef, Role, Slot, TypeDescriptor};
use crate::threads::{Mutator, Root};

const NODE_SIZE: usize = 64;
const CHILD_OFFSETS: [u32; 2] = [HEADER_SIZE as u32, (HEADER_SIZE + WORD) as u32];

static NODE: TypeDescriptor = TypeDescriptor::fixed(
    TypeDescriptor::NO_ID,
    "Ballast",
    Role::Class,
    NODE_SIZE,
    &CHILD_OFFSETS,
    &["Ballast.Left", "Ballast.Right"],
);

/// Builds a balanced tree of `bytes`, and ages it as loading a level would.
pub(super) fn build(heap: &Heap, bytes: usize) -> Result<Root, OutOfMemory> {
    if bytes > heap.context().max_heap {
        return Err(OutOfMemory);
    }
    let thread = Mutator::new(&heap.context().world, ThreadRole::Main);
    heap.with_thread(&thread, || {
        let nodes = bytes.div_ceil(NODE_SIZE);
        let path: Vec<Root> = (0..=nodes.ilog2()).map(|_| thread.root(None)).collect();
        // SAFETY: the reference goes straight into a root.
        let tree = thread.root(unsafe { grow(heap, &thread, nodes, &path) }?);
        let oldest = heap.max_generation();
        (0..oldest.max(1)).for_each(|_| heap.collect(&thread, oldest, Reason::Induced));
        Ok(tree)
    })
}

/// `path` has a root for each level, because a node may move while its children are being made.
///
/// # Safety
/// The result is not used after the thread's next safe point.
unsafe fn grow(
    heap: &Heap,
    thread: &Mutator,
    nodes: usize,
    path: &[Root],
) -> Result<Option<ObjectRef>, OutOfMemory> {
    if nodes == 0 {
        return Ok(None);
    }
    // SAFETY: each reference is rooted, stored or returned before the next safe point. `node` is of this
    // heap, and its descriptor lists a reference at each offset.
    unsafe {
        path[0].set(Some(heap.allocate_unstressed(thread, NewObject { descriptor: &NODE, length: 0 })?));
        for (offset, share) in CHILD_OFFSETS.into_iter().zip([nodes / 2, (nodes - 1) / 2]) {
            let child = grow(heap, thread, share, &path[1..])?;
            let node = path[0].load().expect("the node was rooted above");
            heap.store(thread, Slot::at(node.address() + offset as usize), child);
        }
        Ok(path[0].load())
    }
}
