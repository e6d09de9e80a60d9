//! Disassembling x86-64, in Intel syntax.

use capstone::Capstone;
use capstone::arch::BuildsCapstone;
use capstone::arch::x86::ArchMode;

use crate::platform::cpu::instruction::{Effect, Instruction, constant_at, parse_number};

pub const PINNED_REGISTER: &str = "r15";
pub const STACK_REGISTER: &str = "rsp";

/// How an instruction names data that lies among the code.
const NEARBY: &str = "[rip + ";

/// How an instruction names the word so far above the stack pointer.
pub fn stack_slot(offset: u32) -> String {
    match offset {
        0 => "[rsp]".to_owned(),
        1..10 => format!("[rsp + {offset}]"),
        _ => format!("[rsp + {offset:#x}]"),
    }
}

/// Decodes the instructions, and steps over the data: a jump table follows its jump, and constants come last.
pub fn decode(code: &[u8], end_of_table: impl Fn(u32) -> u32) -> Vec<Instruction> {
    let decoder = Capstone::new().x86().mode(ArchMode::Mode64).build().expect("Capstone is built for x86");
    let mut instructions = Vec::new();
    let mut start = 0;
    let mut constants = code.len() as u32;
    let mut table = None;
    // Zeros pad the code up to the constants.
    while code.get(start as usize..constants as usize).is_some_and(|rest| rest.iter().any(|&it| it != 0)) {
        if table == Some(start) {
            instructions.push(Instruction::jump_table(start, end_of_table(start)));
            start = end_of_table(start);
            continue;
        }
        let decoded = decoder.disasm_count(&code[start as usize..], start.into(), 1);
        let Some(one) = decoded.as_ref().ok().and_then(|decoded| decoded.first()) else { break };
        let end = start + one.len() as u32;
        let mnemonic = one.mnemonic().unwrap_or_default().to_owned();
        let mut operands = one.op_str().unwrap_or_default().replace(" ptr ", " ");
        let effect = effect_of(&mnemonic, &operands);
        if let Some((before, distance, after)) = split_at_nearby(&operands) {
            let data = end + distance;
            let shown = if mnemonic == "lea" {
                table = Some(data);
                "[jump table]".to_owned()
            } else {
                constants = constants.min(data);
                constant_at(code, data, if before.ends_with("dword ") { 4 } else { 8 })
            };
            operands = format!("{before}{shown}{after}");
        }
        if let Effect::Jump { target: Some(_), .. } = effect {
            operands.clear();
        }
        let written = operands.split_once(", ").map(|(first, _)| first.to_owned());
        instructions.push(Instruction { start, end, mnemonic, operands, effect, written });
        start = end;
    }
    instructions
}

fn split_at_nearby(operands: &str) -> Option<(&str, u32, &str)> {
    let (before, rest) = operands.split_once(NEARBY)?;
    let (distance, after) = rest.split_once(']')?;
    Some((before, parse_number(distance)? as u32, after))
}

fn effect_of(mnemonic: &str, operands: &str) -> Effect {
    let address = operands.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
    match (mnemonic, address, operands.split_once(", ")) {
        _ if mnemonic.starts_with('j') => Effect::Jump {
            target: parse_number(operands).map(|target| target as u32),
            is_conditional: mnemonic != "jmp",
        },
        ("call", ..) => Effect::Call,
        ("ret", ..) => Effect::Return,
        ("ud2", ..) => Effect::Trap,
        ("lea", ..) => Effect::Other,
        (_, Some((address, _)), _) => {
            let (base, rest) = address.split_once(' ').unwrap_or((address, "+ 0"));
            Effect::Access { base: base.to_owned(), offset: rest.strip_prefix("+ ").and_then(parse_number) }
        }
        ("mov", _, Some((_, from))) if parse_number(from).is_none() => Effect::Copy { from: from.to_owned() },
        ("mov" | "movabs", ..) => Effect::Constant,
        ("xor", _, Some((to, from))) if to == from => Effect::Constant,
        _ => Effect::Other,
    }
}
