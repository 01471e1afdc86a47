//! The leading singular vectors of a sparse matrix, by subspace iteration with a shift.
//!
//! An orthonormal basis on the matrix's shorter side is multiplied by the matrix and its transpose,
//! again and again. Taking away half of the lowest estimate of a squared singular value damps the
//! unwanted directions about twice as fast as the plain iteration does.

use faer::{Mat, Side};

use super::backend::{Backend, unsettled};
use super::orthonormal::orthonormal;
use super::{Block, Operator};
use crate::compute::simd::LANES;
use crate::{Event, Observer, Result};

/// With a shorter side up to this, the basis is the whole side, and nothing is left to iterate.
const MAX_EXACT_SIDE: usize = 256;
/// By default a small matrix is iterated until it settles, and a large one for about this many multiply-adds.
const DEFAULT_WORK: usize = 1 << 34;
const MIN_DEFAULT_ITERATIONS: usize = 4;
const MAX_DEFAULT_ITERATIONS: usize = 300;
/// It has settled when no wanted squared value grows by this part in an iteration.
const SETTLED: f64 = 1e-6;
/// A squared value under this part of the largest, as beside one huge document, would drown in the
/// rounding of two products in a row. The basis is then orthonormalised between them too.
const STEEP: f64 = 1e-5;
/// A singular value under this part of the matrix's norm is rounding.
pub(super) const MIN_VALUE: f64 = 1e-6;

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

/// An orthonormal basis on the shorter side, and how it was reached.
struct Subspace<Block> {
    basis: Block,
    iterations: u32,
    has_settled: bool,
}

impl Svd {
    /// The columns that are iterated, for a matrix with this shorter side.
    pub fn width(&self, side: usize) -> usize {
        let padded = (self.dimensions + (self.dimensions / 10).max(LANES)).next_multiple_of(LANES);
        // A basis of a good part of a small side would cost more to settle than the whole side does.
        let affordable = (4 * padded).min(8 * MAX_EXACT_SIDE);
        if side <= MAX_EXACT_SIDE.max(affordable).max(padded + padded / 2) {
            side
        } else {
            padded
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Decomposition<'a> {
    pub(super) svd: Svd,
    pub(super) operator: &'a Operator<'a>,
    /// The columns of the basis.
    pub(super) width: usize,
}

impl<'a> Decomposition<'a> {
    pub fn new(svd: Svd, operator: &'a Operator<'a>) -> Self {
        Self {
            svd,
            operator,
            width: svd.width(operator.shorter_side()),
        }
    }

    fn is_exact(&self) -> bool {
        self.width >= self.operator.shorter_side()
    }

    /// The multiply-adds of one iteration, roughly.
    pub(super) fn iteration_work(&self) -> usize {
        let sparse = 2 * self.operator.matrix.weights().len();
        let dense = 4 * self.operator.shorter_side() * self.width;
        (sparse + dense + 20 * self.width * self.width) * self.width
    }

    pub(super) fn max_iterations(&self) -> u32 {
        if self.is_exact() {
            return 0;
        }
        let affordable = DEFAULT_WORK / self.iteration_work();
        let default = affordable.clamp(MIN_DEFAULT_ITERATIONS, MAX_DEFAULT_ITERATIONS);
        self.svd.iterations.unwrap_or(default as u32)
    }

    pub(super) fn factorize<B: Backend>(
        &self,
        backend: &mut B,
        observer: &dyn Observer,
    ) -> Result<Factors> {
        let operator = self.operator;
        let subspace = self.find_subspace(backend, observer)?;
        let image = backend.multiply(operator.to_longer(), &subspace.basis)?;
        let gram = backend.gram(&image)?;
        let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(unsettled)?;
        let rounding = MIN_VALUE.powi(2) * operator.norm_squared;
        let order = (0..gram.nrows()).rev().take(self.svd.dimensions);
        let order = Vec::from_iter(order.take_while(|&at| eigen.S()[at] > rounding));
        let values = Vec::from_iter(order.iter().map(|&at| eigen.S()[at].sqrt()));

        // The right singular vectors lie on the side of the columns.
        let is_wide = operator.is_wide();
        let rotation = Mat::from_fn(gram.nrows(), order.len().max(1), |i, j| {
            match order.get(j) {
                Some(&at) => eigen.U()[(i, at)] / if is_wide { values[j] } else { 1.0 },
                None => 0.0,
            }
        });
        let span = if is_wide { &image } else { &subspace.basis };
        let vectors = backend.times(span, rotation.as_ref())?;
        let mut vectors = backend.fetch(vectors)?;
        fix_signs(&mut vectors);
        let scatter = operator.scatter();
        let factors = Factors {
            values,
            vectors,
            means: operator.means.clone(),
            scatter: if scatter > rounding { scatter } else { 0.0 },
            iterations: subspace.iterations,
            has_settled: subspace.has_settled,
        };
        backend.ensure(
            || factors.are_possible_for(operator),
            "its singular vectors cannot be those of the matrix",
        )?;
        Ok(factors)
    }

    fn find_subspace<B: Backend>(
        &self,
        backend: &mut B,
        observer: &dyn Observer,
    ) -> Result<Subspace<B::Block>> {
        if self.is_exact() {
            let identity = Block::from_fn(self.width, self.width, |i, j| f32::from(i == j));
            return Ok(Subspace {
                basis: backend.store(identity)?,
                iterations: 0,
                has_settled: true,
            });
        }
        let mut basis = self.random_basis(backend)?;
        let planned = self.max_iterations();
        let mut earlier = vec![0.0; self.width];
        let mut done = 0;
        let mut has_settled = false;
        while done < planned && !(has_settled && self.svd.iterations.is_none()) {
            let (next, estimates) = self.advance(backend, basis)?;
            basis = orthonormal(backend, next)?;
            done += 1;
            observer.report(Event::Iterated {
                unit: "iteration",
                done: done.into(),
                planned: planned.into(),
            })?;
            let pairs = estimates.iter().zip(&earlier);
            let mut wanted = pairs.rev().take(self.svd.dimensions);
            has_settled = wanted.all(|(now, before)| now - before <= SETTLED * now.abs());
            earlier = estimates;
        }
        Ok(Subspace {
            // One pass leaves nearly dependent columns a little askew.
            basis: orthonormal(backend, basis)?,
            iterations: done,
            has_settled,
        })
    }

    fn random_basis<B: Backend>(&self, backend: &mut B) -> Result<B::Block> {
        let noise = Block::random(self.operator.longer_side(), self.width, self.svd.seed);
        let noise = backend.store(noise)?;
        let start = backend.multiply(self.operator.to_shorter(), &noise)?;
        drop(noise);
        orthonormal(backend, start)
    }

    /// A block that spans the next basis, and this one's estimates of the squared values, rising.
    fn advance<B: Backend>(
        &self,
        backend: &mut B,
        basis: B::Block,
    ) -> Result<(B::Block, Vec<f64>)> {
        let image = backend.multiply(self.operator.to_longer(), &basis)?;
        let mut next = backend.multiply(self.operator.to_shorter(), &image)?;
        let estimates = eigenvalues(backend.inner_products(&basis, &next)?)?;
        let least_wanted = estimates[self.width - self.svd.dimensions];
        if least_wanted >= STEEP * estimates[self.width - 1] {
            let shift = (estimates[0].max(0.0) / 2.0) as f32;
            backend.subtract_multiple(&mut next, shift, &basis)?;
            return Ok((next, estimates));
        }
        drop((basis, next));
        let estimates = eigenvalues(backend.gram(&image)?)?;
        let image = orthonormal(backend, image)?;
        let image = orthonormal(backend, image)?;
        let next = backend.multiply(self.operator.to_shorter(), &image)?;
        Ok((orthonormal(backend, next)?, estimates))
    }
}

impl Factors {
    /// Whether they have what every truncated SVD has, however far from settled it is.
    fn are_possible_for(&self, operator: &Operator) -> bool {
        const SLACK: f64 = 1e-2;
        let total = match operator.centred {
            true => self.scatter,
            false => operator.norm_squared,
        };
        // The largest squared value is at least the mean one.
        let mean = total / operator.shorter_side() as f64;
        let Some(&largest) = self.values.first() else {
            return SLACK * mean <= MIN_VALUE.powi(2) * operator.norm_squared;
        };
        let mut squares = vec![0.0; self.values.len()];
        for row in self.vectors.values.chunks(self.vectors.width) {
            for (square, &weight) in squares.iter_mut().zip(row) {
                *square += f64::from(weight).powi(2);
            }
        }
        // A small value's vector is a difference of large ones, and has their rounding.
        let is_unit = |(square, value): (&f64, &f64)| {
            (square - 1.0).abs() <= SLACK + MIN_VALUE * largest / value
        };
        let found: f64 = self.values.iter().map(|value| value * value).sum();
        found <= (1.0 + SLACK) * operator.norm_squared
            && squares.iter().zip(&self.values).all(is_unit)
    }
}

/// Rising.
fn eigenvalues(symmetric: Mat<f64>) -> Result<Vec<f64>> {
    symmetric
        .self_adjoint_eigenvalues(Side::Lower)
        .map_err(unsettled)
}

/// Makes each column's largest weight positive. Of weights that are equal but for rounding, the first decides.
pub(super) fn fix_signs(vectors: &mut Block) {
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
