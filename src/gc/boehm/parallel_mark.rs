//! Marking on several threads, as bdwgc's `PARALLEL_MARK` does.
//!
//! Each marker works from its own stack. When one is idle and the shared pool is empty, a busy one
//! pours its stack into the pool. Marking is over when the pool is empty and nobody is busy.
//!
//! This runs while the world is stopped. The standard mutex is safe then, because it is a bare
//! futex that only markers take, and it never calls `malloc`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, mem, thread};

use super::mark::{MarkStack, MarkedHeap, Marker};

/// The most entries that a marker takes from the pool at once.
const BATCH: usize = 256;
/// Markers do not recurse.
const HELPER_STACK_BYTES: usize = 128 << 10;

/// The helper threads, which sleep between collections.
pub struct Crew {
    shared: Arc<Shared>,
}

struct Shared {
    pool: Mutex<Pool>,
    changed: Condvar,
    /// Whether a marker is idle while the pool is empty. Read between steps, without the mutex.
    wants_work: AtomicBool,
}

struct Pool {
    work: MarkStack,
    /// Set only during [`Crew::drain`], which is how long the reference really lives.
    heap: Option<MarkedHeap<'static>>,
    markers: usize,
    busy: usize,
    dismissed: bool,
}

impl Crew {
    pub fn start(helpers: usize) -> io::Result<Crew> {
        let pool =
            Pool { work: MarkStack::new()?, heap: None, markers: helpers + 1, busy: 0, dismissed: false };
        let shared =
            Shared { pool: Mutex::new(pool), changed: Condvar::new(), wants_work: AtomicBool::new(false) };
        // On macOS each of these calls `malloc` at its first use, which must not be in a stopped world.
        drop(shared.lock());
        shared.changed.notify_all();
        let crew = Crew { shared: Arc::new(shared) };
        for _ in 0..helpers {
            let (shared, mut stack) = (Arc::clone(&crew.shared), MarkStack::new()?);
            let helper = thread::Builder::new().name("boehm marker".into()).stack_size(HELPER_STACK_BYTES);
            helper
                .spawn(move || drop(shared.work_until(shared.lock(), &mut stack, |pool| pool.dismissed)))?;
        }
        Ok(crew)
    }

    /// Scans everything on `stack`, and all that it leads to, with the helpers' help.
    pub fn drain(&mut self, heap: MarkedHeap<'_>, stack: &mut MarkStack) {
        let mut pool = self.shared.lock();
        // SAFETY: helpers use the reference only while they count as busy, and this function does
        // not return until none does and the reference is gone from the pool.
        pool.heap = Some(unsafe { mem::transmute::<MarkedHeap<'_>, MarkedHeap<'static>>(heap) });
        pool = self.shared.work_through(pool, heap, stack);
        pool = self.shared.work_until(pool, stack, |pool| pool.busy == 0);
        pool.heap = None;
        stack.overflowed |= mem::take(&mut pool.work.overflowed);
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.shared.lock().dismissed = true;
        self.shared.changed.notify_all();
    }
}

type Locked<'a> = MutexGuard<'a, Pool>;

impl Shared {
    fn lock(&self) -> Locked<'_> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes batches from the pool, or sleeps, until the pool is empty and `is_done`.
    fn work_until<'a>(
        &'a self,
        mut pool: Locked<'a>,
        stack: &mut MarkStack,
        is_done: fn(&Pool) -> bool,
    ) -> Locked<'a> {
        loop {
            if let (Some(heap), false) = (pool.heap, pool.work.is_empty()) {
                let share = pool.work.len().div_ceil(pool.markers).min(BATCH);
                pool.work.move_to(stack, share);
                pool = self.work_through(pool, heap, stack);
                if pool.busy == 0 {
                    self.changed.notify_all();
                }
            } else if is_done(&pool) {
                return pool;
            } else {
                self.publish_demand(&pool);
                pool = self.changed.wait(pool).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Empties `stack` with the mutex released, sharing it whenever another marker is idle.
    fn work_through<'a>(
        &'a self,
        mut pool: Locked<'a>,
        heap: MarkedHeap<'_>,
        stack: &mut MarkStack,
    ) -> Locked<'a> {
        pool.busy += 1;
        self.publish_demand(&pool);
        drop(pool);
        let mut marker = Marker { heap, stack, has_rivals: true, typed_work: 0 };
        while !marker.stack.is_empty() {
            marker.step();
            if marker.stack.len() > 1 && self.wants_work.load(Relaxed) {
                // Pouring puts the oldest entries on top, and in a tree they lead to the most work.
                let mut pool = self.lock();
                marker.stack.move_to(&mut pool.work, usize::MAX);
                self.changed.notify_all();
            }
        }
        let mut pool = self.lock();
        pool.busy -= 1;
        pool.work.overflowed |= mem::take(&mut stack.overflowed);
        pool
    }

    fn publish_demand(&self, pool: &Pool) {
        self.wants_work.store(pool.work.is_empty() && pool.busy < pool.markers, Relaxed);
    }
}
