//! Snapshots of the heap, for `mini heap`: what is alive, what holds it, and which line made it.
//!
//! The [`Observer`] follows a run, and takes a snapshot whenever its [`Schedule`] says. The heap is studied
//! where it lies, with the world stopped, and only a small [`Snapshot`] of the findings is kept:
//!
//! 1. [`roots`] lists and names the precise roots, and after them the stack words that a conservative
//!    collector guessed from.
//! 2. [`graph`] numbers the objects depth first. What the precise roots reach is *live*. The rest of what the
//!    collector kept is *falsely retained*.
//! 3. [`dominators`] finds for each object the nearest one without which it would be garbage.
//! 4. [`sites`] adds the objects up by type and line, [`holders`] by dominator, and [`paths`] says how a root
//!    leads to one. [`study`] puts these together.
//! 5. [`devtools`] writes out every object, if that is asked for.
//!
//! Each table has 4 to 12 bytes for an object, and is dropped as soon as it has served.
//!
//! [`stacks`] reads the frames for step 1. With it, [`root_copy`] and [`root_names`] serve `mini explain` too.

mod devtools;
mod dominators;
mod graph;
mod holders;
mod observer;
mod paths;
mod record;
mod root_copy;
mod root_names;
mod roots;
mod schedule;
mod sites;
mod stacks;
mod stamp;
mod study;

pub use observer::{Observer, Outcome, Request};
pub use record::{Entry, FalseRoot, Holder, Place, Progress, Site, Snapshot, Trigger};
pub use root_copy::RootCopy;
pub use root_names::{NamedRoot, NamedRoots, RootKind};
pub use schedule::Schedule;
pub use stacks::Call;
