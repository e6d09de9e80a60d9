//! What macOS tells of the machine. `sysctl -a` lists the same names.

use std::ffi::CStr;
use std::ptr;

pub use crate::platform::unix::process::local_offset;

/// The processor's make and model.
pub fn processor_name() -> Option<String> {
    let text: [u8; 128] = setting(c"machdep.cpu.brand_string")?;
    Some(CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy().into_owned())
}

/// The second level is the last, and the performance cores, which are "level 0", have the larger one.
pub fn largest_cache() -> Option<usize> {
    [c"hw.perflevel0.l2cachesize", c"hw.l2cachesize"].into_iter().filter_map(number).max()
}

pub fn memory_limit() -> usize {
    number(c"hw.memsize").expect("macOS tells the size of memory")
}

/// The share of the machine's memory that is in use just now, by any process.
pub fn memory_load() -> Option<f64> {
    let percent_free = number(c"kern.memorystatus_level")?;
    Some(1.0 - percent_free as f64 / 100.0)
}

/// A number of four bytes leaves the high ones zero.
fn number(name: &CStr) -> Option<usize> {
    setting(name).map(usize::from_le_bytes)
}

fn setting<const SIZE: usize>(name: &CStr) -> Option<[u8; SIZE]> {
    let mut value = [0; SIZE];
    let mut size = SIZE;
    // SAFETY: the call writes at most `size` bytes to `value`, and is given no new value to set.
    let status = unsafe {
        libc::sysctlbyname(name.as_ptr(), value.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    (status == 0).then_some(value)
}
