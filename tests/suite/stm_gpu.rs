//! Laplace EM on a GPU: it follows the reference however its work is cut, and leaves its tables there.

use ndarray::Axis;
use semlat::evaluate::bound;
use semlat::testing::GpuOptions;
use semlat::{Engine, Silent};

use crate::em::awkward_corpus;
use crate::em_gpu::work_of_steps;
use crate::stm::*;
use crate::support::*;

#[test]
fn it_follows_the_reference_and_no_limit_changes_a_bit() {
    let ample = GpuOptions::default();
    let Some(engine) = gpu(ample) else {
        return;
    };
    let corpus = Survey::new(30, 20, true).corpus();
    let params = stm(ctm(4, Some(3)), Some("party"));
    let model = fit_stm(&params, &corpus, &engine);
    assert_agrees(&model, &fit_stm(&params, &corpus, &Engine::Reference));
    for options in [
        GpuOptions {
            memory: Some(20_000),
            ..ample
        },
        GpuOptions {
            binding_limit: Some(4096),
            dispatch_operations: Some(400_000),
            ..ample
        },
    ] {
        let limited = gpu(options).unwrap();
        assert!(fit_stm(&params, &corpus, &limited) == model, "{options:?}");
    }
}

#[test]
fn every_layout_of_lanes_infers_as_the_reference_does() {
    let corpus = awkward_corpus(20, 30);
    let usual = GpuOptions::default();
    let no_subgroups = GpuOptions {
        lanes: Some(32),
        without_subgroups: true,
        ..usual
    };
    for (topics, options) in [(2, usual), (19, no_subgroups), (131, usual)] {
        let Some(engine) = gpu(options) else {
            return;
        };
        let vocabulary = whole_vocabulary(&corpus);
        let model = ctm(topics, Some(2)).fit(&corpus, &vocabulary, &cpu(), &Silent);
        let model = model.unwrap();
        let engines = [&engine, &Engine::Reference];
        let [found, truth] =
            engines.map(|it| model.transform(&corpus, it, &Silent).unwrap().shares);
        let gaps = (found - truth).mapv(f32::abs).sum_axis(Axis(1));
        // Among so many topics some are twins, and rounding may decide which one a document takes.
        let apart = gaps.iter().filter(|&&gap| gap > 1e-3 || gap.is_nan());
        assert!(apart.count() <= topics / 50, "{topics}: {gaps}");
        let [found, truth] =
            engines.map(|it| bound(&model, &corpus, it, &Silent).unwrap().unwrap());
        assert!(
            (found - truth).abs() < 1e-3,
            "{topics}: {found} for {truth}"
        );
    }
}

#[test]
fn what_an_iteration_moves_grows_with_neither_the_documents_nor_the_words() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    // Each has more documents than are sampled.
    let [small, large] = [(140, 2), (280, 12)].map(|(documents, tokens)| {
        let corpus = Survey::new(documents, tokens, true).corpus();
        let params = stm(ctm(24, Some(2)), Some("party"));
        let steps = work_of_steps(&engine, |observer| {
            params
                .fit(&corpus, &whole_vocabulary(&corpus), &engine, observer)
                .unwrap();
        });
        let last = steps.last().unwrap();
        (last.bytes_up, last.bytes_down)
    });
    // A slower adapter's submissions are cut shorter, and each has a few bytes of status.
    assert!(
        large.0.abs_diff(small.0) < 512 && large.1.abs_diff(small.1) < 512,
        "{small:?} {large:?}"
    );
}
