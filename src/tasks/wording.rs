//! How summaries write numbers.

use crate::Corpus;
pub(crate) use crate::message::grouped;

/// As in `1 word` and `12,345 words`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

pub fn rate(tokens_per_second: f64) -> String {
    format!("{:.1}M tokens/s", tokens_per_second / 1e6)
}

pub fn corpus_size(corpus: &Corpus) -> String {
    format!(
        "{}, {}, {}",
        counted(corpus.document_count(), "document"),
        counted(corpus.token_count(), "token"),
        counted(corpus.words().len(), "word")
    )
}
