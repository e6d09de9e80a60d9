//! Faults that compiled code raises by executing an instruction that traps, which costs nothing until it
//! happens. This is the mapping between Cranelift's codes for them and the runtime's.

use cranelift_codegen::ir::TrapCode;

use crate::code::Trap;

/// Ends a block that control never leaves, such as one that raised a fault by a call.
pub const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

pub fn code_for(trap: Trap) -> TrapCode {
    match trap {
        Trap::NullReference => TrapCode::unwrap_user(2),
        Trap::IndexOutOfRange => TrapCode::unwrap_user(3),
        Trap::NegativeSize => TrapCode::unwrap_user(4),
        Trap::DivideByZero => TrapCode::INTEGER_DIVISION_BY_ZERO,
        Trap::Overflow => TrapCode::INTEGER_OVERFLOW,
    }
}

pub fn trap_for(code: TrapCode) -> Option<Trap> {
    use Trap::*;
    [NullReference, IndexOutOfRange, NegativeSize, DivideByZero, Overflow]
        .into_iter()
        .find(|&it| code_for(it) == code)
}
