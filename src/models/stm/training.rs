//! Laplace EM: each document goes toward the mode of its posterior, and the prior and the topics follow.
//!
//! A document keeps its position between iterations, and makes only a few passes in each. Hessians cost the
//! cube of the topics, so they are taken for a fixed sample of the documents.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::columns::{Coding, Columns};
use super::regression::{Regression, centred};
use super::{CTM_KIND, STM_KIND, Stm, StmParams};
use crate::corpus::KnownWords;
use crate::models::em::{
    BatchFit, Blend, Covariates, Em, Fitted, Iterated, Moments, NormalPrior, PriorKind, Rule, Size,
};
use crate::models::options_of;
use crate::models::topic::{
    LogisticNormal, SeedCounts, TopicModel, TopicVariants, Training, seed_words_in_brief,
};
use crate::store::Spill;
use crate::train::{Identity, ResourceEstimate, Run};
use crate::{Corpus, Error, Result, Vocabulary};

/// A document's passes in the first iteration, which starts from the prior's mean, and in each later one.
const FIRST_PASSES: u32 = 10;
const PASSES: u32 = 2;
/// One document in so many is sampled, or more if their Hessians have fewer than so many cells in all.
const SAMPLING_STRIDE: usize = 32;
const MIN_SAMPLED_CELLS: usize = 1 << 16;
const MIN_SAMPLED: usize = 128;
const MAX_SAMPLED: usize = 1024;
/// Topics go on parting long after the bound has levelled off, and their covariance shows it. It rests
/// while no cell moves by more than this, on the scale of a correlation.
const MAX_RESTING_MOVE: f64 = 0.025;

/// What one iteration hands to the next. A checkpoint holds the prior, row by row.
#[derive(Clone, Serialize, Deserialize)]
struct Carried {
    is_warm: bool,
    coefficients: Vec<f64>,
    covariance: Vec<f64>,
    /// The covariance when it last moved.
    #[serde(default)]
    resting: Vec<f64>,
    /// The last iteration's, from which the model is made. Another always follows a checkpoint.
    #[serde(skip)]
    moments: Option<Moments>,
    #[serde(skip)]
    group_shares: Option<Array2<f64>>,
}

impl Carried {
    fn new(regression: &Regression) -> Self {
        Self {
            is_warm: false,
            coefficients: regression.coefficients.iter().copied().collect(),
            covariance: regression.covariance.iter().copied().collect(),
            resting: Vec::new(),
            moments: None,
            group_shares: None,
        }
    }

    fn prior(&self, size: Size) -> Result<NormalPrior> {
        let table = |rows, values: &[f64]| {
            Array2::from_shape_vec((rows, size.topics), values.to_vec())
                .map_err(|_| Error::stored("the checkpoint", "its prior does not fit its settings"))
        };
        let coefficients = table(size.terms, &self.coefficients)?;
        Ok(NormalPrior::new(
            coefficients,
            &table(size.topics, &self.covariance)?,
        ))
    }

    /// Whether `covariance` is near the one that is resting.
    fn rests_at(&self, covariance: &Array2<f64>) -> bool {
        let deviations = covariance.diag().mapv(f64::sqrt);
        let mut cells = covariance.indexed_iter().zip(&self.resting);
        self.resting.len() == covariance.len()
            && cells.all(|(((row, column), now), before)| {
                (now - before).abs() <= MAX_RESTING_MOVE * deviations[row] * deviations[column]
            })
    }

    /// Its objective is the bound under the topics and the prior that it began with.
    fn iterate(&mut self, em: &mut Em, size: Size) -> Result<Iterated> {
        let prior = self.prior(size)?;
        let passes = if self.is_warm { PASSES } else { FIRST_PASSES };
        let rule = Rule {
            warm: self.is_warm,
            ..Rule::laplace(&prior, passes)
        };
        let statistics = em.iterate(&rule, Blend::REPLACE)?;
        let bound = statistics.laplace_bound(&prior);
        let moments = statistics.moments.expect("the prior is logistic-normal");
        let regression = Regression::of(&moments);
        let has_moved = !self.rests_at(&regression.covariance);
        let resting = match has_moved {
            true => regression.covariance.iter().copied().collect(),
            false => std::mem::take(&mut self.resting),
        };
        *self = Self {
            is_warm: true,
            resting,
            moments: Some(moments),
            group_shares: statistics.group_shares,
            ..Self::new(&regression)
        };
        Ok(Iterated {
            objective: bound,
            has_moved,
        })
    }
}

/// A training run whose columns have been read, and whose sizes are settled.
pub(super) struct Plan<'a> {
    params: StmParams,
    corpus: &'a Corpus,
    vocabulary: &'a Vocabulary,
    known: KnownWords<'a>,
    columns: Columns,
    size: Size,
    restarts: u32,
}

impl<'a> Plan<'a> {
    pub fn new(params: &StmParams, corpus: &'a Corpus, vocabulary: &'a Vocabulary) -> Result<Self> {
        Self::with_columns(params, Columns::fit(params, corpus)?, corpus, vocabulary)
    }

    /// `columns` are those of `corpus`.
    pub fn with_columns(
        params: &StmParams,
        columns: Columns,
        corpus: &'a Corpus,
        vocabulary: &'a Vocabulary,
    ) -> Result<Self> {
        let mut params = params.clone();
        let own = &mut params.correlated;
        let known = vocabulary.known_words(corpus)?.at_least(own.min_tokens);
        let sizes = Training::sizes(&known)?;
        let topics = own.topics_for(sizes.filled_documents())?;
        own.topics = Some(topics);
        let restarts = own.restarts_for(sizes.tokens);
        let Coding {
            prevalence,
            content,
        } = &columns.coding;
        Ok(Self {
            size: Size {
                groups: content.as_ref().map_or(1, |content| content.names.len()),
                terms: prevalence.term_count(),
                ..Size::of(topics, vocabulary, &sizes)
            },
            params,
            corpus,
            vocabulary,
            known,
            columns,
            restarts,
        })
    }

    /// The settings with all that was left to the corpus.
    pub fn settled_params(&self) -> StmParams {
        let mut params = self.params.clone();
        params.correlated.restarts = Some(self.restarts);
        params
    }

    pub fn coding(&self) -> &Coding {
        &self.columns.coding
    }

    pub fn resources(&self) -> ResourceEstimate {
        let iterations = self.params.correlated.iterations;
        let resources = self.size.batch_resources(iterations, 1);
        resources.with_restarts(self.restarts)
    }

    pub fn fit(mut self, run: &Run) -> Result<TopicModel> {
        if let Some(design) = &self.coding().prevalence.design {
            design.tell_readings(run.observer)?;
        }
        let own = &mut self.params.correlated;
        let mut training = Training::begin(None, own.seed, &self.known)?;
        training.learned_priors = true;
        training.seed_counts = SeedCounts::new(
            (&own.seed_topics, own.seed_weight),
            self.size.topics,
            self.vocabulary,
            run.observer,
        )?;
        own.seed_topics = (training.seed_counts).as_used(&own.seed_topics, self.vocabulary);
        let params = self.settled_params();
        match params.is_structural() {
            true => training.record_params(STM_KIND, &params),
            false => training.record_params(CTM_KIND, &params.correlated),
        }
        let mut model = run.train(|run| self.train(training.clone(), run))?;
        model.name_seeded_topics(&params.correlated.seed_topics)?;
        Ok(model)
    }

    fn train(&self, mut training: Training, run: &Run) -> Result<TopicModel> {
        let size = self.size;
        let fit = BatchFit {
            known: &self.known,
            size,
            prior: PriorKind::LogisticNormal,
            iterations: self.params.correlated.iterations,
            restarts: self.restarts,
            covariates: Some(&|documents| self.covariates(documents)),
            run,
        };
        let first = Carried::new(&Regression::first(size.terms, size.topics));
        let iterate = |em: &mut Em, carried: &mut Carried| carried.iterate(em, size);
        let Fitted { mut em, own, .. } =
            fit.fit(&mut training, || self.identity(), first, iterate)?;

        // Each point so far was taken just before its M-step.
        let prior = own.prior(size)?;
        let bound = em
            .expect(&Rule::laplace(&prior, PASSES))?
            .laplace_bound(&prior);
        training.correct_last_point(bound);

        let topics = em.into_topics()?;
        let content = self.coding().content.as_ref();
        let (counts, content) = match content.zip(own.group_shares.as_ref()) {
            None => (topics.finish(), None),
            Some((content, shares)) => {
                let (together, of_groups) = topics.finish_groups(shares);
                let variants = TopicVariants {
                    column: content.column.clone(),
                    counts: content.names.iter().cloned().zip(of_groups).collect(),
                };
                (together, Some(variants))
            }
        };
        let moments = own.moments.expect("training ends with an iteration");
        let family = Arc::new(self.family(&moments, content));
        let vocabulary = self.vocabulary.clone();
        Ok(TopicModel::new(
            vocabulary,
            size.topics,
            family,
            counts,
            training,
        ))
    }

    fn covariates(&self, documents: Range<usize>) -> Result<Covariates> {
        let size = self.size;
        let sampled = (size.documents / SAMPLING_STRIDE)
            .max(MIN_SAMPLED_CELLS / size.topics.pow(2))
            .clamp(MIN_SAMPLED, MAX_SAMPLED);
        let groups = self
            .columns
            .groups
            .iter()
            .flat_map(|all| &all[documents.clone()]);
        let cells = documents.start * size.terms..documents.end * size.terms;
        let mut rows = Spill::zeroed(cells.len())?;
        rows.copy_from_slice(&self.columns.rows[cells]);
        Ok(Covariates {
            terms: size.terms,
            rows,
            groups: groups.copied().collect(),
            sampled: Covariates::sample(&self.known.lengths(), sampled, documents.clone()),
        })
    }

    fn family(&self, moments: &Moments, content: Option<TopicVariants>) -> Stm {
        let posterior_covariance = centred(moments.posterior_covariance());
        let prevalence = &self.coding().prevalence;
        let design = prevalence.design.clone();
        let marginal = design.is_some().then(|| {
            let marginal = Regression::marginal(moments);
            LogisticNormal {
                covariance: marginal.covariance,
                coefficients: marginal.coefficients,
                posterior_covariance: posterior_covariance.clone(),
                design: None,
            }
        });
        let regression = Regression::of(moments);
        Stm {
            is_structural: self.params.is_structural(),
            prior: LogisticNormal {
                covariance: regression.covariance,
                coefficients: prevalence.unstandardised(regression.coefficients),
                posterior_covariance,
                design,
            },
            marginal,
            content,
        }
    }

    fn identity(&self) -> Result<Identity> {
        let mut options = options_of(&self.settled_params());
        let seeds = &self.params.correlated.seed_topics;
        if !seeds.is_empty() {
            options["seed_words"] = seed_words_in_brief(seeds).into();
        }
        let groups = self.columns.groups.as_deref().unwrap_or_default();
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(bytemuck::cast_slice(&self.columns.rows));
        checksum.update(bytemuck::cast_slice(groups));
        let title = if self.params.is_structural() {
            "STM"
        } else {
            "CTM"
        };
        Ok(Identity::new(title, self.corpus, self.vocabulary)?
            .with_options(options, &options_of(&StmParams::default()))
            .with(
                "the columns' checksum",
                format_args!("{:08x}", checksum.finalize()),
            ))
    }
}
