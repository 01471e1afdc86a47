//! The table of vectors. Its columns are cut into one or two bands of whole cache lines, each stored by itself,
//! so that not even a core's prefetcher touches another's band.

use std::marker::PhantomData;
use std::ops::Range;

use rayon::prelude::*;

#[cfg(debug_assertions)]
use super::ownership::Ledger;
use super::ownership::Turn;
use crate::compute::cache::{ask_for_huge_pages, prefetch, prefetch_to_write};
use crate::compute::simd::{LANES, Vector};

/// Rows that a thread fills or moves at a time.
const ROWS_TOGETHER: usize = 4096;

pub(super) struct Table {
    bands: Vec<Band>,
    rows: usize,
}

/// A plain `Vec`, which can give its memory back bit by bit.
struct Band {
    values: Vec<f32>,
    /// Values before the first cache line.
    start: usize,
    /// Vectors in a row.
    depth: usize,
    columns: Range<usize>,
    #[cfg(debug_assertions)]
    ledger: Ledger,
}

impl Band {
    fn cells(&self, rows: Range<usize>) -> Range<usize> {
        self.start + rows.start * self.depth * LANES..self.start + rows.end * self.depth * LANES
    }

    /// Without its padding.
    fn row(&self, row: usize) -> Range<usize> {
        let first = self.cells(row..row).start;
        first..first + self.columns.len()
    }

    fn share(&mut self, rows: usize) -> SharedBand<'_> {
        #[cfg(debug_assertions)]
        {
            self.ledger = Ledger::new(rows);
        }
        let cells = self.cells(0..rows);
        SharedBand {
            first: self.values[cells].as_chunks_mut().0.as_mut_ptr(),
            rows,
            depth: self.depth,
            table: PhantomData,
            #[cfg(debug_assertions)]
            ledger: &self.ledger,
            #[cfg(debug_assertions)]
            turn: Turn::default(),
        }
    }
}

impl Table {
    pub fn new(
        rows: usize,
        dimensions: usize,
        write_row: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Self {
        let depth = dimensions.div_ceil(LANES);
        // A dot product's rounding follows from it, so it must not depend on the threads. Each band
        // has its own costs for each row, so more than two were slower.
        let count = if depth < 4 { 1 } else { 2 };
        let band = |number: usize| {
            let [first, end] = [number, number + 1].map(|number| (depth * number).div_ceil(count));
            let mut values = vec![0.0; (rows * (end - first) + 1) * LANES];
            ask_for_huge_pages(&mut values);
            Band {
                start: values.as_ptr().align_offset(size_of::<Vector>()).min(LANES),
                values,
                depth: end - first,
                columns: first * LANES..dimensions.min(end * LANES),
                #[cfg(debug_assertions)]
                ledger: Ledger::default(),
            }
        };
        let mut bands = Vec::from_iter((0..count).map(band));

        let mut blocks = Vec::from_iter((0..rows.div_ceil(ROWS_TOGETHER)).map(|_| Vec::new()));
        for band in &mut bands {
            let cells = band.cells(0..rows);
            let width = band.depth * LANES;
            for (block, values) in blocks
                .iter_mut()
                .zip(band.values[cells].chunks_mut(ROWS_TOGETHER * width))
            {
                block.push((band.columns.clone(), values.chunks_mut(width)));
            }
        }
        blocks
            .into_par_iter()
            .enumerate()
            .for_each(|(number, mut block)| {
                let mut whole = vec![0.0; dimensions];
                for row in (number * ROWS_TOGETHER..rows).take(ROWS_TOGETHER) {
                    whole.fill(0.0);
                    write_row(row, &mut whole);
                    for (columns, rows) in &mut block {
                        rows.next().expect("a block has all of its rows")[..columns.len()]
                            .copy_from_slice(&whole[columns.clone()]);
                    }
                }
            });
        Self { bands, rows }
    }

    pub fn bands(&self) -> usize {
        self.bands.len()
    }

    pub fn read_row(&self, row: usize, whole: &mut [f32]) {
        for band in &self.bands {
            whole[band.columns.clone()].copy_from_slice(&band.values[band.row(row)]);
        }
    }

    pub fn write_row(&mut self, row: usize, whole: &[f32]) {
        for band in &mut self.bands {
            let cells = band.row(row);
            band.values[cells].copy_from_slice(&whole[band.columns.clone()]);
        }
    }

    /// The bands for one cycle of phases. Each item takes its own by [`SharedBand::in_turn`].
    pub fn share(&mut self) -> Vec<SharedBand<'_>> {
        let bands = self.bands.iter_mut();
        bands.map(|band| band.share(self.rows)).collect()
    }

    /// Rows x dimensions. The bands shrink as it fills, so the table is never held twice.
    pub fn into_rows(mut self, dimensions: usize) -> Vec<f32> {
        let mut all = vec![0.0; self.rows * dimensions];
        ask_for_huge_pages(&mut all);
        let together = self.rows.div_ceil(8).max(ROWS_TOGETHER);
        for (number, block) in all.chunks_mut(together * dimensions).enumerate().rev() {
            let first = number * together;
            let rows = block.par_chunks_mut(dimensions).with_min_len(ROWS_TOGETHER);
            rows.enumerate()
                .for_each(|(row, whole)| self.read_row(first + row, whole));
            for band in &mut self.bands {
                band.values.truncate(band.cells(0..first).end);
                band.values.shrink_to_fit();
            }
        }
        all
    }
}

/// A band that threads take turns to read whole and to write row by row.
#[derive(Clone, Copy)]
pub(super) struct SharedBand<'a> {
    first: *mut Vector,
    rows: usize,
    depth: usize,
    table: PhantomData<&'a mut Table>,
    #[cfg(debug_assertions)]
    ledger: &'a Ledger,
    #[cfg(debug_assertions)]
    turn: Turn,
}

// SAFETY: it reaches its rows only through methods whose callers must rule out races.
unsafe impl Sync for SharedBand<'_> {}

impl SharedBand<'_> {
    /// The band for one item's use. A debug build checks that use against the others in its phase.
    #[inline(always)]
    #[cfg_attr(not(debug_assertions), expect(unused_variables))]
    pub fn in_turn(self, turn: Turn) -> Self {
        Self {
            #[cfg(debug_assertions)]
            turn,
            ..self
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// # Safety
    /// No row may be written while the result is in use.
    pub unsafe fn read(&self) -> &[Vector] {
        #[cfg(debug_assertions)]
        self.ledger.note_read(self.turn);
        // SAFETY: this is the slice that `share` borrowed, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(self.first, self.rows * self.depth) }
    }

    /// `depth` is the band's, from a caller that may know it as a constant.
    ///
    /// # Safety
    /// Nothing else may read or write this row while the result is in use.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn write(&self, row: u32, depth: usize) -> &mut [Vector] {
        assert!((row as usize) < self.rows && depth == self.depth);
        #[cfg(debug_assertions)]
        self.ledger.note_write(row, self.turn);
        // SAFETY: the row lies in the slice that `share` borrowed, and the caller has it to itself.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(row as usize * depth), depth) }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32, depth: usize) {
        (0..depth)
            .for_each(|v| prefetch_to_write(self.first.wrapping_add(row as usize * depth + v)));
    }
}

/// A band that nothing writes. Where `depth` is a constant, the compiler unrolls every loop over a row.
#[derive(Clone, Copy)]
pub(super) struct Frozen<'a, S> {
    pub simd: S,
    pub vectors: &'a [Vector],
    pub depth: usize,
}

impl<'a, S> Frozen<'a, S> {
    #[inline(always)]
    pub fn row(&self, row: u32) -> &'a [Vector] {
        &self.vectors[row as usize * self.depth..(row as usize + 1) * self.depth]
    }

    #[inline(always)]
    pub fn rows<const N: usize>(&self, numbers: &[u32; N]) -> [&'a [Vector]; N] {
        let mut rows = [self.row(numbers[0]); N];
        for j in 1..N {
            rows[j] = self.row(numbers[j]);
        }
        rows
    }

    #[inline(always)]
    pub fn prefetch(&self, rows: &[u32]) {
        for &row in rows {
            (0..self.depth).for_each(|v| prefetch(self.vectors, row as usize * self.depth + v));
        }
    }
}
