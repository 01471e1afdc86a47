//! The kernels of k-means, checked against the reference and timed.

use ndarray::Array2;

use super::timing::{Timing, Unit, timed};
use crate::analysis::kmeans::Exercise;
use crate::compute::random::{Stream, below};
use crate::message::field;
use crate::similarity::{Rows, SparseRows};
use crate::store::require_table;
use crate::{Engine, Observer, Result, Silent};

const AGREEMENT: f64 = 1e-5;
const CHECKED_STEPS: usize = 6;
/// Among many points a few choices are close, and the engines' paths part there.
const TIMED_AGREEMENT: f64 = 2e-3;
const TIMED_STEPS: usize = 20;
const TIMED_CLUSTERS: usize = 100;
/// The terms of a timed sparse row, each of which takes the room of two dense values.
const TIMED_TERMS: u32 = 100;
/// The groups that generated points lie in.
const GROUPS: u32 = 50;

fn uniform(stream: Stream, at: u32) -> f32 {
    stream.at(at) as f32 / u32::MAX as f32
}

/// The random numbers of a point, and those that it shares with its group.
fn streams(row: usize) -> (Stream, Stream) {
    let own = Stream::new(1, row as u32);
    (own, Stream::new(2, below(own.at(u32::MAX), GROUPS)))
}

/// Groups that overlap, so that points change clusters for many steps.
fn dense_points(rows: usize, width: usize) -> Rows {
    let value = |(row, column): (usize, usize)| {
        let (own, group) = streams(row);
        uniform(group, column as u32) + 2.0 * uniform(own, column as u32) - 1.5
    };
    Array2::from_shape_fn((rows, width), value).into()
}

/// Rows like documents, with every second term from the few words of their group.
fn sparse_points(rows: usize, width: usize, terms: u32) -> Rows {
    let row = |(): &mut (), row| {
        let (own, group) = streams(row);
        let term = |term: u32| {
            let random = match term % 2 {
                0 => group.at(below(own.at(2 * term), terms)),
                _ => own.at(2 * term),
            };
            let value = 0.5 + uniform(own, 2 * term + 1);
            (below(random, width as u32), value)
        };
        (0..terms).map(term).collect()
    };
    SparseRows::build(0..rows, width, || (), row).into()
}

pub(super) fn check(
    engines: &[Engine],
    record: &mut impl FnMut(&str, usize, Result<(bool, String)>),
) -> Result<()> {
    // Here centres begin at two copies of a point, which leaves clusters empty.
    let half = dense_points(300, 7);
    let copies = half.like(600, || (), |(), row| half.entries(row % 300));
    for (kind, rows, clusters) in [
        ("dense", dense_points(500, 7), 37),
        ("dense", dense_points(200, 150), 5),
        ("with copies", copies, 40),
        ("sparse", sparse_points(500, 300, 20), 70),
    ] {
        let run = |engine| Exercise::run(&rows, clusters, CHECKED_STEPS, engine, &Silent);
        let truth = run(&Engine::Reference)?;
        let kernel = format!("k-means {kind}, {clusters} clusters");
        for (index, engine) in engines.iter().enumerate() {
            record(&kernel, index, run(engine).map(|own| judge(&own, &truth)));
        }
    }
    Ok(())
}

fn judge(found: &Exercise, truth: &Exercise) -> (bool, String) {
    let gap = found.gap(truth);
    let are_same = found.choices == truth.choices;
    let verdict = if are_same { "the same" } else { "other" };
    let detail =
        format!("{verdict} clusters, inertia within {gap:.0e}; {AGREEMENT:.0e} is allowed");
    (are_same && gap <= AGREEMENT, detail)
}

/// Times the beginning of a start and 20 steps, with 100 clusters of dense rows and of sparse ones.
pub(crate) fn bench_kmeans(
    rows: usize,
    width: usize,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let advice = format!("Lower {}.", field("rows"));
    require_table::<f32>(rows, width + 2 * TIMED_TERMS as usize, &advice)?;
    let clusters = TIMED_CLUSTERS.min(rows);
    let mut timings = Vec::new();
    for (kernel, rows) in [
        ("k-means", dense_points(rows, width)),
        ("sparse k-means", sparse_points(rows, 10_000, TIMED_TERMS)),
    ] {
        let mut first = None;
        for (index, engine) in engines.iter().enumerate() {
            let (found, span) = timed(engine, observer, |observer| {
                Exercise::run(&rows, clusters, TIMED_STEPS, engine, observer)
            })?;
            timings.push(Timing {
                kernel,
                engine: index,
                span,
                unit: Unit::Pairs,
                amount: found.pairs,
                agrees: found.gap(first.get_or_insert_with(|| found.clone())) <= TIMED_AGREEMENT,
            });
        }
    }
    Ok(timings)
}
