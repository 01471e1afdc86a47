//! The buffers that a band of the first matrix uses, and those of the tiles that it meets.
//! See shaders/similarity/pairs.wgsl.

use bytemuck::{Pod, Zeroable};

use super::{Kernels, Shape};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Dispatch, Gpu, Kernel};
use crate::similarity::Comparison;
use crate::similarity::planes::{Formula, LARGEST_DIVERGENCE};

/// Enough to fill a large GPU. More would only repeat the clearing of workgroup memory.
const MAX_WORKGROUPS: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    rows: u32,
    top: u32,
    flip: u32,
    factor: f32,
    max_value: f32,
}

pub(super) struct Band {
    gpu: Gpu,
    pub max_rows: usize,
    /// 0 for a full matrix.
    pub top: usize,
    pub left: Buffer<u32>,
    pub output: Buffer<f32>,
    pub lists: Buffer<u64>,
    counts: Buffer<u32>,
    settings: Settings,
    uniform: Buffer<Settings>,
}

/// Room for a tile, with the dispatches that compare any band with it.
pub(super) struct Slot {
    others: Buffer<u32>,
    ids: Buffer<u32>,
    right: Buffer<u32>,
    pub dispatches: Vec<Dispatch>,
}

impl Band {
    /// Room for `shape` pairs, whose rows of the first matrix take `words`.
    pub fn new(
        gpu: &Gpu,
        comparison: &Comparison,
        top: usize,
        shape: Shape,
        words: usize,
    ) -> Result<Self> {
        let (factor, max_value) = match comparison.formula().0 {
            Formula::Distance { factor, most } => (factor, most),
            _ => (1.0, LARGEST_DIVERGENCE),
        };
        let settings = Settings {
            rows: 0,
            top: top as u32,
            flip: u32::from(comparison.metric.is_similarity()) << 31,
            factor,
            max_value,
        };
        // Any pair may be a candidate, so no order of the rows can overflow this.
        let words_per_pair = if top > 0 { 2 } else { 1 };
        Ok(Self {
            gpu: gpu.clone(),
            max_rows: shape.rows,
            top,
            output: gpu.buffer(words_per_pair * shape.rows * shape.others)?,
            left: gpu.buffer(words)?,
            lists: gpu.buffer(shape.rows * top)?,
            counts: gpu.buffer(shape.rows)?,
            uniform: gpu.constant(settings)?,
            settings,
        })
    }

    /// Starts on `rows` new rows, with empty lists.
    pub fn load(&self, rows: usize, words: &[u32]) -> Result<()> {
        self.uniform.write(&[Settings {
            rows: rows as u32,
            ..self.settings
        }])?;
        self.left.write(words)?;
        self.lists.clear()
    }

    /// A slot for up to `others` rows that take `words`. `keep` merges candidates into lists.
    pub fn slot(
        &self,
        kernels: &Kernels,
        keep: Option<&Kernel>,
        others: usize,
        words: usize,
    ) -> Result<Slot> {
        let gpu = &self.gpu;
        let count = gpu.constant(0u32)?;
        let ids = gpu.buffer::<u32>(others)?;
        let right = gpu.buffer::<u32>(words)?;
        let bind = |kernel, own: &[&dyn Binding], workgroups: usize| {
            let shared: [&dyn Binding; 4] = [&self.uniform, &count, &self.counts, &self.output];
            let buffers = [&shared, own].concat();
            gpu.bind(kernel, &buffers, workgroups.min(MAX_WORKGROUPS))
        };
        let mut dispatches = Vec::new();
        if keep.is_some() || kernels.exact.is_none() {
            let block = kernels.block;
            let blocks = self.max_rows.div_ceil(block.rows) * others.div_ceil(block.others);
            let own: [&dyn Binding; 4] = [&self.left, &right, &ids, &self.lists];
            dispatches.push(bind(&kernels.pairs, &own, blocks)?);
        }
        if let Some(exact) = &kernels.exact {
            let workgroups = self.max_rows * exact.workgroups_for(others);
            dispatches.push(bind(exact, &[&self.left, &right], workgroups)?);
        }
        if let Some(keep) = keep {
            dispatches.push(bind(keep, &[&self.lists], self.max_rows)?);
        }
        Ok(Slot {
            others: count,
            ids,
            right,
            dispatches,
        })
    }
}

impl Slot {
    pub fn load(&self, ids: &[u32], words: &[u32]) -> Result<()> {
        self.others.write(&[ids.len() as u32])?;
        self.ids.write(ids)?;
        self.right.write(words)
    }
}
