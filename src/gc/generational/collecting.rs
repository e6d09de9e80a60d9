//! The collector's state, its two locks, and what the thread that holds them does around any pause.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{hint, io, mem, thread};

use parking_lot::{Mutex, MutexGuard};

use super::design::Design;
use super::generation::Generation;
use super::lock::{Guard, SpinLock};
use super::map::{HeapMap, OLDEST};
use super::mark::Marker;
use super::pause::Pause;
use super::picture::Showing;
use super::policy::Policy;
use super::pressure::Pressure;
use super::region::REGION_SIZE;
use super::settings::Settings;
use super::space::Space;
use super::verify::{Marked, View};
use crate::events::{Activity, Impact, Reason};
use crate::gc::{GcContext, Moment, Recorder};
use crate::object::layout::WORD;
use crate::platform;
use crate::threads::{Mutator, StoppedWorld, ThreadRecord};

const LEAST_QUANTUM: usize = 1 << 10;
/// Free memory goes back to the system once it has not been needed for this long.
pub(super) const IDLE_TIME: Duration = Duration::from_secs(1);
/// A step of the background thread is so short that waking up after it would take longer than the wait.
const SPIN_TIME: Duration = Duration::from_micros(100);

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
    /// How many threads are waiting for that lock.
    waiting: AtomicUsize,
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
    /// The background collection that is under way.
    pub cycle: Option<Cycle>,
    /// Wakes the background thread, once there is one. That thread ends when this is dropped.
    pub background_thread: Option<Sender<()>>,
    pub latest: Latest,
    /// How many threads were allocating before the last pause.
    allocators: usize,
    last_release: Duration,
}

/// A background collection, between two of its steps.
pub(super) struct Cycle {
    pub reason: Reason,
    pub recorder: Recorder,
}

/// The latest collections.
pub(super) struct Latest {
    /// When gen2 was last condemned.
    pub gen2_time: Duration,
    /// Whether the very last was for [`Reason::Idle`].
    pub was_idle: bool,
}

impl Latest {
    pub fn note(&mut self, reason: Reason, oldest: u8) {
        self.was_idle = reason == Reason::Idle;
        if oldest == OLDEST {
            self.gen2_time = platform::now();
        }
    }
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
            marker: Marker::new()?,
            cycle: None,
            background_thread: None,
            latest: Latest { gen2_time: platform::now(), was_idle: false },
            allocators: 1,
            last_release: platform::now(),
        };
        let mut space = Space::new(&map, &context, design);
        state.set_allowances(&mut space, settings);
        Ok(Arc::new_cyclic(|this| Generational {
            this: this.clone(),
            settings,
            design,
            context,
            map,
            space: SpinLock::new(space),
            state: Mutex::new(state),
            waiting: AtomicUsize::new(0),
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
        let wait = || thread.during(Activity::LockWait, || thread.in_native_mode(|| self.wait_for_lock()));
        Collecting { heap: self, thread, state: self.state.try_lock().unwrap_or_else(wait) }
    }

    fn wait_for_lock(&self) -> MutexGuard<'_, State> {
        self.waiting.fetch_add(1, Relaxed);
        let until = platform::now() + SPIN_TIME;
        while self.state.is_locked() && platform::processor_count() > 1 && platform::now() < until {
            hint::spin_loop();
        }
        let state = self.state.lock();
        self.waiting.fetch_sub(1, Relaxed);
        state
    }

    pub(super) fn is_lock_wanted(&self) -> bool {
        self.waiting.load(Relaxed) > 0
    }

    /// For the background thread, once it has let go of the collector's lock: waits until another has it.
    pub(super) fn wait_while_lock_is_wanted(&self) {
        while self.is_lock_wanted() && !self.state.is_locked() {
            thread::yield_now();
        }
    }
}

impl State {
    /// Tells the allocators how far they may go until the next pause.
    fn set_allowances(&self, space: &mut Space, settings: Settings) {
        space.survivor_bytes = self.generations.iter().map(|generation| generation.bytes).sum();
        let budget = self.policy.gen0_budget(space);
        space.nursery.collect_at = budget;
        // Each thread should get at least two refills out of the budget.
        let share = budget / (2 * self.allocators.max(1)) / WORD * WORD;
        space.nursery.quantum = share.max(LEAST_QUANTUM).min(settings.quantum);
        self.set_limits(space);
    }

    pub fn set_limits(&self, space: &mut Space) {
        let limits = self.policy.limits();
        space.large.collect_at = limits.large;
        space.large.check_memory_at = limits.large_if_memory_is_short;
        space.help_from = limits.help_from;
    }

    /// Takes every thread's buffer away, and makes the nursery part of gen0. Returns the bytes that it had.
    fn take_over_nursery(&mut self, stopped: &StoppedWorld, space: &mut Space) -> usize {
        self.allocators = 0;
        for buffer in stopped.threads().map(ThreadRecord::take_buffer) {
            self.allocators += usize::from(!buffer.end.is_null());
            // SAFETY: it has just been taken from its thread.
            unsafe { space.take_back(buffer) };
        }
        let gen0 = &mut self.generations[0];
        let allocated = mem::take(&mut space.nursery.bytes);
        gen0.regions.append(&mut space.nursery.regions);
        gen0.open = space.close_region();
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

    /// Stops the world for `work`.
    pub fn pause<R>(
        &mut self,
        recorder: &mut Recorder,
        reason: Reason,
        work: impl FnOnce(&mut Pause, &mut dyn Policy) -> R,
    ) -> R {
        let (context, map) = (&*self.heap.context, &*self.heap.map);
        recorder.stop_at_safe_points(Some(self.thread), |stopped, recorder| {
            context.verify(stopped, &View::new(map, Marked::Nothing), Moment::Before);
            let mut space = self.space();
            let state = &mut *self.state;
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
                showing: Showing::default(),
            };
            let result = work(&mut pause, &mut *state.policy);
            pause.picture(pause.showing.ending);
            state.set_allowances(&mut space, self.heap.settings);
            context.verify(stopped, &View::new(map, Marked::Nothing), Moment::After);
            result
        })
    }

    /// Says yes at most once in each [`IDLE_TIME`].
    pub fn is_time_to_return_memory(&mut self) -> bool {
        let now = platform::now();
        let is_time = now - self.state.last_release >= IDLE_TIME;
        if is_time {
            self.state.last_release = now;
        }
        is_time
    }

    /// Gives back the free memory that has lain idle, or all that the next nursery does not need.
    pub fn return_memory(&mut self, recorder: &mut Recorder, is_eager: bool) {
        let is_left_to_background =
            self.heap.design.works_while_idle && self.state.background_thread.is_some();
        if !is_eager && (is_left_to_background || !self.is_time_to_return_memory()) {
            return;
        }
        self.thread.during(Activity::CollectorWork, || {
            recorder.phase("return memory", Impact::AllocatorsStalled, || {
                self.state.marker.release_stack();
                let mut space = self.space();
                space.large.release_idle();
                if is_eager {
                    let needed = space.nursery.collect_at + 4 * REGION_SIZE;
                    space.regions.release_all_but(needed);
                } else {
                    let unneeded = space.regions.take_unneeded();
                    space.regions.release(unneeded);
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
