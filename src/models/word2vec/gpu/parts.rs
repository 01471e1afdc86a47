//! How a step's three kernels are cut into dispatches: by tile of the table, and to stay short.
//!
//! At ordinary sizes each kernel has one part. The cuts that keep a dispatch short change no result.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Layout;
use super::table::Table;
use crate::compute::gpu::Gpu;
use crate::models::word2vec::{Rows, pieces};

/// A run has one workgroup, so fewer runs than this take a card no less time.
const CONCURRENT_RUNS: usize = 64;

/// Twin: `Part` in shaders/word2vec/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bounds {
    tile: [u32; 2],
    runs: [u32; 2],
    batches: [u32; 2],
    is_first: u32,
    padding: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Gather,
    Score,
    Update,
}

/// One dispatch.
pub(super) struct Part {
    pub stage: Stage,
    /// A place among the table's tiles.
    pub tile: usize,
    pub runs: usize,
    pub bounds: Bounds,
}

/// What a step is cut by.
pub(super) struct Step<'a> {
    pub layout: Layout,
    pub rows: &'a Rows,
    pub table: &'a Table,
    pub runs: usize,
    /// The batches in which a run is scored.
    pub batches: usize,
}

impl Step<'_> {
    /// The dispatches, in order.
    pub fn parts(&self, gpu: &Gpu) -> Vec<Part> {
        let inputs = self.layout.input_operations(self.rows.mean_inputs());
        let products = self.layout.product_operations();
        let first_output = self.rows.output(0);
        let end = self.rows.len();
        [
            self.cut(gpu, Stage::Gather, 0..first_output, inputs),
            self.cut(gpu, Stage::Score, first_output..end, 2 * products),
            self.cut(gpu, Stage::Update, 0..end, inputs + products),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The parts of a stage that needs these rows of the table, and takes `operations` for each run.
    fn cut(&self, gpu: &Gpu, stage: Stage, rows: Range<usize>, operations: usize) -> Vec<Part> {
        let batches = match stage {
            Stage::Score => self.batches,
            Stage::Gather | Stage::Update => 1,
        };
        let max_runs = gpu.dispatch_len(operations / batches);
        let max_batches = (max_runs / self.runs.max(CONCURRENT_RUNS)).max(1);
        let ends = |range: &Range<usize>| [range.start as u32, range.end as u32];

        let tiles = self.table.tiles.iter().map(|tile| &tile.rows).enumerate();
        let needed = tiles.filter(|(_, tile)| tile.start < rows.end && rows.start < tile.end);
        let mut parts = Vec::new();
        for (tile, tile_rows) in needed {
            for batches in pieces(0..batches, max_batches) {
                let is_first = parts.is_empty();
                parts.extend(pieces(0..self.runs, max_runs).map(|runs| Part {
                    stage,
                    tile,
                    runs: runs.len(),
                    bounds: Bounds {
                        tile: ends(tile_rows),
                        runs: ends(&runs),
                        batches: ends(&batches),
                        is_first: is_first.into(),
                        padding: 0,
                    },
                }));
            }
        }
        parts
    }
}
