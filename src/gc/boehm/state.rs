//! The collector's data: what all threads share, and what only the holder of the lock may touch.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::heap::Heap;
use super::lock::AllocationLock;
use super::mark_phase::MarkPhase;
use super::pacing::{Pacer, RootSizes};
use super::page_set::PageSet;
use super::settings::Settings;
use super::sweep::Sweeper;
use crate::gc::{GcContext, Recorder};
use crate::threads::Mutator;

pub struct Boehm {
    pub settings: Settings,
    pub context: Arc<GcContext>,
    /// Whether dead objects are spoiled, for the verifier.
    pub poisons: bool,
    /// The pages that references have been stored into since the world last stopped.
    pub dirty: PageSet,
    /// How many collections have finished.
    pub collections: AtomicU64,
    pub object_count: ObjectCount,
    pub state: AllocationLock<State>,
}

/// IL2CPP's count of all the objects ever made. It is only a statistic, but every `new` on every
/// thread increments it. It has a cache line to itself, so that it slows nothing else.
#[derive(Default)]
#[repr(align(64))]
pub struct ObjectCount(pub AtomicU64);

/// All that the allocation lock guards.
pub struct State {
    pub heap: Heap,
    pub sweeper: Sweeper,
    pub pacer: Pacer,
    pub marking: MarkPhase,
    pub in_progress: Option<(Cycle, Recorder)>,
    /// Unity's `GCMode.Disabled`: nothing collects, not even `GC.Collect`.
    pub in_no_gc_region: bool,
}

/// A collection that has begun.
pub struct Cycle {
    pub is_full: bool,
    /// How many more stops may be abandoned at the time limit. The one after those has no limit.
    pub timed_stops_left: u32,
    /// Steps done in an abandoned stop. Allocators owe that many fewer.
    pub credit: usize,
    pub is_first_stop: bool,
    pub roots: RootSizes,
}

/// A thread that holds the allocation lock, and so is the only one that may collect.
pub struct LockHolder<'a> {
    pub boehm: &'a Boehm,
    pub thread: &'a Mutator,
    pub state: &'a mut State,
}

impl Boehm {
    pub fn new(settings: Settings, context: Arc<GcContext>) -> io::Result<Boehm> {
        let poisons = context.is_verifying();
        let state = AllocationLock::new(State {
            heap: Heap::new(context.max_heap)?,
            sweeper: Sweeper::new(poisons),
            pacer: Pacer::new(settings),
            marking: MarkPhase::new(settings.markers, settings.typed_work)?,
            in_progress: None,
            in_no_gc_region: false,
        });
        Ok(Boehm {
            settings,
            context,
            poisons,
            dirty: PageSet::new(),
            collections: AtomicU64::new(0),
            object_count: ObjectCount::default(),
            state,
        })
    }

    /// Takes the lock for `work`.
    pub fn with_lock<R>(&self, thread: &Mutator, work: impl FnOnce(&mut LockHolder) -> R) -> R {
        work(&mut LockHolder { boehm: self, thread, state: &mut self.state.lock(thread) })
    }
}

impl LockHolder<'_> {
    /// Runs `work`, which may take long, with the lock's waiters told not to spin.
    pub fn without_spinners<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.boehm.state.while_collecting(|| work(self))
    }
}
