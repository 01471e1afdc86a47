//! k-means on a GPU: its results, what crosses, short memory and faulty cards.

use semlat::similarity::Rows;
use semlat::testing::{GpuOptions, KMeans};
use semlat::{Engine, Error, Result, Silent};

use crate::adapters::{faults_after, gpu_with_memory, take_work};
use crate::bad_cards::{bad_card, miscompiling};
use crate::clusters::{inertia, scattered};
use crate::similarity_gpu::dense_or_sparse;
use crate::support::*;

fn fit(rows: &Rows, clusters: usize, engine: &Engine) -> Result<(Vec<usize>, f64)> {
    let kmeans = KMeans {
        clusters,
        restarts: 1,
        seed: 1,
    };
    kmeans.fit(rows, engine, &Silent)
}

#[test]
fn a_gpu_finds_the_references_clusters_at_any_scale_and_offset() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let mut offset = scattered(150, 7);
    offset.column_mut(0).fill(1000.0);
    for (points, count) in [
        (scattered(300, 7), 37),
        (scattered(90, 131) * 1e25, 3),
        (scattered(90, 7) * 1e-25, 3),
        (offset, 4),
    ] {
        for is_sparse in [false, true] {
            let rows = dense_or_sparse(&points, is_sparse);
            let (clusters, reported) = fit(&rows, count, &engine).unwrap();
            assert_eq!(clusters, fit(&rows, count, &Engine::Reference).unwrap().0);
            let truth = inertia(&points, &clusters, count);
            assert!(
                (reported / truth - 1.0).abs() < 1e-5,
                "{reported} for {truth}"
            );
        }
    }
}

#[test]
fn copies_are_one_vector_and_that_is_not_blamed_on_the_card() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let distinct = scattered(3, 300);
    let points = distinct.select(ndarray::Axis(0), &[0, 1, 1, 2, 0, 1]);
    for is_sparse in [false, true] {
        let rows = dense_or_sparse(&points, is_sparse);
        assert!(fit(&rows, 3, &engine).unwrap().1 < 1e-6);
        let problem = fit(&rows, 4, &engine).unwrap_err().to_string();
        assert_mentions(&problem, &["different vectors (3)"]);
    }
}

#[test]
fn short_memory_and_small_bindings_change_no_bit() {
    const BUDGET: u64 = 75_000;
    let Some(roomy) = gpu(GpuOptions::default()) else {
        return;
    };
    let tight = gpu_with_memory(BUDGET);
    let small_bindings = GpuOptions {
        without_subgroups: true,
        binding_limit: Some(4 << 10),
        ..Default::default()
    };
    let small_bindings = gpu(small_bindings).unwrap();
    for is_sparse in [false, true] {
        let rows = dense_or_sparse(&scattered(400, 40), is_sparse);
        let truth = fit(&rows, 20, &roomy).unwrap();
        assert!(fit(&rows, 20, &tight).unwrap() == truth);
        assert!(fit(&rows, 20, &small_bindings).unwrap() == truth);
        let problem = fit(&rows, 400, &tight).unwrap_err().to_string();
        assert_mentions(&problem, &["`gpu_memory`", "`clusters`"]);
    }
    assert!(take_work(&tight).peak_bytes <= BUDGET);
}

#[test]
fn points_go_up_once_and_their_clusters_come_back_once() {
    const POINTS: usize = 4000;
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    fit(&scattered(POINTS, 8).into(), 3, &engine).unwrap();
    let work = take_work(&engine);
    assert!(work.dispatches > 40, "the run has many steps: {work:?}");
    assert!(work.bytes_up < (POINTS * 8 * 4 + 2000) as u64, "{work:?}");
    assert!(
        work.bytes_down < POINTS as u64 * 8 + 100 * work.dispatches,
        "{work:?}"
    );
}

#[test]
fn the_probe_catches_a_wrong_operation_in_each_kernel() {
    for (is_sparse, right, wrong) in [
        (false, "totals += parts", "totals += 1.01 * parts"),
        (
            true,
            "rest.whole - met.whole",
            "rest.whole - met.whole / 2u",
        ),
        (false, "min(square, own.square)", "square"),
        (
            false,
            "inertia += own.square",
            "inertia += 0.99 * own.square",
        ),
        (false, "column, -value", "column, 0"),
        (true, "carry + bitcast<u32>(value >> 31u)", "carry"),
        (false, "size * FIXED_ONE", "(size + 0.1) * FIXED_ONE"),
        (
            false,
            "own.column, own.value",
            "own.column, 0.99 * own.value",
        ),
    ] {
        let Some(engine) = miscompiling(right, wrong) else {
            return;
        };
        let outcome = fit(&dense_or_sparse(&scattered(20, 5), is_sparse), 2, &engine);
        assert!(matches!(outcome, Err(Error::Gpu(_))), "{wrong}");
    }
}

#[test]
fn a_card_that_fails_midway_is_an_error_of_the_card() {
    let rows = Rows::from(scattered(500, 5));
    for faults in [0, 40].into_iter().flat_map(faults_after) {
        let Some(engine) = bad_card(faults) else {
            return;
        };
        assert!(matches!(fit(&rows, 3, &engine), Err(Error::Gpu(_))));
    }
}
