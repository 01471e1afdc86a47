//! Several k-means++ starts, chosen side by side.
//!
//! One start has too few candidates to fill a vector, or to repay a pass over the points. So each
//! pass measures the candidates of all the starts, and each start comes out as it would alone.

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::BLOCK;
use super::geometry::Geometry;
use crate::analysis::kmeans::{Draw, Extension, running_sums};
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::progress::stop_if_cancelled;

/// With more candidates in a pass, arithmetic alone sets its time.
pub(super) const MAX_CANDIDATES: usize = 128;
/// The points whose new squares stay in the nearest cache until they are merged with the old ones.
const POINTS_TOGETHER: usize = 48;

pub(super) struct Starts {
    simd: SimdLevel,
    points: usize,
    negligible: f32,
    /// The lanes that each point has.
    stride: usize,
    /// For each point and last candidate: its squared distance from the start with that candidate.
    squares: Aligned<f32>,
    /// The lane of each start's last centre. There are none before the first centres.
    chosen: Vec<usize>,
    /// The running sum of each start's potential, by blocks of points.
    running: Vec<Vec<f64>>,
}

impl Starts {
    pub fn bytes(points: usize, candidates: usize) -> u64 {
        points as u64 * size_of::<Vector>() as u64 * candidates.div_ceil(LANES) as u64
    }

    /// It has room for this many candidates in a pass.
    pub fn new(points: usize, candidates: usize, negligible: f32, simd: SimdLevel) -> Self {
        let stride = candidates.next_multiple_of(LANES);
        Self {
            simd,
            points,
            negligible,
            stride,
            squares: Aligned::zeroed(points * stride),
            chosen: Vec::new(),
            running: Vec::new(),
        }
    }

    /// Adds the best of each start's candidates to it, or begins new starts.
    pub fn extend(
        &mut self,
        geometry: &mut dyn Geometry,
        candidates: &[Vec<usize>],
        is_first: bool,
    ) -> Vec<Extension> {
        let points = candidates.concat();
        let centres = Vec::from_iter(points.iter().map(|&point| geometry.point(point)));
        geometry.set_centres(&Vec::from_iter(centres.iter().map(Vec::as_slice)));
        let mut sources = Vec::new();
        if !is_first {
            for (own, &lane) in candidates.iter().zip(&self.chosen) {
                sources.resize(sources.len() + own.len(), lane);
            }
        }
        let pass = Pass {
            geometry,
            panels: points.len().div_ceil(LANES),
            stride: self.stride,
            sources: &sources,
            negligible: self.negligible,
        };
        let level = self.simd.level;
        let blocks = self.squares.par_chunks_mut(BLOCK * self.stride).enumerate();
        let potentials: Vec<Vec<f64>> = blocks
            .map(|(block, squares)| {
                stop_if_cancelled();
                dispatch!(level, simd => pass.run(simd, block * BLOCK, squares))
            })
            .collect();

        self.chosen.clear();
        self.running.clear();
        let of_lane = |lane: usize| potentials.iter().map(move |block| block[lane]);
        let mut extensions = Vec::new();
        let mut first = 0;
        for own in candidates {
            let (lane, potential) = (first..first + own.len())
                .map(|lane| (lane, of_lane(lane).sum::<f64>()))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .expect("there is a candidate");
            let point = points[lane];
            extensions.push(Extension { point, potential });
            self.chosen.push(lane);
            self.running.push(running_sums(of_lane(lane)));
            first += own.len();
        }
        extensions
    }

    /// The point at which the running sum of a start's potential passes this part of it.
    pub fn draw(&self, start: usize, fraction: f64) -> usize {
        let lane = self.chosen[start];
        let draw = Draw::new(&self.running[start], fraction);
        let rows = draw.block * BLOCK..self.points.min((draw.block + 1) * BLOCK);
        draw.among(rows.map(|row| (row, self.squares[row * self.stride + lane])))
            .expect("the block has a potential")
    }
}

struct Pass<'a> {
    geometry: &'a dyn Geometry,
    panels: usize,
    stride: usize,
    /// For each candidate, the lane that has its start's squares. A new start has none.
    sources: &'a [usize],
    negligible: f32,
}

impl Pass<'_> {
    /// Renews a block's squares, and returns each candidate's potential in it.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, first: usize, squares: &mut [f32]) -> Vec<f64> {
        let lanes = self.panels * LANES;
        let mut potentials = vec![[0.0; LANES]; self.panels];
        let mut old = vec![[f32::INFINITY; LANES]; POINTS_TOGETHER * self.panels];
        let mut new = old.clone();
        let points = Vec::from_iter((first as u32..).take(squares.len() / self.stride));
        let parts = squares.chunks_mut(POINTS_TOGETHER * self.stride);
        for (points, squares) in points.chunks(POINTS_TOGETHER).zip(parts) {
            let olds = old.as_flattened_mut().chunks_exact_mut(lanes);
            for (old, row) in olds.zip(squares.chunks_exact(self.stride)) {
                for (old, &source) in old.iter_mut().zip(self.sources) {
                    *old = row[source];
                }
            }
            self.geometry.measure(points, 0..self.panels, &mut new);
            for (point, row) in squares.chunks_exact_mut(self.stride).enumerate() {
                let row = row.as_chunks_mut::<LANES>().0;
                for (panel, (kept, potentials)) in row.iter_mut().zip(&mut potentials).enumerate() {
                    let at = point * self.panels + panel;
                    let new = f32x16::load_array_ref(simd, &new[at]);
                    let least = new.min(f32x16::load_array_ref(simd, &old[at]));
                    let zero = f32x16::splat(simd, 0.0);
                    let least = new.simd_le(self.negligible).select(zero, least);
                    least.store_slice(kept);
                    for (potential, square) in potentials.iter_mut().zip(*kept) {
                        *potential += f64::from(square);
                    }
                }
            }
        }
        potentials.into_flattened()
    }
}
