//! The kernels with a document, or a word, to a thread, and topics across the lanes.

mod document;
mod position;
mod random_walk;
mod word_weights;

use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::{f32x16, prelude::*};
use ndarray::Array2;
use rayon::prelude::*;

use super::documents::{DocumentCounts, SavedDocuments, widen};
use super::host::Kernels;
use super::shard::{Limits, Posting, Shard};
use super::{Batch, Logs, Rule, SeededCounts, TopicCounts};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::cache::prefetch;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::progress::{stop_if_cancelled, tracked};
use crate::store::Spill;
use document::{Document, Scratch, Settler};
use position::Mover;
use word_weights::{RowSums, WordWeights};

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
    in_documents: Spill<f32>,
    /// `eta`, if the batch has positions.
    positions: Spill<f32>,
    /// `e_dk` and `r_dw`, for one shard.
    weights: Aligned<f32>,
    ratios: Vec<f32>,
    /// Those that no thread is using. A fresh one would be allocated and cleared for every few documents.
    idle_scratch: Mutex<Vec<Scratch>>,
}

impl CpuKernels {
    pub fn new(topics: usize, simd: SimdLevel) -> Self {
        Self {
            simd,
            batch: Arc::default(),
            shards: Vec::new(),
            words: WordWeights::new(topics, simd),
            topics,
            in_documents: Spill::default(),
            positions: Spill::default(),
            weights: Aligned::zeroed(0),
            ratios: Vec::new(),
            idle_scratch: Mutex::default(),
        }
    }

    /// Returns [`Logs::documents`].
    fn expect(&mut self, shard: usize, rule: &Rule) -> f64 {
        let batch = &*self.batch;
        let depth = self.words.depth;
        let documents = self.shards[shard].documents.clone();
        let settler = Settler {
            words: &self.words,
            alpha: self
                .words
                .padded(rule.prior.pseudo_counts().iter().copied(), 0.0),
            mover: rule
                .prior
                .normal()
                .map(|prior| Mover::new(prior, &self.words)),
            topics: self.topics,
            rule,
        };
        self.weights.resize(documents.len() * depth * LANES);
        self.ratios
            .resize(batch.counts.span(documents.clone()).len(), 0.0);
        let counts =
            self.in_documents.as_chunks_mut().0[documents.start * depth..].chunks_mut(depth);
        let rows = counts.zip(self.weights.vectors_mut().chunks_mut(depth));
        let mut positions = self
            .positions
            .as_chunks_mut()
            .0
            .chunks_mut(depth)
            .skip(documents.start);
        let mut ratios = &mut *self.ratios;
        let mut parts = Vec::new();
        let mut filled = usize::MAX;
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
                covariates: batch.covariates.row(document),
                counts,
                position: positions.next().unwrap_or_default(),
                weights,
                ratios: ratios.split_off_mut(..entries.len()).unwrap_or_default(),
            });
        }
        let idle_scratch = || {
            self.idle_scratch
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let parts = parts.into_par_iter().with_max_len(1).panic_fuse();
        let logs = parts.map(|part| {
            stop_if_cancelled();
            let mut scratch = idle_scratch().pop().unwrap_or_default();
            let mut log = 0.0;
            for document in part.into_iter().filter(|d| !d.entries.is_empty()) {
                log += dispatch!(self.simd.level, s => settler.settle(s, document, &mut scratch));
            }
            idle_scratch().push(scratch);
            log
        });
        logs.collect::<Vec<f64>>().iter().sum()
    }
}

impl Kernels for CpuKernels {
    fn with_topics(&self, topics: usize) -> Box<dyn Kernels> {
        Box::new(Self::new(topics, self.simd))
    }

    fn smooth_words(&self, cells: &mut [f64], shares: &Array2<f64>, variances: &[f64]) {
        random_walk::smooth_words(self.simd, cells, shares, variances);
    }

    fn load(&mut self, batch: Arc<Batch>) -> Result<()> {
        let width = self.words.depth * LANES;
        let limits = Limits {
            documents: (SHARD_CELLS / width).clamp(1024, 8192),
            entries: 1 << 24,
            rows: usize::MAX,
        };
        self.shards = Shard::cut(&batch, limits)?;
        self.in_documents = Spill::zeroed(batch.counts.len() * width)?;
        self.positions =
            Spill::zeroed(usize::from(batch.has_positions()) * self.in_documents.len())?;
        self.batch = batch;
        Ok(())
    }

    fn restore(&mut self, saved: SavedDocuments) {
        for (table, values) in [
            (&mut self.in_documents, saved.counts),
            (&mut self.positions, saved.positions),
        ] {
            let rows = table.chunks_mut(self.words.depth * LANES);
            for (padded, row) in rows.zip(values.chunks(self.topics)) {
                padded[..row.len()].copy_from_slice(row);
            }
        }
    }

    fn write_word_weights(&self, row: usize, weights: &mut [f64]) {
        widen(self.words.row(row).as_flattened(), weights);
    }

    fn weigh_words(&mut self, counts: &SeededCounts, rule: &Rule) -> f64 {
        self.words.set(&self.batch, counts, rule)
    }

    fn step(&mut self, rule: &Rule, mut counts: Option<&mut TopicCounts>) -> Logs {
        let mut logs = Logs::default();
        for index in tracked("fitting documents", 0..self.shards.len()) {
            logs.documents += self.expect(index, rule);
            if let Some(counts) = &mut counts {
                let shard = &self.shards[index];
                let sums = ByWord {
                    shard,
                    postings: &shard.postings,
                    weights: self.weights.vectors(),
                    ratios: &self.ratios,
                };
                logs.words += self
                    .words
                    .add_sums((&self.batch, &shard.rows), &sums, rule, counts);
            }
        }
        logs
    }
}

impl DocumentCounts for CpuKernels {
    fn write_document(&self, document: usize, counts: &mut [f64]) {
        widen(
            &self.in_documents[document * self.words.depth * LANES..],
            counts,
        );
    }

    fn write_position(&self, document: usize, position: &mut [f64]) {
        widen(
            &self.positions[document * self.words.depth * LANES..],
            position,
        );
    }
}

struct ByWord<'a> {
    shard: &'a Shard,
    postings: &'a [Posting],
    weights: &'a [Vector],
    ratios: &'a [f32],
}

impl ByWord<'_> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(&self, simd: S, first: usize, sums: &mut [Vector]) {
        const AHEAD: usize = 12;
        let depth = sums.len();
        for later in self.postings.iter().skip(first + AHEAD).take(N) {
            prefetch(self.ratios, later.entry as usize);
            (0..depth).for_each(|v| prefetch(self.weights, later.document as usize * depth + v));
        }
        let terms: [_; N] = std::array::from_fn(|i| {
            let posting = self.postings[first + i];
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
