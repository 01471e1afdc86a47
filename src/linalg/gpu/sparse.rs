//! A sparse matrix times a block on the device.
//!
//! The matrix is cut into tiles, each of which reads one band of the block and adds to one band of the
//! product. No row of a band is split between tiles, so their size changes no bit.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::bands::{Bands, band_rows, parts};
use crate::Result;
use crate::compute::gpu::{Buffer, Commands, Gpu, Kernel, halving, wgsl};
use crate::compute::simd::TERMS_TOGETHER;
use crate::compute::slices::tiles;
use crate::linalg::{SparseRows, Weight};

const WORKGROUP: usize = 128;
/// The vectors of four columns that one pass over the weights takes: a cache line of each dense row.
const PANEL_VECTORS: usize = 8;
/// A longer row is summed in segments, so that no invocation works alone for long.
const SEGMENT_WEIGHTS: usize = TERMS_TOGETHER;
/// Marks a segment whose sum is a part of its row's.
const PARTIAL: u32 = 1 << 31;
/// A multiply-add waits for memory about as long as this much arithmetic takes.
const OPERATIONS_PER_TERM: usize = 8;

pub(super) fn kernel() -> Kernel {
    let constants = [
        ("PANEL_VECTORS", PANEL_VECTORS as u32),
        ("PARTIAL", PARTIAL),
    ];
    let source = [wgsl!("linalg/sparse_product")];
    Kernel::new("sparse_product", WORKGROUP as u32, &constants, &source)
}

/// Twin: shaders/linalg/sparse_product.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Segment {
    start: u32,
    end: u32,
    row: u32,
}

/// One dispatch. The next level adds up its `partials`, as a product with weights of 1.
struct Level {
    segments: Buffer<Segment>,
    weights: Buffer<Weight>,
    partials: Buffer<f32>,
}

/// Where a tile lies in the matrix.
#[derive(Clone)]
struct Place {
    rows: Range<usize>,
    columns: Range<usize>,
    /// The row of the matrix that is the product's first.
    origin: usize,
}

impl Place {
    fn rows<'a>(&self, matrix: &'a SparseRows) -> impl Iterator<Item = &'a [Weight]> {
        self.rows.clone().map(|row| {
            let row = matrix.row(row);
            let at = |column| row.partition_point(|weight| (weight.column as usize) < column);
            &row[at(self.columns.start)..at(self.columns.end)]
        })
    }
}

pub(super) struct Tile {
    place: Place,
    levels: Vec<Level>,
}

/// Makes sparse products with blocks of one width.
pub(super) struct Multiplier {
    gpu: Gpu,
    commands: Commands,
    kernel: Kernel,
    width: usize,
    band_rows: usize,
    depth: Buffer<u32>,
}

impl Multiplier {
    pub fn new(gpu: &Gpu, width: usize) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            commands: Commands::new(gpu),
            kernel: kernel(),
            width,
            band_rows: band_rows(gpu, width),
            depth: gpu.constant(width as u32 / 4)?,
        })
    }

    /// The room that is enough to stream any matrix whose rows have at most `columns` weights.
    pub fn min_bytes(gpu: &Gpu, width: usize, columns: usize) -> u64 {
        /// For the settings, and for the segment and the empty buffers of the last level.
        const FIXED_BYTES: usize = 64;
        let weights = columns.min(band_rows(gpu, width));
        let per_partial = 4 * width + size_of::<Segment>() + size_of::<Weight>();
        (weights * size_of::<Weight>() + max_partials(weights) * per_partial + FIXED_BYTES) as u64
    }

    /// The whole matrix, to stay on the device.
    pub fn upload(&self, matrix: &SparseRows) -> Result<Vec<Tile>> {
        let places = self.places(matrix, 0..matrix.len()).into_iter();
        places.map(|place| self.tile(matrix, place)).collect()
    }

    /// Adds a resident matrix times `dense` to `product`.
    pub fn add_product(&mut self, tiles: &[Tile], dense: &Bands, product: &Bands) -> Result<()> {
        tiles
            .iter()
            .try_for_each(|tile| self.run(tile, dense, product))
    }

    /// Adds these rows of a matrix times `dense` to `product`. They go up in tiles that fit.
    pub fn add_streamed_product(
        &mut self,
        matrix: &SparseRows,
        rows: Range<usize>,
        dense: &Bands,
        product: &Bands,
    ) -> Result<()> {
        for mut rest in self.places(matrix, rows) {
            let mut len = rest.rows.len();
            while !rest.rows.is_empty() {
                let tile = halving(len.min(rest.rows.len()), 1, |len| {
                    let rows = rest.rows.start..rest.rows.start + len;
                    self.tile(
                        matrix,
                        Place {
                            rows,
                            ..rest.clone()
                        },
                    )
                })?;
                self.run(&tile, dense, product)?;
                rest.rows.start = tile.place.rows.end;
                len = 2 * tile.place.rows.len();
            }
        }
        Ok(())
    }

    /// Tiles whose weights, segments and partial sums each fit a binding, and whose work suits a dispatch.
    fn places(&self, matrix: &SparseRows, rows: Range<usize>) -> Vec<Place> {
        let max_weights = (self.gpu.tile_len() / 2)
            .min(self.band_rows * SEGMENT_WEIGHTS / 2)
            .min(self.gpu.dispatch_len(OPERATIONS_PER_TERM * self.width));
        let origin = rows.start;
        let mut places = Vec::new();
        for rows in parts(rows, self.band_rows) {
            for columns in parts(0..matrix.width(), self.band_rows) {
                let whole = Place {
                    rows: rows.clone(),
                    columns,
                    origin,
                };
                let sizes = whole.rows(matrix).map(|row| row.len() + 1);
                places.extend(tiles(sizes, max_weights).into_iter().map(|part| Place {
                    rows: rows.start + part.start..rows.start + part.end,
                    ..whole.clone()
                }));
            }
        }
        places
    }

    fn tile(&self, matrix: &SparseRows, place: Place) -> Result<Tile> {
        let first_row = (place.rows.start - place.origin) % self.band_rows;
        let mut weights = Vec::new();
        let mut rows = Vec::new();
        for (row, own) in (first_row as u32..).zip(place.rows(matrix)) {
            let start = weights.len() as u32;
            weights.extend(own.iter().map(|weight| Weight {
                column: weight.column - place.columns.start as u32,
                value: weight.value,
            }));
            let end = weights.len() as u32;
            rows.extend((start < end).then_some(Segment { start, end, row }));
        }
        let mut levels = Vec::new();
        while !rows.is_empty() {
            let segments;
            (segments, rows) = split_long_rows(&rows);
            let partials = rows.last().map_or(0, |row| row.end);
            levels.push(Level {
                segments: self.gpu.upload(&segments)?,
                weights: self.gpu.upload(&weights)?,
                partials: self.gpu.buffer((partials as usize * self.width).max(4))?,
            });
            weights = Vec::from_iter((0..partials).map(|column| Weight { column, value: 1.0 }));
        }
        Ok(Tile { place, levels })
    }

    fn run(&mut self, tile: &Tile, dense: &Bands, product: &Bands) -> Result<()> {
        let Tile { place, levels } = tile;
        let product = &product.bands[(place.rows.start - place.origin) / self.band_rows].values;
        let mut source = &dense.bands[place.columns.start / self.band_rows].values;
        let panels = self.width.div_ceil(4 * PANEL_VECTORS);
        let mut dispatches = Vec::new();
        for Level {
            segments,
            weights,
            partials,
        } in levels
        {
            dispatches.push(self.gpu.bind(
                &self.kernel,
                &[&self.depth, segments, weights, source, product, partials],
                panels * self.kernel.workgroups_for(segments.len() * PANEL_VECTORS),
            )?);
            source = partials;
        }
        self.commands.submit(&dispatches)
    }
}

/// A bound on the partial sums of one row, over all levels.
fn max_partials(weights: usize) -> usize {
    2 * weights / SEGMENT_WEIGHTS
}

/// The segments of these rows, and each long row as a range of its partial sums.
fn split_long_rows(rows: &[Segment]) -> (Vec<Segment>, Vec<Segment>) {
    let mut segments = Vec::with_capacity(rows.len());
    let mut long_rows = Vec::new();
    let mut partials = 0;
    for &row in rows {
        if (row.end - row.start) as usize <= SEGMENT_WEIGHTS {
            segments.push(row);
            continue;
        }
        let start = partials;
        for part in parts(row.start as usize..row.end as usize, SEGMENT_WEIGHTS) {
            segments.push(Segment {
                start: part.start as u32,
                end: part.end as u32,
                row: PARTIAL + partials,
            });
            partials += 1;
        }
        long_rows.push(Segment {
            start,
            end: partials,
            row: row.row,
        });
    }
    // The segments of a subgroup then end together.
    segments.sort_by_key(|segment| Reverse(segment.end - segment.start));
    (segments, long_rows)
}
