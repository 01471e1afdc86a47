//! Bytes on their way to the device, and back. What comes back is checked against the device's status.

use std::sync::atomic::Ordering::Relaxed;

use super::TRANSFER_BYTES;
use super::status::{RECORD_BYTES, Record, checksum, checksum_kernel};
use crate::Result;
use crate::compute::gpu::adapter::MAX_STAGED_BYTES;
use crate::compute::gpu::{Gpu, lock};

/// The values that one invocation adds to a checksum.
const VALUES_PER_INVOCATION: usize = 16;

impl Gpu {
    pub(in crate::compute::gpu) fn write_bytes(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
    ) -> Result<()> {
        self.meter.note(|work| work.bytes_up += bytes.len() as u64);
        for (part, offset) in bytes
            .chunks(TRANSFER_BYTES)
            .zip((offset..).step_by(TRANSFER_BYTES))
        {
            self.device.queue.write_buffer(buffer, offset, part);
            let len = part.len() as u64;
            if self.device.staged_bytes.fetch_add(len, Relaxed) + len >= MAX_STAGED_BYTES {
                self.device.wait_until_idle()?;
            }
        }
        self.device.check()
    }

    pub(in crate::compute::gpu) fn clear_bytes(&self, buffer: &wgpu::Buffer) -> Result<()> {
        let mut encoder = self.device.raw.create_command_encoder(&Default::default());
        encoder.clear_buffer(buffer, 0, None);
        self.submit(encoder).map(drop)
    }

    pub(in crate::compute::gpu) fn read_bytes(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: &mut [u8],
    ) -> Result<()> {
        self.meter
            .note(|work| work.bytes_down += bytes.len() as u64);
        let mut parts = bytes
            .chunks_mut(TRANSFER_BYTES)
            .zip((offset..).step_by(TRANSFER_BYTES));
        parts.try_for_each(|(part, offset)| self.read_part(buffer, offset, part))
    }

    /// Waits for all work, and fails if any did not run to its end.
    pub(crate) fn finish(&self) -> Result<()> {
        let expected = lock(&self.device.status.expected);
        let encoder = self.device.raw.create_command_encoder(&Default::default());
        self.verify(self.fetch(encoder, &mut [])?, *expected)
    }

    fn read_part(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let status = &self.device.status;
        let kernel = checksum_kernel();
        let span = [offset as u32 / 4, bytes.len() as u32 / 4];
        let workgroups = kernel.workgroups_for(span[1] as usize / VALUES_PER_INVOCATION);
        let summing = self.bind_raw(&kernel, vec![&status.span, buffer], workgroups)?;

        let mut expected = lock(&status.expected);
        self.device
            .queue
            .write_buffer(&status.span, 0, bytemuck::bytes_of(&span));
        let mut encoder = self.device.raw.create_command_encoder(&Default::default());
        self.record(
            &summing,
            &mut encoder.begin_compute_pass(&Default::default()),
            &mut expected,
        );
        encoder.copy_buffer_to_buffer(
            buffer,
            offset,
            &status.staging,
            RECORD_BYTES,
            bytes.len() as u64,
        );
        let found = self.fetch(encoder, bytes)?;
        if self
            .faults()
            .zero_over
            .is_some_and(|most| bytes.len() > most)
        {
            bytes.fill(0);
        }
        expected.checksum = expected.checksum.wrapping_add(checksum(bytes));
        self.verify(found, *expected)
    }

    /// Submits `encoder`, and then fills `bytes` with what it staged. The status must be locked.
    fn fetch(&self, mut encoder: wgpu::CommandEncoder, bytes: &mut [u8]) -> Result<Record> {
        let status = &self.device.status;
        let staged = ..RECORD_BYTES + bytes.len() as u64;
        encoder.copy_buffer_to_buffer(&status.record, 0, &status.staging, 0, RECORD_BYTES);
        self.device.staged_bytes.store(0, Relaxed);
        let submission = self.submit(encoder)?;
        // A mapping that fails shows up when its range is asked for.
        status.staging.map_async(wgpu::MapMode::Read, staged, drop);
        self.device.wait(submission)?;
        let mapped = status
            .staging
            .get_mapped_range(staged)
            .map_err(|cause| self.failure(cause))?;
        let (record, values) = mapped.split_at(RECORD_BYTES as usize);
        let record = bytemuck::pod_read_unaligned(record);
        bytes.copy_from_slice(values);
        drop(mapped);
        status.staging.unmap();
        Ok(record)
    }

    fn verify(&self, found: Record, expected: Record) -> Result<()> {
        self.ensure(
            found.finished_workgroups == expected.finished_workgroups,
            "it did not run all of its work",
        )?;
        self.ensure(
            found.checksum == expected.checksum,
            "what it sent back is not what it computed",
        )
    }
}
