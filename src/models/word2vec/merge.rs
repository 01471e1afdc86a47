//! Joining what the processes of a distributed run have learned since they last met.
//!
//! Summing their changes to a frequent word's row would overshoot, since all move it the same way.
//! Averaging would slow down a rare word's. So each change gives up half of what it has in common
//! with the others (Adasum; Maleki and others, 2021): like changes are averaged, and unlike ones add.
//!
//! Most rows are those of rare words, which hardly move between two merges. Those take part only in
//! every second, fourth or eighth.
//!
//! Training goes on while a merge's changes travel. At the next merge a member exchanges what it sent
//! for the joint change, and keeps what it has learned since. Only a round's last merge is waited for.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::changes::Changes;
use super::{Setup, Trainer};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::communicator::{Communicator, Mailbox};
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, Vector};
use crate::store::Spill;

/// A GPU's table has this many steps to 1. Rows on that grid are the same on every engine.
const GRID: f32 = super::gpu::ONE;
/// The merges in a round. Its last one takes all rows, so a checkpoint needs only one table.
const MERGES_IN_ROUND: usize = 8;
/// A row waits for a later merge only while it expects at most this many gradients from a member.
/// Four times as many lowered analogy accuracy.
const MAX_UNSHARED_GRADIENTS: f64 = 128.0;
/// Rows that a thread merges at a time.
const ROWS_TOGETHER: usize = 1024;
/// Training pauses this often between two merges, so that the transport can move the changes on.
pub(super) const PIECES_IN_PART: usize = 8;
/// [`Merger::train_round`] trains on this many equal pieces.
pub(super) const PIECES_IN_ROUND: usize = MERGES_IN_ROUND * PIECES_IN_PART;

pub(super) struct Merger<'a> {
    /// The table as the members last agreed on it.
    agreed: Spill<f32>,
    /// The rows that are due after an odd number of merges, after twice an odd number, and so on.
    due: Vec<Vec<usize>>,
    /// This member's last [`Changes`].
    sent: Vec<u8>,
    mailbox: Mailbox<'a>,
    /// One for each [`ROWS_TOGETHER`] rows of the table.
    blocks: Vec<MergedBlock>,
    rank: usize,
    dimensions: usize,
    simd: SimdLevel,
}

/// What a merge did to some consecutive rows.
#[derive(Default, Clone)]
struct MergedBlock {
    /// The rows that any member changed.
    rows: Vec<usize>,
    /// For each of those, the joint change less this member's own, if it has trained on since.
    corrections: Vec<f32>,
}

impl<'a> Merger<'a> {
    /// A member trains on about `windows` in a round.
    pub fn new(
        trainer: &dyn Trainer,
        setup: &Setup,
        windows: f64,
        communicator: &'a dyn Communicator,
    ) -> Result<Self> {
        let gradients = &expected_gradients(setup, windows / MERGES_IN_ROUND as f64);
        let due_after = |merges: usize| {
            let can_wait =
                |row: usize| 2.0 * merges as f64 * gradients[row] <= MAX_UNSHARED_GRADIENTS;
            let rows = 0..gradients.len();
            Vec::from_iter(rows.filter(|&row| merges == MERGES_IN_ROUND || !can_wait(row)))
        };
        Ok(Self {
            agreed: setup.snapshot(trainer)?.0,
            due: Vec::from_iter((0..=MERGES_IN_ROUND.ilog2()).map(|power| due_after(1 << power))),
            sent: Vec::new(),
            mailbox: Mailbox::new(communicator),
            blocks: vec![MergedBlock::default(); gradients.len().div_ceil(ROWS_TOGETHER)],
            rank: communicator.rank(),
            dimensions: setup.dimensions,
            simd: SimdLevel::best(),
        })
    }

    /// Has `train` take each of a round's pieces, and leaves all members with the same table.
    pub fn train_round(
        &mut self,
        trainer: &mut dyn Trainer,
        mut train: impl FnMut(&mut dyn Trainer, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        train(trainer, 0..PIECES_IN_PART)?;
        for merge in 1..MERGES_IN_ROUND {
            self.find_changes(merge, trainer)?;
            self.mailbox.exchange_during(&self.sent, |poll| {
                let mut pieces = merge * PIECES_IN_PART..(merge + 1) * PIECES_IN_PART;
                pieces.try_for_each(|piece| train(trainer, piece..piece + 1).map(|()| poll()))
            })?;
            let rows = self.join_changes(Some(self.rank));
            let corrections = self.blocks.iter().map(|block| &block.corrections);
            let mut corrections = corrections.flat_map(|all| all.chunks_exact(self.dimensions));
            trainer.update_rows(&rows, &mut |_, values| {
                let correction = corrections.next().expect("each merged row has one");
                let values = values.iter_mut().zip(correction);
                values.for_each(|(value, correction)| *value += correction);
            })?;
        }
        self.find_changes(MERGES_IN_ROUND, trainer)?;
        self.mailbox.exchange(&self.sent);
        let rows = self.join_changes(None);
        trainer.update_rows(&rows, &mut |row, values| {
            values.copy_from_slice(&self.agreed[row * values.len()..][..values.len()]);
        })
    }

    /// `merge` counts the round's merges from 1.
    fn find_changes(&mut self, merge: usize, trainer: &dyn Trainer) -> Result<()> {
        self.sent.clear();
        let due = &self.due[merge.trailing_zeros() as usize];
        trainer.visit_rows(due, &mut |row, values, _| {
            let before = &self.agreed[row * self.dimensions..][..self.dimensions];
            Changes::push(&mut self.sent, self.simd.level, row, values, before);
        })
    }

    /// Adds the last exchange's changes to the agreed table, and returns the rows that had any.
    /// The blocks get corrections for the member with the rank `corrected`.
    fn join_changes(&mut self, corrected: Option<usize>) -> Vec<usize> {
        let dimensions = self.dimensions;
        let level = self.simd.level;
        let all = self.mailbox.all(&self.sent);
        let all = Vec::from_iter(all.map(|bytes| Changes { bytes, dimensions }));
        let agreed = self.agreed.par_chunks_mut(ROWS_TOGETHER * dimensions);
        let blocks = agreed.zip(&mut self.blocks).enumerate();
        blocks.for_each(|(number, (agreed, block))| {
            let first_row = number * ROWS_TOGETHER;
            dispatch!(level, simd => block.add_changes(simd, &all, corrected, first_row, agreed))
        });
        let rows = self.blocks.iter().flat_map(|block| &block.rows);
        rows.copied().collect()
    }
}

/// About how many gradients each row gets from this many windows. A word's chance as a negative
/// stands in for its share of the subsampled text too.
fn expected_gradients(setup: &Setup, windows: f64) -> Vec<f64> {
    let as_input = windows * (1 + setup.settings.window) as f64;
    let as_output = windows * (1 + setup.settings.negatives) as f64;
    let mut gradients = vec![0.0; setup.rows.len()];
    for (word, chance) in setup.noise.chances().into_iter().enumerate() {
        for &row in setup.rows.inputs(word) {
            gradients[row as usize] += chance * as_input;
        }
        gradients[setup.rows.output(word)] = chance * as_output;
    }
    gradients
}

impl MergedBlock {
    /// Adds the members' joint changes to this block's rows of the agreed table.
    #[inline(always)]
    fn add_changes<S: Simd>(
        &mut self,
        simd: S,
        all: &[Changes],
        corrected: Option<usize>,
        first_row: usize,
        agreed: &mut [f32],
    ) {
        let dimensions = all[0].dimensions;
        let members = all.iter().map(|changes| changes.starting_at(first_row));
        let mut members = Vec::from_iter(members.map(Iterator::peekable));
        let mut joint = Aligned::<f32>::zeroed(dimensions);
        let mut next = Aligned::<f32>::zeroed(dimensions);
        self.rows.clear();
        self.corrections.clear();
        for (row, values) in (first_row..).zip(agreed.chunks_exact_mut(dimensions)) {
            let mut is_changed = false;
            let mut own = None;
            for (rank, member) in members.iter_mut().enumerate() {
                let Some(change) = member.next_if(|change| change.row == row) else {
                    continue;
                };
                if is_changed {
                    change.write(&mut next);
                    join(simd, joint.vectors_mut(), next.vectors());
                } else {
                    change.write(&mut joint);
                }
                is_changed = true;
                if corrected == Some(rank) {
                    own = Some(change);
                }
            }
            if !is_changed {
                continue;
            }
            for (value, change) in values.iter_mut().zip(joint.iter()) {
                *value = ((*value + change) * GRID).round_ties_even() / GRID;
            }
            self.rows.push(row);
            if let Some(own) = own {
                own.subtract_from(&mut joint);
            }
            if corrected.is_some() {
                self.corrections.extend_from_slice(&joint[..dimensions]);
            }
        }
    }
}

#[inline(always)]
fn join<S: Simd>(simd: S, joint: &mut [Vector], change: &[Vector]) {
    let common = dot(simd, joint, change);
    let weight = |square: f32| 1.0 - common / (2.0 * square).max(f32::MIN_POSITIVE);
    let kept = weight(dot(simd, joint, joint));
    let added = weight(dot(simd, change, change));
    let values = joint.as_flattened_mut().iter_mut();
    for (joint, change) in values.zip(change.as_flattened()) {
        *joint = kept * *joint + added * change;
    }
}

/// Members must agree to the bit whatever their processors, so this fuses no operations and adds in
/// a fixed order.
#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[Vector], right: &[Vector]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (left, right) in left.iter().zip(right) {
        sums += f32x16::load_array_ref(simd, left) * f32x16::load_array_ref(simd, right);
    }
    let mut sums = sums.to_array();
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_changes_are_averaged_and_perpendicular_ones_are_added() {
        for (change, expected) in [
            ([3.0, 0.0], [3.0, 0.0]),
            ([0.0, 4.0], [3.0, 4.0]),
            ([0.0, 0.0], [3.0, 0.0]),
        ] {
            let vector = |pair: [f32; 2]| std::array::from_fn(|lane| pair[lane % 2]);
            let mut joint = [vector([3.0, 0.0])];
            dispatch!(SimdLevel::best().level, simd => join(simd, &mut joint, &[vector(change)]));
            assert_eq!(joint, [vector(expected)]);
        }
    }
}
