//! How `mini explain` watches a collector: at each [`Step`] of a chosen collection, the collector draws its heap
//! on a [`Canvas`] and hands that to the [`Camera`].

use std::hint::black_box;
use std::sync::Arc;

use super::Canvas;
use crate::events::{Collection, Reason};
use crate::threads::{StoppedWorld, World};

/// A background collection may pause hundreds of times. Its later pauses are not drawn.
const MOST_PICTURES: usize = 12;
/// More than drawing uses, and less than every entry of the runtime has checked for.
const WIPED_BYTES: usize = 64 << 10;

/// Only the thread that is collecting calls these.
pub trait Camera: Send + Sync {
    /// Whether to film the collection that is starting. It is asked once for each.
    fn wants(&self, kind: &str, reason: Reason) -> bool;

    /// Keeps a picture, at most [`PICTURES_PER_PAUSE`] in one pause. The world may have been stopped by signals, so
    /// this must not call `malloc`.
    fn shoot(&self, stopped: &StoppedWorld, step: &'static Step, canvas: Canvas);

    /// The pause is over, so its pictures can be studied.
    fn develop(&self, world: &World, collection: &Collection);

    /// A collection that was filmed has ended.
    fn cut(&self, collection: &Collection);
}

/// One for each [`Stage`].
pub const PICTURES_PER_PAUSE: usize = 3;

/// What a collector has just done, in its own words. The film adds what can be counted in the picture.
#[derive(Debug)]
pub struct Step {
    pub stage: Stage,
    pub title: &'static str,
    pub text: &'static str,
    /// Why a survivor has not moved. Empty before [`Stage::Ended`].
    pub why_in_place: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The world has just stopped.
    Stopped,
    Marked,
    /// Objects have been freed or moved.
    Ended,
}

impl Step {
    pub const fn stopped(title: &'static str, text: &'static str) -> Step {
        Step { stage: Stage::Stopped, title, text, why_in_place: "" }
    }

    pub const fn marked(title: &'static str, text: &'static str) -> Step {
        Step { stage: Stage::Marked, title, text, why_in_place: "" }
    }

    pub const fn ended(title: &'static str, text: &'static str, why_in_place: &'static str) -> Step {
        Step { stage: Stage::Ended, title, text, why_in_place }
    }
}

/// The filming of one collection.
pub(super) struct Reel {
    pub camera: Arc<dyn Camera>,
    /// The next picture, if it has been begun.
    canvas: Option<Canvas>,
    pictures: usize,
}

impl Reel {
    pub fn new(camera: Arc<dyn Camera>) -> Reel {
        Reel { camera, canvas: None, pictures: 0 }
    }

    /// A collector takes the threads' buffers away before it knows enough to draw, so they go in first.
    #[inline(never)]
    pub fn draw_buffers(&mut self, stopped: &StoppedWorld) {
        self.canvas = Canvas::new().ok();
        if let Some(canvas) = &mut self.canvas {
            stopped.threads().for_each(|thread| canvas.buffer(thread.whole_buffer()));
        }
    }

    /// Wipes the stack afterwards. A conservative collector would take an address that was left there for a root.
    pub fn picture(&mut self, stopped: &StoppedWorld, step: &'static Step, draw: impl FnOnce(&mut Canvas)) {
        self.pictures += 1;
        if self.pictures <= MOST_PICTURES {
            self.draw_and_shoot(stopped, step, draw);
            wipe_stack();
        }
    }

    #[inline(never)]
    fn draw_and_shoot(
        &mut self,
        stopped: &StoppedWorld,
        step: &'static Step,
        draw: impl FnOnce(&mut Canvas),
    ) {
        let Some(mut canvas) = self.canvas.take().or_else(|| Canvas::new().ok()) else { return };
        draw(&mut canvas);
        stopped.handles().for_each_registered(|object| canvas.finalizer(object));
        self.camera.shoot(stopped, step, canvas);
    }
}

#[inline(never)]
fn wipe_stack() {
    black_box(&mut [0u8; WIPED_BYTES]);
}
