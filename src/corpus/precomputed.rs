//! Vectors that another program made for the documents, such as a neural model's embeddings.
//!
//! They join a corpus before any document is left out, and go wherever its documents go. So a row
//! stays with its document through filters, splits and folds.

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::Array2;
use rayon::prelude::*;

use super::Corpus;
use crate::message::{command, field, switch};
use crate::store::{Charge, FEWER_DOCUMENTS, zeroed_table};
use crate::{Error, Result};

/// So that the sum of a row's squares fits single precision.
const LARGEST_VALUE: f32 = 1e15;

/// A vector for each of some documents, in their order. A clone shares the values.
#[derive(Debug, Clone)]
pub struct PrecomputedVectors {
    name: String,
    /// The whole matrix, in row-major order.
    values: Arc<Array2<f32>>,
    /// Each document's row in it.
    rows: Arc<[usize]>,
    /// The matrix's part of the budget of a task that holds it.
    memory: Option<Arc<Charge>>,
}

impl PartialEq for PrecomputedVectors {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.values == other.values && self.rows == other.rows
    }
}

impl PrecomputedVectors {
    /// `values` has a row for each document, and messages call it `name`. A row of zeros stands for a
    /// document that has no vector. It fails on a value that is not finite, and if all are zero.
    pub fn new(name: impl ToString, values: Array2<f32>) -> Result<Self> {
        let name = name.to_string();
        let values = match values.is_standard_layout() {
            true => values,
            false => values.as_standard_layout().into_owned(),
        };
        match fault_in(&values) {
            Some(problem) => Err(Error::input(name, problem)),
            None => Ok(Self {
                name,
                rows: (0..values.nrows()).collect(),
                values: Arc::new(values),
                memory: None,
            }),
        }
    }

    /// Whether they already count against a budget.
    pub(crate) fn is_charged(&self) -> bool {
        self.memory.is_some()
    }

    /// The same vectors, which hold `memory` for as long as any clone of them lives.
    pub(crate) fn charged(self, memory: Charge) -> Self {
        Self {
            memory: Some(Arc::new(memory)),
            ..self
        }
    }

    /// What messages call them, such as the path that they were read from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of documents, and the length of each one's vector.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows.len(), self.values.ncols())
    }

    /// Where a document's vector is in the matrix that was given, from 0.
    pub(crate) fn row_of(&self, document: usize) -> usize {
        self.rows[document]
    }

    /// Whether a document's row is more than zeros.
    pub(crate) fn has_vector(&self, document: usize) -> bool {
        self.of(document).iter().any(|&x| x != 0.0)
    }

    /// A copy of the documents' vectors.
    pub(crate) fn to_array(&self) -> Result<Array2<f32>> {
        let (documents, width) = self.shape();
        let mut copy = zeroed_table(documents, width, FEWER_DOCUMENTS)?;
        let cells = copy.as_slice_mut().expect("rows are contiguous");
        let rows = cells.par_chunks_mut(width).enumerate();
        rows.for_each(|(document, row)| row.copy_from_slice(self.of(document)));
        Ok(copy)
    }

    pub(super) fn of(&self, document: usize) -> &[f32] {
        let row = self.values.row(self.rows[document]);
        row.to_slice().expect("rows are contiguous")
    }

    pub(super) fn subset(&self, documents: &[usize]) -> Self {
        Self {
            rows: documents.iter().map(|&at| self.rows[at]).collect(),
            ..self.clone()
        }
    }

    /// Those of each part in turn. None unless all are rows of one matrix, as a split's sides are.
    pub(super) fn joined(parts: &[&Corpus]) -> Option<Self> {
        let first = parts.first()?.vectors()?;
        let mut rows = Vec::new();
        for part in parts {
            let is_same = |own: &&Self| Arc::ptr_eq(&own.values, &first.values);
            rows.extend_from_slice(&part.vectors().filter(is_same)?.rows);
        }
        Some(Self {
            rows: rows.into(),
            ..first.clone()
        })
    }

    /// For each document, the first of `other` that has the very same vector.
    pub(crate) fn places_in(&self, other: &Self) -> Vec<Option<usize>> {
        let mut first = HashMap::<&[u32], usize>::default();
        for place in (0..other.rows.len()).filter(|&place| other.has_vector(place)) {
            let bits = bytemuck::cast_slice(other.of(place));
            first.entry(bits).or_insert(place);
        }
        let place = |document| {
            let bits: &[u32] = bytemuck::cast_slice(self.of(document));
            first.get(bits).copied()
        };
        (0..self.rows.len()).into_par_iter().map(place).collect()
    }
}

fn fault_in(values: &Array2<f32>) -> Option<String> {
    let cells = values.as_slice().expect("rows are contiguous");
    if cells.is_empty() {
        return Some("the matrix is empty".to_owned());
    }
    let is_unfit = |x: &f32| x.is_nan() | (x.abs() > LARGEST_VALUE);
    // A fold has no early exit, and so is vectorised.
    let has_unfit = |row: &[f32]| row.iter().fold(false, |any, x| any | is_unfit(x));
    let Some(row) = cells.chunks(values.ncols()).position(has_unfit) else {
        let problem = "every value is zero, so no document has a vector";
        return cells.iter().all(|&x| x == 0.0).then(|| problem.to_owned());
    };
    let column = values.row(row).iter().position(is_unfit)?;
    Some(format!(
        "row {}, column {} (counting from 1) is {:.3e}; every value must be a number within {LARGEST_VALUE:e} of 0\n  \
         For a document that has no vector, give a row of zeros.",
        row + 1,
        column + 1,
        values[[row, column]],
    ))
}

impl Corpus {
    /// The documents' precomputed vectors, if they were given any.
    pub fn vectors(&self) -> Option<&PrecomputedVectors> {
        self.vectors.as_ref()
    }

    /// Gives each document its row of `vectors`. It fails unless there are as many of both.
    pub fn set_vectors(&mut self, vectors: PrecomputedVectors) -> Result<()> {
        let (rows, columns) = vectors.shape();
        let documents = self.document_count();
        if rows == documents {
            self.vectors = Some(vectors);
            return Ok(());
        }
        let advice = if rows as u64 == self.filled_documents() {
            "That many have a word. A blank document needs its row too, which may be zeros."
                .to_owned()
        } else if columns == documents {
            "The matrix may be transposed; a document's vector is a row.".to_owned()
        } else {
            format!(
                "Give a row for each document in input order, also for those that {} or {} leave out.",
                field("where"),
                switch("dedupe"),
            )
        };
        let problem = format!(
            "the number of rows is {rows}, and the number of documents in {} is {documents}\n  {advice}",
            self.name
        );
        Err(Error::input(vectors.name, problem))
    }

    /// Fails if there are vectors, since those are of whole documents.
    pub(super) fn refuse_cutting_vectors(&self) -> Result<()> {
        let Some(vectors) = &self.vectors else {
            return Ok(());
        };
        Err(Error::setting(format!(
            "the rows of {} are of whole documents, so pieces would have no vectors\n  \
             Cut the documents first, with {} or your own program, and give a row for each piece.",
            vectors.name,
            command("prepare"),
        )))
    }
}
