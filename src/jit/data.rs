//! The memory that compiled code names by address: type descriptors, string literals, statics, and the
//! tables behind virtual calls and casts.
//!
//! It is laid out before any code is compiled, so that each address is a constant. None of it is ever
//! freed: a background thread may run until the process ends.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::ir::{
    self, FunctionId, HeapType, Program, Selector, SelectorId, StringId, TypeId, TypeSet, TypeSetId,
};
use crate::object::layout::{HEADER_SIZE, WORD};
use crate::object::{Address, NewObject, Role, TypeDescriptor};

pub struct Data {
    pub descriptors: PrimaryMap<TypeId, &'static TypeDescriptor>,
    pub strings: PrimaryMap<StringId, Address>,
    /// Where the string literals are. Like .NET's frozen objects they lie outside the heap, and never move.
    pub frozen: Range<Address>,
    pub statics: Address,
    pub dispatch: PrimaryMap<SelectorId, DispatchTable>,
    /// For each set of several types, one byte for each type id: 1 if the type is in the set.
    pub membership: PrimaryMap<TypeSetId, &'static [u8]>,
}

impl Data {
    pub fn lay_out(program: &Program) -> Data {
        let descriptors: PrimaryMap<TypeId, _> = program
            .types
            .iter()
            .map(|(id, heap_type)| &*Box::leak(Box::new(describe(program, id, heap_type))))
            .collect();
        let (strings, frozen) = freeze_strings(program, descriptors[program.string_type]);
        Data {
            descriptors,
            strings,
            frozen,
            statics: Address::of(zeroed_words((program.statics.size as usize).div_ceil(WORD)).as_ptr()),
            dispatch: program.selectors.values().map(DispatchTable::for_selector).collect(),
            membership: program.type_sets.values().map(|set| membership(set, program.types.len())).collect(),
        }
    }
}

/// The code address of one virtual method for each type id, from the first type that has it to the last.
pub struct DispatchTable {
    first_type: usize,
    entries: &'static [AtomicUsize],
}

impl DispatchTable {
    fn for_selector(selector: &Selector) -> DispatchTable {
        let ids = || selector.targets.iter().map(|(receiver, _)| receiver.index());
        let first_type = ids().min().unwrap_or(0);
        DispatchTable {
            first_type,
            entries: zeroed_words(ids().max().map_or(0, |last| last + 1 - first_type)),
        }
    }

    /// Where the entry for type id 0 would be, so that code need not subtract the first id.
    pub fn biased_start(&self) -> usize {
        self.entries.as_ptr().addr().wrapping_sub(self.first_type * WORD)
    }

    /// A target has no address if every call of the selector was made direct.
    pub fn fill(&self, selector: &Selector, address_of: impl Fn(FunctionId) -> Option<usize>) {
        for &(receiver, target) in &selector.targets {
            self.entries[receiver.index() - self.first_type]
                .store(address_of(target).unwrap_or(0), Ordering::Relaxed);
        }
    }
}

fn membership(set: &TypeSet, type_count: usize) -> &'static [u8] {
    if set.members.len() < 2 {
        return &[];
    }
    let mut table = vec![0; type_count];
    set.members.iter().for_each(|member| table[member.index()] = 1);
    table.leak()
}

fn describe(program: &Program, id: TypeId, heap_type: &HeapType) -> TypeDescriptor {
    let role = match heap_type.role {
        ir::Role::Class => Role::Class,
        ir::Role::Array => Role::Array,
        ir::Role::String => Role::String,
        ir::Role::Box => Role::Box,
        ir::Role::Closure => Role::Closure,
        ir::Role::Delegate => Role::Delegate,
    };
    let mut references: Vec<_> = heap_type.layout.references().collect();
    references.sort_by_key(|field| field.offset);
    let offsets_from =
        |start: usize| Vec::leak(references.iter().map(|field| start as u32 + field.offset).collect());
    let names =
        Vec::leak(references.iter().map(|field| &*program.labels[field.label].clone().leak()).collect());
    let (id, name, size) = (id.as_u32(), heap_type.name.clone().leak(), heap_type.layout.size);
    match heap_type.role.has_elements() {
        true => TypeDescriptor::sequence(id, name, role, size, offsets_from(0), names),
        false => TypeDescriptor::fixed(
            id,
            name,
            role,
            HEADER_SIZE + size as usize,
            offsets_from(HEADER_SIZE),
            names,
        ),
    }
}

fn freeze_strings(
    program: &Program,
    descriptor: &'static TypeDescriptor,
) -> (PrimaryMap<StringId, Address>, Range<Address>) {
    let string_for = |text: &Vec<u16>| NewObject { descriptor, length: text.len() as u32 };
    let bytes: usize = program.strings.values().map(|text| string_for(text).size()).sum();
    let start = Address::of(zeroed_words(bytes / WORD).as_ptr());
    let mut next = start;
    let freeze = |text: &Vec<u16>| {
        let (address, string) = (next, string_for(text));
        next += string.size();
        // SAFETY: the zeroed block was sized as the sum of these strings, which nothing else uses yet, and
        // this one's size includes `text.len()` elements.
        unsafe { string.initialize(address).elements().as_ptr::<u16>().copy_from(text.as_ptr(), text.len()) };
        address
    };
    (program.strings.values().map(freeze).collect(), start..start + bytes)
}

/// Memory that compiled code may write to, for the life of the process.
fn zeroed_words(count: usize) -> &'static [AtomicUsize] {
    Vec::leak(std::iter::repeat_with(AtomicUsize::default).take(count).collect())
}
