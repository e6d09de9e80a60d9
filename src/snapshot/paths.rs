//! The shortest way from a root to an object, in the program's own names.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dominators::{Node, ROOT};
use super::graph::{Graph, Start};
use super::roots::Label;
use super::sites::TypeNamer;
use crate::events::units::count;
use crate::object::{Role, TypeDescriptor};

const UNREACHED: Node = Node::MAX;
/// A longer path loses its middle.
const STEPS_AT_EACH_END: usize = 6;

pub struct Paths<'a> {
    graph: &'a Graph<'a>,
    name_type: TypeNamer,
    /// By node, the one before it on its path.
    previous: Vec<Node>,
    /// The roots of the nodes that come first on a path.
    labels: FxHashMap<Node, &'a Label<'a>>,
    /// In the order of their nodes.
    searches: Vec<Search>,
}

/// A breadth-first search from one kind of root. It goes only as far as the paths that are asked for need.
///
/// A static explains a leak better than a local that happens to be nearer. So each search keeps to the nodes
/// that no earlier kind of root leads to.
struct Search {
    nodes: Range<Node>,
    /// The nodes that have been reached, and whose references have not been followed.
    queue: VecDeque<Node>,
}

impl Search {
    /// Gives whether `node` is this search's, and had not been reached.
    fn reach(&mut self, node: Node, from: Node, previous: &mut [Node]) -> bool {
        let is_new = self.nodes.contains(&node) && previous[node as usize] == UNREACHED;
        if is_new {
            previous[node as usize] = from;
            self.queue.push_back(node);
        }
        is_new
    }
}

/// One field, followed some number of times in a row.
struct Step {
    holder: &'static TypeDescriptor,
    field: &'static str,
    times: usize,
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph, name_type: TypeNamer) -> Paths<'a> {
        let is_same_kind = |one: &Start, next: &Start| {
            matches!(
                (&one.label, &next.label),
                (Label::Static(_), Label::Static(_)) | (Label::Local(..), Label::Local(..))
            )
        };
        let mut previous = vec![UNREACHED; graph.end() as usize];
        let mut labels = FxHashMap::default();
        let mut searches = Vec::new();
        for starts in graph.starts.chunk_by(is_same_kind) {
            let nodes = starts[0].discovered.start..starts[starts.len() - 1].discovered.end;
            let mut search = Search { nodes, queue: VecDeque::new() };
            for start in starts {
                if search.reach(start.node, ROOT, &mut previous) {
                    labels.insert(start.node, &start.label);
                }
            }
            searches.push(search);
        }
        Paths { graph, name_type, previous, labels, searches }
    }

    fn search_until(&mut self, end: Node) {
        let index = self.searches.partition_point(|search| search.nodes.end <= end);
        let search = &mut self.searches[index];
        while self.previous[end as usize] == UNREACHED {
            let node = search.queue.pop_front().expect("these roots lead to all of these nodes");
            for reference in self.graph.references(node) {
                search.reach(reference.target, node, &mut self.previous);
            }
        }
    }

    /// Such as `Events.Paused → Action → Scene.terrain → byte[]`.
    pub fn to(&mut self, end: Node) -> String {
        self.search_until(end);
        // From the end backwards.
        let mut steps: Vec<Step> = Vec::new();
        let mut is_cut = false;
        let mut node = end;
        while let holder @ 1.. = self.previous[node as usize] {
            if !self.is_inside_a_collection(holder) {
                let step = self.step(holder, node);
                match steps.last_mut() {
                    Some(last) if last.holder.name == step.holder.name && last.field == step.field => {
                        last.times += 1
                    }
                    _ => steps.push(step),
                }
            }
            if steps.len() > 2 * STEPS_AT_EACH_END {
                steps.remove(STEPS_AT_EACH_END);
                is_cut = true;
            }
            node = holder;
        }

        let mut words = vec![self.labels[&node].to_string()];
        words.extend(steps.iter().rev().map(|step| self.describe(step)));
        if is_cut {
            words.insert(1 + STEPS_AT_EACH_END, "…".to_owned());
        }
        words.push((self.name_type)(self.graph.object(end).descriptor().name));
        words.join(" → ")
    }

    /// A program sees a `List` hold its elements. The array in between is the library's business.
    fn is_inside_a_collection(&self, node: Node) -> bool {
        let descriptor = |node| self.graph.object(node).descriptor();
        let is_collection = |node| {
            descriptor(node).role == Role::Class && descriptor(node).name.starts_with("System.Collections.")
        };
        let holder = self.previous[node as usize];
        is_collection(node)
            || (descriptor(node).role == Role::Array && holder != ROOT && is_collection(holder))
    }

    fn step(&self, holder: Node, target: Node) -> Step {
        let descriptor = self.graph.object(holder).descriptor();
        let field = if descriptor.is_reference_array() {
            // Every slot has the same name, so a long array need not be searched.
            descriptor.reference_names[0]
        } else {
            let reference = self.graph.references(holder).find(|reference| reference.target == target);
            descriptor.reference_at(reference.expect("the search came this way").offset).0
        };
        Step { holder: descriptor, field, times: 1 }
    }

    fn describe(&self, step: &Step) -> String {
        let type_name = (self.name_type)(step.holder.name);
        let name = match (step.holder.role, step.field) {
            (Role::Delegate, _) | (_, "") => type_name,
            (Role::Array, field) => format!("{type_name}.{field}"),
            (Role::Closure, field) => format!("{} in a {type_name}", field.trim_start_matches("closure.")),
            (_, field) => field.to_owned(),
        };
        if step.times > 1 { format!("{name} ×{}", count(step.times)) } else { name }
    }
}
