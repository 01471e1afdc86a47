//! NumPy matrices, written as their rows arrive.

use std::io::{self, Write};
use std::marker::PhantomData;

use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};

pub struct NpyWriter<'a, T> {
    out: &'a mut dyn Write,
    element: PhantomData<T>,
}

impl<'a, T: WritableElement + bytemuck::Pod> NpyWriter<'a, T> {
    /// The caller must go on to write exactly `rows` x `columns` values.
    pub fn new(out: &'a mut dyn Write, rows: usize, columns: usize) -> io::Result<Self> {
        let header = Header {
            type_descriptor: T::type_descriptor(),
            layout: Layout::Standard,
            shape: vec![rows, columns],
        };
        out.write_all(&header.to_bytes().map_err(io::Error::other)?)?;
        Ok(Self {
            out,
            element: PhantomData,
        })
    }

    pub fn write(&mut self, values: &[T]) -> io::Result<()> {
        self.out.write_all(bytemuck::cast_slice(values))
    }
}
