//! Turns virtual calls into direct ones, which can then be inlined.
//!
//! The whole program is known, so a selector's list of targets is complete. With one target the call is
//! simply direct. With two or three, a test of the receiver's type chooses between direct calls.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::ir::{
    Block, BlockId, Callee, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op, Program,
    Selector, TypeId, TypeSet, Var,
};

/// Past this many possible receivers, a jump through the table beats a chain of tests.
const MOST_GUARDED_TYPES: usize = 3;

/// Says whether any call became direct.
pub fn run(function: &mut Function, program: &mut Program) -> bool {
    let exact_types: FxHashMap<Var, TypeId> =
        function.instructions().filter_map(|it| exact_type(it, program)).collect();
    let mut changed = false;
    for mut id in function.blocks.keys() {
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
                    } else if (2..=MOST_GUARDED_TYPES).contains(&selector.targets.len()) {
                        id = call_with_guards(function, id, instruction, &selector.targets.clone(), program);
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
