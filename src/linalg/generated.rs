//! Sparse matrices for probes and trials.

use super::SparseRows;
use crate::compute::random::{Stream, another};

/// The weights that are drawn for each row. Those that fall in one column are summed.
pub(super) const ROW_WEIGHTS: usize = 64;

/// Its columns are as unequally common as words are, so its transpose has long and empty rows.
pub(super) fn like_documents(rows: usize, columns: usize) -> SparseRows {
    let row = |(): &mut (), row: usize| {
        let stream = Stream::new(1, row as u32);
        let weight = |at: usize| {
            let random = stream.at(at as u32);
            let unit = |random: u32| f64::from(random) / (f64::from(u32::MAX) + 1.0);
            let column = (columns as f64).powf(unit(random)) as u32 - 1;
            (column, unit(another(random)) as f32)
        };
        (0..ROW_WEIGHTS).map(weight).collect()
    };
    SparseRows::build(0..rows, columns, || (), row)
}

/// Enough rows for sums in several parts, and enough columns for a row in several segments.
pub(super) fn for_probe() -> SparseRows {
    like_documents(600, 300)
}

/// The columns of a probe's blocks. The kernels are the same at every width, so it need not grow for ever.
pub(super) fn probe_width(width: usize) -> usize {
    width.min(256)
}
