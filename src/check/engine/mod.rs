//! All that the compiler knows of `UnityEngine`, which is otherwise a part of the library like any other.
//!
//! Unity looks at a program by reflection. Mini has none, so this writes the code that does the same jobs, as
//! typed trees, which may use private members.
//!
//! - [`startup`] finds the `[RuntimeInitializeOnLoadMethod]`s, for a program that has no `Main`.
//! - [`messages`] finds `Update` and its like by their names.
//! - [`copier`] copies the serialized fields, for `Instantiate`.
//!
//! The last two override the members in `library/unity/engine/messages.mini`, in each of the program's classes.

mod annotations;
mod copier;
mod draft;
mod library;
mod messages;
mod startup;

use super::bind::Constants;
use super::declare::{Declarations, Host};
use super::model::{Body, MethodId};
use crate::syntax;
use copier::Copiers;
use draft::Writer;

pub const HOST: Host = Host { namespace: library::NAMESPACE, entry: startup::entry };

/// Whether a file's code names the engine, when `symbols` are defined for `#if`.
pub fn names_engine(text: &str, symbols: &[String]) -> bool {
    syntax::has_name(library::NAMESPACE, text, symbols)
}

/// The bodies that join a program to the engine. There are none if it does not use the engine.
pub fn connect(program: &mut Declarations, constants: &mut Constants) -> Vec<(MethodId, Body)> {
    if !program.diagnostics.is_empty() {
        return Vec::new();
    }
    let mut writer = Writer { program, constants, bodies: Vec::new() };
    startup::write(&mut writer);
    let mut copiers = Copiers::default();
    for class in library::descendants(&writer.program.symbols, library::OBJECT) {
        messages::write(&mut writer, class);
        copiers.write(&mut writer, class);
    }
    writer.bodies
}
