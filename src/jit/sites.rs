//! What each stretch of generated code is for.
//!
//! Cranelift carries one number, a *source location*, from each CLIF instruction to its machine code. Mini
//! makes it an index into a table of [`Site`]s, from which come both stack traces and labelled listings.

use cranelift_codegen::ir::{SourceLoc, StackSlot};
use rustc_hash::FxHashMap;

use crate::ir::{Callee, Label, Op, SourceLine, VectorOp};

/// What the source locations of one function stand for.
#[derive(Default)]
pub struct Sites {
    pub all: Vec<Site>,
    /// If the job names roots: for the location of each call that has a stack map, the map's entries in order.
    pub roots: FxHashMap<SourceLoc, Vec<NamedRoot>>,
}

pub struct NamedRoot {
    pub slot: StackSlot,
    pub offset: u32,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub origin: SourceLine,
    pub purpose: Purpose,
    pub subject: Option<Subject>,
}

/// What a listing can name, where the machine code has only an offset or a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Field(Label),
    Call(Callee),
}

impl Subject {
    pub fn of(op: &Op) -> Option<Subject> {
        match op {
            Op::Load(access)
            | Op::Store(access, _)
            | Op::StoreYoung(access, _)
            | Op::Atomic(_, access, _) => access.label.map(Subject::Field),
            Op::Vector(op) if let VectorOp::Load(run) | VectorOp::Store { run, .. } = **op => {
                run.first.label.map(Subject::Field)
            }
            Op::Call(callee, _) => Some(Subject::Call(*callee)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// What the source line itself asks for.
    #[default]
    Program,
    NullCheck,
    BoundsCheck,
    /// Bumping the thread's cursor.
    AllocationFastPath,
    /// Asking the collector for more room, when the cursor has reached its limit.
    AllocationSlowPath,
    /// Calling a helper that bumps the cursor.
    AllocationHelper,
    /// Calling the collector, where that is the only way to allocate.
    AllocationCall,
    Barrier,
    Poll,
    /// Stopping, when a poll finds that the collector has asked for it.
    PollSlowPath,
}
