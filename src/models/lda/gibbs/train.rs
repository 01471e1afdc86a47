//! The training loop, which is the same for every engine: sweeps, priors, stopping and progress.

use std::time::{Duration, Instant};

use super::statistics::Statistics;
use super::{Chain, Sampler};
use crate::compute::Engine;
use crate::corpus::{Bags, Corpus, Vocabulary};
use crate::models::lda::LdaParams;
use crate::models::topic::{Family, Method, TopicModel, Training, merge_spares, with_spares};
use crate::{Event, Observer, Result, Silent};

const MOST_SWEEPS: u32 = 1000;
/// A small corpus's likelihood is too noisy to stop by, and its sweeps cost next to nothing.
const LEAST_DRAWS: u64 = 200_000_000;
/// Sweeps between updates of the priors and checks of the likelihood.
const CHECK_INTERVAL: u32 = 10;
/// Priors that are fitted to topics which are still random would hold them there.
const SWEEPS_BEFORE_LEARNING: u32 = 50;
/// A run that is at least this long has spare topics for this many sweeps, or for its first half.
const SWEEPS_WITH_SPARES: u32 = 100;
/// How often a run that needs no likelihood measures it all the same, for the observer.
const DISPLAY_INTERVAL: Duration = Duration::from_secs(2);

impl LdaParams {
    pub(in crate::models::lda) fn fit_gibbs(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let mut training = Training::begin(Some(Method::Gibbs), self.seed, &known)?;
        let (bags, tokens) = (Bags::new(&known, vocabulary.len()), training.tokens);
        let mut priors = self.starting_priors(training.filled_documents())?;
        let (topics, planned) = (priors.alpha.len(), self.iterations.unwrap_or(MOST_SWEEPS));
        let report = |sweep: u32, likelihood: Option<f64>| {
            observer.report(Event::Step {
                unit: "sweep",
                done: sweep.into(),
                planned: planned.into(),
                tokens: tokens * u64::from(sweep),
                objective: likelihood.map(|value| ("likelihood", value)),
            })
        };
        let mut chain = Chain::new(&bags, topics, self.seed)?;
        let repays_gpu = repays_gpu(&chain, planned);
        let (mut sweep, mut start_observer) = (0, observer);
        if with_spares(topics) > topics && planned >= SWEEPS_WITH_SPARES {
            let wide = Chain::new(&bags, with_spares(topics), self.seed)?;
            let mut sampler = engine.start(&&wide, repays_gpu, observer)?;
            let mut priors = priors.clone();
            priors.alpha.resize(wide.topics, priors.alpha[0]);
            while sweep < SWEEPS_WITH_SPARES.min(planned / 2) {
                sweep += 1;
                sampler.sweep(wide.stream(sweep), &priors)?;
                report(sweep, None)?;
            }
            chain.start = Some(merged_assignments(&wide, sampler, topics)?);
            start_observer = &Silent;
        }
        let mut sampler = engine.start(&&chain, repays_gpu, start_observer)?;

        let needs_checks = self.learn_priors || self.iterations.is_none();
        let mut history = Vec::new();
        let (mut latest, mut measured_at) = (None, Instant::now());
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
                    self.iterations.is_none() && tokens * u64::from(sweep) >= LEAST_DRAWS;
                if sweep == planned || (may_stop && has_levelled_off(&history)) {
                    result = Some(statistics.word_topics);
                }
            }
            report(sweep, latest)?;
            if let Some(counts) = result {
                break counts;
            }
        };

        (training.iterations, training.curve) = (sweep, history);
        training.learned_priors = self.learn_priors;
        let family = Family::Lda(priors);
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            family,
            counts.widened(),
            training,
        ))
    }
}

/// The sampler's assignments, with its topics merged until `topics` are left.
fn merged_assignments(
    chain: &Chain,
    sampler: Box<dyn Sampler + '_>,
    topics: usize,
) -> Result<Vec<u16>> {
    let (counts, mut assignments) = (sampler.word_topics()?, sampler.assignments()?);
    let of_word = |word, row: &mut [f64]| counts.row(word).for_each(|(k, n)| row[k] = n.into());
    let of_document = |document, row: &mut [f64]| {
        let topics = assignments[chain.bags.span(document)].iter();
        topics.for_each(|&topic| row[usize::from(topic)] += 1.0);
    };
    let numbers = merge_spares(
        (chain.topics, topics),
        (counts.word_count(), of_word),
        (chain.bags.document_count(), of_document),
    );
    assignments
        .iter_mut()
        .for_each(|topic| *topic = numbers[usize::from(*topic)] as u16);
    Ok(assignments)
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
