//! Recording dispatches and submitting them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::{Gpu, Shader};
use crate::Result;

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

    pub(super) fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.workgroups, 1, 1);
    }
}

struct Submission {
    index: wgpu::SubmissionIndex,
    sent: Instant,
    /// Zero if it is not to be timed.
    work: usize,
}

/// A line of submissions that keeps the GPU fed without running far ahead of it.
pub(crate) struct Commands {
    gpu: Arc<Gpu>,
    in_flight: VecDeque<Submission>,
    /// Metal reports work that its watchdog killed as done, so each submission ends by counting itself.
    counter: wgpu::Buffer,
    count: Dispatch,
    submitted: u32,
    pace: Pace,
    last_done: Instant,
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
            pace: Pace::default(),
            last_done: Instant::now(),
        })
    }

    /// Runs the dispatches in order. Each sees all that those before it wrote.
    pub fn submit(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        self.send(dispatches.iter(), 0)
    }

    /// As [`submit`](Self::submit), in as many submissions as their measured time calls for. Each
    /// dispatch comes with its work, in any one unit.
    pub fn submit_paced(&mut self, mut dispatches: &[(Dispatch, usize)]) -> Result<()> {
        while !dispatches.is_empty() {
            let taken;
            (taken, dispatches) =
                dispatches.split_at(self.pace.take(dispatches.iter().map(|(_, work)| *work)));
            let work = taken.iter().map(|(_, work)| work).sum();
            self.send(taken.iter().map(|(dispatch, _)| dispatch), work)?;
        }
        Ok(())
    }

    fn send<'a>(
        &mut self,
        dispatches: impl Iterator<Item = &'a Dispatch>,
        work: usize,
    ) -> Result<()> {
        const MOST_IN_FLIGHT: usize = 2;
        let mut all = Vec::from_iter(dispatches);
        all.push(&self.count);
        let (sent, index) = (Instant::now(), self.gpu.run(&all)?);
        self.in_flight.push_back(Submission { index, sent, work });
        self.submitted = self.submitted.wrapping_add(1);
        self.wait_until_in_flight(MOST_IN_FLIGHT)
    }

    /// Waits for all submissions. Before a read-back, this lets the pace learn from them.
    pub fn drain(&mut self) -> Result<()> {
        self.wait_until_in_flight(0)
    }

    fn wait_until_in_flight(&mut self, most: usize) -> Result<()> {
        const REAL_WAIT: Duration = Duration::from_millis(1);
        while self.in_flight.len() > most
            && let Some(Submission { index, sent, work }) = self.in_flight.pop_front()
        {
            let asked = Instant::now();
            self.gpu.wait(index)?;
            let done = Instant::now();
            if work > 0 && done - asked >= REAL_WAIT {
                self.pace.took(work, done - sent.max(self.last_done));
            } else if work > 0 {
                self.pace.took_at_most(work, done - sent);
            }
            self.last_done = done;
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
