//! Whether a model was trained on the documents that it is scored on.

use super::Model;
use super::classifier::Classifier;
use super::topic::TopicModel;
use super::vectors::WordVectors;
use crate::corpus::{Exposure, Split, TrainingRecord};
use crate::{Corpus, Result, Vocabulary};

impl Model {
    /// Whether the model was trained on these documents. For a classifier, its features count too.
    pub fn exposure(&self, corpus: &Corpus) -> Result<Exposure> {
        match self {
            Self::Classifier(model) => model.exposure(corpus),
            Self::Topics(model) => model.exposure(corpus),
            _ => self.record().exposure(self.vocabulary(), corpus),
        }
    }

    /// The model's training documents in rising order, if the corpus has all of them together.
    pub(crate) fn find_training(&self, corpus: &Corpus) -> Result<Option<Vec<usize>>> {
        self.record().find(self.vocabulary(), corpus)
    }

    /// As [`exposure`](Self::exposure), and exact if `whole` has all of the training documents.
    pub(crate) fn exposure_within(&self, corpus: &Corpus, whole: &Corpus) -> Result<Exposure> {
        match self.find_training(whole)? {
            Some(trained) => Exposure::among(corpus, &whole.subset(&trained)?),
            None => self.exposure(corpus),
        }
    }

    fn record(&self) -> &TrainingRecord {
        match self {
            Self::Topics(model) => &model.training().record,
            Self::Vectors(model) => &model.record,
            Self::TfIdf(model) => &model.record,
            Self::Lsa(model) => &model.terms().record,
            Self::Precomputed(model) => &model.record,
            Self::Classifier(model) => &model.record,
        }
    }
}

impl TopicModel {
    /// Whether the model was trained on these documents.
    pub fn exposure(&self, corpus: &Corpus) -> Result<Exposure> {
        let training = self.training();
        let exposure = training.record.exposure(self.vocabulary(), corpus)?;
        Ok(unless_read_otherwise(
            exposure,
            self.vocabulary(),
            training.documents,
            corpus,
        ))
    }
}

impl WordVectors {
    /// Whether the model was trained on these documents.
    pub fn exposure(&self, corpus: &Corpus) -> Result<Exposure> {
        self.record.exposure(self.vocabulary(), corpus)
    }
}

impl Classifier {
    /// Whether the classifier or its feature model was trained on these documents.
    pub fn exposure(&self, corpus: &Corpus) -> Result<Exposure> {
        let vocabulary = self.features().vocabulary();
        let own = self.record.exposure(vocabulary, corpus)?;
        let own = unless_read_otherwise(own, vocabulary, self.documents(), corpus);
        Ok(match self.has_own_features() {
            true => own,
            false => own.or_worse(self.features().exposure(corpus)?),
        })
    }

    /// For the test side of the split that it was trained on, which only its features can have met.
    pub(crate) fn exposure_of_holdout(&self, split: &Split) -> Result<Exposure> {
        if self.has_own_features() {
            return Ok(Exposure::HeldOut);
        }
        // The two sides together can settle it where the test side alone is too small.
        let both = Corpus::joined(&[&split.train, &split.test])?;
        self.features().exposure_within(&split.test, &both)
    }

    fn documents(&self) -> u64 {
        self.classes().iter().map(|class| class.documents).sum()
    }

    /// Whether the feature model was trained on the classifier's own documents and no others.
    fn has_own_features(&self) -> bool {
        match self.features() {
            // Format 1 kept no record of a TF-IDF model's documents.
            Model::TfIdf(terms) if terms.record.is_empty() => terms.documents() == self.documents(),
            // What another program was trained on cannot be known, so only the classifier counts.
            Model::Precomputed(_) => true,
            features => !self.record.is_empty() && *features.record() == self.record,
        }
    }
}

/// Format 1 does not say how its training text was read. A corpus of that very size may be the same
/// text with its quotations, or from another column.
fn unless_read_otherwise(
    exposure: Exposure,
    vocabulary: &Vocabulary,
    trained_documents: u64,
    corpus: &Corpus,
) -> Exposure {
    let is_unrecorded = vocabulary.origin().filters.is_none();
    match exposure {
        Exposure::HeldOut
            if is_unrecorded && trained_documents == corpus.document_count() as u64 =>
        {
            Exposure::Unknown
        }
        exposure => exposure,
    }
}
