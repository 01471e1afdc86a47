//! The instruction set of the `cpu` engine, and the few vector pieces that kernels share.
//!
//! Kernels use vectors of 16 lanes at every level, so their layout and bits never depend on it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, i32x16, prelude::*};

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
    /// The widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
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
        found.ok_or_else(|| Error::Setting(format!("this processor has {}", names.join(", "))))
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
        Self {
            lines: vec![CacheLine::zeroed(); len.div_ceil(LANES)],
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

/// Vector `i` of the result holds lane `i` of every row.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: &[[i32; LANES]; LANES]) -> [i32x16<S>; LANES] {
    #[inline(always)]
    fn shuffle<S: Simd>(vectors: [i32x16<S>; LANES]) -> [i32x16<S>; LANES] {
        let mut shuffled = vectors;
        for i in 0..LANES / 2 {
            (shuffled[2 * i], shuffled[2 * i + 1]) = vectors[i].interleave(vectors[i + LANES / 2]);
        }
        shuffled
    }

    let mut vectors = [i32x16::splat(simd, 0); LANES];
    for (vector, row) in vectors.iter_mut().zip(rows) {
        *vector = i32x16::load_array_ref(simd, row);
    }
    shuffle(shuffle(shuffle(shuffle(vectors))))
}

/// Asks for `values[index]` to be cached. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    prefetch_address(values.as_ptr().wrapping_add(index));
}

#[inline(always)]
pub(crate) fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch accesses nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch accesses nothing and cannot fault, and every AArch64 processor has it.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
