//! Blocks and the sweep, on a bare heap whose marks the tests set by hand.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::gc::boehm::cell::Cell;
use crate::gc::boehm::heap::Heap;
use crate::gc::boehm::mark::MarkStack;
use crate::gc::boehm::mark_phase::MarkPhase;
use crate::gc::boehm::pacing::Pacer;
use crate::gc::boehm::settings::Settings;
use crate::gc::boehm::size_class::{BLOCK_SIZE, Kind, SizeClass};
use crate::gc::harness::{NODE, slot_of};
use crate::object::{NewObject, ObjectRef};

fn heap_of(blocks: usize) -> Heap {
    let mut heap = Heap::new(blocks * BLOCK_SIZE, false).unwrap();
    heap.grow(blocks);
    heap
}

fn class_of(size: usize) -> SizeClass {
    SizeClass::of(Kind::Typed, size).unwrap()
}

fn take(heap: &mut Heap, class: SizeClass) -> Option<Cell> {
    (heap.continue_sweep(class) || heap.add_block(class)).then(|| heap.free_lists[class.index()].pop())?
}

fn take_all(heap: &mut Heap, class: SizeClass) -> Vec<Cell> {
    std::iter::from_fn(|| take(heap, class)).collect()
}

/// A full collection in which just `survivors` are marked.
fn collect<'a>(heap: &mut Heap, survivors: impl IntoIterator<Item = &'a Cell>) {
    heap.finish_sweep_and_clear_marks();
    survivors.into_iter().for_each(|cell| heap.blocks.find(cell.address()).unwrap().mark.set());
    heap.start_sweep();
}

#[test]
fn every_byte_of_a_block_leads_to_its_own_cell() {
    for class in (24..2048).step_by(16).map(class_of) {
        let mut heap = heap_of(1);
        let cells = take_all(&mut heap, class);
        for offset in 0..BLOCK_SIZE + 1 {
            let found = heap.blocks.find(cells[0].address() + offset).map(|hit| hit.cell);
            assert_eq!(found, cells.get(offset / class.cell_size()).copied());
        }
    }
}

#[test]
fn the_sweep_frees_empty_blocks_skips_nearly_full_ones_and_queues_the_rest() {
    let (mut heap, class) = (heap_of(4), class_of(24));
    let cells = take_all(&mut heap, class);
    let marked_in_block = [0, 113, 112, 1];
    collect(&mut heap, cells.chunks(128).zip(marked_in_block).flat_map(|(block, marked)| &block[..marked]));

    let free_cells = |heap: &Heap| heap.free_lists[class.index()].cells().count();
    assert_eq!((heap.free_blocks.count(), free_cells(&heap)), (1, 0));
    assert!(heap.continue_sweep(class));
    assert_eq!(free_cells(&heap), 127, "one block is swept at a time");
    assert_eq!(take_all(&mut heap, class).len(), 127 + 16 + 128);
}

#[test]
fn no_collection_cures_fragmentation() {
    let mut heap = heap_of(64);
    let cells = take_all(&mut heap, class_of(24));
    for _ in 0..3 {
        collect(&mut heap, cells.iter().step_by(128));
        assert!(take(&mut heap, class_of(100)).is_none(), "under 1% is alive, but in every block");
    }
    collect(&mut heap, cells.iter().step_by(256));
    assert_eq!(heap.free_blocks.count(), 32);
    assert!(heap.take_large(Kind::Typed, 2).is_none(), "no two free blocks are neighbours");
    collect(&mut heap, []);
    assert!(heap.take_large(Kind::Typed, 64).is_some());
}

#[test]
fn blocks_go_back_to_the_system_after_six_idle_collections() {
    let mut heap = heap_of(100);
    let cell = heap.take_large(Kind::PointerFree, 100).unwrap().cell;
    // SAFETY: the second word of the cell just taken.
    unsafe { (cell.address() + 8).store_word(7) };
    let resident_after_collecting = |_| {
        collect(&mut heap, []);
        heap.resident_bytes() / BLOCK_SIZE
    };
    assert!((0..7).map(resident_after_collecting).eq([100, 100, 100, 100, 100, 100, 0]));
    // SAFETY: pages that have been given back stay mapped.
    assert_eq!(unsafe { (cell.address() + 8).load_word() }, 0);
    assert!(heap.take_large(Kind::PointerFree, 100).unwrap().is_zeroed);
}

#[test]
fn growth_is_a_third_of_the_heap_and_the_request_between_64k_and_8m() {
    let defaults = Settings::read(&mut crate::gc::Settings::parse("boehm", "").unwrap()).unwrap();
    let mut pacer = Pacer::new(defaults);
    let mut growth = |blocks, request| pacer.plan_growth(&heap_of(blocks), request);
    assert_eq!([growth(0, 1), growth(300, 1), growth(30_000, 1), growth(300, 3000)], [16, 101, 2048, 3000]);
    assert!(!pacer.should_collect());
    pacer.plan_growth(&heap_of(0), 5000);
    assert!(pacer.should_collect(), "the heap has outgrown what the blacklist covers");
}

#[test]
fn a_large_object_avoids_blacklisted_pages_unless_it_is_too_long_to() {
    let mut heap = Heap::new(1 << 20, false).unwrap();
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
fn tree(heap: &mut Heap, count: usize) -> Vec<ObjectRef> {
    let new = NewObject { descriptor: &NODE, length: 0 };
    // SAFETY: a typed cell comes zeroed from the sweep, and its class has room for a node.
    let make = |_| unsafe { new.initialize(take(heap, class_of(new.size())).unwrap().address()) };
    let nodes: Vec<ObjectRef> = (0..count).map(make).collect();
    (1..count).for_each(|child| slot_of(nodes[(child - 1) / 2], child % 2).store(Some(nodes[child])));
    nodes
}

#[test]
fn marking_recovers_from_a_mark_stack_that_could_not_grow() {
    let (mut heap, mut marking) = (heap_of(100), MarkPhase::new(1).unwrap());
    let nodes = tree(&mut heap, 5000);
    let mut marker = marking.marker(&heap);
    marker.mark(nodes[0].address());
    marker.step();
    marker.stack.move_to(&mut MarkStack::new().unwrap(), usize::MAX);
    marker.stack.overflowed = true;
    marking.finish(&heap);
    assert_eq!(heap.start_sweep().scanned, 5000 * 48);
}

#[test]
fn several_markers_mark_exactly_what_is_reachable() {
    let (mut heap, mut marking) = (heap_of(1000), MarkPhase::new(4).unwrap());
    let nodes = tree(&mut heap, (1 << 16) - 1);
    for (root, reachable) in [(0, (1 << 16) - 1), (1, (1 << 15) - 1), (3, (1 << 14) - 1)] {
        heap.finish_sweep_and_clear_marks();
        marking.marker(&heap).mark(nodes[root].address());
        marking.finish(&heap);
        let marked = heap.blocks.starts().map(|block| heap.blocks[block].marks().count_ones());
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
        let mut heap = heap_of(300);
        let mut live: Vec<(Cell, usize)> = Vec::new();
        for (length, keep) in steps {
            live.extend(heap.take_large(Kind::Typed, length).map(|grant| (grant.cell, length)));
            if let Some(keep) = keep {
                let mut survives = (0..64).cycle().map(|bit| keep >> bit & 1 == 1);
                live.retain(|_| survives.next().unwrap());
                collect(&mut heap, live.iter().map(|(cell, _)| cell));
            }
            prop_assert_eq!(heap.used_bytes(), live.iter().map(|(_, length)| length * BLOCK_SIZE).sum::<usize>());
            for &(cell, length) in &live {
                let owner = |block| heap.blocks.find(cell.address() + block * BLOCK_SIZE).map(|hit| hit.cell);
                prop_assert!((0..length).all(|block| owner(block) == Some(cell)));
            }
        }
        collect(&mut heap, []);
        prop_assert!(heap.take_large(Kind::Typed, 300).is_some());
    }
}
