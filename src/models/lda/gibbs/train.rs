//! The steps of training, which are the same for every engine: sweeps, priors, samples and checkpoints.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::split_words::SplitWords;
use super::statistics::Statistics;
use super::stopping::{self, CHECK_INTERVAL, LONG_RUN, MAX_SWEEPS, SWEEPS_WITH_SPARES};
use super::{Chain, MAX_COUNT, Sampler};
use crate::corpus::{Bags, Corpus, Vocabulary};
use crate::models::lda::Lda;
use crate::models::lda::LdaParams;
use crate::models::topic::{
    Priors, Sample, SampleSums, SeedCounts, TopicModel, Training, WordTopics, is_in_mean,
    merge_spares, with_spares,
};
use crate::progress::{CHUNK_LEN, tracked};
use crate::store::{ContainerWriter, Spill};
use crate::train::{Checkpointer, Run, Saved, Step, Steps, run_steps};
use crate::{Event, NoticeKind, Result};

/// Priors that are fitted to topics which are still random would hold them there.
const SWEEPS_BEFORE_LEARNING: u32 = 50;
/// How often a run that needs no likelihood measures it all the same, for the observer.
const DISPLAY_INTERVAL: Duration = Duration::from_secs(2);

/// The offsets, topics and counts of a checkpoint's sums of samples.
const SUMS: [&str; 3] = ["sums.offsets", "sums.topics", "sums.counts"];

/// With the assignments and the sums of the samples, all that a checkpoint needs.
#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    sweep: u32,
    /// Of the assignments, which have spare ones at first.
    topics: usize,
    priors: Priors,
    history: Vec<(u32, f64)>,
    /// The last sweep, once the stopping rule has chosen it.
    #[serde(default)]
    last_sweep: Option<u32>,
    /// How many samples are in the sums.
    #[serde(default)]
    samples: u32,
}

/// What the stages of a run share. The first may have spare topics.
struct Stages<'a> {
    params: &'a LdaParams,
    run: &'a Run<'a>,
    checkpointer: Checkpointer<'a>,
    bags: &'a Bags,
    split_words: SplitWords,
    seed_counts: SeedCounts,
    planned: u32,
    progress: Progress,
    sums: SampleSums,
    /// The engine that the last stage ran on.
    engine_name: Option<String>,
}

/// The sweeps of one stage.
struct Sweeps<'a> {
    params: &'a LdaParams,
    chain: &'a Chain<'a>,
    sampler: Box<dyn Sampler + 'a>,
    split_words: &'a SplitWords,
    progress: &'a mut Progress,
    sums: &'a mut SampleSums,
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
        training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        self.fit_with_rows_of(MAX_COUNT, corpus, vocabulary, training, run)
    }

    /// A word with more than `row_tokens` is [split](super::split_words).
    pub(super) fn fit_with_rows_of(
        &self,
        row_tokens: usize,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        mut training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);

        let mut priors = self.starting_priors(training.filled_documents())?;
        let topics = priors.alpha.len();
        let planned = self.iterations.unwrap_or(MAX_SWEEPS);
        if self.learn_priors && planned >= LONG_RUN {
            let least = least_starting_beta(training.tokens, vocabulary.len(), topics);
            training.raised_beta = (least > priors.beta).then_some(least);
            priors.beta = priors.beta.max(least);
        }
        let resources = self.gibbs_resources(
            topics,
            vocabulary,
            &training,
            run.communicator.size() as u64,
        );
        let _memory = run.reserve(&resources, TopicModel::min_file_bytes(vocabulary.len()))?;
        let (checkpointer, saved) =
            Checkpointer::open::<Progress>(run, || self.identity(topics, corpus, vocabulary))?;
        let communicator = &*run.communicator;
        let mut bags = Bags::new(&known, vocabulary.len(), communicator)?;
        let split_words =
            SplitWords::new(&mut bags, &training.seed_counts, row_tokens, communicator);
        let sums = match &saved {
            Some(saved) if saved.state.samples > 0 => saved_sums(saved, &bags)?,
            _ => SampleSums::new(),
        };
        let mut start = saved
            .as_ref()
            .map(|saved| own_assignments(saved, &bags))
            .transpose()?;
        let progress = saved.map_or(
            Progress {
                sweep: 0,
                topics: if planned >= LONG_RUN {
                    with_spares(topics)
                } else {
                    topics
                },
                priors,
                history: Vec::new(),
                last_sweep: None,
                samples: 0,
            },
            |saved| saved.state,
        );
        let mut stages = Stages {
            params: self,
            run,
            checkpointer,
            bags: &bags,
            seed_counts: split_words.shared(&training.seed_counts),
            split_words,
            planned,
            progress,
            sums,
            engine_name: None,
        };
        let has_spares = stages.progress.topics > topics;
        if has_spares {
            start = Some(stages.with_spares(start, topics)?);
        }
        let chain = stages.chain(start)?;
        stages.sweep(&chain, false)?;

        let Progress {
            sweep,
            priors,
            history,
            samples,
            ..
        } = stages.progress;
        (training.iterations, training.curve) = (sweep, history);
        training.averaged_samples = (samples > 1).then_some(samples);
        let mut counts = stages.split_words.joined(stages.sums.mean());
        if !training.has_whole_counts() {
            // The model must be the one that its file gives.
            for count in &mut counts.counts {
                *count = f64::from(*count as f32);
            }
        }
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            Lda::new(priors),
            counts,
            training,
        ))
    }
}

impl<'a> Stages<'a> {
    fn chain(&self, start: Option<Spill<u16>>) -> Result<Chain<'a>> {
        let chain = Chain::new(self.bags, self.progress.topics, self.params.seed)?
            .seeded(&self.seed_counts);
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
            split_words: &self.split_words,
            progress: &mut self.progress,
            sums: &mut self.sums,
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
}

impl Sweeps<'_> {
    fn last_sweep(&self) -> u32 {
        self.progress.last_sweep.unwrap_or(self.planned)
    }

    /// Measures the likelihood, refits the priors and chooses the last sweep, if that is due.
    fn check(&mut self) -> Result<()> {
        let params = self.params;
        let sweep = self.progress.sweep;
        let is_due = sweep.is_multiple_of(CHECK_INTERVAL);
        let needs_checks = params.learn_priors || params.iterations.is_none();
        let is_check = sweep >= self.last_sweep() || (is_due && needs_checks);
        // The clocks of several processes would not agree.
        let is_shown = is_due
            && self.chain.communicator.is_alone()
            && self.measured_at.elapsed() > DISPLAY_INTERVAL;
        if !is_check && !is_shown {
            return Ok(());
        }
        let statistics = Statistics::gather(self.chain, &*self.sampler)?;
        if params.learn_priors && sweep >= SWEEPS_BEFORE_LEARNING.min(self.planned / 2) {
            statistics.improve(&mut self.progress.priors);
        }
        let tokens = self.chain.bags.all_tokens as u64;
        let likelihood = statistics.log_likelihood(&self.progress.priors)
            + self.split_words.lost_likelihood() / tokens as f64;
        self.likelihood = Some(likelihood);
        self.measured_at = Instant::now();
        self.progress
            .history
            .extend(is_check.then_some((sweep, likelihood)));
        if params.iterations.is_none() && self.progress.last_sweep.is_none() {
            self.progress.last_sweep = stopping::last_sweep(&self.progress.history, tokens);
        }
        Ok(())
    }

    /// Which samples the model has depends on the last sweep alone, so a run that stopped by itself
    /// is repeated by one that is given its number of sweeps.
    fn take_sample(&mut self) -> Result<()> {
        let sweep = self.progress.sweep;
        let last = self.last_sweep();
        if sweep >= last || (last >= LONG_RUN && is_in_mean(sweep, last)) {
            let table = self.sampler.word_topics()?;
            self.sums.add(self.chain.without_seed_counts(table));
            self.progress.samples = self.sums.samples;
        }
        Ok(())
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
        if !self.has_spares {
            self.check()?;
            self.take_sample()?;
        }
        let done = u64::from(self.progress.sweep);
        Ok(Some(Step {
            unit: "sweep",
            done,
            planned: self.last_sweep().into(),
            tokens: self.chain.bags.all_tokens as u64 * done,
            objective: self.likelihood.map(|value| ("likelihood", value)),
            is_last: self.progress.sweep >= self.last_sweep(),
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
        if self.sums.samples > 0 {
            let [offsets, topics, counts] = SUMS;
            file.add(offsets, &self.sums.counts.offsets);
            file.add(topics, &self.sums.counts.topics);
            file.add(counts, &self.sums.counts.counts);
        }
        checkpointer.save(
            format!("sweep {}", self.progress.sweep),
            self.progress,
            file,
        )
    }
}

/// Under a small beta a word can hardly enter a topic that lacks it, so the chain stays near the topics
/// that chance gave it first. This one is large, but its smoothing is a small part of a topic, since
/// more would erase the topics.
fn least_starting_beta(tokens: u64, words: usize, topics: usize) -> f64 {
    const PART_OF_TOPIC: f64 = 0.1;
    const MAX_BETA: f64 = 0.1;
    (PART_OF_TOPIC * tokens as f64 / (words as f64 * topics as f64)).min(MAX_BETA)
}

fn saved_sums(saved: &Saved<Progress>, bags: &Bags) -> Result<SampleSums> {
    let [offsets, topics, counts] = SUMS;
    let counts = WordTopics {
        offsets: saved.read(offsets)?,
        topics: saved.read(topics)?,
        counts: saved.read(counts)?,
    };
    saved.check(counts.is_sound(bags.vocabulary_size(), saved.state.topics))?;
    Ok(SampleSums {
        counts,
        samples: saved.state.samples,
    })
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
    for topics in tracked("merging topics", assignments.chunks_mut(CHUNK_LEN)) {
        topics
            .iter_mut()
            .for_each(|topic| *topic = numbers[usize::from(*topic)] as u16);
    }
    Ok(assignments)
}
