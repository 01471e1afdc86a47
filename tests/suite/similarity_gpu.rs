//! Pairwise metrics on a GPU: awkward orders, short memory and faulty cards.

use ndarray::Array2;
use semlat::similarity::Metric::*;
use semlat::similarity::{Comparison, Rows};
use semlat::testing::GpuOptions;
use semlat::{Error, Silent};

use crate::adapters::{faults_after, gpu_with_memory, take_work};
use crate::bad_cards::{bad_card, miscompiling};
use crate::similarity::{METRICS, assert_matches, matrices, nearest, sparse, truth, widen};
use crate::support::*;

pub fn dense_or_sparse(matrix: &Array2<f32>, is_sparse: bool) -> Rows {
    match is_sparse {
        true => sparse(matrix).into(),
        false => matrix.clone().into(),
    }
}

#[test]
fn a_huge_outlier_leaves_the_euclidean_distances_of_other_rows_right() {
    let value = |(row, column): (usize, usize)| match row {
        0 => 9e29,
        _ => ((row * 7 + column * 13) % 31) as f32 / 31.0,
    };
    let matrix = Array2::from_shape_fn((21, 5), value);
    for engine in gpu(GpuOptions::default()).into_iter().chain([cpu()]) {
        for is_sparse in [false, true] {
            let rows = dense_or_sparse(&matrix, is_sparse);
            let found = Comparison::new(&rows, &rows, Euclidean)
                .unwrap()
                .matrix(&engine, &Silent)
                .unwrap();
            for ((row, other), found) in found.indexed_iter() {
                let differences = (&matrix.row(row) - &matrix.row(other)).mapv(f64::from);
                let expected = differences.dot(&differences).sqrt();
                assert!(
                    (f64::from(*found) - expected).abs() <= 1e-5 * expected.max(1.0),
                    "{engine}: {found} for {expected}"
                );
            }
        }
    }
}

#[test]
fn lists_are_exact_whatever_the_order_of_the_rows() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    const OTHERS: usize = 2048;
    let left = ndarray::array![[1.0f32, 0.001], [0.001, 1.0], [0.5, 0.5]];
    let orders: [fn(usize) -> usize; 4] = [
        |row| row,
        // The device visits rows in this order, so each is nearer to the first row than all before it.
        |row| row.reverse_bits() >> (usize::BITS - OTHERS.ilog2()),
        |row| row % 3 * 500,
        |_| 700,
    ];
    for order in orders {
        let right = Array2::from_shape_fn((OTHERS, 2), |(row, column)| {
            [1 + order(row), OTHERS - order(row)][column] as f32 / OTHERS as f32
        });
        let cases = METRICS.map(|metric| (metric, false));
        for (metric, is_sparse) in cases.into_iter().chain([(Cosine, true), (Euclidean, true)]) {
            let [a, b] = [&left, &right].map(|matrix| dense_or_sparse(matrix, is_sparse));
            let comparison = Comparison::new(&a, &b, metric).unwrap();
            let truth = truth(metric, &widen(&left), &widen(&right));
            assert_matches(&comparison, metric, &truth, &[7, 512, 513], &engine);
        }
    }
}

#[test]
fn long_sparse_rows_of_equal_values_keep_the_tolerance() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    // All products of a pair are equal, so plain rounding would add up their errors.
    let matrix = Array2::from_shape_fn((2, 200_700), |(row, column)| {
        f32::from(row == 0 || column % 3 > 0)
    });
    let rows = Rows::from(sparse(&matrix));
    let comparison = Comparison::new(&rows, &rows, Cosine).unwrap();
    let truth = truth(Cosine, &widen(&matrix), &widen(&matrix));
    assert_matches(&comparison, Cosine, &truth, &[], &engine);
}

#[test]
fn short_memory_changes_no_bit_and_only_lists_come_back() {
    const BUDGET: u64 = 30_000;
    const TOP: usize = 5;
    let Some(roomy) = gpu(GpuOptions::default()) else {
        return;
    };
    let tight = gpu_with_memory(BUDGET);
    let short_dispatches = GpuOptions {
        without_subgroups: true,
        dispatch_operations: Some(1 << 19),
        ..Default::default()
    };
    let short_dispatches = gpu(short_dispatches).unwrap();
    let [left, right] = matrices(140, 500, 21);
    for (metric, is_sparse) in [(Cosine, false), (JensenShannon, false), (Euclidean, true)] {
        let [a, b] = [&left, &right].map(|matrix| dense_or_sparse(matrix, is_sparse));
        let comparison = Comparison::new(&a, &b, metric).unwrap();
        take_work(&roomy);
        let lists = nearest(&comparison, TOP, &roomy);
        assert_eq!(take_work(&roomy).bytes_down, (8 * TOP * a.len()) as u64);
        let matrix = comparison.matrix(&roomy, &Silent).unwrap();
        for engine in [&tight, &short_dispatches] {
            assert!(nearest(&comparison, TOP, engine) == lists, "{metric}");
            assert!(
                comparison.matrix(engine, &Silent).unwrap() == matrix,
                "{metric}"
            );
        }
    }
    assert!(take_work(&tight).peak_bytes <= BUDGET);
}

#[test]
fn the_probe_catches_a_wrong_operation_in_each_kernel() {
    let [left, right] = matrices(3, 20, 9);
    for (metric, is_sparse, right_text, wrong_text) in [
        (
            Cosine,
            false,
            "fma(vec4(x), y, sums)",
            "fma(vec4(x), y, 0.999 * sums)",
        ),
        (
            Hellinger,
            false,
            "root * root * (1.0 + slack)",
            "root * root * 0.8",
        ),
        (KullbackLeibler, false, "log_x - y", "log_x - 1.001 * y"),
        (JensenShannon, false, "(1.0 / LN_2)", "0.7"),
        (JensenShannon, false, "0.73541677", "0.7356"),
        (
            Cosine,
            false,
            "at + nearer_newcomers",
            "at + 2u * nearer_newcomers",
        ),
        (Cosine, true, "at += TEAM", "at += 2u * TEAM"),
        (
            Euclidean,
            true,
            "(values.x - values.y) *",
            "(values.x + 1.0) * values.x +",
        ),
    ] {
        let Some(engine) = miscompiling(right_text, wrong_text) else {
            return;
        };
        let [a, b] = [&left, &right].map(|matrix| dense_or_sparse(matrix, is_sparse));
        let comparison = Comparison::new(&a, &b, metric).unwrap();
        let outcome = comparison.nearest(4, &engine, &Silent, |_, _| panic!("{wrong_text} passed"));
        assert!(matches!(outcome, Err(Error::Gpu(_))), "{wrong_text}");
    }
}

#[test]
fn a_card_that_fails_midway_hands_on_only_sound_rows() {
    let [left, right] = matrices(9000, 20, 3).map(Rows::from);
    let comparison = Comparison::new(&left, &right, Cosine).unwrap();
    let Some(sound) = gpu(GpuOptions::default()) else {
        return;
    };
    let truth = nearest(&comparison, 2, &sound);
    for faults in faults_after(6) {
        let engine = bad_card(faults);
        let mut lists = Vec::new();
        let outcome = comparison.nearest(2, &engine.unwrap(), &Silent, |_, list| {
            lists.push(list);
            Ok(())
        });
        assert!(matches!(outcome, Err(Error::Gpu(_))));
        assert!(!lists.is_empty() && truth.starts_with(&lists));
    }
}
