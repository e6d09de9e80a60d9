//! The diagnosis of made-up runs, each a second long with forty collections.

use std::time::Duration;

use crate::events::finding::Cause;
use crate::events::stats::Stats;
use crate::events::{Collection, Pause, Reason, ThreadReport, ThreadRole, ThreadTimes, Work, tests};

const MB: usize = 1 << 20;
const COLLECTIONS: usize = 40;
const ALLOCATED: usize = 400 * MB;

struct Run {
    /// What the collection with this index counts.
    work: fn(usize) -> Work,
    reason: Reason,
    pause_ms: f64,
    processor_ms: u64,
    threads: u32,
    unbuffered_objects: usize,
    lock_wait_ms: f64,
    /// How many times as long everything takes, because other programs have the processors.
    load: f64,
}

const QUIET: Run = Run {
    work: |_| Work::default(),
    reason: Reason::Allocation,
    pause_ms: 5.0,
    processor_ms: 1000,
    threads: 1,
    unbuffered_objects: 0,
    lock_wait_ms: 0.0,
    load: 1.0,
};

impl Run {
    fn stats(&self) -> Stats {
        let time = |milliseconds: f64| Duration::from_secs_f64(milliseconds * self.load / 1e3);
        let mut record = tests::record();
        record.start.at = Duration::ZERO;
        record.end.at = time(1000.0);
        record.end.processor_time = Duration::from_millis(self.processor_ms);
        record.end.bytes_allocated = ALLOCATED;
        let collection = |index: usize| Collection {
            reason: self.reason,
            end: time(25.0 * (index + 1) as f64),
            pauses: vec![Pause { start: time(0.0), time_to_stop: time(0.0), duration: time(self.pause_ms) }],
            phases: Vec::new(),
            bytes_allocated: ALLOCATED / COLLECTIONS * (index + 1),
            work: (self.work)(index),
            ..record.collections[0].clone()
        };
        record.collections = (0..COLLECTIONS).map(collection).collect();
        let running = time(1000.0 / f64::from(self.threads));
        let thread = |id| ThreadReport {
            id,
            role: ThreadRole::Worker,
            bytes_allocated: ALLOCATED / self.threads as usize,
            unbuffered_objects: self.unbuffered_objects / self.threads as usize,
            times: ThreadTimes { running, lock_wait: time(self.lock_wait_ms), ..ThreadTimes::default() },
            ..record.threads[0].clone()
        };
        record.threads = (1..=self.threads).map(thread).collect();
        Stats::of(&record, Duration::ZERO).diagnosed()
    }

    /// Also holds that a busy machine would not change them.
    #[track_caller]
    fn causes(self) -> Vec<Cause> {
        let causes =
            |run: &Run| run.stats().diagnosis.iter().map(|finding| finding.cause).collect::<Vec<_>>();
        assert_eq!(causes(&self), causes(&Run { load: 5.0, ..self }));
        causes(&self)
    }
}

fn young(survived_bytes: usize, dead_old_bytes: usize) -> Work {
    Work { traced_bytes: survived_bytes, survived_bytes, dead_old_bytes, ..Work::default() }
}

fn full(live: usize) -> Work {
    Work { traced_bytes: live, kept_bytes: live, live_bytes: Some(live), ..Work::default() }
}

#[test]
fn slow_collections_that_did_little_are_no_trouble() {
    assert_eq!(Run { pause_ms: 20.0, ..QUIET }.causes(), []);
}

#[test]
fn much_work_that_went_quickly_is_no_trouble() {
    assert_eq!(Run { work: |_| young(8 * MB, 8 * MB), pause_ms: 0.1, ..QUIET }.causes(), []);
}

#[test]
fn objects_made_one_at_a_time_are_garbage_until_threads_queue() {
    let alone = Run { unbuffered_objects: 12_000_000, ..QUIET };
    assert_eq!(Run { threads: 2, lock_wait_ms: 400.0, ..alone }.causes(), [Cause::Lock]);
    assert_eq!(alone.causes(), [Cause::Garbage]);
}

/// With free lists of their own, threads make many objects for each time that they take the lock.
#[test]
fn the_evidence_for_the_lock_counts_objects_and_not_visits() {
    let stats = Run { threads: 2, lock_wait_ms: 400.0, unbuffered_objects: 12_000_000, ..QUIET }.stats();
    let sentence = &stats.diagnosis[0].sentence;
    assert!(sentence.contains("2 make 12,000,000 objects"), "{sentence}");
}

#[test]
fn waiting_for_a_collector_that_hands_out_buffers_is_not_the_lock() {
    assert_eq!(Run { threads: 2, lock_wait_ms: 400.0, ..QUIET }.causes(), []);
}

#[test]
fn survivors_are_a_trouble_only_if_they_then_die() {
    assert_eq!(Run { work: |_| young(8 * MB, 8 * MB), ..QUIET }.causes(), [Cause::Survivors]);
    assert_eq!(Run { work: |_| young(8 * MB, 0), ..QUIET }.causes(), []);
}

#[test]
fn the_few_objects_that_are_in_use_at_each_collection_count_as_garbage() {
    let in_use = |_| young(MB - 1, MB - 1);
    assert_eq!(Run { work: in_use, processor_ms: 300, ..QUIET }.causes(), [Cause::Garbage]);
    assert_eq!(Run { work: |_| young(MB, MB), processor_ms: 300, ..QUIET }.causes(), [Cause::Survivors]);
}

#[test]
fn stores_are_blamed_by_when_they_happen_and_what_they_keep() {
    let between = |_| Work { dirty_bytes: 8 * MB, ..Work::default() };
    let during = |_| Work { dirty_bytes: 4 * MB, rescanned_bytes: 4 * MB, ..Work::default() };
    let of_survivors = |_| Work { dirty_bytes: 8 * MB, ..young(4 * MB, 4 * MB) };
    assert_eq!(Run { work: between, ..QUIET }.causes(), [Cause::OldToYoung]);
    assert_eq!(Run { work: during, ..QUIET }.causes(), [Cause::Rewiring]);
    assert_eq!(Run { work: of_survivors, ..QUIET }.causes(), [Cause::Survivors]);
}

#[test]
fn full_collections_are_blamed_on_what_forced_them() {
    let work = |_| Work { dead_large_bytes: 10 * MB, ..full(8 * MB) };
    assert_eq!(Run { work, reason: Reason::LargeAllocation, ..QUIET }.causes(), [Cause::LargeObjects]);
    assert_eq!(Run { work, reason: Reason::Induced, ..QUIET }.causes(), []);
    assert_eq!(Run { work: |_| full(8 * MB), ..QUIET }.causes(), [Cause::Garbage]);
}

#[test]
fn growth_has_to_last_to_the_end() {
    let induced = Run { reason: Reason::Induced, ..QUIET };
    assert_eq!(Run { work: |index| full(index * MB), ..induced }.causes(), [Cause::Growth]);
    assert_eq!(Run { work: |index| full(index.min(28) * MB), ..induced }.causes(), []);
    assert_eq!(Run { work: |index| full(index % 15 * MB), ..induced }.causes(), []);
}

#[test]
fn the_cause_that_holds_more_memory_comes_first() {
    let work = |index| Work { gap_bytes: 5 * index * MB, ..full(index * MB) };
    assert_eq!(
        Run { work, reason: Reason::Induced, ..QUIET }.causes(),
        [Cause::Fragmentation, Cause::Growth]
    );
}

#[test]
fn the_summary_gives_the_evidence_the_cost_and_what_to_try() {
    let summary =
        Run { work: |_| Work { dirty_bytes: 8 * MB, ..Work::default() }, ..QUIET }.stats().to_string();
    let words = summary.split_whitespace().collect::<Vec<_>>().join(" ");
    let expected =
        "320 MB of old memory in 40 collections. That costs about 200 ms, 20% of the run. Store a number";
    assert!(words.contains(expected), "{summary}");
}
