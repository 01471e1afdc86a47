//! The sums by word on the host: a shard's segments, and their totals over all shards.

use std::sync::Arc;

use fearless_simd::Simd;

use super::part::Part;
use crate::compute::simd::Vector;
use crate::models::em::word_weights::RowSums;

/// The sums of a shard's segments.
#[derive(Default)]
pub(super) struct Segments {
    sums: Vec<f32>,
    first: Arc<[usize]>,
    width: usize,
}

impl Segments {
    pub fn new(part: &Part, width: usize) -> Self {
        let first = Arc::clone(&part.first_segments);
        Self {
            sums: vec![0.0; first[first.len() - 1] * width],
            first,
            width,
        }
    }

    pub fn so_far(&self, numbers: &[usize]) -> Vec<f32> {
        let row = |&number: &usize| &self.sums[number * self.width..][..self.width];
        Vec::from_iter(numbers.iter().map(row)).concat()
    }

    pub fn set(&mut self, numbers: &[usize], sums: Vec<f32>) {
        if numbers.len() * self.width == self.sums.len() {
            self.sums = sums;
            return self.sums.truncate(numbers.len() * self.width);
        }
        for (&number, row) in numbers.iter().zip(sums.chunks(self.width)) {
            self.sums[number * self.width..][..self.width].copy_from_slice(row);
        }
    }
}

/// The batch's rows x `width`.
pub(super) struct Totals {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Totals {
    /// `rows` are the shard's. Twin: shaders/em/add_segments.wgsl.
    pub fn add(&mut self, rows: &[u32], segments: &Segments) {
        let width = self.width;
        for (&row, ends) in rows.iter().zip(segments.first.windows(2)) {
            let totals = &mut self.values[row as usize * width..][..width];
            for segment in segments.sums[ends[0] * width..ends[1] * width].chunks(width) {
                totals
                    .iter_mut()
                    .zip(segment)
                    .for_each(|(total, sum)| *total += sum);
            }
        }
    }
}

impl RowSums for Totals {
    #[inline(always)]
    fn write<S: Simd>(&self, _: S, row: usize, sums: &mut [Vector]) {
        sums.as_flattened_mut()[..self.width]
            .copy_from_slice(&self.values[row * self.width..][..self.width]);
    }
}
