//! Turns virtual calls into direct ones, which can then be inlined.
//!
//! The whole program is known, so a selector's list of targets is complete. With one target the call is
//! simply direct. With a few, and if one is small enough to inline, tests of the receiver's type choose between
//! direct calls.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::inline;
use crate::ir::analysis::{Graph, Heat};
use crate::ir::{
    Block, BlockId, Callee, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op, Program,
    Selector, TypeId, TypeSet, Var,
};

/// Past this many tests, a jump through the table is faster.
const MOST_TESTS: usize = 3;

/// Says whether any call became direct.
pub fn run(function: &mut Function, program: &mut Program, is_called_often: bool) -> bool {
    let depends_on_type =
        |it: &Instruction| matches!(it.op, Op::IsType(..) | Op::Call(Callee::Virtual(_), _));
    if !function.instructions().any(depends_on_type) {
        return false;
    }
    let heat = Heat::of_blocks(function, &Graph::of(function), program);
    let exact_types: FxHashMap<Var, TypeId> =
        function.instructions().filter_map(|it| exact_type(it, program)).collect();
    let mut changed = false;
    for mut id in function.blocks.keys() {
        let heat = heat[id];
        let may_run_often = heat.is_in_loop() || (is_called_often && !heat.is_cold());
        for mut instruction in take(&mut function.blocks[id].instructions) {
            match &mut instruction.op {
                Op::IsType(object, set) if let Some(exact) = exact_types.get(object) => {
                    instruction.op =
                        Op::Constant(Constant::I32(program.type_sets[*set].members.contains(exact).into()));
                }
                Op::Call(callee @ Callee::Virtual(_), arguments)
                    if let Callee::Virtual(selector) = *callee =>
                {
                    let selector = &program.selectors[selector];
                    if let Some(target) = only_target(selector, exact_types.get(&arguments[0])) {
                        *callee = Callee::Direct(target);
                        changed = true;
                    } else if may_run_often
                        && let Some(guards) = guards_for(selector)
                        && (selector.targets.iter())
                            .any(|&(_, target)| inline::is_likely(&program.functions[target], heat, true))
                    {
                        id = call_with_guards(function, id, instruction, &guards, program);
                        changed = true;
                        continue;
                    }
                }
                _ => {}
            }
            function.blocks[id].instructions.push(instruction);
        }
    }
    changed
}

fn exact_type(instruction: &Instruction, program: &Program) -> Option<(Var, TypeId)> {
    let exact = match instruction.op {
        Op::New(id) | Op::NewArray(id, _) => id,
        Op::Constant(Constant::String(_)) => program.string_type,
        _ => return None,
    };
    Some((*instruction.results.first()?, exact))
}

fn only_target(selector: &Selector, exact: Option<&TypeId>) -> Option<FunctionId> {
    let possible =
        selector.targets.iter().filter(|(receiver, _)| exact.is_none_or(|exact| exact == receiver));
    let mut targets = possible.map(|&(_, target)| target);
    let first = targets.next()?;
    targets.all(|target| target == first).then_some(first)
}

/// The types to test for, and last one that stands for all the rest, which share a target.
fn guards_for(selector: &Selector) -> Option<Vec<(TypeId, FunctionId)>> {
    let others = |shared| selector.targets.iter().copied().filter(move |&(_, target)| target != shared);
    let candidates = selector.targets.iter().copied().rev().take(MOST_TESTS + 1);
    let rest = candidates.min_by_key(|&(_, target)| others(target).take(MOST_TESTS + 1).count())?;
    let guards: Vec<_> = others(rest.1).take(MOST_TESTS + 1).chain([rest]).collect();
    (guards.len() <= MOST_TESTS + 1).then_some(guards)
}

/// Ends block `id` with a chain of type tests and direct calls. Gives the block where they meet again.
fn call_with_guards(
    function: &mut Function,
    mut id: BlockId,
    call: Instruction,
    targets: &[(TypeId, FunctionId)],
    program: &mut Program,
) -> BlockId {
    let Instruction { results, op: Op::Call(_, arguments), origin } = call else {
        unreachable!("the caller saw a call")
    };
    let after = function.split_exit(id, &results);
    for (position, &(receiver, target)) in targets.iter().enumerate() {
        let values = function.fresh_copies_of(&results);
        let direct =
            Instruction::new(values.clone(), Op::Call(Callee::Direct(target), arguments.clone()), origin);
        let exit = Exit::Jump(Edge { target: after, arguments: values });
        let calling = function.blocks.push(Block { instructions: vec![direct], exit, ..Block::default() });
        // The last type needs no test: nothing else is left.
        if position + 1 == targets.len() {
            function.blocks[id].exit = Exit::Jump(calling.into());
            break;
        }
        let set = program
            .type_sets
            .push(TypeSet { name: program.types[receiver].name.clone(), members: vec![receiver] });
        let matches = function.vars.push(Kind::I32);
        let otherwise = function.blocks.push(Block::default());
        let block = &mut function.blocks[id];
        block.instructions.push(Instruction::new([matches], Op::IsType(arguments[0], set), origin));
        (block.exit, block.exit_origin) = (Exit::Branch(matches, [calling.into(), otherwise.into()]), origin);
        id = otherwise;
    }
    after
}
