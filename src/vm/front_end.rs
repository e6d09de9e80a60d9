//! Takes a source, together with the library, through parsing, checking and lowering.

use bumpalo::Bump;

use super::{Error, Source};
use crate::ir::{self, Program};
use crate::syntax::{self, Diagnostic, Origin, Sources};
use crate::{check, library};

// These stages recurse over the tree, which cannot be deeper than its text is long. So their stack is sized
// from the text. Only what is touched takes memory, but all of it counts against `ulimit -v`.
const LEAST_STACK: usize = 16 << 20;
const STACK_PER_SOURCE_BYTE: usize = 8 << 10;
/// Enough for the deepest tree that the parser accepts.
const MOST_STACK: usize = 512 << 20;

/// Compile errors, and the texts that they point into.
#[derive(Debug)]
pub struct Rejected {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// Gives the program's IR, before any pass has run.
pub fn lower(source: Source) -> Result<Program, Error> {
    let stack = (LEAST_STACK + source.text.len() * STACK_PER_SOURCE_BYTE).min(MOST_STACK);
    let compiler = std::thread::Builder::new().name("compiler".to_owned()).stack_size(stack).spawn(|| {
        let mut sources = Sources::default();
        for &(name, text) in library::FILES {
            sources.add(name, text, Origin::Library);
        }
        sources.add(source.name, source.text, Origin::User);
        lower_all(&sources).map_err(|diagnostics| Error::Rejected(Rejected { sources, diagnostics }))
    });
    compiler.map_err(Error::NoCompilerThread)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn lower_all(sources: &Sources) -> Result<Program, Vec<Diagnostic>> {
    let arena = Bump::new();
    let (units, diagnostics): (Vec<_>, Vec<_>) =
        sources.files().iter().map(|file| syntax::parse(&arena, file)).unzip();
    let syntax_errors = diagnostics.concat();
    // A syntax error inside a method leaves the other methods worth checking. One in a declaration would
    // only lead to errors about its uses.
    if !units.iter().all(|unit| unit.is_checkable) {
        return Err(syntax_errors);
    }
    match check::check(sources, &units) {
        Ok(mut checked) if syntax_errors.is_empty() => ir::lower(&mut checked, sources),
        checked => Err([syntax_errors, checked.err().unwrap_or_default()].concat()),
    }
}
