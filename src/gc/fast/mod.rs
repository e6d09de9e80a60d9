//! `--gc fast`: Mini's own collector. It models nothing, and takes whatever makes programs quick.
//!
//! It is built on the [generational heap](super::generational), as `clr` is, and differs in these ways:
//! - Gen0 and gen1 are collected in one pass, which copies each survivor as it is found. See [`evacuate`].
//! - The nursery sizes itself, to stay in the cache or to give objects time to die. See [`budget`].
//! - A card says which generation it leads to, and has its own record of where objects start. Cards are
//!   scanned in batches, with prefetching. See [`condemned`].
//! - The heap asks for 2 MB pages.
//! - Neighbouring `new`s share one limit check, and a store into a new object has no barrier.
//! - A thread that outruns the finalizer thread waits a little for it, before it collects.
//!
//! # Phases
//! - **gen0, gen1**: evacuate what the roots and the marked cards reach into the next generation, and free
//!   the regions whole. A generation that mostly survives is marked and swept where it is instead.
//! - **gen2**: mark everything. Then compact if gen2 is fragmented or memory is short; otherwise sweep gen2
//!   and evacuate the rest. See [`policy`].

mod budget;
mod condemned;
mod evacuate;
mod policy;
#[cfg(test)]
mod tests;

use std::time::Duration;

use self::policy::FastPolicy;
use super::generational::adaptive::{Adaptive, cache_size};
use super::generational::{self, Design, Generational, StartIndex, parse_gen0_size};
use super::{Factory, Placement, Settings, SpecError};

const DESIGN: Design = Design {
    huge_pages: true,
    start_index: StartIndex::Cards,
    watch_unit: 1 << 10,
    prefetches_neighbours: true,
    placement: Placement::Inline,
    largest_group: 384,
    born_young_up_to: Some(4096),
    patience_per_finalizer: Duration::from_micros(1),
};

pub fn configure(given: &mut Settings) -> Result<Factory, SpecError> {
    let fixed_gen0 =
        given.custom("gen0", "adaptive", "`adaptive` or a size from 1K to 64G", |text| match text {
            "adaptive" => Some(None),
            _ => parse_gen0_size(text).map(Some),
        })?;
    let settings = generational::Settings::read(given)?;
    Ok(Box::new(move |context| {
        let nursery = match fixed_gen0 {
            Some(size) => Adaptive::between(size, size),
            None => Adaptive::new(cache_size()),
        };
        Ok(Generational::new(context, settings, DESIGN, Box::new(FastPolicy::new(nursery)))?)
    }))
}
