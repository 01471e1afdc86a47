//! What stands in for a model where the documents come with [their own vectors](Corpus::vectors).

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Detail, EmbedRun, Embedded, Embedding, Fact, Facts};
use crate::corpus::{
    DocumentLimit, PrecomputedVectors, TrainingRecord, VocabularyDescription, VocabularyOptions,
};
use crate::message::field;
use crate::similarity::Metric;
use crate::store::{Container, ContainerWriter};
use crate::{Corpus, Error, Result, Vocabulary};

/// The space of vectors that another program made. It embeds a corpus by handing on that corpus's
/// own vectors, and so can do nothing with text alone.
#[derive(Clone)]
pub struct Precomputed {
    width: usize,
    /// The words that describe clusters, components and classes. No vector depends on them.
    vocabulary: Vocabulary,
    /// Always empty, since it is not known what the other program was trained on.
    pub(super) record: TrainingRecord,
    /// Those of a task's main documents, until it has read them.
    given: Option<PrecomputedVectors>,
}

/// Its part of a classifier's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    width: usize,
    /// None if the documents had no words.
    vocabulary: Option<VocabularyDescription>,
}

impl Precomputed {
    /// Its name in files and messages.
    pub const KIND: &str = "precomputed";

    /// For documents whose vectors have this length. It has no words.
    pub fn new(width: usize) -> Self {
        Self {
            width,
            vocabulary: Vocabulary::empty(),
            record: TrainingRecord::default(),
            given: None,
        }
    }

    /// For a task that was given these in place of a model.
    pub(crate) fn standing_for(vectors: PrecomputedVectors) -> Self {
        let (_, width) = vectors.shape();
        Self {
            given: Some(vectors),
            ..Self::new(width)
        }
    }

    /// The vectors that it stands for, if it came from [`standing_for`](Self::standing_for).
    pub(crate) fn given(&self) -> Option<&PrecomputedVectors> {
        self.given.as_ref()
    }

    /// With the words of `corpus`, less stop words and rare ones.
    pub(super) fn with_words_of(&self, corpus: &Corpus) -> Result<Self> {
        // A word that most documents have may still describe the larger of two clusters.
        let options = VocabularyOptions {
            max_df: Some(DocumentLimit::Share(1.0)),
            ..Default::default()
        };
        let vocabulary = match Vocabulary::build(corpus, &options) {
            // The vectors may be of pictures or sounds, whose documents have no words to keep.
            Err(Error::Input { .. }) => Vocabulary::empty(),
            built => built?,
        };
        Ok(Self {
            vocabulary,
            ..Self::new(self.width)
        })
    }

    /// Each document's length, which counts as at least 1 if it has a vector, and as 0 if it has none.
    pub(crate) fn known_tokens(&self, corpus: &Corpus) -> Result<Vec<usize>> {
        let vectors = self.vectors_of(corpus)?;
        let length = |document| match vectors.has_vector(document) {
            true => corpus.span(document).len().max(1),
            false => 0,
        };
        Ok((0..corpus.document_count()).map(length).collect())
    }

    /// Fails unless the corpus has vectors of this width.
    pub(crate) fn vectors_of<'a>(&self, corpus: &'a Corpus) -> Result<&'a PrecomputedVectors> {
        let vectors = corpus
            .vectors()
            .ok_or_else(|| self.lacking(corpus.name()))?;
        let (_, width) = vectors.shape();
        if width == self.width {
            return Ok(vectors);
        }
        let others = match &self.given {
            Some(given) => format!("those of {} have", given.name()),
            None => "the model's have".to_owned(),
        };
        let problem = format!(
            "its vectors have {width} dimensions, and {others} {}\n  Embed all documents with the same model.",
            self.width
        );
        Err(Error::input(vectors.name(), problem))
    }

    /// The error for documents that came without vectors.
    pub(crate) fn lacking(&self, documents: impl std::fmt::Display) -> Error {
        Error::setting(match &self.given {
            Some(given) => format!(
                "there is no model to make vectors for {documents}, and {} has only those of the documents",
                given.name()
            ),
            None => format!(
                "this model was trained on precomputed vectors of {} dimensions; give those of {documents} with {}",
                self.width,
                field("vectors")
            ),
        })
    }

    pub(super) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        Description {
            width: self.width,
            vocabulary: (!self.vocabulary.is_empty()).then(|| self.vocabulary.add_to(file)),
        }
    }

    pub(super) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let mut model = Self::new(description.width);
        if let Some(vocabulary) = description.vocabulary {
            model.vocabulary = Vocabulary::read(file, vocabulary)?;
        }
        Ok(model)
    }

    /// The error for saving or exporting it.
    pub(crate) fn nothing_to_write() -> Error {
        Error::setting("precomputed vectors come with no model that could be written")
    }
}

impl Embedding for Precomputed {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn width(&self) -> usize {
        self.width
    }

    fn metrics(&self) -> &'static [Metric] {
        &[Metric::Cosine, Metric::Euclidean]
    }

    fn has_kernel(&self) -> bool {
        false
    }

    fn embed(&self, corpus: &Corpus, _run: &EmbedRun) -> Result<Embedded> {
        Ok(Embedded {
            vectors: self.vectors_of(corpus)?.to_array()?.into(),
            tokens: self.known_tokens(corpus)?,
        })
    }

    fn describe(&self, _detail: Detail) -> Result<Facts> {
        Ok(vec![("dimensions", Fact::count(self.width))])
    }
}
