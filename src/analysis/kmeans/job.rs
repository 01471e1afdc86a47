//! k-means as a job: how it is started, probed and timed for `auto`.

use std::sync::Arc;
use std::time::Instant;

use super::cpu::CpuState;
use super::gpu::{GpuState, check_lengths};
use super::points::Points;
use super::reference::Reference;
use super::{State, take_steps};
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::similarity::{MIN_TERMS_FOR_GPU, TERMS_PER_CORE_SECOND};
use crate::{Engine, Result, Silent};

/// About the steps of one run, with the passes that its start takes.
const TYPICAL_STEPS: f64 = 30.0;
/// The CPU's bounds begin to pay after the first few steps.
const TRIAL_STEPS: usize = 10;

pub(super) struct Fit<'a> {
    pub points: &'a Points<'a>,
    pub restarts: u32,
}

impl Points<'_> {
    fn kind(&self) -> &'static str {
        self.rows.as_sparse().map_or("dense", |_| "sparse")
    }

    /// What a point costs the CPU in a step, in multiply-adds. Each distance must also be compared.
    pub(super) fn terms_per_point(&self) -> f64 {
        (self.clusters * (2 * self.rows.mean_row_len() + 32)) as f64
    }

    /// Points a second through Lloyd's steps, on evenly spaced rows.
    fn rate(&self, engine: &Engine, part: f64) -> Result<f64> {
        let len = part * TERMS_PER_CORE_SECOND / self.terms_per_point() / TRIAL_STEPS as f64;
        let rows = self.rows.sample(self.clusters.max(len as usize));
        let fit = Fit {
            points: &Points::new(&rows, self.clusters)?,
            restarts: 1,
        };
        let mut state = engine.start(&fit, &Silent)?;
        // The first step also compiles a GPU's kernels.
        take_steps(&mut *state, fit.points, 1, &Silent)?;
        let started = Instant::now();
        take_steps(&mut *state, fit.points, TRIAL_STEPS, &Silent)?;
        Ok((TRIAL_STEPS * rows.len()) as f64 / started.elapsed().as_secs_f64())
    }
}

impl<'a> Job for Fit<'a> {
    type Running = Box<dyn State + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(Reference::new(self.points)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        let starts = self.restarts as usize;
        Ok(Box::new(CpuState::new(self.points, starts, simd)?))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(GpuState::new(self.points, gpu)?))
    }

    fn describe(&self) -> String {
        let points = self.points;
        format!(
            "k-means on {} rows of {}",
            points.kind(),
            points.rows.width()
        )
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        super::probe::agrees(self.points.rows, gpu)
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let points = self.points;
        let steps = TYPICAL_STEPS * f64::from(self.restarts);
        let terms = steps * points.rows.len() as f64 * points.terms_per_point();
        let suits_gpu = terms >= MIN_TERMS_FOR_GPU && check_lengths(points).is_ok();
        suits_gpu.then(|| Trial {
            name: format!(
                "k-means with up to {} clusters, on {} rows of up to {}",
                points.clusters.next_power_of_two(),
                points.kind(),
                points.rows.mean_row_len().next_power_of_two()
            ),
            same_bytes: false,
            rate: Box::new(|engine, part| points.rate(engine, part)),
        })
    }
}
