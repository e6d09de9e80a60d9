//! Films a run: one frame for each picture that its collector draws.
//!
//! A frame adds what no collector knows: which objects are really reachable, by what path, and which
//! have moved since the frame before. Frames are written as they come, one line of JSON each, so a
//! program that faults or never ends still leaves its film.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::as_in_source;
use crate::events::{Event, Listener, Picture, Shape};
use crate::gc::CollectorSpec;
use crate::vm::{self, Source};
use crate::{ir, runtime};

/// More would make the slider too fine to use.
const MOST_COLLECTIONS: u64 = 40;

/// What [`record`] wrote.
pub struct Film {
    /// JSON that is safe inside a `<script>`.
    pub frames: Vec<String>,
    /// Why it is not the whole run, if it is not.
    pub notice: Option<String>,
}

impl Film {
    /// A last line without its end was being written when the run was stopped.
    pub fn read(text: &str) -> Film {
        let lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(String::from);
        let (frames, mut notices): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('{'));
        Film { frames, notice: notices.pop() }
    }
}

/// Runs the program, and gives its exit status. When `budget` bytes are written, it ends this process.
pub fn record(
    source: Source,
    collector: CollectorSpec,
    arguments: Vec<String>,
    (file, budget): (File, usize),
) -> Result<i32, vm::Error> {
    let director = Director { statics: static_names(&vm::lower(source.clone())?), ..Director::default() };
    let listeners: Vec<Box<dyn Listener>> = vec![Box::new(Camera { director, file, budget })];
    let runtime = runtime::Options { arguments, listeners, ..runtime::Options::new(collector) };
    vm::run(source, vm::Options { runtime, optimize: true, perf_map: false })
}

fn static_names(program: &ir::Program) -> FxHashMap<usize, String> {
    let fields = program.statics.references();
    fields.map(|field| (field.offset as usize, program.labels[field.label].clone())).collect()
}

struct Camera {
    director: Director,
    file: File,
    budget: usize,
}

impl Listener for Camera {
    fn wants_pictures(&self) -> bool {
        true
    }

    fn on_event(&mut self, event: &Event) {
        let Event::Picture(picture) = event else { return };
        let frame = serde_json::to_string(&self.director.frame(picture)).expect("every key is a string");
        // Inside a script element, `</script>` would end it even within a string.
        let line = frame.replace('<', "\\u003c") + "\n";
        let why = match self.budget.checked_sub(line.len()) {
            _ if !picture.is_whole => "the heap is too large to draw",
            _ if picture.collection > MOST_COLLECTIONS => "that is enough to step through",
            None => "the page would grow too large",
            Some(left) if self.file.write_all(line.as_bytes()).is_ok() => return self.budget = left,
            Some(_) => "the recording cannot be written",
        };
        _ = writeln!(self.file, "The run was cut at collection {}, because {why}.", picture.collection);
        std::process::exit(0);
    }
}

#[derive(Default, Serialize)]
struct Frame {
    collection: u64,
    kind: &'static str,
    reason: &'static str,
    step: &'static str,
    caption: &'static str,
    areas: Vec<Area>,
    patches: Vec<Patch>,
    /// In address order.
    objects: Vec<Object>,
    roots: Vec<Root>,
}

#[derive(Clone, Serialize)]
struct Area {
    name: &'static str,
    start: usize,
    size: usize,
    cell: usize,
    /// It is no longer part of the heap, and is shown for the objects that have just left it.
    vacated: bool,
}

#[derive(Serialize)]
struct Patch {
    kind: &'static str,
    start: usize,
    size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<u32>,
}

#[derive(Serialize)]
struct Object {
    /// Counts from 1, in order of first appearance.
    id: usize,
    name: String,
    start: usize,
    size: usize,
    room: usize,
    marked: bool,
    /// Its address in the frame before, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<usize>,
    /// The last link of a shortest path from a root. Garbage has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<Link>,
    #[serde(skip)]
    references: Vec<(String, usize)>,
}

/// Both hold indices into the frame's lists.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Link {
    Root { root: usize },
    Field { holder: usize, field: String },
}

#[derive(Serialize)]
struct Root {
    name: String,
    guess: bool,
    object: usize,
}

/// Turns pictures into frames, and remembers the last.
#[derive(Default)]
struct Director {
    statics: FxHashMap<usize, String>,
    /// By identity: each object's id and address.
    known: FxHashMap<u32, (usize, usize)>,
    last_id: usize,
    areas: Vec<Area>,
}

impl Director {
    fn frame(&mut self, picture: &Picture) -> Frame {
        let Picture { collection, kind, step, .. } = *picture;
        let (reason, caption) = (picture.reason.name(), step.caption);
        let mut frame = Frame { collection, kind, reason, step: step.name, caption, ..Frame::default() };
        let before = std::mem::take(&mut self.known);
        picture.shapes.iter().for_each(|&shape| self.add(&mut frame, shape, &before));
        frame.objects.sort_by_key(|object| object.start);
        self.add_vacated_areas(&mut frame);
        for root in &picture.roots {
            let Some(object) = containing(&frame.objects, root.target) else { continue };
            let field = root.static_offset.and_then(|offset| self.statics.get(&offset));
            let name =
                field.map_or_else(|| root.description.clone(), |it| format!("the static field `{it}`"));
            frame.roots.push(Root { name, guess: root.is_guess, object });
        }
        // Certain roots go first, so an object is put down to a guess only if nothing else holds it.
        trace(&mut frame, false);
        trace(&mut frame, true);
        frame
    }

    fn add(&mut self, frame: &mut Frame, shape: Shape, before: &FxHashMap<u32, (usize, usize)>) {
        let mut patch = |kind, start, size, thread| frame.patches.push(Patch { kind, start, size, thread });
        match shape {
            Shape::Free { start, size } => patch("free", start, size, None),
            Shape::Dirty { start, size } => patch("dirty", start, size, None),
            Shape::Buffer { thread, start, size } => patch("buffer", start, size, Some(thread)),
            Shape::Area { name, start, size, cell } => {
                frame.areas.push(Area { name, start, size, cell, vacated: false });
            }
            Shape::Object { identity, type_name, start, size, room, is_marked: marked } => {
                let (id, was_at) = before.get(&identity).copied().unwrap_or((self.last_id + 1, start));
                self.last_id = self.last_id.max(id);
                self.known.insert(identity, (id, start));
                let (from, references) = ((was_at != start).then_some(was_at), Vec::new());
                frame.objects.push(Object {
                    id,
                    name: as_in_source(type_name),
                    start,
                    size,
                    room,
                    marked,
                    from,
                    held: None,
                    references,
                });
            }
            Shape::Reference { field, element, target } => {
                let name = element.map_or(field.to_owned(), |index| format!("[{index}]{field}"));
                if let Some(holder) = frame.objects.last_mut() {
                    holder.references.push((name, target));
                }
            }
        }
    }

    fn add_vacated_areas(&mut self, frame: &mut Frame) {
        let holds = |area: &Area, address| (area.start..area.start + area.size).contains(&address);
        let origins = frame.objects.iter().filter_map(|object| object.from);
        let gone: Vec<_> =
            origins.filter(|&from| !frame.areas.iter().any(|area| holds(area, from))).collect();
        let before = std::mem::replace(&mut self.areas, frame.areas.clone());
        let left = before.into_iter().filter(|area| gone.iter().any(|&from| holds(area, from)));
        frame.areas.splice(..0, left.map(|area| Area { vacated: true, ..area }));
    }
}

/// A guess may point anywhere inside an object's cell.
fn containing(objects: &[Object], address: usize) -> Option<usize> {
    let index = objects.partition_point(|object| object.start <= address).checked_sub(1)?;
    (address < objects[index].start + objects[index].room).then_some(index)
}

/// Goes breadth first from the roots that are, or are not, guesses, to each object that has no link yet.
fn trace(frame: &mut Frame, guesses: bool) {
    let roots = frame.roots.iter().enumerate().filter(|(_, root)| root.guess == guesses);
    let mut queue: VecDeque<_> = roots.map(|(root, it)| (it.object, Link::Root { root })).collect();
    while let Some((holder, link)) = queue.pop_front() {
        if frame.objects[holder].held.is_some() {
            continue;
        }
        frame.objects[holder].held = Some(link);
        for (field, target) in std::mem::take(&mut frame.objects[holder].references) {
            queue.extend(
                containing(&frame.objects, target).map(|object| (object, Link::Field { holder, field })),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::{PicturedRoot, Reason, Step};

    fn node(identity: u32, start: usize) -> Shape {
        Shape::Object { identity, type_name: "Node", start, size: 32, room: 48, is_marked: false }
    }

    fn next(target: usize) -> Shape {
        Shape::Reference { field: "Node.Next", element: None, target }
    }

    fn picture(shapes: &[Shape], roots: &[(bool, usize)]) -> Picture {
        let root = |&(is_guess, target)| PicturedRoot {
            description: "".into(),
            static_offset: None,
            is_guess,
            target,
        };
        Picture {
            collection: 1,
            kind: "",
            reason: Reason::Induced,
            step: Step { name: "", caption: "" },
            shapes: shapes.to_vec(),
            roots: roots.iter().map(root).collect(),
            is_whole: true,
        }
    }

    #[test]
    fn an_object_is_put_down_to_a_guess_only_if_no_certain_root_reaches_it() {
        let shapes =
            [node(1, 100), next(200), node(2, 200), next(100), node(3, 300), node(4, 400), next(300)];
        let roots = [(true, 200), (true, 340), (true, 448), (false, 100)];
        let frame = Director::default().frame(&picture(&shapes, &roots));
        let links: Vec<_> = frame.objects.into_iter().map(|object| object.held).collect();
        let through_first = Link::Field { holder: 0, field: "Node.Next".into() };
        assert_eq!(
            links,
            [Some(Link::Root { root: 2 }), Some(through_first), Some(Link::Root { root: 1 }), None]
        );
    }

    #[test]
    fn a_moved_object_keeps_its_number_and_the_area_that_it_left_is_shown() {
        let area = |name, start| Shape::Area { name, start, size: 200, cell: 0 };
        let mut director = Director::default();
        director.frame(&picture(&[area("old", 100), node(70, 100), node(80, 200)], &[]));
        let frame = director.frame(&picture(&[area("new", 500), node(80, 500), node(90, 600)], &[]));
        assert!(frame.objects.iter().map(|it| (it.id, it.from)).eq([(2, Some(200)), (3, None)]));
        assert!(frame.areas.iter().map(|it| (it.name, it.vacated)).eq([("old", true), ("new", false)]));
    }

    #[test]
    fn half_a_frame_is_dropped() {
        assert_eq!(Film::read("{\"a\":1}\n{\"a\":").frames, ["{\"a\":1}"]);
    }
}
