//! What an adapter has been asked to do, and how long its kernels took by its own clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::lock;

/// What an adapter did during a piece of work, as the task `bench` reports it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GpuWork {
    /// How many times a kernel was launched.
    pub dispatches: u64,
    /// The bytes that went from the host to the device.
    pub bytes_up: u64,
    /// The bytes that came back, without the 8 bytes of status in each read-back.
    pub bytes_down: u64,
    /// The most bytes that buffers held at once.
    pub peak_bytes: u64,
    /// The time in kernels by the adapter's own clock, if it has timestamp queries and was timed.
    pub kernel_time: Option<Duration>,
}

#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Mutex<GpuWork>>);

impl Meter {
    pub fn note<T>(&self, change: impl FnOnce(&mut GpuWork) -> T) -> T {
        change(&mut lock(&self.0))
    }
}
