//! The `gpu` engine. The second matrix stays on the device in tiles, and the first passes through in
//! bands. For the nearest few, only each row's list comes back.

mod dense;
mod sparse;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
pub(super) use dense::Dense;
pub(super) use sparse::Sparse;

use super::Rows;
use super::best::Best;
use super::comparison::{Comparer, cut};
use crate::Result;
use crate::compute::gpu::{Commands, Dispatch, Gpu, Shader};

/// The longest list that the device keeps. For a longer one, every value comes back.
pub(super) const MOST_KEPT: usize = 256;
const MOST_TILE_ROWS: usize = 1 << 14;
const MOST_VALUES: usize = 1 << 24;
/// Multiply-adds in one submission: a tenth of a second or less on a modest card.
const MOST_TERMS: usize = 1 << 32;

#[cfg(test)]
pub(crate) fn shaders() -> Vec<Shader> {
    Vec::from_iter(
        (0..4)
            .map(dense::shader)
            .chain([sparse::shader(), keep_shader()]),
    )
}

fn keep_shader() -> Shader {
    let source = include_str!("../../../shaders/pairwise/keep_nearest.wgsl");
    Shader::new(
        "keep_nearest",
        &[("MOST_KEPT", MOST_KEPT as u32)],
        &[source],
    )
}

/// Works out the values of a band of the first matrix against a tile of the second.
pub(super) trait Kernel: Send {
    type Band;
    type Tile: Send;

    /// The second matrix, each tile with its rows.
    fn upload_tiles(&self) -> Result<Vec<(Range<usize>, Self::Tile)>>;
    /// Takes as many of these rows as it can, at least one, and says how many that is.
    fn upload_band(
        &self,
        left: &Rows,
        rows: Range<usize>,
        cells: usize,
    ) -> Result<(usize, Self::Band)>;
    /// About how many multiply-adds a pair takes.
    fn terms_in_pair(&self) -> usize;
    /// `values` gets `rows` x `others`.
    fn dispatch(
        &self,
        band: &Self::Band,
        tile: &Self::Tile,
        shape: (usize, usize),
        values: &wgpu::Buffer,
    ) -> Result<Dispatch>;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct KeepSettings {
    rows: u32,
    others: u32,
    first_other: u32,
    most: u32,
    /// The sign bit, where a higher value is nearer.
    flip: u32,
}

pub(super) struct Tiled<K: Kernel> {
    kernel: K,
    gpu: Arc<Gpu>,
    commands: Commands,
    tiles: Vec<(Range<usize>, K::Tile)>,
    widest_tile: usize,
}

impl<K: Kernel> Tiled<K> {
    pub fn new(kernel: K, gpu: &Arc<Gpu>) -> Result<Self> {
        let tiles = kernel.upload_tiles()?;
        Ok(Self {
            widest_tile: tiles
                .iter()
                .map(|(others, _)| others.len())
                .max()
                .unwrap_or(1),
            commands: Commands::new(gpu),
            gpu: Arc::clone(gpu),
            kernel,
            tiles,
        })
    }

    /// The next band, with a buffer for its values against any tile.
    fn next_band(&self, left: &Rows, rows: Range<usize>) -> Result<(usize, K::Band, wgpu::Buffer)> {
        let cells = MOST_VALUES
            .min(self.gpu.tile_len() / 2)
            .min(MOST_TERMS / self.kernel.terms_in_pair());
        let rows = cut(rows, (cells / self.widest_tile).max(1))
            .next()
            .unwrap_or_default();
        let (len, band) = self.kernel.upload_band(left, rows, self.widest_tile)?;
        Ok((len, band, self.gpu.zeros(len * self.widest_tile)?))
    }

    fn keep_nearest(
        &mut self,
        left: &Rows,
        mut rows: Range<usize>,
        mut best: &mut [Best],
    ) -> Result<()> {
        let (most, flip) = (best[0].most, best[0].sign.to_bits() & 1 << 31);
        let mut all_lists = Vec::new();
        while !rows.is_empty() {
            let (len, band, values) = self.next_band(left, rows.clone())?;
            // Distinct entries that any real one beats.
            let unfilled = (0..len * most).map(|at| [u32::MAX, (1 << 31) + (at % most) as u32]);
            let lists = self.gpu.storage(&Vec::from_iter(unfilled))?;
            for (others, tile) in &self.tiles {
                let settings = self.gpu.uniform(KeepSettings {
                    rows: len as u32,
                    others: others.len() as u32,
                    first_other: others.start as u32,
                    most: most as u32,
                    flip,
                })?;
                self.commands.submit(&[
                    self.kernel
                        .dispatch(&band, tile, (len, others.len()), &values)?,
                    self.gpu
                        .dispatch(&keep_shader(), &[&settings, &values, &lists], len)?,
                ])?;
            }
            all_lists.push(lists);
            rows.start += len;
        }
        self.commands.finish()?;
        for lists in all_lists {
            let lists: Vec<[u32; 2]> = self.gpu.read(&lists)?;
            if lists.iter().any(|&[key, _]| key == u32::MAX) {
                return Err(self.gpu.failure("it left a list of the nearest unfilled"));
            }
            for (best, list) in best.iter_mut().zip(lists.chunks(most)) {
                list.iter()
                    .for_each(|&[key, other]| best.insert(key, other));
            }
            best = &mut best[lists.len() / most..];
        }
        Ok(())
    }
}

impl<K: Kernel> Comparer for Tiled<K> {
    fn fill(&mut self, left: &Rows, mut rows: Range<usize>, mut all: &mut [f32]) -> Result<()> {
        let width = all.len() / rows.len();
        while !rows.is_empty() {
            let (len, band, values) = self.next_band(left, rows.clone())?;
            for (others, tile) in &self.tiles {
                self.commands.submit(&[self.kernel.dispatch(
                    &band,
                    tile,
                    (len, others.len()),
                    &values,
                )?])?;
                let found: Vec<f32> = self.gpu.read(&values)?;
                if found.iter().any(|value| value.is_nan()) {
                    return Err(self.gpu.failure("it returned a value that is not a number"));
                }
                for (row, found) in all
                    .chunks_mut(width)
                    .zip(found.chunks(others.len()))
                    .take(len)
                {
                    row[others.clone()].copy_from_slice(found);
                }
            }
            (rows.start, all) = (rows.start + len, &mut all[len * width..]);
        }
        self.commands.finish()
    }

    fn find_nearest(
        &mut self,
        left: &Rows,
        rows: Range<usize>,
        best: &mut [Best],
    ) -> Option<Result<()>> {
        (1..=MOST_KEPT)
            .contains(&best[0].most)
            .then(|| self.keep_nearest(left, rows, best))
    }
}
