//! FREX, which favours words that are both frequent in a topic and exclusive to it, as R's stm has it.
//!
//! A word's exclusivity is p(word | topic) over its sum in all topics. Frequency and exclusivity each
//! become a rank among all words, from 0 to 1, and FREX is the weighted harmonic mean of the two.

use rayon::prelude::*;

use super::TopicModel;
use crate::progress::stop_if_cancelled;

struct Frex<'a> {
    model: &'a TopicModel,
    /// For each topic, the words that have a count in it, with their probabilities.
    held: Vec<Vec<(usize, f64)>>,
    /// For each word, the sum of its probabilities.
    sums: Vec<f64>,
    /// For each word, how far its exclusivities are moved toward an even split.
    shrinkage: Vec<f64>,
}

impl TopicModel {
    /// For each topic, the sum of FREX over its list in `words`, with no shrinkage.
    pub(super) fn frex_sums(&self, words: &[Vec<u32>], frequency_weight: f64) -> Vec<f64> {
        let frex = Frex::new(self, false);
        let of_topic = |(topic, words): (usize, &Vec<u32>)| {
            let words = Vec::from_iter(words.iter().map(|&word| word as usize));
            frex.scores(topic, &words, frequency_weight)
                .into_iter()
                .sum()
        };
        words.par_iter().enumerate().map(of_topic).collect()
    }

    /// `(score, word)` for the words that each topic holds, in no order. As in stm's `labelTopics`,
    /// a rare word's exclusivity is shrunk.
    pub(super) fn frex(&self, frequency_weight: f64) -> Vec<Vec<(f64, usize)>> {
        let frex = Frex::new(self, true);
        let of_topic = |(topic, held): (usize, &Vec<(usize, f64)>)| {
            let words = Vec::from_iter(held.iter().map(|&(word, _)| word));
            let scores = frex.scores(topic, &words, frequency_weight);
            scores.into_iter().zip(words).collect()
        };
        frex.held.par_iter().enumerate().map(of_topic).collect()
    }
}

impl<'a> Frex<'a> {
    fn new(model: &'a TopicModel, is_shrunk: bool) -> Self {
        let topics = model.topic_count();
        let floors = Vec::from_iter((0..topics).map(|topic| model.probability(topic, 0.0)));
        let floor_sum: f64 = floors.iter().sum();
        let floor_squares: f64 = floors.iter().map(|floor| floor * floor).sum();
        let mut frex = Self {
            model,
            held: vec![Vec::new(); topics],
            sums: Vec::new(),
            shrinkage: Vec::new(),
        };
        for (word, &tokens) in model.vocabulary.counts().iter().enumerate() {
            let mut sum = floor_sum;
            let mut squares = floor_squares;
            for (topic, count) in model.counts.row(word) {
                let probability = model.probability(topic, count);
                frex.held[topic].push((word, probability));
                sum += probability - floors[topic];
                squares += probability.powi(2) - floors[topic].powi(2);
            }
            frex.sums.push(sum);
            frex.shrinkage.push(match is_shrunk {
                true => james_stein(squares / (sum * sum), topics, tokens),
                false => 0.0,
            });
        }
        frex
    }

    fn scores(&self, topic: usize, words: &[usize], frequency_weight: f64) -> Vec<f64> {
        stop_if_cancelled();
        let mut values = vec![self.model.probability(topic, 0.0); self.sums.len()];
        for &(word, probability) in &self.held[topic] {
            values[word] = probability;
        }
        let frequencies = ranks(&values, words);
        let even = (self.model.topic_count() as f64).recip();
        for ((value, sum), shrinkage) in values.iter_mut().zip(&self.sums).zip(&self.shrinkage) {
            *value = shrinkage * even + (1.0 - shrinkage) * *value / sum;
        }
        let both = frequencies.into_iter().zip(ranks(&values, words));
        Vec::from_iter(both.map(|(frequency, exclusivity)| {
            (frequency_weight / frequency + (1.0 - frequency_weight) / exclusivity).recip()
        }))
    }
}

/// Hausser and Strimmer's weight on the even split, for shares whose squares sum to `squares`.
fn james_stein(squares: f64, topics: usize, tokens: u64) -> f64 {
    let deviation = squares - (topics as f64).recip();
    match tokens > 1 && deviation > 0.0 {
        true => ((1.0 - squares) / (tokens - 1) as f64 / deviation).clamp(0.0, 1.0),
        false => 1.0,
    }
}

/// The rank of each of `words` among `values`, over their number. Ties share their mean rank.
///
/// It sorts only the words' own values, since they are often few.
fn ranks(values: &[f64], words: &[usize]) -> Vec<f64> {
    let mut marks = Vec::from_iter(words.iter().map(|&word| values[word]));
    marks.sort_unstable_by(f64::total_cmp);
    marks.dedup();
    let place = |value: f64| marks.partition_point(|&mark| mark < value);
    let mut at_most = vec![0usize; marks.len() + 1];
    let mut equal = vec![0usize; marks.len()];
    for &value in values {
        let at = place(value);
        at_most[at] += 1;
        if marks.get(at) == Some(&value) {
            equal[at] += 1;
        }
    }
    for at in 1..at_most.len() {
        at_most[at] += at_most[at - 1];
    }
    Vec::from_iter(words.iter().map(|&word| {
        let at = place(values[word]);
        (at_most[at] as f64 - (equal[at] - 1) as f64 / 2.0) / values.len() as f64
    }))
}
