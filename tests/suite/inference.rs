//! Topic shares on a GPU: what crosses, what limits change, and what a faulty adapter ends in.

use ndarray::Array2;
use semlat::models::topic::TopicModel;
use semlat::testing::{GpuOptions, Planted};
use semlat::{Corpus, Engine, Error, Result, Silent};

use crate::adapters::*;
use crate::bad_cards::{bad_card, miscompiling};
use crate::generated::corpus_of;
use crate::support::*;

const PLANTED: Planted = Planted {
    documents: 40,
    mean_tokens: 30,
    topics: 5,
    words: 400,
    seed: 3,
};

/// Short documents, an empty one, and one with more distinct words than a round takes.
fn corpus() -> Corpus {
    corpus_of(
        PLANTED
            .texts()
            .chain([String::new(), PLANTED.texts().collect()]),
    )
}

fn model(topics: usize) -> TopicModel {
    fit(&params(topics, 30), &corpus(), &cpu())
}

fn shares(model: &TopicModel, corpus: &Corpus, engine: &Engine) -> Result<Array2<f32>> {
    Ok(model.transform(corpus, engine, &Silent)?.shares)
}

#[test]
fn every_shape_of_lane_group_gives_the_shares_of_the_reference() {
    let corpus = corpus_of(
        PLANTED
            .texts()
            .take(5)
            .chain([PLANTED.texts().take(3).collect()]),
    );
    // A lane group is narrowed, kept, widened, and too narrow to hold the counts.
    for (topics, lanes, lane_groups, without_subgroups) in [
        (10, 32, 4, false),
        (45, 4, 8, false),
        (100, 32, 4, true),
        (150, 4, 8, false),
        (150, 4, 2, false),
    ] {
        let options = GpuOptions {
            lanes: Some(lanes),
            lane_groups: Some(lane_groups),
            without_subgroups,
            ..Default::default()
        };
        let Some(engine) = gpu(options) else { return };
        let model = model(topics);
        let truth = shares(&model, &corpus, &Engine::Reference).unwrap();
        let gaps = shares(&model, &corpus, &engine).unwrap() - truth;
        assert!(
            gaps.iter().all(|gap| gap.abs() < 1e-3),
            "{topics} topics, {options:?}"
        );
    }
}

#[test]
fn the_model_goes_up_once_and_a_dispatch_holds_many_passes() {
    let Some(whole) = gpu(GpuOptions::default()) else {
        return;
    };
    let model = model(20);
    let corpus = corpus_of(std::iter::repeat_n(
        String::from_iter(PLANTED.texts().take(2)),
        8,
    ));
    let expected = shares(&model, &corpus, &whole).unwrap();
    let in_one_batch = take_work(&whole);
    assert_eq!(in_one_batch.dispatches, 2);
    assert_eq!(in_one_batch.bytes_down, 4 * expected.len() as u64 + 4);

    // The binding holds one document's beliefs, and not the whole model.
    let words = corpus.words().len() as u64;
    let tiled = gpu(GpuOptions {
        binding_limit: Some(words * 20 * 4),
        ..Default::default()
    })
    .unwrap();
    assert_eq!(shares(&model, &corpus, &tiled).unwrap(), expected);
    // A further batch sends the places of its words, and a few settings.
    assert!(take_work(&tiled).bytes_up <= in_one_batch.bytes_up + 7 * (12 * words + 32));
}

#[test]
fn no_limit_changes_a_bit_and_a_model_that_does_not_fit_is_streamed() {
    let Some(roomy) = gpu(GpuOptions::default()) else {
        return;
    };
    let model = model(20);
    let corpus = corpus();
    let expected = shares(&model, &corpus, &roomy).unwrap();
    let short_dispatches = GpuOptions {
        dispatch_operations: Some(1 << 15),
        ..Default::default()
    };
    let small_tiles = GpuOptions {
        binding_limit: Some(1 << 10),
        ..Default::default()
    };
    for options in [short_dispatches, small_tiles] {
        assert_eq!(
            shares(&model, &corpus, &gpu(options).unwrap()).unwrap(),
            expected
        );
    }

    let longest = corpus_of([String::from_iter(PLANTED.texts())]);
    let refusal = shares(&model, &longest, &gpu_with_memory(1000)).unwrap_err();
    assert_mentions(&refusal.to_string(), &["longest document", "`gpu_memory`"]);
    let tight = gpu_with_memory(bytes_asked_for(&refusal));
    assert_eq!(shares(&model, &corpus, &tight).unwrap(), expected);

    let cells: usize = (0..model.vocabulary().len())
        .map(|word| model.counts().row(word).count())
        .sum();
    let under_the_model = gpu_with_memory(8 * cells as u64 - 1);
    let pairs = corpus_of((0..20).map(|word| format!("w{word} w{}", word + 80)));
    assert_eq!(
        shares(&model, &pairs, &under_the_model).unwrap(),
        shares(&model, &pairs, &roomy).unwrap()
    );
}

#[test]
fn the_probe_catches_a_wrong_operation_in_each_kernel() {
    let corpus = corpus_of(["w1 w2".to_owned()]);
    for (topics, wrong) in [
        (
            20,
            ["vec4(cell.probability)", "vec4(1.1 * cell.probability)"],
        ),
        (20, ["max(count - belief", "max(count + belief"]),
        (20, ["next.moved > settings", "next.moved < settings"]),
        (20, ["priors[place] = alpha", "priors[place] = 1.1 * alpha"]),
        (
            2100,
            ["belief, alpha[vector]", "belief, 2.0 * alpha[vector]"],
        ),
    ] {
        let Some(engine) = miscompiling(wrong[0], wrong[1]) else {
            return;
        };
        assert_fails_its_probe(shares(&model(topics), &corpus, &engine));
    }
}

#[test]
fn an_adapter_that_goes_wrong_after_its_probe_is_blamed() {
    let model = model(20);
    for faults in faults_after(1) {
        let Some(engine) = bad_card(faults) else {
            return;
        };
        assert!(
            matches!(shares(&model, &corpus(), &engine), Err(Error::Gpu(_))),
            "{faults:?}"
        );
    }
}
