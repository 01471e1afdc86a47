//! New documents' shares: those at the mode of each one's posterior, given its words and its columns.

use std::ops::Range;

use ndarray::{Array2, s};
use rayon::prelude::*;

use crate::corpus::{Counts, DesignRows};
use crate::models::em::{Covariates, FixedTopics, MAX_POSITION, NormalPrior, PriorKind, softmax};
use crate::models::topic::{InferenceRun, LogisticNormal, TopicModel, tell_of_lack};
use crate::{Corpus, Engine, Event, Observer, Result};

/// The most Hessians that the bound takes in a batch. With more documents they stand for the rest.
const MAX_SAMPLED: usize = 2048;

/// A model's prior and topics for each document of one corpus.
struct Inference<'a> {
    topics: FixedTopics<'a>,
    /// The engine is given each document's mean as its covariates, so the coefficients are the identity.
    /// Large terms then cancel in double precision.
    prior: NormalPrior,
    coefficients: Array2<f64>,
    rows: Option<DesignRows>,
    groups: Option<Vec<u32>>,
}

/// The model's own prior, or the marginal one if the corpus has none of its formula's columns.
fn prior_for(
    model: &TopicModel,
    corpus: &Corpus,
    observer: &dyn Observer,
) -> Result<LogisticNormal> {
    const HAS_PRIOR: &str = "the model is correlated or structural";
    let prior = model.logistic_normal().expect(HAS_PRIOR);
    let columns = prior
        .design
        .iter()
        .flat_map(|design| design.formula().columns());
    let columns = Vec::from_iter(columns);
    let is_lacking =
        !columns.is_empty() && columns.iter().all(|name| corpus.column(name, "").is_err());
    match is_lacking
        .then(|| model.family().without_covariates())
        .flatten()
    {
        Some(family) => {
            tell_of_lack(
                &columns,
                "the prior of an average document",
                corpus,
                observer,
            )?;
            Ok(family.logistic_normal().expect(HAS_PRIOR).clone())
        }
        None => Ok(prior.clone()),
    }
}

impl<'a> Inference<'a> {
    fn start(
        model: &'a TopicModel,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let prior = prior_for(model, corpus, observer)?;
        let rows = prior.design.map(|design| design.rows(corpus)).transpose()?;
        let groups = model.variant_of_each(corpus)?;
        let group_count = match model.variants() {
            Some(variants) if groups.is_some() => variants.counts.len(),
            Some(variants) => {
                tell_of_lack(
                    &[&variants.column],
                    "the topics of all groups together",
                    corpus,
                    observer,
                )?;
                1
            }
            None => 1,
        };
        let kind = PriorKind::LogisticNormal;
        Ok(Self {
            topics: FixedTopics::in_groups(model, kind, group_count, engine, observer)?,
            prior: NormalPrior::new(Array2::eye(model.topic_count()), &prior.covariance),
            coefficients: prior.coefficients,
            rows,
            groups,
        })
    }

    /// Documents x topics: `mu`.
    fn means(&self, documents: Range<usize>) -> Vec<f32> {
        let mut means = Array2::zeros((documents.len(), self.coefficients.ncols()));
        // Row by row, so that a document's bits do not depend on the others.
        for (mut mean, document) in means.rows_mut().into_iter().zip(documents) {
            let covariates = self
                .rows
                .as_ref()
                .map_or(&[1.0][..], |rows| rows.row(document));
            for (term, &value) in covariates.iter().enumerate() {
                mean.scaled_add(value, &self.coefficients.slice(s![term, ..]));
            }
        }
        let bounded = |mean: &f64| mean.clamp(-MAX_POSITION, MAX_POSITION) as f32;
        means.iter().map(bounded).collect()
    }

    /// Returns the documents' bound, if some are `sampled`.
    fn find_modes(
        &mut self,
        documents: Range<usize>,
        counts: Counts,
        sampled: Vec<usize>,
    ) -> Result<f64> {
        let groups = self.groups.iter().flat_map(|all| &all[documents.clone()]);
        let covariates = Covariates {
            terms: self.coefficients.ncols(),
            rows: self.means(documents.clone()).into(),
            groups: groups.copied().collect(),
            sampled,
        };
        self.topics.find_modes(counts, covariates, &self.prior)
    }

    /// Fills documents x topics.
    fn shares(
        &mut self,
        documents: Range<usize>,
        counts: &Counts,
        cells: &mut [f32],
    ) -> Result<()> {
        self.find_modes(documents.clone(), counts.clone(), Vec::new())?;
        self.topics.write_modes(cells)?;
        let rows = cells.par_chunks_mut(self.coefficients.ncols()).enumerate();
        rows.for_each(|(at, row)| {
            if counts.row(at).is_empty() {
                let document = documents.start + at;
                row.copy_from_slice(&self.means(document..document + 1));
            }
            let position = Vec::from_iter(row.iter().copied().map(f64::from));
            for (cell, share) in row.iter_mut().zip(softmax(&position)) {
                *cell = share as f32;
            }
        });
        Ok(())
    }
}

pub(super) fn infer(run: &mut InferenceRun) -> Result<()> {
    let mut inference = Inference::start(run.model, run.corpus, run.engine, run.observer)?;
    run.finish_with(&mut |batch, cells| {
        inference.shares(batch.documents.clone(), &batch.counts, cells)
    })
}

/// Laplace's approximation to ln p(documents | topics, prior), for a correlated or structural model.
pub(crate) fn laplace_bound(
    model: &TopicModel,
    corpus: &Corpus,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<f64> {
    let known = model.vocabulary().known_words(corpus)?;
    let mut inference = Inference::start(model, corpus, engine, observer)?;
    let total = corpus.document_count();
    let mut bound = 0.0;
    for documents in model.batches(corpus) {
        let done = documents.end;
        let counts = known.counts(documents.clone());
        let lengths = Vec::from_iter((0..counts.len()).map(|at| counts.tokens(at)));
        let sampled = Covariates::sample(&lengths, MAX_SAMPLED, 0..lengths.len());
        bound += inference.find_modes(documents, counts, sampled)?;
        observer.report(Event::Inferred { done, total })?;
    }
    Ok(bound)
}
