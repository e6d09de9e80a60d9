//! Disassembly of the very bytes that would run, in Intel syntax.

use std::collections::BTreeSet;

use capstone::Capstone;
use capstone::arch::BuildsCapstone;
use capstone::arch::x86::ArchMode;

use super::{Lister, Row, SitedRow, names};
use crate::code::Trap;
use crate::jit::{MachineCode, Site};

/// The register that points at the thread's context. Cranelift copies it to another before each use.
const PINNED: &str = "r15";
/// How an instruction names data that lies among the code.
const NEARBY: &str = "[rip + ";

struct Instruction {
    start: u32,
    end: u32,
    mnemonic: String,
    operands: String,
}

impl Instruction {
    fn jump_target(&self) -> Option<u32> {
        parse_offset(&self.operands).filter(|_| self.mnemonic.starts_with('j'))
    }

    /// Whether it only puts a constant or a copy in a register, for a later instruction to use.
    fn is_preparation(&self) -> bool {
        let Some((to, from)) = self.operands.split_once(", ") else { return false };
        match &*self.mnemonic {
            "mov" | "movabs" => !self.operands.contains('['),
            "xor" => to == from,
            _ => false,
        }
    }

    /// Where its constant or its jump table is.
    fn data(&self) -> Option<u32> {
        let distance = self.operands.split_once(NEARBY)?.1.split_once(']')?.0;
        Some(self.end + parse_offset(distance)?)
    }
}

fn parse_offset(text: &str) -> Option<u32> {
    names::parse_number(text)?.try_into().ok()
}

/// Decodes the instructions, and steps over the data: a jump table follows its jump, and constants come last.
fn decode(machine: &MachineCode) -> Vec<Instruction> {
    let decoder = Capstone::new().x86().mode(ArchMode::Mode64).build().expect("Capstone is built for x86");
    let mut instructions: Vec<Instruction> = Vec::new();
    let mut start = 0;
    let mut end = machine.code.len() as u32;
    let mut table = None;
    // Zeros pad the code up to the constants.
    while machine.code.get(start as usize..end as usize).is_some_and(|rest| rest.iter().any(|&it| it != 0)) {
        if table == Some(start) {
            let end = site_at(machine, start).map_or(end, |(range, _)| range.end);
            instructions.push(Instruction {
                start,
                end,
                mnemonic: "(jump table)".into(),
                operands: "".into(),
            });
            start = end;
            continue;
        }
        let decoded = decoder.disasm_count(&machine.code[start as usize..], start.into(), 1);
        let Some(one) = decoded.as_ref().ok().and_then(|decoded| decoded.first()) else { break };
        let mnemonic = one.mnemonic().unwrap_or_default();
        let operands = one.op_str().unwrap_or_default();
        let instruction = Instruction {
            start,
            end: start + one.len() as u32,
            mnemonic: mnemonic.into(),
            operands: operands.replace(" ptr ", " "),
        };
        match instruction.data() {
            Some(data) if mnemonic == "lea" => table = Some(data),
            Some(data) => end = end.min(data),
            None => {}
        }
        start = instruction.end;
        instructions.push(instruction);
    }
    instructions
}

fn site_at(machine: &MachineCode, offset: u32) -> Option<&(std::ops::Range<u32>, Site)> {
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
        user = match site_at(machine, instruction.start) {
            _ if instruction.start < prologue_end => Site::default(),
            Some(&(_, site)) if !instruction.is_preparation() => site,
            // Nothing uses a jump. One without a site joins two blocks, and belongs to no sequence.
            None if instruction.mnemonic == "jmp" => Site::default(),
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

impl Lister<'_> {
    pub(super) fn assembly_rows(&self, machine: &MachineCode) -> Vec<SitedRow> {
        let instructions = decode(machine);
        let targets: BTreeSet<u32> = instructions.iter().filter_map(Instruction::jump_target).collect();
        let targets = Vec::from_iter(targets);
        let label = |offset| targets.binary_search(&offset).ok().map(|index| format!("L{}", index + 1));

        let mut rows = Vec::new();
        let mut context = PINNED;
        for (instruction, site) in instructions.iter().zip(attribute(machine, &instructions)) {
            let Instruction { start, end, ref mnemonic, .. } = *instruction;
            if let Some(label) = label(start) {
                rows.push((Row { text: label + ":", is_header: true, ..Row::default() }, None));
            }
            let named =
                instruction.jump_target().and_then(label).or(entry(&machine.calls, start, end).cloned());
            let operands = named.unwrap_or_else(|| self.operands(instruction, &machine.code));
            let slots = entry(&machine.method.stack_maps, end, end + 1).map_or(&[][..], |slots| slots);
            let has_map = mnemonic == "call" && self.has_stack_map(site);
            let root = |&slot: &i32| {
                let name = machine.method.root_name(end, slot).unwrap_or("a reference");
                format!("{name} in {}", frame_slot(slot, &instructions))
            };
            let row = Row {
                text: format!("{mnemonic:<6} {operands}").trim_end().to_owned(),
                is_header: false,
                note: self.note(instruction, site, machine, context),
                stack_map: has_map.then(|| slots.iter().map(root).collect()),
            };
            rows.push((row, Some(site)));
            context = match instruction.operands.split_once(", ") {
                Some((copy, PINNED)) => copy,
                Some((written, _)) if written == context => PINNED,
                _ if ["jmp", "call", "ret"].contains(&&**mnemonic) => PINNED,
                _ => context,
            };
        }
        rows
    }

    /// With a nearby constant's value in place of its distance.
    fn operands(&self, instruction: &Instruction, code: &[u8]) -> String {
        let Some(((before, after), data)) = instruction.operands.split_once(NEARBY).zip(instruction.data())
        else {
            return self.names.substitute(&instruction.operands);
        };
        let width = if before.ends_with("dword ") { size_of::<u32>() } else { size_of::<u64>() };
        let bytes = code.iter().skip(data as usize).take(width);
        let word = bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let value = match &*instruction.mnemonic {
            "lea" => "jump table".to_owned(),
            _ => self.names.substitute(&format!("constant {word:#x}")),
        };
        format!("{before}[{value}{}", after.trim_start_matches(|letter| letter != ']'))
    }

    fn note(
        &self,
        instruction: &Instruction,
        site: Site,
        machine: &MachineCode,
        context: &str,
    ) -> Option<String> {
        let operands = &instruction.operands;
        if let Some((_, rest)) = operands.split_once(&format!("[{context}")) {
            let offset = rest.split_once(']')?.0.strip_prefix(" + ").map_or(Some(0), parse_offset)?;
            return names::context_field(offset as usize);
        }
        if instruction.mnemonic == "call" {
            return self.callee_of(site);
        }
        if instruction.mnemonic == "ud2" {
            let trap = entry(&machine.method.traps, instruction.start, instruction.end)?;
            return Some(format!("fault: {}", describe(*trap)));
        }
        let is_access = operands.contains('[') && instruction.mnemonic != "lea" && !operands.contains("[rsp");
        self.field_of(site).filter(|_| is_access)
    }
}

/// A stack map counts from the frame pointer, but the code counts from the stack pointer, which the
/// prologue has put a fixed distance below.
fn frame_slot(offset: i32, instructions: &[Instruction]) -> String {
    let frame = instructions
        .iter()
        .filter(|it| it.mnemonic == "sub")
        .find_map(|it| it.operands.strip_prefix("rsp, "));
    match frame.and_then(parse_offset).map(|size| size as i32 + offset) {
        Some(0) => "[rsp]".to_owned(),
        Some(above @ 1..10) => format!("[rsp + {above}]"),
        Some(above @ 10..) => format!("[rsp + {above:#x}]"),
        _ => format!("[rbp {offset:+}]"),
    }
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
