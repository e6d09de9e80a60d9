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
mod fold;
mod inline;
mod jumps;
mod peel;
mod polls;
mod redundancy;
mod simplify;
mod slots;
mod ssa;
mod young_stores;

use cranelift_entity::SecondaryMap;

use super::analysis::Summaries;
use super::{Callee, Function, FunctionId, Op, Program, SelectorId};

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
    for function in program.functions.values_mut() {
        blocks::tidy(function);
        ssa::convert(function);
    }
    let mut summaries = Summaries::new();
    if plan.optimize {
        for id in reachable(program) {
            optimize_calls(program, id, &summaries);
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
fn optimize_calls(program: &mut Program, id: FunctionId, summaries: &Summaries) {
    let mut function = program.functions[id].clone();
    clean(&mut function);
    devirtualize::run(&mut function, program);
    program.functions[id] = function.clone();
    // Inlining can reveal which object a virtual call goes to, so one more round may pay.
    for round in 0..2 {
        if round > 0 && !devirtualize::run(&mut function, program) {
            break;
        }
        if inline::run(&mut function, program) {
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
    dead_code::remove(function);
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

/// The functions that can run, callees before their callers wherever recursion allows.
pub fn reachable(program: &Program) -> Vec<FunctionId> {
    let mut seen = SecondaryMap::<FunctionId, bool>::new();
    let mut seen_selectors = SecondaryMap::<SelectorId, bool>::new();
    let mut order = Vec::new();
    let mut stack: Vec<_> =
        program.thread_entry.into_iter().chain([program.entry]).map(|id| (id, false)).collect();
    while let Some((id, callees_done)) = stack.pop() {
        if callees_done {
            order.push(id);
        } else if !std::mem::replace(&mut seen[id], true) {
            stack.push((id, true));
            for instruction in program.functions[id].instructions() {
                match instruction.op {
                    Op::Call(Callee::Direct(callee), _) => stack.push((callee, false)),
                    Op::Call(Callee::Virtual(selector), _) if !seen_selectors[selector] => {
                        seen_selectors[selector] = true;
                        stack.extend(
                            program.selectors[selector].targets.iter().map(|&(_, target)| (target, false)),
                        );
                    }
                    _ => {}
                }
            }
        }
    }
    order
}
