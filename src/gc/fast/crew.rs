//! The threads that help whoever is collecting, who is called the *leader* here.
//!
//! Waking a thread takes as long as a small collection, and on a busy machine far longer. So the leader never
//! waits for helpers to arrive. It starts each job alone, and calls them only once the job proves long. Those
//! that come in time join in, and the leader waits only for those to leave.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{hint, mem};

use parking_lot::RwLock;

use crate::platform::{self, futex};

const STACK_SIZE: usize = 1 << 20;

const DISMISSED: u32 = 0;
/// The helpers are awake, and join each job.
const CALLED: u32 = 1;
const ENDED: u32 = 2;

/// Every thread that joins a job calls it. It returns when there is nothing left for that thread to do.
type Job<'a> = &'a (dyn Fn() + Sync);

/// How many threads may work at once, the leader included. It is asked when they are first called.
pub type Size = Box<dyn Fn() -> usize + Send + Sync>;

pub struct Crew {
    shared: Arc<Shared>,
    size: Size,
    started: Once,
}

#[derive(Default)]
struct Shared {
    /// Helpers sleep on this.
    state: AtomicU32,
    /// A helper has this locked for reading for as long as it runs the job.
    job: RwLock<Option<Job<'static>>>,
    /// Counts the jobs, so that a helper can wait for the next without touching the lock.
    jobs: AtomicUsize,
}

impl Crew {
    pub fn new(size: Size) -> Crew {
        Crew { shared: Arc::default(), size, started: Once::new() }
    }

    /// Wakes the helpers. Until the leader has done so, it is sure to be alone.
    pub fn call(&self) {
        if self.is_called() {
            return;
        }
        self.started.call_once(|| {
            for _ in 1..(self.size)() {
                let shared = Arc::clone(&self.shared);
                // If the system has no thread to give, the others do its share.
                _ = platform::thread::spawn_beside(STACK_SIZE, move || shared.help());
            }
        });
        let has_helpers = Arc::strong_count(&self.shared) > 1;
        if has_helpers {
            self.shared.set_state(CALLED);
        }
    }

    #[inline]
    pub fn is_called(&self) -> bool {
        self.shared.state.load(SeqCst) == CALLED
    }

    /// Lets the helpers go back to sleep. No job may be running.
    pub fn dismiss(&self) {
        self.shared.state.store(DISMISSED, SeqCst);
    }

    /// Runs `job` on this thread, and on each helper that comes before it has returned here.
    pub fn run(&self, job: Job) {
        /// Takes the job back even if it panics.
        struct Posted<'a>(&'a Shared);
        impl Drop for Posted<'_> {
            fn drop(&mut self) {
                self.0.post(None);
            }
        }

        let _posted = Posted(&self.shared);
        // SAFETY: helpers use the job only while they hold its lock. Dropping `_posted` gets that lock for
        // writing and removes the job, before the borrow ends.
        self.shared.post(Some(unsafe { mem::transmute::<Job, Job<'static>>(job) }));
        self.shared.jobs.fetch_add(1, SeqCst);
        job();
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.shared.set_state(ENDED);
    }
}

impl Shared {
    fn set_state(&self, state: u32) {
        self.state.store(state, SeqCst);
        futex::wake_all(&self.state);
    }

    /// Helpers leave a job within microseconds of the leader, so it does not queue for the lock.
    fn post(&self, job: Option<Job<'static>>) {
        let mut patience = Spin::default();
        loop {
            match self.job.try_write() {
                Some(mut posted) => return *posted = job,
                None => patience.wait(),
            }
        }
    }

    /// The life of a helper.
    fn help(&self) {
        let mut jobs_seen = 0;
        loop {
            let mut patience = Spin::default();
            while self.state.load(SeqCst) == CALLED && self.jobs.load(Relaxed) == jobs_seen {
                patience.wait();
            }
            match self.state.load(SeqCst) {
                DISMISSED => futex::wait(&self.state, DISMISSED),
                ENDED => return,
                _ => {
                    let Some(posted) = self.job.try_read() else { continue };
                    // The crew may have been dismissed since, and this be a job that the leader thinks it has alone.
                    if self.state.load(SeqCst) == CALLED {
                        jobs_seen = self.jobs.load(SeqCst);
                        posted.iter().for_each(|job| job());
                    }
                }
            }
        }
    }
}

/// Waiting for what should take microseconds. It spins at first. If that is not enough, the thread that it waits
/// for may be in need of this very processor, so then it naps.
#[derive(Default)]
pub struct Spin {
    since: Option<Duration>,
}

impl Spin {
    const PATIENCE: Duration = Duration::from_micros(60);
    const NAP: Duration = Duration::from_micros(10);
    const PAUSES: usize = 16;

    pub fn wait(&mut self) {
        let now = platform::now();
        if now - *self.since.get_or_insert(now) < Self::PATIENCE {
            (0..Self::PAUSES).for_each(|_| hint::spin_loop());
        } else {
            platform::sleep(Self::NAP);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_join_a_job_only_once_they_are_called() {
        let crew = Crew::new(Box::new(|| 3));
        for _ in 0..20 {
            let joined = AtomicUsize::new(0);
            crew.run(&|| _ = joined.fetch_add(1, SeqCst));
            assert_eq!(joined.swap(0, SeqCst), 1);

            crew.run(&|| {
                crew.call();
                joined.fetch_add(1, SeqCst);
                while joined.load(SeqCst) < 3 {
                    std::thread::yield_now();
                }
            });
            crew.dismiss();
        }
    }
}
