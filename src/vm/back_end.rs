//! Takes a lowered program through the passes and the JIT, and decides when its functions are compiled.

use super::{Error, Options, perf_map};
use crate::gc::FastPaths;
use crate::ir::Program;
use crate::ir::passes::{self, PassOptions};
use crate::jit::{self, Job};
use crate::platform;
use crate::runtime::Image;

/// What the options ask of the passes and the JIT.
pub struct BackEnd {
    schedule: Schedule,
    optimize: bool,
    verify: bool,
    widens_races: bool,
    is_observed: bool,
    counts_stores: bool,
    perf_map: bool,
}

/// When functions are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// So that no time that anyone reads includes compiling, or so that the program cannot take the compiler's memory.
    BeforeStart,
    /// So that `--gc-stress` sees every first call, and each run is like the last.
    AtFirstCall,
    /// Or earlier, if another core gets to it.
    InBackground,
}

impl Schedule {
    pub fn of(options: &Options, program: &Program) -> Schedule {
        let is_timed = options.runtime.is_measured() || options.perf_map || program.uses_stopwatch;
        if is_timed || platform::is_memory_rationed() {
            Schedule::BeforeStart
        } else if options.runtime.stress.is_some() {
            Schedule::AtFirstCall
        } else {
            Schedule::InBackground
        }
    }
}

impl BackEnd {
    pub fn new(options: &Options, program: &Program) -> BackEnd {
        BackEnd {
            schedule: Schedule::of(options, program),
            optimize: options.optimize,
            verify: options.runtime.verify,
            widens_races: options.runtime.widen_races,
            is_observed: options.runtime.is_observed(),
            counts_stores: options.runtime.count_allocations,
            perf_map: options.perf_map,
        }
    }

    pub fn compile(&self, mut program: Program, fast_paths: FastPaths) -> Result<Image, Error> {
        let mut options = PassOptions { verify: self.verify, ..jit::pass_options(fast_paths, self.optimize) };
        // A snapshot of the heap waits for the other threads at safe points, under any collector.
        options.polls |= self.is_observed && program.thread_entry.is_some();
        passes::prepare(&mut program, options);

        // A function may be wanted for as long as the process lasts.
        let job = Job::new(Box::leak(Box::new(program)), fast_paths, self.verify)?
            .widening_races(self.widens_races)
            .observed(self.is_observed)
            .naming_roots(self.is_observed)
            .counting_stores(self.counts_stores);
        match self.schedule {
            Schedule::InBackground => Ok(job.compile_lazily(platform::processor_count() - 1)?),
            Schedule::AtFirstCall => Ok(job.compile_lazily(0)?),
            Schedule::BeforeStart => {
                let compiled = job.compile()?;
                if self.perf_map {
                    perf_map::write(&compiled.symbols).map_err(Error::PerfMap)?;
                }
                Ok(compiled.image)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::Recorder;
    use crate::runtime;
    use crate::vm::{Source, lower};

    #[test]
    fn whatever_is_timed_is_compiled_before_it_starts() {
        let schedule = |text: &str, options: &Options| {
            Schedule::of(options, &lower(Source::file("test.mini", text)).expect("the program is valid"))
        };
        let runtime = runtime::Options::new("fast".parse().unwrap());
        let mut options = Options { runtime, optimize: true, perf_map: false };
        assert_eq!(schedule("Task.Run(() => 1).Wait(100);", &options), Schedule::InBackground);
        assert_eq!(schedule("System.Diagnostics.Stopwatch.StartNew();", &options), Schedule::BeforeStart);
        options.runtime.listeners.push(Box::new(Recorder::new(false).0));
        assert_eq!(schedule("Console.WriteLine();", &options), Schedule::BeforeStart);
    }
}
