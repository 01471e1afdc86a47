//! Checking and timing the engines on the user's own machine.

mod bench;
mod em_steps;
mod pair_checks;
mod planted;
mod product_checks;
mod selftest;
#[cfg(test)]
mod shader_tests;
mod timing;
mod vector_checks;

pub use bench::{bench_em, bench_gibbs, bench_transform, bench_vectors};
pub use pair_checks::bench_pairs;
pub use planted::Planted;
pub use product_checks::bench_products;
pub use selftest::{Check, selftest};
pub use timing::{Span, Timing, Unit};
