//! Takes the driver's place in a build without the feature `gpu`.
//!
//! There is no adapter, so no value of these types can be made and none of their methods can run.
//! The kernels' host code still compiles, and so needs no `cfg`.

use std::convert::Infallible;

use super::{Adapter, Gpu, Kernel};
use crate::Result;

pub(super) struct Device(Infallible);

pub(super) struct Allocation(Infallible);

#[derive(Clone)]
pub(super) struct Bound;

pub(super) fn adapters() -> Vec<Adapter> {
    Vec::new()
}

impl Device {
    pub fn open(_: Adapter, _: bool, _: bool) -> Result<Self> {
        unreachable!("this build lists no adapter to open")
    }

    pub fn adapter(&self) -> &Adapter {
        match self.0 {}
    }

    pub fn max_buffer_bytes(&self) -> u64 {
        match self.0 {}
    }

    pub fn workgroup_memory(&self) -> usize {
        match self.0 {}
    }

    pub fn allocate(&self, _: u64, _: bool) -> Result<Option<Allocation>> {
        match self.0 {}
    }

    pub fn note_dropped(&self, _: u64) {
        match self.0 {}
    }

    pub fn unreclaimed_bytes(&self) -> u64 {
        match self.0 {}
    }

    pub fn wait(&self, _: u64) -> Result<()> {
        match self.0 {}
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        match self.0 {}
    }
}

impl Allocation {
    pub fn size(&self) -> u64 {
        match self.0 {}
    }
}

impl Gpu {
    pub(super) fn bind_raw(&self, _: &Kernel, _: Vec<&Allocation>, _: usize) -> Result<Bound> {
        match self.device.0 {}
    }

    pub(super) fn run<'a>(&self, _: impl Iterator<Item = &'a Bound>) -> Result<u64> {
        match self.device.0 {}
    }

    pub(super) fn write_bytes(&self, _: &Allocation, _: u64, _: &[u8]) -> Result<()> {
        match self.device.0 {}
    }

    pub(super) fn clear_bytes(&self, _: &Allocation) -> Result<()> {
        match self.device.0 {}
    }

    pub(super) fn read_bytes(&self, _: &Allocation, _: u64, _: &mut [u8]) -> Result<()> {
        match self.device.0 {}
    }

    pub(crate) fn finish(&self) -> Result<()> {
        match self.device.0 {}
    }
}
