//! Inserts the polls at which a thread notices that the collector wants it to stop.
//!
//! A thread can run for long in only two ways: by looping, or by calling twice. Calls that each make just one more
//! soon reach the end of the stack. So a poll on each back edge, and one between two calls, bound the time to a safe
//! point. A function that polls once need not do so again, since it makes only so many calls.
//!
//! The optimiser leaves out those that the bound does not need: within a strip of [`strip_mining`], after calls
//! that are known to be short, and wherever an allocation is certain, since that soon uses up the thread's
//! buffer and the refill is a safe point.
//!
//! [`strip_mining`]: super::strip_mining

use std::mem::{replace, take};

use cranelift_entity::SecondaryMap;

use super::options::PassOptions;
use crate::ir::analysis::{Graph, find_loops};
use crate::ir::{Block, BlockId, Callee, Exit, Function, FunctionId, Instruction, Op, Program, SelectorId};

/// Calls that take no more instructions than this need no poll between them.
const SHORT_CALLS: u32 = 1000;
/// A loop with more back edges than this, such as an interpreter's, has one poll for them all at its header.
const MOST_POLLED_EDGES: usize = 2;

pub struct Polls {
    options: PassOptions,
    /// The most instructions that a call of each function can run without a poll.
    lengths: SecondaryMap<FunctionId, u32>,
    /// The greatest length among each selector's targets.
    longest_target: SecondaryMap<SelectorId, Option<u32>>,
}

impl Polls {
    pub fn new(options: PassOptions) -> Polls {
        Polls { options, lengths: SecondaryMap::with_default(u32::MAX), longest_target: SecondaryMap::new() }
    }

    /// Callees come here before their callers. Only recursion breaks that, so one that has not counts as endless.
    pub fn insert(&mut self, program: &mut Program, id: FunctionId) {
        let length_of_call = |instruction: &Instruction| match instruction.op {
            // It is made only once, and polls by itself.
            Op::Call(Callee::Direct(callee), _) if program.class_checks.contains_key(&callee) => 0,
            Op::Call(Callee::Direct(callee), _) => self.lengths[callee],
            Op::Call(Callee::Virtual(selector), _) => {
                *self.longest_target[selector].get_or_insert_with(|| {
                    let targets = program.selectors[selector].targets.iter();
                    targets.map(|&(_, target)| self.lengths[target]).max().unwrap_or(0)
                })
            }
            _ => 0,
        };
        let length = poll_function(&mut program.functions[id], self.options, length_of_call);
        if self.options.optimize {
            self.lengths[id] = length;
        }
    }
}

/// Gives the most instructions that a call of the function adds to the time since the last poll.
fn poll_function(
    function: &mut Function,
    options: PassOptions,
    mut length_of_call: impl FnMut(&Instruction) -> u32,
) -> u32 {
    let graph = Graph::of(function);
    let will_stop = |instruction: &Instruction| match instruction.op {
        Op::New(_) | Op::NewArray(..) => options.optimize && options.bump_allocation,
        _ => instruction.op == Op::Poll,
    };
    let mut loops = Vec::new();
    for body in find_loops(&graph).iter().filter(|body| !function.blocks[body.header].is_strip_header) {
        let unchecked = |&latch: &BlockId| !body.always_before(latch, function, &graph).any(will_stop);
        loops.push((body.header, Vec::from_iter(graph.latches(body.header).filter(unchecked))));
    }

    // For each block, how long the calls up to its end may have taken, or `None` if it is certain to have polled.
    // A loop has its own poll, so only forward edges matter here.
    let mut called = SecondaryMap::<BlockId, Option<u32>>::new();
    let mut longest = 0;
    for &id in &graph.order {
        let mut so_far = graph.predecessors[id].iter().map(|&from| called[from]).max().unwrap_or(Some(0));
        let block = &mut function.blocks[id];
        for instruction in take(&mut block.instructions) {
            let length = length_of_call(&instruction);
            let needs_poll = length > SHORT_CALLS && so_far > Some(SHORT_CALLS);
            if needs_poll {
                block.instructions.push(Instruction::new([], Op::Poll, instruction.origin));
            }
            let has_stopped = needs_poll || will_stop(&instruction);
            so_far = so_far.filter(|_| !has_stopped).map(|before| before.saturating_add(length));
            block.instructions.push(instruction);
        }
        called[id] = so_far;
        if let Exit::Return(_) = block.exit {
            longest = longest.max(so_far.unwrap_or(0));
        }
    }

    for (header, latches) in loops {
        if latches.len() > MOST_POLLED_EDGES {
            let block = &mut function.blocks[header];
            block.instructions.insert(0, Instruction::new([], Op::Poll, block.exit_origin));
        } else {
            latches.into_iter().for_each(|latch| poll_on_edge(function, latch, header));
        }
    }
    longest.saturating_add(function.instructions().count() as u32 + 1)
}

/// A latch that branches may be in an inner loop too, so the poll gets a block of its own.
fn poll_on_edge(function: &mut Function, latch: BlockId, header: BlockId) {
    let own = function.blocks.next_key();
    let block = &mut function.blocks[latch];
    let poll = Instruction::new([], Op::Poll, block.exit_origin);
    if let Exit::Jump(_) = block.exit {
        return block.instructions.push(poll);
    }
    // A latch with several edges to the header is listed once for each.
    let edge =
        block.exit.edges_mut().find(|edge| edge.target == header).expect("a latch jumps to its header");
    let exit = Exit::Jump(replace(edge, own.into()));
    function.blocks.push(Block { instructions: vec![poll], exit, ..Block::default() });
}
