//! A short run on part of the corpus, by which `auto` times the engines.

use std::time::Instant;

use super::Chain;
use crate::compute::Trial;
use crate::models::topic::Priors;
use crate::{Engine, Silent};

/// A run of fewer draws for each thread ends in seconds, and does not repay opening a GPU.
const MIN_DRAWS_PER_THREAD: u64 = 200_000_000;
/// Of a full trial with 100 topics.
const TRIAL_DRAWS: f64 = (1 << 25) as f64;

impl Chain<'_> {
    pub(super) fn timing_trial(&self) -> Option<Trial<'_>> {
        let threads = rayon::current_num_threads();
        let tokens = self.bags.words.len();
        if tokens as u64 * u64::from(self.planned_sweeps) < MIN_DRAWS_PER_THREAD * threads as u64 {
            return None;
        }
        // A distributed run's tokens pass through the host in every sweep, which a trial would not show.
        if !self.communicator.is_alone() {
            return None;
        }
        let rate = move |engine: &Engine, part: f64| {
            let draws =
                (part * TRIAL_DRAWS * (100.0 / self.topics as f64).sqrt().min(1.0)) as usize;
            let bags = self.bags.evenly_spaced(draws / 2)?;
            let chain = &Chain::new(&bags, self.topics, self.seed)?;
            let priors = Priors {
                alpha: vec![5.0 / self.topics as f64; self.topics],
                beta: 0.01,
            };
            let sweeps = draws.div_ceil(bags.words.len()).min(100) as u32;
            let mut sampler = engine.start(&chain, &Silent)?;
            let clock = Instant::now();
            (1..=sweeps).try_for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors))?;
            sampler.finish()?;
            Ok(bags.words.len() as f64 * f64::from(sweeps) / clock.elapsed().as_secs_f64())
        };
        Some(Trial {
            name: format!(
                "Gibbs sampling, up to {} topics and {} tokens, {threads} threads",
                self.topics.next_power_of_two(),
                tokens.next_power_of_two()
            ),
            same_bytes: true,
            rate: Box::new(rate),
        })
    }
}
