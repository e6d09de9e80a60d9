//! The way in for the fuzzer in `.fuzz/`. It exists only in the fuzzer's own build.

use bumpalo::Bump;

use super::{Error, Source, lower};
use crate::ir::passes::{self, PassOptions};
use crate::syntax::{self, Diagnostic, Origin, Sources};

const NAME: &str = "fuzz.mini";

/// Takes a text as far as the optimised IR, or to its rendered errors.
///
/// The JIT is left out because it never frees its code, and the fuzzer calls this without end.
pub fn fuzz(text: &str) {
    if !is_checkable(text) {
        return;
    }
    match lower(Source::file(NAME, text)) {
        Ok(mut program) => passes::prepare(&mut program, PassOptions::EVERY_PASS),
        Err(Error::Rejected(rejected)) => show(&rejected.sources, &rejected.diagnostics),
        Err(error) => panic!("{error}"),
    }
}

/// Many mutants end at the parser. They are much quicker to try without the library.
fn is_checkable(text: &str) -> bool {
    let (arena, mut sources) = (Bump::new(), Sources::default());
    let file = sources.add(NAME, text.to_owned(), Origin::User);
    let (unit, diagnostics) = syntax::parse(&arena, sources.file(file));
    if !unit.is_checkable {
        show(&sources, &diagnostics);
    }
    unit.is_checkable
}

fn show(sources: &Sources, diagnostics: &[Diagnostic]) {
    assert!(!diagnostics.is_empty(), "a text was refused with no reason");
    syntax::render(sources, diagnostics);
    syntax::records(sources, diagnostics);
}
