//! Dominators, by the algorithm of Lengauer and Tarjan with path compression.
//!
//! One node *dominates* another if every path from the root to the other goes through it. Take it away, and
//! all that it dominates is garbage: that is its *retained size*.
//!
//! Nodes are numbered in the order in which a depth-first search first meets them, from the root at 0. The
//! *semidominator* of a node is the lowest node with a path to it whose inner nodes are all higher than it.
//! Nothing here recurses, because a list makes the search as deep as the heap is large.

use crate::platform::vec_on_huge_pages;

pub type Node = u32;

pub const ROOT: Node = 0;

/// What the algorithm needs of a graph, as a depth-first search gathers it.
pub struct Edges {
    /// The tree of the search.
    parents: Vec<Node>,
    /// For each node, the lowest that has an edge to it. All edges that lead upwards come down to this.
    lowest_sources: Vec<Node>,
    /// The edges that lead from a higher node to a lower one, each as its target and its source.
    downward: Vec<(Node, Node)>,
}

impl Edges {
    pub fn new() -> Edges {
        Edges { parents: vec![ROOT], lowest_sources: vec![ROOT], downward: Vec::new() }
    }

    /// The search has met the next node, by an edge from `parent`.
    #[inline]
    pub fn add_node(&mut self, parent: Node) {
        self.parents.push(parent);
        self.lowest_sources.push(parent);
    }

    /// The search has met `target` again.
    #[inline]
    pub fn add_edge(&mut self, source: Node, target: Node) {
        if source > target {
            self.downward.push((target, source));
        } else {
            let lowest = &mut self.lowest_sources[target as usize];
            *lowest = source.min(*lowest);
        }
    }

    /// The immediate dominator of each node, which is lower than the node itself.
    pub fn into_dominators(self) -> Vec<Node> {
        let Edges { parents, lowest_sources: mut semidominators, mut downward } = self;
        downward.sort_unstable_by_key(|&(target, _)| target);
        let count = parents.len();
        let mut forest = Forest::new(parents);
        let mut dominators = table_of_roots(count);
        // The nodes that a node semidominates are a list that starts at its entry. Until a node's dominator
        // is known, its entry of `dominators` is the link to the next. The root, in no list, ends each.
        let mut buckets = table_of_roots(count);

        for node in (0..count as Node).rev() {
            let mut waiting = buckets[node as usize];
            while waiting != ROOT {
                let next = dominators[waiting as usize];
                let best = forest.evaluate(waiting, node);
                dominators[waiting as usize] = if best.semidominator < node { best.node } else { node };
                waiting = next;
            }
            let semidominator = &mut semidominators[node as usize];
            while let Some((_, source)) = downward.pop_if(|&mut (target, _)| target == node) {
                *semidominator = forest.evaluate(source, node).semidominator.min(*semidominator);
            }
            forest.link(node, *semidominator);
            if node != ROOT {
                dominators[node as usize] = std::mem::replace(&mut buckets[*semidominator as usize], node);
            }
        }

        // What is not its semidominator is a node that has the same dominator.
        for node in 1..count {
            if dominators[node] != semidominators[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}

fn table_of_roots(count: usize) -> Vec<Node> {
    let mut table = vec_on_huge_pages(count);
    table.resize(count, ROOT);
    table
}

/// The tree of the search, cut down to the nodes that have been dealt with.
struct Forest {
    /// By node. In a tangled heap each step up is a cache miss, so all that a step needs lies together.
    links: Vec<Link>,
    path: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Link {
    ancestor: Node,
    /// Of the nodes on the way up to, but without, the ancestor.
    best: Best,
}

/// Of several nodes, the one whose semidominator is lowest.
#[derive(Clone, Copy)]
struct Best {
    node: Node,
    semidominator: Node,
}

impl Forest {
    fn new(parents: Vec<Node>) -> Forest {
        let unknown = Best { node: ROOT, semidominator: ROOT };
        let mut links = vec_on_huge_pages(parents.len());
        links.extend(parents.into_iter().map(|ancestor| Link { ancestor, best: unknown }));
        Forest { links, path: Vec::new() }
    }

    /// `node` has been dealt with.
    #[inline]
    fn link(&mut self, node: Node, semidominator: Node) {
        self.links[node as usize].best = Best { node, semidominator };
    }

    /// The best among `node` and those of its ancestors that are higher than `limit`. It shortens the way up
    /// for next time.
    #[inline]
    fn evaluate(&mut self, node: Node, limit: Node) -> Best {
        let mut top = node;
        while self.links[top as usize].ancestor > limit {
            self.path.push(top);
            top = self.links[top as usize].ancestor;
        }
        let mut shortcut = self.links[top as usize];
        while let Some(below) = self.path.pop() {
            let link = &mut self.links[below as usize];
            if link.best.semidominator <= shortcut.best.semidominator {
                shortcut.best = link.best;
            }
            *link = shortcut;
        }
        shortcut.best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Successors = Vec<Vec<usize>>;

    fn search(graph: &Successors, from: usize, order: &mut Vec<usize>, edges: &mut Edges) {
        let source = order.len() as Node;
        order.push(from);
        for &to in &graph[from] {
            match order.iter().position(|&seen| seen == to) {
                Some(target) => edges.add_edge(source, target as Node),
                None => {
                    edges.add_node(source);
                    search(graph, to, order, edges);
                }
            }
        }
    }

    fn is_reached_without(graph: &Successors, removed: usize, wanted: usize) -> bool {
        let mut seen = vec![false; graph.len()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if node != removed && !std::mem::replace(&mut seen[node], true) {
                pending.extend(&graph[node]);
            }
        }
        seen[wanted]
    }

    #[test]
    fn they_agree_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let count = random.usize(2..24);
            let successors = |_| (0..random.usize(1..4)).map(|_| random.usize(1..count)).collect();
            let graph: Successors = (0..count).map(successors).collect();
            let mut order = Vec::new();
            let mut edges = Edges::new();
            search(&graph, 0, &mut order, &mut edges);

            for (node, &dominator) in edges.into_dominators().iter().enumerate().skip(1) {
                let nearest =
                    (0..node).rfind(|&other| !is_reached_without(&graph, order[other], order[node]));
                assert_eq!(Some(dominator as usize), nearest, "node {} of {graph:?}", order[node]);
            }
        }
    }

    #[test]
    fn a_long_doubly_linked_list_needs_no_deep_stack() {
        let mut edges = Edges::new();
        for node in 1..300_000 {
            edges.add_node(node - 1);
            edges.add_edge(node, (node - 1).max(1));
        }
        edges.add_edge(299_999, 1);
        assert!(edges.into_dominators()[1..].iter().copied().eq(0..299_999));
    }
}
