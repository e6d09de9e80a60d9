//! The collector's state, its two locks, and what the thread that holds them does around any pause.

use std::sync::atomic::AtomicU64;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, mem};

use parking_lot::{Mutex, MutexGuard};

use super::cycle::Cycle;
use super::design::Design;
use super::generation::Generation;
use super::lock::{Guard, SpinLock};
use super::map::{HeapMap, OLDEST};
use super::mark::Marker;
use super::pause::Pause;
use super::picture;
use super::policy::Policy;
use super::pressure::Pressure;
use super::region::REGION_SIZE;
use super::settings::Settings;
use super::space::Space;
use super::verify::View;
use crate::events::{Activity, Impact, Reason};
use crate::gc::{GcContext, Moment, Recorder};
use crate::object::layout::WORD;
use crate::platform;
use crate::threads::{Mutator, StoppedWorld, ThreadRecord};

const LEAST_QUANTUM: usize = 1 << 10;
/// Free memory goes back to the system once it has not been needed for this long.
const IDLE_TIME: Duration = Duration::from_secs(1);

pub struct Generational {
    /// For handing to the background thread.
    pub(super) this: Weak<Generational>,
    pub(super) settings: Settings,
    pub(super) design: Design,
    pub(super) context: Arc<GcContext>,
    pub(super) map: Arc<HeapMap>,
    /// What allocation needs. The lock is held briefly, and never across a safe point.
    pub(super) space: SpinLock<Space>,
    /// What collecting needs. Only its holder stops the world. Take it before `space`.
    state: Mutex<State>,
    /// How often each generation has been collected.
    pub(super) collections: [AtomicU64; 3],
    /// The lock is held briefly, and never across a safe point.
    pub(super) pressure: Mutex<Pressure>,
}

/// All that only a collection uses.
pub(super) struct State {
    pub generations: [Generation; 3],
    pub policy: Box<dyn Policy>,
    marker: Marker,
    pub background_marker: Marker,
    /// The background collection that is under way.
    pub cycle: Option<Cycle>,
    /// Wakes the background thread, once there is one. That thread ends when this is dropped.
    pub background_thread: Option<Sender<Arc<Generational>>>,
    /// How many threads were allocating before the last pause.
    allocators: usize,
    last_release: Duration,
}

impl Generational {
    pub fn new(
        context: Arc<GcContext>,
        settings: Settings,
        design: Design,
        policy: Box<dyn Policy>,
    ) -> io::Result<Arc<Generational>> {
        let map = Arc::new(HeapMap::new(context.max_heap, design, context.is_verifying())?);
        let state = State {
            generations: Default::default(),
            policy,
            marker: Marker::new(design.prefetches_neighbours)?,
            background_marker: Marker::new(design.prefetches_neighbours)?,
            cycle: None,
            background_thread: None,
            allocators: 1,
            last_release: platform::now(),
        };
        let mut space = Space::new(&map, &context);
        state.set_allowances(&mut space, settings);
        Ok(Arc::new_cyclic(|this| Generational {
            this: this.clone(),
            settings,
            design,
            context,
            map,
            space: SpinLock::new(space),
            state: Mutex::new(state),
            collections: Default::default(),
            pressure: Mutex::default(),
        }))
    }

    /// Whether the background thread has a cycle to work on, or some thread is collecting just now.
    pub(super) fn is_at_work(&self) -> bool {
        // The stress steps advance a cycle that they began.
        let is_in_background = |cycle: &Cycle| cycle.reason != Reason::Stress;
        self.state.try_lock().is_none_or(|state| state.cycle.as_ref().is_some_and(is_in_background))
    }

    /// Waits for the collector's lock in native mode, because its holder may be stopping the world.
    pub(super) fn collecting<'a>(&'a self, thread: &'a Mutator) -> Collecting<'a> {
        let wait = || thread.during(Activity::LockWait, || thread.in_native_mode(|| self.state.lock()));
        Collecting { heap: self, thread, state: self.state.try_lock().unwrap_or_else(wait) }
    }
}

impl State {
    /// Tells the allocators how far they may go until the next pause.
    fn set_allowances(&self, space: &mut Space, settings: Settings) {
        space.survivor_bytes = self.generations.iter().map(|generation| generation.bytes).sum();
        let budget = self.policy.gen0_budget(&self.generations, space);
        space.nursery.collect_at = budget;
        // Each thread should get at least two refills out of the budget.
        let share = budget / (2 * self.allocators.max(1)) / WORD * WORD;
        space.nursery.quantum = share.max(LEAST_QUANTUM).min(settings.quantum);
        self.set_large_allowance(space);
    }

    pub fn set_large_allowance(&self, space: &mut Space) {
        let limits = self.cycle.as_ref().map(|cycle| cycle.limits);
        space.large.collect_at = limits.map_or(self.policy.large_heap_limit(), |limits| limits.large);
        space.large.check_memory_at = limits.map_or(usize::MAX, |limits| limits.large_if_memory_is_short);
    }

    /// Takes every thread's buffer away, and makes the nursery part of gen0. Returns the bytes that it had.
    fn take_over_nursery(&mut self, stopped: &StoppedWorld, space: &mut Space) -> usize {
        self.allocators = 0;
        for buffer in stopped.threads().map(ThreadRecord::take_buffer) {
            self.allocators += usize::from(!buffer.end.is_null());
            space.nursery.take_back(buffer);
        }
        let gen0 = &mut self.generations[0];
        let allocated = mem::take(&mut space.nursery.bytes);
        gen0.regions.append(&mut space.nursery.regions);
        gen0.open = mem::take(&mut space.nursery.open);
        gen0.bytes += allocated;
        space.survivor_bytes += allocated;
        allocated
    }
}

/// A thread that holds the collector's lock, and so is the only one that may do collector work.
pub(super) struct Collecting<'a> {
    pub heap: &'a Generational,
    pub thread: &'a Mutator,
    pub state: MutexGuard<'a, State>,
}

impl<'a> Collecting<'a> {
    pub fn space(&self) -> Guard<'a, Space> {
        self.heap.space.lock(self.thread)
    }

    /// Stops the world for `work`, which may begin or end a background cycle.
    pub fn pause<R>(
        &mut self,
        recorder: &mut Recorder,
        reason: Reason,
        work: impl FnOnce(&mut Pause, &mut dyn Policy, &mut Option<Cycle>) -> R,
    ) -> R {
        let (context, map) = (&*self.heap.context, &*self.heap.map);
        recorder.stop_at_safe_points(Some(self.thread), |stopped, recorder| {
            context.verify(stopped, &View::of_cards(map), Moment::Before);
            let mut space = self.space();
            let state = &mut *self.state;
            recorder
                .picture(stopped, picture::STOPPED, |it| picture::draw(it, map, &state.generations, &space));
            let allocated = state.take_over_nursery(stopped, &mut space);
            let mut pause = Pause {
                context,
                stopped,
                recorder,
                reason,
                map,
                space: &mut space,
                generations: &mut state.generations,
                allocated,
                marker: &mut state.marker,
                background_marker: &mut state.background_marker,
                interrupts_background: state.cycle.is_some(),
            };
            let result = work(&mut pause, &mut *state.policy, &mut state.cycle);
            pause.picture(picture::FINISHED);
            state.set_allowances(&mut space, self.heap.settings);
            context.verify(stopped, &View::of_cards(map), Moment::After);
            result
        })
    }

    /// Gives back the free memory that has lain idle, or all that the next nursery does not need.
    pub fn return_memory(&mut self, recorder: &mut Recorder, is_eager: bool) {
        let now = platform::now();
        if !is_eager && now - self.state.last_release < IDLE_TIME {
            return;
        }
        self.state.last_release = now;
        self.thread.during(Activity::CollectorWork, || {
            recorder.phase("return memory", Impact::AllocatorsStalled, || {
                self.state.marker.release_stack();
                self.state.background_marker.release_stack();
                let mut space = self.space();
                space.large.release_idle();
                let needed = space.nursery.collect_at + 4 * REGION_SIZE;
                match is_eager {
                    true => space.regions.release_all_but(needed),
                    false => space.regions.release_unneeded(),
                }
            })
        });
    }

    pub fn report(&self, mut recorder: Recorder) {
        let space = self.space();
        recorder.count(|work| {
            work.kept_bytes = space.survivor_bytes + space.large.bytes;
            if work.live_bytes.is_some() {
                let gen2 = &self.state.generations[OLDEST as usize];
                work.gap_bytes = gen2.fragmentation(gen2.bytes);
            }
        });
        let (bytes, heap_size) = (space.object_bytes(), space.resident());
        drop(space);
        recorder.finish(bytes, heap_size);
    }
}
