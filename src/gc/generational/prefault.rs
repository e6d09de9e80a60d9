//! A thread that touches fresh regions before the program needs them.
//!
//! The first write to a page has the system find memory and zero it. For a huge page that takes a tenth of a
//! millisecond, and in a virtual machine up to several: longer than a whole pause. This thread does that on a
//! processor that has nothing else to do. It holds no lock, so nothing is lost if it falls behind.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use super::map::{HeapMap, RegionState};
use super::region::Region;
use crate::platform::{self, PAGE_SIZE};

const STACK_SIZE: usize = 256 << 10;

/// The thread ends when this is dropped.
pub struct Prefaulter {
    requests: Sender<Vec<Region>>,
}

impl Prefaulter {
    /// With no lock, it may touch a region just as that is given back to the system. Not every system bears that.
    pub const IS_POSSIBLE: bool = platform::IS_RELEASE_ATOMIC;

    /// If the system has no thread to give, requests come to nothing.
    pub fn start(map: &Arc<HeapMap>) -> Prefaulter {
        let (requests, receiver) = mpsc::channel();
        let map = Arc::clone(map);
        _ = platform::thread::spawn_beside(STACK_SIZE, move || {
            platform::thread::run_only_when_idle();
            serve(&map, &receiver);
        });
        Prefaulter { requests }
    }

    /// # Safety
    /// It [is possible](Self::IS_POSSIBLE), and the regions are committed parts of the heap that this was started for.
    pub unsafe fn request(&self, regions: Vec<Region>) {
        _ = self.requests.send(regions);
    }
}

fn serve(map: &HeapMap, requests: &Receiver<Vec<Region>>) {
    // If this thread is behind, the program has taken some of them already.
    for region in requests.iter().flatten().filter(|region| map.state(region.start()) == RegionState::Free) {
        for page in (region.start().0..region.end().0).step_by(PAGE_SIZE) {
            // SAFETY: the page is committed, by the contract of `request`, and `map` keeps it so. If it is in
            // use by now, replacing zero with zero changes nothing.
            _ = unsafe { AtomicUsize::from_ptr(page as *mut usize) }.compare_exchange(0, 0, Relaxed, Relaxed);
        }
    }
}
