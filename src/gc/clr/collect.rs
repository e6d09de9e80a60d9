//! One collection, from its trigger to its record: what kind it is, and what follows its pause.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::MutexGuard;

use super::Clr;
use super::background::{Cycle, Worker};
use super::budget::Budgets;
use super::compact::LiveWords;
use super::evacuate::Plan;
use super::generation::Generation;
use super::lock::Guard;
use super::map::{HeapMap, OLDEST};
use super::mark::Marker;
use super::pause::Pause;
use super::regions::REGION_SIZE;
use super::settings::Settings;
use super::space::Space;
use crate::events::{Activity, Impact, Reason};
use crate::gc::Recorder;
use crate::object::layout::WORD;
use crate::platform;
use crate::threads::Mutator;

/// Unless gen2 or the large heap is bigger than this, blocking is quick enough.
pub const LEAST_FOR_BACKGROUND: usize = 4 << 20;
/// Above this share of gaps gen2 needs compacting, which only a blocking collection does.
const MOST_GAPS_FOR_BACKGROUND: f64 = 0.65;
const LEAST_QUANTUM: usize = 1 << 10;
/// Free memory goes back to the system once it has not been needed for this long.
const IDLE_TIME: Duration = Duration::from_secs(1);

/// All that only a collection uses.
pub struct State {
    pub generations: [Generation; 3],
    pub budgets: Budgets,
    pub marker: Marker,
    pub live_words: LiveWords,
    /// The background collection that is under way.
    pub cycle: Option<Cycle>,
    pub worker: Worker,
    most_quantum: usize,
    last_release: Duration,
}

impl State {
    pub fn new(settings: Settings, map: &HeapMap) -> io::Result<State> {
        Ok(State {
            generations: Default::default(),
            budgets: Budgets::new(settings.gen0),
            marker: Marker::new(map)?,
            live_words: LiveWords::new(&map.small)?,
            cycle: None,
            worker: Worker::default(),
            most_quantum: settings.quantum,
            last_release: platform::now(),
        })
    }

    /// Tells the allocators, of whom `threads` were busy, how far they may go until the next pause.
    pub fn set_allowances(&self, space: &mut Space, threads: usize) {
        space.survivor_bytes = self.generations.iter().map(|generation| generation.bytes).sum();
        // Near the limit the nursery shrinks, so that there is still room to copy it.
        let young = self.generations[0].bytes + self.generations[1].bytes;
        let affordable = space.room().saturating_sub(young / 2 * 3 + 3 * REGION_SIZE) / 5 * 2;
        let budget = self.budgets.gen0.min(affordable.max(space.room() / 4).max(REGION_SIZE / 2));
        space.nursery.collect_at = budget;
        let share = budget / (2 * threads.max(1)) / WORD * WORD;
        space.nursery.quantum = share.max(LEAST_QUANTUM).min(self.most_quantum);
        space.large.collect_at = match &self.cycle {
            Some(cycle) if cycle.is_marking() => cycle.large_limit,
            _ => self.budgets.large_collect_at,
        };
    }
}

#[derive(Clone, Copy)]
pub enum Request {
    /// Whatever the budgets call for.
    ByBudget,
    /// This generation or an older one, finished before the call returns.
    AtLeast(u8),
    /// For `--gc-stress`: just this, if there is room for it.
    Exactly(Kind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Young(Plan),
    Blocking(Tidying),
    Background,
}

/// What a blocking gen2 collection does once it has marked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tidying {
    /// Compact if gen2 is fragmented, and otherwise sweep.
    AsNeeded,
    /// Memory is short: compact all generations into gen2.
    Squeeze,
    /// For `--gc-stress`.
    Sweep,
    /// For `--gc-stress`: compact so that every object moves.
    Shift,
}

impl Kind {
    fn oldest(self) -> u8 {
        if let Kind::Young(plan) = self { plan.oldest } else { OLDEST }
    }

    fn name(self) -> &'static str {
        if self == Kind::Background { "background" } else { ["gen0", "gen1", "gen2"][self.oldest() as usize] }
    }
}

/// A thread that holds the collector's lock, and so is the only one that may do collector work.
pub struct Collecting<'a> {
    pub clr: &'a Clr,
    pub thread: &'a Mutator,
    pub state: MutexGuard<'a, State>,
}

impl Clr {
    /// Waits for the collector's lock in native mode, because its holder may be stopping the world.
    pub(super) fn collecting<'a>(&'a self, thread: &'a Mutator) -> Collecting<'a> {
        let wait = || thread.during(Activity::LockWait, || thread.in_native_mode(|| self.state.lock()));
        Collecting { clr: self, thread, state: self.state.try_lock().unwrap_or_else(wait) }
    }
}

impl<'a> Collecting<'a> {
    pub fn space(&self) -> Guard<'a, Space> {
        self.clr.space.lock(self.thread)
    }

    /// Collects. If that starts a background collection, it returns after the first pause.
    pub fn collect(&mut self, request: Request, reason: Reason) {
        if self.state.cycle.as_ref().is_some_and(|cycle| cycle.is_outrun(&self.state.generations)) {
            self.finish_background();
        }
        let mut recorder = self.clr.context.begin_collection(self.thread.id(), "", reason, 0);
        let (kind, abandoned) = self.pause(&mut recorder, |pause| {
            pause.space.no_gc.note_collection(reason);
            let kind = pause.choose(request, reason);
            pause.recorder.revise(kind.name(), pause.space.object_bytes());
            for count in &pause.clr.collections[..=kind.oldest() as usize] {
                count.fetch_add(1, Relaxed);
            }
            (kind, pause.run(kind, reason))
        });
        if let Some(abandoned) = abandoned {
            self.report(abandoned);
        }
        if kind == Kind::Background {
            return self.go_on_in_background(recorder, reason);
        }
        self.return_memory(&mut recorder, kind.oldest() == OLDEST && reason == Reason::Induced);
        self.report(recorder);
    }

    /// Stops the world for `work`.
    pub fn pause<R>(&mut self, recorder: &mut Recorder, work: impl FnOnce(&mut Pause) -> R) -> R {
        recorder.stop_at_safe_points(Some(self.thread), |stopped, recorder| {
            Pause::during(self.clr, self.thread, &mut self.state, stopped, recorder, work)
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
                let mut space = self.space();
                space.large.release_idle();
                match is_eager {
                    true => space.regions.release_all_but(self.state.budgets.gen0 + 4 * REGION_SIZE),
                    false => space.regions.release_unneeded(),
                }
            })
        });
    }

    pub fn report(&self, recorder: Recorder) {
        let space = self.space();
        let (bytes, heap_size) = (space.object_bytes(), space.committed());
        drop(space);
        recorder.finish(bytes, heap_size);
    }
}

impl Pause<'_> {
    fn choose(&mut self, request: Request, reason: Reason) -> Kind {
        let kind = match request {
            Request::Exactly(kind) => kind,
            _ if matches!(reason, Reason::OutOfMemory | Reason::NoGcRegion) => {
                Kind::Blocking(Tidying::Squeeze)
            }
            Request::AtLeast(generation) => self.choose_by_budget(generation, false),
            Request::ByBudget if reason == Reason::LargeAllocation => self.choose_by_budget(OLDEST, true),
            Request::ByBudget => self.choose_by_budget(0, true),
        };
        match kind {
            Kind::Young(plan) if !self.has_room_to_evacuate(plan.oldest) => Kind::Blocking(Tidying::Squeeze),
            Kind::Background if !self.has_room_to_evacuate(1) => Kind::Blocking(Tidying::Squeeze),
            _ => kind,
        }
    }

    fn choose_by_budget(&self, least: u8, may_return_early: bool) -> Kind {
        let State { budgets, generations, cycle, .. } = &*self.state;
        let mut oldest = budgets.generation_to_condemn(least, generations);
        if cycle.is_some() {
            // Gen2 is being collected already.
            oldest = oldest.min(least.max(1));
        }
        if oldest < OLDEST {
            return Kind::Young(budgets.plan(oldest, generations));
        }
        let gen2 = &generations[OLDEST as usize];
        let is_large = gen2.bytes.max(self.space.large.bytes) > LEAST_FOR_BACKGROUND;
        let gaps = gen2.fragmentation(gen2.bytes);
        let is_fragmented = gaps > LEAST_FOR_BACKGROUND
            && gaps as f64 > (gaps + gen2.bytes) as f64 * MOST_GAPS_FOR_BACKGROUND;
        let is_near_limit = self.space.room() < self.space.limit / 10;
        let may_overlap = may_return_early && self.clr.settings.background && cycle.is_none();
        if may_overlap && is_large && !is_fragmented && !is_near_limit {
            Kind::Background
        } else {
            Kind::Blocking(Tidying::AsNeeded)
        }
    }

    /// Returns the record of a background collection that this one has taken the place of.
    fn run(&mut self, kind: Kind, reason: Reason) -> Option<Recorder> {
        match kind {
            Kind::Young(plan) => {
                let start = platform::now();
                let result = self.evacuate(plan);
                if reason == Reason::Allocation {
                    self.state.budgets.adapt(plan.oldest, &result, platform::now() - start);
                }
                self.queue_writes();
            }
            Kind::Background => self.begin_background(),
            Kind::Blocking(tidying) => {
                let abandoned = self.abandon_background();
                self.collect_everything(tidying);
                if reason == Reason::Induced {
                    self.state.budgets.after_induced();
                }
                return abandoned;
            }
        }
        None
    }
}
