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
/// Drawing takes time and memory in step with the heap.
const MOST_BYTES: usize = 128 << 20;
/// A heap counts here once for each pause of its collection, up to [`MOST_PAUSES`] times.
const MOST_BYTES_IN_ALL: usize = 512 << 20;
const MOST_PAUSES: usize = 4;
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

/// In the order of the run.
pub fn choose_shots(collections: &[CollectionStats]) -> Vec<Shot> {
    let (mut chosen, mut bytes_left) = (Vec::new(), MOST_BYTES_IN_ALL);
    for index in wishes(collections) {
        let bytes = collections[index].bytes_before;
        let drawn = bytes * collections[index].pauses.len().min(MOST_PAUSES);
        let fits = chosen.len() < MOST_SHOTS && bytes <= MOST_BYTES && drawn <= bytes_left;
        if fits && !chosen.contains(&index) {
            chosen.push(index);
            bytes_left -= drawn;
        }
    }
    chosen.sort();
    let shot = |index: usize| {
        let CollectionStats { kind, reason, .. } = &collections[index];
        let nth = collections[..index].iter().filter(|it| it.kind == *kind && it.reason == *reason).count();
        Shot { kind: kind.clone(), reason: reason.clone(), nth }
    };
    chosen.into_iter().map(shot).collect()
}

/// The indices of the collections that are worth filming, best first. Some come more than once.
fn wishes(collections: &[CollectionStats]) -> Vec<usize> {
    let indices = || 0..collections.len();
    let induced =
        Vec::from_iter(indices().filter(|&index| collections[index].reason == Reason::Induced.name()));
    let tiny = indices().take_while(|&index| collections[index].bytes_before <= TINY_HEAP);
    let pause_of = |index: usize| collections[index].longest_pause_ms();

    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (index, collection) in collections.iter().enumerate() {
        alike.entry((&collection.kind, &collection.reason)).or_default().push(index);
    }
    let mut rarest_first = Vec::from_iter(alike.into_values());
    rarest_first.sort_by_key(Vec::len);

    // The program makes its own collections at the points that it cares about.
    let mut wishes = Vec::from_iter(evenly(&induced, MOST_INDUCED));
    // On a tiny heap, one collection after another tells each object's whole life.
    wishes.extend(tiny.clone().take(MOST_SHOTS / 2));
    // The middle one of a kind is typical, where the first may see only the program's start.
    wishes.extend(rarest_first.iter().map(|group| group[group.len() / 2]));
    wishes.extend(indices().max_by(|&a, &b| pause_of(a).total_cmp(&pause_of(b))));
    wishes.extend(rarest_first.iter().map(|group| group[0]));
    wishes.extend(tiny.take(MOST_SHOTS));
    wishes
}

/// At most `most` of `all`, from the first to the last.
fn evenly(all: &[usize], most: usize) -> impl Iterator<Item = usize> {
    let count = all.len().min(most);
    (0..count).map(move |step| all[step * (all.len() - 1) / (count - 1).max(1)])
}
