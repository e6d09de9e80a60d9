//! A short queue between the mark stack and the marker, which hides the wait for memory.
//!
//! A stack hands back at once what was last pushed, so prefetching on a push gains nothing. Here an
//! object is prefetched as it joins the queue, and has arrived by the time that it reaches the front.

use crate::object::Address;
use crate::object::layout::HEADER_SIZE;
use crate::platform::prefetch;

/// About as many loads as a processor can have under way.
const LENGTH: usize = 16;

pub struct PrefetchQueue<T> {
    ring: [Option<T>; LENGTH],
    added: usize,
    taken: usize,
}

impl<T: Copy> PrefetchQueue<T> {
    #[inline]
    pub fn new() -> PrefetchQueue<T> {
        PrefetchQueue { ring: [None; LENGTH], added: 0, taken: 0 }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.added - self.taken == LENGTH
    }

    /// Adds an item whose memory starts at `address`. The queue must not be full.
    #[inline]
    pub fn add(&mut self, item: T, address: Address) {
        // The header and the first fields may lie on either side of a cache line's edge.
        prefetch(address.0);
        prefetch(address.0 + HEADER_SIZE);
        self.ring[self.added % LENGTH] = Some(item);
        self.added += 1;
    }

    #[inline]
    pub fn take(&mut self) -> Option<T> {
        let item = self.ring[self.taken % LENGTH].take()?;
        self.taken += 1;
        Some(item)
    }
}
