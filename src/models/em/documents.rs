//! The documents' counts after a step, and sums over them.

use rayon::prelude::*;

/// Rows that one thread sums in order, so that no total depends on the number of threads.
const SUMMED_TOGETHER: usize = 64;

/// What holds the documents' counts on the host.
pub(crate) trait DocumentCounts: Sync {
    /// Writes a document's `n_dk` after the last step.
    fn write_document(&self, document: usize, counts: &mut [f64]);

    /// Writes its position, if the documents have such. That of a document without words is zeros.
    fn write_position(&self, document: usize, position: &mut [f64]);
}

/// The documents as an earlier step left them. Both are documents x topics.
#[derive(Clone, Copy)]
pub(crate) struct SavedDocuments<'a> {
    pub counts: &'a [f32],
    /// Empty if they have none.
    pub positions: &'a [f32],
}

/// Fills `wide` from the first of `counts`.
#[inline(always)]
pub(super) fn widen(counts: &[f32], wide: &mut [f64]) {
    wide.iter_mut()
        .zip(counts)
        .for_each(|(to, &count)| *to = count.into());
}

/// Fills the first of `narrow` from `counts`.
#[inline(always)]
pub(super) fn narrow(counts: &[f64], narrow: &mut [f32]) {
    narrow
        .iter_mut()
        .zip(counts)
        .for_each(|(to, &count)| *to = count as f32);
}

/// A member's own.
pub(crate) struct Documents<'a> {
    pub counts: &'a dyn DocumentCounts,
    pub len: usize,
    pub topics: usize,
}

impl Documents<'_> {
    pub fn write(&self, document: usize, counts: &mut [f64]) {
        self.counts.write_document(document, counts);
    }

    /// Fills documents x topics.
    pub fn write_all(&self, all: &mut [f32]) {
        self.fill(all, |document, row| self.write(document, row));
    }

    /// Fills documents x topics with their positions.
    pub fn write_positions(&self, all: &mut [f32]) {
        self.fill(all, |document, row| {
            self.counts.write_position(document, row)
        });
    }

    fn fill(&self, all: &mut [f32], write: impl Fn(usize, &mut [f64]) + Sync) {
        let topics = self.topics;
        let rows = all.par_chunks_mut(topics).enumerate();
        rows.for_each_init(
            || vec![0.0; topics],
            |wide, (document, row)| {
                write(document, wide);
                narrow(wide, row);
            },
        );
    }

    /// `len` sums, to which `add` adds something for each document's counts.
    pub fn sum(&self, len: usize, add: impl Fn(&mut [f64], &[f64]) + Sync) -> Vec<f64> {
        let write = |document, row: &mut [f64]| self.write(document, row);
        sum_over_rows(self.len, self.topics, write, len, add)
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
        let mut sums = vec![0.0; len];
        let mut row = vec![0.0; topics];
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
