//! Sparse rows as a Matrix Market file, which `scipy.io.mmread` and R's `Matrix::readMM` open.

use std::io::{self, Write};

use crate::similarity::SparseRows;

pub(crate) fn write_matrix_market(rows: &SparseRows, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "%%MatrixMarket matrix coordinate real general")?;
    writeln!(
        out,
        "{} {} {}",
        rows.len(),
        rows.width(),
        rows.weights().len()
    )?;
    for (row, number) in rows.rows().zip(1u64..) {
        row.iter().try_for_each(|weight| {
            writeln!(out, "{number} {} {}", weight.column + 1, weight.value)
        })?;
    }
    Ok(())
}
