//! Memory outside the managed heap, for `NativeArray`. No block is ever freed, so compiled code may keep its
//! address for good. `library/unity/jobs/native_block.mini` uses each one again and again.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::table::natives;
use crate::platform::Reservation;

/// From this size, a block has pages of its own, which can go back to the system while it is not in use.
const LARGE: usize = 1 << 20;

/// By their addresses.
static LARGE_BLOCKS: Mutex<BTreeMap<usize, Reservation>> = Mutex::new(BTreeMap::new());

natives! {
    NewBlock(thread: Blocking, bytes: u64) -> u64 = thread.in_native_mode(|| new_block(bytes as usize).unwrap_or(0)) as u64;
    ReleasePages(thread: Blocking, address: u64) -> bool = thread.in_native_mode(|| release_pages(address as usize));
}

/// The address of `bytes` zeros.
fn new_block(bytes: usize) -> Option<usize> {
    if bytes < LARGE {
        let words = vec![0_u64; bytes.div_ceil(size_of::<u64>())];
        return Some(words.leak().as_mut_ptr().expose_provenance());
    }
    let pages = Reservation::committed(bytes).ok()?;
    let address = pages.start();
    LARGE_BLOCKS.lock().insert(address, pages);
    Some(address)
}

/// Makes a large block read as zero. False if the block is a small one.
fn release_pages(address: usize) -> bool {
    let blocks = LARGE_BLOCKS.lock();
    let Some(pages) = blocks.get(&address) else { return false };
    // SAFETY: Rust never reads a block, and to compiled code it holds plain values, of which zero is one.
    unsafe { pages.release(address..address + pages.size()) };
    true
}
