//! Background gen2: marking and sweeping while the program runs. Nothing in gen2 moves.
//!
//! 1. **First pause.** Collect gen0 and gen1. Mark what the roots and gen1 refer to in gen2, and
//!    turn on the write watch.
//! 2. **Mark**, then twice **revisit** what has been written meanwhile.
//! 3. **Second pause.** Empty gen0. Mark again from the roots, from gen1 and from whatever has been
//!    written since it was revisited. That finds all that the program hid from the marker.
//! 4. **Sweep**, a region at a time.
//!
//! The work goes in short steps, each under the collector's lock, so gen0 and gen1 collections fit
//! in between. The background thread takes the steps, but any thread that cannot go on until the
//! end may take them too. Whatever enters gen2 during the mark survives it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use parking_lot::MutexGuard;

use super::Clr;
use super::collect::{Collecting, Tidying};
use super::generation::Generation;
use super::map::{OLDEST, RegionState};
use super::pause::Pause;
use super::regions::{REGION_SIZE, Region};
use super::sweep::sweep_region;
use super::walk::walk;
use crate::events::{Activity, Impact, Reason, ThreadRole};
use crate::gc::Recorder;
use crate::object::Address;
use crate::platform;
use crate::threads::{Mutator, World};

/// The bytes that one step marks. A gen0 collection may have to wait for as long as that takes.
pub const STEP: usize = 256 << 10;
const REVISITS: u8 = 2;
/// During a cycle, gen2 and the large heap may each grow by their joint size, or else by this much.
const LEAST_HEADROOM: usize = 32 << 20;
const STACK_SIZE: usize = 1 << 20;

/// A background collection that is under way.
pub struct Cycle {
    stage: Stage,
    /// It is taken out for each step, and for the first pause.
    recorder: Option<Recorder>,
    /// A program that grows gen2 or the large heap to these sizes has to help finish the cycle.
    gen2_limit: usize,
    pub large_limit: usize,
}

enum Stage {
    /// Marking. Whenever nothing is left to scan, the next region's writes are revisited.
    Marking { revisits_left: u8, next: Address },
    /// Gen2 held `before` bytes when the mark ended, and `survived` were marked.
    Sweeping { unswept: Vec<Region>, before: usize, survived: usize },
}

impl Cycle {
    pub fn is_marking(&self) -> bool {
        matches!(self.stage, Stage::Marking { .. })
    }

    /// Whether the next step is the second pause.
    pub fn is_ready_to_pause(&self) -> bool {
        matches!(self.stage, Stage::Marking { revisits_left: 0, .. })
    }

    pub fn is_outrun(&self, generations: &[Generation; 3]) -> bool {
        generations[OLDEST as usize].bytes > self.gen2_limit
    }
}

/// The background thread. It starts when it is first needed, and ends with the collector.
#[derive(Default)]
pub struct Worker(Option<Sender<Arc<Clr>>>);

impl Worker {
    /// Returns false if the system has no thread to give.
    fn wake(&mut self, clr: &Clr) -> bool {
        if self.0.is_none() {
            let ((sender, cycles), world) = (mpsc::channel(), Arc::clone(&clr.context.world));
            self.0 = platform::thread::spawn(STACK_SIZE, move || work(&world, &cycles)).ok().map(|()| sender);
        }
        self.0.as_ref().zip(clr.this.upgrade()).is_some_and(|(sender, clr)| sender.send(clr).is_ok())
    }
}

fn work(world: &Arc<World>, cycles: &Receiver<Arc<Clr>>) {
    let thread = Mutator::new(world, ThreadRole::Collector);
    thread.set_name("background GC".into());
    thread.attached(|| {
        let idly = |wait: &mut dyn FnMut()| thread.during(Activity::Native, || thread.in_native_mode(wait));
        loop {
            let mut woken = None;
            idly(&mut || woken = cycles.recv().ok());
            let Some(clr) = woken else { return };
            let mut collecting = clr.collecting(&thread);
            while collecting.state.cycle.is_some() {
                collecting.step(STEP);
                // A thread that is waiting to collect gen0 goes first.
                idly(&mut || MutexGuard::bump(&mut collecting.state));
            }
        }
    });
}

impl Collecting<'_> {
    /// Hands the cycle over after its first pause. Under stress, the stress steps advance it.
    pub fn go_on_in_background(&mut self, recorder: Recorder, reason: Reason) {
        self.state.cycle.as_mut().expect("the first pause began a cycle").recorder = Some(recorder);
        if reason != Reason::Stress && !self.state.worker.wake(self.clr) {
            self.finish_background();
        }
    }

    pub fn finish_background(&mut self) {
        self.step_while(|_| true);
    }

    pub fn finish_background_mark(&mut self) {
        self.step_while(Cycle::is_marking);
    }

    pub fn step_while(&mut self, goes_on: impl Fn(&Cycle) -> bool) {
        while self.state.cycle.as_ref().is_some_and(&goes_on) {
            self.step(STEP);
        }
    }

    /// Takes the next step of the cycle, if there is one. A step of marking scans about `bytes`.
    pub fn step(&mut self, bytes: usize) {
        let Some(cycle) = &mut self.state.cycle else { return };
        let mut recorder = cycle.recorder.take().expect("a cycle has its record between steps");
        let (thread, start) = (self.thread, platform::now());
        if cycle.is_ready_to_pause() {
            self.pause(&mut recorder, |pause| pause.end_background_mark());
        } else if cycle.is_marking() {
            thread.during(Activity::CollectorWork, || self.mark_a_little(bytes));
            recorder.add_phase("concurrent mark", Impact::Concurrent, start);
        } else {
            thread.during(Activity::CollectorWork, || self.sweep_a_region());
            recorder.add_phase("concurrent sweep", Impact::Concurrent, start);
        }
        match &mut self.state.cycle {
            Some(cycle) => cycle.recorder = Some(recorder),
            None => {
                self.return_memory(&mut recorder, false);
                self.report(recorder);
            }
        }
    }

    fn mark_a_little(&mut self, bytes: usize) {
        let map = &*self.clr.map;
        if !self.state.marker.scan(map, bytes) {
            return;
        }
        let [small, large] = self.space().extents();
        let state = &mut *self.state;
        let Some(Cycle { stage: Stage::Marking { revisits_left, next }, .. }) = &mut state.cycle else {
            return;
        };
        if (small.end..large.start).contains(next) {
            *next = large.start;
        }
        if *next >= large.end {
            (*revisits_left, *next) = (*revisits_left - 1, small.start);
            return;
        }
        map.watch.take_queued(*next..*next + REGION_SIZE, |written| state.marker.rescan(map, written));
        *next += REGION_SIZE;
    }

    fn sweep_a_region(&mut self) {
        let state = &mut *self.state;
        let Some(Cycle { stage: Stage::Sweeping { unswept, before, survived }, .. }) = &mut state.cycle
        else {
            return;
        };
        let gen2 = &mut state.generations[OLDEST as usize];
        let Some(region) = unswept.pop() else {
            state.budgets.after_gen2(*before, *survived, gen2.fragmentation(gen2.bytes));
            state.cycle = None;
            return;
        };
        // SAFETY: marking is complete, nothing has entered an unswept region since, and a region
        // that is not swept has nothing alive.
        unsafe {
            if !sweep_region(&self.clr.map, region, OLDEST, gen2) {
                self.clr.space.lock(self.thread).regions.free(region, region.end());
            }
        }
        self.clr.map.marks.clear(region.range());
    }
}

impl Pause<'_> {
    /// The first pause.
    pub fn begin_background(&mut self) {
        self.promote(1);
        self.phase("initial mark", |this| {
            this.state.marker.begin(OLDEST);
            this.keep_roots_and_gen1();
        });
        self.clr.map.watch.is_on.store(true, Relaxed);
        let (gen2, large) = (self.state.generations[OLDEST as usize].bytes, self.space.large.bytes);
        let headroom = LEAST_HEADROOM.max(gen2 + large);
        self.state.cycle = Some(Cycle {
            stage: Stage::Marking { revisits_left: REVISITS, next: self.clr.map.small.start },
            recorder: None,
            gen2_limit: gen2 + headroom,
            large_limit: large + headroom,
        });
    }

    /// Uses a gen0 or gen1 pause to hand the writes so far to the marker.
    pub fn queue_writes(&mut self) {
        let watch = &self.clr.map.watch;
        if watch.is_on.load(Relaxed) {
            self.space.extents().into_iter().for_each(|extent| watch.queue(extent));
        }
    }

    /// The second pause.
    fn end_background_mark(&mut self) {
        if !self.has_room_to_evacuate(0) {
            self.abandon_background();
            return self.collect_everything(Tidying::Squeeze);
        }
        let map = &*self.clr.map;
        self.promote(0);
        self.phase("final mark", |this| {
            this.keep_roots_and_gen1();
            this.queue_writes();
            for extent in this.space.extents() {
                map.watch.take_queued(extent, |written| this.state.marker.rescan(map, written));
            }
            this.state.marker.scan(map, usize::MAX);
        });
        map.watch.is_on.store(false, Relaxed);
        self.end_marking(OLDEST);

        let gen2 = &mut self.state.generations[OLDEST as usize];
        let (unswept, before, survived) = (gen2.take_regions(), gen2.bytes, self.state.marker.live[2]);
        unswept.iter().for_each(|&region| map.label(region, OLDEST, RegionState::Unswept));
        gen2.bytes = survived;
        let cycle = self.state.cycle.as_mut().expect("only a cycle has a second pause");
        cycle.stage = Stage::Sweeping { unswept, before, survived };
    }

    /// Drops the cycle, if there is one, for a blocking gen2 collection that follows at once.
    /// Returns its record.
    pub fn abandon_background(&mut self) -> Option<Recorder> {
        let (map, cycle) = (&*self.clr.map, self.state.cycle.take()?);
        let gen2 = &mut self.state.generations[OLDEST as usize];
        if let Stage::Sweeping { unswept, .. } = cycle.stage {
            gen2.regions.extend(unswept);
        }
        for &region in &gen2.regions {
            map.marks.clear(region.range());
            map.label(region, OLDEST, RegionState::InUse);
        }
        self.space.large.clear_marks();
        // What the watch still holds costs the next cycle a needless look, and no more.
        map.watch.is_on.store(false, Relaxed);
        cycle.recorder
    }

    /// Gen0 is empty. All of gen1 counts as alive, so that none of it is left with a dead target.
    fn keep_roots_and_gen1(&mut self) {
        self.keep_roots();
        let state = &mut *self.state;
        for region in &state.generations[1].regions {
            // SAFETY: a region of gen1 can be walked.
            unsafe { walk(region.range(), |object, _| state.marker.keep_targets(&self.clr.map, object)) };
        }
    }
}
