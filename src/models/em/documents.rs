//! The documents' counts after a step, and sums over them.

use rayon::prelude::*;

use super::Em;
use crate::Result;
use crate::store::Spill;

/// Rows that one thread sums in order, so that no total depends on the number of threads.
const SUMMED_TOGETHER: usize = 64;

/// A member's own.
pub(crate) struct Documents<'a>(pub(super) &'a Em);

impl Documents<'_> {
    pub fn write(&self, document: usize, counts: &mut [f64]) {
        self.0.kernels.write_document(document, counts);
    }

    /// Documents x topics.
    pub(super) fn all(&self) -> Result<Spill<f32>> {
        let topics = self.0.topics;
        let mut all = Spill::zeroed(self.0.lengths().len() * topics)?;
        let rows = all.par_chunks_mut(topics).enumerate();
        rows.for_each_init(
            || vec![0.0; topics],
            |wide, (document, row)| {
                self.write(document, wide);
                row.iter_mut()
                    .zip(wide)
                    .for_each(|(to, count)| *to = *count as f32);
            },
        );
        Ok(all)
    }

    /// `len` sums, to which `add` adds something for each document's counts.
    pub(super) fn sum(&self, len: usize, add: impl Fn(&mut [f64], &[f64]) + Sync) -> Vec<f64> {
        let write = |document, row: &mut [f64]| self.write(document, row);
        sum_over_rows(self.0.lengths().len(), self.0.topics, write, len, add)
    }
}

/// `len` sums over a table of `rows` x `topics`, in an order that does not depend on threads.
pub(super) fn sum_over_rows(
    rows: usize,
    topics: usize,
    write_row: impl Fn(usize, &mut [f64]) + Sync,
    len: usize,
    add: impl Fn(&mut [f64], &[f64]) + Sync,
) -> Vec<f64> {
    let starts = (0..rows).into_par_iter().step_by(SUMMED_TOGETHER);
    let parts = starts.map(|start| {
        let (mut sums, mut row) = (vec![0.0; len], vec![0.0; topics]);
        for index in start..rows.min(start + SUMMED_TOGETHER) {
            write_row(index, &mut row);
            add(&mut sums, &row);
        }
        sums
    });
    let mut sums = vec![0.0; len];
    for part in parts.collect::<Vec<_>>() {
        sums.iter_mut().zip(part).for_each(|(sum, x)| *sum += x);
    }
    sums
}
