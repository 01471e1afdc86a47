//! The calls to wgpu, which no other code makes. no_driver.rs has the same interface.

mod device;
mod discovery;
mod pass;
mod status;
mod timer;
mod transfer;

pub(super) use device::Device;
pub(super) use discovery::adapters;
pub(super) use pass::Bound;
#[cfg(test)]
pub(crate) use status::checksum_kernel;
pub(super) use wgpu::Buffer as Allocation;

/// Transfers go in parts of this size.
const TRANSFER_BYTES: usize = 4 << 20;
