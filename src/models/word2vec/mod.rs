//! Training word vectors with negative sampling: word2vec's CBOW and skip-gram (Mikolov and others,
//! 2013), and fastText's character n-grams (Bojanowski and others, 2017).
//!
//! A step takes short runs of windows from all over the corpus. It works out their
//! gradients from frozen vectors, and then adds them in a way that does not depend on timing. So the
//! seed decides the result on any number of threads. The reference engine is the definition, in `f64`.
//!
//! All vectors are rows of one table: the words' own, then the n-grams', then the words' outputs.

mod as_options;
mod changes;
mod cpu;
mod epochs;
mod estimator;
mod footprint;
mod generated;
mod gpu;
mod merge;
mod noise;
mod params;
mod reference;
mod rows;
mod schedule;
mod start;
mod subsample;
#[cfg(test)]
mod tests;
mod train;

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::models::vectors::Settings;
use crate::store::Spill;
pub(super) use as_options::with_ngrams;
pub(crate) use generated::STEP_TOLERANCE;
#[cfg(test)]
pub(crate) use gpu::kernel_variants;
use noise::Noise;
pub use params::Word2VecParams;
use rows::Rows;
use schedule::{Epoch, RUN};

/// Gets a row's number and values, and the bits that a fixed-point table has beyond `f32`'s, if any.
type RowVisitor<'a> = dyn FnMut(usize, &[f32], &[u8]) + 'a;

/// Gets a row's number, and its values to change.
type RowUpdater<'a> = dyn FnMut(usize, &mut [f32]) + 'a;

/// The step on one engine, with the table.
trait Trainer {
    /// The runs in a step.
    fn runs(&self) -> usize;

    /// Returns the sum of the windows' losses.
    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64>;

    /// Shows these rows, which are rising.
    fn visit_rows(&self, rows: &[usize], visit: &mut RowVisitor) -> Result<()>;

    /// Has `update` change these rows, which are rising.
    fn update_rows(&mut self, rows: &[usize], update: &mut RowUpdater) -> Result<()>;

    /// The table, as rows x dimensions.
    fn finish(self: Box<Self>) -> Result<Vec<f32>>;
}

/// What is fixed for the whole of a run.
struct Setup<'a> {
    settings: &'a Settings,
    dimensions: usize,
    rows: &'a Rows,
    noise: Noise,
    /// A member's windows of all epochs, as expected.
    windows: f64,
    batch_size: Option<usize>,
    /// The runs in a step of the checkpoint that training goes on from.
    resumed_runs: Option<usize>,
    write_first_row: &'a (dyn Fn(usize, &mut [f32]) + Sync),
    /// From a checkpoint of a fixed-point table, or empty.
    remainders: &'a [u8],
}

impl Setup<'_> {
    fn all_rows(&self) -> Vec<usize> {
        Vec::from_iter(0..self.rows.len())
    }

    /// The table as rows x dimensions, and its remainders.
    fn snapshot(&self, trainer: &dyn Trainer) -> Result<(Spill<f32>, Vec<u8>)> {
        let mut table = Spill::zeroed(self.rows.len() * self.dimensions)?;
        let mut remainders = Vec::new();
        trainer.visit_rows(&self.all_rows(), &mut |row, values, rest| {
            table[row * self.dimensions..][..values.len()].copy_from_slice(values);
            remainders.extend_from_slice(rest);
        })?;
        Ok((table, remainders))
    }

    /// The runs in a step, on an engine that does best with `default`.
    fn runs(&self, default: usize) -> usize {
        let fresh = runs_in_step(self.batch_size, self.windows, default);
        self.resumed_runs.unwrap_or(fresh).max(1)
    }
}

fn runs_in_step(batch_size: Option<usize>, windows: f64, default: usize) -> usize {
    /// A small corpus would be over before its vectors had moved.
    const MIN_STEPS: f64 = 1000.0;
    let max = (windows / MIN_STEPS) as usize / RUN;
    let given = batch_size.map(|windows| windows.div_ceil(RUN));
    given.unwrap_or(default.min(max)).max(1)
}

/// Cuts a range into pieces of `len`, and a last one that may be shorter.
fn pieces(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    let starts = range.step_by(len);
    starts.map(move |start| start..end.min(start.saturating_add(len)))
}

/// Names all the settings that shape a GPU's kernels.
fn describe(settings: &Settings, dimensions: usize) -> String {
    let method = if settings.is_cbow() {
        "CBOW"
    } else {
        "skip-gram"
    };
    format!(
        "{method} with {dimensions} dimensions, a window of {} and {} negatives",
        settings.window, settings.negatives
    )
}

impl<'a> Job for &'a Setup<'a> {
    type Running = Box<dyn Trainer + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceTrainer::new(self)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(Box::new(cpu::CpuTrainer::new(self, simd)))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(gpu::GpuTrainer::new(self, gpu)?))
    }

    fn describe(&self) -> String {
        describe(self.settings, self.dimensions)
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        generated::probe(self, gpu)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        generated::trial(self)
    }
}
