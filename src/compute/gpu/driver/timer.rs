//! Timing a pass by the adapter's own clock.

use std::time::Duration;

use wgpu::BufferUsages;

use crate::compute::gpu::meter::Meter;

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
