//! The memory that compiled code names by address: type descriptors, string literals, statics, and the
//! tables behind virtual calls and casts.
//!
//! It is laid out before any code is compiled, so that each address is a constant. None of it is ever
//! freed: a background thread may run until the process ends.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::dispatch::Dispatch;
use crate::ir::{self, Program, StringId, TypeId, TypeSet, TypeSetId};
use crate::object::layout::{HEADER_SIZE, WORD};
use crate::object::{Address, NewObject, Role, TypeDescriptor};

pub struct Data {
    pub descriptors: PrimaryMap<TypeId, &'static TypeDescriptor>,
    pub strings: PrimaryMap<StringId, Address>,
    /// Where the string literals are. Like .NET's frozen objects they lie outside the heap, and never move.
    pub frozen: Range<Address>,
    pub statics: Address,
    pub dispatch: Dispatch,
    /// For each set of several types, one byte for each type id: 1 if the type is in the set.
    pub membership: PrimaryMap<TypeSetId, &'static [u8]>,
}

impl Data {
    pub fn lay_out(program: &Program) -> Data {
        let (dispatch, descriptors) = Dispatch::lay_out(program, |id| describe(program, id));
        let (strings, frozen) = freeze_strings(program, descriptors[program.string_type]);
        Data {
            descriptors,
            strings,
            frozen,
            statics: Address::of(zeroed_words((program.statics.size as usize).div_ceil(WORD)).as_ptr()),
            dispatch,
            membership: program.type_sets.values().map(|set| membership(set, program.types.len())).collect(),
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

fn describe(program: &Program, id: TypeId) -> TypeDescriptor {
    let heap_type = &program.types[id];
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
    let name_of = |field: &&ir::FieldLayout| -> &'static str {
        let label = &*program.labels[field.label];
        // An element's label starts with the array's type, as in `Entry[].Key`.
        let in_element = label.rsplit_once("[]").filter(|_| heap_type.role.has_elements());
        in_element.map_or(label, |(_, path)| path.trim_start_matches('.')).to_owned().leak()
    };
    let names = Vec::leak(references.iter().map(name_of).collect());
    let id = id.as_u32();
    let name = heap_type.name.clone().leak();
    let size = heap_type.layout.size;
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
        let address = next;
        let string = string_for(text);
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
