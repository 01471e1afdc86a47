//! The steps of training, which are the same for every engine: sweeps, priors, samples and checkpoints.
//!
//! A run is a series of stages, each with a chain of its own that stays on the engine throughout. The topics
//! may be changed between stages. Only the last stage measures the likelihood and takes samples.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::split_words::SplitWords;
use super::statistics::Statistics;
use super::stopping::{self, CHECK_INTERVAL, LONG_RUN};
use super::{Chain, MAX_COUNT, Sampler};
use crate::compute::communicator::Communicator;
use crate::corpus::Bags;
use crate::models::topic::{Priors, SampleSums, SeedCounts, Training, WordTopics, is_in_mean};
use crate::store::{ContainerWriter, Spill};
use crate::train::{Checkpointer, Identity, Run, Saved, Step, Steps, run_steps};
use crate::{Event, NoticeKind, Result};

/// Priors that are fitted to topics which are still random would hold them there.
const SWEEPS_BEFORE_LEARNING: u32 = 50;
/// How often a run that needs no likelihood measures it all the same, for the observer.
const DISPLAY_INTERVAL: Duration = Duration::from_secs(2);

/// The offsets, topics and counts of a checkpoint's sums of samples.
const SUMS: [&str; 3] = ["sums.offsets", "sums.topics", "sums.counts"];

/// With the assignments and the sums of the samples, all that a checkpoint needs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub sweep: u32,
    /// Of the assignments, which may have spare ones at first.
    pub topics: usize,
    pub priors: Priors,
    history: Vec<(u32, f64)>,
    /// The last sweep, once a stopping rule has chosen it.
    #[serde(default)]
    pub last_sweep: Option<u32>,
    /// How many samples are in the sums.
    #[serde(default)]
    samples: u32,
    /// In a search for the number of topics, each round's sweep and the number that it left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<(u32, usize)>,
}

impl Progress {
    pub fn new(topics: usize, priors: Priors) -> Self {
        Self {
            sweep: 0,
            topics,
            priors,
            history: Vec::new(),
            last_sweep: None,
            samples: 0,
            rounds: Vec::new(),
        }
    }
}

/// What a model's settings decide about its sweeps.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub seed: u64,
    /// The most sweeps of the whole run.
    pub planned: u32,
    /// Whether the run ends once its likelihood has levelled off.
    pub stops_by_itself: bool,
    pub learns_alpha: bool,
    /// Beta is learned only beside alpha.
    pub learns_beta: bool,
}

/// The documents that a stage samples, with the members that share them.
pub(crate) struct Text<'a> {
    pub bags: Bags,
    split_words: SplitWords,
    seed_counts: SeedCounts,
    communicator: &'a dyn Communicator,
}

impl<'a> Text<'a> {
    pub fn new(bags: Bags, communicator: &'a dyn Communicator) -> Self {
        Self::with_rows_of(MAX_COUNT, bags, &SeedCounts::default(), communicator)
    }

    /// A word with more than `row_tokens` is [split](super::split_words).
    pub(super) fn with_rows_of(
        row_tokens: usize,
        mut bags: Bags,
        seed_counts: &SeedCounts,
        communicator: &'a dyn Communicator,
    ) -> Self {
        let split_words = SplitWords::new(&mut bags, seed_counts, row_tokens, communicator);
        Self {
            bags,
            seed_counts: split_words.shared(seed_counts),
            split_words,
            communicator,
        }
    }
}

/// The state of a chain, as read back from its engine.
pub(crate) struct Snapshot {
    /// The topic of each of [`Bags::words`].
    pub assignments: Spill<u16>,
    pub counts: WordTopics<u32>,
}

impl Snapshot {
    pub(super) fn of(chain: &Chain, sampler: &dyn Sampler) -> Result<Self> {
        Ok(Self {
            counts: chain.without_seed_counts(sampler.word_topics()?),
            assignments: sampler.assignments(chain.bags.words.len())?,
        })
    }
}

/// What the stages of a run share.
pub(crate) struct Stages<'a> {
    rules: Rules,
    run: &'a Run<'a>,
    checkpointer: Checkpointer<'a>,
    /// The checkpoint, until its tensors are restored.
    saved: Option<Saved<Progress>>,
    pub progress: Progress,
    sums: SampleSums,
    /// The engine that the last stage ran on.
    engine_name: Option<String>,
}

/// The sweeps of one stage.
struct Sweeps<'a> {
    rules: Rules,
    chain: &'a Chain<'a>,
    sampler: Box<dyn Sampler + 'a>,
    split_words: &'a SplitWords,
    progress: &'a mut Progress,
    sums: &'a mut SampleSums,
    /// The last sweep of an early stage, which has no checks and keeps its priors.
    until: Option<u32>,
    unit: &'static str,
    likelihood: Option<f64>,
    measured_at: Instant,
}

impl<'a> Stages<'a> {
    /// Takes its progress from the run's checkpoint, or else starts from `fresh`.
    pub fn open(
        rules: Rules,
        fresh: Progress,
        run: &'a Run<'a>,
        identify: impl FnOnce() -> Result<Identity>,
    ) -> Result<Self> {
        let (checkpointer, saved) = Checkpointer::open::<Progress>(run, identify)?;
        Ok(Self {
            rules,
            run,
            checkpointer,
            progress: saved.as_ref().map_or(fresh, |saved| saved.state.clone()),
            saved,
            sums: SampleSums::new(),
            engine_name: None,
        })
    }

    /// The checkpoint's assignments, if the run goes on from one. `text` must be that of its stage.
    pub fn restore(&mut self, text: &Text) -> Result<Option<Spill<u16>>> {
        let Some(saved) = self.saved.take() else {
            return Ok(None);
        };
        if saved.state.samples > 0 {
            self.sums = saved_sums(&saved, &text.bags)?;
        }
        own_assignments(&saved, &text.bags).map(Some)
    }

    /// A chain that is to make at most `sweeps`. Without a `start`, its topics are random.
    pub(super) fn chain<'t>(
        &self,
        text: &'t Text,
        start: Option<Spill<u16>>,
        sweeps: u32,
    ) -> Result<Chain<'t>> {
        let chain = Chain::new(&text.bags, self.progress.topics, self.rules.seed)?;
        Ok(Chain {
            start,
            communicator: text.communicator,
            planned_sweeps: sweeps,
            ..chain.seeded(&text.seed_counts)
        })
    }

    /// Returns the sampler after the stage's last sweep. `unit` is what the observer calls a sweep.
    pub(super) fn sweep<'c>(
        &'c mut self,
        text: &'c Text,
        chain: &'c Chain<'c>,
        until: Option<u32>,
        unit: &'static str,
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
            rules: self.rules,
            chain,
            sampler,
            split_words: &text.split_words,
            progress: &mut self.progress,
            sums: &mut self.sums,
            until,
            unit,
            likelihood: None,
            measured_at: Instant::now(),
        };
        run_steps(&mut sweeps, &engine, &mut self.checkpointer)?;
        Ok(sweeps.sampler)
    }

    /// A round of a search: sweeps up to `until`, and then refits the priors.
    pub fn round(
        &mut self,
        text: &Text,
        start: Option<Spill<u16>>,
        until: u32,
    ) -> Result<Snapshot> {
        let chain = self.chain(text, start, until.saturating_sub(self.progress.sweep))?;
        let sampler = self.sweep(text, &chain, Some(until), "search sweep")?;
        let statistics = Statistics::gather(&chain, &*sampler)?;
        let snapshot = Snapshot::of(&chain, &*sampler)?;
        drop(sampler);
        statistics.improve(&mut self.progress.priors, self.rules.learns_beta);
        Ok(snapshot)
    }

    /// Runs the last stage, and notes in `training` how it went. Returns the model's priors and counts.
    pub fn finish(
        mut self,
        text: &Text,
        start: Option<Spill<u16>>,
        training: &mut Training,
    ) -> Result<(Priors, WordTopics)> {
        let last = self.progress.last_sweep;
        let left = last.map(|last| last.saturating_sub(self.progress.sweep));
        let chain = self.chain(text, start, left.unwrap_or(self.rules.planned))?;
        self.sweep(text, &chain, None, "sweep")?;

        let samples = self.progress.samples;
        training.iterations = self.progress.sweep;
        training.curve = self.progress.history;
        training.averaged_samples = (samples > 1).then_some(samples);
        let mut counts = text.split_words.joined(self.sums.mean());
        if !training.has_whole_counts() {
            // The model must be the one that its file gives.
            for count in &mut counts.counts {
                *count = f64::from(*count as f32);
            }
        }
        Ok((self.progress.priors, counts))
    }
}

impl Sweeps<'_> {
    fn last_sweep(&self) -> u32 {
        self.progress.last_sweep.unwrap_or(self.rules.planned)
    }

    /// Measures the likelihood, refits the priors and chooses the last sweep, if that is due.
    fn check(&mut self) -> Result<()> {
        let rules = self.rules;
        let sweep = self.progress.sweep;
        let is_due = sweep.is_multiple_of(CHECK_INTERVAL);
        let needs_checks = rules.learns_alpha || rules.stops_by_itself;
        let is_check = sweep >= self.last_sweep() || (is_due && needs_checks);
        // The clocks of several processes would not agree.
        let is_shown = is_due
            && self.chain.communicator.is_alone()
            && self.measured_at.elapsed() > DISPLAY_INTERVAL;
        if !is_check && !is_shown {
            return Ok(());
        }
        let statistics = Statistics::gather(self.chain, &*self.sampler)?;
        if rules.learns_alpha && sweep >= SWEEPS_BEFORE_LEARNING.min(rules.planned / 2) {
            statistics.improve(&mut self.progress.priors, rules.learns_beta);
        }
        let tokens = self.chain.bags.all_tokens as u64;
        let likelihood = statistics.log_likelihood(&self.progress.priors)
            + self.split_words.lost_likelihood() / tokens as f64;
        self.likelihood = Some(likelihood);
        self.measured_at = Instant::now();
        self.progress
            .history
            .extend(is_check.then_some((sweep, likelihood)));
        if rules.stops_by_itself && self.progress.last_sweep.is_none() {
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
        if self.until.is_some_and(|until| self.progress.sweep >= until) {
            return Ok(None);
        }
        self.progress.sweep += 1;
        let mut priors = self.progress.priors.clone();
        priors.alpha.resize(self.chain.topics, priors.alpha[0]);
        self.sampler
            .sweep(self.chain.stream(self.progress.sweep), &priors)?;
        if self.until.is_none() {
            self.check()?;
            self.take_sample()?;
        }
        let done = u64::from(self.progress.sweep);
        Ok(Some(Step {
            unit: self.unit,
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
