//! Every metric on every engine, against formulas in double precision that share no code with them.

use ndarray::{Array2, array, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::compute::SimdLevel;
use semlat::similarity::Metric::{self, *};
use semlat::similarity::{
    Comparison, Match, Rows, SparseRows, WordSimilarity, generalized_jensen_shannon,
};
use semlat::testing::GpuOptions;
use semlat::{Engine, Silent};

use crate::support::*;

pub const METRICS: [Metric; 5] = [Cosine, Euclidean, Hellinger, KullbackLeibler, JensenShannon];

fn engines() -> Vec<Engine> {
    let small_tiles = GpuOptions {
        binding_limit: Some(4 << 10),
        ..Default::default()
    };
    let cpus = SimdLevel::available().into_iter().map(Engine::Cpu);
    cpus.chain([Engine::Reference])
        .chain(gpu(GpuOptions::default()))
        .chain(gpu(small_tiles))
        .collect()
}

fn entropy(p: &[f64]) -> f64 {
    -p.iter()
        .filter(|&&p| p > 0.0)
        .map(|p| p * p.ln())
        .sum::<f64>()
}

fn textbook(metric: Metric, x: &[f64], y: &[f64]) -> f64 {
    let sum = |x: &[f64], y: &[f64], term: fn(f64, f64) -> f64| {
        x.iter().zip(y).map(|(&a, &b)| term(a, b)).sum::<f64>()
    };
    let [p, q] = [x, y].map(|row| {
        let total: f64 = row.iter().sum();
        Vec::from_iter(row.iter().map(|value| value / total))
    });
    match metric {
        Cosine | SoftCosine => {
            let dot = |x, y| sum(x, y, |a, b| a * b);
            dot(x, y) / (dot(x, x) * dot(y, y)).sqrt().max(1e-300)
        }
        Euclidean => sum(x, y, |a, b| (a - b) * (a - b)).sqrt(),
        Hellinger => (1.0 - sum(&p, &q, |p, q| (p * q).sqrt())).max(0.0).sqrt(),
        KullbackLeibler => sum(&p, &q, |p, q| if p > 0.0 { p * (p / q).ln() } else { 0.0 }),
        JensenShannon => {
            let mean = Vec::from_iter(p.iter().zip(&q).map(|(p, q)| (p + q) / 2.0));
            (entropy(&mean) - (entropy(&p) + entropy(&q)) / 2.0)
                .max(0.0)
                .sqrt()
        }
    }
}

pub fn truth(metric: Metric, left: &Array2<f64>, right: &Array2<f64>) -> Array2<f64> {
    let value = |(i, j)| textbook(metric, &left.row(i).to_vec(), &right.row(j).to_vec());
    Array2::from_shape_fn((left.nrows(), right.nrows()), value)
}

pub fn widen(matrix: &Array2<f32>) -> Array2<f64> {
    matrix.mapv(f64::from)
}

/// Peaked, flat and half-zero rows. The second matrix starts with copies of the first's rows, ever less exact.
pub fn matrices(rows: usize, others: usize, width: usize) -> [Array2<f32>; 2] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64((rows * width) as u64);
    let [left, mut right] = [rows, others].map(|rows| {
        Array2::from_shape_fn((rows, width), |(row, column)| {
            match (row % 4, random.random::<f32>()) {
                _ if column == row % width => 1.0,
                (0, value) => value.powi(30),
                (1, value) => (value - 0.5).max(0.0),
                (2, value) => value,
                _ => 1.0,
            }
        })
    });
    for row in 0..others / 2 {
        let noise = [0.0, 1e-7, 1e-5, 1e-3, 0.03, 0.3, 0.7, 0.9, 0.0][row % 9];
        let copy = left
            .row(row % rows)
            .mapv(|x| x * (1.0 + noise * random.random_range(-1.0..1.0)));
        right.row_mut(row).assign(&copy);
    }
    [left, right]
}

pub fn sparse(matrix: &Array2<f32>) -> SparseRows {
    let mut rows = SparseRows::new(matrix.ncols());
    matrix
        .rows()
        .into_iter()
        .for_each(|row| rows.push((0..).zip(row.iter().copied())));
    rows
}

pub fn nearest(comparison: &Comparison, top: usize, engine: &Engine) -> Vec<Vec<Match>> {
    let mut lists = Vec::new();
    let outcome = comparison.nearest(top, engine, &Silent, |row, matches| {
        assert_eq!(row, lists.len());
        lists.push(matches);
        Ok(())
    });
    outcome.map(|()| lists).unwrap()
}

/// Also checks that each of `tops` is the start of the sorted matrix.
#[track_caller]
pub fn assert_matches(
    comparison: &Comparison,
    metric: Metric,
    truth: &Array2<f64>,
    tops: &[usize],
    engine: &Engine,
) -> Array2<f32> {
    let found = comparison.matrix(engine, &Silent).unwrap();
    for ((at, &truth), &found) in truth.indexed_iter().zip(&found) {
        let is_close =
            truth.is_finite() && (f64::from(found) - truth).abs() <= 1e-5 * truth.abs().max(1.0);
        assert!(
            is_close || f64::from(found) == truth,
            "{metric} on {engine} at {at:?}: {found} for {truth}"
        );
    }
    for &top in tops {
        for (row, list) in found
            .rows()
            .into_iter()
            .zip(nearest(comparison, top, engine))
        {
            let mut sorted = Vec::from_iter(
                row.iter()
                    .enumerate()
                    .map(|(other, &value)| Match { other, value }),
            );
            let sign = if metric.is_similarity() { -1.0 } else { 1.0 };
            sorted.sort_by(|a, b| (sign * a.value).partial_cmp(&(sign * b.value)).unwrap());
            assert_eq!(
                list,
                sorted[..top.min(row.len())],
                "top {top} of {metric} on {engine}"
            );
        }
    }
    found
}

#[test]
fn dense_metrics_match_the_textbook_in_shapes_that_fill_no_tile() {
    let engines = engines();
    for (rows, others, width) in [
        (1, 1, 1),
        (7, 17, 2),
        (67, 131, 100),
        (5, 600, 17),
        (4, 37, 1031),
        (4, 20, 30_001),
    ] {
        let [left, right] = matrices(rows, others, width);
        let a = Rows::from(left.clone());
        let b = Rows::from(right.clone());
        for metric in METRICS {
            let comparison = Comparison::new(&a, &b, metric).unwrap();
            let truth = truth(metric, &widen(&left), &widen(&right));
            let tops: &[usize] = if width > 2000 {
                &[3]
            } else {
                &[1, 10, 256, 300]
            };
            for engine in &engines {
                let found = assert_matches(&comparison, metric, &truth, tops, engine);
                assert!(
                    others == 1 || metric == Cosine || found[[0, 0]].to_bits() == 0,
                    "equal rows: {metric} on {engine}"
                );
            }
        }
    }
}

#[test]
fn signs_zero_rows_and_extreme_sizes_are_right() {
    let signed = array![
        [0.0f32, 0.0, 0.0],
        [1.0, -2.0, 0.5],
        [-1.0, 2.0, -0.5],
        [2.0, 1.0, 0.0],
        [1.0, -2.0, 0.500001]
    ];
    // Far too small for single precision, and still a finite divergence.
    let faint = array![
        [0.5, 0.5, 0.0],
        [1.0, 1e-200, 0.0],
        [1.0, 1e-50, 1e-50],
        [1.0, 0.0, 0.0]
    ];
    for engine in &engines() {
        for (metric, scale) in [Cosine, Euclidean]
            .into_iter()
            .flat_map(|metric| [1.0, 1e-25, 1e25].map(|scale| (metric, scale)))
        {
            let matrix = &signed * scale;
            let truth = truth(metric, &widen(&matrix), &widen(&matrix));
            for rows in [Rows::from(sparse(&matrix)), Rows::from(matrix)] {
                let found = assert_matches(
                    &Comparison::new(&rows, &rows, metric).unwrap(),
                    metric,
                    &truth,
                    &[4],
                    engine,
                );
                assert!(
                    (f64::from(found[[1, 2]]) / truth[[1, 2]] - 1.0).abs() < 1e-5,
                    "{metric} x {scale}"
                );
            }
        }
        let rows = Rows::from(faint.clone());
        for metric in METRICS {
            assert_matches(
                &Comparison::new(&rows, &rows, metric).unwrap(),
                metric,
                &truth(metric, &faint, &faint),
                &[3],
                engine,
            );
        }
    }
}

#[test]
fn sparse_rows_and_soft_cosine_match_the_dense_formulas() {
    let engines = engines();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (rows, others, width) in [(9, 70, 40), (4, 9, 700), (4, 5, 20_000)] {
        let [left, right] = matrices(rows, others, width)
            .map(|matrix| matrix.mapv(|x| if x < 0.01 { 0.0 } else { x }));
        let a = Rows::from(sparse(&left));
        let b = Rows::from(sparse(&right));
        for metric in [Cosine, Euclidean] {
            let comparison = Comparison::new(&a, &b, metric).unwrap();
            let truth = truth(metric, &widen(&left), &widen(&right));
            engines
                .iter()
                .for_each(|engine| drop(assert_matches(&comparison, metric, &truth, &[5], engine)));
        }
        if width > 1000 {
            continue;
        }
        let vectors = Array2::from_shape_fn((width, 9), |_| random.random_range(-1.0f32..1.0));
        let similar = Array2::from_shape_fn((width, width), |(i, j)| {
            if i != j && random.random_ratio(3, width as u32) {
                random.random()
            } else {
                0.0
            }
        });
        let tables = [
            (WordSimilarity::dense(vectors.clone()), widen(&vectors)),
            (
                WordSimilarity::from_neighbors(&sparse(&similar)),
                Array2::eye(width) + widen(&similar) / 2.0,
            ),
        ];
        for (words, factor) in tables {
            let words = words.unwrap();
            let s = truth(Cosine, &factor, &factor);
            let x = widen(&left);
            let y = widen(&right);
            let [xx, xy, yy] = [(&x, &x), (&x, &y), (&y, &y)].map(|(a, b)| a.dot(&s).dot(&b.t()));
            let truth = Array2::from_shape_fn(xy.dim(), |(i, j)| {
                xy[[i, j]] / (xx[[i, i]] * yy[[j, j]]).sqrt()
            });
            let comparison = Comparison::soft(&a, &b, &words).unwrap();
            engines.iter().for_each(|engine| {
                drop(assert_matches(
                    &comparison,
                    SoftCosine,
                    &truth,
                    &[5],
                    engine,
                ))
            });
        }
    }
}

#[test]
fn the_table_of_nearest_words_is_that_of_a_sort() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut vectors = Array2::from_shape_fn((50, 4), |_| random.random_range(-1.0f32..1.0));
    vectors.row_mut(7).fill(0.0);
    let cosines = truth(Cosine, &widen(&vectors), &widen(&vectors));
    let mut factor = Array2::eye(50);
    for (word, row) in cosines.slice(s![.., ..40]).rows().into_iter().enumerate() {
        let mut others = Vec::from_iter((0..40).filter(|&other| other != word && row[other] > 0.0));
        others.sort_by(|&a, &b| row[b].total_cmp(&row[a]));
        others
            .iter()
            .take(3)
            .for_each(|&other| factor[[word, other]] = row[other].powi(2) / 2.0);
    }
    let single_words = Rows::from(sparse(&Array2::eye(50)));
    for engine in &engines() {
        let words = WordSimilarity::nearest(vectors.clone(), 40, 3, engine, &Silent).unwrap();
        let comparison = Comparison::soft(&single_words, &single_words, &words).unwrap();
        assert_matches(
            &comparison,
            SoftCosine,
            &truth(Cosine, &factor, &factor),
            &[],
            engine,
        );
    }
}

#[test]
fn many_bands_and_any_number_of_threads_give_the_same_bytes() {
    let [left, right] = matrices(4200, 1100, 5).map(Rows::from);
    for metric in METRICS {
        let comparison = Comparison::new(&left, &right, metric).unwrap();
        let run = |threads| {
            with_threads(threads, || {
                (
                    comparison.matrix(&cpu(), &Silent).unwrap(),
                    nearest(&comparison, 3, &cpu()),
                )
            })
        };
        let (matrix, lists) = run(1);
        assert!(
            [2, 7]
                .into_iter()
                .all(|threads| run(threads) == (matrix.clone(), lists.clone())),
            "{metric}"
        );
        assert!(lists.iter().enumerate().all(|(row, list)| {
            list.iter()
                .all(|found| found.value == matrix[[row, found.other]])
        }));
    }
}

#[test]
fn pitfall_21_similarities_that_are_not_positive_semidefinite_give_a_score_under_1() {
    let similar = sparse(&array![[0.0, 0.9, 0.9], [0.9, 0.0, 0.0], [0.9, 0.0, 0.0]]);
    let words = WordSimilarity::from_neighbors(&similar).unwrap();
    let documents = Rows::from(sparse(&array![[1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]));
    // `ant` becomes (1, 0.45, 0.45), and `bee cow` (0.9, 1, 1).
    let expected = 1.8 / (1.405f32 * 2.81).sqrt();
    for engine in &engines() {
        let scores = Comparison::soft(&documents, &documents, &words)
            .unwrap()
            .matrix(engine, &Silent)
            .unwrap();
        assert!(
            (scores[[0, 1]] - expected).abs() < 1e-6 && expected < 0.91,
            "{engine}"
        );
    }
}

#[test]
fn pitfall_22_near_equal_rows_have_a_small_positive_distance() {
    let rows = Rows::from(array![[0.3f32, 0.7], [0.30001, 0.69999]]);
    for engine in &engines() {
        let distances = Comparison::new(&rows, &rows, JensenShannon)
            .unwrap()
            .matrix(engine, &Silent)
            .unwrap();
        assert!(
            (distances[[0, 1]] - 7.7e-6).abs() < 1e-7,
            "{engine}: {distances}"
        );
        assert_eq!([distances[[0, 0]], distances[[1, 1]]], [0.0; 2]);
    }
    assert_mentions(JensenShannon.meaning(), &["distance", "natural logarithm"]);
}

#[test]
fn the_generalized_divergence_is_the_entropy_of_the_mixture_less_the_mean_entropy() {
    let rows = [[0.2, 0.8, 0.0], [0.5, 0.25, 0.25], [0.0, 0.0, 1.0]];
    let weights = [0.5, 0.3, 0.2];
    let mixture = [0.25, 0.475, 0.275];
    let expected = entropy(&mixture)
        - rows
            .iter()
            .zip(weights)
            .map(|(p, w)| w * entropy(p))
            .sum::<f64>();
    assert!(
        (generalized_jensen_shannon(&rows, &[5.0, 3.0, 2.0]).unwrap() - expected).abs() < 1e-14
    );
    assert_eq!(
        generalized_jensen_shannon(&rows, &[0.0, 1.0, 0.0]).unwrap(),
        0.0
    );
    for weights in [
        &[0.5, 0.5][..],
        &[1.0, -1.0, 1.0],
        &[0.0; 3],
        &[f64::NAN, 1.0, 1.0],
    ] {
        assert!(
            generalized_jensen_shannon(&rows, weights).is_err(),
            "{weights:?}"
        );
    }
}
