//! Which of a scene's objects and roots a frame shows, and how each is written.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use rustc_hash::FxHashSet;

use super::frame::{Held, Object, Root};
use super::reach::{Link, Reach};
use super::scene::{Scene, View};
use crate::explain::as_in_source;
use crate::gc::PatchKind;
use crate::snapshot::RootKind;

/// A summary shows no more than this of the path to an example.
const LONGEST_PATH: usize = 8;
/// It has the objects of so many roots of each kind.
const ROOTS_IN_SUMMARY: usize = 6;

/// The lists hold indices into the scene's, in ascending order.
pub struct Cast<'a> {
    pub scene: &'a Scene,
    pub objects: Vec<usize>,
    pub areas: Vec<usize>,
    pub roots: Vec<usize>,
}

impl<'a> Cast<'a> {
    pub fn of_all(scene: &'a Scene) -> Cast<'a> {
        let areas = (0..scene.view.picture.areas.len()).collect();
        Cast { scene, objects: scene.objects().collect(), areas, roots: telling_roots(scene) }
    }

    /// The examples, the objects of the first few roots, and the paths to them. The objects that the step
    /// before has `shown` stay too, so that the page can tell which were freed.
    pub fn of_examples(scene: &'a Scene, examples: impl Iterator<Item = usize>, shown: &[usize]) -> Cast<'a> {
        let View { picture, roots: all_roots, .. } = &scene.view;
        let mut seen = BTreeMap::<RootKind, usize>::new();
        let mut roots = BTreeSet::from_iter(telling_roots(scene).into_iter().filter(|&root| {
            *seen.entry(all_roots[root].kind).and_modify(|count| *count += 1).or_insert(1) <= ROOTS_IN_SUMMARY
        }));
        let of_roots =
            Vec::from_iter(roots.iter().filter_map(|&root| picture.object_at(all_roots[root].target)));
        let mut objects = BTreeSet::new();
        for example in examples.chain(of_roots) {
            objects.extend(holders(scene, example).take(LONGEST_PATH));
        }
        if let Some(changes) = &scene.changes {
            let was_shown =
                |&object: &usize| changes.origin[object].is_some_and(|it| shown.binary_search(&it).is_ok());
            objects.extend(scene.objects().filter(was_shown));
        }
        roots.extend(
            objects.iter().filter_map(|&object| scene.reaches.start[object]).map(|start| start.root as usize),
        );
        objects.extend(roots.iter().filter_map(|&root| picture.object_at(all_roots[root].target)));
        let areas = BTreeSet::from_iter(objects.iter().map(|&it| picture.area_index(it)));
        Cast {
            scene,
            objects: Vec::from_iter(objects),
            areas: Vec::from_iter(areas),
            roots: Vec::from_iter(roots),
        }
    }

    pub fn object(&self, object: usize, id: usize) -> Object {
        let (scene, picture) = (self.scene, &self.scene.view.picture);
        let drawn = &picture.objects[object];
        let (start, end) = (drawn.start, drawn.start + drawn.size);
        let area = picture.area_index(object);
        let mut patches =
            picture.patches.iter().filter(|patch| patch.start < end && start < patch.start + patch.size);
        Object {
            id,
            name: as_in_source(drawn.descriptor.name),
            area: position(&self.areas, area),
            offset: start - picture.areas[area].start,
            size: drawn.size,
            reach: scene.reach_of(object),
            held: self.held(object),
            marked: drawn.is_marked,
            exempt: scene.is_exempt[object],
            finalizer: scene.has_finalizer(object),
            dirty: patches
                .find_map(|patch| if let PatchKind::Dirty(unit) = patch.kind { Some(unit) } else { None }),
        }
    }

    fn held(&self, object: usize) -> Option<Held> {
        let picture = &self.scene.view.picture;
        if let Link::Field { holder, reference } = self.scene.reaches.link[object]?
            && let Ok(shown) = self.objects.binary_search(&holder)
        {
            let (name, element) =
                picture.objects[holder].descriptor.reference_at(picture.references[reference].offset);
            let field = element.map_or(name.to_owned(), |index| format!("[{index}]{name}"));
            return Some(Held::Field { holder: shown, field });
        }
        let start = self.scene.reaches.start[object]?;
        Some(Held::Root {
            root: self.roots.binary_search(&(start.root as usize)).ok()?,
            skipped: start.depth as usize,
        })
    }

    pub fn root(&self, root: usize) -> Root {
        let named = self.scene.view.roots[root].clone();
        let object = self.scene.view.picture.object_at(named.target).expect("a telling root has an object");
        let (object, holds) = (position(&self.objects, object), self.scene.reaches.held[root]);
        Root { kind: named.kind, name: named.name, place: named.place, object, holds }
    }
}

/// The roots without their repeats, and without the guesses at objects that have a better reason to stay.
fn telling_roots(scene: &Scene) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    let is_telling = |&index: &usize| {
        let root = &scene.view.roots[index];
        let Some(object) = scene.view.picture.object_at(root.target) else { return false };
        let matters = match root.kind {
            RootKind::Needed | RootKind::Queued => true,
            RootKind::Unsure => scene.reach_of(object) == Reach::Unsure,
            RootKind::Stale => scene.reach_of(object) == Reach::Stale,
        };
        matters && seen.insert((&root.name, object))
    };
    (0..scene.view.roots.len()).filter(is_telling).collect()
}

/// An object, the one that holds it, and so on. Among garbage this may go round for ever.
fn holders(scene: &Scene, object: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(object), |&object| match scene.reaches.link[object]? {
        Link::Field { holder, .. } => Some(holder),
        Link::Root(_) => None,
    })
}

/// Where an index of the scene's is in one of a cast's lists.
pub fn position(shown: &[usize], index: usize) -> usize {
    shown.binary_search(&index).expect("it is among those that are shown")
}
