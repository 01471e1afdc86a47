//! Sparse rows times one dense block, which stays where the engine computes.

use std::sync::Arc;
use std::time::Instant;

use super::SparseRows;
use super::gpu::GpuProjector;
use super::{AGREEMENT, Block, MIN_WORK_FOR_GPU, cpu, generated, reference};
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::store::{FEWER_DOCUMENTS, require_table};
use crate::{Engine, Observer, Result, Silent};

#[derive(Clone, Copy)]
pub(crate) struct Projection<'a> {
    pub rows: &'a SparseRows,
    /// A row for each column of `rows`.
    pub onto: &'a Block,
}

impl Projection<'_> {
    /// If a GPU that `auto` chose fails, the CPU starts afresh.
    pub fn run(&self, engine: &Engine, observer: &dyn Observer) -> Result<Block> {
        // Callers copy the product out of its padded block.
        require_table::<[f32; 2]>(self.rows.len(), self.onto.width, FEWER_DOCUMENTS)?;
        engine.run(self, observer, |multiply| multiply())
    }
}

impl<'a> Job for Projection<'a> {
    type Running = Box<dyn FnOnce() -> Result<Block> + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        let Self { rows, onto } = *self;
        Ok(Box::new(move || {
            let product = reference::sparse_product(rows, &onto.to_matrix());
            Ok(Block::from_matrix(product.as_ref()))
        }))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        let Self { rows, onto } = *self;
        Ok(Box::new(move || Ok(cpu::sparse_product(rows, onto, simd))))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        let rows = self.rows;
        let mut projector = GpuProjector::new(gpu, self.onto)?;
        Ok(Box::new(move || projector.project(rows)))
    }

    fn describe(&self) -> String {
        format!("a sparse product with {} columns", self.onto.width)
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        let rows = generated::for_probe().transposed();
        let job = Projection {
            rows: &rows,
            onto: &Block::random(rows.width(), generated::probe_width(self.onto.width), 1),
        };
        let truth = job.on_cpu(SimdLevel::best())?()?;
        Ok(job.on_gpu(gpu)?()?.gap(&truth) <= AGREEMENT)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let width = self.onto.width.next_power_of_two();
        (self.rows.weights().len() * self.onto.width >= MIN_WORK_FOR_GPU).then(|| Trial {
            name: format!("sparse product, {width} columns"),
            same_bytes: false,
            rate: Box::new(move |engine, part| rate(width, engine, part)),
        })
    }
}

/// Rows a second, with the time that they take to reach the engine and to come back.
fn rate(width: usize, engine: &Engine, part: f64) -> Result<f64> {
    /// The values of the product, in a full trial.
    const PRODUCT_VALUES: usize = 1 << 24;
    let count = PRODUCT_VALUES / width.max(generated::ROW_WEIGHTS);
    let rows = generated::like_documents((part * count as f64) as usize, count / 4);
    let job = Projection {
        rows: &rows,
        onto: &Block::random(rows.width(), width, 1),
    };
    let multiply = engine.start(&job, &Silent)?;
    let start = Instant::now();
    multiply()?;
    Ok(rows.len() as f64 / start.elapsed().as_secs_f64())
}
