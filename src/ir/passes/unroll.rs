//! Writes out every iteration of a loop that has only a few, such as `for (dx = -1; dx <= 1; dx++)`.
//!
//! The counter is then a constant in each copy, and the tests on it fold away.

use super::fold;
use super::loop_copies::{add_iteration, clone_iteration, redirect_back_edges};
use crate::ir::analysis::{Definitions, Fact, Graph, Loop, find_loops};
use crate::ir::{Block, Constant, Exit, Function, Op, Var};

const MOST_ITERATIONS: usize = 8;
/// The most instructions in all the iterations together.
const LARGEST_RESULT: usize = 240;

/// Unrolls innermost loops. Says whether the function changed. It then needs converting to SSA form again.
pub fn run(function: &mut Function) -> bool {
    if !function.has_loop() {
        return false;
    }
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let chosen = find_loops(&graph).into_iter().filter_map(|body| {
        let iterations = count_iterations(&body, function, &definitions)?;
        let is_worthwhile = body.instructions(function).nth(LARGEST_RESULT / iterations.max(1)).is_none()
            && body.is_innermost(&graph)
            && body.can_be_copied(function)
            && !body.instructions(function).any(|it| matches!(it.op, Op::Call(..)));
        is_worthwhile.then_some((body, iterations))
    });
    let chosen = Vec::from_iter(chosen);

    for (body, iterations) in &chosen {
        // The loop's own blocks are the first iteration. The last copy only runs the test that fails.
        let parameters = function.blocks[body.header].parameters.clone();
        let mut next = function.blocks.push(Block { parameters, ..Block::default() });
        for _ in 0..*iterations {
            let iteration = clone_iteration(function, body);
            next = add_iteration(function, body, iteration, next);
        }
        redirect_back_edges(function, body, next);
    }
    !chosen.is_empty()
}

/// Needs a header that compares a counter with a constant, and a counter that starts as one.
fn count_iterations(body: &Loop, function: &Function, definitions: &Definitions) -> Option<usize> {
    let Exit::Branch(condition, edges) = &function.blocks[body.header].exit else { return None };
    let Fact(how, left, right) = definitions.fact_when(*condition, body.stays_when(edges)?)?;
    let start_and_step = |var: Var| {
        if definitions.block(var) != Some(body.header) || definitions.op(var).is_some() {
            return Some((definitions.int(var)?, 0));
        }
        let mut entering = definitions.incoming(var)?.filter(|(_, from)| !body.blocks.contains(from));
        let (start, _) = entering.next().filter(|_| entering.next().is_none())?;
        Some((definitions.int(start)?, body.step_of_counter(var, definitions)?))
    };
    let left = start_and_step(left)?;
    let right = start_and_step(right)?;
    let at = |(start, step): (i32, i32), iteration: usize| {
        Constant::I32(start.wrapping_add(step.wrapping_mul(iteration as i32)))
    };
    (0..=MOST_ITERATIONS)
        .find(|&iteration| fold::compare(how, at(left, iteration), at(right, iteration)) == Some(false))
}
