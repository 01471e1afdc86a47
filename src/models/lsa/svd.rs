//! The leading singular vectors of a sparse matrix, by subspace iteration with a shift.
//!
//! An orthonormal basis on the matrix's shorter side is multiplied by the matrix and its transpose,
//! again and again. Taking away half of the lowest estimate of a squared singular value damps the
//! unwanted directions about twice as fast as the plain iteration does.

use faer::{Mat, Side};

use super::Block;
use super::product::{Multiply, Products};
use crate::compute::random::Stream;
use crate::compute::simd::LANES;
use crate::similarity::{SparseRows, sum_of_squares, widened};
use crate::{Engine, Error, Event, Observer, Result};

/// With a shorter side up to this, the basis is the whole side, and nothing is left to iterate.
const LARGEST_EXACT_SIDE: usize = 256;
/// By default a small matrix is iterated until it settles, and a large one for about this many multiply-adds.
const USUAL_WORK: usize = 1 << 34;
const USUAL_ITERATIONS: (usize, usize) = (4, 300);
/// It has settled when no wanted squared value grows by this part in an iteration.
const SETTLED: f64 = 1e-6;
/// A squared value under this part of the largest, as beside one huge document, would drown in the
/// rounding of two products in a row. The basis is then orthonormalised between them too.
const STEEP: f64 = 1e-5;
/// A singular value under this part of the matrix's norm is rounding.
const LEAST_VALUE: f64 = 1e-6;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Svd {
    pub dimensions: usize,
    /// Takes each column's mean away, without filling the matrix in.
    pub centred: bool,
    pub iterations: Option<u32>,
    pub seed: u64,
}

pub(crate) struct Factors {
    /// Falling. There are fewer than were asked for if the rank is lower.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns. The largest weight of each is positive.
    pub vectors: Block,
    /// Of the columns, whether or not they were taken away.
    pub means: Vec<f64>,
    /// The sum of the squared distances of the rows from their mean.
    pub scatter: f64,
    pub iterations: u32,
    pub has_settled: bool,
}

/// One direction of the product, less an outer product when the matrix is centred.
struct Operator<'a> {
    multiply: Multiply<'a>,
    outer: Option<[&'a [f64]; 2]>,
}

impl Operator<'_> {
    fn times(&mut self, dense: &Block) -> Result<Block> {
        let mut product = (self.multiply)(dense)?;
        if let Some([left, right]) = self.outer {
            let sums = dense.weighted_sum(right);
            product.update(|row, cells| {
                cells
                    .iter_mut()
                    .zip(&sums)
                    .for_each(|(cell, sum)| *cell -= (left[row] * sum) as f32)
            });
        }
        Ok(product)
    }
}

impl Svd {
    /// The columns that are iterated, for a matrix with this shorter side.
    pub fn width(&self, side: usize) -> usize {
        let padded = (self.dimensions + (self.dimensions / 10).max(LANES)).next_multiple_of(LANES);
        // A basis of a good part of a small side would cost more to settle than the whole side does.
        let affordable = (4 * padded).min(8 * LARGEST_EXACT_SIDE);
        if side <= LARGEST_EXACT_SIDE.max(affordable).max(padded + padded / 2) {
            side
        } else {
            padded
        }
    }

    pub fn of(
        &self,
        matrix: &SparseRows,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Factors> {
        let (rows, columns) = (matrix.len(), matrix.width());
        let (transposed, ones) = (matrix.transposed(), vec![1.0; rows]);
        let means = Vec::from_iter(
            transposed
                .rows()
                .map(|column| widened(column).map(|(_, x)| x).sum::<f64>() / rows as f64),
        );
        // Each product crosses to the GPU and back, and no measurement yet shows that this pays.
        let products = engine.start(&Products([matrix, &transposed]), observer)?;
        let outers = [[&ones[..], &means[..]], [&means[..], &ones[..]]]
            .map(|outer| self.centred.then_some(outer));
        let mut operators = Vec::from_iter(
            products
                .into_iter()
                .zip(outers)
                .map(|(multiply, outer)| Operator { multiply, outer }),
        );
        let is_wide = rows < columns;
        operators.rotate_left(is_wide.into());
        let (to_long, to_short) = operators.split_at_mut(1);
        let (to_long, to_short) = (&mut to_long[0], &mut to_short[0]);

        let (side, width) = (rows.min(columns), self.width(rows.min(columns)));
        let (basis, iterations, has_settled) = match width == side {
            true => (
                Block::from_fn(side, side, |i, j| f32::from(i == j)),
                0,
                true,
            ),
            false => {
                let work =
                    (2 * matrix.weights().len() + 4 * side * width + 20 * width * width) * width;
                let most = (USUAL_WORK / work).clamp(USUAL_ITERATIONS.0, USUAL_ITERATIONS.1) as u32;
                let noise = |i: usize, j| {
                    Stream::new(self.seed, j as u32).at(i as u32) as i32 as f32 / i32::MAX as f32
                };
                let start = to_short
                    .times(&Block::from_fn(rows.max(columns), width, noise))?
                    .orthonormal();
                self.iterate(
                    start,
                    [to_long, to_short],
                    self.iterations.unwrap_or(most),
                    observer,
                )?
            }
        };

        let image = to_long.times(&basis)?;
        let norm_squared = sum_of_squares(widened(matrix.weights()));
        let eigen = image
            .gram()
            .self_adjoint_eigen(Side::Lower)
            .map_err(unsettled)?;
        let order = (0..image.width).rev().take(self.dimensions);
        let order = Vec::from_iter(
            order.take_while(|&at| eigen.S()[at] > LEAST_VALUE.powi(2) * norm_squared),
        );
        let values = Vec::from_iter(order.iter().map(|&at| eigen.S()[at].sqrt()));
        let turn = |i, j: usize| {
            if j < order.len() {
                eigen.U()[(i, order[j])] / if is_wide { values[j] } else { 1.0 }
            } else {
                0.0
            }
        };
        let mut vectors = if is_wide { &image } else { &basis }
            .times(Mat::from_fn(image.width, order.len().max(1), turn).as_ref());
        fix_signs(&mut vectors);
        let scatter =
            norm_squared - rows as f64 * means.iter().map(|mean| mean * mean).sum::<f64>();
        let scatter = if scatter > LEAST_VALUE.powi(2) * norm_squared {
            scatter
        } else {
            0.0
        };
        Ok(Factors {
            values,
            vectors,
            means: means.clone(),
            scatter,
            iterations,
            has_settled,
        })
    }

    fn iterate(
        &self,
        mut basis: Block,
        [to_long, to_short]: [&mut Operator; 2],
        most: u32,
        observer: &dyn Observer,
    ) -> Result<(Block, u32, bool)> {
        let (mut earlier, mut done, mut has_settled) = (vec![0.0; basis.width], 0, false);
        while done < most {
            let image = to_long.times(&basis)?;
            let mut next = to_short.times(&image)?;
            let mut estimates = eigenvalues(basis.products_with(&next))?;
            let least_wanted = estimates[basis.width - self.dimensions];
            if least_wanted < STEEP * estimates[basis.width - 1] {
                estimates = eigenvalues(image.gram())?;
                next = to_short
                    .times(&image.orthonormal().orthonormal())?
                    .orthonormal();
            } else {
                let shift = (estimates[0].max(0.0) / 2.0) as f32;
                next.update(|row, cells| {
                    cells
                        .iter_mut()
                        .zip(basis.row(row))
                        .for_each(|(cell, x)| *cell -= shift * x)
                });
            }
            (basis, done) = (next.orthonormal(), done + 1);
            observer.report(Event::Iterated {
                unit: "iteration",
                done: done.into(),
                planned: most.into(),
            })?;
            let mut wanted = estimates.iter().zip(&earlier).rev().take(self.dimensions);
            has_settled = wanted.all(|(now, before)| now - before <= SETTLED * now.abs());
            if has_settled && self.iterations.is_none() {
                break;
            }
            earlier = estimates;
        }
        // One pass leaves nearly dependent columns a little askew.
        Ok((basis.orthonormal(), done, has_settled))
    }
}

/// Rising.
fn eigenvalues(symmetric: Mat<f64>) -> Result<Vec<f64>> {
    symmetric
        .self_adjoint_eigenvalues(Side::Lower)
        .map_err(unsettled)
}

fn unsettled(cause: impl std::fmt::Debug) -> Error {
    Error::Limit(format!(
        "the eigenvalues did not settle ({cause:?}); try another --seed"
    ))
}

/// Makes each column's largest weight positive. Of weights that are equal but for rounding, the first decides.
fn fix_signs(vectors: &mut Block) {
    let mut leaders = vec![0.0f32; vectors.width];
    for row in vectors.values.chunks(vectors.width) {
        for (leader, &x) in leaders.iter_mut().zip(row) {
            *leader = if x.abs() > 1.001 * leader.abs() {
                x
            } else {
                *leader
            };
        }
    }
    vectors.update(|_, cells| {
        cells
            .iter_mut()
            .zip(&leaders)
            .for_each(|(cell, leader)| *cell = *cell * leader.signum() + 0.0)
    });
}
