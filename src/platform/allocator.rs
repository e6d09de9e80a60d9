//! The allocator of Mini's own data, such as syntax trees. A program's objects never come from here.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

use super::pools;
use super::system::process;

static BEFORE_EXIT: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Has `action`, which must not allocate, run before [`ExitWhenFull`] ends the process. The first one counts.
pub fn before_exit_when_full(action: impl Fn() + Send + Sync + 'static) {
    BEFORE_EXIT.get_or_init(|| Box::new(action));
}

/// The system's allocator, with the compiler's [`pools`] in front. When it is out of memory the process ends with a
/// message. Rust would abort.
pub struct ExitWhenFull {
    pub message: &'static str,
    pub status: u8,
}

impl ExitWhenFull {
    #[inline]
    fn checked(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() {
            if let Some(action) = BEFORE_EXIT.get() {
                action();
            }
            process::exit_at_once(self.message, self.status);
        }
        block
    }
}

// SAFETY: a block that `pools` owns has the class of its layout's size, and every other block is `System`'s.
unsafe impl GlobalAlloc for ExitWhenFull {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `System` asks of its caller what this method does.
        pools::allocate(layout).unwrap_or_else(|| self.checked(unsafe { System.alloc(layout) }))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(block) = pools::allocate(layout) else {
            // SAFETY: `System` asks of its caller what this method does.
            return self.checked(unsafe { System.alloc_zeroed(layout) });
        };
        // SAFETY: the block has just been allocated with this size.
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        if !pools::owns(block) {
            // SAFETY: `System` asks of its caller what this method does, and it made the block.
            return self.checked(unsafe { System.realloc(block, layout, new_size) });
        }
        if pools::is_same_class(layout.size(), new_size) {
            return block;
        }
        // SAFETY: the caller promises that the new size makes a layout. Both blocks hold the bytes that are copied.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
            pools::free(block, layout.size());
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives the block up, and it goes back to where it came from.
        unsafe {
            if pools::owns(block) { pools::free(block, layout.size()) } else { System.dealloc(block, layout) }
        }
    }
}
