//! Ends a block at a call that never returns, such as the library's `Throw.Argument`.
//!
//! The path to a throw then no longer rejoins the code around it. What was known before a check is still
//! known after it, and the path can be laid out of the way.

use crate::ir::{Callee, Exit, Function, FunctionId, Instruction, Op, Program};

/// What followed the call is left unreachable.
pub fn cut_paths(program: &mut Program, id: FunctionId) {
    let never_returns = |instruction: &Instruction| match instruction.op {
        Op::Call(Callee::Direct(callee), _) => !can_return(&program.functions[callee]),
        _ => false,
    };
    let mut cuts = Vec::new();
    for (block, contents) in &program.functions[id].blocks {
        if let Some(position) = contents.instructions.iter().position(never_returns) {
            cuts.push((block, position));
        }
    }
    for (block, position) in cuts {
        let block = &mut program.functions[id].blocks[block];
        block.instructions.truncate(position + 1);
        block.exit = Exit::Unreachable;
    }
}

fn can_return(function: &Function) -> bool {
    function.blocks.values().rev().any(|block| matches!(block.exit, Exit::Return(_)))
}
