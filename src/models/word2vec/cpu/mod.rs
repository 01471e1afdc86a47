//! The step on threads. First each takes runs and writes down their gradients. Then each takes a
//! part of the rows, and adds the gradients for those in the order of the runs.

mod gradients;
mod plan;
mod table;

use std::ops::Range;
use std::sync::{Mutex, PoisonError, RwLock};

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::{Epoch, Setup, Trainer};
use crate::Result;
use crate::compute::simd::{Vector, prefetch};
use crate::compute::{SimdLevel, phases};
use gradients::{Gradients, Scratch, Update};
use table::{SharedTable, Table};

/// Few enough for a step's rows and gradients to stay in cache.
pub(super) const USUAL_RUNS: usize = 32;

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
        let part = |_| Part {
            hits: vec![0; rows.div_ceil(parts)],
            shift: parts.ilog2(),
            most_hits: 0.0,
        };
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
        let find_gradients = |step: usize, run: usize, scratch: &mut Scratch| {
            let mut out = self.gradients[run]
                .write()
                .unwrap_or_else(PoisonError::into_inner);
            // SAFETY: rows are written in the other phase alone.
            let frozen = unsafe { table.read() };
            dispatch!(level, simd => scratch.run(simd, frozen, epoch, (step, run), &mut out));
        };
        let add_gradients = |step: usize, number: usize| {
            let mut part = self.parts[number]
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            part.most_hits = epoch.most_hits(step);
            let runs = self.gradients.iter().map(RwLock::read);
            let runs: Vec<_> = runs
                .map(|run| run.unwrap_or_else(PoisonError::into_inner))
                .collect();
            let updates = || runs.iter().flat_map(|run| &run.updates[number]);
            updates().for_each(|update| *part.hits_of(update) += u32::from(update.hits));
            for run in &runs {
                let (updates, vectors) = (&run.updates[number], run.vectors.vectors());
                // SAFETY: nothing reads the table in this phase, and a row's updates are all in one
                // part, which is this call's alone.
                dispatch!(level, simd => unsafe { part.apply(simd, &table, depth, updates, vectors) });
            }
            updates().for_each(|update| *part.hits_of(update) = 0);
        };
        let new_scratch = || Scratch::new(self.setup, depth, items[1]);
        phases::alternate(
            steps.len(),
            items,
            new_scratch,
            |round, phase, item, scratch| match phase {
                0 => find_gradients(steps.start + round, item, scratch),
                _ => add_gradients(steps.start + round, item),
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

/// The rows whose numbers end in the same bits.
struct Part {
    /// For each of them, in this step.
    hits: Vec<u32>,
    shift: u32,
    most_hits: f32,
}

impl Part {
    #[inline(always)]
    fn hits_of(&mut self, update: &Update) -> &mut u32 {
        &mut self.hits[(update.row >> self.shift) as usize]
    }

    /// # Safety
    /// Nothing else may read or write the updates' rows meanwhile.
    #[inline(always)]
    unsafe fn apply<S: Simd>(
        &mut self,
        simd: S,
        table: &SharedTable,
        depth: usize,
        updates: &[Update],
        vectors: &[Vector],
    ) {
        const AHEAD: usize = 4;
        for (index, update) in updates.iter().enumerate() {
            if let Some(later) = updates.get(index + AHEAD) {
                table.prefetch(later.row as usize);
                (0..depth).for_each(|v| prefetch(vectors, usize::from(later.slot) * depth + v));
            }
            let hits = *self.hits_of(update) as f32;
            let scale = update.scale * (self.most_hits / hits.max(self.most_hits));
            let gradient = &vectors[usize::from(update.slot) * depth..][..depth];
            let add = |row: &mut [Vector]| {
                for (values, gradient) in row.iter_mut().zip(gradient) {
                    let old = f32x16::load_array_ref(simd, values);
                    f32x16::load_array_ref(simd, gradient)
                        .mul_add(scale, old)
                        .store_array(values);
                }
            };
            // SAFETY: the caller has these rows to itself.
            unsafe { table.write(update.row as usize, add) };
        }
    }
}
