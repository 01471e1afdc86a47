//! The gradients of one run of windows, from a frozen table.
//!
//! Each position's vector is put together once, and has one gradient for all the windows that reach
//! it. Outputs are taken six at a time, so that they stay in registers while the inputs go by.

use fearless_simd::{f32x16, prelude::*};

use super::plan::{GROUP, Group, Plan, Scores};
use super::sums::{totals, write_sum};
use super::upcoming::Upcoming;
use crate::compute::cache::{prefetch, prefetch_to_write};
use crate::compute::simd::{Aligned, LANES, Vector};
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

pub(super) const UPDATES_IN_LINE: usize = size_of::<Vector>() / size_of::<Update>();

/// It has cache lines of its own, since the next run's may be another thread's.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Gradients {
    /// The positions' gradients. For skip-gram each group's outputs' follow, and for CBOW the windows'
    /// means, since an output's gradient is a multiple of one.
    pub vectors: Aligned<f32>,
    /// For each part of the rows. The number of parts is a power of two, and a row's low bits name its own.
    pub updates: Vec<Vec<Update>>,
    /// Since it was last taken.
    pub loss: f64,
}

/// The frozen table. Where `depth` is a constant, the compiler unrolls every loop over a row.
#[derive(Clone, Copy)]
pub(super) struct Frozen<'a, S> {
    pub simd: S,
    pub vectors: &'a [Vector],
    pub depth: usize,
}

impl<'a, S> Frozen<'a, S> {
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        (0..self.depth).for_each(|v| prefetch(self.vectors, row as usize * self.depth + v));
    }

    #[inline(always)]
    fn outputs(&self, group: &Group) -> [&'a [Vector]; GROUP] {
        let mut rows = [&self.vectors[..self.depth]; GROUP];
        for (j, row) in rows.iter_mut().enumerate() {
            *row = &self.vectors[group.rows[j] as usize * self.depth..][..self.depth];
        }
        rows
    }
}

pub(super) struct Scratch<'a> {
    setup: &'a Setup<'a>,
    parts: usize,
    plan: Plan,
    upcoming: Upcoming,
    /// A vector for each position. CBOW later keeps its windows' gradients there.
    inputs: Aligned<f32>,
    /// For each group and each of its inputs: dot products, which then become slopes.
    scores: Vec<Scores>,
    signs: Vec<Scores>,
}

impl<'a> Scratch<'a> {
    pub fn new(setup: &'a Setup<'a>, parts: usize) -> Self {
        Self {
            setup,
            parts,
            plan: Plan::default(),
            upcoming: Upcoming::default(),
            inputs: Aligned::default(),
            scores: Vec::new(),
            signs: Vec::new(),
        }
    }

    /// `goes_on` says that the next call is likely to be for the next run.
    #[inline(always)]
    pub fn plan(&mut self, epoch: &Epoch, (step, run): (usize, usize), goes_on: bool) {
        if self.upcoming.of != Some((step, run)) {
            self.upcoming.draw(self.setup, epoch, (step, run));
        }
        std::mem::swap(&mut self.plan, &mut self.upcoming.plan);
        self.upcoming.of = None;
        if goes_on {
            self.upcoming.draw(self.setup, epoch, (step, run + 1));
        }
    }

    /// Works out the planned run.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        table: Frozen<S>,
        epoch: &Epoch,
        rate: f32,
        out: &mut Gradients,
    ) {
        let (positions, is_cbow) = (self.plan.span.len(), self.setup.settings.is_cbow());
        let others = if is_cbow {
            self.plan.windows.len()
        } else {
            GROUP * self.plan.groups.len()
        };
        out.vectors.grow((positions + others) * table.depth * LANES);
        let (of_positions, others) = out
            .vectors
            .vectors_mut()
            .split_at_mut(positions * table.depth);
        self.upcoming.rows.catch_up(table);
        for updates in &out.updates {
            prefetch_to_write(updates);
            updates
                .iter()
                .step_by(UPDATES_IN_LINE)
                .for_each(|update| prefetch_to_write(update));
        }
        self.compose(table, epoch);
        self.scores.clear();
        self.signs.clear();
        if is_cbow {
            self.score_means(table, others);
            out.loss += f64::from(self.slopes(table.simd, rate));
            self.cbow_gradients(table, of_positions);
        } else {
            self.score_contexts(table, of_positions);
            out.loss += f64::from(self.slopes(table.simd, rate));
            self.skip_gram_gradients(table, of_positions, others);
        }
        out.updates.resize(self.parts, Vec::new());
        self.list_updates(epoch, &mut out.updates);
    }

    /// Sets `inputs`.
    #[inline(always)]
    fn compose<S: Simd>(&mut self, table: Frozen<S>, epoch: &Epoch) {
        let (span, rows) = (self.plan.span.clone(), self.setup.rows);
        self.inputs.grow(span.len() * table.depth * LANES);
        for (place, position) in span.clone().enumerate() {
            self.upcoming.rows.fetch(1, table);
            let input = &mut self.inputs.vectors_mut()[place * table.depth..][..table.depth];
            if rows.buckets.is_empty() {
                write_sum(
                    table.simd,
                    input,
                    1.0,
                    table.vectors,
                    std::iter::once(epoch.word(position)),
                );
                continue;
            }
            let next = rows.inputs(epoch.word((position + 1).min(span.end - 1)));
            next.iter().for_each(|&row| table.prefetch(row));
            let own = rows.inputs(epoch.word(position));
            write_sum(
                table.simd,
                input,
                (own.len() as f32).recip(),
                table.vectors,
                own.iter().map(|&row| row as usize),
            );
        }
    }

    #[inline(always)]
    fn score_means<S: Simd>(&mut self, table: Frozen<S>, means: &mut [Vector]) {
        let (depth, mut averaged) = (table.depth, None);
        for group in &self.plan.groups {
            self.upcoming.rows.fetch(3, table);
            let mean = &mut means[group.window * depth..][..depth];
            if averaged.replace(group.window) != Some(group.window) {
                claim(mean, 2 * depth);
                let contexts = self.plan.windows[group.window].contexts();
                write_sum(
                    table.simd,
                    mean,
                    (contexts.len() as f32).recip(),
                    self.inputs.vectors(),
                    contexts,
                );
            }
            self.scores
                .push(products(table.simd, mean, table.outputs(group)));
            self.signs.push(group.signs);
        }
    }

    #[inline(always)]
    fn score_contexts<S: Simd>(&mut self, table: Frozen<S>, of_positions: &[Vector]) {
        let (depth, mut unclaimed) = (table.depth, of_positions.chunks_exact(table.depth));
        for group in &self.plan.groups {
            self.upcoming.rows.fetch(2, table);
            unclaimed.by_ref().take(2).for_each(|row| claim(row, 0));
            let outputs = table.outputs(group);
            for place in self.plan.windows[group.window].contexts() {
                self.scores.push(products(
                    table.simd,
                    &self.inputs.vectors()[place * depth..][..depth],
                    outputs,
                ));
                self.signs.push(group.signs);
            }
        }
    }

    /// Turns `scores` into minus the loss's slopes, times the rate, and returns the loss.
    #[inline(always)]
    fn slopes<S: Simd>(&mut self, simd: S, rate: f32) -> f32 {
        self.scores.push([0.0; _]);
        self.signs.push([0.0; _]);
        let mut loss = f32x16::splat(simd, 0.0);
        let scores = self.scores.as_flattened_mut().as_chunks_mut().0;
        for (scores, signs) in scores
            .iter_mut()
            .zip(self.signs.as_flattened().as_chunks().0)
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

    #[inline(always)]
    fn skip_gram_gradients<S: Simd>(
        &mut self,
        table: Frozen<S>,
        of_positions: &mut [Vector],
        of_outputs: &mut [Vector],
    ) {
        // A register at a time, since twelve must stay in registers.
        let (simd, width, lanes) = (table.simd, table.depth * LANES, S::f32s::LEN);
        let (of_positions, mut slopes) = (of_positions.as_flattened_mut(), &self.scores[..]);
        let inputs = &self.inputs[..of_positions.len()];
        of_positions.fill(0.0);
        for (index, group) in self.plan.groups.iter().enumerate() {
            let (outputs, contexts) = (
                table.outputs(group),
                self.plan.windows[group.window].contexts(),
            );
            let own_slopes = slopes.split_off(..contexts.len()).unwrap_or_default();
            let of_outputs =
                &mut of_outputs.as_flattened_mut()[index * GROUP * width..][..GROUP * width];
            for first in (0..width).step_by(lanes) {
                if first % (2 * LANES) == 0 {
                    self.upcoming.rows.fetch(1, table);
                }
                let (mut values, mut sums) = (
                    [S::f32s::splat(simd, 0.0); GROUP],
                    [S::f32s::splat(simd, 0.0); GROUP],
                );
                for j in 0..GROUP {
                    if first % LANES == 0 {
                        prefetch_to_write(
                            of_outputs
                                .as_ptr()
                                .wrapping_add((GROUP + j) * width + first),
                        );
                    }
                    values[j] =
                        S::f32s::from_slice(simd, &outputs[j].as_flattened()[first..][..lanes]);
                }
                for (place, slopes) in contexts.clone().zip(own_slopes) {
                    let at = place * width + first..place * width + first + lanes;
                    let x = S::f32s::from_slice(simd, &inputs[at.clone()]);
                    let mut gradient = S::f32s::from_slice(simd, &of_positions[at.clone()]);
                    for j in 0..GROUP {
                        gradient = values[j].mul_add(slopes[j], gradient);
                        sums[j] = x.mul_add(slopes[j], sums[j]);
                    }
                    gradient.store_slice(&mut of_positions[at]);
                }
                for j in 0..GROUP {
                    sums[j].store_slice(&mut of_outputs[j * width + first..][..lanes]);
                }
            }
        }
    }

    #[inline(always)]
    fn cbow_gradients<S: Simd>(&mut self, table: Frozen<S>, of_positions: &mut [Vector]) {
        let (simd, depth, mut begun) = (table.simd, table.depth, None);
        let (of_windows, mut unclaimed) =
            (self.inputs.vectors_mut(), of_positions.chunks_exact(depth));
        for (group, &slopes) in self.plan.groups.iter().zip(&self.scores) {
            self.upcoming.rows.fetch(2, table);
            unclaimed.by_ref().take(2).for_each(|row| claim(row, 0));
            let (outputs, gradient) = (
                table.outputs(group),
                &mut of_windows[group.window * depth..][..depth],
            );
            let goes_on = begun.replace(group.window) == Some(group.window);
            for v in 0..depth {
                let mut sum = match goes_on {
                    true => f32x16::load_array_ref(simd, &gradient[v]),
                    false => f32x16::splat(simd, 0.0),
                };
                for j in 0..GROUP {
                    sum = f32x16::load_array_ref(simd, &outputs[j][v]).mul_add(slopes[j], sum);
                }
                sum.store_array(&mut gradient[v]);
            }
        }
        for place in 0..self.plan.span.len() {
            self.upcoming.rows.fetch(1, table);
            let sum = &mut of_positions[place * depth..][..depth];
            write_sum(
                simd,
                sum,
                1.0,
                of_windows,
                set_bits(self.plan.reached[place]),
            );
        }
    }

    #[inline(always)]
    fn list_updates(&self, epoch: &Epoch, by_part: &mut [Vec<Update>]) {
        by_part.iter_mut().for_each(Vec::clear);
        let (positions, last_part) = (self.plan.span.len(), by_part.len() - 1);
        let mut note = |row: u32, slot: usize, hits: usize, scale: f32| {
            by_part[row as usize & last_part].push(Update {
                row,
                slot: slot as u16,
                hits: hits as u16,
                scale,
            });
        };
        for (index, group) in self.plan.groups.iter().enumerate() {
            let contexts = self.plan.windows[group.window].contexts().len();
            for j in (0..GROUP).filter(|&j| group.signs[j] != 0.0) {
                match self.setup.settings.is_cbow() {
                    true => note(
                        group.rows[j],
                        positions + group.window,
                        1,
                        self.scores[index][j],
                    ),
                    false => note(group.rows[j], positions + GROUP * index + j, contexts, 1.0),
                }
            }
        }
        for (place, position) in self.plan.span.clone().enumerate() {
            for &row in self.setup.rows.inputs(epoch.word(position)) {
                note(
                    row,
                    place,
                    self.plan.reached[place].count_ones() as usize,
                    1.0,
                );
            }
        }
    }
}

/// Takes back as many gradients as `row` has, `ahead` vectors on, from the cores that read them in the last step.
#[inline(always)]
fn claim(row: &[Vector], ahead: usize) {
    (0..row.len()).for_each(|v| prefetch_to_write(row.as_ptr().wrapping_add(ahead + v)));
}

#[inline(always)]
fn products<S: Simd>(simd: S, input: &[Vector], outputs: [&[Vector]; GROUP]) -> Scores {
    let mut sums = [f32x16::splat(simd, 0.0); GROUP];
    for (v, values) in input.iter().enumerate() {
        let x = f32x16::load_array_ref(simd, values);
        for j in 0..GROUP {
            sums[j] = f32x16::load_array_ref(simd, &outputs[j][v]).mul_add(x, sums[j]);
        }
    }
    totals(simd, sums)
}

#[inline(always)]
fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
