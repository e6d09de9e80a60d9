//! Quick memory for the compiler, which makes and drops millions of small lists.
//!
//! This is a *segregated free list* allocator. Each size is rounded up to a *class*, and a freed block waits in
//! its class's list for the next request. New blocks are cut from one stretch of huge pages, so that a start does
//! not spend its time in page faults. Nothing is ever given back to the system. So only a thread inside
//! [`with_pool`] is served, and all others use `malloc`.

use std::alloc::Layout;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::memory::{HUGE_PAGE_SIZE, Reservation};
use super::rations::is_memory_rationed;

/// The alignment of every block, and the step between the small classes.
const GRAIN: usize = 16;
/// Above this size, each class is twice the last.
const SMALL: usize = 256;
const LARGEST: usize = 128 << 10;
const CLASSES: usize = class_of(LARGEST) + 1;
/// How much a pool takes from the stretch at a time.
const CHUNK: usize = 4 * LARGEST;
const STRETCH_SIZE: usize = 4 << 30;
/// Windows counts committed memory against its limit, used or not.
const COMMIT_STEP: usize = 32 << 20;

/// Set by the first [`with_pool`]. It holds nothing if the system would not give the addresses.
static STRETCH: OnceLock<Option<Reservation>> = OnceLock::new();
static BYTES_TAKEN: AtomicUsize = AtomicUsize::new(0);
static BYTES_COMMITTED: AtomicUsize = AtomicUsize::new(0);
/// The pools that no thread is using, with the blocks that were freed into them.
static SPARE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: Cell<*mut Pool> = const { Cell::new(ptr::null_mut()) };
}

#[derive(Default)]
struct Pool {
    /// For each class, the address of a free block, whose first word is the address of the next. Zero ends a list.
    free: [usize; CLASSES],
    /// What is left of the pool's chunk.
    unused: Range<usize>,
}

/// Runs `work` with a pool for its small allocations. They may outlive it, and any thread may free them.
pub fn with_pool<T>(work: impl FnOnce() -> T) -> T {
    /// Puts back what was there before, on a panic too.
    struct Restore(*mut Pool);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    if STRETCH.get_or_init(reserve_stretch).is_none() {
        return work();
    }
    let spare = || SPARE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut pool = spare().pop().unwrap_or_default();
    let restore = Restore(CURRENT.replace(&raw mut pool));
    let result = work();
    drop(restore);
    spare().push(pool);
    result
}

fn reserve_stretch() -> Option<Reservation> {
    if is_memory_rationed() {
        return None;
    }
    let stretch = Reservation::aligned(STRETCH_SIZE, HUGE_PAGE_SIZE).ok()?;
    stretch.prefer_huge_pages(stretch.start()..stretch.start() + STRETCH_SIZE);
    Some(stretch)
}

/// Null if the thread has none.
#[inline]
fn current_pool() -> *mut Pool {
    // `get` would do, but only `try_with` is sure to be inlined.
    CURRENT.try_with(Cell::get).unwrap_or_default()
}

/// `None` if the thread has no pool, or the pool has nothing that fits.
#[inline]
pub(super) fn allocate(layout: Layout) -> Option<*mut u8> {
    if layout.size() > LARGEST || layout.align() > GRAIN {
        return None;
    }
    // SAFETY: `with_pool` lends the pool to this thread, and nothing here allocates while it is borrowed.
    let pool = unsafe { current_pool().as_mut() }?;
    let class = class_of(layout.size());
    let block = pool.free[class];
    if block == 0 {
        return pool.cut(size_of_class(class));
    }
    // SAFETY: `free` wrote the link, and the block has had no owner since.
    pool.free[class] = unsafe { (block as *const usize).read() };
    Some(block as *mut u8)
}

/// Whether a block came from [`allocate`].
#[inline]
pub(super) fn owns(block: *mut u8) -> bool {
    matches!(STRETCH.get(), Some(Some(stretch)) if block.addr().wrapping_sub(stretch.start()) < STRETCH_SIZE)
}

/// Whether a block of the first size is also one of the second.
#[inline]
pub(super) fn is_same_class(size: usize, other: usize) -> bool {
    class_of(size) == class_of(other)
}

/// A block that is freed outside [`with_pool`] is not used again.
///
/// # Safety
/// The block came from [`allocate`], for a size of this class, and nothing uses it any more.
#[inline]
pub(super) unsafe fn free(block: *mut u8, size: usize) {
    // SAFETY: as in `allocate`.
    let Some(pool) = (unsafe { current_pool().as_mut() }) else { return };
    let list = &mut pool.free[class_of(size)];
    // SAFETY: the block is ours again, and has room and alignment for a word.
    unsafe { block.cast::<usize>().write(*list) };
    *list = block.expose_provenance();
}

impl Pool {
    fn cut(&mut self, size: usize) -> Option<*mut u8> {
        if self.unused.len() < size {
            self.unused = take_chunk()?;
        }
        let block = self.unused.start;
        self.unused.start += size;
        Some(block as *mut u8)
    }
}

#[cold]
fn take_chunk() -> Option<Range<usize>> {
    let end = BYTES_TAKEN.fetch_add(CHUNK, Relaxed) + CHUNK;
    let stretch = STRETCH.get()?.as_ref().filter(|_| end <= STRETCH_SIZE)?;
    let committed = BYTES_COMMITTED.load(Acquire);
    if end > committed {
        // Two threads may both do this, which does no harm.
        let wanted = end.next_multiple_of(COMMIT_STEP);
        stretch.commit(stretch.start() + committed..stretch.start() + wanted).ok()?;
        BYTES_COMMITTED.fetch_max(wanted, Release);
    }
    Some(stretch.start() + end - CHUNK..stretch.start() + end)
}

#[inline]
const fn class_of(size: usize) -> usize {
    if size <= SMALL {
        size.div_ceil(GRAIN)
    } else {
        let doublings = (size - 1).ilog2() + 1 - SMALL.ilog2();
        SMALL / GRAIN + doublings as usize
    }
}

fn size_of_class(class: usize) -> usize {
    match class.checked_sub(SMALL / GRAIN) {
        Some(doublings) => SMALL << doublings,
        None => class * GRAIN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_the_smallest_class_that_holds_it() {
        for size in 1..=LARGEST {
            let class = class_of(size);
            assert!(size_of_class(class - 1) < size && size <= size_of_class(class), "{size}");
        }
    }

    #[test]
    fn only_a_thread_with_a_pool_is_served_and_a_freed_block_comes_back() {
        let layout = Layout::new::<[u64; 5]>();
        assert_eq!(allocate(layout), None);
        with_pool(|| {
            let block = allocate(layout).unwrap();
            assert!(owns(block) && block.addr().is_multiple_of(GRAIN));
            // SAFETY: it has just been allocated with this size.
            unsafe { free(block, layout.size()) };
            assert_eq!(allocate(layout), Some(block));
            assert_eq!(allocate(Layout::new::<[u8; LARGEST + 1]>()), None);
        });
    }

    #[test]
    fn a_list_keeps_its_items_as_it_grows_out_of_the_pool() {
        let mut items = with_pool(|| Vec::from_iter((0..1000u32).filter(|item| item % 2 == 0)));
        items.extend((1000..100_000).step_by(2));
        assert!(items.into_iter().eq((0..100_000).step_by(2)));
    }
}
