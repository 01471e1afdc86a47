//! A document's vector: the mean of its tokens' vectors, plain or weighted by TF-IDF.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::{Terms, Weighting, WordVectors};
use crate::store::{Budget, FEWER_DOCUMENTS, zeroed_table};
use crate::{Corpus, Event, Observer, Result};

/// Values that are worked out before they are handed on.
const BATCH_VALUES: usize = 1 << 21;

/// The dense vectors of consecutive documents.
#[derive(Debug, Clone, PartialEq)]
pub struct DocumentVectors {
    /// The documents' places in the corpus.
    pub documents: Range<usize>,
    /// How many of each one's tokens have a vector. With none, its own is zero.
    pub tokens: Vec<usize>,
    /// Documents x dimensions.
    pub vectors: Array2<f32>,
}

impl WordVectors {
    /// Hands the vectors on in input order, without ever holding them all.
    pub fn transform_in_batches(
        &self,
        corpus: &Corpus,
        weighting: Weighting,
        observer: &dyn Observer,
        receive: impl FnMut(DocumentVectors) -> Result<()>,
    ) -> Result<()> {
        let terms = self.terms(corpus, weighting, corpus)?;
        terms.means_in_batches(corpus.document_count(), observer, receive)
    }
}

impl Terms<'_> {
    pub(super) fn means_in_batches(
        &self,
        total: usize,
        observer: &dyn Observer,
        mut receive: impl FnMut(DocumentVectors) -> Result<()>,
    ) -> Result<()> {
        let batch_len = Budget::batch_len(BATCH_VALUES).div_ceil(self.model.dimensions);
        for start in (0..total).step_by(batch_len) {
            let done = total.min(start + batch_len);
            receive(self.means(start..done)?)?;
            observer.report(Event::Inferred { done, total })?;
        }
        Ok(())
    }

    pub fn means(&self, documents: Range<usize>) -> Result<DocumentVectors> {
        let dimensions = self.model.dimensions;
        let write_mean = |(mean, document): (&mut [f32], usize)| {
            let mut sums = vec![0.0; dimensions];
            let mut total = 0.0;
            let mut known = 0;
            for word in self.of(document) {
                let weight = self.weights[word];
                (sums.iter_mut().zip(&*self.vector(word)?))
                    .for_each(|(sum, &x)| *sum += weight * f64::from(x));
                (total, known) = (total + weight, known + 1);
            }
            (mean.iter_mut().zip(sums))
                .for_each(|(mean, sum)| *mean = (sum / f64::max(total, 1.0)) as f32);
            Ok(known)
        };
        let mut vectors = zeroed_table(documents.len(), dimensions, FEWER_DOCUMENTS)?;
        let rows = vectors
            .as_slice_mut()
            .expect("rows are contiguous")
            .par_chunks_mut(dimensions);
        let tokens = rows
            .zip(documents.clone())
            .map(write_mean)
            .collect::<Result<_>>()?;
        Ok(DocumentVectors {
            documents,
            tokens,
            vectors,
        })
    }
}
