//! Counting what each line does, for `mini profile`.
//!
//! A counted program is compiled so that each `new` and each store of a reference calls the runtime, whatever
//! the collector. The stack then tells which line of the program it was, and through which library method.
//! Objects, bytes and stores are exact. The [`callers`] and the objects' [`survival`] are sampled.
//! If the program has frames, only those after the warm-up are counted, and [`per_frame`] adds each one up.

mod callers;
mod dice;
mod per_frame;
mod survival;

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use self::callers::Callers;
use self::dice::Dice;
use self::per_frame::{PerFrame, Share};
use self::survival::{Followed, Picker};
use super::stack_trace::{self, WalkStart};
use crate::code::{AllocatesFor, CodeTable, SourcePosition};
use crate::events::frames::FramePlan;
use crate::events::units::milliseconds;
use crate::events::{
    AllocationCause, AllocationSite, Amount, Location, Sites, StoreSite, Survival, ThreadId,
};
use crate::gc::{Heap, OutOfMemory};
use crate::object::{Address, NewObject, ObjectRef, Role, TypeDescriptor};
use crate::threads::Mutator;

pub(super) struct Profiler {
    threads: Mutex<Vec<(ThreadId, Arc<Counts>)>>,
    followed: Arc<Followed<Key>>,
    /// `None` if the program has no frames.
    per_frame: Option<Arc<PerFrame>>,
}

/// One thread's tallies. A shared table would add a lock of its own to the one being measured.
pub(super) struct Counts {
    tallies: Mutex<Tallies>,
    followed: Arc<Followed<Key>>,
    per_frame: Option<Arc<PerFrame>>,
    share_of_frame: Share,
}

#[derive(Default)]
struct Tallies {
    allocations: FxHashMap<Key, Tally>,
    stores: FxHashMap<Option<Line>, StoreSite>,
    outside_frames: Amount,
    picker: Picker,
    dice: Dice,
}

/// A file of the program, and a line in it.
type Line = (&'static str, u32);

/// A line, and the addresses of a descriptor and of a library position: quicker to hash than names.
type Key = (Option<Line>, usize, usize);

struct Tally {
    descriptor: &'static TypeDescriptor,
    /// Inside the library method that the line called.
    via: Option<&'static SourcePosition>,
    objects: usize,
    bytes: usize,
    large_bytes: usize,
    lock_wait: Duration,
    callers: Callers,
}

impl Counts {
    /// Allocates an object, and counts it.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    #[inline(never)]
    pub unsafe fn allocate(
        &self,
        heap: &'static Heap,
        thread: &Mutator,
        new: NewObject,
    ) -> Result<ObjectRef, OutOfMemory> {
        self.followed.prepare(heap, thread)?;
        let waited_before = thread.lock_wait();
        // SAFETY: counting has no safe point, and the rest is this function's contract.
        let object = unsafe { heap.allocate(thread, new) }?;
        if is_for_engine(heap, thread) {
            return Ok(object);
        }
        let size = new.size();
        if self.is_outside_frames() {
            self.tallies.lock().outside_frames += Amount::one(size);
            return Ok(object);
        }

        let (line, via) = culprit(heap, thread);
        let line = caller_of_iterator(heap, thread, new.descriptor).or(line);
        if let Some(per_frame) = &self.per_frame {
            per_frame.count(&self.share_of_frame, line, size);
        }
        let descriptor = new.descriptor;
        let key = (line, ptr::from_ref(descriptor).addr(), via.map_or(0, |via| ptr::from_ref(via).addr()));
        let Tallies { allocations, picker, dice, .. } = &mut *self.tallies.lock();
        let tally = allocations.entry(key).or_insert_with(|| Tally {
            descriptor,
            via,
            objects: 0,
            bytes: 0,
            large_bytes: 0,
            lock_wait: Duration::ZERO,
            callers: Callers::default(),
        });
        tally.objects += 1;
        tally.bytes += size;
        if heap.is_large(size) {
            tally.large_bytes += size;
        }
        tally.lock_wait += thread.lock_wait() - waited_before;
        tally.callers.count(size, dice, stack_of(heap, thread));
        if let weight @ 1.. = picker.weigh(size, dice) {
            self.followed.follow(heap, thread, object, key, weight);
        }
        Ok(object)
    }

    /// Counts a store if its barrier, which is still to run, will dirty old memory.
    ///
    /// # Safety
    /// As for [`crate::gc::Heap::bytes_to_dirty`].
    #[inline]
    pub unsafe fn count_store(
        &self,
        heap: &'static Heap,
        thread: &Mutator,
        written: Range<Address>,
        target: Option<Address>,
    ) {
        // SAFETY: by this function's contract.
        let bytes = unsafe { heap.bytes_to_dirty(thread, written, target) };
        if bytes > 0 && !self.is_outside_frames() && !is_for_engine(heap, thread) {
            let (line, _) = culprit(heap, thread);
            let mut tallies = self.tallies.lock();
            let site = tallies.stores.entry(line).or_default();
            site.stores += 1;
            site.dirtied_bytes += bytes;
        }
    }

    fn is_outside_frames(&self) -> bool {
        self.per_frame.as_ref().is_some_and(|per_frame| !per_frame.is_in_frame())
    }
}

fn code_of(heap: &Heap) -> &CodeTable {
    &heap.context().world.program().expect("a running program is loaded").code
}

/// The calling thread's frames, innermost first.
fn stack_of(heap: &'static Heap, thread: &Mutator) -> impl Iterator<Item = &'static SourcePosition> + use<> {
    let start = WalkStart::Stub(thread.context.exit_frame.load(Relaxed));
    // SAFETY: this is the calling thread's own stack.
    unsafe { stack_trace::positions(code_of(heap), start, thread.stack()) }
}

/// Whether the thread is at the engine's book-keeping, which in Unity is not on the managed heap.
fn is_for_engine(heap: &'static Heap, thread: &Mutator) -> bool {
    let mut in_library = stack_of(heap, thread).take_while(|position| position.is_library);
    in_library.any(|position| position.allocates_for == AllocatesFor::Engine)
}

/// The innermost line of the program on the thread's stack, and the library method that it called.
fn culprit(heap: &'static Heap, thread: &Mutator) -> (Option<Line>, Option<&'static SourcePosition>) {
    let mut via = None;
    for position in stack_of(heap, thread) {
        if !position.is_library {
            return (Some((&position.file, position.line)), via);
        }
        via = Some(position);
    }
    (None, via)
}

/// A method with `yield` does nothing but make its iterator, so that is charged to the line that called the method.
fn caller_of_iterator(heap: &'static Heap, thread: &Mutator, made: &TypeDescriptor) -> Option<Line> {
    if made.role != Role::Class || !is_iterator(made) {
        return None;
    }
    let caller = stack_of(heap, thread).take_while(|position| !position.is_library).nth(1)?;
    Some((&caller.file, caller.line))
}

impl Profiler {
    pub fn new(frames: &FramePlan) -> Profiler {
        let per_frame = frames.method.is_some().then(|| Arc::new(PerFrame::new(frames.budget)));
        Profiler { threads: Mutex::default(), followed: Arc::default(), per_frame }
    }

    /// For a frame that is to be measured.
    pub fn begin_frame(&self, number: usize) {
        self.per_frame.iter().for_each(|per_frame| per_frame.begin(number));
    }

    pub fn end_frame(&self) {
        self.per_frame.iter().for_each(|per_frame| per_frame.end());
    }

    pub fn add_thread(&self, id: ThreadId) -> Arc<Counts> {
        let counts = Arc::new(Counts {
            tallies: Mutex::default(),
            followed: Arc::clone(&self.followed),
            per_frame: self.per_frame.clone(),
            share_of_frame: Share::default(),
        });
        self.threads.lock().push((id, Arc::clone(&counts)));
        counts
    }

    /// Adds up the threads' tallies so far.
    pub fn sites(&self, heap: &Heap) -> Sites {
        let mut survival = self.followed.by_site(heap);
        let mut allocations = BTreeMap::new();
        let mut stores = BTreeMap::<_, StoreSite>::new();
        let mut outside_frames = Amount::default();
        for &(thread, ref counts) in self.threads.lock().iter() {
            let tallies = counts.tallies.lock();
            outside_frames += tallies.outside_frames;
            for (key, tally) in &tallies.allocations {
                let blank = blank_site(key.0, tally, code_of(heap));
                let name =
                    (key.0, blank.cause, tally.descriptor.name, blank.via.clone(), blank.captures.clone());
                // Survival is of all threads together, so the first of them brings it.
                add(
                    allocations.entry(name).or_insert(blank),
                    thread,
                    tally,
                    survival.remove(key).unwrap_or_default(),
                );
            }
            for (&line, counted) in &tallies.stores {
                let site = stores.entry(line).or_default();
                site.location = line.map(location_of);
                site.stores += counted.stores;
                site.dirtied_bytes += counted.dirtied_bytes;
                site.threads.push(thread);
            }
        }
        for site in allocations.values_mut() {
            callers::merge(&mut site.callers);
            // An estimate may overshoot what is known exactly.
            let Survival { survived_bytes, kept_bytes, accumulated_bytes } = &mut site.survival;
            for estimate in [survived_bytes, kept_bytes, accumulated_bytes] {
                *estimate = site.bytes.min(*estimate);
            }
        }
        Sites {
            allocations: allocations.into_values().collect(),
            stores: stores.into_values().collect(),
            frames: self.per_frame.as_ref().map(|per_frame| per_frame.finish(outside_frames)),
        }
    }
}

fn location_of((file, line): Line) -> Location {
    Location::new(file, line)
}

fn blank_site(line: Option<Line>, tally: &Tally, code: &CodeTable) -> AllocationSite {
    AllocationSite {
        location: line.map(location_of),
        cause: cause_of(tally.descriptor, tally.via),
        type_name: tally.descriptor.name.to_owned(),
        via: tally.via.filter(|via| !via.is_internal).map(|via| via.method.to_string()),
        is_delegate: tally.descriptor.role == Role::Delegate,
        captures: code.captures_of(tally.descriptor.id).to_vec(),
        objects: 0,
        bytes: 0,
        large_bytes: 0,
        survival: Survival::default(),
        lock_wait_ms: 0.0,
        threads: Vec::new(),
        callers: Vec::new(),
    }
}

fn add(site: &mut AllocationSite, thread: ThreadId, tally: &Tally, survival: Survival) {
    site.objects += tally.objects;
    site.bytes += tally.bytes;
    site.large_bytes += tally.large_bytes;
    site.lock_wait_ms += milliseconds(tally.lock_wait);
    site.callers.extend(tally.callers.paths());
    if site.threads.last() != Some(&thread) {
        site.threads.push(thread);
    }
    site.survival.survived_bytes += survival.survived_bytes;
    site.survival.kept_bytes += survival.kept_bytes;
    site.survival.accumulated_bytes += survival.accumulated_bytes;
}

fn cause_of(descriptor: &TypeDescriptor, via: Option<&SourcePosition>) -> AllocationCause {
    match (via.map_or(AllocatesFor::Result, |via| via.allocates_for), descriptor.role) {
        (AllocatesFor::Enumeration, _) => AllocationCause::Enumerator,
        (AllocatesFor::Threading, _) => AllocationCause::Task,
        (_, Role::Class) if is_iterator(descriptor) => AllocationCause::Enumerator,
        (_, Role::Box) => AllocationCause::Box,
        (_, Role::Closure | Role::Delegate) => AllocationCause::Closure,
        (_, Role::String) | (AllocatesFor::Text, _) => AllocationCause::String,
        (AllocatesFor::Growth, Role::Array) => AllocationCause::CollectionGrowth,
        (_, Role::Array) => AllocationCause::Array,
        _ => AllocationCause::New,
    }
}

/// As in .NET, the class of a method with `yield` is nested, and has a name that no program could write.
fn is_iterator(descriptor: &TypeDescriptor) -> bool {
    descriptor.name.contains("+<")
}
