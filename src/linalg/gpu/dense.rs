//! Dense products on the device. A wide small matrix goes through in strips.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use faer::{Mat, MatRef};

use super::bands::{Bands, band_rows, parts};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Gpu, Kernel, wgsl};

/// A workgroup is a square of invocations, each of which makes 4 x 4 values.
const SIDE: usize = 16;
const TILE: usize = 4 * SIDE;
/// The rows whose inner products are summed before they join a slot.
const PART_ROWS: usize = 256;
/// Parts are summed side by side in slots, so that a narrow block fills the adapter too.
const MAX_SLOTS: usize = 64;
/// The most values in all slots together, and so in a strip.
const MAX_SLOT_VALUES: usize = 1 << 20;

pub(super) struct Kernels {
    pub inner_products: Kernel,
    pub sum_slots: Kernel,
    pub dense_product: Kernel,
    pub subtract_multiple: Kernel,
}

impl Kernels {
    pub fn new() -> Self {
        let workgroup = (SIDE * SIDE) as u32;
        let constants = [("SIDE", SIDE as u32), ("PART_ROWS", PART_ROWS as u32)];
        let tiled = |name, source| {
            Kernel::new(name, workgroup, &constants, &[wgsl!("linalg/tile"), source])
        };
        let subtraction = [wgsl!("linalg/subtract_multiple")];
        Self {
            inner_products: tiled("inner_products", wgsl!("linalg/inner_products")),
            sum_slots: tiled("sum_slots", wgsl!("linalg/sum_slots")),
            dense_product: tiled("dense_product", wgsl!("linalg/dense_product")),
            subtract_multiple: Kernel::new("subtract_multiple", workgroup, &[], &subtraction),
        }
    }
}

/// Twin: shaders/linalg/tile.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    depth: u32,
    first_row: u32,
    end_row: u32,
    strip_start: u32,
    strip_len: u32,
    slots: u32,
    left_scale: f32,
    right_scale: f32,
}

impl Settings {
    fn for_rows(self, rows: &Range<usize>) -> Self {
        Self {
            first_row: rows.start as u32,
            end_row: rows.end as u32,
            ..self
        }
    }
}

/// How the work on blocks of one width is cut. It depends on the adapter, and never on a budget.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    width: usize,
    /// The most columns of a block that one dispatch makes, or takes inner products of.
    strip: usize,
    slots: usize,
}

impl Layout {
    /// For blocks of at most `rows` rows.
    pub fn new(gpu: &Gpu, rows: usize, width: usize) -> Self {
        let max_values = gpu.tile_len().min(MAX_SLOT_VALUES);
        let strip = (max_values / width / TILE * TILE).max(SIDE).min(width);
        let parts = rows.min(band_rows(gpu, width)).div_ceil(PART_ROWS);
        Self {
            width,
            strip,
            slots: (max_values / (strip * width))
                .min(parts)
                .clamp(1, MAX_SLOTS),
        }
    }

    pub fn bytes(self) -> u64 {
        /// What a uniform buffer of one value takes.
        const MULTIPLE_BYTES: usize = 16;
        let values = (self.slots + 1) * self.strip * self.width;
        (4 * values + size_of::<Settings>() + MULTIPLE_BYTES) as u64
    }

    fn settings(self, strip: &Range<usize>) -> Settings {
        Settings {
            depth: self.width as u32 / 4,
            strip_start: strip.start as u32 / 4,
            strip_len: strip.len() as u32 / 4,
            slots: self.slots as u32,
            ..Settings::zeroed()
        }
    }
}

/// A block, and a power of two that it is multiplied by while its values are multiplied together.
pub(super) struct Scaled<'a> {
    pub block: &'a Bands,
    pub scale: f32,
}

pub(super) struct DenseProducts {
    queue: Queue,
    kernels: Kernels,
    layout: Layout,
    settings: Buffer<Settings>,
    multiple: Buffer<f32>,
    partials: Buffer<f32>,
    /// A strip of a small matrix, on its way in or out.
    strip: Buffer<f32>,
}

struct Queue {
    gpu: Gpu,
    commands: Commands,
}

impl Queue {
    fn run(&mut self, kernel: &Kernel, buffers: &[&dyn Binding], workgroups: usize) -> Result<()> {
        self.commands
            .submit(&[self.gpu.bind(kernel, buffers, workgroups)?])
    }
}

impl DenseProducts {
    pub fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let strip_values = layout.strip * layout.width;
        Ok(Self {
            queue: Queue {
                gpu: gpu.clone(),
                commands: Commands::new(gpu),
            },
            kernels: Kernels::new(),
            layout,
            settings: gpu.constant(Settings::zeroed())?,
            multiple: gpu.constant(0.0)?,
            partials: gpu.buffer(layout.slots * strip_values)?,
            strip: gpu.buffer(strip_values)?,
        })
    }

    /// The rows of a band that one dispatch takes: a whole number of parts.
    fn dispatch_rows(&self) -> usize {
        let operations = PART_ROWS * self.layout.strip * self.layout.width;
        PART_ROWS * self.queue.gpu.dispatch_len(operations)
    }

    /// The transpose of `left` times `right`, with their scales taken out again.
    pub fn inner_products(&mut self, left: Scaled, right: Scaled) -> Result<Mat<f64>> {
        let Layout { width, slots, .. } = self.layout;
        let mut values = vec![0.0; width * width];
        for strip in parts(0..width, self.layout.strip) {
            let settings = Settings {
                left_scale: left.scale,
                right_scale: right.scale,
                ..self.layout.settings(&strip)
            };
            let tiles = strip.len().div_ceil(TILE) * width.div_ceil(TILE);
            self.partials.clear()?;
            for (left, right) in left.block.bands.iter().zip(&right.block.bands) {
                for rows in parts(0..left.rows.len(), self.dispatch_rows()) {
                    self.settings.write(&[settings.for_rows(&rows)])?;
                    self.queue.run(
                        &self.kernels.inner_products,
                        &[&self.settings, &left.values, &right.values, &self.partials],
                        tiles * slots.min(rows.len().div_ceil(PART_ROWS)),
                    )?;
                }
            }
            let totals = &mut values[strip.start * width..strip.end * width];
            self.queue.run(
                &self.kernels.sum_slots,
                &[&self.settings, &self.partials, &self.strip],
                self.kernels.sum_slots.workgroups_for(totals.len() / 4),
            )?;
            self.strip.read_into(0, totals)?;
        }
        self.queue.gpu.ensure_finite(&values)?;
        let scale = f64::from(left.scale) * f64::from(right.scale);
        Ok(Mat::from_fn(width, width, |i, j| {
            f64::from(values[i * width + j]) / scale
        }))
    }

    /// Overwrites `product` with `block` times `small`. Columns that `small` lacks become zero.
    pub fn times(&mut self, block: &Bands, small: MatRef<f64>, product: &Bands) -> Result<()> {
        let width = self.layout.width;
        for strip in parts(0..width, self.layout.strip) {
            let value = |i, j| {
                if j < small.ncols() {
                    small[(i, j)] as f32
                } else {
                    0.0
                }
            };
            let factor = (0..width).flat_map(|i| strip.clone().map(move |j| value(i, j)));
            self.strip.write(&Vec::from_iter(factor))?;
            for (band, product) in block.bands.iter().zip(&product.bands) {
                for rows in parts(0..band.rows.len(), self.dispatch_rows()) {
                    self.settings
                        .write(&[self.layout.settings(&strip).for_rows(&rows)])?;
                    self.queue.run(
                        &self.kernels.dense_product,
                        &[&self.settings, &band.values, &self.strip, &product.values],
                        rows.len().div_ceil(TILE) * strip.len().div_ceil(TILE),
                    )?;
                }
            }
        }
        Ok(())
    }

    pub fn subtract_multiple(&mut self, block: &Bands, multiple: f32, other: &Bands) -> Result<()> {
        let kernel = &self.kernels.subtract_multiple;
        self.multiple.write(&[multiple])?;
        for (band, other) in block.bands.iter().zip(&other.bands) {
            self.queue.run(
                kernel,
                &[&self.multiple, &other.values, &band.values],
                kernel.workgroups_for(band.values.len() / 4),
            )?;
        }
        Ok(())
    }
}
