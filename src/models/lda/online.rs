//! Stochastic variational inference (Hoffman, Blei and Bach, 2010), which holds one batch of
//! documents at a time.
//!
//! Batch `t` moves the topics a part `(offset + t)^-decay` of the way to what they would be if the whole
//! corpus were like it. Batches are drawn from all over the corpus, which may be sorted by label.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::LdaParams;
use super::variational::{improved_alpha, improved_beta};
use crate::compute::random::Shuffle;
use crate::corpus::{Counts, KnownWords};
use crate::models::em::{Blend, Em, Evidence, Rule, Size, TopicCounts};
use crate::models::topic::{Family, Method, Priors, TopicModel, Training};
use crate::store::{Charge, ContainerWriter};
use crate::train::{Checkpointer, Identity, Needs, Run, Saved};
use crate::{Corpus, Engine, Error, Event, Observer, Result, Vocabulary};

/// The first topics come from samples, of at most this many tokens, documents, and
/// documents x topics.
const SAMPLE_TOKENS: u64 = 1 << 20;
const SAMPLE_DOCUMENTS: usize = 1 << 16;
const SAMPLE_CELLS: usize = 1 << 26;
/// The rate starts as if the batches of this many samples had gone by.
const START_WEIGHT: f64 = 4.0;
/// By default there are enough passes for this many batches, within the most.
const USUAL_BATCHES: usize = 40;
const MOST_USUAL_PASSES: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OnlineParams {
    /// The most documents in a batch.
    pub batch_size: usize,
    /// From 0.5 to 1. The higher, the sooner the topics stop following each batch.
    pub decay: f64,
}

impl Default for OnlineParams {
    fn default() -> Self {
        Self {
            batch_size: 2048,
            decay: 0.7,
        }
    }
}

impl OnlineParams {
    pub(super) fn check(self) -> Result<()> {
        let problem = match self {
            Self { batch_size: 0, .. } => "--batch-size must be at least 1".to_owned(),
            Self {
                decay: 0.5..=1.0, ..
            } => return Ok(()),
            Self { decay, .. } => format!("--decay must be from 0.5 to 1, not {decay}"),
        };
        Err(Error::Setting(problem))
    }
}

impl LdaParams {
    fn passes(&self, batches: usize) -> u32 {
        self.iterations
            .unwrap_or(USUAL_BATCHES.div_ceil(batches).min(MOST_USUAL_PASSES) as u32)
    }

    pub(super) fn online_needs(&self, size: Size) -> Needs {
        let batches = size.documents.div_ceil(self.online.batch_size);
        let (passes, held) = (
            self.passes(batches).into(),
            (size.tokens / batches as u64)
                .max(SAMPLE_TOKENS)
                .min(size.tokens),
        );
        Needs {
            tokens: size.tokens,
            passes: passes..=passes,
            model: size.table_bytes() + 16 * held,
            stream: 16 * held,
            checkpoint: 8 * (size.words * size.topics) as u64,
            gpu: 0,
            advice: Size::ADVICE,
        }
    }

    pub(super) fn fit_online(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        mut training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);

        let priors = self.starting_priors(training.filled_documents())?;
        let (topics, words) = (priors.alpha.len(), vocabulary.len());
        let size = Size::of(topics, vocabulary, &training);
        let (mut stream, saved) = Stream::open(self, known, size, run, || {
            self.identity(topics, corpus, vocabulary)
        })?;
        stream.learn_priors = self.learn_priors;
        let mut em = stream.start(size)?;

        let mut counts = TopicCounts::empty(words, topics);
        let mut progress = Progress::new(priors, &training);
        if saved.is_none() {
            drop(counts);
            em.load(stream.sample(0, topics));
            em.pin(&training.pins, em.tokens() / stream.tokens);
            counts = em.first_topics(words, self.seed, run.observer)?;
            progress.steps = START_WEIGHT * stream.batches as f64 * em.tokens() / stream.tokens;
            if em.tokens() < stream.tokens {
                em.pin(&training.pins, 1.0);
                let sample = |step| stream.sample(step as u32, topics);
                em.widen_topics(&mut counts, stream.tokens, sample, run.observer)?;
            }
        }
        let priors = stream.run(em, &mut counts, (progress, saved), &mut training)?;
        let (family, counts) = (Family::Lda(priors), counts.finish());
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            family,
            counts,
            training,
        ))
    }

    /// Continues an online model on new documents, with its own words, priors and topic numbers.
    ///
    /// The model's counts stay whole, as a prior under those of the new documents, so each document
    /// counts the same whenever it came. Of these settings, `iterations`, `online`, `min_tokens` and
    /// `seed` apply.
    pub fn update(
        &self,
        model: &TopicModel,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.update_in(model, corpus, &Run::new(engine, observer))
    }

    /// As [`update`](Self::update), with checkpoints.
    pub fn update_in(&self, model: &TopicModel, corpus: &Corpus, run: &Run) -> Result<TopicModel> {
        self.check()?;
        run.train(|run| self.add_documents(model, corpus, run))
    }

    fn add_documents(&self, model: &TopicModel, corpus: &Corpus, run: &Run) -> Result<TopicModel> {
        let priors = Self::check_updatable(model)?.clone();
        let (vocabulary, topics) = (model.vocabulary(), model.topic_count());
        if let Some(part) = model.trained_part(corpus)? {
            let percent = 100.0 * part;
            run.observer.warn(&format!("the model has met about {percent:.0}% of these documents before, and now counts them twice"))?;
        }
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let added = Training::begin(Some(Method::Online), self.seed, &known)?;
        let size = Size::of(topics, vocabulary, &added);
        let identify = || {
            let earlier = crc32fast::hash(bytemuck::cast_slice(&model.counts().counts));
            Ok(self.identity(topics, corpus, vocabulary)?.with(
                "--update",
                format_args!("a model with checksum {earlier:08x}"),
            ))
        };
        let (mut stream, saved) = Stream::open(self, known, size, run, identify)?;
        let em = stream.start(size)?;

        let mut training = model.training().clone();
        training.add_documents(added);
        let mut counts = TopicCounts::continuing(model);
        let priors = stream.run(
            em,
            &mut counts,
            (Progress::new(priors, &training), saved),
            &mut training,
        )?;
        let (family, counts) = (Family::Lda(priors), counts.finish());
        let mut updated = TopicModel::new(vocabulary.clone(), topics, family, counts, training);
        updated.name_topics(
            (0..topics).filter_map(|topic| Some((topic, model.topic_name(topic)?.to_owned()))),
        )?;
        Ok(updated)
    }

    /// The model's priors, if [`update`](Self::update) can continue it.
    pub fn check_updatable(model: &TopicModel) -> Result<&Priors> {
        let is_online = model.training().method == Some(Method::Online);
        model.priors().filter(|_| is_online).ok_or_else(|| {
            let problem = "--update continues only an LDA model trained with --method online\n  \
                Train that way, or train again on the old and the new documents together.";
            Error::Setting(problem.to_owned())
        })
    }
}

/// The passes over one corpus.
struct Stream<'a> {
    params: &'a LdaParams,
    known: KnownWords<'a>,
    documents: usize,
    tokens: f64,
    learn_priors: bool,
    batches: usize,
    run: &'a Run<'a>,
    checkpointer: Checkpointer<'a>,
    _memory: Charge,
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

impl<'a> Stream<'a> {
    fn open(
        params: &'a LdaParams,
        known: KnownWords<'a>,
        size: Size,
        run: &'a Run<'a>,
        identify: impl FnOnce() -> Result<Identity>,
    ) -> Result<(Self, Option<Saved<Progress>>)> {
        if !run.team.is_alone() {
            let problem = "online LDA takes one batch after another, so it runs on one device; use --method gibbs or variational";
            return Err(Error::Setting(problem.to_owned()));
        }
        let batches = size.documents.div_ceil(params.online.batch_size);
        Size {
            documents: size.documents.div_ceil(batches),
            ..size
        }
        .check()?;
        let (_memory, (checkpointer, saved)) = (
            params.online_needs(size).reserve()?,
            Checkpointer::open(run, identify)?,
        );
        let (documents, tokens) = (size.documents, size.tokens as f64);
        Ok((
            Self {
                params,
                known,
                documents,
                tokens,
                learn_priors: false,
                batches,
                run,
                checkpointer,
                _memory,
            },
            saved,
        ))
    }

    fn start(&mut self, size: Size) -> Result<Em> {
        let size = Size {
            documents: self.documents.div_ceil(self.batches),
            tokens: (self.tokens / self.batches as f64) as u64,
            ..size
        };
        let em = Em::for_training(size, &self.run.engine, self.run.observer)?;
        self.checkpointer.expect_faults_of(&em.engine);
        Ok(em)
    }

    /// Documents that have words, from all over the corpus.
    fn sample(&self, number: u32, topics: usize) -> Counts {
        let order = Shuffle::new(self.documents, self.params.seed, !number);
        let most_documents = SAMPLE_DOCUMENTS.min(SAMPLE_CELLS / topics);
        let (mut chosen, mut tokens) = (Vec::new(), 0);
        for document in (0..self.documents).map(|place| order.at(place)) {
            if tokens >= SAMPLE_TOKENS || chosen.len() == most_documents {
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

    /// The places of a batch in a pass's order. No batch is a small remainder, which would be noisy.
    fn places(&self, batch: usize) -> Range<usize> {
        let cut = |batch: usize| self.documents as u128 * batch as u128 / self.batches as u128;
        cut(batch) as usize..cut(batch + 1) as usize
    }

    /// Returns the priors.
    fn run(
        &mut self,
        mut em: Em,
        counts: &mut TopicCounts,
        (mut progress, saved): (Progress, Option<Saved<Progress>>),
        training: &mut Training,
    ) -> Result<Priors> {
        em.pin(&training.pins, 1.0);
        if let Some(saved) = saved {
            counts.restore(&saved)?;
            progress = saved.state;
        }
        let passes = self.params.passes(self.batches);
        let planned = passes as usize * self.batches;
        while progress.done < planned {
            let (pass, batch) = (
                (progress.done / self.batches) as u32 + 1,
                progress.done % self.batches,
            );
            let order = Shuffle::new(self.documents, self.params.seed, pass);
            let words_of = |at, words: &mut Vec<u32>| self.known.fill(order.at(at), words);
            em.load(Counts::gather(self.places(batch), words_of));
            if em.tokens() > 0.0 {
                progress.steps += 1.0;
                progress.bound +=
                    self.step(&mut em, counts, &mut progress.priors, progress.steps)?;
            }
            (progress.done, progress.tokens) = (progress.done + 1, progress.tokens + em.tokens());
            self.run.observer.report(Event::Step {
                unit: "batch",
                done: progress.done as u64,
                planned: planned as u64,
                tokens: progress.tokens as u64,
                objective: progress.curve.last().map(|point| ("bound", point.1)),
            })?;
            if batch + 1 == self.batches {
                if self.learn_priors {
                    let beta = progress.priors.beta;
                    progress.priors.beta = improved_beta(
                        beta,
                        &Evidence::of_topics(counts, beta),
                        counts.word_count(),
                    );
                }
                progress.curve.push((
                    training.iterations + pass,
                    std::mem::take(&mut progress.bound) / self.tokens,
                ));
            }
            if progress.done < planned && self.checkpointer.is_due() {
                let mut file = ContainerWriter::default();
                counts.add_to(&mut file);
                self.checkpointer
                    .save(format!("batch {}", progress.done), &progress, file)?;
            }
        }
        (training.iterations, training.curve) = (training.iterations + passes, progress.curve);
        Ok(progress.priors)
    }

    /// Returns the batch's bound under the topics that it met.
    fn step(
        &self,
        em: &mut Em,
        counts: &mut TopicCounts,
        priors: &mut Priors,
        steps: f64,
    ) -> Result<f64> {
        let rate = libm::pow(steps, -self.params.online.decay);
        let weight = self.tokens / em.tokens();
        let blend = Blend {
            keep: 1.0 - rate,
            gain: rate * weight,
        };
        let logs = em.update(&Rule::lda(priors), counts, blend)?;
        let documents = Evidence::of_documents(em, &priors.alpha)?;
        if self.learn_priors {
            let improved = improved_alpha(&priors.alpha, &documents, weight);
            for (alpha, improved) in priors.alpha.iter_mut().zip(improved) {
                *alpha += rate.sqrt() * (improved - *alpha);
            }
        }
        Ok(logs.of_words() + documents.log)
    }
}
