//! The GPU behind wgpu: adapters, buffers, kernels and submissions.

mod adapter;
mod commands;
mod device;
mod meter;
mod pace;
mod shader;

pub(crate) use adapter::first_fast_adapter;
pub use adapter::{Adapter, AdapterKind, adapters};
pub(crate) use commands::{Commands, Dispatch};
pub use device::{Gpu, GpuOptions};
pub use meter::GpuWork;
pub(crate) use shader::{Lanes, Shader};

use std::ops::Range;

/// Groups consecutive items into ranges whose sizes sum to at most `limit`.
///
/// An item that is too large by itself gets a range of its own.
pub(crate) fn tiles(sizes: impl Iterator<Item = usize>, limit: usize) -> Vec<Range<usize>> {
    let (mut tiles, mut filled) = (Vec::<Range<usize>>::new(), 0);
    for (item, size) in sizes.enumerate() {
        filled += size;
        match tiles.last_mut() {
            Some(tile) if filled <= limit => tile.end += 1,
            _ => {
                tiles.push(item..item + 1);
                filled = size;
            }
        }
    }
    tiles
}
