//! The kernels for one number of topics, with the small buffers that they share.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::shape::{Kernels, Shape};
use super::statistics::{Scales, Totals, table_len};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Gpu, Kernel};

/// The arithmetic of the costliest kernel for each cell of a table, which is that of the evidence.
pub(super) const CELL_OPERATIONS: usize = 128;
/// An invocation that adds to the statistics takes this many items, so that its atomics cost little.
const ITEMS_TOGETHER: usize = 8;
/// More invocations than this fill any GPU, and would only add more atomics.
const MAX_SUMMING_INVOCATIONS: usize = 1 << 18;

/// Submits each dispatch at once, so that one buffer of settings serves them all.
pub(super) struct Queue {
    pub gpu: Arc<Gpu>,
    commands: Commands,
    settings: Buffer<[u32; 8]>,
}

impl Queue {
    /// `settings` is the kernel's first binding, and `buffers` are the others.
    pub fn launch(
        &mut self,
        kernel: &Kernel,
        settings: impl Pod,
        buffers: &[&dyn Binding],
        workgroups: usize,
    ) -> Result<()> {
        let mut padded = [0; 8];
        let bytes = bytemuck::bytes_of(&settings);
        bytemuck::bytes_of_mut(&mut padded)[..bytes.len()].copy_from_slice(bytes);
        self.settings.write(&[padded])?;
        let buffers = [&[&self.settings as &dyn Binding], buffers].concat();
        self.commands
            .submit(&[self.gpu.bind(kernel, &buffers, workgroups)?])
    }
}

/// The first rows of a table of counts.
pub(super) struct CountRows<'a> {
    pub counts: &'a Buffer<f32>,
    pub rows: usize,
    /// The values in a row, with any padding.
    pub width: usize,
}

pub(super) struct Launcher {
    pub queue: Queue,
    pub shape: Shape,
    pub kernels: Kernels,
    /// The parameters of the prior in hand: the documents', or the topics' for their evidence.
    pub prior: Buffer<f32>,
    /// For each topic, the log weight of its total.
    pub total_logs: Buffer<f32>,
    pub unsettled_end: Buffer<u32>,
    pub statistics: Buffer<u32>,
    pub scales: Scales,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EvidenceSettings {
    rows: u32,
    stripes: u32,
    width: u32,
    scale: f32,
}

impl Launcher {
    pub fn bytes(shape: Shape) -> u64 {
        (4 * (2 * shape.width() + table_len(shape.topics)) + 64) as u64
    }

    pub fn new(gpu: &Arc<Gpu>, shape: Shape) -> Result<Self> {
        gpu.require_room(Self::bytes(shape), &super::advice())?;
        Ok(Self {
            queue: Queue {
                gpu: Arc::clone(gpu),
                commands: Commands::new(gpu),
                settings: gpu.constant([0; 8])?,
            },
            shape,
            kernels: Kernels::new(shape, gpu.lanes()),
            prior: gpu.buffer(shape.topics)?,
            total_logs: gpu.buffer(shape.width())?,
            unsettled_end: gpu.buffer(1)?,
            statistics: gpu.buffer(table_len(shape.topics))?,
            scales: Scales::default(),
        })
    }

    /// Empties the statistics, for sums with these scales under this prior.
    pub fn begin_sums(&mut self, scales: Scales, prior: &[f32]) -> Result<()> {
        self.scales = scales;
        self.prior.write(prior)?;
        self.statistics.clear()
    }

    pub fn read_sums(&self) -> Result<Totals> {
        Ok(Totals {
            values: self.statistics.read()?,
            topics: self.shape.topics,
            scales: self.scales,
        })
    }

    pub fn sum_evidence(&mut self, table: CountRows) -> Result<()> {
        let stripes = self.stripes(table.rows);
        let settings = EvidenceSettings {
            rows: table.rows as u32,
            stripes: stripes as u32,
            width: table.width as u32,
            scale: self.scales.terms,
        };
        let kernel = &self.kernels.sum_evidence;
        let workgroups = kernel.workgroups_for(stripes * self.shape.topics);
        self.queue.launch(
            kernel,
            settings,
            &[&self.statistics, &self.prior, table.counts],
            workgroups,
        )
    }

    /// The invocations that share each topic's sum over so many rows.
    pub fn stripes(&self, rows: usize) -> usize {
        Self::stripes_for(rows, self.shape.topics)
    }

    /// The same for any number of `sums`.
    pub fn stripes_for(rows: usize, sums: usize) -> usize {
        rows.div_ceil(ITEMS_TOGETHER)
            .min((MAX_SUMMING_INVOCATIONS / sums).max(1))
    }
}

/// The workgroups for a kernel that strides over `items`, and then adds to the statistics.
pub(super) fn summing_workgroups(kernel: &Kernel, items: usize) -> usize {
    kernel.workgroups_for(items.div_ceil(ITEMS_TOGETHER).min(MAX_SUMMING_INVOCATIONS))
}
