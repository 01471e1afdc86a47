//! The kernel for few topics, which weighs them all for every token.
//!
//! One draw is a long chain of dependent steps, most of them across a vector's lanes. So eight
//! documents are sampled in step, and between the stages their vectors are transposed: with a
//! document in each lane, one maximum, scan and search serves them all. With more, their state would
//! outgrow a first-level cache of 32 KB.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x16, i32x8, i32x16, prelude::*, u32x8};

use super::Slice;
use super::changes::{Change, ChangeLog};
use crate::compute::cache::prefetch;
use crate::compute::random::{Stream, below};
use crate::compute::simd::{Aligned, LANES, Vector, transpose};
use crate::models::lda::gibbs::MOST_DENSE_TOPICS as MOST_SLOTS;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::weights::{self, TopicTerms};

const DOCUMENTS: usize = 8;

/// The pieces in the middle of being sampled, and what one stage hands to the next.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Documents {
    states: [Document; DOCUMENTS],
    positions: [u32; DOCUMENTS],
    ends: [u32; DOCUMENTS],
    shifts: [u32; DOCUMENTS],
    tokens: Tokens,
    /// For each document, weights of which one is the largest.
    largest: [[i32; 8]; DOCUMENTS],
    drawn: [u32; DOCUMENTS],
    /// The first so many are at work. The others' values are stale, and go unused.
    busy: usize,
}

/// Each document's present token, with the weight and the factor of the slot that it is in.
#[derive(Zeroable)]
struct Tokens {
    words: [u32; DOCUMENTS],
    next_words: [u32; DOCUMENTS],
    slots: [u32; DOCUMENTS],
    /// As float bits.
    weights: [i32; DOCUMENTS],
    factors: [f32; DOCUMENTS],
}

/// Arrays are by slot.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Document {
    counts: [i32; MOST_SLOTS],
    factors: [f32; MOST_SLOTS],
    /// The present token's weights as float bits, and later their running sums down each lane.
    weights: [[i32; LANES]; MOST_SLOTS / LANES],
    /// Keeps the documents from sharing cache sets.
    padding: [Vector; 7],
}

/// [`TopicTerms`] by slot, laid out for vectors.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Terms {
    alpha: [f32; MOST_SLOTS],
    inverse: [f32; MOST_SLOTS],
    own_inverse: [f32; MOST_SLOTS],
}

impl Terms {
    #[inline(always)]
    fn of(&self, slot: usize) -> TopicTerms {
        TopicTerms {
            alpha: self.alpha[slot],
            inverse: self.inverse[slot],
            own_inverse: self.own_inverse[slot],
        }
    }
}

/// Samples this thread's share of the slice, from a table with `DEPTH` vectors in a row.
pub(super) fn sample<const DEPTH: usize>(
    counts: &Aligned<i32>,
    topics: usize,
    slice: &Slice,
    documents: &mut Documents,
    log: &mut ChangeLog,
) {
    let mut terms = Terms::zeroed();
    for (slot, own) in slice.terms.iter().enumerate() {
        (
            terms.alpha[slot],
            terms.inverse[slot],
            terms.own_inverse[slot],
        ) = (own.alpha, own.inverse, own.own_inverse);
    }
    dispatch!(slice.simd.level, simd => Kernel::<_, DEPTH> {
        simd,
        rows: counts.vectors().as_chunks().0,
        words: slice.words,
        slots: &slice.slots[..slice.words.len()],
        terms: &terms,
        beta: slice.smoothing.beta,
        bits: weights::bits_for(topics),
        stream: slice.stream,
    }
    .run(slice.share(), documents, log));
}

#[derive(Clone, Copy)]
struct Kernel<'a, S, const DEPTH: usize> {
    simd: S,
    rows: &'a [[[i32; LANES]; DEPTH]],
    words: &'a [u32],
    slots: &'a [AtomicU16],
    terms: &'a Terms,
    beta: f32,
    bits: u32,
    stream: Stream,
}

impl<S: Simd, const DEPTH: usize> Kernel<'_, S, DEPTH> {
    #[inline(always)]
    fn run(
        self,
        mut pieces: impl Iterator<Item = Piece>,
        documents: &mut Documents,
        log: &mut ChangeLog,
    ) {
        // No search down a lane goes past these.
        documents
            .states
            .iter_mut()
            .for_each(|document| document.weights[DEPTH..].fill([i32::MAX; LANES]));
        (documents.ends, documents.busy) = (documents.positions, DOCUMENTS);
        self.refill(documents, &mut pieces);
        while documents.busy > 0 {
            self.step(documents, log);
            self.refill(documents, &mut pieces);
        }
    }

    /// Draws one token of each busy document.
    #[inline(always)]
    fn step(self, documents: &mut Documents, log: &mut ChangeLog) {
        let Documents {
            states,
            positions,
            shifts,
            tokens,
            largest,
            drawn,
            ..
        } = documents;
        let busy = documents.busy.min(DOCUMENTS);
        let randoms = self.randoms(positions, shifts);
        for d in 0..busy {
            self.take_out(&mut states[d], positions[d] as usize, tokens, d);
        }
        for d in 0..busy {
            largest[d] = self.weigh(
                &mut states[d],
                &self.rows[tokens.words[d] as usize],
                tokens.next_words[d] as usize,
            );
            let own = tokens.slots[d] as usize % MOST_SLOTS;
            states[d].weights.as_flattened_mut()[own] = tokens.weights[d];
            states[d].factors[own] = tokens.factors[d];
        }
        let scales = self.scales(largest, &tokens.weights);
        for d in 0..busy {
            self.sum(&mut states[d], scales[d], tokens.next_words[d] as usize);
        }
        let (lanes, points) = self.choose_lanes(states, randoms);
        // Whether a token moves cannot be predicted, so those that do are picked out by their bits.
        let mut moves = 0u32;
        for d in 0..busy {
            drawn[d] = self.choose_slot(&states[d], lanes[d] as usize % LANES, points[d]) as u32;
            moves |= u32::from(drawn[d] != tokens.slots[d]) << d;
        }
        let count = moves.count_ones() as usize;
        for change in &mut log.room(DOCUMENTS)[..count] {
            let d = moves.trailing_zeros() as usize % DOCUMENTS;
            moves &= moves - 1;
            let (from, to) = (
                tokens.slots[d] as usize % MOST_SLOTS,
                drawn[d] as usize % MOST_SLOTS,
            );
            self.move_token(&mut states[d], from, to);
            self.slots[positions[d] as usize].store(to as u16, Relaxed);
            *change = Change {
                word: tokens.words[d],
                from: from as u16,
                to: to as u16,
            };
        }
        log.keep(count);
        positions
            .iter_mut()
            .for_each(|position| *position = position.wrapping_add(1));
    }

    /// Replaces the pieces that have ended, or closes their gaps when there are no more.
    #[inline(always)]
    fn refill(self, documents: &mut Documents, pieces: &mut impl Iterator<Item = Piece>) {
        let Documents {
            states,
            positions,
            ends,
            shifts,
            busy,
            ..
        } = documents;
        let at_end = u32x8::load_array_ref(self.simd, positions)
            .simd_eq(u32x8::load_array_ref(self.simd, ends));
        let mut finished = at_end.to_bitmask() & ((1 << *busy) - 1);
        while let Some(d) = finished.checked_ilog2() {
            finished ^= 1 << d;
            let d = d as usize;
            if let Some(piece) = pieces.next() {
                self.start(&mut states[d], piece);
                (positions[d], ends[d], shifts[d]) = (piece.start, piece.end, piece.shift);
            } else {
                *busy -= 1;
                states.swap(d, *busy);
                (positions[d], ends[d], shifts[d]) = (positions[*busy], ends[*busy], shifts[*busy]);
            }
        }
    }

    #[inline(always)]
    fn start(self, document: &mut Document, piece: Piece) {
        (0..DEPTH).for_each(|v| self.prefetch(self.words[piece.start as usize] as usize, v));
        // Neighbouring tokens often share a topic, and would wait for each other in one tally.
        let (counts, more) = (&mut document.counts, document.weights.as_flattened_mut());
        counts[..DEPTH * LANES].fill(0);
        more[..DEPTH * LANES].fill(0);
        let (pairs, odd) = self.slots[piece.document()].as_chunks();
        for [first, second] in pairs {
            counts[load(first)] += 1;
            more[load(second)] += 1;
        }
        odd.iter().for_each(|slot| counts[load(slot)] += 1);
        for slot in 0..DEPTH * LANES {
            counts[slot] += more[slot];
            document.factors[slot] = self.terms.of(slot).factor(counts[slot]);
        }
    }

    #[inline(always)]
    fn prefetch(self, word: usize, vector: usize) {
        prefetch(self.rows.as_flattened(), word * DEPTH + vector);
    }

    /// Notes the token's slot, whose weight follows its own rule, and hides that from [`weigh`](Self::weigh).
    #[inline(always)]
    fn take_out(self, document: &mut Document, at: usize, tokens: &mut Tokens, d: usize) {
        let (word, own) = (self.words[at], load(&self.slots[at]));
        (tokens.words[d], tokens.slots[d]) = (word, own as u32);
        tokens.next_words[d] = self.words.get(at + 1).copied().unwrap_or(word);
        let of_word = (self.rows[word as usize].as_flattened()[own] - 1) as f32 + self.beta;
        tokens.weights[d] =
            (of_word * self.terms.of(own).own_factor(document.counts[own] - 1)).to_bits() as i32;
        tokens.factors[d] = std::mem::take(&mut document.factors[own]);
    }

    /// Weighs the topics for the word with this row. Returns eight weights, of which one is the largest.
    ///
    /// This and [`sum`](Self::sum) each fetch half of the next word's row, so that misses come evenly.
    #[inline(always)]
    fn weigh(
        self,
        document: &mut Document,
        row: &[[i32; LANES]; DEPTH],
        next_word: usize,
    ) -> [i32; 8] {
        let simd = self.simd;
        // Positive floats sort as their bits do, and the integer maximum is quicker.
        let mut largest = i32x16::splat(simd, 0);
        for (v, counts) in row.iter().enumerate() {
            if v < DEPTH / 2 {
                self.prefetch(next_word, v);
            }
            let of_word: f32x16<S> = i32x16::load_array_ref(simd, counts).to_float();
            let factors = f32x16::load_array_ref(simd, &document.factors.as_chunks().0[v]);
            let weights: i32x16<S> = ((of_word + self.beta) * factors).bitcast();
            weights.store_array(&mut document.weights[v]);
            largest = if v == 0 {
                weights
            } else {
                largest.max(weights)
            };
        }
        let (low, high) = largest.split();
        low.max(high).to_array()
    }

    #[inline(always)]
    fn scales(
        self,
        largest: &[[i32; 8]; DOCUMENTS],
        own_weights: &[i32; DOCUMENTS],
    ) -> [f32; DOCUMENTS] {
        let mut fewer = [[0; 4]; DOCUMENTS];
        for d in 0..DOCUMENTS {
            let (low, high) = i32x8::load_array_ref(self.simd, &largest[d]).split();
            fewer[d] = low.max(high).to_array();
        }
        let [a, b, c, d] = transpose(self.simd, fewer.each_ref());
        let largest = a
            .max(b)
            .max(c.max(d))
            .max(i32x8::load_array_ref(self.simd, own_weights));
        let mut scales = [0.0; DOCUMENTS];
        for (scale, largest) in scales.iter_mut().zip(largest.to_array()) {
            *scale = weights::scale(f32::from_bits(largest as u32), self.bits);
        }
        scales
    }

    #[inline(always)]
    fn randoms(self, positions: &[u32; DOCUMENTS], shifts: &[u32; DOCUMENTS]) -> [u32; DOCUMENTS] {
        let mut randoms = [0; DOCUMENTS];
        for d in 0..DOCUMENTS {
            randoms[d] = self.stream.at(positions[d].wrapping_add(shifts[d]));
        }
        randoms
    }

    /// Turns the weights into running sums of integers.
    #[inline(always)]
    fn sum(self, document: &mut Document, scale: f32, next_word: usize) {
        let mut sums = i32x16::splat(self.simd, 0);
        for (v, vector) in document.weights[..DEPTH].iter_mut().enumerate() {
            if v >= DEPTH / 2 {
                self.prefetch(next_word, v);
            }
            let weights: f32x16<S> = i32x16::load_array_ref(self.simd, vector).bitcast();
            sums += (weights * scale).to_int::<i32x16<S>>();
            sums.store_array(vector);
        }
    }

    /// For each document, the lane that its random point falls in, and how far into it.
    #[inline(always)]
    fn choose_lanes(
        self,
        states: &[Document; DOCUMENTS],
        randoms: [u32; DOCUMENTS],
    ) -> ([i32; DOCUMENTS], [i32; DOCUMENTS]) {
        let zero = i32x8::splat(self.simd, 0);
        let (mut through, mut total) = ([zero; LANES], zero);
        for quarter in 0..LANES / 4 {
            let mut totals = [&[0; 4]; DOCUMENTS];
            for d in 0..DOCUMENTS {
                totals[d] = &states[d].weights[DEPTH - 1].as_chunks().0[quarter];
            }
            let lanes = transpose(self.simd, totals);
            for lane in 0..4 {
                total += lanes[lane];
                through[4 * quarter + lane] = total;
            }
        }
        let mut points = total.to_array();
        for d in 0..DOCUMENTS {
            points[d] = below(randoms[d], points[d] as u32) as i32;
        }
        let points = i32x8::load_array(self.simd, points);
        let (mut lanes, mut before) = (i32x8::splat(self.simd, LANES as i32 - 1), zero);
        for &through in &through[..LANES - 1] {
            let is_ahead = (points - through) >> 31;
            lanes += is_ahead;
            before = before.max(through & !is_ahead);
        }
        (lanes.to_array(), (points - before).to_array())
    }

    /// A binary search down the lane, without a branch.
    #[inline(always)]
    fn choose_slot(self, document: &Document, lane: usize, point: i32) -> usize {
        let (sums, mut slot) = (document.weights.as_flattened(), lane);
        // With other steps than powers of two, or with a comparison, the compiler brings a branch back.
        for power in (0..DEPTH.next_power_of_two().ilog2()).rev() {
            let is_passed =
                (sums[(slot + (LANES << power) - LANES) % MOST_SLOTS] - 1 - point) >> 31;
            slot += is_passed as usize & LANES << power;
        }
        slot
    }

    #[inline(always)]
    fn move_token(self, document: &mut Document, from: usize, to: usize) {
        for (slot, gain) in [(from, -1), (to, 1)] {
            document.counts[slot] += gain;
            document.factors[slot] = self.terms.of(slot).factor(document.counts[slot]);
        }
    }
}

/// The remainder changes nothing, but spares every use a bounds check.
#[inline(always)]
fn load(slot: &AtomicU16) -> usize {
    usize::from(slot.load(Relaxed)) % MOST_SLOTS
}
