//! The `.slm` file of a TF-IDF or BM25 model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bm25, Idf, Ngrams, TfIdf, TfIdfParams};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter};

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    vocabulary: VocabularyDescription,
    #[serde(flatten)]
    params: TfIdfParams,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bm25: Option<Bm25>,
    documents: u64,
    #[serde(default)]
    record: TrainingRecord,
}

impl TfIdf {
    pub(crate) const KINDS: [&str; 2] = ["tfidf", "bm25"];

    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file);
        file.save(path.as_ref(), self.kind(), &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        let description = Description {
            vocabulary: self.vocabulary.add_to(file),
            params: self.params,
            bm25: self.bm25,
            documents: self.documents,
            record: self.record.add_to(file, ""),
        };
        file.add("entropy_weights", &self.entropy_weights);
        file.add("ngrams.keys", &self.ngrams.keys);
        file.add("ngrams.document_counts", &self.ngrams.document_counts);
        description
    }

    /// Reads a `.slm` file that holds a TF-IDF or BM25 model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(&file, file.content(&Self::KINDS, "a TF-IDF or BM25 model")?)
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let Description {
            vocabulary,
            params,
            bm25,
            documents,
            record,
        } = description;
        let vocabulary = Vocabulary::read(file, vocabulary)?;
        let words = vocabulary.len();
        let ngrams = Ngrams::new(
            file.read("ngrams.keys")?,
            file.read("ngrams.document_counts")?,
            words,
        );
        let entropy_weights: Vec<f64> = file.read("entropy_weights")?;
        let weighted = if params.idf == Idf::Entropy {
            words + ngrams.keys.len()
        } else {
            0
        };
        let mut counts = vocabulary
            .document_counts()
            .iter()
            .chain(&ngrams.document_counts);
        // The columns of a weighted matrix have no counts, and no weight needs them.
        let least = u64::from(params.idf != Idf::None);
        let is_sound = params.check().is_ok()
            && bm25.is_none_or(|bm25| bm25.is_sound())
            && entropy_weights.len() == weighted
            && ngrams.keys.len() == ngrams.document_counts.len()
            && counts.all(|count| (least..=documents).contains(count))
            && (0..ngrams.keys.len()).all(|ngram| {
                let (start, last) = ngrams.parts(ngram);
                start < words + ngram && last < words
            });
        match is_sound {
            true => Ok(Self {
                params,
                documents,
                vocabulary,
                ngrams,
                entropy_weights,
                bm25,
                record: record.read(file, "")?,
            }),
            false => Err(file.damaged("its parts disagree on the terms")),
        }
    }
}
