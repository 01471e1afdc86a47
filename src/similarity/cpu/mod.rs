//! The `cpu` engine. A pair's value depends on its two rows alone, whatever tile it falls in.

mod bytes;
mod dense;
mod estimate;
mod panels;
mod postings;
mod scan;
mod screen;
mod soft;
mod sparse;
mod sparse_value;
mod sweep;
mod terms;

use super::Comparison;
use super::comparison::Comparer;
use crate::compute::SimdLevel;
use crate::similarity::size::MAX_SCANS;

pub(super) fn start<'a>(comparison: &'a Comparison<'a>, simd: SimdLevel) -> Box<dyn Comparer + 'a> {
    match (comparison.right.as_sparse(), comparison.table) {
        (Some(right), Some(table)) => {
            Box::new(soft::Soft::new(comparison, &table.factor, right, simd))
        }
        (Some(right), None) if comparison.left.len() <= MAX_SCANS => {
            Box::new(scan::Scan { comparison, right })
        }
        (Some(right), None) => Box::new(sparse::Sparse::new(comparison, right)),
        (None, _) => Box::new(dense::Dense::new(comparison, simd)),
    }
}
