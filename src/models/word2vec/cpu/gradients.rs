//! One band of a run's gradients.
//!
//! Each place has one gradient for all the windows that reach it. An output's gradient is a sum of
//! its sources, so only their slopes are kept.

use fearless_simd::{f32x16, prelude::*};

use super::plan::{GROUP, Plan, Scores, Window};
use super::sums::{Put, row_of, sum_rows};
use super::table::Frozen;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::compute::vector_math::{exp, ln};
use crate::models::word2vec::{RUN, Setup};

#[derive(Default)]
pub(super) struct Gradients {
    /// What is multiplied with outputs: in skip-gram the places' vectors, and in CBOW the windows' means.
    pub sources: Aligned<f32>,
    /// For each group and each of its sources: minus the loss's slopes, times the rate.
    pub slopes: Vec<Scores>,
    /// For each group of skip-gram.
    pub groups: Vec<Sources>,
    /// For each place.
    pub inputs: Aligned<f32>,
    /// Since it was last taken.
    pub loss: f64,
}

/// Where a group's sources and slopes are.
#[derive(Clone, Copy)]
pub(super) struct Sources {
    pub first_slope: u32,
    pub window: Window,
}

impl Gradients {
    /// From the `products` of one band or two. Both find the same slopes, so only one `adds_loss`.
    #[inline(always)]
    pub fn find_slopes<'a, S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        plan: &Plan,
        mut products: impl Iterator<Item = &'a [Scores]>,
        (rate, adds_loss): (f32, bool),
        signs: &mut Vec<Scores>,
    ) {
        self.groups.clear();
        signs.clear();
        if setup.settings.is_cbow() {
            signs.resize(plan.groups.len(), [0.0; _]);
            for (signs, group) in signs.iter_mut().zip(&plan.groups) {
                *signs = group.signs(simd);
            }
        } else {
            for group in &plan.groups {
                let window = plan.window(group);
                let first_slope = signs.len();
                self.groups.push(Sources {
                    first_slope: first_slope as u32,
                    window,
                });
                signs.resize(first_slope + window.contexts().len(), group.signs(simd));
            }
        }
        signs.push([0.0; _]);

        let first = products.next().unwrap_or_default();
        let second = products.next();
        self.slopes.resize(first.len(), [0.0; _]);
        let first = pairs(first);
        let second = second.map(pairs);
        let mut loss = f32x16::splat(simd, 0.0);
        let scores = self.slopes.as_flattened_mut().as_chunks_mut().0;
        for (at, (scores, signs)) in scores.iter_mut().zip(pairs(signs)).enumerate() {
            let mut products = f32x16::load_array_ref(simd, &first[at]);
            if let Some(second) = second {
                products += f32x16::load_array_ref(simd, &second[at]);
            }
            let signs = f32x16::load_array_ref(simd, signs);
            let margin = (signs * products).min(30.0);
            let odds = exp(margin) + 1.0;
            if adds_loss {
                loss = (ln(odds) - margin).mul_add(signs.abs(), loss);
            }
            (signs * rate / odds).store_array(scores);
        }
        self.loss += f64::from(loss.reduce_sum());
    }

    /// Finds the gradient of each place.
    #[inline(always)]
    pub fn find_inputs<S: Simd>(
        &mut self,
        setup: &Setup,
        band: Frozen<S>,
        (plan, next): (&Plan, &Plan),
        scratch: &mut Aligned<f32>,
    ) {
        let simd = band.simd;
        let depth = band.depth;
        let is_cbow = setup.settings.is_cbow();
        self.inputs.grow(plan.words.len() * depth * LANES);
        scratch.grow(RUN * depth * LANES);
        let inputs = &mut self.inputs.vectors_mut()[..plan.words.len() * depth];
        let of_windows = scratch.vectors_mut();
        let mut later_groups = plan.later_groups(next);
        if !is_cbow {
            inputs.fill([0.0; LANES]);
        }
        let mut slopes = self.slopes.iter();
        for group in &plan.groups {
            if let Some(later) = later_groups.next() {
                band.prefetch(&later.rows);
            }
            let outputs = band.rows(&group.rows);
            let mut terms = || {
                let slopes = slopes.next().unwrap_or(&[0.0; _]);
                (0..GROUP).map(move |j| (slopes[j], outputs[j]))
            };
            if is_cbow {
                let gradient = &mut of_windows[usize::from(group.window) * depth..][..depth];
                match group.is_first() {
                    true => sum_rows(simd, (Put::Over, gradient), 1.0, terms()),
                    false => sum_rows(simd, (Put::Onto, gradient), 1.0, terms()),
                }
                continue;
            }
            for place in plan.window(group).contexts() {
                sum_rows(
                    simd,
                    (Put::Onto, &mut inputs[place * depth..][..depth]),
                    1.0,
                    terms(),
                );
            }
        }
        if is_cbow {
            for (gradient, &reached) in inputs.chunks_exact_mut(depth).zip(&plan.reached) {
                let terms =
                    set_bits(reached).map(|window| (1.0, row_of(of_windows, window, depth)));
                sum_rows(simd, (Put::Over, gradient), 1.0, terms);
            }
        }
    }
}

#[inline(always)]
fn pairs(scores: &[Scores]) -> &[Vector] {
    scores.as_flattened().as_chunks().0
}

#[inline(always)]
fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
