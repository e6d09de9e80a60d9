//! What is known about one function while its code is being bound.

use super::Binder;
use super::operand::Operand;
use crate::check::model::{Expression, FunctionId, LabelId, LocalId, Type};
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

impl Frame<'_> {
    pub fn new(id: FunctionId, is_static: bool) -> Self {
        Self {
            id,
            is_static,
            is_filter: false,
            returns: None,
            around: Surroundings::default(),
            case_jumps: Vec::new(),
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
