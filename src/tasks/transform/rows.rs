//! The rows of `transform`, and its dense vectors as a table or a `.npy` file.

use ndarray::ArrayView2;

use crate::corpus::Column;
use crate::formats::{Cell, NpyWriter};
use crate::models::{Embedded, ReceiveBatch};
use crate::tasks::Output;
use crate::{Corpus, Error, Result};

/// Takes a document's place, its known tokens and its vector.
type WriteVector<'a> = &'a mut dyn FnMut(usize, usize, &[f32]) -> Result<()>;

/// Writes a row for each document. Each way of doing so returns every document's known tokens.
pub(super) struct DocumentRows<'a> {
    pub output: &'a Output<'a>,
    pub corpus: &'a Corpus,
    /// The input's own columns, which the rows carry.
    pub kept: Vec<&'a Column>,
    /// Where topics were dropped: each document's known tokens, with those that go to them.
    pub with_dropped: Option<Vec<usize>>,
}

impl<'a> DocumentRows<'a> {
    /// The names of the fields. `vector` is the last, if the rows have it.
    pub fn names(&self, has_vector: bool) -> Vec<&'a str> {
        let mut names = vec!["id", "tokens"];
        names.extend(self.with_dropped.as_ref().map(|_| "dropped_tokens"));
        names.extend(self.kept.iter().map(|column| column.name.as_str()));
        names.extend(has_vector.then_some("vector"));
        names
    }

    /// One document's cells, up to its vector.
    pub fn cells(&self, document: usize, tokens: usize) -> Vec<Cell<'a>> {
        let mut cells = Vec::with_capacity(self.kept.len() + 3);
        cells.push(Cell::Text(&self.corpus.ids()[document]));
        cells.push(Cell::Count(tokens as u64));
        let known = self.with_dropped.as_ref().map(|known| known[document]);
        cells.extend(known.map(|known| Cell::Count(known.saturating_sub(tokens) as u64)));
        let own = self.kept.iter().map(|column| &column.values[document]);
        cells.extend(own.map(Cell::Text));
        cells
    }

    /// For vectors that stay in memory as one matrix.
    pub fn write_without_vectors(&self, tokens: Vec<usize>) -> Result<Vec<usize>> {
        self.output.write_rows(&self.names(false), |rows| {
            let mut documents = tokens.iter().enumerate();
            documents.try_for_each(|(document, &tokens)| rows.write(&self.cells(document, tokens)))
        })?;
        Ok(tokens)
    }

    /// Writes the vectors that `embed` hands on, as they come. `columns` names their places.
    pub fn write_dense(
        &self,
        columns: Vec<String>,
        embed: impl FnOnce(ReceiveBatch) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let mut all_tokens = Vec::new();
        let each_row = |write: WriteVector| {
            embed(&mut |batch| {
                for (&tokens, vector) in batch.tokens.iter().zip(dense(&batch).rows()) {
                    let vector = vector.to_slice().expect("rows are contiguous");
                    write(all_tokens.len(), tokens, vector)?;
                    all_tokens.push(tokens);
                }
                Ok(())
            })
        };
        if self.output.is_npy() {
            let failed = |cause| Error::write(self.output.name(), cause);
            let zeros = vec![0.0; columns.len()];
            self.output.write(|out| {
                let height = self.corpus.document_count();
                let mut matrix = NpyWriter::new(out, height, columns.len()).map_err(failed)?;
                // A matrix has no `tokens` to tell a prior's shares from a real document's.
                each_row(&mut |_, tokens, vector| {
                    let vector = if tokens == 0 { &zeros[..] } else { vector };
                    matrix.write(vector).map_err(failed)
                })
            })?;
        } else {
            self.output.write_rows(&self.names(true), |rows| {
                rows.set_vector_columns(columns);
                each_row(&mut |document, tokens, vector| {
                    let mut cells = self.cells(document, tokens);
                    cells.push(Cell::Vector(vector));
                    rows.write(&cells)
                })
            })?;
        }
        Ok(all_tokens)
    }
}

fn dense(batch: &Embedded) -> ArrayView2<'_, f32> {
    let vectors = batch.vectors.as_dense();
    vectors.expect("only TF-IDF's vectors are sparse").view()
}
