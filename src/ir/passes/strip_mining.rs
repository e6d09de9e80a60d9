//! Strip mining: turns a small inner loop into a loop over *strips*, each a bounded run of iterations.
//!
//! ```text
//! for (; i < n; i++)            again: if (!(i < n)) leave
//!     sum += this.a[i];                a = this.a; check a and i; sum += a[i++]
//!                                      left = min(n - i, a.Length - i, a few thousand)
//!                                      while (left-- != 0) sum += a[i++]
//!                                      poll; goto again
//! ```
//!
//! The first iteration of each strip is *peeled* off. It is the loop as written, so every fault happens exactly
//! when it should, and it shows how many more iterations are safe. Those run in an *unchecked* copy that lacks
//! the loop invariants, the tests and bounds checks on induction variables, and the poll. A strip is short
//! enough that the collector never waits long.

use cranelift_entity::SecondaryMap;

use super::gaps::{Gap, safe_iterations};
use super::loop_copies::{Iteration, add_iteration, clone_iteration, redirect_back_edges};
use super::options::PassOptions;
use crate::ir::analysis::{Definitions, Fact, Graph, Heat, Induction, Loop, Step, Summaries, find_loops};
use crate::ir::{
    BinaryOp, Block, BlockId, Comparison, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op,
    Program,
};

/// The largest loop that is copied, in instructions. In a longer one, the savings hardly show.
const LARGEST_LOOP: usize = 160;
/// About the most instructions in one strip.
const STRIP_WORK: usize = 50_000;

struct Strip {
    body: Loop,
    /// The code of an unchecked iteration. It assigns the same variables as the peeled one, and uses the rest of those.
    unchecked: Iteration,
    gaps: Vec<Gap>,
    most_iterations: i32,
}

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn run(program: &mut Program, id: FunctionId, summaries: &Summaries, options: PassOptions) -> bool {
    let strips = plan_all(&program.functions[id], program, summaries);
    let changed = !strips.is_empty();
    for strip in strips {
        build(&mut program.functions[id], strip, options);
    }
    changed
}

/// Finds the loops that would gain.
fn plan_all(function: &Function, program: &Program, summaries: &Summaries) -> Vec<Strip> {
    let graph = Graph::of(function);
    let loops = find_loops(&graph);
    if loops.is_empty() {
        return Vec::new();
    }
    let definitions = Definitions::of(function, &graph);
    let heat = Heat::of_blocks(function, &graph, program);
    // Next to a call a check costs little, and a hoisted value would only be spilled around it.
    let often_calls = |&id: &BlockId| {
        !heat[id].is_cold() && function.blocks[id].instructions.iter().any(|it| matches!(it.op, Op::Call(..)))
    };
    let suitable = loops.iter().filter(|body| {
        !heat[body.header].is_cold()
            && body.instructions(function).nth(LARGEST_LOOP).is_none()
            && body.is_innermost(&graph)
            && body.can_be_copied(function)
            && !body.blocks.iter().any(often_calls)
    });
    let plan_loop = |body| {
        let induction = Induction::of(body, function, &graph, &definitions, summaries);
        plan(body, function, &definitions, &induction, &heat)
    };
    suitable.filter_map(plan_loop).collect()
}

/// Gives nothing if an unchecked iteration would be no shorter.
fn plan(
    body: &Loop,
    function: &Function,
    definitions: &Definitions,
    induction: &Induction,
    heat: &SecondaryMap<BlockId, Heat>,
) -> Option<Strip> {
    let test_gap = |condition, stays| Gap::of(definitions.fact_when(condition, stays)?, induction);
    // A variable step costs a division for each strip. That is repaid only if it spares the poll too, and the loop
    // is not a search, which may end at once.
    let (mut ends_by_variable_step, mut is_search) = (false, false);
    for &id in &body.blocks {
        if let Exit::Branch(condition, edges) = &function.blocks[id].exit
            && let Some(stays) = body.stays_when(edges)
            && !heat[edges[usize::from(stays)].target].is_cold()
        {
            match test_gap(*condition, stays) {
                Some(gap) => ends_by_variable_step |= !gap.has_constant_speed(),
                None => is_search |= induction.step(*condition).is_none(),
            }
        }
    }
    let is_worthwhile = |gap: &Gap| gap.has_constant_speed() || (ends_by_variable_step && !is_search);

    let mut unchecked = clone_iteration(function, body);
    let mut gaps = Vec::new();
    let mut saves_work = false;
    for (_, block) in unchecked.iter_mut().filter(|(id, _)| induction.path.contains(id)) {
        block.instructions.retain(|instruction| match instruction.op {
            ref op if induction.is_invariant(op) => {
                saves_work |=
                    matches!(op, Op::Load(_) | Op::Length(_) | Op::CheckNull(_) | Op::CheckBounds { .. });
                false
            }
            Op::CheckBounds { index, length } => {
                let gap = Gap::of(Fact(Comparison::LessUnsigned, index, length), induction);
                let Some(gap) = gap.filter(is_worthwhile) else { return true };
                // An index that is in bounds also passes the loop's own `index < length`.
                gaps.retain(|earlier: &Gap| !earlier.is_between(index, length));
                gaps.push(gap);
                saves_work = true;
                false
            }
            _ => true,
        });
        if let Exit::Branch(condition, edges) = &block.exit
            && let Some(stays) = body.stays_when(edges)
        {
            let gap = test_gap(*condition, stays).filter(is_worthwhile);
            if gap.is_some() || induction.step(*condition) == Some(Step::ZERO) {
                gaps.extend(gap);
                block.exit = Exit::Jump(edges[usize::from(!stays)].clone());
            }
        }
    }
    let most_iterations = (STRIP_WORK / (body.instructions(function).count() + 1)) as i32;
    // A loop that always allocates has no poll to lose.
    let mut always = induction.path.iter().flat_map(|&id| &function.blocks[id].instructions);
    let saves_poll = !gaps.is_empty() && !always.any(|it| matches!(it.op, Op::New(_) | Op::NewArray(..)));
    (saves_work || saves_poll).then_some(Strip { body: body.clone(), unchecked, gaps, most_iterations })
}

fn build(
    function: &mut Function,
    Strip { body, unchecked, gaps, most_iterations }: Strip,
    options: PassOptions,
) {
    let header = body.header;
    let origin = function.blocks[header].exit_origin;
    let parameters = function.blocks[header].parameters.clone();
    let next = function.fresh_copies_of(&parameters);
    let left = function.vars.push(Kind::I32);
    let with_next = |target| Edge { target, arguments: next.clone() };

    let poll = Vec::from_iter(options.polls.then(|| Instruction::new([], Op::Poll, origin)));
    let again = Block { instructions: poll, exit: Exit::Jump(with_next(header)), ..Block::default() };
    let again = function.blocks.push(again);
    let [after_peeled, after_unchecked] = [(); 2].map(|()| function.blocks.push(Block::default()));
    let unchecked_header = add_iteration(function, &body, unchecked, after_unchecked);
    function.blocks[unchecked_header].is_strip_header = true;
    redirect_back_edges(function, &body, after_peeled);

    for id in [after_peeled, after_unchecked] {
        let mut instructions = Vec::new();
        let mut emit = |op| {
            let result = function.vars.push(Kind::I32);
            instructions.push(Instruction::new([result], op, origin));
            result
        };
        let iterations = if id == after_peeled {
            safe_iterations(&gaps, most_iterations, &mut emit)
        } else {
            let one = emit(Op::Constant(Constant::I32(1)));
            emit(Op::Binary(BinaryOp::Subtract, left, one))
        };
        let zero = emit(Op::Constant(Constant::I32(0)));
        let goes_on = emit(Op::Compare(Comparison::Less, zero, iterations));
        instructions.push(Instruction::new([left], Op::Copy(iterations), origin));
        let exit = Exit::Branch(goes_on, [with_next(unchecked_header), again.into()]);
        function.blocks[id] =
            Block { parameters: next.to_vec(), instructions, exit, exit_origin: origin, ..Block::default() };
    }
}
