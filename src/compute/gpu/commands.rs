//! Recording dispatches and submitting them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Gpu, Shader};
use crate::Result;

/// Long enough to hide its own cost, and short enough for a screen and for a watchdog.
const SUBMISSION_TIME: Duration = Duration::from_millis(100);

/// A kernel with its buffers and its size.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: u32,
}

impl Dispatch {
    /// Kernels stride over their work, so they cover it with however many workgroups they get.
    pub(super) fn new(
        pipeline: wgpu::ComputePipeline,
        bindings: wgpu::BindGroup,
        wanted: usize,
    ) -> Self {
        let most = wgpu::Limits::default().max_compute_workgroups_per_dimension;
        Self {
            pipeline,
            bindings,
            workgroups: wanted.clamp(1, most as usize) as u32,
        }
    }
}

/// A line of submissions that keeps the GPU fed without running far ahead of it.
pub(crate) struct Commands {
    gpu: Arc<Gpu>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// Metal reports work that its watchdog killed as done, so each submission ends by counting itself.
    counter: wgpu::Buffer,
    count: Dispatch,
    submitted: u32,
    /// The work that takes about [`SUBMISSION_TIME`], as last measured.
    pace: f64,
}

impl Commands {
    pub fn shader() -> Shader {
        let source = include_str!("../../../shaders/count_submission.wgsl");
        Shader::new("count_submission", &[], &[source])
    }

    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let counter = gpu.zeros(1)?;
        Ok(Self {
            gpu: Arc::clone(gpu),
            in_flight: VecDeque::new(),
            count: gpu.dispatch(&Self::shader(), &[&counter], 1)?,
            counter,
            submitted: 0,
            pace: 1.0,
        })
    }

    /// Runs the dispatches in order. Each sees all that those before it wrote.
    pub fn submit(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        const MOST_IN_FLIGHT: usize = 2;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for dispatch in dispatches.iter().chain([&self.count]) {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &dispatch.bindings, &[]);
            pass.dispatch_workgroups(dispatch.workgroups, 1, 1);
        }
        drop(pass);
        let submission = self.gpu.submit(Some(encoder.finish()))?;
        self.in_flight.push_back(submission);
        self.submitted = self.submitted.wrapping_add(1);
        if self.in_flight.len() > MOST_IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.gpu.wait(oldest)?;
        }
        Ok(())
    }

    /// As [`submit`](Self::submit), in as many submissions as their measured time calls for. Each
    /// dispatch comes with its work, in any one unit.
    pub fn submit_paced(&mut self, mut dispatches: &[(Dispatch, usize)]) -> Result<()> {
        while !dispatches.is_empty() {
            let mut work = 0;
            let fits = |(_, more): &&(Dispatch, usize)| {
                let fits = work == 0 || (work + more) as f64 <= self.pace;
                work += if fits { *more } else { 0 };
                fits
            };
            let taken = Vec::from_iter(
                dispatches
                    .iter()
                    .take_while(fits)
                    .map(|(dispatch, _)| dispatch.clone()),
            );
            dispatches = &dispatches[taken.len()..];
            // With the line full, this waits for as long as one submission takes.
            let clock = Instant::now();
            self.submit(&taken)?;
            let factor = SUBMISSION_TIME
                .div_duration_f64(clock.elapsed())
                .clamp(0.5, 1.25);
            if factor < 1.0 || !dispatches.is_empty() {
                self.pace = self.pace.max(work as f64) * factor;
            }
        }
        Ok(())
    }

    /// Waits for all submissions, and fails if any did not run to its end.
    pub fn finish(&self) -> Result<()> {
        if self.gpu.read::<u32>(&self.counter)? != [self.submitted] {
            return Err(self.gpu.failure("the system stopped some of its work"));
        }
        Ok(())
    }
}
