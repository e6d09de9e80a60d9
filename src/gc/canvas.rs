//! What a collector draws its heap on, for `mini explain`. The roots and the threads' buffers are
//! drawn for it. Drawing never calls `malloc`, so it is safe in a world stopped by signals.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Holder;
use crate::events::{Collection, Picture, PicturedRoot, Shape, Step};
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::MappedStack;
use crate::threads::{RootSource, StoppedWorld, World};

/// A picture of more shapes than this would be no use to look at.
const MOST_SHAPES: usize = 20_000;

/// The pictures of one collection.
pub struct Canvas {
    strokes: MappedStack<Stroke>,
    /// How many more strokes the current picture may have. One that runs out is the last.
    room: usize,
    /// The lowest and highest address of its areas.
    bounds: Option<(Address, Address)>,
}

#[derive(Clone, Copy)]
enum Stroke {
    Shape(Shape),
    Root { source: RootSource, slot: Address, target: Address },
    End { step: Step, is_whole: bool },
}

/// What a collector calls.
impl Canvas {
    /// `cell` is 0 unless the area is cut into cells of that many bytes.
    pub fn area(&mut self, name: &'static str, range: Range<Address>, cell: usize) {
        let (low, high) = self.bounds.unwrap_or((range.start, range.end));
        self.bounds = Some((low.min(range.start), high.max(range.end)));
        self.shape(Shape::Area { name, start: range.start.0, size: range.end - range.start, cell });
    }

    /// `room` is the size of the object's cell, or else of the object.
    pub fn object(&mut self, object: ObjectRef, room: usize, is_marked: bool) {
        if self.room == 0 {
            return;
        }
        let (descriptor, start, size) = (object.descriptor(), object.address(), object.size());
        let (identity, type_name) = (identity_of(object), descriptor.name);
        self.shape(Shape::Object { identity, type_name, start: start.0, size, room, is_marked });
        object.for_each_slot(|slot| {
            let target = slot.load_address().0;
            if target != 0 {
                let (field, element) = descriptor.reference_at(slot.address() - start);
                self.shape(Shape::Reference { field, element, target });
            }
        });
    }

    /// Draws an area of objects that lie end to end. Fillers are drawn as free space, and those at the
    /// end are left out. Returns what is left of the range.
    ///
    /// # Safety
    /// `range` holds nothing but whole objects, fillers and zeroed words.
    pub unsafe fn space(
        &mut self,
        name: &'static str,
        range: Range<Address>,
        is_marked: impl Fn(ObjectRef) -> bool,
    ) -> Range<Address> {
        let (mut next, mut used_to) = (range.start, range.start);
        while next < range.end && self.room > 0 {
            // SAFETY: by this function's contract, a word here that is not zero starts an object.
            let object = unsafe { (next.load_word() != 0).then(|| ObjectRef::at(next)) };
            let size = object.map_or(WORD, ObjectRef::size);
            if !object.is_some_and(ObjectRef::is_filler) {
                if used_to < next {
                    self.free(used_to, next - used_to);
                }
                object.into_iter().for_each(|object| self.object(object, size, is_marked(object)));
                used_to = next + size;
            }
            next += size;
        }
        self.area(name, range.start..used_to, 0);
        range.start..used_to
    }

    /// For a heap that is too large to draw.
    pub fn give_up(&mut self) {
        self.room = 0;
    }

    pub fn free(&mut self, start: Address, size: usize) {
        self.shape(Shape::Free { start: start.0, size });
    }

    pub fn dirty(&mut self, start: Address, size: usize) {
        self.shape(Shape::Dirty { start: start.0, size });
    }
}

/// What a [`super::Recorder`] calls.
impl Canvas {
    pub(super) fn new() -> io::Result<Canvas> {
        Ok(Canvas { strokes: MappedStack::new()?, room: MOST_SHAPES, bounds: None })
    }

    pub(super) fn picture(&mut self, stopped: &StoppedWorld, step: Step, draw: impl FnOnce(&mut Canvas)) {
        if self.room == 0 {
            return;
        }
        (self.room, self.bounds) = (MOST_SHAPES, None);
        draw(self);
        for thread in stopped.threads() {
            let Range { start, end } = thread.whole_buffer();
            if start < end {
                self.shape(Shape::Buffer { thread: thread.id(), start: start.0, size: end - start });
            }
        }
        let mut precise = |slot: Slot, source| self.root(source, slot.address(), slot.load_address());
        stopped.for_each_global_slot(&mut precise);
        if stopped.has_precise_stacks() {
            stopped.for_each_frame_slot(precise);
        } else {
            stopped.for_each_stack_word(|word, source| self.root(source, Address::NULL, word));
        }
        // Without its end, a picture's strokes would run into the next one's. That is harmless, and
        // happens only when memory has run out.
        _ = self.strokes.push(Stroke::End { step, is_whole: self.room > 0 });
    }

    /// Turns the strokes into pictures. This allocates, so the world must be running again.
    pub(super) fn develop(mut self, world: &World, of: &Collection) -> Vec<Picture> {
        let strokes: Vec<Stroke> = std::iter::from_fn(|| self.strokes.pop()).collect();
        let statics = world.program().map_or(Address::NULL, |program| program.statics_start);
        let (mut pictures, mut shapes, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        for stroke in strokes.into_iter().rev() {
            match stroke {
                Stroke::Shape(shape) => shapes.push(shape),
                Stroke::Root { source, slot, target } => roots.push(PicturedRoot {
                    description: Holder::Root(source).describe(world),
                    static_offset: (source == RootSource::Static).then(|| slot - statics),
                    is_guess: matches!(source, RootSource::StackWord(_)),
                    target: target.0,
                }),
                Stroke::End { step, is_whole } => pictures.push(Picture {
                    collection: of.number,
                    kind: of.kind,
                    reason: of.reason,
                    step,
                    shapes: std::mem::take(&mut shapes),
                    roots: std::mem::take(&mut roots),
                    is_whole,
                }),
            }
        }
        pictures
    }

    fn root(&mut self, source: RootSource, slot: Address, target: Address) {
        if self.bounds.is_some_and(|(low, high)| (low..high).contains(&target)) {
            self.stroke(Stroke::Root { source, slot, target });
        }
    }

    fn shape(&mut self, shape: Shape) {
        self.stroke(Stroke::Shape(shape));
    }

    fn stroke(&mut self, stroke: Stroke) {
        self.room = if self.room > 0 && self.strokes.push(stroke).is_ok() { self.room - 1 } else { 0 };
    }
}

/// An object's hash code moves with it, so it tells which object is which after any collection.
/// An object that has none yet is given the next number.
fn identity_of(object: ObjectRef) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    object.hash_code_or(|| NEXT.fetch_add(1, Relaxed))
}
