//! Which function to compile next, while the program runs: those nearest to where it has got.
//!
//! This is a breadth-first search of the call graph, in which the callees of a function that the program has really
//! called jump the queue. What is called only on the way to a throw is never queued, and waits until it happens.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;

use crate::ir::{Callee, Exit, FunctionId, Op, Program, SelectorId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Untouched,
    Queued,
    Compiling,
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The program may call it.
    Likely,
    /// The program has called it.
    Called,
}

pub struct Agenda<'a> {
    program: &'a Program,
    pub progress: SecondaryMap<FunctionId, Progress>,
    /// It may list a function twice, or one that has been taken since.
    queue: VecDeque<FunctionId>,
    /// How urgently each selector's targets have been queued. Doing that for every call would take quadratic time.
    selectors: SecondaryMap<SelectorId, Option<Urgency>>,
    queued_instructions: usize,
}

impl<'a> Agenda<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut agenda = Agenda {
            program,
            progress: SecondaryMap::new(),
            queue: VecDeque::new(),
            selectors: SecondaryMap::new(),
            queued_instructions: 0,
        };
        // No call leads there, but a program that can start a thread is likely to.
        agenda.add(Vec::from_iter(program.thread_entry), Urgency::Likely);
        agenda
    }

    pub fn queued_instructions(&self) -> usize {
        self.queued_instructions
    }

    pub fn next(&mut self) -> Option<FunctionId> {
        while self.queue.pop_front_if(|id| self.progress[*id] != Progress::Queued).is_some() {}
        self.queue.front().copied()
    }

    /// Notes that a thread starts to compile a function. Its callees are queued first, for other threads to take.
    pub fn take(&mut self, id: FunctionId, urgency: Urgency) {
        if std::mem::replace(&mut self.progress[id], Progress::Compiling) == Progress::Queued {
            self.queued_instructions -= self.program.functions[id].size();
        }
        let callees = self.usual_callees(id, urgency);
        self.add(callees, urgency);
    }

    fn add(&mut self, mut callees: Vec<FunctionId>, urgency: Urgency) {
        callees.retain(|&callee| match self.progress[callee] {
            Progress::Untouched => {
                self.progress[callee] = Progress::Queued;
                self.queued_instructions += self.program.functions[callee].size();
                true
            }
            Progress::Queued => urgency == Urgency::Called,
            Progress::Compiling | Progress::Done => false,
        });
        match urgency {
            Urgency::Likely => self.queue.extend(callees),
            Urgency::Called => callees.into_iter().rev().for_each(|callee| self.queue.push_front(callee)),
        }
    }

    fn usual_callees(&mut self, id: FunctionId, urgency: Urgency) -> Vec<FunctionId> {
        let blocks = self.program.functions[id].blocks.values();
        let returning = blocks.filter(|block| !matches!(block.exit, Exit::Unreachable));
        let mut callees = Vec::new();
        for instruction in returning.flat_map(|block| &block.instructions) {
            match instruction.op {
                Op::Call(Callee::Direct(callee), _) => callees.push(callee),
                Op::Call(Callee::Virtual(selector), _) if self.selectors[selector] < Some(urgency) => {
                    self.selectors[selector] = Some(urgency);
                    callees
                        .extend(self.program.selectors[selector].targets.iter().map(|&(_, target)| target));
                }
                _ => {}
            }
        }
        callees
    }
}
