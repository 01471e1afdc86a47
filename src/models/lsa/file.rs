//! The `.slm` file of an LSA or PCA model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{DEFAULT_DIMENSIONS, Lsa, LsaParams, Training};
use crate::linalg::Block;
use crate::models::tfidf::{self, TfIdf};
use crate::store::{Array, Container, ContainerWriter, MIN_BYTES_PER_WORD};
use crate::{Corpus, Result, Vocabulary};

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    terms: tfidf::file::Description,
    training: Training,
}

impl LsaParams {
    /// About the least that the model's file will take. N-grams come on top.
    pub(crate) fn min_file_bytes(&self, corpus: &Corpus, vocabulary: &Vocabulary) -> u64 {
        let words = vocabulary.len();
        let max_rank = corpus.document_count().min(words);
        let default = DEFAULT_DIMENSIONS.min(max_rank / 2);
        let dimensions = self.dimensions.unwrap_or(default).min(max_rank);
        words as u64 * (MIN_BYTES_PER_WORD + (dimensions * size_of::<f32>()) as u64)
    }
}

impl Lsa {
    pub(crate) const KINDS: [&str; 2] = ["lsa", "pca"];

    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file);
        file.save(path.as_ref(), self.kind(), &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        let widths = (self.dimensions(), self.components.width);
        file.add_trimmed("components", &self.components.values, widths);
        file.add("singular_values", &self.singular_values);
        file.add("variance_shares", &self.variance_shares);
        file.add("offsets", &self.offsets);
        Description {
            terms: self.terms.add_to(file),
            training: self.training,
        }
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let terms = TfIdf::read(file, description.terms)?;
        let singular_values = file.read::<f64>("singular_values")?;
        let variance_shares = file.read::<f64>("variance_shares")?;
        let offsets = file.read::<f64>("offsets")?;
        let stored = Array::<f32>::load(file, "components")?;
        let stored = &stored[..];
        let dimensions = singular_values.len();
        let is_sound = dimensions > 0
            && variance_shares.len() == dimensions
            && [0, dimensions].contains(&offsets.len())
            && terms.term_count().checked_mul(dimensions) == Some(stored.len());
        if !is_sound {
            return Err(file.damaged("its parts disagree on the components"));
        }
        let components = Block::from_fn(terms.term_count(), dimensions, |term, dimension| {
            stored[term * dimensions + dimension]
        });
        Ok(Self {
            terms,
            components,
            singular_values,
            variance_shares,
            offsets,
            training: description.training,
        })
    }
}
