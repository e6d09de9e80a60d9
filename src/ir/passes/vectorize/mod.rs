//! Vectorisation: does several iterations of a loop at once, with each in one *lane* of the CPU's vector registers.
//!
//! ```text
//! do a[i] = b[i] * k;           count = (left - 1) rounded down to a multiple of 4
//! while (i++, --left > 0)       if (count != 0 && the guards pass)
//!                                   for (done = 0; done < count; done += 4)
//!                                       a[i + done, and 3 more] = b[i + done, and 3 more] * (k, k, k, k)
//!                               the loop as it was, for the iterations that are left
//! ```
//!
//! It starts from the strips of [`strip_mining`](super::strip_mining), whose length is known, and which need no poll.
//! **The results stay the same to the last bit.** Each lane does just what its iteration would have done. If any lane
//! would leave the loop, by a fault or otherwise, that *round* stores nothing, and the scalar loop takes over.
//!
//! | Step | File |
//! |---|---|
//! | Turn branches into selects, giving a graph of values | [`flatten`], [`dataflow`], [`ranges`], [`division`] |
//! | Find what one iteration passes to the next | [`reductions`], [`dependences`] |
//! | Write the vector code | [`rounds`], [`widen`], [`structs`], [`writer`] |
//! | Keep it if it is faster | [`cost`] |

mod cost;
mod dataflow;
mod dependences;
mod division;
mod flatten;
mod ranges;
mod reductions;
mod rounds;
mod structs;
mod widen;
mod writer;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use self::dataflow::Dataflow;
use self::rounds::Strip;
use crate::ir::analysis::{Definitions, Graph, Heat, Loop, find_loops};
use crate::ir::{BlockId, FunctionId, Op, Program};

/// Says whether the function changed.
pub fn run(program: &mut Program, id: FunctionId, is_called_often: bool) -> bool {
    let function = &program.functions[id];
    if !function.blocks.values().any(|block| block.is_strip_header) {
        return false;
    }
    let graph = Graph::of(function);
    let heat = Heat::of_blocks(function, &graph, program);
    let definitions = Definitions::of(function, &graph);
    // A loop that runs only once would not repay the time to compile it. A strip is two loops deep by itself.
    let runs_often = |body: &Loop| is_called_often || heat[body.header] > Heat::Loops(2);
    let tested = function
        .instructions()
        .filter_map(|it| if let Op::IsType(var, _) = it.op { Some(var) } else { None });
    let of_unknown_type = FxHashSet::from_iter(tested);

    let mut vars = function.vars.clone();
    let mut added = Vec::new();
    let mut detours = Vec::new();
    for body in &find_loops(&graph) {
        if !function.blocks[body.header].is_strip_header || !runs_often(body) {
            continue;
        }
        let Some(strip) = Strip::of(body, function, &graph, &definitions, &heat) else { continue };
        let start = BlockId::new(function.blocks.len() + added.len());
        if let Some(blocks) =
            strip.vector_loop(Dataflow::new(&mut vars, &definitions), &of_unknown_type, start)
        {
            added.extend(blocks);
            detours.push((strip.entered_from, body.header, start));
        }
    }
    if detours.is_empty() {
        return false;
    }
    let function = &mut program.functions[id];
    function.vars = vars;
    added.into_iter().for_each(|block| _ = function.blocks.push(block));
    for (from, header, start) in detours {
        for edge in function.blocks[from].exit.edges_mut().filter(|edge| edge.target == header) {
            *edge = start.into();
        }
    }
    true
}
