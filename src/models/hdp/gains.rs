//! What topics add to the log-likelihood of the held-out tokens.
//!
//! A token of word w in document d has the weight `sum_k (n_dk + alpha_k) phi_kw`, from counts that never saw it.
//! Two topics gain what is lost if every document must mix them in the same proportion, since they then act as one.
//! One topic gains what is lost if every document must have the same share of it, since the others can then absorb it.
//!
//! The counts are one sample of a chain, whose noise hides a weak difference. So a gain is the better of two: that
//! of the weights as they are, and that of the weights half-way back to those without the difference.

use rayon::prelude::*;

use super::sample::Sample;
use super::topic::{Topic, side_by_side};
use crate::models::lda::gibbs::Snapshot;
use crate::progress::stop_if_cancelled;

/// The logarithm of a product of ratios, whole and half-way to 1.
struct Gain {
    products: [f64; 2],
    logarithms: [f64; 2],
}

impl Gain {
    fn new() -> Self {
        Self {
            products: [1.0; 2],
            logarithms: [0.0; 2],
        }
    }

    /// A logarithm is taken only when a product nears the end of its range.
    #[inline]
    fn add(&mut self, ratio: f64) {
        self.products[0] *= ratio;
        self.products[1] *= 0.5 + 0.5 * ratio;
        if !self
            .products
            .iter()
            .all(|product| (1e-200..1e200).contains(product))
        {
            self.carry();
        }
    }

    #[cold]
    fn carry(&mut self) {
        for (logarithm, product) in self.logarithms.iter_mut().zip(&mut self.products) {
            *logarithm += libm::log(std::mem::replace(product, 1.0));
        }
    }

    fn best(mut self) -> f64 {
        self.carry();
        self.logarithms[0].max(self.logarithms[1])
    }
}

/// A held-out token.
#[derive(Clone, Copy)]
struct Token {
    word: u32,
    weight: f64,
}

/// The held-out tokens, as one state of the chain predicts them.
pub(super) struct Judge {
    /// For each document, its tokens and the sum of its `n_dk + alpha_k`.
    documents: Vec<(Vec<Token>, f64)>,
    words: usize,
    tokens: usize,
    beta: f64,
}

impl Judge {
    pub fn new(sample: &Sample, state: &Snapshot, topics: &[Topic], beta: f64) -> Self {
        let bags = sample.bags();
        let words = bags.vocabulary_size();
        let inverse = |topic: &Topic| 1.0 / (topic.tokens as f64 + words as f64 * beta);
        let inverses = Vec::from_iter(topics.iter().map(inverse));
        let alpha_sum: f64 = topics.iter().map(|topic| topic.alpha).sum();
        let predict = |(document, held_out): (usize, &Vec<u32>)| {
            let assignments = &state.assignments[bags.span(document..document + 1)];
            let priors = topics.iter().zip(&inverses);
            let mut factors = Vec::from_iter(priors.map(|(topic, inverse)| topic.alpha * inverse));
            for &topic in assignments {
                factors[usize::from(topic)] += inverses[usize::from(topic)];
            }
            let smoothing = beta * factors.iter().sum::<f64>();
            let token = |&word: &u32| {
                let row = state.counts.row(word as usize);
                let terms = row.map(|(topic, count)| f64::from(count) * factors[topic]);
                let weight = smoothing + terms.sum::<f64>();
                Token { word, weight }
            };
            let tokens = held_out.iter().map(token).collect();
            (tokens, assignments.len() as f64 + alpha_sum)
        };
        Self {
            documents: sample
                .held_out
                .par_iter()
                .enumerate()
                .map(predict)
                .collect(),
            words,
            tokens: bags.words.len(),
            beta,
        }
    }

    /// `1 / (n_k + V beta)`.
    fn inverse(&self, tokens: usize) -> f64 {
        1.0 / (tokens as f64 + self.words as f64 * self.beta)
    }

    /// The counts of some topics, with a row for every word.
    fn table<const N: usize>(&self, topics: [&Topic; N]) -> Vec<[u32; N]> {
        stop_if_cancelled();
        let mut table = vec![[0; N]; self.words];
        for (column, topic) in topics.iter().enumerate() {
            for count in &topic.words {
                table[count.place as usize][column] = count.tokens;
            }
        }
        table
    }

    /// The gain of keeping two topics apart, in the documents that have either. If they are the halves of one
    /// of the chain's topics, `whole` is that one.
    pub fn of_pair(&self, pair: [&Topic; 2], whole: Option<&Topic>) -> f64 {
        let table = self.table(pair);
        let inverses = pair.map(|topic| self.inverse(topic.tokens));
        let tokens = pair[0].tokens + pair[1].tokens;
        let parts = pair.map(|topic| topic.tokens as f64 / tokens as f64);
        let whole_inverse = self.inverse(tokens);
        let mut gain = Gain::new();
        for (document, counts) in side_by_side(pair.map(|topic| &topic.documents[..])) {
            let shares = [0, 1].map(|side| f64::from(counts[side]) + pair[side].alpha);
            let apart = [0, 1].map(|side| shares[side] * inverses[side]);
            let mixed = [0, 1].map(|side| (shares[0] + shares[1]) * parts[side] * inverses[side]);
            let of_whole =
                whole.map(|whole| (f64::from(counts[0] + counts[1]) + whole.alpha) * whole_inverse);
            for token in &self.documents[document].0 {
                let [a, b] = table[token.word as usize].map(|count| f64::from(count) + self.beta);
                let own = a * apart[0] + b * apart[1];
                let present = of_whole.map_or(own, |factor| (a + b - self.beta) * factor);
                let others = (token.weight - present).max(0.0);
                gain.add((others + own) / (others + a * mixed[0] + b * mixed[1]));
            }
        }
        gain.best()
    }

    /// The gain of letting a topic's share vary between documents. It must not be the only one.
    pub fn of_topic(&self, topic: &Topic) -> f64 {
        let table = self.table([topic]);
        let inverse = self.inverse(topic.tokens);
        let mean = topic.tokens as f64 / self.tokens as f64;
        let mut counts = topic.documents.iter().peekable();
        let mut gain = Gain::new();
        for (document, (tokens, total)) in (0..).zip(&self.documents) {
            let count = counts.next_if(|count| count.place == document);
            let share = count.map_or(0.0, |count| count.tokens.into()) + topic.alpha;
            let stretch = (1.0 - mean) * total / (total - share);
            for token in tokens {
                let probability = (f64::from(table[token.word as usize][0]) + self.beta) * inverse;
                let others = (token.weight - share * probability).max(0.0);
                gain.add(token.weight / (others * stretch + mean * total * probability));
            }
        }
        gain.best()
    }
}
