//! BM25: weights of terms that saturate with their counts, for ranking documents by short queries.
//!
//! A term that stands c times in a document of length l weighs
//! idf x c / (c + k1 (1 - b + b l / mean length)), with idf = ln(1 + (D - df + 0.5) / (df + 0.5)).
//! That is Lucene's form. A document's score is the sum of its weights for the query's terms.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Idf, TfIdf, TfIdfParams};
use crate::corpus::VocabularyOptions;
use crate::message::field;
use crate::{Corpus, Error, Result, Vocabulary};

/// Counts hardly saturate at this `k1`, and a much larger one would round weights to zero.
const MAX_K1: f64 = 1000.0;

/// The settings of BM25. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bm25Params {
    /// How slowly a term's weight saturates with its count. At 0, only its presence counts.
    pub k1: f64,
    /// How far a document's length is allowed for, from 0 to 1.
    pub b: f64,
    /// The most words in a term.
    pub ngrams: usize,
}

impl Default for Bm25Params {
    fn default() -> Self {
        Self {
            k1: 1.5,
            b: 0.75,
            ngrams: 1,
        }
    }
}

impl Bm25Params {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        for (name, value, most) in [("k1", self.k1, MAX_K1), ("b", self.b, 1.0)] {
            if !(0.0..=most).contains(&value) {
                let problem = format!("{} must be from 0 to {most}", field(name));
                return Err(Error::setting(problem));
            }
        }
        self.of_terms().check()
    }

    /// Trains a model, as [`TfIdfParams::fit`] does. Its [`kind`](TfIdf::kind) is `bm25`.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
        limits: &VocabularyOptions,
    ) -> Result<TfIdf> {
        self.check()?;
        let mut model = self.of_terms().fit(corpus, vocabulary, limits)?;
        let known = model.vocabulary.known_words(corpus)?;
        let documents = corpus.document_count();
        let tokens: usize = (0..documents)
            .into_par_iter()
            .map(|at| known.length(at))
            .sum();
        model.bm25 = Some(Bm25 {
            params: *self,
            mean_length: tokens.max(1) as f64 / documents.max(1) as f64,
        });
        Ok(model)
    }

    /// The settings that find the same terms.
    fn of_terms(&self) -> TfIdfParams {
        TfIdfParams {
            idf: Idf::Classic,
            unit_length: false,
            ngrams: self.ngrams,
            ..Default::default()
        }
    }
}

/// What a BM25 model has beside its terms.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Bm25 {
    #[serde(flatten)]
    pub params: Bm25Params,
    /// The known tokens of a training document, with empty ones included.
    pub mean_length: f64,
}

impl Bm25 {
    pub fn idf(documents: u64, with_term: u64) -> f64 {
        let without_term = (documents - with_term) as f64;
        libm::log1p((without_term + 0.5) / (with_term as f64 + 0.5))
    }

    /// The count at which a term has half of its full weight, in a document of this length.
    pub fn half_count(&self, length: usize) -> f64 {
        let Bm25Params { k1, b, .. } = self.params;
        k1 * (1.0 - b + b * length as f64 / self.mean_length)
    }

    pub fn is_sound(&self) -> bool {
        self.params.check().is_ok() && self.mean_length > 0.0
    }
}
