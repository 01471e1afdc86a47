//! LSA and PCA on a GPU: what crosses, what limits change, and what a faulty adapter ends in.

use ndarray::Array2;
use semlat::models::lsa::{Lsa, LsaParams};
use semlat::testing::GpuOptions;
use semlat::{Corpus, Engine, Error, Result, Silent};

use crate::adapters::*;
use crate::bad_cards::{bad_card, miscompiling};
use crate::generated::corpus_of;
use crate::lsa::planted;
use crate::support::*;

/// The columns of the basis for 20 dimensions.
const WIDTH: u64 = 48;

fn pca(corpus: &Corpus, dimensions: usize, iterations: u32, engine: &Engine) -> Result<Lsa> {
    let params = LsaParams {
        dimensions: Some(dimensions),
        centred: true,
        iterations: Some(iterations),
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

/// The vectors of the training documents, which depend on all of the model.
fn vectors(corpus: &Corpus, dimensions: usize, engine: &Engine) -> Result<Array2<f32>> {
    let model = pca(corpus, dimensions, 2, engine)?;
    Ok(model.transform(corpus, engine, &Silent)?.vectors)
}

#[test]
fn only_three_small_matrices_cross_in_an_iteration() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = planted(700, 900);
    let [short, long] = [1, 4].map(|iterations| {
        pca(&corpus, 20, iterations, &engine).unwrap();
        take_work(&engine)
    });
    let small_matrix = 4 * WIDTH * WIDTH;
    assert_eq!((long.bytes_down - short.bytes_down) / 3, 2 * small_matrix);
    assert!((long.bytes_up - short.bytes_up) / 3 < small_matrix + 256);
}

#[test]
fn the_memory_that_is_asked_for_is_enough_and_no_limit_changes_a_bit() {
    let Some(roomy) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = planted(700, 900);
    let expected = vectors(&corpus, 20, &roomy).unwrap();
    let roomy_work = take_work(&roomy);

    let refusal = vectors(&corpus, 20, &gpu_with_memory(1000)).unwrap_err();
    assert_mentions(&refusal.to_string(), &["`dimensions`", "`gpu_memory`"]);
    let tight = gpu_with_memory(bytes_asked_for(&refusal).min(roomy_work.peak_bytes - 1));
    assert_eq!(vectors(&corpus, 20, &tight).unwrap(), expected);
    assert!(
        take_work(&tight).bytes_up > roomy_work.bytes_up,
        "the matrix was streamed"
    );

    let short = gpu(GpuOptions {
        dispatch_operations: Some(1 << 19),
        ..Default::default()
    })
    .unwrap();
    assert_eq!(vectors(&corpus, 20, &short).unwrap(), expected);
    assert!(take_work(&short).dispatches > 2 * roomy_work.dispatches);
}

#[test]
fn components_go_up_once_however_many_batches_there_are() {
    let Some(roomy) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = planted(2000, 300);
    let model = pca(&corpus, 20, 1, &cpu()).unwrap();
    let transform = |engine| {
        let vectors = model.transform(&corpus, engine, &Silent).unwrap().vectors;
        (vectors, take_work(engine))
    };
    let (expected, whole) = transform(&roomy);
    let refusal = model.transform(&corpus, &gpu_with_memory(1000), &Silent);
    let tight = gpu_with_memory(2 * bytes_asked_for(&refusal.err().unwrap()));
    let (found, in_batches) = transform(&tight);
    assert_eq!(found, expected);
    assert!(in_batches.dispatches > 10 * whole.dispatches);
    let components = 4 * 20 * model.terms().term_count() as u64;
    assert!(in_batches.bytes_up < whole.bytes_up + components);
}

#[test]
fn a_wide_basis_and_very_long_rows_give_the_values_of_the_reference() {
    let long_text =
        |step: usize| String::from_iter((0..40_000).step_by(step).map(|word| format!("w{word} ")));
    // The first needs strips of the small matrices. The second needs sums of sums of segments.
    for (corpus, dimensions, binding_limit) in [
        (planted(150, 400), 100, Some(48 << 10)),
        (corpus_of([1, 2, 3, 5].map(long_text)), 3, None),
    ] {
        let options = GpuOptions {
            binding_limit,
            without_subgroups: true,
            ..Default::default()
        };
        let Some(engine) = gpu(options) else { return };
        let truth = pca(&corpus, dimensions, 2, &Engine::Reference).unwrap();
        let model = pca(&corpus, dimensions, 2, &engine).unwrap();
        let mut pairs = model.singular_values().iter().zip(truth.singular_values());
        assert!(pairs.all(|(found, truth)| (found / truth - 1.0).abs() < 1e-4));
        let transform = |engine| model.transform(&corpus, engine, &Silent).unwrap().vectors;
        let gaps = transform(&engine) - transform(&Engine::Reference);
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-5));
    }
}

#[test]
fn the_probes_catch_a_wrong_operation_in_each_kernel() {
    let corpus = planted(30, 50);
    let model = pca(&corpus, 5, 1, &cpu()).unwrap();
    let sparse = [
        ["sum += weight.value", "sum += 1.001 * weight.value"],
        ["* depth + vector] = sum;", "* depth + vector] = -sum;"],
    ];
    let dense = [
        [
            "sum += right_vectors(term)",
            "sum += 1.001 * right_vectors(term)",
        ],
        ["slot < settings.slots", "slot < 1u"],
        ["total += sum;", "total += 1.001 * sum;"],
        ["-= multiple * other", "+= multiple * other"],
    ];
    for wrong in sparse.into_iter().chain(dense) {
        let Some(engine) = miscompiling(wrong[0], wrong[1]) else {
            return;
        };
        assert_fails_its_probe(pca(&corpus, 5, 1, &engine));
        if sparse.contains(&wrong) {
            assert_fails_its_probe(model.transform(&corpus, &engine, &Silent));
        }
    }
}

#[test]
fn an_adapter_that_goes_wrong_midway_is_blamed() {
    let corpus = planted(300, 400);
    for faults in faults_after(25) {
        let Some(engine) = bad_card(faults) else {
            return;
        };
        assert!(
            matches!(pca(&corpus, 20, 3, &engine), Err(Error::Gpu(_))),
            "{faults:?}"
        );
    }
}

#[test]
fn a_matrix_whose_inner_products_pass_single_precision_is_still_factorised() {
    if !has_gpu() {
        return;
    }
    // Scaling factorises squared distances, here of 1e11, and an iteration takes their fourth power.
    let desk = Desk::new();
    let text = |document: usize| match document {
        0 => "w0 ".repeat(300_000),
        1 => "w1 ".repeat(200_000),
        _ => format!("w{} w{}", document % 5, document % 3),
    };
    corpus_of((0..300).map(text))
        .save(desk.path("c.slc"))
        .unwrap();
    desk.run("train lsa c.slc --dimensions 2 --weighting count --keep-all -o m.slm");
    let rows = desk.json("transform m.slm c.slc --map mds --metric euclidean --device gpu");
    let [first, second] = [0, 1].map(|row| numbers(&rows[row]["vector"]));
    let apart = (first[0] - second[0]).hypot(first[1] - second[1]);
    assert!((apart / 3e5f64.hypot(2e5) - 1.0).abs() < 1e-3, "{apart}");
}
