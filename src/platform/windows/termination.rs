//! Requests to end the process: Ctrl-C, Ctrl-Break, and the closing of its console.

use std::sync::Once;
use std::thread;
use std::time::Duration;

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::process;
use crate::platform::request::{self, GRACE_SECONDS};

// The signals that other systems would send.
const HANG_UP: i32 = 1;
const INTERRUPT: i32 = 2;

/// From now on a request is only noted, and unparks the calling thread.
pub fn catch() {
    static INSTALL: Once = Once::new();
    request::listen();
    // SAFETY: `note` has the type that the call asks for.
    INSTALL.call_once(|| _ = unsafe { SetConsoleCtrlHandler(Some(note), true.into()) });
}

/// If there has been a request, ends the process with the status that tells a shell so.
pub fn obey() {
    if request::requested().is_some() {
        process::terminate(STATUS_CONTROL_C_EXIT as u32);
    }
}

/// Windows starts a thread for each request. When a console closes, the process ends as soon as this returns.
extern "system" fn note(event: u32) -> BOOL {
    request::note(if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) { INTERRUPT } else { HANG_UP });
    thread::sleep(Duration::from_secs(GRACE_SECONDS.into()));
    process::terminate(STATUS_CONTROL_C_EXIT as u32)
}
