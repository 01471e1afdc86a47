//! One round of the search: which topics are merged, removed and split, and the state that results.
//!
//! A gain holds for the state that it was measured in, so no topic takes part in two moves of a round.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::gains::Judge;
use super::placing::{Placer, UNPLACED};
use super::sample::Sample;
use super::splitting::Split;
use super::topic::{Count, Topic, by_place};
use super::{Draws, Purpose};
use crate::models::lda::gibbs::Snapshot;
use crate::models::topic::{PRIOR_RANGE, Priors, overlaps};
use crate::store::Spill;

/// A topic is tried with so many of its nearest by words, and as many by documents.
const NEIGHBOURS: usize = 2;
/// A split must gain this many times what a topic needs to stay, or chance would make and unmake it in turn.
const SPLIT_MARGIN: f64 = 1.5;

/// What becomes of a topic.
enum Fate {
    Kept,
    /// Another topic joins it.
    Enlarged,
    /// It joins this earlier one.
    Merged(usize),
    /// Its tokens go to whichever others suit them.
    Removed,
    Split(Box<Split>),
}

pub(super) struct Round<'a> {
    pub sample: &'a Sample,
    /// The gain, over all held-out tokens, that keeps a topic.
    pub needed: f64,
    /// Splits may bring the topics up to this many.
    pub limit: usize,
    pub seed: u64,
    pub sweep: u32,
}

impl Round<'_> {
    /// Returns the new assignments, and makes `priors` those of the new topics.
    pub fn run(&self, state: Snapshot, priors: &mut Priors) -> Spill<u16> {
        let (topics, tokens) = Topic::all(self.sample.bags(), &state, &priors.alpha);
        let (judge, pairs) = rayon::join(
            || Judge::new(self.sample, &state, &topics, priors.beta),
            || self.neighbours(&topics),
        );
        let first_fate = |topic: &Topic| match topic.tokens {
            0 => Fate::Removed,
            _ => Fate::Kept,
        };
        let mut fates = Vec::from_iter(topics.iter().map(first_fate));
        self.merge(&judge, &topics, pairs, &mut fates);
        self.remove(&judge, &topics, &mut fates);
        self.split(&judge, &topics, &tokens, priors.beta, &mut fates);
        self.apply(&fates, state, priors)
    }

    /// The pairs of topics that are worth judging.
    fn neighbours(&self, topics: &[Topic]) -> Vec<(usize, usize)> {
        let count = topics.len();
        let of_lists = |len: usize, list: fn(&Topic) -> &[Count]| {
            let roots = by_place(topics, len, list).map(|mut row| {
                row.iter_mut().for_each(|cell| cell.1 = cell.1.sqrt());
                row
            });
            overlaps(count, roots).0
        };
        let bags = self.sample.bags();
        let (by_words, by_documents) = rayon::join(
            || of_lists(bags.vocabulary_size(), |topic| &topic.words),
            || of_lists(bags.origins.len(), |topic| &topic.documents),
        );
        let filled = Vec::from_iter((0..count).filter(|&topic| topics[topic].tokens > 0));
        let mut pairs = BTreeSet::new();
        for table in [by_words, by_documents] {
            for &a in &filled {
                let row = &table[a * count..][..count];
                let mut others = Vec::from_iter(filled.iter().copied().filter(|&b| b != a));
                others.sort_by(|&x, &y| row[y].total_cmp(&row[x]));
                pairs.extend(
                    others
                        .iter()
                        .take(NEIGHBOURS)
                        .map(|&b| (a.min(b), a.max(b))),
                );
            }
        }
        pairs.into_iter().collect()
    }

    /// Those of `moves` whose gain is too small, from the smallest.
    fn weakest<T: Copy + Send + Sync>(
        &self,
        moves: Vec<T>,
        gain: impl Fn(T) -> f64 + Sync,
    ) -> Vec<T> {
        let judged = moves.into_par_iter().map(|one| (gain(one), one));
        let mut weak: Vec<_> = judged.filter(|&(gain, _)| gain < self.needed).collect();
        weak.sort_by(|x, y| x.0.total_cmp(&y.0));
        weak.into_iter().map(|(_, one)| one).collect()
    }

    fn merge(
        &self,
        judge: &Judge,
        topics: &[Topic],
        pairs: Vec<(usize, usize)>,
        fates: &mut [Fate],
    ) {
        let gain = |(a, b): (usize, usize)| judge.of_pair([&topics[a], &topics[b]], None);
        for (a, b) in self.weakest(pairs, gain) {
            if let (Fate::Kept, Fate::Kept) = (&fates[a], &fates[b]) {
                fates[a] = Fate::Enlarged;
                fates[b] = Fate::Merged(a);
            }
        }
    }

    /// Each removal counts on the other topics, so at least half of all stay.
    fn remove(&self, judge: &Judge, topics: &[Topic], fates: &mut [Fate]) {
        let filled = topics.iter().filter(|topic| topic.tokens > 0).count();
        let room = staying(fates).saturating_sub(filled.div_ceil(2));
        if room > 0 {
            let weak = self.weakest(untouched(fates), |topic| judge.of_topic(&topics[topic]));
            for topic in weak.into_iter().take(room) {
                fates[topic] = Fate::Removed;
            }
        }
    }

    fn split(
        &self,
        judge: &Judge,
        topics: &[Topic],
        tokens: &[Vec<u32>],
        beta: f64,
        fates: &mut [Fate],
    ) {
        let room = self.limit.saturating_sub(staying(fates));
        if room == 0 {
            return;
        }
        let words = self.sample.bags().vocabulary_size();
        let try_to_split = |number: usize| {
            let topic = &topics[number];
            let draws = Draws::new(self.seed, Purpose::Splitting, self.sweep, number);
            let split = Split::propose(topic, &tokens[number], words, beta, draws)?;
            let gain = judge.of_pair(split.halves.each_ref(), Some(topic));
            (gain > SPLIT_MARGIN * self.needed).then_some((gain, number, split))
        };
        let candidates = untouched(fates).into_par_iter().with_max_len(1);
        let mut splits: Vec<_> = candidates.filter_map(try_to_split).collect();
        splits.sort_by(|x, y| y.0.total_cmp(&x.0));
        for (_, number, split) in splits.into_iter().take(room) {
            fates[number] = Fate::Split(split.into());
        }
    }

    fn apply(&self, fates: &[Fate], state: Snapshot, priors: &mut Priors) -> Spill<u16> {
        let mut assignments = state.assignments;
        let before = assignments.to_vec();
        let is_open = |topic: usize| !matches!(fates[topic], Fate::Removed);
        if !(0..fates.len()).all(is_open) {
            let placer = Placer::new(&state.counts, priors, is_open, self.seed, self.sweep);
            placer.place(self.sample.bags(), &mut assignments, |_, topics| {
                let removed = topics
                    .iter_mut()
                    .filter(|topic| !is_open(usize::from(**topic)));
                removed.for_each(|topic| *topic = UNPLACED);
            });
        }

        // The second half of a split has the number after the first.
        let mut numbers = Vec::<u16>::new();
        let mut alpha = Vec::<f64>::new();
        for (fate, &own) in fates.iter().zip(&priors.alpha) {
            let mut number = alpha.len() as u16;
            match fate {
                Fate::Kept | Fate::Enlarged => alpha.push(own),
                Fate::Merged(other) => {
                    number = numbers[*other];
                    let joint = &mut alpha[usize::from(number)];
                    *joint = (*joint + own).min(*PRIOR_RANGE.end());
                }
                Fate::Removed => {}
                Fate::Split(split) => alpha.extend(split.halves.iter().map(|half| half.alpha)),
            }
            numbers.push(number);
        }
        priors.alpha = alpha;

        let mut sides = Vec::from_iter(fates.iter().map(|fate| match fate {
            Fate::Split(split) => split.sides.iter(),
            _ => [].iter(),
        }));
        for (topic, old) in assignments.iter_mut().zip(before) {
            let side = sides[usize::from(old)].next().copied().unwrap_or(0);
            *topic = numbers[usize::from(*topic)] + u16::from(side);
        }
        assignments
    }
}

/// The topics that no move has taken yet.
fn untouched(fates: &[Fate]) -> Vec<usize> {
    Vec::from_iter((0..fates.len()).filter(|&topic| matches!(fates[topic], Fate::Kept)))
}

/// How many topics the merges and removals leave.
fn staying(fates: &[Fate]) -> usize {
    let stays = |fate: &&Fate| matches!(fate, Fate::Kept | Fate::Enlarged);
    fates.iter().filter(stays).count()
}
