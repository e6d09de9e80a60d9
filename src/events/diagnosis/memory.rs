//! The causes that cost memory. Progress through a run is measured in bytes allocated.

use std::cmp::Reverse;

use crate::events::finding::{Cause, Cost, Finding};
use crate::events::stats::{CollectionStats, Stats};
use crate::events::units::size;

/// Less memory than this is nobody's trouble.
const LEAST_BYTES: usize = 4 << 20;
/// A run is cut into this many stretches, and a heap that grows must do so from each to the next.
const STRETCHES: usize = 4;
/// A busy machine can put off the end of a run for nearly this long.
const LONG_MS: f64 = 100.0;
/// Gaps are a trouble when they are this many times what is alive. A healthy heap reuses smaller ones.
const GAPS_PER_LIVE_BYTE: usize = 2;

/// How much was in the heap, once so much had been allocated.
#[derive(Clone, Copy)]
struct Level {
    allocated: usize,
    bytes: usize,
}

pub fn findings(stats: &Stats) -> Vec<Finding> {
    let mut found: Vec<_> = [growth(stats), fragmentation(stats)].into_iter().flatten().collect();
    found.sort_by_key(|finding| match finding.cost {
        Cost::Memory { cost_bytes } => Reverse(cost_bytes),
        Cost::Time { .. } => unreachable!("both causes cost memory"),
    });
    found
}

fn growth(stats: &Stats) -> Option<Finding> {
    // A program that builds its data and then works on it has stopped allocating long before its end.
    let last = stats.collections.last()?;
    if stats.run_ms - last.end_ms > LONG_MS.max(stats.run_ms / 2.0) {
        return None;
    }
    let floors = floors(stats);
    let &[first, _, .., latest] = &floors[..] else { return None };
    let rise = latest.bytes.saturating_sub(first.bytes);
    let rate = rise as f64 / latest.allocated.saturating_sub(first.allocated).max(1) as f64;
    let keeps_rising = |&[from, to]: &[Level; 2]| {
        to.bytes as f64 - from.bytes as f64 >= rate / 3.0 * to.allocated.saturating_sub(from.allocated) as f64
    };
    // What young collections keep may be dead. If so, the last two full ones have found the same.
    let live: Vec<_> = stats.collections.iter().filter_map(live_level).collect();
    let to_the_end = [latest, kept_level(last)];
    let is_steady = floors.array_windows().chain([&to_the_end]).chain(live.last_chunk()).all(keeps_rising);

    let grown = last.work.kept_bytes.saturating_sub(first.bytes);
    if !is_steady || rise < LEAST_BYTES.max(first.bytes / 10) {
        return None;
    }
    let sentence = format!(
        "The heap keeps growing: what collections cannot free rose all through the run, by {} to {}.",
        size(grown),
        size(last.work.kept_bytes),
    );
    Some(Finding::new(Cause::Growth, sentence, Cost::Memory { cost_bytes: grown }))
}

/// The least that a collection left in each stretch of the run that had one.
fn floors(stats: &Stats) -> Vec<Level> {
    let mut floors = [None::<Level>; STRETCHES];
    for level in stats.collections.iter().map(kept_level) {
        let stretch = level.allocated / (stats.bytes_allocated / STRETCHES + 1);
        let floor = &mut floors[stretch.min(STRETCHES - 1)];
        if floor.is_none_or(|floor| level.bytes < floor.bytes) {
            *floor = Some(level);
        }
    }
    floors.into_iter().flatten().collect()
}

fn kept_level(collection: &CollectionStats) -> Level {
    Level { allocated: collection.allocated_bytes, bytes: collection.work.kept_bytes }
}

fn live_level(collection: &CollectionStats) -> Option<Level> {
    Some(Level { allocated: collection.allocated_bytes, bytes: collection.work.live_bytes? })
}

fn fragmentation(stats: &Stats) -> Option<Finding> {
    // Gaps that were filled or freed again did no harm, so it is the last full collection that counts.
    let (collection, live) = stats.last_full_collection()?;
    let gaps = collection.work.gap_bytes;
    if gaps < LEAST_BYTES.max(live * GAPS_PER_LIVE_BYTE) {
        return None;
    }
    let sentence = format!(
        "The heap is mostly gaps: after the last full collection only {} of its {} was alive, and {} lay free \
         between those objects, where it cannot be given back.",
        size(live),
        size(collection.heap_bytes),
        size(gaps),
    );
    Some(Finding::new(Cause::Fragmentation, sentence, Cost::Memory { cost_bytes: gaps }))
}
