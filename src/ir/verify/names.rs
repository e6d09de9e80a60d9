//! Every number that stands for a variable, a slot, a type or a callee is within its table.

use super::rule::{Rule, Violation};
use crate::ir::analysis::Graph;
use crate::ir::{Base, Callee, Constant, Exit, Function, Op, Place, Program, SourceLine};

pub fn check(program: &Program, function: &Function, graph: &Graph) -> Result<(), Violation> {
    let has_line = |line: SourceLine| {
        line.inlined.is_none_or(|call| function.inlined.is_valid(call))
            && line.region.is_none_or(|region| function.regions.is_valid(region))
    };
    for &id in &graph.order {
        let block = &function.blocks[id];
        for parameter in &block.parameters {
            Rule::NamesExist.require(function.vars.is_valid(*parameter), id, parameter)?;
        }
        for instruction in &block.instructions {
            let mut exists = instruction.results.iter().all(|&var| function.vars.is_valid(var));
            instruction.op.for_each_use(|var| exists &= function.vars.is_valid(var));
            exists &= has_line(instruction.origin) && has_entries(&instruction.op, program, function);
            Rule::NamesExist.require(exists, id, instruction)?;
        }
        let mut exists = has_line(block.exit_origin);
        if let Exit::Try(region, _) = block.exit {
            exists &= function.regions.is_valid(region);
        }
        block.exit.for_each_use(|var| exists &= function.vars.is_valid(var));
        Rule::NamesExist.require(exists, id, &block.exit)?;
    }
    Ok(())
}

/// Whether the tables have all that an operation names, its variables aside.
fn has_entries(op: &Op, program: &Program, function: &Function) -> bool {
    match *op {
        Op::Constant(Constant::String(id)) => program.strings.is_valid(id),
        Op::IsType(_, id) | Op::Narrow(_, id) => program.type_sets.is_valid(id),
        Op::New(id) | Op::NewArray(id, _) | Op::NewReserved(id) => program.types.is_valid(id),
        Op::Reserve(ref ids) => ids.iter().all(|&id| program.types.is_valid(id)),
        Op::Call(Callee::Direct(id), _) => program.functions.is_valid(id),
        Op::Call(Callee::Virtual(id), _) => program.selectors.is_valid(id),
        Op::Call(Callee::Native(id), _) => program.natives.is_valid(id),
        Op::Save(id, _) | Op::Restore(id) => function.slots.is_valid(id),
        _ => match op.place() {
            Some(Place { base: Base::Slot(id), .. }) => function.slots.is_valid(id),
            _ => true,
        },
    }
}
