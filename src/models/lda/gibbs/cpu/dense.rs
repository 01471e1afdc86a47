//! The kernel for few topics, which weighs them all for every token.
//!
//! One draw is a long chain of dependent steps, most of them across a vector's lanes. So sixteen
//! documents are sampled in step, and between the stages their vectors are transposed: with a
//! document in each lane, one maximum, scan and search serves them all.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*, u32x16};

use super::Slice;
use super::changes::{Change, ChangeLog};
use crate::compute::random::{Stream, below};
use crate::compute::simd::{Aligned, LANES, prefetch, transpose};
use crate::models::lda::gibbs::MOST_DENSE_TOPICS as MOST_SLOTS;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::weights::{self, TopicTerms};

/// The pieces in the middle of being sampled, and what one stage hands to the next.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Documents {
    states: [Document; LANES],
    /// One for each document. Those of idle documents are stale, and their results go unused.
    vectors: [[i32; LANES]; LANES],
    own_weights: [i32; LANES],
    positions: [u32; LANES],
    ends: [u32; LANES],
    shifts: [u32; LANES],
}

/// Arrays are by slot.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Document {
    counts: [i32; MOST_SLOTS],
    factors: [f32; MOST_SLOTS],
    /// The present token's weights as float bits, and later their running sums down each lane.
    weights: [[i32; LANES]; MOST_SLOTS / LANES],
    /// The present token's slot. It also keeps the documents from sharing cache sets.
    own: usize,
}

/// Samples this thread's share of the slice, from a table with `DEPTH` vectors in a row.
pub(super) fn sample<const DEPTH: usize>(
    counts: &Aligned<i32>,
    topics: usize,
    slice: &Slice,
    documents: &mut Documents,
    log: &mut ChangeLog,
) {
    let mut terms = [TopicTerms::default(); MOST_SLOTS];
    terms[..slice.terms.len()].copy_from_slice(slice.terms);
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
    terms: &'a [TopicTerms; MOST_SLOTS],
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
        let mut busy = LANES;
        documents.ends = documents.positions;
        loop {
            let Documents {
                states,
                positions,
                ends,
                shifts,
                ..
            } = documents;
            let at_end = u32x16::load_array_ref(self.simd, positions)
                .simd_eq(u32x16::load_array_ref(self.simd, ends));
            let mut finished = at_end.to_bitmask() & ((1 << busy) - 1);
            while let Some(d) = finished.checked_ilog2() {
                finished ^= 1 << d;
                let d = d as usize;
                if let Some(piece) = pieces.next() {
                    self.start(&mut states[d], piece);
                    (positions[d], ends[d], shifts[d]) = (piece.start, piece.end, piece.shift);
                } else {
                    busy -= 1;
                    states.swap(d, busy);
                    (positions[d], ends[d], shifts[d]) =
                        (positions[busy], ends[busy], shifts[busy]);
                }
            }
            if busy == 0 {
                return;
            }
            self.step(documents, busy.min(LANES), log);
        }
    }

    /// Draws one token of each of the first `busy` documents.
    #[inline(always)]
    fn step(self, documents: &mut Documents, busy: usize, log: &mut ChangeLog) {
        let Documents {
            states,
            vectors,
            own_weights,
            positions,
            shifts,
            ..
        } = documents;
        let mut rows = [&self.rows[0]; LANES];
        for d in 0..busy {
            let (document, at) = (&mut states[d], positions[d] as usize);
            rows[d] = &self.rows[self.words[at] as usize];
            document.own = load(&self.slots[at]);
            own_weights[d] = self.take_out(document, rows[d]).to_bits() as i32;
        }
        for d in 0..busy {
            self.weigh(&mut states[d], rows[d])
                .store_array(&mut vectors[d]);
            let own = states[d].own % MOST_SLOTS;
            states[d].weights.as_flattened_mut()[own] = own_weights[d];
        }
        let scales = self.scales(vectors, own_weights);
        for d in 0..busy {
            self.prefetch_row(positions[d] as usize + 1);
            self.sum(&mut states[d], scales[d])
                .store_array(&mut vectors[d]);
        }
        let (lanes, points) = self.choose_lanes(
            vectors,
            &std::array::from_fn(|d| positions[d].wrapping_add(shifts[d])),
        );
        // Whether a token moves cannot be predicted, so all do the same work.
        let (changes, mut changed) = (&mut log.room(LANES)[..LANES], 0);
        for d in 0..busy {
            let to = self.choose_slot(&states[d], lanes[d] as usize % LANES, points[d] as u32);
            let change = self.put_back(&mut states[d], positions[d] as usize, to % MOST_SLOTS);
            changes[changed % LANES] = change;
            changed += usize::from(change.from != change.to);
        }
        log.keep(changed);
        positions
            .iter_mut()
            .for_each(|position| *position = position.wrapping_add(1));
    }

    #[inline(always)]
    fn start(self, document: &mut Document, piece: Piece) {
        self.prefetch_row(piece.start as usize);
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
            document.factors[slot] = self.terms[slot].factor(counts[slot]);
        }
    }

    #[inline(always)]
    fn prefetch_row(self, at: usize) {
        if let Some(&word) = self.words.get(at) {
            let vectors = self.rows.as_flattened();
            (0..DEPTH).for_each(|v| prefetch(vectors, word as usize * DEPTH + v));
        }
    }

    /// Takes the token out of its topic, and returns that topic's weight, which follows its own rule.
    #[inline(always)]
    fn take_out(self, document: &mut Document, row: &[[i32; LANES]; DEPTH]) -> f32 {
        let own = document.own;
        document.counts[own] -= 1;
        document.factors[own] = 0.0;
        let factor = self.terms[own].own_factor(document.counts[own]);
        ((row.as_flattened()[own] - 1) as f32 + self.beta) * factor
    }

    /// Weighs the other topics for the word with this row. Returns each lane's largest weight.
    #[inline(always)]
    fn weigh(self, document: &mut Document, row: &[[i32; LANES]; DEPTH]) -> i32x16<S> {
        let simd = self.simd;
        // Positive floats sort as their bits do, and the integer maximum is quicker.
        let mut largest = i32x16::splat(simd, 0);
        for (v, counts) in row.iter().enumerate() {
            let of_word: f32x16<S> = i32x16::load_array_ref(simd, counts).to_float();
            let factors = f32x16::load_array_ref(simd, &document.factors.as_chunks().0[v]);
            let weights = (of_word + self.beta) * factors;
            weights
                .bitcast::<i32x16<S>>()
                .store_array(&mut document.weights[v]);
            largest = largest.max(weights.bitcast::<i32x16<S>>());
        }
        largest
    }

    #[inline(always)]
    fn scales(
        self,
        largest_by_lane: &[[i32; LANES]; LANES],
        own_weights: &[i32; LANES],
    ) -> [f32; LANES] {
        let mut largest = i32x16::load_array_ref(self.simd, own_weights);
        for lane in transpose(self.simd, largest_by_lane) {
            largest = largest.max(lane);
        }
        let mut scales = [0.0; LANES];
        for (scale, largest) in scales.iter_mut().zip(largest.to_array()) {
            *scale = weights::scale(f32::from_bits(largest as u32), self.bits);
        }
        scales
    }

    /// Turns the weights into running sums of integers. Returns each lane's total.
    #[inline(always)]
    fn sum(self, document: &mut Document, scale: f32) -> i32x16<S> {
        let mut sums = i32x16::splat(self.simd, 0);
        for vector in &mut document.weights[..DEPTH] {
            let weights: f32x16<S> = i32x16::load_array_ref(self.simd, vector).bitcast();
            sums += (weights * scale).to_int::<i32x16<S>>();
            sums.store_array(vector);
        }
        sums
    }

    /// For each document, the lane that its random point falls in, and how far into it.
    #[inline(always)]
    fn choose_lanes(
        self,
        lane_totals: &[[i32; LANES]; LANES],
        positions: &[u32; LANES],
    ) -> ([i32; LANES], [i32; LANES]) {
        let mut through = transpose(self.simd, lane_totals);
        for lane in 1..LANES {
            through[lane] += through[lane - 1];
        }
        let mut points = through[LANES - 1].to_array();
        for (point, &position) in points.iter_mut().zip(positions) {
            *point = below(self.stream.at(position), *point as u32) as i32;
        }
        let points = i32x16::load_array(self.simd, points);
        let (mut lanes, mut before) = (i32x16::splat(self.simd, 0), i32x16::splat(self.simd, 0));
        for &through in &through[..LANES - 1] {
            let is_passed = through.simd_le(points);
            lanes = is_passed.select(lanes + 1, lanes);
            before = is_passed.select(through, before);
        }
        (lanes.to_array(), (points - before).to_array())
    }

    #[inline(always)]
    fn choose_slot(self, document: &Document, lane: usize, point: u32) -> usize {
        let is_passed = |sums: &[i32; LANES]| usize::from(sums[lane] as u32 <= point);
        document.weights[..DEPTH - 1]
            .iter()
            .map(is_passed)
            .sum::<usize>()
            * LANES
            + lane
    }

    #[inline(always)]
    fn put_back(self, document: &mut Document, at: usize, to: usize) -> Change {
        let from = document.own % MOST_SLOTS;
        document.factors[from] = self.terms[from].factor(document.counts[from]);
        document.counts[to] += 1;
        document.factors[to] = self.terms[to].factor(document.counts[to]);
        self.slots[at].store(to as u16, Relaxed);
        Change {
            word: self.words[at],
            from: from as u16,
            to: to as u16,
        }
    }
}

/// The remainder changes nothing, but spares every use a bounds check.
#[inline(always)]
fn load(slot: &AtomicU16) -> usize {
    usize::from(slot.load(Relaxed)) % MOST_SLOTS
}
