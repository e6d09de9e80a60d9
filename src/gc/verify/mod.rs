//! `--gc-verify`: a second, simple trace of the heap that trusts nothing.
//!
//! It follows every reference from the roots and checks that each leads to a real object. What
//! else must hold of a reference, such as a marked card, it asks of the collector's [`HeapView`].
//! It may run in a world stopped by signals, so it never calls `malloc`.

mod damage;
#[cfg(test)]
mod tests;
mod visited;

pub use damage::{Damage, Holder};

use std::io;

use self::visited::Visited;
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::MappedStack;
use crate::threads::{RootSource, StoppedWorld};

/// Where in a pause the verifier runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

/// What the verifier needs to know of a stopped heap. A complaint completes the sentence
/// "`Node.Next` points at a `Node`, but ...".
pub trait HeapView {
    /// The object that starts at `address`, which is word-aligned but may be anywhere. `None` if
    /// that is outside the heap or in free memory. Poison and fillers need not be told apart.
    fn object_at(&self, address: Address) -> Option<ObjectRef>;

    /// For a conservative collector: the object that `word`, found on a stack, keeps alive.
    fn object_containing(&self, _word: Address) -> Option<ObjectRef> {
        None
    }

    /// An adjective for the object, such as "old" or "young"; or none.
    fn age(&self, _object: ObjectRef) -> &'static str {
        ""
    }

    /// Checks an object that the roots reach: after marking, say, that it is marked.
    fn check_reachable(&self, _object: ObjectRef) -> Result<(), &'static str> {
        Ok(())
    }

    /// Checks a reference between two heap objects: say, that its card is marked.
    fn check_reference(
        &self,
        _holder: ObjectRef,
        _slot: Slot,
        _target: ObjectRef,
    ) -> Result<(), &'static str> {
        Ok(())
    }
}

/// The tables of a trace. They are kept between checks, which under stress come thick and fast.
pub(super) struct Scratch {
    pending: MappedStack<ObjectRef>,
    visited: Visited,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        Ok(Scratch { pending: MappedStack::new()?, visited: Visited::new()? })
    }
}

pub(super) fn check(
    stopped: &StoppedWorld,
    heap: &impl HeapView,
    moment: Moment,
    scratch: &mut Scratch,
) -> Result<(), Damage> {
    if let Some(thread) = stopped.still_running() {
        return Err(Damage::StillRunning(thread));
    }
    let Scratch { pending, visited } = scratch;
    visited.clear();
    let mut trace = Trace {
        stopped,
        heap,
        moment,
        pending,
        visited,
        is_guessing: false,
        is_reachable: true,
        damage: None,
    };

    stopped.for_each_global_slot(|slot, source| trace.root(slot.load_address(), source));
    if stopped.has_precise_stacks() {
        stopped.for_each_frame_slot(|slot, source| trace.root(slot.load_address(), source));
    }
    trace.drain();
    for object in stopped.handles().weakly_held() {
        trace.resolve(Holder::Weak, object.address());
    }
    if !stopped.has_precise_stacks() {
        trace.is_guessing = true;
        stopped.for_each_stack_word(|word, source| {
            trace.root(heap.object_containing(word).map_or(Address::NULL, ObjectRef::address), source);
        });
        trace.drain();
    }
    trace.what_finalizers_will_see();
    trace.damage.map_or(Ok(()), Err)
}

struct Trace<'a, H> {
    stopped: &'a StoppedWorld<'a>,
    heap: &'a H,
    moment: Moment,
    pending: &'a mut MappedStack<ObjectRef>,
    visited: &'a mut Visited,
    /// A stale stack word may lead to a dead object, whose references may rightly dangle.
    is_guessing: bool,
    /// Whether the roots reach what is being traced.
    is_reachable: bool,
    /// The first that was found.
    damage: Option<Damage>,
}

impl<H: HeapView> Trace<'_, H> {
    fn root(&mut self, address: Address, source: RootSource) {
        if let Some(target) = self.resolve(Holder::Root(source), address) {
            self.follow(Holder::Root(source), target, Ok(()));
        }
    }

    /// An object that is registered for finalization may be dead and unmarked, but it must be whole.
    fn what_finalizers_will_see(&mut self) {
        self.is_guessing = false;
        self.is_reachable = false;
        self.stopped.handles().for_each_registered(|object| {
            if let Some(target) = self.resolve(Holder::Finalizable, object.address()) {
                self.follow(Holder::Finalizable, target, Ok(()));
            }
        });
        self.drain();
    }

    fn drain(&mut self) {
        while let Some(object) = self.pending.pop().filter(|_| self.damage.is_none()) {
            let age = self.heap.age(object);
            object.for_each_slot(|slot| {
                let holder = Holder::Field {
                    descriptor: object.descriptor(),
                    offset: slot.address() - object.address(),
                    age,
                };
                if let Some(target) = self.resolve(holder, slot.load_address()) {
                    self.follow(holder, target, self.heap.check_reference(object, slot, target));
                }
            });
        }
    }

    /// The heap object at `address`. Anything else but null or a frozen object is damage.
    #[inline]
    fn resolve(&mut self, holder: Holder, address: Address) -> Option<ObjectRef> {
        if address.is_null() {
            return None;
        }
        let object =
            address.is_aligned(WORD).then(|| self.heap.object_at(address)).flatten().filter(has_header);
        let is_frozen =
            || self.stopped.world().program().is_some_and(|program| program.frozen.contains(&address));
        if object.is_none() && !self.is_guessing && !is_frozen() {
            self.damage.get_or_insert(Damage::Dangling { holder, moment: self.moment });
        }
        object
    }

    #[inline]
    fn follow(&mut self, holder: Holder, target: ObjectRef, mut verdict: Result<(), &'static str>) {
        match self.visited.insert(target.address()) {
            Ok(false) => {}
            Ok(true) if self.pending.push(target).is_ok() => {
                if self.is_reachable {
                    verdict = verdict.and(self.heap.check_reachable(target));
                }
            }
            _ => self.damage = Some(Damage::NoMemory),
        }
        if let Err(complaint) = verdict {
            let (target, age) = (target.descriptor(), self.heap.age(target));
            self.damage.get_or_insert(Damage::Reference { holder, target, age, complaint });
        }
    }
}

/// Whether the first word can be a descriptor: not zero, poison, a forwarding address or a filler's.
fn has_header(object: &ObjectRef) -> bool {
    // SAFETY: the collector vouches that this word is within its heap.
    let word = Address(unsafe { object.address().load_word() });
    !word.is_null() && word.is_aligned(WORD) && !object.is_filler()
}
