//! `[BurstCompile]`: proves that a method cannot allocate, or shows the chain of calls by which it can.
//!
//! The proof reads the IR, where every box, closure and string is an instruction in plain sight. Code that
//! can only end in a throw is let off, since building the exception is part of failing. So is a static
//! initialiser, which runs only once, and so are the engine's own records, such as that of a temporary
//! `NativeArray`, which in Unity are not on the managed heap.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::model::{MethodId, Symbols};
use crate::ir::{
    AllocatesFor, BlockId, Callee, Exit, Function, FunctionId, Op, Program, Role, SourceLine, TypeId,
};
use crate::syntax::{Diagnostic, Sources, Span};

/// Gives one error for each marked method of which some instance can allocate.
pub fn check(
    program: &Program,
    roots: &[(MethodId, FunctionId)],
    symbols: &Symbols,
    sources: &Sources,
) -> Vec<Diagnostic> {
    let mut proof = Proof { program, summaries: FxHashMap::default(), cleared: FxHashSet::default() };
    let mut refused = FxHashSet::default();
    let mut errors = Vec::new();
    for &(method, root) in roots {
        if !refused.contains(&method)
            && let Some(chain) = proof.find_allocation(root)
        {
            refused.insert(method);
            errors.push(explain(program, &chain, symbols[method].span, sources));
        }
    }
    errors
}

/// Something that a function does at one of its lines.
#[derive(Clone, Copy)]
struct Step {
    function: FunctionId,
    origin: SourceLine,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Allocates(TypeId),
    Calls(FunctionId),
}

#[derive(Default)]
struct Summary {
    always_faults: bool,
    /// What the function does on the paths that need not end in a fault.
    steps: Vec<Step>,
}

struct Proof<'a> {
    program: &'a Program,
    summaries: FxHashMap<FunctionId, Summary>,
    /// The functions that an earlier search has proved free of allocation.
    cleared: FxHashSet<FunctionId>,
}

impl Proof<'_> {
    /// A shortest chain of calls from `root` that ends in an allocation.
    fn find_allocation(&mut self, root: FunctionId) -> Option<Vec<Step>> {
        let mut called_by: FxHashMap<FunctionId, Option<Step>> = FxHashMap::from_iter([(root, None)]);
        let mut queue = VecDeque::from([root]);
        while let Some(function) = queue.pop_front() {
            if self.cleared.contains(&function) {
                continue;
            }
            for &step in &self.summary(function).steps {
                let Action::Calls(callee) = step.action else {
                    let back = std::iter::successors(Some(step), |step| called_by[&step.function]);
                    let mut chain: Vec<Step> = back.collect();
                    chain.reverse();
                    return Some(chain);
                };
                called_by.entry(callee).or_insert_with(|| {
                    queue.push_back(callee);
                    Some(step)
                });
            }
        }
        self.cleared.extend(called_by.into_keys());
        None
    }

    fn summary(&mut self, id: FunctionId) -> &Summary {
        if !self.summaries.contains_key(&id) {
            // Until its summary is done, a recursive call of the function counts as one that returns.
            self.summaries.insert(id, Summary::default());
            let summary = self.summarise(id);
            self.summaries.insert(id, summary);
        }
        &self.summaries[&id]
    }

    fn summarise(&mut self, id: FunctionId) -> Summary {
        let function = &self.program.functions[id];
        let doomed = self.doomed_blocks(function);
        let mut steps = Vec::new();
        for (_, block) in function.blocks.iter().filter(|&(block, _)| !doomed.contains(block)) {
            for instruction in &block.instructions {
                let mut add = |action| steps.push(Step { function: id, origin: instruction.origin, action });
                match instruction.op {
                    Op::New(_) | Op::NewArray(..)
                        if function.source.allocates_for == AllocatesFor::Engine => {}
                    Op::New(ty) | Op::NewArray(ty, _) => add(Action::Allocates(ty)),
                    Op::Call(..) if self.program.class_check(&instruction.op).is_some() => {}
                    Op::Call(Callee::Direct(callee), _) => add(Action::Calls(callee)),
                    Op::Call(Callee::Virtual(selector), _) => {
                        let targets = &self.program.selectors[selector].targets;
                        targets.iter().for_each(|&(_, target)| add(Action::Calls(target)));
                    }
                    _ => {}
                }
            }
            if let Exit::Try(region, _) = block.exit {
                let filters = function.regions[region].filters().map(|filter| Action::Calls(filter.function));
                steps.extend(filters.map(|action| Step { function: id, origin: block.exit_origin, action }));
            }
        }
        Summary { always_faults: doomed.contains(Function::ENTRY), steps }
    }

    /// The blocks from which every path ends in a fault. An endless loop is not among them.
    fn doomed_blocks(&mut self, function: &Function) -> EntitySet<BlockId> {
        let mut predecessors: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
        let mut ways_out: SecondaryMap<BlockId, usize> = SecondaryMap::new();
        let mut pending = Vec::new();
        for (id, block) in &function.blocks {
            for edge in block.exit.edges() {
                predecessors[edge.target].push(id);
                ways_out[id] += 1;
            }
            let calls_a_fault = block.instructions.iter().any(|instruction| match instruction.op {
                Op::Call(Callee::Direct(callee), _) => self.summary(callee).always_faults,
                _ => false,
            });
            if calls_a_fault || matches!(block.exit, Exit::Unreachable) {
                pending.push(id);
            }
        }
        let mut doomed = EntitySet::new();
        while let Some(id) = pending.pop() {
            if doomed.insert(id) {
                for &predecessor in &predecessors[id] {
                    ways_out[predecessor] -= 1;
                    if ways_out[predecessor] == 0 {
                        pending.push(predecessor);
                    }
                }
            }
        }
        doomed
    }
}

fn explain(program: &Program, chain: &[Step], method: Span, sources: &Sources) -> Diagnostic {
    let source = |step: &Step| &program.functions[step.function].source;
    let describe = |step: &Step| match step.action {
        Action::Calls(callee) => format!("calls `{}`", program.functions[callee].source.name),
        Action::Allocates(ty) => {
            let name = &program.types[ty].name;
            match program.types[ty].role {
                Role::Box => format!("boxes a `{name}`"),
                Role::Closure => "allocates a closure".to_owned(),
                Role::Delegate => format!("allocates a delegate, `{name}`"),
                Role::Class | Role::Array | Role::String => format!("allocates a `{name}`"),
            }
        }
    };
    let steps: Vec<String> = chain.iter().map(describe).collect();
    let message = format!(
        "a `[BurstCompile]` method cannot allocate, but `{}` {}",
        source(&chain[0]).name,
        steps.join(", which ")
    );
    let error = Diagnostic::error(method, message)
        .with_hint("use structs, or allocate beforehand and pass the objects in");
    chain.iter().filter(|step| !source(step).is_library).fold(error, |error, step| {
        let note = format!("`{}` {}", source(step).name, describe(step));
        error.with_note(line_span(sources, step.origin), note)
    })
}

/// The text of a line, without its indentation.
fn line_span(sources: &Sources, origin: SourceLine) -> Span {
    let file = sources.file(origin.file);
    let text = file.line_text(origin.line);
    let end = file.line_start(origin.line) + text.len();
    Span { file: origin.file, start: (end - text.trim_start().len()) as u32, end: end as u32 }
}
