//! Who does the work of a background [`Cycle`], and when.
//!
//! The work goes in short steps, each under the collector's lock, so gen0 and gen1 collections fit
//! in between. The background thread takes the steps, but any thread that cannot go on until the
//! end may take them too.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use parking_lot::MutexGuard;

use super::collecting::{Collecting, Generational};
use super::cycle::{Cycle, Stage};
use super::growth::Survival;
use super::map::OLDEST;
use super::policy::Method;
use super::region::UsedRegion;
use super::sweep::sweep_region;
use crate::events::{Activity, Impact, Reason, ThreadRole};
use crate::gc::Recorder;
use crate::platform;
use crate::threads::{Mutator, World};

/// The bytes that one step marks. A gen0 collection may have to wait for as long as that takes.
const STEP: usize = 256 << 10;
const STACK_SIZE: usize = 1 << 20;
/// How often a thread with time to spare looks whether the cycle has ended.
const NAP: Duration = Duration::from_micros(250);

/// The background thread.
fn work(world: &Arc<World>, cycles: &Receiver<Arc<Generational>>) {
    let thread = Mutator::new(world, ThreadRole::Collector);
    thread.set_name("background GC".into());
    thread.attached(|| {
        let idly = |wait: &mut dyn FnMut()| thread.during(Activity::Native, || thread.in_native_mode(wait));
        loop {
            let mut woken = None;
            idly(&mut || woken = cycles.recv().ok());
            let Some(heap) = woken else { return };
            let mut collecting = heap.collecting(&thread);
            while collecting.state.cycle.is_some() {
                collecting.step(STEP);
                // A thread that is waiting to collect gen0 goes first.
                idly(&mut || MutexGuard::bump(&mut collecting.state));
            }
        }
    });
}

impl Generational {
    /// Sleeps while a cycle is under way, as a game would until its next frame. Says whether one was.
    pub(super) fn leave_time_to_background(&self, thread: &Mutator, until: Duration) -> bool {
        let has_use = self.is_at_work();
        if has_use {
            thread.idly(|| {
                while platform::now() + NAP < until && self.is_at_work() {
                    platform::sleep(NAP);
                }
            });
        }
        has_use
    }
}

impl Collecting<'_> {
    /// Hands the cycle over after its first pause. Under stress, the stress steps advance it.
    pub fn go_on_in_background(&mut self, recorder: Recorder, reason: Reason) {
        self.state.cycle.as_mut().expect("the first pause began a cycle").recorder = Some(recorder);
        if reason != Reason::Stress && !self.wake_background_thread() {
            self.finish_background();
        }
    }

    pub fn finish_background(&mut self) {
        self.step_while(|_| true);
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
        let thread = self.thread;
        let start = platform::now();
        if cycle.is_ready_to_pause() {
            let reason = cycle.reason;
            self.second_pause(&mut recorder, reason);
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

    /// Starts the thread if this is its first cycle. Returns false if the system has no thread to give.
    fn wake_background_thread(&mut self) -> bool {
        if self.state.background_thread.is_none() {
            let (sender, cycles) = mpsc::channel();
            let world = Arc::clone(&self.heap.context.world);
            if platform::thread::spawn(STACK_SIZE, move || work(&world, &cycles)).is_ok() {
                self.state.background_thread = Some(sender);
            }
        }
        let sender = self.state.background_thread.as_ref();
        sender.zip(self.heap.this.upgrade()).is_some_and(|(sender, heap)| sender.send(heap).is_ok())
    }

    fn mark_a_little(&mut self, bytes: usize) {
        let map = &*self.heap.map;
        if !self.state.background_marker.scan(map, bytes) {
            return;
        }
        let extents = self.space().extents();
        let state = &mut *self.state;
        if let Some(cycle) = &mut state.cycle {
            cycle.revisit_a_region(map, &mut state.background_marker, extents);
        }
    }

    fn second_pause(&mut self, recorder: &mut Recorder, reason: Reason) {
        self.pause(recorder, reason, |pause, policy, under_way| {
            let mut cycle = under_way.take().expect("only a cycle has a second pause");
            if policy.make_room_to_collect(pause, 0) {
                cycle.end_mark(pause, policy);
                *under_way = Some(cycle);
            } else {
                cycle.abandon(pause);
                policy.collect_everything(pause, Method::Squeeze);
            }
        });
    }

    fn sweep_a_region(&mut self) {
        let (map, state) = (&*self.heap.map, &mut *self.state);
        let Some(Cycle { stage: Stage::Sweeping { unswept, gen2: survival }, large_before, .. }) =
            &mut state.cycle
        else {
            return;
        };
        let gen2 = &mut state.generations[OLDEST as usize];
        let Some(region) = unswept.pop() else {
            let mut space = self.heap.space.lock(self.thread);
            let large = Survival { before: *large_before, survived: space.large.bytes };
            state.policy.after_background(gen2, *survival, large);
            state.cycle = None;
            return state.set_large_allowance(&mut space);
        };
        // SAFETY: marking is complete, nothing has entered an unswept region since, and a region
        // that is not swept has nothing alive.
        unsafe {
            if !sweep_region(map, region, OLDEST, gen2) {
                self.heap.space.lock(self.thread).regions.free(UsedRegion::whole(region));
            }
        }
        map.marks.clear(region.range());
    }
}
