//! Keeps the record of one collection, so that a collector only has to name its phases.

use std::sync::Arc;
use std::time::Duration;

use super::camera::Reel;
use super::{Camera, Canvas, Step};
use crate::events::{Collection, Event, Impact, Pause, Phase, Reason, ThreadId, Work};
use crate::platform;
use crate::threads::{Mutator, StoppedWorld, World};

/// Room for this many phases is made before a pause, because a pause may not allocate.
const PHASES_PER_PAUSE: usize = 16;

/// A collection in progress. An incremental one keeps its recorder between steps.
pub struct Recorder {
    world: Arc<World>,
    /// `None` if nobody listens. Nothing is then timed or allocated.
    record: Option<Collection>,
    /// `None` unless the collection is filmed. It is boxed to keep its heap addresses off the stack,
    /// where a conservative collector would take them for roots.
    reel: Option<Box<Reel>>,
}

impl Recorder {
    pub(super) fn new(
        world: Arc<World>,
        number: Option<u64>,
        thread: ThreadId,
        kind: &'static str,
        reason: Reason,
        bytes_before: usize,
    ) -> Recorder {
        let record = number.map(|number| Collection {
            number,
            kind,
            reason,
            thread,
            start: platform::now(),
            end: Duration::ZERO,
            pauses: Vec::new(),
            phases: Vec::new(),
            bytes_before,
            bytes_after: 0,
            heap_size: 0,
            bytes_allocated: 0,
            work: Work::default(),
        });
        Recorder { world, record, reel: None }
    }

    pub(super) fn filmed_by(self, camera: Option<&Arc<dyn Camera>>) -> Recorder {
        Recorder { reel: camera.map(|camera| Box::new(Reel::new(Arc::clone(camera)))), ..self }
    }

    /// For a collector that settles these only once the world has stopped.
    pub fn revise(&mut self, kind: &'static str, bytes_before: usize) {
        if let Some(record) = &mut self.record {
            (record.kind, record.bytes_before) = (kind, bytes_before);
            self.reel.take_if(|reel| !reel.camera.wants(kind, record.reason));
        }
    }

    /// [`World::stop_at_safe_points`], recorded as a pause of this collection.
    pub fn stop_at_safe_points<R>(
        &mut self,
        caller: Option<&Mutator>,
        work: impl FnOnce(&StoppedWorld, &mut Recorder) -> R,
    ) -> R {
        self.pause(|world, recorder| {
            world.stop_at_safe_points(caller, |stopped| {
                if let Some(reel) = &mut recorder.reel {
                    reel.draw_buffers(stopped);
                }
                work(stopped, recorder)
            })
        })
    }

    /// [`World::stop_by_signals`], recorded as a pause of this collection.
    pub fn stop_by_signals<R>(
        &mut self,
        caller: Option<&Mutator>,
        work: impl FnOnce(&StoppedWorld, &mut Recorder) -> R,
    ) -> R {
        self.pause(|world, recorder| world.stop_by_signals(caller, |stopped| work(stopped, recorder)))
    }

    fn pause<R>(&mut self, stop: impl FnOnce(&World, &mut Recorder) -> (R, Pause)) -> R {
        if let Some(record) = &mut self.record {
            record.phases.reserve(PHASES_PER_PAUSE);
        }
        let (result, pause) = stop(&Arc::clone(&self.world), self);
        if let Some(record) = &mut self.record {
            record.pauses.push(pause);
            if let Some(reel) = &self.reel {
                reel.camera.develop(&self.world, record);
            }
        }
        result
    }

    /// Runs and times one phase, or one more step of the latest.
    #[inline]
    pub fn phase<R>(&mut self, name: &'static str, impact: Impact, work: impl FnOnce() -> R) -> R {
        let start = self.record.is_some().then(platform::now);
        let result = work();
        if let Some(start) = start {
            self.add_phase(name, impact, start);
        }
        result
    }

    /// Records a phase, or a step of the latest, that began at `start` and ends now.
    pub fn add_phase(&mut self, name: &'static str, impact: Impact, start: Duration) {
        let Some(record) = &mut self.record else { return };
        let end = platform::now();
        match record.phases.last_mut() {
            Some(last) if (last.name, last.impact) == (name, impact) => {
                last.end = end;
                last.duration += end - start;
                last.steps += 1;
            }
            _ => record.phases.push(Phase { name, impact, start, end, duration: end - start, steps: 1 }),
        }
    }

    /// Has `count` add to the counts of this collection, if anybody listens.
    pub fn count(&mut self, count: impl FnOnce(&mut Work)) {
        if let Some(record) = &mut self.record {
            count(&mut record.work);
        }
    }

    pub fn is_filmed(&self) -> bool {
        self.reel.is_some()
    }

    /// Has `draw` draw the heap as it is at this step, if `mini explain` is watching.
    #[inline]
    pub fn picture(&mut self, stopped: &StoppedWorld, step: &'static Step, draw: impl FnOnce(&mut Canvas)) {
        if let Some(reel) = &mut self.reel {
            reel.picture(stopped, step, draw);
        }
    }

    /// Tells the listeners. The world must be running again.
    pub fn finish(self, bytes_after: usize, heap_size: usize) {
        if let Some(record) = self.record {
            let end = platform::now();
            if let Some(reel) = self.reel {
                reel.camera.cut(&record);
            }
            let bytes_allocated = self.world.bytes_allocated();
            let collection = Collection { end, bytes_after, heap_size, bytes_allocated, ..record };
            self.world.events.emit(Event::Collection(collection));
        }
    }
}
