//! One step of a collection, with all that can be worked out from its picture and from the step before.

use super::changes::Changes;
use super::reach::{Reach, Reaches};
use crate::gc::{Canvas, Picture, Stage, Step};
use crate::snapshot::{Call, NamedRoot, NamedRoots, RootCopy, RootKind};
use crate::threads::ProgramLayout;

/// What a pause leaves of one step.
pub struct Exposure {
    pub step: &'static Step,
    pub canvas: Canvas,
    pub roots: RootCopy,
}

/// The same as plain data.
pub struct View {
    pub step: &'static Step,
    pub picture: Picture,
    pub roots: Vec<NamedRoot>,
    /// The program's own calls on the collecting thread, innermost first.
    pub calls: Vec<Call>,
}

impl Exposure {
    /// `None` if there was no memory to draw it all.
    pub fn develop(self, program: &ProgramLayout) -> Option<View> {
        let picture = self.canvas.into_picture()?;
        let start_of = |address| picture.object_at(address).map(|object| picture.objects[object].start);
        let NamedRoots { roots, calls } = NamedRoots::of(self.roots, program, &start_of);
        Some(View { step: self.step, picture, roots, calls })
    }
}

pub struct Scene {
    pub view: View,
    /// By object: whether the collection takes it for alive, for its generation or for an earlier mark.
    pub is_exempt: Vec<bool>,
    pub reaches: Reaches,
    /// `None` at the first step of a collection.
    pub changes: Option<Changes>,
}

impl Scene {
    /// `before` is the step before, if that is of the same collection.
    pub fn new(mut view: View, before: Option<&Scene>) -> Scene {
        if let Some(before) = before.filter(|_| view.step.stage == Stage::Ended) {
            // What kept an object is the stale words that the mark saw, whatever the stack holds by now.
            let is_stale = |root: &NamedRoot| root.kind == RootKind::Stale;
            view.roots.retain(|root| !is_stale(root));
            view.roots.extend(before.view.roots.iter().filter(|root| is_stale(root)).cloned());
        }
        let picture = &view.picture;
        let changes = before.map(|before| Changes::between(&before.view.picture, picture));
        let is_exempt: Vec<_> = match before.zip(changes.as_ref()) {
            // An object that has just been promoted was judged, though its new generation was not.
            Some((before, changes)) => {
                changes.origin.iter().map(|origin| origin.is_some_and(|it| before.is_exempt[it])).collect()
            }
            None => {
                let objects = picture.objects.iter().enumerate();
                objects.map(|(index, it)| it.is_marked || picture.area_of(index).is_exempt).collect()
            }
        };
        let reaches = Reaches::of(picture, &view.roots, &is_exempt);
        Scene { view, is_exempt, reaches, changes }
    }

    pub fn objects(&self) -> std::ops::Range<usize> {
        0..self.view.picture.objects.len()
    }

    pub fn reach_of(&self, object: usize) -> Reach {
        self.reaches.reach[object]
    }

    pub fn is_marked(&self, object: usize) -> bool {
        self.view.picture.objects[object].is_marked
    }

    pub fn has_finalizer(&self, object: usize) -> bool {
        let picture = &self.view.picture;
        picture.finalizable.binary_search(&picture.objects[object].start).is_ok()
    }
}
