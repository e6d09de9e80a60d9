//! Disassembling 64-bit Arm.

use std::collections::BTreeSet;

use capstone::Capstone;
use capstone::arch::BuildsCapstone;
use capstone::arch::arm64::ArchMode;

use super::calls::INSTRUCTION_SIZE;
use crate::platform::cpu::instruction::{Effect, Instruction, constant_at, parse_number};

pub const PINNED_REGISTER: &str = "x21";
pub const STACK_REGISTER: &str = "sp";

const VECTOR_SIZE: u32 = 16;

/// How an instruction names the word so far above the stack pointer.
pub fn stack_slot(offset: u32) -> String {
    match offset {
        0 => "[sp]".to_owned(),
        1..10 => format!("[sp, #{offset}]"),
        _ => format!("[sp, #{offset:#x}]"),
    }
}

/// Decodes the instructions, and steps over the data. A jump table follows its jump. Constants follow the code
/// that loads them, and in a long function more code follows those.
pub fn decode(code: &[u8], end_of_table: impl Fn(u32) -> u32) -> Vec<Instruction> {
    let decoder = Capstone::new().arm64().mode(ArchMode::Arm).build().expect("Capstone is built for Arm");
    let mut instructions: Vec<Instruction> = Vec::new();
    let mut data = BTreeSet::new();
    let mut table = None;
    for (word, start) in code.chunks(INSTRUCTION_SIZE).zip((0..).step_by(INSTRUCTION_SIZE)) {
        if table == Some(start) {
            instructions.push(Instruction::jump_table(start, end_of_table(start)));
            data.extend(start..end_of_table(start));
        }
        // Zeros pad the code up to the constants.
        if data.contains(&start) || word.iter().all(|&byte| byte == 0) {
            continue;
        }
        let decoded = decoder.disasm_count(word, start.into(), 1);
        let one = decoded.as_ref().ok().and_then(|decoded| decoded.first());
        let mnemonic = one.and_then(|one| one.mnemonic()).unwrap_or("udf").to_owned();
        let mut operands = one.and_then(|one| one.op_str()).unwrap_or_default().to_owned();
        let end = start + INSTRUCTION_SIZE as u32;
        if mnemonic == "movk"
            && let Some(first) = instructions.iter().rposition(|it| !saves_part(it, &operands))
            && let Some(joined) = with_part(&instructions[first], &operands)
        {
            instructions.truncate(first + 1);
            instructions[first].operands = joined;
            instructions[first].end = end;
            continue;
        }
        let effect = effect_of(&mnemonic, &operands);

        // A jump's target, a table or a constant is named last, by its offset.
        let (others, last) = operands.rsplit_once(", ").unwrap_or(("", &operands));
        match (&*mnemonic, parse_number(last)) {
            _ if matches!(effect, Effect::Jump { target: Some(_), .. }) => operands = others.to_owned(),
            ("adr", Some(offset)) => {
                table = Some(offset as u32);
                operands = format!("{others}, [jump table]");
            }
            ("ldr", Some(offset)) if !others.contains('[') => {
                let size = if others.starts_with('q') { VECTOR_SIZE } else { size_of::<u64>() as u32 };
                data.extend(offset as u32..offset as u32 + size);
                operands = format!("{others}, {}", constant_at(code, offset as u32, size_of::<u64>()));
            }
            _ => {}
        }
        let only_reads = ["st", "cmp", "cmn", "tst", "cb", "tb"].iter().any(|it| mnemonic.starts_with(it));
        let written =
            operands.split_once(", ").filter(|_| !only_reads).map(|(first, _)| whole_register(first));
        instructions.push(Instruction { start, end, mnemonic, operands, effect, written });
    }
    instructions
}

fn effect_of(mnemonic: &str, operands: &str) -> Effect {
    let last = operands.rsplit(", ").next().unwrap_or_default();
    let jump =
        |is_conditional| Effect::Jump { target: parse_number(last).map(|it| it as u32), is_conditional };
    if let Some((_, rest)) = operands.split_once(", [") {
        let address = rest.split(']').next().unwrap_or_default();
        let (base, offset) = address.split_once(", ").unwrap_or((address, "0"));
        return Effect::Access { base: base.to_owned(), offset: parse_number(offset) };
    }
    match mnemonic {
        "b" | "br" => jump(false),
        "cbz" | "cbnz" | "tbz" | "tbnz" => jump(true),
        _ if mnemonic.starts_with("b.") => jump(true),
        "bl" | "blr" => Effect::Call,
        "ret" => Effect::Return,
        "udf" => Effect::Trap,
        "mov" if !last.starts_with('#') => Effect::Copy { from: last.to_owned() },
        "mov" | "movk" => Effect::Constant,
        _ => Effect::Other,
    }
}

/// A long constant is built 16 bits at a time: `movk x0, #part, lsl #shift` replaces some and keeps the rest. A
/// listing shows it as one `mov`, so that an address can be named. Gives the operands of that.
fn with_part(previous: &Instruction, operands: &str) -> Option<String> {
    let (register, rest) = operands.split_once(", ")?;
    let (part, shift) = rest.split_once(", lsl ").unwrap_or((rest, "0"));
    let shift = parse_number(shift)?;
    if previous.mnemonic != "mov" || previous.written != Some(whole_register(register)) {
        return None;
    }
    let (first_register, first) = previous.operands.split_once(", ")?;
    // Writing a register's low half clears its high half.
    let kept = if first_register.starts_with('w') { u32::MAX as usize } else { usize::MAX };
    let value = parse_number(first)? & kept & !(0xFFFF << shift) | parse_number(part)? << shift;
    Some(format!("{register}, #{value:#x}"))
}

/// Whether this only saves the register that a `movk` with these operands goes on to build. The register allocator
/// may do so after every part, and only the last copy counts.
fn saves_part(instruction: &Instruction, operands: &str) -> bool {
    let register_of = |operands: &str| operands.split(", ").next().map(whole_register);
    let saved = match &instruction.effect {
        Effect::Copy { from } => register_of(from),
        Effect::Access { base, .. } if base == STACK_REGISTER && instruction.written.is_none() => {
            register_of(&instruction.operands)
        }
        _ => None,
    };
    saved == register_of(operands)
}

/// `w3` is the low half of `x3`.
fn whole_register(name: &str) -> String {
    name.replace('w', "x")
}
