//! The pairwise kernels, checked against the reference and timed.

use ndarray::Array2;

use super::timing::{Timing, Unit, timed};
use crate::similarity::samples::{bags, largest_gap, shares};
use crate::similarity::{Comparison, Match, Metric, Rows, TOLERANCE, WordSimilarity};
use crate::{Engine, Observer, Result, Silent};

const TOP: usize = 10;
const DENSE_METRICS: [(&str, Metric); 5] = [
    ("cosine", Metric::Cosine),
    ("euclidean", Metric::Euclidean),
    ("hellinger", Metric::Hellinger),
    ("kullback-leibler", Metric::KullbackLeibler),
    ("jensen-shannon", Metric::JensenShannon),
];

fn nearest(
    comparison: &Comparison,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Vec<Match>> {
    let mut all = Vec::new();
    comparison.nearest(TOP, engine, observer, |_, matches| {
        all.extend(matches);
        Ok(())
    })?;
    Ok(all)
}

pub(super) fn check(
    engines: &[Engine],
    record: &mut impl FnMut(&str, usize, Result<(bool, String)>),
) -> Result<()> {
    let mut check = |kernel: &str, comparison: Comparison, is_similarity: bool| {
        let truth = comparison.matrix(&Engine::Reference, &Silent)?;
        for (index, engine) in engines.iter().enumerate() {
            let outcome = comparison.matrix(engine, &Silent).and_then(|found| {
                let gap = largest_gap(found.iter().copied().zip(truth.iter().copied()));
                let is_sorted = nearest(&comparison, engine, &Silent)?
                    == sorted(&found, is_similarity)
                    && (kernel != "cosine" || screen_agrees(engine)?);
                let list = if is_sorted { "as sorted" } else { "wrong" };
                let detail = format!(
                    "values within {gap:.0e}, top {TOP} {list}; {TOLERANCE:.0e} is allowed"
                );
                Ok((f64::from(gap) <= TOLERANCE && is_sorted, detail))
            });
            record(&format!("pairwise {kernel}"), index, outcome);
        }
        Result::Ok(())
    };
    let left = shares(70, 150, 1);
    let mut right = shares(203, 150, 2);
    // Zeros, equal rows, and rows that are nearly so.
    right.slice_mut(ndarray::s![100.., ..;3]).fill(0.0);
    for (at, change) in [0.0, 0.0, 1e-6, 1e-4, 1e-2, 0.5].into_iter().enumerate() {
        let changes = shares(1, 150, 3).mapv(|x| 1.0 + x * change);
        right.row_mut(at).assign(&(&left.row(0) * &changes.row(0)));
    }
    let left = Rows::from(left);
    let right = Rows::from(right);
    for (kernel, metric) in DENSE_METRICS {
        check(
            kernel,
            Comparison::new(&left, &right, metric)?,
            metric.is_similarity(),
        )?;
    }
    let left = Rows::from(bags(12, 500, 150, 1));
    let right = Rows::from(bags(70, 500, 150, 1));
    check(
        "sparse cosine",
        Comparison::new(&left, &right, Metric::Cosine)?,
        true,
    )?;
    check(
        "sparse euclidean",
        Comparison::new(&left, &right, Metric::Euclidean)?,
        false,
    )?;
    let words = WordSimilarity::from_neighbors(&bags(500, 500, 3, 2))?;
    check(
        "soft cosine",
        Comparison::soft(&left, &right, &words)?,
        true,
    )
}

/// The CPU screens the top N in bytes only among thousands of rows, too many for the reference.
fn screen_agrees(engine: &Engine) -> Result<bool> {
    if !matches!(engine, Engine::Cpu(_)) {
        return Ok(true);
    }
    let left = Rows::from(shares(100, 50, 4));
    let right = Rows::from(shares(6500, 50, 5));
    let comparison = Comparison::new(&left, &right, Metric::Cosine)?;
    let matrix = comparison.matrix(engine, &Silent)?;
    Ok(nearest(&comparison, engine, &Silent)? == sorted(&matrix, true))
}

fn sorted(matrix: &Array2<f32>, is_similarity: bool) -> Vec<Match> {
    let rows = matrix.rows().into_iter().flat_map(|row| {
        let mut matches = Vec::from_iter(
            row.iter()
                .enumerate()
                .map(|(other, &value)| Match { other, value }),
        );
        let cost = |found: &Match| {
            if is_similarity {
                0.0 - found.value
            } else {
                found.value + 0.0
            }
        };
        matches.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        matches.into_iter().take(TOP)
    });
    rows.collect()
}

/// Times the top 10 of `rows` x `rows` generated rows, set-up included.
pub(crate) fn bench_pairs(
    rows: usize,
    width: usize,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let dense = [1, 2].map(|seed| Rows::from(shares(rows, width, seed)));
    let sparse = [1, 2].map(|seed| Rows::from(bags(rows, 30_000, 100, seed)));
    let cases = DENSE_METRICS.map(|(kernel, metric)| (kernel, metric, &dense));
    let mut timings = Vec::new();
    for (kernel, metric, [left, right]) in
        cases
            .into_iter()
            .chain([("sparse cosine", Metric::Cosine, &sparse)])
    {
        let comparison = Comparison::new(left, right, metric)?;
        let mut first = None;
        for (index, engine) in engines.iter().enumerate() {
            let (found, span) = timed(engine, observer, |observer| {
                nearest(&comparison, engine, observer)
            })?;
            let first = first.get_or_insert_with(|| found.clone());
            let gap = largest_gap(found.iter().zip(first).map(|(a, b)| (a.value, b.value)));
            timings.push(Timing {
                kernel,
                engine: index,
                span,
                unit: Unit::Pairs,
                amount: (rows * rows) as f64,
                agrees: f64::from(gap) <= 2.0 * TOLERANCE,
            });
        }
    }
    Ok(timings)
}
