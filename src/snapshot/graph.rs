//! The heap as a graph: every object that survived the collection, numbered depth first.
//!
//! The references stay where they are, in the objects. To get from an object to its number with no table,
//! the graph borrows the hash code in each header, and gives it back when it is dropped.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::dominators::{Edges, Node, ROOT};
use super::roots::{self, Label, Root};
use crate::gc::{Census, Marks};
use crate::object::{Address, ObjectRef};
use crate::platform::prefetch;

/// The search starts loading what it will come back to after this many other objects.
const LOOK_AHEAD: usize = 16;

pub struct Graph<'a> {
    /// By node. The root of all roots is no object.
    objects: Vec<Option<ObjectRef>>,
    /// By node, what each header held.
    hash_codes: Vec<u32>,
    /// The nodes below this are live, and the others falsely retained. It is zero during the precise trace.
    first_false: Node,
    /// The live roots, and then the false ones.
    pub starts: Vec<Start<'a>>,
    marks: Option<&'a dyn Marks>,
    frozen: Range<Address>,
}

/// A root that leads to an object.
pub struct Start<'a> {
    pub label: Label<'a>,
    pub node: Node,
    /// The nodes that no earlier root leads to.
    pub discovered: Range<Node>,
}

/// A reference from one object to another.
pub struct Reference {
    /// From the start of the object that holds it.
    pub offset: usize,
    pub target: Node,
}

impl<'a> Graph<'a> {
    pub fn trace(census: &'a Census) -> (Graph<'a>, Edges) {
        let program = census.stopped.world().program().expect("a running program is loaded");
        let mut graph = Graph {
            objects: vec![None],
            hash_codes: vec![0],
            first_false: ROOT,
            starts: Vec::new(),
            marks: census.guesses.as_ref().map(|guesses| guesses.marks),
            frozen: program.frozen.clone(),
        };
        let mut edges = Edges::new();
        roots::precise(census).into_iter().for_each(|root| graph.search_from(root, &mut edges));
        graph.first_false = graph.end();

        if let Some(guesses) = &census.guesses {
            roots::guessed(census, guesses).into_iter().for_each(|root| graph.search_from(root, &mut edges));
            // Whatever else is marked was found through a word that no descriptor calls a reference.
            guesses.marks.for_each_object(&mut |object, _| {
                if graph.node_of(object).is_none() {
                    graph.search_from(Root { word: object.address(), label: Label::Number }, &mut edges);
                }
            });
        }
        (graph, edges)
    }

    /// One more than the highest node.
    pub fn end(&self) -> Node {
        Node::try_from(self.objects.len()).expect("a heap has fewer than four billion objects")
    }

    /// The nodes that stand for objects.
    pub fn nodes(&self) -> Range<Node> {
        ROOT + 1..self.end()
    }

    pub fn is_live(&self, node: Node) -> bool {
        node < self.first_false
    }

    pub fn live_objects(&self) -> usize {
        self.first_false as usize - 1
    }

    #[inline]
    pub fn object(&self, node: Node) -> ObjectRef {
        self.objects[node as usize].expect("only the root is no object")
    }

    pub fn hash_code(&self, node: Node) -> u32 {
        self.hash_codes[node as usize]
    }

    /// An object that has no number yet has any hash code, but the node of that number is not the object.
    #[inline]
    pub fn node_of(&self, object: ObjectRef) -> Option<Node> {
        let node = object.hash_word().load(Relaxed);
        (self.objects.get(node as usize) == Some(&Some(object))).then_some(node)
    }

    /// What `node` refers to. A falsely retained object is no reason for a live one to stay, so those
    /// references are left out.
    pub fn references(&self, node: Node) -> impl Iterator<Item = Reference> {
        let object = self.object(node);
        (0..slot_count(object)).filter_map(move |index| {
            let (offset, word) = read_slot(object, index);
            let target = self.node_of(self.object_at(word)?)?;
            (self.is_live(node) || !self.is_live(target)).then_some(Reference { offset, target })
        })
    }

    #[inline]
    fn object_at(&self, word: Address) -> Option<ObjectRef> {
        match self.marks {
            Some(marks) => marks.object_containing(word),
            None if word.is_null() || self.frozen.contains(&word) => None,
            // SAFETY: under a precise collector, every root and slot holds null or a reference.
            None => Some(unsafe { ObjectRef::at(word) }),
        }
    }

    fn search_from(&mut self, root: Root<'a>, edges: &mut Edges) {
        let Some(object) = self.object_at(root.word) else { return };
        let first = self.end();
        // A false root is charged with what it is the first to reach, so its edges to all else are left out.
        let floor = if self.first_false == ROOT { ROOT } else { first };
        // Each entry is a node, and the index of its next slot.
        let mut pending = Vec::from_iter(self.meet(ROOT, object, floor, edges).map(|node| (node, 0)));
        while let Some((node, index)) = pending.pop() {
            if let Some(&(later, index)) = pending.iter().nth_back(LOOK_AHEAD) {
                prefetch(read_slot(self.object(later), index).1.0);
            }
            let holder = self.object(node);
            let slots = slot_count(holder);
            if index + 1 < slots {
                pending.push((node, index + 1));
            }
            if index < slots
                && let Some(target) = self.object_at(read_slot(holder, index).1)
            {
                pending.extend(self.meet(node, target, floor, edges).map(|node| (node, 0)));
            }
        }
        if let Some(node) = self.node_of(object).filter(|&node| node >= self.first_false) {
            self.starts.push(Start { label: root.label, node, discovered: first..self.end() });
        }
    }

    /// Follows an edge, unless it leads below `floor`. Gives the number of `object` if it had none until now.
    #[inline]
    fn meet(&mut self, source: Node, object: ObjectRef, floor: Node, edges: &mut Edges) -> Option<Node> {
        if let Some(target) = self.node_of(object) {
            if target >= floor {
                edges.add_edge(source, target);
            }
            return None;
        }
        let node = self.end();
        self.objects.push(Some(object));
        self.hash_codes.push(object.hash_word().load(Relaxed));
        object.hash_word().store(node, Relaxed);
        edges.add_node(source);
        Some(node)
    }
}

impl Drop for Graph<'_> {
    fn drop(&mut self) {
        for node in self.nodes() {
            self.object(node).hash_word().store(self.hash_code(node), Relaxed);
        }
    }
}

#[inline]
fn slot_count(object: ObjectRef) -> usize {
    let descriptor = object.descriptor();
    descriptor.references.len() + descriptor.element_references.len() * object.length() as usize
}

/// The offset and the contents of one of the object's slots.
#[inline]
fn read_slot(object: ObjectRef, index: usize) -> (usize, Address) {
    assert!(index < slot_count(object));
    let descriptor = object.descriptor();
    let offset = match descriptor.element_references {
        [] => descriptor.references[index] as usize,
        within => {
            let element = index / within.len() * descriptor.element_size as usize;
            descriptor.base_size as usize + element + within[index % within.len()] as usize
        }
    };
    // SAFETY: the descriptor lists a word of the object at this offset, since the index is in range.
    (offset, Address(unsafe { (object.address() + offset).load_word() }))
}
