//! The limits that `ulimit` sets on the memory that a process maps.

use std::fs;

use crate::platform::unix::pages;

/// A limit that `ulimit` can set.
pub(super) enum Limit {
    /// `-v`: on all that is reserved.
    AddressSpace,
    /// `-d`: on all that is committed.
    Data,
}

impl Limit {
    /// `None` if it is not set.
    pub(super) fn bytes(self) -> Option<usize> {
        let resource = match self {
            Limit::AddressSpace => libc::RLIMIT_AS,
            Limit::Data => libc::RLIMIT_DATA,
        };
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the call writes only to `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as usize)
    }
}

/// Whether `ulimit` sets a limit, against which even memory counts that is merely set aside.
pub fn is_memory_rationed() -> bool {
    Limit::AddressSpace.bytes().or(Limit::Data.bytes()).is_some()
}

/// Whether `ulimit -d` sets a limit.
pub fn is_commit_rationed() -> bool {
    Limit::Data.bytes().is_some()
}

/// Under `ulimit -v`, stops `malloc` from reserving 64 MB of addresses for each thread that calls it.
pub(super) fn spare_address_space() {
    #[cfg(target_env = "gnu")]
    if Limit::AddressSpace.bytes().is_some() {
        // SAFETY: this only changes a setting.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

/// How much more address space may be reserved, if `ulimit -v` limits it.
pub fn address_space_left() -> Option<usize> {
    let limit = Limit::AddressSpace.bytes()?;
    let usage = fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let mapped_pages = usage.split(' ').next().and_then(|pages| pages.parse().ok()).unwrap_or(0usize);
    Some(limit.saturating_sub(mapped_pages * pages::size()))
}
