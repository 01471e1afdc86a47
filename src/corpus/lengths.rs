//! A histogram of the documents' lengths.

use serde::Serialize;

use super::Corpus;
use crate::message::grouped;

const BINS: usize = 40;

#[derive(Serialize)]
pub(crate) struct Lengths {
    /// Of a bin, in tokens. The first starts at 0.
    pub width: usize,
    pub counts: Vec<usize>,
    /// Up to 5% of the documents are left out, since a long tail would squeeze the rest into one bin.
    longer: usize,
    longest: usize,
}

impl Lengths {
    pub fn of(corpus: &Corpus) -> Self {
        let mut lengths = Vec::from_iter(corpus.spans().map(|span| span.len()));
        lengths.sort_unstable();
        let at = |rank: usize| lengths.get(rank).copied().unwrap_or(0);
        let percentile_95 = at(lengths.len() * 19 / 20);
        let longest = at(lengths.len().saturating_sub(1));
        let shown = if longest <= 3 * percentile_95 {
            longest
        } else {
            percentile_95
        };
        let width = (shown + 1).div_ceil(BINS);
        let mut counts = vec![0; shown / width + 1];
        let mut longer = 0;
        lengths
            .iter()
            .for_each(|length| *counts.get_mut(length / width).unwrap_or(&mut longer) += 1);
        Self {
            width,
            counts,
            longer,
            longest,
        }
    }

    pub fn remark(&self) -> Option<String> {
        let [longer, longest] = [self.longer, self.longest].map(|count| grouped(count as u64));
        match self.longer {
            0 => None,
            1 => Some(format!(
                "The longest document, of {longest} tokens, is not in the histogram."
            )),
            _ => Some(format!(
                "The {longer} longest documents, of up to {longest} tokens, are not in the histogram."
            )),
        }
    }
}
