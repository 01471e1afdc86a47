//! The stored topic counts of long documents, which each of their pieces would otherwise recount.

use rayon::prelude::*;

use super::schedule::Schedule;
use crate::Result;
use crate::progress::stop_if_cancelled;
use crate::store::Spill;

/// A change to one cell of [`DocumentCounts`] that waits for the end of its slice.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub cell: usize,
    pub tokens: i32,
}

/// A row for each of [`Schedule::stored`].
pub(super) struct DocumentCounts {
    pub cells: Spill<i32>,
    pub width: usize,
}

impl DocumentCounts {
    /// `columns` has each token's place in a row.
    pub fn new(schedule: &Schedule, width: usize, columns: &[u16]) -> Result<Self> {
        let mut cells = Spill::<i32>::zeroed(schedule.stored.len() * width)?;
        cells
            .par_chunks_mut(width)
            .zip(&schedule.stored)
            .for_each(|(row, document)| {
                stop_if_cancelled();
                columns[document.tokens.clone()]
                    .iter()
                    .for_each(|&column| row[usize::from(column)] += 1);
            });
        Ok(Self { cells, width })
    }

    pub fn row(&self, row: usize) -> &[i32] {
        &self.cells[row * self.width..][..self.width]
    }

    pub fn add(&mut self, gains: impl Iterator<Item = Gain>) {
        gains.for_each(|gain| self.cells[gain.cell] += gain.tokens);
    }
}
