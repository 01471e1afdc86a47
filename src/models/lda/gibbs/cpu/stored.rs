//! The stored counts of long documents, as the threads of one slice share them.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::models::lda::gibbs::document_counts::{DocumentCounts, Gain};
use crate::models::lda::gibbs::schedule::StoredDocument;

#[derive(Clone, Copy)]
pub(super) struct StoredCounts<'a> {
    /// A row that is written belongs to one thread; atomics only let the threads share the array.
    cells: &'a [AtomicI32],
    width: usize,
    documents: &'a [StoredDocument],
}

impl<'a> StoredCounts<'a> {
    pub fn new(counts: &'a mut DocumentCounts, documents: &'a [StoredDocument]) -> Self {
        const { assert!(align_of::<AtomicI32>() == align_of::<i32>()) };
        let cells: &mut [i32] = &mut counts.cells;
        Self {
            // SAFETY: the two types have the same size, alignment and valid bits, and the borrow is unique.
            cells: unsafe { &*(std::ptr::from_mut(cells) as *const [AtomicI32]) },
            width: counts.width,
            documents,
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[AtomicI32] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        for cell in self.row(row).iter().step_by(16) {
            crate::compute::cache::prefetch_to_write(std::ptr::from_ref(cell));
        }
    }

    /// Begins a piece.
    #[inline(always)]
    pub fn load(&self, row: usize, counts: &mut [i32]) {
        counts
            .iter_mut()
            .zip(self.row(row))
            .for_each(|(count, cell)| *count = cell.load(Relaxed));
    }

    /// Ends a piece. If others in the slice may read the row, its changes go to `deferred`.
    #[inline(always)]
    pub fn store(&self, row: usize, counts: &[i32], deferred: &mut Vec<Gain>) {
        let cells = self.row(row).iter().zip(counts);
        if !self.documents[row].is_shared {
            return cells.for_each(|(cell, &count)| cell.store(count, Relaxed));
        }
        let gains = cells
            .zip(row * self.width..)
            .map(|((before, after), cell)| Gain {
                cell,
                tokens: after - before.load(Relaxed),
            });
        deferred.extend(gains.filter(|gain| gain.tokens != 0));
    }
}
