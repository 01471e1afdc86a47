//! The `.slm` file of a TF-IDF model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Idf, Ngrams, TfIdf, TfIdfParams};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter};

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    vocabulary: VocabularyDescription,
    #[serde(flatten)]
    params: TfIdfParams,
    documents: u64,
    #[serde(default)]
    record: TrainingRecord,
}

impl TfIdf {
    pub(crate) const KIND: &str = "tfidf";

    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file);
        file.save(path.as_ref(), Self::KIND, &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        let description = Description {
            vocabulary: self.vocabulary.add_to(file),
            params: self.params,
            documents: self.documents,
            record: self.record.add_to(file, ""),
        };
        file.add("entropy_weights", &self.entropy_weights);
        file.add("ngrams.keys", &self.ngrams.keys);
        file.add("ngrams.document_counts", &self.ngrams.document_counts);
        description
    }

    /// Reads a `.slm` file that holds a TF-IDF model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(&file, file.content(&[Self::KIND], "a TF-IDF model")?)
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let Description {
            vocabulary,
            params,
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
                record: record.read(file, "")?,
            }),
            false => Err(file.damaged("its parts disagree on the terms")),
        }
    }
}
