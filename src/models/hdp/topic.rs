//! One topic of a chain's state, with its counts in the words and documents that have it.

use crate::corpus::Bags;
use crate::models::lda::gibbs::Snapshot;

/// The tokens that a topic has of one word, or in one document.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Count {
    pub place: u32,
    pub tokens: u32,
}

/// Its lists are in rising order, and have no zeros.
#[derive(Debug, Clone, Default)]
pub(super) struct Topic {
    pub words: Vec<Count>,
    pub documents: Vec<Count>,
    pub tokens: usize,
    pub alpha: f64,
}

impl Topic {
    /// Each topic, and the words of its tokens in the order of `bags`.
    pub fn all(bags: &Bags, state: &Snapshot, alpha: &[f64]) -> (Vec<Self>, Vec<Vec<u32>>) {
        let empty = |&alpha: &f64| Self {
            alpha,
            ..Self::default()
        };
        let mut topics = Vec::from_iter(alpha.iter().map(empty));
        for word in 0..state.counts.word_count() {
            for (topic, tokens) in state.counts.row(word) {
                let place = word as u32;
                topics[topic].words.push(Count { place, tokens });
                topics[topic].tokens += tokens as usize;
            }
        }
        let mut lists = Vec::from_iter(topics.iter().map(|topic| Vec::with_capacity(topic.tokens)));
        let mut counts = vec![0; topics.len()];
        for (place, span) in (0..).zip(bags.spans()) {
            let assignments = &state.assignments[span.clone()];
            for (&word, &topic) in bags.words[span].iter().zip(assignments) {
                lists[usize::from(topic)].push(word);
                counts[usize::from(topic)] += 1;
            }
            for (topic, count) in topics.iter_mut().zip(&mut counts) {
                if *count > 0 {
                    let tokens = std::mem::take(count);
                    topic.documents.push(Count { place, tokens });
                }
            }
        }
        (topics, lists)
    }
}

/// The lists of `topics` the other way round: for each of `len` places, its topics with their counts.
pub(super) fn by_place(
    topics: &[Topic],
    len: usize,
    list: impl Fn(&Topic) -> &[Count],
) -> impl Iterator<Item = Vec<(usize, f64)>> {
    let mut rests = Vec::from_iter(topics.iter().map(list));
    (0..len as u32).map(move |place| {
        let mut row = Vec::new();
        for (topic, rest) in rests.iter_mut().enumerate() {
            if let Some((first, others)) = rest.split_first()
                && first.place == place
            {
                row.push((topic, first.tokens.into()));
                *rest = others;
            }
        }
        row
    })
}

/// The places that either list has, in order, with the counts of both.
pub(super) fn side_by_side(mut lists: [&[Count]; 2]) -> impl Iterator<Item = (usize, [u32; 2])> {
    std::iter::from_fn(move || {
        let firsts = lists.iter().filter_map(|list| list.first());
        let place = firsts.map(|count| count.place).min()?;
        let counts = lists.each_mut().map(|list| match list.split_first() {
            Some((first, others)) if first.place == place => {
                *list = others;
                first.tokens
            }
            _ => 0,
        });
        Some((place as usize, counts))
    })
}
