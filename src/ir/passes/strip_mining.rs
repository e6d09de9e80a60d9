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

use super::loop_copies::{Iteration, add_iteration, clone_iteration, redirect_back_edges};
use super::options::PassOptions;
use crate::ir::analysis::{Definitions, Fact, Graph, Heat, Induction, Loop, Summaries, find_loops};
use crate::ir::{
    BinaryOp, Block, BlockId, Comparison, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op,
    Program, Var,
};

/// The largest loop that is copied, in instructions. In a longer one, the savings hardly show.
const LARGEST_LOOP: usize = 160;
/// About the most instructions in one strip.
const STRIP_WORK: usize = 50_000;

/// A test that holds for as long as `low` has not passed `high`, while each iteration brings them `speed` closer.
struct Gap {
    /// Zero if absent.
    low: Option<Var>,
    high: Var,
    may_meet: bool,
    speed: u32,
}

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
        plan(body, function, &definitions, &induction)
    };
    suitable.filter_map(plan_loop).collect()
}

/// Gives nothing if an unchecked iteration would be no shorter.
fn plan(body: &Loop, function: &Function, definitions: &Definitions, induction: &Induction) -> Option<Strip> {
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
                bounds_gap(index, length, induction).map(|gap| gaps.push(gap)).is_none()
            }
            _ => true,
        });
        if let Exit::Branch(condition, edges) = &block.exit
            && let Some(stays) = body.stays_when(edges)
        {
            let gap = definitions.fact_when(*condition, stays).and_then(|fact| test_gap(fact, induction));
            if gap.is_some() || induction.step(*condition) == Some(0) {
                gaps.extend(gap);
                block.exit = Exit::Jump(edges[usize::from(!stays)].clone());
            }
        }
    }
    let most_iterations = (STRIP_WORK / (body.instructions(function).count() + 1)) as i32;
    (saves_work || !gaps.is_empty()).then_some(Strip { body: body.clone(), unchecked, gaps, most_iterations })
}

fn bounds_gap(index: Var, length: Var, induction: &Induction) -> Option<Gap> {
    let step = induction.step(index).filter(|&step| step != 0 && induction.step(length) == Some(0))?;
    let (low, high) = if step > 0 { (Some(index), length) } else { (None, index) };
    Some(Gap { low, high, may_meet: step < 0, speed: step.unsigned_abs() })
}

/// Neither side may move away from the other, or it could wrap round.
fn test_gap(Fact(how, low, high): Fact, induction: &Induction) -> Option<Gap> {
    let may_meet = match how {
        Comparison::Less | Comparison::LessUnsigned => false,
        Comparison::LessOrEqual | Comparison::LessOrEqualUnsigned => true,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let rise = induction.step(low)?;
    let fall = induction.step(high)?;
    let speed = rise.unsigned_abs().saturating_add(fall.unsigned_abs());
    (rise >= 0 && fall <= 0 && speed != 0).then_some(Gap { low: Some(low), high, may_meet, speed })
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

/// How many more iterations leave every gap open, given that all were open in the iteration that has just ended.
fn safe_iterations(gaps: &[Gap], most_iterations: i32, mut emit: impl FnMut(Op) -> Var) -> Var {
    let mut least = emit(Op::Constant(Constant::I32(most_iterations)));
    for gap in gaps {
        let width = gap.low.map_or(gap.high, |low| emit(Op::Binary(BinaryOp::Subtract, gap.high, low)));
        let [margin, speed] =
            [i32::from(!gap.may_meet), gap.speed as i32].map(|it| emit(Op::Constant(Constant::I32(it))));
        let slack = emit(Op::Binary(BinaryOp::Subtract, width, margin));
        let iterations = emit(Op::Binary(BinaryOp::DivideUnsigned, slack, speed));
        let condition = emit(Op::Compare(Comparison::LessUnsigned, iterations, least));
        least = emit(Op::Select { condition, if_true: iterations, if_false: least });
    }
    least
}
