//! What every trained model does: it turns documents into vectors.

use serde::{Deserialize, Serialize};

use super::facts::{Detail, Facts};
use crate::similarity::{Metric, Rows};
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

/// A trained model, as search, relevance, clusters, classifiers and maps see it.
pub trait Embedding: Sync {
    /// Its name in files and commands, such as `lda`.
    fn kind(&self) -> &'static str;

    /// Its words, and how text is read for it.
    fn vocabulary(&self) -> &Vocabulary;

    /// The length of a document's vector.
    fn width(&self) -> usize;

    /// The metrics that suit its vectors. The first is its own.
    fn metrics(&self) -> &'static [Metric];

    /// Whether making vectors is work for an engine. Else it runs on the CPU.
    fn has_kernel(&self) -> bool;

    /// The names of a vector's places, where they are more than numbered dimensions.
    fn column_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// What the vector of a document with no known word is, as a clause for the user.
    fn vector_of_nothing(&self) -> &'static str {
        "the vector is zero"
    }

    /// A unit vector along which all documents lie alike, and which cosines therefore leave out.
    fn common_direction(&self) -> Option<&[f32]> {
        None
    }

    /// The vector of every document.
    fn embed(&self, corpus: &Corpus, run: &EmbedRun) -> Result<Embedded>;

    /// Hands the vectors on in input order. A model that can do so never holds them all.
    fn embed_in_batches(
        &self,
        corpus: &Corpus,
        run: &EmbedRun,
        receive: ReceiveBatch,
    ) -> Result<()> {
        receive(self.embed(corpus, run)?)
    }

    /// What training found.
    fn describe(&self, detail: Detail) -> Result<Facts>;
}

/// Takes the vectors of consecutive documents.
pub type ReceiveBatch<'a> = &'a mut dyn FnMut(Embedded) -> Result<()>;

/// Where and how documents become vectors.
#[derive(Clone, Copy)]
pub struct EmbedRun<'a> {
    /// Runs the model's kernel, if it has one.
    pub engine: &'a Engine,
    /// Hears of progress, and may cancel the work.
    pub observer: &'a dyn Observer,
    /// How word vectors are weighted in a document.
    pub weighting: Weighting,
    /// The documents that supply the weights which imported word vectors lack.
    pub weights_from: &'a Corpus,
}

/// A row for each of some documents.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedded {
    /// Documents x the model's width.
    pub vectors: Rows,
    /// How many of each document's tokens the model knows.
    pub tokens: Vec<usize>,
}

/// How word vectors are weighted in a document.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// Every token alike
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "mean"))]
    #[serde(alias = "mean")]
    Count,
    /// Each token by ln((1 + documents) / (1 + documents with its word)) + 1
    #[cfg_attr(feature = "cli", value(alias = "tf-idf"))]
    #[serde(alias = "tf-idf")]
    Tfidf,
}
