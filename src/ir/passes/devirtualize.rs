//! Turns virtual calls into direct ones, which can then be inlined.
//!
//! The whole program is known, so a selector's list of targets is complete. With one target, or a receiver whose
//! type is known, the call is simply direct. With a few, and if one is small enough to inline, tests of the
//! receiver's type choose between direct calls. A test for a type of which the program makes no object always fails.

use std::mem::take;

use super::inline;
use crate::ir::analysis::{ExactTypes, Graph, Heat, ReturnedTypes};
use crate::ir::{
    Block, BlockId, Callee, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op, Program,
    Selector, SelectorId, TypeId, TypeSet,
};

/// Past this many tests, a jump through the table is faster.
const MOST_TESTS: usize = 3;
/// More pay if they leave no call at all, for then no register has to be saved.
const MOST_TRIVIAL_TESTS: usize = 5;

/// Whether a call with a few targets may become tests of its receiver's type.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeTests {
    Allowed,
    None,
}

/// Says whether it has decided a type test.
pub fn run(
    function: &mut Function,
    program: &mut Program,
    returned: &ReturnedTypes,
    is_called_often: bool,
    tests: TypeTests,
) -> bool {
    let depends_on_type =
        |it: &Instruction| matches!(it.op, Op::IsType(..) | Op::Call(Callee::Virtual(_), _));
    if !function.instructions().any(depends_on_type) {
        return false;
    }
    let graph = Graph::of(function);
    let heat = Heat::of_blocks(function, &graph, program);
    let exact_types = ExactTypes::of(function, &graph, program, returned);
    let mut decided = false;
    for mut id in function.blocks.keys() {
        let heat = heat[id];
        let runs_often = heat.is_in_loop() || (is_called_often && !heat.is_cold());
        let wants_tests = tests == TypeTests::Allowed && runs_often;
        for mut instruction in take(&mut function.blocks[id].instructions) {
            match &mut instruction.op {
                Op::IsType(object, set)
                    if let Some(passes) = outcome(&program.type_sets[*set], exact_types.get(*object)) =>
                {
                    instruction.op = Op::Constant(Constant::I32(passes.into()));
                    decided = true;
                }
                Op::Call(callee @ Callee::Virtual(_), arguments)
                    if let Callee::Virtual(selector) = *callee =>
                {
                    if let Some(target) =
                        only_target(&program.selectors[selector], exact_types.get(arguments[0]))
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

fn outcome(set: &TypeSet, exact: Option<TypeId>) -> Option<bool> {
    match exact {
        Some(exact) => Some(set.members.contains(&exact)),
        None => set.members.is_empty().then_some(false),
    }
}

fn only_target(selector: &Selector, exact: Option<TypeId>) -> Option<FunctionId> {
    let &(_, first) = selector.targets.first()?;
    match exact {
        Some(exact) => selector.target(exact),
        None => selector.targets.iter().all(|&(_, target)| target == first).then_some(first),
    }
}

/// The types that share a target. One test covers them all.
struct Group {
    target: FunctionId,
    receivers: Vec<TypeId>,
}

/// The types to test for, and what to call for any other.
struct Guards {
    tested: Vec<Group>,
    otherwise: Callee,
}

fn choose_guards(selector: SelectorId, heat: Heat, program: &Program) -> Option<Guards> {
    let targets = &program.selectors[selector].targets;
    let is_trivial = |target| inline::is_trivial(&program.functions[target]);
    let are_trivial = |groups: &Vec<Group>| groups.iter().all(|group| is_trivial(group.target));
    let few = groups(targets, |_| true, MOST_TRIVIAL_TESTS + 1)
        .filter(|all| all.len() <= MOST_TESTS + 1 || are_trivial(all));
    if let Some(mut tested) = few {
        let is_inlined = |group: &Group| inline::is_likely(&program.functions[group.target], heat);
        let is_worthwhile = tested.iter().any(is_inlined);
        // The largest group needs no test.
        tested.sort_by_key(|group| group.receivers.len());
        let otherwise = Callee::Direct(tested.pop()?.target);
        return is_worthwhile.then_some(Guards { tested, otherwise });
    }
    // Among many targets, it still pays to pick out those that take less time than the call itself.
    let tested = groups(targets, is_trivial, MOST_TESTS)?;
    Some(Guards { tested, otherwise: Callee::Virtual(selector) })
}

/// A group for each wanted target, if there are some but not too many.
fn groups(
    targets: &[(TypeId, FunctionId)],
    is_wanted: impl Fn(FunctionId) -> bool,
    most: usize,
) -> Option<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for &(receiver, target) in targets.iter().filter(|&&(_, target)| is_wanted(target)) {
        match groups.iter().position(|group| group.target == target) {
            Some(position) => groups[position].receivers.push(receiver),
            None if groups.len() == most => return None,
            None => groups.push(Group { target, receivers: vec![receiver] }),
        }
    }
    (!groups.is_empty()).then_some(groups)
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
    for Group { target, receivers } in guards.tested {
        let name = match receivers[..] {
            [only] => program.types[only].name.clone(),
            _ => format!("a receiver of {}", program.functions[target].source.name),
        };
        let set = program.type_sets.push(TypeSet { name, members: receivers });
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
