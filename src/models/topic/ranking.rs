//! Ranking each topic's words.

use rayon::prelude::*;

use super::TopicModel;

/// The score by which a topic's words are ordered.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ranking {
    /// p(word | topic).
    Probability,
    /// p ln(p / the word's geometric mean over topics), which discounts words that all topics share.
    TermScore,
    /// LDAvis's λ ln p + (1 - λ) ln(p / the word's share of the corpus), for λ from 0 to 1.
    Relevance {
        /// λ: 1 ranks by probability alone, and lower values favour words peculiar to the topic.
        lambda: f64,
    },
    /// stm's harmonic mean of the word's ranks by probability and by exclusivity to the topic.
    Frex {
        /// The weight of probability, from 0 to 1. stm's is 0.5.
        lambda: f64,
    },
}

/// One topic of a model, with its best words.
#[derive(Debug, Clone, PartialEq)]
pub struct Topic<'a> {
    /// The topic's number from 0, which is the same in every listing and export.
    pub number: usize,
    /// The name that it has been given, if any.
    pub name: Option<&'a str>,
    /// The part of the training tokens that it holds.
    pub share: f64,
    /// Its words, the best first.
    pub words: Vec<&'a str>,
    /// Each word's score under the ranking.
    pub weights: Vec<f64>,
}

impl TopicModel {
    /// Every topic with its best `top` words. Ties go to the more frequent word.
    ///
    /// Only words that hold a token in the topic are ranked, so a small topic may list fewer.
    pub fn topics(&self, ranking: Ranking, top: usize) -> Vec<Topic<'_>> {
        let ranked = self.rank(ranking, top).into_iter().zip(self.topic_shares());
        let topics = ranked.enumerate().map(|(number, (words, share))| Topic {
            number,
            name: self.topic_name(number),
            share,
            words: Vec::from_iter(words.iter().map(|w| &self.vocabulary.words()[w.1])),
            weights: words.iter().map(|w| w.0).collect(),
        });
        topics.collect()
    }

    /// How much each topic's ten most probable words are its own, up to 10. It is stm's
    /// `exclusivity`: the sum of their FREX, with a weight of 0.3 on probability.
    pub fn exclusivity(&self) -> Vec<f64> {
        self.frex_sums(&self.top_words(10), 0.3)
    }

    /// The ids of each topic's `top` most probable words. Unlike [`topics`](Self::topics), it fills
    /// a small topic's list from the words that tie for last place.
    pub(crate) fn top_words(&self, top: usize) -> Vec<Vec<u32>> {
        let lists = self
            .rank(Ranking::Probability, top)
            .into_iter()
            .map(|ranked| {
                let held: Vec<u32> = ranked.iter().map(|w| w.1 as u32).collect();
                let others = (0..self.vocabulary.len() as u32).filter(|word| !held.contains(word));
                held.iter().copied().chain(others).take(top).collect()
            });
        lists.collect()
    }

    /// `(score, word)` pairs for each topic, the best first.
    pub(crate) fn rank(&self, ranking: Ranking, top: usize) -> Vec<Vec<(f64, usize)>> {
        self.rank_among(ranking, top, |_| true)
    }

    /// The same among some of the words.
    pub(crate) fn rank_among(
        &self,
        ranking: Ranking,
        top: usize,
        is_ranked: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Vec<(f64, usize)>> {
        let mut scored = match ranking {
            Ranking::Probability => self.scores(|_| 0.0, |p, _| p),
            Ranking::TermScore => self.term_scores(),
            Ranking::Relevance { lambda } => self.relevances(lambda),
            Ranking::Frex { lambda } => self.frex(lambda),
        };
        scored.par_iter_mut().for_each(|words| {
            words.retain(|&(_, word)| is_ranked(word));
            keep_best(words, top);
        });
        scored
    }

    fn term_scores(&self) -> Vec<Vec<(f64, usize)>> {
        let ln_floors: Vec<f64> = (0..self.topic_count())
            .map(|topic| libm::log(self.probability(topic, 0.0)))
            .collect();
        let ln_floor_sum: f64 = ln_floors.iter().sum();
        let ln_geometric_mean = |word: usize| {
            let row = self.counts.row(word);
            let above_floors: f64 = row
                .map(|(k, n)| libm::log(self.probability(k, n)) - ln_floors[k])
                .sum();
            (ln_floor_sum + above_floors) / self.topic_count() as f64
        };
        self.scores(ln_geometric_mean, |p, ln_baseline| {
            p * (libm::log(p) - ln_baseline)
        })
    }

    fn relevances(&self, lambda: f64) -> Vec<Vec<(f64, usize)>> {
        let counts = self.vocabulary.counts();
        let corpus_tokens: f64 = counts.iter().map(|&n| n as f64).sum();
        let ln_share = |word: usize| libm::log(counts[word] as f64 / corpus_tokens);
        self.scores(ln_share, |p, ln_baseline| {
            libm::log(p) - (1.0 - lambda) * ln_baseline
        })
    }

    /// `(score, word)` for the words that each topic holds. `score` takes p(word | topic) and the
    /// word's `baseline`.
    fn scores(
        &self,
        baseline: impl Fn(usize) -> f64,
        score: impl Fn(f64, f64) -> f64,
    ) -> Vec<Vec<(f64, usize)>> {
        let mut scored = vec![Vec::new(); self.topic_count()];
        for word in 0..self.vocabulary.len() {
            let baseline = baseline(word);
            for (topic, count) in self.counts.row(word) {
                scored[topic].push((score(self.probability(topic, count), baseline), word));
            }
        }
        scored
    }
}

/// Leaves the `top` best of these `(score, word)` pairs, in order. Ties go to the more frequent word.
pub(crate) fn keep_best(words: &mut Vec<(f64, usize)>, top: usize) {
    let order = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if top < words.len() {
        words.select_nth_unstable_by(top, order);
        words.truncate(top);
    }
    words.sort_unstable_by(order);
}
