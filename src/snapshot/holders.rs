//! The dominator tree, folded until a person can read it.
//!
//! Forty scenes that each hold a terrain are two *groups*, not eighty nodes: objects share a group if they
//! are of one site and their dominators share one. An object of the same site as a group above it joins that
//! group, so a list or a tree is one group however deep it goes.

use std::cmp::Reverse;
use std::iter;

use rustc_hash::FxHashMap;

use super::dominators::{Node, ROOT};
use super::graph::Graph;
use super::roots::Label;
use super::sites::Sites;

/// Past these limits an object gets no group of its own, and counts only in what the group above retains.
const MOST_GROUPS: usize = 200_000;
const GREATEST_DEPTH: usize = 24;

pub struct Group<'a> {
    parent: Option<usize>,
    pub depth: usize,
    /// At the top, the root that refers to the members, unless they are shared.
    pub root: Option<&'a Label<'a>>,
    pub first_member: Node,
    pub objects: usize,
    pub bytes: usize,
    pub retained_bytes: usize,
}

/// A group comes after its parent.
pub struct Groups<'a>(pub Vec<Group<'a>>);

impl<'a> Groups<'a> {
    pub fn fold(graph: &'a Graph, sites: &Sites, mut dominators: Vec<Node>) -> Groups<'a> {
        // Of several roots that refer to one object, the first is the one that stays in the map.
        let labels: FxHashMap<_, _> = graph.starts.iter().rev().map(|it| (it.node, &it.label)).collect();
        let mut groups = Groups(Vec::new());
        let mut tops = FxHashMap::default();
        let mut children = FxHashMap::default();

        // A dominator is lower than its node, so its entry has already been replaced with its group.
        for node in graph.nodes() {
            let site = sites.index_of(node);
            let index = match dominators[node as usize] {
                ROOT => {
                    let root = labels.get(&node).copied();
                    *tops
                        .entry((root, site, graph.is_live(node)))
                        .or_insert_with(|| groups.add(None, root, node))
                }
                dominator => {
                    let parent = dominators[dominator as usize] as usize;
                    match children.get(&(parent, site)) {
                        Some(&known) => known,
                        None if children.len() >= MOST_GROUPS => parent,
                        None => *children.entry((parent, site)).or_insert(groups.below(parent, node, sites)),
                    }
                }
            };
            dominators[node as usize] = index as Node;
            let size = graph.object(node).size();
            let group = &mut groups.0[index];
            group.retained_bytes += size;
            if sites.index_of(group.first_member) == site {
                group.objects += 1;
                group.bytes += size;
            }
        }

        for index in (0..groups.0.len()).rev() {
            if let Some(parent) = groups.0[index].parent {
                groups.0[parent].retained_bytes += groups.0[index].retained_bytes;
            }
        }
        groups
    }

    /// The `most` groups that retain most, as a tree is read: each before its children, the larger first.
    pub fn largest(&self, most: usize) -> Vec<&Group<'a>> {
        // A parent retains more than its child, so the chosen groups include all their ancestors.
        let mut chosen = Vec::from_iter(0..self.0.len());
        chosen.sort_by_key(|&index| Reverse(self.0[index].retained_bytes));
        chosen.truncate(most);
        chosen.sort_by_cached_key(|&index| {
            let rank = |index: usize| (Reverse(self.0[index].retained_bytes), index);
            let mut ranks_from_the_top: Vec<_> = self.lineage(index).map(rank).collect();
            ranks_from_the_top.reverse();
            ranks_from_the_top
        });
        chosen.into_iter().map(|index| &self.0[index]).collect()
    }

    /// The group for the first object of its site whose dominator is in `parent`.
    fn below(&mut self, parent: usize, node: Node, sites: &Sites) -> usize {
        let is_alike = |&index: &usize| sites.index_of(self.0[index].first_member) == sites.index_of(node);
        let alike = self.lineage(parent).find(is_alike);
        match alike {
            Some(ancestor) => ancestor,
            None if self.0[parent].depth >= GREATEST_DEPTH => parent,
            None => self.add(Some(parent), None, node),
        }
    }

    fn add(&mut self, parent: Option<usize>, root: Option<&'a Label<'a>>, first_member: Node) -> usize {
        let depth = parent.map_or(0, |parent| self.0[parent].depth + 1);
        self.0.push(Group { parent, depth, root, first_member, objects: 0, bytes: 0, retained_bytes: 0 });
        self.0.len() - 1
    }

    /// A group, its parent, and so on to the top.
    fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(index), |&index| self.0[index].parent)
    }
}
