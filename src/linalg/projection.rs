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
    /// A row for each column of the sparse rows.
    pub onto: &'a Block,
    /// About how many values the sparse rows have in all, by which `auto` judges the work.
    pub weights: usize,
}

impl<'a> Projection<'a> {
    /// The product of rows that are all at hand. If a GPU that `auto` chose fails, the CPU starts afresh.
    pub fn of(
        rows: &SparseRows,
        onto: &'a Block,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Block> {
        // Callers copy the product out of its padded block.
        require_table::<[f32; 2]>(rows.len(), onto.width, FEWER_DOCUMENTS)?;
        let weights = rows.weights().len();
        let job = Self { onto, weights };
        engine.run(&job, observer, |mut multiply| multiply(rows))
    }
}

impl<'a> Job for Projection<'a> {
    /// It takes any number of batches.
    type Running = Box<dyn FnMut(&SparseRows) -> Result<Block> + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        let onto = self.onto.to_matrix();
        Ok(Box::new(move |rows| {
            let product = reference::sparse_product(rows, &onto);
            Ok(Block::from_matrix(product.as_ref()))
        }))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        let onto = self.onto;
        Ok(Box::new(move |rows| {
            Ok(cpu::sparse_product(rows, onto, simd))
        }))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        let mut projector = GpuProjector::new(gpu, self.onto)?;
        Ok(Box::new(move |rows| projector.project(rows)))
    }

    fn describe(&self) -> String {
        format!("a sparse product with {} columns", self.onto.width)
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        let rows = generated::for_probe().transposed();
        let job = Projection {
            weights: rows.weights().len(),
            onto: &Block::random(rows.width(), generated::probe_width(self.onto.width), 1),
        };
        let truth = job.on_cpu(SimdLevel::best())?(&rows)?;
        Ok(job.on_gpu(gpu)?(&rows)?.gap(&truth) <= AGREEMENT)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let width = self.onto.width.next_power_of_two();
        (self.weights * self.onto.width >= MIN_WORK_FOR_GPU).then(|| Trial {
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
        weights: rows.weights().len(),
        onto: &Block::random(rows.width(), width, 1),
    };
    let mut multiply = engine.start(&job, &Silent)?;
    let start = Instant::now();
    multiply(&rows)?;
    Ok(rows.len() as f64 / start.elapsed().as_secs_f64())
}
