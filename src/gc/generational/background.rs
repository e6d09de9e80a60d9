//! Who takes the steps of a background collection, and when. The [`Policy`](super::Policy) says what they do.
//!
//! Each step is short, and is taken under the collector's lock, so gen0 and gen1 collections fit in between.
//! The background thread takes them. So does a thread that allocates faster than they keep up with, and one
//! that cannot go on until the end.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::MutexGuard;

use super::collecting::{Collecting, Cycle, Generational, IDLE_TIME};
use super::concurrent::{Concurrent, Effort};
use super::map::OLDEST;
use super::picture;
use super::policy::Step;
use super::region::REGION_SIZE;
use crate::events::{Activity, Reason, ThreadRole};
use crate::gc::Recorder;
use crate::platform;
use crate::threads::{Mutator, World};

const STACK_SIZE: usize = 1 << 20;
/// How often a thread with time to spare looks whether the cycle has ended.
const NAP: Duration = Duration::from_micros(250);

/// The background thread. It does not keep the heap alive between two cycles, and ends with it.
fn work(world: &Arc<World>, heap: &Weak<Generational>, wakings: &Receiver<()>) {
    let thread = Mutator::new(world, ThreadRole::Collector);
    thread.set_name("background GC".into());
    thread.attached(|| {
        loop {
            let waking = idly(&thread, || wakings.recv_timeout(IDLE_TIME));
            let Some(heap) = heap.upgrade() else { return };
            match waking {
                Ok(()) => heap.collecting(&thread).see_cycle_through(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if heap.design.works_while_idle {
                heap.use_idle_time(&thread);
            }
        }
    });
}

fn idly<R>(thread: &Mutator, wait: impl FnOnce() -> R) -> R {
    thread.during(Activity::Native, || thread.in_native_mode(wait))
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
        self.state.cycle = Some(Cycle { reason, recorder });
        if reason != Reason::Stress && !self.wake_background_thread() {
            self.finish_background();
        }
    }

    pub fn finish_background(&mut self) {
        while self.state.cycle.is_some() {
            self.step(Effort::Urgent);
        }
    }

    /// For a thread that is about to allocate `bytes` though the cycle is behind: one step for each region's worth.
    pub fn help_background(&mut self, bytes: usize) {
        for _ in 0..bytes.div_ceil(REGION_SIZE) {
            if !self.space().needs_help() {
                return;
            }
            self.step(Effort::Urgent);
        }
    }

    /// Takes the next step of the cycle, if there is one.
    pub fn step(&mut self, effort: Effort) {
        let Some(Cycle { reason, mut recorder }) = self.state.cycle.take() else { return };
        if self.state.policy.next_step() == Some(Step::Concurrent) {
            self.work_concurrently(&mut recorder, effort);
        } else {
            self.pause(&mut recorder, reason, |pause, policy| {
                pause.picture(&picture::STOPPED_AGAIN);
                policy.pause_in_background(pause);
            });
        }
        if self.state.policy.next_step().is_some() {
            self.state.cycle = Some(Cycle { reason, recorder });
        } else {
            self.picture_sweep(&mut recorder);
            self.return_memory(&mut recorder, false);
            self.report(recorder);
        }
    }

    /// The sweep ends in no pause, so this stops the world only to draw it.
    fn picture_sweep(&self, recorder: &mut Recorder) {
        if !recorder.is_filmed() {
            return;
        }
        recorder.stop_at_safe_points(Some(self.thread), |stopped, recorder| {
            recorder.picture(stopped, &picture::SWEPT_IN_BACKGROUND, |canvas| {
                picture::draw(canvas, &self.heap.map, &self.state.generations[0], &self.space(), OLDEST);
            });
        });
    }

    fn work_concurrently(&mut self, recorder: &mut Recorder, effort: Effort) {
        let (heap, thread, state) = (self.heap, self.thread, &mut *self.state);
        let mut concurrent = Concurrent {
            recorder,
            effort,
            map: &heap.map,
            generations: &mut state.generations,
            thread,
            space: &heap.space,
        };
        thread.during(Activity::CollectorWork, || state.policy.work_in_background(&mut concurrent));
        state.set_limits(&mut heap.space.lock(thread));
    }

    fn time_to_next_step(&self) -> Duration {
        match self.state.policy.next_step() {
            Some(Step::Pause { not_before }) => not_before.saturating_sub(platform::now()),
            _ => Duration::ZERO,
        }
    }

    /// The background thread's part.
    fn see_cycle_through(&mut self) {
        let (heap, thread) = (self.heap, self.thread);
        while self.state.cycle.is_some() {
            let delay = self.time_to_next_step();
            if delay.is_zero() {
                self.step(Effort::Background);
            }
            // A thread that is waiting to collect gen0 goes first.
            if heap.is_lock_wanted() || !delay.is_zero() {
                let stand_back = || {
                    heap.wait_while_lock_is_wanted();
                    if !delay.is_zero() {
                        platform::sleep(delay);
                    }
                };
                idly(thread, || MutexGuard::unlocked(&mut self.state, stand_back));
            }
        }
    }

    /// Starts the thread if this is its first cycle. Returns false if the system has no thread to give.
    fn wake_background_thread(&mut self) -> bool {
        if self.state.background_thread.is_none() {
            let (sender, wakings) = mpsc::channel();
            let (world, heap) = (Arc::clone(&self.heap.context.world), self.heap.this.clone());
            if platform::thread::spawn_beside(STACK_SIZE, move || work(&world, &heap, &wakings)).is_ok() {
                self.state.background_thread = Some(sender);
            }
        }
        self.state.background_thread.as_ref().is_some_and(|sender| sender.send(()).is_ok())
    }
}
