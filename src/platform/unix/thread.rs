//! Starting a thread. `std::thread` aborts the process if memory runs out while it sets a new
//! thread up; here every failure is an error in the parent.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::{io, ptr};

use super::pages;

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
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_size.next_multiple_of(pages::size()));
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
