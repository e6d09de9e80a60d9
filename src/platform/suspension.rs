//! Stopping threads wherever they are, by asking the kernel to: as the Boehm collector does on Windows and macOS.
//!
//! The threads take no part. The stopper suspends them one after another, and copies their registers.

use std::cell::UnsafeCell;
use std::sync::OnceLock;

use super::cpu::Registers;
use super::system::thread::Handle;

/// One thread's side of a stop.
#[derive(Default)]
pub struct Suspendable {
    handle: OnceLock<Handle>,
    /// Set for as long as the thread is suspended.
    registers: UnsafeCell<Option<Registers>>,
}

// SAFETY: only the `unsafe` methods below touch `registers`, and their callers take turns.
unsafe impl Sync for Suspendable {}

impl Suspendable {
    /// # Safety
    /// The thread stays suspended for as long as the result is used.
    pub unsafe fn registers(&self) -> &Registers {
        // SAFETY: nothing writes them until the thread is resumed.
        unsafe { &*self.registers.get() }.as_ref().expect("the thread is suspended")
    }

    fn handle(&self) -> &Handle {
        self.handle.get().expect("the thread is served")
    }
}

#[derive(Default)]
pub struct Suspender(());

impl Suspender {
    /// Runs `body`, during which the calling thread may be suspended. It is the same thread at every call.
    pub fn serving<R>(&self, thread: &Suspendable, body: impl FnOnce() -> R) -> R {
        assert!(thread.handle.get_or_init(Handle::current).is_current());
        body()
    }

    /// # Safety
    /// Each is another thread, and is being [served](Self::serving) until it is resumed. Stops take turns.
    pub unsafe fn suspend<'a>(&self, threads: impl Iterator<Item = &'a Suspendable>) {
        for thread in threads {
            // SAFETY: the thread is alive, and no other stop is using its registers.
            unsafe { *thread.registers.get() = Some(thread.handle().suspend()) };
        }
    }

    /// Does nothing if they have been resumed already.
    ///
    /// # Safety
    /// They are the threads of the latest stop, and its caller is calling this.
    pub unsafe fn resume<'a>(&self, threads: impl Iterator<Item = &'a Suspendable>) {
        for thread in threads {
            // SAFETY: no other stop is using the registers. If they are set, the thread is suspended.
            unsafe {
                if (*thread.registers.get()).take().is_some() {
                    thread.handle().resume();
                }
            }
        }
    }
}
