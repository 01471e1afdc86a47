//! TF-IDF and BM25: a document's vector has a weight for each of its words and n-grams, and stays sparse.

pub(super) mod as_options;
mod bm25;
mod embedding;
mod estimator;
pub(super) mod file;
mod ngrams;
mod weighing;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::compute::Accumulator;
use crate::corpus::{FilterDefaults, Hashing, KnownWords, TrainingRecord, VocabularyOptions};
use crate::message::field;
use crate::similarity::SparseRows;
use crate::store::Strings;
use crate::text::is_bare_number;
use crate::{Corpus, Error, Result, Vocabulary};
use bm25::Bm25;
pub use bm25::Bm25Params;
use ngrams::Ngrams;

/// The most words that a term can have.
pub(crate) const LONGEST_NGRAM: usize = 5;

/// A term's inverse document frequency, where df of the D training documents have the term.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Idf {
    /// ln((1 + D) / (1 + df)) + 1
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "smoothed"))]
    #[serde(alias = "smoothed")]
    Smooth,
    /// ln(D / df)
    Classic,
    /// 1 - the entropy of the term's spread over the documents / ln(1 + D), with ln(1 + count) for the count
    Entropy,
    /// 1
    None,
}

/// The usual ways to weigh terms for LSA, PCA and classifiers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum TermWeighting {
    /// Raw counts
    #[cfg_attr(feature = "cli", value(alias = "counts"))]
    #[serde(alias = "counts")]
    Count,
    /// Smoothed TF-IDF, at unit length
    #[cfg_attr(feature = "cli", value(alias = "tf-idf"))]
    #[serde(alias = "tf-idf")]
    Tfidf,
    /// ln(1 + count) times 1 less the term's normalised entropy, at unit length
    LogEntropy,
}

impl TermWeighting {
    pub(crate) const ALL: [Self; 3] = [Self::Count, Self::Tfidf, Self::LogEntropy];

    /// The settings that weigh terms of up to `ngrams` words in this way.
    pub fn params(self, ngrams: usize) -> TfIdfParams {
        let idf = match self {
            Self::Count => Idf::None,
            Self::Tfidf => Idf::Smooth,
            Self::LogEntropy => Idf::Entropy,
        };
        TfIdfParams {
            idf,
            sublinear: false,
            unit_length: self != Self::Count,
            ngrams,
            damp_ngrams: false,
        }
    }
}

impl Idf {
    pub(crate) fn weight(self, documents: u64, with_term: u64) -> f64 {
        let all = documents as f64;
        let with_term = with_term as f64;
        match self {
            Self::Smooth => libm::log((1.0 + all) / (1.0 + with_term)) + 1.0,
            Self::Classic => libm::log(all / with_term),
            // An entropy needs the counts, and is stored.
            Self::Entropy | Self::None => 1.0,
        }
    }
}

/// The settings of TF-IDF. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TfIdfParams {
    /// How a term's weight falls with the number of documents that have it.
    pub idf: Idf,
    /// Takes 1 + ln(count) for the count.
    pub sublinear: bool,
    /// Scales each document's vector to a length of 1.
    pub unit_length: bool,
    /// The most words in a term.
    pub ngrams: usize,
    /// Divides the weight of a term of n words by n, since those words count by themselves too.
    #[serde(default)]
    pub damp_ngrams: bool,
}

impl Default for TfIdfParams {
    fn default() -> Self {
        Self {
            idf: Idf::Smooth,
            sublinear: false,
            unit_length: true,
            ngrams: 1,
            damp_ngrams: false,
        }
    }
}

impl TfIdfParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        match (1..=LONGEST_NGRAM).contains(&self.ngrams) {
            true => Ok(()),
            false => Err(Error::setting(format!(
                "{} must be from 1 to {LONGEST_NGRAM}",
                field("ngrams")
            ))),
        }
    }

    /// Turns off the default frequency limits, which suit topics: a search needs its rare words.
    pub fn filters(given: &VocabularyOptions) -> VocabularyOptions {
        VocabularyOptions {
            defaults: FilterDefaults::Search,
            ..given.clone()
        }
    }

    /// Trains a model. `vocabulary` must have been built from `corpus`, and `limits` are the user's
    /// filters, which apply to the n-grams.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
        limits: &VocabularyOptions,
    ) -> Result<TfIdf> {
        self.check()?;
        if self.ngrams > 1 {
            corpus.require_word_order("n-grams")?;
        }
        let known = vocabulary.known_words(corpus)?;
        let ngrams = Ngrams::learn(&known, vocabulary.len(), self.ngrams, limits)?;
        let mut model = TfIdf {
            params: *self,
            documents: corpus.document_count() as u64,
            vocabulary,
            ngrams,
            entropy_weights: Vec::new(),
            bm25: None,
            record: TrainingRecord::of(&known, Hashing::KnownWords)?,
        };
        if self.idf == Idf::Entropy {
            model.entropy_weights = model.entropies(corpus)?;
        }
        Ok(model)
    }
}

/// A trained TF-IDF or BM25 model: its words and n-grams, and a weight for each.
#[derive(Debug, Clone, PartialEq)]
pub struct TfIdf {
    params: TfIdfParams,
    /// Of the training corpus, empty ones included.
    documents: u64,
    pub(super) vocabulary: Vocabulary,
    ngrams: Ngrams,
    /// For each term, with [`Idf::Entropy`] alone.
    entropy_weights: Vec<f64>,
    /// If it is set, it weighs the terms in place of `params`.
    bm25: Option<Bm25>,
    pub(super) record: TrainingRecord,
}

/// The weighted terms of each document of a corpus.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseVectors {
    /// How many of each document's tokens the model knows.
    pub tokens: Vec<usize>,
    /// Documents x terms.
    pub vectors: SparseRows,
}

impl TfIdf {
    /// What a model at work takes for a term: its key, count and weight, and its entry in a hash table.
    pub(crate) const BYTES_PER_TERM: usize = 64;

    /// Names the columns of a matrix of so many `documents`, about whose words nothing else is known.
    pub(super) fn of_columns(names: Strings, documents: usize) -> Self {
        let words = names.len();
        Self {
            params: TermWeighting::Count.params(1),
            documents: documents as u64,
            vocabulary: Vocabulary::verbatim(names, vec![0; words]),
            ngrams: Ngrams::new(Vec::new(), Vec::new(), words),
            entropy_weights: Vec::new(),
            bm25: None,
            record: TrainingRecord::default(),
        }
    }

    /// Its name in files and commands: `tfidf` or `bm25`.
    pub fn kind(&self) -> &'static str {
        Self::KINDS[usize::from(self.bm25.is_some())]
    }

    /// The settings that it was trained with, if it is a BM25 model.
    pub fn bm25(&self) -> Option<Bm25Params> {
        self.bm25.map(|bm25| bm25.params)
    }

    /// The settings that it was trained with. Of a BM25 model's, only `ngrams` applies.
    pub fn params(&self) -> TfIdfParams {
        self.params
    }

    /// The number of training documents, empty ones included.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// Its words, and how text is read for it.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The number of terms. The words come first, and then the n-grams, the shorter before the
    /// longer.
    pub fn term_count(&self) -> usize {
        self.vocabulary.len() + self.ngrams.keys.len()
    }

    /// The text of the term in this column. An n-gram's words are joined by spaces.
    pub fn term(&self, term: usize) -> Cow<'_, str> {
        let words = self.vocabulary.words();
        match term
            .checked_sub(words.len())
            .map(|ngram| self.ngrams.parts(ngram))
        {
            Some((start, last)) => format!("{} {}", self.term(start), &words[last]).into(),
            None => words[term].into(),
        }
    }

    /// Each term's inverse document frequency.
    pub fn weights(&self) -> Vec<f64> {
        (0..self.term_count())
            .map(|term| self.weight(term))
            .collect()
    }

    /// How many training documents had the term.
    pub(crate) fn document_count(&self, term: usize) -> u64 {
        match term.checked_sub(self.vocabulary.len()) {
            Some(ngram) => self.ngrams.document_counts[ngram],
            None => self.vocabulary.document_counts()[term],
        }
    }

    fn weight(&self, term: usize) -> f64 {
        let with_term = self.document_count(term);
        match (self.bm25, self.params.idf) {
            (Some(_), _) => Bm25::idf(self.documents, with_term),
            (None, Idf::Entropy) => self.entropy_weights[term],
            (None, idf) => idf.weight(self.documents, with_term),
        }
    }

    /// A document's terms with their counts, in term order.
    fn counts(
        &self,
        known: &KnownWords,
        document: usize,
        scratch: &mut Accumulator,
    ) -> Vec<(u32, f64)> {
        self.ngrams
            .each_term(known, document, |term| scratch.add(term, 1.0));
        let mut row = scratch.take();
        row.sort_unstable_by_key(|&(term, _)| term);
        if self.counts_numbers_once() {
            let words = self.vocabulary.words();
            for (term, count) in &mut row {
                let term = *term as usize;
                if *count > 1.0 && term < words.len() && self.is_unprotected_number(&words[term]) {
                    *count = 1.0;
                }
            }
        }
        row
    }

    /// A word that recurs says what a document is about. A number recurs in tables and lists, and
    /// its count would only lengthen the vector, and so lower the document's score for every query.
    ///
    /// Plain counts, other models' terms and tokens that came ready cut keep their counts. So does
    /// BM25, in which a count saturates.
    fn counts_numbers_once(&self) -> bool {
        let filters = self.vocabulary.origin().filters.as_ref();
        self.params.idf != Idf::None
            && self.bm25.is_none()
            && self.vocabulary.keeps_codes()
            && filters
                .is_some_and(|given| given.defaults == FilterDefaults::Search && !given.keep_all)
    }

    fn is_unprotected_number(&self, word: &str) -> bool {
        let protected = &self.vocabulary.reading().protected_terms;
        is_bare_number(word) && !word.contains(' ') && !protected.iter().any(|term| term == word)
    }

    fn entropies(&self, corpus: &Corpus) -> Result<Vec<f64>> {
        let known = self.vocabulary.known_words(corpus)?;
        self.ngrams.hash_keys();
        let mut scratch = Accumulator::new(self.term_count());
        let mut sums = vec![(0.0, 0.0); self.term_count()];
        for document in 0..corpus.document_count() {
            for (term, count) in self.counts(&known, document, &mut scratch) {
                let (total, logs) = &mut sums[term as usize];
                (*total, *logs) = (*total + count, *logs + count * libm::log(count));
            }
        }
        let most = libm::log(1.0 + self.documents as f64);
        Ok(sums
            .into_iter()
            .map(|(total, logs)| 1.0 - (libm::log(total) - logs / total) / most)
            .collect())
    }
}
