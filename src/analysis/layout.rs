//! Places in a plane that keep near things near, by t-SNE (van der Maaten and Hinton, 2008).
//! A point is drawn to its nearest others, and pushed away by all.
//!
//! Classical scaling piles up topics and words, since nearly all pairs are about equally far apart.
//! Every sum here has one order, so a seed gives one map.

use fearless_simd::{f32x16, prelude::*};
use ndarray::Array2;
use rayon::prelude::*;

use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::random::Stream;
use crate::compute::simd::{LANES, Vector};
use crate::progress::tracked;

const STEPS: usize = 500;
const EXAGGERATED_STEPS: usize = 100;
const MAX_PERPLEXITY: f64 = 20.0;
/// Three times the perplexity, past which the weights are negligible.
const NEIGHBOURS: usize = 60;

/// The coordinates of 16 points, and 1 in each lane that has a point.
struct Panel {
    axes: [Vector; 2],
    presence: Vector,
}

/// A point for each row of a symmetric matrix of distances, within the unit square.
pub(crate) fn layout(distances: &Array2<f32>, seed: u64) -> Vec<[f64; 2]> {
    let count = distances.nrows();
    let perplexity = ((count as f64 - 1.0) / 3.0).clamp(1.5, MAX_PERPLEXITY);
    let of_row = |row| neighbourhood(distances, row, perplexity);
    let neighbourhoods: Vec<_> = (0..count).into_par_iter().map(of_row).collect();
    let mut near = vec![Vec::new(); count];
    for (own, neighbours) in neighbourhoods.into_iter().enumerate() {
        for (other, weight) in neighbours {
            near[own].push((other, weight / (2 * count) as f64));
            near[other].push((own, weight / (2 * count) as f64));
        }
    }

    let level = SimdLevel::best().level;
    let stream = Stream::new(seed, 0);
    let jitter = |at: usize| 1e-3 * (f64::from(stream.at(at as u32)) / f64::from(u32::MAX) - 0.5);
    let mut points = Vec::from_iter((0..count).map(|at| [jitter(2 * at), jitter(2 * at + 1)]));
    let mut speeds = vec![[0.0; 2]; count];
    for step in tracked("drawing the map", 0..STEPS) {
        let (pull, momentum) = if step < EXAGGERATED_STEPS {
            (4.0, 0.5)
        } else {
            (1.0, 0.85)
        };
        let panels = Vec::from_iter(points.chunks(LANES).map(Panel::new));
        let forces = |own: usize| {
            let point = points[own];
            let mut toward = [0.0; 2];
            for &(other, weight) in &near[own] {
                let gap = [points[other][0] - point[0], points[other][1] - point[1]];
                let force = weight / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
                toward = [toward[0] + force * gap[0], toward[1] + force * gap[1]];
            }
            let (away, total) = dispatch!(level, simd => repulsion(simd, point, &panels));
            (toward, away, total)
        };
        let forces: Vec<_> = (0..count)
            .into_par_iter()
            .with_min_len(64)
            .map(forces)
            .collect();
        let total = forces.iter().map(|force| force.2).sum::<f64>().max(1e-12);
        for ((point, speed), (toward, away, _)) in points.iter_mut().zip(&mut speeds).zip(forces) {
            for axis in 0..2 {
                let force = pull * toward[axis] - away[axis] / total;
                speed[axis] = momentum * speed[axis] + count as f64 / pull * force;
                point[axis] += speed[axis];
            }
        }
    }
    for axis in 0..2 {
        let along = || points.iter().map(|point| point[axis]);
        let low = along().fold(f64::MAX, f64::min);
        let high = along().fold(f64::MIN, f64::max);
        let place = |x: f64| {
            if high > low {
                (x - low) / (high - low)
            } else {
                0.5
            }
        };
        points
            .iter_mut()
            .for_each(|point| point[axis] = place(point[axis]));
    }
    points
}

impl Panel {
    fn new(points: &[[f64; 2]]) -> Self {
        let along = |axis: usize| {
            std::array::from_fn(|lane| points.get(lane).map_or(0.0, |point| point[axis] as f32))
        };
        Self {
            axes: [along(0), along(1)],
            presence: std::array::from_fn(|lane| f32::from(lane < points.len())),
        }
    }
}

/// The push of all the points on one of them, and the sum of the others' closeness to it.
#[inline(always)]
fn repulsion<S: Simd>(simd: S, point: [f64; 2], panels: &[Panel]) -> ([f64; 2], f64) {
    let mut sums = [f32x16::splat(simd, 0.0); 3];
    for panel in panels {
        let x = f32x16::load_array_ref(simd, &panel.axes[0]) - point[0] as f32;
        let y = f32x16::load_array_ref(simd, &panel.axes[1]) - point[1] as f32;
        let closeness = f32x16::load_array_ref(simd, &panel.presence) / (x * x + y * y + 1.0);
        sums[0] += closeness * closeness * x;
        sums[1] += closeness * closeness * y;
        sums[2] += closeness;
    }
    let total = |at: usize| {
        sums[at]
            .as_slice()
            .iter()
            .map(|&x| f64::from(x))
            .sum::<f64>()
    };
    ([total(0), total(1)], total(2) - 1.0)
}

/// Up to `len` of the other rows, the nearest first. Ties go to the first.
pub(crate) fn nearest_others(distances: &Array2<f32>, own: usize, len: usize) -> Vec<usize> {
    let row = distances.row(own);
    let order = |a: &usize, b: &usize| row[*a].total_cmp(&row[*b]).then(a.cmp(b));
    let mut others = Vec::from_iter((0..row.len()).filter(|&other| other != own));
    if len < others.len() {
        others.select_nth_unstable_by(len, order);
        others.truncate(len);
    }
    others.sort_unstable_by(order);
    others
}

/// Gaussian weights on the nearest others, as wide as gives about `perplexity` neighbours.
fn neighbourhood(distances: &Array2<f32>, own: usize, perplexity: f64) -> Vec<(usize, f64)> {
    let others = nearest_others(distances, own, NEIGHBOURS);
    let square = |&other: &usize| f64::from(distances[[own, other]]).powi(2);
    let squares = Vec::from_iter(others.iter().map(square));
    let nearest = squares.iter().copied().fold(f64::MAX, f64::min);
    let mut low = -10.0;
    let mut high = 20.0;
    let mut weights = Vec::new();
    for _ in 0..24 {
        let middle = f64::midpoint(low, high);
        let sharpness = libm::exp(middle);
        weights = Vec::from_iter(
            squares
                .iter()
                .map(|square| libm::exp(sharpness * (nearest - square))),
        );
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let entropy = -weights
            .iter()
            .map(|&p| p * libm::log(p.max(1e-300)))
            .sum::<f64>();
        *(if entropy > libm::log(perplexity) {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    others.into_iter().zip(weights).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_point_lies_nearest_to_one_of_its_own_family() {
        for (families, size) in [(2, 2), (3, 4), (10, 12)] {
            let apart = |(a, b): (usize, usize)| match a % families == b % families {
                true => 0.7 * f32::from(a != b),
                false => 0.8,
            };
            let count = families * size;
            let points = layout(&Array2::from_shape_fn((count, count), apart), 1);
            for (own, [x, y]) in points.iter().enumerate() {
                let gap = |other: usize| (points[other][0] - x).hypot(points[other][1] - y);
                let others = (0..count).filter(|&other| other != own);
                let nearest = others.min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap();
                assert_eq!(nearest % families, own % families, "{families} of {size}");
            }
        }
        assert_eq!(layout(&Array2::zeros((1, 1)), 1), [[0.5, 0.5]]);
    }
}
