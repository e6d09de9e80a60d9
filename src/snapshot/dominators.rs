//! Dominators, by the algorithm of Lengauer and Tarjan with path compression.
//!
//! One node *dominates* another if every path from the root to the other goes through it. Take it away, and
//! all that it dominates is garbage: that is its *retained size*.
//!
//! Nodes are numbered in the order in which a depth-first search first meets them, from the root at 0. The
//! *semidominator* of a node is the lowest node with a path to it whose inner nodes are all higher than it.
//! Nothing here recurses, because a list makes the search as deep as the heap is large.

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
        let Edges { parents, lowest_sources, mut downward } = self;
        downward.sort_unstable_by_key(|&(target, _)| target);
        let count = parents.len() as Node;
        let mut forest =
            Forest { ancestors: parents, best: (0..count).collect(), semi: lowest_sources, path: Vec::new() };
        let mut dominators = vec![ROOT; count as usize];
        // The nodes that a node semidominates are a list that starts at its entry. Until a node's dominator
        // is known, its entry of `dominators` is the link to the next. The root, in no list, ends each.
        let mut buckets = vec![ROOT; count as usize];

        for node in (0..count).rev() {
            let mut waiting = buckets[node as usize];
            while waiting != ROOT {
                let next = dominators[waiting as usize];
                let best = forest.evaluate(waiting, node);
                dominators[waiting as usize] = if forest.semi[best as usize] < node { best } else { node };
                waiting = next;
            }
            while let Some((_, source)) = downward.pop_if(|&mut (target, _)| target == node) {
                let best = forest.evaluate(source, node);
                forest.semi[node as usize] = forest.semi[node as usize].min(forest.semi[best as usize]);
            }
            if node != ROOT {
                let bucket = &mut buckets[forest.semi[node as usize] as usize];
                dominators[node as usize] = std::mem::replace(bucket, node);
            }
        }

        // What is not its semidominator is a node that has the same dominator.
        for node in 1..count as usize {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}

/// The tree of the search, cut down to the nodes that have been dealt with.
struct Forest {
    ancestors: Vec<Node>,
    /// The node of lowest semidominator on the way from each node up to, but without, its ancestor.
    best: Vec<Node>,
    semi: Vec<Node>,
    path: Vec<Node>,
}

impl Forest {
    /// The node of lowest semidominator among `node` and those of its ancestors that are higher than `limit`.
    /// It shortens the way up for next time.
    #[inline]
    fn evaluate(&mut self, node: Node, limit: Node) -> Node {
        let mut top = node as usize;
        while self.ancestors[top] > limit {
            self.path.push(top as Node);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop().map(|node| node as usize) {
            if self.semi[self.best[top] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node as usize]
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
