//! Dense points. They are read where they lie, a tile of six at a time against a panel of centres.
//! Differences are squared, so nothing cancels however far the points are from the origin.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::geometry::{Geometry, Transfer};
use crate::Result;
use crate::compute::cache::Lines;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector, sums};
use crate::compute::{Accumulator, SimdLevel};
use crate::similarity::{Rows, Weight};
use crate::store::{FEWER_DOCUMENTS, require_table};

/// Enough sums in flight to hide a multiply-add's latency, and few enough for AVX2's registers.
pub(super) const TILE: usize = 6;
/// How many points ahead the rows of a cluster's new points are fetched.
const POINTS_AHEAD: usize = 4;

pub(super) struct Dense<'a> {
    simd: SimdLevel,
    width: usize,
    values: Cow<'a, [f32]>,
    /// Panels x columns x lanes.
    table: Aligned<f32>,
}

impl<'a> Dense<'a> {
    /// Every value is multiplied by `scale`.
    pub fn new(rows: &'a Rows, scale: f64, simd: SimdLevel) -> Result<Self> {
        let width = rows.width();
        let values = match rows.as_dense().and_then(|values| values.as_slice()) {
            Some(values) if scale == 1.0 => Cow::Borrowed(values),
            _ => {
                require_table::<f32>(rows.len(), width, FEWER_DOCUMENTS)?;
                let mut values = vec![0.0; rows.len() * width];
                let copies = values.par_chunks_mut(width).enumerate();
                copies.for_each(|(row, copy)| {
                    rows.visit(row, |column, x| copy[column as usize] = (x * scale) as f32);
                });
                Cow::Owned(values)
            }
        };
        Ok(Self {
            simd,
            width,
            values,
            table: Aligned::default(),
        })
    }

    #[inline(always)]
    fn row(&self, point: u32) -> &[f32] {
        &self.values[point as usize * self.width..][..self.width]
    }

    #[inline(always)]
    fn measure_tiles<S: Simd>(
        &self,
        simd: S,
        points: &[u32],
        panels: Range<usize>,
        squares: &mut [Vector],
    ) {
        let width = self.width;
        for first in (0..points.len()).step_by(TILE) {
            let len = TILE.min(points.len() - first);
            // Past the end the last point stands in, and its distances are dropped.
            let mut rows = [self.row(points[first + len - 1]); TILE];
            for (row, &point) in rows.iter_mut().zip(&points[first..]) {
                *row = self.row(point);
            }
            for &point in points[first + len..].iter().take(TILE) {
                Lines::of(self.row(point)).prefetch();
            }
            for (at, panel) in panels.clone().enumerate() {
                let panel = &self.table.vectors()[panel * width..][..width];
                let found = squared_distances(simd, rows, panel);
                for (point, found) in (first..first + len).zip(found) {
                    found.store_slice(&mut squares[point * panels.len() + at]);
                }
            }
        }
    }
}

#[inline(always)]
fn squared_distances<S: Simd>(
    simd: S,
    mut rows: [&[f32]; TILE],
    panel: &[Vector],
) -> [f32x16<S>; TILE] {
    for row in &mut rows {
        *row = &row[..panel.len()];
    }
    sums(
        simd,
        panel.len(),
        #[inline(always)]
        |column, sums| {
            let centres = f32x16::load_array_ref(simd, &panel[column]);
            for (sum, row) in sums.iter_mut().zip(rows) {
                let difference = centres - row[column];
                *sum = difference.mul_add(difference, *sum);
            }
        },
    )
}

impl Geometry for Dense<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn point(&self, point: usize) -> Vec<Weight> {
        let entries = (0..).zip(self.row(point as u32));
        Vec::from_iter(entries.map(|(column, &value)| Weight { column, value }))
    }

    fn add_points(&self, transfers: &[Transfer], sums: &mut Accumulator) {
        let mut change = vec![0.0; self.width];
        for (at, transfer) in transfers.iter().enumerate() {
            if let Some(ahead) = transfers.get(at + POINTS_AHEAD) {
                Lines::of(self.row(ahead.point)).prefetch();
            }
            for (sum, x) in change.iter_mut().zip(self.row(transfer.point)) {
                *sum += f64::from(transfer.sign * x);
            }
        }
        (0..)
            .zip(change)
            .for_each(|(column, x)| sums.add(column, x));
    }

    /// A point's bounds then take no more memory than its values.
    fn group_panels(&self, panels: usize) -> usize {
        panels.div_ceil(self.width)
    }

    fn table_bytes(&self, panels: usize) -> u64 {
        (panels * self.width * size_of::<Vector>()) as u64
    }

    fn set_centres(&mut self, centres: &[&[Weight]]) {
        let width = self.width;
        self.table
            .resize(centres.len().next_multiple_of(LANES) * width);
        let panels = self.table.vectors_mut().chunks_mut(width);
        for (panel, centres) in panels.zip(centres.chunks(LANES)) {
            let mut blank = [f32::INFINITY; LANES];
            blank[..centres.len()].fill(0.0);
            panel.fill(blank);
            for (lane, centre) in centres.iter().enumerate() {
                for weight in *centre {
                    panel[weight.column as usize][lane] = weight.value;
                }
            }
        }
    }

    fn measure(&self, points: &[u32], panels: Range<usize>, squares: &mut [Vector]) {
        dispatch!(self.simd.level, simd => self.measure_tiles(simd, points, panels, squares));
    }
}
