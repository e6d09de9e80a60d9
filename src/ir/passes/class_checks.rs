//! Makes the checks cheap that initialise a class at its first use.
//!
//! A check that must follow another of the same class is removed. A loop that still has some is *versioned*:
//! it gets a copy without them, and goes over to that as soon as their flags are set. What is left tests its flag
//! in line.
//!
//! ```text
//! for (; i < n; i++)                    for (; !ready; i++)
//!     { check C; sum += C.x; }              { if (!(i < n)) leave; if (!ready) check C; sum += C.x; }
//!                                       for (; i < n; i++) sum += C.x;
//! ```

use std::collections::BTreeSet;
use std::mem::take;

use rustc_hash::FxHashSet;

use super::loop_copies::{add_iteration, clone_iteration};
use crate::ir::analysis::{CheckedClasses, Graph, Heat, Loop, find_loops};
use crate::ir::{BinaryOp, Block, Edge, Exit, Function, FunctionId, Instruction, Kind, Op, Program};

/// The largest loop that is copied, in instructions. In a longer one, testing a flag hardly shows.
const LARGEST_LOOP: usize = 400;

pub fn remove_needless(function: &mut Function, id: FunctionId, classes: &CheckedClasses) {
    let needless = classes.needless_checks(id, function);
    for (id, block) in function.blocks.iter_mut() {
        let numbered = take(&mut block.instructions).into_iter().enumerate();
        block.instructions =
            numbered.filter(|(at, _)| !needless.contains(&(id, *at))).map(|(_, it)| it).collect();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loops {
    /// Those with loops inside, so that in the copy the inner loops start as they were written.
    Nests,
    /// These need it even in a versioned nest, which leaves its slow copy only between two outer iterations.
    Innermost,
}

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn version(function: &mut Function, program: &Program, which: Loops) -> bool {
    let graph = Graph::of(function);
    let heat = Heat::of_blocks(function, &graph, program);
    let mut copied = FxHashSet::default();
    for body in find_loops(&graph) {
        if !copied.contains(&body.header)
            && !heat[body.header].is_cold()
            && body.instructions(function).nth(LARGEST_LOOP).is_none()
            && body.is_innermost(&graph) == (which == Loops::Innermost)
            && body.can_be_copied(function)
            && body.instructions(function).any(|it| program.class_check(&it.op).is_some())
        {
            add_unchecked_copy(function, &body, program);
            copied.extend(body.blocks);
        }
    }
    !copied.is_empty()
}

fn add_unchecked_copy(function: &mut Function, body: &Loop, program: &Program) {
    let checks =
        BTreeSet::from_iter(body.instructions(function).filter_map(|it| program.class_check(&it.op)));
    let mut iteration = clone_iteration(function, body);
    for (_, block) in &mut iteration {
        block.instructions.retain(|it| program.class_check(&it.op).is_none());
    }
    let parameters = take(&mut function.blocks[body.header].parameters);
    let next = function.fresh_copies_of(&parameters);
    let unchecked = function.blocks.push(Block { parameters: next.to_vec(), ..Block::default() });
    let copied_header = add_iteration(function, body, iteration, unchecked);
    function.blocks[unchecked].exit = Exit::Jump(Edge { target: copied_header, arguments: next });

    // The old header moves, and the test of the flags takes its place.
    let header = take(&mut function.blocks[body.header]);
    let origin = header.exit_origin;
    let checked = function.blocks.push(header);
    let mut instructions = Vec::new();
    let mut emit = |op| {
        let result = function.vars.push(Kind::I32);
        instructions.push(Instruction::new([result], op, origin));
        result
    };
    let flags = Vec::from_iter(checks.iter().map(|check| emit(Op::Load(program.class_checks[check]))));
    let all_set = flags.into_iter().reduce(|one, other| emit(Op::Binary(BinaryOp::And, one, other)));
    let to_unchecked = Edge { target: unchecked, arguments: parameters[..].into() };
    let exit = Exit::Branch(all_set.expect("the loop has a check"), [to_unchecked, checked.into()]);
    function.blocks[body.header] =
        Block { parameters, instructions, exit, exit_origin: origin, ..Block::default() };
}

/// Puts each check behind a test of its flag.
pub fn test_flags(function: &mut Function, program: &Program) {
    for mut id in function.blocks.keys() {
        for instruction in take(&mut function.blocks[id].instructions) {
            let Some(check) = program.class_check(&instruction.op) else {
                function.blocks[id].instructions.push(instruction);
                continue;
            };
            let origin = instruction.origin;
            let after = function.split_exit(id, &[]);
            let exit = Exit::Jump(after.into());
            let first_use =
                Block { instructions: vec![instruction], exit, exit_origin: origin, ..Block::default() };
            let first_use = function.blocks.push(first_use);
            let is_set = function.vars.push(Kind::I32);
            let block = &mut function.blocks[id];
            block.instructions.push(Instruction::new(
                [is_set],
                Op::Load(program.class_checks[&check]),
                origin,
            ));
            block.exit = Exit::Branch(is_set, [after.into(), first_use.into()]);
            block.exit_origin = origin;
            id = after;
        }
    }
}
