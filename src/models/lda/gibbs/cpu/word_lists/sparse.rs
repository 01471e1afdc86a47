//! The kernel for many topics. It weighs only those in a word's list, and one lump for the smoothing.
//!
//! One draw is a long chain of dependent steps. So a few documents are sampled in step, and the
//! processor works on one while another waits.
//!
//! As in the dense kernel, one pass in floats finds the topic, unless the
//! random point lies within [`doubt`] of its ends. Only then are the weights made integers.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::WordLists;
use super::document::{BLOCK, Choice, Document};
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::models::lda::gibbs::cpu::changes::ChangeLog;
use crate::models::lda::gibbs::cpu::{Slice, lanes};
use crate::models::lda::gibbs::weights::{self, LIST_COLUMNS, MAX_WEIGHTS_SCALED_ONCE};

/// More would not keep the factors of a thousand topics in the first-level cache.
const DOCUMENTS: usize = 4;
// A column of a list is then one lane of its vectors.
const _: () = assert!(LIST_COLUMNS == LANES);

/// What one thread needs to sample.
pub(in crate::models::lda::gibbs::cpu) struct Documents {
    documents: [Document; DOCUMENTS],
    /// The slice's terms, laid out for vectors.
    alphas: Aligned<f32>,
    inverses: Aligned<f32>,
    /// By the vectors in a list.
    doubts: Vec<f32>,
}

impl Documents {
    pub fn new(topics: usize) -> Self {
        let width = topics.next_multiple_of(BLOCK);
        Self {
            documents: std::array::from_fn(|_| Document::new(width)),
            alphas: Aligned::zeroed(width),
            inverses: Aligned::zeroed(width),
            doubts: (0..=width / LANES).map(doubt).collect(),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, lists: &WordLists, slice: &Slice, log: &mut ChangeLog) {
        for (topic, terms) in slice.terms.iter().enumerate() {
            self.alphas[topic] = terms.alpha;
            self.inverses[topic] = terms.inverse;
        }
        let largest_inverse = self.inverses.iter().copied().fold(0.0, f32::max);
        let mut pieces = slice.share();
        let mut busy = DOCUMENTS;
        loop {
            for place in (0..busy).rev() {
                let document = &mut self.documents[place];
                if !document.left.is_empty() {
                    continue;
                }
                document.end(slice, log);
                if let Some(piece) = pieces.next() {
                    document.start(slice, piece, largest_inverse);
                    document.set_all_factors(simd, &self.alphas, &self.inverses);
                } else {
                    busy -= 1;
                    self.documents.swap(place, busy);
                }
            }
            let lengths = self.documents[..busy]
                .iter()
                .map(|document| document.left.len());
            let Some(steps) = lengths.min() else {
                return;
            };
            let changes = log.room(steps * busy);
            let mut changed = 0;
            for _ in 0..steps {
                for document in &mut self.documents[..busy] {
                    document.take_out(simd, lists, slice);
                }
                for document in &mut self.documents[..busy] {
                    document.sum(simd, lists, slice);
                }
                let choices = self.choose(simd);
                for (document, &choice) in self.documents[..busy].iter_mut().zip(&choices) {
                    let change = document.put_back(simd, lists, slice, choice);
                    changes[changed] = change;
                    changed += usize::from(change.from != change.to);
                }
            }
            log.keep(changed);
        }
    }

    /// Finds the lane that each random point falls in, and then its entry. No branch depends on either.
    /// A document that has ended goes along with its last list, and what it finds is not used.
    #[inline(always)]
    fn choose<S: Simd>(&self, simd: S) -> [Choice; DOCUMENTS] {
        /// Most lists take no more steps than this gives, so the search's length is predictable.
        const MIN_FIRST_STEP: usize = 4;
        let mut totals = [&[0.0; LANES]; 8];
        let mut lumps = [0.0; 8];
        let mut randoms = [0; 8];
        let mut doubts = [0.0; 8];
        let mut sums: [&[Vector]; DOCUMENTS] = [&[]; DOCUMENTS];
        let mut deepest = MIN_FIRST_STEP;
        for (d, document) in self.documents.iter().enumerate() {
            let last = (document.token.len - 1) / LANES;
            sums[d] = &document.sums.vectors()[..=last + 1];
            totals[d] = &sums[d][last + 1];
            lumps[d] = document.token.lump;
            randoms[d] = (document.random() >> 8) as i32;
            doubts[d] = self.doubts[last + 1];
            deepest |= last;
        }
        let through = lanes::running_totals(simd, totals);
        let listed = through[LANES - 1];
        let total = listed + f32x8::load_array(simd, lumps);
        let doubts = f32x8::load_array(simd, doubts);
        let randoms: f32x8<S> = i32x8::load_array(simd, randoms).to_float();
        // The most and the least that each point may be.
        let highs = randoms.mul_add(2f32.powi(-24), doubts) * total;
        let lows = total.mul_add(doubts * -2.0, highs);
        let (lanes, before) = lanes::find(simd, through, highs);
        let may_be_in_lump = listed.simd_le(highs).to_bitmask();
        let sure_in_lump = listed.simd_lt(lows).to_bitmask();

        // A binary search down each lane. Positive floats have the order of their bits.
        let lanes = lanes.to_array().map(|lane| lane as usize % LANES);
        let highs = (highs - before).bitcast::<i32x8<S>>().to_array();
        let lows = (lows - before).bitcast::<i32x8<S>>().to_array();
        let sum_before = |d: usize, row: usize| sums[d][row][lanes[d]].to_bits() as i32;
        let mut rows = [0; DOCUMENTS];
        let mut step = 1 << deepest.ilog2();
        while step > 0 {
            for d in 0..DOCUMENTS {
                let row = usize::min(rows[d] + step, sums[d].len() - 1);
                let is_passed = sum_before(d, row) <= highs[d];
                rows[d] = std::hint::select_unpredictable(is_passed, row, rows[d]);
            }
            step /= 2;
        }
        std::array::from_fn(|d| {
            let is_in_lump = (sure_in_lump >> d) & 1 == 1;
            let is_in_list = (may_be_in_lump >> d) & 1 == 0;
            Choice {
                entry: rows[d] * LANES + lanes[d],
                is_in_lump,
                is_sure: is_in_lump | (is_in_list & (sum_before(d, rows[d]) < lows[d])),
            }
        })
    }
}

/// How far the random point may lie elsewhere among the integer weights, as a part of the total, for a
/// list of `depth` vectors.
fn doubt(depth: usize) -> f32 {
    // Each weight loses less than a unit. The largest alone has 2^(bits - 1), and those of a list that
    // is scaled twice have over 2^27 together.
    let count = depth * LANES + 1;
    let least_total = match depth * LANES <= MAX_WEIGHTS_SCALED_ONCE {
        true => 1 << (weights::bits_for(count) - 1),
        false => 1 << 27,
    };
    // The total and a running sum are each rounded by half an epsilon for each vector, and all other
    // steps together by under ten epsilons.
    count as f32 / least_total as f32 + (depth + 16) as f32 * f32::EPSILON
}
