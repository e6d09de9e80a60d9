//! A decoded instruction, in the terms that a listing needs and that both CPUs share.

pub struct Instruction {
    /// Offsets in the function's code.
    pub start: u32,
    pub end: u32,
    pub mnemonic: String,
    /// Less the target of a jump.
    pub operands: String,
    pub effect: Effect,
    /// The register that gets a new value, by the name that an address would use.
    pub written: Option<String>,
}

#[derive(PartialEq)]
pub enum Effect {
    /// The target is `None` if a register has it.
    Jump {
        target: Option<u32>,
        is_conditional: bool,
    },
    Call,
    Return,
    Trap,
    Copy {
        from: String,
    },
    /// It puts a constant in a register.
    Constant,
    /// A load or a store. The offset is `None` unless it is a constant.
    Access {
        base: String,
        offset: Option<usize>,
    },
    Other,
}

impl Instruction {
    pub(super) fn jump_table(start: u32, end: u32) -> Instruction {
        let mnemonic = "(jump table)".to_owned();
        Instruction { start, end, mnemonic, operands: String::new(), effect: Effect::Other, written: None }
    }
}

/// As Capstone writes one: `8`, `0x10` or `#-0x10`.
pub(super) fn parse_number(text: &str) -> Option<usize> {
    let signed = text.trim_start_matches('#');
    let digits = signed.trim_start_matches('-');
    let value =
        digits.strip_prefix("0x").map_or(digits.parse(), |hex| usize::from_str_radix(hex, 16)).ok()?;
    Some(if signed == digits { value } else { value.wrapping_neg() })
}

/// Shows a constant that lies among the code by its value. Of a vector, that is the first word.
pub(super) fn constant_at(code: &[u8], offset: u32, width: usize) -> String {
    let bytes = code.iter().skip(offset as usize).take(width);
    let word = bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    format!("[constant {word:#x}]")
}
