//! `transform` for TF-IDF, whose vectors stay sparse.

use crate::corpus::Column;
use crate::formats::{Cell, NpyWriter, write_matrix_market};
use crate::models::tfidf::{SparseVectors, TfIdf};
use crate::similarity::SparseRows;
use crate::{Corpus, Error, Result};

use super::output::Output;

/// A `.npy` spells out every zero, which is harmless only for a small matrix.
const MAX_DENSE_CELLS: usize = 1 << 26;

/// Returns each document's known tokens.
pub fn write(
    model: &TfIdf,
    corpus: &Corpus,
    kept: &[&Column],
    output: &Output,
) -> Result<Vec<usize>> {
    let SparseVectors { tokens, vectors } = model.transform(corpus)?;
    let failed = |cause| Error::write(output.name(), cause);
    if output.is_matrix_market() {
        output.write(|out| write_matrix_market(&vectors, out).map_err(failed))?;
    } else if output.is_npy() {
        write_dense(&vectors, output)?;
    } else {
        output.write_rows(&super::transform::names(kept), |rows| {
            vectors.rows().enumerate().try_for_each(|(document, row)| {
                let terms =
                    Vec::from_iter(row.iter().map(|weight| model.term(weight.column as usize)));
                let weights = Vec::from_iter(
                    terms
                        .iter()
                        .zip(row)
                        .map(|(term, weight)| (&**term, weight.value)),
                );
                rows.write(&super::transform::cells(
                    corpus,
                    kept,
                    (document, tokens[document]),
                    Cell::Weights(&weights),
                ))
            })
        })?;
    }
    Ok(tokens)
}

fn write_dense(vectors: &SparseRows, output: &Output) -> Result<()> {
    let rows = vectors.len();
    let width = vectors.width();
    if rows.saturating_mul(width) > MAX_DENSE_CELLS {
        return Err(Error::limit(format!(
            "{rows} x {width} values, nearly all zero, would take {:.1} GB as .npy\n  \
             Write .mtx, which scipy.io.mmread opens as a sparse matrix, or .jsonl.",
            rows as f64 * width as f64 * 4e-9
        )));
    }
    let failed = |cause| Error::write(output.name(), cause);
    output.write(|out| {
        let mut matrix = NpyWriter::new(out, rows, width).map_err(failed)?;
        vectors.rows().try_for_each(|row| {
            let mut dense = vec![0.0; width];
            row.iter()
                .for_each(|weight| dense[weight.column as usize] = weight.value);
            matrix.write(&dense).map_err(failed)
        })
    })
}
