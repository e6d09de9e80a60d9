//! What the runtime is given: the user's choices, and then a compiled program.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use crate::events::Listener;
use crate::events::frames::FramePlan;
use crate::gc::{Camera, CollectorSpec};
use crate::object::ObjectRef;
use crate::snapshot::Observer;
use crate::threads::{ProgramLayout, Sabotage, ThreadContext};

pub struct Options {
    pub collector: CollectorSpec,
    /// `None` takes three quarters of the memory that the process may use.
    pub max_heap: Option<usize>,
    /// Collect at every Nth allocation.
    pub stress: Option<NonZeroU32>,
    pub verify: bool,
    /// Bytes of linked objects to keep alive for the whole run.
    pub ballast: usize,
    pub probe: Option<Probe>,
    /// This turns the verifier on too.
    pub sabotage: Option<Sabotage>,
    /// For tests: whether threads yield where a race with the collector would do harm.
    pub widen_races: bool,
    /// Whether to charge every allocation and dirtying store to a line, and report them in an event.
    pub count_allocations: bool,
    /// Takes snapshots of the heap. The program must then be compiled for that.
    pub observer: Option<Arc<Observer>>,
    /// Films collections. The program must then be compiled as for an observer.
    pub camera: Option<Arc<dyn Camera>>,
    /// Ends the program in good order, with [`super::TIME_LIMIT_STATUS`], once it has run for this long.
    pub time_limit: Option<Duration>,
    /// Whether Ctrl-C ends the program in good order. The caller must then call `termination::obey`.
    pub catches_signals: bool,
    pub frames: FramePlan,
    /// The program's `args`.
    pub arguments: Vec<String>,
    pub listeners: Vec<Box<dyn Listener>>,
}

impl Options {
    /// A plain run, with nothing measured or checked.
    pub fn new(collector: CollectorSpec) -> Options {
        Options {
            collector,
            max_heap: None,
            stress: None,
            verify: false,
            ballast: 0,
            probe: None,
            sabotage: None,
            widen_races: false,
            count_allocations: false,
            observer: None,
            camera: None,
            time_limit: None,
            catches_signals: false,
            frames: FramePlan::default(),
            arguments: Vec::new(),
            listeners: Vec::new(),
        }
    }

    /// Whether anything will be reported of the run, beside what the program prints.
    pub fn is_measured(&self) -> bool {
        !self.listeners.is_empty() || self.is_observed()
    }

    /// Whether something will ask which references are live, under any collector.
    pub fn is_observed(&self) -> bool {
        self.observer.is_some() || self.camera.is_some()
    }
}

/// The mode that the probe thread runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Managed,
    Native,
}

/// The JIT's way into managed code: pins the context that a `ManagedThread` starts with, and calls
/// `function(argument)`.
pub type Enter =
    unsafe extern "C" fn(context: *const ThreadContext, function: usize, argument: Option<ObjectRef>) -> i32;

/// A compiled program.
pub struct Image {
    pub layout: ProgramLayout,
    pub enter: Enter,
    /// The function that runs the static initialisers and `Main`, and gives the exit status.
    pub entry: usize,
    /// The function that a new thread runs, given its `Thread`. `None` if no thread is ever started.
    pub thread_entry: Option<usize>,
    /// The function that throws for a fault, given the number of its kind. `None` if the program has no `catch`.
    pub raise_fault: Option<usize>,
}
