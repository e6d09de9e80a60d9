//! What all the threads of a run share. [`run`](super::run) sets it up.

use std::num::NonZeroU32;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::console::Console;
use super::ending::Endings;
use super::frames::Frames;
use super::profile::Profiler;
use super::{Enter, Probe};
use crate::gc::{CollectorSpec, Heap};
use crate::snapshot::Observer;
use crate::threads::World;

pub struct Runtime {
    /// The program's `args`.
    pub arguments: Vec<String>,
    pub(super) world: Arc<World>,
    pub(super) heap: Heap,
    pub(super) console: Console,
    pub(super) endings: Arc<Endings>,
    pub(super) frames: Frames,
    pub(super) profiler: Option<Profiler>,
    pub(super) observer: Option<Arc<Observer>>,
    pub(super) running_threads: AtomicUsize,
    /// The size of the last allocation for which there was no memory.
    pub(super) refused_bytes: AtomicUsize,
    pub(super) collector: CollectorSpec,
    pub(super) stress: Option<NonZeroU32>,
    pub(super) ballast: usize,
    pub(super) probe: Option<Probe>,
    pub(super) catches_signals: bool,
    pub(super) time_limit: Option<Duration>,
    pub(super) code: OnceLock<EntryPoints>,
}

pub(super) struct EntryPoints {
    pub enter: Enter,
    pub thread_entry: Option<usize>,
    pub raise_fault: Option<usize>,
}

impl Runtime {
    pub(super) fn code(&self) -> &EntryPoints {
        self.code.get().expect("threads are started only by `run`")
    }
}
