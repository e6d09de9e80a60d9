//! One run of one program, from setting up the heap to the last event.

use std::io::Write;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use super::console::Console;
use super::ending::{Ending, Endings, FAULT_STATUS, Trace};
use super::fault::Fault;
use super::frames::Frames;
use super::probe::Gaps;
use super::profile::Profiler;
use super::shared::EntryPoints;
use super::thread::sleep_forever;
use super::{Image, Options, Runtime, ballast, stack_trace};
use crate::events::{Event, Events, RunEnd, RunStart, ThreadRole};
use crate::gc::{Damage, DamageHandler, FastPaths, Heap, HeapOptions, OutOfMemory, SetupError};
use crate::platform::streams::{self, Output};
use crate::platform::{self, termination};
use crate::threads::{StoppedWorld, World};

/// The exit status at the time limit, as `timeout` gives it.
pub const TIME_LIMIT_STATUS: i32 = 124;
/// Buffered output waits no longer than this, so a slow program's progress can be followed in a pipe.
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
const BALLAST_STACK: usize = 1 << 20;

impl Runtime {
    /// Reserves the heap. A runtime is never freed, because background threads outlive the run.
    pub fn new(options: Options) -> Result<&'static Runtime, SetupError> {
        let world = World::new(Events::new(options.listeners), options.sabotage);
        if options.widen_races {
            world.widen_races();
        }
        let endings = Arc::new(Endings::default());
        let is_verifying = options.verify || options.sabotage.is_some();
        let heap_options = HeapOptions {
            collector: options.collector.clone(),
            max_heap: options.max_heap,
            stress: options.stress,
            on_damage: is_verifying.then(|| end_on_damage(Arc::clone(&endings))),
        };
        // Compiled code names a collector's tables by address. `malloc` would give short addresses in a static executable
        // and long ones in any other, and so different instructions.
        let heap = platform::with_pool(|| Heap::new(&world, heap_options))?;
        if let Some(camera) = options.camera {
            heap.context().camera.get_or_init(|| camera);
        }
        if options.observer.is_some() {
            heap.prepare_for_census()
                .map_err(|source| SetupError::Reserve { size: heap.context().max_heap, source })?;
        }
        Ok(Box::leak(Box::new(Runtime {
            arguments: options.arguments,
            heap,
            world,
            console: Console::new(),
            endings,
            profiler: options.count_allocations.then(|| Profiler::new(&options.frames)),
            frames: Frames::new(options.frames),
            observer: options.observer,
            running_threads: AtomicUsize::new(0),
            refused_bytes: AtomicUsize::new(0),
            collector: options.collector,
            stress: options.stress,
            ballast: options.ballast,
            probe: options.probe,
            catches_signals: options.catches_signals,
            time_limit: options.time_limit,
            code: OnceLock::new(),
        })))
    }

    /// What the JIT must emit for this runtime's collector.
    pub fn fast_paths(&self) -> FastPaths {
        let paths = self.heap.fast_paths();
        // An inline allocation could not be counted.
        if self.profiler.is_some() || self.observer.is_some() { paths.allocating_by_call() } else { paths }
    }

    /// Runs the program, and returns its exit status however it ends. Some of its threads may still
    /// be running then, so the caller should soon end the process.
    ///
    /// # Safety
    /// The image was compiled for [`Runtime::fast_paths`] and for any observer, its layout tells the
    /// truth about it, and its code and data are never freed.
    pub unsafe fn run(&'static self, image: Image) -> i32 {
        self.world.load(image.layout);
        self.code.get_or_init(|| EntryPoints {
            enter: image.enter,
            thread_entry: image.thread_entry,
            raise_fault: image.raise_fault,
        });
        let compiled_at = platform::now();
        platform::before_exit_when_full(|| _ = self.console.close());
        self.load_ballast();
        // Until now there was nothing to save.
        if self.catches_signals {
            termination::catch();
        }

        let (bytes_before, pause_before) = (self.world.bytes_allocated(), self.world.total_pause());
        let processor_time_before = platform::processor_time();
        self.world.events.start(Event::RunStarted(RunStart {
            compiled_at,
            at: platform::now(),
            collector: self.collector.name(),
            settings: self.collector.settings().to_vec(),
            max_heap: self.heap.context().max_heap,
            bytes_allocated: bytes_before,
            frames: self.frames.plan.clone(),
        }));
        let gaps = self.start_threads(image.entry).unwrap_or_else(|fault| {
            self.endings.end(Ending::without_trace(fault));
            None
        });

        let ending = self.wait_for_ending();
        let threads = self.world.report_remaining_threads().into_iter().map(Event::ThreadEnded);
        let gaps = gaps.map(Gaps::finish).into_iter().flatten();
        let allocations =
            self.profiler.as_ref().map(|profiler| Event::Allocations(profiler.sites(&self.heap)));
        let end = RunEnd {
            at: platform::now(),
            processor_time: platform::processor_time() - processor_time_before,
            bytes_allocated: self.world.bytes_allocated() - bytes_before,
            peak_heap_size: self.heap.context().peak_heap_size(),
            total_pause: self.world.total_pause().saturating_sub(pause_before),
            exit_status: self.conclude(ending),
        };
        let status = end.exit_status;
        self.world.events.finish(gaps.chain(threads).chain(allocations).chain([Event::RunEnded(end)]));
        status
    }

    /// Builds the ballast on a thread of its own, which damage to the heap may never let return.
    fn load_ballast(&'static self) {
        if self.ballast == 0 {
            return;
        }
        let (built, outcome) = mpsc::channel();
        let build = move || _ = built.send(ballast::build(&self.heap, self.ballast).map(std::mem::forget));
        if let Err(error) = platform::thread::spawn(BALLAST_STACK, build) {
            return self.endings.end(Ending::without_trace(Fault::no_thread(error)));
        }
        while !self.endings.is_claimed() {
            match outcome.recv_timeout(FLUSH_INTERVAL) {
                Ok(Ok(())) => return,
                Ok(Err(OutOfMemory)) => {
                    let fault = Fault::out_of_memory(self.ballast, self.heap.context());
                    self.endings.end(Ending::without_trace(fault));
                }
                Err(_) => {}
            }
        }
    }

    fn start_threads(&'static self, entry: usize) -> Result<Option<Gaps>, Fault> {
        if self.endings.is_claimed() {
            return Ok(None);
        }
        let gaps = self
            .probe
            .map(|mode| Gaps::watch(&self.world, mode, self.fast_paths().has_safe_points()))
            .transpose()
            .map_err(Fault::no_thread)?;
        self.spawn(ThreadRole::Main, false, move |thread| {
            // SAFETY: this is the image's entry, which takes no argument.
            self.endings.main_returned(unsafe { thread.call(entry, None) })
        })?;
        Ok(gaps)
    }

    fn wait_for_ending(&self) -> Ending {
        let start = platform::now();
        loop {
            if let Some(ending) = self.endings.wait(FLUSH_INTERVAL) {
                return ending;
            }
            if self.time_limit.is_some_and(|limit| platform::now() - start >= limit) {
                self.endings.end(Ending::Exit(TIME_LIMIT_STATUS));
            }
            if let Err(error) = self.console.flush() {
                self.endings.end(Ending::OutputFailed(error));
            }
        }
    }

    /// Gives the exit status. A signal decides it, even if another ending came first: Ctrl-C also ends
    /// the reader of a pipe, and may come while the last output is being written.
    fn conclude(&self, ending: Ending) -> i32 {
        let status = self.report(ending);
        termination::requested().map_or(status, |request| request.exit_status().into())
    }

    /// Flushes the program's output, says what went wrong if anything did, and gives the ending's status.
    fn report(&self, ending: Ending) -> i32 {
        // A reader such as `head` closes the pipe when it has seen enough, which is no failure.
        let failure = self.console.close().err().filter(|error| !streams::is_unread(error));
        let lines = match (ending, failure) {
            (Ending::Exit(status), None) => {
                if self.world.sabotage.is_some() {
                    tell(no_damage(self.stress));
                }
                return if status == 0 && self.endings.has_failed() { FAULT_STATUS } else { status };
            }
            (Ending::Requested(request), None) => return request.exit_status().into(),
            (Ending::OutputFailed(error), _) if streams::is_unread(&error) => return 0,
            (Ending::OutputFailed(error), _) | (Ending::Exit(_) | Ending::Requested(_), Some(error)) => {
                vec![
                    Fault::new("System.IO.IOException", format!("Cannot write the output: {error}."))
                        .to_string(),
                ]
            }
            (Ending::Damage(explanation), _) => vec![format!("The heap is damaged: {explanation}.")],
            (Ending::Fault { fault, trace }, _) => {
                let code = &self.world.program().expect("`run` has loaded the program").code;
                let lines = match trace {
                    // SAFETY: a thread that raises a fault sleeps for ever, and keeps its stack.
                    Trace::OnStack { start, stack } => stack_trace::describe(&Vec::from_iter(unsafe {
                        stack_trace::positions(code, start, stack)
                    })),
                    Trace::Recorded(calls) => stack_trace::describe_recorded(code, &calls),
                };
                vec![fault.report(&lines)]
            }
        };
        tell(&lines.join("\n"));
        FAULT_STATUS
    }
}

/// What to say of a sabotage that had no effect, and what might give it one.
fn no_damage(stress: Option<NonZeroU32>) -> &'static str {
    match stress.map(NonZeroU32::get) {
        None => "The sabotage did no damage in this run. --gc-stress gives it more chances.",
        Some(1) => "The sabotage did no damage in this run: no collection needed what it took away.",
        Some(_) => {
            "The sabotage did no damage in this run. A smaller period of stress gives it more chances."
        }
    }
}

/// If standard error cannot be written, the exit status is all that is left to tell with.
fn tell(message: &str) {
    let _ = Output::error().write_all(format!("{message}\n").as_bytes());
}

fn end_on_damage(endings: Arc<Endings>) -> DamageHandler {
    Box::new(move |stopped: &StoppedWorld, damage: &Damage| {
        endings.end_with(|| {
            stopped.abandon();
            Ending::Damage(damage.explain(stopped.world()))
        });
        // Another ending may have come first, and needs the threads let go just the same.
        stopped.abandon();
        sleep_forever()
    })
}
