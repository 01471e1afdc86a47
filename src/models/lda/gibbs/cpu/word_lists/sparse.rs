//! The kernel for many topics. A draw gathers the document's factors for the topics in its word's
//! list. The smoothing mass of all the other topics is kept as a running integer sum.

use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::WordLists;
use crate::compute::cache::prefetch;
use crate::compute::random::{another, below};
use crate::compute::simd::{Aligned, LANES, running_sum};
use crate::models::lda::gibbs::cpu::Slice;
use crate::models::lda::gibbs::cpu::changes::{Change, ChangeLog};
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::weights::{self, MAX_WEIGHTS_SCALED_ONCE};

/// Topics whose masses share a sum, so that a smoothing draw can skip them together.
const BLOCK: usize = 64;
/// Room for any 16-bit topic, so that a gather needs no bounds check.
const ALL_TOPICS: usize = 1 << 16;
const TOKENS_AHEAD: usize = 2;

/// The state of the document being sampled, by topic.
pub(in crate::models::lda::gibbs::cpu) struct Document {
    /// All zero between pieces.
    counts: Vec<i32>,
    factors: Box<[f32; ALL_TOPICS]>,
    /// The factors of a document with no tokens.
    bare_factors: Aligned<f32>,
    /// A topic's mass is its factor times this, truncated.
    mass_scale: f32,
    block_masses: Aligned<i32>,
    mass: i32,
    /// For the entries of one list.
    weights: Aligned<f32>,
    sums: Aligned<i32>,
}

impl Document {
    pub fn new(topics: usize) -> Self {
        Self {
            counts: vec![0; topics],
            factors: bytemuck::zeroed_box(),
            bare_factors: Aligned::zeroed(topics.next_multiple_of(BLOCK)),
            mass_scale: 0.0,
            block_masses: Aligned::zeroed(topics.div_ceil(BLOCK)),
            mass: 0,
            weights: Aligned::zeroed(topics),
            sums: Aligned::zeroed(topics),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, lists: &WordLists, slice: &Slice, log: &mut ChangeLog) {
        for (factor, terms) in self.bare_factors.iter_mut().zip(slice.terms) {
            *factor = terms.factor(0);
        }
        let largest_inverse = slice.terms.iter().map(|t| t.inverse).fold(0.0, f32::max);
        for piece in slice.share() {
            self.mass_scale = slice
                .smoothing
                .factor_scale(piece.document().len(), largest_inverse);
            self.start(simd, slice, piece);
            let changes = log.room(piece.tokens().len());
            let mut changed = 0;
            for at in piece.tokens() {
                if let Some(&[ahead, _, further]) =
                    slice.words.get(at + TOKENS_AHEAD..at + TOKENS_AHEAD + 3)
                {
                    prefetch_list(lists, ahead);
                    prefetch(&lists.heads, further as usize);
                }
                let word = slice.words[at];
                let from = slice.slots[at].load(Relaxed);
                let to = self.draw(
                    simd,
                    lists,
                    slice,
                    word,
                    from.into(),
                    slice.stream.at(piece.shift.wrapping_add(at as u32)),
                ) as u16;
                slice.slots[at].store(to, Relaxed);
                changes[changed] = Change { word, from, to };
                changed += usize::from(from != to);
            }
            log.keep(changed);
            if let Some(row) = piece.row() {
                slice
                    .stored
                    .store(row, &self.counts, &mut log.document_gains);
            }
            self.counts.fill(0);
        }
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, slice: &Slice, piece: Piece) {
        let factors = &mut self.factors[..self.bare_factors.len()];
        if let Some(row) = piece.row() {
            slice.stored.load(row, &mut self.counts);
            for ((factor, terms), &count) in factors.iter_mut().zip(slice.terms).zip(&self.counts) {
                *factor = terms.factor(count);
            }
            factors[self.counts.len()..].fill(0.0);
        } else {
            factors.copy_from_slice(&self.bare_factors);
            for topic in &slice.slots[piece.document()] {
                let topic = usize::from(topic.load(Relaxed));
                self.counts[topic] += 1;
                factors[topic] = slice.terms[topic].factor(self.counts[topic]);
            }
        }
        self.mass = 0;
        for (block, mass) in factors
            .as_chunks::<BLOCK>()
            .0
            .iter()
            .zip(&mut *self.block_masses)
        {
            let mut sums = i32x16::splat(simd, 0);
            for factors in block.as_chunks().0 {
                sums += truncate(f32x16::load_array_ref(simd, factors), self.mass_scale);
            }
            *mass = sums.reduce_sum();
            self.mass += *mass;
        }
    }

    #[inline(always)]
    fn mass_of(&self, factor: f32) -> i32 {
        (factor * self.mass_scale) as i32
    }

    #[inline(always)]
    fn set_factor(&mut self, topic: usize, factor: f32) {
        let gain = self.mass_of(factor) - self.mass_of(self.factors[topic]);
        self.factors[topic] = factor;
        self.block_masses[topic / BLOCK] += gain;
        self.mass += gain;
    }

    /// Draws a topic for a token that is now in `own`, and moves it there.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        lists: &WordLists,
        slice: &Slice,
        word: u32,
        own: usize,
        random: u32,
    ) -> usize {
        let beta = slice.smoothing.beta;
        let others = self.counts[own] - 1;
        let own_terms = slice.terms[own];
        self.counts[own] = others;
        self.set_factor(own, 0.0);
        let own_factor = own_terms.own_factor(others);
        let smoothing = self.mass as f32 * (beta / self.mass_scale);

        let head = lists.heads[word as usize];
        let start = head.start as usize;
        let len = head.len as usize;
        let depth = len.div_ceil(LANES);
        let topics = &lists.topics[start..].as_chunks::<LANES>().0[..depth];
        let counts = &lists.counts[start..].as_chunks::<LANES>().0[..depth];
        let weights = &mut self.weights.vectors_mut()[..depth];
        let mut largest = i32x16::splat(simd, smoothing.to_bits() as i32);
        let mut places = i32x16::from_fn(simd, |lane| lane as i32);
        for v in 0..depth {
            let counts = i32x16::load_array_ref(simd, &counts[v]);
            let numbers = i32x16::from_fn(simd, |lane| i32::from(topics[v][lane]));
            let factors = f32x16::from_fn(simd, |lane| self.factors[usize::from(topics[v][lane])]);
            let as_own = ((counts - 1).to_float::<f32x16<S>>() + beta) * own_factor;
            let weight = numbers
                .simd_eq(own as i32)
                .select(as_own, counts.to_float::<f32x16<S>>() * factors);
            let weight = places
                .simd_lt(len as i32)
                .select(weight, f32x16::splat(simd, 0.0));
            weight.store_array(&mut weights[v]);
            largest = largest.max(weight.bitcast::<i32x16<S>>());
            places += LANES as i32;
        }

        let largest = f32::from_bits(largest.reduce_max() as u32);
        let mut scale = weights::scale(largest, weights::bits_for(len + 1));
        if len + 1 > MAX_WEIGHTS_SCALED_ONCE {
            let mut sums = i32x16::splat(simd, 0);
            for weights in &*weights {
                sums += truncate(f32x16::load_array_ref(simd, weights), scale);
            }
            let total = sums.reduce_sum() + (smoothing * scale) as i32;
            scale = weights::rescale(scale, total as u32, len + 1);
        }
        let sums = &mut self.sums.vectors_mut()[..depth];
        let mut listed = 0;
        for v in 0..depth {
            let through = running_sum(truncate(f32x16::load_array_ref(simd, &weights[v]), scale));
            (through + listed).store_array(&mut sums[v]);
            listed += through[LANES - 1];
        }

        let point = below(random, (listed + (smoothing * scale) as i32) as u32) as i32;
        let drawn = if point < listed {
            let mut place = 0;
            for sums in &*sums {
                place += count_up_to(i32x16::load_array_ref(simd, sums), point);
            }
            usize::from(topics.as_flattened()[place])
        } else {
            self.draw_smoothing(simd, another(random))
        };
        self.set_factor(own, own_terms.factor(others));
        let count = self.counts[drawn] + 1;
        self.counts[drawn] = count;
        self.set_factor(drawn, slice.terms[drawn].factor(count));
        drawn
    }

    #[inline(always)]
    fn draw_smoothing<S: Simd>(&self, simd: S, random: u32) -> usize {
        let mut point = below(random, self.mass as u32) as i32;
        let mut block = 0;
        let mut before = 0;
        for masses in self.block_masses.vectors() {
            let through = running_sum(i32x16::load_array_ref(simd, masses)) + before;
            block += count_up_to(through, point);
            before = through[LANES - 1];
        }
        point -= self.block_masses[..block].iter().sum::<i32>();
        let mut topic = block * BLOCK;
        let mut before = 0;
        for factors in self.factors[block * BLOCK..][..BLOCK].as_chunks().0 {
            let masses = truncate(f32x16::load_array_ref(simd, factors), self.mass_scale);
            let through = running_sum(masses) + before;
            topic += count_up_to(through, point);
            before = through[LANES - 1];
        }
        topic
    }
}

#[inline(always)]
fn truncate<S: Simd>(values: f32x16<S>, scale: f32) -> i32x16<S> {
    (values * scale).to_int()
}

#[inline(always)]
fn count_up_to<S: Simd>(sums: i32x16<S>, point: i32) -> usize {
    sums.simd_le(point).to_bitmask().count_ones() as usize
}

#[inline(always)]
fn prefetch_list(lists: &WordLists, word: u32) {
    let start = lists.heads[word as usize].start as usize;
    (0..2).for_each(|line| prefetch(&lists.topics, start + 32 * line));
    (0..4).for_each(|line| prefetch(&lists.counts, start + 16 * line));
}
