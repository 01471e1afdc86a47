//! How alike words are, for soft cosine.
//!
//! The similarities S are never stored, only a factor N with S = N N'. So S is positive
//! semi-definite whatever N holds, and a soft cosine is the plain cosine of x N and y N.

use std::borrow::Cow;

use ndarray::{Array2, s};
use rayon::prelude::*;

use super::rows::to_unit_length;
use super::table::Table;
use super::{Comparison, Metric, Rows, SparseRows, spelling};
use crate::linalg::widened;
use crate::store::{FEWER_DOCUMENTS, require_table};
use crate::{Engine, Error, Observer, Result};

/// How alike each pair of words is, for [soft cosine](Comparison::soft).
pub struct WordSimilarity(Factor);

enum Factor {
    /// Unit word vectors.
    Dense(Array2<f32>),
    Sparse(Table),
}

impl WordSimilarity {
    /// Two words are as alike as the cosine of their vectors, which are a row for each word.
    pub fn dense(mut vectors: Array2<f32>) -> Result<Self> {
        if vectors.is_empty() || !vectors.iter().all(|x| x.is_finite()) {
            return Err(Error::input(
                "the word vectors",
                "they must be finite numbers",
            ));
        }
        for mut row in vectors.rows_mut() {
            let mut unit = Vec::from_iter(row.iter().map(|&x| f64::from(x)));
            to_unit_length(&mut unit);
            row.iter_mut()
                .zip(unit)
                .for_each(|(x, unit)| *x = unit as f32);
        }
        Ok(Self(Factor::Dense(vectors)))
    }

    /// Builds it from each word's similarities E to others, which need not be symmetric or
    /// consistent.
    ///
    /// The result is N N', where N is I + E / 2 with its rows scaled to unit length. To first order
    /// that is I + E.
    pub fn from_neighbors(similar: &SparseRows) -> Result<Self> {
        let words = similar.len();
        if similar.width() != words || !similar.weights().iter().all(|w| w.value.is_finite()) {
            return Err(Error::input(
                "the similar words",
                "the table must be square, and finite",
            ));
        }
        let factor = SparseRows::build(
            0..words,
            words,
            || (),
            |(), word| {
                let others =
                    widened(similar.row(word)).filter(|&(other, _)| other as usize != word);
                let halves = others.map(|(other, similarity)| (other, similarity / 2.0));
                let (columns, mut values): (Vec<u32>, Vec<f64>) =
                    halves.chain([(word as u32, 1.0)]).unzip();
                to_unit_length(&mut values);
                columns
                    .into_iter()
                    .zip(values.into_iter().map(|x| x as f32))
                    .collect()
            },
        );
        Ok(Self(Factor::Sparse(Table {
            transposed: factor.transposed(),
            factor,
        })))
    }

    /// Links each word to its `most` nearest among the first `candidates` words, by the square of a
    /// positive cosine. A word whose vector is zero is like itself alone.
    pub fn nearest(
        vectors: Array2<f32>,
        candidates: usize,
        most: usize,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut similar = SparseRows::new(vectors.nrows());
        let first = Rows::from(
            vectors
                .slice(s![..candidates.min(vectors.nrows()), ..])
                .to_owned(),
        );
        let all = Rows::from(vectors).named("the word vectors");
        let comparison = Comparison::new(&all, &first, Metric::Cosine)?;
        comparison.nearest(most.saturating_add(1), engine, observer, |word, matches| {
            let others = matches
                .iter()
                .filter(|found| found.other != word && found.value > 0.0);
            similar.push(
                others
                    .take(most)
                    .map(|found| (found.other as u32, found.value.powi(2))),
            );
            Ok(())
        })?;
        Self::from_neighbors(&similar)
    }

    /// Links each word to its `most` nearest in spelling among the first `candidates` words.
    pub fn levenshtein(words: &[&str], candidates: usize, most: usize) -> Result<Self> {
        Self::from_neighbors(&spelling::similar_words(words, candidates, most))
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.0, Factor::Sparse(_))
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        match &self.0 {
            Factor::Dense(vectors) => vectors.nrows(),
            Factor::Sparse(table) => table.factor.len(),
        }
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Each row's weighted sum of the words' vectors.
fn project(rows: &SparseRows, vectors: &Array2<f32>) -> Rows {
    let mut sums = Array2::<f64>::zeros((rows.len(), vectors.ncols()));
    let cells = sums.as_slice_mut().expect("rows are contiguous");
    cells
        .par_chunks_mut(vectors.ncols())
        .enumerate()
        .for_each(|(row, sum)| {
            for (word, weight) in widened(rows.row(row)) {
                let terms = sum.iter_mut().zip(vectors.row(word as usize));
                terms.for_each(|(sum, &x)| *sum += weight * f64::from(x));
            }
        });
    sums.into()
}

impl<'a> Comparison<'a> {
    /// Soft cosine, between sparse rows that have a column for each of the words.
    pub fn soft(left: &'a Rows, right: &'a Rows, words: &'a WordSimilarity) -> Result<Self> {
        let mut comparison = Self::checked(left, right, Metric::SoftCosine)?;
        let sparse = left.as_sparse().zip(right.as_sparse());
        let Some((left, right)) = sparse.filter(|_| left.width() == words.len()) else {
            let problem = "soft cosine takes sparse rows, with a column for each word";
            return Err(Error::setting(problem));
        };
        match &words.0 {
            Factor::Sparse(table) => comparison.table = Some(table),
            Factor::Dense(vectors) => {
                require_table::<f64>(left.len() + right.len(), vectors.ncols(), FEWER_DOCUMENTS)?;
                let projected = |rows| Cow::Owned(project(rows, vectors));
                comparison.left = projected(left);
                comparison.right = projected(right);
            }
        }
        Ok(comparison)
    }
}
