//! A trained model's counts, opened up so that documents can be taken out, put in and sampled again.

use super::{SeedCounts, TopicModel, WordTopics};

/// What rounding leaves of a count that has been taken away.
const DUST: f64 = 1e-6;

/// A document's known words in rising order, and the topic shares that the model gives it.
pub(super) struct Bag {
    pub words: Vec<u32>,
    pub shares: Vec<f32>,
}

pub(super) struct OpenCounts {
    rows: Vec<Vec<(u16, f64)>>,
    totals: Vec<f64>,
    beta: f64,
}

impl OpenCounts {
    pub fn of(model: &TopicModel) -> Self {
        let row = |word| model.counts.row(word).map(|(k, n)| (k as u16, n)).collect();
        Self {
            rows: (0..model.vocabulary.len()).map(row).collect(),
            totals: model.topic_totals.clone(),
            beta: model.beta(),
        }
    }

    pub fn add(&mut self, word: u32, topic: u16, count: f64) {
        self.totals[usize::from(topic)] += count;
        let row = &mut self.rows[word as usize];
        match row.iter().position(|cell| cell.0 == topic) {
            Some(at) if row[at].1 + count < DUST => drop(row.swap_remove(at)),
            Some(at) => row[at].1 += count,
            None => row.push((topic, count)),
        }
    }

    pub fn add_seed_counts(&mut self, seed_counts: &SeedCounts, sign: f64) {
        let totals = self.totals.clone();
        seed_counts.all().iter().for_each(|seed_count| {
            self.add(
                seed_count.word,
                seed_count.topic,
                sign * f64::from(seed_count.count),
            )
        });
        self.totals = totals;
    }

    fn size(&self, topic: usize) -> f64 {
        self.totals[topic] + self.beta * self.rows.len() as f64
    }

    /// The topic that most likely holds this token of the document, and the word's count there.
    fn holder(&self, word: u32, bag: &Bag) -> Option<(u16, f64)> {
        let weight = |&(topic, count): &(u16, f64)| {
            count * f64::from(bag.shares[usize::from(topic)]) / self.size(topic.into())
        };
        let row = self.rows[word as usize].iter().copied();
        row.max_by(|a, b| weight(a).total_cmp(&weight(b)))
    }

    pub fn likeliest(&self, bag: &Bag) -> Vec<u16> {
        let topic = |&word| self.holder(word, bag).map_or(0, |cell| cell.0);
        bag.words.iter().map(topic).collect()
    }

    /// Takes a document's tokens out of the counts, and returns their topics.
    pub fn take(&mut self, bag: &Bag) -> Vec<u16> {
        let take_token = |&word| {
            let mut left = 1.0;
            let mut first = None;
            while left > DUST
                && let Some((topic, count)) = self.holder(word, bag)
            {
                self.add(word, topic, -count.min(left));
                left -= count;
                first.get_or_insert(topic);
            }
            first.unwrap_or(0)
        };
        bag.words.iter().map(take_token).collect()
    }

    /// One Gibbs sweep over a document. A weight is the word's count plus beta, times a factor
    /// of the topic, so most draws visit only the topics that hold the word.
    pub fn sample(
        &mut self,
        words: &[u32],
        alpha: &[f64],
        topics: &mut [u16],
        uniform: &mut impl Iterator<Item = f64>,
    ) {
        let mut shares = alpha.to_vec();
        topics.iter().for_each(|&k| shares[usize::from(k)] += 1.0);
        let mut factors = Vec::from_iter((0..shares.len()).map(|k| shares[k] / self.size(k)));
        let mut sum: f64 = factors.iter().sum();
        for ((&word, topic), uniform) in words.iter().zip(topics).zip(uniform) {
            let mut shift = |table: &mut Self, factors: &mut [f64], topic: u16, count| {
                let k = usize::from(topic);
                table.add(word, topic, count);
                shares[k] += count;
                let factor = shares[k] / table.size(k);
                sum += factor - std::mem::replace(&mut factors[k], factor);
                sum
            };
            let smoothing = shift(self, &mut factors, *topic, -1.0) * self.beta;
            let row = self.rows[word as usize].iter();
            let held = row.map(|&(k, count)| (k, count * factors[usize::from(k)]));
            let mut left = uniform * (held.clone().map(|cell| cell.1).sum::<f64>() + smoothing);
            let all = factors.iter().enumerate();
            let mut weights = held.chain(all.map(|(k, factor)| (k as u16, factor * self.beta)));
            let drawn = weights.find(|(_, weight)| {
                left -= weight;
                left < 0.0
            });
            *topic = drawn.map_or(*topic, |cell| cell.0);
            shift(self, &mut factors, *topic, 1.0);
        }
    }

    /// The counts as they are now.
    pub fn table(&self) -> WordTopics {
        let mut counts = WordTopics::new();
        for row in &self.rows {
            let mut row = row.clone();
            row.sort_unstable_by_key(|cell| cell.0);
            counts.push_word(row.into_iter().map(|(k, n)| (k.into(), n)));
        }
        counts
    }
}
