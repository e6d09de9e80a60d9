//! Notes which variable each entry of a stack map holds. That is for people to read, and changes no code.

use cranelift_codegen::ir::{self as clif, SourceLoc, UserStackMapEntry};

use super::Translator;
use crate::ir::analysis::ReferenceNames;
use crate::ir::{SlotId, Var};
use crate::jit::sites::NamedRoot;

impl Translator<'_> {
    /// The call's stack map lists the `live` references first, and then the locals whose address is taken.
    pub(super) fn name_roots(&mut self, call: clif::Inst, live: &[Var]) {
        let clif = &mut *self.builder.func;
        let Some(entries) = clif.dfg.user_stack_map_entries(call) else { return };
        let names = ReferenceNames {
            program: self.job.program,
            function: self.function,
            definitions: &self.definitions,
        };
        let name_of =
            |position: usize, entry: &UserStackMapEntry| match clif.sized_stack_slots[entry.slot].key {
                Some(key) => names.in_slot(SlotId::from_u32(key.bits() as u32), entry.offset),
                None => names.of(live[position]),
            };
        let named = entries.iter().enumerate().map(|(position, entry)| NamedRoot {
            slot: entry.slot,
            offset: entry.offset,
            name: name_of(position, entry),
        });
        let roots = named.collect();

        // Only a source location leads from machine code back to the call, so it gets one that no other call has.
        let sites = &mut self.sites.all;
        let location = SourceLoc::new(sites.len() as u32);
        sites.push(sites[clif.srcloc(call).bits() as usize]);
        clif.set_srcloc(call, location);
        self.sites.roots.insert(location, roots);
    }
}
