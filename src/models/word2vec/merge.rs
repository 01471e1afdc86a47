//! Joining what the processes of a distributed run have learned since they last met.
//!
//! Summing their changes to a frequent word's row would overshoot, since all move it the same way.
//! Averaging would slow down a rare word's. So each change gives up half of what it has in common
//! with the others (Adasum; Maleki and others, 2021): like changes are averaged, and unlike ones add.

use super::{Setup, Trainer};
use crate::Result;
use crate::compute::communicator::Communicator;
use crate::store::Spill;

/// A GPU's table has this many steps to 1. Rows on that grid are the same on every engine.
const GRID: f32 = super::gpu::ONE;

pub(super) struct Merger {
    dimensions: usize,
    /// The table as the members last agreed on it.
    agreed: Spill<f32>,
}

impl Merger {
    pub fn new(trainer: &dyn Trainer, setup: &Setup) -> Result<Self> {
        Ok(Self {
            dimensions: setup.dimensions,
            agreed: setup.snapshot(trainer)?.0,
        })
    }

    pub fn merge(
        &mut self,
        trainer: &mut dyn Trainer,
        communicator: &dyn Communicator,
    ) -> Result<()> {
        let dimensions = self.dimensions;
        let agreed = &mut self.agreed[..];
        let mut rows = Vec::new();
        let mut changes = Vec::new();
        trainer.visit_rows(&mut |row, values, _| {
            let before = &agreed[row * dimensions..][..dimensions];
            if values != before {
                rows.push(row as u32);
                changes.extend(values.iter().zip(before).map(|(now, before)| now - before));
            }
        })?;
        let rows = communicator.gather(&rows);
        let changes = communicator.gather(&changes);
        let of_members = rows.iter().zip(&changes);
        let mut all = Vec::from_iter(
            of_members.flat_map(|(rows, changes)| rows.iter().zip(changes.chunks(dimensions))),
        );
        // Stable, so that each row's changes stay in the order of the ranks.
        all.sort_by_key(|(row, _)| **row);
        let mut merged = Vec::new();
        let mut joint = vec![0.0; dimensions];
        for of_row in all.chunk_by(|a, b| a.0 == b.0) {
            joint.copy_from_slice(of_row[0].1);
            of_row[1..]
                .iter()
                .for_each(|(_, change)| join(&mut joint, change));
            let row = *of_row[0].0 as usize;
            for (value, change) in agreed[row * dimensions..].iter_mut().zip(&joint) {
                *value = ((*value + change) * GRID).round_ties_even() / GRID;
            }
            merged.push(row);
        }
        trainer.copy_rows(&merged, agreed)
    }
}

fn join(joint: &mut [f32], change: &[f32]) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let common = dot(joint, change);
    let [kept, added] = [dot(joint, joint), dot(change, change)]
        .map(|square| 1.0 - common / (2.0 * square).max(f32::MIN_POSITIVE));
    joint
        .iter_mut()
        .zip(change)
        .for_each(|(joint, change)| *joint = kept * *joint + added * change);
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_changes_are_averaged_and_perpendicular_ones_are_added() {
        for (change, expected) in [
            ([3.0, 0.0], [3.0, 0.0]),
            ([0.0, 4.0], [3.0, 4.0]),
            ([0.0, 0.0], [3.0, 0.0]),
        ] {
            let mut joint = [3.0, 0.0];
            super::join(&mut joint, &change);
            assert_eq!(joint, expected);
        }
    }
}
