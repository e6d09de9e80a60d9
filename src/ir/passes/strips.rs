//! Runs a small inner loop in strips: one careful turn, then as many bare turns as that turn has shown to be
//! safe.
//!
//! ```text
//! for (; i < n; i++)            again: if (!(i < n)) leave
//!     sum += this.a[i];                a = this.a; check a and i; sum += a[i++]
//!                                      left = min(n - i, a.Length - i, a few thousand)
//!                                      while (left-- != 0) sum += a[i++]
//!                                      poll; goto again
//! ```
//!
//! The careful turn is the loop as written, so every fault happens exactly when it should. The bare turns are a
//! copy that lacks what does not change, the tests and bounds checks that follow a counter, and the poll. A strip
//! is short enough that the collector never waits long.

use super::PassOptions;
use super::loop_copies::{Turn, add_turn, clone_turn, redirect_back_edges};
use crate::ir::analysis::{Definitions, Fact, Graph, Heat, Loop, Summaries, Turns, find_loops};
use crate::ir::{
    BinaryOp, Block, BlockId, Comparison, Constant, Edge, Exit, Function, Instruction, Kind, Op, Program, Var,
};

/// The largest loop that is copied, in instructions. In a longer one, the savings hardly show.
const LARGEST_LOOP: usize = 160;
/// About the most instructions in one strip.
const STRIP_WORK: usize = 50_000;

/// A test that holds for as long as `low` has not passed `high`, while each turn brings them `speed` closer.
struct Gap {
    /// Zero if absent.
    low: Option<Var>,
    high: Var,
    may_meet: bool,
    speed: u32,
}

pub struct Strip {
    body: Loop,
    /// The code of a bare turn. It assigns the same variables as the careful one, and uses the rest of those.
    bare: Turn,
    gaps: Vec<Gap>,
    most_turns: i32,
}

/// Finds the loops that would gain.
pub fn design_all(function: &Function, program: &Program, summaries: &Summaries) -> Vec<Strip> {
    let graph = Graph::of(function);
    let loops = find_loops(&graph);
    if loops.is_empty() {
        return Vec::new();
    }
    let (definitions, heat) = (Definitions::of(function, &graph), Heat::of_blocks(function, &graph, program));
    // Next to a call a check costs little, and a hoisted value would only be spilled around it.
    let often_calls = |&id: &BlockId| {
        !heat[id].is_cold() && function.blocks[id].instructions.iter().any(|it| matches!(it.op, Op::Call(..)))
    };
    let suitable = loops.iter().filter(|body| {
        !heat[body.header].is_cold()
            && body.instructions(function).nth(LARGEST_LOOP).is_none()
            && body.is_innermost(&graph)
            && !body.blocks.iter().any(often_calls)
    });
    let design = |body| {
        design(body, function, &definitions, &Turns::of(body, function, &graph, &definitions, summaries))
    };
    suitable.filter_map(design).collect()
}

/// Gives nothing if a bare turn would be no shorter.
fn design(body: &Loop, function: &Function, definitions: &Definitions, turns: &Turns) -> Option<Strip> {
    let mut bare = clone_turn(function, body);
    let (mut gaps, mut saves_work) = (Vec::new(), false);
    for (_, block) in bare.iter_mut().filter(|(id, _)| turns.path.contains(id)) {
        block.instructions.retain(|instruction| match instruction.op {
            ref op if turns.is_invariant(op) => {
                saves_work |=
                    matches!(op, Op::Load(_) | Op::Length(_) | Op::CheckNull(_) | Op::CheckBounds { .. });
                false
            }
            Op::CheckBounds { index, length } => {
                bounds_gap(index, length, turns).map(|gap| gaps.push(gap)).is_none()
            }
            _ => true,
        });
        if let Exit::Branch(condition, edges) = &block.exit
            && let Some(stays) = body.stays_when(edges)
        {
            let gap = definitions.fact_when(*condition, stays).and_then(|fact| test_gap(fact, turns));
            if gap.is_some() || turns.step(*condition) == Some(0) {
                gaps.extend(gap);
                block.exit = Exit::Jump(edges[usize::from(!stays)].clone());
            }
        }
    }
    let most_turns = (STRIP_WORK / (body.instructions(function).count() + 1)) as i32;
    (saves_work || !gaps.is_empty()).then_some(Strip { body: body.clone(), bare, gaps, most_turns })
}

fn bounds_gap(index: Var, length: Var, turns: &Turns) -> Option<Gap> {
    let step = turns.step(index).filter(|&step| step != 0 && turns.step(length) == Some(0))?;
    let (low, high) = if step > 0 { (Some(index), length) } else { (None, index) };
    Some(Gap { low, high, may_meet: step < 0, speed: step.unsigned_abs() })
}

/// Neither side may move away from the other, or it could wrap round.
fn test_gap(Fact(how, low, high): Fact, turns: &Turns) -> Option<Gap> {
    let may_meet = match how {
        Comparison::Less | Comparison::LessUnsigned => false,
        Comparison::LessOrEqual | Comparison::LessOrEqualUnsigned => true,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let (rise, fall) = (turns.step(low)?, turns.step(high)?);
    let speed = rise.unsigned_abs().saturating_add(fall.unsigned_abs());
    (rise >= 0 && fall <= 0 && speed != 0).then_some(Gap { low: Some(low), high, may_meet, speed })
}

/// Afterwards the function needs converting to SSA form again.
pub fn build(function: &mut Function, Strip { body, bare, gaps, most_turns }: Strip, options: PassOptions) {
    let header = body.header;
    let origin = function.blocks[header].exit_origin;
    let parameters = function.blocks[header].parameters.clone();
    let next = function.fresh_copies_of(&parameters);
    let left = function.vars.push(Kind::I32);
    let with_next = |target| Edge { target, arguments: next.clone() };

    let poll = Vec::from_iter(options.polls.then(|| Instruction::new([], Op::Poll, origin)));
    let again = Block { instructions: poll, exit: Exit::Jump(with_next(header)), ..Block::default() };
    let again = function.blocks.push(again);
    let [after_careful, after_bare] = [(); 2].map(|()| function.blocks.push(Block::default()));
    let bare_header = add_turn(function, &body, bare, after_bare);
    function.blocks[bare_header].heads_strip = true;
    redirect_back_edges(function, &body, after_careful);

    for id in [after_careful, after_bare] {
        let mut instructions = Vec::new();
        let mut emit = |op| {
            let result = function.vars.push(Kind::I32);
            instructions.push(Instruction::new([result], op, origin));
            result
        };
        let turns = if id == after_careful {
            safe_turns(&gaps, most_turns, &mut emit)
        } else {
            let one = emit(Op::Constant(Constant::I32(1)));
            emit(Op::Binary(BinaryOp::Subtract, left, one))
        };
        let zero = emit(Op::Constant(Constant::I32(0)));
        let goes_on = emit(Op::Compare(Comparison::Less, zero, turns));
        instructions.push(Instruction::new([left], Op::Copy(turns), origin));
        let exit = Exit::Branch(goes_on, [with_next(bare_header), again.into()]);
        function.blocks[id] =
            Block { parameters: next.to_vec(), instructions, exit, exit_origin: origin, ..Block::default() };
    }
}

/// How many more turns leave every gap open, given that all were open in the turn that has just ended.
fn safe_turns(gaps: &[Gap], most_turns: i32, mut emit: impl FnMut(Op) -> Var) -> Var {
    let mut least = emit(Op::Constant(Constant::I32(most_turns)));
    for gap in gaps {
        let width = gap.low.map_or(gap.high, |low| emit(Op::Binary(BinaryOp::Subtract, gap.high, low)));
        let [margin, speed] =
            [i32::from(!gap.may_meet), gap.speed as i32].map(|it| emit(Op::Constant(Constant::I32(it))));
        let slack = emit(Op::Binary(BinaryOp::Subtract, width, margin));
        let turns = emit(Op::Binary(BinaryOp::DivideUnsigned, slack, speed));
        let condition = emit(Op::Compare(Comparison::LessUnsigned, turns, least));
        least = emit(Op::Select { condition, if_true: turns, if_false: least });
    }
    least
}
