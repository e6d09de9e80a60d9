//! What the machine, or the container on it, offers this process.

use std::sync::LazyLock;

use super::memory::Reservation;
use super::rations::is_commit_rationed;
use super::system::machine as system;

/// Reads the figures that every run needs, and that are kept once read. Each takes the system a while to tell.
pub fn survey_machine() {
    processor_count();
    cache_size();
    memory_limit();
}

/// The processors that this process may use, by its affinity and its container's quota.
pub fn processor_count() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// The size of the processor's largest cache, if the system tells.
pub fn cache_size() -> Option<usize> {
    static SIZE: LazyLock<Option<usize>> = LazyLock::new(system::largest_cache);
    *SIZE
}

/// The most memory that this process may use: the machine's, unless its container or `ulimit -d` allows less.
pub fn memory_limit() -> usize {
    static LIMIT: LazyLock<usize> = LazyLock::new(system::memory_limit);
    *LIMIT
}

/// Whether `ulimit` would let so many more bytes be committed just now.
pub fn may_commit(bytes: usize) -> bool {
    !is_commit_rationed() || Reservation::committed(bytes).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_tells_of_its_memory_and_its_processor() {
        assert!(memory_limit() > 64 << 20);
        assert!(system::memory_load().is_some_and(|load| (0.0..=1.0).contains(&load)));
        assert!(system::processor_name().is_some_and(|name| !name.is_empty() && !name.contains('\0')));
    }
}
