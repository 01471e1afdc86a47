//! `transform` for TF-IDF, whose vectors stay sparse.

use super::rows::DocumentRows;
use crate::formats::{Cell, NpyWriter, write_matrix_market};
use crate::models::Embedded;
use crate::models::tfidf::TfIdf;
use crate::similarity::SparseRows;
use crate::tasks::Output;
use crate::{Error, Observer, Result};

/// A `.npy` spells out every zero, which is harmless only for a small matrix.
const MAX_DENSE_CELLS: usize = 1 << 26;

impl DocumentRows<'_> {
    /// Writes a `.mtx` or a `.npy` file.
    pub fn write_sparse_matrix(&self, all: Embedded) -> Result<Vec<usize>> {
        let output = self.output;
        let vectors = all.vectors.as_sparse();
        let vectors = vectors.expect("TF-IDF's vectors are sparse");
        if output.is_matrix_market() {
            let failed = |cause| Error::write(output.name(), cause);
            output.write(|out| write_matrix_market(vectors, out).map_err(failed))?;
        } else {
            write_with_zeros(vectors, output)?;
        }
        Ok(all.tokens)
    }

    /// Writes rows a batch at a time. In each, the vector is its terms with their weights.
    pub fn write_terms(&self, model: &TfIdf, observer: &dyn Observer) -> Result<Vec<usize>> {
        let mut all_tokens = Vec::new();
        self.output.write_rows(&self.names(true), |rows| {
            model.transform_in_batches(self.corpus, 0, observer, &mut |batch| {
                for (row, tokens) in batch.vectors.rows().zip(batch.tokens) {
                    let terms = row.iter().map(|weight| model.term(weight.column as usize));
                    let terms = Vec::from_iter(terms);
                    let weights = terms.iter().zip(row);
                    let weights = Vec::from_iter(weights.map(|(term, at)| (&**term, at.value)));
                    let mut cells = self.cells(all_tokens.len(), tokens);
                    cells.push(Cell::Weights(&weights));
                    rows.write(&cells)?;
                    all_tokens.push(tokens);
                }
                Ok(())
            })
        })?;
        Ok(all_tokens)
    }
}

fn write_with_zeros(vectors: &SparseRows, output: &Output) -> Result<()> {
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
            for weight in row {
                dense[weight.column as usize] = weight.value;
            }
            matrix.write(&dense).map_err(failed)
        })
    })
}
