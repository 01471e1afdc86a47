//! Stochastic variational inference (Hoffman, Blei and Bach, 2010), which holds one batch of
//! documents at a time.
//!
//! Batch `t` moves the topics a part `(offset + t)^-decay` of the way to what they would be if the whole
//! corpus were like it. Batches are drawn from all over the corpus, which may be sorted by label.

mod stream;

use serde::Deserialize;

use super::LdaParams;
use crate::message::{field, field_is};
use crate::models::Options;
use crate::models::em::Size;
use crate::models::lda::Lda;
use crate::models::topic::{Method, Priors, TopicModel, Training};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};
use stream::{Origin, Stream};

/// The first topics come from samples, of at most this many tokens, documents, and
/// documents x topics.
const SAMPLE_TOKENS: u64 = 1 << 20;
const SAMPLE_DOCUMENTS: usize = 1 << 16;
const SAMPLE_CELLS: usize = 1 << 26;
/// By default there are enough passes for this many batches, within the most.
const DEFAULT_BATCHES: usize = 40;
const MAX_DEFAULT_PASSES: usize = 20;

fn max_sample_documents(topics: usize) -> usize {
    SAMPLE_DOCUMENTS.min(SAMPLE_CELLS / topics)
}

impl LdaParams {
    fn passes(&self, batches: usize) -> u32 {
        self.iterations
            .unwrap_or(DEFAULT_BATCHES.div_ceil(batches).min(MAX_DEFAULT_PASSES) as u32)
    }

    pub(super) fn online_resources(&self, size: Size) -> ResourceEstimate {
        let batches = size.documents.div_ceil(self.online.batch_size);
        let passes = self.passes(batches).into();
        let held = (size.tokens / batches as u64)
            .max(SAMPLE_TOKENS)
            .min(size.tokens);
        let documents = max_sample_documents(size.topics).max(self.online.batch_size);
        let largest_step = Size {
            documents: documents.min(size.documents),
            tokens: held,
            ..size
        };
        ResourceEstimate {
            tokens: size.tokens,
            passes: passes..=passes,
            model: size.table_bytes() + 16 * held,
            stream: 16 * held,
            checkpoint: 8 * (size.words * size.topics) as u64,
            gpu: largest_step.gpu_bytes(),
            advice: Size::advice(),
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
        let topics = priors.alpha.len();
        let stream = Stream::new(self, known, Size::of(topics, vocabulary, &training));
        let identify = || self.identity(topics, corpus, vocabulary);
        let fitted = stream.fit(Origin::Random(priors), &mut training, run, identify)?;
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            Lda::new(fitted.priors),
            fitted.counts,
            training,
        ))
    }

    /// The default settings for [`update`](Self::update): the model's own batches and `min_tokens`.
    pub fn for_update(model: &TopicModel) -> Result<Self> {
        Self::check_updatable(model)?;
        let earlier = Self::from_fields(&model.param_fields());
        Ok(Self {
            method: Method::Online,
            online: earlier.online,
            min_tokens: earlier.min_tokens,
            ..Default::default()
        })
    }

    fn from_fields(fields: &Options) -> Self {
        Self::deserialize(fields).expect("an LDA model has LDA's settings")
    }

    /// Continues an online model on new documents, with its own words, priors and topic numbers.
    ///
    /// The model's counts stay whole, as a prior under those of the new documents, so each document
    /// counts the same whenever it came. Of these settings, `iterations`, `online`, `min_tokens` and
    /// `seed` apply. It fails if the model was already trained on many of the documents.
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
        // An update keeps the topics' numbers, so any edits apply to its result as they did before.
        let updated = run.train(|run| self.add_documents(model.unedited(), corpus, run))?;
        Ok(updated.with_edits_of(model))
    }

    fn add_documents(&self, model: &TopicModel, corpus: &Corpus, run: &Run) -> Result<TopicModel> {
        let priors = Self::check_updatable(model)?.clone();
        let vocabulary = model.vocabulary();
        let topics = model.topic_count();
        let record = &model.training().record;
        record.check_update(vocabulary, corpus, run.observer)?;
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let added = Training::begin(Some(Method::Online), self.seed, &known)?;
        let size = Size::of(topics, vocabulary, &added);
        let identify = || {
            let earlier = crc32fast::hash(bytemuck::cast_slice(&model.counts().counts));
            Ok(self.identity(topics, corpus, vocabulary)?.with(
                &field("update"),
                format_args!("a model with checksum {earlier:08x}"),
            ))
        };
        let mut training = model.training().clone();
        training.add_documents(added, run.observer)?;
        if let Some(fields) = model.given_fields() {
            let params = Self {
                online: self.online,
                min_tokens: self.min_tokens,
                ..Self::from_fields(fields)
            };
            training.record_params(Lda::KIND, &params);
        }
        let origin = Origin::Model(model, priors);
        let fitted = Stream::new(self, known, size).fit(origin, &mut training, run, identify)?;
        let family = Lda::new(fitted.priors);
        let mut updated =
            TopicModel::new(vocabulary.clone(), topics, family, fitted.counts, training);
        updated.name_topics(
            (0..topics).filter_map(|topic| Some((topic, model.topic_name(topic)?.to_owned()))),
        )?;
        Ok(updated)
    }

    /// The model's priors, if [`update`](Self::update) can continue it.
    pub(crate) fn check_updatable(model: &TopicModel) -> Result<&Priors> {
        let is_online = model.training().method == Some(Method::Online);
        model.priors().filter(|_| is_online).ok_or_else(|| {
            let problem = format!(
                "{} continues only an LDA model trained with {}\n  \
                Train that way, or train again on the old and the new documents together.",
                field("update"),
                field_is("method", "online")
            );
            Error::setting(problem)
        })
    }
}
