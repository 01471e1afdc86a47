//! Generated training that stands for a run: to probe an adapter, and to time the engines.

use std::time::Instant;

use super::cpu::CpuTrainer;
use super::gpu::{GpuTrainer, Layout};
use super::schedule::FIRST;
use super::{Epoch, Noise, RUN, Rows, Setup, Trainer};
use crate::compute::gpu::Gpu;
use crate::compute::random::{Stream, below};
use crate::compute::{SimdLevel, Trial};
use crate::models::vectors::Settings;
use crate::{Engine, Result, Silent};

/// How far a value may lie from the reference's after one step.
pub(crate) const STEP_TOLERANCE: f32 = 1e-5;
/// A run of fewer windows does not repay opening a GPU.
const MIN_GPU_WINDOWS: f64 = 1e8;

/// A vocabulary that follows Zipf's law, with random vectors.
struct Generated {
    settings: Settings,
    dimensions: usize,
    words: usize,
    /// The rows that make up each word.
    word_rows: usize,
    batch_size: Option<usize>,
    learning_rate: f64,
}

impl Generated {
    /// As many n-gram rows as words or more, which the words share at random.
    fn rows(&self) -> Rows {
        let buckets = self.words * (self.word_rows - 1).min(4);
        let stream = Stream::new(1, 1);
        let row = |place: usize| match place % self.word_rows {
            0 => (place / self.word_rows) as u32,
            _ => self.words as u32 + below(stream.at(place as u32), buckets as u32),
        };
        Rows {
            offsets: Vec::from_iter((0..=self.words).map(|word| (word * self.word_rows) as u32)),
            lists: Vec::from_iter((0..self.words * self.word_rows).map(row)),
            buckets: Vec::from_iter(0..buckets as u32),
        }
    }

    fn with_setup<T>(&self, work: impl FnOnce(&Setup) -> Result<T>) -> Result<T> {
        // Dot products are then near 1, where the logistic function is neither flat nor straight.
        let scale = 2f32.powi(-31) / (self.dimensions as f32).sqrt().sqrt();
        let counts = Vec::from_iter((1..=self.words as u64).map(|rank| (1 << 30) / rank));
        work(&Setup {
            settings: &self.settings,
            dimensions: self.dimensions,
            rows: &self.rows(),
            noise: Noise::new(&counts),
            windows: MIN_GPU_WINDOWS,
            batch_size: self.batch_size,
            resumed_runs: None,
            write_first_row: &|row, values| {
                let stream = Stream::new(2, row as u32);
                for (place, value) in (0..).zip(values) {
                    *value = stream.at(place) as i32 as f32 * scale;
                }
            },
            remainders: &[],
        })
    }

    /// An epoch of `len` tokens, in documents of `document_len` and a last one that may be longer.
    fn epoch(&self, setup: &Setup, runs: usize, len: usize, document_len: usize) -> Epoch {
        let stream = Stream::new(3, 0);
        let token = |place: usize| {
            let is_first = place.is_multiple_of(document_len) && place + 1 < len;
            setup.noise.draw(stream.at(place as u32)) | if is_first { FIRST } else { 0 }
        };
        Epoch {
            tokens: Vec::from_iter((0..len).map(token)).into(),
            stream: Stream::new(4, 0),
            runs,
            negatives: self.settings.negatives,
            rates: (self.learning_rate, 0.0),
        }
    }
}

/// Whether two steps of the run's own kernels agree with the CPU's.
///
/// They have rows that are damped and rows that are not, a table in several tiles, windows that a
/// document's end cuts short, and a last run that is not full.
pub(super) fn probe(run: &Setup, gpu: &Gpu) -> Result<bool> {
    const RUNS: usize = 2;
    const STEPS: usize = 2;
    const LOSS_TOLERANCE: f64 = 1e-4;
    let work = Generated {
        settings: run.settings.clone(),
        dimensions: run.dimensions,
        words: 40,
        word_rows: 3,
        batch_size: Some(RUNS * RUN),
        learning_rate: 0.1,
    };
    work.with_setup(|setup| {
        let epoch = work.epoch(setup, RUNS, STEPS * RUNS * RUN - 3, 13);
        let mut found = Box::new(GpuTrainer::with_tiles(
            setup,
            gpu,
            setup.rows.len() * 3 / 7,
        )?);
        let mut expected = Box::new(CpuTrainer::new(setup, SimdLevel::best()));
        let loss_ratio = found.train(&epoch, 0..STEPS)? / expected.train(&epoch, 0..STEPS)?;
        let mut values = found.finish()?.into_iter().zip(expected.finish()?);
        Ok((loss_ratio - 1.0).abs() <= LOSS_TOLERANCE
            && values.all(|(a, b)| (a - b).abs() <= STEPS as f32 * STEP_TOLERANCE))
    })
}

/// Windows a second, on a model of about the run's size.
pub(super) fn trial(run: &Setup) -> Option<Trial<'static>> {
    /// About what a core does in a second.
    const OPERATIONS: f64 = 1.5e10;
    /// A table this large is already far beyond a cache.
    const MAX_VALUES: usize = 1 << 23;
    if run.windows < MIN_GPU_WINDOWS {
        return None;
    }
    let rounded = |size: usize| 1usize << (size as f64).log2().round() as u32;
    let dimensions = rounded(run.dimensions);
    let work = Generated {
        settings: Settings {
            window: rounded(run.settings.window),
            negatives: rounded(run.settings.negatives),
            ..run.settings.clone()
        },
        dimensions,
        words: rounded(run.rows.words()).min(MAX_VALUES / dimensions),
        word_rows: rounded(run.rows.mean_inputs()),
        batch_size: run.batch_size.map(rounded),
        learning_rate: 0.025,
    };
    let steps = work.batch_size.map(|size| format!(", in steps of {size}"));
    let name = format!(
        "{}, for {} words of {} rows{}",
        super::describe(&work.settings, dimensions),
        work.words,
        work.word_rows,
        steps.unwrap_or_default()
    );
    let layout = Layout::new(&work.settings, dimensions);
    let run_operations = layout.input_operations(work.word_rows) + layout.product_operations();
    let rate = move |engine: &Engine, part: f64| {
        work.with_setup(|setup| {
            let mut trainer = engine.start(&setup, &Silent)?;
            let runs = trainer.runs();
            let timed_steps = (part * OPERATIONS / (runs * run_operations) as f64).ceil() as usize;
            let epoch = work.epoch(setup, runs, (1 + timed_steps) * runs * RUN, 500);
            // The first step also touches the table, and may compile kernels.
            trainer.train(&epoch, 0..1)?;
            let start = Instant::now();
            trainer.train(&epoch, 1..epoch.steps())?;
            Ok(epoch.windows(1..epoch.steps()) as f64 / start.elapsed().as_secs_f64())
        })
    };
    Some(Trial {
        name,
        same_bytes: false,
        rate: Box::new(rate),
    })
}
