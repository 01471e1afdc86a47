//! A comparison as a job: how it is started, timed for `auto`, and taken through its bands.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::comparison::{Compare, Comparer, cut};
use super::reference::Reference;
use super::{Comparison, cpu, gpu, probe};
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::{Engine, Event, Observer, Result, Silent};

/// About the multiply-adds that one core makes in a second.
pub(crate) const TERMS_PER_CORE_SECOND: f64 = 2e10;
/// A smaller job would be over by the time that a GPU was open and timed.
pub(crate) const MIN_TERMS_FOR_GPU: f64 = 20.0 * TERMS_PER_CORE_SECOND;
/// With fewer rows on one side, sending the other to a GPU takes longer than comparing them here.
const MIN_ROWS_FOR_GPU: usize = 256;
const TRIAL_ROWS: usize = 2048;

impl Compare<'_> {
    /// Gives each band to `work` and then to `receive`, once and in order, even if a GPU fails midway.
    pub fn run<T: Default + Send>(
        &self,
        engine: &Engine,
        observer: &dyn Observer,
        mut work: impl FnMut(&mut dyn Comparer, Range<usize>, &mut T) -> Result<()> + Send,
        mut receive: impl FnMut(Range<usize>, &mut T) -> Result<()>,
    ) -> Result<()> {
        // With so few rows that the check was put off, `Auto` is the CPU.
        if matches!(engine, Engine::Reference | Engine::Gpu(_)) {
            self.comparison.finish_check()?;
        }
        let total = self.comparison.left.len();
        let mut done = 0;
        engine.run(self, observer, |mut comparer| {
            // One band is handed on, often to be written, while the next is worked out.
            let mut finished = T::default();
            let mut under_way = T::default();
            let mut ready = None;
            for next in cut(done..total, self.band_len()).map(Some).chain([None]) {
                let mut worked = Ok(());
                rayon::in_place_scope(|scope| {
                    if let Some(rows) = next.clone() {
                        scope.spawn(|_| worked = work(&mut *comparer, rows, &mut under_way));
                    }
                    ready.take().map_or(Ok(()), |rows: Range<usize>| {
                        receive(rows.clone(), &mut finished)?;
                        done = rows.end;
                        observer.report(Event::Compared { done, total })
                    })
                })?;
                worked?;
                std::mem::swap(&mut finished, &mut under_way);
                ready = next;
            }
            Ok(())
        })
    }

    fn describe_with(&self, size: impl Fn(usize) -> String, width: usize) -> String {
        let task = match self.top_on_gpu() {
            Some(top) => format!("the top {}", size(top)),
            None => "all pairs".to_owned(),
        };
        let kind = match (self.comparison.table, self.comparison.right.as_sparse()) {
            (Some(_), _) => "spread",
            (None, Some(_)) => "sparse",
            (None, None) => "dense",
        };
        let metric = self.comparison.metric;
        format!("{task} by {metric}, on {kind} rows of {}", size(width))
    }

    /// What a pair costs the CPU, in multiply-adds. Even the shortest rows' value must be put somewhere.
    fn terms_per_pair(&self) -> f64 {
        (self.comparison.right.mean_row_len() + 32) as f64
    }

    /// Pairs a second, on evenly spaced rows of both matrices.
    fn rate(&self, engine: &Engine, part: f64) -> Result<f64> {
        let pairs = part * TERMS_PER_CORE_SECOND / self.terms_per_pair();
        let left = self
            .comparison
            .left
            .sample(TRIAL_ROWS.min(pairs.sqrt() as usize + 1));
        let right = self
            .comparison
            .right
            .sample(pairs as usize / left.len() + 1);
        let sample = Comparison {
            left: Cow::Borrowed(&left),
            right: Cow::Borrowed(&right),
            ..*self.comparison
        };
        let job = Compare {
            comparison: &sample,
            top: self.top,
        };
        let mut comparer = engine.start(&job, &Silent)?;
        let mut lists = Vec::new();
        let mut values = Vec::new();
        let started = Instant::now();
        for rows in cut(0..left.len(), job.band_len()) {
            match self.top {
                Some(top) => {
                    sample.find_nearest(&mut *comparer, rows, top, &mut lists, &mut values)?
                }
                None => sample.fill(&mut *comparer, rows, &mut values)?,
            }
        }
        Ok((left.len() * right.len()) as f64 / started.elapsed().as_secs_f64())
    }
}

impl<'a> Job for Compare<'a> {
    type Running = Box<dyn Comparer + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(Reference(self.comparison)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(cpu::start(self.comparison, simd))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        gpu::start(self, gpu)
    }

    fn describe(&self) -> String {
        self.describe_with(|size| size.to_string(), self.comparison.right.width())
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        probe::agrees(self, gpu)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let Comparison { left, right, .. } = self.comparison;
        let terms = left.len() as f64 * right.len() as f64 * self.terms_per_pair();
        let repays = terms >= MIN_TERMS_FOR_GPU && left.len().min(right.len()) >= MIN_ROWS_FOR_GPU;
        let rounded = |size: usize| format!("up to {}", size.next_power_of_two());
        repays.then(|| Trial {
            name: self.describe_with(rounded, right.mean_row_len()),
            same_bytes: false,
            rate: Box::new(|engine, part| self.rate(engine, part)),
        })
    }
}
