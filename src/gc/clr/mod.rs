//! `--gc clr`: CoreCLR's collector, as .NET 10 runs it by default (Workstation, concurrent).
//!
//! It is precise, generational and moving. It asks the compiler for stack maps, polls and a card
//! barrier. In return it knows every reference, so it can pack the survivors together and let each
//! thread allocate by bumping a pointer.
//!
//! # Allocation
//! The heap is cut into [`regions`], each of one generation. A thread takes the [`lock`] only to
//! get its next 1-8 KB of gen0, which it zeroes after letting go. Objects of 85,000 bytes or more
//! go to the [`large`] heap, count as gen2 and never move. See [`allocate`].
//!
//! # Phases
//! The thread that finds a budget spent stops the others at safe points, and does one of these:
//! - **gen0, gen1**: [`evacuate`] what the roots and the marked [`cards`] reach into the next
//!   generation, and free the regions whole. The dead cost nothing. A generation that mostly
//!   survives is marked and swept where it is instead.
//! - **gen2**: [`mark`] everything. Then [`compact`] if gen2 is fragmented or memory is short;
//!   otherwise [`sweep`] gen2 and evacuate the rest.
//! - **background**: mark and sweep gen2 on a thread of its own, between two short pauses, while
//!   the program runs and gen0 and gen1 are collected as usual. See [`background`].
//!
//! # Invariants
//! 1. A slot that refers to a younger generation than its own lies on a marked card.
//! 2. During a background mark, a scanned object that refers to an unmarked gen2 object has been
//!    written since, and the write watch says so.
//! 3. A region of gen1 or gen2 can be walked object by object: its gaps hold fillers.
//!
//! # Pacing
//! Each generation has a [`budget`] of bytes that may enter it before it is collected. Gen0's is
//! half the cache. The others grow with what survived last time.
//!
//! # Departures from the original
//! Gen0 and gen1 are copied or marked in one pass, chosen by what survived last time; CoreCLR marks,
//! plans, and only then chooses to compact or to sweep.
//! A card is a byte that also says which generation it leads to. Regions are 256 KB, not 4 MB.
//! Threads poll, and are never hijacked. `docs/clr.md` lists these and the smaller ones.

mod adaptive;
mod allocate;
mod background;
mod budget;
mod cards;
mod collect;
mod compact;
mod condemned;
mod evacuate;
mod generation;
mod large;
mod lock;
mod map;
mod mark;
mod mark_bits;
mod no_gc;
mod pause;
mod picture;
mod regions;
mod settings;
mod space;
mod starts;
mod stress;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod verify;
mod walk;
mod watch;

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use self::collect::{Request, State};
use self::lock::SpinLock;
use self::map::{HeapMap, OLDEST};
use self::settings::Settings;
use self::space::Space;
use super::{Allocation, Cards, Collector, Factory, FastPaths, GcContext, NoGcRegionError, SpecError};
use crate::events::Reason;
use crate::object::{Address, NewObject, ObjectRef};
use crate::threads::Mutator;

pub fn configure(given: &mut super::Settings) -> Result<Factory, SpecError> {
    let settings = Settings::read(given)?;
    Ok(Box::new(move |context| Ok(Clr::new(settings, context)?)))
}

struct Clr {
    /// For handing to the background thread.
    this: Weak<Clr>,
    settings: Settings,
    context: Arc<GcContext>,
    map: Arc<HeapMap>,
    /// What allocation needs. The lock is held briefly, and never across a safe point.
    space: SpinLock<Space>,
    /// What collecting needs. Only its holder stops the world. Take it before `space`.
    state: Mutex<State>,
    /// How often each generation has been collected.
    collections: [AtomicU64; 3],
}

impl Clr {
    fn new(settings: Settings, context: Arc<GcContext>) -> io::Result<Arc<Clr>> {
        let map = Arc::new(HeapMap::new(context.max_heap, context.is_verifying())?);
        let state = State::new(settings, &map)?;
        let mut space = Space::new(&map, &context);
        state.set_allowances(&mut space, 1);
        Ok(Arc::new_cyclic(|this| Clr {
            this: this.clone(),
            settings,
            context,
            map,
            space: SpinLock::new(space),
            state: Mutex::new(state),
            collections: Default::default(),
        }))
    }
}

// SAFETY: objects move only in a stop at safe points, which updates every root and takes every buffer away.
unsafe impl Collector for Clr {
    fn fast_paths(&self) -> FastPaths {
        let map = &*self.map;
        let cards = Cards {
            heap_start: map.small.start,
            heap_size: map.large.end - map.small.start,
            generations: map.generations.biased(),
            region_shift: map.generations.shift(),
            cards: map.cards.cards.biased(),
            card_shift: map.cards.cards.shift(),
            bundles: map.cards.bundles.biased(),
            bundle_shift: map.cards.bundles.shift(),
            watching: Address::of(&map.watch.is_on),
            watch: map.watch.written.biased(),
            watch_shift: map.watch.written.shift(),
            born_young_up_to: Some(4096),
            placement: super::Placement::Inline,
        };
        let bump = super::Bump {
            large_from: large::LARGE_FROM,
            largest_group: 384,
            placement: super::Placement::Inline,
        };
        FastPaths::Precise { allocation: Allocation::Bump(bump), barrier: Some(cards) }
    }

    fn detach(&self, thread: &Mutator) {
        let mut space = self.space.lock(thread);
        space.nursery.take_back(thread.take_buffer());
    }

    fn allocate(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        self.allocate_large(thread, new)
    }

    fn refill(&self, thread: &Mutator, bytes: usize) -> bool {
        self.refill_buffer(thread, bytes)
    }

    fn collect(&self, thread: &Mutator, generation: u32, reason: Reason) {
        if self.settings.collect {
            let generation = generation.min(OLDEST.into()) as u8;
            self.collecting(thread).collect(Request::AtLeast(generation), reason);
        }
    }

    fn stress_step(&self, thread: &Mutator, step: u64) {
        if self.settings.collect {
            self.collecting(thread).stress(step);
        }
    }

    fn bytes_in_use(&self, thread: &Mutator) -> usize {
        let space = self.space.lock(thread);
        let unused = thread.buffer();
        space.object_bytes() - (unused.end - unused.start)
    }

    fn collection_count(&self, generation: u32) -> u64 {
        self.collections.get(generation as usize).map_or(0, |count| count.load(Relaxed))
    }

    fn max_generation(&self) -> u32 {
        OLDEST.into()
    }

    /// As in .NET, a frozen object is older than any generation.
    fn generation_of(&self, object: ObjectRef) -> u32 {
        self.map.generation(object.address()).map_or(i32::MAX as u32, u32::from)
    }

    fn start_no_gc_region(&self, thread: &Mutator, bytes: usize) -> Result<bool, NoGcRegionError> {
        self.collecting(thread).start_no_gc_region(bytes)
    }

    fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError> {
        self.space.lock(thread).no_gc.end()
    }
}
