//! From counts to costs: each cause's time is shared among the lines by the count that drives it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::ProfilePlan;
use crate::events::diagnosis::Costs;
use crate::events::finding::Cause;
use crate::events::units::share;
use crate::events::{AllocationSite, FrameAllocations, Location, Sites, ThreadId, file_and_line};

#[derive(Default, Serialize)]
pub struct Line {
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub source: String,
    pub cost_ms: f64,
    pub objects: usize,
    pub bytes: usize,
    /// Only if the program has frames.
    #[serde(flatten)]
    pub per_frame: Option<PerFrame>,
    pub survived_bytes: usize,
    pub dirtying_stores: usize,
    pub dirtied_bytes: usize,
    pub lock_wait_ms: f64,
    pub threads: BTreeSet<ThreadId>,
    pub fix: String,
    /// The other lines that the same change would fix.
    pub same_fix: Vec<Location>,
    /// The cost of this line and of those.
    pub fix_saves_ms: f64,
    /// The worst first. None if the line only stores.
    pub sites: Vec<Site>,
    /// The part of `cost_ms` that is for its stores.
    #[serde(skip)]
    pub storing_ms: f64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct PerFrame {
    /// These two are means over all the measured frames.
    pub objects_per_frame: f64,
    pub bytes_per_frame: f64,
    /// In how many it allocates.
    pub frames: usize,
    pub most_bytes_in_a_frame: usize,
}

#[derive(Serialize)]
pub struct Site {
    #[serde(flatten)]
    pub counts: AllocationSite,
    pub cost_ms: f64,
    /// The parts of `cost_ms` that are for surviving, and for being large.
    #[serde(skip)]
    pub surviving_ms: f64,
    #[serde(skip)]
    pub large_ms: f64,
}

/// A cost, to be shared in proportion to one of the sites' counts.
struct Levy {
    ms: f64,
    count: fn(&AllocationSite) -> usize,
    total: usize,
}

impl Levy {
    fn new(sites: &[AllocationSite], ms: f64, count: fn(&AllocationSite) -> usize) -> Levy {
        Levy { ms, count, total: sites.iter().map(count).sum() }
    }

    fn on(&self, site: &AllocationSite) -> f64 {
        self.ms * share((self.count)(site) as f64, self.total as f64)
    }
}

/// Every line that allocates or dirties, in the order of the source, and with no fix yet.
pub fn gather(Sites { allocations, stores, .. }: Sites, plan: &ProfilePlan, costs: &Costs) -> Vec<Line> {
    let mut lines = BTreeMap::<Option<Location>, Line>::new();
    for site in price(allocations, costs) {
        let line = lines.entry(site.counts.location.clone()).or_default();
        line.cost_ms += site.cost_ms;
        line.objects += site.counts.objects;
        line.bytes += site.counts.bytes;
        line.survived_bytes += site.counts.survival.survived_bytes;
        line.lock_wait_ms += site.counts.lock_wait_ms;
        line.threads.extend(&site.counts.threads);
        line.sites.push(site);
    }

    let scanning_ms = costs.collecting_ms(costs.writes);
    let dirtied: usize = stores.iter().map(|store| store.dirtied_bytes).sum();
    for store in stores {
        let line = lines.entry(store.location).or_default();
        line.dirtying_stores = store.stores;
        line.dirtied_bytes = store.dirtied_bytes;
        line.storing_ms = scanning_ms * share(store.dirtied_bytes as f64, dirtied as f64);
        line.cost_ms += line.storing_ms;
        line.threads.extend(store.threads);
    }

    let files = plan.program.files.iter();
    let texts: HashMap<_, Vec<_>> = files.map(|file| (&file.name, file.lines().collect())).collect();
    let weight = |site: &Site| plan.order.choose(site.cost_ms, site.counts.bytes, site.counts.objects);
    for (location, line) in &mut lines {
        let text =
            location.as_ref().and_then(|at| texts.get(&at.file)?.get(at.line.checked_sub(1)? as usize));
        line.location = location.clone();
        line.fix_saves_ms = line.cost_ms;
        line.source = text.map_or("", |text| text.trim()).to_owned();
        line.sites.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
    lines.into_values().collect()
}

pub fn divide_among(lines: &mut [Line], frames: &FrameAllocations) {
    let counted: HashMap<_, _> = frames.lines.iter().map(|line| (&line.location, line)).collect();
    for line in lines {
        let counted = counted.get(&line.location);
        line.per_frame = Some(PerFrame {
            objects_per_frame: share(line.objects as f64, frames.measured as f64),
            bytes_per_frame: share(line.bytes as f64, frames.measured as f64),
            frames: counted.map_or(0, |it| it.frames),
            most_bytes_in_a_frame: counted.map_or(0, |it| it.most_bytes),
        });
    }
}

fn price(sites: Vec<AllocationSite>, costs: &Costs) -> Vec<Site> {
    let waiting = Levy::new(&sites, costs.waiting_ms(), objects_beside_others);
    let garbage = Levy::new(&sites, costs.collecting_ms(Cause::Garbage), small_bytes);
    let surviving = Levy::new(&sites, costs.collecting_ms(Cause::Survivors), died_old);
    let large = Levy::new(&sites, costs.collecting_ms(Cause::LargeObjects), large_and_dead);
    let priced = |counts: AllocationSite| {
        let levies: f64 = [&waiting, &garbage, &surviving, &large].iter().map(|levy| levy.on(&counts)).sum();
        Site {
            cost_ms: costs.making_ms(counts.objects, counts.bytes) + levies,
            surviving_ms: surviving.on(&counts),
            large_ms: large.on(&counts),
            counts,
        }
    };
    sites.into_iter().map(priced).collect()
}

/// The line of the program that does the most of what `cause` is about. Lines with one fix count together.
pub fn to_blame(lines: &[Line], cause: Cause) -> Option<Location> {
    let guilt = |line: &Line| {
        let sum = |count: fn(&AllocationSite) -> usize| {
            line.sites.iter().map(|site| count(&site.counts)).sum::<usize>() as f64
        };
        match cause {
            Cause::Lock => sum(objects_beside_others),
            Cause::Garbage => line.sites.iter().map(Site::garbage_ms).sum(),
            Cause::Survivors => sum(died_old),
            Cause::OldToYoung | Cause::Rewiring => line.dirtied_bytes as f64,
            Cause::LargeObjects => sum(large_and_dead),
            Cause::Growth => sum(|site| site.survival.accumulated_bytes),
            // Gaps are held by the few that last, where many of their neighbours do not.
            Cause::Fragmentation => {
                let kept = sum(|site| site.survival.kept_bytes);
                kept * (1.0 - share(kept, line.bytes as f64))
            }
        }
    };
    let guilts: HashMap<_, _> =
        lines.iter().filter_map(|line| Some((line.location.as_ref()?, guilt(line)))).collect();
    let suspects = lines.iter().filter_map(|line| {
        let location = line.location.as_ref()?;
        let own = guilts[location];
        let joint = own + line.same_fix.iter().map(|other| guilts[other]).sum::<f64>();
        (own > 0.0).then_some((joint, own, location))
    });
    let worst = suspects.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    worst.map(|(.., location)| location.clone())
}

impl Line {
    /// Whether its stores are worth a mention beside what it allocates.
    pub fn has_costly_stores(&self) -> bool {
        self.dirtying_stores > 0 && self.storing_ms >= self.cost_ms / 10.0
    }
}

impl Site {
    /// What it costs to make the objects that do not survive.
    fn garbage_ms(&self) -> f64 {
        let surviving = share(self.counts.survival.survived_bytes as f64, self.counts.bytes as f64);
        (self.cost_ms - self.surviving_ms - self.large_ms) * (1.0 - surviving)
    }
}

/// A site that only one thread runs, and that never finds the lock taken, has no part in the queue.
fn objects_beside_others(site: &AllocationSite) -> usize {
    if site.threads.len() > 1 || site.lock_wait_ms > 0.0 { site.objects } else { 0 }
}

fn small_bytes(site: &AllocationSite) -> usize {
    site.bytes - site.large_bytes
}

fn died_old(site: &AllocationSite) -> usize {
    site.survival.survived_bytes.saturating_sub(site.survival.kept_bytes)
}

fn large_and_dead(site: &AllocationSite) -> usize {
    site.large_bytes.saturating_sub(site.survival.kept_bytes)
}
