//! The training loop, which is the same for every engine: sweeps, priors, stopping and progress.

use std::time::{Duration, Instant};

use super::Chain;
use super::statistics::Statistics;
use crate::compute::Engine;
use crate::corpus::{Bags, Corpus, Vocabulary};
use crate::models::lda::{LdaModel, LdaParams, Method, Training};
use crate::{Error, Event, Observer, Result};

const MOST_SWEEPS: u32 = 1000;
/// A small corpus's likelihood is too noisy to stop by, and its sweeps cost next to nothing.
const LEAST_DRAWS: u64 = 200_000_000;
/// Sweeps between updates of the priors and checks of the likelihood.
const CHECK_INTERVAL: u32 = 10;
/// Priors that are fitted to topics which are still random would hold them there.
const SWEEPS_BEFORE_LEARNING: u32 = 50;
/// How often a run that needs no likelihood measures it all the same, for the observer.
const DISPLAY_INTERVAL: Duration = Duration::from_secs(2);

impl LdaParams {
    /// Trains a model. Its bytes depend on the corpus, the vocabulary and these settings alone.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<LdaModel> {
        self.check()?;
        let bags = Bags::new(corpus, vocabulary, self.min_tokens)?;
        let (documents, tokens) = (bags.filled_spans().count(), bags.words.len());
        if documents == 0 {
            let least = self.min_tokens.max(1);
            let problem =
                format!("no document has {least} words left after filtering; lower --min-tokens");
            return Err(Error::input(corpus.name(), problem));
        }
        let mut priors = self.starting_priors(documents)?;
        let chain = Chain::new(&bags, priors.alpha.len(), self.seed)?;
        let planned = self.iterations.unwrap_or(MOST_SWEEPS);
        let mut sampler = engine.start(&&chain, repays_gpu(&chain, planned), observer)?;

        let needs_checks = self.learn_priors || self.iterations.is_none();
        let mut history = Vec::new();
        let (mut latest, mut measured_at) = (None, Instant::now());
        let mut sweep = 0;
        let counts = loop {
            sweep += 1;
            sampler.sweep(chain.stream(sweep), &priors)?;
            let is_due = sweep % CHECK_INTERVAL == 0;
            let is_check = sweep == planned || (is_due && needs_checks);
            let mut result = None;
            if is_check || (is_due && measured_at.elapsed() > DISPLAY_INTERVAL) {
                let statistics = Statistics::gather(&chain, &*sampler)?;
                if self.learn_priors && sweep >= SWEEPS_BEFORE_LEARNING.min(planned / 2) {
                    statistics.improve(&mut priors);
                }
                let likelihood = statistics.log_likelihood(&priors);
                (latest, measured_at) = (Some(likelihood), Instant::now());
                history.extend(is_check.then_some((sweep, likelihood)));
                let may_stop =
                    self.iterations.is_none() && tokens as u64 * u64::from(sweep) >= LEAST_DRAWS;
                if sweep == planned || (may_stop && has_levelled_off(&history)) {
                    result = Some(statistics.word_topics);
                }
            }
            observer.report(Event::Sweep {
                done: sweep,
                planned,
                tokens,
                log_likelihood: latest,
            })?;
            if let Some(counts) = result {
                break counts;
            }
        };

        let training = Training {
            method: Method::Gibbs,
            seed: self.seed,
            iterations: sweep,
            learned_priors: self.learn_priors,
            documents: corpus.document_count() as u64,
            empty_documents: (corpus.document_count() - documents) as u64,
            tokens: tokens as u64,
            log_likelihood: history,
        };
        Ok(LdaModel::new(vocabulary.clone(), priors, counts, training))
    }
}

/// Whether the mean of the last 100 sweeps is hardly above that of the 100 before.
fn has_levelled_off(history: &[(u32, f64)]) -> bool {
    const CHECKS: usize = (100 / CHECK_INTERVAL) as usize;
    const LEAST_GAIN: f64 = 0.003;
    let mean = |checks: &[(u32, f64)]| checks.iter().map(|c| c.1).sum::<f64>() / CHECKS as f64;
    let mut windows = history.rchunks_exact(CHECKS).map(mean);
    match (windows.next(), windows.next(), windows.next()) {
        // The third window keeps the climb from random topics out of the comparison.
        (Some(last), Some(before), Some(_)) => last - before < LEAST_GAIN,
        _ => false,
    }
}

/// A GPU needs thousands of documents at once, and enough work to be worth its start.
fn repays_gpu(chain: &Chain, sweeps: u32) -> bool {
    let draws = chain.bags.words.len() as u64 * u64::from(sweeps);
    let widest = chain.schedule.slices.iter().map(Vec::len).max();
    widest >= Some(1000) && draws >= 200_000_000 * rayon::current_num_threads() as u64
}

#[cfg(test)]
mod tests {
    use super::has_levelled_off;

    #[test]
    fn training_stops_on_a_plateau_but_not_on_a_slow_climb_or_at_the_start() {
        let curve = |checks: u32, gain_per_check: f64| -> Vec<(u32, f64)> {
            let point = |check| (10 * check, -8.0 + gain_per_check * f64::from(check));
            (1..=checks).map(point).collect()
        };
        assert!(has_levelled_off(&curve(30, 0.0002)));
        assert!(!has_levelled_off(&curve(30, 0.0004)));
        assert!(!has_levelled_off(&curve(29, 0.0)));
    }
}
