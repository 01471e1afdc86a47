//! Joining what the processes of a distributed run have learned since they last met.
//!
//! Summing their changes to a frequent word's row would overshoot, since all move it the same way.
//! Averaging would slow down a rare word's. So each change gives up half of what it has in common
//! with the others (Adasum; Maleki and others, 2021): like changes are averaged, and unlike ones add.
//!
//! Most rows are those of rare words, which hardly move between two merges. Those take part only in
//! every second, fourth or eighth.

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::changes::Changes;
use super::{Setup, Trainer};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::communicator::Communicator;
use crate::compute::simd::{Aligned, Vector};
use crate::store::Spill;

/// A GPU's table has this many steps to 1. Rows on that grid are the same on every engine.
const GRID: f32 = super::gpu::ONE;
/// The merges in a round. Its last one takes all rows, so a checkpoint needs only one table.
pub(super) const MERGES_IN_ROUND: usize = 8;
/// A row waits for a later merge only while it expects at most this many gradients from a member.
/// Four times as many lowered analogy accuracy.
const MAX_UNSHARED_GRADIENTS: f64 = 128.0;
/// Rows that a thread merges at a time.
const ROWS_TOGETHER: usize = 1024;

pub(super) struct Merger {
    /// The table as the members last agreed on it.
    agreed: Spill<f32>,
    /// The rows that are due after an odd number of merges, after twice an odd number, and so on.
    due: Vec<Vec<usize>>,
    own: Changes,
    simd: SimdLevel,
}

impl Merger {
    /// A member trains on about `windows` in a round.
    pub fn new(trainer: &dyn Trainer, setup: &Setup, windows: f64) -> Result<Self> {
        let gradients = &expected_gradients(setup, windows / MERGES_IN_ROUND as f64);
        let due_after = |merges: usize| {
            let can_wait =
                |row: usize| 2.0 * merges as f64 * gradients[row] <= MAX_UNSHARED_GRADIENTS;
            let rows = 0..gradients.len();
            Vec::from_iter(rows.filter(|&row| merges == MERGES_IN_ROUND || !can_wait(row)))
        };
        Ok(Self {
            due: Vec::from_iter((0..=MERGES_IN_ROUND.ilog2()).map(|power| due_after(1 << power))),
            agreed: setup.snapshot(trainer)?.0,
            own: Changes {
                bytes: Vec::new(),
                dimensions: setup.dimensions,
            },
            simd: SimdLevel::best(),
        })
    }

    /// `number` counts the round's merges from 1.
    pub fn merge(
        &mut self,
        number: usize,
        trainer: &mut dyn Trainer,
        communicator: &dyn Communicator,
    ) -> Result<()> {
        let dimensions = self.own.dimensions;
        let level = self.simd.level;
        let agreed = &mut self.agreed[..];
        self.own.bytes.clear();
        let due = &self.due[number.trailing_zeros() as usize];
        trainer.visit_rows(due, &mut |row, values, _| {
            let before = &agreed[row * dimensions..][..dimensions];
            self.own.push(level, row, values, before);
        })?;
        let all = communicator.exchange(&self.own.bytes).into_iter();
        let all = Vec::from_iter(all.map(|bytes| Changes { bytes, dimensions }));
        let blocks = agreed.par_chunks_mut(ROWS_TOGETHER * dimensions);
        let merged = blocks.enumerate().flat_map_iter(|(number, block)| {
            dispatch!(level, simd => add_changes(simd, &all, number * ROWS_TOGETHER, block))
        });
        let merged: Vec<usize> = merged.collect();
        trainer.copy_rows(&merged, agreed)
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

/// Adds the members' joint changes to a block of the table, and returns the rows that had any.
#[inline(always)]
fn add_changes<S: Simd>(
    simd: S,
    all: &[Changes],
    first_row: usize,
    block: &mut [f32],
) -> Vec<usize> {
    let dimensions = all[0].dimensions;
    let mut members = Vec::from_iter(all.iter().map(|own| own.starting_at(first_row).peekable()));
    let mut joint = Aligned::<f32>::zeroed(dimensions);
    let mut next = Aligned::<f32>::zeroed(dimensions);
    let mut changed = Vec::new();
    for (row, values) in (first_row..).zip(block.chunks_exact_mut(dimensions)) {
        let of_members = members.iter_mut();
        let mut changes = of_members.filter_map(|own| own.next_if(|change| change.row == row));
        let Some(first) = changes.next() else {
            continue;
        };
        first.write(&mut joint);
        for change in changes {
            change.write(&mut next);
            join(simd, joint.vectors_mut(), next.vectors());
        }
        for (value, change) in values.iter_mut().zip(joint.iter()) {
            *value = ((*value + change) * GRID).round_ties_even() / GRID;
        }
        changed.push(row);
    }
    changed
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
