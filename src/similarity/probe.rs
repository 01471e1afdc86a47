//! Checks a GPU against the CPU on a few generated rows, at a job's own metric, width and N.

use std::sync::Arc;

use super::comparison::Compare;
use super::samples::{bags, largest_gap, shares};
use super::{Comparison, Metric, Rows, TOLERANCE, cpu};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::gpu::Gpu;

/// The most values in either generated matrix, unless that leaves too few rows.
const MAX_VALUES: usize = 1 << 17;
/// Just over a block of the dense kernel.
const ROWS: usize = 130;
/// This many beyond a list's length reach a tile whose pairs are ruled out by the list.
const OTHERS: usize = 300;
/// The sparse kernel is the same at any width, and in this few columns most rows overlap.
const SPARSE_WIDTH: usize = 200;
const SPARSE_TERMS: u32 = 20;

/// Both matrices start with the same rows, so some distances are zero.
fn generated(like: &Rows, len: usize) -> Rows {
    let width = like.width();
    match like.as_sparse() {
        Some(_) => bags(len, SPARSE_WIDTH, SPARSE_TERMS, 1).into(),
        None => shares((MAX_VALUES / width).clamp(2, len), width, 1).into(),
    }
}

pub(super) fn agrees(job: &Compare, gpu: &Arc<Gpu>) -> Result<bool> {
    let top = job.top_on_gpu();
    let left = generated(&job.comparison.right, ROWS);
    let right = generated(&job.comparison.right, top.unwrap_or(0) + OTHERS);
    // The host spreads rows to their similar words, and the kernel takes a plain cosine.
    let metric = match job.comparison.metric {
        Metric::SoftCosine => Metric::Cosine,
        metric => metric,
    };
    let comparison = &Comparison::new(&left, &right, metric)?;
    let sample = Compare { comparison, top };
    let rows = 0..left.len();
    let mut truth = Vec::new();
    comparison.fill(
        &mut *cpu::start(comparison, SimdLevel::best()),
        rows.clone(),
        &mut truth,
    )?;

    let mut comparer = super::gpu::start(&sample, gpu)?;
    let mut values = Vec::new();
    let mut pairs = Vec::new();
    if let Some(top) = top {
        let mut lists = Vec::new();
        comparison.find_nearest(&mut *comparer, rows, top, &mut lists, &mut values)?;
        for (list, truth) in lists.into_iter().zip(truth.chunks(right.len())) {
            let mut sorted = truth.to_vec();
            sorted.sort_by(|a, b| (a * list.sign).total_cmp(&(b * list.sign)));
            // Near ties may change places, so a value is held against its pair's and its rank's.
            for (found, of_rank) in list.nearest_first().into_iter().zip(sorted) {
                pairs.extend([(found.value, truth[found.other]), (found.value, of_rank)]);
            }
        }
    } else {
        comparison.fill(&mut *comparer, rows, &mut values)?;
        pairs.extend(values.into_iter().zip(truth));
    }
    Ok(f64::from(largest_gap(pairs.into_iter())) <= 2.0 * TOLERANCE)
}
