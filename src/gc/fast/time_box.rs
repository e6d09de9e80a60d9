//! A time box: a stretch of collector's work that stops when its time is up, finished or not.
//!
//! Work is counted too, in units of about one small object. A box is not closed before a certain amount is
//! done. So a thread that the system has put aside for a while still gets somewhere, and a small collection
//! goes the same way on every machine.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use super::crew::{self, Crew};
use crate::gc::generational::concurrent::Effort;
use crate::platform;

/// Work that has gone on for this long is worth waking the crew for.
const WORTH_HELP: Duration = Duration::from_micros(100);
/// The least work for each microsecond of a box. A processor of today does ten times as much.
const LEAST_WORK_PER_MICROSECOND: usize = 10;
/// The clock is read after about this much work.
const ROUND: usize = 512;
/// For `--gc-stress`.
const TOKEN_WORK: usize = 8;

/// The shares of the pause goal for each kind of step. Marking leaves time for what follows it.
const PAUSE_SHARE: f64 = 0.8;
const URGENT_STEP_SHARE: f64 = 0.1;
/// A young collection may have to wait for this.
const BACKGROUND_STEP: Duration = Duration::from_micros(50);

/// Opens the time boxes.
pub struct Timekeeper {
    pub goal: Duration,
    crew: Crew,
}

impl Timekeeper {
    pub fn new(goal: Duration, workers: crew::Size) -> Timekeeper {
        Timekeeper { goal, crew: Crew::new(workers) }
    }

    pub fn for_pause(&mut self) -> TimeBox<'_> {
        self.open(self.goal.mul_f64(PAUSE_SHARE))
    }

    pub fn unlimited(&mut self) -> TimeBox<'_> {
        self.open(Duration::MAX)
    }

    pub fn for_step(&mut self, effort: Effort) -> TimeBox<'_> {
        let time = match effort {
            Effort::Background => BACKGROUND_STEP,
            Effort::Urgent => self.goal.mul_f64(URGENT_STEP_SHARE),
            Effort::Least => Duration::ZERO,
        };
        let mut time_box = self.open(time);
        // While the program runs, the other processors are its own.
        time_box.may_call_crew = effort == Effort::Urgent;
        time_box
    }

    /// It takes `&mut self` so that the crew has one leader at a time.
    fn open(&mut self, time: Duration) -> TimeBox<'_> {
        let microseconds = usize::try_from(time.as_micros()).unwrap_or(usize::MAX);
        TimeBox {
            crew: &self.crew,
            may_call_crew: true,
            start: platform::now(),
            left_out_nanoseconds: AtomicU64::new(0),
            time,
            least_work: microseconds.saturating_mul(LEAST_WORK_PER_MICROSECOND).max(TOKEN_WORK),
            work: AtomicUsize::new(0),
            is_lifted: AtomicBool::new(false),
        }
    }
}

pub struct TimeBox<'a> {
    crew: &'a Crew,
    may_call_crew: bool,
    start: Duration,
    left_out_nanoseconds: AtomicU64,
    time: Duration,
    least_work: usize,
    work: AtomicUsize,
    is_lifted: AtomicBool,
}

impl TimeBox<'_> {
    /// How much work to do between two calls of [`TimeBox::spend`].
    pub fn round(&self) -> usize {
        self.least_work.min(ROUND)
    }

    /// Counts work that cannot be shared.
    pub fn count(&self, work: usize) {
        self.work.fetch_add(work, Relaxed);
    }

    /// Counts work that can, and calls the crew if it is time to.
    pub fn spend(&self, work: usize) {
        self.count(work);
        if self.may_call_crew && !self.crew.is_called() && self.elapsed() > WORTH_HELP {
            self.crew.call();
        }
    }

    pub fn is_up(&self) -> bool {
        !self.is_lifted.load(Relaxed) && self.has_used(1.0)
    }

    /// For work that cannot be left unfinished: from now on, time is never up.
    pub fn lift_limit(&self) {
        self.is_lifted.store(true, Relaxed);
    }

    /// Whether this share of the box has gone.
    pub fn has_used(&self, share: f64) -> bool {
        self.work.load(Relaxed) as f64 >= self.least_work as f64 * share
            && self.elapsed().as_secs_f64() >= self.time.as_secs_f64() * share
    }

    pub fn elapsed(&self) -> Duration {
        platform::now() - self.start - Duration::from_nanos(self.left_out_nanoseconds.load(Relaxed))
    }

    /// Runs `work`, which is no part of the collection, without using up the box. No other thread is at work.
    pub fn leave_out(&self, work: impl FnOnce()) {
        let start = platform::now();
        work();
        self.left_out_nanoseconds.fetch_add((platform::now() - start).as_nanos() as u64, Relaxed);
    }

    /// Whether other threads may be at work. That changes only when this one calls [`TimeBox::spend`].
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.crew.is_called()
    }

    /// See [`Crew::run`].
    pub fn run(&self, job: impl Fn() + Sync) {
        self.crew.run(&job);
    }

    /// Deals `items` out in chunks of `size`, however long that takes.
    pub fn deal<T: Sync>(&self, items: &[T], size: usize, work: impl Fn(&[T]) + Sync) {
        let dealt = AtomicUsize::new(0);
        self.run(|| {
            while let Some(chunk) = items.chunks(size).nth(dealt.fetch_add(1, Relaxed)) {
                work(chunk);
                self.spend(0);
            }
        });
    }
}

impl Drop for TimeBox<'_> {
    fn drop(&mut self) {
        self.crew.dismiss();
    }
}
