//! How a thread uses the [`super::Handles`]: roots, weak handles, and finalization.

use std::sync::Arc;
use std::time::Duration;

use super::finalization::Finalization;
use super::weak::WeakTable;
use super::{Mutator, Weakness, World};
use crate::object::{ObjectRef, Slot};

/// Keeps an object alive, and follows it when it moves. Make, use and drop it in managed mode.
pub struct Root {
    world: Arc<World>,
    index: usize,
    slot: Slot,
}

impl Root {
    /// # Safety
    /// The calling thread is in managed mode in the root's world, and does not use the result after
    /// its next safe point.
    pub unsafe fn load(&self) -> Option<ObjectRef> {
        self.slot.load()
    }

    pub fn belongs_to(&self, world: &Arc<World>) -> bool {
        Arc::ptr_eq(&self.world, world)
    }

    pub fn set(&self, object: Option<ObjectRef>) {
        self.slot.store(object);
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.set(None);
        self.world.handles.free_roots.lock().push(self.index);
    }
}

/// A small number that stands for a weak reference. Its lowest bit is set if that is a long one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeakHandle(pub u32);

impl WeakHandle {
    fn weakness(self) -> Weakness {
        if self.0 & 1 == 0 { Weakness::Short } else { Weakness::Long }
    }

    fn index(self) -> usize {
        self.0 as usize >> 1
    }
}

/// None of these is a safe point.
impl Mutator {
    pub fn root(&self, object: Option<ObjectRef>) -> Root {
        let handles = &self.world.handles;
        let mut free = handles.free_roots.lock();
        let index = free.pop().unwrap_or_else(|| handles.roots.grow());
        let slot = handles.roots.slot(index);
        slot.store(object);
        Root { world: Arc::clone(&self.world), index, slot }
    }

    /// A handle with no target yet. It does not keep `owner` alive, but lasts only as long.
    pub fn new_weak_handle(&self, owner: ObjectRef, weakness: Weakness) -> WeakHandle {
        let index = self.world.handles.weak(weakness).insert(owner);
        WeakHandle((index as u32) << 1 | u32::from(weakness == Weakness::Long))
    }

    /// False for an owner that a finalizer has brought back from the dead: its handle may be another's by now.
    pub fn owns_weak_handle(&self, owner: ObjectRef, handle: WeakHandle) -> bool {
        self.table_of(handle).owners.slot(handle.index()).load() == Some(owner)
    }

    /// A long handle is set through the collector, which may have a lock to take first.
    pub fn set_weak_target(&self, handle: WeakHandle, target: Option<ObjectRef>) {
        self.table_of(handle).targets.store(handle.index(), target);
    }

    /// Where a handle's target is kept, to be read through the collector.
    ///
    /// # Safety
    /// What is loaded from the slot is not used after the thread's next safe point.
    pub unsafe fn weak_slot(&self, handle: WeakHandle) -> Slot {
        self.table_of(handle).targets.slot(handle.index())
    }

    fn table_of(&self, handle: WeakHandle) -> &WeakTable {
        self.world.handles.weak(handle.weakness())
    }
}

/// Finalization.
impl Mutator {
    /// Call it through the collector, which may have a lock to take first. Not a safe point.
    pub fn register_finalizer(&self, object: ObjectRef) {
        self.finalization().register(object);
    }

    /// For the finalizer thread: waits until an object is queued. This is a safe point.
    pub fn wait_for_finalizable(&self) {
        let finalization = self.finalization();
        finalization.appoint(self.id());
        if !self.has_pending_finalizers() {
            self.idly(|| finalization.wait_for_work());
        }
    }

    /// Takes the object that has been queued longest. Call it through the collector too. Not a safe point.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    pub unsafe fn take_finalizable(&self) -> Option<ObjectRef> {
        self.finalization().take_next()
    }

    /// The finalizer thread is done with the object that it took last.
    pub fn count_finalized(&self) {
        self.finalization().finished.add(1);
    }

    /// Whether the finalizer thread has yet to finish with some object that has been queued.
    pub fn has_pending_finalizers(&self) -> bool {
        self.finalization().pending_count() > 0
    }

    /// How many objects of generation 0 are registered. Only for a collector that stops threads at safe points.
    pub fn young_finalizable_count(&self) -> usize {
        self.finalization().registered_counts()[0]
    }

    /// How many objects the finalizer thread is done with.
    pub fn finalized_count(&self) -> u64 {
        self.finalization().finished.count()
    }

    /// Waits for the finalizers of all objects that are queued now, or until `patience` is over. The finalizer
    /// thread does not wait for itself. This is a safe point.
    pub fn wait_for_finalizers(&self, patience: Duration) {
        let finalization = self.finalization();
        let queued = finalization.queued.count();
        if self.has_pending_finalizers() && !finalization.is_run_by(self.id()) {
            self.idly(|| finalization.finished.wait_for(queued, patience));
        }
    }

    fn finalization(&self) -> &Finalization {
        &self.world.handles.finalization
    }
}
