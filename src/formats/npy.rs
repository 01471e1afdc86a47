//! NumPy matrices, written as their rows arrive.

use std::io::{self, Write};
use std::marker::PhantomData;

use super::npy_header::write_header;

/// A type of value that [`NpyWriter`] writes.
pub trait NpyFloat: bytemuck::Pod {}

impl NpyFloat for f32 {}
impl NpyFloat for f64 {}

/// Writes a `.npy` matrix in row-major order, without holding it in memory.
pub struct NpyWriter<'a, T> {
    out: &'a mut dyn Write,
    element: PhantomData<T>,
}

impl<'a, T: NpyFloat> NpyWriter<'a, T> {
    /// Writes the header. The caller must go on to write exactly `rows` x `columns` values.
    pub fn new(out: &'a mut dyn Write, rows: usize, columns: usize) -> io::Result<Self> {
        Self::of_shape(out, &[rows, columns])
    }

    /// The same for an array with any number of axes.
    pub(super) fn of_shape(out: &'a mut dyn Write, shape: &[usize]) -> io::Result<Self> {
        let order = if cfg!(target_endian = "big") {
            '>'
        } else {
            '<'
        };
        write_header(&format!("{order}f{}", size_of::<T>()), shape, out)?;
        Ok(Self {
            out,
            element: PhantomData,
        })
    }

    /// Appends values, which need not be whole rows.
    pub fn write(&mut self, values: &[T]) -> io::Result<()> {
        self.out.write_all(bytemuck::cast_slice(values))
    }
}
