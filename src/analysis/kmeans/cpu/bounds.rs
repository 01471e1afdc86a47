//! Finding each point's nearest centre, with bounds that spare most distances (Yinyang k-means:
//! Ding and others, 2015).
//!
//! The centres are cut into groups of whole panels. A point has an upper bound on its distance from
//! its own centre, and for each group a lower bound on that from any other centre there. A centre
//! that moves loosens them by as much. Only groups whose bound the upper one reaches are measured.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::BLOCK;
use super::dense::TILE;
use super::geometry::Geometry;
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{LANES, Vector};
use crate::progress::stop_if_cancelled;

/// An upper bound is raised by this factor, so that rounding cannot hide a nearer centre.
const SLACK: f32 = 1.0 + 1e-5;
/// The vectors of squared distances that stay in the nearest cache until they are searched.
const VECTORS_TOGETHER: usize = 256;

pub(super) struct Bounds {
    simd: SimdLevel,
    groups: Groups,
    /// Each point's cluster.
    pub clusters: Vec<u32>,
    upper: Vec<f32>,
    /// Blocks x groups x the block's points.
    lower: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Groups {
    panels: usize,
    panels_each: usize,
}

/// How far each centre has moved since the bounds were last right, and the furthest of each group.
pub(super) struct Drift {
    /// Each is a distance, with the centre's group.
    centres: Vec<(f32, u32)>,
    groups: Vec<f32>,
}

/// The sums over the points that were measured.
#[derive(Clone, Copy, Default)]
pub(super) struct Measured {
    /// Of their squared distances from their new centres.
    pub inertia: f64,
    /// Of how much less those are than from their old ones.
    pub gain: f64,
}

impl Groups {
    pub fn new(clusters: usize, geometry: &dyn Geometry) -> Self {
        let panels = clusters.div_ceil(LANES);
        Self {
            panels,
            panels_each: geometry.group_panels(panels),
        }
    }

    pub fn count(self) -> usize {
        self.panels.div_ceil(self.panels_each)
    }

    fn centres_each(self) -> usize {
        self.panels_each * LANES
    }

    fn panels_of(self, group: usize) -> Range<usize> {
        group * self.panels_each..self.panels.min((group + 1) * self.panels_each)
    }

    pub fn drift(self, centres: &[f32]) -> Drift {
        let furthest = |group: &[f32]| group.iter().copied().fold(0.0, f32::max);
        let with_group =
            |(at, &distance): (usize, &f32)| (distance, (at / self.centres_each()) as u32);
        Drift {
            centres: centres.iter().enumerate().map(with_group).collect(),
            groups: centres.chunks(self.centres_each()).map(furthest).collect(),
        }
    }
}

impl Bounds {
    pub fn bytes(points: usize, groups: Groups) -> u64 {
        points as u64 * size_of::<f32>() as u64 * (groups.count() as u64 + 2)
    }

    /// Bounds that rule nothing out.
    pub fn new(points: usize, groups: Groups, simd: SimdLevel) -> Self {
        Self {
            simd,
            groups,
            clusters: vec![0; points],
            upper: vec![f32::INFINITY; points],
            lower: vec![0.0; points * groups.count()],
        }
    }

    /// Makes the next pass measure every point against its own centre.
    pub fn forget_distances(&mut self) {
        self.upper.fill(f32::INFINITY);
    }

    /// Each point's distance from its centre, if the last pass measured it.
    pub fn distances(&self) -> &[f32] {
        &self.upper
    }

    /// Puts a point into a cluster whatever its distances are.
    pub fn force(&mut self, point: usize, cluster: usize) {
        let groups = self.groups.count();
        let first = point / BLOCK * BLOCK;
        let len = BLOCK.min(self.upper.len() - first);
        for group in 0..groups {
            self.lower[first * groups + group * len + point - first] = 0.0;
        }
        self.upper[point] = f32::INFINITY;
        self.clusters[point] = cluster as u32;
    }

    /// Gives each point of these blocks to its nearest centre. It returns the sums of each block.
    pub fn assign(
        &mut self,
        geometry: &dyn Geometry,
        drift: &Drift,
        blocks: Range<usize>,
    ) -> Vec<Measured> {
        let points = blocks.start * BLOCK..self.upper.len().min(blocks.end * BLOCK);
        let groups = self.groups;
        let level = self.simd.level;
        let lower = &mut self.lower[points.start * groups.count()..points.end * groups.count()];
        let parts = (
            blocks,
            self.clusters[points.clone()].par_chunks_mut(BLOCK),
            self.upper[points].par_chunks_mut(BLOCK),
            lower.par_chunks_mut(BLOCK * groups.count()),
        );
        let assign = |scratch: &mut Scratch, (block, clusters, upper, lower)| {
            stop_if_cancelled();
            let mut block = Block {
                geometry,
                groups,
                first: block * BLOCK,
                clusters,
                upper,
                lower,
            };
            dispatch!(level, simd => block.assign(simd, drift, scratch))
        };
        let scratch = || Scratch::new(groups);
        parts.into_par_iter().map_init(scratch, assign).collect()
    }
}

struct Scratch {
    /// The points that the bounds do not settle, each with the group of its old centre.
    unsettled: Vec<(u32, u32)>,
    /// The points to measure against one group.
    chosen: Vec<u32>,
    squares: Vec<Vector>,
}

impl Scratch {
    fn new(groups: Groups) -> Self {
        Self {
            unsettled: vec![(0, 0); BLOCK],
            chosen: vec![0; BLOCK],
            squares: vec![[0.0; LANES]; VECTORS_TOGETHER.max(TILE * groups.panels_each)],
        }
    }
}

struct Block<'a> {
    geometry: &'a dyn Geometry,
    groups: Groups,
    first: usize,
    clusters: &'a mut [u32],
    upper: &'a mut [f32],
    /// Groups x points.
    lower: &'a mut [f32],
}

/// A point's squared distances from its old centre, and from the nearest so far.
#[derive(Clone, Copy, Default)]
struct Squares {
    old: f32,
    new: f32,
}

impl Block<'_> {
    #[inline(always)]
    fn assign<S: Simd>(&mut self, simd: S, drift: &Drift, scratch: &mut Scratch) -> Measured {
        let count = self.loosen(drift, &mut scratch.unsettled);
        let unsettled = &scratch.unsettled[..count];
        let len = self.upper.len();
        let mut found = [Squares::default(); BLOCK];
        // A point's own group comes first, since its exact distance there rules most others out.
        for is_own in [true, false] {
            for group in 0..self.groups.count() {
                let lower = &self.lower[group * len..][..len];
                let mut count = 0;
                for &(at, own) in unsettled {
                    scratch.chosen[count] = self.first as u32 + at;
                    let is_open = is_own | (lower[at as usize] <= self.upper[at as usize] * SLACK);
                    count += usize::from(is_open & ((own == group as u32) == is_own));
                }
                let panels = self.groups.panels_of(group);
                let together = scratch.squares.len() / panels.len() / TILE * TILE;
                for points in scratch.chosen[..count].chunks(together) {
                    self.geometry
                        .measure(points, panels.clone(), &mut scratch.squares);
                    let rows = scratch.squares.chunks_exact(panels.len());
                    for (&point, squares) in points.iter().zip(rows) {
                        let at = point as usize - self.first;
                        self.take(simd, at, group, is_own, squares, &mut found[at]);
                    }
                }
            }
        }
        let mut measured = Measured::default();
        for &(at, _) in unsettled {
            let Squares { old, new } = found[at as usize];
            measured.inertia += f64::from(new);
            measured.gain += f64::from(old) - f64::from(new);
        }
        measured
    }

    /// Loosens the bounds, lists the points that they no longer settle, and counts those.
    #[inline(always)]
    fn loosen(&mut self, drift: &Drift, unsettled: &mut [(u32, u32)]) -> usize {
        let len = self.upper.len();
        let mut least = [f32::INFINITY; BLOCK];
        for (lower, drift) in self.lower.chunks_exact_mut(len).zip(&drift.groups) {
            for (lower, least) in lower.iter_mut().zip(&mut least) {
                *lower -= drift;
                *least = if *lower < *least { *lower } else { *least };
            }
        }
        let mut count = 0;
        for (at, (upper, &cluster)) in self.upper.iter_mut().zip(&*self.clusters).enumerate() {
            let (distance, group) = drift.centres[cluster as usize];
            *upper += distance;
            unsettled[count] = (at as u32, group);
            count += usize::from(least[at] <= *upper * SLACK);
        }
        count
    }

    /// Takes in a point's squared distances from one group. Of equally near centres the first wins.
    #[inline(always)]
    fn take<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        group: usize,
        is_own: bool,
        squares: &[Vector],
        found: &mut Squares,
    ) {
        let len = self.upper.len();
        let first_centre = group * self.groups.centres_each();
        let cluster = self.clusters[at] as usize;
        let (least, seconds) = two_least_by_lane(simd, squares);
        let square = least.reduce_min();
        if is_own {
            found.old = squares.as_flattened()[cluster - first_centre];
        } else if (square, first_centre) < (found.new, cluster) {
            self.lower[cluster / self.groups.centres_each() * len + at] = self.upper[at];
        } else {
            self.lower[group * len + at] = square.sqrt();
            return;
        }
        let place = first_place_of(simd, square, squares);
        let lanes = f32x16::load_array(simd, std::array::from_fn(|lane| lane as f32));
        let others = lanes.simd_eq((place % LANES) as f32).select(seconds, least);
        found.new = square;
        self.clusters[at] = (first_centre + place) as u32;
        self.upper[at] = square.sqrt();
        self.lower[group * len + at] = others.reduce_min().sqrt();
    }
}

#[inline(always)]
fn two_least_by_lane<S: Simd>(simd: S, vectors: &[Vector]) -> (f32x16<S>, f32x16<S>) {
    let mut least = f32x16::load_array_ref(simd, &vectors[0]);
    let mut second = f32x16::splat(simd, f32::INFINITY);
    for vector in &vectors[1..] {
        let vector = f32x16::load_array_ref(simd, vector);
        second = second.min(least.max(vector));
        least = least.min(vector);
    }
    (least, second)
}

#[inline(always)]
fn first_place_of<S: Simd>(simd: S, value: f32, vectors: &[Vector]) -> usize {
    for (at, vector) in vectors.iter().enumerate() {
        let lanes = f32x16::load_array_ref(simd, vector)
            .simd_eq(value)
            .to_bitmask();
        if lanes != 0 {
            return at * LANES + lanes.trailing_zeros() as usize;
        }
    }
    unreachable!("the least value is one of the values")
}
