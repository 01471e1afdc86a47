//! The kernel for few topics: a word's counts are one row, read in whole vectors.
//!
//! Lane `l` of a row's vectors holds the consecutive topics from `l * depth`. A running sum in
//! topic order is then a sum down the vectors and one scan across the lanes.
//! A draw is a long chain of dependent steps, so several documents are sampled in step.

use std::array;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use rayon::prelude::*;

use super::changes::{Change, ChangeLog, split_mut};
use super::{Slice, Table};
use crate::compute::SimdLevel;
use crate::compute::random::below;
use crate::compute::simd::{Aligned, LANES, prefetch, running_sum};
use crate::models::lda::WordTopics;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::weights::{self, TopicTerms};
use crate::models::lda::gibbs::{Chain, MOST_DENSE_TOPICS as MOST_SLOTS};

const MOST_DEPTH: usize = MOST_SLOTS / LANES;
const DOCUMENTS_IN_STEP: usize = 4;
const TOKENS_AHEAD: usize = 2;

pub(super) struct DenseTable {
    topics: usize,
    /// Vectors in a row.
    depth: usize,
    counts: Aligned<i32>,
}

/// A piece in the middle of being sampled. Arrays are by slot.
#[repr(C, align(64))]
pub(super) struct Document {
    counts: [i32; MOST_SLOTS],
    factors: [f32; MOST_SLOTS],
    weights: [[f32; LANES]; MOST_DEPTH],
    sums: [[i32; LANES]; MOST_DEPTH],
    left: Range<usize>,
    /// For the piece's tokens, so that they end where `left` does.
    randoms: Vec<u32>,
}

impl Table for DenseTable {
    type Scratch = Box<[Document; DOCUMENTS_IN_STEP]>;

    fn new(chain: &Chain, word_totals: &[usize]) -> Self {
        let depth = chain.topics.div_ceil(LANES);
        let mut table = Self {
            topics: chain.topics,
            depth,
            counts: Aligned::zeroed(word_totals.len() * depth * LANES),
        };
        let slots: Vec<usize> = (0..chain.topics).map(|topic| table.slot(topic)).collect();
        for (&word, topic) in chain.bags.words.iter().zip(chain.first_assignments()) {
            table.counts[word as usize * depth * LANES + slots[usize::from(topic)]] += 1;
        }
        table
    }

    fn scratch(&self) -> Self::Scratch {
        Box::new(array::from_fn(|_| Document {
            counts: [0; _],
            factors: [0.0; _],
            weights: [[0.0; _]; _],
            sums: [[0; _]; _],
            left: 0..0,
            randoms: Vec::new(),
        }))
    }

    fn slots(&self) -> usize {
        self.depth * LANES
    }

    fn slot(&self, topic: usize) -> usize {
        topic % self.depth * LANES + topic / self.depth
    }

    fn sample(&self, slice: &Slice, documents: &mut Self::Scratch, log: &mut ChangeLog) {
        let mut kernel = Kernel {
            rows: self.counts.vectors(),
            depth: self.depth,
            bits: weights::bits_for(self.topics),
            terms: [TopicTerms::default(); _],
            slice,
        };
        kernel.terms[..slice.terms.len()].copy_from_slice(slice.terms);
        dispatch!(slice.simd.level, simd => kernel.run(simd, documents, log));
    }

    fn apply<'c, I: Iterator<Item = &'c [Change]>>(
        &mut self,
        _: SimdLevel,
        ranges: &[Range<usize>],
        changes: impl Fn(usize) -> I + Sync,
    ) {
        let slots = self.slots();
        let parts = split_mut(&mut self.counts, ranges.iter().map(|r| r.len() * slots));
        let parts = parts.into_par_iter().with_max_len(1).enumerate();
        parts.for_each(|(range, counts)| {
            for change in changes(range).flatten() {
                let row = (change.word as usize - ranges[range].start) * slots;
                counts[row + usize::from(change.from)] -= 1;
                counts[row + usize::from(change.to)] += 1;
            }
        });
    }

    fn word_topics(&self) -> WordTopics {
        let slots: Vec<usize> = (0..self.topics).map(|topic| self.slot(topic)).collect();
        let mut table = WordTopics::new();
        for row in self.counts.chunks(self.slots()) {
            table.push_word(slots.iter().map(|&slot| row[slot] as u32).enumerate());
        }
        table
    }
}

struct Kernel<'a> {
    rows: &'a [[i32; LANES]],
    depth: usize,
    bits: u32,
    terms: [TopicTerms; MOST_SLOTS],
    slice: &'a Slice<'a>,
}

impl Kernel<'_> {
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        documents: &mut [Document; DOCUMENTS_IN_STEP],
        log: &mut ChangeLog,
    ) {
        let mut pieces = self.slice.share();
        loop {
            for document in documents.iter_mut().filter(|d| d.left.is_empty()) {
                if let Some(piece) = pieces.next() {
                    self.start(document, piece);
                }
            }
            let mut busy = documents.iter_mut().filter(|d| !d.left.is_empty());
            match [busy.next(), busy.next(), busy.next(), busy.next()] {
                [Some(_), Some(_), Some(_), Some(_)] => {
                    self.advance(simd, documents.each_mut(), log)
                }
                [Some(a), Some(b), ..] => self.advance(simd, [a, b], log),
                [Some(a), ..] => self.advance(simd, [a], log),
                _ => return,
            }
        }
    }

    #[inline(always)]
    fn start(&self, document: &mut Document, piece: Piece) {
        for &word in self.slice.words[piece.tokens()].iter().take(TOKENS_AHEAD) {
            self.prefetch_row(word);
        }
        let slots = self.depth * LANES;
        document.counts[..slots].fill(0);
        for slot in &self.slice.slots[piece.document()] {
            document.counts[load(slot)] += 1;
        }
        for slot in 0..slots {
            document.factors[slot] = self.terms[slot].factor(document.counts[slot]);
        }
        document.left = piece.tokens();
        document.randoms.resize(piece.tokens().len(), 0);
        for (random, position) in document.randoms.iter_mut().zip(piece.start..) {
            *random = self.slice.stream.at(position);
        }
    }

    #[inline(always)]
    fn prefetch_row(&self, word: u32) {
        (0..self.depth).for_each(|v| prefetch(self.rows, word as usize * self.depth + v));
    }

    /// Samples the documents in step until one of them ends.
    #[inline(always)]
    fn advance<S: Simd, const N: usize>(
        &self,
        simd: S,
        documents: [&mut Document; N],
        log: &mut ChangeLog,
    ) {
        let steps = documents.iter().map(|d| d.left.len()).min().unwrap_or(0);
        let (depth, beta) = (self.depth.min(MOST_DEPTH), self.slice.smoothing.beta);
        let (words, slots) = (self.slice.words, self.slice.slots);
        let changes = log.room(steps * N);
        let mut changed = 0;

        for _ in 0..steps {
            let mut rows = [&self.rows[..depth]; N];
            let mut own = [0; N];
            let mut own_weights = [0.0; N];
            for d in 0..N {
                let at = documents[d].left.start;
                if let Some(&ahead) = words.get(at + TOKENS_AHEAD) {
                    self.prefetch_row(ahead);
                }
                rows[d] = &self.rows[words[at] as usize * depth..][..depth];
                own[d] = load(&slots[at]);
                documents[d].counts[own[d]] -= 1;
                let factor = self.terms[own[d]].own_factor(documents[d].counts[own[d]]);
                own_weights[d] = ((rows[d].as_flattened()[own[d]] - 1) as f32 + beta) * factor;
            }

            // Positive floats sort as their bits do, and the integer maximum is quicker.
            let mut largest = [i32x16::splat(simd, 0); N];
            let mut slot_numbers = i32x16::from_fn(simd, |lane| lane as i32);
            for v in 0..depth {
                for d in 0..N {
                    let of_word: f32x16<S> = i32x16::load_array_ref(simd, &rows[d][v]).to_float();
                    let factors =
                        f32x16::load_array_ref(simd, &documents[d].factors.as_chunks().0[v]);
                    let is_own = slot_numbers.simd_eq(own[d] as i32);
                    let weights = is_own.select(
                        f32x16::splat(simd, own_weights[d]),
                        (of_word + beta) * factors,
                    );
                    weights.store_array(&mut documents[d].weights[v]);
                    largest[d] = largest[d].max(weights.bitcast::<i32x16<S>>());
                }
                slot_numbers += LANES as i32;
            }

            let mut scales = [0.0; N];
            for d in 0..N {
                scales[d] =
                    weights::scale(f32::from_bits(largest[d].reduce_max() as u32), self.bits);
            }
            let mut lane_sums = [i32x16::splat(simd, 0); N];
            for v in 0..depth {
                for d in 0..N {
                    let weights = f32x16::load_array_ref(simd, &documents[d].weights[v]);
                    lane_sums[d] += (weights * scales[d]).to_int::<i32x16<S>>();
                    lane_sums[d].store_array(&mut documents[d].sums[v]);
                }
            }

            let mut drawn = [0; N];
            let mut within_lane = [0; N];
            for d in 0..N {
                let Document { randoms, left, .. } = &*documents[d];
                let through = running_sum(lane_sums[d]);
                let point = below(
                    randoms[randoms.len() - left.len()],
                    through[LANES - 1] as u32,
                ) as i32;
                drawn[d] = through.simd_le(point).to_bitmask().count_ones() as usize % LANES;
                within_lane[d] = point - (through - lane_sums[d])[drawn[d]];
            }
            let lanes = drawn;
            for v in 0..depth - 1 {
                for d in 0..N {
                    drawn[d] +=
                        LANES * usize::from(documents[d].sums[v][lanes[d]] <= within_lane[d]);
                }
            }

            for d in 0..N {
                let (document, from, to) = (&mut *documents[d], own[d], drawn[d] % MOST_SLOTS);
                document.factors[from] = self.terms[from].factor(document.counts[from]);
                document.counts[to] += 1;
                document.factors[to] = self.terms[to].factor(document.counts[to]);
                let at = document.left.start;
                document.left.start += 1;
                slots[at].store(to as u16, Relaxed);
                changes[changed] = Change {
                    word: words[at],
                    from: from as u16,
                    to: to as u16,
                };
                changed += usize::from(from != to);
            }
        }
        log.keep(changed);
    }
}

/// The remainder changes nothing, but spares every use a bounds check.
#[inline(always)]
fn load(slot: &AtomicU16) -> usize {
    usize::from(slot.load(Relaxed)) % MOST_SLOTS
}
