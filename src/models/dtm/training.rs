//! From settings and dated documents to a model.

use std::sync::Arc;

use ndarray::Array1;

use super::method::{Carried, Dynamic, MAX_TRIAL_ITERATIONS};
use super::{Dtm, DtmParams};
use crate::corpus::{Folds, Groups, KnownWords, Timeline};
use crate::message::field;
use crate::models::em::{BatchFit, Fitted, PriorKind, Size};
use crate::models::topic::{
    DEFAULT_BETA, Periods, Priors, SeedCounts, TopicModel, Training, seed_words_in_brief,
    topics_with_seeds,
};
use crate::models::{Estimator, Model, Stepwise, TrainingSet, UnusedOptions, options_of};
use crate::train::{Identity, ResourceEstimate, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Silent, Vocabulary};

/// One document in so many is held out while the drift is chosen.
const FOLDS: usize = 10;

impl DtmParams {
    /// Trains a model on documents that have the column of times. Its bytes do not depend on the number of threads.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        self.check()?;
        let dated = Dated::of(self, corpus, run.observer)?;
        Plan::new(self, &dated, vocabulary)?.fit(run)
    }
}

impl Estimator for DtmParams {
    fn check(&self) -> Result<()> {
        DtmParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn unused_options(&self) -> Vec<UnusedOptions> {
        Vec::from_iter(self.seed_topics.is_empty().then(UnusedOptions::seed_weight))
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }
}

impl Stepwise for DtmParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let dated = Dated::of(self, corpus, &Silent)?;
        let plan = Plan::new(self, &dated, vocabulary)?;
        let mut resources = plan.size.batch_resources(self.iterations, 1);
        let trials = u64::from(self.drift.is_none()) * MAX_TRIAL_ITERATIONS;
        resources.passes = *resources.passes.start()..=resources.passes.end() + trials;
        Ok((Box::new(plan.params), resources))
    }
}

/// The documents that have a time, and their periods.
struct Dated<'a> {
    all: &'a Corpus,
    /// Those that have a time, unless all do.
    some: Option<Corpus>,
    timeline: Timeline,
    periods: Vec<u32>,
}

impl<'a> Dated<'a> {
    fn of(params: &DtmParams, corpus: &'a Corpus, observer: &dyn Observer) -> Result<Self> {
        let (timeline, placement) = Timeline::fit(params.time_options(corpus)?, corpus, observer)?;
        let mut some = None;
        let is_dated = |period: &u32| (*period as usize) < timeline.len();
        if let Some(undated) = placement.undated(&timeline, corpus) {
            observer.warn(&format!("{undated}\n  They take no part in training."))?;
            let kept = (0..corpus.document_count()).filter(|&at| is_dated(&placement.periods[at]));
            some = Some(corpus.subset(&Vec::from_iter(kept))?);
        }
        Ok(Self {
            all: corpus,
            some,
            periods: placement.periods.into_iter().filter(is_dated).collect(),
            timeline,
        })
    }

    fn corpus(&self) -> &Corpus {
        self.some.as_ref().unwrap_or(self.all)
    }
}

/// A training run whose sizes are settled.
struct Plan<'a> {
    /// With all that was left to the corpus, but for the drift.
    params: DtmParams,
    dated: &'a Dated<'a>,
    vocabulary: &'a Vocabulary,
    known: KnownWords<'a>,
    size: Size,
}

impl<'a> Plan<'a> {
    fn new(params: &DtmParams, dated: &'a Dated, vocabulary: &'a Vocabulary) -> Result<Self> {
        let known = vocabulary
            .known_words(dated.corpus())?
            .at_least(params.min_tokens);
        let sizes = Training::sizes(&known)?;
        let topics =
            topics_with_seeds(params.topics, &params.seed_topics, sizes.filled_documents())?;
        let timeline = &dated.timeline;
        Ok(Self {
            params: DtmParams {
                topics: Some(topics),
                date_column: timeline.period().map(|_| timeline.column().to_owned()),
                period: timeline.period(),
                period_width: timeline.width(),
                ..params.clone()
            },
            dated,
            vocabulary,
            known,
            size: Size {
                groups: timeline.len(),
                has_periods: true,
                ..Size::of(topics, vocabulary, &sizes)
            },
        })
    }

    fn fit(mut self, run: &Run) -> Result<TopicModel> {
        let params = &mut self.params;
        let mut training = Training::begin(None, params.seed, &self.known)?;
        training.learned_priors = true;
        training.seed_counts = SeedCounts::new(
            (&params.seed_topics, params.seed_weight),
            self.size.topics,
            self.vocabulary,
            run.observer,
        )?;
        params.seed_topics = (training.seed_counts).as_used(&params.seed_topics, self.vocabulary);
        training.record_params(Dtm::KIND, params);
        let held_out = match self.params.drift {
            Some(_) => Vec::new(),
            None => self.held_out()?,
        };
        let mut model = run.train(|run| self.train(training.clone(), &held_out, run))?;
        model.name_seeded_topics(&self.params.seed_topics)?;
        Ok(model)
    }

    /// Whether each document is held out while the drift is chosen. Every period gives its part.
    ///
    /// Copies and the pieces of one text stay together. Otherwise a text would vouch for its own words as those of
    /// its period.
    fn held_out(&self) -> Result<Vec<bool>> {
        let corpus = self.dated.corpus();
        corpus.require("choosing the drift on", Folds::BYTES_PER_DOCUMENT)?;
        let periods = Vec::from_iter(self.dated.periods.iter().map(|&period| period as usize));
        let groups = Groups::of_texts(corpus, &[])?;
        let folds = Folds::new(&groups, &periods, FOLDS, self.params.seed).of_documents;
        let mut tokens = [0; FOLDS];
        for (&fold, length) in folds.iter().zip(self.known.lengths()) {
            tokens[fold] += length as u64;
        }
        // The first folds were dealt the largest texts.
        let last = tokens.iter().rposition(|&tokens| tokens > 0);
        match last.filter(|&fold| tokens[fold] < self.size.tokens) {
            Some(fold) => Ok(folds.iter().map(|&own| own == fold).collect()),
            None => Err(Error::input(
                corpus.name(),
                format!(
                    "choosing the drift needs two different texts, so that one can be held out\n  Give {}.",
                    field("drift")
                ),
            )),
        }
    }

    fn train(&self, mut training: Training, held_out: &[bool], run: &Run) -> Result<TopicModel> {
        let size = self.size;
        let fit = BatchFit {
            known: &self.known,
            size,
            prior: PriorKind::Dirichlet,
            iterations: self.params.iterations,
            restarts: 1,
            covariates: None,
            run,
        };
        let method = Dynamic {
            known: &self.known,
            timeline: &self.dated.timeline,
            periods: &self.dated.periods,
            held_out,
            share: &self.known.corpus.share(&*run.communicator),
            tokens: size.tokens,
        };
        let first = Carried::new(size.topics, self.params.drift);
        let Fitted { mut em, own, .. } =
            fit.fit(&mut training, || self.identity(), first, method)?;
        training.correct_last_point(Dynamic::last_bound(&mut em, &own)?);

        let shares = own.shares.expect("training ends with an iteration");
        let topics = em.into_topics()?;
        let periods = Periods {
            timeline: self.dated.timeline.clone(),
            drift: own.drift.expect("it is chosen before the iterations"),
            tokens: &shares * &Array1::from_iter(topics.totals()),
        };
        let (together, of_periods) = topics.finish_groups(&shares);
        let priors = Priors {
            alpha: own.alpha,
            beta: DEFAULT_BETA,
        };
        let family = Arc::new(Dtm::new(priors, periods, of_periods));
        let vocabulary = self.vocabulary.clone();
        Ok(TopicModel::new(
            vocabulary,
            size.topics,
            family,
            together,
            training,
        ))
    }

    fn identity(&self) -> Result<Identity> {
        let mut options = options_of(&self.params);
        if !self.params.seed_topics.is_empty() {
            options["seed_words"] = seed_words_in_brief(&self.params.seed_topics).into();
        }
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(bytemuck::cast_slice(self.dated.timeline.starts()));
        checksum.update(bytemuck::cast_slice(&self.dated.periods));
        Ok(
            Identity::new(Dtm::TITLE, self.dated.corpus(), self.vocabulary)?
                .with_options(options, &options_of(&DtmParams::default()))
                .with(
                    "the periods' checksum",
                    format_args!("{:08x}", checksum.finalize()),
                ),
        )
    }
}
