//! The words that a topic model's page can show: those that the slider can bring up, and the commonest.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::disclosure::Disclosure;
use super::rounded;
use crate::models::topic::{Ranking, TopicModel};

/// Twins: `SHOWN_WORDS` and the slider's step in page/topics.js.
const SHOWN: usize = 20;
const SLIDER_STEPS: u32 = 20;
const MAX_SEARCHED: usize = 20_000;
/// A word's topics are listed down to this part of its tokens.
const MIN_PART: f64 = 0.02;
const MAX_TOPICS_OF_WORD: usize = 8;

pub(super) struct TopicWords {
    /// Each is the word, its tokens, and then topics with the percentage of those tokens that they hold.
    pub listed: Vec<Value>,
    /// For each topic: a place in `listed`, the word's tokens in the topic, and p(word | topic).
    pub ranked: Vec<Vec<(usize, f64, f64)>>,
}

impl TopicWords {
    pub fn of(model: &TopicModel, disclosure: &Disclosure) -> Self {
        let shows = |word| disclosure.shows(word);
        let vocabulary = model.vocabulary();
        let mut candidates = vec![IndexSet::new(); model.topic_count()];
        for step in (0..=SLIDER_STEPS).rev() {
            let lambda = f64::from(step) / f64::from(SLIDER_STEPS);
            for (words, ranked) in candidates.iter_mut().zip(model.rank_among(
                Ranking::Relevance { lambda },
                SHOWN,
                shows,
            )) {
                words.extend(ranked.into_iter().map(|(_, word)| word));
            }
        }
        let searched = (0..vocabulary.len()).filter(|&word| shows(word));
        let mut words = IndexSet::<usize>::from_iter(searched.take(MAX_SEARCHED));
        let ranked = Vec::from_iter(candidates.into_iter().enumerate().map(
            |(topic, candidates)| {
                Vec::from_iter(candidates.into_iter().map(|word| {
                    let count = model
                        .counts()
                        .row(word)
                        .find(|cell| cell.0 == topic)
                        .map_or(0.0, |cell| cell.1);
                    // With all the digits that the order of near ties needs.
                    let probability = format!("{:.7e}", model.probability(topic, count))
                        .parse()
                        .unwrap_or(0.0);
                    (words.insert_full(word).0, rounded(count), probability)
                }))
            },
        ));
        let entry = |word: usize| {
            let mut topics = Vec::from_iter(model.counts().row(word));
            let all: f64 = topics.iter().map(|cell| cell.1).sum();
            topics.retain(|cell| cell.1 >= MIN_PART * all);
            topics.sort_by(|a, b| b.1.total_cmp(&a.1));
            let parts = topics
                .iter()
                .take(MAX_TOPICS_OF_WORD)
                .flat_map(|&(topic, count)| [topic, (100.0 * count / all).round() as usize]);
            let first = [
                json!(&vocabulary.words()[word]),
                json!(vocabulary.counts()[word]),
            ];
            Value::from_iter(first.into_iter().chain(parts.map(Value::from)))
        };
        Self {
            listed: words.into_iter().map(entry).collect(),
            ranked,
        }
    }
}
