//! The kernels of inference, shaped for a number of topics.

use crate::compute::gpu::{Kernel, Lanes, wgsl};

/// The entries of a document between two looks at whether it has settled.
pub(super) const ROUND_ENTRIES: usize = 128;
/// The most vectors of each row that a lane holds in registers. With more, Apple's GPUs spill.
const MAX_DEPTH: u32 = 3;
const MIN_LANES: u32 = 8;
const MAX_LANES: u32 = 128;

pub(super) struct Kernels {
    pub expand_rows: Kernel,
    pub infer_shares: Kernel,
    /// The documents in a workgroup.
    pub documents: usize,
    /// The vectors of four topics that each lane owns.
    pub depth: usize,
}

impl Kernels {
    pub fn new(topics: usize, of_adapter: Lanes) -> Self {
        let vectors = topics.div_ceil(4) as u32;
        let lanes = lanes_for(vectors, of_adapter);
        let depth = vectors.div_ceil(lanes.count);
        let constants = [
            ("VECTORS", vectors),
            ("DEPTH", depth),
            ("ROUND_ENTRIES", ROUND_ENTRIES as u32),
        ];
        let round = match depth <= MAX_DEPTH {
            true => wgsl!("cvb0/counts_in_registers"),
            false => wgsl!("cvb0/counts_in_storage"),
        };
        let inference = [wgsl!("cvb0/infer_shares"), round];
        let expansion = [wgsl!("cvb0/expand_rows")];
        Self {
            expand_rows: Kernel::new("expand_rows", 128, &constants[..1], &expansion),
            infer_shares: Kernel::with_lanes("infer_shares", lanes, &constants, &inference),
            documents: lanes.groups as usize,
            depth: depth as usize,
        }
    }
}

/// Few topics take a part of the adapter's lane group, so that no lane is idle. Many take several, so
/// that their counts fit the registers.
fn lanes_for(vectors: u32, of_adapter: Lanes) -> Lanes {
    let one_each = vectors.next_power_of_two().max(MIN_LANES);
    let fewest = vectors.div_ceil(MAX_DEPTH).next_power_of_two();
    let widest = of_adapter.workgroup().min(MAX_LANES);
    let count = one_each.min(of_adapter.count).max(fewest.min(widest));
    Lanes {
        count,
        groups: of_adapter.workgroup() / count,
        ..of_adapter
    }
}

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(lanes: Lanes) -> Vec<Kernel> {
    let shaped = [1, 20, 100, 1536, 65_535].map(|topics| Kernels::new(topics, lanes));
    let both = |kernels: Kernels| [kernels.expand_rows, kernels.infer_shares];
    shaped.into_iter().flat_map(both).collect()
}
