//! The one door to the virtual machine: check a source, or compile it and run it with a collector.

mod back_end;
mod frame_method;
mod front_end;
#[cfg(fuzzing)]
pub mod fuzzing;
mod perf_map;
mod source;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use frame_method::FrameError;
pub use front_end::{Rejected, lower, lower_with_frames, with_checked, with_sources};
pub use source::{Source, SourceText};

pub use crate::runtime::TIME_LIMIT_STATUS;
pub use crate::syntax::Like;

use self::back_end::BackEnd;
use crate::gc::SetupError;
use crate::jit::{self, JitError};
use crate::runtime::{self, Runtime};
use crate::{library, platform};

pub struct Options {
    pub runtime: runtime::Options,
    /// Whether Mini's own optimisation passes run.
    pub optimize: bool,
    /// Whether to name the compiled methods for `perf`.
    pub perf_map: bool,
}

/// Why a program did not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the program has errors")]
    Rejected(Rejected),
    #[error(
        "the compiler's thread cannot be started: {cause}. \
         It takes {megabytes} MB of address space (`ulimit -v`) and one process (`ulimit -u`)"
    )]
    NoCompilerThread { cause: std::io::Error, megabytes: usize },
    #[error(transparent)]
    Frames(#[from] FrameError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Jit(#[from] JitError),
    #[error("the perf map cannot be written: {0}")]
    PerfMap(std::io::Error),
}

/// Finds every compile error. Some show only once generics are instantiated, so this goes as far as the IR.
pub fn check(source: Source) -> Result<(), Error> {
    lower(source).map(drop)
}

/// Gives the program's exit status. Some of its threads may still be running, so end the process soon after.
pub fn run(source: Source, mut options: Options) -> Result<i32, Error> {
    // In the order in which each is needed.
    let get_ready = || {
        LazyLock::force(&library::INDEX);
        platform::survey_machine();
        jit::warm_up();
    };
    let mut program = front_end::lower_beside(Some(get_ready), source, &options.runtime.frames)?;
    options.runtime.frames.method = program.frame_method.take();
    let back_end = BackEnd::new(&options, &program);
    let runtime = Runtime::new(options.runtime)?;
    let image = platform::with_pool(|| back_end.compile(program, runtime.fast_paths()))?;
    // SAFETY: the image was just made for this runtime's fast paths, and the JIT frees none of it.
    Ok(unsafe { runtime.run(image) })
}
