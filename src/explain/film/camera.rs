//! The process that runs the program, and writes down the frames of the chosen collections.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{mem, thread};

use parking_lot::Mutex;

use super::director::Director;
use super::scene::Exposure;
use super::shots::Shot;
use crate::events::{Collection, Reason};
use crate::gc::{Camera, Canvas, CollectorSpec, PICTURES_PER_PAUSE, Step};
use crate::runtime;
use crate::snapshot::RootCopy;
use crate::threads::{StoppedWorld, World};
use crate::vm::{self, Source};

/// Runs the program, and gives its exit status. It ends this process after the last shot, or once `budget` bytes
/// are written.
pub fn record(
    source: Source,
    collector: CollectorSpec,
    arguments: Vec<String>,
    shots: Vec<Shot>,
    (file, budget): (File, usize),
) -> Result<i32, vm::Error> {
    let camera = Arc::new(FilmCamera {
        exposures: Mutex::new(Vec::with_capacity(PICTURES_PER_PAUSE)),
        darkroom: Mutex::new(Darkroom {
            director: Director::new(source.clone()),
            file,
            budget,
            shots_left: shots.len(),
        }),
        shots: shots.into_iter().map(|shot| (shot, AtomicUsize::new(0))).collect(),
    });
    let runtime =
        runtime::Options { arguments, camera: Some(camera.clone()), ..runtime::Options::new(collector) };
    let status = vm::run(source, vm::Options { runtime, optimize: true, perf_map: false });
    // A background collection may be half way through writing a pause's frames.
    drop(camera.darkroom.lock());
    status
}

struct FilmCamera {
    /// Each with how many collections of its kind and reason have begun.
    shots: Vec<(Shot, AtomicUsize)>,
    /// Those of the current pause. It always has room for them, so adding one does not allocate.
    exposures: Mutex<Vec<Option<Exposure>>>,
    darkroom: Mutex<Darkroom>,
}

struct Darkroom {
    director: Director,
    file: File,
    budget: usize,
    shots_left: usize,
}

impl Camera for FilmCamera {
    fn wants(&self, kind: &str, reason: Reason) -> bool {
        let alike = self.shots.iter().filter(|(shot, _)| shot.kind == kind && shot.reason == reason.name());
        alike.filter(|(shot, begun)| begun.fetch_add(1, Relaxed) == shot.nth).count() > 0
    }

    fn shoot(&self, stopped: &StoppedWorld, step: &'static Step, canvas: Canvas) {
        let roots = RootCopy::take(stopped, canvas.bounds());
        self.exposures.lock().push(roots.ok().map(|roots| Exposure { step, canvas, roots }));
    }

    /// This works on a thread of its own. On the collecting thread it would leave the heap's addresses all over the
    /// stack, for a conservative collector to find.
    fn develop(&self, world: &World, collection: &Collection) {
        let work = || {
            let exposures = mem::replace(&mut *self.exposures.lock(), Vec::with_capacity(PICTURES_PER_PAUSE));
            let mut darkroom = self.darkroom.lock();
            exposures.into_iter().for_each(|exposure| darkroom.print(exposure, world, collection));
        };
        if thread::scope(|scope| thread::Builder::new().spawn_scoped(scope, work).is_err()) {
            self.darkroom.lock().give_up(collection, "the system has no thread to spare");
        }
    }

    fn cut(&self, collection: &Collection) {
        let mut darkroom = self.darkroom.lock();
        darkroom.director.forget(collection);
        darkroom.shots_left -= 1;
        if darkroom.shots_left == 0 {
            std::process::exit(0);
        }
    }
}

impl Darkroom {
    fn print(&mut self, exposure: Option<Exposure>, world: &World, collection: &Collection) {
        let program = world.program().expect("a running program is loaded");
        let Some(view) = exposure.and_then(|exposure| exposure.develop(program)) else {
            self.give_up(collection, "there is no memory to draw the heap in")
        };
        let frame = self.director.frame(view, collection, self.budget / self.shots_left);
        // Inside a script element, `</script>` would end it even within a string.
        let line =
            serde_json::to_string(&frame).expect("every key is a string").replace('<', "\\u003c") + "\n";
        match self.budget.checked_sub(line.len()) {
            None => self.give_up(collection, "the page would grow too large"),
            Some(left) if self.file.write_all(line.as_bytes()).is_ok() => self.budget = left,
            Some(_) => self.give_up(collection, "the recording cannot be written"),
        }
    }

    fn give_up(&mut self, collection: &Collection, why: &str) -> ! {
        _ = writeln!(self.file, "The film was cut at collection {}, because {why}.", collection.number);
        std::process::exit(0)
    }
}
