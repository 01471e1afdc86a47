//! Dense rows, and the three ways to divide their work. All give the same bits.
//!
//! - Many rows: the second matrix is packed once, and a thread takes some rows through all of it.
//! - A few rows: a thread takes them all through a stretch of it, packing a panel at a time.
//! - The top N among many, where [`Screen`] can rule most pairs out.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::estimate::Estimates;
use super::panels::{Packer, panel_rows};
use super::screen::Screen;
use super::sweep::{Groups, ROOTS, Sink, Sweep};
use super::terms::GROUP;
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::simd::{Aligned, LANES};
use crate::progress::Activity;
use crate::similarity::best::Best;
use crate::similarity::comparison::{Comparer, band_len, cut};
use crate::similarity::size::MAX_SCANS;
use crate::similarity::{Comparison, Rows};

const MAX_ROWS_IN_TASK: usize = 16 * GROUP;

pub struct Dense<'a> {
    comparison: &'a Comparison<'a>,
    sweep: Sweep,
    /// The second matrix's planes, once they are needed.
    panels: Vec<Aligned<f32>>,
    screen: Option<Screen<'a>>,
}

impl<'a> Dense<'a> {
    pub fn new(comparison: &'a Comparison<'a>, simd: SimdLevel) -> Self {
        Self {
            comparison,
            sweep: Sweep::new(comparison, simd),
            panels: Vec::new(),
            screen: None,
        }
    }

    /// Whether the second matrix had better stay where it lies, if each row has `cells` to hand on.
    fn scans(&self, cells: usize) -> bool {
        let rows = self.comparison.left.len();
        rows <= MAX_ROWS_IN_TASK && rows <= MAX_SCANS * band_len(2 * cells)
    }

    /// Packs what is still missing.
    fn pack(&mut self) {
        for &plane in &self.sweep.planes[1][self.panels.len()..] {
            let packed = Packer::pack_all(self.sweep.simd, &self.comparison.right, plane);
            self.panels.push(packed);
        }
    }

    fn run_packed(&self, left: &Rows, rows: &[usize], mut sink: Sink) {
        let groups = self.sweep.groups(left, rows);
        let others = 0..self.comparison.right.len();
        self.sweep.run(&groups, &self.panels, others, &mut sink);
    }

    /// The second matrix's rows in one task of a scan, which are whole panels.
    fn stretch_len(&self) -> usize {
        let tasks = 4 * rayon::current_num_threads();
        let share = self.comparison.right.len().div_ceil(tasks);
        share.next_multiple_of(LANES)
    }

    fn scan(
        &self,
        groups: &Groups,
        estimates: Option<&Estimates>,
        others: Range<usize>,
        mut sink: Sink,
    ) -> Result<()> {
        let planes = &self.sweep.planes[1];
        let mut packer = Packer::new(self.sweep.simd, &self.comparison.right);
        let mut panels = vec![Aligned::zeroed(LANES * self.sweep.depth); planes.len()];
        for part in cut(others, LANES) {
            if let (Some(estimates), Sink::Nearest(best)) = (estimates, &sink)
                && estimates.rules_out(part.clone(), best)
            {
                continue;
            }
            let rows = panel_rows(part.start / LANES, part.end);
            if let Some(&roots) = planes.get(ROOTS) {
                // The other planes take logarithms, and most panels never need them.
                packer.pack(roots, &rows, panels[ROOTS].vectors_mut());
                if self.sweep.rules_out(groups, panels[ROOTS].vectors(), &sink) {
                    continue;
                }
            }
            for (&plane, panel) in planes.iter().zip(&mut panels).take(ROOTS) {
                packer.pack(plane, &rows, panel.vectors_mut());
            }
            self.sweep.run(groups, &panels, part, &mut sink);
        }
        match packer.are_finite {
            true => Ok(()),
            false => self.comparison.finish_check(),
        }
    }

    fn fill_by_scan(&self, left: &Rows, rows: &[usize], values: &mut [f32]) -> Result<()> {
        let groups = self.sweep.groups(left, rows);
        let others = self.comparison.right.len();
        let len = self.stretch_len();
        let mut tasks = Vec::from_iter(cut(0..others, len).map(|stretch| (stretch, Vec::new())));
        for row in values.chunks_mut(others) {
            for ((_, rows), part) in tasks.iter_mut().zip(row.chunks_mut(len)) {
                rows.push(part);
            }
        }
        tasks.into_par_iter().try_for_each(|(stretch, mut rows)| {
            let sink = Sink::All {
                rows: &mut rows,
                first: stretch.start,
            };
            self.scan(&groups, None, stretch, sink)
        })
    }

    fn find_by_scan(&self, left: &Rows, rows: &[usize], best: &mut [Best]) -> Result<()> {
        let groups = self.sweep.groups(left, rows);
        let estimates = Estimates::new(&self.sweep, left, rows, &self.comparison.right);
        let stretches = Vec::from_iter(cut(0..self.comparison.right.len(), self.stretch_len()));
        let found = stretches.into_par_iter().map(|stretch| {
            let mut lists = best.to_vec();
            self.scan(
                &groups,
                estimates.as_ref(),
                stretch,
                Sink::Nearest(&mut lists),
            )?;
            Ok(lists)
        });
        for lists in found.collect::<Result<Vec<_>>>()? {
            for (best, list) in best.iter_mut().zip(&lists) {
                best.merge(list);
            }
        }
        Ok(())
    }

    fn find_by_panels(&mut self, left: &Rows, rows: &[usize], best: &mut [Best]) {
        self.pack();
        let len = rows_in_task(rows.len());
        let tasks = best.par_chunks_mut(len).zip(rows.par_chunks(len));
        let activity = Activity::begin("comparing", rows.len());
        tasks.with_max_len(1).for_each(|(best, rows)| {
            self.run_packed(left, rows, Sink::Nearest(best));
            activity.advance(rows.len());
        });
    }

    /// Rows that the screen gives up on go one of the other ways.
    fn find_by_screen(&mut self, left: &Rows, rows: &[usize], best: &mut [Best]) -> Result<()> {
        let places = self.try_screen(left, rows, best);
        let rows = Vec::from_iter(places.iter().map(|&at| rows[at]));
        let mut lists = Vec::from_iter(places.iter().map(|&at| best[at].clone()));
        match rows.len() {
            0 => {}
            1..=MAX_ROWS_IN_TASK => self.find_by_scan(left, &rows, &mut lists)?,
            _ => self.find_by_panels(left, &rows, &mut lists),
        }
        for (at, list) in places.into_iter().zip(lists) {
            best[at] = list;
        }
        Ok(())
    }

    /// Returns the places of the rows that the screen gave up on, whose lists are still empty.
    fn try_screen(&mut self, left: &Rows, rows: &[usize], best: &mut [Best]) -> Vec<usize> {
        let Self {
            comparison, sweep, ..
        } = self;
        let screen = &*self
            .screen
            .get_or_insert_with(|| Screen::new(&comparison.right, sweep));
        let activity = Activity::begin("comparing", rows.len());
        let tried = AtomicUsize::new(0);
        let failed = AtomicUsize::new(0);
        let len = rows_in_task(rows.len());
        let tasks = best.par_chunks_mut(len).zip(rows.par_chunks(len));
        let outcomes = tasks.with_max_len(1).flat_map_iter(|(best, rows)| {
            // Timing decides only which way a row goes, and not its result.
            if 2 * failed.load(Relaxed) > tried.load(Relaxed) {
                return vec![false; rows.len()];
            }
            let is_done = screen.find_nearest(sweep, left, rows, best);
            activity.advance(rows.len());
            tried.fetch_add(rows.len(), Relaxed);
            failed.fetch_add(is_done.iter().filter(|&&done| !done).count(), Relaxed);
            is_done
        });
        let is_done: Vec<bool> = outcomes.collect();
        (0..rows.len()).filter(|&at| !is_done[at]).collect()
    }
}

fn rows_in_task(rows: usize) -> usize {
    let share = rows.div_ceil(8 * rayon::current_num_threads());
    share.next_multiple_of(GROUP).min(MAX_ROWS_IN_TASK)
}

impl Comparer for Dense<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let rows = Vec::from_iter(rows);
        let others = self.comparison.right.len();
        if self.scans(others) {
            return self.fill_by_scan(left, &rows, values);
        }
        self.pack();
        let len = rows_in_task(rows.len());
        let tasks = values
            .par_chunks_mut(len * others)
            .zip(rows.par_chunks(len));
        tasks.with_max_len(1).for_each(|(values, rows)| {
            let sink = Sink::All {
                rows: &mut Vec::from_iter(values.chunks_mut(others)),
                first: 0,
            };
            self.run_packed(left, rows, sink);
        });
        Ok(())
    }

    fn find_nearest(
        &mut self,
        left: &Rows,
        rows: Range<usize>,
        best: &mut [Best],
    ) -> Option<Result<()>> {
        self.sweep.prepare_for_nearest();
        let rows = Vec::from_iter(rows);
        let others = self.comparison.right.len();
        let top = best.first()?.capacity();
        Some(if self.scans(top) {
            self.find_by_scan(left, &rows, best)
        } else if Screen::suits(&self.sweep, others, top) {
            self.find_by_screen(left, &rows, best)
        } else {
            self.find_by_panels(left, &rows, best);
            Ok(())
        })
    }
}
