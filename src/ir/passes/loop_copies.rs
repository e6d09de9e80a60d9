//! Copying a loop's blocks, for [`unroll`](super::unroll) and [`strip_mining`](super::strip_mining).
//!
//! A copy assigns the same variables as the original, and [`ssa`](super::ssa) tells them apart afterwards.

use cranelift_entity::EntityRef;

use crate::ir::analysis::Loop;
use crate::ir::{Block, BlockId, Function};

/// A loop's blocks, each with the number of its original, in order.
pub type Iteration = Vec<(BlockId, Block)>;

pub fn clone_iteration(function: &Function, body: &Loop) -> Iteration {
    let mut iteration: Iteration = body.blocks.iter().map(|&id| (id, function.blocks[id].clone())).collect();
    iteration.sort_by_key(|&(id, _)| id);
    iteration
}

/// Adds the blocks to the function, with their back edges going to `next`. Gives the copy of the header.
pub fn add_iteration(function: &mut Function, body: &Loop, iteration: Iteration, next: BlockId) -> BlockId {
    let first = function.blocks.len();
    let originals = Vec::from_iter(iteration.iter().map(|&(id, _)| id));
    let copy_of = |id| originals.binary_search(&id).map_or(id, |position| BlockId::new(first + position));
    for (_, mut block) in iteration {
        for edge in block.exit.edges_mut() {
            edge.target = if edge.target == body.header { next } else { copy_of(edge.target) };
        }
        function.blocks.push(block);
    }
    copy_of(body.header)
}

/// Makes the loop's own blocks go on to `next` instead of back to its header.
pub fn redirect_back_edges(function: &mut Function, body: &Loop, next: BlockId) {
    for &id in &body.blocks {
        for edge in function.blocks[id].exit.edges_mut().filter(|edge| edge.target == body.header) {
            edge.target = next;
        }
    }
}
