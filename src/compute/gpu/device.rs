//! An open adapter. wgpu's failures are collected here and come back as errors, never as panics.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytemuck::Pod;
use bytesize::ByteSize;
use wgpu::BufferUsages;

use super::meter::{Meter, PassTimer};
use super::{Adapter, Dispatch, GpuWork, Lanes, Shader, adapters};
use crate::store::Budget;
use crate::{Error, Result};

/// Transfers go in parts of this size, which bounds the staging memory.
const TRANSFER_BYTES: usize = 16 << 20;
/// Shaders index with 32 bits, and some drivers count bytes in a signed one.
const LARGEST_BINDING: u64 = 1 << 30;

/// wgpu cannot tell how much memory an adapter has. This much for documents suits a card of 8 GB.
const USUAL_ROOM: u64 = 4 << 30;

/// Most of these hold an adapter back, so that one adapter can test every path.
#[derive(Debug, Clone, Copy, Default)]
pub struct GpuOptions {
    /// Measures [`GpuWork::kernel_time`].
    pub timed: bool,
    pub without_subgroups: bool,
    /// Lanes that share a document: a power of two from 4 to 128.
    pub lanes: Option<u32>,
    /// Cuts tables into tiles of at most this many bytes.
    pub binding_limit: Option<u64>,
    /// In place of the [`Budget`]'s.
    pub memory: Option<u64>,
    /// Larger buffers fail, as on a card that is nearly full.
    pub largest_allocation: Option<u64>,
    /// The device is destroyed after this many submissions.
    pub lose_after: Option<u64>,
}

pub struct Gpu {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    lanes: Lanes,
    binding_limit: u64,
    options: GpuOptions,
    submissions: AtomicU64,
    meter: Meter,
    timer: Option<PassTimer>,
    pipelines: Mutex<HashMap<Shader, wgpu::ComputePipeline>>,
    first_failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the adapter at `index` in [`adapters`], with wgpu's default limits but for sizes.
    pub fn open(index: usize, options: GpuOptions) -> Result<Self> {
        let mut all = adapters();
        if index >= all.len() {
            return Err(Error::Gpu(match all.len() {
                0 => "no GPU adapter was found\n  Install a Vulkan, Metal or DirectX 12 driver, \
                      or use --device cpu."
                    .to_owned(),
                _ => format!("there is no adapter gpu:{index}\n  `semlat devices` lists them."),
            }));
        }
        let adapter = all.swap_remove(index);
        let lanes = choose_lanes(&adapter, options)?;
        let largest = adapter.binding_limit.min(LARGEST_BINDING);
        let mut required_features = wgpu::Features::empty();
        required_features.set(wgpu::Features::SUBGROUP, lanes.subgroups);
        let is_timed = options.timed
            && adapter
                .handle
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY);
        required_features.set(wgpu::Features::TIMESTAMP_QUERY, is_timed);
        let request = adapter.handle.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: largest,
                max_buffer_size: largest,
                ..wgpu::Limits::default()
            },
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request)
            .map_err(|cause| Error::Gpu(format!("cannot open {adapter}: {cause}")))?;

        let first_failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&first_failure), Arc::clone(&first_failure));
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it ran out of memory".to_owned(),
                other => other.to_string(),
            });
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| format!("the device was lost ({message})"));
        });
        Ok(Self {
            meter: Meter::default(),
            timer: is_timed.then(|| PassTimer::new(&device, &queue)),
            adapter,
            device,
            queue,
            lanes,
            binding_limit: options.binding_limit.unwrap_or(largest).min(largest),
            options: GpuOptions {
                memory: options
                    .memory
                    .or(Budget::current().and_then(|budget| budget.gpu_bytes)),
                ..options
            },
            submissions: 0.into(),
            pipelines: Mutex::default(),
            first_failure,
        })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Waits for all work, and returns what there has been since the last call.
    pub fn take_work(&self) -> Result<GpuWork> {
        self.wait(self.submit(None)?)?;
        Ok(self.meter.note(std::mem::take))
    }

    pub(crate) fn lanes(&self) -> Lanes {
        self.lanes
    }

    /// How many 4-byte values a tile may hold.
    pub(crate) fn tile_len(&self) -> usize {
        self.binding_limit as usize / 4
    }

    /// The bytes that documents may take beside a model's. `advice` says how to make that smaller.
    pub(crate) fn room_beside(&self, model: u64, advice: &str) -> Result<u64> {
        self.options.memory.map_or(Ok(USUAL_ROOM), |budget| {
            self.require(model, budget, advice).map(|()| budget - model)
        })
    }

    /// Fails if `bytes` are more than the `room` that is left of the budget.
    pub(crate) fn require(&self, bytes: u64, room: u64, advice: &str) -> Result<()> {
        match self.options.memory {
            Some(budget) if bytes > room => Err(Error::GpuMemory(format!(
                "training needs at least {} on the GPU, and --gpu-memory allows {}\n  {advice}, raise --gpu-memory, or use --device cpu.",
                crate::store::size_to_ask_for(budget - room + bytes),
                ByteSize(budget).display().si()
            ))),
            _ => Ok(()),
        }
    }

    /// A storage buffer of `len` 4-byte zeros.
    pub(crate) fn zeros(&self, len: usize) -> Result<wgpu::Buffer> {
        let bytes = 4 * len.max(1) as u64;
        let most = self.device.limits().max_buffer_size;
        if bytes > most {
            return Err(self.failure(format_args!(
                "one document or row needs a buffer of {bytes} bytes, and its limit is {most}"
            )));
        }
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    /// A storage buffer that holds `values`.
    pub(crate) fn storage<T: Pod>(&self, values: &[T]) -> Result<wgpu::Buffer> {
        let buffer = self.zeros(size_of_val(values) / 4)?;
        self.write(&buffer, values)?;
        Ok(buffer)
    }

    /// One kernel may write it as storage, for later ones to read.
    pub(crate) fn uniform<T: Pod>(&self, value: T) -> Result<wgpu::Buffer> {
        let bytes = size_of::<T>().next_multiple_of(16) as u64;
        let buffer = self.buffer(bytes, BufferUsages::UNIFORM | BufferUsages::STORAGE)?;
        self.write(&buffer, &[value])?;
        Ok(buffer)
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        // Unlike other failures, this one leaves the device fit for a smaller try.
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let is_refused = self
            .options
            .largest_allocation
            .is_some_and(|largest| size > largest);
        if pollster::block_on(scope.pop()).is_some() || is_refused {
            return Err(Error::GpuMemory(format!(
                "the GPU ({}) has no room for another {}\n  Close other programs that use it, make the model smaller, or use --device cpu.",
                self.adapter,
                ByteSize(size)
            )));
        }
        self.check().map(|()| buffer)
    }

    /// Overwrites the start of `buffer` before the next submission runs.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) -> Result<()> {
        self.meter
            .note(|work| work.bytes_up += size_of_val(values) as u64);
        let parts = bytemuck::cast_slice::<T, u8>(values).chunks(TRANSFER_BYTES);
        for (part, offset) in parts.zip((0..).step_by(TRANSFER_BYTES)) {
            self.queue.write_buffer(buffer, offset, part);
            if part.len() == TRANSFER_BYTES {
                self.wait(self.submit(None)?)?;
            }
        }
        self.check()
    }

    /// The whole of `buffer`, once all submitted work has finished.
    pub(crate) fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); buffer.size() as usize / size_of::<T>()];
        self.meter.note(|work| work.bytes_down += buffer.size());
        let most = buffer.size().min(TRANSFER_BYTES as u64);
        let staging = self.buffer(most, BufferUsages::MAP_READ)?;
        let parts = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_mut(TRANSFER_BYTES);
        for (part, offset) in parts.zip((0..).step_by(TRANSFER_BYTES)) {
            let size = part.len() as u64;
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size);
            // A mapping that fails shows up when its range is asked for.
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, ..size, drop);
            self.wait(self.submit(Some(encoder.finish()))?)?;
            let mapped = staging.get_mapped_range(..size);
            part.copy_from_slice(&mapped.map_err(|cause| self.failure(cause))?);
            staging.unmap();
        }
        Ok(values)
    }

    /// A kernel with `buffers` bound in order, ready to be run any number of times.
    pub(crate) fn dispatch(
        &self,
        shader: &Shader,
        buffers: &[&wgpu::Buffer],
        workgroups: usize,
    ) -> Result<Dispatch> {
        let pipeline = self.pipeline(shader)?;
        let entries = buffers.iter().zip(0..).map(|(buffer, binding)| {
            let resource = buffer.as_entire_binding();
            wgpu::BindGroupEntry { binding, resource }
        });
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(shader.name),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        self.check()?;
        Ok(Dispatch::new(pipeline, bindings, workgroups))
    }

    fn pipeline(&self, shader: &Shader) -> Result<wgpu::ComputePipeline> {
        let mut pipelines = self
            .pipelines
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines.get(shader) {
            return Ok(pipeline.clone());
        }
        let module = self
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(shader.name),
                source: wgpu::ShaderSource::Wgsl(shader.source.as_str().into()),
            });
        let pipeline = self
            .device
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.name),
                layout: None,
                module: &module,
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            });
        self.check()?;
        pipelines.insert(shader.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Submits the dispatches as one pass.
    pub(super) fn run(&self, dispatches: &[&Dispatch]) -> Result<wgpu::SubmissionIndex> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: self.timer.as_ref().map(PassTimer::writes),
        });
        dispatches
            .iter()
            .for_each(|dispatch| dispatch.record(&mut pass));
        drop(pass);
        if let Some(timer) = &self.timer {
            timer.collect(&self.device, &mut encoder, &self.meter);
        }
        self.meter
            .note(|work| work.dispatches += dispatches.len() as u64);
        self.submit(Some(encoder.finish()))
    }

    fn submit(&self, commands: Option<wgpu::CommandBuffer>) -> Result<wgpu::SubmissionIndex> {
        if Some(self.submissions.fetch_add(1, Relaxed)) == self.options.lose_after {
            self.device.destroy();
        }
        let submission = self.queue.submit(commands);
        self.check()?;
        submission.ok_or_else(|| self.failure("it did not accept the work"))
    }

    pub(super) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let until = wgpu::PollType::Wait {
            submission_index: Some(submission),
            timeout: None,
        };
        // Polling a lost device panics.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(until)));
        self.check()?;
        let polled = polled.map_err(|_| self.failure("the device was lost"))?;
        polled.map(drop).map_err(|cause| self.failure(cause))
    }

    fn check(&self) -> Result<()> {
        let failure = self.first_failure.get();
        failure.map_or(Ok(()), |cause| Err(self.failure(cause)))
    }

    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let adapter = &self.adapter;
        Error::Gpu(format!(
            "the GPU ({adapter}) failed: {cause}\n  --device cpu does the same work without it."
        ))
    }
}

/// One subgroup for each document where their size is fixed, else the commonest size.
fn choose_lanes(adapter: &Adapter, options: GpuOptions) -> Result<Lanes> {
    let count = options.lanes.unwrap_or(match adapter.subgroups {
        Some((least, most)) if least == most => least.clamp(8, 64),
        _ => 32,
    });
    if !count.is_power_of_two() || !(4..=128).contains(&count) {
        let expected = "lanes must be a power of two from 4 to 128";
        return Err(Error::Setting(expected.to_owned()));
    }
    let subgroups = adapter.subgroups.is_some() && !options.without_subgroups;
    Ok(Lanes { count, subgroups })
}
