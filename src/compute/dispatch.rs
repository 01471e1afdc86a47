//! Compiling a kernel once for each instruction set that [`SimdLevel`](super::SimdLevel) lists.
//!
//! `fearless_simd::dispatch!` also compiles for SSE4.2. A vector of 16 lanes takes four registers
//! there, so those copies would be a tenth of all the code, for processors from before 2013.

/// Runs `$work` with `$simd` as the token of `$level`.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $work:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $work)
    }};
    ($level:expr, $simd:pat => $work:expr) => {
        match $level {
            fearless_simd::Level::Avx512(token) => dispatch!(@with token, $simd => $work),
            fearless_simd::Level::Avx2(token) => dispatch!(@with token, $simd => $work),
            level => {
                let token = level.as_sse2().expect("every x86-64 processor has SSE2");
                dispatch!(@with token, $simd => $work)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;
