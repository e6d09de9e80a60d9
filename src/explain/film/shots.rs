//! Which collections to film. Only a run that has ended knows them all, so they are chosen from a rehearsal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::events::Reason;
use crate::events::stats::{CollectionStats, Stats};

/// A program that allocates no more than this is filmed on a tiny heap, where each object can be seen.
const SMALL_PROGRAM: usize = 256 << 10;
/// More would make the slider too fine to use.
const MOST_SHOTS: usize = 16;
/// Of the program's own calls of `GC.Collect`.
const MOST_INDUCED: usize = 6;
/// Drawing takes time and memory in step with the heap. These are for one collection, and for all together.
const MOST_BYTES: (usize, usize) = (128 << 20, 400 << 20);
/// While the heap is no larger than this, the first collections are filmed one after another.
const TINY_HEAP: usize = 128 << 10;

/// The `nth` collection of one kind and reason, counting from 0. Threads and clocks make each run's collections a
/// little different, and this picks a like one more surely than a plain number would.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    pub kind: String,
    pub reason: String,
    pub nth: usize,
}

/// If the usual settings would show too little of this run: after how many bytes to collect instead.
pub fn tiny_budget(run: &Stats) -> Option<usize> {
    let quarter = (run.bytes_allocated / 4).clamp(1 << 10, 4 << 10);
    (run.bytes_allocated <= SMALL_PROGRAM || run.collections.is_empty()).then_some(1 << quarter.ilog2())
}

pub fn choose_shots(collections: &[CollectionStats]) -> Vec<Shot> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut shots = Vec::new();
    for (index, CollectionStats { kind, reason, .. }) in collections.iter().enumerate() {
        let group = groups.entry((kind, reason)).or_default();
        shots.push(Shot { kind: kind.clone(), reason: reason.clone(), nth: group.len() });
        group.push(index);
    }
    let indices = 0..collections.len();
    let (bytes_of, pause_of) = (
        |index: usize| collections[index].bytes_before,
        |index: usize| collections[index].pauses.iter().map(|pause| pause.duration_ms).fold(0.0, f64::max),
    );

    // The program's own collections come first, because it makes them at the points that it cares about.
    let induced =
        Vec::from_iter(indices.clone().filter(|&index| shots[index].reason == Reason::Induced.name()));
    let mut by_rarity = Vec::from_iter(groups.values());
    by_rarity.sort_by_key(|group| group.len());
    let wishes = evenly(&induced, MOST_INDUCED)
        .chain(indices.clone().take(MOST_SHOTS / 2).take_while(|&index| bytes_of(index) <= TINY_HEAP))
        .chain(by_rarity.iter().map(|group| group[group.len() / 2]))
        .chain(indices.clone().max_by(|&a, &b| pause_of(a).total_cmp(&pause_of(b))))
        .chain(by_rarity.iter().map(|group| group[0]))
        .chain(indices.take_while(|&index| bytes_of(index) <= TINY_HEAP));

    let (mut chosen, mut bytes_left) = (Vec::new(), MOST_BYTES.1);
    for index in wishes {
        let fits = chosen.len() < MOST_SHOTS && bytes_of(index) <= MOST_BYTES.0.min(bytes_left);
        if fits && !chosen.contains(&index) {
            chosen.push(index);
            bytes_left -= bytes_of(index);
        }
    }
    chosen.sort();
    chosen.into_iter().map(|index| shots[index].clone()).collect()
}

/// At most `most` of `all`, from the first to the last.
fn evenly(all: &[usize], most: usize) -> impl Iterator<Item = usize> {
    let count = all.len().min(most);
    (0..count).map(move |step| all[step * (all.len() - 1) / (count - 1).max(1)])
}
