//! The memory that work on a corpus takes for each of its documents and distinct words.

use super::Corpus;
use crate::Result;
use crate::store::{Charge, FEWER_DOCUMENTS, require_memory, reserve_memory};

/// For a word's spelling, its id and parts in a model, its hash, and a few sums.
const BYTES_PER_WORD: usize = 96;

impl Corpus {
    /// The bytes of a model's view of its words, and of so many for each document.
    pub(crate) fn footprint(&self, bytes_per_document: usize) -> usize {
        self.document_count() * bytes_per_document + self.words.len() * BYTES_PER_WORD
    }

    /// Reserves `bytes` for work on it. `doing` is a verb, such as `indexing`.
    pub(crate) fn reserve(&self, doing: &str, bytes: usize) -> Result<Charge> {
        reserve_memory(bytes, &self.describe_work(doing), FEWER_DOCUMENTS)
    }

    /// As [`require_memory`], for a step that takes so many bytes for each document.
    pub(crate) fn require(&self, doing: &str, bytes_per_document: usize) -> Result<()> {
        let bytes = (self.document_count() * bytes_per_document) as u64;
        require_memory(bytes, &self.describe_work(doing), FEWER_DOCUMENTS)
    }

    fn describe_work(&self, doing: &str) -> String {
        format!("{doing} {} documents", self.document_count())
    }

    /// Estimates what `count` would give for the whole corpus, from an even sample of its documents.
    /// A small corpus is not worth a sample, and gets `most_per_token` for each token.
    pub(crate) fn extrapolate(
        &self,
        most_per_token: usize,
        count: impl Fn(&Self) -> Result<usize>,
    ) -> Result<usize> {
        const SAMPLED_TOKENS: usize = 1 << 16;
        const MIN_STRIDE: usize = 4;
        const MIN_DOCUMENTS: usize = 16;
        let stride = self.token_count() / SAMPLED_TOKENS;
        let most = self.token_count() * most_per_token;
        if stride < MIN_STRIDE {
            return Ok(most);
        }
        let sample =
            self.evenly_spaced(self.document_count().div_ceil(stride).max(MIN_DOCUMENTS))?;
        if sample.token_count() == 0 {
            return Ok(most);
        }
        Ok(
            (count(&sample)? as f64 / sample.token_count() as f64 * self.token_count() as f64)
                as usize,
        )
    }
}
