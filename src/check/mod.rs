//! Names, types, overloads and flow: from syntax trees to symbols and typed trees.
//!
//! 1. `declare` makes a symbol for every type and member, and checks their signatures.
//! 2. `bind` gives each method's code its types, and spells out what the language leaves implicit.
//! 3. `flow` follows the paths through that code.
//! 4. `iterators` turns each function that has a `yield` into a state machine.
//! 5. `engine` writes the code that joins a program's scripts to `UnityEngine`, if it has any.
//!
//! The user's methods are all checked at once. A member of the library is declared when some code names it,
//! and checked when lowering reaches it.

#![forbid(unsafe_code)]

mod bind;
mod build;
mod declare;
mod engine;
mod flow;
mod iterators;
pub mod model;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::syntax::tree::CompilationUnit;
use crate::syntax::{Diagnostic, Sources};
use bind::Constants;
use declare::Declarations;
pub use engine::names_engine;
use model::{Body, Constant, DefinitionId, KnownMethod, MethodId, MethodRef, Name, Symbols};

/// A program and the library, declared. It borrows their syntax to check library bodies on demand.
pub struct Checker<'a> {
    program: Declarations<'a>,
    constants: Constants,
    bodies: FxHashMap<MethodId, Rc<Body>>,
}

/// A program without errors.
pub struct Checked<'a> {
    pub checker: Checker<'a>,
    /// Static; takes nothing or a `string[]`, and returns `void` or `int`.
    pub entry: MethodId,
}

/// Declares and checks all that the user wrote. `sources` starts with the library's files, and `units` is not empty.
pub fn check<'a>(
    sources: &'a Sources,
    units: &'a [CompilationUnit<'a>],
) -> Result<Checked<'a>, Vec<Diagnostic>> {
    let program = declare::declare(sources, units, engine::HOST);
    let mut checker = Checker { program, constants: Constants::default(), bodies: FxHashMap::default() };
    checker.check_types(|symbols, definition| !symbols[definition].is_library);
    let written = engine::connect(&mut checker.program, &mut checker.constants);
    checker.bodies.extend(written.into_iter().map(|(method, body)| (method, Rc::new(body))));
    checker.take_errors()?;
    checker.program.symbols.forget_tuple_names();
    // Without an entry point there is an error, unless the parser has reported the cause.
    let entry = checker.program.entry.ok_or_else(Vec::new)?;
    Ok(Checked { checker, entry })
}

impl Checker<'_> {
    pub fn symbols(&self) -> &Symbols {
        &self.program.symbols
    }

    /// Declares the parts of the library that the program does not need.
    pub fn open_library(&mut self) {
        self.program.open_library();
    }

    /// Declares a method that lowering needs, though no code may have named it.
    pub fn known_method(&mut self, known: KnownMethod) -> MethodRef {
        self.program.known_method(known)
    }

    /// The typed tree of a method that is neither abstract nor extern. Only a library method can fail.
    pub fn body(&mut self, method: MethodId) -> Result<Rc<Body>, Vec<Diagnostic>> {
        if !self.bodies.contains_key(&method) {
            self.check_method(method);
            self.take_errors()?;
        }
        Ok(self.bodies[&method].clone())
    }

    /// The names and values of an enum's members, in source order.
    pub fn enum_members(&mut self, ty: model::Type) -> Vec<(Name, i128)> {
        let definition = self.symbols().definition_of(ty).expect("an enum is declared");
        let members = self.symbols()[definition].fields.clone().into_iter().filter_map(|field| {
            let Constant::Integer(value) = self.constants.value(&mut self.program, field)? else {
                return None;
            };
            Some((self.symbols()[field].name.clone(), value))
        });
        members.collect()
    }

    fn check_types(&mut self, is_wanted: fn(&Symbols, DefinitionId) -> bool) {
        // Constants come first. Each is evaluated only once, so that must not be during the trial of a
        // lambda, whose errors are thrown away.
        for field in self.symbols().fields.keys() {
            let symbol = &self.symbols()[field];
            if symbol.is_const && is_wanted(self.symbols(), symbol.owner) {
                self.constants.value(&mut self.program, field);
            }
        }
        // A primary constructor stores the parameters that the other members turn out to use, so it comes last.
        let mut methods = Vec::from_iter(self.symbols().methods.keys());
        methods.sort_by_key(|&method| self.program.is_primary(method));
        for method in methods {
            if is_wanted(self.symbols(), self.symbols()[method].owner) {
                self.check_method(method);
            }
        }
    }

    fn check_method(&mut self, method: MethodId) {
        if let Some(mut body) = bind::method(&mut self.program, &mut self.constants, method) {
            flow::analyse(&self.program.symbols, &body, &mut self.program.diagnostics);
            iterators::rewrite(&mut self.program, &mut body, method);
            self.bodies.insert(method, Rc::new(body));
        }
    }

    fn take_errors(&mut self) -> Result<(), Vec<Diagnostic>> {
        let errors = self.program.take_errors();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Checks the parts of the library that no program has reached.
    #[cfg(test)]
    pub fn check_library(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.open_library();
        self.check_types(|symbols, definition| symbols[definition].is_library);
        self.take_errors()
    }
}
