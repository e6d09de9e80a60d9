//! The allocator of Mini's own data, such as syntax trees. A program's objects never come from here.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

static BEFORE_EXIT: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Has `action`, which must not allocate, run before [`ExitWhenFull`] ends the process. The first one counts.
pub fn before_exit_when_full(action: impl Fn() + Send + Sync + 'static) {
    BEFORE_EXIT.get_or_init(|| Box::new(action));
}

/// The system's allocator, but when it is out of memory the process ends with a message. Rust would abort.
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
            // SAFETY: the pointer and the length are those of one string. Neither call allocates.
            unsafe {
                libc::write(libc::STDERR_FILENO, self.message.as_ptr().cast(), self.message.len());
                libc::_exit(self.status.into());
            }
        }
        block
    }
}

// SAFETY: every block comes from `System` and goes back to it, unchanged.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `System` asks of its caller what this method does.
        self.checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `System` asks of its caller what this method does.
        self.checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: `System` asks of its caller what this method does, and it made the block.
        self.checked(unsafe { System.realloc(block, layout, new_size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `System` asks of its caller what this method does, and it made the block.
        unsafe { System.dealloc(block, layout) }
    }
}
