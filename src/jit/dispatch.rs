//! Virtual method tables.
//!
//! The whole program is known, so each selector gets one position that is free in the table of every type
//! that can receive it. An interface method or a delegate's `Invoke` then costs what a class's method costs.

use std::cmp::Reverse;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ir::{FunctionId, Program, SelectorId, TypeId};
use crate::object::TypeDescriptor;
use crate::object::layout::WORD;

pub struct Dispatch {
    /// Counted down from the end of a table, from 1.
    positions: SecondaryMap<SelectorId, usize>,
    /// Each table ends where its type's descriptor starts.
    tables: PrimaryMap<TypeId, &'static [AtomicUsize]>,
}

impl Dispatch {
    /// Puts each type's descriptor in memory, behind a table that is still empty.
    pub fn lay_out(
        program: &Program,
        describe: impl Fn(TypeId) -> TypeDescriptor,
    ) -> (Dispatch, PrimaryMap<TypeId, &'static TypeDescriptor>) {
        let mut positions = SecondaryMap::new();
        let mut lengths = SecondaryMap::<TypeId, usize>::new();
        // The most widely shared selectors go first, which leaves the fewest gaps.
        let mut selectors = Vec::from_iter(&program.selectors);
        selectors.sort_by_key(|(_, selector)| Reverse(selector.targets.len()));
        for (id, selector) in selectors {
            let receivers = || selector.targets.iter().map(|&(receiver, _)| receiver);
            positions[id] = receivers().map(|receiver| lengths[receiver]).max().unwrap_or(0) + 1;
            receivers().for_each(|receiver| lengths[receiver] = positions[id]);
        }
        let mut tables = PrimaryMap::new();
        let mut descriptors = PrimaryMap::new();
        for id in program.types.keys() {
            let (table, descriptor) = table_then(lengths[id], describe(id));
            tables.push(table);
            descriptors.push(descriptor);
        }
        (Dispatch { positions, tables }, descriptors)
    }

    /// Where a selector's code address is, in bytes from the receiver's descriptor.
    pub fn offset_of(&self, selector: SelectorId) -> i64 {
        -((self.positions[selector] * WORD) as i64)
    }

    /// The places in the tables where each function's address belongs.
    pub fn entries(&self, program: &Program) -> SecondaryMap<FunctionId, Vec<&'static AtomicUsize>> {
        let mut entries = SecondaryMap::<_, Vec<_>>::new();
        for (id, selector) in &program.selectors {
            for &(receiver, target) in &selector.targets {
                let table = self.tables[receiver];
                entries[target].push(&table[table.len() - self.positions[id]]);
            }
        }
        entries
    }
}

fn table_then(
    length: usize,
    descriptor: TypeDescriptor,
) -> (&'static [AtomicUsize], &'static TypeDescriptor) {
    const { assert!(align_of::<TypeDescriptor>() == WORD) };
    let words =
        std::iter::repeat_with(AtomicUsize::default).take(length + size_of::<TypeDescriptor>() / WORD);
    let (table, rest) = Vec::leak(words.collect()).split_at_mut(length);
    // SAFETY: `rest` is never freed, nothing else refers to it, and it has a descriptor's size and alignment.
    let room = unsafe { &mut *rest.as_mut_ptr().cast::<MaybeUninit<TypeDescriptor>>() };
    (table, room.write(descriptor))
}
