//! A proposal to split one topic in two, from its own tokens alone.
//!
//! Documents are first dealt whole to the side that predicts them better, one after another (sequential
//! allocation; Dahl, 2003), since single tokens would take many sweeps to find a direction. A few sweeps of LDA
//! with two topics then let a document have both.

use std::ops::Range;

use super::Draws;
use super::topic::{Count, Topic};
use crate::compute::random::Shuffle;
use crate::models::topic::PRIOR_RANGE;
use crate::progress::stop_if_cancelled;

const DOCUMENT_PASSES: usize = 6;
const TOKEN_PASSES: usize = 2;

pub(super) struct Split {
    pub halves: [Topic; 2],
    /// The half of each of the topic's tokens.
    pub sides: Vec<u8>,
}

/// A topic's tokens while they are dealt to the sides.
struct Sides<'a> {
    topic: &'a Topic,
    /// Each token's word, as its place among the topic's words.
    words: Vec<u32>,
    /// Each document's tokens.
    spans: Vec<Range<usize>>,
    sides: Vec<u8>,
    /// Each word's tokens on either side, and their sums.
    counts: Vec<[u32; 2]>,
    totals: [f64; 2],
}

impl Split {
    /// `tokens` has the words of the topic's tokens, out of `words` in all. None if all end on one side.
    pub fn propose(
        topic: &Topic,
        tokens: &[u32],
        words: usize,
        beta: f64,
        mut draws: Draws,
    ) -> Option<Self> {
        let mut sides = Sides::new(topic, tokens, words);
        sides.deal_documents(&mut draws);
        for _ in 0..TOKEN_PASSES {
            sides.sweep(beta, words as f64 * beta, &mut draws);
        }
        let halves = [0, 1].map(|side| sides.half(side));
        halves.iter().all(|half| half.tokens > 0).then_some(Self {
            halves,
            sides: sides.sides,
        })
    }
}

impl<'a> Sides<'a> {
    fn new(topic: &'a Topic, tokens: &[u32], words: usize) -> Self {
        let mut places = vec![0; words];
        for (place, count) in (0..).zip(&topic.words) {
            places[count.place as usize] = place;
        }
        let spans = topic.documents.iter().scan(0, |end, count| {
            let start = std::mem::replace(end, *end + count.tokens as usize);
            Some(start..*end)
        });
        Self {
            topic,
            words: tokens.iter().map(|&word| places[word as usize]).collect(),
            spans: spans.collect(),
            sides: vec![0; tokens.len()],
            counts: vec![[0; 2]; topic.words.len()],
            totals: [0.0; 2],
        }
    }

    /// Counts a document's tokens on one side, or with a `sign` of -1 takes them away.
    fn count(&mut self, span: Range<usize>, side: usize, sign: i32) {
        self.totals[side] += f64::from(sign) * span.len() as f64;
        for &word in &self.words[span] {
            let count = &mut self.counts[word as usize][side];
            *count = count.wrapping_add_signed(sign);
        }
    }

    /// Samples a mixture of two multinomials over the documents. Both are smoothed toward the whole topic,
    /// or else the side that first learnt its words would draw every document.
    fn deal_documents(&mut self, draws: &mut Draws) {
        let mass = self.topic.words.len() as f64;
        let for_token = mass / self.topic.tokens as f64;
        let smoothing = |count: &Count| f64::from(count.tokens) * for_token;
        let priors = Vec::from_iter(self.topic.words.iter().map(smoothing));
        let shuffle = Shuffle::new(self.spans.len(), draws.uniform().to_bits(), 0);
        let order = Vec::from_iter((0..self.spans.len()).map(|turn| shuffle.at(turn)));
        let mut documents = [1.0; 2];
        for pass in 0..DOCUMENT_PASSES {
            stop_if_cancelled();
            for (turn, &document) in order.iter().enumerate() {
                let span = self.spans[document].clone();
                if pass > 0 {
                    let side = usize::from(self.sides[span.start]);
                    self.count(span.clone(), side, -1);
                    documents[side] -= 1.0;
                }
                let weights = self.weights(span.clone(), documents, &priors, mass);
                let side = match (pass, turn) {
                    (0, 0 | 1) => turn,
                    _ => choose(weights, draws),
                };
                self.count(span.clone(), side, 1);
                documents[side] += 1.0;
                self.sides[span].fill(side as u8);
            }
        }
    }

    /// `weights` times each side's probability of a document's tokens, up to a common factor.
    fn weights(
        &self,
        span: Range<usize>,
        mut weights: [f64; 2],
        priors: &[f64],
        mass: f64,
    ) -> [f64; 2] {
        let mut totals = self.totals.map(|total| total + mass);
        let mut last_word = u32::MAX;
        let mut repeats = 0.0;
        for &word in &self.words[span] {
            repeats = if word == last_word {
                repeats + 1.0
            } else {
                0.0
            };
            last_word = word;
            let prior = priors[word as usize] + repeats;
            // Each side is multiplied by the other's total, which saves dividing by its own.
            for side in 0..2 {
                let count = f64::from(self.counts[word as usize][side]);
                weights[side] *= (count + prior) * totals[1 - side];
            }
            totals = totals.map(|total| total + 1.0);
            let sum = weights[0] + weights[1];
            if !(1e-100..1e100).contains(&sum) {
                weights = weights.map(|weight| weight / sum);
            }
        }
        weights
    }

    fn in_document(&self, span: Range<usize>) -> [u32; 2] {
        let second: u32 = self.sides[span.clone()]
            .iter()
            .map(|&side| u32::from(side))
            .sum();
        [span.len() as u32 - second, second]
    }

    /// A side's alpha is the topic's, times the part of its documents that the side is in.
    fn alpha(&self, side: usize) -> f64 {
        let has_side =
            |span: &&Range<usize>| self.sides[span.start..span.end].contains(&(side as u8));
        let part = self.spans.iter().filter(has_side).count() as f64 / self.spans.len() as f64;
        (self.topic.alpha * part).max(*PRIOR_RANGE.start())
    }

    fn sweep(&mut self, beta: f64, beta_sum: f64, draws: &mut Draws) {
        stop_if_cancelled();
        let alpha = [0, 1].map(|side| self.alpha(side));
        for span in &self.spans {
            let mut in_document = self.in_document(span.clone()).map(f64::from);
            for at in span.clone() {
                let counts = &mut self.counts[self.words[at] as usize];
                let old = usize::from(self.sides[at]);
                // The token leaves only if its side changes, which most do not.
                let own = [f64::from(1 - old as u8), f64::from(old as u8)];
                let weights = [0, 1].map(|side| {
                    (f64::from(counts[side]) - own[side] + beta)
                        * (in_document[side] - own[side] + alpha[side])
                        * (self.totals[1 - side] - own[1 - side] + beta_sum)
                });
                let new = choose(weights, draws);
                if new != old {
                    counts[old] -= 1;
                    counts[new] += 1;
                    for sums in [&mut in_document, &mut self.totals] {
                        sums[old] -= 1.0;
                        sums[new] += 1.0;
                    }
                    self.sides[at] = new as u8;
                }
            }
        }
    }

    fn half(&self, side: usize) -> Topic {
        let list = |whole: &[Count], tokens: &dyn Fn(usize) -> u32| {
            let counts = whole.iter().enumerate().map(|(at, count)| Count {
                place: count.place,
                tokens: tokens(at),
            });
            counts.filter(|count| count.tokens > 0).collect()
        };
        let in_document = |at: usize| self.in_document(self.spans[at].clone())[side];
        Topic {
            words: list(&self.topic.words, &|at| self.counts[at][side]),
            documents: list(&self.topic.documents, &in_document),
            tokens: self.totals[side] as usize,
            alpha: self.alpha(side),
        }
    }
}

#[inline]
fn choose(weights: [f64; 2], draws: &mut Draws) -> usize {
    usize::from(draws.uniform() * (weights[0] + weights[1]) >= weights[0])
}
