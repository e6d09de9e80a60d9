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
mod inline;
mod jumps;
mod peel;
mod polls;
mod redundancy;
mod selects;
mod simplify;
mod slots;
mod ssa;
mod young_stores;

pub use super::analysis::reachable;
use super::analysis::{Summaries, called_often};
use super::{Function, FunctionId, Program};

/// What the passes need to know of the run, and of its collector.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub optimize: bool,
    /// Threads stop only where they poll or allocate.
    pub polls: bool,
    /// Objects are cut from a buffer, and a thread that runs out of it reaches a safe point.
    pub bump_allocation: bool,
    /// The barrier ignores a store into a new object, which stays new until the next safe point.
    pub new_objects_need_no_barrier: bool,
}

/// Runs every pass. Afterwards, the functions that [`reachable`] lists are ready for the JIT.
pub fn prepare(program: &mut Program, plan: Plan) {
    for id in reachable(program) {
        let mut function = program.functions[id].clone();
        if plan.optimize {
            faults::cut_paths(&mut function, program);
        }
        blocks::tidy(&mut function);
        ssa::convert(&mut function);
        program.functions[id] = function;
    }
    let mut summaries = Summaries::new(program);
    if plan.optimize {
        let order = reachable(program);
        let often = called_often(program, &order);
        for id in order {
            optimize_calls(program, id, often.contains(id), &summaries);
            summaries.record(id, &program.functions[id]);
        }
    }
    for id in reachable(program) {
        let Program { functions, types, .. } = program;
        let function = &mut functions[id];
        if plan.optimize {
            optimize_loops(function, &summaries);
        }
        if plan.polls {
            polls::insert(function, plan);
        }
        if plan.optimize && plan.bump_allocation {
            allocations::merge(function, types);
        }
        if plan.optimize && plan.new_objects_need_no_barrier {
            young_stores::mark(function, types);
        }
    }
}

/// Inlines into one function, whose callees are already optimised, and cleans up what that exposes.
fn optimize_calls(program: &mut Program, id: FunctionId, is_called_often: bool, summaries: &Summaries) {
    clean(&mut program.functions[id]);
    // A recursive function stays in the program meanwhile, to be inlined into itself.
    let mut function = program.functions[id].clone();
    // Inlining can reveal which object a virtual call goes to, so one more round may pay.
    for round in 0..2 {
        if !devirtualize::run(&mut function, program, is_called_often) && round > 0 {
            break;
        }
        if inline::run(&mut function, program, is_called_often) {
            clean(&mut function);
        }
        if jumps::thread(&mut function) | slots::split(&mut function) {
            ssa::convert(&mut function);
            clean(&mut function);
        }
        if redundancy::remove(&mut function, summaries) {
            clean(&mut function);
        }
    }
    dead_code::renumber_variables(&mut function);
    program.functions[id] = function;
}

/// Comes after all inlining, since it makes functions larger.
fn optimize_loops(function: &mut Function, summaries: &Summaries) {
    bounds::remove_checks(function);
    if peel::run(function, summaries) {
        ssa::convert(function);
        clean(function);
        redundancy::remove(function, summaries);
        clean(function);
        bounds::remove_checks(function);
    }
    // Last, since the proofs about bounds read the branches that this removes.
    selects::run(function);
    dead_code::remove(function);
    blocks::tidy(function);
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
