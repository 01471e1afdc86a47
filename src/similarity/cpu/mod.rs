//! The `cpu` engine. A pair's value depends on its two rows alone, whatever tile it falls in.

mod dense;
mod soft;
mod sparse;
mod terms;

use super::Comparison;
use super::comparison::Comparer;
use crate::compute::SimdLevel;

pub(super) fn start<'a>(comparison: &'a Comparison<'a>, simd: SimdLevel) -> Box<dyn Comparer + 'a> {
    match (comparison.right.as_sparse(), comparison.table) {
        (Some(right), Some(table)) => {
            Box::new(soft::Soft::new(comparison, &table.factor, right, simd))
        }
        (Some(right), None) => Box::new(sparse::Sparse::new(comparison, right)),
        (None, _) => Box::new(dense::Dense::new(comparison, simd)),
    }
}
