//! Sums of products over the rows of a tall table, in an order that does not depend on threads.

use ndarray::{Array2, s};
use rayon::prelude::*;

use crate::progress::stop_if_cancelled;

/// The rows in one matrix product.
const BLOCK_ROWS: usize = 256;
/// The values that threads work out before those are added up, unless there are more threads than that serves.
const CELLS_AT_ONCE: usize = 1 << 21;

/// Gives `add` what `make` returns for each item, in order. Each result has about `cells` values.
pub(super) fn fold_in_order<T: Send>(
    items: usize,
    cells: usize,
    make: impl Fn(usize) -> T + Sync,
    mut add: impl FnMut(T),
) {
    let at_once = (CELLS_AT_ONCE / cells.max(1)).max(rayon::current_num_threads());
    for start in (0..items).step_by(at_once) {
        stop_if_cancelled();
        let wave = (start..items.min(start + at_once)).into_par_iter();
        let made: Vec<T> = wave.map(&make).collect();
        made.into_iter().for_each(&mut add);
    }
}

/// `width` x `columns`: each column of a table times each of its first `columns`.
pub(super) fn column_products(
    rows: usize,
    (width, columns): (usize, usize),
    write_row: impl Fn(usize, &mut [f64]) + Sync,
) -> Array2<f64> {
    let of_block = |block: usize| {
        let first = block * BLOCK_ROWS;
        let mut table = Array2::zeros((BLOCK_ROWS.min(rows - first), width));
        for (index, mut row) in (first..).zip(table.rows_mut()) {
            write_row(index, row.as_slice_mut().expect("rows are contiguous"));
        }
        table.t().dot(&table.slice(s![.., ..columns]))
    };
    let mut sums = Array2::zeros((width, columns));
    match rows {
        0 => {}
        1..=BLOCK_ROWS => sums += &of_block(0),
        _ => fold_in_order(rows.div_ceil(BLOCK_ROWS), sums.len(), of_block, |part| {
            sums += &part
        }),
    }
    sums
}
