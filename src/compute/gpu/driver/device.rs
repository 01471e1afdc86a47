//! wgpu's device and queue. Their failures are collected here and come back as errors, never as panics.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::BufferUsages;

use super::status::Status;
use super::timer::PassTimer;
use crate::compute::gpu::{Adapter, Kernel, lock};
use crate::{Error, Result};

/// Shaders index with 32 bits, and some drivers count bytes in a signed one.
const LARGEST_BINDING: u64 = 1 << 30;

pub(in crate::compute::gpu) struct Device {
    adapter: Adapter,
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(super) timer: Option<PassTimer>,
    pub(super) status: Status,
    /// Bytes in staging buffers, and bytes of dropped buffers. wgpu frees both only when it is polled.
    pub staged_bytes: AtomicU64,
    dropped_bytes: AtomicU64,
    pipelines: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    first_failure: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: Adapter, subgroups: bool, timed: bool) -> Result<Self> {
        let largest = adapter.binding_limit.min(LARGEST_BINDING);
        let is_timed = timed
            && adapter
                .handle
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY);
        let mut required_features = wgpu::Features::empty();
        required_features.set(wgpu::Features::SUBGROUP, subgroups);
        required_features.set(wgpu::Features::TIMESTAMP_QUERY, is_timed);
        let request = adapter.handle.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: largest,
                max_buffer_size: largest,
                max_compute_workgroup_storage_size: adapter
                    .handle
                    .limits()
                    .max_compute_workgroup_storage_size,
                ..wgpu::Limits::default()
            },
            // Small blocks keep the memory that is taken close to the memory that is counted.
            memory_hints: wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: 8 << 20..16 << 20,
            },
            ..Default::default()
        });
        let (raw, queue) = pollster::block_on(request)
            .map_err(|cause| Error::gpu(format!("cannot open {adapter}: {cause}")))?;

        let first_failure = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&first_failure);
        raw.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it ran out of memory".to_owned(),
                other => other.to_string(),
            });
        }));
        let on_loss = Arc::clone(&first_failure);
        raw.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| format!("the device was lost ({message})"));
        });
        let device = Self {
            timer: is_timed.then(|| PassTimer::new(&raw, &queue)),
            status: Status::new(&raw),
            adapter,
            raw,
            queue,
            staged_bytes: 0.into(),
            dropped_bytes: 0.into(),
            pipelines: Mutex::default(),
            first_failure,
        };
        device.check().map(|()| device)
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub fn max_buffer_bytes(&self) -> u64 {
        self.raw.limits().max_buffer_size
    }

    pub fn workgroup_memory(&self) -> usize {
        self.raw.limits().max_compute_workgroup_storage_size as usize
    }

    pub fn note_dropped(&self, bytes: u64) {
        self.dropped_bytes.fetch_add(bytes, Relaxed);
    }

    /// The bytes of dropped buffers that [`wait_until_idle`](Self::wait_until_idle) would free.
    pub fn unreclaimed_bytes(&self) -> u64 {
        self.dropped_bytes.load(Relaxed)
    }

    /// A storage buffer, or none if there is no room. The device is then still fit for a smaller try.
    pub fn allocate(&self, size: u64, is_uniform: bool) -> Result<Option<wgpu::Buffer>> {
        let mut usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        usage.set(BufferUsages::UNIFORM, is_uniform);
        let scope = self.raw.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = self.raw.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        if pollster::block_on(scope.pop()).is_some() {
            return Ok(None);
        }
        self.check().map(|()| Some(buffer))
    }

    pub fn pipeline(&self, kernel: &Kernel) -> Result<wgpu::ComputePipeline> {
        let mut pipelines = lock(&self.pipelines);
        if let Some(pipeline) = pipelines.get(kernel) {
            return Ok(pipeline.clone());
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(kernel.name),
            source: wgpu::ShaderSource::Wgsl(kernel.source.as_str().into()),
        };
        // naga's guard gives every loop a 64-bit counter, which nearly doubles a tight one.
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: without that guard every loop must end. Sources come only from shaders/, where each
        // loop moves toward a fixed bound or clears a word's bits. Indexes are still checked.
        let module = unsafe { self.raw.create_shader_module_trusted(descriptor, checks) };
        let pipeline = self
            .raw
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(kernel.name),
                layout: None,
                module: &module,
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            });
        self.check()?;
        pipelines.insert(kernel.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Returns the submission's number. It goes through wgpu-core, as [`wait`](Self::wait) must.
    pub fn submit(&self, encoder: Option<wgpu::CommandEncoder>) -> Result<u64> {
        let commands = encoder.map(wgpu::CommandEncoder::finish);
        let commands = Vec::from_iter(commands.iter().filter_map(wgpu::CommandBuffer::as_core));
        let queue = self.queue.as_core().expect("native backends use wgpu-core");
        let submission = queue.submit(&commands);
        self.check()?;
        submission.ok_or_else(|| self.adapter.failure("it did not accept the work"))
    }

    pub fn wait(&self, submission: u64) -> Result<()> {
        // wgpu's own `poll` panics if the device is lost meanwhile. wgpu-core's returns the error.
        let device = self.raw.as_core().expect("native backends use wgpu-core");
        let polled = device.poll(wgpu::wgt::PollType::Wait {
            submission_index: Some(submission),
            timeout: None,
        });
        self.check()?;
        polled
            .map(drop)
            .map_err(|cause| self.adapter.failure(cause))
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        self.staged_bytes.store(0, Relaxed);
        self.dropped_bytes.store(0, Relaxed);
        self.wait(self.submit(None)?)
    }

    pub fn check(&self) -> Result<()> {
        let failure = self.first_failure.get();
        failure.map_or(Ok(()), |cause| Err(self.adapter.failure(cause)))
    }
}
