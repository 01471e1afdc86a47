//! What an adapter has been asked to do, and how long its kernels took by its own clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgpu::BufferUsages;

use super::device::lock;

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

/// Two timestamps, around a pass.
pub(super) struct PassTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    nanoseconds_in_tick: f64,
}

const STAMP_BYTES: u64 = size_of::<[u64; 2]>() as u64;

fn stamp_buffer(device: &wgpu::Device, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: STAMP_BYTES,
        usage,
        mapped_at_creation: false,
    })
}

impl PassTimer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: stamp_buffer(device, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            nanoseconds_in_tick: queue.get_timestamp_period().into(),
        }
    }

    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    /// Copies out the stamps of the pass that has just been recorded.
    pub fn resolve(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) -> wgpu::Buffer {
        let stamps = stamp_buffer(device, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &stamps, 0, STAMP_BYTES);
        stamps
    }

    /// Adds the time of a submitted pass once it is over, with no wait of its own.
    pub fn collect(&self, stamps: &wgpu::Buffer, meter: &Meter) {
        let mapped = stamps.clone();
        let meter = meter.clone();
        let tick = self.nanoseconds_in_tick;
        stamps.map_async(wgpu::MapMode::Read, .., move |_| {
            if let Ok(bytes) = mapped.get_mapped_range(..) {
                let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                let time = Duration::from_nanos((end.saturating_sub(start) as f64 * tick) as u64);
                meter.note(|work| *work.kernel_time.get_or_insert_default() += time);
            }
        });
    }
}
