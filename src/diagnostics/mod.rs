//! Checking and timing the engines on the user's own machine.
//!
//! The tasks [`Selftest`](crate::tasks::Selftest) and [`Bench`](crate::tasks::Bench) do the work.
//! The types here are what they find.

mod bench;
mod cluster_checks;
mod em_steps;
mod pair_checks;
pub(crate) mod planted;
mod product_checks;
mod selftest;
#[cfg(test)]
mod shader_tests;
mod timing;
mod vector_checks;

pub(crate) use bench::{bench_em, bench_gibbs, bench_transform, bench_vectors};
pub(crate) use cluster_checks::bench_kmeans;
pub(crate) use pair_checks::bench_pairs;
pub(crate) use planted::Planted;
pub(crate) use product_checks::bench_products;
pub use selftest::Check;
pub(crate) use selftest::selftest;
pub use timing::{Span, Timing, Unit};
