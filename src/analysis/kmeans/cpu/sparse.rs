//! Sparse points. The centres are cut into bands, and a band has a row of values for each column
//! that any of its centres has. So each of a point's terms is one multiply-add for 16 centres.
//!
//! A squared distance is |x|^2 + |c|^2 - 2 x.c. Where that cancels, it is worked out again in double precision.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::geometry::{Geometry, Transfer};
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector, sums};
use crate::compute::{Accumulator, SimdLevel};
use crate::linalg::{sum_of_squares, widened};
use crate::similarity::{SparseRows, Weight};

/// The panels of a band, which share the work of finding a column's row.
const BAND_PANELS: usize = 4;
/// A square under this part of the two squared lengths has lost too many of its bits.
const MIN_UNCANCELLED: f32 = 0.125;

pub(super) struct Sparse<'a> {
    simd: SimdLevel,
    rows: Cow<'a, SparseRows>,
    /// Each point's squared length.
    lengths: Vec<f32>,
    bands: Vec<Band>,
}

#[derive(Default)]
struct Band {
    /// Each column's row in `values`. Row 0 has zeros, for the columns that no centre has.
    places: Vec<u32>,
    /// The columns of the other rows.
    columns: Vec<u32>,
    /// Rows x panels x lanes.
    values: Aligned<f32>,
    /// Each lane's squared length.
    lengths: Vec<f64>,
}

impl<'a> Sparse<'a> {
    /// Every value is multiplied by `scale`.
    pub fn new(rows: &'a SparseRows, scale: f64, simd: SimdLevel) -> Self {
        let rows = match scale == 1.0 && rows.width() <= rows.weights().len() {
            true => Cow::Borrowed(rows),
            false => Cow::Owned(compacted(rows, scale)),
        };
        let length = |row| sum_of_squares(widened(rows.row(row))) as f32;
        Self {
            simd,
            lengths: (0..rows.len()).into_par_iter().map(length).collect(),
            rows,
            bands: Vec::new(),
        }
    }

    /// Writes the first `PANELS` of each point's `stride` vectors.
    #[inline(always)]
    fn measure_band<S: Simd, const PANELS: usize>(
        &self,
        simd: S,
        band: &Band,
        points: &[u32],
        squares: &mut [Vector],
        stride: usize,
    ) {
        let table = band.values.vectors().as_chunks::<PANELS>().0;
        let lengths: [Vector; PANELS] = std::array::from_fn(|panel| {
            std::array::from_fn(|lane| band.lengths[panel * LANES + lane] as f32)
        });
        for (&point, squares) in points.iter().zip(squares.chunks_mut(stride)) {
            let row = self.rows.row(point as usize);
            let products: [_; PANELS] = sums(
                simd,
                row.len(),
                #[inline(always)]
                |at, sums| {
                    let Weight { column, value } = row[at];
                    let panels = &table[band.places[column as usize] as usize];
                    for (sum, centres) in sums.iter_mut().zip(panels) {
                        *sum = f32x16::load_array_ref(simd, centres).mul_add(value, *sum);
                    }
                },
            );
            for panel in 0..PANELS {
                let both =
                    f32x16::load_array_ref(simd, &lengths[panel]) + self.lengths[point as usize];
                let square = both - products[panel] * 2.0;
                square.store_slice(&mut squares[panel]);
                let mut cancelled = square.simd_lt(both * MIN_UNCANCELLED).to_bitmask();
                while cancelled != 0 {
                    let lane = cancelled.trailing_zeros() as usize;
                    squares[panel][lane] = band.exact_square(row, panel * LANES + lane);
                    cancelled &= cancelled - 1;
                }
            }
        }
    }
}

impl Band {
    fn set_centres(&mut self, centres: &[&[Weight]], width: usize) {
        let lanes = centres.len().next_multiple_of(LANES);
        let length = |centre: &&[Weight]| sum_of_squares(widened(centre));
        self.lengths = centres.iter().map(length).collect();
        self.lengths.resize(lanes, f64::INFINITY);

        self.places.resize(width, 0);
        for column in self.columns.drain(..) {
            self.places[column as usize] = 0;
        }
        self.values.resize(0);
        self.values.resize(lanes);
        for (lane, centre) in centres.iter().enumerate() {
            for weight in *centre {
                let place = &mut self.places[weight.column as usize];
                if *place == 0 {
                    self.columns.push(weight.column);
                    *place = self.columns.len() as u32;
                    self.values.resize((self.columns.len() + 1) * lanes);
                }
                self.values[*place as usize * lanes + lane] = weight.value;
            }
        }
    }

    fn exact_square(&self, row: &[Weight], lane: usize) -> f32 {
        let term = |(column, x): (u32, f64)| {
            let place = self.places[column as usize] as usize;
            x * (x - 2.0 * f64::from(self.values[place * self.lengths.len() + lane]))
        };
        (self.lengths[lane] + widened(row).map(term).sum::<f64>()).max(0.0) as f32
    }
}

/// A scaled copy without the columns that no row has, since each column costs memory in every band.
fn compacted(rows: &SparseRows, scale: f64) -> SparseRows {
    let mut used = Vec::from_iter(rows.weights().iter().map(|weight| weight.column));
    used.sort_unstable();
    used.dedup();
    let renumber = |(column, x): (u32, f64)| {
        let place = used.partition_point(|&other| other < column);
        (place as u32, (x * scale) as f32)
    };
    let row = |(): &mut (), row| widened(rows.row(row)).map(renumber).collect();
    SparseRows::build(0..rows.len(), used.len(), || (), row)
}

impl Geometry for Sparse<'_> {
    fn width(&self) -> usize {
        self.rows.width()
    }

    fn point(&self, point: usize) -> Vec<Weight> {
        self.rows.row(point).to_vec()
    }

    fn add_points(&self, transfers: &[Transfer], sums: &mut Accumulator) {
        for transfer in transfers {
            for (column, x) in widened(self.rows.row(transfer.point as usize)) {
                sums.add(column, f64::from(transfer.sign) * x);
            }
        }
    }

    fn group_panels(&self, _panels: usize) -> usize {
        BAND_PANELS
    }

    fn table_bytes(&self, panels: usize) -> u64 {
        // A point is in one cluster, so a column has a row in at most as many bands as it has points.
        let bands = panels.div_ceil(BAND_PANELS);
        let mut holders = vec![0u32; self.width()];
        for weight in self.rows.weights() {
            holders[weight.column as usize] += 1;
        }
        let rows: usize = holders.iter().map(|&count| bands.min(count as usize)).sum();
        let row_bytes = panels.min(BAND_PANELS) * size_of::<Vector>() + size_of::<u32>();
        (rows * row_bytes + bands * self.width() * size_of::<u32>()) as u64
    }

    fn set_centres(&mut self, centres: &[&[Weight]]) {
        let width = self.width();
        let parts = centres.par_chunks(BAND_PANELS * LANES);
        self.bands.resize_with(parts.len(), Band::default);
        (&mut self.bands, parts)
            .into_par_iter()
            .for_each(|(band, centres)| band.set_centres(centres, width));
    }

    fn measure(&self, points: &[u32], panels: Range<usize>, squares: &mut [Vector]) {
        let stride = panels.len();
        for first in panels.clone().step_by(BAND_PANELS) {
            let band = &self.bands[first / BAND_PANELS];
            let squares = &mut squares[first - panels.start..];
            dispatch!(self.simd.level, simd => match band.lengths.len() / LANES {
                1 => self.measure_band::<_, 1>(simd, band, points, squares, stride),
                2 => self.measure_band::<_, 2>(simd, band, points, squares, stride),
                3 => self.measure_band::<_, 3>(simd, band, points, squares, stride),
                _ => self.measure_band::<_, BAND_PANELS>(simd, band, points, squares, stride),
            });
        }
    }
}
