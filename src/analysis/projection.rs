//! Taking one direction out of documents' vectors.

use ndarray::{ArrayViewMut1, aview1};
use rayon::prelude::*;

use crate::similarity::Rows;

/// Each dense row, less its part along `direction`, which has unit length.
pub(super) fn without_direction(rows: Rows, direction: &[f32]) -> Rows {
    let name = rows.name().to_owned();
    let single = match rows.as_dense() {
        Some(values) if values.is_standard_layout() => rows,
        _ => rows.like(rows.len(), || (), |(), row| rows.entries(row)),
    };
    let mut values = single.into_dense().expect("word vectors are dense");
    let direction = aview1(direction);
    let cells = values.as_slice_mut().expect("rows are contiguous");
    cells.par_chunks_mut(direction.len()).for_each(|row| {
        let mut row = ArrayViewMut1::from(row);
        let along = row.dot(&direction);
        row.scaled_add(-along, &direction);
    });
    Rows::from(values).named(name)
}
