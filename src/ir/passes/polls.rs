//! Inserts the polls at which a thread notices that the collector wants it to stop.
//!
//! A thread can run for long in only two ways: by looping or by calling. So a poll on each back edge, and
//! one where a function that has called others returns, bound the time to a safe point.
//!
//! The optimiser leaves out those that the bound does not need: within a strip of [`strip_mining`], after calls
//! that are known to be short, and wherever an allocation is certain, since that soon uses up the thread's
//! buffer and the refill is a safe point.
//!
//! [`strip_mining`]: super::strip_mining

use std::mem::replace;

use cranelift_entity::SecondaryMap;

use super::options::PassOptions;
use crate::ir::analysis::{Graph, find_loops};
use crate::ir::{Block, BlockId, Callee, Exit, Function, FunctionId, Instruction, Op, Program, SelectorId};

/// The most instructions that a function's calls may take before it has to poll.
const SHORT_CALLS: u32 = 1000;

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
    let mut back_edges = Vec::new();
    for body in find_loops(&graph).iter().filter(|body| !function.blocks[body.header].is_strip_header) {
        let unchecked = |&latch: &BlockId| !body.always_before(latch, function, &graph).any(will_stop);
        back_edges.extend(graph.latches(body.header).filter(unchecked).map(|latch| (latch, body.header)));
    }

    // Calls inside a loop are followed by its poll, so only forward edges matter here.
    let mut called = SecondaryMap::<BlockId, u32>::new();
    let mut has_stopped = SecondaryMap::new();
    let mut longest = 0;
    for &id in &graph.order {
        let block = &mut function.blocks[id];
        let before = graph.predecessors[id].iter().map(|&from| called[from]).max().unwrap_or(0);
        called[id] = block.instructions.iter().map(&mut length_of_call).fold(before, u32::saturating_add);
        has_stopped[id] =
            graph.dominator[id].is_some_and(|it| has_stopped[it]) || block.instructions.iter().any(will_stop);
        match block.exit {
            Exit::Return(_) if called[id] <= SHORT_CALLS => longest = longest.max(called[id]),
            Exit::Return(_) if !has_stopped[id] => {
                block.instructions.push(Instruction::new([], Op::Poll, block.exit_origin))
            }
            _ => {}
        }
    }
    back_edges.into_iter().for_each(|(latch, header)| poll_on_edge(function, latch, header));
    longest + function.instructions().count() as u32 + 1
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
