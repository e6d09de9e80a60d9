//! The end of every collector's trace, once it has found all that the roots reach.
//!
//! 1. Short weak references to the dead are cleared.
//! 2. The dead that have finalizers are queued for the finalizer thread. All are found before any is revived,
//!    so finalizers run in no particular order, and a cycle of them is no obstacle.
//! 3. The trace goes on from those. They and all that they reach survive this collection like any object.
//! 4. Long weak references to what is still dead are cleared.

use super::Recorder;
use crate::events::Impact;
use crate::object::Slot;
use crate::threads::{Handles, Traced, Weakness};

/// A trace that can be taken up again.
pub trait Revive: Traced {
    /// Keeps the objects in these slots, and all that they reach. The slots are roots.
    fn revive(&mut self, slots: Vec<Slot>);
}

/// All four steps, in a world that is stopped at safe points.
pub fn end_trace(handles: &Handles, trace: &mut impl Revive, recorder: &mut Recorder) {
    clear_weak_references(handles, trace, recorder);
    finalize(handles, trace, recorder, Impact::WorldStopped);
}

/// Step 1. It is safe in a world stopped by signals.
pub fn clear_weak_references(handles: &Handles, trace: &impl Traced, recorder: &mut Recorder) {
    recorder.phase("weak references", Impact::WorldStopped, || handles.update_weak(Weakness::Short, trace));
}

/// Steps 2 to 4. A program with no finalizer and no long weak reference has no such phase.
pub fn finalize(handles: &Handles, trace: &mut impl Revive, recorder: &mut Recorder, impact: Impact) {
    if !handles.needs_finalization() {
        return;
    }
    let queued = recorder.phase("finalization", impact, || {
        let dead = handles.queue_dead(trace);
        let queued = dead.len();
        trace.revive(dead);
        handles.update_weak(Weakness::Long, trace);
        queued
    });
    recorder.count(|work| work.queued_finalizers += queued);
}
