//! The tree of a model's topics.

use super::Figure;
use super::drawing::{Joint, Tip, Tree};
use super::series::{GREY, colour};
use super::text::label;
use crate::analysis::TopicTree;
use crate::models::topic::TopicModel;

/// With more topics, each of the lowest branches is drawn as one tip.
const MAX_TIPS: usize = 100;
const TIP_WORDS: usize = 5;
const TIP_WIDTH: usize = 56;
/// The groups of a cut take the colours that all readers tell apart, in turn.
const CUT_COLOURS: usize = 6;

impl Figure {
    /// Draws a dendrogram. With `cut`, the groups that are left at that size are coloured and numbered.
    pub fn of_tree(model: &TopicModel, tree: &TopicTree, cut: Option<usize>) -> Self {
        let dendrogram = tree.dendrogram(MAX_TIPS);
        let branches = tree.branches(model, TIP_WORDS, |_| true);
        let groups = group_of_each_node(tree, cut);
        let in_order = dendrogram.tips.iter().filter_map(|&node| groups[node]);
        let in_order = indexmap::IndexSet::<usize>::from_iter(in_order);
        let colour_of = |node: usize| match groups[node].and_then(|it| in_order.get_index_of(&it)) {
            Some(turn) => colour(turn % CUT_COLOURS),
            None if cut.is_some() => GREY,
            None => colour(0),
        };
        let tip = |&node: &usize| {
            let branch = &branches[node];
            let words = branch.spelt(model).join(", ");
            let own = match (branch.topics, model.topic_name(node)) {
                (1, Some(name)) => format!("{node} {name}: {words}"),
                (1, None) => format!("{node} {words}"),
                (topics, _) => format!("{topics} topics: {words}"),
            };
            let group = groups[node].map_or_else(String::new, |group| format!("[{group}] "));
            Tip {
                label: label(&(group + &own), TIP_WIDTH),
                size: branch.share,
                colour: colour_of(node),
            }
        };
        let joints = dendrogram.forks.iter().map(|fork| Joint {
            height: fork.height,
            ends: fork.ends,
            colour: colour_of(fork.node),
        });
        let figure = Self::of_dendrogram(Tree {
            tips: dendrogram.tips.iter().map(tip).collect(),
            joints: joints.collect(),
            axis: "Ward's distance between the topics' words",
        });

        let mut note = "A circle's area follows the share of the tokens.".to_owned();
        if tree.topic_count() > MAX_TIPS {
            let topics = tree.topic_count();
            note += &format!(" The {topics} topics are drawn as {MAX_TIPS} branches.");
        }
        if let Some(size) = cut {
            note += &format!(" Brackets give the topic's number in the cut at {size}.");
        }
        figure.note(&note)
    }
}

/// The group of the cut that has all of a node's topics, if there is one.
fn group_of_each_node(tree: &TopicTree, cut: Option<usize>) -> Vec<Option<usize>> {
    let mut groups = vec![None; tree.topic_count()];
    for (group, topics) in cut.into_iter().flat_map(|size| tree.cut(size)).enumerate() {
        for topic in topics {
            groups[topic] = Some(group);
        }
    }
    for merge in &tree.merges {
        let [left, right] = merge.nodes.map(|node| groups[node]);
        groups.push(left.filter(|_| left == right));
    }
    groups
}
