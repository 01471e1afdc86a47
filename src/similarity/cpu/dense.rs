//! Dense rows. A thread takes a few rows through every panel of the second matrix, so that a panel
//! stays in the nearest cache while all of them meet it.

use std::f32::consts::LN_2;
use std::ops::Range;

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::terms::{self, GROUP, Group};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::similarity::best::Best;
use crate::similarity::comparison::Comparer;
use crate::similarity::planes::{BOUND_SLACK, Formula, LARGEST_DIVERGENCE, Plane};
use crate::similarity::{Comparison, Rows};

const MAX_ROWS_IN_TASK: usize = 16 * GROUP;

pub struct Dense<'a> {
    comparison: &'a Comparison<'a>,
    simd: SimdLevel,
    formula: Formula,
    /// Of the first matrix, and of the second.
    planes: [Vec<Plane>; 2],
    /// The second matrix's planes, once they are needed.
    panels: Vec<Aligned<f32>>,
}

/// Where one task's values go.
enum Sink<'a> {
    All(&'a mut [f32]),
    Nearest(&'a mut [Best]),
}

impl<'a> Dense<'a> {
    pub fn new(comparison: &'a Comparison<'a>, simd: SimdLevel) -> Self {
        let (formula, main) = comparison.formula();
        let mut planes = main.map(|plane| vec![plane]);
        match formula {
            Formula::KullbackLeibler => planes[0].push(Plane::Log),
            Formula::JensenShannon => planes.iter_mut().for_each(|side| side.push(Plane::Entropy)),
            _ => {}
        }
        Self {
            comparison,
            simd,
            formula,
            planes,
            panels: Vec::new(),
        }
    }

    /// Packs what is still missing, and returns how many rows a task should take.
    fn prepare(&mut self, rows: usize) -> usize {
        let right = &self.comparison.right;
        for plane in &self.planes[1][self.panels.len()..] {
            self.panels
                .push(plane.pack(right, 0..right.len(), LANES, right.width()));
        }
        let share = rows.div_ceil(8 * rayon::current_num_threads());
        share.next_multiple_of(GROUP).min(MAX_ROWS_IN_TASK)
    }

    fn run(&self, left: &Rows, rows: Range<usize>, mut sink: Sink) {
        let pack = |plane: &Plane| plane.pack(left, rows.clone(), GROUP, left.width());
        let groups: Vec<_> = self.planes[0].iter().map(pack).collect();
        dispatch!(self.simd.level, simd => self.sweep(simd, &groups, rows.len(), &mut sink));
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, groups: &[Aligned<f32>], rows: usize, sink: &mut Sink) {
        let (others, depth) = self.comparison.right.shape();
        for first_other in (0..others).step_by(LANES) {
            let right = |plane: usize| -> &[Vector] {
                &self.panels[plane].vectors()[first_other / LANES * depth..][..depth]
            };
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
                        Sink::Nearest(_) => terms::products(simd, left(2), right(2)),
                        Sink::All(_) => [f32x16::splat(simd, 0.0); GROUP],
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
                    sink.take(row, first_other, others, values);
                }
            }
        }
    }
}

impl Sink<'_> {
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
    fn take<S: Simd>(&mut self, row: usize, first: usize, others: usize, values: f32x16<S>) {
        let len = LANES.min(others - first);
        match self {
            Self::All(all) if len == LANES => {
                values.store_slice(&mut all[row * others + first..][..LANES])
            }
            Self::All(all) => {
                all[row * others + first..][..len].copy_from_slice(&values.as_slice()[..len])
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

impl Comparer for Dense<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let len = self.prepare(rows.len());
        let others = self.comparison.right.len();
        let tasks = values
            .par_chunks_mut(len * others)
            .enumerate()
            .with_max_len(1);
        tasks.for_each(|(task, values)| {
            let start = rows.start + task * len;
            self.run(
                left,
                start..start + values.len() / others,
                Sink::All(values),
            );
        });
        Ok(())
    }

    fn find_nearest(
        &mut self,
        left: &Rows,
        rows: Range<usize>,
        best: &mut [Best],
    ) -> Option<Result<()>> {
        if self.formula == Formula::JensenShannon {
            self.planes
                .iter_mut()
                .for_each(|side| side.resize(3, Plane::Root));
        }
        let len = self.prepare(rows.len());
        let tasks = best.par_chunks_mut(len).enumerate().with_max_len(1);
        tasks.for_each(|(task, best)| {
            let start = rows.start + task * len;
            self.run(left, start..start + best.len(), Sink::Nearest(best));
        });
        Some(Ok(()))
    }
}
