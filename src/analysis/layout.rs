//! Places in a plane that keep near things near, by exact t-SNE (van der Maaten and Hinton, 2008).
//!
//! Classical scaling piles up topics and words, since nearly all pairs are about equally far apart.
//! Every sum here has one order, so a seed gives one map.

use ndarray::Array2;
use rayon::prelude::*;

use crate::compute::random::Stream;

const STEPS: usize = 500;
const EXAGGERATED_STEPS: usize = 100;

/// A point for each row of a symmetric matrix of distances, within the unit square.
pub(crate) fn layout(distances: &Array2<f32>, seed: u64) -> Vec<[f64; 2]> {
    let count = distances.nrows();
    let perplexity = ((count as f64 - 1.0) / 3.0).clamp(1.5, 20.0);
    let of_row = |row| neighbourhood(distances, row, perplexity);
    let near: Vec<Vec<f64>> = (0..count).into_par_iter().map(of_row).collect();
    let joint = |(a, b): (usize, usize)| (near[a][b] + near[b][a]) / (2 * count) as f64;
    let near = Array2::from_shape_fn((count, count), joint);

    let stream = Stream::new(seed, 0);
    let jitter = |at: usize| 1e-3 * (f64::from(stream.at(at as u32)) / f64::from(u32::MAX) - 0.5);
    let mut points = Vec::from_iter((0..count).map(|at| [jitter(2 * at), jitter(2 * at + 1)]));
    let mut speeds = vec![[0.0; 2]; count];
    for step in 0..STEPS {
        let (pull, momentum) = if step < EXAGGERATED_STEPS {
            (4.0, 0.5)
        } else {
            (1.0, 0.85)
        };
        let forces = |own: usize| {
            let mut toward = [0.0; 2];
            let mut away = [0.0; 2];
            let mut total = -1.0;
            for (other, near) in points.iter().zip(near.row(own)) {
                let gap = [other[0] - points[own][0], other[1] - points[own][1]];
                let closeness = 1.0 / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
                total += closeness;
                for axis in 0..2 {
                    toward[axis] += near * closeness * gap[axis];
                    away[axis] += closeness * closeness * gap[axis];
                }
            }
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

/// Gaussian weights on the others, as wide as gives about `perplexity` neighbours.
fn neighbourhood(distances: &Array2<f32>, own: usize, perplexity: f64) -> Vec<f64> {
    let squares = distances
        .row(own)
        .into_iter()
        .map(|&distance| f64::from(distance).powi(2));
    let mut squares = Vec::from_iter(squares);
    squares[own] = f64::MAX;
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
    weights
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
