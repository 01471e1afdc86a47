//! The hierarchical Dirichlet process (Teh, Jordan, Beal and Blei, 2006), which finds the number of topics.
//!
//! Truncated at K topics it is LDA with alpha_k = alpha pi_k, where pi ~ Dirichlet(1/K), so LDA's Gibbs sampler
//! and its update of the priors serve it. That chain takes thousands of sweeps to lose a duplicate or gain a
//! topic. So a search changes the truncation between short stages: it merges, removes and splits topics, by what
//! they add to the likelihood of held-out tokens. A last stage then samples the whole corpus.
//!
//! The search runs on the host, on a bounded sample, in integers and in `f64` of a fixed order. So a model has
//! the same bytes on every engine. docs/hdp.md describes the method.

mod estimator;
mod family;
mod gains;
mod moves;
mod params;
mod placing;
mod resources;
mod sample;
mod schedule;
mod splitting;
#[cfg(test)]
mod tests;
mod topic;
mod training;

use crate::compute::random::{Stream, mix64};
pub(crate) use family::{Hdp, StoredHdp};
pub use params::HdpParams;

/// What random numbers are for, besides the sweeps.
#[derive(Clone, Copy)]
enum Purpose {
    Sampling,
    Splitting,
    Placing,
}

/// Uniform random numbers from 0 to 1, in a row.
struct Draws {
    stream: Stream,
    used: u32,
}

impl Draws {
    /// Those of one document or topic, after one sweep.
    fn new(seed: u64, purpose: Purpose, sweep: u32, item: usize) -> Self {
        let of_purpose = mix64(mix64(seed).wrapping_sub(1 + purpose as u64));
        Self {
            stream: Stream::new(of_purpose ^ item as u64, sweep),
            used: 0,
        }
    }

    #[inline]
    fn uniform(&mut self) -> f64 {
        const STEP: f64 = 1.0 / (1u64 << 32) as f64;
        self.used = self.used.wrapping_add(1);
        f64::from(self.stream.at(self.used)) * STEP
    }
}
