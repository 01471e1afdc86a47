//! The CPU's shortcuts to the top N and for a few rows, which must change no bit of a result.

use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::compute::SimdLevel;
use semlat::similarity::Metric::{self, *};
use semlat::similarity::{Comparison, Match, Rows, SharedMatrix, SparseRows};
use semlat::{Engine, Silent};

use crate::similarity::{METRICS, matrices, nearest, sparse};
use crate::support::*;

/// Returns the full matrix, which no shortcut to the top N has a part in.
#[track_caller]
fn assert_lists_start_the_sorted_rows(
    [left, right]: [&Rows; 2],
    metric: Metric,
    tops: &[usize],
    engine: &Engine,
    case: &str,
) -> Array2<f32> {
    let comparison = Comparison::new(left, right, metric).unwrap();
    let matrix = comparison.matrix(engine, &Silent).unwrap();
    let sign = if metric.is_similarity() { -1.0 } else { 1.0 };
    for &top in tops {
        for (row, list) in nearest(&comparison, top, engine).into_iter().enumerate() {
            assert_eq!(list.len(), top);
            let worst = sign * list[top - 1].value;
            let mut sorted = Vec::new();
            for (other, &value) in matrix.row(row).as_slice().unwrap().iter().enumerate() {
                if sign * value <= worst {
                    sorted.push(Match { other, value });
                }
            }
            sorted.sort_by(|a, b| (sign * a.value).partial_cmp(&(sign * b.value)).unwrap());
            sorted.truncate(top);
            assert_eq!(list, sorted, "{case}: top {top} of row {row} by {metric}");
        }
    }
    matrix
}

#[test]
fn the_screened_top_is_the_start_of_the_sorted_row() {
    const ROWS: usize = 103;
    const OTHERS: usize = 6411;
    type Value = fn(usize, usize, f32) -> f32;
    let cases: [(&str, usize, Value); 8] = [
        ("noise", 130, |_, _, noise| noise),
        ("far from zero", 49, |_, _, noise| 30.0 + noise),
        ("one large column", 49, |_, column, noise| {
            noise * if column == 3 { 30.0 } else { 1.0 }
        }),
        ("signs, with many ties", 64, |_, _, noise| noise.signum()),
        ("near copies", 49, |row, column, noise| {
            ((row % 211 + 1) as f32 * column as f32).sin() + noise * 1e-6 * (row % 3) as f32
        }),
        ("too alike to screen", 49, |row, column, noise| {
            ((row % 2 + column) % 3) as f32 + noise * 1e-3
        }),
        ("zeros and all lengths", 49, |row, _, noise| {
            noise * [0.0, 1e-30, 1e-3, 1.0, 1.0, 1.0, 1e20][row % 7]
        }),
        ("subnormal", 49, |_, _, noise| noise * 1e-43),
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for (case, width, value) in cases {
        let all = Array2::from_shape_fn((OTHERS + ROWS / 2, width), |(row, column)| {
            value(row, column, random.random_range(-1.0..1.0))
        });
        for metric in [Cosine, Euclidean, Hellinger] {
            let all = match metric {
                Hellinger if case == "noise" => all.mapv(|x| x.powi(8)),
                Hellinger => continue,
                _ => all.clone(),
            };
            // Half of the first matrix's rows are in the second too.
            let left = Rows::from(all.slice(s![-(ROWS as isize).., ..]).to_owned());
            let right = Rows::from(all.slice(s![..OTHERS, ..]).to_owned());
            let few = Rows::from(all.slice(s![OTHERS - 2..OTHERS + 2, ..]).to_owned());
            assert_lists_start_the_sorted_rows([&few, &right], metric, &[1, 10], &cpu(), case);
            // Only the two widest levels of x86 have a screen, each with its own limits.
            for (simd, top) in SimdLevel::available()
                .into_iter()
                .zip([&[1, 10][..], &[10]])
            {
                let engine = Engine::Cpu(simd);
                assert_lists_start_the_sorted_rows([&left, &right], metric, top, &engine, case);
            }
        }
    }
}

#[test]
fn the_sparse_top_is_exact_where_few_or_all_pairs_share_a_column() {
    const WIDTH: u32 = 30_000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    // More than two blocks. Column 0 is in all rows of the second, and columns 1 and 2 in a few.
    let mut right = SparseRows::new(WIDTH as usize);
    for row in 0..66_000 {
        let mut weights = Vec::from_iter((0..row % 4).map(|_| {
            let value = [1.0, 1.0, 2.0, -1.0][random.random_range(0..4)];
            (random.random_range(3..WIDTH), value)
        }));
        weights.extend((row / 32_768 == 1).then_some((0, 1.0)));
        weights.extend([(1, 1.0), (2, 1.0)].iter().filter(|_| row % 50 == 1));
        right.push(weights);
    }
    let mut left = SparseRows::new(WIDTH as usize);
    left.push([]);
    left.push([(0, 1.0)]);
    left.push([(0, -1.0), (7, 0.5)]);
    left.push([(1, -1.0)]);
    // Its products cancel.
    left.push([(1, 1.0), (2, -1.0)]);
    for row in [3, 51, 40_002, 65_999] {
        left.push(right.row(row).iter().map(|w| (w.column, w.value)));
    }
    let rows = [Rows::from(left.clone()), Rows::from(right.clone())];
    for metric in [Cosine, Euclidean] {
        let found =
            assert_lists_start_the_sorted_rows(rows.each_ref(), metric, &[1, 40], &cpu(), "sparse");
        for ((row, other), &found) in found.indexed_iter().step_by(7) {
            let x = left.row(row);
            let y = right.row(other);
            let [xx, xy, yy] = [(x, x), (x, y), (y, y)].map(|(a, b)| {
                let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
                let shared = pairs.filter(|(a, b)| a.column == b.column);
                shared.map(|(a, b)| a.value * b.value).sum::<f32>()
            });
            let truth = match metric {
                Cosine => xy / (xx * yy).sqrt().max(1e-30),
                _ => (xx - 2.0 * xy + yy).sqrt(),
            };
            assert!((found - truth).abs() < 1e-5, "{metric}: {row}, {other}");
        }
    }
}

#[test]
fn a_row_has_the_same_values_alone_as_among_many() {
    let [left, right] = matrices(100, 333, 37);
    type Form = fn(&Array2<f32>) -> Rows;
    let forms: [(Form, &[Metric]); 4] = [
        (|all| sparse(all).into(), &[Cosine, Euclidean]),
        (|all| all.mapv(f64::from).into(), &METRICS),
        (
            |all| all.t().as_standard_layout().t().to_owned().into(),
            &METRICS,
        ),
        (
            |all| SharedMatrix::new(Vec::from_iter(all.iter().copied()), all.dim()).into(),
            &METRICS,
        ),
    ];
    for engine in SimdLevel::available().into_iter().map(Engine::Cpu) {
        for (form, metrics) in forms {
            let others = form(&right);
            for &metric in metrics {
                let results = |rows: usize| {
                    let first = form(&left.slice(s![..rows, ..]).to_owned());
                    let comparison = Comparison::new(&first, &others, metric).unwrap();
                    let matrix = comparison.matrix(&engine, &Silent).unwrap();
                    (matrix, nearest(&comparison, 5, &engine))
                };
                let (matrix, lists) = results(100);
                for rows in [1, 4, 13] {
                    let expected = (
                        matrix.slice(s![..rows, ..]).to_owned(),
                        lists[..rows].to_vec(),
                    );
                    assert!(results(rows) == expected, "{rows} by {metric} on {engine}");
                }
            }
        }
    }
}

#[test]
fn a_bad_value_is_named_wherever_it_lies_in_a_large_matrix() {
    let one = Rows::from(Array2::<f32>::ones((1, 7)));
    for (row, column) in [(0, 0), (9_363, 4), (10_000, 6)] {
        for (metric, bad) in [
            (Cosine, f32::NAN),
            (Cosine, f32::NEG_INFINITY),
            (Euclidean, -2e30),
            (Hellinger, -1e-40),
        ] {
            let mut all = Array2::<f32>::ones((10_001, 7));
            all[[row, column]] = bad;
            let all = Rows::from(all);
            let error = Comparison::new(&one, &all, metric).err().unwrap();
            let place = format!("row {}, column {}", row + 1, column + 1);
            assert_mentions(&error.to_string(), &[&place]);
        }
    }
}
