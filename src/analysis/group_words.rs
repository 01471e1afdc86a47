//! How the groups of a content covariate word each topic.

use crate::models::topic::{Ranking, TopicModel, keep_best};

/// One topic in one group's words.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupWords {
    /// The topic's number.
    pub topic: usize,
    /// The group's value in the column.
    pub group: String,
    /// The topic's best words in this group, with their scores under the ranking.
    pub words: Vec<(String, f64)>,
    /// The words that set the group apart within the topic, the most telling first.
    pub distinctive: Vec<DistinctiveWord>,
}

/// A word that one group uses for a topic more than the others do. Such words are ranked by
/// p ln(p / q), where p is its probability in this group and q the mean of those in the others.
#[derive(Debug, Clone, PartialEq)]
pub struct DistinctiveWord {
    /// The word, as the vocabulary spells it.
    pub word: String,
    /// p(word | topic) in every group, in the order of the model's variants.
    pub probabilities: Vec<f64>,
}

impl GroupWords {
    /// For each topic, its `top` words of either kind in each group. It is None if the topics do not vary.
    pub(crate) fn of(
        model: &TopicModel,
        ranking: Ranking,
        top: usize,
        is_shown: impl Fn(usize) -> bool + Sync,
    ) -> Option<Vec<Vec<Self>>> {
        let names = Vec::from_iter(model.variants()?.counts.iter().map(|(name, _)| name));
        let groups: Vec<TopicModel> = names
            .iter()
            .map(|name| model.within(name))
            .collect::<Option<_>>()?;
        let spelt = |word: usize| model.vocabulary().words()[word].to_owned();
        let mut topics = vec![Vec::new(); model.topic_count()];
        let distinctive = distinctive_words(&groups, top, &is_shown);
        for ((name, group), distinctive) in names.iter().zip(&groups).zip(distinctive) {
            let ranked = group.rank_among(ranking, top, &is_shown);
            for (topic, listed) in topics.iter_mut().enumerate() {
                let describe = |&(_, word): &(f64, usize)| DistinctiveWord {
                    word: spelt(word),
                    probabilities: groups
                        .iter()
                        .map(|group| group.word_probabilities(word)[topic])
                        .collect(),
                };
                listed.push(Self {
                    topic,
                    group: name.to_string(),
                    words: ranked[topic]
                        .iter()
                        .map(|&(score, word)| (spelt(word), score))
                        .collect(),
                    distinctive: distinctive[topic].iter().map(describe).collect(),
                });
            }
        }
        Some(topics)
    }
}

/// `(score, word)` pairs for each group and topic, the best first.
fn distinctive_words(
    groups: &[TopicModel],
    top: usize,
    is_shown: impl Fn(usize) -> bool,
) -> Vec<Vec<Vec<(f64, usize)>>> {
    let [first, others @ ..] = groups else {
        return Vec::new();
    };
    let mut scored = vec![vec![Vec::new(); first.topic_count()]; groups.len()];
    for word in (0..first.vocabulary().len()).filter(|&word| is_shown(word)) {
        let rows = Vec::from_iter(groups.iter().map(|group| group.word_probabilities(word)));
        for topic in 0..first.topic_count() {
            let sum: f64 = rows.iter().map(|row| row[topic]).sum();
            for (row, scored) in rows.iter().zip(&mut scored) {
                let own = row[topic];
                let elsewhere = ((sum - own) / others.len() as f64).max(f64::MIN_POSITIVE);
                if !others.is_empty() && own > elsewhere {
                    scored[topic].push((own * libm::log(own / elsewhere), word));
                }
                if scored[topic].len() > top.saturating_mul(2) {
                    keep_best(&mut scored[topic], top);
                }
            }
        }
    }
    scored
        .iter_mut()
        .flatten()
        .for_each(|words| keep_best(words, top));
    scored
}
