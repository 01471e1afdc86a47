//! A hierarchy of a model's topics, by Ward's method on the Jensen-Shannon distances between their words.
//!
//! Those distances are Euclidean in some space, so the method applies. Nodes are numbered as in SciPy's
//! `linkage`: the topics come first, and then the merges from the lowest up.

use ndarray::Array2;

use super::topic_distances::topic_distances;
use crate::models::topic::{TopicModel, keep_best};
use crate::progress::stop_if_cancelled;
use crate::store::require_table;
use crate::{Observer, Result};

/// The topics of a model, merged two at a time until one is left.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicTree {
    /// From the lowest up. With K topics, merge `n` makes node `K + n`.
    pub merges: Vec<Merge>,
}

/// Two nodes of a [`TopicTree`] that become one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Merge {
    /// The nodes, the lower number first. A topic's node has its own number.
    pub nodes: [usize; 2],
    /// Ward's distance between them. For two topics it is their Jensen-Shannon distance.
    pub height: f64,
}

/// What a node's topics are together.
pub(crate) struct Branch {
    /// How many topics it has.
    pub topics: usize,
    /// Their part of the training tokens.
    pub share: f64,
    /// The ids of their most probable words.
    pub words: Vec<usize>,
}

/// The top of a tree, laid out with a row for each tip.
pub(crate) struct Dendrogram {
    /// The nodes that are not shown split, from the top row down.
    pub tips: Vec<usize>,
    pub forks: Vec<Fork>,
}

/// A merge in a [`Dendrogram`].
pub(crate) struct Fork {
    pub node: usize,
    pub height: f64,
    /// For each of its two nodes: the row, which may lie between tips, and the height unless it is a tip.
    pub ends: [(f64, Option<f64>); 2],
}

impl TopicTree {
    /// The tree of a model's topics.
    pub fn of(model: &TopicModel, observer: &dyn Observer) -> Result<Self> {
        let count = model.topic_count();
        require_table::<[f32; 3]>(count, count, "A model with fewer topics needs less.")?;
        Ok(Self::of_distances(&topic_distances(model, observer)?))
    }

    /// By the nearest-neighbour chain, which takes time in proportion to the pairs.
    pub(crate) fn of_distances(distances: &Array2<f32>) -> Self {
        let count = distances.nrows();
        let mut squares = distances.mapv(|distance| f64::from(distance).powi(2));
        // A cluster keeps the row of one of its topics.
        let mut live = Vec::from_iter(0..count);
        let mut sizes = vec![1.0; count];
        let mut heights = vec![0.0_f64; count];
        let mut chain = Vec::new();
        let mut merges = Vec::new();
        while live.len() > 1 {
            stop_if_cancelled();
            let [kept, gone] = mutual_neighbours(&mut chain, &live, &squares);
            let between = squares[[kept, gone]];
            live.retain(|&row| row != gone);
            for &other in live.iter().filter(|&&other| other != kept) {
                let pull = |own: usize| (sizes[own] + sizes[other]) * squares[[own, other]];
                let all = sizes[kept] + sizes[gone] + sizes[other];
                let square = (pull(kept) + pull(gone) - sizes[other] * between) / all;
                squares[[kept, other]] = square;
                squares[[other, kept]] = square;
            }
            sizes[kept] += sizes[gone];
            // Rounding must not put a merge below those that it is made of.
            heights[kept] = between.sqrt().max(heights[kept]).max(heights[gone]);
            merges.push(Merge {
                nodes: [kept, gone],
                height: heights[kept],
            });
        }
        merges.sort_by(|a, b| a.height.total_cmp(&b.height));
        let mut node_of_row = Vec::from_iter(0..count);
        for (node, merge) in (count..).zip(&mut merges) {
            let [kept, gone] = merge.nodes;
            merge.nodes = [node_of_row[kept], node_of_row[gone]];
            merge.nodes.sort_unstable();
            node_of_row[kept] = node;
        }
        Self { merges }
    }

    /// The number of topics.
    pub fn topic_count(&self) -> usize {
        self.merges.len() + 1
    }

    /// The node that has all topics.
    pub(crate) fn root(&self) -> usize {
        2 * self.merges.len()
    }

    /// The merge that makes a node, or None for a topic.
    pub(crate) fn merge_of(&self, node: usize) -> Option<&Merge> {
        self.merges.get(node.checked_sub(self.topic_count())?)
    }

    /// The topics under a node, rising.
    pub fn topics_in(&self, node: usize) -> Vec<usize> {
        let mut topics = self.nodes_under(node, self.topic_count());
        topics.sort_unstable();
        topics
    }

    /// The `size` groups of topics that are left when the highest merges are undone, in the order of
    /// their first topics. There is at least one, and at most one for each topic.
    pub fn cut(&self, size: usize) -> Vec<Vec<usize>> {
        let tips = self.tips(size).into_iter();
        let mut groups = Vec::from_iter(tips.map(|node| self.topics_in(node)));
        groups.sort_unstable();
        groups
    }

    /// The nodes of a cut, from left to right.
    fn tips(&self, size: usize) -> Vec<usize> {
        let undone = size.clamp(1, self.topic_count()) - 1;
        self.nodes_under(self.root(), self.root() + 1 - undone)
    }

    /// What `node` splits into when the nodes from `first_split` on are split, from left to right.
    fn nodes_under(&self, node: usize, first_split: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let mut waiting = vec![node];
        while let Some(node) = waiting.pop() {
            match self.merge_of(node).filter(|_| node >= first_split) {
                Some(merge) => waiting.extend(merge.nodes.iter().rev()),
                None => found.push(node),
            }
        }
        found
    }

    /// The top of the tree, down to at most `max_tips` branches.
    pub(crate) fn dendrogram(&self, max_tips: usize) -> Dendrogram {
        let tips = self.tips(max_tips);
        let mut ends = vec![(0.0, None); self.root() + 1];
        for (row, &tip) in tips.iter().enumerate() {
            ends[tip].0 = row as f64;
        }
        let shown = (self.topic_count()..).zip(&self.merges);
        let shown = shown.skip(self.topic_count() - tips.len());
        let forks = Vec::from_iter(shown.map(|(node, merge)| {
            let own = merge.nodes.map(|below| ends[below]);
            ends[node] = ((own[0].0 + own[1].0) / 2.0, Some(merge.height));
            Fork {
                node,
                height: merge.height,
                ends: own,
            }
        }));
        Dendrogram { tips, forks }
    }

    /// A branch for each node, with the `top` best of the words that are shown.
    pub(crate) fn branches(
        &self,
        model: &TopicModel,
        top: usize,
        is_shown: impl Fn(usize) -> bool,
    ) -> Vec<Branch> {
        // Each node's `(count, word)` pairs in the order of the words, until a merge takes them.
        let mut counts = vec![Vec::new(); self.topic_count()];
        for word in (0..model.vocabulary().len()).filter(|&word| is_shown(word)) {
            for (topic, count) in model.counts().row(word) {
                counts[topic].push((count, word));
            }
        }
        let best = |counts: &Vec<(f64, usize)>| {
            stop_if_cancelled();
            let mut best = counts.clone();
            keep_best(&mut best, top);
            Vec::from_iter(best.iter().map(|&(_, word)| word))
        };
        let topics = counts.iter().zip(model.topic_shares());
        let mut branches = Vec::from_iter(topics.map(|(counts, share)| Branch {
            topics: 1,
            share,
            words: best(counts),
        }));
        for merge in &self.merges {
            let [left, right] = merge.nodes;
            let mut both = std::mem::take(&mut counts[left]);
            both.extend(std::mem::take(&mut counts[right]));
            both.sort_by_key(|&(_, word)| word);
            let words = both.chunk_by(|a, b| a.1 == b.1);
            let sum = |own: &[(f64, usize)]| (own.iter().map(|cell| cell.0).sum(), own[0].1);
            let sums = Vec::from_iter(words.map(sum));
            branches.push(Branch {
                topics: branches[left].topics + branches[right].topics,
                share: branches[left].share + branches[right].share,
                words: best(&sums),
            });
            counts.push(sums);
        }
        branches
    }
}

impl Branch {
    /// Its words as the model spells them.
    pub fn spelt<'a>(&self, model: &'a TopicModel) -> Vec<&'a str> {
        let words = model.vocabulary().words();
        self.words.iter().map(|&word| &words[word]).collect()
    }
}

/// Follows nearest neighbours from the end of `chain` until two are each other's, and takes those off it.
fn mutual_neighbours(chain: &mut Vec<usize>, live: &[usize], squares: &Array2<f64>) -> [usize; 2] {
    loop {
        let last = chain.pop().unwrap_or(live[0]);
        let before = chain.last().copied();
        // The one before wins a tie, so that the chain never runs in a circle.
        let others = before.iter().chain(live).copied();
        let row = squares.row(last);
        let nearest = others
            .filter(|&other| other != last)
            .min_by(|&a, &b| row[a].total_cmp(&row[b]))
            .expect("two clusters are left");
        if Some(nearest) == before {
            chain.pop();
            return [last.min(nearest), last.max(nearest)];
        }
        chain.extend([last, nearest]);
    }
}
