//! The sampler as plainly as it can be written. Its draws define those of every engine.

use std::collections::BTreeMap;

use super::schedule::Piece;
use super::weights::{self, LIST_COLUMNS, MAX_WEIGHTS_SCALED_ONCE, Smoothing, TopicTerms};
use super::{Chain, Sampler};
use crate::compute::random::{Stream, another, below};
use crate::message::field_is;
use crate::models::lda::gibbs::WordTopics;
use crate::models::topic::Priors;
use crate::{Error, Result};

pub(super) struct ReferenceSampler<'a> {
    chain: &'a Chain<'a>,
    assignments: Vec<u16>,
    /// Words x topics.
    word_topics: Vec<i32>,
    topic_totals: Vec<i64>,
    /// For each piece, by its place in the corpus: the sum of its [draws' digests](Draw::digest) so far.
    pub digests: BTreeMap<u64, u32>,
}

impl<'a> ReferenceSampler<'a> {
    pub fn new(chain: &'a Chain<'a>) -> Result<Self> {
        const MAX_CELLS: usize = 1 << 30;
        let cells = chain.bags.vocabulary_size() * chain.topics;
        if cells > MAX_CELLS {
            return Err(Error::limit(format!(
                "the reference engine takes at most {MAX_CELLS} words x topics; use {}",
                field_is("device", "cpu")
            )));
        }
        let mut sampler = Self {
            chain,
            assignments: chain.first_assignments().collect(),
            word_topics: vec![0; cells],
            topic_totals: chain.extra_totals.clone(),
            digests: BTreeMap::new(),
        };
        (0..chain.bags.words.len()).for_each(|position| sampler.count(position, 1));
        for seed_count in chain.seed_counts.all() {
            sampler.word_topics
                [seed_count.word as usize * chain.topics + usize::from(seed_count.topic)] +=
                seed_count.count as i32;
        }
        Ok(sampler)
    }

    fn count(&mut self, position: usize, change: i32) {
        let word = self.chain.bags.words[position] as usize;
        let topic = usize::from(self.assignments[position]);
        self.word_topics[word * self.chain.topics + topic] += change;
        self.topic_totals[topic] += i64::from(change);
    }

    /// A draw for each of the piece's tokens.
    fn sample(
        &self,
        piece: Piece,
        stream: Stream,
        smoothing: Smoothing,
        terms: &[TopicTerms],
    ) -> Vec<Draw> {
        let topics = self.chain.topics;
        let mut in_document = vec![0; topics];
        for &topic in &self.assignments[piece.document()] {
            in_document[usize::from(topic)] += 1;
        }
        let draws = piece.tokens().map(|position| {
            let word = self.chain.bags.words[position] as usize;
            let own = usize::from(self.assignments[position]);
            in_document[own] -= 1;
            let token = Token {
                own,
                of_word: &self.word_topics[word * topics..][..topics],
                others_in_document: &in_document,
                document_len: piece.document().len(),
                smoothing,
                terms,
            };
            let random = piece.random(stream, position);
            let draw = if self.chain.is_sparse() {
                token.draw_sparse(random)
            } else {
                token.draw_dense(random)
            };
            in_document[draw.topic] += 1;
            draw
        });
        draws.collect()
    }
}

impl Sampler for ReferenceSampler<'_> {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        let smoothing = Smoothing::new(priors, self.chain.bags.vocabulary_size());
        for slice in &self.chain.schedule.slices {
            let terms = priors.alpha.iter().zip(&self.topic_totals);
            let terms: Vec<_> = terms
                .map(|(&alpha, &n)| smoothing.terms(alpha, n))
                .collect();
            let sample = |&piece: &Piece| (piece, self.sample(piece, stream, smoothing, &terms));
            for (piece, draws) in Vec::from_iter(slice.iter().map(sample)) {
                for (position, draw) in piece.tokens().zip(draws) {
                    self.count(position, -1);
                    self.assignments[position] = draw.topic as u16;
                    self.count(position, 1);
                    let digest = self.digests.entry(piece.origin).or_default();
                    *digest = digest.wrapping_add(draw.digest);
                }
            }
        }
        Ok(())
    }

    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()> {
        visit(0, &self.assignments);
        Ok(())
    }

    fn word_topics(&self) -> Result<WordTopics> {
        let mut table = WordTopics::new();
        for row in self.word_topics.chunks(self.chain.topics) {
            table.push_word(row.iter().map(|&count| count as u32).enumerate());
        }
        Ok(table)
    }
}

pub(super) struct Draw {
    pub topic: usize,
    /// The sum of the weights that it was drawn from, as their bits and as integers.
    digest: u32,
}

impl Draw {
    fn new(topic: usize, weights: &[f32], integers: &[u32]) -> Self {
        let bits = weights.iter().map(|weight| weight.to_bits());
        let digest = bits
            .chain(integers.iter().copied())
            .fold(0, u32::wrapping_add);
        Self { topic, digest }
    }
}

/// All that one draw depends on.
pub(super) struct Token<'a> {
    /// The topic that it has now.
    pub own: usize,
    /// Frozen, so it includes this token.
    pub of_word: &'a [i32],
    pub others_in_document: &'a [i32],
    pub document_len: usize,
    pub smoothing: Smoothing,
    pub terms: &'a [TopicTerms],
}

impl Token<'_> {
    pub fn draw_dense(&self, random: u32) -> Draw {
        let weight = |topic| match topic == self.own {
            true => self.own_weight(),
            false => (self.of_word[topic] as f32 + self.smoothing.beta) * self.factor(topic),
        };
        let weights: Vec<f32> = (0..self.terms.len()).map(weight).collect();
        let integers = to_integers(&weights);
        Draw::new(pick(&integers, random), &weights, &integers)
    }

    /// Splits `(n_wk + beta) factor_k` in two, as SparseLDA does (Yao, Mimno and McCallum, 2009).
    ///
    /// The `n_wk` part is zero for most topics. The `beta` parts of all topics are lumped into one
    /// last weight, and are told apart only when that is drawn.
    pub fn draw_sparse(&self, random: u32) -> Draw {
        let topics = 0..self.terms.len();
        let largest_inverse = self.terms.iter().map(|t| t.inverse).fold(0.0, f32::max);
        let scale = self
            .smoothing
            .factor_scale(self.document_len, largest_inverse);
        let mass = |topic| match topic == self.own {
            true => 0,
            false => (self.factor(topic) * scale) as u32,
        };
        let masses: Vec<u32> = topics.clone().map(mass).collect();

        let rising: Vec<usize> = topics.filter(|&topic| self.of_word[topic] > 0).collect();
        let column = |first| rising.iter().copied().skip(first).step_by(LIST_COLUMNS);
        let listed: Vec<usize> = (0..LIST_COLUMNS).flat_map(column).collect();
        let weight = |&topic: &usize| match topic == self.own {
            true => self.own_weight(),
            false => self.of_word[topic] as f32 * self.factor(topic),
        };
        let mut weights: Vec<f32> = listed.iter().map(weight).collect();
        weights.push(masses.iter().sum::<u32>() as f32 * (self.smoothing.beta / scale));

        let integers = to_integers(&weights);
        let topic = match listed.get(pick(&integers, random)) {
            Some(&topic) => topic,
            None => pick(&masses, another(random)),
        };
        Draw::new(topic, &weights, &[integers, masses].concat())
    }

    fn factor(&self, topic: usize) -> f32 {
        self.terms[topic].factor(self.others_in_document[topic])
    }

    fn own_weight(&self) -> f32 {
        let factor = self.terms[self.own].own_factor(self.others_in_document[self.own]);
        ((self.of_word[self.own] - 1) as f32 + self.smoothing.beta) * factor
    }
}

fn to_integers(weights: &[f32]) -> Vec<u32> {
    let truncate = |scale: f32| weights.iter().map(move |weight| (weight * scale) as u32);
    let largest = weights.iter().copied().fold(0.0, f32::max);
    let mut scale = weights::scale(largest, weights::bits_for(weights.len()));
    if weights.len() > MAX_WEIGHTS_SCALED_ONCE {
        scale = weights::rescale(scale, truncate(scale).sum(), weights.len());
    }
    truncate(scale).collect()
}

/// The first place at which the running sum passes a random point below the total.
fn pick(weights: &[u32], random: u32) -> usize {
    let point = below(random, weights.iter().sum());
    let mut sum = 0;
    let not_past = weights.iter().take_while(|&weight| {
        sum += weight;
        sum <= point
    });
    not_past.count()
}
