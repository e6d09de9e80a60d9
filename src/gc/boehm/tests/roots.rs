//! What keeps an object alive, and what does not.

use super::*;
use crate::gc::boehm::size_class::BLOCK_SIZE;
use crate::gc::harness::{BYTES, ENTRIES, OBJECTS, slot_of, value_of};
use crate::object::{Address, Role, TypeDescriptor};
use crate::threads::{ProgramLayout, Sabotage, StaticLayout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// An object that nothing refers to, and its address inverted so that it is no root.
fn garbage(harness: &Harness, descriptor: &'static TypeDescriptor, length: u32) -> (Watch, usize) {
    elsewhere(harness, |thread| {
        let object = thread.allocate(descriptor, length);
        (Watch::new(thread, object), !object.address().0)
    })
}

/// Collects while a mere number on the stack equals `!inverted + offset`.
fn collect_with_stack_word(harness: &Harness, inverted: usize, offset: usize) {
    here(harness, |thread| {
        let word = black_box([!inverted + offset]);
        thread.collect_all();
        black_box(&word);
    });
}

#[test]
fn a_planted_stack_word_retains_garbage_from_anywhere_inside_it_or_just_past_its_end() {
    for (length, offset) in [(8, 0), (8, 13), (8, 32), (100_000, 0), (100_000, 77_777), (8192 - 24, 8192)] {
        let harness = Harness::new("boehm");
        let (watch, inverted) = garbage(&harness, &BYTES, length);
        collect_with_stack_word(&harness, inverted, offset);
        assert!(watch.is_alive(&harness), "{length} bytes, at {offset}");
        collect_fully(&harness);
        assert!(!watch.is_alive(&harness), "{length} bytes, at {offset}");
    }
}

#[test]
fn a_small_number_stored_over_half_of_a_stale_pointer_retains_nothing() {
    for number in [0, 19, 999_999_999, 2.0f32.to_bits(), u32::MAX] {
        let harness = Harness::new("boehm");
        let (watch, inverted) = garbage(&harness, &LEAF, 0);
        let lower_half = !inverted as u32;
        assert_eq!(lower_half, 0x5000_0000, "the heap must not start wherever the system likes");
        collect_with_stack_word(&harness, inverted + lower_half as usize, number as usize);
        assert!(!watch.is_alive(&harness), "{number}");
    }
}

#[test]
fn without_the_stack_roots_a_live_object_is_lost() {
    let harness = Harness::with("boehm", Options { sabotage: Some(Sabotage::Roots), ..Options::default() });
    let (_, inverted) = garbage(&harness, &LEAF, 0);
    let damage = damage_from(|| collect_with_stack_word(&harness, inverted, 0));
    assert!(
        damage.ends_with("a `Leaf`, but the collector has not marked it, and is about to free it"),
        "{damage}"
    );
}

#[test]
fn a_number_in_a_static_field_retains_garbage() {
    static FIELD: AtomicUsize = AtomicUsize::new(0);
    let harness = Harness::new("boehm");
    let statics = StaticLayout { size: 8, references: Vec::new(), ..StaticLayout::default() };
    harness.world.load(ProgramLayout {
        statics_start: Address::of(&FIELD),
        statics,
        ..ProgramLayout::default()
    });
    let (watch, inverted) = garbage(&harness, &LEAF, 0);
    FIELD.store(!inverted, Relaxed);
    collect_fully(&harness);
    assert!(watch.is_alive(&harness));
    FIELD.store(0, Relaxed);
    collect_fully(&harness);
    assert!(!watch.is_alive(&harness));
}

#[test]
fn a_number_in_an_object_retains_garbage_only_if_the_object_is_scanned_conservatively() {
    static NARROW: TypeDescriptor = TypeDescriptor::fixed(8, "Narrow", Role::Class, 64, &[16], &["Field"]);
    static WIDE: TypeDescriptor = TypeDescriptor::fixed(9, "Wide", Role::Class, 512, &[504], &["Field"]);
    for (descriptor, retains) in [(&BYTES, false), (&ENTRIES, false), (&NARROW, false), (&WIDE, true)] {
        let harness = Harness::new("boehm");
        let (watch, inverted) = garbage(&harness, &LEAF, 0);
        let _holder = elsewhere(&harness, |thread| {
            let holder = thread.allocate(descriptor, if descriptor.has_elements() { 8 } else { 0 });
            // SAFETY: in each of these types, the word at 24 is a number.
            unsafe { (holder.address() + 24).store_word(!inverted) };
            thread.root(holder)
        });
        collect_fully(&harness);
        assert_eq!(watch.is_alive(&harness), retains, "{}", descriptor.name);
    }
}

#[test]
fn a_stack_word_may_revive_a_dead_object_whose_references_dangle() {
    let harness = unverified("boehm");
    let (neighbour, inverted) = elsewhere(&harness, |thread| {
        let (neighbour, dead) = (thread.root(thread.node(7)), thread.node(0));
        thread.store(dead, 0, Some(thread.allocate(&OBJECTS, 5000)));
        (neighbour, !dead.address().0)
    });
    // The array is freed, but the node's block is only queued for sweeping.
    let after_first = collect_fully(&harness).bytes_after;
    for offset in [0, 48 * 10] {
        collect_with_stack_word(&harness, inverted, offset);
        assert_eq!(harness.collections().pop().unwrap().bytes_after, after_first);
    }
    assert_eq!((after_first, value_of(neighbour.get().unwrap())), (BLOCK_SIZE, 7));
}

#[test]
fn a_page_that_a_false_pointer_hits_gets_no_object_with_references() {
    let harness = Harness::new("boehm");
    let (_, inverted) = garbage(&harness, &LEAF, 0);
    let on_page = |page: usize, descriptor| {
        elsewhere(&harness, |thread| {
            let objects = (0..2000).map(|_| thread.allocate(descriptor, 1));
            objects.filter(|object| (object.address().0 - !inverted) / BLOCK_SIZE == page).count()
        })
    };
    collect_with_stack_word(&harness, inverted, 5 * BLOCK_SIZE);
    assert_eq!(on_page(5, &OBJECTS), 0);
    collect_with_stack_word(&harness, inverted, 5 * BLOCK_SIZE);
    assert!(on_page(5, &BYTES) > 0, "a small pointer-free object may go anywhere");
    for _ in 0..2 {
        collect_fully(&harness);
    }
    assert!(on_page(5, &OBJECTS) > 0, "the page is forgiven after two full collections");
}

#[test]
fn the_verifier_poisons_what_dies() {
    let harness = Harness::new("boehm");
    let (_, inverted) = garbage(&harness, &LEAF, 0);
    collect_fully(&harness);
    // SAFETY: the heap stays mapped for as long as the harness lives.
    assert_eq!(Address(unsafe { Address(!inverted + 24).load_word() }), Address::POISON);
}

#[test]
fn marking_survives_a_list_of_ten_million_nodes() {
    let harness = unverified("boehm:min-trigger=1G");
    let head = elsewhere(&harness, |thread| list(thread, 10_000_000));
    assert_eq!(collect_fully(&harness).bytes_after, 10_000_000usize.div_ceil(85) * BLOCK_SIZE);
    assert_eq!(value_of(slot_of(head.get().unwrap(), 0).load().unwrap()), 9_999_998);
}
