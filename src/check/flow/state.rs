//! What is known at one point of a method, whichever path led there.

use std::rc::Rc;

use cranelift_entity::{EntityRef, entity_impl};

/// A variable, or a field of a struct variable, that either has a value or has none yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot);

#[derive(Clone, PartialEq)]
pub struct State {
    is_reachable: bool,
    /// A bit for each slot that has a value. `None` stands for all of them, which is true of a point that
    /// no path reaches. The two sides of a branch share the bits until one assigns something new.
    assigned: Option<Rc<Vec<u64>>>,
}

fn word_and_mask(slot: Slot) -> (usize, u64) {
    (slot.index() / 64, 1 << (slot.index() % 64))
}

impl State {
    pub fn start() -> Self {
        Self { is_reachable: true, assigned: Some(Rc::default()) }
    }

    pub fn unreachable() -> Self {
        Self { is_reachable: false, assigned: None }
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Moves the state elsewhere, as a jump does. Nothing reaches the point after it.
    pub fn leave(&mut self) -> State {
        std::mem::replace(self, Self::unreachable())
    }

    pub fn has(&self, slot: Slot) -> bool {
        let (word, mask) = word_and_mask(slot);
        self.assigned.as_ref().is_none_or(|words| words.get(word).is_some_and(|bits| bits & mask != 0))
    }

    pub fn insert(&mut self, slot: Slot) {
        if !self.has(slot)
            && let Some(words) = &mut self.assigned
        {
            let (word, mask) = word_and_mask(slot);
            let words = Rc::make_mut(words);
            words.resize(words.len().max(word + 1), 0);
            words[word] |= mask;
        }
    }

    pub fn insert_all(&mut self) {
        self.assigned = None;
    }

    /// The slots that have a value, in order, or `None` for all of them.
    pub fn assigned(&self) -> Option<impl Iterator<Item = Slot>> {
        let words = self.assigned.as_ref()?.iter().enumerate().filter(|&(_, &bits)| bits != 0);
        Some(
            words
                .flat_map(|(word, _)| word * 64..(word + 1) * 64)
                .map(Slot::new)
                .filter(|&slot| self.has(slot)),
        )
    }

    /// Where two paths meet, only what holds on both is known.
    pub fn join(&mut self, other: State) {
        self.is_reachable |= other.is_reachable;
        match (&mut self.assigned, other.assigned) {
            (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, &theirs) => {
                *ours = Rc::new(ours.iter().zip(theirs.iter()).map(|(a, b)| a & b).collect());
            }
            (None, theirs) => self.assigned = theirs,
            _ => {}
        }
    }

    /// Adds what other code that has also run has assigned, as a `finally` has.
    pub fn add(&mut self, other: &State) {
        match other.assigned() {
            Some(slots) => slots.for_each(|slot| self.insert(slot)),
            None => self.insert_all(),
        }
    }

    pub fn joined(mut self, other: State) -> State {
        self.join(other);
        self
    }
}
