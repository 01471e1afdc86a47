//! The step on a GPU. The table stays on the device, in tiles of rows that each fit a binding; only
//! tokens go up, a shard of steps at a time. shaders/word2vec/layout.wgsl describes the buffers.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Epoch, RUN, Setup, Trainer};
use crate::compute::gpu::{Commands, Dispatch, Gpu, Shader};
use crate::{Error, Result};

const GROUP: usize = 64;
/// Over a million invocations a step at 100 dimensions. With more, damping starts to cost quality.
const USUAL_RUNS: usize = 512;
/// Values in the smallest binding that an adapter may have. A step's size must not follow the adapter's.
const STEP_VALUES: usize = 1 << 25;
/// Tokens that go up together, where there is room.
const SHARD_VALUES: usize = 1 << 21;
/// The table's 1, and the largest size of a value that is safely far from wrapping round.
pub(super) const ONE: f32 = (1 << 23) as f32;
const LARGEST: f32 = 128.0;

/// The sizes that the shaders are compiled for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub runs: usize,
    pub window: usize,
    pub outputs: usize,
    /// Vectors of four in a row.
    pub depth: usize,
    pub is_cbow: bool,
}

impl Layout {
    fn span(self) -> usize {
        RUN + 2 * self.window
    }

    /// Of one run.
    fn slots(self) -> usize {
        self.span() + RUN * (self.outputs + usize::from(self.is_cbow))
    }

    /// Of one run.
    fn slopes(self) -> usize {
        RUN * self.outputs * if self.is_cbow { 1 } else { 2 * self.window }
    }

    /// Values of one step in a shard.
    fn step_len(self) -> usize {
        size_of::<Step>() / 4 + self.runs * self.span()
    }

    /// Plan, gather, average, score, count and scatter.
    pub fn shaders(self) -> [Shader; 6] {
        let constants = [
            ("RUNS", self.runs),
            ("RUN", RUN),
            ("WINDOW", self.window),
            ("OUTPUTS", self.outputs),
            ("DEPTH", self.depth),
            ("CBOW", self.is_cbow.into()),
            ("GROUP", GROUP),
        ];
        let constants = constants.map(|(name, value)| (name, value as u32));
        let random = include_str!("../../../shaders/shared/random.wgsl");
        let layout = include_str!("../../../shaders/word2vec/layout.wgsl");
        let kernels = [
            ("plan", include_str!("../../../shaders/word2vec/plan.wgsl")),
            (
                "gather",
                include_str!("../../../shaders/word2vec/gather.wgsl"),
            ),
            (
                "average",
                include_str!("../../../shaders/word2vec/average.wgsl"),
            ),
            (
                "score",
                include_str!("../../../shaders/word2vec/score.wgsl"),
            ),
            (
                "count_hits",
                include_str!("../../../shaders/word2vec/count_hits.wgsl"),
            ),
            (
                "scatter",
                include_str!("../../../shaders/word2vec/scatter.wgsl"),
            ),
        ];
        kernels.map(|(name, source)| Shader::new(name, &constants, &[random, layout, source]))
    }
}

/// Twin: `step_at` in shaders/word2vec/plan.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Step {
    key: [u32; 2],
    number: u32,
    steps: u32,
    rate: f32,
    most_hits: f32,
    words: u32,
    padding: u32,
}

pub(super) struct GpuTrainer<'a> {
    setup: &'a Setup<'a>,
    gpu: Arc<Gpu>,
    layout: Layout,
    commands: Commands,
    tiles: Vec<wgpu::Buffer>,
    /// The step of the shard that is next.
    turn: wgpu::Buffer,
    /// Steps that wait for their turn, each followed by its tokens.
    shard: wgpu::Buffer,
    losses: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

impl<'a> GpuTrainer<'a> {
    pub fn new(setup: &'a Setup<'a>, gpu: &Arc<Gpu>) -> Result<Self> {
        let mut layout = Layout {
            runs: 0,
            window: setup.settings.window,
            outputs: 1 + setup.settings.negatives,
            depth: setup.dimensions.div_ceil(4),
            is_cbow: setup.settings.is_cbow(),
        };
        let (width, rows) = (4 * layout.depth, setup.rows);
        let runs =
            setup.runs(USUAL_RUNS.min(STEP_VALUES / layout.slopes().max(layout.slots() * width)));
        layout.runs = runs;
        let values = rows.len() * (width + 1)
            + rows.lists.len()
            + 5 * rows.words()
            + runs * (layout.slots() * (width + 2) + 2 * layout.slopes())
            + layout.step_len();
        let room = gpu.room_beside(
            4 * values as u64,
            "Lower --dimensions, --max-words, --buckets or --batch-size",
        )?;

        // The outputs follow the inputs as lists of one row each.
        let outputs = 0..rows.words();
        let ends = outputs
            .clone()
            .map(|word| (rows.lists.len() + word + 1) as u32);
        let offsets = gpu.storage(&Vec::from_iter(rows.offsets.iter().copied().chain(ends)))?;
        let output_rows = outputs.map(|word| rows.output(word) as u32);
        let lists = gpu.storage(&Vec::from_iter(
            rows.lists.iter().copied().chain(output_rows),
        ))?;
        let (noise, hits) = (gpu.storage(&setup.noise.slots)?, gpu.zeros(rows.len())?);
        let (step, turn) = (gpu.uniform(Step::zeroed())?, gpu.zeros(1)?);
        let (items, spans) = (
            gpu.zeros(runs * layout.slots())?,
            gpu.zeros(2 * runs * RUN)?,
        );
        let (slopes, losses) = (
            gpu.zeros(runs * layout.slopes())?,
            gpu.zeros(runs * layout.slopes())?,
        );
        let vectors = gpu.zeros(runs * layout.slots() * width)?;

        let [plan, gather, average, score, count, scatter] = layout.shaders();
        let dispatch = |shader, buffers: &[&wgpu::Buffer], in_run: usize| {
            gpu.dispatch(shader, buffers, (runs * in_run).div_ceil(GROUP))
        };
        let mut dispatches = Vec::new();
        let (mut tiles, mut scatters) = (Vec::new(), Vec::new());
        let tile_rows = (gpu.tile_len() / width).max(1);
        for first in (0..rows.len()).step_by(tile_rows) {
            let end = rows.len().min(first + tile_rows);
            let (range, table) = (
                gpu.uniform([first as u32, end as u32])?,
                upload(setup, gpu, first..end)?,
            );
            let buffers = [
                &range, &table, &offsets, &lists, &items, &vectors, &hits, &spans, &slopes, &step,
            ];
            dispatches.push(dispatch(
                &gather,
                &buffers[..7],
                layout.slots() * layout.depth,
            )?);
            scatters.push(dispatch(&scatter, &buffers, layout.slots() * layout.depth)?);
            tiles.push(table);
        }
        if layout.is_cbow {
            dispatches.push(dispatch(&average, &[&spans, &vectors], RUN * layout.depth)?);
        }
        dispatches.push(dispatch(
            &score,
            &[&step, &items, &spans, &vectors, &slopes, &losses],
            layout.slopes(),
        )?);
        dispatches.push(dispatch(
            &count,
            &[&offsets, &lists, &items, &spans, &hits, &turn],
            layout.slots(),
        )?);
        dispatches.extend(scatters);
        let commands = Commands::new(gpu);
        let mut steps = 1 + SHARD_VALUES.min(room as usize / 4) / layout.step_len();
        let shard = loop {
            match gpu.zeros(steps * layout.step_len()) {
                Err(Error::GpuMemory(_)) if steps > 1 => steps /= 2,
                shard => break shard?,
            }
        };
        let buffers = [&step, &shard, &noise, &items, &spans, &turn];
        dispatches.insert(0, dispatch(&plan, &buffers, layout.span())?);
        Ok(Self {
            setup,
            gpu: Arc::clone(gpu),
            layout,
            commands,
            shard,
            tiles,
            turn,
            losses,
            dispatches,
        })
    }

    /// Adds a step and its tokens to a shard.
    fn pack(&self, epoch: &Epoch, step: usize, shard: &mut Vec<u32>) {
        shard.extend(bytemuck::cast_slice(&[Step {
            key: epoch.stream.key,
            number: step as u32,
            steps: epoch.steps() as u32,
            rate: epoch.rate(step),
            most_hits: epoch.most_hits(step),
            words: self.setup.rows.words() as u32,
            padding: 0,
        }]));
        let (start, window) = (shard.len(), self.layout.window);
        shard.resize(start + self.layout.runs * self.layout.span(), u32::MAX);
        for (run, tokens) in shard[start..].chunks_mut(self.layout.span()).enumerate() {
            let centres = epoch.centres(step, run);
            let reached =
                centres.start.saturating_sub(window)..epoch.tokens.len().min(centres.end + window);
            let first = window - (centres.start - reached.start);
            tokens[first..][..reached.len()].copy_from_slice(&epoch.tokens[reached]);
        }
    }
}

fn fixed(value: f32) -> i32 {
    (value * ONE).round() as i32
}

fn upload(setup: &Setup, gpu: &Gpu, rows: Range<usize>) -> Result<wgpu::Buffer> {
    let width = setup.dimensions.next_multiple_of(4);
    let mut values = vec![0.0f32; rows.len() * width];
    let fits = values.par_chunks_mut(width).zip(rows).all(|(values, row)| {
        (setup.write_first_row)(row, &mut values[..setup.dimensions]);
        let fits = values.iter().all(|value| value.abs() < LARGEST);
        let remainders = setup
            .remainders
            .chunks(setup.dimensions)
            .nth(row)
            .unwrap_or_default();
        for (x, &rest) in values
            .iter_mut()
            .zip(remainders.iter().chain(std::iter::repeat(&0)))
        {
            *x = bytemuck::cast(fixed(*x).wrapping_add((rest as i8).into()));
        }
        fits
    });
    match fits {
        true => gpu.storage(&values),
        false => Err(gpu.failure(format_args!("it holds no value of {LARGEST} or more"))),
    }
}

impl Trainer for GpuTrainer<'_> {
    fn runs(&self) -> usize {
        self.layout.runs
    }

    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64> {
        let (gpu, step_bytes) = (&*self.gpu, 4 * self.layout.step_len() as u64);
        let together = (self.shard.size() / step_bytes) as usize;
        for first in steps.clone().step_by(together) {
            let (mut values, mut dispatches) = (Vec::new(), Vec::new());
            for step in first..steps.end.min(first + together) {
                dispatches.extend(self.dispatches.iter().map(|kernel| (kernel.clone(), 1)));
                self.pack(epoch, step, &mut values);
            }
            gpu.write(&self.shard, &values)?;
            gpu.write(&self.turn, &[0u32])?;
            self.commands.submit_paced(&dispatches)?;
        }
        self.commands.drain()?;
        self.commands.finish()?;
        let mut losses: Vec<f32> = gpu.read(&self.losses)?;
        let loss = losses
            .iter_mut()
            .map(|loss| f64::from(std::mem::take(loss)))
            .sum();
        gpu.write(&self.losses, &losses)?;
        Ok(loss)
    }

    fn visit_rows(&self, visit: &mut crate::models::word2vec::RowVisitor) -> Result<()> {
        let (dimensions, mut number) = (self.setup.dimensions, 0);
        let (mut values, mut remainders) = (vec![0.0; dimensions], vec![0; dimensions]);
        for tile in &self.tiles {
            for row in self.gpu.read::<i32>(tile)?.chunks(4 * self.layout.depth) {
                for ((value, rest), &exact) in values.iter_mut().zip(&mut remainders).zip(row) {
                    *value = exact as f32 / ONE;
                    *rest = exact.wrapping_sub(fixed(*value)) as u8;
                }
                visit(number, &values, &remainders);
                number += 1;
            }
        }
        Ok(())
    }

    fn copy_rows(&mut self, mut rows: &[usize], table: &[f32]) -> Result<()> {
        let (dimensions, width, mut first) = (self.setup.dimensions, 4 * self.layout.depth, 0);
        for tile in &self.tiles {
            let mut values = self.gpu.read::<i32>(tile)?;
            let end = first + values.len() / width;
            for &row in rows
                .split_off(..rows.partition_point(|&row| row < end))
                .unwrap_or_default()
            {
                let pairs = values[(row - first) * width..]
                    .iter_mut()
                    .zip(&table[row * dimensions..][..dimensions]);
                pairs.for_each(|(to, &value)| *to = fixed(value));
            }
            self.gpu.write(tile, &values)?;
            first = end;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<f32>> {
        let mut table = Vec::with_capacity(self.setup.rows.len() * self.setup.dimensions);
        // A value this large may have wrapped round, so it counts as having diverged.
        self.visit_rows(&mut |_, values, _| {
            table.extend(
                values
                    .iter()
                    .map(|&x| if x.abs() < LARGEST { x } else { f32::INFINITY }),
            )
        })?;
        Ok(table)
    }
}
