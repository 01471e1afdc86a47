//! Steps of the EM kernels from random topics, in a form that engines can be compared by.

use super::timing::{Span, Stopwatch};
use crate::corpus::Counts;
pub(super) use crate::models::em::AFTER_ONE_STEP;
use crate::models::em::{
    Blend, Covariates, Em, EmJob, NormalPrior, Rule, Size, Tables, TopicCounts,
};
use crate::models::topic::Priors;
use crate::{Engine, Observer, Result};

/// As [`AFTER_ONE_STEP`], for both parts of a [`Gap`] once differences have had time to grow.
pub(super) const AFTER_MANY_STEPS: f64 = 1e-2;

/// The Hessians in a step of Laplace EM, and a document's passes.
const SAMPLED: usize = 32;
const LAPLACE_PASSES: u32 = 2;
/// The variances of the steps from each period to the next.
const PERIOD_STEPS: [f64; 4] = [0.1, 0.1, 2.0, 0.01];

#[derive(Debug, Clone, Copy)]
pub(super) enum Model<'a> {
    Variational(&'a Priors),
    Plsi {
        topics: usize,
        tempering: f64,
    },
    /// Under a generated prior. Each of several `groups` has its own topics.
    Laplace {
        topics: usize,
        groups: usize,
    },
    /// The documents take turns in a few periods, with uneven steps between those.
    Dynamic(&'a Priors),
}

pub(super) struct Outcome {
    tables: Tables,
    /// The last step's, for each token.
    objective: f64,
    pub span: Span,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    /// See [`Tables::gap`].
    pub tokens: f64,
    pub objective: f64,
}

impl Model<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Variational(_) => "variational",
            Self::Plsi { .. } => "plsi",
            Self::Laplace { groups: 1, .. } => "laplace",
            Self::Laplace { .. } => "laplace in groups",
            Self::Dynamic(_) => "dynamic",
        }
    }

    pub fn run(
        self,
        (documents, words): (&Counts, usize),
        steps: u32,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let normal;
        let mut covariates = Covariates::default();
        let mut group_count = 1;
        let (rule, topics) = match self {
            Self::Laplace { topics, groups } => {
                normal = NormalPrior::generated(topics);
                covariates = Covariates::generated(documents, groups, SAMPLED);
                group_count = groups;
                (Rule::laplace(&normal, LAPLACE_PASSES), topics)
            }
            Self::Dynamic(Priors { alpha, .. }) => {
                group_count = PERIOD_STEPS.len() + 1;
                let periods = (0..documents.len()).map(|document| (document % group_count) as u32);
                covariates = Covariates::of_groups(&Vec::from_iter(periods));
                (Rule::dynamic(alpha, &PERIOD_STEPS, 3), alpha.len())
            }
            Self::Variational(priors) => (Rule::lda(priors), priors.alpha.len()),
            Self::Plsi { topics, tempering } => (Rule::plsi(tempering, 3), topics),
        };
        let size = Size {
            topics,
            words,
            documents: documents.len(),
            tokens: 0,
            groups: group_count,
            has_periods: matches!(self, Self::Dynamic(_)),
            terms: covariates.terms,
        };
        let mut watch = Stopwatch::start(engine)?;
        let mut em = Em::start(
            EmJob::continuing(size, rule.prior.kind())?,
            engine,
            observer,
        )?;
        em.load_with(documents.clone(), covariates);
        em.restore(TopicCounts::random(size.rows(), topics, 1))?;
        watch.end_setup()?;
        let mut objective = 0.0;
        for _ in 0..steps {
            let statistics = em.iterate(&rule, Blend::REPLACE)?;
            objective = match self {
                Self::Variational(priors) => {
                    let of_topics = em.topic_evidence(priors.beta)?.log();
                    statistics.logs.entropy() + statistics.evidence.log() + of_topics
                }
                Self::Dynamic(_) => statistics.bound_of_documents(),
                Self::Plsi { .. } | Self::Laplace { .. } => match rule.prior.normal() {
                    Some(prior) => statistics.laplace_bound(prior),
                    None => statistics.logs.of_words(),
                },
            };
        }
        Ok(Outcome {
            span: watch.stop()?,
            objective: objective / em.tokens(),
            tables: Tables::of(&mut em)?,
        })
    }
}

impl Outcome {
    pub fn gap(&self, other: &Self) -> Gap {
        Gap {
            tokens: self.tables.gap(&other.tables),
            objective: (self.objective - other.objective).abs(),
        }
    }
}

impl Gap {
    pub fn is_within(self, allowed: f64) -> bool {
        self.tokens <= allowed && self.objective <= allowed
    }
}
