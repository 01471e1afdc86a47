//! The kernel for few topics, which weighs them all for every token.
//!
//! One draw is a long chain of dependent steps, most of them across a vector's lanes. So eight
//! documents are sampled in step, and between the stages their vectors are transposed: with a
//! document in each lane, one maximum, scan and search serves them all.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use fearless_simd::{dispatch, f32x16, i32x8, i32x16, prelude::*, u32x8};

use super::Slice;
use super::changes::{Change, ChangeLog};
use super::dense_state::{DOCUMENTS, Document, Documents, Group, Terms, Tokens};
use crate::compute::cache::prefetch;
use crate::compute::random::{Stream, below};
use crate::compute::simd::{Aligned, LANES, transpose};
use crate::models::lda::gibbs::MOST_DENSE_TOPICS as MOST_SLOTS;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::weights;

/// Up to this depth, two groups fit a first-level cache of 32 KB, and each hides the other's waits.
const DEEPEST_FOR_TWO: usize = 4;

/// Samples this thread's share of the slice, from a table with `DEPTH` vectors in a row.
pub(super) fn sample<const DEPTH: usize>(
    counts: &Aligned<i32>,
    topics: usize,
    slice: &Slice,
    documents: &mut Documents,
    log: &mut ChangeLog,
) {
    let terms = Terms::new(slice.terms);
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
        let groups = &mut documents[..if DEPTH <= DEEPEST_FOR_TWO { 2 } else { 1 }];
        for group in groups.iter_mut() {
            // No search down a lane goes past these.
            group
                .states
                .iter_mut()
                .for_each(|document| document.weights[DEPTH..].fill([i32::MAX; LANES]));
            (group.ends, group.busy) = (group.positions, DOCUMENTS);
        }
        loop {
            for group in groups.iter_mut() {
                self.refill(group, &mut pieces);
                for d in group.at_work() {
                    self.take_out(
                        &mut group.states[d],
                        group.positions[d] as usize,
                        &mut group.tokens,
                        d,
                    );
                }
            }
            if groups.iter().all(|group| group.busy == 0) {
                return;
            }
            for group in groups.iter_mut() {
                self.weigh_all(group);
            }
            for group in groups.iter_mut() {
                self.sum_all(group);
            }
            let mut moves = 0;
            for (number, group) in groups.iter_mut().enumerate() {
                moves |= self.draw_all(group) << (number * DOCUMENTS);
            }
            self.move_all(groups, moves, log);
        }
    }

    #[inline(always)]
    fn weigh_all(self, group: &mut Group) {
        let tokens = &group.tokens;
        for d in group.at_work() {
            let (document, own) = (&mut group.states[d], tokens.slots[d] as usize % MOST_SLOTS);
            group.largest[d] = self.weigh(
                document,
                &self.rows[tokens.words[d] as usize],
                tokens.next_words[d] as usize,
            );
            document.weights.as_flattened_mut()[own] = tokens.weights[d];
            document.factors[own] = tokens.factors[d];
        }
        group.scales = self.scales(&group.largest, &tokens.weights);
    }

    #[inline(always)]
    fn sum_all(self, group: &mut Group) {
        let randoms = self.randoms(&group.positions, &group.shifts);
        for d in group.at_work() {
            self.sum(
                &mut group.states[d],
                group.scales[d],
                group.tokens.next_words[d] as usize,
            );
        }
        (group.lanes, group.points) = self.choose_lanes(&group.states, randoms);
    }

    /// Returns a bit for each token that moves, since no branch could predict that.
    #[inline(always)]
    fn draw_all(self, group: &mut Group) -> u32 {
        let mut moves = 0;
        for d in group.at_work() {
            group.drawn[d] = self.choose_slot(
                &group.states[d],
                group.lanes[d] as usize % LANES,
                group.points[d],
            ) as u32;
            moves |= u32::from(group.drawn[d] != group.tokens.slots[d]) << d;
        }
        moves
    }

    /// Ends the step.
    #[inline(always)]
    fn move_all(self, groups: &mut [Group], mut moves: u32, log: &mut ChangeLog) {
        let count = moves.count_ones() as usize;
        for change in &mut log.room(groups.len() * DOCUMENTS)[..count] {
            let bit = moves.trailing_zeros() as usize;
            moves &= moves - 1;
            let (group, d) = (&mut groups[bit / DOCUMENTS % groups.len()], bit % DOCUMENTS);
            let (from, to) = (
                group.tokens.slots[d] as usize % MOST_SLOTS,
                group.drawn[d] as usize % MOST_SLOTS,
            );
            self.move_token(&mut group.states[d], from, to);
            self.slots[group.positions[d] as usize].store(to as u16, Relaxed);
            *change = Change {
                word: group.tokens.words[d],
                from: from as u16,
                to: to as u16,
            };
        }
        log.keep(count);
        for group in groups {
            group
                .positions
                .iter_mut()
                .for_each(|position| *position = position.wrapping_add(1));
        }
    }

    /// Replaces the pieces that have ended, or closes their gaps when there are no more.
    #[inline(always)]
    fn refill(self, group: &mut Group, pieces: &mut impl Iterator<Item = Piece>) {
        let Group {
            states,
            positions,
            ends,
            shifts,
            busy,
            ..
        } = group;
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
