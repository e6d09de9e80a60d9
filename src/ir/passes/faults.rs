//! Ends a block at a call that never returns, such as the library's `Throw.Argument`.
//!
//! The path to a fault then no longer rejoins the code around it. What was known before a check is still
//! known after it, and the path can be laid out of the way.

use crate::ir::{Callee, Exit, Function, Instruction, Op, Program};

/// What followed the call is left unreachable.
pub fn cut_paths(function: &mut Function, program: &Program) {
    let never_returns = |instruction: &Instruction| match instruction.op {
        Op::Call(Callee::Direct(callee), _) => !can_return(&program.functions[callee]),
        _ => false,
    };
    for block in function.blocks.values_mut() {
        if let Some(position) = block.instructions.iter().position(never_returns) {
            block.instructions.truncate(position + 1);
            block.exit = Exit::Unreachable;
        }
    }
}

fn can_return(function: &Function) -> bool {
    function.blocks.values().rev().any(|block| matches!(block.exit, Exit::Return(_)))
}
