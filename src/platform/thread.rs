//! Starting threads.

use std::io;

use super::system::thread::{current_core, leave_core};
pub use super::system::thread::{run_only_when_idle, spawn};

/// [`spawn`] for a thread that is to work while this one does, and so should start on another [`Core`].
pub fn spawn_beside(stack_size: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let core = Core::current();
    spawn(stack_size, move || {
        core.leave();
        body();
    })?;
    Core::give_way();
    Ok(())
}

/// The core of a thread that starts another to work beside it.
///
/// Some kernels leave a new thread on its parent's core, and spread the load only after tens of milliseconds. By
/// then a compilation or a pause is over. So the parent [gives way](Core::give_way), and the new thread [leaves](Core::leave).
#[derive(Clone, Copy)]
pub struct Core(Option<usize>);

impl Core {
    pub fn current() -> Core {
        Core(current_core())
    }

    /// Lets a thread that has just been started run, if it is waiting for this core.
    pub fn give_way() {
        std::thread::yield_now();
    }

    /// Moves the calling thread off this core, if it is there and may use another. It is free to come back.
    pub fn leave(self) {
        if let Some(core) = self.0
            && current_core() == Some(core)
        {
            leave_core(core);
        }
    }
}
