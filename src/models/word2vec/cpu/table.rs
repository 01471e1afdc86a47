//! The table of vectors, with rows padded to whole cache lines.

use std::marker::PhantomData;

use rayon::prelude::*;

use crate::compute::cache::{ask_for_huge_pages, prefetch_to_write};
use crate::compute::simd::{LANES, Vector};

/// A plain `Vec`, so that the model can take it over without a copy.
pub(super) struct Table {
    values: Vec<f32>,
    /// Values before the first cache line.
    start: usize,
    rows: usize,
    pub depth: usize,
}

impl Table {
    pub fn new(
        rows: usize,
        dimensions: usize,
        write_row: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Self {
        let width = dimensions.next_multiple_of(LANES);
        let mut values = vec![0.0; rows * width + LANES];
        ask_for_huge_pages(&mut values);
        let start = values.as_ptr().align_offset(size_of::<Vector>()).min(LANES);
        let each_row = values[start..][..rows * width]
            .par_chunks_mut(width)
            .enumerate();
        each_row.for_each(|(row, values)| write_row(row, &mut values[..dimensions]));
        Self {
            values,
            start,
            rows,
            depth: width / LANES,
        }
    }

    /// The values from a row's start on.
    pub fn onward(&self, row: usize) -> &[f32] {
        &self.values[self.start + row * self.depth * LANES..]
    }

    pub fn onward_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[self.start + row * self.depth * LANES..]
    }

    pub fn share(&mut self) -> SharedTable<'_> {
        let vectors = &mut self.values[self.start..].as_chunks_mut().0[..self.rows * self.depth];
        SharedTable {
            first: vectors.as_mut_ptr(),
            rows: self.rows,
            depth: self.depth,
            table: PhantomData,
        }
    }

    pub fn without_padding(mut self, dimensions: usize) -> Vec<f32> {
        for row in 0..self.rows {
            let start = self.start + row * self.depth * LANES;
            self.values
                .copy_within(start..start + dimensions, row * dimensions);
        }
        self.values.truncate(self.rows * dimensions);
        self.values
    }
}

/// A table that threads take turns to read whole and to write row by row.
pub(super) struct SharedTable<'a> {
    first: *mut Vector,
    rows: usize,
    depth: usize,
    table: PhantomData<&'a mut Table>,
}

// SAFETY: it reaches its rows only through methods whose callers must rule out races.
unsafe impl Sync for SharedTable<'_> {}

impl SharedTable<'_> {
    /// # Safety
    /// No row may be written while the result is in use.
    pub unsafe fn read(&self) -> &[Vector] {
        // SAFETY: this is the slice that `share` borrowed, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(self.first, self.rows * self.depth) }
    }

    /// `depth` is the table's, from a caller that may know it as a constant.
    ///
    /// # Safety
    /// Nothing else may read or write this row until `change` returns.
    #[inline(always)]
    pub unsafe fn write(&self, row: usize, depth: usize, change: impl FnOnce(&mut [Vector])) {
        assert!(row < self.rows && depth == self.depth);
        // SAFETY: the row lies in the slice that `share` borrowed, and the caller has it to itself.
        change(unsafe { std::slice::from_raw_parts_mut(self.first.add(row * depth), depth) });
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize, depth: usize) {
        (0..depth).for_each(|v| prefetch_to_write(self.first.wrapping_add(row * depth + v)));
    }
}
