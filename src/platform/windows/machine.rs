//! What Windows tells of the machine, and of the limits that a container sets.

use std::ptr;

use windows_sys::Win32::Foundation::{ERROR_SUCCESS, FILETIME, SYSTEMTIME};
use windows_sys::Win32::System::JobObjects::{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, QueryInformationJobObject,
};
use windows_sys::Win32::System::Registry::{HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, GlobalMemoryStatusEx, MEMORYSTATUSEX, RelationCache,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION,
};
use windows_sys::Win32::System::Time::{
    FileTimeToSystemTime, SystemTimeToFileTime, SystemTimeToTzSpecificLocalTime,
};
use windows_sys::w;

/// Windows counts time in tenths of a microsecond, from 1601.
pub(super) const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

/// The processor's make and model, if the system tells.
pub fn processor_name() -> Option<String> {
    let key = w!(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0");
    let mut name = [0_u16; 128];
    let mut size = size_of_val(&name) as u32;
    let (value, target) = (w!("ProcessorNameString"), name.as_mut_ptr().cast());
    // SAFETY: both names end in a zero, and the call writes at most `size` bytes to `name`.
    let status = unsafe {
        RegGetValueW(HKEY_LOCAL_MACHINE, key, value, RRF_RT_REG_SZ, ptr::null_mut(), target, &mut size)
    };
    (status == ERROR_SUCCESS).then(|| String::from_utf16_lossy(&name).trim_matches(['\0', ' ']).to_owned())
}

pub fn largest_cache() -> Option<usize> {
    type Entry = SYSTEM_LOGICAL_PROCESSOR_INFORMATION;
    let mut size = 0;
    // SAFETY: given no room, the call only says how much it needs.
    unsafe { GetLogicalProcessorInformation(ptr::null_mut(), &mut size) };
    let mut entries = vec![Entry::default(); (size as usize).div_ceil(size_of::<Entry>())];
    // SAFETY: `entries` has that many bytes.
    unsafe { GetLogicalProcessorInformation(entries.as_mut_ptr(), &mut size) };
    let caches = entries.iter().filter(|entry| entry.Relationship == RelationCache);
    // SAFETY: the relationship says which member of the union is set.
    caches.map(|entry| unsafe { entry.Anonymous.Cache.Size } as usize).max()
}

/// A container is a *job*, which may limit each of its processes and all of them together.
pub fn memory_limit() -> usize {
    let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (target, size) = ((&raw mut job).cast(), size_of_val(&job) as u32);
    // SAFETY: the call is given the structure that it is asked for, and its size. Null stands for this process's job.
    unsafe {
        QueryInformationJobObject(
            ptr::null_mut(),
            JobObjectExtendedLimitInformation,
            target,
            size,
            ptr::null_mut(),
        )
    };
    let limits = [job.JobMemoryLimit, job.ProcessMemoryLimit].into_iter().filter(|&limit| limit != 0);
    limits.fold(memory_status().ullTotalPhys as usize, usize::min)
}

/// The share of the machine's memory that is in use just now, by any process.
pub fn memory_load() -> Option<f64> {
    Some(f64::from(memory_status().dwMemoryLoad) / 100.0)
}

fn memory_status() -> MEMORYSTATUSEX {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call writes only to `status`, which has its size in it.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    status
}

/// How many seconds the local time was ahead of UTC, at a moment counted from 1970.
pub fn local_offset(unix_seconds: i64) -> i32 {
    let ticks = unix_seconds.saturating_add(SECONDS_BEFORE_1970).saturating_mul(TICKS_PER_SECOND);
    let mut time = FILETIME { dwLowDateTime: ticks as u32, dwHighDateTime: (ticks >> 32) as u32 };
    let (mut universal, mut local) = (SYSTEMTIME::default(), SYSTEMTIME::default());
    // SAFETY: each call reads one of these three, and writes another. Null stands for the machine's time zone.
    let is_known = unsafe {
        FileTimeToSystemTime(&time, &mut universal) != 0
            && SystemTimeToTzSpecificLocalTime(ptr::null(), &universal, &mut local) != 0
            && SystemTimeToFileTime(&local, &mut time) != 0
    };
    if is_known { ((ticks_of(time) - ticks) / TICKS_PER_SECOND) as i32 } else { 0 }
}

pub(super) fn ticks_of(time: FILETIME) -> i64 {
    i64::from(time.dwHighDateTime) << 32 | i64::from(time.dwLowDateTime)
}
