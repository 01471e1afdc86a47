//! The kernel for few topics, which weighs them all for every token.
//!
//! One draw is a long chain of dependent steps, most of them across a vector's lanes. So eight
//! documents are sampled in step, and one [scan and search](lanes) serves them all.
//!
//! A draw is defined on integer weights, which take two passes. One pass in floats gives the same
//! topic unless the random point lies within [`doubt`] of that topic's ends, and only then is it
//! drawn [`exactly`](super::dense_exact).

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use fearless_simd::{f32x8, f32x16, i32x8, i32x16, prelude::*, u32x8};

use super::changes::{Change, ChangeLog};
use super::dense_state::{DOCUMENTS, Document, Documents, Group, Terms, Tokens};
use super::stored::StoredCounts;
use super::{Slice, dense_exact, lanes};
use crate::compute::cache::prefetch;
use crate::compute::dispatch;
use crate::compute::random::Stream;
use crate::compute::simd::{Aligned, LANES};
use crate::models::lda::gibbs::MAX_DENSE_TOPICS as MAX_SLOTS;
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
        stored: &slice.stored,
        terms: &terms,
        beta: slice.smoothing.beta,
        topics,
        doubt: doubt(topics),
        stream: slice.stream,
    }
    .run(slice.share(), documents, log));
}

/// How far the random point may lie elsewhere among the integer weights, as a part of the total.
fn doubt(topics: usize) -> f32 {
    // Each weight loses less than a unit, and the largest alone has 2^(bits - 1).
    let truncation = topics as f32 / (1 << (weights::bits_for(topics) - 1)) as f32;
    // The point and a running sum are together rounded about 60 times, each by up to half an epsilon.
    // That counts the own slot's ratio, and the random number's cut to 24 bits.
    truncation + 48.0 * f32::EPSILON
}

#[derive(Clone, Copy)]
struct Kernel<'a, S, const DEPTH: usize> {
    simd: S,
    rows: &'a [[[i32; LANES]; DEPTH]],
    words: &'a [u32],
    slots: &'a [AtomicU16],
    stored: &'a StoredCounts<'a>,
    terms: &'a Terms,
    beta: f32,
    topics: usize,
    doubt: f32,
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
            for document in &mut group.states {
                // No search down a lane goes past these.
                document.sums[DEPTH..].fill([f32::INFINITY; LANES]);
                document.counts[..DEPTH * LANES].fill(0);
            }
            // Each place starts with an empty piece that has ended.
            (group.ends, group.busy) = (group.counters, DOCUMENTS);
            group.has_row.fill(false);
        }
        loop {
            for group in groups.iter_mut() {
                self.refill(group, &mut pieces, log);
                for d in group.at_work() {
                    self.take_out(
                        &mut group.states[d],
                        group.positions[d],
                        &mut group.tokens,
                        d,
                    );
                }
            }
            if groups.iter().all(|group| group.busy == 0) {
                return;
            }
            for group in groups.iter_mut() {
                self.sum_all(group);
            }
            for group in groups.iter_mut() {
                self.choose_lanes(group);
            }
            for group in groups.iter_mut() {
                self.choose_slots(group);
            }
            for group in groups.iter_mut() {
                self.put_back(group, log);
            }
        }
    }

    #[inline(always)]
    fn sum_all(self, group: &mut Group) {
        for d in 0..DOCUMENTS {
            let key = [self.stream.key[0], group.keys[d]];
            group.randoms[d] = Stream { key }.at(group.counters[d]);
        }
        let tokens = &group.tokens;
        for d in group.at_work() {
            let document = &mut group.states[d];
            self.sum(
                document,
                &self.rows[tokens.words[d] as usize],
                self.word_after(group.positions[d]),
            );
            document.factors[tokens.slots[d] as usize % MAX_SLOTS] = tokens.factors[d];
        }
    }

    #[inline(always)]
    fn choose_slots(self, group: &mut Group) {
        let mut doubtful = 0u32;
        for d in group.at_work() {
            let document = &group.states[d];
            let slot = self.search(document, group.lanes[d] as usize % LANES, group.highs[d]);
            group.drawn[d] = slot as u32;
            if document.sum_before(slot).to_bits() as i32 >= group.lows[d] {
                std::hint::cold_path();
                doubtful |= 1 << d;
            }
        }
        while let Some(d) = doubtful.checked_ilog2() {
            std::hint::cold_path();
            doubtful ^= 1 << d;
            self.choose_exactly(group, d as usize);
        }
    }

    #[inline(always)]
    fn choose_exactly(self, group: &mut Group, d: usize) {
        let document = &mut group.states[d];
        let row = &self.rows[group.tokens.words[d] as usize];
        let own = group.tokens.slots[d] as usize;
        let of_word = (row.as_flattened()[own] - 1) as f32 + self.beta;
        let own = (
            own,
            of_word * self.terms.of(own).own_factor(document.counts[own]),
        );
        group.drawn[d] = dense_exact::draw(
            self.simd,
            row,
            document,
            own,
            (self.beta, self.topics),
            group.randoms[d],
        ) as u32;
    }

    /// Ends the step. A token that stays takes the same path, since no branch could predict which do.
    #[inline(always)]
    fn put_back(self, group: &mut Group, log: &mut ChangeLog) {
        let changes = &mut log.room(DOCUMENTS)[..DOCUMENTS];
        let mut moves = 0;
        for d in group.at_work() {
            let document = &mut group.states[d];
            let to = group.drawn[d] as usize % MAX_SLOTS;
            document.counts[to] += 1;
            document.factors[to] = self.terms.of(to).factor(document.counts[to]);
            let word = group.tokens.words[d];
            let from = group.tokens.slots[d] as u16;
            let to = to as u16;
            self.slots[group.positions[d]].store(to, Relaxed);
            changes[moves % DOCUMENTS] = Change { word, from, to };
            moves += usize::from(from != to);
        }
        log.keep(moves);
        for d in 0..DOCUMENTS {
            group.positions[d] = group.positions[d].wrapping_add(1);
            group.counters[d] = group.counters[d].wrapping_add(1);
        }
    }

    /// Replaces the pieces that have ended, or closes their gaps when there are no more. What the slots
    /// have gained from a piece is its counts at its end, less those at its start.
    #[inline(always)]
    fn refill(
        self,
        group: &mut Group,
        pieces: &mut impl Iterator<Item = Piece>,
        log: &mut ChangeLog,
    ) {
        let Group {
            states,
            positions,
            counters,
            ends,
            keys,
            rows,
            has_row,
            busy,
            ..
        } = group;
        let at_end = u32x8::load_array_ref(self.simd, counters)
            .simd_eq(u32x8::load_array_ref(self.simd, ends));
        let mut finished = at_end.to_bitmask() & ((1 << *busy) - 1);
        while let Some(d) = finished.checked_ilog2() {
            finished ^= 1 << d;
            let d = d as usize;
            log.add_gains(&states[d].counts[..DEPTH * LANES], 1);
            if has_row[d] {
                self.stored
                    .store(rows[d] as usize, &states[d].counts, &mut log.document_gains);
            }
            if let Some(piece) = pieces.next() {
                has_row[d] = piece.row().is_some();
                rows[d] = piece.row().unwrap_or(0) as u32;
                self.start(&mut states[d], piece);
                log.add_gains(&states[d].counts[..DEPTH * LANES], -1);
                positions[d] = piece.start;
                counters[d] = piece.origin as u32;
                ends[d] = counters[d].wrapping_add(piece.tokens().len() as u32);
                keys[d] = self.stream.in_era_of(piece.origin).key[1];
            } else {
                *busy -= 1;
                states.swap(d, *busy);
                rows[d] = rows[*busy];
                has_row[d] = has_row[*busy];
                positions[d] = positions[*busy];
                counters[d] = counters[*busy];
                ends[d] = ends[*busy];
                keys[d] = keys[*busy];
            }
        }
    }

    #[inline(always)]
    fn start(self, document: &mut Document, piece: Piece) {
        (0..DEPTH).for_each(|v| self.prefetch(self.words[piece.start] as usize, v));
        match piece.row() {
            Some(row) => self.stored.load(row, &mut document.counts),
            None => self.recount(document, piece),
        }
        for slot in 0..DEPTH * LANES {
            document.factors[slot] = self.terms.of(slot).factor(document.counts[slot]);
        }
    }

    #[inline(always)]
    fn recount(self, document: &mut Document, piece: Piece) {
        // Neighbouring tokens often share a topic, and would wait for each other in one tally.
        let counts = &mut document.counts;
        let more = bytemuck::must_cast_slice_mut::<_, i32>(&mut document.sums);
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
        }
    }

    /// Any word will do after the last, since it is only fetched.
    #[inline(always)]
    fn word_after(self, position: usize) -> usize {
        let Some(&word) = self.words.get(position + 1) else {
            std::hint::cold_path();
            return 0;
        };
        word as usize
    }

    #[inline(always)]
    fn prefetch(self, word: usize, vector: usize) {
        prefetch(self.rows.as_flattened(), word * DEPTH + vector);
    }

    /// Takes the token out of the document's counts. The word's still have it, so until its weights are
    /// summed its slot has a factor that makes up for that.
    #[inline(always)]
    fn take_out(self, document: &mut Document, at: usize, tokens: &mut Tokens, d: usize) {
        let word = self.words[at];
        let own = usize::from(self.slots[at].load(Relaxed));
        let of_word = self.rows[word as usize].as_flattened()[own] as f32;
        (tokens.words[d], tokens.slots[d]) = (word, own as u32);
        let others = document.counts[own] - 1;
        let terms = self.terms.of(own);
        document.counts[own] = others;
        document.factors[own] =
            terms.own_factor(others) * ((of_word - 1.0 + self.beta) / (of_word + self.beta));
        tokens.factors[d] = terms.factor(others);
    }

    /// Sums the weights for the word with this row down each lane, and fetches the next word's row.
    #[inline(always)]
    fn sum(self, document: &mut Document, row: &[[i32; LANES]; DEPTH], next_word: usize) {
        let simd = self.simd;
        let mut sums = f32x16::splat(simd, -0.0);
        for (v, counts) in row.iter().enumerate() {
            self.prefetch(next_word, v);
            let of_word: f32x16<S> = i32x16::load_array_ref(simd, counts).to_float();
            let factors = f32x16::load_array_ref(simd, &document.factors.as_chunks().0[v]);
            sums = (of_word + self.beta).mul_add(factors, sums);
            sums.store_array(&mut document.sums[v]);
        }
    }

    /// For each document, the lane that its random point falls in, and how far into it, give or take the doubt.
    #[inline(always)]
    fn choose_lanes(self, group: &mut Group) {
        let simd = self.simd;
        let mut totals = [&[0.0; LANES]; DOCUMENTS];
        for (totals, document) in totals.iter_mut().zip(&group.states) {
            *totals = &document.sums[DEPTH - 1];
        }
        let through = lanes::running_totals(simd, totals);
        let total = through[LANES - 1];
        let randoms: i32x8<S> = (u32x8::load_array_ref(simd, &group.randoms) >> 8).bitcast();
        let highs = randoms
            .to_float::<f32x8<S>>()
            .mul_add(2f32.powi(-24), self.doubt)
            * total;
        let (lanes, before) = lanes::find(simd, through, highs);
        let highs = highs - before;
        group.lanes = lanes.to_array();
        group.highs = highs.bitcast::<i32x8<S>>().to_array();
        group.lows = total
            .mul_add(-2.0 * self.doubt, highs)
            .bitcast::<i32x8<S>>()
            .to_array();
    }

    /// A binary search down the lane, without a branch.
    #[inline(always)]
    fn search(self, document: &Document, lane: usize, point: i32) -> usize {
        let sums = document.sums.as_flattened();
        let mut slot = lane;
        // With other steps than powers of two, or with a comparison, the compiler brings a branch back.
        for power in (0..DEPTH.next_power_of_two().ilog2()).rev() {
            let is_passed = (sums[(slot + (LANES << power) - LANES) % MAX_SLOTS].to_bits() as i32
                - point)
                >> 31;
            slot += is_passed as usize & LANES << power;
        }
        slot
    }
}

/// The remainder changes nothing, but spares every use a bounds check.
#[inline(always)]
fn load(slot: &AtomicU16) -> usize {
    usize::from(slot.load(Relaxed)) % MAX_SLOTS
}
