//! A region: the unit in which memory goes to a generation. It holds small objects, and none straddles two.

use std::ops::Range;

use crate::object::Address;

pub const REGION_SIZE: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(Address);

impl Region {
    #[inline]
    pub fn containing(address: Address) -> Region {
        Region(address.align_down(REGION_SIZE))
    }

    #[inline]
    pub fn start(self) -> Address {
        self.0
    }

    #[inline]
    pub fn end(self) -> Address {
        self.0 + REGION_SIZE
    }

    #[inline]
    pub fn range(self) -> Range<Address> {
        self.start()..self.end()
    }
}

/// A region, and where the part ends that has been written.
#[derive(Clone, Copy)]
pub struct UsedRegion {
    pub region: Region,
    pub used_to: Address,
}

impl UsedRegion {
    pub fn whole(region: Region) -> UsedRegion {
        UsedRegion { region, used_to: region.end() }
    }
}
