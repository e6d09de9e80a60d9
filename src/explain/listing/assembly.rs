//! The very bytes that would run, disassembled, with names for what they mean.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Lister, Row, SitedRow, names};
use crate::code::Trap;
use crate::jit::{MachineCode, Site};
use crate::platform::cpu::{self, Effect, Instruction, PINNED_REGISTER, STACK_REGISTER};

fn jump_target(instruction: &Instruction) -> Option<u32> {
    if let Effect::Jump { target, .. } = instruction.effect { target } else { None }
}

fn site_at(machine: &MachineCode, offset: u32) -> Option<&(Range<u32>, Site)> {
    let index = machine.sites.partition_point(|(range, _)| range.end <= offset);
    machine.sites.get(index).filter(|(range, _)| range.contains(&offset))
}

/// Cranelift forgets the site of an instruction that it rewrites, and shares constants between sites. It
/// places such an instruction just before its first use, so that is whose site it gets here.
fn attribute(machine: &MachineCode, instructions: &[Instruction]) -> Vec<Site> {
    let prologue_end = machine.sites.first().map_or(0, |(range, _)| range.start);
    let mut sites = Vec::new();
    let mut user = Site::default();
    for instruction in instructions.iter().rev() {
        let is_preparation = matches!(instruction.effect, Effect::Copy { .. } | Effect::Constant);
        user = match site_at(machine, instruction.start) {
            _ if instruction.start < prologue_end => Site::default(),
            Some(&(_, site)) if !is_preparation => site,
            // Nothing uses a jump. One without a site joins two blocks, and belongs to no sequence.
            None if matches!(instruction.effect, Effect::Jump { is_conditional: false, .. }) => {
                Site::default()
            }
            _ => Site { subject: None, ..user },
        };
        sites.push(user);
    }
    sites.reverse();
    sites
}

/// What a table that is sorted by offset has for the offsets from `start` up to `end`.
fn entry<T>(table: &[(u32, T)], start: u32, end: u32) -> Option<&T> {
    let index = table.partition_point(|&(offset, _)| offset < start);
    table.get(index).filter(|&&(offset, _)| offset < end).map(|(_, value)| value)
}

/// The register that has the thread's context after `instruction`, if `context` had it before. Cranelift copies
/// the pinned register to another before each use.
fn context_after<'a>(instruction: &'a Instruction, context: &'a str) -> &'a str {
    match (&instruction.effect, &instruction.written) {
        (Effect::Copy { from }, Some(copy)) if from == PINNED_REGISTER => copy,
        (_, Some(written)) if written == context => PINNED_REGISTER,
        (Effect::Jump { is_conditional: false, .. } | Effect::Call | Effect::Return, _) => PINNED_REGISTER,
        _ => context,
    }
}

impl Lister<'_> {
    pub(super) fn assembly_rows(&self, machine: &MachineCode) -> Vec<SitedRow> {
        let end_of_site =
            |start| site_at(machine, start).map_or(machine.code.len() as u32, |(range, _)| range.end);
        let instructions = cpu::decode(&machine.code, end_of_site);
        let targets: BTreeSet<u32> = instructions.iter().filter_map(jump_target).collect();
        let targets = Vec::from_iter(targets);
        let label = |offset| targets.binary_search(&offset).ok().map(|index| format!("L{}", index + 1));

        let mut rows = Vec::new();
        let mut context = PINNED_REGISTER;
        for (instruction, site) in instructions.iter().zip(attribute(machine, &instructions)) {
            let Instruction { start, end, ref mnemonic, ref operands, .. } = *instruction;
            if let Some(label) = label(start) {
                rows.push((Row { text: label + ":", is_header: true, ..Row::default() }, None));
            }
            let operands = match (jump_target(instruction).and_then(label), entry(&machine.calls, start, end))
            {
                (Some(label), _) if operands.is_empty() => label,
                (Some(label), _) => format!("{operands}, {label}"),
                (None, Some(callee)) => callee.clone(),
                (None, None) => self.names.substitute(operands),
            };
            let has_map = instruction.effect == Effect::Call && self.has_stack_map(site);
            let row = Row {
                text: format!("{mnemonic:<6} {operands}").trim_end().to_owned(),
                is_header: false,
                note: self.note(instruction, site, machine, context),
                stack_map: has_map.then(|| stack_map(machine, end)),
            };
            rows.push((row, Some(site)));
            context = context_after(instruction, context);
        }
        rows
    }

    fn note(
        &self,
        instruction: &Instruction,
        site: Site,
        machine: &MachineCode,
        context: &str,
    ) -> Option<String> {
        match instruction.effect {
            Effect::Access { ref base, offset } if base == context => names::context_field(offset?),
            Effect::Access { ref base, .. } if base != STACK_REGISTER => self.field_of(site),
            Effect::Call => self.callee_of(site),
            Effect::Trap => {
                let trap = entry(&machine.method.traps, instruction.start, instruction.end)?;
                Some(format!("fault: {}", describe(*trap)))
            }
            _ => None,
        }
    }
}

/// A stack map counts from the frame pointer, but the code counts from the stack pointer, which the
/// prologue has put a fixed distance below.
fn stack_map(machine: &MachineCode, return_offset: u32) -> Vec<String> {
    let slots = entry(&machine.method.stack_maps, return_offset, return_offset + 1);
    let describe = |&slot: &i32| {
        let name = machine.method.root_name(return_offset, slot).unwrap_or("a reference");
        format!("{name} in {}", cpu::stack_slot(machine.frame_size.saturating_add_signed(slot)))
    };
    slots.into_iter().flatten().map(describe).collect()
}

fn describe(trap: Trap) -> &'static str {
    match trap {
        Trap::NullReference => "null reference",
        Trap::IndexOutOfRange => "index out of range",
        Trap::DivideByZero => "division by zero",
        Trap::Overflow => "overflow",
        Trap::NegativeSize => "negative size",
    }
}
