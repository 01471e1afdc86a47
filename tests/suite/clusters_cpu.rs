//! k-means on the CPU: its bounds and its starts side by side change no result.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array2, Axis};
use semlat::compute::SimdLevel;
use semlat::similarity::Rows;
use semlat::testing::KMeans;
use semlat::{Engine, Error, Event, Silent};

use crate::clusters::{inertia, scattered};
use crate::similarity_gpu::dense_or_sparse;
use crate::support::*;

fn kmeans(clusters: usize, restarts: u32) -> KMeans {
    KMeans {
        clusters,
        restarts,
        seed: 1,
    }
}

#[test]
fn every_simd_level_finds_the_references_clusters_at_any_scale_and_offset() {
    let mut offset = scattered(150, 7);
    offset.column_mut(0).fill(1000.0);
    let rare_columns = scattered(600, 200).mapv(|x| if x > 0.85 { x } else { 0.0 });
    for (points, count, restarts) in [
        (scattered(1100, 7), 37, 3),
        (scattered(90, 131) * 1e25, 3, 2),
        (scattered(90, 7) * 1e-25, 3, 2),
        // These are more starts than are chosen side by side.
        (offset, 4, 50),
        (rare_columns, 9, 2),
    ] {
        for is_sparse in [false, true] {
            let rows = dense_or_sparse(&points, is_sparse);
            let fit = |engine| {
                kmeans(count, restarts)
                    .fit(&rows, &engine, &Silent)
                    .unwrap()
            };
            let (truth, _) = fit(Engine::Reference);
            let least = inertia(&points, &truth, count);
            for simd in SimdLevel::available() {
                let (clusters, reported) = fit(Engine::Cpu(simd));
                assert!(clusters == truth, "{count} clusters on {simd}");
                assert!(
                    (reported / least - 1.0).abs() < 1e-5,
                    "{reported} for {least}"
                );
            }
        }
    }
}

#[test]
fn in_the_best_of_several_runs_each_point_ends_nearest_to_the_mean_of_its_own() {
    const CLUSTERS: usize = 150;
    // With 3 columns a bound stands for several panels of centres.
    for (width, is_sparse) in [(3, false), (20, false), (20, true)] {
        let points = scattered(600, width);
        let rows = dense_or_sparse(&points, is_sparse);
        let (clusters, _) = kmeans(CLUSTERS, 4).fit(&rows, &cpu(), &Silent).unwrap();
        let mean = |cluster| {
            let own = Vec::from_iter((0..points.nrows()).filter(|&at| clusters[at] == cluster));
            points.select(Axis(0), &own).mean_axis(Axis(0)).unwrap()
        };
        let means = Vec::from_iter((0..CLUSTERS).map(mean));
        for (point, &cluster) in points.rows().into_iter().zip(&clusters) {
            let squares = Vec::from_iter(means.iter().map(|mean| (mean - &point).pow2().sum()));
            assert!(squares.iter().all(|other| squares[cluster] <= other + 1e-5));
        }
    }
}

#[test]
fn threads_and_the_layout_of_the_matrix_change_no_bit() {
    let points = scattered(3000, 12);
    let fit = |rows: &Rows, threads| {
        with_threads(threads, || {
            kmeans(40, 3).fit(rows, &cpu(), &Silent).unwrap()
        })
    };
    for is_sparse in [false, true] {
        let rows = dense_or_sparse(&points, is_sparse);
        assert!(fit(&rows, 1) == fit(&rows, 5));
    }
    let truth = fit(&points.clone().into(), 2);
    let by_column = points.t().as_standard_layout().into_owned().reversed_axes();
    assert!(fit(&by_column.into(), 2) == truth);
    assert!(fit(&points.mapv(f64::from).into(), 2) == truth);
}

#[test]
fn a_run_can_be_cancelled_at_any_centre_and_any_step() {
    let rows = Rows::from(scattered(500, 5));
    for engine in [Engine::Reference, cpu()] {
        for stage in ["centre", "start"] {
            let events = AtomicUsize::new(0);
            let observer = |event: Event| match event {
                Event::Iterated {
                    unit,
                    done,
                    planned,
                } if unit == stage => {
                    assert!(done < planned, "the stage is still under way");
                    match events.fetch_add(1, Relaxed) {
                        ..3 => ControlFlow::Continue(()),
                        _ => ControlFlow::Break(()),
                    }
                }
                _ => ControlFlow::Continue(()),
            };
            let outcome = kmeans(8, 1).fit(&rows, &engine, &observer);
            assert!(matches!(outcome, Err(Error::Cancelled)), "{stage}");
            assert_eq!(events.into_inner(), 4);
        }
    }
}

#[test]
fn a_value_with_no_distance_is_named() {
    for wrong in [f32::NAN, f32::INFINITY, 1e35] {
        let mut points = Array2::ones((4, 3));
        points[[2, 1]] = wrong;
        let problem = kmeans(2, 1).fit(&points.into(), &cpu(), &Silent);
        assert_mentions(&problem.unwrap_err().to_string(), &["row 3, column 2"]);
    }
}
