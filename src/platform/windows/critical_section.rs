//! The lock that Windows offers within a process. A waiter spins, and then sleeps until the holder wakes it.

use std::cell::UnsafeCell;

use windows_sys::Win32::System::Threading::{
    CRITICAL_SECTION, DeleteCriticalSection, EnterCriticalSection, InitializeCriticalSectionAndSpinCount,
    LeaveCriticalSection, TryEnterCriticalSection,
};

/// It is boxed because it must never move.
pub struct CriticalSection(Box<UnsafeCell<CRITICAL_SECTION>>);

// SAFETY: it is made for threads to share, and only Windows changes it.
unsafe impl Send for CriticalSection {}
// SAFETY: as for `Send`.
unsafe impl Sync for CriticalSection {}

impl CriticalSection {
    /// It is `None` on other systems.
    pub fn new(spins: u32) -> Option<CriticalSection> {
        let section = CriticalSection(Box::default());
        // SAFETY: the call is given memory that stays where it is, and cannot fail.
        unsafe { InitializeCriticalSectionAndSpinCount(section.0.get(), spins) };
        Some(section)
    }

    pub fn enter(&self) {
        // SAFETY: `new` has initialised it.
        unsafe { EnterCriticalSection(self.0.get()) };
        self.assert_entered_once();
    }

    #[inline]
    pub fn try_enter(&self) -> bool {
        // SAFETY: `new` has initialised it.
        let has_entered = unsafe { TryEnterCriticalSection(self.0.get()) } != 0;
        if has_entered {
            self.assert_entered_once();
        }
        has_entered
    }

    /// # Safety
    /// The calling thread has entered it.
    #[inline]
    pub unsafe fn leave(&self) {
        // SAFETY: by this function's contract.
        unsafe { LeaveCriticalSection(self.0.get()) };
    }

    /// Windows lets the holder enter again, which would give it two `&mut` to what the lock guards.
    #[inline]
    fn assert_entered_once(&self) {
        // SAFETY: only the holder changes the count, and that is this thread.
        assert_eq!(unsafe { (*self.0.get()).RecursionCount }, 1);
    }
}

impl Drop for CriticalSection {
    fn drop(&mut self) {
        // SAFETY: `new` has initialised it, and nothing borrows it any more.
        unsafe { DeleteCriticalSection(self.0.get()) };
    }
}
