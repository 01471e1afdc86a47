//! Sums of products over the rows of a tall table, in an order that does not depend on threads.

use ndarray::{Array1, Array2, ArrayView1, s};

use super::slices::for_each_in_order;

/// The rows in one matrix product.
const BLOCK_ROWS: usize = 256;

/// `width` x `columns`: each column of a table times each of its first `columns`.
pub(crate) fn column_products(
    rows: usize,
    (width, columns): (usize, usize),
    write_row: impl Fn(usize, &mut [f64]) + Sync,
) -> Array2<f64> {
    let of_block = |&first: &usize| {
        let mut table = Array2::zeros((BLOCK_ROWS.min(rows - first), width));
        for (index, mut row) in (first..).zip(table.rows_mut()) {
            write_row(index, row.as_slice_mut().expect("rows are contiguous"));
        }
        table.t().dot(&table.slice(s![.., ..columns]))
    };
    let mut sums = Array2::zeros((width, columns));
    match rows {
        0 => {}
        1..=BLOCK_ROWS => sums += &of_block(&0),
        _ => {
            let firsts = Vec::from_iter((0..rows).step_by(BLOCK_ROWS));
            for_each_in_order(&firsts, of_block, |part| sums += &part);
        }
    }
    sums
}

/// Columns x columns: the sums of a table's products about its columns' `means`.
pub(crate) fn scatter_about<'a, T: Copy + Into<f64> + 'a>(
    means: &Array1<f64>,
    rows: usize,
    row: impl Fn(usize) -> ArrayView1<'a, T> + Sync,
) -> Array2<f64> {
    column_products(rows, (means.len(), means.len()), |index, centred| {
        for ((cell, &value), mean) in centred.iter_mut().zip(row(index)).zip(means) {
            *cell = value.into() - mean;
        }
    })
}
