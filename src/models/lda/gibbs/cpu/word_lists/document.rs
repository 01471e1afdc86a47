//! One piece in the [sparse kernel](super::sparse), and the stages of a draw that concern it alone.
//!
//! A draw gathers the document's factors for the topics in its word's list. The smoothing mass of all
//! the other topics is kept as a running integer sum.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{f32x4, f32x16, i32x4, i32x16, prelude::*};

use super::WordLists;
use crate::compute::cache::prefetch;
use crate::compute::random::{another, below};
use crate::compute::simd::{Aligned, LANES, Vector, running_sum};
use crate::models::lda::gibbs::cpu::Slice;
use crate::models::lda::gibbs::cpu::changes::{Change, ChangeLog};
use crate::models::lda::gibbs::schedule::{PIECE_TOKENS, Piece};
use crate::models::lda::gibbs::weights::{self, MAX_WEIGHTS_SCALED_ONCE};

/// Topics whose masses share a sum, so that a smoothing draw can skip them together.
pub(super) const BLOCK: usize = 64;
/// Room for any 16-bit topic, so that a gather needs no bounds check.
const ALL_TOPICS: usize = 1 << 16;

/// The state of a piece that is being sampled.
pub(super) struct Document {
    /// Its places in the corpus's words that are yet to be drawn.
    pub left: Range<usize>,
    row: Option<usize>,
    /// One for each token, placed so that they end where the array does.
    randoms: [u32; PIECE_TOKENS],
    /// By topic, and all zero between pieces.
    counts: Aligned<i32>,
    factors: Box<[f32; ALL_TOPICS]>,
    /// A topic's mass is its factor times this, truncated.
    mass_scale: f32,
    /// The smoothing weight that a unit of mass stands for.
    mass_weight: f32,
    block_masses: Aligned<i32>,
    mass: i32,
    /// A row of zeros, and then the running sums of the present list's weights down each lane.
    pub sums: Aligned<f32>,
    pub token: Token,
}

/// What one stage of a draw hands to the next.
pub(super) struct Token {
    word: u32,
    own: u16,
    /// Where the word's list starts, and its entries.
    start: usize,
    pub len: usize,
    /// The weight of all the smoothing.
    pub lump: f32,
}

/// Where a random point fell.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// In the word's list. It means nothing if the point fell in the lump.
    pub entry: usize,
    pub is_in_lump: bool,
    /// Whether the integer weights would give the same.
    pub is_sure: bool,
}

impl Document {
    /// `width` is the topics, rounded up to whole blocks.
    pub fn new(width: usize) -> Self {
        Self {
            left: 0..0,
            row: None,
            randoms: [0; PIECE_TOKENS],
            counts: Aligned::zeroed(width),
            factors: bytemuck::zeroed_box(),
            mass_scale: 0.0,
            mass_weight: 0.0,
            block_masses: Aligned::zeroed(width / BLOCK),
            mass: 0,
            sums: Aligned::zeroed(LANES + width),
            token: Token {
                word: 0,
                own: 0,
                start: 0,
                // An idle document needs a list too.
                len: 1,
                lump: 0.0,
            },
        }
    }

    #[inline(always)]
    pub fn start(&mut self, slice: &Slice, piece: Piece, largest_inverse: f32) {
        self.left = piece.tokens();
        self.row = piece.row();
        let randoms = &mut self.randoms[PIECE_TOKENS - self.left.len()..];
        for (random, at) in randoms.iter_mut().zip(piece.tokens()) {
            *random = piece.random(slice.stream, at);
        }
        let smoothing = slice.smoothing;
        self.mass_scale = smoothing.factor_scale(piece.document().len(), largest_inverse);
        self.mass_weight = smoothing.beta / self.mass_scale;
        let counts = &mut self.counts[..];
        match piece.row() {
            Some(row) => slice.stored.load(row, counts),
            None => {
                for topic in &slice.slots[piece.document()] {
                    counts[usize::from(topic.load(Relaxed))] += 1;
                }
            }
        }
    }

    #[inline(always)]
    pub fn end(&mut self, slice: &Slice, log: &mut ChangeLog) {
        if let Some(row) = self.row.take() {
            slice
                .stored
                .store(row, &self.counts, &mut log.document_gains);
        }
        self.counts.fill(0);
    }

    #[inline(always)]
    pub fn set_all_factors<S: Simd>(&mut self, simd: S, alphas: &[f32], inverses: &[f32]) {
        let factors = self.factors.as_chunks_mut::<BLOCK>().0;
        let counts = self.counts.as_chunks::<BLOCK>().0;
        let alphas = alphas.as_chunks::<BLOCK>().0;
        let inverses = inverses.as_chunks::<BLOCK>().0;
        self.mass = 0;
        for block in 0..counts.len() {
            let mut masses = i32x16::splat(simd, 0);
            for v in 0..BLOCK / LANES {
                let counts = i32x16::load_array_ref(simd, &counts[block].as_chunks().0[v]);
                let alphas = f32x16::load_array_ref(simd, &alphas[block].as_chunks().0[v]);
                let inverses = f32x16::load_array_ref(simd, &inverses[block].as_chunks().0[v]);
                let found = (counts.to_float::<f32x16<S>>() + alphas) * inverses;
                found.store_array(&mut factors[block].as_chunks_mut().0[v]);
                masses += truncate(found, self.mass_scale);
            }
            self.block_masses[block] = masses.reduce_sum();
            self.mass += self.block_masses[block];
        }
    }

    /// The present token's.
    #[inline(always)]
    pub fn random(&self) -> u32 {
        self.randoms[self.left.start.wrapping_sub(self.left.end) % PIECE_TOKENS]
    }

    #[inline(always)]
    fn add_mass(&mut self, topic: usize, gain: i32) {
        self.block_masses[topic / BLOCK] += gain;
        self.mass += gain;
    }

    /// Takes the next token out of the document's counts.
    #[inline(always)]
    pub fn take_out<S: Simd>(&mut self, simd: S, lists: &WordLists, slice: &Slice) {
        let at = self.left.start;
        if let Some(&[next, further]) = slice.words.get(at + 1..at + 3) {
            prefetch_list(lists, next);
            prefetch(&lists.heads, further as usize);
        }
        let word = slice.words[at];
        let own = slice.slots[at].load(Relaxed);
        let own_topic = usize::from(own);
        let own_mass = truncate_one(simd, self.factors[own_topic], self.mass_scale);
        self.add_mass(own_topic, -own_mass);
        let others = self.counts[own_topic] - 1;
        self.counts[own_topic] = others;
        // The sign tells the gather which entry of the list still counts this token.
        self.factors[own_topic] = -slice.terms[own_topic].own_factor(others);
        let head = lists.heads[word as usize];
        self.token.word = word;
        self.token.own = own;
        self.token.start = head.start;
        self.token.len = head.len as usize;
        self.token.lump = self.mass as f32 * self.mass_weight;
    }

    /// Shows each vector of the list's weights, with the row of `sums` that belongs to it.
    #[inline(always)]
    fn weigh<S: Simd>(
        &mut self,
        simd: S,
        lists: &WordLists,
        beta: f32,
        mut visit: impl FnMut(f32x16<S>, &mut Vector),
    ) {
        let Token { start, len, .. } = self.token;
        let depth = len.div_ceil(LANES);
        let topics = &lists.topics[start..].as_chunks::<LANES>().0[..depth];
        let counts = &lists.counts[start..].as_chunks::<LANES>().0[..depth];
        let sums = &mut self.sums.vectors_mut()[1..][..depth];
        let all_factors = &*self.factors;
        let mut left = i32x16::from_fn(simd, |lane| len as i32 - lane as i32);
        for v in 0..depth {
            let counts = i32x16::load_array_ref(simd, &counts[v]);
            let factors = f32x16::from_fn(simd, |lane| all_factors[usize::from(topics[v][lane])]);
            let is_listed = left.simd_gt(0);
            let zeros = f32x16::splat(simd, 0.0);
            let as_own = (1 - counts).to_float::<f32x16<S>>() - beta;
            let as_own = is_listed.select(as_own, zeros);
            let as_other = is_listed.select(counts.to_float::<f32x16<S>>(), zeros);
            // The own topic's factor is negative, so of these products the larger is the weight.
            visit((as_own * factors).max(as_other * factors), &mut sums[v]);
            left -= LANES as i32;
        }
    }

    #[inline(always)]
    pub fn sum<S: Simd>(&mut self, simd: S, lists: &WordLists, slice: &Slice) {
        let mut sums = f32x16::splat(simd, 0.0);
        self.weigh(
            simd,
            lists,
            slice.smoothing.beta,
            #[inline(always)]
            |weights, row| {
                sums += weights;
                sums.store_array(row);
            },
        );
    }

    /// The draw on integer weights, as the reference defines it.
    #[inline(always)]
    fn choose_exactly<S: Simd>(&mut self, simd: S, lists: &WordLists, slice: &Slice) -> Choice {
        let mut largest = f32x16::splat(simd, self.token.lump);
        self.weigh(
            simd,
            lists,
            slice.smoothing.beta,
            #[inline(always)]
            |weights, row| {
                largest = largest.max(weights);
                weights.store_array(row);
            },
        );
        let Token { len, lump, .. } = self.token;
        let rows = &self.sums.vectors()[1..][..len.div_ceil(LANES)];
        let mut scale = weights::scale(largest.reduce_max(), weights::bits_for(len + 1));
        if len + 1 > MAX_WEIGHTS_SCALED_ONCE {
            let total = lane_totals(simd, rows, scale).reduce_sum() + (lump * scale) as i32;
            scale = weights::rescale(scale, total as u32, len + 1);
        }
        let totals = lane_totals(simd, rows, scale);
        let through = running_sum(totals);
        let total = through[LANES - 1] + (lump * scale) as i32;
        let point = below(self.random(), total as u32) as i32;
        let lane = count_up_to(through, point);
        let is_in_lump = lane == LANES;
        let lane = lane % LANES;
        let mut sum = through[lane] - totals[lane];
        let passed = rows.iter().take_while(|row| {
            sum += (row[lane] * scale) as i32;
            sum <= point
        });
        Choice {
            entry: passed.count() * LANES + lane,
            is_in_lump,
            is_sure: true,
        }
    }

    /// Moves the token to its drawn topic.
    #[inline(always)]
    pub fn put_back<S: Simd>(
        &mut self,
        simd: S,
        lists: &WordLists,
        slice: &Slice,
        mut choice: Choice,
    ) -> Change {
        if !choice.is_sure {
            std::hint::cold_path();
            choice = self.choose_exactly(simd, lists, slice);
        }
        let from = self.token.own;
        let own = usize::from(from);
        let to = if choice.is_in_lump {
            self.factors[own] = 0.0;
            self.draw_smoothing(simd, another(self.random())) as u16
        } else {
            lists.topics[self.token.start + choice.entry]
        };
        let own_factor = slice.terms[own].factor(self.counts[own]);
        self.factors[own] = own_factor;
        self.add_mass(own, truncate_one(simd, own_factor, self.mass_scale));

        let drawn = usize::from(to);
        let terms = slice.terms[drawn];
        let count = self.counts[drawn];
        let factor = terms.factor(count + 1);
        let mass_before = truncate_one(simd, terms.factor(count), self.mass_scale);
        self.counts[drawn] = count + 1;
        self.factors[drawn] = factor;
        self.add_mass(
            drawn,
            truncate_one(simd, factor, self.mass_scale) - mass_before,
        );

        slice.slots[self.left.start].store(to, Relaxed);
        self.left.start += 1;
        let word = self.token.word;
        Change { word, from, to }
    }

    #[inline(always)]
    fn draw_smoothing<S: Simd>(&self, simd: S, random: u32) -> usize {
        let point = below(random, self.mass as u32) as i32;
        let mut block = 0;
        let mut before = 0;
        let mut passed = i32x16::splat(simd, 0);
        for masses in self.block_masses.vectors() {
            let through = running_sum(i32x16::load_array_ref(simd, masses)) + before;
            block += count_up_to(through, point);
            passed = through.simd_le(point).select(through, passed);
            before = through[LANES - 1];
        }
        let mut topic = block * BLOCK;
        let mut before = passed.reduce_max();
        for factors in self.factors[block * BLOCK..][..BLOCK].as_chunks().0 {
            let masses = truncate(f32x16::load_array_ref(simd, factors), self.mass_scale);
            let through = running_sum(masses);
            topic += count_up_to(through + before, point);
            before += through[LANES - 1];
        }
        topic
    }
}

#[inline(always)]
fn truncate<S: Simd>(values: f32x16<S>, scale: f32) -> i32x16<S> {
    (values * scale).to_int()
}

#[inline(always)]
fn lane_totals<S: Simd>(simd: S, weights: &[Vector], scale: f32) -> i32x16<S> {
    let mut totals = i32x16::splat(simd, 0);
    for weights in weights {
        totals += truncate(f32x16::load_array_ref(simd, weights), scale);
    }
    totals
}

/// The product always fits, and `as` would take several instructions to saturate it.
#[inline(always)]
fn truncate_one<S: Simd>(simd: S, value: f32, scale: f32) -> i32 {
    f32x4::splat(simd, value * scale).to_int::<i32x4<S>>()[0]
}

#[inline(always)]
fn count_up_to<S: Simd>(sums: i32x16<S>, point: i32) -> usize {
    sums.simd_le(point).to_bitmask().count_ones() as usize
}

#[inline(always)]
fn prefetch_list(lists: &WordLists, word: u32) {
    let start = lists.heads[word as usize].start;
    (0..2).for_each(|line| prefetch(&lists.topics, start + 32 * line));
    (0..4).for_each(|line| prefetch(&lists.counts, start + 16 * line));
}
