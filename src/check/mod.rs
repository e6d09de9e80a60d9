//! Names, types, overloads and flow: from syntax trees to symbols and typed trees.

#![forbid(unsafe_code)]

mod declare;
pub mod model;

use std::rc::Rc;

use crate::syntax::tree::CompilationUnit;
use crate::syntax::{Diagnostic, Sources};
use model::{Body, DefinitionId, MethodId, Name, Symbols};

/// A program and the library, declared. It borrows their syntax to check library bodies on demand.
pub struct Checker<'a> {
    pub symbols: Symbols,
    sources: &'a Sources,
}

/// A program without errors.
pub struct Checked<'a> {
    pub checker: Checker<'a>,
    /// Static; takes nothing or a `string[]`, and returns `void` or `int`.
    pub entry: MethodId,
}

/// Declares everything in `units`, and checks every body that the user wrote.
pub fn check<'a>(_: &'a Sources, units: &'a [CompilationUnit<'a>]) -> Result<Checked<'a>, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error(units[0].span, "the checker is not built yet")])
}

impl Checker<'_> {
    /// The typed tree of a method that is neither abstract nor extern. Only a library method can fail.
    pub fn body(&mut self, _method: MethodId) -> Result<Rc<Body>, Vec<Diagnostic>> {
        Err(Vec::new())
    }

    /// The names and values of an enum's members, in source order.
    pub fn enum_members(&mut self, _definition: DefinitionId) -> Vec<(Name, i128)> {
        Vec::new()
    }
}
