//! Rows rounded to 8-bit integers, and their exact products.
//!
//! x86 multiplies unsigned by signed bytes, so the second matrix's are stored plus 128, and the sums
//! start from what cancels that. AVX-512 adds the products into 32 bits. AVX2 adds them into 16-bit
//! sums that may wrap: there a row is scaled so that the values that meet in one sum are at most 181
//! long, and by Cauchy-Schwarz the finished sum is within 181^2 < 2^15.

use fearless_simd::{Level, f32x16, i32x16, prelude::*};

use super::terms::GROUP;
use crate::compute::simd::{LANES, Vector};

/// Four columns of a row.
pub type Quad = [i8; 4];
/// Sixteen rows of the second matrix, which take turns with a quad each.
pub type Panel = [[u32; LANES]];
/// The products of a group's rows with those of a panel.
pub type Products = [[i32; LANES]; GROUP];

/// Two panels give a group enough sums in flight to hide a multiplication's latency.
pub const PANELS_TOGETHER: usize = 2;
/// The columns whose products stay in 16 bits on AVX2. The first two of each quad go into one sum,
/// and the last two into another.
const RUN: usize = 128;
const QUADS_IN_RUN: usize = RUN / 4;
const SHIFT: u8 = 128;
/// Squares that underflow are negligible at any larger scale.
const MIN_SCALE: f32 = 1e-15;

/// How large one matrix's bytes may be, for their products to be exact.
#[derive(Clone, Copy)]
pub struct Limits {
    magnitude: f32,
    /// The length, before rounding, of the values that meet in one 16-bit sum.
    length: f32,
}

impl Limits {
    /// For the first matrix and the second. There are none where bytes are no faster than floats.
    pub fn at(level: Level) -> Option<[Self; 2]> {
        let (magnitudes, length): ([f32; 2], f32) = match level {
            #[cfg(target_arch = "x86_64")]
            level if level.as_avx512().is_some() => Some(([127.0; 2], f32::INFINITY)),
            // 2 x 64 x 255 does not saturate 16 bits, and rounding 64 values adds at most 4 to their length.
            #[cfg(target_arch = "x86_64")]
            level if level.as_avx2().is_some() => Some(([64.0, 127.0], 176.5)),
            _ => None,
        }?;
        Some(magnitudes.map(|magnitude| Self { magnitude, length }))
    }
}

/// How a row stands to its bytes q: it is `scale` x (q + r).
pub struct Rounding {
    pub scale: f32,
    /// At least the length of q, and of q + r.
    pub length: f32,
    /// The length of r.
    pub residual: f32,
}

/// Rounds a row to the largest integers that the limits allow.
#[inline(always)]
pub fn round<S: Simd>(
    simd: S,
    row: &[Vector],
    limits: Limits,
    bytes: &mut [[i8; LANES]],
) -> Rounding {
    let zeros = f32x16::splat(simd, 0.0);
    let mut magnitudes = zeros;
    let mut longest = 0f32;
    for run in row.chunks(RUN / LANES) {
        let mut squares = zeros;
        for values in run {
            let values = f32x16::load_array_ref(simd, values);
            magnitudes = magnitudes.max(values.abs());
            squares = values.mul_add(values, squares);
        }
        let mut sums = [0.0; 2];
        for (lane, square) in squares.as_slice().iter().enumerate() {
            sums[lane / 2 % 2] += square;
        }
        longest = longest.max(sums[0]).max(sums[1]);
    }
    let scale = (longest.sqrt() / limits.length)
        .max(magnitudes.reduce_max() / limits.magnitude)
        .max(MIN_SCALE);
    let inverse = scale.recip();
    let mut squares = zeros;
    let mut residuals = zeros;
    for (values, bytes) in row.iter().zip(bytes) {
        let scaled = f32x16::load_array_ref(simd, values) * inverse;
        let rounded = scaled.round_ties_even();
        squares = scaled.mul_add(scaled, squares);
        residuals = (scaled - rounded).mul_add(scaled - rounded, residuals);
        let integers: i32x16<S> = rounded.to_int();
        *bytes = std::array::from_fn(|lane| integers[lane] as i8);
    }
    let residual = residuals.reduce_sum().sqrt();
    Rounding {
        scale,
        length: squares.reduce_sum().sqrt() + residual,
        residual,
    }
}

/// Puts a row of the second matrix into a lane of a panel.
pub fn put_in_panel(row: &[Quad], lane: usize, panel: &mut Panel) {
    for (quads, &quad) in panel.iter_mut().zip(row) {
        quads[lane] = bytemuck::must_cast::<_, u32>(quad) ^ u32::from_ne_bytes([SHIFT; 4]);
    }
}

/// Rows of the first matrix, which take turns with a quad each.
pub struct ByteGroup {
    quads: Vec<[Quad; GROUP]>,
    /// What each row's sum starts from, which cancels the shift.
    starts: [i32; GROUP],
    /// The same for each row's two 16-bit sums in each run.
    run_starts: Vec<[[i16; 2]; GROUP]>,
}

impl ByteGroup {
    pub fn zeroed(quads: usize) -> Self {
        Self {
            quads: vec![[[0; 4]; GROUP]; quads],
            starts: [0; GROUP],
            run_starts: vec![[[0; 2]; GROUP]; quads.div_ceil(QUADS_IN_RUN)],
        }
    }

    pub fn put(&mut self, row: &[Quad], place: usize) {
        for (at, (quads, quad)) in self.quads.iter_mut().zip(row).enumerate() {
            quads[place] = *quad;
            for (column, &byte) in quad.iter().enumerate() {
                let excess = i16::from(SHIFT) * i16::from(byte);
                let start = &mut self.run_starts[at / QUADS_IN_RUN][place][column / 2];
                *start = start.wrapping_sub(excess);
                self.starts[place] -= i32::from(excess);
            }
        }
    }

    /// The rows must be within the level's [`Limits`].
    #[inline(always)]
    pub fn products(
        &self,
        level: Level,
        panels: [&Panel; PANELS_TOGETHER],
    ) -> [Products; PANELS_TOGETHER] {
        match level {
            #[cfg(target_arch = "x86_64")]
            level if let Some(avx512) = level.as_avx512() => x86::by_vnni(avx512, self, panels),
            #[cfg(target_arch = "x86_64")]
            level if let Some(avx2) = level.as_avx2() => {
                let [first, second] = panels;
                [
                    x86::by_avx2(avx2, self, first),
                    x86::by_avx2(avx2, self, second),
                ]
            }
            _ => panels.map(|panel| self.plain_products(panel)),
        }
    }

    /// The twin of the x86 kernels.
    fn plain_products(&self, panel: &Panel) -> Products {
        let mut totals = self.starts.map(|start| [start; LANES]);
        for (left, right) in self.quads.iter().zip(panel) {
            for (totals, ours) in totals.iter_mut().zip(left) {
                for (total, theirs) in totals.iter_mut().zip(right) {
                    let pairs = ours.iter().zip(theirs.to_ne_bytes());
                    *total += pairs
                        .map(|(&x, y)| i32::from(x) * i32::from(y))
                        .sum::<i32>();
                }
            }
        }
        totals
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::must_cast;
    use fearless_simd::{i32x16, prelude::*, u32x16};

    use super::{ByteGroup, GROUP, LANES, PANELS_TOGETHER, Panel, Products, QUADS_IN_RUN};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn by_vnni(
            avx512: Avx512,
            group: &ByteGroup,
            panels: [&Panel; PANELS_TOGETHER],
        ) -> [Products; PANELS_TOGETHER] {
            let mut starts = [_mm512_setzero_si512(); GROUP];
            for (start, &value) in starts.iter_mut().zip(&group.starts) {
                *start = _mm512_set1_epi32(value);
            }
            let mut sums = [starts; PANELS_TOGETHER];
            for ((left, first), second) in group.quads.iter().zip(panels[0]).zip(panels[1]) {
                let first = u32x16::load_array_ref(avx512, first).into();
                let second = u32x16::load_array_ref(avx512, second).into();
                for row in 0..GROUP {
                    let quad = _mm512_set1_epi32(must_cast(left[row]));
                    sums[0][row] = _mm512_dpbusd_epi32(sums[0][row], first, quad);
                    sums[1][row] = _mm512_dpbusd_epi32(sums[1][row], second, quad);
                }
            }
            let mut all = [[[0; LANES]; GROUP]; PANELS_TOGETHER];
            for (products, &sum) in all.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                i32x16::simd_from(avx512, sum).store_array(products);
            }
            all
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn by_avx2(_avx2: Avx2, group: &ByteGroup, panel: &Panel) -> Products {
            let mut totals = [[_mm256_setzero_si256(); 2]; GROUP];
            let runs = group
                .quads
                .chunks(QUADS_IN_RUN)
                .zip(panel.chunks(QUADS_IN_RUN));
            for ((left, right), starts) in runs.zip(&group.run_starts) {
                let mut sums = totals;
                for row in 0..GROUP {
                    sums[row] = [_mm256_set1_epi32(must_cast(starts[row])); 2];
                }
                for (left, &right) in left.iter().zip(right) {
                    let halves: [__m256i; 2] = must_cast(right);
                    for row in 0..GROUP {
                        let quad = _mm256_set1_epi32(must_cast(left[row]));
                        for (sum, half) in sums[row].iter_mut().zip(halves) {
                            *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(half, quad));
                        }
                    }
                }
                let pairs = totals
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(sums.as_flattened());
                for (total, &sum) in pairs {
                    *total = _mm256_add_epi32(*total, _mm256_madd_epi16(sum, _mm256_set1_epi16(1)));
                }
            }
            must_cast(totals)
        }
    );
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::compute::SimdLevel;
    use crate::compute::dispatch;

    /// Rows whose values all have one size make the largest sums, and lone values the largest bytes.
    #[test]
    fn products_are_exact_at_every_level_even_for_the_largest_sums() {
        const VECTORS: usize = 19;
        let value = |row: usize, column: usize| match row % 6 {
            0 => 1.0,
            1 => -1.0,
            2 => f32::from(column < 2),
            3 => -f32::from(column < 4),
            4 => f32::from(column % 4 < 2),
            _ => ((row * 31 + column * column) % 17) as f32 - 8.0,
        };
        for simd in SimdLevel::available() {
            let Some([ours, theirs]) = Limits::at(simd.level) else {
                continue;
            };
            let rounded = |row: usize, limits: Limits| {
                let values: [Vector; VECTORS] = std::array::from_fn(|at| {
                    std::array::from_fn(|lane| value(row, at * LANES + lane))
                });
                let mut bytes = [[0; LANES]; VECTORS];
                dispatch!(simd.level, simd => round(simd, &values, limits, &mut bytes));
                bytes.as_flattened().to_vec()
            };
            let left = Vec::from_iter((0..GROUP).map(|row| rounded(row, ours)));
            let right = Vec::from_iter((0..2 * LANES).map(|row| rounded(row, theirs)));
            let mut group = ByteGroup::zeroed(4 * VECTORS);
            let mut panels = [[[0; LANES]; 4 * VECTORS]; PANELS_TOGETHER];
            for (place, row) in left.iter().enumerate() {
                group.put(row.as_chunks().0, place);
            }
            for (at, row) in right.iter().enumerate() {
                put_in_panel(row.as_chunks().0, at % LANES, &mut panels[at / LANES]);
            }
            let found = group.products(simd.level, [&panels[0], &panels[1]]);
            assert_eq!(found[1], group.plain_products(&panels[1]), "{simd}");
            for (place, x) in left.iter().enumerate() {
                for (at, y) in right.iter().enumerate() {
                    let terms = x.iter().zip(y).map(|(&x, &y)| i32::from(x) * i32::from(y));
                    let product = found[at / LANES][place][at % LANES];
                    assert_eq!(product, terms.sum::<i32>(), "{simd}");
                }
            }
        }
    }
}
