//! k-means and seed clustering.

use ndarray::{Array2, array};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::analysis::Clustering;
use semlat::similarity::Rows;
use semlat::testing::{GpuOptions, KMeans};
use semlat::{Engine, Silent};
use serde_json::Value;

use crate::similarity_gpu::dense_or_sparse;
use crate::support::*;

/// Values of both signs, of which half are zero.
pub fn scattered(rows: usize, width: usize) -> Array2<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    Array2::from_shape_simple_fn((rows, width), || {
        random.random_range(-1.0..1.0) * f32::from(random.random_bool(0.5))
    })
}

pub fn inertia(points: &Array2<f32>, clusters: &[usize], count: usize) -> f64 {
    let of = |cluster: usize| {
        let own = Vec::from_iter((0..clusters.len()).filter(|&row| clusters[row] == cluster));
        let own = points.select(ndarray::Axis(0), &own).mapv(f64::from);
        own.mean_axis(ndarray::Axis(0))
            .map_or(0.0, |mean| (&own - &mean).pow2().sum())
    };
    (0..count).map(of).sum()
}

#[test]
fn kmeans_finds_the_best_of_all_partitions_on_every_engine() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let points = Array2::from_shape_fn((9, 2), |_| random.random::<f32>());
    let partition = |code: usize| Vec::from_iter((0..9).map(|row| code / 3usize.pow(row) % 3));
    let best = (0..3usize.pow(9))
        .map(|code| inertia(&points, &partition(code), 3))
        .fold(f64::MAX, f64::min);
    for engine in [Engine::Reference, cpu()]
        .into_iter()
        .chain(gpu(GpuOptions::default()))
    {
        let (clusters, reported) = KMeans {
            clusters: 3,
            restarts: 10,
            seed: 1,
        }
        .fit(&points.clone().into(), &engine, &Silent)
        .unwrap();
        assert!(
            (inertia(&points, &clusters, 3) - best).abs() < 1e-9 && (reported - best).abs() < 1e-6,
            "{engine}"
        );
    }
}

#[test]
fn as_many_clusters_as_different_points_are_all_filled_and_more_are_refused() {
    let points = Rows::from(array![[1.0f32], [1.0], [1.0], [2.0], [2.0], [9.0]]);
    let fit = |clusters| {
        KMeans {
            clusters,
            restarts: 2,
            seed: 1,
        }
        .fit(&points, &cpu(), &Silent)
    };
    let (mut clusters, inertia) = fit(3).unwrap();
    clusters.dedup();
    assert_eq!((clusters.len(), inertia), (3, 0.0));
    assert_mentions(
        &fit(4).unwrap_err().to_string(),
        &["different vectors (3)", "`clusters`"],
    );
    assert_mentions(&fit(7).unwrap_err().to_string(), &["known word (6)"]);
}

#[test]
fn nmi_and_purity_are_those_of_the_textbook_example() {
    // Manning, Raghavan and Schuetze, Introduction to Information Retrieval, figure 16.4.
    let clusters = [[0; 6], [1; 6]]
        .concat()
        .into_iter()
        .chain([2; 5])
        .map(Some)
        .chain([None])
        .collect();
    let labels = [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 2, 0, 0, 2, 2, 2, 1].map(Some);
    let agreement = Clustering {
        clusters,
        count: 3,
        ..Default::default()
    }
    .agreement(&labels)
    .unwrap();
    assert!(
        (agreement.nmi - 0.3646).abs() < 1e-4 && agreement.purity == 12.0 / 17.0,
        "{agreement:?}"
    );
}

#[test]
fn every_kind_of_model_clusters_the_sample_by_its_themes() {
    let desk = Desk::with_model();
    desk.write(
        "docs.csv",
        desk.text("sample.csv") + "blank,baking,the of\n",
    );
    for kind in ["lda -k 5", "tfidf", "lsa -k 5", "word2vec --language en"] {
        desk.run(&format!("train {kind} sample.csv -o k.slm"));
        let rows = desk.json("cluster k.slm docs.csv --clusters 5 --summary s.jsonl");
        assert_eq!((rows.len(), &rows[60]["cluster"]), (61, &Value::from(-1)));
        let summary = Vec::from_iter(
            desk.text("s.jsonl")
                .lines()
                .map(|line| serde_json::from_str::<Value>(line).unwrap()),
        );
        let own = &summary[rows[0]["cluster"].as_u64().unwrap() as usize];
        assert!(
            own["purity"].as_f64() > Some(0.85)
                && own["words"].as_array().unwrap().contains(&"dough".into()),
            "{kind}: {own}"
        );
        assert!(
            summary.is_sorted_by_key(|cluster| std::cmp::Reverse(cluster["documents"].as_u64()))
        );
    }
}

#[test]
fn each_seed_in_turn_takes_the_free_documents_near_it() {
    let desk = Desk::new();
    desk.write("d.txt", "ant\nant bee\nbee\nbee cow dog\n\ncow\n");
    desk.write("seeds.txt", "ant\r\n\r\nzebra\r\nBee\r\n");
    desk.run("train tfidf d.txt --idf none -o t.slm");
    let clusters = |options| {
        Vec::from_iter(
            desk.json(&format!("cluster t.slm d.txt --seeds seeds.txt{options}"))
                .iter()
                .map(|row| row["cluster"].as_i64().unwrap()),
        )
    };
    // The cosines 0.707 and 0.577 give 0.086 and 0.179.
    assert_eq!(clusters(""), [0, 0, 2, -1, -1, -1]);
    assert_eq!(clusters(" --threshold 0.2"), [0, 0, 2, 2, -1, -1]);
    assert_mentions(
        &desk.run("cluster t.slm d.txt --seeds seeds.txt").1,
        &["seed `zebra`"],
    );
}

#[test]
fn one_far_outlier_does_not_make_copies_of_the_other_points() {
    for (outlier, is_sparse) in [(1e7, false), (1e7, true), (1e25, false)] {
        let points = array![
            [1.0f32, 0.0],
            [1.1, 0.0],
            [0.0, 2.0],
            [0.0, 2.1],
            [outlier, 0.0]
        ];
        let rows = dense_or_sparse(&points, is_sparse);
        let kmeans = KMeans {
            clusters: 3,
            restarts: 3,
            seed: 1,
        };
        for engine in [Engine::Reference, cpu()] {
            let (mut clusters, inertia) = kmeans.fit(&rows, &engine, &Silent).unwrap();
            assert_eq!([clusters[0], clusters[2]], [clusters[1], clusters[3]]);
            clusters.dedup();
            assert_eq!(clusters.len(), 3);
            // Four points lie 0.05 from their centres.
            assert!((inertia - 0.01).abs() < 1e-6, "{engine}: {inertia}");
        }
        if let Some(engine) = gpu(GpuOptions::default()) {
            let problem = kmeans.fit(&rows, &engine, &Silent).unwrap_err();
            assert_mentions(&problem.to_string(), &["times as long as most", "cpu"]);
        }
    }
}
