//! Bind groups, and the passes that run them.

use std::sync::atomic::Ordering::Relaxed;

use super::status::Record;
use super::timer::PassTimer;
use crate::Result;
use crate::compute::gpu::kernel::STATUS_BINDING;
use crate::compute::gpu::options::Faults;
use crate::compute::gpu::{Gpu, Kernel, lock};

/// A compiled kernel with its bindings and its size.
#[derive(Clone)]
pub(in crate::compute::gpu) struct Bound {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: u32,
}

impl Gpu {
    pub(in crate::compute::gpu) fn bind_raw(
        &self,
        kernel: &Kernel,
        buffers: Vec<&wgpu::Buffer>,
        workgroups: usize,
    ) -> Result<Bound> {
        let pipeline = match self.options.faults.miscompile {
            None => self.device.pipeline(kernel)?,
            Some([right, wrong]) => self.device.pipeline(&Kernel {
                source: kernel.source.replace(right, wrong),
                ..kernel.clone()
            })?,
        };
        let status = (&self.device.status.record, STATUS_BINDING);
        let entries = buffers
            .into_iter()
            .zip(0..)
            .chain([status])
            .map(|(buffer, binding)| {
                let resource = buffer.as_entire_binding();
                wgpu::BindGroupEntry { binding, resource }
            });
        let bindings = self
            .device
            .raw
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(kernel.name),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            });
        self.device.check()?;
        let most = wgpu::Limits::default().max_compute_workgroups_per_dimension;
        Ok(Bound {
            pipeline,
            bindings,
            workgroups: workgroups.clamp(1, most as usize) as u32,
        })
    }

    /// Submits the dispatches as one pass, and returns the submission's number.
    pub(in crate::compute::gpu) fn run<'a>(
        &self,
        dispatches: impl Iterator<Item = &'a Bound>,
    ) -> Result<u64> {
        let timer = self.device.timer.as_ref();
        let mut expected = lock(&self.device.status.expected);
        let mut encoder = self.device.raw.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: timer.map(PassTimer::writes),
        });
        let mut count = 0;
        for dispatch in dispatches {
            self.record(dispatch, &mut pass, &mut expected);
            count += 1;
        }
        drop(pass);
        self.meter.note(|work| work.dispatches += count);
        let stamps = timer.map(|timer| timer.resolve(&self.device.raw, &mut encoder));
        let submission = self.submit(encoder)?;
        if let Some((timer, stamps)) = timer.zip(stamps) {
            timer.collect(&stamps, &self.meter);
        }
        Ok(submission)
    }

    pub(super) fn record(
        &self,
        dispatch: &Bound,
        pass: &mut wgpu::ComputePass,
        expected: &mut Record,
    ) {
        expected.finished_workgroups = expected
            .finished_workgroups
            .wrapping_add(dispatch.workgroups);
        if self
            .faults()
            .drop_over
            .is_some_and(|most| dispatch.workgroups > most)
        {
            return;
        }
        pass.set_pipeline(&dispatch.pipeline);
        pass.set_bind_group(0, &dispatch.bindings, &[]);
        pass.dispatch_workgroups(dispatch.workgroups, 1, 1);
    }

    pub(super) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<u64> {
        if Some(self.submissions.fetch_add(1, Relaxed)) == self.options.lose_after {
            self.device.raw.destroy();
        }
        self.device.submit(Some(encoder))
    }

    /// The faults that have begun.
    pub(super) fn faults(&self) -> Faults {
        let faults = self.options.faults;
        match faults.after {
            Some(after) if self.submissions.load(Relaxed) < after => Faults::default(),
            _ => faults,
        }
    }
}
