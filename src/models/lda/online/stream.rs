//! The steps of online LDA over one corpus: its start on samples, and then its batches.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{SAMPLE_TOKENS, max_sample_documents};
use crate::compute::random::Shuffle;
use crate::corpus::{Counts, KnownWords};
use crate::message::field_is;
use crate::models::em::{Blend, Em, EmJob, PriorKind, Rule, Size, Start, TopicCounts, Widening};
use crate::models::lda::LdaParams;
use crate::models::lda::variational::{improved_alpha, improved_beta};
use crate::models::topic::{Priors, TopicModel, Training, WordTopics};
use crate::store::ContainerWriter;
use crate::train::{Checkpointer, Identity, Run, Step, Steps, run_steps};
use crate::{Error, Result};

/// The rate starts as if the batches of this many samples had gone by.
const START_WEIGHT: f64 = 4.0;

/// Where the topics come from, with the first priors.
pub(super) enum Origin<'a> {
    Random(Priors),
    /// Its counts stay whole, and its priors stay as they are.
    Model(&'a TopicModel, Priors),
}

pub(super) struct Fitted {
    pub counts: WordTopics,
    pub priors: Priors,
}

/// A corpus, as samples and as batches.
pub(super) struct Stream<'a> {
    params: &'a LdaParams,
    known: KnownWords<'a>,
    size: Size,
    batches: usize,
}

impl<'a> Stream<'a> {
    pub fn new(params: &'a LdaParams, known: KnownWords<'a>, size: Size) -> Self {
        Self {
            params,
            known,
            size,
            batches: size.documents.div_ceil(params.online.batch_size),
        }
    }

    /// Adds its passes and their bounds to `training`.
    pub fn fit(
        &self,
        origin: Origin,
        training: &mut Training,
        run: &Run,
        identify: impl FnOnce() -> Result<Identity>,
    ) -> Result<Fitted> {
        if !run.communicator.is_alone() {
            let problem = format!(
                "online LDA takes one batch after another, so it runs on one device; use {} or variational",
                field_is("method", "gibbs")
            );
            return Err(Error::setting(problem));
        }
        let Size { words, topics, .. } = self.size;
        let (earlier, priors) = match origin {
            Origin::Random(priors) => (None, priors),
            Origin::Model(model, priors) => (Some(model), priors),
        };
        let job = match earlier {
            None => EmJob::training(self.batch_size(), PriorKind::Dirichlet)?,
            Some(_) => EmJob::continuing(self.batch_size(), PriorKind::Dirichlet)?,
        };
        let resources = self.params.online_resources(self.size);
        let _memory = run.reserve(&resources, TopicModel::min_file_bytes(words))?;
        let (mut checkpointer, saved) = Checkpointer::open::<Progress>(run, identify)?;
        let mut steps = OnlineSteps {
            stream: self,
            training,
            learn_priors: self.params.learn_priors && earlier.is_none(),
            em: Em::in_run(job, run)?,
            phase: Phase::Batches,
            progress: Progress::new(priors, training),
        };
        steps.em.set_seeds(&training.seed_counts, 1.0);
        match (saved, earlier) {
            (Some(saved), _) => {
                let empty = || TopicCounts::empty(words, topics);
                let counts = earlier.map_or_else(empty, TopicCounts::continuing);
                steps.em.restore(counts.restored(&saved)?)?;
                steps.progress = saved.state;
            }
            (None, Some(model)) => steps.em.restore(TopicCounts::continuing(model))?,
            (None, None) => steps.begin()?,
        }
        let engine = steps.em.engine().clone();
        run_steps(&mut steps, &engine, &mut checkpointer)?;
        let OnlineSteps { em, progress, .. } = steps;
        let counts = em.into_topics()?;
        training.iterations += self.params.passes(self.batches);
        training.curve = progress.curve;
        Ok(Fitted {
            counts: counts.finish(),
            priors: progress.priors,
        })
    }

    fn tokens(&self) -> f64 {
        self.size.tokens as f64
    }

    /// Of an average batch.
    fn batch_size(&self) -> Size {
        Size {
            documents: self.size.documents.div_ceil(self.batches),
            tokens: self.size.tokens / self.batches as u64,
            ..self.size
        }
    }

    /// Documents that have words, from all over the corpus.
    fn sample(&self, number: u32) -> Counts {
        let order = Shuffle::new(self.size.documents, self.params.seed, !number);
        let max_documents = max_sample_documents(self.size.topics);
        let mut chosen = Vec::new();
        let mut tokens = 0;
        for document in (0..self.size.documents).map(|place| order.at(place)) {
            if tokens >= SAMPLE_TOKENS || chosen.len() == max_documents {
                break;
            }
            let length = self.known.length(document) as u64;
            chosen.extend((length > 0).then_some(document));
            tokens += length;
        }
        Counts::gather(0..chosen.len(), |at, words| {
            self.known.fill(chosen[at], words)
        })
    }

    /// `pass` counts from 1, and `batch` from 0.
    fn batch(&self, pass: u32, batch: usize) -> Counts {
        let order = Shuffle::new(self.size.documents, self.params.seed, pass);
        Counts::gather(self.places(batch), |at, words| {
            self.known.fill(order.at(at), words)
        })
    }

    /// The places of a batch in a pass's order. No batch is a small remainder, which would be noisy.
    fn places(&self, batch: usize) -> Range<usize> {
        let cut = |batch: usize| self.size.documents as u128 * batch as u128 / self.batches as u128;
        cut(batch) as usize..cut(batch + 1) as usize
    }
}

/// With the counts, all that a checkpoint needs.
#[derive(Serialize, Deserialize)]
struct Progress {
    /// Batches of this run.
    done: usize,
    /// Batches as they set the rate.
    steps: f64,
    tokens: f64,
    /// Of the present pass.
    bound: f64,
    priors: Priors,
    curve: Vec<(u32, f64)>,
}

impl Progress {
    fn new(priors: Priors, training: &Training) -> Self {
        Self {
            done: 0,
            steps: 0.0,
            tokens: 0.0,
            bound: 0.0,
            priors,
            curve: training.curve.clone(),
        }
    }
}

enum Phase {
    Start(Start),
    Widening(Widening),
    Batches,
}

struct OnlineSteps<'a, 'model> {
    stream: &'a Stream<'a>,
    /// As it was before these steps.
    training: &'a Training,
    learn_priors: bool,
    em: Em<'model>,
    phase: Phase,
    progress: Progress,
}

impl OnlineSteps<'_, '_> {
    /// Starts from random topics, on the first sample.
    fn begin(&mut self) -> Result<()> {
        let Self { stream, em, .. } = self;
        em.load(stream.sample(0));
        em.set_seeds(&self.training.seed_counts, em.tokens() / stream.tokens());
        self.progress.steps = START_WEIGHT * stream.batches as f64 * em.tokens() / stream.tokens();
        let Size { words, topics, .. } = stream.size;
        self.phase = Phase::Start(Start::begin(em, words, topics, stream.params.seed)?);
        Ok(())
    }

    fn next_batch(&mut self) -> Result<Step> {
        let stream = self.stream;
        let pass = (self.progress.done / stream.batches) as u32 + 1;
        let batch = self.progress.done % stream.batches;
        self.em.load(stream.batch(pass, batch));
        if self.em.tokens() > 0.0 {
            self.learn_from_batch()?;
        }
        if batch + 1 == stream.batches {
            self.end_pass(pass)?;
        }
        let progress = &mut self.progress;
        progress.done += 1;
        progress.tokens += self.em.tokens();
        let planned = stream.params.passes(stream.batches) as usize * stream.batches;
        Ok(Step {
            unit: "batch",
            done: progress.done as u64,
            planned: planned as u64,
            tokens: progress.tokens as u64,
            objective: progress.curve.last().map(|point| ("bound", point.1)),
            is_last: progress.done >= planned,
        })
    }

    /// The batch's bound is that under the topics that it met.
    fn learn_from_batch(&mut self) -> Result<()> {
        let Progress {
            steps,
            bound,
            priors,
            ..
        } = &mut self.progress;
        *steps += 1.0;
        let rate = libm::pow(*steps, -self.stream.params.online.decay);
        let weight = self.stream.tokens() / self.em.tokens();
        let blend = Blend {
            keep: 1.0 - rate,
            gain: rate * weight,
        };
        let statistics = self.em.iterate(&Rule::lda(priors), blend)?;
        if self.learn_priors {
            let improved = improved_alpha(&priors.alpha, &statistics.evidence, weight);
            for (alpha, improved) in priors.alpha.iter_mut().zip(improved) {
                *alpha += rate.sqrt() * (improved - *alpha);
            }
        }
        *bound += statistics.logs.of_words() + statistics.evidence.log();
        Ok(())
    }

    fn end_pass(&mut self, pass: u32) -> Result<()> {
        let Progress {
            bound,
            priors,
            curve,
            ..
        } = &mut self.progress;
        if self.learn_priors {
            let evidence = self.em.topic_evidence(priors.beta)?;
            priors.beta = improved_beta(priors.beta, &evidence, self.stream.size.words);
        }
        let per_token = std::mem::take(bound) / self.stream.tokens();
        curve.push((self.training.iterations + pass, per_token));
        Ok(())
    }
}

impl Steps for OnlineSteps<'_, '_> {
    fn step(&mut self) -> Result<Option<Step>> {
        let Self { stream, em, .. } = self;
        if let Phase::Start(start) = &self.phase
            && start.is_over()
            && em.tokens() < stream.tokens()
        {
            em.set_seeds(&self.training.seed_counts, 1.0);
            self.phase = Phase::Widening(start.widen(em, stream.tokens())?);
        }
        let step = match &mut self.phase {
            Phase::Start(start) if !start.is_over() => start.step(em, stream.size.topics),
            Phase::Widening(widening) if !widening.is_over() => {
                widening.step(em, |number| stream.sample(number))
            }
            _ => {
                self.phase = Phase::Batches;
                self.next_batch()
            }
        };
        step.map(Some)
    }

    /// The start is short whatever the corpus, so the first checkpoint follows the first batch.
    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()> {
        if !matches!(self.phase, Phase::Batches) {
            return Ok(());
        }
        let counts = self.em.snapshot()?;
        let mut file = ContainerWriter::default();
        counts.add_to(&mut file);
        checkpointer.save(
            format!("batch {}", self.progress.done),
            &self.progress,
            file,
        )
    }
}
