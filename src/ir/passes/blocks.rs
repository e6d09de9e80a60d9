//! Tidies the control-flow graph: skips empty blocks, joins straight lines, and drops what nothing reaches.

use std::mem::take;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};

use crate::ir::analysis::{Graph, table_for};
use crate::ir::{Block, BlockId, Edge, Exit, Function, Instruction, Op};

pub fn tidy(function: &mut Function) {
    skip_empty_blocks(function);
    let graph = Graph::of(function);
    let mut joined = SecondaryMap::<BlockId, bool>::new();
    for &id in &graph.order {
        while let Exit::Jump(edge) = &function.blocks[id].exit
            && graph.only_predecessor(edge.target).is_some()
        {
            let edge = edge.clone();
            let next = take(&mut function.blocks[edge.target]);
            let block = &mut function.blocks[id];
            let copy = |(&to, from)| Instruction::new([to], Op::Copy(from), block.exit_origin);
            let copies: Vec<_> = next.parameters.iter().zip(edge.arguments).map(copy).collect();
            block.instructions.extend(copies.into_iter().chain(next.instructions));
            block.exit = next.exit;
            block.exit_origin = next.exit_origin;
            joined[edge.target] = true;
        }
    }
    renumber(function, graph.order.into_iter().filter(|&id| !joined[id]).collect());
}

pub fn drop_unreachable(function: &mut Function) {
    renumber(function, Graph::of(function).order);
}

/// Points each jump to a block that only jumps on at the end of that chain. Were some jumps to skip a loop's empty
/// header and others not, the loop would have two ways in.
fn skip_empty_blocks(function: &mut Function) {
    let only_jump = |id: BlockId| match &function.blocks[id] {
        Block { exit: Exit::Jump(onward), parameters, instructions, .. }
            if parameters.is_empty() && instructions.is_empty() =>
        {
            Some(onward)
        }
        _ => None,
    };
    let mut shortcuts = SecondaryMap::<BlockId, Option<Edge>>::new();
    let mut seen = EntitySet::new();
    let mut chain = Vec::new();
    for mut id in function.blocks.keys() {
        while let Some(onward) = only_jump(id)
            && seen.insert(id)
        {
            chain.push((id, onward));
            id = onward.target;
        }
        while let Some((id, onward)) = chain.pop() {
            shortcuts[id] = Some(shortcuts[onward.target].as_ref().unwrap_or(onward).clone());
        }
    }
    for edge in function.blocks.values_mut().flat_map(|block| block.exit.edges_mut()) {
        if let Some(shortcut) = &shortcuts[edge.target] {
            *edge = shortcut.clone();
        }
    }
}

/// Keeps just these blocks, numbered in this order.
fn renumber(function: &mut Function, kept: Vec<BlockId>) {
    if kept.iter().copied().eq(function.blocks.keys()) {
        return;
    }
    let mut number = table_for::<BlockId, usize>(function.blocks.len());
    kept.iter().enumerate().for_each(|(index, &id)| number[id] = index);
    let mut blocks: PrimaryMap<BlockId, _> = kept.iter().map(|&id| take(&mut function.blocks[id])).collect();
    for edge in blocks.values_mut().flat_map(|block| block.exit.edges_mut()) {
        edge.target = BlockId::new(number[edge.target]);
    }
    function.blocks = blocks;
}
