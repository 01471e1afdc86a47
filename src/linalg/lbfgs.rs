//! L-BFGS with a backtracking line search, for smooth functions of up to billions of variables.
//!
//! The two-loop recursion (Nocedal and Wright, algorithm 7.4) runs on the inner products of the
//! stored vectors, so an iteration reads each of them twice: once for those products, and once to
//! combine them. Vectors are cut at fixed places and summed in order, so threads change no bit.
//!
//! There is no preconditioner. A caller scales its variables so that their curvatures are near 1.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::Result;
use crate::compute::simd::LANES;

/// The values that one task takes. Its parts of a few vectors stay in the first cache.
const VALUES_TOGETHER: usize = 2048;
/// The least share of the fall that the slope promises, for a step to be taken.
const SUFFICIENT_FALL: f64 = 1e-4;
const MAX_BACKTRACKS: usize = 20;
/// The iterations whose fall is summed for the stopping rule, since one short step says little.
const WINDOW: usize = 4;

/// Gives a function's value at its first argument, and writes the gradient to its second.
pub(crate) type Objective<'a> = &'a mut dyn FnMut(&[f32], &mut [f32]) -> f64;

/// The settings of a minimisation.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lbfgs {
    /// How many steps are remembered.
    pub history: usize,
    /// It stops when the last few iterations have together lowered the value by less than this share.
    pub tolerance: f64,
    pub max_iterations: usize,
}

/// One remembered step, `s` in the textbook, with the change `y` that it made to the gradient.
struct Pair {
    step: Vec<f32>,
    change: Vec<f32>,
    /// `s . g` and `y . g`, with `g` the latest gradient.
    with_gradient: [f64; 2],
    /// `s . y'` and `y . y'`, for the `y'` of this pair and then of each later one.
    with_changes: Vec<[f64; 2]>,
}

impl Lbfgs {
    /// How many vectors of the point's size it holds, the point included.
    pub fn vectors(&self) -> usize {
        2 * self.history + 4
    }

    /// Moves `point` to a minimum, and says whether it converged within the iterations allowed.
    ///
    /// After each iteration `report` hears what share of the work seems done, and may end it.
    pub fn minimise(
        &self,
        objective: Objective,
        point: &mut Vec<f32>,
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<bool> {
        let len = point.len();
        let mut gradient = vec![0.0; len];
        let mut values = vec![objective(point, &mut gradient)];
        let mut pairs = VecDeque::<Pair>::new();
        let mut spare = None;
        for _ in 0..self.max_iterations {
            let [mut next_point, mut next_gradient] = spare
                .take()
                .unwrap_or_else(|| [vec![0.0; len], vec![0.0; len]]);
            let slope = full_step(&pairs, point, &gradient, &mut next_point);
            let value = values[values.len() - 1];
            let start = Start {
                point,
                value,
                slope,
            };
            let Some(lower) = start.backtrack(objective, &mut next_point, &mut next_gradient)
            else {
                // With no fall along the gradient itself, single precision has been used up.
                if pairs.is_empty() {
                    return Ok(true);
                }
                pairs.clear();
                continue;
            };
            if pairs.len() == self.history {
                spare = pairs.pop_front().map(|pair| [pair.step, pair.change]);
            }
            let last_point = std::mem::replace(point, next_point);
            let last_gradient = std::mem::replace(&mut gradient, next_gradient);
            remember(&mut pairs, [last_point, last_gradient], point, &gradient);

            values.push(lower);
            let fall = values[values.len().saturating_sub(WINDOW + 1)] - lower;
            if values.len() > WINDOW && fall <= self.tolerance * lower.abs() {
                return Ok(true);
            }
            // The fall shrinks by about one factor in each iteration.
            report(libm::log(fall / lower.abs()) / libm::log(self.tolerance))?;
        }
        Ok(false)
    }
}

/// Where a line search starts.
struct Start<'a> {
    point: &'a [f32],
    value: f64,
    /// The derivative along the full step.
    slope: f64,
}

impl Start<'_> {
    /// Draws `trial` back towards the start until the value has fallen enough, and gives that value.
    fn backtrack(
        &self,
        objective: Objective,
        trial: &mut [f32],
        gradient: &mut [f32],
    ) -> Option<f64> {
        let mut slope = self.slope;
        for _ in 0..MAX_BACKTRACKS {
            // Such a fall would be lost in the rounding of the value's terms.
            if -slope <= 1e-9 * self.value.abs() {
                break;
            }
            let value = objective(trial, gradient);
            if value <= self.value + SUFFICIENT_FALL * slope {
                return Some(value);
            }
            // The least of the parabola through what is known. It is NaN if the value overflowed.
            let least = -slope / (2.0 * (value - self.value - slope));
            let share = if least > 0.1 { least.min(0.5) } else { 0.1 };
            slope *= share;
            (&mut *trial, self.point)
                .into_par_iter()
                .with_min_len(VALUES_TOGETHER)
                .for_each(|(to, from)| *to = from + share as f32 * (*to - from));
        }
        None
    }
}

/// Writes where the quasi-Newton step leads to `next`, and gives the derivative along that step.
fn full_step(pairs: &VecDeque<Pair>, point: &[f32], gradient: &[f32], next: &mut [f32]) -> f64 {
    let (of_gradient, of_pairs) = coefficients(pairs);
    let parts = next.par_chunks_mut(VALUES_TOGETHER).enumerate();
    let slopes = parts.map(|(part, next)| {
        let start = part * VALUES_TOGETHER;
        let gradient = &gradient[start..];
        for (sum, slope) in next.iter_mut().zip(gradient) {
            *sum = of_gradient * slope;
        }
        for (pair, [of_step, of_change]) in pairs.iter().zip(&of_pairs) {
            let stored = pair.step[start..].iter().zip(&pair.change[start..]);
            for (sum, (step, change)) in next.iter_mut().zip(stored) {
                *sum += of_step * step + of_change * change;
            }
        }
        let slope = dot(next, gradient);
        for (sum, from) in next.iter_mut().zip(&point[start..]) {
            *sum += from;
        }
        slope
    });
    slopes.collect::<Vec<f64>>().iter().sum()
}

/// The two-loop recursion: the step as a multiple of the gradient, and of each pair's two vectors.
fn coefficients(pairs: &VecDeque<Pair>) -> (f32, Vec<[f32; 2]>) {
    let count = pairs.len();
    let step_change =
        |earlier: usize, later: usize| pairs[earlier].with_changes[later - earlier][0];
    let change_change = |a: usize, b: usize| pairs[a.min(b)].with_changes[a.abs_diff(b)][1];
    let scale = match count {
        0 => 1.0,
        _ => step_change(count - 1, count - 1) / change_change(count - 1, count - 1),
    };
    let mut alphas = vec![0.0; count];
    for i in (0..count).rev() {
        let later: f64 = (i + 1..count).map(|j| alphas[j] * step_change(i, j)).sum();
        alphas[i] = (pairs[i].with_gradient[0] - later) / step_change(i, i);
    }
    let mut of_steps = vec![0.0; count];
    for i in 0..count {
        let changes: f64 = (0..count).map(|j| alphas[j] * change_change(i, j)).sum();
        let steps: f64 = (0..i).map(|j| of_steps[j] * step_change(j, i)).sum();
        let beta = (scale * (pairs[i].with_gradient[1] - changes) + steps) / step_change(i, i);
        of_steps[i] = alphas[i] - beta;
    }
    let of_pairs = (0..count).map(|i| [-of_steps[i] as f32, (scale * alphas[i]) as f32]);
    (-scale as f32, of_pairs.collect())
}

/// Turns the last point and gradient into the newest pair, and brings all inner products up to date.
fn remember(pairs: &mut VecDeque<Pair>, last: [Vec<f32>; 2], point: &[f32], gradient: &[f32]) {
    let [mut step, mut change] = last;
    let parts = (
        step.par_chunks_mut(VALUES_TOGETHER),
        change.par_chunks_mut(VALUES_TOGETHER),
    );
    let of_part = |(part, (step, change)): (usize, (&mut [f32], &mut [f32]))| {
        let start = part * VALUES_TOGETHER;
        let gradient = &gradient[start..][..step.len()];
        for (last, now) in step.iter_mut().zip(&point[start..]) {
            *last = now - *last;
        }
        for (last, now) in change.iter_mut().zip(gradient) {
            *last = now - *last;
        }
        let stored = pairs
            .iter()
            .flat_map(|pair| [&pair.step[start..], &pair.change[start..]]);
        let products = stored
            .chain([&*step, &*change])
            .map(|vector| [dot(gradient, vector), dot(change, vector)]);
        Vec::from_iter(products)
    };
    let parts: Vec<_> = parts.into_par_iter().enumerate().map(of_part).collect();
    pairs.push_back(Pair {
        step,
        change,
        with_gradient: [0.0; 2],
        with_changes: Vec::new(),
    });
    for (at, pair) in pairs.iter_mut().enumerate() {
        let with = |other: usize| {
            [2 * at, 2 * at + 1].map(|vector| parts.iter().map(|part| part[vector][other]).sum())
        };
        pair.with_gradient = with(0);
        pair.with_changes.push(with(1));
    }
    // Where the function is flat or concave, the pair would send the next step uphill.
    if pairs[pairs.len() - 1].with_changes[0]
        .iter()
        .any(|&product| product <= 0.0)
    {
        pairs.clear();
    }
}

/// The inner product of `left` with as much of the start of `right`.
fn dot(left: &[f32], right: &[f32]) -> f64 {
    let (left_vectors, left_rest) = left.as_chunks::<LANES>();
    let (right_vectors, right_rest) = right[..left.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (left, right) in left_vectors.iter().zip(right_vectors) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).map(f64::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: Lbfgs = Lbfgs {
        history: 5,
        tolerance: 1e-8,
        max_iterations: 300,
    };

    #[test]
    fn it_follows_rosenbrocks_valley_to_its_minimum() {
        let mut valley = |point: &[f32], gradient: &mut [f32]| {
            let [x, y] = [point[0], point[1]].map(f64::from);
            gradient[0] = (2.0 * (x - 1.0) - 400.0 * x * (y - x * x)) as f32;
            gradient[1] = (200.0 * (y - x * x)) as f32;
            (1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2)
        };
        let mut point = vec![-1.2, 1.0];
        assert!(
            SETTINGS
                .minimise(&mut valley, &mut point, &|_| Ok(()))
                .unwrap()
        );
        assert!(point.iter().all(|x| (x - 1.0).abs() < 1e-4), "{point:?}");
    }

    /// Gradient descent would need thousands of iterations at this condition number.
    #[test]
    fn it_minimises_an_ill_conditioned_quadratic_that_spans_several_tasks() {
        let target = |at: usize| (at % 7) as f32 - 3.0;
        let mut bowl = |point: &[f32], gradient: &mut [f32]| {
            let mut value = 1.0;
            for (at, slope) in gradient.iter_mut().enumerate() {
                let offset = point[at] - target(at);
                *slope = (1 + at % 400) as f32 * offset;
                value += f64::from(*slope * offset) / 2.0;
            }
            value
        };
        let mut point = vec![0.0; 2 * VALUES_TOGETHER + 5];
        assert!(
            SETTINGS
                .minimise(&mut bowl, &mut point, &|_| Ok(()))
                .unwrap()
        );
        assert!((0..point.len()).all(|at| (point[at] - target(at)).abs() < 1e-3));
    }
}
