//! The tree on a topic model's page.

use ndarray::Array2;
use serde_json::{Value, json};

use super::{Work, rounded};
use crate::analysis::TopicTree;
use crate::models::topic::TopicModel;

/// With more topics, each of the lowest branches is drawn as one tip.
const MAX_TIPS: usize = 60;
const TIP_WORDS: usize = 5;

/// Null with under three topics, whose tree says nothing.
pub(super) fn data(model: &TopicModel, distances: &Array2<f32>, work: &Work) -> Value {
    if model.topic_count() < 3 {
        return Value::Null;
    }
    let tree = TopicTree::of_distances(distances);
    let branches = tree.branches(model, TIP_WORDS, |word| work.disclosure.shows(word));
    let dendrogram = tree.dendrogram(MAX_TIPS);
    let tips = dendrogram.tips.iter().map(|&node| {
        json!({
            "members": tree.topics_in(node),
            "share": rounded(branches[node].share),
            "label": branches[node].spelt(model).join(", "),
        })
    });
    let forks = dendrogram.forks.iter().map(|fork| {
        let ends = fork.ends.map(|(row, height)| (row, height.map(rounded)));
        json!({ "height": rounded(fork.height), "ends": ends })
    });
    json!({ "tips": Vec::from_iter(tips), "forks": Vec::from_iter(forks) })
}
