//! Groups of dense rows against panels. A panel stays in the nearest cache while all groups meet it.

use std::f32::consts::LN_2;
use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use super::terms::{self, GROUP, Group};
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::progress::stop_if_cancelled;
use crate::similarity::best::Best;
use crate::similarity::planes::{BOUND_SLACK, Formula, LARGEST_DIVERGENCE, Plane};
use crate::similarity::{Comparison, Rows};

/// Where Jensen-Shannon's top N has the roots among its planes.
pub const ROOTS: usize = 2;
/// A task takes its rows through the whole second matrix, which may take minutes.
pub const PANELS_BETWEEN_STOPS: usize = 256;

/// A metric's kernel for dense rows.
pub struct Sweep {
    pub simd: SimdLevel,
    pub formula: Formula,
    /// Of the first matrix, and of the second.
    pub planes: [Vec<Plane>; 2],
    pub depth: usize,
}

/// Rows of the first matrix, in groups.
pub struct Groups {
    planes: Vec<Aligned<f32>>,
    len: usize,
}

/// Where one task's values go.
pub enum Sink<'a, 'b> {
    /// Each row's values against the others from `first` on.
    All {
        rows: &'a mut [&'b mut [f32]],
        first: usize,
    },
    Nearest(&'a mut [Best]),
}

impl Sweep {
    pub fn new(comparison: &Comparison, simd: SimdLevel) -> Self {
        let (formula, main) = comparison.formula();
        let mut planes = main.map(|plane| vec![plane]);
        match formula {
            Formula::KullbackLeibler => planes[0].push(Plane::Log),
            Formula::JensenShannon => planes.iter_mut().for_each(|side| side.push(Plane::Entropy)),
            _ => {}
        }
        Self {
            simd,
            formula,
            planes,
            depth: comparison.right.width(),
        }
    }

    /// Adds the planes that only the top N needs.
    pub fn prepare_for_nearest(&mut self) {
        if self.formula == Formula::JensenShannon {
            self.planes
                .iter_mut()
                .for_each(|side| side.resize(ROOTS + 1, Plane::Root));
        }
    }

    pub fn groups(&self, left: &Rows, rows: &[usize]) -> Groups {
        let pack = |plane: &Plane| plane.pack(left, rows, GROUP, self.depth);
        Groups {
            planes: self.planes[0].iter().map(pack).collect(),
            len: rows.len(),
        }
    }

    /// `panels` has each plane of just these `others`.
    pub fn run(
        &self,
        groups: &Groups,
        panels: &[Aligned<f32>],
        others: Range<usize>,
        sink: &mut Sink,
    ) {
        let Groups { planes, len } = groups;
        dispatch!(self.simd.level, simd => self.sweep(simd, planes, *len, panels, others, sink));
    }

    /// Whether a panel's roots alone keep it out of every Jensen-Shannon list.
    pub fn rules_out(&self, groups: &Groups, roots: &[Vector], sink: &Sink) -> bool {
        let left: &[Group] = groups.planes[ROOTS].as_chunks().0;
        let firsts = (0..groups.len).step_by(GROUP);
        dispatch!(self.simd.level, simd => {
            for (first, group) in firsts.zip(left.chunks(self.depth)) {
                for (row, overlaps) in (first..groups.len).zip(terms::products(simd, group, roots)) {
                    if !sink.rules_out(row, overlaps) {
                        return false;
                    }
                }
            }
            true
        })
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        groups: &[Aligned<f32>],
        rows: usize,
        panels: &[Aligned<f32>],
        others: Range<usize>,
        sink: &mut Sink,
    ) {
        let depth = self.depth;
        for (panel, first_other) in others.clone().step_by(LANES).enumerate() {
            if panel % PANELS_BETWEEN_STOPS == 0 {
                stop_if_cancelled();
            }
            let right =
                |plane: usize| -> &[Vector] { &panels[plane].vectors()[panel * depth..][..depth] };
            for first in (0..rows).step_by(GROUP) {
                let left = |plane: usize| -> &[Group] {
                    &groups[plane][first * depth..].as_chunks().0[..depth]
                };
                let sums = match self.formula {
                    Formula::Product => terms::products(simd, left(0), right(0)),
                    Formula::Distance { .. } => terms::squared_distances(simd, left(0), right(0)),
                    Formula::KullbackLeibler => {
                        terms::kullback_leibler(simd, [left(0), left(1)], right(0))
                    }
                    Formula::JensenShannon => match sink {
                        Sink::Nearest(_) => terms::products(simd, left(ROOTS), right(ROOTS)),
                        Sink::All { .. } => [f32x16::splat(simd, 0.0); GROUP],
                    },
                };
                for (row, sum) in (first..rows).zip(sums) {
                    let values = match self.formula {
                        Formula::Product => sum.max(-1.0).min(1.0),
                        Formula::Distance { factor, most } => (sum.sqrt() * factor).min(most),
                        Formula::KullbackLeibler => {
                            let infinity = f32x16::splat(simd, f32::INFINITY);
                            sum.simd_gt(LARGEST_DIVERGENCE)
                                .select(infinity, sum.max(0.0))
                        }
                        Formula::JensenShannon if sink.rules_out(row, sum) => continue,
                        Formula::JensenShannon => {
                            let planes = ([left(0), left(1)], [right(0), right(1)]);
                            terms::jensen_shannon(simd, row, planes.0, planes.1)
                                .min(LN_2)
                                .sqrt()
                        }
                    };
                    sink.take(row, first_other, others.end, values);
                }
            }
        }
    }
}

impl Sink<'_, '_> {
    /// The divergence is at least ln 2 x (1 - the sum of sqrt(p q)), which takes no logarithm.
    #[inline(always)]
    fn rules_out<S: Simd>(&self, row: usize, overlaps: f32x16<S>) -> bool {
        let Self::Nearest(best) = self else {
            return false;
        };
        let least = 1.0 - (best[row].limit * best[row].limit + BOUND_SLACK) / LN_2;
        overlaps.simd_lt(least).all_true()
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, row: usize, first: usize, end: usize, values: f32x16<S>) {
        let len = LANES.min(end - first);
        match self {
            Self::All { rows, first: start } if len == LANES => {
                values.store_slice(&mut rows[row][first - *start..][..LANES])
            }
            Self::All { rows, first: start } => {
                rows[row][first - *start..][..len].copy_from_slice(&values.as_slice()[..len])
            }
            Self::Nearest(best) => {
                let best = &mut best[row];
                if (values * best.sign).simd_le(best.limit).any_true() {
                    best.offer(first, &values.as_slice()[..len]);
                }
            }
        }
    }
}
