//! The points, in shards that stay on the device if they fit. See shaders/kmeans/layout.wgsl.

use std::ops::Range;

use rayon::prelude::*;

use super::centres::Table;
use super::kernels::{BLOCK, SET};
use super::model::Model;
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Dispatch, Gpu, halving, if_it_fits};
use crate::compute::slices::tiles;
use crate::similarity::{Rows, cut};

/// The words of a shard. A larger one would gain nothing.
const MAX_WORDS: usize = 1 << 25;
/// Enough to fill a large GPU, where most points have not moved and take no work.
const MAX_TRANSFER_WORKGROUPS: usize = 2048;

/// What is done with every point.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    MeasureCandidates,
    MeasureCentres,
    Transfer,
}

/// Room for a shard, with the dispatches of each [`Pass`].
struct Slot {
    /// The first row and the number of rows.
    span: Buffer<[u32; 2]>,
    points: Buffer<u32>,
    passes: [Vec<Dispatch>; 3],
}

struct Shard {
    rows: Range<usize>,
    words: Vec<u32>,
}

pub(super) struct Shards {
    /// One for each shard, or a single one that they all pass through.
    slots: Vec<Slot>,
    streamed: Vec<Shard>,
}

impl Slot {
    fn new(gpu: &Gpu, model: &Model, rows: usize, words: usize) -> Result<Self> {
        let kernels = &model.kernels;
        let span = gpu.constant([0; 2])?;
        let points = gpu.buffer(words)?;
        let measure = |table: &Table| {
            let mut buffers: Vec<&dyn Binding> = vec![
                &span,
                &table.settings,
                &model.nearest,
                &model.previous,
                &model.potentials,
                &table.centres,
                &points,
            ];
            if kernels.is_sparse {
                buffers.push(&table.lengths);
            }
            gpu.bind(&kernels.measure, &buffers, rows.div_ceil(BLOCK))
        };
        let transfers = model.clusters.iter().map(|own| {
            gpu.bind(
                &kernels.transfer,
                &[
                    &span,
                    &own.table.settings,
                    &model.nearest,
                    &model.previous,
                    &points,
                    &own.sums,
                ],
                rows.div_ceil(BLOCK / 4).min(MAX_TRANSFER_WORKGROUPS),
            )
        });
        let passes = [
            vec![measure(&model.candidates)?],
            Result::from_iter(model.clusters.iter().map(|own| measure(&own.table)))?,
            Result::from_iter(transfers)?,
        ];
        Ok(Self {
            span,
            points,
            passes,
        })
    }

    fn load(&self, shard: &Shard) -> Result<()> {
        self.span
            .write(&[[shard.rows.start as u32, shard.rows.len() as u32]])?;
        self.points.write(&shard.words)
    }
}

impl Shard {
    fn new(all: &Rows, rows: Range<usize>, width: usize, scale: f64) -> Self {
        let bits = |x: f64| ((x * scale) as f32).to_bits();
        let mut words = Vec::new();
        if let Some(sparse) = all.as_sparse() {
            let offsets = &sparse.offsets()[rows.start..=rows.end];
            let place = |offset: &usize| (rows.len() + offset - offsets[0]) as u32;
            words.extend(offsets.windows(2).flatten().map(place));
            let weights = rows.clone().flat_map(|row| sparse.row(row));
            words.extend(weights.flat_map(|weight| [weight.column, bits(weight.value.into())]));
        } else {
            words.resize(rows.len() * width, 0);
            let cells = words.par_chunks_mut(width).zip(rows.clone());
            cells.for_each(|(cells, row)| {
                let values = cells.iter_mut().zip(all.values(row));
                values.for_each(|(cell, x)| *cell = bits(x));
            });
        }
        Self { rows, words }
    }
}

impl Shards {
    /// Every value is multiplied by `scale`.
    pub fn new(all: &Rows, scale: f64, model: &Model, gpu: &Gpu) -> Result<Self> {
        let width = model.kernels.width;
        let words = |rows: &Range<usize>| match all.as_sparse() {
            Some(all) => 2 * (rows.len() + all.offsets()[rows.end] - all.offsets()[rows.start]),
            None => rows.len() * width,
        };
        let shards_of = |max_words| {
            let sizes = cut(0..all.len(), BLOCK).map(|block| words(&block));
            let blocks = tiles(sizes, max_words).into_iter();
            Vec::from_iter(blocks.map(|own| own.start * BLOCK..all.len().min(own.end * BLOCK)))
        };
        // A word takes about two operations for each centre of a table.
        let operations = 2 * model.clusters[0].range.len().next_multiple_of(SET);
        let max_words = MAX_WORDS
            .min(gpu.tile_len())
            .min(gpu.dispatch_len(operations));

        let ranges = shards_of(max_words);
        let slots = ranges
            .iter()
            .map(|rows| Slot::new(gpu, model, rows.len(), words(rows)));
        if let Some(slots) = if_it_fits(slots.collect::<Result<Vec<_>>>())? {
            for (slot, rows) in slots.iter().zip(ranges) {
                slot.load(&Shard::new(all, rows, width, scale))?;
            }
            let streamed = Vec::new();
            return Ok(Self { slots, streamed });
        }
        halving(max_words, 1, |max_words| {
            let ranges = shards_of(max_words);
            let max_rows = ranges.iter().map(Range::len).max().unwrap_or(0);
            let max_words = ranges.iter().map(words).max().unwrap_or(0);
            Ok(Self {
                slots: vec![Slot::new(gpu, model, max_rows, max_words)?],
                streamed: Vec::from_iter(
                    ranges
                        .into_iter()
                        .map(|rows| Shard::new(all, rows, width, scale)),
                ),
            })
        })
    }

    pub fn submit(&self, commands: &mut Commands, pass: Pass) -> Result<()> {
        for (at, slot) in self.slots.iter().cycle().enumerate().take(self.len()) {
            if let Some(shard) = self.streamed.get(at) {
                slot.load(shard)?;
            }
            commands.submit(&slot.passes[pass as usize])?;
        }
        Ok(())
    }

    fn len(&self) -> usize {
        self.slots.len().max(self.streamed.len())
    }
}
