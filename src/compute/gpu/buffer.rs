//! Typed buffers on the device.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use super::Gpu;
use super::driver::Allocation;
use crate::Result;

/// `len` values of `T`, whose size is a multiple of 4 bytes. Clones share the values.
#[derive(Clone)]
pub(crate) struct Buffer<T> {
    pub(super) memory: Arc<Memory>,
    len: usize,
    element: PhantomData<T>,
}

/// An allocation, which is charged to the budget for as long as a buffer or a dispatch holds it.
pub(crate) struct Memory {
    pub(super) raw: Allocation,
    gpu: Gpu,
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.gpu.release(self.raw.size());
    }
}

/// A buffer of any type, as [`Gpu::bind`] takes it.
pub(crate) trait Binding {
    fn memory(&self) -> &Arc<Memory>;
}

impl<T> Binding for Buffer<T> {
    fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }
}

impl Gpu {
    /// A storage buffer of zeros. A binding cannot be empty, so a kernel sees one value at least.
    pub(crate) fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.typed(len, size_of::<T>() * len.max(1), false)
    }

    /// A storage buffer that holds `values`.
    pub(crate) fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.buffer(values.len())?;
        buffer.write(values).map(|()| buffer)
    }

    /// A uniform buffer. One kernel may write it as storage, for later ones to read.
    pub(crate) fn constant<T: Pod>(&self, value: T) -> Result<Buffer<T>> {
        let buffer = self.typed(1, size_of::<T>().next_multiple_of(16), true)?;
        buffer.write(&[value]).map(|()| buffer)
    }

    fn typed<T>(&self, len: usize, bytes: usize, is_uniform: bool) -> Result<Buffer<T>> {
        const { assert!(size_of::<T>().is_multiple_of(4)) };
        let memory = Memory {
            raw: self.allocate(bytes as u64, is_uniform)?,
            gpu: self.clone(),
        };
        Ok(Buffer {
            memory: Arc::new(memory),
            len,
            element: PhantomData,
        })
    }
}

impl<T: Pod> Buffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Overwrites the first values, after all that has been submitted and before all that will be.
    pub fn write(&self, values: &[T]) -> Result<()> {
        self.write_at(0, values)
    }

    pub fn write_at(&self, start: usize, values: &[T]) -> Result<()> {
        assert!(
            start + values.len() <= self.len,
            "the values fit the buffer"
        );
        let offset = (start * size_of::<T>()) as u64;
        self.memory
            .gpu
            .write_bytes(&self.memory.raw, offset, bytemuck::cast_slice(values))
    }

    /// Sets all values to zero, with no transfer.
    pub fn clear(&self) -> Result<()> {
        self.memory.gpu.clear_bytes(&self.memory.raw)
    }

    /// All values, once all submitted work has finished. It fails if any of that work did not run.
    pub fn read(&self) -> Result<Vec<T>> {
        self.read_range(0..self.len)
    }

    pub fn read_range(&self, range: Range<usize>) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); range.len()];
        self.read_into(range.start, &mut values).map(|()| values)
    }

    pub fn read_into(&self, start: usize, values: &mut [T]) -> Result<()> {
        assert!(
            start + values.len() <= self.len,
            "the buffer has these values"
        );
        let offset = (start * size_of::<T>()) as u64;
        self.memory
            .gpu
            .read_bytes(&self.memory.raw, offset, bytemuck::cast_slice_mut(values))
    }
}

impl Buffer<f32> {
    /// As [`read`](Self::read), but it also fails on an infinity or a NaN.
    pub fn read_finite(&self) -> Result<Vec<f32>> {
        let values = self.read()?;
        self.memory.gpu.ensure_finite(&values).map(|()| values)
    }
}

impl Gpu {
    pub(crate) fn ensure_finite(&self, values: &[f32]) -> Result<()> {
        let is_finite = values
            .iter()
            .fold(true, |all, value| all & value.is_finite());
        self.ensure(is_finite, "it returned a value that is not a number")
    }
}
