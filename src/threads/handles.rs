//! The references that the runtime keeps outside the heap and outside any frame, as a collector sees them.
//!
//! | Kind | Keeps its object alive | If nothing else does |
//! |---|---|---|
//! | A root, or an object that is queued for finalization | yes | |
//! | A short weak handle, or the owner of any handle | no | It is cleared first |
//! | An object that is registered for finalization | no | It is queued next, and all that it reaches is revived |
//! | A long weak handle | no | It is cleared last, unless its target has been revived |

use super::RootSource;
use super::cells::Cells;
use super::finalization::Finalization;
use super::sync::Mutex;
use super::weak::{WeakCells, WeakTable};
use crate::object::{ObjectRef, Slot};

/// When a weak handle lets go of an object that has a finalizer, or that such an object refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weakness {
    /// As soon as the program cannot reach it.
    Short,
    /// Only when no finalizer can reach it either.
    Long,
}

/// What a collection knows, once it has traced all that the roots reach.
pub trait Traced {
    /// The oldest generation that is being collected. Most references to older objects are skipped.
    fn oldest(&self) -> u8 {
        u8::MAX
    }

    /// No object may ever get younger than this has said.
    fn generation(&self, _object: ObjectRef) -> u8 {
        0
    }

    /// Where `object` will be after the collection; `None` if nothing has led to it so far. It is asked about
    /// frozen and uncollected objects too.
    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef>;
}

#[derive(Default)]
pub struct Handles {
    pub(super) roots: Cells,
    pub(super) free_roots: Mutex<Vec<usize>>,
    short: WeakTable,
    long: WeakTable,
    pub(super) finalization: Finalization,
}

impl Handles {
    /// Updates the weak handles of one kind, and clears those whose objects are dead.
    pub fn update_weak(&self, weakness: Weakness, traced: &impl Traced) {
        let update = |cells: &WeakCells| {
            cells.update(
                traced.oldest(),
                |object| traced.generation(object),
                |object| traced.survivor(object),
            );
        };
        match weakness {
            Weakness::Short => {
                [&self.short.owners, &self.short.targets, &self.long.owners].into_iter().for_each(update)
            }
            Weakness::Long => update(&self.long.targets),
        }
    }

    /// Whether anything is left to do after the short weak handles.
    pub fn needs_finalization(&self) -> bool {
        self.finalization.registered_counts().iter().any(|&count| count > 0) || !self.long.targets.is_empty()
    }

    /// How many objects are registered or queued for finalization.
    pub fn finalizable_count(&self) -> usize {
        self.finalization.registered_counts().iter().sum::<usize>() + self.finalization.pending_count()
    }

    /// Updates the objects that are registered for finalization, and queues the dead. Returns the slots of
    /// those, which are roots from now on: the collection must go on to trace from them. This calls `malloc`.
    pub fn queue_dead(&self, traced: &impl Traced) -> Vec<Slot> {
        self.finalization.update(traced.oldest(), |object| traced.survivor(object))
    }

    /// For a collector that moves objects after it has dealt with the dead: updates all that is not a root.
    pub fn follow_moves(&self, moves: &impl Traced) {
        self.update_weak(Weakness::Short, moves);
        self.update_weak(Weakness::Long, moves);
        assert!(self.queue_dead(moves).is_empty(), "no object dies by moving");
    }

    /// Call this after a collection of the generations up to `oldest`, so that younger ones can skip the
    /// registered objects that it has promoted.
    pub fn regroup_registered(&self, oldest: u8, generation: impl Fn(ObjectRef) -> u8) {
        self.finalization.regroup(oldest, generation);
    }

    /// For the verifier: the objects that are registered for finalization.
    pub fn for_each_registered(&self, visit: impl FnMut(ObjectRef)) {
        self.finalization.for_each_registered(visit);
    }

    /// For the verifier: the owners and targets of all weak handles.
    pub fn weakly_held(&self) -> impl Iterator<Item = ObjectRef> {
        let columns = [&self.short, &self.long].into_iter().flat_map(|table| [&table.owners, &table.targets]);
        columns.flat_map(WeakCells::objects)
    }

    pub(super) fn for_each_root(&self, mut visit: impl FnMut(Slot, RootSource)) {
        self.roots.slots().for_each(|slot| visit(slot, RootSource::Handle));
        self.finalization.for_each_queued_slot(|slot| visit(slot, RootSource::FinalizationQueue));
    }

    pub(super) fn weak(&self, weakness: Weakness) -> &WeakTable {
        match weakness {
            Weakness::Short => &self.short,
            Weakness::Long => &self.long,
        }
    }
}
