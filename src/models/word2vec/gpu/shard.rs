//! The tokens of several steps, as they go to the device. Twin: shaders/word2vec/gather.wgsl.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Layout;
use crate::Result;
use crate::compute::gpu::{Buffer, Gpu, halving};
use crate::models::word2vec::{Epoch, RUN, Rows};

/// A card waits for the first shard after each read-back, so a shard is quick to pack.
const MAX_WINDOWS: usize = 1 << 18;
const MAX_STEPS: usize = 256;
/// Stands for the tokens before and after the corpus.
const NONE: u32 = u32::MAX;

/// Twin: `Cursor` in shaders/word2vec/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    key: [u32; 2],
    epoch_steps: u32,
    first_step: u32,
    shard_steps: u32,
    words: u32,
    first_output_row: u32,
    turn: u32,
}

pub(super) struct Shard {
    pub values: Buffer<u32>,
    pub cursor: Buffer<Cursor>,
    /// The most steps that it holds.
    pub steps: usize,
    window: usize,
}

impl Shard {
    /// The most values that further steps add to a shard of one step, with at most `runs` in each.
    pub fn max_growth(runs: usize) -> usize {
        2 * MAX_STEPS + MAX_WINDOWS.min(MAX_STEPS * runs * RUN)
    }

    pub fn len(layout: Layout, runs: usize, steps: usize) -> usize {
        2 * steps + runs * (steps * RUN + 2 * layout.window)
    }

    /// It leaves `reserved` bytes of the budget for other buffers.
    pub fn new(gpu: &Gpu, layout: Layout, runs: usize, reserved: u64) -> Result<Self> {
        let cursor = gpu.constant(Cursor::zeroed())?;
        halving(MAX_STEPS.min(MAX_WINDOWS / (runs * RUN)), 1, |steps| {
            let len = Self::len(layout, runs, steps);
            gpu.require_room(4 * len as u64 + reserved, &super::advice())?;
            Ok(Self {
                values: gpu.buffer(len)?,
                cursor: cursor.clone(),
                steps,
                window: layout.window,
            })
        })
    }

    /// Makes these steps the next ones. A run's tokens for all of them are one stretch of the epoch's.
    pub fn load(&self, epoch: &Epoch, steps: Range<usize>, rows: &Rows) -> Result<()> {
        let mut values = Vec::with_capacity(self.values.len());
        for step in steps.clone() {
            values.extend([epoch.rate(step), epoch.max_hits(step)].map(f32::to_bits));
        }
        for run in 0..epoch.runs {
            let run_end = values.len() + steps.len() * RUN + 2 * self.window;
            let first_centre = epoch.centres(steps.start, run).start;
            let start = first_centre.saturating_sub(self.window);
            let end = (first_centre + steps.len() * RUN + self.window).min(epoch.tokens.len());
            values.resize(values.len() + self.window - (first_centre - start), NONE);
            values.extend_from_slice(&epoch.tokens[start..end]);
            values.resize(run_end, NONE);
        }
        self.values.write(&values)?;
        self.cursor.write(&[Cursor {
            key: epoch.stream.key,
            epoch_steps: epoch.steps() as u32,
            first_step: steps.start as u32,
            shard_steps: steps.len() as u32,
            words: rows.words() as u32,
            first_output_row: rows.output(0) as u32,
            turn: 0,
        }])
    }
}
