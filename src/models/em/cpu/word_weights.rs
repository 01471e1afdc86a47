//! The words' side of a step on the `cpu` engine: `t_wk` in single precision before it,
//! and the product of `t_wk` and the sums by word after it.

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::compute::special::digamma;
use crate::compute::vector_math::{exp, exp_digamma, ln};
use crate::models::em::{Batch, FLOOR, Rule, SeededCounts, TopicCounts, Weighting};

/// Words that one thread takes at a time.
const WORDS_TOGETHER: usize = 32;

pub(super) struct WordWeights {
    simd: SimdLevel,
    topics: usize,
    /// Vectors in a row. Lanes past the last topic hold zeros.
    pub depth: usize,
    table: Aligned<f32>,
}

/// Works out `sum_d r_dw e_dk` for the row at an index, in a zeroed row.
pub(super) trait RowSums: Sync {
    fn write<S: Simd>(&self, simd: S, index: usize, sums: &mut [Vector]);
}

impl WordWeights {
    pub fn new(topics: usize, simd: SimdLevel) -> Self {
        Self {
            simd,
            topics,
            depth: topics.div_ceil(LANES),
            table: Aligned::zeroed(0),
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Vector] {
        &self.table.vectors()[row * self.depth..][..self.depth]
    }

    /// A value for each topic, as a row with `padding` after the last.
    pub fn padded(&self, values: impl Iterator<Item = f64>, padding: f32) -> Aligned<f32> {
        let mut row = Aligned::zeroed(self.topics);
        row[self.topics..].fill(padding);
        row.iter_mut()
            .zip(values)
            .for_each(|(to, x)| *to = x as f32);
        row
    }

    /// Returns [`Logs::word_scales`](crate::models::em::Logs).
    pub fn set(&mut self, batch: &Batch, counts: &SeededCounts, rule: &Rule) -> f64 {
        let all_betas = counts.counts.smoothing(rule.beta);
        let totals = counts.totals().map(|total| total + all_betas);
        let weigher = Weigher {
            of_topics: match rule.words {
                Weighting::Digamma => self.padded(totals.map(|total| -digamma(total)), -1e30),
                Weighting::Power(_) => self.padded(totals.map(f64::recip), 0.0),
            },
            floors: self.padded(std::iter::repeat_n(FLOOR, self.topics), 0.0),
            ceilings: self.padded(std::iter::repeat_n(2.0, self.topics), 0.0),
            weighting: rule.words,
        };
        let topics = self.topics;
        let depth = self.depth;
        self.table.resize(batch.words.len() * depth * LANES);
        let parts = self
            .table
            .vectors_mut()
            .par_chunks_mut(WORDS_TOGETHER * depth);
        let scales = parts.enumerate().map(|(part, rows)| {
            let mut wide = vec![0.0; topics];
            let mut scales = 0.0;
            dispatch!(self.simd.level, simd => {
                for (row, weights) in (part * WORDS_TOGETHER..).zip(rows.chunks_mut(depth)) {
                    counts.write_row(batch.words[row] as usize, &mut wide);
                    let (smoothed, padding) = weights.as_flattened_mut().split_at_mut(topics);
                    for (smoothed, count) in smoothed.iter_mut().zip(&wide) {
                        *smoothed = (count + rule.beta) as f32;
                    }
                    padding.fill(1.0);
                    scales += batch.word_tokens[row] * weigher.weigh(simd, weights);
                }
            });
            scales
        });
        scales.collect::<Vec<f64>>().iter().sum()
    }

    /// Adds the `n_wk` of these of the batch's rows, which rise, to `counts`, and returns [`Logs::words`](crate::models::em::Logs).
    pub fn add_sums(
        &self,
        (batch, rows): (&Batch, &[u32]),
        row_sums: &impl RowSums,
        rule: &Rule,
        counts: &mut TopicCounts,
    ) -> f64 {
        let (cells, gain) = counts.for_adding();
        let word_at = |index: usize| batch.words[rows[index] as usize] as usize;
        // Each part gets the rows of `cells` up to its last word, so that no two share any.
        let mut rest = cells;
        let mut first_word = 0;
        let mut parts = Vec::new();
        for start in (0..rows.len()).step_by(WORDS_TOGETHER) {
            let indexes = start..rows.len().min(start + WORDS_TOGETHER);
            let end_word = word_at(indexes.end - 1) + 1;
            let cells = rest.split_off_mut(..(end_word - first_word) * self.topics);
            parts.push((indexes, first_word, cells.unwrap_or_default()));
            first_word = end_word;
        }
        let logs = parts.into_par_iter().with_max_len(4);
        let logs = logs.map(|(indexes, first_word, cells)| {
            let mut sums = Aligned::zeroed(self.topics);
            let mut log = 0.0;
            dispatch!(self.simd.level, simd => {
                for index in indexes {
                    sums.fill(0.0);
                    row_sums.write(simd, index, sums.vectors_mut());
                    let weights = self.row(rows[index] as usize);
                    for (sum, weight) in sums.iter_mut().zip(weights.as_flattened()) {
                        *sum *= weight;
                    }
                    if rule.words == Weighting::Digamma {
                        log += sum_times_ln(simd, sums.vectors(), weights);
                    }
                    let cells = &mut cells[(word_at(index) - first_word) * self.topics..];
                    for (cell, &sum) in cells.iter_mut().zip(&sums[..self.topics]) {
                        *cell += gain * f64::from(sum);
                    }
                }
            });
            log
        });
        logs.collect::<Vec<f64>>().iter().sum()
    }
}

/// The sum of `count ln weight`. A weight may be zero where its count is.
#[inline(always)]
pub(super) fn sum_times_ln<S: Simd>(simd: S, counts: &[Vector], weights: &[Vector]) -> f64 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (count, weight) in counts.iter().zip(weights) {
        let log = ln(f32x16::load_array_ref(simd, weight).max(f32::MIN_POSITIVE));
        sum = f32x16::load_array_ref(simd, count).mul_add(log, sum);
    }
    f64::from(sum.reduce_sum())
}

struct Weigher {
    weighting: Weighting,
    /// Each topic's `-digamma(total)`, or `1 / total`.
    of_topics: Aligned<f32>,
    floors: Aligned<f32>,
    ceilings: Aligned<f32>,
}

impl Weigher {
    /// Turns a word's smoothed counts into weights, and returns the logarithm of their scale.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, row: &mut [Vector]) -> f64 {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let of_topics = self.of_topics.vectors();
        let mut shift = 0.0;
        if self.weighting == Weighting::Digamma {
            let mut highest = f32x16::splat(simd, f32::MIN);
            for (counts, of_topics) in row.iter().zip(of_topics) {
                highest = highest.max(exp_digamma(load(counts)).1 + load(of_topics));
            }
            shift = highest.reduce_max();
        }
        let mut largest = f32x16::splat(simd, 0.0);
        for (values, of_topics) in row.iter_mut().zip(of_topics) {
            let weights = match self.weighting {
                Weighting::Digamma => {
                    let (factor, exponent) = exp_digamma(load(values));
                    factor * exp((exponent + load(of_topics) - shift).max(-60.0))
                }
                Weighting::Power(_) => load(values) * load(of_topics),
            };
            weights.store_array(values);
            largest = largest.max(weights);
        }
        let largest = largest.reduce_max();
        let power = match self.weighting {
            Weighting::Digamma => 1.0,
            Weighting::Power(power) => power,
        };
        let limits = self.floors.vectors().iter().zip(self.ceilings.vectors());
        for (values, (floors, ceilings)) in row.iter_mut().zip(limits) {
            let mut weights = load(values) * largest.recip();
            if power != 1.0 {
                weights = exp(ln(weights.max(f32::MIN_POSITIVE)) * power as f32);
            }
            weights
                .max(load(floors))
                .min(load(ceilings))
                .store_array(values);
        }
        f64::from(shift) + power * libm::log(f64::from(largest))
    }
}
