//! Comparing each row or document of one set with each of another.

mod delivery;

use std::path::{Path, PathBuf};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::options::{Measure, Reading, within};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Pairing, comparison_bytes};
use crate::formats::{is_npy, read_npy_charged};
use crate::message::field;
use crate::similarity::{Metric, Rows};
use crate::store::{FEWER_DOCUMENTS, Strings, reserve_memory};
use crate::{Error, Result};

use delivery::{Delivery, Ids};

/// Gives the value of every pair, or of each row's nearest few. Its rows have `id`, `other` and `value`.
///
/// With no second set the first is compared with itself, and a row is not among its own nearest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pairwise {
    /// Keeps only this many of the nearest for each row, so that the whole matrix is never held.
    pub top: Option<usize>,
    /// How a pair is compared. Matrices take only the metric, which is the cosine when unset.
    #[serde(flatten)]
    pub measure: Measure,
    /// How documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// A matrix with a row for each item. Any path converts into it, and so do [`Rows`].
#[derive(Debug, Clone, PartialEq)]
pub enum MatrixInput {
    /// A `.npy` file.
    File(PathBuf),
    /// A matrix that is in memory.
    Loaded(Rows),
}

impl<P: AsRef<Path>> From<P> for MatrixInput {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<Rows> for MatrixInput {
    fn from(rows: Rows) -> Self {
        Self::Loaded(rows)
    }
}

impl MatrixInput {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Loaded(_) => None,
        }
    }

    fn open(self) -> Result<Rows> {
        match self {
            Self::File(path) => {
                let (rows, memory) = read_npy_charged(&path)?;
                memory.keep();
                Ok(rows)
            }
            Self::Loaded(rows) => Ok(rows),
        }
    }
}

/// What [`Pairwise`] has found. Values that stay in memory are arrays, since there may be billions.
/// A pair in which a document has no known word has the value NaN.
#[derive(Debug, Clone, PartialEq)]
pub enum Pairs {
    /// The value of every pair of documents.
    All {
        /// A row for each of the first set, and a column for each of the second.
        values: Array2<f32>,
        /// The first set's ids.
        ids: Strings,
        /// The second set's ids.
        other_ids: Strings,
    },
    /// The value of every pair of rows: a row for each of the first matrix, and a column for each of the second.
    Matrix(Array2<f32>),
    /// The nearest rows of a matrix, with the nearest of all in the first column.
    Nearest {
        /// A row for each of the first set.
        values: Array2<f32>,
        /// Each value's row in the second set, from 0, or -1 where there are too few.
        places: Array2<i64>,
    },
    /// The values went to the file or the stream. With neither, they are the nearest documents,
    /// which the outcome's table has by their ids.
    Written,
}

impl Pairwise {
    /// Compares each of `first` with each of `second` by their vectors under `model`, and returns
    /// the values that stay in memory.
    pub fn run(
        &self,
        model: &ModelInput,
        first: &Documents,
        second: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Pairs>> {
        context.run(|task| {
            self.reading.check()?;
            let second_files = || second.into_iter().flat_map(Documents::files);
            let mut inputs = self.reading.files(first);
            inputs.extend(self.measure.files());
            inputs.extend(second_files().chain(model.file()));
            let output = self.output(&inputs, task)?;
            let engine = task.engine()?;
            if first.files().chain(second_files()).any(is_npy) {
                return Err(Error::setting(format!(
                    "a .npy matrix already holds vectors; leave {} out, and give {}",
                    field("model"),
                    field("metric"),
                )));
            }

            let opened = self.measure.open(model)?;
            let space = opened.space(1)?;
            if let Some(second) = second {
                first.refuse_pipe_twice(second)?;
            }
            let reader = self.reading.reader();
            let first_reader = second.map_or(reader, |second| reader.beside(second));
            let corpus = opened.read("read", first, first_reader, task)?;
            let others = second
                .map(|second| opened.read("others", second, reader.for_second(&[]), task))
                .transpose()?;
            let others = others.as_ref().unwrap_or(&corpus);
            let delivery = Delivery {
                top: self.top,
                ids: Ids::Documents(corpus.ids()),
                other_ids: Ids::Documents(others.ids()),
                is_one_set: second.is_none(),
                outside_dropped: opened.model.outside_dropped(),
                output: &output,
                engine: &engine,
                task,
            };
            delivery.check_room()?;
            delivery.deliver(&space.pair(&corpus, others, &engine, task)?)
        })
    }

    /// Compares each row of `first` with each row of `second`, and returns the values that stay in
    /// memory. Under a metric for distributions, a row of zeros is a document with no known word.
    pub fn run_on_matrices(
        &self,
        first: MatrixInput,
        second: Option<MatrixInput>,
        context: &Context,
    ) -> Result<Outcome<Pairs>> {
        context.run(|task| {
            self.reading.check()?;
            let matrices = [&first].into_iter().chain(&second);
            let inputs = Vec::from_iter(matrices.filter_map(MatrixInput::file));
            let output = self.output(&inputs, task)?;
            let engine = task.engine()?;
            let has_text = inputs.iter().any(|path| path.exists() && !is_npy(path));
            if has_text || self.measure.needs_model() || self.reading.changes_rows() {
                return Err(Error::setting(format!(
                    "give .npy matrices and no option for text, or give documents with {}, which turns them into vectors",
                    field("model"),
                )));
            }

            let first = first.open()?;
            let second = second.map(MatrixInput::open).transpose()?;
            let delivery = Delivery {
                top: self.top,
                ids: Ids::RowNumbers(first.len()),
                other_ids: Ids::RowNumbers(second.as_ref().unwrap_or(&first).len()),
                is_one_set: second.is_none(),
                outside_dropped: "",
                output: &output,
                engine: &engine,
                task,
            };
            delivery.check_room()?;
            let metric = self.measure.metric.unwrap_or(Metric::Cosine);
            let others = second.as_ref().unwrap_or(&first).size();
            let what = format!("comparing {} rows with {}", first.len(), others.rows);
            let bytes = comparison_bytes(first.len(), others, metric);
            let _memory = reserve_memory(bytes, &what, FEWER_DOCUMENTS)?;
            delivery.deliver(&Pairing::of_rows(first, second, metric)?)
        })
    }

    /// Checks `top`, and that the result's file can take what it asks for.
    fn output<'a>(&self, inputs: &[&Path], task: &'a Task) -> Result<Output<'a>> {
        within("top", self.top, 1..)?;
        let output = Output::new(task, inputs)?;
        if !output.is_npy() {
            output.format()?;
        } else if self.top.is_some() {
            return Err(Error::setting(format!(
                "{} gives rows of id, other and value; write them as .csv or .jsonl",
                field("top"),
            )));
        }
        Ok(output)
    }
}
