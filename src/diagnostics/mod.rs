//! Checking and timing the engines on the user's own machine.

mod bench;
mod em_steps;
mod planted;
mod selftest;
#[cfg(test)]
mod shader_tests;

pub use bench::{Timing, bench};
pub use planted::Planted;
pub use selftest::{Check, selftest};
