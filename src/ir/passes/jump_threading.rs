//! Jump threading: when a jump already decides the branch that it lands on, go straight to that side.
//!
//! This is what inlining leaves of `while (enumerator.MoveNext())`: `return true` and `return false` both
//! jump to a block that only tests the result.

use rustc_hash::FxHashMap;

use crate::ir::analysis::Graph;
use crate::ir::{Block, Constant, Exit, Function, Instruction, Op, Var};

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn thread(function: &mut Function) -> bool {
    let graph = Graph::of(function);
    let integer = |it: &Instruction| match it.op {
        Op::Constant(Constant::I32(value)) => Some((it.results[0], value)),
        _ => None,
    };
    let constants: FxHashMap<Var, i32> = function.instructions().filter_map(integer).collect();
    let mut changed = false;
    for &id in &graph.order {
        let Exit::Jump(edge) = &function.blocks[id].exit else { continue };
        let Block { parameters, instructions, exit: Exit::Branch(condition, sides), .. } =
            &function.blocks[edge.target]
        else {
            continue;
        };
        // Bypassing a loop's header would give the loop a second way in.
        if !instructions.is_empty() || graph.latches(edge.target).next().is_some() {
            continue;
        }
        let passed = parameters.iter().zip(&edge.arguments);
        let Some(&value) =
            passed.clone().find(|(to, _)| *to == condition).and_then(|(_, from)| constants.get(from))
        else {
            continue;
        };
        let origin = function.blocks[id].exit_origin;
        let copies: Vec<_> =
            passed.map(|(&to, &from)| Instruction::new([to], Op::Copy(from), origin)).collect();
        let taken = sides[usize::from(value == 0)].clone();
        function.blocks[id].instructions.extend(copies);
        function.blocks[id].exit = Exit::Jump(taken);
        changed = true;
    }
    changed
}
