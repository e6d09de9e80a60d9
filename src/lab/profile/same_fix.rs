//! Lines that one change fixes together.
//!
//! A collection that is made anew in a loop costs in two places: where it is made, and where it grows.
//! Reusing it ends both, so what that fix saves is their sum. The counts do not say which collection grew.
//! It is taken to be from the one line that makes many of its type, in the same method or else anywhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lines::Line;
use crate::events::{AllocationCause, AllocationSite};
use crate::explain::as_in_source;

/// One collection, which doubles each time, cannot grow this often.
const MANY: usize = 64;

/// By the name of a type, the sites that make many objects of it, each with the index of its line.
type Makers<'a> = HashMap<String, Vec<(usize, &'a AllocationSite)>>;

pub fn join(lines: &mut [Line]) {
    for group in groups(lines) {
        let saves_ms = group.iter().map(|&index| lines[index].cost_ms).sum();
        for &index in &group {
            let others = group.iter().filter(|&&other| other != index);
            lines[index].same_fix = others.filter_map(|&other| lines[other].location.clone()).collect();
            lines[index].fix_saves_ms = saves_ms;
        }
    }
}

/// Each is the indices of a line that makes collections, and of the lines that do little but grow them.
fn groups(lines: &[Line]) -> Vec<BTreeSet<usize>> {
    let own_lines = || lines.iter().enumerate().filter(|(_, line)| line.location.is_some());
    let mut makers = Makers::new();
    for (index, line) in own_lines() {
        for site in line.sites.iter().map(|site| &site.counts).filter(|site| site.objects >= MANY) {
            makers.entry(as_in_source(&site.type_name)).or_default().push((index, site));
        }
    }
    let maker_of = |(index, line): (usize, &Line)| {
        let maker = maker_for(growth_of(line)?, &makers)?;
        (maker != index).then_some((index, maker))
    };
    let makers_by_line: BTreeMap<_, _> = own_lines().filter_map(maker_of).collect();
    let mut groups = BTreeMap::<usize, BTreeSet<usize>>::new();
    for (&index, &maker) in &makers_by_line {
        // A line is in one group at most.
        if !makers_by_line.contains_key(&maker) {
            groups.entry(maker).or_default().extend([maker, index]);
        }
    }
    groups.into_values().collect()
}

/// A site that grows many collections, if such growth is most of what the line costs.
fn growth_of(line: &Line) -> Option<&AllocationSite> {
    let growths = || line.sites.iter().filter(|site| site.counts.cause == AllocationCause::CollectionGrowth);
    let is_most = growths().map(|site| site.cost_ms).sum::<f64>() > line.cost_ms / 2.0;
    growths().map(|site| &site.counts).find(|site| is_most && site.objects >= MANY)
}

fn maker_for(growth: &AllocationSite, makers: &Makers) -> Option<usize> {
    let (collection, _method) = growth.via.as_ref()?.rsplit_once('.')?;
    let anywhere = makers.get(collection)?;
    let nearby: Vec<_> =
        anywhere.iter().copied().filter(|(_, it)| method_of(it) == method_of(growth)).collect();
    match (&nearby[..], &anywhere[..]) {
        ([(line, _)], _) | ([], [(line, _)]) => Some(*line),
        _ => None,
    }
}

fn method_of(site: &AllocationSite) -> Option<&str> {
    Some(&site.callers.first()?.calls.last()?.method)
}
