//! What leads to each object of a picture: the truth, which a collector only approximates.

use std::collections::VecDeque;

use serde::Serialize;

use crate::gc::Picture;
use crate::snapshot::{NamedRoot, RootKind};

/// An object has the first of these that is true of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// A root that the program needs leads to it.
    Live,
    /// A word of a running thread does, which may or may not be needed.
    Unsure,
    /// The finalization queue does.
    Finalizing,
    /// A stale word does.
    Stale,
    /// It is garbage that this collection does not look at.
    Exempt,
    /// It is garbage, but exempt garbage leads to it.
    HeldByGarbage,
    Garbage,
}

impl Reach {
    pub fn is_garbage(self) -> bool {
        matches!(self, Reach::Exempt | Reach::HeldByGarbage | Reach::Garbage)
    }
}

/// The last link of a shortest path to an object. All three hold indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Root(usize),
    Field { holder: usize, reference: usize },
}

/// The root that a path starts at, and how many objects lie between that and its end.
#[derive(Clone, Copy)]
pub struct Start {
    pub root: u32,
    pub depth: u32,
}

/// Each list but the last two is by object.
pub struct Reaches {
    pub reach: Vec<Reach>,
    /// Plain or exempt garbage has one only if other garbage refers to it, and those links may form a circle.
    pub link: Vec<Option<Link>>,
    /// Garbage has none.
    pub start: Vec<Option<Start>>,
    /// The objects other than plain garbage, in the order in which they were reached.
    pub order: Vec<usize>,
    /// By root. For a stale one: how many objects it is the first to lead to.
    pub held: Vec<usize>,
}

impl Reaches {
    /// `is_exempt` says of each object whether the collection takes it for alive.
    pub fn of(picture: &Picture, roots: &[NamedRoot], is_exempt: &[bool]) -> Reaches {
        let count = picture.objects.len();
        let mut reaches = Reaches {
            reach: vec![Reach::Garbage; count],
            link: vec![None; count],
            start: vec![None; count],
            order: Vec::new(),
            held: vec![0; roots.len()],
        };
        let of_kind = |kind| (0..roots.len()).filter(move |&root| roots[root].kind == kind);
        let start = |root: usize| {
            picture.object_at(roots[root].target).map(|object| (object, Some(Link::Root(root))))
        };
        for (kind, reach) in [
            (RootKind::Needed, Reach::Live),
            (RootKind::Unsure, Reach::Unsure),
            (RootKind::Queued, Reach::Finalizing),
        ] {
            reaches.spread(picture, of_kind(kind).filter_map(start), reach);
        }
        // One at a time, so that each is charged with all that it keeps.
        for root in of_kind(RootKind::Stale) {
            reaches.held[root] = reaches.spread(picture, start(root), Reach::Stale);
        }

        let exempt =
            Vec::from_iter((0..count).filter(|&it| is_exempt[it] && reaches.reach[it] == Reach::Garbage));
        reaches.spread(picture, exempt.iter().map(|&object| (object, None)), Reach::HeldByGarbage);
        exempt.into_iter().for_each(|object| reaches.reach[object] = Reach::Exempt);
        reaches.link_garbage(picture);
        reaches
    }

    /// Goes breadth first from `starts` to all that nothing has reached yet, and gives the number of those.
    fn spread(
        &mut self,
        picture: &Picture,
        starts: impl IntoIterator<Item = (usize, Option<Link>)>,
        reach: Reach,
    ) -> usize {
        let before = self.order.len();
        let mut queue = VecDeque::new();
        let mut meet = |object: usize, link: Option<Link>, queue: &mut VecDeque<usize>| {
            if self.reach[object] == Reach::Garbage {
                (self.reach[object], self.link[object]) = (reach, link);
                self.start[object] = link.and_then(|link| match link {
                    Link::Root(root) => Some(Start { root: root as u32, depth: 0 }),
                    Link::Field { holder, .. } => {
                        self.start[holder].map(|it| Start { depth: it.depth + 1, ..it })
                    }
                });
                self.order.push(object);
                queue.push_back(object);
            }
        };
        starts.into_iter().for_each(|(object, link)| meet(object, link, &mut queue));
        while let Some(holder) = queue.pop_front() {
            targets(picture, holder).for_each(|(object, link)| meet(object, Some(link), &mut queue));
        }
        self.order.len() - before
    }

    /// Gives the garbage that no path leads to a link from other garbage, if there is such a reference.
    fn link_garbage(&mut self, picture: &Picture) {
        for holder in (0..self.reach.len()).filter(|&object| self.reach[object].is_garbage()) {
            for (object, link) in targets(picture, holder) {
                if object != holder && matches!(self.reach[object], Reach::Exempt | Reach::Garbage) {
                    self.link[object].get_or_insert(link);
                }
            }
        }
    }
}

fn targets(picture: &Picture, holder: usize) -> impl Iterator<Item = (usize, Link)> {
    let first = picture.objects[holder].first_reference;
    (first..first + picture.objects[holder].reference_count).filter_map(move |reference| {
        let object = picture.object_at(picture.references[reference].target)?;
        Some((object, Link::Field { holder, reference }))
    })
}
