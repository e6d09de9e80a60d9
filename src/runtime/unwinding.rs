//! The two passes of exception handling: finding the `catch`, and then going there.
//!
//! The library's `Support.Raise` drives the first pass, so that filters run as ordinary calls above the frames
//! that threw, with no Rust frame in between for a collection to get past. Its outcome is a *route*: how many
//! handlers the exception has yet to enter, and which clause of the last one takes it. Each handler on the way
//! runs its `finally`, if it has one, and calls [`unwind`] again. An exception that no clause takes is reported first.
//! Its route is longer than any stack, and the program ends when the handlers run out.

use std::sync::atomic::Ordering::Relaxed;

use super::ManagedThread;
use super::ending::{Ending, FAULT_STATUS};
use super::stack_trace::{self, WalkStart};
use crate::code::{CodeTable, Filter};
use crate::platform::stack::{self, Frame, Jump};

/// What each handler adds to a route. The clause is in the bits below, and so is all that the last one gets.
const ONE_HANDLER: usize = 1 << 32;

/// The route of an exception that no clause takes.
pub const PAST_EVERY_HANDLER: usize = u32::MAX as usize * ONE_HANDLER;

/// A clause that takes the exception's type.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub route: usize,
    pub filter: Option<Filter>,
    /// The frame pointer of the method that has the clause.
    pub frame: usize,
}

impl ManagedThread {
    pub(super) fn code_table(&self) -> &'static CodeTable {
        &self.runtime.world.program().expect("a running program is loaded").code
    }

    /// The calls that the thread is in, innermost first.
    pub(super) fn calls(&self) -> impl Iterator<Item = Frame> + use<> {
        let start = WalkStart::Stub(self.context.exit_frame.load(Relaxed));
        // SAFETY: only the thread itself has its `ManagedThread`, so this is its own stack.
        unsafe { stack_trace::frames(self.code_table(), start, self.stack()) }
    }
}

/// The clauses around the thread's calls that take this type, in the order in which they are tried.
pub(super) fn candidates(thread: &ManagedThread, type_id: u32) -> impl Iterator<Item = Candidate> + use<> {
    let code = thread.code_table();
    let regions =
        thread.calls().flat_map(|call| code.regions_around(call.instruction).map(move |it| (call, it)));
    regions.zip(1..).flat_map(move |((call, region), handlers)| {
        let clauses =
            region.catches.iter().enumerate().filter(move |(_, clause)| clause.types.contains(&type_id));
        clauses.map(move |(index, clause)| Candidate {
            route: handlers * ONE_HANDLER + index,
            filter: clause.filter,
            frame: call.pointer,
        })
    })
}

/// Whether any of the thread's calls is inside the `try` of a `finally`.
pub(super) fn is_under_finally(thread: &ManagedThread) -> bool {
    let code = thread.code_table();
    thread
        .calls()
        .flat_map(|call| code.regions_around(call.instruction))
        .any(|region| region.catches.is_empty())
}

/// Leaves every frame up to the nearest handler, and enters that.
///
/// # Safety
/// Compiled code calls it through a stub that has set `exit_frame`, with an exception and the route that
/// [`candidates`] or the last handler had for it, or [`PAST_EVERY_HANDLER`].
pub unsafe extern "C" fn unwind(thread: &ManagedThread, exception: usize, route: usize) -> ! {
    let code = thread.code_table();
    let found = thread.calls().find_map(|call| Some((call, code.landing_of(call.instruction)?)));
    let Some((call, (method, landing))) = found else { thread.end(Ending::Exit(FAULT_STATUS)) };
    thread.context.route.store(route - ONE_HANDLER, Relaxed);
    thread.context.result.store(exception, Relaxed);
    let jump = Jump {
        instruction: method.addresses.start + landing.handler as usize,
        frame_pointer: call.pointer,
        stack_pointer: call.pointer - landing.frame_size as usize,
        pinned: std::ptr::from_ref(thread).addr(),
    };
    // SAFETY: the handler expects its frame as it was at the call, and no other register. Nothing in this frame
    // needs dropping, and those between are managed.
    unsafe { stack::jump(jump) }
}

/// Has the managed code that called into the runtime call the library's `Support.Fault` instead.
///
/// # Safety
/// `function` is the image's `raise_fault`. The thread came through a stub that has set `exit_frame`, and no Rust
/// frame since then has anything to drop.
pub(super) unsafe fn replace_stub(thread: &ManagedThread, function: usize, kind: usize) -> ! {
    let stub = thread.context.exit_frame.load(Relaxed);
    // SAFETY: the stub has not returned. The registers that it saved are lost, but the call never returns.
    unsafe { stack::call_instead_of(stub, function, kind, std::ptr::from_ref(thread).addr()) }
}
