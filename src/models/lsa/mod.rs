//! Latent semantic analysis and principal components: the directions in which weighted terms vary most.

mod embedding;
mod estimator;
pub(super) mod file;
mod weighted;

use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::tfidf::{Idf, SparseVectors, TermWeighting, TfIdf};
use super::vectors::DocumentVectors;
use crate::corpus::{TellingWords, VocabularyOptions};
use crate::linalg::{Block, Projection, Svd};
use crate::message::field;
use crate::similarity::SparseRows;
use crate::store::{FEWER_DOCUMENTS, zeroed_table};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};
pub(super) use estimator::deserialize_centred;

/// The most dimensions that a model can have.
pub(crate) const MAX_DIMENSIONS: usize = 4096;
const DEFAULT_DIMENSIONS: usize = 100;
/// Values in the bases of both sides together: 16 GB, and training holds about twice that.
const MAX_BASIS_VALUES: usize = 1 << 32;

/// The settings of latent semantic analysis, and of principal components.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LsaParams {
    /// The length of a document's vector. When unset: 100, or half of what a small corpus allows.
    pub dimensions: Option<usize>,
    /// Whether the mean document is subtracted first, which makes the model PCA.
    #[serde(skip)]
    pub centred: bool,
    /// How terms are weighted before the matrix is factorised.
    pub weighting: TermWeighting,
    /// The most words in a term.
    pub ngrams: usize,
    /// Exactly this many iterations. When unset: until the singular values converge, within a limit
    /// on the work.
    pub iterations: Option<u32>,
    /// Decides the random start of the factorisation.
    pub seed: u64,
}

impl Default for LsaParams {
    fn default() -> Self {
        Self {
            dimensions: None,
            centred: false,
            weighting: TermWeighting::LogEntropy,
            ngrams: 1,
            iterations: None,
            seed: 1,
        }
    }
}

impl LsaParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        if self
            .dimensions
            .is_some_and(|dimensions| !(1..=MAX_DIMENSIONS).contains(&dimensions))
        {
            return Err(Error::setting(format!(
                "{} must be from 1 to {MAX_DIMENSIONS}",
                field("dimensions")
            )));
        }
        self.weighting.params(self.ngrams).check()
    }

    /// Trains a model. `vocabulary` must have been built from `corpus`, and `limits` filter the
    /// n-grams.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
        limits: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Lsa> {
        self.check()?;
        let terms = self
            .weighting
            .params(self.ngrams)
            .fit(corpus, vocabulary, limits)?;
        let size = terms.vectors_size(corpus)?;
        let dimensions = self.dimensions.unwrap_or(DEFAULT_DIMENSIONS);
        let svd = self.svd(dimensions.min(size.rows).min(size.width));
        let beside = size.bytes()
            + size.width * TfIdf::BYTES_PER_TERM
            + corpus.footprint(size_of::<usize>());
        let _memory = svd.reserve(size.shape(), size.values(), beside)?;
        let SparseVectors {
            tokens,
            vectors: mut matrix,
        } = terms.transform(corpus)?;
        if tokens.contains(&0) {
            matrix =
                matrix.into_selected((0..tokens.len()).filter(|&document| tokens[document] > 0));
        }
        self.factorize(terms, &matrix, corpus.name(), engine, observer)
    }

    fn svd(&self, dimensions: usize) -> Svd {
        Svd {
            dimensions,
            centred: self.centred,
            iterations: self.iterations,
            seed: self.seed,
        }
    }

    /// `matrix` has a row for each document of `input`, and a column for each of `terms`.
    fn factorize(
        &self,
        terms: TfIdf,
        matrix: &SparseRows,
        input: &str,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Lsa> {
        let documents = matrix.len();
        let words = matrix.width();
        let too_many = |most: usize| {
            let advice = if most == 0 {
                "Give documents that differ."
            } else {
                &format!("Lower {}.", field("dimensions"))
            };
            let problem = format!(
                "the {documents} x {words} matrix of training documents and terms has a rank of only {most}\n  {advice}"
            );
            Error::input(input, problem)
        };
        let most = (documents - usize::from(self.centred)).min(words);
        let dimensions = self
            .dimensions
            .unwrap_or((most / 2).clamp(1, DEFAULT_DIMENSIONS));
        if dimensions > most {
            return Err(too_many(most));
        }
        let svd = self.svd(dimensions);
        if (documents + words) * svd.width(documents.min(words)) > MAX_BASIS_VALUES {
            let problem = format!(
                "(documents + terms) x dimensions is over 4 billion; lower {} or {}",
                field("dimensions"),
                field("max_words")
            );
            return Err(Error::limit(problem));
        }
        let factors = svd.of(matrix, engine, observer)?;
        if factors.values.len() < self.dimensions.unwrap_or(1) {
            return Err(too_many(factors.values.len()));
        }

        let mut offsets = factors.vectors.weighted_sum(&factors.means);
        offsets.truncate(factors.values.len());
        let share = |(value, offset): (&f64, &f64)| {
            let scatter = value * value
                - if self.centred {
                    0.0
                } else {
                    documents as f64 * offset * offset
                };
            if factors.scatter > 0.0 {
                (scatter / factors.scatter).clamp(0.0, 1.0)
            } else {
                0.0
            }
        };
        Ok(Lsa {
            variance_shares: factors.values.iter().zip(&offsets).map(share).collect(),
            offsets: if self.centred { offsets } else { Vec::new() },
            training: Training {
                documents: documents as u64,
                iterations: factors.iterations,
                fixed_iterations: self.iterations,
                has_settled: factors.has_settled,
                seed: self.seed,
                is_weighted: false,
            },
            singular_values: factors.values,
            components: factors.vectors,
            terms,
        })
    }
}

/// How an LSA or PCA model came about. It holds no time, path or device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Training {
    /// How many training documents had a known word.
    pub documents: u64,
    /// The iterations that were run, or 0 if the corpus was small enough to be factorised outright.
    pub iterations: u32,
    /// The number of iterations that was asked for, if any.
    #[serde(default)]
    pub fixed_iterations: Option<u32>,
    /// Whether the singular values converged. If not, the last of them are somewhat low.
    pub has_settled: bool,
    /// The seed of the random start.
    pub seed: u64,
    /// Whether it was [fitted on a weighted matrix](LsaParams::fit_matrix), and so cannot read text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_weighted: bool,
}

/// A trained LSA or PCA model: the directions in which weighted terms vary most.
#[derive(Clone)]
pub struct Lsa {
    pub(super) terms: TfIdf,
    /// Terms x dimensions.
    components: Block,
    singular_values: Vec<f64>,
    variance_shares: Vec<f64>,
    /// In PCA, where the mean document lies before it is centred. Else empty.
    offsets: Vec<f64>,
    training: Training,
}

impl Lsa {
    /// Its name in files and commands: `pca` if it is centred, and else `lsa`.
    pub fn kind(&self) -> &'static str {
        if self.offsets.is_empty() {
            "lsa"
        } else {
            "pca"
        }
    }

    /// The number of components, which is the length of a document's vector.
    pub fn dimensions(&self) -> usize {
        self.singular_values.len()
    }

    /// How documents become rows of the matrix.
    pub fn terms(&self) -> &TfIdf {
        &self.terms
    }

    /// How the model came about.
    pub fn training(&self) -> Training {
        self.training
    }

    /// The settings that train this model again, for as many iterations as it had.
    pub(crate) fn params(&self) -> LsaParams {
        let terms = self.terms.params();
        LsaParams {
            dimensions: Some(self.dimensions()),
            centred: !self.offsets.is_empty(),
            weighting: match terms.idf {
                Idf::None => TermWeighting::Count,
                Idf::Smooth | Idf::Classic => TermWeighting::Tfidf,
                Idf::Entropy => TermWeighting::LogEntropy,
            },
            ngrams: terms.ngrams,
            iterations: Some(self.training.iterations).filter(|&done| done > 0),
            seed: self.training.seed,
        }
    }

    /// Each component's singular value, the largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// Each component's share of the variance of the training documents.
    pub fn variance_shares(&self) -> &[f64] {
        &self.variance_shares
    }

    /// One component's weight for each term, at unit length.
    pub fn component(&self, dimension: usize) -> impl Iterator<Item = f32> {
        self.components.values[dimension..]
            .iter()
            .step_by(self.components.width)
            .copied()
    }

    /// A component's `top` terms with the highest weights, and those with the lowest.
    pub fn extremes(&self, dimension: usize, top: usize) -> [TellingWords; 2] {
        self.extremes_among(dimension, top, |_| true)
    }

    /// The same among some of the terms.
    pub(crate) fn extremes_among(
        &self,
        dimension: usize,
        top: usize,
        is_ranked: impl Fn(usize) -> bool,
    ) -> [TellingWords; 2] {
        [1.0, -1.0].map(|sign| {
            let scores = (0..).zip(
                self.component(dimension)
                    .map(|weight| sign * f64::from(weight)),
            );
            let scores = scores.filter(|&(term, _)| is_ranked(term as usize));
            let mut best =
                TellingWords::best(scores, top, |term| self.terms.term(term).into_owned());
            best.weights.iter_mut().for_each(|weight| *weight *= sign);
            best
        })
    }

    /// Each document's weighted terms times the components, less the mean document's in PCA.
    pub fn transform(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<DocumentVectors> {
        self.check_reads_text(corpus.name())?;
        let mut all = DocumentVectors {
            documents: 0..corpus.document_count(),
            tokens: Vec::new(),
            vectors: zeroed_table(corpus.document_count(), self.dimensions(), FEWER_DOCUMENTS)?,
        };
        self.transform_in_batches(corpus, engine, observer, &mut |batch| {
            all.vectors
                .slice_mut(s![batch.documents, ..])
                .assign(&batch.vectors);
            all.tokens.extend(batch.tokens);
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands the vectors on in input order, without ever holding them all.
    fn transform_in_batches(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
        receive: &mut dyn FnMut(DocumentVectors) -> Result<()>,
    ) -> Result<()> {
        self.check_reads_text(corpus.name())?;
        let job = Projection {
            onto: &self.components,
            weights: corpus.token_count(),
        };
        let width = self.components.width;
        // If a GPU fails, the CPU goes on after the documents that were handed on.
        let mut done = 0;
        engine.run(&job, observer, |mut multiply| {
            let mut weighed = 0;
            let mut project = |batch: SparseVectors| {
                let documents = weighed..weighed + batch.tokens.len();
                weighed = documents.end;
                if documents.start < done {
                    return Ok(());
                }
                let product = multiply(&batch.vectors)?;
                receive(DocumentVectors {
                    documents,
                    vectors: coordinates(&product, self.dimensions(), &self.offsets),
                    tokens: batch.tokens,
                })?;
                done = weighed;
                Ok(())
            };
            self.terms
                .transform_in_batches(corpus, width, observer, &mut project)
        })
    }

    fn project(
        &self,
        rows: &SparseRows,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Array2<f32>> {
        let product = Projection::of(rows, &self.components, engine, observer)?;
        Ok(coordinates(&product, self.dimensions(), &self.offsets))
    }
}

/// The first `dimensions` columns of documents times components, less the offsets if there are any.
fn coordinates(product: &Block, dimensions: usize, offsets: &[f64]) -> Array2<f32> {
    let offset = |dimension: usize| offsets.get(dimension).copied().unwrap_or(0.0) as f32;
    Array2::from_shape_fn((product.rows, dimensions), |(row, column)| {
        product.row(row)[column] - offset(column)
    })
}
