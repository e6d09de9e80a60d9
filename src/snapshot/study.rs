//! From the graph of the heap to the [`Snapshot`] that is kept of it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::dominators::{Node, ROOT};
use super::graph::{Graph, Start};
use super::holders::{Group, Groups};
use super::paths::Paths;
use super::record::{FalseRoot, Holder, Place, Site, Snapshot, Trigger};
use super::roots::Label;
use super::sites::{Sites, TypeNamer};
use crate::events::Location;
use crate::gc::Census;

/// So many sites are given a path, or as many as there are holders if that is more.
const SITES_WITH_PATHS: usize = 200;

pub struct Study<'a> {
    pub census: &'a Census<'a>,
    pub graph: &'a Graph<'a>,
    pub name_type: TypeNamer,
    pub most_holders: usize,
    pub trigger: Trigger,
    pub location: Option<Location>,
    pub allocated_bytes: usize,
}

impl Study<'_> {
    pub fn snapshot(&self, sites: &mut Sites, dominators: Vec<Node>) -> Snapshot {
        let groups = Groups::fold(self.graph, sites, dominators);
        let rounding_bytes = self.charge_gaps(sites);
        let mut paths = Paths::new(self.graph, self.name_type);
        let largest = groups.largest(self.most_holders);
        let holders = largest.into_iter().map(|group| self.holder(group, sites, &mut paths)).collect();

        let live_bytes: usize = sites.all.iter().map(|site| site.live_bytes).sum();
        let falsely_retained_bytes: usize = sites.all.iter().map(|site| site.falsely_retained_bytes).sum();
        // Under a precise collector, another thread may have finished an allocation since it was measured.
        let used_bytes = self.census.footprint.used_bytes.max(live_bytes + falsely_retained_bytes);
        let heap_bytes = self.census.footprint.heap_bytes.max(used_bytes);
        Snapshot {
            trigger: self.trigger,
            location: self.location.clone(),
            allocated_bytes: self.allocated_bytes,
            heap_bytes,
            live_bytes,
            falsely_retained_bytes,
            gap_bytes: used_bytes - live_bytes - falsely_retained_bytes,
            rounding_bytes,
            free_bytes: heap_bytes - used_bytes,
            live_objects: self.graph.live_objects(),
            falsely_retained_objects: self.graph.nodes().len() - self.graph.live_objects(),
            holders,
            sites: self.ranked_sites(sites, &groups, &mut paths),
            false_roots: self.false_roots(sites),
        }
    }

    /// Charges the empty cells of each block to the objects that keep it in use. Gives the bytes of rounding.
    fn charge_gaps(&self, sites: &mut Sites) -> usize {
        let Some(guesses) = &self.census.guesses else { return 0 };
        let mut rounding = 0;
        guesses.marks.for_each_object(&mut |object, waste| {
            let index =
                sites.index_of(self.graph.node_of(object).expect("the graph has every marked object"));
            sites.all[index].pinned_gap_bytes += waste.holes;
            rounding += waste.rounding;
        });
        rounding
    }

    fn holder(&self, group: &Group, sites: &Sites, paths: &mut Paths) -> Holder {
        let site = sites.site_of(group.first_member);
        Holder {
            depth: group.depth,
            root: group.root.map(Label::to_string),
            type_name: site.type_name.clone(),
            location: site.location.clone(),
            objects: group.objects,
            bytes: group.bytes,
            retained_bytes: group.retained_bytes,
            is_falsely_retained: !self.graph.is_live(group.first_member),
            path: paths.to(group.first_member),
        }
    }

    /// A site's path is to a member of its largest group, which stands for more of it than any other.
    fn ranked_sites(&self, sites: &Sites, groups: &Groups, paths: &mut Paths) -> Vec<Site> {
        let mut examples = vec![(0, ROOT); sites.all.len()];
        for group in &groups.0 {
            let example = &mut examples[sites.index_of(group.first_member)];
            *example = (group.bytes, group.first_member).max(*example);
        }
        let mut ranked: Vec<_> = sites.all.iter().zip(examples).collect();
        ranked.sort_by_key(|(site, _)| {
            Reverse(site.live_bytes + site.falsely_retained_bytes + site.pinned_gap_bytes)
        });
        let with_paths = SITES_WITH_PATHS.max(self.most_holders);
        let finish = |(rank, (site, (_, example))): (usize, (&Site, (usize, Node)))| Site {
            type_name: site.type_name.clone(),
            location: site.location.clone(),
            path: (rank < with_paths && example != ROOT).then(|| paths.to(example)),
            ..*site
        };
        ranked.into_iter().enumerate().map(finish).collect()
    }

    /// Words with the same label count as one root. An object that several lead to counts for the first.
    fn false_roots(&self, sites: &Sites) -> Vec<FalseRoot> {
        let bytes_of =
            |start: &Start| start.discovered.clone().map(|node| self.graph.object(node).size()).sum();
        let is_guilty = |start: &&Start| !self.graph.is_live(start.node);
        let mut guilty: Vec<(&Start, usize)> =
            self.graph.starts.iter().filter(is_guilty).map(|start| (start, bytes_of(start))).collect();
        guilty.sort_by_key(|&(_, bytes)| Reverse(bytes));

        let mut roots = Vec::new();
        let mut indices = FxHashMap::default();
        for (start, bytes) in guilty {
            let index = *indices.entry(&start.label).or_insert_with(|| {
                roots.push(false_root(&start.label, sites.site_of(start.node)));
                roots.len() - 1
            });
            roots[index].objects += start.discovered.len();
            roots[index].bytes += bytes;
        }
        roots.sort_by_key(|root| Reverse(root.bytes));
        roots
    }
}

/// With nothing charged to it yet.
fn false_root(label: &Label, target: &Site) -> FalseRoot {
    let (place, thread, call, variable) = match label {
        Label::Stale { place, thread, call, variable } => (*place, Some(*thread), call.as_ref(), *variable),
        _ => (Place::Number, None, None, None),
    };
    FalseRoot {
        place,
        variable: variable.map(|variable| variable.to_string()),
        frame: call.map(|call| call.method.to_string()),
        location: call.and_then(|call| call.location.clone()),
        thread,
        type_name: target.type_name.clone(),
        allocated_in: target.location.as_ref().map(|it| it.file.clone()),
        allocated_at: target.location.as_ref().map(|it| it.line),
        objects: 0,
        bytes: 0,
    }
}
