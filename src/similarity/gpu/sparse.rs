//! Sparse rows on a GPU, through an index of each tile by column.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Kernel, MOST_TILE_ROWS};
use crate::Result;
use crate::compute::gpu::{Dispatch, Gpu, Shader, tiles};
use crate::compute::simd::TERMS_TOGETHER;
use crate::similarity::comparison::cut;
use crate::similarity::planes::LEAST_SOUND_PART;
use crate::similarity::sparse::{sum_of_squares, widened};
use crate::similarity::{Comparison, Metric, Rows, SparseRows, Weight};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    rows: u32,
    others: u32,
    /// 0 for a cosine; else what a distance is multiplied by.
    factor: f32,
    least_sound_part: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Span {
    start: u32,
    end: u32,
    square: f32,
}

pub(super) fn shader() -> Shader {
    let source = include_str!("../../../shaders/pairwise/sparse.wgsl");
    Shader::new(
        "pairwise_sparse",
        &[("TERMS_TOGETHER", TERMS_TOGETHER as u32)],
        &[source],
    )
}

pub struct Sparse<'a> {
    comparison: &'a Comparison<'a>,
    right: &'a SparseRows,
    gpu: Arc<Gpu>,
}

impl<'a> Sparse<'a> {
    pub fn new(comparison: &'a Comparison<'a>, right: &'a SparseRows, gpu: &Arc<Gpu>) -> Self {
        Self {
            comparison,
            right,
            gpu: Arc::clone(gpu),
        }
    }

    /// Consecutive rows whose spans and weights each fit a binding.
    fn fitting(
        &self,
        all: &SparseRows,
        rows: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let sizes = rows.clone().map(|row| 2 * all.row(row).len() + 3);
        let parts = tiles(sizes, self.gpu.tile_len()).into_iter();
        parts.map(move |part| rows.start + part.start..rows.start + part.end)
    }

    fn upload_weights(&self, weights: &[Weight]) -> Result<wgpu::Buffer> {
        // A binding must hold at least one element.
        let none = [Weight::zeroed()];
        self.gpu
            .storage(if weights.is_empty() { &none } else { weights })
    }

    /// The spans and the weights.
    fn upload(&self, rows: &SparseRows) -> Result<[wgpu::Buffer; 2]> {
        let spans = rows
            .offsets()
            .windows(2)
            .zip(rows.rows())
            .map(|(ends, row)| Span {
                start: ends[0] as u32,
                end: ends[1] as u32,
                square: sum_of_squares(widened(row)) as f32,
            });
        Ok([
            self.gpu.storage(&Vec::from_iter(spans))?,
            self.upload_weights(rows.weights())?,
        ])
    }
}

impl Kernel for Sparse<'_> {
    /// The rows, and room for their unfinished sums.
    type Band = ([wgpu::Buffer; 2], wgpu::Buffer);
    /// By row, and by column.
    type Tile = [[wgpu::Buffer; 2]; 2];

    fn upload_tiles(&self) -> Result<Vec<(Range<usize>, Self::Tile)>> {
        let parts = cut(0..self.right.len(), MOST_TILE_ROWS)
            .flat_map(|rows| self.fitting(self.right, rows));
        let tiles = parts.map(|rows| {
            let tile = self.comparison.scaled(self.right, rows.clone(), false);
            let by_column = tile.transposed();
            let starts = Vec::from_iter(by_column.offsets().iter().map(|&start| start as u32));
            let index = [
                self.gpu.storage(&starts)?,
                self.upload_weights(by_column.weights())?,
            ];
            Ok((rows, [self.upload(&tile)?, index]))
        });
        tiles.collect()
    }

    fn upload_band(
        &self,
        left: &Rows,
        mut rows: Range<usize>,
        cells: usize,
    ) -> Result<(usize, Self::Band)> {
        let left = &left.to_sparse();
        // A row that spreads to similar words may reach every column.
        if self.comparison.table.is_some() {
            rows.end = rows
                .end
                .min(rows.start + (self.gpu.tile_len() / (2 * left.width() + 3)).max(1));
        }
        let rows = self.fitting(left, rows).next().unwrap_or_default();
        let band = self.upload(&self.comparison.scaled(left, rows.clone(), true))?;
        Ok((rows.len(), (band, self.gpu.zeros(rows.len() * cells)?)))
    }

    fn terms_in_pair(&self) -> usize {
        /// A scattered update costs about this many multiply-adds.
        const SCATTER: usize = 8;
        SCATTER * (1 + self.right.weights().len() / self.right.len())
    }

    fn dispatch(
        &self,
        ([spans, weights], parts): &Self::Band,
        [[other_spans, other_weights], [starts, postings]]: &Self::Tile,
        (rows, others): (usize, usize),
        values: &wgpu::Buffer,
    ) -> Result<Dispatch> {
        let is_distance = self.comparison.metric == Metric::Euclidean;
        let settings = self.gpu.uniform(Settings {
            rows: rows as u32,
            others: others as u32,
            factor: if is_distance {
                self.comparison.scale.recip() as f32
            } else {
                0.0
            },
            least_sound_part: LEAST_SOUND_PART,
        })?;
        let buffers = [
            &settings,
            spans,
            weights,
            other_spans,
            other_weights,
            starts,
            postings,
            parts,
            values,
        ];
        self.gpu.dispatch(&shader(), &buffers, rows)
    }
}
