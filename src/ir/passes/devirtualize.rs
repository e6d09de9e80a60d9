//! Turns virtual calls into direct ones, which can then be inlined.
//!
//! The whole program is known, so a selector's list of targets is complete. With one target the call is
//! simply direct. With a few, and if one is small enough to inline, tests of the receiver's type choose between
//! direct calls. A test for a type of which the program makes no object always fails.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::inline;
use crate::ir::analysis::{Graph, Heat};
use crate::ir::{
    Block, BlockId, Callee, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op, Program,
    Selector, SelectorId, TypeId, TypeSet, Var,
};

/// Past this many tests, a jump through the table is faster.
const MOST_TESTS: usize = 3;

/// Whether a call with a few targets may become tests of its receiver's type.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeTests {
    Allowed,
    None,
}

/// Says whether it has decided a type test.
pub fn run(function: &mut Function, program: &mut Program, is_called_often: bool, tests: TypeTests) -> bool {
    let depends_on_type =
        |it: &Instruction| matches!(it.op, Op::IsType(..) | Op::Call(Callee::Virtual(_), _));
    if !function.instructions().any(depends_on_type) {
        return false;
    }
    let heat = Heat::of_blocks(function, &Graph::of(function), program);
    let exact_types: FxHashMap<Var, TypeId> =
        function.instructions().filter_map(|it| exact_type(it, program)).collect();
    let mut decided = false;
    for mut id in function.blocks.keys() {
        let heat = heat[id];
        let runs_often = heat.is_in_loop() || (is_called_often && !heat.is_cold());
        let wants_tests = tests == TypeTests::Allowed && runs_often;
        for mut instruction in take(&mut function.blocks[id].instructions) {
            match &mut instruction.op {
                Op::IsType(object, set)
                    if let Some(passes) = outcome(&program.type_sets[*set], exact_types.get(object)) =>
                {
                    instruction.op = Op::Constant(Constant::I32(passes.into()));
                    decided = true;
                }
                Op::Call(callee @ Callee::Virtual(_), arguments)
                    if let Callee::Virtual(selector) = *callee =>
                {
                    if let Some(target) =
                        only_target(&program.selectors[selector], exact_types.get(&arguments[0]))
                    {
                        *callee = Callee::Direct(target);
                    } else if wants_tests && let Some(guards) = choose_guards(selector, heat, program) {
                        id = call_with_guards(function, id, instruction, guards, program);
                        continue;
                    }
                }
                _ => {}
            }
            function.blocks[id].instructions.push(instruction);
        }
    }
    decided
}

fn outcome(set: &TypeSet, exact: Option<&TypeId>) -> Option<bool> {
    match exact {
        Some(exact) => Some(set.members.contains(exact)),
        None => set.members.is_empty().then_some(false),
    }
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

/// The types to test for, each with its target, and what to call for any other.
struct Guards {
    tested: Vec<(TypeId, FunctionId)>,
    otherwise: Callee,
}

fn choose_guards(selector: SelectorId, heat: Heat, program: &Program) -> Option<Guards> {
    let targets = &program.selectors[selector].targets;
    let few = |wanted: &dyn Fn(FunctionId) -> bool| {
        let found = targets.iter().copied().filter(|&(_, target)| wanted(target)).take(MOST_TESTS + 1);
        Some(Vec::from_iter(found)).filter(|found| (1..=MOST_TESTS).contains(&found.len()))
    };
    let all_but = |&(_, shared): &(TypeId, FunctionId)| {
        Some(Guards { tested: few(&|target| target != shared)?, otherwise: Callee::Direct(shared) })
    };
    let complete =
        targets.iter().rev().take(MOST_TESTS + 1).filter_map(all_but).min_by_key(|it| it.tested.len());
    if complete.is_some() {
        let is_inlined = |&(_, target): &(_, FunctionId)| inline::is_likely(&program.functions[target], heat);
        return complete.filter(|_| targets.iter().any(is_inlined));
    }
    // Among many targets, it still pays to pick out those that take less time than the call itself.
    let tested = few(&|target| inline::is_trivial(&program.functions[target]))?;
    Some(Guards { tested, otherwise: Callee::Virtual(selector) })
}

/// Ends block `id` with a chain of type tests and calls. Gives the block where they meet again.
fn call_with_guards(
    function: &mut Function,
    mut id: BlockId,
    call: Instruction,
    guards: Guards,
    program: &mut Program,
) -> BlockId {
    let Instruction { results, op: Op::Call(_, arguments), origin } = call else {
        unreachable!("the caller saw a call")
    };
    let after = function.split_exit(id, &results);
    let end_with_call = |function: &mut Function, id: BlockId, callee| {
        let values = function.fresh_copies_of(&results);
        let block = &mut function.blocks[id];
        block.instructions.push(Instruction::new(
            values.clone(),
            Op::Call(callee, arguments.clone()),
            origin,
        ));
        block.exit = Exit::Jump(Edge { target: after, arguments: values });
    };
    for (receiver, target) in guards.tested {
        let set = TypeSet { name: program.types[receiver].name.clone(), members: vec![receiver] };
        let set = program.type_sets.push(set);
        let matches = function.vars.push(Kind::I32);
        let [matched, other] = [(); 2].map(|()| function.blocks.push(Block::default()));
        let block = &mut function.blocks[id];
        block.instructions.push(Instruction::new([matches], Op::IsType(arguments[0], set), origin));
        block.exit = Exit::Branch(matches, [matched.into(), other.into()]);
        block.exit_origin = origin;
        end_with_call(function, matched, Callee::Direct(target));
        id = other;
    }
    end_with_call(function, id, guards.otherwise);
    after
}
