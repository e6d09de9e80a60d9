//! `--gc clr`: a model of CoreCLR's collector, as .NET 10 runs it by default (Workstation, concurrent).
//!
//! It is built on the [generational heap](super::generational), which has its allocation and its barrier.
//! It has what the original has, and nothing cleverer.
//!
//! # Phases
//! One algorithm collects gen0, gen1 or gen2, each with the generations younger than itself. See [`phases`].
//! 1. **Mark** what the roots and the marked [`cards`] reach.
//! 2. **Plan** where the survivors would go, which tells how much room compacting would gain.
//! 3. If that is enough, **relocate** the references and **compact**. Otherwise **sweep**.
//!
//! A large gen2 is instead marked and swept in the [`background`].
//!
//! # Pacing
//! Each generation has a [`budget`] of bytes that may enter it before it is collected. Gen0's is half the
//! cache, and the others grow with what survived last time. Spent budgets are the usual reason to
//! [`condemn`] an older generation, but not the only one.
//!
//! # Departures from the original
//! `new` and the barrier are inline, unless `helpers=call` is set. Mark bits are in a side table. Regions
//! are 256 KB, not 4 MB. Threads poll, and are never hijacked. `docs/clr.md` lists these and the smaller ones.

mod adaptive;
mod background;
mod budget;
mod cards;
mod condemn;
mod growth;
mod phases;
mod policy;
#[cfg(test)]
mod tests;

use std::time::Duration;

use self::budget::{Budgets, Gen0};
use self::policy::ClrPolicy;
use super::generational::{self, Design, Generational, Marking, StartIndex, parse_gen0_size};
use super::{Factory, Placement, Settings, SpecError};

pub fn configure(given: &mut Settings) -> Result<Factory, SpecError> {
    let gen0 =
        given.custom("gen0", "cache", "`cache`, `adaptive` or a size from 1K to 64G", |text| match text {
            "cache" => Some(Gen0::Cache),
            "adaptive" => Some(Gen0::Adaptive),
            _ => parse_gen0_size(text).map(Gen0::Fixed),
        })?;
    let settings = generational::Settings::read(given)?;
    let placement = given.custom("helpers", "inline", "`inline` or `call`", |text| match text {
        "inline" => Some(Placement::Inline),
        "call" => Some(Placement::Helper),
        _ => None,
    })?;
    let design = Design {
        huge_pages: false,
        prefaults: false,
        start_index: StartIndex::Bricks,
        marking: Marking::IncrementalUpdate,
        placement,
        largest_group: 0,
        born_young_up_to: None,
        patience_per_finalizer: Duration::ZERO,
        works_while_idle: false,
    };
    Ok(Box::new(move |context| {
        let policy = ClrPolicy::new(Budgets::new(gen0))?;
        Ok(Generational::new(context, settings, design, Box::new(policy))?)
    }))
}
