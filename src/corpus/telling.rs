//! The words that set a group of documents apart from the rest.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::languages::choose_languages;
use super::vocabulary::without_clitics;
use super::{Corpus, Vocabulary};
use crate::Result;
use crate::compute::Accumulator;

/// The words that set a class, a cluster or a dimension apart from the rest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TellingWords {
    /// The words, the most telling first.
    pub words: Vec<String>,
    /// Each word's score, by which they are ordered.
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
    /// For each word, whether it is a stop word of the corpus's language, as it may be in a model
    /// that keeps those. A stem or a lemma is one if most of its tokens in the corpus are.
    pub(crate) fn stop_word_flags(&self, corpus: &Corpus) -> Result<Vec<bool>> {
        let corpus = self.phrased(corpus)?;
        let tokens = corpus.tokens()?;
        let mut languages = Vec::from_iter(self.report().languages());
        if languages.is_empty() && !tokens.is_empty() {
            languages.extend(choose_languages(corpus, tokens, &Default::default()).languages());
        }
        // Text that came ready tokenised may still have its capitals.
        let spelling = |word: &str| {
            let word = word.to_lowercase();
            self.description
                .spelling(without_clitics(languages.iter().copied(), &word))
        };
        let listed = languages.iter().flat_map(|language| language.stop_words());
        let list = HashSet::from_iter(listed.map(|word| spelling(&word)));
        let words = corpus.words();
        let is_listed = |word| list.contains(&spelling(&words[word]));
        let listed: Vec<bool> = (0..words.len()).into_par_iter().map(is_listed).collect();
        let frequencies = corpus.frequencies(words.len(), |word| Some(word as usize))?;
        let mut votes = vec![0i64; self.len()];
        for ((id, frequency), is_listed) in self.map(corpus)?.iter().zip(frequencies).zip(listed) {
            if let Some(id) = *id {
                votes[id as usize] += frequency.tokens as i64 * if is_listed { 1 } else { -1 };
            }
        }
        Ok(votes.into_iter().map(|vote| vote > 0).collect())
    }

    /// For each group of documents, its words by p ln(p / q), where p is a word's share of the group's
    /// words and q of the whole corpus's. A word counts once in a document. Stop words are left out.
    pub fn telling_words(
        &self,
        corpus: &Corpus,
        groups: &[Vec<usize>],
        top: usize,
    ) -> Result<Vec<TellingWords>> {
        let counts = self
            .known_words(corpus)?
            .all_counts(0..corpus.document_count())?;
        let is_stop_word = self.stop_word_flags(corpus)?;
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
            let own = found.iter().map(|(_, count)| count).sum::<f64>();
            let all = counts.entries.len() as f64;
            let score = |(word, count): (u32, f64)| {
                (
                    word,
                    count / own * libm::log(count * all / (own * overall[word as usize])),
                )
            };
            let found = found
                .into_iter()
                .filter(|&(word, _)| !is_stop_word[word as usize]);
            TellingWords::best(found.map(score), top, |word| self.words[word].to_owned())
        };
        Ok(groups
            .par_iter()
            .map_init(|| Accumulator::new(self.len()), of_group)
            .collect())
    }
}
