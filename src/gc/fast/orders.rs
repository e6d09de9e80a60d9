//! What a young collection is told to do, and what it reports.

use std::time::Duration;

use crate::gc::generational::generation::Generation;
use crate::gc::generational::policy::Fate;
use crate::gc::generational::region::Region;
use crate::gc::generational::survival::YoungWork;
use crate::object::Slot;

/// What to collect, and how.
#[derive(Default)]
pub struct Orders {
    /// 0 or 1.
    pub oldest: u8,
    /// A part of gen2 to collect too. Then `oldest` is 1.
    pub batch: Option<Batch>,
    /// Whether gen0's survivors skip gen1, which is then empty or condemned.
    pub tenures: bool,
    /// The survivors of a gen0 collection stay in gen0 if they and their cards have no more bytes than this.
    pub few: Option<usize>,
    /// Whether batches are waiting, whose references the cards must go on finding.
    pub has_batches: bool,
    /// What to do with the survivors, if that is not left to the collection.
    pub fate: Option<Fate>,
}

/// Some regions of gen2 that have a rank of their own, and all the slots of higher ranks that may lead into them.
#[derive(Default)]
pub struct Batch {
    pub rank: u8,
    /// Gen2 counts their bytes too, but does not list the regions.
    pub contents: Generation,
    pub incoming: Vec<Slot>,
}

/// What a young collection did.
#[derive(Default)]
pub struct Outcome {
    /// If it was untraced, all counts as having survived.
    pub work: YoungWork,
    pub is_untraced: bool,
    /// Whether it would have traced or copied, had there been the time.
    pub was_rushed: bool,
    pub has_promoted: bool,
    pub card_time: Duration,
    /// The regions that have joined gen2 as they were, and their free bytes.
    pub joined_gen2: Vec<Region>,
    pub gaps_into_gen2: usize,
    /// The slots on the cards whose targets are in a batch that a later pause will condemn.
    pub into_batches: Vec<Slot>,
}
