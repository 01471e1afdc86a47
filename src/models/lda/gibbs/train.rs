//! The steps of training, which are the same for every engine: sweeps, priors and stopping.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::statistics::Statistics;
use super::{Chain, Sampler, WordTopics};
use crate::corpus::{Bags, Corpus, Vocabulary};
use crate::models::lda::Lda;
use crate::models::lda::LdaParams;
use crate::models::topic::{
    Priors, Sample, SeedCounts, TopicModel, Training, merge_spares, with_spares,
};
use crate::store::{ContainerWriter, Spill};
use crate::train::{Checkpointer, Run, Saved, Step, Steps, run_steps};
use crate::{Event, NoticeKind, Result};

pub(super) const MAX_SWEEPS: u32 = 1000;
/// The three windows of [`has_levelled_off`].
pub(super) const MIN_SWEEPS: u32 = 300;
/// A small corpus's likelihood is too noisy to stop by, and its sweeps cost next to nothing.
pub(super) const MIN_DRAWS: u64 = 200_000_000;
/// Sweeps between updates of the priors and checks of the likelihood.
const CHECK_INTERVAL: u32 = 10;
/// Priors that are fitted to topics which are still random would hold them there.
const SWEEPS_BEFORE_LEARNING: u32 = 50;
/// A run that is at least this long has spare topics for this many sweeps, or for its first half.
const SWEEPS_WITH_SPARES: u32 = 100;
/// How often a run that needs no likelihood measures it all the same, for the observer.
const DISPLAY_INTERVAL: Duration = Duration::from_secs(2);

/// With the assignments, all that a checkpoint needs.
#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    sweep: u32,
    /// Of the assignments, which have spare ones at first.
    topics: usize,
    priors: Priors,
    history: Vec<(u32, f64)>,
}

/// What the stages of a run share. The first may have spare topics.
struct Stages<'a> {
    params: &'a LdaParams,
    run: &'a Run<'a>,
    checkpointer: Checkpointer<'a>,
    bags: &'a Bags,
    seed_counts: SeedCounts,
    planned: u32,
    progress: Progress,
    /// The engine that the last stage ran on.
    engine_name: Option<String>,
}

/// The sweeps of one stage.
struct Sweeps<'a> {
    params: &'a LdaParams,
    chain: &'a Chain<'a>,
    sampler: Box<dyn Sampler + 'a>,
    progress: &'a mut Progress,
    planned: u32,
    /// With spare topics there are no checks, and the priors stay as they began.
    has_spares: bool,
    likelihood: Option<f64>,
    measured_at: Instant,
}

impl LdaParams {
    pub(in crate::models::lda) fn fit_gibbs(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        mut training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);

        let priors = self.starting_priors(training.filled_documents())?;
        let topics = priors.alpha.len();
        let planned = self.iterations.unwrap_or(MAX_SWEEPS);
        let resources = self.gibbs_resources(
            topics,
            vocabulary,
            &training,
            run.communicator.size() as u64,
        );
        let _memory = run.reserve(&resources, TopicModel::min_file_bytes(vocabulary.len()))?;
        let (checkpointer, saved) =
            Checkpointer::open::<Progress>(run, || self.identity(topics, corpus, vocabulary))?;
        let bags = Bags::new(&known, vocabulary.len(), &*run.communicator)?;
        let mut start = saved
            .as_ref()
            .map(|saved| own_assignments(saved, &bags))
            .transpose()?;
        let progress = saved.map_or(
            Progress {
                sweep: 0,
                topics: if planned >= SWEEPS_WITH_SPARES {
                    with_spares(topics)
                } else {
                    topics
                },
                priors,
                history: Vec::new(),
            },
            |saved| saved.state,
        );
        let mut stages = Stages {
            params: self,
            run,
            checkpointer,
            bags: &bags,
            seed_counts: training.seed_counts.clone(),
            planned,
            progress,
            engine_name: None,
        };
        let has_spares = stages.progress.topics > topics;
        if has_spares {
            start = Some(stages.with_spares(start, topics)?);
        }
        let counts = stages.finish(start)?;

        let Progress {
            sweep,
            priors,
            history,
            ..
        } = stages.progress;
        (training.iterations, training.curve) = (sweep, history);

        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            Lda::new(priors),
            counts.widened(),
            training,
        ))
    }
}

impl<'a> Stages<'a> {
    fn chain(&self, start: Option<Spill<u16>>) -> Result<Chain<'a>> {
        let chain = Chain::new(self.bags, self.progress.topics, self.params.seed)?
            .seeded(&self.seed_counts)?;
        Ok(Chain {
            start,
            communicator: &*self.run.communicator,
            planned_sweeps: self.planned,
            ..chain
        })
    }

    /// Returns the sampler after the stage's last sweep.
    fn sweep<'c>(
        &'c mut self,
        chain: &'c Chain<'c>,
        has_spares: bool,
    ) -> Result<Box<dyn Sampler + 'c>> {
        // A later stage chooses its engine afresh, but mentions that only if it is another one.
        let without_repeats = |event: Event| match (event, &self.engine_name) {
            (Event::Notice(notice), Some(_)) if notice.kind == NoticeKind::Auto => {
                ControlFlow::Continue(())
            }
            (Event::Engine(name), Some(before)) if name == before => ControlFlow::Continue(()),
            _ => self.run.observer.observe(event),
        };
        let (sampler, engine) = self.run.engine.start_chosen(&chain, &without_repeats)?;
        self.engine_name = Some(engine.to_string());
        let mut sweeps = Sweeps {
            params: self.params,
            chain,
            sampler,
            progress: &mut self.progress,
            planned: self.planned,
            has_spares,
            likelihood: None,
            measured_at: Instant::now(),
        };
        run_steps(&mut sweeps, &engine, &mut self.checkpointer)?;
        Ok(sweeps.sampler)
    }

    /// Returns the assignments, with their topics merged until `topics` are left.
    fn with_spares(&mut self, start: Option<Spill<u16>>, topics: usize) -> Result<Spill<u16>> {
        let chain = self.chain(start)?;
        let merged = merged_assignments(&chain, self.sweep(&chain, true)?, topics)?;
        self.progress.topics = topics;
        Ok(merged)
    }

    fn finish(&mut self, start: Option<Spill<u16>>) -> Result<WordTopics> {
        let chain = self.chain(start)?;
        let table = self.sweep(&chain, false)?.word_topics()?;
        Ok(chain.without_seed_counts(table))
    }
}

impl Sweeps<'_> {
    /// Measures the likelihood and refits the priors, if that is due. Returns whether training is over.
    fn check(&mut self) -> Result<bool> {
        let params = self.params;
        let sweep = self.progress.sweep;
        let is_due = sweep.is_multiple_of(CHECK_INTERVAL);
        let needs_checks = params.learn_priors || params.iterations.is_none();
        let is_check = sweep >= self.planned || (is_due && needs_checks);
        // The clocks of several processes would not agree.
        let is_shown = is_due
            && self.chain.communicator.is_alone()
            && self.measured_at.elapsed() > DISPLAY_INTERVAL;
        if !is_check && !is_shown {
            return Ok(false);
        }
        let statistics = Statistics::gather(self.chain, &*self.sampler)?;
        if params.learn_priors && sweep >= SWEEPS_BEFORE_LEARNING.min(self.planned / 2) {
            statistics.improve(&mut self.progress.priors);
        }
        let likelihood = statistics.log_likelihood(&self.progress.priors);
        self.likelihood = Some(likelihood);
        self.measured_at = Instant::now();
        self.progress
            .history
            .extend(is_check.then_some((sweep, likelihood)));
        let draws = self.chain.bags.all_tokens as u64 * u64::from(sweep);
        let may_stop = params.iterations.is_none() && draws >= MIN_DRAWS;
        Ok(sweep >= self.planned || (may_stop && has_levelled_off(&self.progress.history)))
    }
}

impl Steps for Sweeps<'_> {
    fn step(&mut self) -> Result<Option<Step>> {
        if self.has_spares && self.progress.sweep >= SWEEPS_WITH_SPARES.min(self.planned / 2) {
            return Ok(None);
        }
        self.progress.sweep += 1;
        let mut priors = self.progress.priors.clone();
        priors.alpha.resize(self.chain.topics, priors.alpha[0]);
        self.sampler
            .sweep(self.chain.stream(self.progress.sweep), &priors)?;
        let is_last = !self.has_spares && self.check()?;
        let done = u64::from(self.progress.sweep);
        Ok(Some(Step {
            unit: "sweep",
            done,
            planned: self.planned.into(),
            tokens: self.chain.bags.all_tokens as u64 * done,
            objective: self.likelihood.map(|value| ("likelihood", value)),
            is_last,
        }))
    }

    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()> {
        let bags = self.chain.bags;
        let places = Vec::from_iter(bags.whole_spans().map(|span| (span.start, span.len())));
        let own = self.sampler.assignments(bags.words.len())?;
        let assignments = self
            .chain
            .communicator
            .assemble(own, &places, bags.all_tokens)?;
        let mut file = ContainerWriter::default();
        file.add("assignments", &assignments);
        checkpointer.save(
            format!("sweep {}", self.progress.sweep),
            self.progress,
            file,
        )
    }
}

fn own_assignments(saved: &Saved<Progress>, bags: &Bags) -> Result<Spill<u16>> {
    let all = saved.tensor::<u16>("assignments", bags.all_tokens)?;
    let mut own = Spill::zeroed(bags.words.len())?;
    saved.check(
        all.iter()
            .all(|&topic| usize::from(topic) < saved.state.topics),
    )?;
    for (group, span) in bags.groups.iter().zip(bags.whole_spans()) {
        own[bags.span(group.documents.clone())].copy_from_slice(&all[span]);
    }
    Ok(own)
}

fn merged_assignments(
    chain: &Chain,
    sampler: Box<dyn Sampler + '_>,
    topics: usize,
) -> Result<Spill<u16>> {
    let bags = chain.bags;
    let counts = chain.without_seed_counts(sampler.word_topics()?);
    let mut assignments = sampler.assignments(bags.words.len())?;
    drop(sampler);
    let of_word = |word, row: &mut [f64]| counts.row(word).for_each(|(k, n)| row[k] = n.into());
    let of_document = |document, row: &mut [f64]| {
        let topics = assignments[bags.span(document..document + 1)].iter();
        topics.for_each(|&topic| row[usize::from(topic)] += 1.0);
    };
    let places = bags.origins.iter().map(|origin| origin.document);
    let sample = Sample::gather(
        (places, bags.all_documents),
        chain.topics,
        of_document,
        chain.communicator,
    );
    let numbers = merge_spares(
        (chain.topics, topics, chain.seed_counts.topic_count()),
        (counts.word_count(), of_word),
        &sample,
    );
    assignments
        .iter_mut()
        .for_each(|topic| *topic = numbers[usize::from(*topic)] as u16);
    Ok(assignments)
}

/// Whether the mean of the last 100 sweeps is hardly above that of the 100 before.
fn has_levelled_off(history: &[(u32, f64)]) -> bool {
    const CHECKS: usize = (100 / CHECK_INTERVAL) as usize;
    const MIN_GAIN: f64 = 0.003;
    let mean = |checks: &[(u32, f64)]| checks.iter().map(|c| c.1).sum::<f64>() / CHECKS as f64;
    let mut windows = history.rchunks_exact(CHECKS).map(mean);
    match (windows.next(), windows.next(), windows.next()) {
        // The third window keeps the climb from random topics out of the comparison.
        (Some(last), Some(before), Some(_)) => last - before < MIN_GAIN,
        _ => false,
    }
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
