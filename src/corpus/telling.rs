//! The words that set a group of documents apart from the rest.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Corpus, Vocabulary};
use crate::Result;
use crate::compute::Accumulator;

/// The most telling first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TellingWords {
    pub words: Vec<String>,
    pub weights: Vec<f64>,
}

impl TellingWords {
    /// The `top` highest of the scores that are over 0. Ties go to the lower id.
    pub(crate) fn best(
        scores: impl Iterator<Item = (u32, f64)>,
        top: usize,
        name: impl Fn(usize) -> String,
    ) -> Self {
        let mut scores = Vec::from_iter(scores.filter(|&(_, score)| score > 0.0));
        let order = |a: &(u32, f64), b: &(u32, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if top < scores.len() {
            scores.select_nth_unstable_by(top, order);
            scores.truncate(top);
        }
        scores.sort_unstable_by(order);
        let (words, weights) = scores
            .into_iter()
            .map(|(id, score)| (name(id as usize), score))
            .unzip();
        Self { words, weights }
    }
}

impl Vocabulary {
    /// For each group of documents, its words by p ln(p / q), where p is a word's share of the group's
    /// words and q of the whole corpus's. A word counts once in a document.
    pub fn telling_words(
        &self,
        corpus: &Corpus,
        groups: &[Vec<usize>],
        top: usize,
    ) -> Result<Vec<TellingWords>> {
        let counts = self.known_words(corpus)?.counts(0..corpus.document_count());
        let mut overall = vec![0.0; self.len()];
        counts
            .entries
            .iter()
            .for_each(|entry| overall[entry.word as usize] += 1.0);
        let of_group = |sums: &mut Accumulator, members: &Vec<usize>| {
            members
                .iter()
                .flat_map(|&document| counts.row(document))
                .for_each(|entry| sums.add(entry.word, 1.0));
            let found = sums.take();
            let (own, all) = (
                found.iter().map(|(_, count)| count).sum::<f64>(),
                counts.entries.len() as f64,
            );
            let score = |(word, count): (u32, f64)| {
                (
                    word,
                    count / own * libm::log(count * all / (own * overall[word as usize])),
                )
            };
            TellingWords::best(found.into_iter().map(score), top, |word| {
                self.words[word].to_owned()
            })
        };
        Ok(groups
            .par_iter()
            .map_init(|| Accumulator::new(self.len()), of_group)
            .collect())
    }
}
