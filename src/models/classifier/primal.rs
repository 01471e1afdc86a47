//! Fitting all classes' weights at once, by L-BFGS on `|w|^2 / 2 + cost x loss`.
//!
//! The optimiser's variables are the weights, each times the root of a guess at its curvature.

use rayon::prelude::*;

use super::design::{Design, stride};
use super::linear::{Labelled, Linear};
use super::loss::{Batch, Loss, NO_SCORE};
use super::temperature::HeldOut;
use crate::compute::simd::Aligned;
use crate::linalg::Lbfgs;
use crate::similarity::MatrixSize;
use crate::store::{FEWER_DOCUMENTS, require_memory};
use crate::{Observer, Result};

const MAX_ITERATIONS: usize = 1000;
const ROWS_TOGETHER: usize = 512;

/// One minimisation.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub cost: f64,
    /// How much each document counts.
    pub weights: &'a [f32],
    /// See [`Lbfgs::tolerance`].
    pub tolerance: f64,
}

/// A loss on labelled documents, with room to evaluate it.
pub(super) struct Primal<'a> {
    pub design: Design<'a>,
    labels: &'a [usize],
    pub columns: usize,
    loss: Loss,
    /// Features x columns: the weights, and then the loss's derivatives by them.
    table: Aligned<f32>,
    /// Documents x columns: the scores, and then the loss's derivatives by them.
    scores: Aligned<f32>,
}

/// What goes with the weights in [`Primal::table`].
struct Loaded {
    /// The weights' sum of squares.
    squares: f64,
    /// For each column, its bias less its weights' product with [`Design::offsets`].
    biases: Vec<f32>,
}

fn optimiser(is_dense: bool, tolerance: f64) -> Lbfgs {
    Lbfgs {
        // Beside a dense product the history is nearly free. With terms, reading it takes half the time.
        history: if is_dense { 20 } else { 4 },
        tolerance,
        max_iterations: MAX_ITERATIONS,
    }
}

impl<'a> Primal<'a> {
    /// What it takes beside features of this size, with `spare` more tables of weights.
    pub fn bytes(size: MatrixSize, columns: usize, spare: usize) -> usize {
        /// For a feature's scale, mean, sum of squares and start among the transposed rows.
        const BYTES_PER_FEATURE: usize = 48;
        let vectors = optimiser(size.weights.is_none(), 0.0).vectors() + spare;
        let cells = (size.rows + size.width) * stride(columns) + vectors * size.width * columns;
        size.bytes() + size.width * BYTES_PER_FEATURE + cells * size_of::<f32>()
    }

    /// Fails unless there is memory for it, and for `spare` more tables of weights.
    pub fn new(
        data: &Labelled<'a>,
        loss: Loss,
        spare: usize,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (documents, width) = data.rows.shape();
        let columns = data.columns();
        let bytes = Self::bytes(data.rows.size(), columns, spare);
        let what = format!("fitting {width} x {} weights", data.classes());
        require_memory(bytes as u64, &what, FEWER_DOCUMENTS)?;
        Ok(Self {
            design: Design::new(data.rows, observer)?,
            labels: data.labels,
            columns,
            loss,
            table: Aligned::zeroed(width * stride(columns)),
            scores: Aligned::zeroed(documents * stride(columns)),
        })
    }

    /// Weights of zero, as features x columns with the biases in a last row.
    pub fn zeros(&self) -> Vec<f32> {
        vec![0.0; (self.design.width + 1) * self.columns]
    }

    /// Moves `weights` to the minimum, and says whether they converged.
    pub fn minimise(
        &mut self,
        problem: Problem,
        weights: &mut Vec<f32>,
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<bool> {
        let scales = self.scales(problem.cost);
        self.rescale(weights, &scales, f32::recip);
        let optimiser = optimiser(self.design.is_dense(), problem.tolerance);
        let mut objective =
            |point: &[f32], gradient: &mut [f32]| self.evaluate(problem, &scales, point, gradient);
        let has_converged = optimiser.minimise(&mut objective, weights, report)?;
        self.rescale(weights, &scales, |scale| scale);
        Ok(has_converged)
    }

    /// Adds the scores that `weights` give to the documents that `counts` says count.
    pub fn add_held_out(&mut self, weights: &[f32], counts: &[f32], held_out: &mut HeldOut) {
        let ones = vec![1.0; self.design.width + 1];
        let biases = self.load(weights, &ones).biases;
        self.design
            .multiply(&self.table, self.columns, &mut self.scores);
        let documents = self
            .scores
            .chunks(stride(self.columns))
            .zip(self.labels)
            .zip(counts);
        for ((products, &label), &count) in documents.filter(|&(_, &count)| count > 0.0) {
            let scores = products
                .iter()
                .zip(&biases)
                .map(|(product, bias)| product + bias);
            held_out.push(scores, label, count);
        }
    }

    /// The scores that `weights` give to features as they were given.
    pub fn into_linear(self, mut weights: Vec<f32>, has_converged: bool) -> Linear {
        let biases = weights.split_off(self.design.width * self.columns);
        let mut linear = Linear {
            weights,
            biases: biases.into_iter().map(f64::from).collect(),
            has_converged,
        };
        self.design.restore(&mut linear);
        linear
    }

    /// The SVM's bias is the weight of a constant feature of 1. Logistic regression's is free, so
    /// that its probabilities follow the classes' shares at any cost.
    fn bias_penalty(&self) -> f32 {
        match self.loss {
            Loss::SquaredHinge => 1.0,
            Loss::Log => 0.0,
        }
    }

    /// For each feature and then the bias, its weights as multiples of their variables.
    fn scales(&self, cost: f64) -> Vec<f32> {
        // A guess at the loss's mean second derivative near the minimum. Terms can fit nearly every
        // document, so there the log loss flattens as the cost grows.
        let of_log_loss = 0.1 / self.columns as f64;
        let curvature = match self.loss {
            Loss::SquaredHinge => 0.2,
            Loss::Log if self.design.is_dense() => of_log_loss,
            Loss::Log => of_log_loss / (1.0 + cost * self.design.mean_square()).sqrt(),
        };
        let scale =
            |penalty: f64, square: f64| (penalty + cost * curvature * square).sqrt().recip() as f32;
        let bias = scale(self.bias_penalty().into(), self.design.documents as f64);
        let features = self.design.squares.iter().map(|&square| scale(1.0, square));
        features.chain([bias]).collect()
    }

    fn rescale(&self, weights: &mut [f32], scales: &[f32], factor: fn(f32) -> f32) {
        for (row, &scale) in weights.chunks_mut(self.columns).zip(scales) {
            let factor = factor(scale);
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
    }

    /// The objective at `point`, whose gradient it writes.
    fn evaluate(
        &mut self,
        problem: Problem,
        scales: &[f32],
        point: &[f32],
        gradient: &mut [f32],
    ) -> f64 {
        let columns = self.columns;
        let stride = stride(columns);
        let width = self.design.width;
        let cost = problem.cost as f32;
        let Loaded {
            mut squares,
            biases,
        } = self.load(point, scales);
        let (loss, bias_slopes) = self.score(biases, problem.weights);
        let bias_slopes = Vec::from_iter(bias_slopes.into_iter().map(|slope| slope as f32));
        self.design
            .multiply_transposed(&self.scores, columns, &mut self.table);

        let (of_weights, of_biases) = gradient.split_at_mut(width * columns);
        let rows = (
            of_weights.par_chunks_mut(columns),
            point.par_chunks(columns),
            self.table.par_chunks(stride),
            scales,
            &self.design.offsets,
        );
        rows.into_par_iter().with_min_len(ROWS_TOGETHER).for_each(
            |(gradient, point, slopes, scale, offset)| {
                let slopes = slopes.iter().zip(&bias_slopes);
                for ((out, x), (slope, of_bias)) in gradient.iter_mut().zip(point).zip(slopes) {
                    *out = scale * (scale * x + cost * (slope - offset * of_bias));
                }
            },
        );
        let biases = point[width * columns..].iter().map(|x| x * scales[width]);
        for ((out, bias), slope) in of_biases.iter_mut().zip(biases).zip(bias_slopes) {
            *out = scales[width] * (self.bias_penalty() * bias + cost * slope);
            squares += f64::from(self.bias_penalty() * bias * bias);
        }
        squares / 2.0 + problem.cost * loss
    }

    /// Puts the features' weights in the padded table.
    fn load(&mut self, point: &[f32], scales: &[f32]) -> Loaded {
        let columns = self.columns;
        let stride = stride(columns);
        let width = self.design.width;
        let parts = (
            self.table[..width * stride].par_chunks_mut(ROWS_TOGETHER * stride),
            point.par_chunks(ROWS_TOGETHER * columns),
            scales.par_chunks(ROWS_TOGETHER),
            self.design.offsets.par_chunks(ROWS_TOGETHER),
        );
        let parts = parts
            .into_par_iter()
            .map(|(table, point, scales, offsets)| {
                let mut squares = vec![0.0; columns];
                let mut shifts = vec![0.0; columns];
                let rows = table.chunks_mut(stride).zip(point.chunks(columns));
                for ((weights, point), (scale, offset)) in rows.zip(scales.iter().zip(offsets)) {
                    weights[columns..].fill(0.0);
                    let sums = squares.iter_mut().zip(&mut shifts);
                    for ((weight, x), (square, shift)) in weights.iter_mut().zip(point).zip(sums) {
                        *weight = x * scale;
                        *square += f64::from(*weight * *weight);
                        *shift += f64::from(*weight * offset);
                    }
                }
                (squares.iter().sum(), shifts)
            });
        let (squares, shifts) = sum_in_order(parts.collect(), columns);
        let biases = point[width * columns..].iter().zip(shifts);
        Loaded {
            squares,
            biases: biases
                .map(|(x, shift)| x * scales[width] - shift as f32)
                .collect(),
        }
    }

    /// The loss of the loaded weights, and its derivatives by the biases.
    fn score(&mut self, mut biases: Vec<f32>, weights: &[f32]) -> (f64, Vec<f64>) {
        let columns = self.columns;
        let stride = stride(columns);
        biases.resize(stride, NO_SCORE);
        self.design.multiply(&self.table, columns, &mut self.scores);
        let parts = (
            self.scores[..self.design.documents * stride].par_chunks_mut(ROWS_TOGETHER * stride),
            self.labels.par_chunks(ROWS_TOGETHER),
            weights.par_chunks(ROWS_TOGETHER),
        );
        let parts = parts.into_par_iter().map(|(scores, labels, weights)| {
            let loss = self.loss.differentiate(Batch {
                scores,
                biases: &biases,
                labels,
                weights,
            });
            let mut slopes = vec![0.0; columns];
            for row in scores.chunks(stride) {
                slopes
                    .iter_mut()
                    .zip(row)
                    .for_each(|(sum, &x)| *sum += f64::from(x));
            }
            (loss, slopes)
        });
        sum_in_order(parts.collect(), columns)
    }
}

/// Adds up parts that each have one value and a row of `columns` more.
fn sum_in_order(parts: Vec<(f64, Vec<f64>)>, columns: usize) -> (f64, Vec<f64>) {
    let mut total = 0.0;
    let mut sums = vec![0.0; columns];
    for (value, row) in parts {
        total += value;
        sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
    }
    (total, sums)
}
