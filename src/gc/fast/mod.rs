//! `--gc fast`: Mini's own collector. It models nothing, and takes whatever makes programs quick.
//!
//! It is built on the [generational heap](super::generational), as `clr` is. Its aim is that no pause is much
//! longer than a *goal*, however large the heap. So all tracing is done against the clock, in a [`time_box`],
//! by a [`crew`] of threads that share one [`trace`].
//!
//! # Phases
//! - **gen0, gen1** ([`young`]): mark what the roots and the marked [`cards`] reach. Then [`evacuate`] the
//!   survivors if they are few, or else [`promote`] their regions as they are. If time runs out first, all
//!   that is young is promoted untraced, and the next background collection sorts it out.
//! - **background** ([`background`]): mark gen2 from a [`snapshot`] while the program runs, and [`sweep`] it. If
//!   that leaves too many gaps, [`defragment`] it, a few regions in each pause.
//! - **gen2** ([`full`]): one pause with no time limit, for `GC.Collect()` and for a heap that is full.
//!
//! # Invariant
//! Whatever was reachable when a background mark began gets marked, and whatever has entered gen2 since is not
//! looked at. So the mark has a fixed amount of work, which no store of the program's can add to.
//!
//! # Pacing
//! The [`nursery`] is as large as the goal allows, and each generation has a [`budget`]. A background
//! collection earns the program room as it goes on, and a thread that allocates beyond that helps it: see
//! [`pacer`].

// Each group imports only from those above it.

// Working together, against the clock.
mod crew;
mod time_box;
mod trace;

// Young collections.
mod cards;
mod evacuate;
mod mark;
mod orders;
mod promote;
mod survivors;
mod young;

// When to collect, and how quickly.
mod budget;
mod nursery;
mod pacer;

// Gen2.
mod background;
mod defragment;
mod full;
mod snapshot;
mod sweep;

mod picture;
mod policy;
#[cfg(test)]
mod tests;

use std::time::Duration;

use self::budget::Budgets;
use self::nursery::NurserySize;
use self::policy::FastPolicy;
use self::time_box::Timekeeper;
use super::generational::{self, Design, Generational, Marking, StartIndex, cache_size, parse_gen0_size};
use super::{Factory, Placement, Settings, SpecError, parse_duration};
use crate::platform;

const DESIGN: Design = Design {
    huge_pages: true,
    prefaults: true,
    start_index: StartIndex::Cards,
    marking: Marking::Snapshot,
    placement: Placement::Inline,
    largest_group: 384,
    born_young_up_to: Some(4096),
    patience_per_finalizer: Duration::from_micros(1),
    works_while_idle: true,
};

/// Stopping the threads and scanning their stacks takes a good part of the first.
const SHORTEST_GOAL: Duration = Duration::from_micros(50);
const LONGEST_GOAL: Duration = Duration::from_secs(60);
/// A pause of a millisecond or two has no work for more threads than this.
const MOST_WORKERS_BY_DEFAULT: usize = 4;
const MOST_WORKERS: usize = 64;

pub fn configure(given: &mut Settings) -> Result<Factory, SpecError> {
    let goal = given.custom("pause", "2ms", "a time from 50us to 60s", |text| {
        parse_duration(text).ok().filter(|goal| (SHORTEST_GOAL..=LONGEST_GOAL).contains(goal))
    })?;
    let fixed_gen0 =
        given.custom("gen0", "adaptive", "`adaptive` or a size from 1K to 64G", |text| match text {
            "adaptive" => Some(None),
            _ => parse_gen0_size(text).map(Some),
        })?;
    let fixed_workers =
        given.custom("workers", "cores", "`cores` or a whole number from 1 to 64", |text| match text {
            "cores" => Some(None),
            _ => text.parse().ok().filter(|count| (1..=MOST_WORKERS).contains(count)).map(Some),
        })?;
    let settings = generational::Settings::read(given)?;
    Ok(Box::new(move |context| {
        let nursery = match fixed_gen0 {
            Some(size) => NurserySize::between(size, size),
            None => NurserySize::for_cache(cache_size()),
        };
        // Counting the processors reads files, which a short script should not have to wait for.
        let workers =
            move || fixed_workers.unwrap_or(platform::processor_count().min(MOST_WORKERS_BY_DEFAULT));
        let policy = FastPolicy::new(Budgets::new(nursery, goal), Timekeeper::new(goal, Box::new(workers)));
        Ok(Generational::new(context, settings, DESIGN, Box::new(policy))?)
    }))
}
