//! What memory the machine, its container and the process's limits leave.

use std::hint::black_box;

use sysinfo::System;

fn system() -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(system).filter(|system| system.total_memory() > 0)
}

/// The machine's memory, or the container's if that is less. None where the system does not tell.
pub(super) fn total_memory() -> Option<u64> {
    let system = system()?;
    let limit = system.cgroup_limits().map(|limits| limits.total_memory);
    let limit = limit.filter(|&bytes| bytes > 0).unwrap_or(u64::MAX);
    Some(system.total_memory().min(limit))
}

/// What can still be filled, with swap and with the caches that the system would give up.
pub(super) fn free_memory() -> Option<u64> {
    let system = system()?;
    let free = system.available_memory() + system.free_swap();
    let limits = system.cgroup_limits();
    let limits = limits.filter(|limits| (1..system.total_memory()).contains(&limits.total_memory));
    let in_container = limits.map_or(u64::MAX, |limits| {
        limits.total_memory.saturating_sub(limits.rss) + limits.free_swap
    });
    Some(free.min(in_container))
}

/// Whether the system grants this much address space, which `ulimit -v` may not. No page is touched.
pub(super) fn can_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|len| probe.try_reserve_exact(len).is_ok());
    // An allocation that nothing uses could be optimised away.
    black_box(&probe);
    is_granted
}
