//! What an adapter has been asked to do, and how long its kernels took by its own clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::lock;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GpuWork {
    pub dispatches: u64,
    /// From the host to the device.
    pub bytes_up: u64,
    /// Without the 8 bytes of status that come with each read-back.
    pub bytes_down: u64,
    /// The most that buffers held at once.
    pub peak_bytes: u64,
    /// From timestamp queries, if [they were asked for](super::GpuOptions::timed) and the adapter has them.
    pub kernel_time: Option<Duration>,
}

#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Mutex<GpuWork>>);

impl Meter {
    pub fn note<T>(&self, change: impl FnOnce(&mut GpuWork) -> T) -> T {
        change(&mut lock(&self.0))
    }
}
