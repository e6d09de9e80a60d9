//! Holding threads at safe points while a collector stops them by signals, for a snapshot of the heap.
//!
//! A signal stops a thread anywhere, where no stack map describes its frame. A thread that is held first is
//! at a safe point when the signal comes. So one moment has both kinds of root: the words that a conservative
//! collector guesses from, and the references that the program really needs.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::context::POLL_STOP;
use super::lock::Mutex;
use super::{Mutator, StackWord, StoppedWorld, World};
use crate::platform::MappedStack;

pub(super) struct Hold {
    /// It changes only while the registry of threads is locked.
    is_on: AtomicBool,
    /// What the latest stop by signals found. Only a thread that has stopped the world locks this.
    words: Mutex<MappedStack<StackWord>>,
}

impl Hold {
    /// A thread that joins the world during a hold must wait like the rest. The registry is locked.
    pub fn admit(&self, thread: &Mutator) {
        if self.is_on.load(SeqCst) {
            thread.context.poll.fetch_or(POLL_STOP, SeqCst);
        }
    }

    /// Called in each stop by signals, so it must not allocate.
    #[inline(never)]
    pub fn witness(&self, stopped: &StoppedWorld) {
        if !self.is_on.load(SeqCst) {
            return;
        }
        let mut words = self.words.lock();
        while words.pop().is_some() {}
        // A word that there is no memory for goes unnamed. What it keeps alive is still counted.
        stopped.for_each_placed_stack_word(|word| _ = words.push(word));
    }
}

impl World {
    /// Allows [`World::hold_then_stop`]. Call it before any thread is attached. From then on, nothing else
    /// may stop this world at safe points.
    pub fn prepare_to_hold(&self) -> io::Result<()> {
        let hold = Hold { is_on: AtomicBool::new(false), words: Mutex::new(MappedStack::new()?) };
        self.hold.get_or_init(|| hold);
        Ok(())
    }

    /// Brings every other thread to a safe point, and runs `collect`, which may stop the world by signals.
    /// Before any of them goes on, `inspect` gets the world, and the words that the last such stop found.
    /// Only one thread at a time may call this.
    pub fn hold_then_stop<R>(
        &self,
        caller: &Mutator,
        collect: impl FnOnce(),
        inspect: impl FnOnce(&StoppedWorld, &[StackWord]) -> R,
    ) -> R {
        let hold = self.hold.get().expect("`prepare_to_hold` has been called");
        let threads = self.lock_threads(None);
        assert!(!hold.is_on.swap(true, SeqCst), "holds take turns");
        let others = threads.iter().map(|entry| entry.mutator()).filter(|thread| thread.id() != caller.id());
        self.safe_points.request(others);
        // A thread may have to finish a collection of its own on the way, and that needs the registry.
        drop(threads);
        self.safe_points.wait_until_stopped();

        collect();

        // The end of this stop lets the held threads go.
        let (result, _) = self.stop_at_safe_points(Some(caller), |stopped| {
            hold.is_on.store(false, SeqCst);
            let mut witnessed = hold.words.lock();
            let words: Vec<_> = std::iter::from_fn(|| witnessed.pop()).collect();
            inspect(stopped, &words)
        });
        result
    }
}
