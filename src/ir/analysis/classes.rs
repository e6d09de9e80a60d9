//! Which classes the thread has certainly checked already, at each point of the program.
//!
//! Within a function this is a forward data-flow analysis. A call adds what the callee checks on all its paths,
//! and a function starts with what holds at all its calls.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::Graph;
use crate::ir::{BlockId, Callee, Exit, Function, FunctionId, Op, Program, SelectorId};

/// A bit for each class. Those past the 128th have none, and so keep all their checks.
type Classes = u128;

#[derive(Default)]
pub struct CheckedClasses {
    /// The class of each function that is a check.
    own: SecondaryMap<FunctionId, Classes>,
    on_entry: SecondaryMap<FunctionId, Classes>,
    on_return: SecondaryMap<FunctionId, Classes>,
}

/// A call, and the classes that its function has checked by then.
struct Call {
    callee: Callee,
    block: BlockId,
    position: usize,
    checked: Classes,
}

impl CheckedClasses {
    /// `order` is what [`reachable`](super::reachable) gave.
    pub fn of(program: &Program, order: &[FunctionId]) -> Self {
        let mut analysis = CheckedClasses::default();
        if program.class_checks.is_empty() {
            return analysis;
        }
        for (&check, bit) in program.class_checks.keys().zip(0..Classes::BITS) {
            analysis.own[check] = 1 << bit;
            analysis.on_return[check] = 1 << bit;
        }
        let mut callers = Vec::new();
        for &id in order {
            let (calls, on_return) = analysis.follow(&program.functions[id]);
            // What an initialiser checks is not passed on, since another thread may be the one to run it.
            if !program.class_checks.contains_key(&id) {
                analysis.on_return[id] = on_return;
            }
            callers.push((id, calls));
        }
        analysis.find_entries(program, &callers);
        analysis
    }

    /// The block and position of each check in a function that can only do nothing.
    pub fn needless_checks(&self, id: FunctionId, function: &Function) -> FxHashSet<(BlockId, usize)> {
        let is_needless = |call: &Call| match call.callee {
            Callee::Direct(callee) => self.own[callee] & (call.checked | self.on_entry[id]) != 0,
            _ => false,
        };
        let (calls, _) = self.follow(function);
        calls.into_iter().filter(is_needless).map(|call| (call.block, call.position)).collect()
    }

    /// Gives the calls of a function, and what it has checked when it returns. One sweep is enough, because a
    /// back edge brings at least what held when its loop was entered.
    fn follow(&self, function: &Function) -> (Vec<Call>, Classes) {
        let graph = Graph::of(function);
        let mut calls = Vec::new();
        let mut on_exit = SecondaryMap::<BlockId, Classes>::with_default(Classes::MAX);
        let mut on_return = Classes::MAX;
        for &block in &graph.order {
            let incoming = graph.predecessors[block].iter().map(|&from| on_exit[from]);
            let mut checked = incoming.reduce(|one, other| one & other).unwrap_or(0);
            for (position, instruction) in function.blocks[block].instructions.iter().enumerate() {
                let Op::Call(callee, _) = instruction.op else { continue };
                calls.push(Call { callee, block, position, checked });
                if let Callee::Direct(callee) = callee {
                    checked |= self.on_return[callee];
                }
            }
            on_exit[block] = checked;
            if let Exit::Return(_) = function.blocks[block].exit {
                on_return &= checked;
            }
        }
        (calls, on_return)
    }

    /// Starts from the hope that everything is checked, and takes away what some call lacks, until none does.
    fn find_entries(&mut self, program: &Program, callers: &[(FunctionId, Vec<Call>)]) {
        let mut on_entry = SecondaryMap::with_default(Classes::MAX);
        let mut at_selector = SecondaryMap::<SelectorId, Classes>::with_default(Classes::MAX);
        // An initialiser may use its own class.
        for id in program.entry_points().chain(program.class_checks.keys().copied()) {
            on_entry[id] = self.own[id];
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (caller, calls) in callers.iter().rev() {
                for call in calls {
                    let checked = on_entry[*caller] | call.checked;
                    match call.callee {
                        Callee::Direct(callee) if !program.class_checks.contains_key(&callee) => {
                            changed |= narrow(&mut on_entry[callee], checked);
                        }
                        Callee::Virtual(selector) if narrow(&mut at_selector[selector], checked) => {
                            for &(_, target) in &program.selectors[selector].targets {
                                changed |= narrow(&mut on_entry[target], checked);
                            }
                        }
                        _ => {}
                    }
                }
            }
        }
        self.on_entry = on_entry;
    }
}

/// Says whether `classes` has lost any.
fn narrow(classes: &mut Classes, to: Classes) -> bool {
    let before = *classes;
    *classes &= to;
    *classes != before
}
