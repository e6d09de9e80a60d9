//! The Rust behind the library's `Mini.Native` class.
//!
//! Natives do what Mini cannot: talk to the system, move blocks of memory, and consult big tables.
//! They keep four rules, so that the collectors need hardly know of them:
//!
//! - A native never allocates a managed object. Text goes back through a buffer (see [`text`]).
//! - A reference is used only up to the first safe point, which the types in [`super::caller`] ensure.
//! - A native never throws. It returns false, or leaves a message, and the library throws.
//! - No more than a [`views::PIECE`] of work lies between two safe points. The library calls a `Leaf`
//!   in a loop, which polls; a `Blocking` native polls by itself, or goes into native mode.

mod arrays;
mod blocks;
mod collector;
mod console;
mod exceptions;
mod export;
mod frames;
mod input;
mod math;
mod monitors;
mod new_text;
mod number_format;
mod number_parse;
mod numbers;
mod process;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod unicode;
mod views;

use super::Native;

pub fn all() -> impl Iterator<Item = &'static Native> {
    [
        arrays::NATIVES,
        blocks::NATIVES,
        collector::NATIVES,
        console::NATIVES,
        exceptions::NATIVES,
        frames::NATIVES,
        input::NATIVES,
        math::NATIVES,
        new_text::NATIVES,
        numbers::NATIVES,
        process::NATIVES,
        text::NATIVES,
        threads::NATIVES,
    ]
    .into_iter()
    .flatten()
}

/// The function behind `Native.<name>`.
pub fn find(name: &str) -> Option<&'static Native> {
    all().find(|native| native.name == name)
}
