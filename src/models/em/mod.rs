//! The two kernels of EM for topic models, which variational LDA and pLSI share.
//!
//! A token of word w in document d is shared among topics in proportion to `e_dk t_wk`. The weights
//! come from the expected counts of the document and of the word, as a [`Rule`] says.
//!
//! - The **E-step** repeats `r_dw = count_dw / sum_k e_dk t_wk` and `n_dk = e_dk sum_w r_dw t_wk`,
//!   with fresh `e_d` each pass, until the document settles. Each stops by itself.
//! - The **sum by word** is `n_wk = t_wk sum_d r_dw e_dk`. It walks a word-major index, so it needs
//!   no atomics and has one order.
//!
//! `exp(digamma(0.005))` is 1e-87, so each word's and each document's weights are scaled to their
//! largest in log space, and none is left below [`FLOOR`]. No token's weight can then vanish.
//! [`reference`] is the definition, in `f64`.

mod batch;
mod cpu;
mod documents;
mod evidence;
mod fit;
mod fixed;
pub(crate) mod gpu;
mod pinned;
mod reference;
mod shard;
mod size;
mod start;
mod topic_counts;
mod word_weights;

use std::sync::Arc;

use crate::compute::gpu::Gpu;
use crate::compute::team::{Alone, Team};
use crate::compute::{Engine, Job, SimdLevel};
use crate::corpus::Counts;
use crate::models::topic::{PLSI_BETA, Pins, Priors};
use crate::train::Run;
use crate::{Observer, Result};
use batch::Batch;
use documents::Documents;
pub(crate) use evidence::Evidence;
pub(crate) use fit::{BatchFit, Fitted};
pub(crate) use fixed::FixedTopics;
use pinned::Pinned;
pub(crate) use size::Size;
pub(crate) use topic_counts::{Blend, TopicCounts};

/// The least weight, beside a largest of 1. A product of two is still a normal `f32`.
const FLOOR: f64 = 1e-15;

/// How a smoothed count, out of a total, becomes a weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Weighting {
    /// `exp(digamma(count) - digamma(total))`, as in variational Bayes.
    Digamma,
    /// `(count / total)` to this power, as in tempered EM.
    Power(f64),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule<'a> {
    /// Added to a document's counts.
    pub alpha: &'a [f64],
    pub documents: Weighting,
    /// Added to a word's counts.
    pub beta: f64,
    pub words: Weighting,
    /// Whether a document goes on from its counts of the last step, or starts from even ones.
    pub warm: bool,
    pub most_passes: u32,
    /// A document has settled when a pass moves at most this part of its tokens.
    pub tolerance: f64,
}

impl<'a> Rule<'a> {
    pub fn lda(priors: &'a Priors) -> Self {
        Self {
            alpha: &priors.alpha,
            documents: Weighting::Digamma,
            beta: priors.beta,
            words: Weighting::Digamma,
            warm: true,
            most_passes: 100,
            tolerance: 1e-3,
        }
    }

    /// `zeros` has one for each topic.
    pub fn plsi(zeros: &'a [f64], tempering: f64, passes: u32) -> Self {
        Self {
            alpha: zeros,
            documents: Weighting::Power(tempering),
            beta: PLSI_BETA,
            words: Weighting::Power(tempering),
            warm: true,
            most_passes: passes,
            tolerance: 1e-3,
        }
    }
}

/// The sums from which a step's objective is put together. With `z_dw = sum_k e_dk t_wk`:
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Logs {
    /// `count_dw ln z_dw`, less `n_dk ln e_dk` under [`Weighting::Digamma`].
    documents: f64,
    /// Each word's tokens times the logarithm of what its weights were divided by.
    word_scales: f64,
    /// `n_wk ln t_wk`, if the step summed by word under [`Weighting::Digamma`].
    words: f64,
}

impl Logs {
    /// The entropy of the tokens' topics, after a step of variational LDA.
    pub fn entropy(self) -> f64 {
        self.documents - self.words
    }

    /// Under the topics that the step began with: pLSI's log-likelihood, or LDA's bound without the
    /// documents' [`Evidence`].
    pub fn of_words(self) -> f64 {
        self.documents + self.word_scales
    }
}

/// One engine's form of the kernels.
trait Kernels: Send + Sync {
    /// The same engine's kernels for another number of topics.
    fn with_topics(&self, topics: usize) -> Result<Box<dyn Kernels>>;

    fn load(&mut self, batch: Arc<Batch>) -> Result<()>;

    /// Sets `n_dk` for the batch, as documents x topics.
    fn restore(&mut self, counts: &[f32]) -> Result<()>;

    /// Sets `t_wk` for the batch's words, and returns [`Logs::word_scales`].
    fn weigh_words(&mut self, counts: &Pinned, rule: &Rule) -> f64;

    /// Runs the E-step, and adds the sums by word to `counts` if they are given.
    fn step(&mut self, rule: &Rule, counts: Option<&mut TopicCounts>) -> Result<Logs>;

    /// As [`Em::sum_by_topic`] for these documents, if the engine has found that in the last step.
    fn topic_sums(&self) -> Option<Vec<[f64; 2]>> {
        None
    }

    /// Must come between a step and [`write_document`](Self::write_document).
    fn fetch_documents(&mut self) -> Result<()> {
        Ok(())
    }

    /// Writes a document's `n_dk` after the last step.
    fn write_document(&self, document: usize, counts: &mut [f64]);
}

/// The kernels on some engine, with the documents that they work on. In a team, each member has its
/// own documents, and every sum that leaves here is over those of all.
pub(crate) struct Em {
    kernels: Box<dyn Kernels>,
    topics: usize,
    batch: Arc<Batch>,
    has_stepped: bool,
    /// Of the last update.
    topic_sums: Vec<[f64; 2]>,
    /// With the part of the corpus that the topics stand for.
    pins: (Pins, f64),
    pub engine: Engine,
    team: Arc<dyn Team>,
}

impl Em {
    pub fn for_training(size: Size, engine: &Engine, observer: &dyn Observer) -> Result<Self> {
        size.check()?;
        Self::start(size.topics, size.repays_gpu(), engine, observer)
    }

    pub fn in_team(size: Size, run: &Run) -> Result<Self> {
        let em = Self::for_training(size, &run.engine, run.observer)?;
        Ok(Self {
            team: Arc::clone(&run.team),
            ..em
        })
    }

    fn start(
        topics: usize,
        repays_gpu: bool,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (kernels, engine) = engine.start_chosen(&ForTopics(topics), observer)?;
        Ok(Self {
            kernels,
            engine,
            team: Arc::new(Alone),
            topics,
            batch: Arc::default(),
            has_stepped: false,
            topic_sums: Vec::new(),
            pins: Default::default(),
        })
    }

    /// Replaces the documents.
    pub fn load(&mut self, documents: Counts) {
        self.batch = Arc::new(Batch::new(documents));
        self.has_stepped = false;
    }

    /// Makes every step see seed words. `part` is how much of the corpus the topics' counts stand for.
    pub fn pin(&mut self, pins: &Pins, part: f64) {
        self.pins = (pins.clone(), part);
    }

    fn set_topics(&mut self, topics: usize) -> Result<()> {
        (self.kernels, self.topics) = (self.kernels.with_topics(topics)?, topics);
        self.has_stepped = false;
        Ok(())
    }

    /// Goes on as if a step had left the documents with these counts.
    fn restore(&mut self, topics: usize, counts: &[f32]) -> Result<()> {
        self.set_topics(topics)?;
        self.kernels.load(Arc::clone(&self.batch))?;
        self.has_stepped = true;
        self.kernels.restore(counts)
    }

    /// Their counts after the last step, which a GPU must first send back.
    pub fn documents(&mut self) -> Result<Documents<'_>> {
        self.kernels.fetch_documents()?;
        Ok(Documents(self))
    }

    /// The known tokens of each document.
    pub fn lengths(&self) -> &[f64] {
        &self.batch.lengths
    }

    pub fn tokens(&self) -> f64 {
        self.team.total(self.lengths().iter().sum())
    }

    /// The E-step alone.
    pub fn expect(&mut self, rule: &Rule, counts: &TopicCounts) -> Result<Logs> {
        let (rule, word_scales) = self.prepare(rule, counts)?;
        let logs = self.kernels.step(&rule, None)?;
        Ok(self.of_team(Logs {
            word_scales,
            ..logs
        }))
    }

    /// The E-step, and then an M-step that blends the sums by word into `counts`.
    pub fn update(&mut self, rule: &Rule, counts: &mut TopicCounts, blend: Blend) -> Result<Logs> {
        let (rule, word_scales) = self.prepare(rule, counts)?;
        counts.fade(blend);
        let logs = self.kernels.step(&rule, Some(counts))?;
        debug_assert!(self.team.is_alone() || blend.keep == 0.0);
        self.team.sum(counts.for_adding().0);
        self.sum_by_topic()?;
        counts.add_to_totals(self.topic_sums.iter().map(|&[_, total]| total));
        Ok(self.of_team(Logs {
            word_scales,
            ..logs
        }))
    }

    /// For each topic, the sums over all documents of `n_dk^2 / n_d` and of `n_dk`.
    fn sum_by_topic(&mut self) -> Result<()> {
        let add = |sums: &mut [f64], in_topics: &[f64]| {
            let inverse = in_topics.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip();
            for ([square, total], n) in sums.as_chunks_mut().0.iter_mut().zip(in_topics) {
                (*square, *total) = (*square + n * n * inverse, *total + n);
            }
        };
        let len = 2 * self.topics;
        self.topic_sums = match self.kernels.topic_sums() {
            Some(sums) => sums,
            None => self.documents()?.sum(len, add).as_chunks().0.to_vec(),
        };
        self.team.sum(self.topic_sums.as_flattened_mut());
        Ok(())
    }

    fn of_team(&self, logs: Logs) -> Logs {
        let mut sums = [logs.documents, logs.word_scales, logs.words];
        self.team.sum(&mut sums);
        let [documents, word_scales, words] = sums;
        Logs {
            documents,
            word_scales,
            words,
        }
    }

    /// Returns the rule as it applies now, and [`Logs::word_scales`].
    fn prepare<'a>(&mut self, rule: &Rule<'a>, counts: &TopicCounts) -> Result<(Rule<'a>, f64)> {
        let warm = rule.warm && self.has_stepped;
        if !std::mem::replace(&mut self.has_stepped, true) {
            self.kernels.load(Arc::clone(&self.batch))?;
        }
        let counts = Pinned {
            counts,
            pins: &self.pins.0,
            part: self.pins.1,
        };
        Ok((
            Rule { warm, ..*rule },
            self.kernels.weigh_words(&counts, rule),
        ))
    }
}

struct ForTopics(usize);

impl Job for ForTopics {
    type Running = Box<dyn Kernels>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceKernels::new(self.0)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(Box::new(cpu::CpuKernels::new(self.0, simd)))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(gpu::GpuKernels::new(self.0, gpu)?))
    }
}

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    Vec::new()
}
