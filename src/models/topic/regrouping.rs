//! Which of a model's topics become one, and which are dropped.

use super::WordTopics;

/// A map from a trained model's topics to an edited model's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Regrouping {
    /// The trained topics that each new topic is made of.
    parts: Vec<Vec<usize>>,
    /// Each trained topic's new number, or None if it is dropped.
    places: Vec<Option<usize>>,
}

impl Regrouping {
    /// None unless there is a new topic, each has a part, and no trained topic is a part twice.
    pub fn new(parts: Vec<Vec<usize>>, trained_topics: usize) -> Option<Self> {
        let mut places = vec![None; trained_topics];
        for (topic, own) in parts.iter().enumerate() {
            for &part in own {
                if places.get_mut(part)?.replace(topic).is_some() {
                    return None;
                }
            }
        }
        let is_sound = !parts.is_empty() && parts.iter().all(|own| !own.is_empty());
        is_sound.then_some(Self { parts, places })
    }

    /// The trained topics that each new topic is made of.
    pub fn parts(&self) -> &[Vec<usize>] {
        &self.parts
    }

    /// A trained topic's new number, or None if it is dropped.
    pub fn place_of(&self, trained: usize) -> Option<usize> {
        self.places[trained]
    }

    /// The trained topics that are no part of any new one.
    pub fn dropped(&self) -> Vec<usize> {
        let topics = 0..self.places.len();
        topics.filter(|&at| self.places[at].is_none()).collect()
    }

    /// For each new topic, the sum of its parts' values.
    pub fn sums<T: Copy + Into<f64>>(&self, values: &[T]) -> Vec<f64> {
        let sum = |own: &Vec<usize>| own.iter().map(|&part| values[part].into()).sum::<f64>();
        self.parts.iter().map(sum).collect()
    }

    /// Each word's count in a new topic is the sum of those in its parts.
    pub fn counts(&self, counts: &WordTopics) -> WordTopics {
        self.weighted_counts(counts, &vec![1.0; self.places.len()])
    }

    /// The same, where each trained topic's counts are first multiplied by its weight.
    pub fn weighted_counts(&self, counts: &WordTopics, weights: &[f64]) -> WordTopics {
        WordTopics::build(counts.word_count(), |words, table| {
            let mut row = Vec::<(usize, f64)>::new();
            for word in words {
                let kept =
                    |(part, count): (usize, f64)| Some((self.places[part]?, weights[part] * count));
                row.clear();
                row.extend(counts.row(word).filter_map(kept));
                row.sort_by_key(|&(topic, _)| topic);
                let topics = row.chunk_by(|a, b| a.0 == b.0);
                table.push_word(topics.map(|own| (own[0].0, own.iter().map(|cell| cell.1).sum())));
            }
        })
    }
}
