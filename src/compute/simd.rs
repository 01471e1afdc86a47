//! The instruction set of the `cpu` engine, and the few vector pieces that kernels share.
//!
//! Kernels use vectors of 16 lanes at every level, so their layout and bits never depend on it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, i32x4, i32x8, i32x16, prelude::*, u8x32};
use rayon::prelude::*;

use super::cache::ask_for_huge_pages;
use crate::{Error, Result};

pub(crate) const LANES: usize = 16;

pub(crate) type Vector = [f32; LANES];

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// Lists the instruction sets that this processor has, the widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse2", Some(Level::baseline())),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("neon", Some(best))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [("portable", Some(best))];
        let present = |(name, level)| {
            Some(Self {
                name,
                level: level?,
            })
        };
        levels.into_iter().filter_map(present).collect()
    }

    /// The widest instruction set that this processor has.
    pub fn best() -> Self {
        Self::available()[0]
    }
}

impl FromStr for SimdLevel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let levels = Self::available();
        let names: Vec<&str> = levels.iter().map(|level| level.name).collect();
        let found = levels.into_iter().find(|level| level.name == name);
        found.ok_or_else(|| Error::setting(format!("this processor has {}", names.join(", "))))
    }
}

impl serde::Serialize for SimdLevel {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> serde::Deserialize<'de> for SimdLevel {
    fn deserialize<D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> std::result::Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; LANES]);

/// Zeroed 4-byte values that start on a cache line, so that no vector load straddles two.
#[derive(Clone, Default)]
pub(crate) struct Aligned<T> {
    lines: Vec<CacheLine>,
    element: std::marker::PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    /// The length is rounded up to whole vectors.
    pub fn zeroed(len: usize) -> Self {
        const { assert!(size_of::<T>() == 4) };
        let mut lines = Vec::with_capacity(len.div_ceil(LANES));
        ask_for_huge_pages(lines.spare_capacity_mut());
        // The system clears a page when it is first touched, which one thread would do alone.
        const LINES_TOGETHER: usize = 1 << 15;
        lines.par_extend(
            rayon::iter::repeat_n(CacheLine::zeroed(), len.div_ceil(LANES))
                .with_min_len(LINES_TOGETHER),
        );
        Self {
            lines,
            element: std::marker::PhantomData,
        }
    }

    /// Values that stay keep what they held, and new ones are zero.
    pub fn resize(&mut self, len: usize) {
        self.lines.resize(len.div_ceil(LANES), CacheLine::zeroed());
    }

    /// Like [`resize`](Self::resize), but it never shrinks, so that no value is zeroed twice.
    #[inline(always)]
    pub fn grow(&mut self, len: usize) {
        if self.len() < len {
            self.resize(len);
        }
    }

    #[inline(always)]
    pub fn vectors(&self) -> &[[T; LANES]] {
        bytemuck::must_cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn vectors_mut(&mut self) -> &mut [[T; LANES]] {
        bytemuck::must_cast_slice_mut(&mut self.lines)
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.vectors().as_flattened()
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.vectors_mut().as_flattened_mut()
    }
}

/// Terms that are summed before they join the total, so that rounding grows slowly with the width.
pub(crate) const TERMS_TOGETHER: usize = 128;

/// `N` sums, to which `add` adds the terms of one column.
#[inline(always)]
pub(crate) fn sums<S: Simd, const N: usize>(
    simd: S,
    depth: usize,
    add: impl Fn(usize, &mut [f32x16<S>; N]),
) -> [f32x16<S>; N] {
    let zeros = [f32x16::splat(simd, 0.0); N];
    let mut totals = zeros;
    for start in (0..depth).step_by(TERMS_TOGETHER) {
        let mut parts = zeros;
        for column in start..depth.min(start + TERMS_TOGETHER) {
            add(column, &mut parts);
        }
        for row in 0..N {
            totals[row] += parts[row];
        }
    }
    totals
}

/// Each lane plus all the lanes before it.
#[inline(always)]
pub(crate) fn running_sum<S: Simd>(mut x: i32x16<S>) -> i32x16<S> {
    let zero = i32x16::splat(x.simd, 0);
    x += zero.slide::<15>(x);
    x += zero.slide::<14>(x);
    x += zero.slide::<12>(x);
    x + zero.slide::<8>(x)
}

/// The sums of neighbouring lanes: first those of `a`, then those of `b`.
#[inline(always)]
pub(crate) fn sum_pairs<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    let (even, odd) = a.deinterleave(b);
    even + odd
}

/// Vector `i` of the result holds value `i` of each of eight rows.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: [&[i32; 4]; 8]) -> [i32x8<S>; 4] {
    /// Two values of each half, from `FIRST` on, taken from `a` and `b` in turn. On AVX2 it becomes
    /// one instruction, where `interleave` crosses the halves.
    #[inline(always)]
    fn zip<S: Simd, const FIRST: usize>(a: i32x8<S>, b: i32x8<S>) -> i32x8<S> {
        let twice = std::array::from_fn(|byte| ((FIRST + byte / 8 % 2) * 4 + byte % 4) as u8);
        let twice = u8x32::load_array(a.simd, twice);
        let is_even = i32x8::load_array(a.simd, [0, 1, 0, 1, 0, 1, 0, 1]).simd_eq(0);
        is_even.select(
            a.swizzle_dyn_within_blocks(twice),
            b.swizzle_dyn_within_blocks(twice),
        )
    }

    let mut pairs = [i32x8::splat(simd, 0); 4];
    for row in 0..4 {
        pairs[row] = i32x4::load_array_ref(simd, rows[row])
            .combine(i32x4::load_array_ref(simd, rows[row + 4]));
    }
    let [a, b, c, d] = pairs;
    let [a, b, c, d] = [
        zip::<S, 0>(a, c),
        zip::<S, 0>(b, d),
        zip::<S, 2>(a, c),
        zip::<S, 2>(b, d),
    ];
    [
        zip::<S, 0>(a, b),
        zip::<S, 2>(a, b),
        zip::<S, 0>(c, d),
        zip::<S, 2>(c, d),
    ]
}
