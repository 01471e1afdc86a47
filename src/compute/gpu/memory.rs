//! How much of the adapter's memory is taken, and what a job does when there is too little.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytesize::ByteSize;

use super::adapter::MAX_STAGED_BYTES;
use super::driver::Allocation;
use super::{Adapter, AdapterKind, Gpu, GpuOptions};
use crate::message::{field, field_is};
use crate::store::{Budget, size_to_ask_for};
use crate::{Error, Result};

/// For a card whose backend does not tell. An allocation that fails all the same is handled alike.
const ASSUMED_BYTES: u64 = 1 << 40;

pub(super) struct Ledger {
    /// What the adapter has for buffers.
    capacity: u64,
    /// What the user allows.
    budget: Option<u64>,
    held: AtomicU64,
}

/// What the user allows on each adapter.
pub(crate) fn gpu_budget() -> Option<u64> {
    Budget::current().and_then(|budget| budget.gpu_bytes)
}

impl Adapter {
    /// The bytes that a job's buffers may take, if that is known.
    pub(crate) fn usable_memory(&self) -> Option<u64> {
        // Staging buffers, pipelines and the allocator's partly filled blocks need the rest.
        let usable = |free: u64| free - (3 * MAX_STAGED_BYTES + free / 16).min(free / 2);
        let own = self.free_memory.map(usable);
        // Other kinds share the host's memory with the corpus.
        let shared = (self.kind != AdapterKind::Discrete).then(|| Budget::default_bytes() / 2);
        own.into_iter().chain(shared).min()
    }
}

impl Ledger {
    pub fn new(adapter: &Adapter, options: GpuOptions) -> Self {
        Self {
            capacity: adapter.usable_memory().unwrap_or(ASSUMED_BYTES),
            budget: options.memory.or(gpu_budget()),
            held: 0.into(),
        }
    }

    /// A ledger for all that the adapter has left.
    pub fn without_budget(&self) -> Self {
        Self {
            capacity: self.capacity.saturating_sub(self.held.load(Relaxed)),
            budget: None,
            held: 0.into(),
        }
    }

    fn limit(&self) -> u64 {
        self.budget.unwrap_or(u64::MAX).min(self.capacity)
    }
}

impl Gpu {
    /// The bytes that further buffers may take.
    pub(crate) fn room(&self) -> u64 {
        self.ledger
            .limit()
            .saturating_sub(self.ledger.held.load(Relaxed))
    }

    /// Fails, with the size that would do, unless there is room for `bytes` more. `advice` says how to
    /// need less, as in "Lower `topics`".
    pub(crate) fn require_room(&self, bytes: u64, advice: &str) -> Result<()> {
        if bytes <= self.room() {
            return Ok(());
        }
        let needed = size_to_ask_for(self.ledger.held.load(Relaxed) + bytes);
        let limit = ByteSize(self.ledger.limit()).display().si();
        Err(Error::gpu_memory(match self.ledger.budget {
            Some(budget) if budget < self.ledger.capacity => format!(
                "this needs at least {needed} on the GPU, and {} allows {limit}\n  {advice}, raise {}, or use {}.",
                field("gpu_memory"),
                field("gpu_memory"),
                field_is("device", "cpu")
            ),
            _ => format!(
                "this needs at least {needed} on the GPU, and the card ({}) has {limit} to spare\n  {advice}, or use {}.",
                self.adapter(),
                field_is("device", "cpu")
            ),
        }))
    }

    pub(super) fn allocate(&self, bytes: u64, is_uniform: bool) -> Result<Allocation> {
        let largest = self.device.max_buffer_bytes();
        if bytes > largest {
            return Err(Error::gpu_memory(format!(
                "one document or row needs a buffer of {}, and the GPU ({}) allows {}\n  Make it smaller, or use {}.",
                ByteSize(bytes),
                self.adapter(),
                ByteSize(largest),
                field_is("device", "cpu")
            )));
        }
        self.require_room(bytes, "Make the model smaller")?;
        if self
            .options
            .largest_allocation
            .is_some_and(|largest| bytes > largest)
        {
            return Err(self.no_room_for(bytes));
        }
        let unreclaimed = self.device.unreclaimed_bytes();
        if self.ledger.held.load(Relaxed) + unreclaimed + bytes > self.ledger.limit() {
            self.device.wait_until_idle()?;
        }
        let buffer = self.device.allocate(bytes, is_uniform)?;
        let buffer = buffer.ok_or_else(|| self.no_room_for(bytes))?;
        let held = self.ledger.held.fetch_add(bytes, Relaxed) + bytes;
        self.meter
            .note(|work| work.peak_bytes = work.peak_bytes.max(held));
        Ok(buffer)
    }

    fn no_room_for(&self, bytes: u64) -> Error {
        Error::gpu_memory(format!(
            "the GPU ({}) has no room for another {}\n  Close other programs that use it, make the model smaller, or use {}.",
            self.adapter(),
            ByteSize(bytes),
            field_is("device", "cpu")
        ))
    }

    pub(super) fn release(&self, bytes: u64) {
        self.ledger.held.fetch_sub(bytes, Relaxed);
        self.device.note_dropped(bytes);
    }
}

/// Tries `attempt` with a size of `most`, and with half as much each time that memory is short, down
/// to `least`. No result may depend on the size.
pub(crate) fn halving<T>(
    most: usize,
    least: usize,
    mut attempt: impl FnMut(usize) -> Result<T>,
) -> Result<T> {
    let mut size = most.max(least);
    loop {
        match attempt(size) {
            Err(Error::GpuMemory(_)) if size > least => size = least.max(size / 2),
            outcome => return outcome,
        }
    }
}

/// For work that has another way if memory is short, such as streaming in place of staying resident.
pub(crate) fn if_it_fits<T>(attempt: Result<T>) -> Result<Option<T>> {
    match attempt {
        Err(Error::GpuMemory(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes_tried(room: usize) -> (Vec<usize>, bool) {
        let mut tried = Vec::new();
        let outcome = halving(100, 9, |size| {
            tried.push(size);
            (size <= room)
                .then_some(())
                .ok_or(Error::gpu_memory(String::new()))
        });
        (tried, outcome.is_ok())
    }

    #[test]
    fn work_is_halved_until_it_fits_and_fails_only_at_its_least_size() {
        assert_eq!(sizes_tried(30), (vec![100, 50, 25], true));
        assert_eq!(sizes_tried(8), (vec![100, 50, 25, 12, 9], false));
    }
}
