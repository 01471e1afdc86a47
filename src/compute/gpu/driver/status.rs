//! The device's own record of what it has run and sent, beside what the host expects of it.
//! Twins: shaders/shared/status.wgsl and shaders/checksum.wgsl.

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::TRANSFER_BYTES;
use crate::compute::gpu::{Kernel, wgsl};

/// Running sums, modulo 2^32.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub finished_workgroups: u32,
    pub checksum: u32,
}

pub(super) const RECORD_BYTES: u64 = size_of::<Record>() as u64;

pub(super) struct Status {
    pub record: wgpu::Buffer,
    /// The values that the checksum kernel is to take.
    pub span: wgpu::Buffer,
    /// A record, and then the bytes of a read-back. It is made once, so a full card can still be read.
    pub staging: wgpu::Buffer,
    /// Held through each submission and each read-back, so that threads may share a device.
    pub expected: Mutex<Record>,
}

impl Status {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage: usage | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        Self {
            record: buffer(RECORD_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            span: buffer(16, BufferUsages::UNIFORM),
            staging: buffer(RECORD_BYTES + TRANSFER_BYTES as u64, BufferUsages::MAP_READ),
            expected: Mutex::default(),
        }
    }
}

pub(crate) fn checksum_kernel() -> Kernel {
    Kernel::new("checksum", 128, &[], &[wgsl!("checksum")])
}

/// It changes if any one value does, or if two change places.
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    let values = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&value| u32::from_le_bytes(value));
    values.enumerate().fold(0, |sum, (index, value)| {
        sum.wrapping_add((value ^ (value >> 16)).wrapping_mul(2 * index as u32 + 1))
    })
}
