//! The gradients of one run of windows, from a frozen table.
//!
//! Each position's vector is put together once, and has one gradient for all the windows that reach
//! it. Outputs are taken six at a time, so that they stay in registers while the inputs go by.

use fearless_simd::{f32x16, prelude::*};

use super::plan::{GROUP, Group, Plan, Scores};
use crate::compute::simd::{Aligned, LANES, Vector, prefetch, sum_pairs};
use crate::compute::vector_math::{exp, ln};
use crate::models::word2vec::{Epoch, Setup};

/// Adds `scale` times the vector in `slot` to `row`.
#[derive(Clone, Copy)]
pub(super) struct Update {
    pub row: u32,
    pub slot: u16,
    /// The gradients that it is the sum of.
    pub hits: u16,
    pub scale: f32,
}

#[derive(Default)]
pub(super) struct Gradients {
    pub vectors: Aligned<f32>,
    /// For each part of the rows. The number of parts is a power of two, and a row's low bits name its own.
    pub updates: Vec<Vec<Update>>,
    /// Since it was last taken.
    pub loss: f64,
}

pub(super) struct Scratch<'a> {
    setup: &'a Setup<'a>,
    depth: usize,
    parts: usize,
    plan: Plan,
    /// A vector for each position, and for CBOW then one for each window, and a spare.
    inputs: Aligned<f32>,
    /// For each group and each of its sources: dot products, which then become slopes.
    scores: Aligned<f32>,
    signs: Aligned<f32>,
}

impl<'a> Scratch<'a> {
    pub fn new(setup: &'a Setup<'a>, depth: usize, parts: usize) -> Self {
        Self {
            setup,
            depth,
            parts,
            plan: Plan::default(),
            inputs: Aligned::default(),
            scores: Aligned::default(),
            signs: Aligned::default(),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        table: &[Vector],
        epoch: &Epoch,
        (step, run): (usize, usize),
        out: &mut Gradients,
    ) {
        out.updates.resize(self.parts, Vec::new());
        out.updates.iter_mut().for_each(Vec::clear);
        let centres = epoch.centres(step, run);
        if centres.is_empty() {
            return;
        }
        self.plan.draw(self.setup, epoch, centres);
        self.compose(simd, table, epoch);
        self.score(simd, table);
        out.loss += f64::from(self.slopes(simd, epoch.rate(step)));
        match self.setup.settings.is_cbow() {
            true => self.cbow_gradients(simd, table, out),
            false => self.skip_gram_gradients(simd, table, out),
        }
        for (slot, position) in self.plan.span.clone().enumerate() {
            for &row in self.setup.rows.inputs(epoch.word(position)) {
                self.note(out, row as usize, slot, self.plan.reached[slot], 1.0);
            }
        }
    }

    /// Sets `inputs`.
    #[inline(always)]
    fn compose<S: Simd>(&mut self, simd: S, table: &[Vector], epoch: &Epoch) {
        let (depth, rows) = (self.depth, self.setup.rows);
        self.inputs
            .grow((self.plan.span.len() + self.plan.windows.len() + 1) * depth * LANES);
        let (of_positions, of_windows) = self
            .inputs
            .vectors_mut()
            .split_at_mut(self.plan.span.len() * depth);
        let ahead = if rows.buckets.is_empty() { 6 } else { 1 };
        for (position, input) in self
            .plan
            .span
            .clone()
            .zip(of_positions.chunks_exact_mut(depth))
        {
            for &row in rows.inputs(epoch.word((position + ahead).min(self.plan.span.end - 1))) {
                (0..depth).for_each(|v| prefetch(table, row as usize * depth + v));
            }
            let own = rows.inputs(epoch.word(position)).iter();
            write_mean(
                simd,
                input,
                own.map(|&row| &table[row as usize * depth..][..depth]),
            );
        }
        if self.setup.settings.is_cbow() {
            for (window, mean) in self
                .plan
                .windows
                .iter()
                .zip(of_windows.chunks_exact_mut(depth))
            {
                let contexts = self.plan.contexts[window.clone()].iter();
                write_mean(
                    simd,
                    mean,
                    contexts.map(|slot| &of_positions[slot * depth..][..depth]),
                );
            }
        }
    }

    /// Sets `scores` to dot products, and `signs` beside them.
    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, table: &[Vector]) {
        const AHEAD: usize = 2;
        let (depth, zero) = (self.depth, f32x16::splat(simd, 0.0));
        let len = self
            .plan
            .groups
            .iter()
            .map(|group| group.sources.len())
            .sum::<usize>()
            * LANES
            / 2;
        self.scores.resize(len);
        self.signs.resize(len);
        self.signs[len..].fill(0.0);
        let scores = self.scores.as_chunks_mut().0.iter_mut();
        let mut cells = scores.zip(self.signs.as_chunks_mut().0);
        for (index, group) in self.plan.groups.iter().enumerate() {
            for row in self
                .plan
                .groups
                .get(index + AHEAD)
                .map_or(group.rows, |later| later.rows)
            {
                (0..depth).for_each(|v| prefetch(table, row * depth + v));
            }
            let outputs = output_rows(table, group, depth);
            for (&source, (scores, signs)) in self.plan.sources[group.sources.clone()]
                .iter()
                .zip(&mut cells)
            {
                let (input, mut sums) = (
                    &self.inputs.vectors()[source * depth..][..depth],
                    [zero; GROUP],
                );
                for v in 0..depth {
                    let x = f32x16::load_array_ref(simd, &input[v]);
                    for (sum, output) in sums.iter_mut().zip(outputs) {
                        *sum = f32x16::load_array_ref(simd, &output[v]).mul_add(x, *sum);
                    }
                }
                let [a, b, c, d, e, f] = sums;
                let halves = sum_pairs(
                    sum_pairs(sum_pairs(a, b), sum_pairs(c, d)),
                    sum_pairs(sum_pairs(e, f), zero),
                );
                let scores: &mut Scores = scores;
                scores.copy_from_slice(&sum_pairs(halves, zero).as_array()[..LANES / 2]);
                *signs = group.signs;
            }
        }
    }

    /// Turns `scores` into minus the loss's slopes, times the rate, and returns the loss.
    #[inline(always)]
    fn slopes<S: Simd>(&mut self, simd: S, rate: f32) -> f32 {
        let mut loss = f32x16::splat(simd, 0.0);
        for (scores, signs) in self
            .scores
            .vectors_mut()
            .iter_mut()
            .zip(self.signs.vectors())
        {
            let signs = f32x16::load_array_ref(simd, signs);
            let margin = signs * f32x16::load_array_ref(simd, scores);
            let held = margin.min(30.0);
            let odds = exp(held) + 1.0;
            loss = (ln(odds) - held).mul_add(signs.abs(), loss);
            (signs * rate / odds).store_array(scores);
        }
        loss.reduce_sum()
    }

    /// The slots are the positions' gradients, then each group's outputs'.
    #[inline(always)]
    fn skip_gram_gradients<S: Simd>(&self, simd: S, table: &[Vector], out: &mut Gradients) {
        let (depth, positions) = (self.depth, self.plan.span.len());
        out.vectors
            .grow((positions + GROUP * self.plan.groups.len()) * depth * LANES);
        let (of_inputs, of_outputs) = out.vectors.vectors_mut().split_at_mut(positions * depth);
        of_inputs.fill([0.0; LANES]);
        let (inputs, mut slopes) = (
            &self.inputs.vectors()[..positions * depth],
            self.scores.as_chunks::<{ LANES / 2 }>().0,
        );
        for (group, of_outputs) in self
            .plan
            .groups
            .iter()
            .zip(of_outputs.chunks_exact_mut(GROUP * depth))
        {
            let (outputs, sources) = (
                output_rows(table, group, depth),
                &self.plan.sources[group.sources.clone()],
            );
            let own_slopes = slopes.split_off(..sources.len()).unwrap_or_default();
            for v in 0..depth {
                let (mut values, mut sums) = (
                    [f32x16::splat(simd, 0.0); GROUP],
                    [f32x16::splat(simd, 0.0); GROUP],
                );
                for j in 0..GROUP {
                    values[j] = f32x16::load_array_ref(simd, &outputs[j][v]);
                }
                for (&source, slopes) in sources.iter().zip(own_slopes) {
                    let at = source * depth + v;
                    let x = f32x16::load_array_ref(simd, &inputs[at]);
                    let mut gradient = f32x16::load_array_ref(simd, &of_inputs[at]);
                    for j in 0..GROUP {
                        gradient = values[j].mul_add(slopes[j], gradient);
                        sums[j] = x.mul_add(slopes[j], sums[j]);
                    }
                    gradient.store_array(&mut of_inputs[at]);
                }
                for j in 0..GROUP {
                    sums[j].store_array(&mut of_outputs[j * depth + v]);
                }
            }
        }
        for (index, group) in self.plan.groups.iter().enumerate() {
            for j in (0..GROUP).filter(|&j| group.signs[j] != 0.0) {
                self.note(
                    out,
                    group.rows[j],
                    positions + GROUP * index + j,
                    group.sources.len(),
                    1.0,
                );
            }
        }
    }

    /// The slots are the positions' gradients, then the windows' means: an output's gradient is a
    /// multiple of one.
    #[inline(always)]
    fn cbow_gradients<S: Simd>(&mut self, simd: S, table: &[Vector], out: &mut Gradients) {
        let (depth, positions) = (self.depth, self.plan.span.len());
        let len = (positions + self.plan.windows.len()) * depth;
        // The positions' vectors have served, so their gradients are summed there, in the nearest cache.
        let (of_inputs, rest) = self.inputs.vectors_mut().split_at_mut(positions * depth);
        let gradient = &mut rest[self.plan.windows.len() * depth..][..depth];
        of_inputs.fill([0.0; LANES]);
        for (group, slopes) in self
            .plan
            .groups
            .iter()
            .zip(self.scores.as_chunks::<{ LANES / 2 }>().0)
        {
            let (outputs, slopes) = (output_rows(table, group, depth), *slopes);
            for v in 0..depth {
                let mut sum = f32x16::splat(simd, 0.0);
                for j in 0..GROUP {
                    sum = f32x16::load_array_ref(simd, &outputs[j][v]).mul_add(slopes[j], sum);
                }
                sum.store_array(&mut gradient[v]);
            }
            for slot in &self.plan.contexts[self.plan.windows[group.window].clone()] {
                for (sum, part) in of_inputs[slot * depth..].iter_mut().zip(&*gradient) {
                    (f32x16::load_array_ref(simd, sum) + f32x16::load_array_ref(simd, part))
                        .store_array(sum);
                }
            }
        }
        out.vectors.grow(len * LANES);
        out.vectors.vectors_mut()[..len].copy_from_slice(&self.inputs.vectors()[..len]);
        for (group, slopes) in self
            .plan
            .groups
            .iter()
            .zip(self.scores.as_chunks::<{ LANES / 2 }>().0)
        {
            for j in (0..GROUP).filter(|&j| group.signs[j] != 0.0) {
                self.note(out, group.rows[j], positions + group.window, 1, slopes[j]);
            }
        }
    }

    #[inline(always)]
    fn note(&self, out: &mut Gradients, row: usize, slot: usize, hits: usize, scale: f32) {
        out.updates[row & (self.parts - 1)].push(Update {
            row: row as u32,
            slot: slot as u16,
            hits: hits as u16,
            scale,
        });
    }
}

#[inline(always)]
fn output_rows<'a>(table: &'a [Vector], group: &Group, depth: usize) -> [&'a [Vector]; GROUP] {
    let mut rows = [&table[..depth]; GROUP];
    for (to, row) in rows.iter_mut().zip(group.rows) {
        *to = &table[row * depth..][..depth];
    }
    rows
}

#[inline(always)]
fn write_mean<'a, S: Simd>(
    simd: S,
    mean: &mut [Vector],
    rows: impl ExactSizeIterator<Item = &'a [Vector]>,
) {
    let scale = (rows.len() as f32).recip();
    for (index, row) in rows.enumerate() {
        for (sum, values) in mean.iter_mut().zip(row) {
            let before = if index == 0 {
                f32x16::splat(simd, 0.0)
            } else {
                f32x16::load_array_ref(simd, sum)
            };
            f32x16::load_array_ref(simd, values)
                .mul_add(scale, before)
                .store_array(sum);
        }
    }
}
