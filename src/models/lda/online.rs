//! Stochastic variational inference (Hoffman, Blei and Bach, 2010), which holds one batch of
//! documents at a time.
//!
//! Batch `t` moves the topics a part `(offset + t)^-decay` of the way to what they would be if the whole
//! corpus were like it. Batches are drawn from all over the corpus, which may be sorted by label.

use std::ops::Range;

use super::LdaParams;
use super::variational::{improved_alpha, improved_beta};
use crate::compute::random::Shuffle;
use crate::corpus::{Counts, KnownWords};
use crate::models::em::{Blend, Em, Evidence, Rule, Size, TopicCounts};
use crate::models::topic::{Family, Method, Priors, TopicModel, Training};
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
    pub(super) fn fit_online(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let mut training = Training::begin(Some(Method::Online), self.seed, &known)?;
        training.learned_priors = self.learn_priors;
        let mut priors = self.starting_priors(training.filled_documents())?;
        let mut stream = Stream::new(self, known, &training, self.learn_priors);
        let (topics, words) = (priors.alpha.len(), vocabulary.len());
        let mut em = stream.start(topics, words, engine, observer)?;

        em.load(stream.sample(0, topics));
        let mut counts = em.first_topics(words, self.seed, observer)?;
        stream.steps = START_WEIGHT * stream.batches as f64 * em.tokens() / stream.tokens;
        if em.tokens() < stream.tokens {
            let sample = |step| stream.sample(step as u32, topics);
            em.widen_topics(&mut counts, stream.tokens, sample, observer)?;
        }
        stream.run(em, &mut counts, &mut priors, &mut training, observer)?;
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
        self.check()?;
        let mut priors = Self::check_updatable(model)?.clone();
        let (vocabulary, topics) = (model.vocabulary(), model.topic_count());
        if let Some(part) = model.trained_part(corpus)? {
            let percent = 100.0 * part;
            observer.warn(&format!("the model has met about {percent:.0}% of these documents before, and now counts them twice"))?;
        }
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let added = Training::begin(Some(Method::Online), self.seed, &known)?;
        let mut stream = Stream::new(self, known, &added, false);
        let em = stream.start(topics, vocabulary.len(), engine, observer)?;

        let mut training = model.training().clone();
        training.add_documents(added);
        let mut counts = TopicCounts::continuing(model);
        stream.run(em, &mut counts, &mut priors, &mut training, observer)?;
        let (family, counts) = (Family::Lda(priors), counts.finish());
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            family,
            counts,
            training,
        ))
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
    /// Batches so far, which set the rate.
    steps: f64,
}

impl<'a> Stream<'a> {
    fn new(params: &'a LdaParams, known: KnownWords<'a>, size: &Training, learn: bool) -> Self {
        let documents = size.documents as usize;
        Self {
            params,
            known,
            documents,
            tokens: size.tokens as f64,
            learn_priors: learn,
            batches: documents.div_ceil(params.online.batch_size),
            steps: 0.0,
        }
    }

    fn start(
        &self,
        topics: usize,
        words: usize,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Em> {
        let size = Size {
            topics,
            words,
            documents: self.documents.div_ceil(self.batches),
            tokens: (self.tokens / self.batches as f64) as u64,
        };
        Em::for_training(size, engine, observer)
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

    fn run(
        &mut self,
        mut em: Em,
        counts: &mut TopicCounts,
        priors: &mut Priors,
        training: &mut Training,
        observer: &dyn Observer,
    ) -> Result<()> {
        let usual = USUAL_BATCHES.div_ceil(self.batches).min(MOST_USUAL_PASSES);
        let passes = self.params.iterations.unwrap_or(usual as u32);
        let (mut done, mut tokens) = (0, 0.0);
        for pass in 1..=passes {
            let (order, mut bound) = (Shuffle::new(self.documents, self.params.seed, pass), 0.0);
            for batch in 0..self.batches {
                let words_of = |at, words: &mut Vec<u32>| self.known.fill(order.at(at), words);
                em.load(Counts::gather(self.places(batch), words_of));
                if em.tokens() > 0.0 {
                    bound += self.step(&mut em, counts, priors)?;
                }
                (done, tokens) = (done + 1, tokens + em.tokens());
                observer.report(Event::Step {
                    unit: "batch",
                    done,
                    planned: u64::from(passes) * self.batches as u64,
                    tokens: tokens as u64,
                    objective: training.curve.last().map(|point| ("bound", point.1)),
                })?;
            }
            if self.learn_priors {
                let topics = Evidence::of_topics(counts, priors.beta);
                priors.beta = improved_beta(priors.beta, &topics, counts.word_count());
            }
            training.iterations += 1;
            training
                .curve
                .push((training.iterations, bound / self.tokens));
        }
        Ok(())
    }

    /// Returns the batch's bound under the topics that it met.
    fn step(&mut self, em: &mut Em, counts: &mut TopicCounts, priors: &mut Priors) -> Result<f64> {
        self.steps += 1.0;
        let rate = libm::pow(self.steps, -self.params.online.decay);
        let weight = self.tokens / em.tokens();
        let blend = Blend {
            keep: 1.0 - rate,
            gain: rate * weight,
        };
        let logs = em.update(&Rule::lda(priors), counts, blend)?;
        let documents = Evidence::of_documents(em, &priors.alpha);
        if self.learn_priors {
            let improved = improved_alpha(&priors.alpha, &documents, weight);
            for (alpha, improved) in priors.alpha.iter_mut().zip(improved) {
                *alpha += rate.sqrt() * (improved - *alpha);
            }
        }
        Ok(logs.of_words() + documents.log)
    }
}
