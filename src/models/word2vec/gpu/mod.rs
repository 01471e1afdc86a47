//! The step on a GPU, in three kernels: gather the sources, score them, and update the table.
//!
//! The table stays on the device. Tokens go up a shard of steps at a time, and only the loss comes
//! back. shaders/word2vec/layout.wgsl describes what passes from one kernel to the next.

mod layout;
mod parts;
mod shard;
mod table;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::noise::Slot;
use super::{Epoch, RUN, RowUpdater, RowVisitor, Rows, Setup, Trainer, pieces};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Dispatch, Gpu};
use crate::message::field;
pub(super) use layout::Layout;
#[cfg(test)]
pub(crate) use layout::kernel_variants;
use parts::{Bounds, Part, Stage, Step};
use shard::Shard;
pub(super) use table::ONE;
use table::{MAX_VALUE, Table};

fn advice() -> String {
    format!(
        "Lower {}, {}, {} or {}",
        field("dimensions"),
        field("max_words"),
        field("buckets"),
        field("batch_size")
    )
}

/// Twin: `Word` in shaders/word2vec/gather.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Word {
    noise: Slot,
    list: [u32; 2],
}

/// Twin: `Total` in shaders/word2vec/score.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Total {
    loss: f32,
    windows: u32,
}

/// The bytes of all buffers but the dispatches' bounds, with a shard of one step.
fn min_bytes(layout: Layout, rows: &Rows, runs: usize) -> u64 {
    let values = rows.len() * (layout.width() + 1)
        + rows.lists.len()
        + runs * layout.run_values()
        + Shard::len(layout, runs, 1);
    let others = rows.words() * size_of::<Word>() + runs * RUN * size_of::<Total>();
    (4 * values + others + size_of::<shard::Cursor>()) as u64
}

/// An upper bound on what training takes of a GPU's memory, with at most `runs` in a step.
pub(super) fn max_bytes(layout: Layout, rows: &Rows, runs: usize) -> u64 {
    // Each dispatch has its bounds, and only a step of very much work has more than a few.
    let bounds = 4096 + (runs * layout.product_operations()) as u64 / 100_000;
    min_bytes(layout, rows, runs) + 4 * Shard::max_growth(runs) as u64 + bounds
}

/// What the kernels share, besides the table and the shard.
struct Workspace {
    words: Buffer<Word>,
    lists: Buffer<u32>,
    hits: Buffer<u32>,
    plans: Buffer<u32>,
    sources: Buffer<f32>,
    gradients: Buffer<f32>,
    totals: Buffer<Total>,
}

impl Workspace {
    fn new(setup: &Setup, gpu: &Gpu, layout: Layout, runs: usize) -> Result<Self> {
        let lists = setup.rows.offsets.windows(2);
        let words = setup.noise.slots.iter().zip(lists);
        let words = words.map(|(&noise, list)| Word {
            noise,
            list: [list[0], list[1]],
        });
        Ok(Self {
            words: gpu.upload(&Vec::from_iter(words))?,
            lists: gpu.upload(&setup.rows.lists)?,
            hits: gpu.buffer(setup.rows.len())?,
            plans: gpu.buffer(runs * layout.plan_values())?,
            sources: gpu.buffer(runs * layout.source_values())?,
            gradients: gpu.buffer(runs * layout.source_values())?,
            totals: gpu.buffer(runs * RUN)?,
        })
    }

    /// What a kernel binds after its bounds.
    fn bindings<'a>(
        &'a self,
        stage: Stage,
        tile: &'a Buffer<i32>,
        shard: &'a Shard,
    ) -> Vec<&'a dyn Binding> {
        let shared: [&dyn Binding; 5] = [tile, &self.lists, &self.hits, &self.plans, &self.sources];
        let own: &[&dyn Binding] = match stage {
            Stage::Gather => &[&self.words, &shard.values, &shard.cursor],
            Stage::Score => &[&self.gradients, &self.totals],
            Stage::Update => &[&self.gradients, &shard.cursor],
        };
        [&shared, own].concat()
    }
}

pub(super) struct GpuTrainer<'a> {
    setup: &'a Setup<'a>,
    gpu: Gpu,
    runs: usize,
    table: Table,
    shard: Shard,
    totals: Buffer<Total>,
    /// The dispatches of one step.
    step: Vec<Dispatch>,
    commands: Commands,
}

impl<'a> GpuTrainer<'a> {
    pub fn new(setup: &'a Setup<'a>, gpu: &Gpu) -> Result<Self> {
        Self::with_tiles(setup, gpu, usize::MAX)
    }

    /// A tile of the table has at most `tile_rows`, and no more than fit a binding.
    pub fn with_tiles(setup: &'a Setup<'a>, gpu: &Gpu, tile_rows: usize) -> Result<Self> {
        let layout = Layout::new(setup.settings, setup.dimensions);
        let runs = setup.runs(layout.default_runs());
        gpu.require_room(min_bytes(layout, setup.rows, runs), &advice())?;
        let tile_rows = tile_rows.min(gpu.tile_len() / layout.width()).max(1);
        let table = Table::new(setup, gpu, layout, tile_rows)?;
        let workspace = Workspace::new(setup, gpu, layout, runs)?;

        let gather = layout.gather();
        let scorer = layout.score(gpu.lanes(), gpu.workgroup_memory());
        let update = layout.update();
        let step = Step {
            layout,
            rows: setup.rows,
            table: &table,
            runs,
            batches: scorer.batches,
        };
        let parts = step.parts(gpu);
        let shard = Shard::new(
            gpu,
            layout,
            runs,
            (parts.len() * size_of::<Bounds>()) as u64,
        )?;
        let bind = |part: &Part| {
            let (kernel, workgroups) = match part.stage {
                Stage::Gather => (&gather, part.runs),
                Stage::Score => (&scorer.kernel, part.runs),
                Stage::Update => {
                    let invocations = part.runs * layout.update_invocations();
                    (&update, update.workgroups_for(invocations))
                }
            };
            let bounds = gpu.constant(part.bounds)?;
            let mut buffers: Vec<&dyn Binding> = vec![&bounds];
            buffers.extend(workspace.bindings(part.stage, &table.tiles[part.tile].values, &shard));
            gpu.bind(kernel, &buffers, workgroups)
        };
        Ok(Self {
            step: parts.iter().map(bind).collect::<Result<_>>()?,
            setup,
            gpu: gpu.clone(),
            runs,
            table,
            shard,
            totals: workspace.totals,
            commands: Commands::new(gpu),
        })
    }

    /// The loss since the last call, which is to be that of this many windows.
    ///
    /// The table's values are bounded, so however far training diverges, a sound adapter's loss is
    /// finite and above 0. Any other is the adapter's fault, and not the learning rate's.
    fn take_loss(&mut self, windows: usize) -> Result<f64> {
        self.commands.drain()?;
        let totals = self.totals.read()?;
        self.totals.clear()?;
        let trained: u64 = totals.iter().map(|total| u64::from(total.windows)).sum();
        self.gpu.ensure(
            trained == windows as u64,
            "it did not train every window once",
        )?;
        let is_sound = |total: &Total| match total.windows {
            0 => total.loss == 0.0,
            _ => total.loss > 0.0 && total.loss.is_finite(),
        };
        self.gpu.ensure(
            totals.iter().all(is_sound),
            "its loss is not a number above 0",
        )?;
        Ok(totals.iter().map(|total| f64::from(total.loss)).sum())
    }
}

impl Trainer for GpuTrainer<'_> {
    fn runs(&self) -> usize {
        self.runs
    }

    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64> {
        for steps in pieces(steps.clone(), self.shard.steps) {
            self.shard.load(epoch, steps.clone(), self.setup.rows)?;
            let dispatches = steps.flat_map(|_| self.step.iter().map(|part| (part.clone(), 1)));
            self.commands.submit_paced(&Vec::from_iter(dispatches))?;
        }
        self.take_loss(epoch.windows(steps))
    }

    fn visit_rows(&self, rows: &[usize], visit: &mut RowVisitor) -> Result<()> {
        self.table.visit_rows(rows, visit)
    }

    fn update_rows(&mut self, rows: &[usize], update: &mut RowUpdater) -> Result<()> {
        self.table.update_rows(rows, update)
    }

    fn finish(self: Box<Self>) -> Result<Vec<f32>> {
        // A value this large may have wrapped round, so it counts as having diverged.
        let checked = |&value: &f32| match value.abs() < MAX_VALUE {
            true => value,
            false => f32::INFINITY,
        };
        let mut table = Vec::with_capacity(self.setup.rows.len() * self.setup.dimensions);
        self.visit_rows(&self.setup.all_rows(), &mut |_, values, _| {
            table.extend(values.iter().map(checked))
        })?;
        Ok(table)
    }
}
