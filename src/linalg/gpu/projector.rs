//! A dense block that stays on the device, while sparse rows pass through in batches.

use super::bands::Bands;
use super::sparse::Multiplier;
use crate::Result;
use crate::compute::gpu::{Gpu, halving};
use crate::linalg::Block;
use crate::linalg::SparseRows;

/// The most values of the product that the device holds at once.
const MAX_BATCH_VALUES: usize = 1 << 23;
const ADVICE: &str = "Use a model with fewer dimensions";

pub(in crate::linalg) struct GpuProjector {
    gpu: Gpu,
    multiplier: Multiplier,
    onto: Bands,
    /// If not, the model is damaged, and the adapter is not to blame for what comes of it.
    is_finite: bool,
}

impl GpuProjector {
    pub fn new(gpu: &Gpu, onto: &Block) -> Result<Self> {
        let with_one_row = 4 * ((onto.rows + 1) * onto.width) as u64;
        gpu.require_room(
            with_one_row + Multiplier::min_bytes(gpu, onto.width, onto.rows),
            ADVICE,
        )?;
        let bands = Bands::zeros(gpu, onto.rows, onto.width)?;
        bands.write(&onto.values)?;
        Ok(Self {
            gpu: gpu.clone(),
            multiplier: Multiplier::new(gpu, onto.width)?,
            onto: bands,
            is_finite: onto.values.iter().all(|value| value.is_finite()),
        })
    }

    pub fn project(&mut self, rows: &SparseRows) -> Result<Block> {
        let width = self.onto.width;
        let mut product = Block::zeros(rows.len(), width);
        let mut done = 0;
        while done < rows.len() {
            let max_len = (rows.len() - done).min(MAX_BATCH_VALUES / width);
            done += halving(max_len, 1, |len| {
                // Half of the room is left for the sparse rows, which would otherwise go up one by one.
                if len > 1 {
                    self.gpu
                        .require_room(2 * 4 * (len * width) as u64, ADVICE)?;
                }
                let batch = Bands::zeros(&self.gpu, len, width)?;
                self.multiplier
                    .add_streamed_product(rows, done..done + len, &self.onto, &batch)?;
                batch.read_into(&mut product.values[done * width..])?;
                Ok(len)
            })?;
        }
        if self.is_finite {
            self.gpu.ensure_finite(&product.values)?;
        }
        Ok(product)
    }
}
