//! The garbage collectors, and what they share.
//!
//! A collector implements [`Collector`] and has one line in [`COLLECTORS`]. It tells the compiler
//! what to emit with [`FastPaths`], and gets threads, roots, event recording and the verifier from
//! its [`GcContext`]. The rest of the VM talks to a [`Heap`], which wraps the collector with the
//! policies that are the same for all: running out of memory, and `--gc-stress`.

mod barrier;
mod boehm;
mod camera;
mod canvas;
mod census;
mod clr;
mod collector;
mod context;
mod dirtying;
mod fast;
mod fast_paths;
mod finalization;
mod flag_lock;
mod generational;
#[cfg(test)]
mod harness;
mod heap;
mod mark_stack;
#[cfg(test)]
mod model;
mod picture;
mod prefetch_queue;
mod recorder;
mod semispace;
mod settings;
mod spec;
mod stress;
#[cfg(test)]
mod tests;
mod verify;

pub use camera::{Camera, PICTURES_PER_PAUSE, Stage, Step};
pub use canvas::Canvas;
pub use census::{Census, Footprint, Guesses, Marks, Waste};
pub use collector::{Collector, Latency, NoGcRegionError};
pub use context::{DamageHandler, GcContext};
pub use fast_paths::{Allocation, Barrier, Bump, Cards, DirtyPages, FastPaths, Placement, WhileMarking};
pub use heap::{Heap, HeapOptions, OutOfMemory, SetupError};
pub use picture::{Area, PatchKind, Picture};
#[cfg(test)]
pub use picture::{DrawnObject, DrawnReference};
pub use recorder::Recorder;
pub use settings::{Settings, SpecError, format_size, parse_duration, parse_size};
pub use spec::{CollectorEntry, CollectorSpec, Factory};
pub use verify::{Damage, HeapView, Moment};

/// Every collector that `--gc` can name.
pub const COLLECTORS: &[CollectorEntry] = &[
    CollectorEntry {
        name: "boehm",
        configure: boehm::configure,
        tiny: |bytes| format!("min-trigger={},slice=1s", format_size(bytes)),
        about: "a model of the collector in Unity's IL2CPP",
    },
    CollectorEntry {
        name: "clr",
        configure: clr::configure,
        tiny: generational::tiny_settings,
        about: "a model of the collector in .NET's CoreCLR",
    },
    CollectorEntry {
        name: "fast",
        configure: fast::configure,
        tiny: generational::tiny_settings,
        about: "Mini's own collector, which models no runtime",
    },
    CollectorEntry {
        name: "semispace",
        configure: semispace::configure,
        tiny: |bytes| format!("space={}", format_size(bytes)),
        about: "the textbook copying collector",
    },
];
