//! What the VM gives a collector.

use std::convert::Infallible;
use std::io;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::verify::{self, Damage, HeapView, Moment, Scratch};
use super::{Camera, Recorder};
use crate::events::{Reason, ThreadId};
use crate::threads::{StoppedWorld, World};

/// Ends the run because the heap is damaged. It must call [`StoppedWorld::abandon`] before it allocates.
pub type DamageHandler = Box<dyn Fn(&StoppedWorld, &Damage) -> Infallible + Send + Sync>;

const UNKNOWN: usize = usize::MAX;

pub struct GcContext {
    pub world: Arc<World>,
    /// The most memory that the heap may hold, in bytes.
    pub max_heap: usize,
    /// Set under `mini explain`, before any collection.
    pub camera: OnceLock<Arc<dyn Camera>>,
    /// Set under `--gc-verify`.
    verifier: Option<Verifier>,
    collections: AtomicU64,
    peak_heap_size: AtomicUsize,
    /// What the last full collection found alive, or [`UNKNOWN`].
    live_bytes: AtomicUsize,
}

struct Verifier {
    on_damage: DamageHandler,
    /// Only the thread that has stopped the world locks this.
    scratch: Mutex<Scratch>,
}

impl GcContext {
    pub(super) fn new(
        world: Arc<World>,
        max_heap: usize,
        on_damage: Option<DamageHandler>,
    ) -> io::Result<GcContext> {
        let verifier = match on_damage {
            Some(on_damage) => Some(Verifier { on_damage, scratch: Mutex::new(Scratch::new()?) }),
            None => None,
        };
        let (collections, peak_heap_size) = Default::default();
        Ok(GcContext {
            world,
            max_heap,
            camera: OnceLock::new(),
            verifier,
            collections,
            peak_heap_size,
            live_bytes: AtomicUsize::new(UNKNOWN),
        })
    }

    /// Starts the record of a collection that `thread` triggered. Call it before stopping the world.
    /// If `kind` is empty, [`Recorder::revise`] must follow.
    pub fn begin_collection(
        &self,
        thread: ThreadId,
        kind: &'static str,
        reason: Reason,
        bytes: usize,
    ) -> Recorder {
        let camera = self.camera.get();
        let is_watched = self.world.events.is_live() || camera.is_some();
        let number = is_watched.then(|| self.collections.fetch_add(1, Relaxed) + 1);
        let camera = camera.filter(|camera| kind.is_empty() || camera.wants(kind, reason));
        Recorder::new(Arc::clone(&self.world), number, thread, kind, reason, bytes).filmed_by(camera)
    }

    /// Call this whenever the heap has grown.
    pub fn note_heap_size(&self, bytes: usize) {
        self.peak_heap_size.fetch_max(bytes, Relaxed);
    }

    pub fn peak_heap_size(&self) -> usize {
        self.peak_heap_size.load(Relaxed)
    }

    /// Call this when a full collection has finished marking.
    pub fn note_live_bytes(&self, recorder: &mut Recorder, bytes: usize) {
        self.live_bytes.store(bytes, Relaxed);
        recorder.count(|work| work.live_bytes = Some(bytes));
    }

    /// What the last full collection found alive, if there has been one.
    pub fn live_bytes(&self) -> Option<usize> {
        Some(self.live_bytes.load(Relaxed)).filter(|&bytes| bytes != UNKNOWN)
    }

    /// Whether `--gc-verify` is on. The collector then poisons the memory that it frees.
    pub fn is_verifying(&self) -> bool {
        self.verifier.is_some()
    }

    /// Under `--gc-verify`, checks all that the roots reach, and ends the run if it finds damage.
    /// Call it first and last in each pause. It is safe in a world stopped by signals.
    pub fn verify(&self, stopped: &StoppedWorld, heap: &impl HeapView, moment: Moment) {
        let Some(verifier) = &self.verifier else { return };
        let mut scratch = verifier.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(damage) = verify::check(stopped, heap, moment, &mut scratch) {
            (verifier.on_damage)(stopped, &damage);
        }
    }
}
