//! Checking and timing the engines on the user's own machine.

mod bench;
mod em_steps;
mod planted;
mod selftest;
#[cfg(test)]
mod shader_tests;
mod vector_checks;

pub use bench::{Timing, bench, bench_vectors};
pub use planted::Planted;
pub use selftest::{Check, selftest};
