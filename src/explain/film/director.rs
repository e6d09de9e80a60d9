//! Turns each picture into a frame: in detail or in summary, with a number for each object.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cast::{Cast, position};
use super::frame::{Area, Frame, Line, Span, Summary};
use super::scene::{Scene, View};
use super::{caption, summary};
use crate::events::Collection;
use crate::gc::{self, PICTURES_PER_PAUSE, PatchKind};
use crate::snapshot::Call;
use crate::vm::Source;

/// A heap with more objects or areas than these is shown in summary.
const MOST_IN_DETAIL: (usize, usize) = (1500, 100);
/// About what an object takes as JSON.
const BYTES_PER_OBJECT: usize = 130;
const MOST_CALLS: usize = 2;
const LONGEST_SOURCE: usize = 70;

pub struct Director {
    source: Source,
    /// By identity, the number of each object that has been shown.
    ids: FxHashMap<u32, usize>,
    /// By collection. A young collection may come between two steps of a background one.
    takes: BTreeMap<u64, Take>,
}

/// A collection that is being filmed.
struct Take {
    latest: Scene,
    /// If that was shown in summary: the objects that it had all the same.
    examples: Option<Vec<usize>>,
}

impl Director {
    pub fn new(source: Source) -> Director {
        Director { source, ids: FxHashMap::default(), takes: BTreeMap::new() }
    }

    /// `budget` is the bytes that this collection's frames may take.
    pub fn frame(&mut self, view: View, collection: &Collection, budget: usize) -> Frame {
        let before = self.takes.remove(&collection.number);
        let scene = Scene::new(view, before.as_ref().map(|take| &take.latest));
        let (objects, areas) = (scene.objects().len(), scene.view.picture.areas.len());
        let earlier_examples = before.and_then(|take| take.examples);
        let is_summary = earlier_examples.is_some()
            || objects > MOST_IN_DETAIL.0.min(budget / PICTURES_PER_PAUSE / BYTES_PER_OBJECT)
            || areas > MOST_IN_DETAIL.1;

        let mut summary =
            is_summary.then(|| Summary { bands: summary::bands(&scene), groups: summary::groups(&scene) });
        let cast = match &summary {
            None => Cast::of_all(&scene),
            Some(summary) => {
                let examples = summary.groups.iter().map(|group| group.example);
                Cast::of_examples(&scene, examples, &earlier_examples.unwrap_or_default())
            }
        };
        for group in summary.iter_mut().flat_map(|summary| &mut summary.groups) {
            group.example = position(&cast.objects, group.example);
        }
        let frame = self.compose(&cast, collection, summary);
        let examples = is_summary.then_some(cast.objects);
        self.takes.insert(collection.number, Take { latest: scene, examples });
        frame
    }

    /// Lets go of the last picture of a collection that has ended.
    pub fn forget(&mut self, collection: &Collection) {
        self.takes.remove(&collection.number);
    }

    fn compose(&mut self, cast: &Cast, collection: &Collection, summary: Option<Summary>) -> Frame {
        let (scene, View { step, picture, calls, .. }) = (cast.scene, &cast.scene.view);
        let buffers =
            picture.patches.iter().filter(|patch| patch.kind == PatchKind::Buffer && summary.is_none());
        Frame {
            collection: collection.number,
            kind: collection.kind,
            cause: caption::cause(collection.reason),
            calls: calls.iter().filter_map(|call| self.line(call)).take(MOST_CALLS).collect(),
            stage: step.stage,
            title: step.title,
            text: step.text,
            caption: caption::caption(scene),
            why_in_place: step.why_in_place,
            areas: cast.areas.iter().map(|&area| show_area(&picture.areas[area])).collect(),
            buffers: buffers.map(|patch| Span { start: patch.start.0, size: patch.size }).collect(),
            objects: cast
                .objects
                .iter()
                .map(|&object| cast.object(object, self.id_of(scene, object)))
                .collect(),
            roots: cast.roots.iter().map(|&root| cast.root(root)).collect(),
            summary,
        }
    }

    fn id_of(&mut self, scene: &Scene, object: usize) -> usize {
        let next = self.ids.len() + 1;
        *self.ids.entry(scene.view.picture.objects[object].identity).or_insert(next)
    }

    fn line(&self, call: &Call) -> Option<Line> {
        let location = call.location.as_ref()?;
        let file = self.source.files.iter().find(|file| file.name == location.file)?;
        let text = file.lines().nth(location.line as usize - 1)?.trim();
        let place = match self.source.files.len() {
            1 => format!("line {}", location.line),
            _ => format!("{}:{}", location.file, location.line),
        };
        let rest = if text.chars().count() > LONGEST_SOURCE { "…" } else { "" };
        Some(Line { place, source: format!("{text:.LONGEST_SOURCE$}{rest}") })
    }
}

fn show_area(area: &gc::Area) -> Area {
    let &gc::Area { name, note, start, size, cell, generation, is_exempt, is_unswept } = area;
    Area { name, note, start: start.0, size, cell, generation, exempt: is_exempt, unswept: is_unswept }
}
