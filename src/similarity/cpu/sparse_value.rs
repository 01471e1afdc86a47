//! The value of two scaled sparse rows, from their product.

use std::cmp::Ordering;

use crate::compute::Accumulator;
use crate::linalg::{sum_of_squares, widened};
use crate::similarity::reference::squared_distance;
use crate::similarity::{Comparison, Metric, Weight};

/// Under this part of the squared lengths, a distance from a product has lost too many digits.
const MIN_SOUND_PART: f64 = 1e-6;

/// A scaled row with its squared length.
#[derive(Clone, Copy)]
pub struct Measured<'a> {
    pub weights: &'a [Weight],
    pub square: f64,
}

impl<'a> Measured<'a> {
    pub fn new(weights: &'a [Weight]) -> Self {
        Self {
            weights,
            square: sum_of_squares(widened(weights)),
        }
    }

    /// The products are added in the order of the columns, as everywhere else.
    pub fn product(self, other: &[Weight]) -> f64 {
        let mut ours = self.weights;
        let mut theirs = other;
        let mut sum = 0.0;
        while let ([x, our_rest @ ..], [y, their_rest @ ..]) = (ours, theirs) {
            match x.column.cmp(&y.column) {
                Ordering::Less => ours = our_rest,
                Ordering::Greater => theirs = their_rest,
                Ordering::Equal => {
                    sum += f64::from(x.value) * f64::from(y.value);
                    ours = our_rest;
                }
            }
        }
        sum
    }
}

/// One thread's means of turning products into values.
pub struct Valuer {
    /// The rows' scale, if the metric is a distance.
    scale: Option<f64>,
    scratch: Accumulator,
}

impl Valuer {
    pub fn new(comparison: &Comparison) -> Self {
        let scale = (comparison.metric == Metric::Euclidean).then_some(comparison.scale);
        Self {
            scale,
            scratch: Accumulator::new(scale.map_or(0, |_| comparison.right.width())),
        }
    }

    pub fn is_distance(&self) -> bool {
        self.scale.is_some()
    }

    #[inline(always)]
    pub fn cosine(product: f64) -> f32 {
        product.clamp(-1.0, 1.0) as f32
    }

    /// `other` is called only if the product does not settle the value.
    #[inline(always)]
    pub fn value<'a>(
        &mut self,
        own: Measured,
        other: impl FnOnce() -> Measured<'a>,
        product: f64,
    ) -> f32 {
        let Some(scale) = self.scale else {
            return Self::cosine(product);
        };
        let other = other();
        let squares = own.square + other.square;
        let mut squared = squares - 2.0 * product;
        if squared <= MIN_SOUND_PART * squares {
            squared = squared_distance(
                &mut self.scratch,
                widened(own.weights),
                widened(other.weights),
            );
        }
        (squared.sqrt() / scale) as f32
    }

    /// A pair with a lower product has a cost over `limit`, if its squared lengths sum to at least `squares`.
    pub fn least_product(&self, limit: f32, squares: f64) -> f64 {
        // Whatever rounds to the limit lies under the next number.
        let beyond = f64::from(limit.next_up());
        match self.scale {
            Some(scale) => {
                (squares * (1.0 - 2.0 * MIN_SOUND_PART) - (beyond * scale).powi(2)) / 2.0
            }
            None if limit >= 1.0 => f64::NEG_INFINITY,
            None => -beyond,
        }
    }
}
