//! The M-step for topics that differ between groups, on the table where it lies.

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

use super::launcher::Launcher;
use super::shape::Shape;
use super::statistics::{columns, scale_for, table_of};
use super::tiled::{Tiled, Tiling};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Gpu, Kernel};
use crate::models::em::documents::narrow;
use crate::models::em::groups::{Factors, GroupedCounts};

/// Before they are scaled, a group's counts in a topic are far less than this many times all tokens.
const MAX_LIFT: f64 = 1e6;

/// Twin: shaders/em/groups/settings.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    words: u32,
    groups: u32,
    stripes: u32,
    scale: f32,
    word_variance: f32,
    topic_variance: f32,
}

pub(super) struct GroupBuffers {
    groups: usize,
    /// A row of sums in fixed point for each group.
    sums: Buffer<u32>,
    /// A row of shares or of factors for each group.
    by_group: Buffer<f32>,
    /// For periods, the variance of the step after each.
    variances: Buffer<f32>,
}

impl GroupBuffers {
    pub fn bytes(groups: usize, shape: Shape) -> u64 {
        (4 * groups * (2 * columns(shape.topics) + shape.width() + 1)) as u64
    }

    pub fn new(gpu: &Gpu, groups: usize, shape: Shape) -> Result<Self> {
        gpu.require_room(Self::bytes(groups, shape), &super::advice())?;
        Ok(Self {
            groups,
            sums: gpu.buffer(2 * groups * columns(shape.topics))?,
            by_group: gpu.buffer(groups * shape.width())?,
            variances: gpu.buffer(groups)?,
        })
    }
}

pub(super) struct GroupedTiles<'a> {
    pub buffers: &'a GroupBuffers,
    /// No tile parts the rows of one word.
    pub cells: &'a mut Tiled<f32>,
    /// The sums by word, which are zeros once they have been blended in. A kernel may work in them.
    pub sums: &'a Tiled<u32>,
    pub tiling: Tiling,
    pub all_rows: &'a [u32],
    pub tokens: f64,
    pub launcher: &'a mut Launcher,
}

/// What a kernel that rewrites the cells needs beside them and `by_group`.
#[derive(Clone, Copy)]
enum Further {
    Nothing,
    Factors(Factors),
    /// The steps' variances, and the sums to work in.
    Walk,
}

impl GroupedTiles<'_> {
    /// Rewrites every tile with a kernel that reads `by_group`. `workgroups` is for a number of words.
    fn rewrite(
        &mut self,
        kernel: &Kernel,
        by_group: &Array2<f64>,
        further: Further,
        workgroups: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let groups = self.buffers.groups;
        let width = self.launcher.shape.width();
        let mut padded = vec![0.0; groups * width];
        for ((group, topic), &value) in by_group.indexed_iter() {
            padded[group * width + topic] = value as f32;
        }
        self.buffers.by_group.write(&padded)?;
        for window in self.tiling.windows(self.all_rows) {
            let words = window.words.len() / groups;
            let mut settings = Settings {
                words: words as u32,
                groups: groups as u32,
                ..Settings::zeroed()
            };
            let mut buffers: Vec<&dyn Binding> =
                vec![&self.buffers.by_group, self.cells.open(&window)?];
            match further {
                Further::Nothing => {}
                Further::Factors(variances) => {
                    settings.word_variance = variances.of_words as f32;
                    settings.topic_variance = variances.in_topics as f32;
                }
                Further::Walk => {
                    buffers.push(&self.buffers.variances);
                    buffers.push(self.sums.open(&window)?);
                }
            }
            let queue = &mut self.launcher.queue;
            queue.launch(kernel, settings, &buffers, workgroups(words))?;
            self.cells.close(&window)?;
        }
        Ok(())
    }
}

impl GroupedCounts for GroupedTiles<'_> {
    fn sum_by_group(&mut self) -> Result<Array2<f64>> {
        let GroupBuffers { groups, sums, .. } = self.buffers;
        let launcher = &mut *self.launcher;
        let items = groups * launcher.shape.depth();
        let scale = scale_for(MAX_LIFT * self.tokens);
        sums.clear()?;
        for window in self.tiling.windows(self.all_rows) {
            let words = window.words.len() / groups;
            let stripes = Launcher::stripes_for(words, items);
            let settings = Settings {
                words: words as u32,
                groups: *groups as u32,
                stripes: stripes as u32,
                scale,
                ..Settings::zeroed()
            };
            let kernel = &launcher.kernels.sum_groups;
            launcher.queue.launch(
                kernel,
                settings,
                &[sums, self.cells.open(&window)?],
                kernel.workgroups_for(stripes * items),
            )?;
        }
        let totals = table_of(&sums.read()?, (*groups, launcher.shape.topics), scale);
        let is_sound = totals.iter().all(|&total| total >= 0.0) && totals.sum() > 0.0;
        (launcher.queue.gpu).ensure(is_sound, "its groups have lost their counts")?;
        Ok(totals)
    }

    fn shrink(&mut self, shares: &Array2<f64>, variances: Factors) -> Result<()> {
        let kernel = self.launcher.kernels.shrink_groups();
        let together = self.launcher.kernels.words_together();
        self.rewrite(&kernel, shares, Further::Factors(variances), |words| {
            words.div_ceil(together)
        })
    }

    fn smooth(&mut self, shares: &Array2<f64>, variances: &[f64]) -> Result<()> {
        let mut steps = vec![0.0; self.buffers.groups];
        narrow(variances, &mut steps);
        self.buffers.variances.write(&steps)?;
        let kernel = self.launcher.kernels.walk_periods.clone();
        let depth = self.launcher.shape.depth();
        self.rewrite(&kernel, shares, Further::Walk, |words| {
            kernel.workgroups_for(words * depth)
        })
    }

    fn multiply(&mut self, factors: &Array2<f64>) -> Result<()> {
        let kernel = self.launcher.kernels.scale_groups.clone();
        let items = self.buffers.groups * self.launcher.shape.depth();
        self.rewrite(&kernel, factors, Further::Nothing, |words| {
            kernel.workgroups_for(words * items)
        })
    }
}
