//! A guess at how often each block runs. Mini compiles before anything has run, so it has no profile.

use cranelift_entity::SecondaryMap;

use super::{Graph, find_loops};
use crate::ir::{BlockId, Callee, Exit, Function, Inlining, Op, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    /// Every path from here ends in a throw.
    Doomed,
    /// A handler, or a branch that the library takes rarely, such as the one that grows a list.
    Rare,
    /// Inside so many loops.
    Loops(u32),
}

impl Heat {
    pub fn is_cold(self) -> bool {
        self <= Heat::Rare
    }

    pub fn is_in_loop(self) -> bool {
        matches!(self, Heat::Loops(1..))
    }

    pub fn of_blocks(function: &Function, graph: &Graph, program: &Program) -> SecondaryMap<BlockId, Heat> {
        let mut heat = SecondaryMap::with_default(Heat::Loops(0));
        for &id in find_loops(graph).iter().flat_map(|body| &body.blocks) {
            if let Heat::Loops(depth) = &mut heat[id] {
                *depth += 1;
            }
        }
        for &id in graph.order.iter().rev() {
            let is_doomed = match &function.blocks[id].exit {
                Exit::Return(_) => false,
                Exit::Invoke([next, _]) => heat[next.target] == Heat::Doomed,
                exit => exit.edges().all(|edge| heat[edge.target] == Heat::Doomed),
            };
            if is_doomed {
                heat[id] = Heat::Doomed;
            }
        }
        for &id in &graph.order[1..] {
            let mut entries = graph.predecessors[id].iter().filter(|&&from| !graph.dominates(id, from));
            // A handler is the usual way on from code that always throws.
            let is_exceptional = |&from: &BlockId| match &function.blocks[from].exit {
                Exit::Try(_, [usual, handler]) | Exit::Invoke([usual, handler]) => {
                    handler.target == id && heat[usual.target] != Heat::Doomed
                }
                _ => false,
            };
            if entries.all(|&from| heat[from] == Heat::Rare)
                || graph.predecessors[id].iter().any(is_exceptional)
                || is_kept_out_of_line(id, function, graph, program)
                || is_first_use(id, function, graph, program)
            {
                heat[id] = heat[id].min(Heat::Rare);
            }
        }
        heat
    }
}

/// The library marks a rare case by branching to a call of a `NoInlining` method.
fn is_kept_out_of_line(id: BlockId, function: &Function, graph: &Graph, program: &Program) -> bool {
    let Some(from) = graph.only_predecessor(id) else { return false };
    let branch = function.blocks[from].exit_origin;
    let marks_rare_case =
        |callee: &Function| callee.inlining == Inlining::Never && !callee.source.is_long_search;
    let calls_out = function.blocks[id].instructions.iter().any(|instruction| {
        matches!(instruction.op, Op::Call(Callee::Direct(callee), _)
            if marks_rare_case(&program.functions[callee]) && instruction.origin.inlined == branch.inlined)
    });
    let is_chosen = function.blocks[from].exit.to_handler().is_none();
    is_chosen && calls_out && program.source_of(function, branch).is_library
}

/// A branch that does nothing but initialise a class.
fn is_first_use(id: BlockId, function: &Function, graph: &Graph, program: &Program) -> bool {
    graph.only_predecessor(id).is_some()
        && matches!(&function.blocks[id].instructions[..], [only] if program.class_check(&only.op).is_some())
}
