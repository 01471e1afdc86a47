//! The step on threads.
//!
//! The table's columns are cut into two bands, and a thread keeps to one. So two cores exchange parts of
//! dot products, which are few, and no rows. A step has three phases, in which each band:
//!
//! 1. finds its part of every run's dot [`products`];
//! 2. adds the other band's part, and writes down the runs' [`gradients`];
//! 3. adds those to its rows, in the order of the runs ([`apply`]).
//!
//! What needs no vectors is done once for both, in earlier steps: each run's [`plan`], and the [`updates`].
//! No row has a lock. A debug build checks that none needs one ([`ownership`]).

mod apply;
mod gradients;
mod ownership;
mod plan;
mod products;
mod step;
mod sums;
mod table;
#[cfg(all(test, debug_assertions))]
mod tests;
mod updates;

use std::ops::Range;

use super::{Epoch, RowUpdater, RowVisitor, Setup, Trainer};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::phases::{self, Owners, Task};
use ownership::Turn;
pub(super) use step::bytes_for_run;
use step::{Buffers, Item, Scratch};
use table::Table;

/// Few enough for a step's rows and gradients to stay in cache.
pub(super) const DEFAULT_RUNS: usize = 32;

pub(super) struct CpuTrainer<'a> {
    table: Table,
    buffers: Buffers<'a>,
}

#[derive(Clone, Copy)]
enum Work {
    /// From this run on.
    Draw(usize),
    List,
    Multiply,
    Differentiate,
    Add,
}

impl Work {
    /// The rounds from a step's drawing to this.
    const fn delay(self) -> usize {
        match self {
            Self::Draw(_) => 0,
            Self::List => 1,
            Self::Multiply | Self::Differentiate | Self::Add => 2,
        }
    }
}

/// A task's work, and where the schedule has it.
#[derive(Clone, Copy)]
struct Placed {
    work: Work,
    phase: usize,
    /// The number of items in the phase's earlier tasks.
    first_item: usize,
}

fn place(phase: usize, tasks: &[Task<Work>]) -> Vec<Task<Placed>> {
    let mut items = 0;
    let place = |task: &Task<Work>| {
        let kind = Placed {
            work: task.kind,
            phase,
            first_item: items,
        };
        items += task.items;
        Task {
            kind,
            items: task.items,
            owners: task.owners,
        }
    };
    tasks.iter().map(place).collect()
}

// Steps that are under way together must not share buffers.
const _: () = assert!(Work::Add.delay() < step::STEPS_AT_ONCE);

impl<'a> CpuTrainer<'a> {
    pub fn new(setup: &'a Setup<'a>, simd: SimdLevel) -> Self {
        let table = Table::new(setup.rows.len(), setup.dimensions, setup.write_first_row);
        let runs = setup.runs(DEFAULT_RUNS);
        let bands = table.bands();
        let parts = rayon::current_num_threads().div_ceil(bands).min(runs);
        Self {
            table,
            buffers: Buffers::new(setup, simd, [bands, runs, parts]),
        }
    }

    /// The tasks of each phase of a round.
    fn schedule(&self) -> Vec<Vec<Task<Work>>> {
        let bands = self.table.bands();
        let runs = self.buffers.runs();
        let parts = self.buffers.parts();
        let task = |kind, items, owners| Task {
            kind,
            items,
            owners,
        };
        let in_bands = |kind, items| task(kind, bands * items, Owners::All);
        // The last band may be the narrower, which leaves its threads time in every phase.
        let early = runs - runs / 3;
        let listers = if bands == 1 {
            Owners::All
        } else {
            Owners::LastHalf
        };
        vec![
            vec![
                in_bands(Work::Multiply, runs),
                task(Work::List, parts, listers),
                task(Work::Draw(0), early, Owners::FirstHalf),
            ],
            vec![in_bands(Work::Differentiate, runs)],
            vec![
                in_bands(Work::Add, parts),
                task(Work::Draw(early), runs - early, Owners::LastHalf),
            ],
        ]
    }

    fn follow(&mut self, schedule: &[Vec<Task<Work>>], epoch: &Epoch, steps: Range<usize>) {
        let buffers = &self.buffers;
        let bands = self.table.share();
        let runs = buffers.runs();
        let parts = buffers.parts();
        let phases = Vec::from_iter(
            schedule
                .iter()
                .enumerate()
                .map(|(phase, tasks)| place(phase, tasks)),
        );
        let phases = Vec::from_iter(phases.iter().map(Vec::as_slice));
        let work = |round: usize, placed: Placed, item: usize, scratch: &mut Scratch| {
            let work = placed.work;
            let step = (steps.start + round).wrapping_sub(work.delay());
            let turn = Turn {
                phase: (1 + round * schedule.len() + placed.phase) as u64,
                item: placed.first_item + item,
            };
            let one_of = |items: usize| Item {
                step,
                band: item / items,
                rows: bands[item / items].in_turn(turn),
                number: item % items,
            };
            // SAFETY: phases do not overlap, and an item runs once in each. It writes only what is its
            // own, which others read in other phases. The tasks of one phase are of different steps.
            unsafe {
                match work {
                    _ if !steps.contains(&step) => (),
                    Work::Draw(first) => buffers.draw(epoch, step, first + item, scratch),
                    Work::List => buffers.list(epoch, step, item, scratch),
                    Work::Multiply => buffers.multiply(one_of(runs), scratch),
                    Work::Differentiate => buffers.differentiate(epoch, one_of(runs), scratch),
                    Work::Add => buffers.add(one_of(parts)),
                }
            }
        };
        phases::cycle(
            steps.len() + Work::Add.delay(),
            &phases,
            Scratch::default,
            work,
        );
    }
}

impl Trainer for CpuTrainer<'_> {
    fn runs(&self) -> usize {
        self.buffers.runs()
    }

    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64> {
        self.follow(&self.schedule(), epoch, steps);
        Ok(self.buffers.take_loss())
    }

    fn visit_rows(&self, rows: &[usize], visit: &mut RowVisitor) -> Result<()> {
        let mut values = vec![0.0; self.buffers.setup.dimensions];
        for &row in rows {
            self.table.read_row(row, &mut values);
            visit(row, &values, &[]);
        }
        Ok(())
    }

    fn update_rows(&mut self, rows: &[usize], update: &mut RowUpdater) -> Result<()> {
        let mut values = vec![0.0; self.buffers.setup.dimensions];
        for &row in rows {
            self.table.read_row(row, &mut values);
            update(row, &mut values);
            self.table.write_row(row, &values);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<f32>> {
        Ok(self.table.into_rows(self.buffers.setup.dimensions))
    }
}
