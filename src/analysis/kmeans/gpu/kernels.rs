//! The k-means kernels, and the sizes that they share with the host. See shaders/kmeans/layout.wgsl.

use crate::compute::gpu::{Kernel, wgsl};
use crate::compute::simd::TERMS_TOGETHER;

/// The points that a workgroup measures together.
pub(super) const BLOCK: usize = 64;
/// The centres that it measures them against together.
pub(super) const SET: usize = 32;
/// The columns that one invocation averages: 128 bytes of sums.
pub(super) const STRETCH: usize = 16;

pub(super) struct Kernels {
    /// The columns, with a dense row padded to whole vectors of four.
    pub width: usize,
    pub is_sparse: bool,
    pub measure: Kernel,
    pub tally: Kernel,
    pub transfer: Kernel,
    pub average: Kernel,
    pub place: Kernel,
}

impl Kernels {
    pub fn new(columns: usize, is_sparse: bool) -> Self {
        let width = columns.next_multiple_of(4);
        // The fractions of all columns must sum to under 2^32.
        let fraction_bits = (32 - width.next_power_of_two().ilog2()).min(24);
        let constants = [
            ("WIDTH", width as u32),
            ("IS_SPARSE", is_sparse.into()),
            ("BLOCK", BLOCK as u32),
            ("SET", SET as u32),
            ("STRETCH", STRETCH as u32),
            ("FRACTION_UNITS", 1 << fraction_bits),
            ("TERMS_TOGETHER", TERMS_TOGETHER as u32),
        ];
        // An invocation of `measure` takes 4 points x 4 centres.
        let workgroup = (BLOCK / 4 * SET / 4) as u32;
        let kernel = |name, own: &[&str]| {
            let parts = [&[wgsl!("kmeans/layout")], own].concat();
            Kernel::new(name, workgroup, &constants, &parts)
        };
        let squares = match is_sparse {
            true => wgsl!("kmeans/sparse_squares"),
            false => wgsl!("kmeans/dense_squares"),
        };
        let write_centres = wgsl!("kmeans/write_centres");
        Self {
            width,
            is_sparse,
            measure: kernel("kmeans_measure", &[wgsl!("kmeans/measure"), squares]),
            tally: kernel("kmeans_tally", &[wgsl!("kmeans/tally")]),
            transfer: kernel("kmeans_transfer", &[wgsl!("kmeans/transfer")]),
            average: kernel("kmeans_average", &[write_centres, wgsl!("kmeans/average")]),
            place: kernel("kmeans_place", &[write_centres, wgsl!("kmeans/place")]),
        }
    }
}

#[cfg(test)]
pub(crate) fn kernel_variants() -> Vec<Kernel> {
    let all = [(1, false), (100, false), (30_001, false), (1_000_000, true)];
    let all = all.map(|(columns, is_sparse)| Kernels::new(columns, is_sparse));
    Vec::from_iter(
        all.into_iter()
            .flat_map(|own| [own.measure, own.tally, own.transfer, own.average, own.place]),
    )
}
