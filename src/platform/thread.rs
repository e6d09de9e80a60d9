//! Starting a thread. `std::thread` aborts the process if memory runs out while it sets a new
//! thread up; here every failure is an error in the parent.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::{io, ptr};

type Body = Box<dyn FnOnce() + Send>;

/// Runs `body` on a new thread, whose stack ends in a guard page and is freed when it returns.
pub fn spawn(stack_size: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    extern "C" fn start(body: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` passes a leaked `Box<Body>`, and gives it up once the thread exists.
        (unsafe { Box::from_raw(body.cast::<Body>()) })();
        ptr::null_mut()
    }

    let body = Box::into_raw(Box::new(Box::new(body) as Body));
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the first call initialises the attributes, and only the last destroys them.
    let status = unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_size);
        libc::pthread_attr_setdetachstate(attributes.as_mut_ptr(), libc::PTHREAD_CREATE_DETACHED);
        let status = libc::pthread_create(thread.as_mut_ptr(), attributes.as_ptr(), start, body.cast());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        status
    };
    if status == 0 {
        return Ok(());
    }
    // SAFETY: no thread was made, so the box is still ours.
    drop(unsafe { Box::from_raw(body) });
    Err(io::Error::from_raw_os_error(status))
}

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

/// From now on the calling thread runs only on a processor that has nothing else to do, if the system allows.
pub fn run_only_when_idle() {
    let no_priority = libc::sched_param { sched_priority: 0 };
    // SAFETY: the call only reads its argument. 0 stands for the calling thread.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &no_priority) };
}

/// The core of a thread that starts another to work beside it.
///
/// Some kernels leave a new thread on its parent's core, and spread the load only after tens of milliseconds. By
/// then a compilation or a pause is over. So the parent [gives way](Core::give_way), and the new thread [leaves](Core::leave).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Core(i32);

impl Core {
    pub fn current() -> Core {
        // SAFETY: it only reads a number.
        Core(unsafe { libc::sched_getcpu() })
    }

    /// Lets a thread that has just been started run, if it is waiting for this core.
    pub fn give_way() {
        std::thread::yield_now();
    }

    /// Moves the calling thread off this core, if it is there and may use another. It is free to come back.
    pub fn leave(self) {
        if Core::current() != self || !(0..libc::CPU_SETSIZE).contains(&self.0) {
            return;
        }
        let size = size_of::<libc::cpu_set_t>();
        // SAFETY: a set of zeroes is empty, the core's number fits in one, and each call gets a set and its size.
        unsafe {
            let mut allowed: libc::cpu_set_t = std::mem::zeroed();
            if libc::sched_getaffinity(0, size, &mut allowed) == 0 {
                let mut others = allowed;
                libc::CPU_CLR(self.0 as usize, &mut others);
                libc::sched_setaffinity(0, size, &others);
                libc::sched_setaffinity(0, size, &allowed);
            }
        }
    }
}
