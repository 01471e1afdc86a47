//! The sparse matrix stays on the device in tiles, and the dense one passes through in panels of columns.

use std::sync::Arc;

use crate::Result;
use crate::compute::gpu::{Commands, Gpu, Shader, tiles};
use crate::models::lsa::Block;
use crate::similarity::SparseRows;

const GROUP: usize = 64;
/// A long row is summed in segments, so that no invocation works alone for long. The host adds them up.
const SEGMENT_WEIGHTS: usize = 256;
/// With these two, one submission is about a billion multiply-adds.
const MOST_TILE_WEIGHTS: usize = 1 << 22;
const WIDEST_PANEL: usize = 256;

pub(crate) fn shader() -> Shader {
    Shader::new(
        "sparse_product",
        &[("GROUP", GROUP as u32)],
        &[include_str!("../../../../shaders/sparse_product.wgsl")],
    )
}

struct Tile {
    /// Of each segment.
    rows: Vec<usize>,
    segments: wgpu::Buffer,
    weights: wgpu::Buffer,
}

pub(super) struct Resident {
    gpu: Arc<Gpu>,
    commands: Commands,
    rows: usize,
    tiles: Vec<Tile>,
}

impl Resident {
    pub fn new(matrix: &SparseRows, gpu: &Arc<Gpu>) -> Result<Self> {
        let segments = matrix
            .offsets()
            .windows(2)
            .enumerate()
            .flat_map(|(row, ends)| {
                (ends[0]..ends[1])
                    .step_by(SEGMENT_WEIGHTS)
                    .map(move |start| (row, start, ends[1].min(start + SEGMENT_WEIGHTS)))
            });
        let segments = Vec::from_iter(segments);
        // Both a segment's weights and its sums must fit.
        let sizes = segments
            .iter()
            .map(|(_, start, end)| (2 * (end - start)).max(WIDEST_PANEL));
        let upload = |part| {
            let segments: &[(usize, usize, usize)] = &segments[part];
            let (first, last) = (segments[0].1, segments[segments.len() - 1].2);
            let spans = segments
                .iter()
                .map(|&(_, start, end)| [(start - first) as u32, (end - first) as u32]);
            Ok(Tile {
                rows: segments.iter().map(|&(row, ..)| row).collect(),
                segments: gpu.storage(&Vec::from_iter(spans))?,
                weights: gpu.storage(&matrix.weights()[first..last])?,
            })
        };
        let parts = tiles(sizes, gpu.tile_len().min(2 * MOST_TILE_WEIGHTS));
        Ok(Self {
            tiles: parts.into_iter().map(upload).collect::<Result<_>>()?,
            commands: Commands::new(gpu),
            gpu: Arc::clone(gpu),
            rows: matrix.len(),
        })
    }

    pub fn times(&mut self, dense: &Block) -> Result<Block> {
        let (gpu, mut product) = (&*self.gpu, Block::zeros(self.rows, dense.width));
        let widest = (gpu.tile_len() / dense.rows / 4 * 4).clamp(4, WIDEST_PANEL);
        for first in (0..dense.width).step_by(widest) {
            let width = widest.min(dense.width - first);
            let panel =
                Vec::from_iter((0..dense.rows).map(|row| &dense.row(row)[first..][..width]));
            let (panel, depth) = (
                gpu.storage(&panel.concat())?,
                gpu.uniform(width as u32 / 4)?,
            );
            for tile in &self.tiles {
                let sums = gpu.zeros(tile.rows.len() * width)?;
                let buffers = [&depth, &tile.segments, &tile.weights, &panel, &sums];
                self.commands.submit(&[gpu.dispatch(
                    &shader(),
                    &buffers,
                    (tile.rows.len() * width / 4).div_ceil(GROUP),
                )?])?;
                for (&row, sums) in tile.rows.iter().zip(gpu.read::<f32>(&sums)?.chunks(width)) {
                    let cells = product.values[row * dense.width + first..].iter_mut();
                    cells.zip(sums).for_each(|(cell, sum)| *cell += sum);
                }
            }
        }
        self.commands.finish()?;
        match product.values.iter().all(|value| value.is_finite()) {
            true => Ok(product),
            false => Err(gpu.failure("it returned a sum that is not a number")),
        }
    }
}
