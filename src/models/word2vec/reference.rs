//! The step in double precision, a window at a time.
//!
//! Skip-gram predicts a window's centre from each other word in it, against the same negatives.
//! CBOW predicts it once, from their mean. As in word2vec and fastText, every row behind a mean
//! gets the whole of that mean's gradient.

use std::collections::HashMap;
use std::ops::Range;

use super::{Epoch, RowUpdater, RowVisitor, Setup, Trainer, cpu};
use crate::Result;

pub(super) struct ReferenceTrainer<'a> {
    setup: &'a Setup<'a>,
    runs: usize,
    pub table: Vec<Vec<f64>>,
}

/// A row, and what to add to it at a rate of 1.
pub(super) type Update = (usize, Vec<f64>);

impl<'a> ReferenceTrainer<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let first_row = |row| {
            let mut values = vec![0.0; setup.dimensions];
            (setup.write_first_row)(row, &mut values);
            values.into_iter().map(f64::from).collect()
        };
        let runs = setup.runs(cpu::DEFAULT_RUNS);
        Self {
            setup,
            runs,
            table: (0..setup.rows.len()).map(first_row).collect(),
        }
    }

    /// Returns the window's loss.
    pub fn window(&self, epoch: &Epoch, centre: usize, updates: &mut Vec<Update>) -> f64 {
        let Setup { settings, rows, .. } = self.setup;
        let window = epoch.window(centre, settings.window);
        let target = epoch.word(centre);
        let negatives = epoch
            .negatives(centre, &self.setup.noise)
            .take(settings.negatives);
        let mut outputs = vec![(rows.output(target), 1.0)];
        outputs.extend(
            negatives
                .filter(|&word| word != target)
                .map(|word| (rows.output(word), -1.0)),
        );
        let contexts = window.filter(|&position| position != centre);
        let contexts: Vec<&[u32]> = contexts
            .map(|position| rows.inputs(epoch.word(position)))
            .collect();

        let mut loss = 0.0;
        for source in contexts.chunks(if settings.is_cbow() {
            contexts.len()
        } else {
            1
        }) {
            let mut input = vec![0.0; self.setup.dimensions];
            for (word, &row) in source
                .iter()
                .flat_map(|word| word.iter().map(move |row| (word, row)))
            {
                add(
                    &mut input,
                    &self.table[row as usize],
                    1.0 / (source.len() * word.len()) as f64,
                );
            }
            let mut ascent = vec![0.0; input.len()];
            for &(row, sign) in &outputs {
                let output = &self.table[row];
                let margin = sign * input.iter().zip(output).map(|(x, y)| x * y).sum::<f64>();
                loss += (-margin).exp().ln_1p();
                let slope = sign / (1.0 + margin.exp());
                add(&mut ascent, output, slope);
                updates.push((row, input.iter().map(|x| slope * x).collect()));
            }
            let input_rows = source.iter().copied().flatten();
            updates.extend(input_rows.map(|&row| (row as usize, ascent.clone())));
        }
        loss
    }
}

fn add(to: &mut [f64], values: &[f64], scale: f64) {
    to.iter_mut()
        .zip(values)
        .for_each(|(to, x)| *to += scale * x);
}

impl Trainer for ReferenceTrainer<'_> {
    fn runs(&self) -> usize {
        self.runs
    }

    fn train(&mut self, epoch: &Epoch, steps: Range<usize>) -> Result<f64> {
        let mut loss = 0.0;
        for step in steps {
            let mut updates = Vec::new();
            for centre in (0..self.runs).flat_map(|run| epoch.centres(step, run)) {
                loss += self.window(epoch, centre, &mut updates);
            }
            let mut hits = HashMap::<usize, f64>::new();
            let most = f64::from(epoch.max_hits(step));
            updates
                .iter()
                .for_each(|(row, _)| *hits.entry(*row).or_default() += 1.0);
            for (row, values) in updates {
                let scale = f64::from(epoch.rate(step)) * (most / hits[&row]).min(1.0);
                add(&mut self.table[row], &values, scale);
            }
        }
        Ok(loss)
    }

    fn visit_rows(&self, rows: &[usize], visit: &mut RowVisitor) -> Result<()> {
        for &row in rows {
            let values = &self.table[row];
            visit(row, &Vec::from_iter(values.iter().map(|&x| x as f32)), &[]);
        }
        Ok(())
    }

    fn update_rows(&mut self, rows: &[usize], update: &mut RowUpdater) -> Result<()> {
        for &row in rows {
            let mut values = Vec::from_iter(self.table[row].iter().map(|&x| x as f32));
            update(row, &mut values);
            self.table[row] = values.into_iter().map(f64::from).collect();
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<f32>> {
        Ok(self.table.iter().flatten().map(|&x| x as f32).collect())
    }
}
