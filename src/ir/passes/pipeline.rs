//! The order of the passes.

use Condition::*;
use Pass::*;
use Step::{All, CleanUp, If, Run, Summarize};

/// Everything that happens between lowering and the JIT.
#[rustfmt::skip]
pub const PIPELINE: &[Stage] = &[
    Stage::EachFunction(&[
        Run(Lower),
        If(Optimizing, &[Run(Faults)]),
        Run(Blocks),
        Run(WriteThrough),
        Run(Ssa),
    ]),
    Stage::SurveyCalls,
    // A function's callees have been through this stage already, so what is inlined is optimised code.
    Stage::EachFunction(&[If(Optimizing, &[
        If(HasClassChecks, &[Run(ClassChecks)]),
        CleanUp,
        If(NotHuge, &[
            Run(Devirtualize),
            If(Changed, &[CleanUp]),
            Run(Inline),
            If(Changed, &[CleanUp, If(HasClassChecks, &[Run(ClassChecks)])]),
            Run(JumpThreading),
            Run(ScalarReplacement),
            If(OutOfSsa, &[Run(WriteThrough), Run(Ssa), CleanUp]),
            Run(ValueNumbering),
            If(Changed, &[CleanUp]),
            Run(Renumber),
            // Inlining can reveal which object a virtual call goes to. A recursive function is also ready to
            // be inlined into itself by now. One more round sees through a method that only passes its arguments on.
            If(HasCalls, &[
                Run(InlineAgain),
                If(Changed, &[All(AFTER_INLINING), Run(InlineAgain), If(Changed, AFTER_INLINING)]),
            ]),
        ]),
        Run(Renumber),
        Summarize,
    ])]),
    // The loop passes make functions larger, so they wait until all inlining is done.
    Stage::EachFunction(&[
        If(Optimizing, &[If(NotHuge, &[
            If(HasClassChecks, &[Run(NestVersioning), If(Changed, REPAIR)]),
            Run(Unroll),
            If(Changed, REPAIR),
            // Once more, for a loop inside a loop.
            Run(Unroll),
            If(Changed, REPAIR),
            // Its proofs read the branches that if-conversion removes.
            Run(Bounds),
            If(HasClassChecks, &[Run(LoopVersioning), If(Changed, REPAIR)]),
            Run(IfConversion),
            If(Changed, &[CleanUp]),
            Run(StripMining),
            If(Changed, REPAIR),
            Run(Vectorize),
            If(Changed, &[Run(Blocks)]),
            Run(DeadCode),
        ])]),
        If(HasRegions, &[Run(Regions), Run(Blocks)]),
        If(HasClassChecks, &[Run(ClassFlags), Run(Blocks)]),
        If(CollectorPolls, &[Run(Polls)]),
        Run(Landings),
        If(Changed, &[Run(Ssa), Run(DeadCode)]),
        If(Optimizing, &[Run(Allocations), Run(YoungStores)]),
    ]),
];

const AFTER_INLINING: &[Step] = &[
    CleanUp,
    If(HasClassChecks, &[Run(ClassChecks)]),
    Run(JumpThreading),
    Run(ScalarReplacement),
    If(OutOfSsa, &[Run(WriteThrough), Run(Ssa), CleanUp]),
    Run(ValueNumbering),
    If(Changed, &[CleanUp]),
];

/// What follows a pass that has copied code.
const REPAIR: &[Step] = &[Run(Ssa), CleanUp, Run(ValueNumbering), If(Changed, &[CleanUp])];

/// One round of [`Step::CleanUp`].
pub const CLEAN_UP: [Pass; 4] = [Simplify, DeadCode, Regions, Blocks];

pub enum Stage {
    /// Takes each reachable function through all these steps, callees before their callers.
    EachFunction(&'static [Step]),
    /// Guesses which functions run often, and so deserve more inlining. Finds those that run under a `catch`,
    /// and the classes that have been checked when each starts.
    SurveyCalls,
}

pub enum Step {
    Run(Pass),
    All(&'static [Step]),
    If(Condition, &'static [Step]),
    /// Runs [`CLEAN_UP`] until no more branches fold.
    CleanUp,
    /// Records what the function may write, so that its callers can keep loaded values across a call of it, and
    /// what type it returns.
    Summarize,
}

#[derive(Clone, Copy)]
pub enum Condition {
    /// There is no `--no-opt`.
    Optimizing,
    CollectorPolls,
    NotHuge,
    HasCalls,
    HasRegions,
    HasClassChecks,
    /// The pass just before has changed the function.
    Changed,
    /// A pass has assigned some variable more than once.
    OutOfSsa,
}

/// Each is described at the top of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Changes nothing. It stands for lowering, so that its result can be verified and listed too.
    Lower,
    Faults,
    Blocks,
    WriteThrough,
    Ssa,
    /// This, the two that version loops, and `ClassFlags` are in `class_checks.rs`.
    ClassChecks,
    Simplify,
    DeadCode,
    Regions,
    Devirtualize,
    Inline,
    JumpThreading,
    ScalarReplacement,
    ValueNumbering,
    /// Drops the variables that no longer occur, so that inlining does not copy them.
    Renumber,
    /// Devirtualises, this time with no type tests, and then inlines, even a function into itself.
    InlineAgain,
    NestVersioning,
    Unroll,
    Bounds,
    LoopVersioning,
    IfConversion,
    StripMining,
    Vectorize,
    ClassFlags,
    Polls,
    Landings,
    Allocations,
    YoungStores,
}

impl Pass {
    /// Every pass, in the order in which each first runs.
    pub fn all() -> Vec<Pass> {
        let mut all = Vec::new();
        for stage in PIPELINE {
            let Stage::EachFunction(steps) = stage else { continue };
            for pass in steps.iter().flat_map(Step::passes) {
                if !all.contains(&pass) {
                    all.push(pass);
                }
            }
        }
        all
    }

    /// As `mini dump ir --after` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Lower => "lower",
            Faults => "faults",
            Blocks => "blocks",
            WriteThrough => "write_through",
            Ssa => "ssa",
            ClassChecks => "class_checks",
            Simplify => "simplify",
            DeadCode => "dead_code",
            Regions => "regions",
            Devirtualize => "devirtualize",
            Inline => "inline",
            JumpThreading => "jump_threading",
            ScalarReplacement => "scalar_replacement",
            ValueNumbering => "value_numbering",
            Renumber => "renumber",
            InlineAgain => "inline_again",
            NestVersioning => "nest_versioning",
            Unroll => "unroll",
            Bounds => "bounds",
            LoopVersioning => "loop_versioning",
            IfConversion => "if_conversion",
            StripMining => "strip_mining",
            Vectorize => "vectorize",
            ClassFlags => "class_flags",
            Polls => "polls",
            Landings => "landings",
            Allocations => "allocations",
            YoungStores => "young_stores",
        }
    }

    /// Whether its changes assign a variable in several places, and leave the repair to [`Pass::Ssa`].
    pub fn breaks_ssa(self) -> bool {
        matches!(
            self,
            JumpThreading
                | ScalarReplacement
                | NestVersioning
                | Unroll
                | LoopVersioning
                | StripMining
                | Landings
        )
    }
}

impl Step {
    /// The passes that this step may run.
    pub fn passes(&self) -> Vec<Pass> {
        match self {
            Run(pass) => vec![*pass],
            All(steps) | If(_, steps) => steps.iter().flat_map(Step::passes).collect(),
            CleanUp => CLEAN_UP.to_vec(),
            Summarize => Vec::new(),
        }
    }
}
