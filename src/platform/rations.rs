//! Limits on the memory that a process maps. Windows has no `ulimit`, and macOS does not hold mapped memory to it.

pub fn is_memory_rationed() -> bool {
    false
}

pub fn is_commit_rationed() -> bool {
    false
}

pub fn address_space_left() -> Option<usize> {
    None
}
