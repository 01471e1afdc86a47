//! The topics' counts on the device: their weights, their M-step and their evidence.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

use super::advice;
use super::groups::{GroupBuffers, GroupedTiles};
use super::launcher::{CELL_OPERATIONS, CountRows, Launcher, summing_workgroups};
use super::shape::Shape;
use super::statistics::{MAX_TERM, Scales, scale_for};
use super::tiled::{Tiled, Tiling};
use crate::Result;
use crate::compute::communicator::Communicator;
use crate::compute::gpu::{Gpu, halving, if_it_fits};
use crate::models::em::documents::narrow;
use crate::models::em::groups::GroupedCounts;
use crate::models::em::{
    Batch, Blend, Evidence, GroupPrior, Rule, SeededCounts, Seeding, TopicCounts,
};

/// The most of the room that a resident table may take, and that the tile of any other may.
const MAX_RESIDENT_PART: f64 = 0.8;
const MAX_PASSING_PART: f64 = 0.125;

/// How much of the table is on the device at one time, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Residency {
    Whole,
    Tile,
    Row,
}

/// The values in a row of each of a table's arrays.
#[derive(Clone, Copy)]
pub(super) struct RowLens {
    /// Zero if the topics are fixed.
    pub cells: usize,
    /// Zero if there are neither earlier counts nor seed words.
    pub base: usize,
}

impl RowLens {
    /// A cell has a count and a sum of 8 bytes, and a word has a scale.
    pub fn word_bytes(self) -> u64 {
        4 * (3 * self.cells + self.base + 1) as u64
    }
}

pub(super) struct Arrays {
    pub tiling: Tiling,
    /// The learned counts.
    pub cells: Tiled<f32>,
    /// What words are weighed by beside those: a model's earlier counts, and the seed words'.
    pub base: Tiled<f32>,
    /// The sums by word of the present step, in fixed point, and what each word's are multiplied by.
    pub sums: Tiled<u32>,
    scales: Tiled<f32>,
}

impl Arrays {
    fn new(gpu: &Gpu, tiling: Tiling, lens: RowLens) -> Result<Self> {
        Ok(Self {
            tiling,
            cells: Tiled::new(gpu, tiling, lens.cells)?,
            base: Tiled::new(gpu, tiling, lens.base)?,
            sums: Tiled::new(gpu, tiling, 2 * lens.cells)?,
            scales: Tiled::new(gpu, tiling, lens.cells.min(1))?,
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BlendSettings {
    words: u32,
    keep: f32,
    gain: f32,
    scale: f32,
}

pub(super) struct Topics<'a> {
    gpu: Arc<Gpu>,
    shape: Shape,
    /// Without its cells. Its totals stay on the host, in `f64`.
    counts: TopicCounts<'a>,
    pub arrays: Arrays,
    all_words: Vec<u32>,
    /// If there are several groups.
    group_buffers: Option<GroupBuffers>,
}

impl<'a> Topics<'a> {
    /// It takes less than `most` if the whole table would leave little room for documents.
    pub fn new(
        gpu: &Arc<Gpu>,
        mut counts: TopicCounts<'a>,
        seeds: &Seeding,
        most: Residency,
    ) -> Result<Self> {
        let shape = Shape {
            topics: counts.topic_count(),
        };
        let words = counts.word_count();
        let groups = counts.groups();
        let group_buffers = (groups > 1).then(|| GroupBuffers::new(gpu, groups, shape));
        let group_buffers = group_buffers.transpose()?;
        let cells = counts.take_cells();
        let lens = RowLens {
            cells: shape.width() * usize::from(!cells.is_empty()),
            base: shape.width()
                * usize::from(counts.has_earlier() || !seeds.seed_counts.is_empty()),
        };
        let bindable = gpu.tile_len() / (2 * shape.width());
        let tile_words = bindable
            .min(gpu.dispatch_len(CELL_OPERATIONS * shape.width()))
            .clamp(1, words);
        let arrays = |tile_words: usize, is_resident| {
            // The M-step of groups needs all the rows of a word in one tile.
            let tile_words = (tile_words / groups).max(1) * groups;
            Arrays::new(
                gpu,
                Tiling {
                    words,
                    tile_words,
                    is_resident,
                },
                lens,
            )
        };
        let words_in = |part: f64| (part * gpu.room() as f64) as usize / lens.word_bytes() as usize;
        let resident = match most == Residency::Whole && words <= words_in(MAX_RESIDENT_PART) {
            true => if_it_fits(arrays(tile_words, true))?,
            false => None,
        };
        let passing_words = match most {
            Residency::Whole | Residency::Tile => tile_words.min(words_in(MAX_PASSING_PART)),
            Residency::Row => 1,
        };
        let arrays = match resident {
            Some(arrays) => arrays,
            None => halving(passing_words, 1, |tile_words| {
                gpu.require_room(tile_words as u64 * lens.word_bytes(), &advice())?;
                arrays(tile_words, false)
            })?,
        };
        let mut topics = Self {
            gpu: Arc::clone(gpu),
            shape,
            counts,
            arrays,
            all_words: (0..words as u32).collect(),
            group_buffers,
        };
        topics.write_cells(&cells)?;
        let base = SeededCounts {
            counts: &topics.counts,
            seeds,
        };
        topics.arrays.base.fill(|word, row| {
            let mut counts = vec![0.0; shape.topics];
            base.write_row(word, &mut counts);
            narrow(&counts, row);
        })?;
        Ok(topics)
    }

    pub fn snapshot(&self) -> Result<TopicCounts<'a>> {
        Ok(self.counts.with_cells(self.read_cells()?))
    }

    /// Gets the sums by word ready for these documents.
    pub fn expect_batch(&mut self, batch: &Batch) -> Result<()> {
        self.arrays.scales.fill(|word, scale| {
            if let Ok(row) = batch.words.binary_search(&(word as u32)) {
                scale[0] = scale_for(batch.word_tokens[row]);
            }
        })
    }

    /// The `total_logs` of shaders/em/weigh_words.wgsl.
    pub fn total_logs(&self, rule: &Rule) -> Vec<f32> {
        let all_betas = self.counts.smoothing(rule.beta);
        let logs = self
            .counts
            .totals()
            .map(|total| rule.words.ln_factor(total + all_betas) as f32);
        logs.chain(std::iter::repeat(1e30))
            .take(self.shape.width())
            .collect()
    }

    /// The M-step, once the sums by word are in. The totals must follow.
    pub fn blend(&mut self, blend: Blend, launcher: &mut Launcher) -> Result<()> {
        let Arrays {
            tiling,
            cells,
            sums,
            scales,
            ..
        } = &mut self.arrays;
        let kernel = &launcher.kernels.blend;
        for window in tiling.windows(&self.all_words) {
            let settings = BlendSettings {
                words: window.words.len() as u32,
                keep: blend.keep as f32,
                gain: blend.gain as f32,
                scale: launcher.scales.terms,
            };
            launcher.queue.launch(
                kernel,
                settings,
                &[
                    &launcher.statistics,
                    scales.open(&window)?,
                    sums.open(&window)?,
                    cells.open(&window)?,
                ],
                summing_workgroups(kernel, window.words.len() * self.shape.depth()),
            )?;
            sums.close(&window)?;
            cells.close(&window)?;
        }
        Ok(())
    }

    /// The M-step for the totals. `sums` are the tokens that the documents have in each topic.
    pub fn blend_totals(&mut self, blend: Blend, sums: impl Iterator<Item = f64>) {
        // Rounded as the cells' are, or the two would drift apart over many batches.
        let rounded = |factor: f64| f64::from(factor as f32);
        self.counts.fade(Blend {
            keep: rounded(blend.keep),
            gain: rounded(blend.gain),
        });
        self.counts.add_to_totals(sums);
        self.counts.apply_scale();
    }

    /// The rest of the M-step if there are several groups. It returns their shares of each topic's tokens.
    pub fn fit_groups(
        &mut self,
        prior: GroupPrior,
        launcher: &mut Launcher,
    ) -> Result<Option<Array2<f64>>> {
        let Some(buffers) = &self.group_buffers else {
            return Ok(None);
        };
        let mut table = GroupedTiles {
            buffers,
            cells: &mut self.arrays.cells,
            sums: &self.arrays.sums,
            tiling: self.arrays.tiling,
            all_rows: &self.all_words,
            tokens: self.counts.totals().sum(),
            launcher,
        };
        table.fit_groups(prior).map(Some)
    }

    /// Replaces the cells with their sums over the members.
    pub fn sum_over(&mut self, communicator: &dyn Communicator) -> Result<()> {
        if communicator.is_alone() {
            return Ok(());
        }
        let mut cells = self.read_cells()?;
        communicator.sum(&mut cells);
        self.write_cells(&cells)
    }

    pub fn evidence(&self, beta: f64, launcher: &mut Launcher) -> Result<Evidence> {
        let tokens: f64 = self.counts.totals().sum();
        let scales = Scales {
            terms: scale_for(MAX_TERM * (tokens + self.all_words.len() as f64)),
            ..Scales::default()
        };
        launcher.begin_sums(scales, &vec![beta as f32; self.shape.topics])?;
        for window in self.arrays.tiling.windows(&self.all_words) {
            launcher.sum_evidence(CountRows {
                counts: self.arrays.cells.open(&window)?,
                rows: window.words.len(),
                width: self.shape.width(),
            })?;
        }
        let evidence = Evidence {
            of_counts: launcher.read_sums()?.rises(std::iter::repeat(beta)),
            of_totals: Evidence::of_topic_totals(&self.counts, beta),
        };
        let has_counts = evidence.pulls().sum::<f64>() > 0.0;
        self.gpu
            .ensure(has_counts, "its topics have lost their counts")?;
        Ok(evidence)
    }

    /// Words x topics, or nothing if the topics are fixed.
    fn read_cells(&self) -> Result<Vec<f64>> {
        let Shape { topics } = self.shape;
        let words = if self.arrays.cells.is_absent() {
            0
        } else {
            self.all_words.len()
        };
        let mut cells = Vec::with_capacity(words * topics);
        self.arrays.cells.read(|rows| {
            for row in rows.chunks(self.shape.width()) {
                cells.extend(row[..topics].iter().copied().map(f64::from));
            }
            self.gpu.ensure_finite(rows)
        })?;
        Ok(cells)
    }

    fn write_cells(&mut self, cells: &[f64]) -> Result<()> {
        let Shape { topics } = self.shape;
        self.arrays
            .cells
            .fill(|word, row| narrow(&cells[word * topics..][..topics], row))
    }
}
