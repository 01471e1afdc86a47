//! A truncated SVD as a job: its backend on each engine, its probe and its trial.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::SparseRows;
use super::backend::Backend;
use super::cpu::CpuBackend;
use super::gpu::GpuBackend;
use super::reference::ReferenceBackend;
use super::svd::{Decomposition, Factors};
use super::{AGREEMENT, Block, MIN_WORK_FOR_GPU, Operator, Svd, generated};
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::message::field;
use crate::store::{Charge, require_memory, reserve_memory};
use crate::{Engine, Event, Observer, Result, Silent};

/// What can be done with any backend, whatever its type of block.
pub(crate) trait Solver {
    fn factorize(&mut self, job: &Decomposition, observer: &dyn Observer) -> Result<Factors>;

    /// Puts a random block through every operation, for comparison with another engine.
    fn exercise(&mut self, job: &Decomposition) -> Result<Exercised>;
}

/// The results of [`Solver::exercise`].
pub(crate) struct Exercised(Vec<Block>);

impl Exercised {
    /// The largest [gap](Block::gap) in any result.
    pub fn gap(&self, truth: &Self) -> f32 {
        let pairs = self.0.iter().zip(&truth.0);
        let gaps = pairs.map(|(found, truth)| found.gap(truth).abs());
        gaps.max_by(f32::total_cmp).unwrap_or(0.0)
    }
}

impl<B: Backend> Solver for B {
    fn factorize(&mut self, job: &Decomposition, observer: &dyn Observer) -> Result<Factors> {
        job.factorize(self, observer)
    }

    fn exercise(&mut self, job: &Decomposition) -> Result<Exercised> {
        let operator = job.operator;
        let start = self.store(Block::random(operator.shorter_side(), job.width, 1))?;
        let image = self.multiply(operator.to_longer(), &start)?;
        let mut next = self.multiply(operator.to_shorter(), &image)?;
        let products = self.inner_products(&start, &next)?;
        let gram = self.gram(&image)?;
        let factor = Block::random(gram.nrows(), job.width, 2).to_matrix();
        let turned = self.times(&image, factor.as_ref())?;
        // A multiple of this size changes `next` by about as much as it holds.
        let multiple = operator.norm_squared / operator.shorter_side() as f64;
        self.subtract_multiple(&mut next, multiple as f32, &start)?;
        Ok(Exercised(vec![
            self.fetch(image)?,
            self.fetch(next)?,
            self.fetch(turned)?,
            Block::from_matrix(products.as_ref()),
            Block::from_matrix(gram.as_ref()),
        ]))
    }
}

impl Svd {
    /// The host's memory beside the matrix: its transpose, two blocks on each side, and the small
    /// square factors in double precision.
    fn bytes(&self, rows: usize, columns: usize, weights: usize) -> usize {
        let width = self.width(rows.min(columns));
        8 * weights + (8 * width + 24) * (rows + columns) + 32 * width * width
    }

    /// Reserves the memory to factorise a matrix of this shape with so many `weights`, and `beside` that.
    pub fn reserve(
        &self,
        (rows, columns): (usize, usize),
        weights: usize,
        beside: usize,
    ) -> Result<Charge> {
        let (what, advice) = self.refusal(rows, columns);
        reserve_memory(self.bytes(rows, columns, weights) + beside, &what, &advice)
    }

    /// What a refusal calls the work, and its advice.
    fn refusal(&self, rows: usize, columns: usize) -> (String, String) {
        let dimensions = self.dimensions;
        (
            format!("factorising {rows} x {columns} values into {dimensions} dimensions"),
            format!("Lower {}, or give fewer documents.", field("dimensions")),
        )
    }

    /// If a GPU that `auto` chose fails, the CPU starts afresh.
    pub fn of(
        &self,
        matrix: &SparseRows,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Factors> {
        let (what, advice) = self.refusal(matrix.len(), matrix.width());
        let bytes = self.bytes(matrix.len(), matrix.width(), matrix.weights().len());
        require_memory(bytes as u64, &what, &advice)?;
        let operator = Operator::new(matrix, self.centred);
        let job = Decomposition::new(*self, &operator);
        engine.run(&job, observer, |mut solver| {
            solver.factorize(&job, observer)
        })
    }
}

impl<'a> Job for Decomposition<'a> {
    type Running = Box<dyn Solver + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(ReferenceBackend(self.operator)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        let operator = self.operator;
        Ok(Box::new(CpuBackend { operator, simd }))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(GpuBackend::new(gpu, self.operator, self.width)?))
    }

    fn describe(&self) -> String {
        let centred = if self.operator.centred {
            "centred "
        } else {
            ""
        };
        format!("a {centred}SVD with a basis of {} columns", self.width)
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        let matrix = generated::for_probe();
        let operator = Operator::new(&matrix, self.operator.centred);
        let job = Decomposition {
            svd: self.svd,
            operator: &operator,
            width: generated::probe_width(self.width),
        };
        let truth = job.on_cpu(SimdLevel::best())?.exercise(&job)?;
        Ok(job.on_gpu(gpu)?.exercise(&job)?.gap(&truth) <= AGREEMENT)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        /// A wider basis would spend a trial's time in the host's factorisations.
        const MAX_DIMENSIONS: usize = 256;
        let passes = 1 + self.max_iterations() as usize;
        let dimensions = self.width.next_power_of_two().clamp(16, MAX_DIMENSIONS);
        (self.iteration_work().saturating_mul(passes) >= MIN_WORK_FOR_GPU).then(|| Trial {
            name: format!("SVD, {dimensions} dimensions"),
            same_bytes: false,
            rate: Box::new(move |engine, part| rate(dimensions, engine, part)),
        })
    }
}

/// Multiply-adds a second, from the end of the first iteration to the end of the last.
fn rate(dimensions: usize, engine: &Engine, part: f64) -> Result<f64> {
    const ITERATIONS: u32 = 4;
    /// The values in a block on the side of the rows, in a full trial.
    const BLOCK_VALUES: usize = 1 << 23;
    /// This many columns are iterated, not factorised outright, at any of a trial's widths.
    const MIN_COLUMNS: usize = 2048;
    let rows = (part * (BLOCK_VALUES / dimensions.max(64)) as f64) as usize;
    let matrix = generated::like_documents(rows.max(MIN_COLUMNS), (rows / 4).max(MIN_COLUMNS));
    let svd = Svd {
        dimensions,
        centred: false,
        iterations: Some(ITERATIONS),
        seed: 1,
    };
    let operator = Operator::new(&matrix, svd.centred);
    let job = Decomposition::new(svd, &operator);
    let ends = [const { OnceLock::new() }; ITERATIONS as usize];
    let note_time = |event: Event| {
        if let Event::Iterated { done, .. } = event {
            ends[done as usize - 1].get_or_init(Instant::now);
        }
        ControlFlow::Continue(())
    };
    engine.start(&job, &Silent)?.factorize(&job, &note_time)?;
    let [first, .., last] = ends.map(|end| end.into_inner().expect("every iteration is reported"));
    let work = job.iteration_work() as f64 * f64::from(ITERATIONS - 1);
    Ok(work / (last - first).as_secs_f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_job_has_a_trial_and_its_smallest_part_is_iterated() {
        let matrix = generated::like_documents(3000, 3000);
        let operator = Operator::new(&matrix, false);
        for dimensions in [2, 300] {
            let job = |iterations| {
                let svd = Svd {
                    dimensions,
                    centred: false,
                    iterations: Some(iterations),
                    seed: 1,
                };
                Decomposition::new(svd, &operator)
            };
            assert!(job(2).trial().is_none());
            let large = job(10_000);
            let rate = (large.trial().unwrap().rate)(&Engine::Cpu(SimdLevel::best()), 1.0 / 16.0);
            assert!(rate.unwrap().is_normal());
        }
    }
}
