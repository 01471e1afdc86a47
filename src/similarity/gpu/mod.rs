//! The `gpu` engine. The first matrix passes through in bands, and each band meets the second tile by
//! tile. Tiles stay on the device if they fit.
//!
//! For the top N each row has a list on the device, and a kernel writes only the candidates that beat
//! its end. Tiles start small and sample the whole matrix, so that the lists are soon hard to beat.

mod band;
mod dense;
mod plan;
mod sparse;
mod tiled;

use std::ops::Range;

use dense::Dense;
use sparse::Sparse;
use tiled::Tiled;

use super::comparison::Compare;
use super::comparison::Comparer;
use super::{Comparison, Rows};
use crate::Result;
use crate::compute::gpu::{Gpu, Kernel, wgsl};

/// The longest list that the device keeps. For a longer one, every value comes back.
const MAX_TOP: usize = 512;

/// How dense or sparse rows lie on the device, and the kernels that compare them. Lengths are in
/// 4-byte words.
trait Layout: Send + Sync {
    fn kernels(&self) -> Kernels;
    fn costs(&self) -> Costs;
    /// The most that a row of the first matrix adds to a band.
    fn left_len(&self, left: &Rows, row: usize) -> usize;
    /// The most that a row of the second matrix adds to a tile.
    fn right_len(&self, row: usize) -> usize;
    fn pack_left(&self, left: &Rows, rows: Range<usize>) -> Vec<u32>;
    fn pack_right(&self, ids: &[u32]) -> Vec<u32>;
}

struct Kernels {
    /// It meets every pair.
    pairs: Kernel,
    /// The pairs that one of its workgroups takes.
    block: Shape,
    /// If there is one, it finds the values, and `pairs` only rules candidates out.
    exact: Option<Kernel>,
}

struct Costs {
    operations_per_pair: usize,
    max_tile_rows: usize,
    /// The most words that a band takes beside its rows' own.
    band_overhead: usize,
    tile_overhead: usize,
}

/// Rows of the first matrix x rows of the second.
#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    others: usize,
}

impl Compare<'_> {
    /// The length of the lists, if the device keeps them.
    pub(super) fn top_on_gpu(&self) -> Option<usize> {
        self.top.filter(|top| (1..=MAX_TOP).contains(top))
    }
}

pub(super) fn start<'a>(job: &Compare<'a>, gpu: &Gpu) -> Result<Box<dyn Comparer + 'a>> {
    Ok(Box::new(Tiled::new(job, layout(job.comparison), gpu)?))
}

fn layout<'a>(comparison: &'a Comparison<'a>) -> Box<dyn Layout + 'a> {
    match comparison.right.as_sparse() {
        Some(right) => Box::new(Sparse { comparison, right }),
        None => Box::new(Dense::new(comparison)),
    }
}

fn keep_kernel(top: usize) -> Kernel {
    let parts = [wgsl!("similarity/pairs"), wgsl!("similarity/keep_nearest")];
    Kernel::new("keep_nearest", 64, &[("TOP", top as u32)], &parts)
}

#[cfg(test)]
pub(super) fn kernel_variants() -> Vec<Kernel> {
    use super::Metric::*;

    let dense = [1, 100, 30_001].map(|width| super::samples::shares(1, width, 1).into());
    let sparse = super::samples::bags(1, 9, 3, 1).into();
    let mut all = Vec::from([1, 10, MAX_TOP].map(keep_kernel));
    for rows in dense.iter().chain([&sparse]) {
        for metric in [Cosine, Euclidean, KullbackLeibler, JensenShannon] {
            if let Ok(comparison) = Comparison::new(rows, rows, metric) {
                let kernels = layout(&comparison).kernels();
                all.extend(kernels.exact.into_iter().chain([kernels.pairs]));
            }
        }
    }
    all
}
