//! The kernels with a document, or a word, to a thread, and topics across the lanes.
//!
//! A document's rows are gathered once, so that its passes run in cache. They are taken sixteen at a
//! time, which lets one reduction and one division serve sixteen words.

use std::sync::Arc;

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::shard::{Limits, Shard};
use super::word_weights::{RowSums, WordWeights, sum_times_ln};
use super::{Batch, FLOOR, Kernels, Logs, Rule, TopicCounts, Weighting};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::simd::{Aligned, LANES, Vector, prefetch, sum_pairs};
use crate::compute::vector_math::{exp, exp_digamma, ln};
use crate::corpus::Entry;

/// A shard's `e_dk` should stay in cache for the sum by word.
const SHARD_CELLS: usize = 1 << 19;
/// Distinct words that one thread takes at a time.
const ENTRIES_TOGETHER: usize = 1 << 10;

pub(super) struct CpuKernels {
    simd: SimdLevel,
    batch: Arc<Batch>,
    shards: Vec<Shard>,
    words: WordWeights,
    topics: usize,
    /// `n_dk`, for the whole batch.
    in_documents: Aligned<f32>,
    /// `e_dk` and `r_dw`, for one shard.
    weights: Aligned<f32>,
    ratios: Vec<f32>,
}

impl CpuKernels {
    pub fn new(topics: usize, simd: SimdLevel) -> Self {
        Self {
            simd,
            batch: Arc::default(),
            shards: Vec::new(),
            words: WordWeights::new(topics, simd),
            topics,
            in_documents: Aligned::zeroed(0),
            weights: Aligned::zeroed(0),
            ratios: Vec::new(),
        }
    }

    /// Returns [`Logs::documents`].
    fn expect(&mut self, shard: usize, rule: &Rule) -> f64 {
        let (batch, depth) = (&*self.batch, self.words.depth);
        let documents = self.shards[shard].documents.clone();
        let settler = Settler {
            words: &self.words,
            alpha: self.words.padded(rule.alpha.iter().copied(), 0.0),
            topics: self.topics,
            rule,
        };
        self.weights.resize(documents.len() * depth * LANES);
        self.ratios
            .resize(batch.counts.span(documents.clone()).len(), 0.0);
        let counts = self.in_documents.vectors_mut()[documents.start * depth..].chunks_mut(depth);
        let rows = counts.zip(self.weights.vectors_mut().chunks_mut(depth));
        let (mut ratios, mut parts, mut filled) = (&mut *self.ratios, Vec::new(), usize::MAX);
        for (document, (counts, weights)) in documents.zip(rows) {
            let entries = batch.counts.row(document);
            if filled >= ENTRIES_TOGETHER {
                parts.push(Vec::new());
                filled = 0;
            }
            filled += entries.len();
            let last = parts.len() - 1;
            parts[last].push(Document {
                entries,
                length: batch.lengths[document] as f32,
                counts,
                weights,
                ratios: ratios.split_off_mut(..entries.len()).unwrap_or_default(),
            });
        }
        let logs = parts.into_par_iter().with_max_len(1).map(|part| {
            let (mut scratch, mut log) = (Scratch::default(), 0.0);
            for document in part.into_iter().filter(|d| !d.entries.is_empty()) {
                log += dispatch!(self.simd.level, s => settler.settle(s, document, &mut scratch));
            }
            log
        });
        logs.collect::<Vec<f64>>().iter().sum()
    }
}

impl Kernels for CpuKernels {
    fn with_topics(&self, topics: usize) -> Result<Box<dyn Kernels>> {
        Ok(Box::new(Self::new(topics, self.simd)))
    }

    fn load(&mut self, batch: Arc<Batch>) -> Result<()> {
        let width = self.words.depth * LANES;
        let limits = Limits {
            documents: (SHARD_CELLS / width).clamp(1024, 8192),
            entries: 1 << 24,
            rows: usize::MAX,
        };
        self.shards = Shard::cut(&batch, limits);
        self.in_documents = Aligned::zeroed(batch.counts.len() * width);
        self.batch = batch;
        Ok(())
    }

    fn weigh_words(&mut self, counts: &TopicCounts, rule: &Rule) -> f64 {
        self.words.set(&self.batch, counts, rule)
    }

    fn step(&mut self, rule: &Rule, mut counts: Option<&mut TopicCounts>) -> Result<Logs> {
        let mut logs = Logs::default();
        for index in 0..self.shards.len() {
            logs.documents += self.expect(index, rule);
            if let Some(counts) = &mut counts {
                let shard = &self.shards[index];
                let sums = ByWord {
                    shard,
                    weights: self.weights.vectors(),
                    ratios: &self.ratios,
                };
                logs.words += self
                    .words
                    .add_sums((&self.batch, shard), &sums, rule, counts);
            }
        }
        Ok(logs)
    }

    fn write_document(&self, document: usize, counts: &mut [f64]) {
        let row = &self.in_documents[document * self.words.depth * LANES..];
        counts
            .iter_mut()
            .zip(row)
            .for_each(|(to, &n)| *to = n.into());
    }
}

struct ByWord<'a> {
    shard: &'a Shard,
    weights: &'a [Vector],
    ratios: &'a [f32],
}

impl ByWord<'_> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(&self, simd: S, first: usize, sums: &mut [Vector]) {
        let depth = sums.len();
        let terms: [_; N] = std::array::from_fn(|i| {
            let posting = self.shard.postings[first + i];
            let weights = &self.weights[posting.document as usize * depth..][..depth];
            (self.ratios[posting.entry as usize], weights)
        });
        for (v, sum) in sums.iter_mut().enumerate() {
            let mut part = f32x16::splat(simd, 0.0);
            for (ratio, weights) in terms {
                part = f32x16::load_array_ref(simd, &weights[v]).mul_add(ratio, part);
            }
            (f32x16::load_array_ref(simd, sum) + part).store_array(sum);
        }
    }
}

impl RowSums for ByWord<'_> {
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, index: usize, sums: &mut [Vector]) {
        let span = self.shard.span(index);
        let fours_end = span.end - span.len() % 4;
        for first in (span.start..fours_end).step_by(4) {
            self.add::<S, 4>(simd, first, sums);
        }
        for first in fours_end..span.end {
            self.add::<S, 1>(simd, first, sums);
        }
    }
}

struct Document<'a> {
    entries: &'a [Entry],
    length: f32,
    counts: &'a mut [Vector],
    weights: &'a mut [Vector],
    ratios: &'a mut [f32],
}

/// A document's words in blocks of sixteen. The last is filled up with words of count 0.
#[derive(Default)]
struct Scratch {
    /// Blocks x depth x 16 words.
    rows: Aligned<f32>,
    tokens: Aligned<f32>,
    /// `z_dw`.
    norms: Aligned<f32>,
    /// `sum_w r_dw t_wk`.
    sums: Aligned<f32>,
}

impl Scratch {
    #[inline(always)]
    fn gather(&mut self, entries: &[Entry], words: &WordWeights) {
        const AHEAD: usize = 4;
        let (depth, slots) = (words.depth, entries.len().next_multiple_of(LANES));
        self.rows.grow(slots * depth * LANES);
        self.tokens.resize(slots);
        self.norms.resize(slots);
        self.sums.resize(depth * LANES);
        let row_at = |slot: usize| words.row(entries[slot.min(entries.len() - 1)].word as usize);
        let rows = self.rows.vectors_mut().as_chunks_mut::<LANES>().0;
        for slot in 0..slots {
            self.tokens[slot] = entries.get(slot).map_or(0.0, |entry| entry.count as f32);
            let block = &mut rows[slot / LANES * depth..][..depth];
            let ahead = row_at(slot + AHEAD);
            for (v, (to, weights)) in block.iter_mut().zip(row_at(slot)).enumerate() {
                prefetch(ahead, v);
                to[slot % LANES] = *weights;
            }
        }
    }

    /// Sets `norms` and `sums` for these `e_dk`.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, weights: &[Vector]) {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let zero = f32x16::splat(simd, 0.0);
        let rows = self.rows.vectors().as_chunks::<LANES>().0;
        let blocks = || rows.chunks_exact(weights.len());
        for (block, norms) in blocks().zip(self.norms.vectors_mut()) {
            let mut quarters = [zero; 4];
            for (quarter, reduced) in quarters.iter_mut().enumerate() {
                let mut products = [zero; 4];
                for (rows, weights) in block.iter().zip(weights) {
                    for (i, product) in products.iter_mut().enumerate() {
                        *product = load(&rows[4 * quarter + i]).mul_add(load(weights), *product);
                    }
                }
                *reduced = sum_fours(products);
            }
            sum_fours(quarters).store_array(norms);
        }
        self.sums.fill(0.0);
        let of_words = self.tokens.vectors().iter().zip(self.norms.vectors());
        for (block, (tokens, norms)) in blocks().zip(of_words) {
            let ratios = (load(tokens) / load(norms)).to_array();
            for (rows, sums) in block.iter().zip(self.sums.vectors_mut()) {
                let mut parts = [load(sums), zero, zero, zero];
                for i in 0..LANES {
                    parts[i % 4] = load(&rows[i]).mul_add(ratios[i], parts[i % 4]);
                }
                ((parts[0] + parts[1]) + (parts[2] + parts[3])).store_array(sums);
            }
        }
    }
}

/// The sum of every four neighbouring lanes, of all four vectors in order.
#[inline(always)]
fn sum_fours<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x16<S> {
    sum_pairs(sum_pairs(a, b), sum_pairs(c, d))
}

struct Settler<'a> {
    words: &'a WordWeights,
    alpha: Aligned<f32>,
    topics: usize,
    rule: &'a Rule<'a>,
}

impl Settler<'_> {
    /// Returns the document's part of [`Logs::documents`].
    #[inline(always)]
    fn settle<S: Simd>(&self, simd: S, document: Document, scratch: &mut Scratch) -> f64 {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let (counts, weights) = (document.counts, document.weights);
        if !self.rule.warm {
            counts.as_flattened_mut()[..self.topics].fill(document.length / self.topics as f32);
        }
        scratch.gather(document.entries, self.words);
        for _ in 0..self.rule.most_passes {
            self.weigh(simd, counts, weights);
            scratch.pass(simd, weights);
            let mut moved = f32x16::splat(simd, 0.0);
            for ((counts, weights), sums) in
                (counts.iter_mut().zip(&*weights)).zip(scratch.sums.vectors())
            {
                let fresh = load(weights) * load(sums);
                moved += (fresh - load(counts)).abs();
                fresh.store_array(counts);
            }
            if moved.reduce_sum() <= self.rule.tolerance as f32 * document.length {
                break;
            }
        }
        let of_words = scratch.tokens.iter().zip(scratch.norms.iter());
        for (ratio, (tokens, norm)) in document.ratios.iter_mut().zip(of_words) {
            *ratio = tokens / norm;
        }
        let log = sum_times_ln(simd, scratch.tokens.vectors(), scratch.norms.vectors());
        match self.rule.documents {
            Weighting::Digamma => log - sum_times_ln(simd, counts, weights),
            Weighting::Power(_) => log,
        }
    }

    /// Sets `e_dk`.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, counts: &[Vector], weights: &mut [Vector]) {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let (mut largest, mut sum) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for ((counts, alpha), weights) in counts.iter().zip(self.alpha.vectors()).zip(&mut *weights)
        {
            let smoothed = (load(counts) + load(alpha)).max(1e-25);
            smoothed.store_array(weights);
            (largest, sum) = (largest.max(smoothed), sum + smoothed);
        }
        match self.rule.documents {
            Weighting::Digamma => {
                let (top_factor, top_exponent) =
                    exp_digamma(f32x16::splat(simd, largest.reduce_max()));
                let scale = 1.0 / top_factor;
                for weights in weights {
                    let (factor, exponent) = exp_digamma(load(weights));
                    let weight = factor * scale * exp((exponent - top_exponent).max(-40.0));
                    weight.max(FLOOR as f32).store_array(weights);
                }
            }
            Weighting::Power(power) => {
                let scale = sum.reduce_sum().recip();
                for weights in weights {
                    let mut weight = load(weights) * scale;
                    if power != 1.0 {
                        weight = exp(ln(weight) * power as f32);
                    }
                    weight.max(FLOOR as f32).store_array(weights);
                }
            }
        }
    }
}
