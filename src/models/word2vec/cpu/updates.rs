//! Which gradient goes to which row, and how far it is damped. It follows from the plans alone.

use super::plan::{GROUP, Plan};
use crate::compute::cache::prefetch_to_write;
use crate::compute::phased::{Settled, fetch_ahead};
use crate::compute::simd::LANES;
use crate::models::word2vec::Setup;

/// An output's slot is its group's number times this, plus its place in the group.
pub(super) const SLOTS_IN_GROUP: usize = LANES / 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Update {
    pub row: u32,
    /// An input's is its place in the run's span.
    pub slot: u16,
    /// An output's window.
    pub window: u16,
    /// At first the number of gradients that it is the sum of.
    pub damping: f32,
}

/// Those of one step on one part of the rows, in the order of the runs.
#[derive(Default)]
pub(super) struct List {
    /// Longer than is used, so that an update can be written before it is known to be this part's.
    pub updates: Vec<Update>,
    /// Where each run's end.
    pub ends: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Updates {
    pub outputs: List,
    pub inputs: List,
}

/// Rows are dealt to the parts in turn. A row times `pace` has its place in its part in the high
/// half, and in the low half a fraction that names the part.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pace: u64,
    first_fraction: u64,
}

impl Part {
    pub fn new(number: usize, parts: usize) -> Self {
        let pace = (1u64 << 32).div_ceil(parts as u64);
        Self {
            pace,
            first_fraction: pace * number as u64,
        }
    }

    #[inline(always)]
    fn has(self, row: u32) -> bool {
        let fraction = (u64::from(row) * self.pace) as u32;
        u64::from(fraction).wrapping_sub(self.first_fraction) < self.pace
    }

    #[inline(always)]
    fn place(self, row: u32) -> usize {
        ((u64::from(row) * self.pace) >> 32) as usize
    }
}

/// How far past its updates a list can be read.
pub(super) const LOOKAHEAD: usize = 12;
/// Other cores have read the last list, so its lines are taken back this many updates ahead.
const CLAIMED: usize = 256;

impl List {
    /// Room for the next run's updates.
    #[inline(always)]
    fn room(&mut self, most: usize) -> &mut [Update] {
        let start = self.len();
        if self.updates.len() < start + most + LOOKAHEAD {
            self.updates
                .resize(start + most + LOOKAHEAD, Update::default());
        }
        &mut self.updates[start..]
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// `hits` has a zero for each of the part's rows, and is left so. A row's are added in the same
    /// order for any number of parts.
    #[inline(always)]
    fn damp(&mut self, part: Part, max_hits: f32, hits: &mut [f32]) {
        let len = self.len();
        let updates = &mut self.updates[..len];
        for update in updates.iter() {
            hits[part.place(update.row)] += update.damping;
        }
        for update in updates.iter_mut() {
            let hits = hits[part.place(update.row)];
            update.damping = max_hits / if hits > max_hits { hits } else { max_hits };
        }
        updates
            .iter()
            .for_each(|update| hits[part.place(update.row)] = 0.0);
    }
}

impl Updates {
    /// `hits` is scratch.
    #[inline(always)]
    pub fn list(
        &mut self,
        setup: &Setup,
        plans: &[Settled<Plan>],
        part: Part,
        max_hits: f32,
        hits: &mut Vec<f32>,
    ) {
        let Self { outputs, inputs } = self;
        outputs.ends.clear();
        inputs.ends.clear();
        for (run, plan) in plans.iter().enumerate() {
            fetch_ahead(plans, run, 2, Plan::contents);
            let room = outputs.room(plan.groups.len() * GROUP);
            let mut len = 0;
            for (number, group) in plan.groups.iter().enumerate() {
                prefetch_to_write(room.as_ptr().wrapping_add(len + CLAIMED));
                prefetch_to_write(room.as_ptr().wrapping_add(len + CLAIMED + GROUP / 2));
                let sources = if setup.settings.is_cbow() {
                    1
                } else {
                    plan.window(group).contexts().len() as i32
                };
                for (j, &row) in group.rows.iter().enumerate() {
                    room[len] = Update {
                        row,
                        slot: (number * SLOTS_IN_GROUP + j) as u16,
                        window: group.window,
                        damping: sources as f32,
                    };
                    len += usize::from(group.uses(j) & part.has(row));
                }
            }
            outputs.ends.push((outputs.len() + len) as u32);

            let rows_of = |word| match setup.rows.buckets.is_empty() {
                true => std::slice::from_ref(word),
                false => setup.rows.inputs(*word as usize),
            };
            let room = inputs.room(plan.words.iter().map(|word| rows_of(word).len()).sum());
            let mut len = 0;
            for (slot, (word, reached)) in (0..).zip(plan.words.iter().zip(&plan.reached)) {
                for &row in rows_of(word) {
                    prefetch_to_write(room.as_ptr().wrapping_add(len + CLAIMED));
                    room[len] = Update {
                        row,
                        slot,
                        window: 0,
                        damping: reached.count_ones() as f32,
                    };
                    len += usize::from(part.has(row));
                }
            }
            inputs.ends.push((inputs.len() + len) as u32);
        }
        hits.resize(part.place(setup.rows.len() as u32) + 1, 0.0);
        outputs.damp(part, max_hits, hits);
        inputs.damp(part, max_hits, hits);
    }
}

#[cfg(test)]
mod tests {
    use super::Part;

    #[test]
    fn every_row_has_one_part_and_a_place_of_its_own_there() {
        for (parts, first) in [
            (1, 0),
            (3, 0),
            (5, 1 << 20),
            (8, 7),
            (100, (1 << 31) - 3000),
        ] {
            let all = Vec::from_iter((0..parts).map(|number| Part::new(number, parts)));
            let homes = (first..first + 3000).map(|row| {
                let owners = Vec::from_iter((0..parts).filter(|&number| all[number].has(row)));
                assert_eq!(owners.len(), 1);
                (all[0].place(row), owners[0])
            });
            assert!(homes.is_sorted_by(|a, b| a < b));
        }
    }
}
