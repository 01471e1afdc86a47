//! The rows whose numbers end in the same bits, and the adding of a step's gradients to them.

use fearless_simd::{f32x16, prelude::*};

use super::gradients::{UPDATES_IN_LINE, Update};
use super::table::SharedTable;
use crate::compute::cache::prefetch;
use crate::compute::simd::Vector;

#[repr(align(64))]
pub(super) struct Part {
    /// For each row, in this step.
    hits: Vec<u32>,
    shift: u32,
    /// The step's, each with its run.
    updates: Vec<(u32, Update)>,
}

impl Part {
    /// `parts` is a power of two.
    pub fn new(rows: usize, parts: usize) -> Self {
        Self {
            hits: vec![0; rows.div_ceil(parts)],
            shift: parts.ilog2(),
            updates: Vec::new(),
        }
    }

    /// Replaces the last step's updates with those of these runs.
    pub fn collect<'a>(&mut self, runs: impl Iterator<Item = &'a [Update]> + Clone) {
        // Other cores wrote most of them, and a short list ends before the processor fetches ahead.
        for updates in runs.clone() {
            (0..updates.len())
                .step_by(UPDATES_IN_LINE)
                .for_each(|at| prefetch(updates, at));
        }
        for (_, update) in self.updates.drain(..) {
            self.hits[(update.row >> self.shift) as usize] = 0;
        }
        for (run, updates) in (0..).zip(runs) {
            self.updates
                .extend(updates.iter().map(|&update| (run, update)));
        }
        for (_, update) in &self.updates {
            self.hits[(update.row >> self.shift) as usize] += u32::from(update.hits);
        }
    }

    /// `vectors` has each run's.
    ///
    /// # Safety
    /// Nothing else may read or write the updates' rows meanwhile.
    #[inline(always)]
    pub unsafe fn apply<S: Simd>(
        &self,
        simd: S,
        table: &SharedTable,
        depth: usize,
        vectors: &[&[Vector]],
        most_hits: f32,
    ) {
        const AHEAD: usize = 8;
        let gradient_of = |&(run, update): &(u32, Update)| {
            &vectors[run as usize][usize::from(update.slot) * depth..][..depth]
        };
        for (index, entry @ (_, update)) in self.updates.iter().enumerate() {
            if let Some(later) = self.updates.get(index + AHEAD) {
                table.prefetch(later.1.row as usize, depth);
                let gradient = gradient_of(later);
                (0..depth).for_each(|v| prefetch(gradient, v));
            }
            let hits = self.hits[(update.row >> self.shift) as usize] as f32;
            let (scale, gradient) = (
                update.scale * (most_hits / hits.max(most_hits)),
                gradient_of(entry),
            );
            let add = |row: &mut [Vector]| {
                for (values, gradient) in row.iter_mut().zip(gradient) {
                    let old = f32x16::load_array_ref(simd, values);
                    f32x16::load_array_ref(simd, gradient)
                        .mul_add(scale, old)
                        .store_array(values);
                }
            };
            // SAFETY: the caller has these rows to itself.
            unsafe { table.write(update.row as usize, depth, add) };
        }
    }
}
