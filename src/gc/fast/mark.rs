//! The mark phase of a young collection. It also gathers the slots that lead into what is condemned, which
//! will have to be updated if that moves.

use std::mem;

use super::cards::Condemned;
use super::time_box::TimeBox;
use super::trace::{Scope, Trace};
use crate::gc::finalization::Revive;
use crate::gc::generational::map::HeapMap;
use crate::gc::generational::pause::Pause;
use crate::object::{ObjectRef, Slot};
use crate::threads::Traced;

pub struct Mark<'a> {
    pub map: &'a HeapMap,
    pub condemned: Condemned,
    pub trace: Trace,
    /// The slots outside the condemned regions that lead into them.
    pub incoming: Vec<Slot>,
    pub time: &'a TimeBox<'a>,
}

impl Mark<'_> {
    /// The slots that it was given count as roots too.
    pub fn start_from_roots(&mut self, pause: &Pause) {
        let mut slots = mem::take(&mut self.incoming);
        pause.stopped.for_each_root(|slot, _| {
            if self.condemned.includes(self.map, slot.load_address()) {
                slots.push(slot);
            }
        });
        self.start_from(slots);
    }

    fn start_from(&mut self, mut slots: Vec<Slot>) {
        slots.retain(|slot| self.condemned.includes(self.map, slot.load_address()));
        self.trace.add(&Vec::from_iter(slots.iter().filter_map(|slot| slot.load())));
        self.incoming.append(&mut slots);
    }

    /// Returns whether it came to the end in time.
    pub fn run(&self) -> bool {
        self.trace.run(self.map, self.condemned, self.time)
    }
}

impl Traced for Mark<'_> {
    fn oldest(&self) -> u8 {
        self.condemned.oldest()
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.map.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        let address = object.address();
        (!self.condemned.includes(self.map, address) || self.map.marks.is_marked(address)).then_some(object)
    }
}

impl Revive for Mark<'_> {
    /// Weak references have been cleared by now, so it is too late to give up.
    fn revive(&mut self, slots: Vec<Slot>) {
        self.start_from(slots);
        self.time.lift_limit();
        self.run();
    }
}
