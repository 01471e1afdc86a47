//! LSA, PCA and maps, against dense factorisations in double precision.

use faer::Mat;
use ndarray::Array2;
use ndarray_npy::read_npy;
use semlat::compute::SimdLevel;
use semlat::models::lsa::{Lsa, LsaParams};
use semlat::models::tfidf::TermWeighting::{self, *};
use semlat::testing::{GpuOptions, Planted};
use semlat::{Corpus, Engine, Silent};

use crate::generated::corpus_of;
use crate::support::*;

fn train(
    corpus: &Corpus,
    (dimensions, centred, weighting): (usize, bool, TermWeighting),
    engine: &Engine,
) -> semlat::Result<Lsa> {
    let params = LsaParams {
        dimensions: Some(dimensions),
        centred,
        weighting,
        ..Default::default()
    };
    params.fit(
        corpus,
        whole_vocabulary(corpus),
        &Default::default(),
        engine,
        &Silent,
    )
}

pub fn planted(documents: usize, words: usize) -> Corpus {
    Planted {
        documents,
        mean_tokens: 40,
        topics: 5,
        words,
        seed: 1,
    }
    .corpus()
}

fn cpu_and_gpu() -> Vec<Engine> {
    Vec::from_iter([cpu()].into_iter().chain(gpu(GpuOptions::default())))
}

#[track_caller]
fn assert_values(model: &Lsa, truth: impl IntoIterator<Item = f64>, case: &str) {
    for (found, truth) in model.singular_values().iter().zip(truth) {
        assert!(
            (found / truth - 1.0).abs() < 1e-4,
            "{found} for {truth}, {case}"
        );
    }
}

fn centred(matrix: &Mat<f64>) -> Mat<f64> {
    let means = Vec::from_iter(
        matrix
            .col_iter()
            .map(|column| column.sum() / matrix.nrows() as f64),
    );
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
        matrix[(i, j)] - means[j]
    })
}

/// The weighted matrix, from the tokens and the definitions alone.
fn dense(corpus: &Corpus, weighting: TermWeighting) -> Mat<f64> {
    let vocabulary = whole_vocabulary(corpus);
    let ids = vocabulary.map(corpus).unwrap();
    let documents = corpus.document_count();
    let mut matrix = Mat::<f64>::zeros(documents, vocabulary.len());
    for (document, span) in corpus.spans().enumerate() {
        corpus.tokens().unwrap()[span]
            .iter()
            .for_each(|&word| matrix[(document, ids[word as usize].unwrap() as usize)] += 1.0);
    }
    for column in matrix.col_iter_mut().filter(|_| weighting != Count) {
        let counts = Vec::from_iter(column.as_ref().iter().copied().filter(|&count| count > 0.0));
        let all = 1.0 + documents as f64;
        let total: f64 = counts.iter().sum();
        let entropy = -counts
            .iter()
            .map(|count| count / total * (count / total).ln())
            .sum::<f64>();
        column.iter_mut().for_each(|x| match weighting {
            Tfidf => *x *= (all / (1.0 + counts.len() as f64)).ln() + 1.0,
            _ => *x = x.ln_1p() * (1.0 - entropy / all.ln()),
        });
    }
    for row in matrix.row_iter_mut().filter(|_| weighting != Count) {
        let length = row.norm_l2();
        row.iter_mut().for_each(|x| *x /= length);
    }
    matrix
}

#[test]
fn singular_values_and_vectors_match_a_dense_svd_on_every_engine() {
    let small_tiles = GpuOptions {
        binding_limit: Some(64 << 10),
        ..Default::default()
    };
    let narrowest = Engine::Cpu(*SimdLevel::available().last().unwrap());
    let engines = Vec::from_iter(
        [Engine::Reference, cpu(), narrowest]
            .into_iter()
            .chain(gpu(GpuOptions::default()))
            .chain(gpu(small_tiles)),
    );
    // Wide and tall, each small enough to be factorised outright, and each iterated.
    for (documents, words, settings) in [
        (30, 200, (29, true, Count)),
        (200, 40, (9, false, Tfidf)),
        (300, 900, (20, false, LogEntropy)),
        (700, 320, (20, true, Tfidf)),
        (300, 900, (7, true, Count)),
    ] {
        let (corpus, (dimensions, is_centred, weighting)) = (planted(documents, words), settings);
        let plain = dense(&corpus, weighting);
        let matrix = if is_centred { centred(&plain) } else { plain };
        let truth = matrix.thin_svd().unwrap();
        for engine in &engines {
            let model = train(&corpus, settings, engine).unwrap();
            assert_eq!(model.training().iterations == 0, documents < 300);
            let vectors = model.transform(&corpus, engine, &Silent).unwrap().vectors;
            for k in 0..dimensions {
                let case =
                    format!("{documents} x {words}, {settings:?}, component {k} on {engine}");
                assert!(
                    (model.singular_values()[k] / truth.S()[k] - 1.0).abs() < 1e-4,
                    "{case}"
                );
                let component = Vec::from_iter(model.component(k).map(f64::from));
                let component = Mat::from_fn(component.len(), 1, |term, _| component[term]);
                assert!(
                    (truth.V().col(k).transpose() * component.col(0)).abs() > 0.999,
                    "{case}"
                );
                assert!(
                    component.as_ref().max().unwrap() >= -0.999 * component.as_ref().min().unwrap(),
                    "sign of {case}"
                );
                let projected = &matrix * &component;
                assert!(
                    (0..documents)
                        .all(|d| (f64::from(vectors[[d, k]]) - projected[(d, 0)]).abs() < 1e-4),
                    "{case}"
                );
                let share =
                    centred(&projected).squared_norm_l2() / centred(&matrix).squared_norm_l2();
                assert!((model.variance_shares()[k] - share).abs() < 1e-5, "{case}");
            }
        }
    }
}

#[test]
fn equal_and_very_unequal_singular_values_are_all_found() {
    // Documents that share no word have their lengths as singular values.
    let texts = (0..400).map(|document| {
        format!("w{document} ")
            .repeat([30_000, 2, 1][usize::from(document > 0) + usize::from(document > 60)])
    });
    let corpus = corpus_of(texts);
    for engine in cpu_and_gpu() {
        let model = train(&corpus, (70, false, Count), &engine).unwrap();
        let expected = [30_000.0].into_iter().chain([2.0; 60]).chain([1.0; 9]);
        assert_values(&model, expected, &engine.to_string());
    }
}

#[test]
fn one_huge_document_does_not_drown_the_rest() {
    let engines = cpu_and_gpu();
    // The last two are factorised outright.
    for (documents, words, repeats) in [
        (300, 900, 300),
        (300, 900, 10_000),
        (700, 320, 10_000),
        (700, 90, 10_000),
        (90, 700, 10_000),
    ] {
        let short = planted(documents, words);
        let text = |span| {
            let tokens: &[u32] = &short.tokens().unwrap()[span];
            String::from_iter(tokens.iter().map(|word| format!("w{word} ")))
        };
        let mut texts = Vec::from_iter(short.spans().map(text));
        texts[7] = texts[7].repeat(repeats);
        let corpus = corpus_of(texts);
        let truth = dense(&corpus, Count).singular_values().unwrap();
        for engine in &engines {
            let model = train(&corpus, (20, false, Count), engine).unwrap();
            let case = format!("{documents} x {words}, {repeats} repeats, on {engine}");
            assert_values(&model, truth.iter().copied(), &case);
        }
    }
}

#[test]
fn more_dimensions_than_the_rank_are_refused_with_the_rank() {
    let engines = cpu_and_gpu();
    // Tall and wide, iterated and factorised outright.
    for (documents, words) in [(600, 100), (300, 200), (600, 20), (40, 100)] {
        let corpus = corpus_of((0..documents).map(|document| {
            String::from_iter((0..words).map(|word| format!("w{}x{word} ", document % 4)))
        }));
        for engine in &engines {
            for (is_centred, rank) in [(false, 4), (true, 3)] {
                let fit = |dimensions| train(&corpus, (dimensions, is_centred, Tfidf), engine);
                assert_eq!(fit(rank).unwrap().dimensions(), rank);
                let case = format!("{documents} documents on {engine}");
                assert_mentions(
                    &fit(rank + 1).err().expect(&case).to_string(),
                    &[&format!("rank of only {rank}"), "`dimensions`"],
                );
            }
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let desk = Desk::new();
    planted(2500, 3000).save(desk.path("c.slc")).unwrap();
    let bytes = |threads| {
        desk.run(&format!(
            "train pca c.slc --dimensions 40 --iterations 3 --threads {threads} -o m.slm"
        ));
        desk.run(&format!(
            "cluster m.slm c.slc -k 7 --threads {threads} -o k.csv"
        ));
        desk.run(&format!(
            "transform m.slm c.slc --map pca --threads {threads} -o map.npy"
        ));
        ["m.slm", "k.csv", "map.npy"].map(|name| desk.read(name))
    };
    assert!(bytes(1) == bytes(2) && bytes(1) == bytes(7));
}

#[test]
fn the_commands_show_both_signs_and_the_variance() {
    let desk = Desk::with_model();
    desk.run("train lsa sample.csv --dimensions 6 -o lsa.slm");
    desk.run("export lsa.slm --format npy -o out");
    let components: Array2<f32> = read_npy(desk.path("out/components.npy")).unwrap();
    let text = desk.text("out/vocabulary.txt");
    let topic = &desk.json("topics lsa.slm")[1];
    let weight = |side: &str| {
        components[[
            1,
            text.lines()
                .position(|word| topic[side][0] == word)
                .unwrap(),
        ]]
    };
    assert_eq!(
        [weight("positive"), weight("negative")],
        [f32::max, f32::min].map(|pick| components.row(1).fold(0.0, |a, &b| pick(a, b)))
    );
    let info = &desk.json("info lsa.slm")[0];
    assert_eq!(numbers(&info["singular_values"]).len(), 6);
    let trials = desk.json("select lsa sample.csv --dimensions 1,6,30 --save-model best.slm");
    assert_eq!(
        Vec::from_iter(trials.iter().map(|trial| trial["recommended"] == true)),
        [false, true, false]
    );
    assert_eq!(desk.read("best.slm"), desk.read("lsa.slm"));
}

fn load(desk: &Desk, command: &str) -> Mat<f64> {
    desk.run(&format!("{command} -o out.npy"));
    let matrix: Array2<f32> = read_npy(desk.path("out.npy")).unwrap();
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[[i, j]].into())
}

/// Each axis may be mirrored.
#[track_caller]
fn assert_same_plane(found: &Mat<f64>, points: &Mat<f64>, power: f64, tolerance: f64) {
    let truth = points.thin_svd().unwrap();
    for axis in 0..2 {
        let expected = truth.U().col(axis) * truth.S()[axis].powf(power);
        let gap = (found.col(axis) - &expected)
            .norm_l2()
            .min((found.col(axis) + &expected).norm_l2());
        assert!(gap < tolerance * expected.norm_l2(), "axis {axis}: {gap}");
    }
}

#[test]
fn maps_are_principal_components_and_classical_scaling() {
    let desk = Desk::with_model();
    desk.run("train tfidf sample.csv -o t.slm");
    for (model, is_cosine) in [("m.slm", false), ("t.slm", true)] {
        let map = |kind| load(&desk, &format!("transform {model} sample.csv --map {kind}"));
        assert_same_plane(
            &map("pca"),
            &centred(&load(&desk, &format!("transform {model} sample.csv"))),
            1.0,
            1e-3,
        );
        let values = load(&desk, &format!("pairwise sample.csv --model {model}"));
        let halves = Mat::from_fn(60, 60, |i, j| {
            if is_cosine {
                values[(i, j)] - 1.0
            } else {
                -0.5 * values[(i, j)].powi(2)
            }
        });
        assert_same_plane(
            &map("mds"),
            &centred(&centred(&halves).transpose().to_owned()),
            0.5,
            1e-3,
        );
    }
}

#[test]
fn landmarks_keep_the_distances_of_points_that_lie_in_a_plane() {
    let desk = Desk::new();
    planted(3500, 100).save(desk.path("c.slc")).unwrap();
    desk.run("train pca c.slc --dimensions 2 --keep-all -o m.slm");
    let points = load(&desk, "transform m.slm c.slc");
    let map = load(&desk, "transform m.slm c.slc --map mds --metric euclidean");
    let apart = |all: &Mat<f64>, row: usize| (all.row(row) - all.row(row * 7 % 3500)).norm_l2();
    assert!((0..3500).all(|row| (apart(&points, row) - apart(&map, row)).abs() < 1e-4));
}
