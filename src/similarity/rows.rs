//! A matrix to compare, and what a metric asks of it.

use std::borrow::Cow;

use ndarray::Array2;
use rayon::prelude::*;

use super::extent::Extent;
use super::matrix::{Matrix, SharedMatrix};
use super::size::MatrixSize;
use super::{Metric, SparseRows};
use crate::linalg::widened;
use crate::message::field_is;
use crate::{Error, Result};

/// So that a Euclidean distance fits single precision.
const LARGEST_COORDINATE: f64 = 1e30;

/// A dense or sparse matrix with a vector in each row. It is made from an `Array2` or a
/// [`SharedMatrix`] of `f32` or `f64`, or from [`SparseRows`].
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    name: String,
    pub(super) values: Values,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Values {
    Single(Matrix<f32>),
    /// Kept, since a probability too small for `f32` still has a logarithm.
    Double(Matrix<f64>),
    Sparse(SparseRows),
}

macro_rules! rows_from {
    ($($source:ty => $variant:ident),*) => {
        $(impl From<$source> for Rows {
            fn from(values: $source) -> Self {
                Self { name: "the matrix".to_owned(), values: Values::$variant(values.into()) }
            }
        })*
    };
}
rows_from!(
    Array2<f32> => Single,
    Array2<f64> => Double,
    SharedMatrix<f32> => Single,
    SharedMatrix<f64> => Double,
    SparseRows => Sparse
);

impl Rows {
    /// Sets what errors call it.
    pub fn named(self, name: impl ToString) -> Self {
        Self {
            name: name.to_string(),
            ..self
        }
    }

    /// What errors call it, which is `the matrix` unless it is [`named`](Self::named).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        match &self.values {
            Values::Single(values) => values.shape(),
            Values::Double(values) => values.shape(),
            Values::Sparse(values) => (values.len(), values.width()),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.shape().0
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns, which is the length of each vector.
    pub fn width(&self) -> usize {
        self.shape().1
    }

    /// The values, if they are dense and in single precision, as a model's vectors are unless they are sparse.
    /// There are none for a [`SharedMatrix`].
    pub fn as_dense(&self) -> Option<&Array2<f32>> {
        match &self.values {
            Values::Single(Matrix::Owned(values)) => Some(values),
            _ => None,
        }
    }

    /// As [`as_dense`](Self::as_dense), without a copy.
    pub fn into_dense(self) -> Option<Array2<f32>> {
        match self.values {
            Values::Single(Matrix::Owned(values)) => Some(values),
            _ => None,
        }
    }

    /// The values, if they are sparse, as a TF-IDF model's vectors are.
    pub fn as_sparse(&self) -> Option<&SparseRows> {
        match &self.values {
            Values::Sparse(values) => Some(values),
            _ => None,
        }
    }

    pub(crate) fn to_sparse(&self) -> Cow<'_, SparseRows> {
        let row = |(): &mut (), row| {
            (0..)
                .zip(self.values(row).into_iter().map(|x| x as f32))
                .collect()
        };
        self.as_sparse().map_or_else(
            || Cow::Owned(SparseRows::build(0..self.len(), self.width(), || (), row)),
            Cow::Borrowed,
        )
    }

    pub(crate) fn size(&self) -> MatrixSize {
        MatrixSize {
            rows: self.len(),
            width: self.width(),
            weights: self.as_sparse().map(|rows| rows.weights().len()),
        }
    }

    /// The values that a row stores.
    pub(crate) fn row_len(&self, row: usize) -> usize {
        self.as_sparse()
            .map_or(self.width(), |rows| rows.row(row).len())
    }

    /// It is at least 1.
    pub(crate) fn mean_row_len(&self) -> usize {
        let mean = |rows: &SparseRows| rows.weights().len() / rows.len().max(1);
        self.as_sparse().map_or(self.width(), mean).max(1)
    }

    /// Up to `len` of the rows, evenly spaced.
    pub(crate) fn sample(&self, len: usize) -> Self {
        let len = len.min(self.len());
        self.like(len, || (), |(), at| self.entries(at * self.len() / len))
    }

    /// A row's columns and values.
    pub(crate) fn entries(&self, row: usize) -> Vec<(u32, f64)> {
        match self.as_sparse() {
            Some(rows) => widened(rows.row(row)).collect(),
            None => (0..).zip(self.values(row)).collect(),
        }
    }

    /// Hands on a row's columns and values in column order, with no copy.
    #[inline]
    pub(crate) fn visit(&self, row: usize, mut receive: impl FnMut(u32, f64)) {
        match &self.values {
            Values::Single(values) => (values.row(row).iter().enumerate())
                .for_each(|(column, &x)| receive(column as u32, x.into())),
            Values::Double(values) => (values.row(row).iter().enumerate())
                .for_each(|(column, &x)| receive(column as u32, x)),
            Values::Sparse(values) => {
                widened(values.row(row)).for_each(|(column, x)| receive(column, x))
            }
        }
    }

    /// Rows as wide and as sparse as these, from the columns and values that `row` gives.
    pub(crate) fn like<Scratch>(
        &self,
        len: usize,
        scratch: impl Fn() -> Scratch + Sync + Send,
        row: impl Fn(&mut Scratch, usize) -> Vec<(u32, f64)> + Sync,
    ) -> Self {
        let narrowed = |scratch: &mut Scratch, at| {
            row(scratch, at)
                .into_iter()
                .map(|(column, x)| (column, x as f32))
        };
        if self.as_sparse().is_some() {
            return SparseRows::build(0..len, self.width(), scratch, |scratch, at| {
                narrowed(scratch, at).collect()
            })
            .into();
        }
        let mut dense = Array2::<f32>::zeros((len, self.width()));
        let rows = dense
            .as_slice_mut()
            .expect("rows are contiguous")
            .par_chunks_mut(self.width())
            .enumerate();
        rows.for_each_init(scratch, |scratch, (at, cells)| {
            narrowed(scratch, at).for_each(|(column, x)| cells[column as usize] = x)
        });
        dense.into()
    }

    /// A row's values. Of a sparse row, only those that are stored.
    pub(crate) fn values(&self, row: usize) -> Vec<f64> {
        match &self.values {
            Values::Single(values) => values.row(row).iter().map(|&x| x.into()).collect(),
            Values::Double(values) => values.row(row).to_vec(),
            Values::Sparse(values) => values.row(row).iter().map(|w| w.value.into()).collect(),
        }
    }

    /// Only these rows, which must be rising.
    pub(crate) fn select(self, rows: &[usize]) -> Self {
        if rows.len() == self.len() {
            return self;
        }
        let values = match self.values {
            Values::Single(values) => Values::Single(values.select(rows).into()),
            Values::Double(values) => Values::Double(values.select(rows).into()),
            Values::Sparse(values) => Values::Sparse(values.into_selected(rows.iter().copied())),
        };
        Self { values, ..self }
    }

    /// Fails on the first row that `metric` cannot take.
    pub(crate) fn check(&self, metric: Metric) -> Result<()> {
        self.survey(metric).map(drop)
    }

    /// As [`check`](Self::check), and returns the largest magnitude from the same pass.
    pub(super) fn survey(&self, metric: Metric) -> Result<f64> {
        let extent = match &self.values {
            Values::Single(values) => Extent::of(values.cells()),
            Values::Double(values) => Extent::of(values.cells()),
            Values::Sparse(values) => Extent::of_weights(values.weights()),
        };
        let largest = extent.highest.max(-extent.lowest);
        let is_sound = extent.is_finite
            && match metric {
                Metric::Cosine | Metric::SoftCosine => true,
                Metric::Euclidean => largest <= LARGEST_COORDINATE,
                _ => extent.lowest == 0.0 && !self.filled_rows().contains(&false),
            };
        if !is_sound {
            self.check_some(metric, |_| true)?;
        }
        Ok(largest)
    }

    /// Whether each row has a value that is not zero.
    fn filled_rows(&self) -> Vec<bool> {
        let is_filled = |row| match &self.values {
            Values::Single(values) => values.row(row).iter().any(|&x| x != 0.0),
            Values::Double(values) => values.row(row).iter().any(|&x| x != 0.0),
            Values::Sparse(values) => !values.row(row).is_empty(),
        };
        (0..self.len()).into_par_iter().map(is_filled).collect()
    }

    /// False for a row of zeros. It fails on any other fault, and if all rows are zeros.
    pub(crate) fn are_distributions(&self, metric: Metric) -> Result<Vec<bool>> {
        let filled = self.filled_rows();
        // With no such row, or only such rows, the comparison's own check says what is wrong.
        if !filled.contains(&true) || !filled.contains(&false) {
            return Ok(vec![true; self.len()]);
        }
        self.check_some(metric, |row| filled[row])?;
        Ok(filled)
    }

    fn check_some(&self, metric: Metric, is_checked: impl Fn(usize) -> bool + Sync) -> Result<()> {
        let rows = (0..self.len())
            .into_par_iter()
            .filter(|&row| is_checked(row));
        let fault = rows.find_map_first(|row| {
            let (at, problem) = fault_in(&self.values(row), metric)?;
            let column = at.map(|at| {
                self.as_sparse()
                    .map_or(at, |rows| rows.row(row)[at].column as usize)
            });
            let column = column.map(|column| format!(", column {}", column + 1));
            Some(format!(
                "row {}{} (counting from 1) {problem}",
                row + 1,
                column.unwrap_or_default()
            ))
        });
        fault.map_or(Ok(()), |problem| Err(Error::input(&self.name, problem)))
    }
}

pub(super) fn largest_magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, x| x.abs().max(largest))
}

/// The place of the fault, unless it is the whole row's, and what it is.
pub(super) fn fault_in(values: &[f64], metric: Metric) -> Option<(Option<usize>, String)> {
    let first = |is_wrong: fn(f64) -> bool, why: &str| {
        let at = values.iter().position(|&x| is_wrong(x))?;
        Some((Some(at), format!("is {:.3e}{why}", values[at])))
    };
    first(|x| !x.is_finite(), "; every value must be a finite number").or_else(|| match metric {
        Metric::Euclidean => first(|x| x.abs() > LARGEST_COORDINATE, ", past the limit of 1e30"),
        Metric::Cosine | Metric::SoftCosine => None,
        _ if values.iter().any(|&x| x < 0.0) => {
            let why = format!(
                ", and a probability cannot be negative\n  For vectors with signs use {} or euclidean.",
                field_is("metric", "cosine")
            );
            first(|x| x < 0.0, &why)
        }
        _ => {
            let problem = "is all zeros, so it is no distribution";
            values.iter().all(|&x| x == 0.0).then(|| (None, problem.to_owned()))
        }
    })
}

/// Scales a row to a length of 1. A zero row stays zero.
pub(super) fn to_unit_length(row: &mut [f64]) {
    divide_by(row, |row| row.iter().map(|x| x * x).sum::<f64>().sqrt());
}

pub(super) fn to_distribution(row: &mut [f64]) {
    divide_by(row, |row| row.iter().sum());
}

fn divide_by(row: &mut [f64], size: impl Fn(&[f64]) -> f64) {
    let largest = largest_magnitude(row);
    if largest > 0.0 {
        // First to at most 1, so that the size neither overflows nor vanishes.
        row.iter_mut().for_each(|x| *x /= largest);
        let size = size(row);
        row.iter_mut().for_each(|x| *x /= size);
    }
}
