//! A model of word vectors.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::matrix::Matrix;
use super::{Ngrams, Precision, Training, Weighting};
use crate::corpus::TrainingRecord;
use crate::message::{command, field};
use crate::{Error, Result, Vocabulary};

/// A vector for each word, trained or imported. With n-grams, an unknown word can have one too.
#[derive(Clone)]
pub struct WordVectors {
    pub(crate) vocabulary: Vocabulary,
    pub(super) dimensions: usize,
    /// A row for each word. With n-grams it is the mean of the word's own row and of theirs.
    pub(super) vectors: Matrix,
    pub(super) ngrams: Option<Ngrams>,
    /// The buckets that have a row, rising. The vector of any other is zero.
    pub(super) buckets: Vec<u32>,
    pub(super) of_buckets: Matrix,
    /// The vectors that training predicts with. There are none without `training`.
    pub(super) outputs: Matrix,
    pub(super) training: Option<Training>,
    pub(super) weighting: Weighting,
    /// At unit length. None for an import and in format 1.
    pub(super) common_direction: Option<Vec<f32>>,
    pub(crate) record: TrainingRecord,
}

/// A model as training and fastText's files have it.
pub(crate) struct Parts {
    pub vocabulary: Vocabulary,
    pub dimensions: usize,
    /// With the buckets that have a row.
    pub ngrams: Option<(Ngrams, Vec<u32>)>,
    /// The words' own rows, then the buckets', then with `training` the words' outputs.
    pub table: Vec<f32>,
    pub training: Option<Training>,
}

impl Parts {
    pub fn assemble(mut self, precision: Precision) -> Result<WordVectors> {
        let words = self.vocabulary.words();
        let dimensions = self.dimensions;
        let (ngrams, buckets) = self
            .ngrams
            .map_or((None, Vec::new()), |(n, buckets)| (Some(n), buckets));
        if let Some(ngrams) = ngrams {
            let (own, rest) = self.table.split_at_mut(words.len() * dimensions);
            own.par_chunks_mut(dimensions)
                .enumerate()
                .for_each(|(word, vector)| {
                    let (rows, count) = rows_of(ngrams, &buckets, &words[word]);
                    rows.for_each(|row| add(vector, &rest[row * dimensions..], 1.0));
                    vector.iter_mut().for_each(|sum| *sum /= (count + 1) as f32);
                });
        }
        let rows = [
            words.len(),
            buckets.len(),
            self.training.as_ref().map_or(0, |_| words.len()),
        ];
        let [vectors, of_buckets, outputs] = Matrix::cut(self.table, dimensions, rows, precision)?;
        Ok(WordVectors {
            vocabulary: self.vocabulary,
            dimensions,
            vectors,
            ngrams,
            buckets,
            of_buckets,
            outputs,
            training: self.training,
            weighting: Weighting::default(),
            common_direction: None,
            record: TrainingRecord::default(),
        })
    }
}

/// The rows of those n-grams of a word that have one, and the number of all its n-grams.
fn rows_of(ngrams: Ngrams, buckets: &[u32], word: &str) -> (impl Iterator<Item = usize>, usize) {
    let mut own = Vec::new();
    ngrams.add_buckets(word, &mut own);
    let count = own.len();
    (
        own.into_iter()
            .filter_map(|bucket| buckets.binary_search(&bucket).ok()),
        count,
    )
}

pub(super) fn add(to: &mut [f32], values: &[f32], scale: f32) {
    to.iter_mut()
        .zip(values)
        .for_each(|(to, x)| *to += scale * x);
}

impl WordVectors {
    /// `fasttext` with n-grams, else `word2vec`.
    pub fn kind(&self) -> &'static str {
        self.ngrams.map_or("word2vec", |_| "fasttext")
    }

    /// Its words, and how text is read for it.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// How words are cut into character n-grams, in a fastText model.
    pub fn ngrams(&self) -> Option<Ngrams> {
        self.ngrams
    }

    /// How the values are stored. They are always handed out as `f32`.
    pub fn precision(&self) -> Precision {
        self.vectors.precision()
    }

    /// How `transform` weighs a document's words, unless it is told otherwise.
    pub fn weighting(&self) -> Weighting {
        self.weighting
    }

    /// The same model, with another default [`weighting`](Self::weighting).
    pub fn with_weighting(self, weighting: Weighting) -> Self {
        Self { weighting, ..self }
    }

    /// How the vectors were trained. None for an import that does not record it.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// The vectors of these word ids, one after another.
    pub fn rows(&self, words: Range<usize>) -> Result<Cow<'_, [f32]>> {
        self.vectors.rows(words)
    }

    /// Checks the whole of a stored model now, and not as each part is first read.
    pub fn verify(&self) -> Result<()> {
        [&self.vectors, &self.of_buckets, &self.outputs]
            .into_iter()
            .try_for_each(Matrix::verify)
    }

    /// Reads the whole of a stored model now, after which nothing that happens to its file matters.
    pub fn load(&self) -> Result<()> {
        [&self.vectors, &self.of_buckets, &self.outputs]
            .into_iter()
            .try_for_each(Matrix::load)
    }

    /// Fails unless the model has the output vectors that further training needs.
    pub(crate) fn check_updatable(&self) -> Result<()> {
        let problem = format!(
            "{} needs the output vectors of negative sampling, which this import lacks\n  \
            It continues a model from {}, or from an unsupervised fastText .bin.",
            field("update"),
            command("train")
        );
        self.training
            .as_ref()
            .map(drop)
            .ok_or_else(|| Error::setting(problem))
    }

    /// The mean of the n-grams of a word outside the vocabulary, if any of them has a vector.
    pub(super) fn compose(&self, word: &str) -> Result<Option<Vec<f32>>> {
        let Some(ngrams) = self.ngrams else {
            return Ok(None);
        };
        let (mut mean, (rows, count)) = (
            vec![0.0; self.dimensions],
            rows_of(ngrams, &self.buckets, word),
        );
        for row in rows {
            add(&mut mean, &self.of_buckets.row(row)?, 1.0 / count as f32);
        }
        Ok(mean.iter().any(|&x| x != 0.0).then_some(mean))
    }

    pub(crate) fn buckets(&self) -> &[u32] {
        &self.buckets
    }

    /// The row that, averaged with its n-grams', gives a word's vector.
    pub(crate) fn write_own_row(&self, word: usize, values: &mut [f32]) -> Result<()> {
        values.copy_from_slice(&self.vectors.row(word)?);
        if let Some(ngrams) = self.ngrams {
            let (rows, count) = rows_of(ngrams, &self.buckets, &self.vocabulary.words()[word]);
            values
                .iter_mut()
                .for_each(|mean| *mean *= (count + 1) as f32);
            for row in rows {
                add(values, &self.of_buckets.row(row)?, -1.0);
            }
        }
        Ok(())
    }

    /// None if the bucket has no row.
    pub(crate) fn write_bucket(&self, bucket: u32, values: &mut [f32]) -> Option<Result<()>> {
        let row = self.buckets.binary_search(&bucket).ok()?;
        Some(
            self.of_buckets
                .row(row)
                .map(|row| values.copy_from_slice(&row)),
        )
    }

    /// For a model that has its [`training`](Self::training).
    pub(crate) fn write_output(&self, word: usize, values: &mut [f32]) -> Result<()> {
        self.outputs
            .row(word)
            .map(|row| values.copy_from_slice(&row))
    }
}
