//! The pass manager: takes a program through the [`PIPELINE`], with the verifier after each pass if asked.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::class_checks::Loops;
use super::devirtualize::TypeTests;
use super::options::PassOptions;
use super::pipeline::{CLEAN_UP, Condition, PIPELINE, Pass, Stage, Step};
use super::polls::Polls;
use super::{
    allocations, blocks, bounds, class_checks, dead_code, devirtualize, faults, if_conversion, inline,
    jump_threading, landings, regions, scalar_replacement, simplify, ssa, strip_mining, unroll,
    value_numbering, vectorize, write_through, young_stores,
};
use crate::ir::analysis::{
    CheckedClasses, ExactTypes, Graph, ReturnedTypes, Summaries, called_often, called_under_busy_catch,
    called_under_catch, reachable,
};
use crate::ir::verify::{Promises, verify};
use crate::ir::{Function, FunctionId, Kind, Op, Program};

/// A folded branch can uncover more constants. Programs settle in two or three rounds.
const MOST_CLEAN_UP_ROUNDS: usize = 4;

/// Runs every pass. Afterwards, the functions that [`reachable`] lists are ready for the JIT.
pub fn prepare(program: &mut Program, options: PassOptions) {
    Manager::new(program, options).run_pipeline();
}

/// Leaves each function as it was when the pipeline first got past `pass`, whether that ran or was skipped. The
/// result is for listing, not for the JIT.
pub fn show_after(pass: Pass, program: &mut Program, options: PassOptions) {
    // The pipeline cannot just stop there, because a function's inlining needs its callees finished.
    let mut manager = Manager { watched: Some(pass), ..Manager::new(program, options) };
    manager.run_pipeline();
    for (id, snapshot) in manager.snapshots.iter_mut() {
        if let Some(snapshot) = snapshot.take() {
            manager.program.functions[id] = snapshot;
        }
    }
}

struct Manager<'a> {
    program: &'a mut Program,
    options: PassOptions,
    hot_functions: EntitySet<FunctionId>,
    under_catch: EntitySet<FunctionId>,
    classes: CheckedClasses,
    summaries: Summaries,
    returned_types: ReturnedTypes,
    polls: Polls,
    /// What the passes so far have established in each function.
    promises: SecondaryMap<FunctionId, Promises>,
    /// Whether the last pass reported a change.
    changed: bool,
    /// The pass after which each function is copied to `snapshots`.
    watched: Option<Pass>,
    snapshots: SecondaryMap<FunctionId, Option<Function>>,
}

impl<'a> Manager<'a> {
    fn new(program: &'a mut Program, options: PassOptions) -> Self {
        Manager {
            summaries: Summaries::new(program),
            program,
            options,
            hot_functions: EntitySet::new(),
            under_catch: EntitySet::new(),
            classes: CheckedClasses::default(),
            returned_types: ReturnedTypes::new(),
            polls: Polls::new(options),
            promises: SecondaryMap::new(),
            changed: false,
            watched: None,
            snapshots: SecondaryMap::new(),
        }
    }

    fn run_pipeline(&mut self) {
        for stage in PIPELINE {
            // Each stage may remove calls, and so leave fewer functions for the next.
            let order = reachable(self.program);
            match stage {
                Stage::EachFunction(steps) => order.into_iter().for_each(|id| self.run_steps(steps, id)),
                Stage::SurveyCalls => self.survey_calls(&order),
            }
        }
    }

    fn survey_calls(&mut self, order: &[FunctionId]) {
        self.hot_functions = called_often(self.program, order);
        for &id in order {
            self.program.functions[id].is_called_rarely = !self.hot_functions.contains(id);
        }
        self.under_catch = called_under_catch(self.program, order);
        self.classes = CheckedClasses::of(self.program, order);
        for id in called_under_busy_catch(self.program, order, &self.hot_functions).iter() {
            self.program.functions[id].may_fault_often = true;
        }
    }

    fn run_steps(&mut self, steps: &[Step], id: FunctionId) {
        for step in steps {
            match *step {
                Step::Run(pass) => self.run_pass(pass, id),
                Step::All(steps) => self.run_steps(steps, id),
                Step::If(condition, steps) if self.holds(condition, id) => self.run_steps(steps, id),
                Step::If(..) => {
                    if self.watched.is_some_and(|watched| step.passes().contains(&watched)) {
                        self.take_snapshot(id);
                    }
                }
                Step::CleanUp => self.clean_up(id),
                Step::Summarize => self.summarize(id),
            }
        }
    }

    fn summarize(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        self.summaries.record(id, function);
        if function.results == [Kind::Ref] {
            let types = ExactTypes::of(function, &Graph::of(function), self.program, &self.returned_types);
            self.returned_types[id] = types.returned_by(function);
        }
    }

    fn holds(&self, condition: Condition, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        match condition {
            Condition::Optimizing => self.options.optimize,
            Condition::CollectorPolls => self.options.polls,
            Condition::NotHuge => !function.is_huge(),
            Condition::HasCalls => function.instructions().any(|it| matches!(it.op, Op::Call(..))),
            Condition::HasRegions => !function.regions.is_empty(),
            Condition::HasClassChecks => {
                !self.program.class_checks.is_empty()
                    && function.instructions().any(|it| self.program.class_check(&it.op).is_some())
            }
            Condition::Changed => self.changed,
            Condition::OutOfSsa => !self.promises[id].is_ssa,
        }
    }

    fn clean_up(&mut self, id: FunctionId) {
        for _ in 0..MOST_CLEAN_UP_ROUNDS {
            let mut changed = false;
            for pass in CLEAN_UP {
                self.run_pass(pass, id);
                changed |= self.changed;
            }
            if !changed {
                break;
            }
        }
    }

    fn run_pass(&mut self, pass: Pass, id: FunctionId) {
        self.changed = self.apply(pass, id);
        let promises = &mut self.promises[id];
        match pass {
            Pass::Ssa => promises.is_ssa = true,
            Pass::Polls => promises.has_polls = true,
            Pass::Landings => promises.has_landings = true,
            _ => {}
        }
        if self.changed && pass.breaks_ssa() {
            promises.is_ssa = false;
        }
        let function = &self.program.functions[id];
        if self.options.verify
            && let Err(violation) = verify(self.program, function, *promises)
        {
            panic!("the pass `{}` left invalid IR in `{}`: {violation}", pass.name(), function.source.name);
        }
        if self.watched == Some(pass) {
            self.take_snapshot(id);
        }
    }

    /// Says whether the pass made a change that later steps should follow up. Some passes never do.
    fn apply(&mut self, pass: Pass, id: FunctionId) -> bool {
        let program = &mut *self.program;
        let function = &mut program.functions[id];
        let is_hot = self.hot_functions.contains(id);
        let returned = &self.returned_types;
        match pass {
            Pass::Lower => {}
            Pass::Faults => faults::cut_paths(program, id),
            Pass::Blocks => blocks::tidy(function),
            Pass::WriteThrough => write_through::run(function),
            Pass::Ssa => ssa::convert(function),
            Pass::ClassChecks => class_checks::remove_needless(function, id, &self.classes),
            Pass::Simplify => return simplify::run(function),
            Pass::DeadCode => dead_code::remove(function),
            Pass::Regions => {
                return regions::prune(function, program.has_own_cleanup || self.under_catch.contains(id));
            }
            Pass::Renumber => dead_code::renumber_variables(function),
            Pass::Devirtualize => {
                return on_copy(program, id, |function, program| {
                    devirtualize::run(function, program, returned, is_hot, TypeTests::Allowed)
                });
            }
            Pass::Inline => {
                let is_ready = |callee| callee != id;
                return on_copy(program, id, |function, program| {
                    inline::run(function, program, returned, is_hot, is_ready)
                });
            }
            Pass::InlineAgain => {
                return on_copy(program, id, |function, program| {
                    let decided = devirtualize::run(function, program, returned, is_hot, TypeTests::None);
                    inline::run(function, program, returned, is_hot, |_| true) || decided
                });
            }
            Pass::JumpThreading => return jump_threading::thread(function),
            Pass::ScalarReplacement => return scalar_replacement::split(function),
            Pass::ValueNumbering => return value_numbering::remove(function, &self.summaries),
            Pass::Unroll => return unroll::run(function),
            Pass::Bounds => bounds::remove_checks(function),
            Pass::NestVersioning | Pass::LoopVersioning => {
                let loops = if pass == Pass::NestVersioning { Loops::Nests } else { Loops::Innermost };
                return on_copy(program, id, |function, program| {
                    class_checks::version(function, program, loops)
                });
            }
            Pass::IfConversion => return if_conversion::run(function),
            Pass::StripMining => return strip_mining::run(program, id, &self.summaries, self.options),
            Pass::Vectorize => return vectorize::run(program, id, is_hot),
            Pass::ClassFlags => {
                on_copy(program, id, |function, program| class_checks::test_flags(function, program))
            }
            Pass::Polls => self.polls.insert(program, id),
            Pass::Landings => return landings::connect(function),
            Pass::Allocations if self.options.largest_group > 0 => {
                allocations::merge(function, &program.types, self.options.largest_group);
            }
            Pass::YoungStores if let Some(largest) = self.options.born_young_up_to => {
                young_stores::mark(function, &program.types, largest);
            }
            // The collector's fast paths do not allow them.
            Pass::Allocations | Pass::YoungStores => {}
        }
        false
    }

    fn take_snapshot(&mut self, id: FunctionId) {
        self.snapshots[id].get_or_insert_with(|| self.program.functions[id].clone());
    }
}

/// For a pass that reads callees while it changes a function, which may be one of them.
fn on_copy<T>(
    program: &mut Program,
    id: FunctionId,
    pass: impl FnOnce(&mut Function, &mut Program) -> T,
) -> T {
    let mut function = program.functions[id].clone();
    let result = pass(&mut function, program);
    program.functions[id] = function;
    result
}
