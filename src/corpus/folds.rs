//! A seeded division of labelled documents into folds, each with its share of every class.

use std::cmp::Reverse;

use super::groups::Groups;
use crate::compute::random::Shuffle;

pub(crate) struct Folds {
    pub count: usize,
    /// For each document, its fold.
    pub of_documents: Vec<usize>,
    /// The documents of each group, which share a fold.
    pub groups: Vec<Vec<usize>>,
}

impl Folds {
    /// What dealing takes for a document, which may be a group of its own.
    pub const BYTES_PER_DOCUMENT: usize = 112;

    /// `classes` has each document's class. No fold is empty unless there are fewer groups than folds.
    ///
    /// Groups are dealt from the largest. Each goes to the fold that has the least of its classes so
    /// far, and among equals to the smallest fold.
    pub fn new(groups: &Groups, classes: &[usize], count: usize, seed: u64) -> Self {
        let mut members = vec![Vec::new(); classes.len()];
        for (document, &leader) in groups.leaders.iter().enumerate() {
            members[leader].push(document);
        }
        let order = Shuffle::new(classes.len(), seed, 0);
        let shuffled = (0..classes.len()).map(|at| std::mem::take(&mut members[order.at(at)]));
        let mut groups = Vec::from_iter(shuffled.filter(|group| !group.is_empty()));
        groups.sort_by_key(|group| (Reverse(group.len()), classes[group[0]]));

        let mut totals = vec![0.0; classes.iter().max().map_or(0, |last| last + 1)];
        classes.iter().for_each(|&class| totals[class] += 1.0);
        let used = count.min(groups.len());
        let mut held = vec![vec![0.0_f64; totals.len()]; used];
        let mut sizes = vec![0; used];
        let mut of_documents = vec![0; classes.len()];
        for group in &groups {
            // In proportion to the rise in the sum of the squares of the folds' shares of each class.
            let crowding = |fold: usize| -> f64 {
                let own = group.iter().map(|&document| classes[document]);
                own.map(|class| held[fold][class] / (totals[class] * totals[class]))
                    .sum()
            };
            let (_, fold) = (0..used)
                .map(|fold| (crowding(fold), fold))
                .min_by(|a, b| a.0.total_cmp(&b.0).then(sizes[a.1].cmp(&sizes[b.1])))
                .expect("there is a fold");
            for &document in group {
                of_documents[document] = fold;
                held[fold][classes[document]] += 1.0;
            }
            sizes[fold] += group.len();
        }
        Self {
            count,
            of_documents,
            groups,
        }
    }

    /// The documents of one fold, and then all the others.
    pub fn sides(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.of_documents.len()).partition(|&document| self.of_documents[document] == fold)
    }
}
