//! Each metric as it is defined, in double precision.

use std::ops::Range;

use super::comparison::Comparer;
use super::rows::{fault_in, to_distribution, to_unit_length};
use super::{Comparison, Match, Metric, Rows};
use crate::compute::Accumulator;
use crate::linalg::{sum_of_squares, widened};
use crate::{Error, Result};

/// The Jensen-Shannon divergence of any number of weighted distributions.
///
/// It is `H(sum of w p) - sum of w H(p)` with natural logarithms: the divergence, not its root.
/// Each distribution is scaled to sum to 1, and so are the weights.
pub fn generalized_jensen_shannon(
    distributions: &[impl AsRef<[f64]>],
    weights: &[f64],
) -> Result<f64> {
    let width = distributions
        .first()
        .map_or(0, |first| first.as_ref().len());
    if weights.len() != distributions.len()
        || distributions.iter().any(|p| p.as_ref().len() != width)
    {
        let problem = "give distributions of one length, and a weight for each";
        return Err(Error::setting(problem));
    }
    let checked = |name: String, values: &[f64]| {
        if let Some((at, problem)) = fault_in(values, Metric::JensenShannon) {
            let part = at.map_or("it".to_owned(), |at| format!("value {}", at + 1));
            return Err(Error::input(name, format!("{part} {problem}")));
        }
        let mut values = values.to_vec();
        to_distribution(&mut values);
        Ok(values)
    };
    let weights = checked("the weights".to_owned(), weights)?;
    let numbered = distributions.iter().zip(1..);
    let rows = numbered.map(|(p, number)| checked(format!("distribution {number}"), p.as_ref()));
    let rows: Vec<Vec<f64>> = rows.collect::<Result<_>>()?;
    Ok(jensen_shannon(
        &Vec::from_iter(rows.iter().map(Vec::as_slice)),
        &weights,
    ))
}

/// The weighted mean of the divergences from the mixture.
fn jensen_shannon(rows: &[&[f64]], weights: &[f64]) -> f64 {
    let weighted = || rows.iter().zip(weights).filter(|(_, w)| **w > 0.0);
    let mixed = |k: usize| {
        weighted()
            .map(|(p, w)| w * p[k])
            .sum::<f64>()
            .max(f64::MIN_POSITIVE)
    };
    let mixture: Vec<f64> = (0..rows[0].len()).map(mixed).collect();
    weighted()
        .map(|(p, w)| w * kullback_leibler(p, &mixture))
        .sum()
}

fn kullback_leibler(p: &[f64], q: &[f64]) -> f64 {
    let terms = p.iter().zip(q).filter(|(p, _)| **p > 0.0);
    terms
        .map(|(p, q)| p * (p.ln() - q.ln()))
        .sum::<f64>()
        .max(0.0)
}

fn value(metric: Metric, mut x: Vec<f64>, mut y: Vec<f64>) -> f64 {
    for row in [&mut x, &mut y] {
        if metric.needs_distributions() {
            to_distribution(row);
        } else if metric.is_similarity() {
            to_unit_length(row);
        }
    }
    let sum = |term: fn(f64, f64) -> f64| x.iter().zip(&y).map(|(&x, &y)| term(x, y)).sum::<f64>();
    match metric {
        Metric::Cosine | Metric::SoftCosine => sum(|x, y| x * y) + 0.0,
        Metric::Euclidean => sum(|x, y| (x - y).powi(2)).sqrt() + 0.0,
        // This equals 1 - sum of sqrt(p q), and is exactly 0 for equal rows.
        Metric::Hellinger => sum(|p, q| (p.sqrt() - q.sqrt()).powi(2) / 2.0).sqrt(),
        Metric::KullbackLeibler => kullback_leibler(&x, &y),
        Metric::JensenShannon => jensen_shannon(&[&x, &y], &[0.5, 0.5]).sqrt(),
    }
}

/// The squared distance between two sparse rows, with no cancellation.
pub(super) fn squared_distance(
    scratch: &mut Accumulator,
    x: impl Iterator<Item = (u32, f64)>,
    y: impl Iterator<Item = (u32, f64)>,
) -> f64 {
    x.for_each(|(column, value)| scratch.add(column, value));
    y.for_each(|(column, value)| scratch.add(column, -value));
    sum_of_squares(scratch.take().into_iter()) + 0.0
}

pub(super) struct Reference<'a>(pub &'a Comparison<'a>);

impl Reference<'_> {
    /// A sparse row, projected by the table of similar words if there is one.
    fn sparse_row(
        &self,
        rows: &Rows,
        row: usize,
        scratch: &mut Accumulator,
    ) -> Option<Vec<(u32, f64)>> {
        let row = widened(rows.as_sparse()?.row(row));
        let mut row = match self.0.table {
            Some(table) => scratch.product(row, &table.factor),
            None => row.collect(),
        };
        row.sort_by_key(|&(column, _)| column);
        Some(row)
    }

    fn pair(&self, left: &Rows, row: usize, other: usize, scratch: &mut Accumulator) -> f64 {
        let Comparison { right, metric, .. } = self.0;
        let sparse = self
            .sparse_row(left, row, scratch)
            .zip(self.sparse_row(right, other, scratch));
        let Some((x, y)) = sparse else {
            return value(*metric, left.values(row), right.values(other));
        };
        // A column where both are zero adds nothing.
        let mut columns: Vec<u32> = x.iter().chain(&y).map(|&(column, _)| column).collect();
        columns.sort_unstable();
        columns.dedup();
        let spread = |row: Vec<(u32, f64)>| {
            let at = |column| row.binary_search_by_key(column, |&(column, _)| column);
            columns
                .iter()
                .map(|column| at(column).map_or(0.0, |at| row[at].1))
                .collect()
        };
        value(*metric, spread(x), spread(y))
    }

    /// Whether a sound engine could have `found` this for a row, on even the most awkward input.
    pub fn is_plausible(&self, left: &Rows, row: usize, found: Match) -> bool {
        let truth = self.pair(left, row, found.other, &mut Accumulator::new(left.width()));
        // Engines round coordinates to single precision, which moves a distance by a part of their size.
        let rounding = match self.0.metric {
            Metric::Euclidean => 1e-6 * sum_of_squares(left.entries(row).into_iter()).sqrt(),
            _ => 0.0,
        };
        let value = f64::from(found.value);
        let allowed = 1e-3 * truth.abs().max(1.0) + rounding;
        value == truth || (truth.is_finite() && (value - truth).abs() <= allowed)
    }
}

impl Comparer for Reference<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let mut scratch = Accumulator::new(self.0.left.width());
        for (row, values) in rows.zip(values.chunks_mut(self.0.right.len())) {
            for (other, value) in values.iter_mut().enumerate() {
                *value = self.pair(left, row, other, &mut scratch) as f32;
            }
        }
        Ok(())
    }
}
