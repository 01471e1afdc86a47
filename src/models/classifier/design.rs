//! The training documents' features as a design matrix, with its two products.
//!
//! The tables that it multiplies have a column for each class. They lie row by row, and rows are
//! padded to whole vectors unless there is one column.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::linear::Linear;
use super::progress::Progress;
use super::rotation::Rotation;
use crate::compute::SimdLevel;
use crate::compute::simd::LANES;
use crate::linalg::{SparseRows, sparse_product_into, sum_of_squares, widened};
use crate::similarity::Rows;
use crate::{Observer, Result};

/// The mean squared length that dense vectors are brought to.
const DENSE_SQUARE: f64 = 4.0;
const ROWS_TOGETHER: usize = 512;
/// The most parts that a sum over dense rows is cut into.
const MAX_PARTS: usize = 32;

/// Documents x features, with each feature's mean taken away. That leaves the bias independent of
/// the weights, so the optimiser needs fewer iterations.
pub(super) struct Design<'a> {
    pub documents: usize,
    pub width: usize,
    /// For each feature, its sum of squares.
    pub squares: Vec<f64>,
    /// For each feature, the mean that the products still include. Taking it from sparse rows
    /// would fill them, so the caller takes it from the biases.
    pub offsets: Vec<f32>,
    scales: Vec<Scale>,
    /// What dense features went through after their scales.
    rotation: Option<Rotation>,
    values: Values<'a>,
}

enum Values<'a> {
    Sparse {
        rows: &'a SparseRows,
        columns: SparseRows,
    },
    /// They are standardised, so that the cost means the same whatever their scale.
    Dense { standardised: Vec<f32> },
}

/// A feature's mean, and what it is multiplied by after that is taken away.
#[derive(Clone, Copy)]
struct Scale {
    mean: f64,
    factor: f64,
}

/// The distance between the rows of a table that has this many columns.
pub(super) fn stride(columns: usize) -> usize {
    match columns {
        1 => 1,
        _ => columns.next_multiple_of(LANES),
    }
}

impl<'a> Design<'a> {
    pub fn new(rows: &'a Rows, observer: &dyn Observer) -> Result<Self> {
        match rows.as_sparse() {
            Some(rows) => Ok(Self::sparse(rows)),
            None => Self::dense(rows, observer),
        }
    }

    fn sparse(rows: &'a SparseRows) -> Self {
        let documents = rows.len() as f64;
        let columns = rows.transposed();
        let moments = (0..rows.width()).into_par_iter().map(|feature| {
            let column = widened(columns.row(feature));
            let mean = column.clone().map(|(_, x)| x).sum::<f64>() / documents;
            let square = sum_of_squares(column) - documents * mean * mean;
            (Scale { mean, factor: 1.0 }, square.max(0.0))
        });
        let (scales, squares): (Vec<Scale>, Vec<f64>) = moments.unzip();
        Self {
            documents: rows.len(),
            width: rows.width(),
            squares,
            offsets: scales.iter().map(|scale| scale.mean as f32).collect(),
            scales,
            rotation: None,
            values: Values::Sparse { rows, columns },
        }
    }

    fn dense(rows: &Rows, observer: &dyn Observer) -> Result<Self> {
        let (documents, width) = rows.shape();
        let scales = standard_scales(rows);
        let mut standardised = vec![0.0; documents * width];
        let outputs = standardised.par_chunks_mut(width).enumerate();
        outputs.for_each(|(document, cells)| {
            for ((cell, x), scale) in cells.iter_mut().zip(rows.values(document)).zip(&scales) {
                *cell = ((x - scale.mean) * scale.factor) as f32;
            }
        });
        let rotation = Rotation::of(&standardised, width);
        let together = documents.div_ceil(MAX_PARTS).max(ROWS_TOGETHER);
        let parts = standardised.par_chunks_mut(together * width).enumerate();
        let progress = Progress::new(observer, "percent prepared", parts.len());
        let of_part = |(at, part): (usize, &mut [f32])| -> Result<Vec<f64>> {
            let mut squares = vec![0.0; width];
            for (done, rows) in part.chunks_mut(ROWS_TOGETHER * width).enumerate() {
                if let Some(rotation) = &rotation {
                    rotation.apply(rows);
                }
                for row in rows.chunks(width) {
                    squares
                        .iter_mut()
                        .zip(row)
                        .for_each(|(sum, x)| *sum += f64::from(x * x));
                }
                progress.report(at, ((done + 1) * ROWS_TOGETHER) as f64 / together as f64)?;
            }
            Ok(squares)
        };
        let parts = parts.map(of_part).collect::<Result<Vec<_>>>()?;
        let square = |feature: usize| parts.iter().map(|part| part[feature]).sum::<f64>();
        Ok(Self {
            documents,
            width,
            squares: (0..width).map(square).collect(),
            offsets: vec![0.0; width],
            scales,
            rotation,
            values: Values::Dense { standardised },
        })
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.values, Values::Dense { .. })
    }

    /// The mean squared length of a document's row.
    pub fn mean_square(&self) -> f64 {
        self.squares.iter().sum::<f64>() / self.documents as f64
    }

    /// Itself times features x `columns`.
    pub fn multiply(&self, table: &[f32], columns: usize, product: &mut [f32]) {
        let stride = stride(columns);
        match &self.values {
            Values::Sparse { rows, .. } => {
                sparse_product_into(rows, table, stride, SimdLevel::best(), product);
            }
            Values::Dense { standardised } => {
                let table = view(table, self.width, columns);
                let parts = standardised.par_chunks(ROWS_TOGETHER * self.width);
                let products = product.par_chunks_mut(ROWS_TOGETHER * stride);
                parts.zip(products).for_each(|(part, product)| {
                    let part = self.rows_of(part);
                    let product = view_mut(product, part.nrows(), columns);
                    matmul(product, Accum::Replace, part, table, 1.0, Par::Seq);
                });
            }
        }
    }

    /// Its transpose times documents x `columns`.
    pub fn multiply_transposed(&self, table: &[f32], columns: usize, product: &mut [f32]) {
        let stride = stride(columns);
        match &self.values {
            Values::Sparse { columns, .. } => {
                sparse_product_into(columns, table, stride, SimdLevel::best(), product);
            }
            Values::Dense { standardised } => {
                let together = self.documents.div_ceil(MAX_PARTS).max(ROWS_TOGETHER);
                let parts = standardised.par_chunks(together * self.width);
                let tables = table.par_chunks(together * stride);
                let terms = parts.zip(tables).map(|(part, table)| {
                    let part = self.rows_of(part);
                    let table = view(table, part.nrows(), columns);
                    let mut term = vec![0.0; self.width * stride];
                    let cells = view_mut(&mut term, self.width, columns);
                    matmul(
                        cells,
                        Accum::Replace,
                        part.transpose(),
                        table,
                        1.0,
                        Par::Seq,
                    );
                    term
                });
                let terms: Vec<Vec<f32>> = terms.collect();
                product.fill(0.0);
                for term in terms {
                    product.iter_mut().zip(term).for_each(|(sum, x)| *sum += x);
                }
            }
        }
    }

    fn rows_of<'b>(&self, part: &'b [f32]) -> MatRef<'b, f32> {
        MatRef::from_row_major_slice(part, part.len() / self.width, self.width)
    }

    /// Turns weights for its own features into weights for the features as they were given.
    pub fn restore(&self, linear: &mut Linear) {
        if let Some(rotation) = &self.rotation {
            rotation.undo(&mut linear.weights);
        }
        for (weights, scale) in linear
            .weights
            .chunks_mut(linear.biases.len())
            .zip(&self.scales)
        {
            for (weight, bias) in weights.iter_mut().zip(&mut linear.biases) {
                *weight = (f64::from(*weight) * scale.factor) as f32;
                *bias -= f64::from(*weight) * scale.mean;
            }
        }
    }
}

fn view(table: &[f32], rows: usize, columns: usize) -> MatRef<'_, f32> {
    let stride = stride(columns);
    MatRef::from_row_major_slice(&table[..rows * stride], rows, stride).subcols(0, columns)
}

fn view_mut(table: &mut [f32], rows: usize, columns: usize) -> MatMut<'_, f32> {
    let stride = stride(columns);
    MatMut::from_row_major_slice_mut(&mut table[..rows * stride], rows, stride)
        .subcols_mut(0, columns)
}

/// They give every feature a mean of 0 and the same variance. One that never varies becomes 0.
fn standard_scales(rows: &Rows) -> Vec<Scale> {
    let (documents, width) = rows.shape();
    let mut moments = vec![[0.0; 2]; width];
    for document in 0..documents {
        for ([sum, squares], x) in moments.iter_mut().zip(rows.values(document)) {
            *sum += x;
            *squares += x * x;
        }
    }
    let scale = |sums: [f64; 2]| {
        let [mean, square] = sums.map(|sum| sum / documents as f64);
        let factor = match square - mean * mean {
            variance if variance > 1e-10 * square => {
                (DENSE_SQUARE / width as f64 / variance).sqrt()
            }
            _ => 0.0,
        };
        Scale { mean, factor }
    };
    moments.into_iter().map(scale).collect()
}
