//! The step on threads. First each takes runs and writes down their gradients. Then each takes a
//! part of the rows, and adds the gradients for those in the order of the runs.

mod gradients;
mod part;
mod plan;
mod sums;
mod table;
mod upcoming;

use std::ops::Range;
use std::sync::{Mutex, PoisonError, RwLock};

use fearless_simd::dispatch;

use super::{Epoch, Setup, Trainer};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::phases::{self, Turn};
use gradients::{Frozen, Gradients, Scratch};
use part::Part;
use table::Table;

/// Few enough for a step's rows and gradients to stay in cache.
pub(super) const USUAL_RUNS: usize = 32;

/// As `dispatch!`, with `depth` as a constant for the usual short rows, whose loops cost as much as their work.
macro_rules! by_depth {
    ($level:expr, $depth:ident, $simd:ident => $work:expr) => {
        by_depth!($level, $depth, $simd => $work, 4 7 8)
    };
    ($level:expr, $depth:ident, $simd:ident => $work:expr, $($constant:literal)*) => {
        match $depth {
            $($constant => dispatch!($level, $simd => { let $depth = $constant; $work }),)*
            _ => dispatch!($level, $simd => $work),
        }
    };
}

/// No lock here is ever waited for.
pub(super) struct CpuTrainer<'a> {
    setup: &'a Setup<'a>,
    simd: SimdLevel,
    table: Table,
    /// One for each run.
    gradients: Vec<RwLock<Gradients>>,
    parts: Vec<Mutex<Part>>,
}

impl<'a> CpuTrainer<'a> {
    pub fn new(setup: &'a Setup<'a>, simd: SimdLevel) -> Self {
        let (runs, rows) = (setup.runs(USUAL_RUNS), setup.rows.len());
        let parts = match rayon::current_num_threads().min(runs) {
            threads if threads.is_power_of_two() => threads,
            // Enough to share out about evenly.
            threads => 2 * threads.next_power_of_two(),
        };
        let part = |_| Part::new(rows, parts);
        Self {
            setup,
            simd,
            table: Table::new(rows, setup.dimensions, setup.write_first_row),
            gradients: (0..runs).map(|_| RwLock::default()).collect(),
            parts: (0..parts).map(part).map(Mutex::new).collect(),
        }
    }
}

impl Trainer for CpuTrainer<'_> {
    fn runs(&self) -> usize {
        self.gradients.len()
    }

    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64> {
        let (items, depth) = ([self.runs(), self.parts.len()], self.table.depth);
        let (table, level) = (self.table.share(), self.simd.level);
        let find_gradients = |step: usize, turn: Turn, scratch: &mut Scratch| {
            let mut out = self.gradients[turn.item]
                .write()
                .unwrap_or_else(PoisonError::into_inner);
            // SAFETY: rows are written in the other phase alone.
            let (vectors, rate) = (unsafe { table.read() }, epoch.rate(step));
            dispatch!(level, _simd => scratch.plan(epoch, (step, turn.item), turn.goes_on));
            by_depth!(level, depth, simd => scratch.run(Frozen { simd, vectors, depth }, epoch, rate, &mut out));
        };
        let add_gradients = |step: usize, number: usize| {
            let mut part = self.parts[number]
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let runs = self.gradients.iter().map(RwLock::read);
            let runs: Vec<_> = runs
                .map(|run| run.unwrap_or_else(PoisonError::into_inner))
                .collect();
            part.collect(runs.iter().map(|run| &run.updates[number][..]));
            let (vectors, most_hits) = (
                Vec::from_iter(runs.iter().map(|run| run.vectors.vectors())),
                epoch.most_hits(step),
            );
            // SAFETY: nothing reads the table in this phase, and a row's updates are all in one
            // part, which is this call's alone.
            by_depth!(level, depth, simd => unsafe { part.apply(simd, &table, depth, &vectors, most_hits) });
        };
        let new_scratch = || Scratch::new(self.setup, items[1]);
        phases::alternate(
            steps.len(),
            items,
            new_scratch,
            |turn, scratch| match turn.phase {
                0 => find_gradients(steps.start + turn.round, turn, scratch),
                _ => add_gradients(steps.start + turn.round, turn.item),
            },
        );
        let runs = self.gradients.iter_mut().map(RwLock::get_mut);
        let runs = runs.map(|run| run.unwrap_or_else(PoisonError::into_inner));
        Ok(runs.map(|run| std::mem::take(&mut run.loss)).sum())
    }

    fn visit_rows(&self, visit: &mut crate::models::word2vec::RowVisitor) -> Result<()> {
        (0..self.setup.rows.len())
            .for_each(|row| visit(row, &self.table.onward(row)[..self.setup.dimensions], &[]));
        Ok(())
    }

    fn copy_rows(&mut self, rows: &[usize], table: &[f32]) -> Result<()> {
        let dimensions = self.setup.dimensions;
        for &row in rows {
            self.table.onward_mut(row)[..dimensions]
                .copy_from_slice(&table[row * dimensions..][..dimensions]);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<f32>> {
        Ok(self.table.without_padding(self.setup.dimensions))
    }
}
