//! Blocks and the sweep, on a bare heap whose marks the tests set by hand.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::gc::boehm::blocks::Block;
use crate::gc::boehm::cell::Cell;
use crate::gc::boehm::heap::Heap;
use crate::gc::boehm::mark::MarkStack;
use crate::gc::boehm::mark_phase::MarkPhase;
use crate::gc::boehm::pacing;
use crate::gc::boehm::size_class::{BLOCK_SIZE, Kind, SizeClass};
use crate::gc::boehm::sweep::{Survivors, Sweeper};
use crate::gc::harness::{NODE, slot_of};
use crate::object::{NewObject, ObjectRef};

struct Space {
    heap: Heap,
    sweeper: Sweeper,
}

fn class_of(size: usize) -> SizeClass {
    SizeClass::of(Kind::Typed, size).unwrap()
}

impl Space {
    fn of(blocks: usize) -> Space {
        let mut heap = Heap::new(blocks * BLOCK_SIZE).unwrap();
        heap.grow(blocks);
        Space { heap, sweeper: Sweeper::new(false) }
    }

    fn take(&mut self, class: SizeClass) -> Option<Cell> {
        let Space { heap, sweeper } = self;
        (sweeper.sweep_for(heap, class) || sweeper.add_block(heap, class)).then(|| sweeper.pop(class))?
    }

    fn take_all(&mut self, class: SizeClass) -> Vec<Cell> {
        std::iter::from_fn(|| self.take(class)).collect()
    }

    /// A full collection in which just `survivors` are marked.
    fn collect<'a>(&mut self, survivors: impl IntoIterator<Item = &'a Cell>) {
        self.sweeper.clear_marks(&mut self.heap);
        survivors.into_iter().for_each(|cell| self.heap.blocks.find(cell.address()).unwrap().mark.set());
        self.sweep();
    }

    fn sweep(&mut self) -> Survivors {
        // SAFETY: these tests finish their marking, and use no unmarked object afterwards.
        unsafe { self.sweeper.start(&mut self.heap) }
    }
}

#[test]
fn every_byte_of_a_block_leads_to_its_own_cell() {
    for class in (24..2048).step_by(16).map(class_of) {
        let mut space = Space::of(1);
        let cells = space.take_all(class);
        for offset in 0..BLOCK_SIZE + 1 {
            let found = space.heap.blocks.find(cells[0].address() + offset).map(|hit| hit.cell);
            assert_eq!(found, cells.get(offset / class.cell_size()).copied());
        }
    }
}

#[test]
fn the_sweep_frees_empty_blocks_skips_nearly_full_ones_and_queues_the_rest() {
    let (mut space, class) = (Space::of(4), class_of(24));
    let cells = space.take_all(class);
    let marked_in_block = [0, 113, 112, 1];
    space.collect(cells.chunks(128).zip(marked_in_block).flat_map(|(block, marked)| &block[..marked]));

    assert_eq!((space.heap.free_blocks.count(), space.sweeper.free_cells().count()), (1, 0));
    assert!(space.sweeper.sweep_for(&mut space.heap, class));
    assert_eq!(space.sweeper.free_cells().count(), 127, "one block is swept at a time");
    assert_eq!(space.take_all(class).len(), 127 + 16 + 128);
}

#[test]
fn no_collection_cures_fragmentation() {
    let mut space = Space::of(64);
    let cells = space.take_all(class_of(24));
    for _ in 0..3 {
        space.collect(cells.iter().step_by(128));
        assert!(space.take(class_of(100)).is_none(), "under 1% is alive, but in every block");
    }
    space.collect(cells.iter().step_by(256));
    assert_eq!(space.heap.free_blocks.count(), 32);
    assert!(space.heap.take_large(Kind::Typed, 2).is_none(), "no two free blocks are neighbours");
    space.collect([]);
    assert!(space.heap.take_large(Kind::Typed, 64).is_some());
}

#[test]
fn blocks_go_back_to_the_system_after_more_than_six_idle_collections() {
    let mut space = Space::of(100);
    let cell = space.heap.take_large(Kind::PointerFree, 100).unwrap().cell;
    // SAFETY: the second word of the cell just taken.
    unsafe { (cell.address() + 8).store_word(7) };
    let resident_after_collecting = |_| {
        space.collect([]);
        space.heap.resident_bytes() / BLOCK_SIZE
    };
    assert!((0..8).map(resident_after_collecting).eq([100, 100, 100, 100, 100, 100, 100, 0]));
    // SAFETY: pages that have been given back stay mapped.
    assert_eq!(unsafe { (cell.address() + 8).load_word() }, 0);
    assert!(space.heap.take_large(Kind::PointerFree, 100).unwrap().is_zeroed);
}

#[test]
fn growth_is_a_third_of_the_heap_and_the_request_between_64k_and_8m() {
    let growth = |blocks, request| pacing::growth(&Space::of(blocks).heap, request);
    assert_eq!([growth(0, 1), growth(300, 1), growth(30_000, 1), growth(300, 3000)], [16, 101, 2048, 3000]);
}

#[test]
fn a_large_object_avoids_blacklisted_pages_unless_it_is_too_long_to() {
    let mut heap = Heap::new(1 << 20).unwrap();
    heap.grow(30);
    let start = heap.blocks.address(heap.blocks.starts().next().unwrap());
    heap.blacklist.add(start + 2 * BLOCK_SIZE);
    heap.blacklist.add(start + 15 * BLOCK_SIZE);
    let mut place = |length| {
        heap.take_large(Kind::Typed, length).map(|grant| (grant.cell.address() - start) / BLOCK_SIZE)
    };
    assert_eq!([place(3), place(15), place(17)], [Some(3), None, Some(6)]);
}

/// A complete binary tree of nodes, with the root first.
fn tree(space: &mut Space, count: usize) -> Vec<ObjectRef> {
    let new = NewObject { descriptor: &NODE, length: 0 };
    // SAFETY: a typed cell comes zeroed from the sweep, and its class has room for a node.
    let make = |_| unsafe { new.initialize(space.take(class_of(new.size())).unwrap().address()) };
    let nodes: Vec<ObjectRef> = (0..count).map(make).collect();
    (1..count).for_each(|child| slot_of(nodes[(child - 1) / 2], child % 2).store(Some(nodes[child])));
    nodes
}

#[test]
fn marking_recovers_from_a_mark_stack_that_could_not_grow() {
    let (mut space, mut marking) = (Space::of(100), MarkPhase::new(1, 256).unwrap());
    let nodes = tree(&mut space, 5000);
    let mut marker = marking.marker(&space.heap);
    marker.mark(nodes[0].address());
    marker.step();
    marker.stack.move_to(&mut MarkStack::new().unwrap(), usize::MAX);
    marker.stack.overflowed = true;
    marking.finish(&space.heap);
    assert_eq!(space.sweep().scanned, 5000 * 48);
}

#[test]
fn a_step_scans_17_typed_objects_if_each_counts_as_256_bytes() {
    let mut space = Space::of(100);
    let mut marking = MarkPhase::new(1, 256).unwrap();
    let nodes = tree(&mut space, 1700);
    marking.marker(&space.heap).mark(nodes[0].address());
    assert_eq!((0..).take_while(|_| marking.step(&space.heap)).count(), 100);
}

#[test]
fn a_block_of_32_or_64_byte_cells_is_rescanned_at_once_and_word_by_word() {
    let outcome_for = |size| {
        let mut space = Space::of(2);
        let holder = space.take(class_of(size)).unwrap().address();
        let target = space.take(SizeClass::of(Kind::PointerFree, 24).unwrap()).unwrap().address();
        // SAFETY: the third word of the cell just taken.
        unsafe { (holder + 16).store_word(target.0) };
        let blocks = &space.heap.blocks;
        blocks.find(holder).unwrap().mark.set();
        let mut marking = MarkPhase::new(1, 256).unwrap();
        let mut marker = marking.marker(&space.heap);
        marker.rescan(Block::FIRST);
        (blocks.find(target).unwrap().mark.is_set(), marker.stack.len())
    };
    assert_eq!([24, 40, 56].map(outcome_for), [(true, 0), (false, 1), (true, 0)]);
}

#[test]
fn several_markers_mark_exactly_what_is_reachable() {
    let (mut space, mut marking) = (Space::of(1000), MarkPhase::new(4, 0).unwrap());
    let nodes = tree(&mut space, (1 << 16) - 1);
    for (root, reachable) in [(0, (1 << 16) - 1), (1, (1 << 15) - 1), (3, (1 << 14) - 1)] {
        space.sweeper.clear_marks(&mut space.heap);
        marking.marker(&space.heap).mark(nodes[root].address());
        marking.finish(&space.heap);
        let marked = space.heap.blocks.starts().map(|block| space.heap.blocks[block].marks().count_ones());
        assert_eq!(marked.sum::<u32>(), reachable);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Each step takes `length` blocks, and then collects with the objects in `keep` surviving.
    #[test]
    fn runs_never_overlap_and_no_block_is_lost(steps in prop::collection::vec((1..40usize, any::<Option<u64>>()), 1..80)) {
        let mut space = Space::of(300);
        let mut live: Vec<(Cell, usize)> = Vec::new();
        for (length, keep) in steps {
            live.extend(space.heap.take_large(Kind::Typed, length).map(|grant| (grant.cell, length)));
            if let Some(keep) = keep {
                let mut survives = (0..64).cycle().map(|bit| keep >> bit & 1 == 1);
                live.retain(|_| survives.next().unwrap());
                space.collect(live.iter().map(|(cell, _)| cell));
            }
            prop_assert_eq!(space.heap.used_bytes(), live.iter().map(|(_, length)| length * BLOCK_SIZE).sum::<usize>());
            for &(cell, length) in &live {
                let owner = |block| space.heap.blocks.find(cell.address() + block * BLOCK_SIZE).map(|hit| hit.cell);
                prop_assert!((0..length).all(|block| owner(block) == Some(cell)));
            }
        }
        space.collect([]);
        prop_assert!(space.heap.take_large(Kind::Typed, 300).is_some());
    }
}
