//! Dividing the time that memory management took among its causes.
//!
//! Each thing that a collector counts has a price, and a cause that is to blame for it. A collection costs
//! what its counts are priced at, or the time that it took if that is less. All costs are then scaled by one
//! bounded factor, to fit this machine. So a busy machine, which makes some collections take many times as
//! long, cannot make a trouble out of little work.

use std::collections::BTreeMap;

use crate::events::finding::Cause;
use crate::events::stats::{CollectionStats, Stats, ThreadStats};
use crate::events::units::share;
use crate::events::{Impact, Reason, Work};
use crate::platform;

// The prices, in milliseconds. They are what a heap of small objects costs when it does not fit the cache.
const NANOSECOND: f64 = 1e-6;
const PAUSE: f64 = 20_000.0 * NANOSECOND;
const TRACED_BYTE: f64 = 1.0 * NANOSECOND;
const DIRTY_BYTE: f64 = 1.0 * NANOSECOND;
const SWEPT_BYTE: f64 = 0.01 * NANOSECOND;
/// What the longest waits for an allocation lock come to, spread over all visits to it.
const LOCK_VISIT: f64 = 1000.0 * NANOSECOND;
// No clock times these three, so they are the usual price and not a high one.
const UNBUFFERED_OBJECT: f64 = 15.0 * NANOSECOND;
const BUFFERED_OBJECT: f64 = 2.0 * NANOSECOND;
const NEW_BYTE: f64 = 0.04 * NANOSECOND;

/// Even where objects come from buffers, large ones are made one at a time. But they are bigger than this.
const LARGEST_ORDINARY_OBJECT: usize = 32 << 10;
/// How far the clock may correct the prices, up or down.
const MOST_CORRECTION: f64 = 3.0;
/// Scanning this much written memory for each byte that survives is part of what surviving costs.
const DIRTY_BYTES_PER_SURVIVOR: f64 = 2.0;
/// The lock is contended if waiting for it takes this share of the threads' time.
const CONTENDED: f64 = 0.03;
/// A full collection is blamed on what died in old age, or is excused by what has been added, if that is
/// this share of what is alive.
const MUCH_OF_THE_HEAP: f64 = 0.1;
/// A program that never has this much alive has no cache or queue. What survives is only what was in use.
const LEAST_CACHE_BYTES: usize = 1 << 20;
/// Half a frame, at 60 frames a second.
pub(super) const LONG_PAUSE_MS: f64 = 8.0;

/// What each cause of lost time cost a run, however little. Times are of the run, not added up over threads.
pub struct Costs {
    /// How long the run would take with no sleeping, on a machine with nothing else to do.
    pub(super) busy_ms: f64,
    /// Making objects one at a time. It is part of the lock's cost if that is contended, and else of garbage's.
    allocating_ms: f64,
    /// Whether every object is made one at a time, and not just the large ones.
    is_unbuffered: bool,
    processors: f64,
    /// The share of the allocated bytes that collections found dead while young.
    garbage: f64,
    /// The share of the threads' time that went on waiting for one another's allocations.
    pub(super) lock_wait: f64,
    /// The share of all survivors that a later collection found dead.
    dying: f64,
    /// Whether objects survive only because collections come so often, which is the fault of the garbage.
    are_survivors_innocent: bool,
    /// What is to blame for scanning written memory.
    pub writes: Cause,
    charges: BTreeMap<Cause, Charge>,
}

/// What collections have cost one cause.
#[derive(Clone, Copy, Default)]
pub(super) struct Charge {
    pub ms: f64,
    /// In how many collections its part of a pause was long.
    pub long_pauses: usize,
    /// The longest pause of those collections.
    pub longest_pause_ms: f64,
}

impl Costs {
    pub fn of(stats: &Stats) -> Costs {
        let at_work = time_at_work(stats);
        // A thread that waits for a processor is at work too, so this is the same on a busy machine.
        let processors = share(at_work, stats.run_ms).clamp(1.0, platform::processor_count() as f64);
        let objects: usize = stats.threads.iter().map(|thread| thread.unbuffered_objects).sum();
        let mut costs = Costs {
            busy_ms: stats.run_ms.min(stats.processor_ms / processors),
            allocating_ms: 0.0,
            is_unbuffered: objects * LARGEST_ORDINARY_OBJECT >= stats.bytes_allocated,
            processors,
            garbage: garbage(stats),
            lock_wait: 0.0,
            dying: dying(stats),
            are_survivors_innocent: most_alive(stats) < LEAST_CACHE_BYTES,
            writes: writes(stats),
            charges: BTreeMap::new(),
        };
        // Bumping a pointer is left out: it takes no lock, and no longer than filling in the object.
        if costs.is_unbuffered {
            costs.allocating_ms = costs.making_ms(objects, stats.bytes_allocated);
            costs.lock_wait = lock_wait(stats);
        }
        costs.charge_all(stats, share(stats.processor_ms, at_work).min(1.0));
        costs
    }

    /// What collections cost because of `cause`.
    pub fn collecting_ms(&self, cause: Cause) -> f64 {
        self.charge_of(cause).ms
    }

    /// Making and zeroing objects, with no waiting and no collecting.
    pub fn making_ms(&self, objects: usize, bytes: usize) -> f64 {
        let object = if self.is_unbuffered { UNBUFFERED_OBJECT } else { BUFFERED_OBJECT };
        (objects as f64 * object + bytes as f64 * NEW_BYTE) / self.processors
    }

    /// Waiting for the allocation lock.
    pub fn waiting_ms(&self) -> f64 {
        self.lock_wait * self.busy_ms
    }

    pub(super) fn total_ms(&self, cause: Cause) -> f64 {
        let is_contended = self.lock_wait >= CONTENDED;
        let allocating_ms = match cause {
            Cause::Lock if is_contended => self.waiting_ms() + self.allocating_ms,
            Cause::Garbage if !is_contended => self.allocating_ms * self.garbage,
            _ => 0.0,
        };
        let collecting_ms = match cause {
            Cause::Survivors if self.are_survivors_innocent => 0.0,
            Cause::Garbage if self.are_survivors_innocent => {
                self.collecting_ms(Cause::Garbage) + self.collecting_ms(Cause::Survivors)
            }
            _ => self.collecting_ms(cause),
        };
        allocating_ms + collecting_ms
    }

    pub(super) fn charge_of(&self, cause: Cause) -> Charge {
        self.charges.get(&cause).copied().unwrap_or_default()
    }

    /// `speed` is the share of their time at work that threads had a processor for.
    fn charge_all(&mut self, stats: &Stats, speed: f64) {
        let mut live_before = 0;
        let mut charged = 0.0;
        let mut taken = 0.0;
        for collection in &stats.collections {
            if is_for_want_of_room(collection) {
                charged += self.charge(collection, live_before, speed);
                taken += time_taken(collection) * speed;
            }
            live_before = collection.work.live_bytes.unwrap_or(live_before);
        }
        let correction = share(taken, charged).clamp(1.0 / MOST_CORRECTION, MOST_CORRECTION);
        self.charges.values_mut().for_each(|charge| charge.ms *= correction);
    }

    /// Returns the collection's whole cost. `live_before` is what the previous full collection found alive.
    fn charge(&mut self, collection: &CollectionStats, live_before: usize, speed: f64) -> f64 {
        let bill = self.bill(collection, live_before);
        let price: f64 = bill.values().sum();
        let cost = price.min(time_taken(collection));
        let longest_pause = collection.pauses.iter().map(|pause| pause.duration_ms).fold(0.0, f64::max);
        for (cause, part) in bill {
            let Some(cause) = cause else { continue };
            let part = share(part, price);
            let charge = self.charges.entry(cause).or_default();
            charge.ms += cost * part;
            if cost.min(longest_pause * speed) * part >= LONG_PAUSE_MS {
                charge.long_pauses += 1;
                charge.longest_pause_ms = charge.longest_pause_ms.max(longest_pause);
            }
        }
        cost
    }

    /// The price of a collection, by what is to blame. Nothing is, for tracing what a program has built to keep.
    fn bill(&self, collection: &CollectionStats, live_before: usize) -> BTreeMap<Option<Cause>, f64> {
        let work = &collection.work;
        let mut bill = BTreeMap::new();
        let mut add = |cause, price| *bill.entry(cause).or_default() += price;

        let trigger =
            if is_forced_by_large_objects(collection) { Cause::LargeObjects } else { Cause::Garbage };
        add(Some(trigger), collection.pauses.len() as f64 * PAUSE + work.swept_bytes as f64 * SWEPT_BYTE);

        // A survivor has to be stored somewhere, and that store is no trouble of its own.
        let written = (work.dirty_bytes + work.rescanned_bytes) as f64;
        let for_survivors = written.min(work.survived_bytes as f64 * DIRTY_BYTES_PER_SURVIVOR);
        add(Some(self.writes), (written - for_survivors) * DIRTY_BYTE);

        let tracing = work.traced_bytes as f64 * TRACED_BYTE;
        let young_tracing = if work.live_bytes.is_none() { tracing } else { 0.0 };
        let surviving = young_tracing + for_survivors * DIRTY_BYTE;
        add(Some(Cause::Survivors), surviving * self.dying);
        add(None, surviving * (1.0 - self.dying));

        let Some(live) = work.live_bytes else { return bill };
        let is_much = |bytes: usize| bytes as f64 > live as f64 * MUCH_OF_THE_HEAP;
        let cause = match trigger {
            Cause::LargeObjects => Some(trigger),
            _ if is_much(work.dead_old_bytes) => Some(Cause::Survivors),
            _ if is_much(live.saturating_sub(live_before)) => None,
            _ => Some(trigger),
        };
        add(cause, tracing);
        bill
    }
}

pub(super) fn is_forced_by_large_objects(collection: &CollectionStats) -> bool {
    collection.reason == Reason::LargeAllocation.name() && collection.work.dead_large_bytes > 0
}

/// The threads of the program that made at least a hundredth of its allocations.
pub(super) fn allocators(stats: &Stats) -> impl Iterator<Item = &ThreadStats> {
    stats.threads.iter().filter(|thread| thread.bytes_allocated * 100 >= stats.bytes_allocated.max(1))
}

/// A collection that the program asks for would happen however little it allocated.
fn is_for_want_of_room(collection: &CollectionStats) -> bool {
    [Reason::Allocation, Reason::LargeAllocation, Reason::OutOfMemory]
        .map(Reason::name)
        .contains(&&*collection.reason)
}

/// The time to stop is left out: it is mostly the wait for other threads to get a processor.
fn time_taken(collection: &CollectionStats) -> f64 {
    collection.world_stopped_ms - collection.time_to_stop_ms + time_beside_program(collection)
}

fn time_beside_program(collection: &CollectionStats) -> f64 {
    let phases = collection.phases.iter().filter(|phase| phase.impact != Impact::WorldStopped);
    phases.map(|phase| phase.duration_ms).sum()
}

fn time_at_work(stats: &Stats) -> f64 {
    stats.threads.iter().map(|thread| thread.split.running_ms + thread.split.collector_work_ms).sum()
}

/// What survives after the last full collection has not had its chance to be found dead.
fn dying(stats: &Stats) -> f64 {
    let last_full = stats.collections.iter().rposition(|collection| collection.work.live_bytes.is_some());
    let share_in = |collections: &[CollectionStats]| {
        let dead = collections.iter().map(|collection| collection.work.dead_old_bytes as f64).sum();
        share(dead, collections.iter().map(|collection| collection.work.survived_bytes as f64).sum())
    };
    let to_last_full = last_full.map_or(0.0, |last| share_in(&stats.collections[..=last]));
    to_last_full.max(share_in(&stats.collections)).min(1.0)
}

/// The most that one collection found alive.
fn most_alive(stats: &Stats) -> usize {
    let alive = |work: &Work| work.live_bytes.unwrap_or(0).max(work.survived_bytes);
    stats.collections.iter().map(|collection| alive(&collection.work)).max().unwrap_or(0)
}

/// If much is written during marks, then the same stores made what was dirty at their starts.
fn writes(stats: &Stats) -> Cause {
    let is_outrun =
        stats.total_work(|work| work.rescanned_bytes) * 2 > stats.total_work(|work| work.dirty_bytes);
    if is_outrun { Cause::Rewiring } else { Cause::OldToYoung }
}

fn garbage(stats: &Stats) -> f64 {
    let kept = stats.collections.last().map_or(stats.bytes_allocated, |last| {
        let unexamined = stats.bytes_allocated.saturating_sub(last.allocated_bytes);
        let survived = stats.total_work(|work| work.survived_bytes);
        unexamined + survived.min(last.work.kept_bytes)
    });
    (1.0 - share(kept as f64, stats.bytes_allocated as f64)).max(0.0)
}

pub(super) fn lock_visits(stats: &Stats) -> usize {
    allocators(stats).map(|thread| thread.unbuffered_objects).sum()
}

fn lock_wait(stats: &Stats) -> f64 {
    let others = allocators(stats).count().saturating_sub(1);
    if others == 0 {
        return 0.0;
    }
    let split = stats.time_split();
    // A collector holds the lock while it works. Waiting for that is the fault of what made the work.
    let for_collector = stats.collections.iter().map(time_beside_program).sum::<f64>() * others as f64;
    let price = lock_visits(stats) as f64 * LOCK_VISIT;
    share((split.lock_wait_ms - for_collector).clamp(0.0, price), split.total())
}
