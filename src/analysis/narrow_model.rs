//! A model that knows little besides the reference set, and the TF-IDF model that scores in its place.
//!
//! Such a model has no topic or dimension for another subject. It drops a foreign document's own
//! words and spreads the rest evenly, which puts that document near to all of the reference. Training
//! again with the documents does not help if they are few. TF-IDF needs no room for other subjects,
//! since its score rests on the words that two documents share.

use std::fmt;

use super::cross_fit::outside;
use crate::models::{Model, Retrainer};
use crate::{Corpus, Engine, Result};

/// On newsgroups, rankings were worse than chance from three quarters up, and never at this share.
const MAX_REFERENCE_SHARE: f64 = 0.6;

/// A dense model that was trained mostly on the reference, and is asked about other documents.
pub(crate) struct NarrowModel<'a> {
    /// The share of its training tokens that are the reference's.
    reference_share: f64,
    model: &'a Model,
    reference: &'a Corpus,
    /// The documents that are not in the reference.
    others: Corpus,
}

impl<'a> NarrowModel<'a> {
    /// None if the model is not one. `source` is what the reference was picked from, or the reference.
    pub fn find(
        model: &'a Model,
        documents: &Corpus,
        reference: &'a Corpus,
        source: &Corpus,
    ) -> Result<Option<Self>> {
        let model = model.features();
        if matches!(model, Model::TfIdf(_) | Model::Precomputed(_)) {
            return Ok(None);
        }
        let vocabulary = model.vocabulary();
        let known = vocabulary.known_words(reference)?;
        let lengths = (0..reference.document_count()).map(|document| known.of(document).count());
        let training_tokens: u64 = vocabulary.counts().iter().sum();
        let size_ratio = lengths.sum::<usize>() as f64 / training_tokens.max(1) as f64;
        if size_ratio <= MAX_REFERENCE_SHARE {
            return Ok(None);
        }
        let exposure = model.exposure_within(reference, source)?;
        let trained_share = exposure.trained_share().unwrap_or(0.0);
        let reference_share = (trained_share * size_ratio).min(1.0);
        if reference_share <= MAX_REFERENCE_SHARE {
            return Ok(None);
        }
        let others = outside(documents, &documents.places_in(reference)?)?;
        Ok((others.document_count() > 0).then_some(Self {
            reference_share,
            model,
            reference,
            others,
        }))
    }

    /// TF-IDF of the reference and the other documents together, which so favours neither.
    pub fn stand_in(&self, engine: &Engine) -> Result<Model> {
        let both = Corpus::joined(&[self.reference, &self.others])?;
        Retrainer::of_terms_like(self.model, &both)?.fit(&both, engine)
    }
}

impl fmt::Display for NarrowModel<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let percent = 100.0 * self.reference_share;
        write!(
            out,
            "the reference is {percent:.0}% of the model's training text"
        )
    }
}
