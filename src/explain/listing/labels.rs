//! What each labelled sequence is called, and why it is there. It all follows from the collector's
//! [`FastPaths`], so a new collector is described without a word about it here.

use crate::gc::{Allocation, Barrier, FastPaths};
use crate::jit::Purpose;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label {
    pub title: &'static str,
    /// Labels of one family share a colour.
    pub family: &'static str,
    pub why: &'static str,
}

pub const STACK_MAP: Label = Label {
    title: "stack map",
    family: "map",
    why: "The collector may run during this call. The map lists the slots of this frame that hold references, \
          so that it can update them when it moves their objects.",
};

impl Label {
    /// `None` for the code that the source line itself asks for.
    pub fn of(purpose: Purpose, paths: FastPaths) -> Option<Label> {
        let (title, family, why) = match purpose {
            Purpose::Program => return None,
            Purpose::NullCheck => {
                ("null check", "check", "Using a null reference must fault, and not touch memory.")
            }
            Purpose::BoundsCheck => (
                "bounds check",
                "check",
                "An index outside the array must fault, and not touch its neighbour.",
            ),
            Purpose::AllocationFastPath => (
                "allocation fast path",
                "allocation",
                "The thread owns a zeroed buffer, so a new object is an add, a compare and two stores: no call, \
                 no lock and no atomic instruction.",
            ),
            Purpose::AllocationSlowPath => (
                "allocation slow path",
                "allocation",
                "Runs only when the buffer is used up. It takes the heap's lock to get more room, and may collect.",
            ),
            Purpose::AllocationHelper => (
                "allocation helper",
                "allocation",
                "A small function cuts the object from the thread's own buffer, with no lock. It asks the collector \
                 for more room only when the buffer is used up.",
            ),
            Purpose::AllocationCall => (
                "allocation call",
                "allocation",
                "Compiled code leaves all of `new` to the collector. Unless that keeps free cells for each thread, \
                 its free memory is shared by all threads behind a lock.",
            ),
            Purpose::Barrier if matches!(paths.barrier(), Barrier::Cards(_)) => (
                "write barrier",
                "barrier",
                "A young collection does not trace old objects. So if this store makes an old object point at a \
                 younger one, it marks the card, for the collector to look there. Most stores leave at the first test.",
            ),
            Purpose::Barrier => (
                "write barrier",
                "barrier",
                "A partial or incremental collection does not look at a marked object again. So every store of a \
                 reference sets its page's dirty bit, with an atomic instruction because threads share the bits.",
            ),
            Purpose::Poll => (
                "poll",
                "poll",
                "Stack maps exist only at safe points, so a thread must stop by itself. Here it checks whether a \
                 collection is waiting for it.",
            ),
            Purpose::PollSlowPath => (
                "poll slow path",
                "poll",
                "Runs only when a collection is waiting. It saves the references where the stack map says, stops, \
                 and loads them again, because their objects may have moved.",
            ),
        };
        Some(Label { title, family, why })
    }
}

/// What a collector asks of compiled code, as questions and answers.
pub fn traits(paths: FastPaths) -> [(&'static str, &'static str); 4] {
    let allocation = match paths.allocation() {
        Allocation::Bump(_) => "bumps a pointer in the thread's own buffer",
        Allocation::Call => "calls the collector every time",
    };
    let barrier = match paths.barrier() {
        Barrier::None => "is a plain store",
        Barrier::DirtyPages(_) => "always marks its page dirty",
        Barrier::Cards(_) => "marks a card if old points at young",
    };
    let roots = match paths.has_safe_points() {
        true => "known from stack maps, so objects can move",
        false => "guessed from stack words, so nothing can move",
    };
    let stop =
        if paths.has_safe_points() { "by themselves, at a poll" } else { "by a signal, wherever they are" };
    [("Each new", allocation), ("Storing a reference", barrier), ("Roots are", roots), ("Threads stop", stop)]
}
