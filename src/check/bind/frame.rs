//! What is known about one function while its code is being bound.

use rustc_hash::FxHashMap;

use super::Binder;
use super::operand::Operand;
use crate::check::model::{Expression, FieldId, FunctionId, LabelId, LocalId, MethodId, Type};
use crate::syntax::Span;

pub struct Frame<'a> {
    pub id: FunctionId,
    /// Marked `static`, so it may capture nothing.
    pub is_static: bool,
    /// It is the `when` of a `catch`.
    pub is_filter: bool,
    /// For a lambda whose result is being inferred, what it has returned so far.
    pub returns: Option<Vec<Operand<'a>>>,
    pub around: Surroundings,
    /// The `goto case`s that wait for the end of their `switch`.
    pub case_jumps: Vec<CaseJump>,
    pub shared_reads: SharedReads,
}

/// What the statements around the current one allow.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub can_break: bool,
    pub can_continue: bool,
    /// The type that the innermost `switch` tests.
    pub switch: Option<Type>,
    /// The exception that `throw;` throws again.
    pub caught: Option<LocalId>,
    /// How many `finally` blocks it lies in. No jump may leave one.
    pub cleanups: usize,
    /// The place that forbids `yield return` here.
    pub forbids_yield: Option<&'static str>,
}

pub struct CaseJump {
    /// `None` for `goto default`.
    pub constant: Option<Expression>,
    pub label: LabelId,
    pub span: Span,
}

/// What the patterns of the innermost `switch` or `is` have read from the value that they test.
#[derive(Default)]
pub struct SharedReads {
    /// How the value in each temporary was reached.
    pub paths: FxHashMap<LocalId, Vec<Step>>,
    pub reads: Vec<Read>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Root(LocalId),
    Field(FieldId),
    Call(MethodId),
    /// One of the values that the call before it gives.
    Result(usize),
}

#[derive(Clone)]
pub struct Read {
    pub path: Vec<Step>,
    pub is_done: Expression,
    pub results: Vec<Expression>,
}

impl Frame<'_> {
    pub fn new(id: FunctionId, is_static: bool) -> Self {
        Self {
            id,
            is_static,
            is_filter: false,
            returns: None,
            around: Surroundings::default(),
            case_jumps: Vec::new(),
            shared_reads: SharedReads::default(),
        }
    }
}

impl<'a> Binder<'a, '_> {
    pub(super) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("code is always inside a function")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("code is always inside a function")
    }

    pub(super) fn around(&self) -> Surroundings {
        self.frame().around
    }

    pub(super) fn within<T>(&mut self, around: Surroundings, bind: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame_mut().around, around);
        let bound = bind(self);
        self.frame_mut().around = outer;
        bound
    }
}
