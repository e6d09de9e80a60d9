//! Holding threads at safe points while a collector stops them by signals, for a snapshot of the heap.
//!
//! A signal stops a thread anywhere, where no stack map describes its frame. A thread that is held first is
//! at a safe point when the signal comes. So one moment has both kinds of root: the words that a conservative
//! collector guesses from, and the references that the program really needs.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::safe_points::POLL_STOP;
use super::sync::Mutex;
use super::{StackWord, ThreadRecord};
use crate::platform::MappedStack;

pub(super) struct Hold {
    /// It changes only while the registry of threads is locked.
    is_on: AtomicBool,
    /// What the latest stop by signals found. Only a thread that has stopped the world locks this.
    words: Mutex<MappedStack<StackWord>>,
}

impl Hold {
    pub fn new() -> io::Result<Hold> {
        let words = Mutex::new(MappedStack::new()?);
        // On macOS a mutex calls `malloc` when it is first locked, which must not be in a stopped world.
        drop(words.lock());
        Ok(Hold { is_on: AtomicBool::new(false), words })
    }

    /// The registry is locked.
    pub fn begin(&self) {
        assert!(!self.is_on.swap(true, SeqCst), "holds take turns");
    }

    /// A thread that joins the world during a hold must wait like the rest. The registry is locked.
    pub fn admit(&self, thread: &ThreadRecord) {
        if self.is_on.load(SeqCst) {
            thread.context.poll.fetch_or(POLL_STOP, SeqCst);
        }
    }

    /// Called in each stop by signals, so it must not allocate. `scan` shows its argument each word.
    #[inline(never)]
    pub fn witness(&self, scan: impl FnOnce(&mut dyn FnMut(StackWord))) {
        if !self.is_on.load(SeqCst) {
            return;
        }
        let mut words = self.words.lock();
        while words.pop().is_some() {}
        // A word that there is no memory for goes unnamed. What it keeps alive is still counted.
        scan(&mut |word| _ = words.push(word));
    }

    /// Gives the words that the last stop by signals found. The registry is locked.
    pub fn end(&self) -> Vec<StackWord> {
        self.is_on.store(false, SeqCst);
        let mut words = self.words.lock();
        std::iter::from_fn(|| words.pop()).collect()
    }
}
