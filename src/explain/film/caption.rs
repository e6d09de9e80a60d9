//! Says what can be counted in a scene. The collector's own words for the step stand before this.

use super::changes::Changes;
use super::reach::Reach;
use super::scene::Scene;
use crate::events::Reason;
use crate::events::units::{count, counted, size};
use crate::gc::{PatchKind, Stage};

/// A large heap nearly always has a stale word. It is worth a sentence if it keeps one part in so many.
const LEAST_STALE: usize = 50;

/// Why a collection began.
pub fn cause(reason: Reason) -> &'static str {
    match reason {
        Reason::Allocation => "enough had been allocated",
        Reason::LargeAllocation => "a large object was wanted",
        Reason::Induced => "the program called GC.Collect",
        Reason::MemoryPressure => "the program told of memory outside the heap",
        Reason::NoGcRegion => "the program asked for a no-GC region",
        Reason::OutOfMemory => "the heap was at its limit",
        Reason::Idle => "the heap was idle",
        Reason::Stress => "--gc-stress asked for it",
    }
}

pub fn caption(scene: &Scene) -> String {
    let mut caption = Caption { scene, sentences: Vec::new() };
    match (scene.view.step.stage, &scene.changes) {
        (Stage::Marked, _) => caption.marks(),
        (Stage::Ended, Some(changes)) => caption.outcome(changes),
        _ => caption.census(),
    }
    caption.stale_words();
    caption.sentences.join(" ")
}

struct Caption<'a> {
    scene: &'a Scene,
    sentences: Vec<String>,
}

impl Caption<'_> {
    fn census(&mut self) {
        let scene = self.scene;
        let garbage = self.count(|object| scene.reach_of(object).is_garbage());
        let all = counted(scene.objects().len(), "object");
        self.say(format!("The heap has {all}, of which {} garbage.", so_many_are(garbage)));
        let marked = self.count(|object| scene.is_marked(object));
        self.say_if(marked, format!("{} marked already.", so_many_are(marked)));

        let mut units = scene.view.picture.patches.iter().filter_map(|patch| match patch.kind {
            PatchKind::Dirty(unit) => Some(unit),
            PatchKind::Buffer => None,
        });
        if let (dirty, Some(unit)) = (units.clone().count(), units.next()) {
            self.say(format!("The write barrier has made {} dirty.", counted(dirty, unit)));
        }
    }

    fn marks(&mut self) {
        let scene = self.scene;
        let judged = self.count(|object| !scene.is_exempt[object]);
        let marked = self.count(|object| !scene.is_exempt[object] && scene.is_marked(object));
        self.say(format!("Of {} being judged, {} marked.", counted(judged, "object"), so_many_are(marked)));
        let held =
            self.count(|object| scene.reach_of(object) == Reach::HeldByGarbage && scene.is_marked(object));
        self.say_if(
            held,
            format!("{} of those {} garbage, reached only from older garbage.", count(held), are(held)),
        );
        let finalizable = self.count(|object| {
            scene.reach_of(object) == Reach::Garbage
                && !scene.is_marked(object)
                && scene.has_finalizer(object)
        });
        self.say_if(
            finalizable,
            format!("The unmarked include {} with a finalizer.", counted(finalizable, "object")),
        );
    }

    fn outcome(&mut self, changes: &Changes) {
        let scene = self.scene;
        let freed = match changes.freed {
            0 => "Nothing was freed".to_owned(),
            freed => {
                format!("{} ({}) {} freed", counted(freed, "object"), size(changes.freed_bytes), were(freed))
            }
        };
        let moved = if changes.moved == 0 { "nothing".to_owned() } else { count(changes.moved) };
        self.say(format!("{freed}, and {moved} moved."));
        for (&(from, to), &objects) in &changes.promoted {
            self.say(format!("{} {} promoted from {from} to {to}.", count(objects), were(objects)));
        }

        let unswept = self.count(|object| {
            scene.reach_of(object).is_garbage()
                && !scene.is_marked(object)
                && scene.view.picture.area_of(object).is_unswept
        });
        self.say_if(unswept, format!("{} {} not swept yet.", counted(unswept, "dead object"), are(unswept)));
        let exempt = self.count(|object| scene.reach_of(object) == Reach::Exempt);
        self.say_if(exempt, format!("{} {} not judged.", counted(exempt, "older dead object"), were(exempt)));
        let held = self.count(|object| scene.reach_of(object) == Reach::HeldByGarbage);
        self.say_if(held, format!("That garbage kept {} alive.", counted(held, "younger dead object")));
        let finalizing = self.count(|object| scene.reach_of(object) == Reach::Finalizing);
        self.say_if(
            finalizing,
            format!("{} {} kept for finalizers to use.", counted(finalizing, "dead object"), are(finalizing)),
        );
    }

    fn stale_words(&mut self) {
        let scene = self.scene;
        let kept = scene.objects().filter(|&object| scene.reach_of(object) == Reach::Stale);
        let bytes: usize = kept.clone().map(|object| scene.view.picture.objects[object].size).sum();
        let objects = kept.count();
        if objects * LEAST_STALE < scene.objects().len() && bytes * LEAST_STALE < self.heap_bytes() {
            return;
        }
        let subject = match scene.reaches.held.iter().filter(|&&held| held > 0).count() {
            1 => "a stale word leads".to_owned(),
            words => format!("{} stale words lead", count(words)),
        };
        self.say_if(objects, format!("Only {subject} to {} ({}).", counted(objects, "object"), size(bytes)));
    }

    fn heap_bytes(&self) -> usize {
        self.scene.view.picture.objects.iter().map(|object| object.size).sum()
    }

    fn count(&self, test: impl Fn(usize) -> bool) -> usize {
        self.scene.objects().filter(|&object| test(object)).count()
    }

    fn say(&mut self, sentence: String) {
        self.sentences.push(sentence);
    }

    /// A sentence about no objects is left out.
    fn say_if(&mut self, objects: usize, sentence: String) {
        self.sentences.extend((objects > 0).then_some(sentence));
    }
}

fn so_many_are(number: usize) -> String {
    if number == 0 { "none is".to_owned() } else { format!("{} {}", count(number), are(number)) }
}

fn are(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}

fn were(count: usize) -> &'static str {
    if count == 1 { "was" } else { "were" }
}
