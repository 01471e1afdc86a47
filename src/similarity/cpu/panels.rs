//! Puts dense rows into panels, in which 16 rows take turns with a column each.

use fearless_simd::prelude::*;
use ndarray::NdFloat;
use rayon::prelude::*;

use crate::compute::SimdLevel;
use crate::compute::cache::Lines;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector, transpose};
use crate::progress::stop_if_cancelled;
use crate::similarity::Rows;
use crate::similarity::matrix::Matrix;
use crate::similarity::planes::Plane;
use crate::similarity::rows::Values;
use crate::similarity::wide::Real;

/// One thread's means of working out a plane of up to 16 rows.
pub struct Packer<'a> {
    simd: SimdLevel,
    all: &'a Rows,
    /// The width, rounded up to whole vectors.
    stride: usize,
    staged: Aligned<f32>,
    /// Whether every row so far has had a finite length or sum.
    pub are_finite: bool,
}

impl<'a> Packer<'a> {
    pub fn new(simd: SimdLevel, all: &'a Rows) -> Self {
        let stride = all.width().next_multiple_of(LANES);
        let mut staged = Aligned::default();
        staged.resize(LANES * stride);
        Self {
            simd,
            all,
            stride,
            staged,
            are_finite: true,
        }
    }

    /// Panels of all the rows.
    pub fn pack_all(simd: SimdLevel, all: &Rows, plane: Plane) -> Aligned<f32> {
        let (len, depth) = all.shape();
        let mut packed = Aligned::zeroed(len.next_multiple_of(LANES) * depth);
        let panels = packed.vectors_mut().par_chunks_mut(depth).enumerate();
        panels.with_min_len(16).for_each_init(
            || Packer::new(simd, all),
            |packer, (number, panel)| packer.pack(plane, &panel_rows(number, len), panel),
        );
        packed
    }

    /// The plane of each of these rows, padded with zeros to whole vectors.
    pub fn stage(&mut self, plane: Plane, rows: &[usize]) -> impl Iterator<Item = &[Vector]> {
        stop_if_cancelled();
        let stride = self.stride;
        let staged = &mut self.staged[..];
        self.are_finite &= dispatch!(self.simd.level, simd => match &self.all.values {
            Values::Single(all) => write_rows(simd, plane, all, rows, staged),
            Values::Double(all) => write_rows(simd, plane, all, rows, staged),
            Values::Sparse(_) => unreachable!("sparse rows have no planes"),
        });
        let staged = self.staged.vectors().chunks_exact(stride / LANES);
        staged.take(rows.len())
    }

    /// Fills a panel with these rows, and with zeros if there are under 16.
    pub fn pack(&mut self, plane: Plane, rows: &[usize], panel: &mut [Vector]) {
        drop(self.stage(plane, rows));
        self.staged[rows.len() * self.stride..].fill(0.0);
        let quads: &[[i32; 4]] = bytemuck::cast_slice(&self.staged);
        dispatch!(self.simd.level, simd => interleave(simd, quads, panel));
    }

    /// Asks for a row to be cached.
    pub fn prefetch(&self, row: usize) {
        match &self.all.values {
            Values::Single(all) => Lines::of(all.row(row)).prefetch(),
            Values::Double(all) => Lines::of(all.row(row)).prefetch(),
            Values::Sparse(_) => {}
        }
    }
}

/// The rows of one panel of a matrix that has `len`.
pub fn panel_rows(number: usize, len: usize) -> Vec<usize> {
    Vec::from_iter(number * LANES..len.min((number + 1) * LANES))
}

/// Writes each row into a sixteenth of `staged`, and returns whether all their sizes are finite.
#[inline(always)]
fn write_rows<S: Simd, T: Real + NdFloat>(
    simd: S,
    plane: Plane,
    all: &Matrix<T>,
    rows: &[usize],
    staged: &mut [f32],
) -> bool {
    let cells = all.cells();
    let width = all.shape().1;
    // Consecutive rows are a stretch of a scan, whose next panel can arrive meanwhile.
    let mut ahead = match rows {
        [first, .., last] if first + LANES - 1 == *last => &cells[(last + 1) * width..],
        _ => &[],
    }
    .chunks(width);
    // All sizes come first, so that no row waits for its own.
    let mut sizes = [1.0; LANES];
    for (size, &row) in sizes.iter_mut().zip(rows) {
        Lines::of(ahead.next().unwrap_or_default()).prefetch();
        *size = plane.size(simd, &cells[row * width..][..width]);
    }
    let places = staged.chunks_exact_mut(staged.len() / LANES);
    for ((&row, size), staged) in rows.iter().zip(sizes).zip(places) {
        plane.write(simd, &cells[row * width..][..width], size, staged);
    }
    sizes.iter().all(|size| size.is_finite())
}

/// `quads` has 16 rows, one after another.
#[inline(always)]
fn interleave<S: Simd>(simd: S, quads: &[[i32; 4]], panel: &mut [Vector]) {
    let stride = quads.len() / LANES;
    let panel: &mut [[[i32; 8]; 2]] = bytemuck::cast_slice_mut(panel);
    let (whole, rest) = panel.as_chunks_mut::<4>();
    for half in 0..2 {
        let rows: [_; 8] = std::array::from_fn(|row| &quads[(8 * half + row) * stride..][..stride]);
        for (quad, columns) in (0..stride).zip(whole.iter_mut()) {
            let vectors = transpose(simd, std::array::from_fn(|row| &rows[row][quad]));
            for (column, vector) in columns.iter_mut().zip(vectors) {
                vector.store_array(&mut column[half]);
            }
        }
        for (at, column) in rest.iter_mut().enumerate() {
            column[half] = rows.map(|row| row[whole.len()][at]);
        }
    }
}
