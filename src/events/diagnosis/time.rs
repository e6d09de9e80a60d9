//! The causes that cost time: which are worth reporting, and the evidence for each.

use super::costs::{self, Costs, LONG_PAUSE_MS};
use crate::events::finding::{Cause, Cost, Finding};
use crate::events::stats::Stats;
use crate::events::units::{count, counted, percent, share, size, time};

/// A cause is reported if it takes this share of the run and this much time.
const LEAST_SHARE: f64 = 0.1;
const LEAST_MS: f64 = 5.0;
/// It is also reported if it makes this many long pauses, however long the run.
const LEAST_LONG_PAUSES: usize = 3;

/// Says what happens, with the counts that show it.
type Evidence = fn(&Stats, &Costs) -> String;

const CAUSES: [(Cause, Evidence); 6] = [
    (Cause::Lock, lock),
    (Cause::Garbage, garbage),
    (Cause::Survivors, survivors),
    (Cause::OldToYoung, old_to_young),
    (Cause::Rewiring, rewiring),
    (Cause::LargeObjects, large_objects),
];

pub fn findings(stats: &Stats) -> Vec<Finding> {
    let costs = Costs::of(stats);
    let mut causes = CAUSES;
    causes.sort_by(|a, b| costs.total_ms(b.0).total_cmp(&costs.total_ms(a.0)));
    causes.into_iter().filter_map(|(cause, evidence)| finding(stats, &costs, cause, evidence)).collect()
}

fn finding(stats: &Stats, costs: &Costs, cause: Cause, evidence: Evidence) -> Option<Finding> {
    let cost_ms = costs.total_ms(cause).min(costs.busy_ms);
    let share = share(cost_ms, costs.busy_ms);
    let charge = costs.charge_of(cause);
    let stutters = charge.long_pauses >= LEAST_LONG_PAUSES;
    if !stutters && (share < LEAST_SHARE || cost_ms < LEAST_MS) {
        return None;
    }
    let mut sentence = format!(
        "{} That costs about {}, {} of the run",
        evidence(stats, costs),
        time(cost_ms),
        percent(share)
    );
    if stutters {
        let pauses = counted(charge.long_pauses, "pause");
        sentence += &format!(", with {pauses} of {LONG_PAUSE_MS} ms to {}", time(charge.longest_pause_ms));
    }
    Some(Finding::new(cause, sentence + ".", Cost::Time { cost_ms, share }))
}

fn lock(stats: &Stats, costs: &Costs) -> String {
    format!(
        "Threads queue at the allocation lock: {} make {} objects, and spend {} of their time waiting for it.",
        costs::allocators(stats).count(),
        count(costs::lock_visits(stats)),
        percent(costs.lock_wait),
    )
}

fn garbage(stats: &Stats, _: &Costs) -> String {
    let kept = stats.collections.iter().map(|collection| collection.work.kept_bytes).max().unwrap_or(0);
    format!(
        "The program makes much garbage: it allocates {} and never keeps more than {}, which takes {}.",
        size(stats.bytes_allocated),
        size(kept),
        counted(stats.collections.len(), "collection"),
    )
}

fn survivors(stats: &Stats, _: &Costs) -> String {
    format!(
        "Objects survive a collection and then die: {} was kept and later found dead, and collections traced {}.",
        size(stats.total_work(|work| work.dead_old_bytes)),
        size(stats.total_work(|work| work.traced_bytes)),
    )
}

fn old_to_young(stats: &Stats, _: &Costs) -> String {
    let scanning = stats.collections.iter().filter(|collection| collection.work.dirty_bytes > 0);
    format!(
        "References are stored into old objects, which young collections must then scan: {} of old memory in {}.",
        size(stats.total_work(|work| work.dirty_bytes)),
        counted(scanning.count(), "collection"),
    )
}

fn rewiring(stats: &Stats, _: &Costs) -> String {
    let outrun = stats.collections.iter().filter(|collection| collection.work.rescanned_bytes > 0);
    format!(
        "References change faster than marking proceeds: {} had to scan {} a second time.",
        counted(outrun.count(), "collection"),
        size(stats.total_work(|work| work.rescanned_bytes)),
    )
}

fn large_objects(stats: &Stats, _: &Costs) -> String {
    let forced =
        || stats.collections.iter().filter(|collection| costs::is_forced_by_large_objects(collection));
    format!(
        "Large objects die young, and only a full collection frees them: {} of them forced {}, which traced {}.",
        size(stats.total_work(|work| work.dead_large_bytes)),
        counted(forced().count(), "collection"),
        size(forced().map(|collection| collection.work.traced_bytes).sum()),
    )
}
