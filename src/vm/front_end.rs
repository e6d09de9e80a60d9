//! Takes a source, together with the library, through parsing, checking and lowering.

use bumpalo::Bump;

use super::frame_method::{self, FrameError};
use super::{Error, Source};
use crate::check::Checked;
use crate::events::frames::FramePlan;
use crate::ir::{self, Program};
use crate::platform::thread::Core;
use crate::syntax::{self, Diagnostic, Origin, Sources};
use crate::{check, library, platform};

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
    lower_with_frames(source, &FramePlan::default())
}

/// The same, for a program that must have frames if the plan asks anything of them.
pub fn lower_with_frames(source: Source, frames: &FramePlan) -> Result<Program, Error> {
    lower_beside(None, source, frames)
}

/// The same, while the calling thread does some other work.
pub(super) fn lower_beside(
    other_work: Option<fn()>,
    source: Source,
    frames: &FramePlan,
) -> Result<Program, Error> {
    let lower = |checked: &mut Checked, sources: &Sources| {
        let found = frames.method.as_ref().map(|name| frame_method::find(checked.checker.symbols(), name));
        match found.transpose() {
            Ok(method) => ir::lower(checked, sources, method).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    };
    let stages = |sources: &Sources| with_checked(sources, |checked| lower(checked, sources));
    let program = on_compiler_thread(source, stages, other_work)??;
    if program.frame_method.is_none() && *frames != FramePlan::default() {
        return Err(frames.method.clone().map_or(FrameError::NoFrames, FrameError::NeverCalled).into());
    }
    Ok(program)
}

/// Runs `stages` on the source and the library, with a stack that is deep enough for their trees.
pub fn with_sources<T: Send>(
    source: Source,
    stages: impl FnOnce(&Sources) -> Result<T, Vec<Diagnostic>> + Send,
) -> Result<T, Error> {
    on_compiler_thread(source, stages, None)
}

fn on_compiler_thread<T: Send>(
    source: Source,
    stages: impl FnOnce(&Sources) -> Result<T, Vec<Diagnostic>> + Send,
    other_work: Option<fn()>,
) -> Result<T, Error> {
    let busy_core = other_work.map(|_| Core::current());
    let longest = source.files.iter().map(|file| file.text.len()).max().unwrap_or(0);
    let stack = (LEAST_STACK + longest * STACK_PER_SOURCE_BYTE).min(MOST_STACK);
    let work = || {
        busy_core.into_iter().for_each(Core::leave);
        let mut sources = library::sources();
        sources.like = source.like();
        for symbol in &source.symbols {
            sources.define(symbol);
        }
        for file in source.files {
            sources.add(file.name, file.text, Origin::User);
        }
        stages(&sources).map_err(|diagnostics| Error::Rejected(Rejected { sources, diagnostics }))
    };
    std::thread::scope(|scope| {
        let compiler = std::thread::Builder::new().name("compiler".to_owned()).stack_size(stack);
        let compiler = compiler
            .spawn_scoped(scope, || platform::with_pool(work))
            .map_err(|cause| Error::NoCompilerThread { cause, megabytes: stack >> 20 })?;
        if let Some(other_work) = other_work {
            Core::give_way();
            other_work();
        }
        compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Parses and checks, and then runs `rest` if there was no error.
pub fn with_checked<T>(
    sources: &Sources,
    rest: impl FnOnce(&mut Checked) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    let arena = Bump::new();
    let files = sources.files().iter().filter(|file| file.origin() == Origin::User);
    let (units, errors): (Vec<_>, Vec<_>) = files.map(|file| syntax::parse(&arena, file)).unzip();
    let syntax_errors = errors.concat();
    // The parser leaves out what it could not read, so the rest is nearly always worth checking.
    if !units.iter().all(|unit| unit.is_checkable) {
        return Err(syntax_errors);
    }
    match check::check(sources, &units) {
        Ok(mut checked) if syntax_errors.is_empty() => rest(&mut checked),
        checked => Err([syntax_errors, checked.err().unwrap_or_default()].concat()),
    }
}
