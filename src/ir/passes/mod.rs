//! The passes that take a lowered program to the form that the JIT compiles, and the order they run in.
//!
//! Each pass is one file, and each keeps one promise: **no allocation is ever removed**, because
//! allocations are what people come to Mini to measure.
//!
//! With `--no-opt` only the necessary ones run: [`blocks`], [`ssa`] and [`polls`].

mod allocations;
mod blocks;
mod bounds;
mod dead_code;
mod devirtualize;
mod faults;
mod fold;
mod if_conversion;
mod inline;
mod jump_threading;
mod loop_copies;
mod polls;
mod scalar_replacement;
mod simplify;
mod ssa;
mod strip_mining;
mod unroll;
mod value_numbering;
mod young_stores;

pub use super::analysis::reachable;
use super::analysis::{Summaries, called_often};
use super::{Function, FunctionId, Op, Program};

/// What the passes need to know of the run, and of its collector.
#[derive(Clone, Copy, Debug)]
pub struct PassOptions {
    pub optimize: bool,
    /// Threads stop only where they poll or allocate.
    pub polls: bool,
    /// Objects are cut from a buffer, and a thread that runs out of it reaches a safe point.
    pub bump_allocation: bool,
    /// The most bytes of fields that a group of objects may have, to share one limit check.
    pub largest_group: usize,
    /// The barrier ignores a store into a new object of up to this size, which stays new until the
    /// next safe point.
    pub born_young_up_to: Option<usize>,
}

impl PassOptions {
    /// Options under which every pass runs, for testing them with no collector at hand.
    #[cfg(any(test, fuzzing))]
    pub const EVERY_PASS: PassOptions = PassOptions {
        optimize: true,
        polls: true,
        bump_allocation: true,
        largest_group: 256,
        born_young_up_to: Some(1024),
    };
}

/// Runs every pass. Afterwards, the functions that [`reachable`] lists are ready for the JIT.
pub fn prepare(program: &mut Program, options: PassOptions) {
    for id in reachable(program) {
        let mut function = program.functions[id].clone();
        if options.optimize {
            faults::cut_paths(&mut function, program);
        }
        blocks::tidy(&mut function);
        ssa::convert(&mut function);
        program.functions[id] = function;
    }
    let mut summaries = Summaries::new(program);
    if options.optimize {
        let order = reachable(program);
        let often = called_often(program, &order);
        for id in order {
            optimize_calls(program, id, often.contains(id), &summaries);
            summaries.record(id, &program.functions[id]);
        }
    }
    let order = reachable(program);
    if options.optimize {
        order.iter().for_each(|&id| optimize_loops(program, id, &summaries, options));
    }
    if options.polls {
        polls::insert(program, &order, options);
    }
    for id in order {
        if options.optimize && options.largest_group > 0 {
            allocations::merge(&mut program.functions[id], &program.types, options.largest_group);
        }
        if options.optimize
            && let Some(largest) = options.born_young_up_to
        {
            young_stores::mark(&mut program.functions[id], &program.types, largest);
        }
    }
}

/// Inlines into one function, whose callees are already optimised, and cleans up what that exposes.
fn optimize_calls(program: &mut Program, id: FunctionId, is_called_often: bool, summaries: &Summaries) {
    clean(&mut program.functions[id]);
    if program.functions[id].is_huge() {
        return dead_code::renumber_variables(&mut program.functions[id]);
    }
    // The first round can reveal which object a virtual call goes to. It also leaves the function ready to be
    // inlined into itself, if it is recursive.
    for is_first_round in [true, false] {
        let mut function = program.functions[id].clone();
        devirtualize::run(&mut function, program, is_called_often, is_first_round);
        let inlined =
            inline::run(&mut function, program, is_called_often, |callee| callee != id || !is_first_round);
        if inlined {
            clean(&mut function);
        }
        if inlined || is_first_round {
            if jump_threading::thread(&mut function) | scalar_replacement::split(&mut function) {
                ssa::convert(&mut function);
                clean(&mut function);
            }
            if value_numbering::remove(&mut function, summaries) {
                clean(&mut function);
            }
        }
        dead_code::renumber_variables(&mut function);
        let calls = function.instructions().any(|instruction| matches!(instruction.op, Op::Call(..)));
        program.functions[id] = function;
        if !calls {
            break;
        }
    }
}

/// Comes after all inlining, since it makes functions larger.
fn optimize_loops(program: &mut Program, id: FunctionId, summaries: &Summaries, options: PassOptions) {
    let function = &mut program.functions[id];
    if function.is_huge() {
        return;
    }
    // Twice, for a loop inside a loop.
    for _ in 0..2 {
        if !unroll::run(function) {
            break;
        }
        repair(function, summaries);
    }
    bounds::remove_checks(function);
    // The proofs about bounds read the branches that this removes.
    if if_conversion::run(function) {
        clean(function);
    }
    let strips = strip_mining::plan_all(&program.functions[id], program, summaries);
    let function = &mut program.functions[id];
    if !strips.is_empty() {
        strips.into_iter().for_each(|strip| strip_mining::build(function, strip, options));
        repair(function, summaries);
    }
    dead_code::remove(function);
}

/// Tidies up after a pass that has copied code.
fn repair(function: &mut Function, summaries: &Summaries) {
    ssa::convert(function);
    clean(function);
    if value_numbering::remove(function, summaries) {
        clean(function);
    }
}

/// Folds constants and copies, then drops what is no longer used.
fn clean(function: &mut Function) {
    // A folded branch can uncover more constants. Programs settle in two or three rounds.
    for _ in 0..4 {
        let changed_control_flow = simplify::run(function);
        dead_code::remove(function);
        blocks::tidy(function);
        if !changed_control_flow {
            break;
        }
    }
}
