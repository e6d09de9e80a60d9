//! Counting every allocation, for `mini profile`.
//!
//! A counted program is compiled so that each `new` calls the runtime, whatever the collector. The stack
//! then tells which line of the program wanted the object, and through which library method.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::ManagedThread;
use super::stack_trace::{self, Origin};
use crate::code::{AllocatesFor, SourcePosition};
use crate::events::units::milliseconds;
use crate::events::{AllocationCause, AllocationSite, ThreadId};
use crate::gc::OutOfMemory;
use crate::object::{NewObject, ObjectRef, Role, TypeDescriptor};

#[derive(Default)]
pub(super) struct Profiler {
    threads: Mutex<Vec<(ThreadId, Arc<Counts>)>>,
}

/// One thread's tallies. A shared table would add a lock of its own to the one being measured.
#[derive(Default)]
pub(super) struct Counts(Mutex<FxHashMap<Key, Tally>>);

/// A line, and the addresses of a descriptor and of a library position: quicker to hash than names.
type Key = (Option<u32>, usize, usize);

struct Tally {
    descriptor: &'static TypeDescriptor,
    /// Inside the library method that the line called.
    via: Option<&'static SourcePosition>,
    objects: usize,
    bytes: usize,
    lock_wait: Duration,
}

impl Counts {
    /// Allocates an object, and counts it.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    #[inline(never)]
    pub unsafe fn allocate(&self, thread: &ManagedThread, new: NewObject) -> Result<ObjectRef, OutOfMemory> {
        let waited_before = thread.lock_wait();
        // SAFETY: counting passes no safe point, and the rest is this function's contract.
        let object = unsafe { thread.heap().allocate(thread, new) }?;

        let (line, via) = culprit(thread);
        let descriptor = new.descriptor;
        let key = (line, ptr::from_ref(descriptor).addr(), via.map_or(0, |via| ptr::from_ref(via).addr()));
        let mut tallies = self.0.lock().expect("counting does not panic");
        let tally = tallies.entry(key).or_insert(Tally {
            descriptor,
            via,
            objects: 0,
            bytes: 0,
            lock_wait: Duration::ZERO,
        });
        tally.objects += 1;
        tally.bytes += new.size();
        tally.lock_wait += thread.lock_wait() - waited_before;
        Ok(object)
    }
}

/// The innermost line of the program on the thread's stack, and the library method that it called.
fn culprit(thread: &ManagedThread) -> (Option<u32>, Option<&'static SourcePosition>) {
    let code = &thread.runtime.world.program().expect("a running program is loaded").code;
    let origin = Origin::Stub(thread.context.exit_frame.load(Relaxed));
    let mut via = None;
    // SAFETY: this is the calling thread's own stack.
    for position in unsafe { stack_trace::positions(code, origin, thread.stack()) } {
        if !position.is_library {
            return (Some(position.line), via);
        }
        via = Some(position);
    }
    (None, via)
}

impl Profiler {
    pub fn add_thread(&self, id: ThreadId) -> Arc<Counts> {
        let counts = Arc::default();
        self.threads.lock().expect("counting does not panic").push((id, Arc::clone(&counts)));
        counts
    }

    /// Adds up the threads' tallies so far.
    pub fn sites(&self) -> Vec<AllocationSite> {
        let mut sites = BTreeMap::new();
        for (thread, counts) in self.threads.lock().expect("counting does not panic").iter() {
            for (&(line, ..), tally) in counts.0.lock().expect("counting does not panic").iter() {
                let (type_name, cause) = (tally.descriptor.name, cause_of(tally.descriptor, tally.via));
                let via = tally.via.map(|via| &*via.method);
                let site = sites.entry((line, cause, type_name, via)).or_insert_with(|| AllocationSite {
                    line,
                    cause,
                    type_name: type_name.to_owned(),
                    via: via.map(str::to_owned),
                    objects: 0,
                    bytes: 0,
                    lock_wait_ms: 0.0,
                    threads: Vec::new(),
                });
                site.objects += tally.objects;
                site.bytes += tally.bytes;
                site.lock_wait_ms += milliseconds(tally.lock_wait);
                if site.threads.last() != Some(thread) {
                    site.threads.push(*thread);
                }
            }
        }
        sites.into_values().collect()
    }
}

fn cause_of(descriptor: &TypeDescriptor, via: Option<&SourcePosition>) -> AllocationCause {
    match (via.map_or(AllocatesFor::Result, |via| via.allocates_for), descriptor.role) {
        (AllocatesFor::Enumeration, _) => AllocationCause::Enumerator,
        (AllocatesFor::Threading, _) => AllocationCause::Task,
        (_, Role::Box) => AllocationCause::Box,
        (_, Role::Closure | Role::Delegate) => AllocationCause::Closure,
        (_, Role::String) | (AllocatesFor::Text, _) => AllocationCause::String,
        (AllocatesFor::Growth, Role::Array) => AllocationCause::CollectionGrowth,
        (_, Role::Array) => AllocationCause::Array,
        _ => AllocationCause::New,
    }
}
