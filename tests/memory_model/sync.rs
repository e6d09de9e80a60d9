//! Stands in for `src/threads/sync.rs`, with loom's types.

use std::sync::atomic::Ordering::{self, SeqCst};

use loom::sync::atomic::fence;

/// Loom takes a `SeqCst` access for a mere acquire or release. On both CPUs it also keeps a `SeqCst` load behind
/// the thread's last `SeqCst` store, and a fence between just those two says so.
fn follow_last_store(ordering: Ordering) {
    if ordering == SeqCst && HAS_STORED.with(|flag| flag.replace(false)) {
        fence(SeqCst);
    }
}

fn note_store(ordering: Ordering) {
    if ordering == SeqCst {
        HAS_STORED.with(|flag| flag.set(true));
    }
}

loom::thread_local! {
    static HAS_STORED: std::cell::Cell<bool> = std::cell::Cell::new(false);
}

macro_rules! atomic {
    ($name:ident($plain:ty): $($change:ident),*) => {
        #[derive(Default)]
        pub struct $name(loom::sync::atomic::$name);

        impl $name {
            pub fn load(&self, ordering: Ordering) -> $plain {
                follow_last_store(ordering);
                self.0.load(ordering)
            }

            pub fn store(&self, value: $plain, ordering: Ordering) {
                self.0.store(value, ordering);
                note_store(ordering);
            }

            $(pub fn $change(&self, value: $plain, ordering: Ordering) -> $plain {
                let old = self.0.$change(value, ordering);
                note_store(ordering);
                old
            })*
        }
    };
}

atomic!(AtomicBool(bool): swap);
atomic!(AtomicU32(u32): fetch_add, fetch_sub, fetch_or, fetch_and);

#[derive(Default)]
pub struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// With one processor nobody spins, which would only add orders to try.
pub fn processor_count() -> usize {
    1
}

/// A sleeper really sleeps, so a lost wake-up is a deadlock, which loom reports.
pub mod futex {
    use loom::sync::{Condvar, Mutex};

    use super::*;

    loom::lazy_static! {
        static ref KERNEL: (Mutex<()>, Condvar) = Default::default();
    }

    pub fn wait(word: &AtomicU32, expected: u32) {
        let queue = KERNEL.0.lock().unwrap();
        if word.load(SeqCst) == expected {
            drop(KERNEL.1.wait(queue));
        }
    }

    pub fn wake_all(_: &AtomicU32) {
        let _queue = KERNEL.0.lock().unwrap();
        KERNEL.1.notify_all();
    }
}
