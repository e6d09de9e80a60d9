//! How handlers are reached. Code that breaks these rules runs well until something is thrown.

use super::rule::{Rule, Violation};
use crate::ir::analysis::{Graph, handlers};
use crate::ir::{Exit, Function, Op};

/// The exception waits in the thread's context, where no collection would update it and nothing else may look.
pub fn check_handlers(function: &Function, graph: &Graph) -> Result<(), Violation> {
    let is_handler = |id| {
        let instructions = &function.blocks[id].instructions;
        instructions.iter().find(|it| it.op.is_safe_point()).is_some_and(|first| first.op == Op::Caught)
    };
    let handlers = handlers(function, &graph.order);
    for &id in &graph.order {
        let block = &function.blocks[id];
        let takings = block.instructions.iter().filter(|it| it.op == Op::Caught).count();
        Rule::Handler.require(takings == usize::from(is_handler(id)), id, &Op::Caught)?;
        for edge in block.exit.edges() {
            let is_for_exceptions = block.exit.to_handler().is_some_and(|it| std::ptr::eq(it, edge));
            Rule::Handler.require(is_handler(edge.target) == is_for_exceptions, id, edge)?;
        }
        if let Exit::Try(region, [_, handler]) = &block.exit {
            Rule::OneHandler.require(handlers[*region] == Some(handler.target), id, &block.exit)?;
        }
    }
    Ok(())
}

/// The JIT knows a handler only from the [`Exit::Invoke`] that follows an instruction.
pub fn check_landings(function: &Function, graph: &Graph) -> Result<(), Violation> {
    for &id in &graph.order {
        let block = &function.blocks[id];
        let mut others = &block.instructions[..];
        let is_valid_exit = match block.exit {
            Exit::Invoke(_) => others
                .split_off_last()
                .is_some_and(|last| last.origin.region.is_some() && last.may_throw(&function.vars)),
            Exit::Try(..) => false,
            _ => true,
        };
        Rule::Landing.require(is_valid_exit, id, &block.exit)?;
        for instruction in others {
            let needs_edge = match instruction.op {
                Op::Save(..) | Op::Restore(_) => true,
                // Its divisor may have been a harmless constant.
                Op::Binary(..) => false,
                _ => instruction.origin.region.is_some() && instruction.may_throw(&function.vars),
            };
            Rule::Landing.require(!needs_edge, id, instruction)?;
        }
    }
    Ok(())
}
