//! The three ways in which a heap is larger than its program needs: a leak, gaps, and false retention.

use std::cmp::Reverse;

use serde::Serialize;

use super::growth::{self, Growth};
use crate::events::units::{counted, percent, share, size};
use crate::events::{Location, file_and_line};
use crate::lab::citation::Citation;
use crate::snapshot::{FalseRoot, Place, Snapshot, Trigger};

/// Less than this is not worth a sentence.
const LEAST_BYTES: usize = 256 << 10;
/// Every heap has some gaps: a region or a block of each size that is not full yet.
const LEAST_GAP_BYTES: usize = 4 << 20;
const LEAST_GAP_SHARE: f64 = 0.25;
/// It takes this many snapshots to tell steady growth from loading.
const FEWEST_FOR_A_TREND: usize = 3;

#[derive(Serialize)]
pub struct Finding {
    pub cause: Cause,
    pub sentence: String,
    /// The line that allocates what is held, or for a stale word the line that its frame has reached.
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    /// What it costs.
    pub bytes: usize,
    /// The number of the snapshot that shows it best.
    pub snapshot: usize,
    pub fix: &'static str,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Growth,
    Fragmentation,
    FalseRetention,
}

/// A snapshot with its number, which counts from 1.
type Numbered<'a> = (usize, &'a Snapshot);

/// The costliest first, and none for a healthy program.
pub fn of(snapshots: &[Snapshot], cite: Citation) -> Vec<Finding> {
    let numbered: Vec<Numbered> = (1..).zip(snapshots).collect();
    let findings = [steady_growth, fragmentation, false_retention].map(|find| find(&numbered, cite));
    let mut findings: Vec<_> = findings.into_iter().flatten().collect();
    findings.sort_by_key(|finding| Reverse(finding.bytes));
    findings
}

/// A site that grows in most steps and also in the later half. Loading, or filling a cache, comes to an end.
fn steady_growth(snapshots: &[Numbered], cite: Citation) -> Option<Finding> {
    // The program's own collections are at like points of its work. Others may fall in the middle of it.
    let own: Vec<_> = snapshots.iter().copied().filter(|(_, it)| it.trigger == Trigger::Collect).collect();
    let series = if own.len() >= FEWEST_FOR_A_TREND { &own } else { snapshots };
    if series.len() < FEWEST_FOR_A_TREND {
        return None;
    }
    let (first_number, first) = series[0];
    let (last_number, last) = series[series.len() - 1];
    let steps: Vec<_> = series.windows(2).map(|pair| growth::between(pair[0].1, pair[1].1)).collect();
    let later_half = growth::between(series[series.len() / 2].1, last);
    let bytes_in = |step: &[Growth], site: &Growth| {
        let same =
            step.iter().find(|other| (other.type_name, other.location) == (site.type_name, site.location));
        same.map_or(0, |same| same.bytes)
    };
    // A list that doubles its array grows in few of the steps, but by more each time.
    let is_steady = |site: &Growth| {
        let rises = steps.iter().filter(|step| bytes_in(step, site) > 0).count();
        rises >= 2 && 3 * rises >= steps.len() && 5 * bytes_in(&later_half, site) >= site.bytes
    };
    // One site's objects may only be taking the place of another's.
    let total = last.live_bytes.checked_sub(first.live_bytes).filter(|&bytes| bytes >= LEAST_BYTES)?;
    let site =
        growth::between(first, last).into_iter().filter(|it| 10 * it.bytes >= total).find(is_steady)?;
    let sentence = format!(
        "The live heap keeps growing: by {} from snapshot {first_number} to {last_number}. Of that, {} is {}{}.",
        size(total),
        size(site.bytes.min(total)),
        made_at(site.type_name, site.location, cite),
        held_by(site.path),
    );
    let fix = "If these objects are no longer needed, cut the path: unsubscribe, remove the entry, or bound the \
               collection.";
    Some(Finding {
        cause: Cause::Growth,
        sentence,
        location: site.location.clone(),
        bytes: total,
        snapshot: last_number,
        fix,
    })
}

fn fragmentation(snapshots: &[Numbered], cite: Citation) -> Option<Finding> {
    let holes = |snapshot: &Snapshot| snapshot.gap_bytes - snapshot.rounding_bytes;
    let share_of_used = |it: &Snapshot| share(holes(it) as f64, (it.heap_bytes - it.free_bytes) as f64);
    let is_fragmented =
        |(_, it): &&Numbered| holes(it) >= LEAST_GAP_BYTES && share_of_used(it) >= LEAST_GAP_SHARE;
    let &(number, snapshot) = snapshots.iter().filter(is_fragmented).max_by_key(|(_, it)| holes(it))?;
    let mut sentence = format!(
        "Gaps between survivors take {} in snapshot {number}, {} of the memory in use.",
        size(holes(snapshot)),
        percent(share_of_used(snapshot)),
    );
    let site =
        snapshot.sites.iter().filter(|it| it.pinned_gap_bytes > 0).max_by_key(|it| it.pinned_gap_bytes);
    let fix = match site {
        Some(site) => {
            sentence += &format!(
                " {} of them are in blocks kept by only {} of {}{}.",
                size(site.pinned_gap_bytes),
                size(site.live_bytes + site.falsely_retained_bytes),
                made_at(&site.type_name, &site.location, cite),
                held_by(site.path.as_deref()),
            );
            "A block serves one size, and nothing moves. Allocate what will survive together, apart from what \
             will not, or copy it once the rest is dead."
        }
        None => {
            "The collector swept and did not compact, and it never moves large objects. Reuse large buffers."
        }
    };
    Some(Finding {
        cause: Cause::Fragmentation,
        sentence,
        location: site.and_then(|site| site.location.clone()),
        bytes: holes(snapshot),
        snapshot: number,
        fix,
    })
}

fn false_retention(snapshots: &[Numbered], cite: Citation) -> Option<Finding> {
    // Of equals the first, where the frame is nearest to its last use of the reference.
    let &(number, snapshot) = snapshots.iter().min_by_key(|(_, it)| Reverse(it.falsely_retained_bytes))?;
    let root = snapshot.false_roots.first().filter(|_| snapshot.falsely_retained_bytes >= LEAST_BYTES)?;
    let sentence = format!(
        "{} is falsely retained in snapshot {number}: the program cannot reach it. {} points at {}, and keeps {} in {}.",
        size(snapshot.falsely_retained_bytes),
        culprit(root, cite),
        made_at(&root.type_name, &root.allocation(), cite),
        size(root.bytes),
        counted(root.objects, "object"),
    );
    let fix = match root.place {
        Place::Variable | Place::Leftover | Place::Runtime => {
            "Take the structure apart when it is done with: clear its arrays and collections, and cut its links. \
             One word then keeps little. Assigning null to a local does nothing, because the compiler drops \
             the store."
        }
        Place::Number => "Keep large numbers in arrays of their own, which the collector never scans.",
    };
    let bytes = snapshot.falsely_retained_bytes;
    Some(Finding {
        cause: Cause::FalseRetention,
        sentence,
        location: root.location.clone(),
        bytes,
        snapshot: number,
        fix,
    })
}

fn culprit(root: &FalseRoot, cite: Citation) -> String {
    let Some(method) = &root.frame else {
        let is_number = root.place == Place::Number;
        return if is_number { "A number in a field" } else { "A stale word of the runtime" }.to_owned();
    };
    let frame =
        root.location.as_ref().map_or(method.clone(), |at| format!("{method}, now at {},", cite.phrase(at)));
    match (&root.variable, root.place) {
        (Some(variable), _) => format!("A stale copy of {variable} in {frame}"),
        (None, Place::Leftover) => format!("A word that an earlier call left in the frame of {frame}"),
        (None, _) => format!("A stale word in the runtime, below {frame}"),
    }
}

pub fn made_at(type_name: &str, location: &Option<Location>, cite: Citation) -> String {
    let maker = location.as_ref().map_or("the library".to_owned(), |location| cite.phrase(location));
    format!("{type_name} from {maker}")
}

fn held_by(path: Option<&str>) -> String {
    path.map(|path| format!(", held by {path}")).unwrap_or_default()
}
