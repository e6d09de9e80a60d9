use super::*;

static PAIR: TypeDescriptor = TypeDescriptor::fixed(0, "Pair", Role::Class, 36, &[16, 24], &["A", "B"]);
static BYTES: TypeDescriptor = TypeDescriptor::sequence(1, "byte[]", Role::Array, 1, &[], &[]);
static OBJECTS: TypeDescriptor = TypeDescriptor::sequence(2, "object[]", Role::Array, 8, &[0], &[""]);
static ENTRIES: TypeDescriptor =
    TypeDescriptor::sequence(3, "Entry[]", Role::Array, 24, &[0, 16], &["K", "V"]);

fn object(descriptor: &'static TypeDescriptor, length: u32) -> ObjectRef {
    let new = NewObject { descriptor, length };
    let memory = vec![0usize; new.size() / 8].leak();
    // SAFETY: the memory is zeroed, of the right size, and never freed.
    unsafe { new.initialize(Address::of(memory.as_mut_ptr())) }
}

#[test]
fn sizes_are_whole_words() {
    assert_eq!(object(&PAIR, 0).size(), 40);
    assert_eq!([0, 1, 8, 9].map(|length| object(&BYTES, length).size()), [24, 32, 32, 40]);
    assert_eq!(TypeDescriptor::fixed(0, "Empty", Role::Class, 16, &[], &[]).base_size, 24);
}

#[test]
fn every_range_yields_exactly_the_slots_inside_it() {
    let cases =
        [(&PAIR, 0, vec![16, 24]), (&OBJECTS, 3, vec![24, 32, 40]), (&ENTRIES, 2, vec![24, 40, 48, 64])];
    for (descriptor, length, offsets) in cases {
        let object = object(descriptor, length);
        let mut all = Vec::new();
        object.for_each_slot(|slot| all.push(slot.address()));
        assert_eq!(all.iter().map(|&slot| slot - object.address()).collect::<Vec<_>>(), offsets);

        let bounds = (0..12).map(|word| object.address() - 8 + word * 8);
        for range in bounds.clone().flat_map(|start| bounds.clone().map(move |end| start..end)) {
            let mut found = Vec::new();
            object.for_each_slot_in(range.clone(), |slot| found.push(slot.address()));
            assert_eq!(found, all.iter().copied().filter(|slot| range.contains(slot)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_gap_of_any_size_can_be_walked() {
    for words in 0..8 {
        let mut memory = vec![usize::MAX; words];
        let mut next = Address::of(memory.as_mut_ptr());
        let end = next + words * 8;
        // SAFETY: the vector is the gap.
        unsafe { fill_gap(next..end) };
        while next < end {
            // SAFETY: the gap is covered with fillers, and `next` follows their sizes.
            let filler = unsafe { ObjectRef::at(next) };
            assert!(filler.is_filler());
            next += filler.size();
        }
        assert_eq!(next, end);
    }
}

#[test]
fn the_hash_code_and_the_suppression_of_a_finalizer_leave_each_other_alone() {
    let object = object(&PAIR, 0);
    object.suppress_finalizer();
    assert_eq!(object.hash_code_or(|| 7), 7);
    assert_eq!([object.take_suppression(), object.take_suppression()], [true, false]);
    assert_eq!(object.hash_code_or(|| 8), 7);
}
