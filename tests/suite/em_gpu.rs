//! EM on a GPU: what crosses to it, what it needs, and how its faults end.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use semlat::compute::gpu::GpuWork;
use semlat::evaluate::bound;
use semlat::models::Stepwise;
use semlat::models::lda::{Alpha, LdaParams, Method};
use semlat::models::topic::SeedTopic;
use semlat::testing::GpuOptions;
use semlat::train::{Checkpoints, OnExisting, Run};
use semlat::{Corpus, Engine, Error, Event, Observer, Result, Silent};

use crate::adapters::{bytes_asked_for, gpu_with_memory, take_work};
use crate::bad_cards::miscompiling;
use crate::em::{KINDS, awkward_corpus, largest_gap};
use crate::generated::{Story, corpus_of};
use crate::support::*;

fn lda(method: Method, topics: usize, iterations: u32) -> LdaParams {
    let mut params = LdaParams {
        method,
        ..params(topics, iterations)
    };
    params.online.batch_size = 20;
    params
}

fn work_of_each_step(params: &LdaParams, corpus: &Corpus, engine: &Engine) -> Vec<GpuWork> {
    let vocabulary = whole_vocabulary(corpus);
    work_of_steps(engine, |observer| {
        params.fit(corpus, &vocabulary, engine, observer).unwrap();
    })
}

/// What the adapter does in each step that `train` reports.
pub fn work_of_steps(engine: &Engine, train: impl FnOnce(&dyn Observer)) -> Vec<GpuWork> {
    let steps = Mutex::new(Vec::new());
    let observer = |event: Event| {
        if let Event::Step { .. } = event {
            steps.lock().unwrap().push(take_work(engine));
        }
        ControlFlow::Continue(())
    };
    train(&observer);
    steps.into_inner().unwrap()
}

#[test]
fn only_the_first_step_and_the_merging_of_spares_move_a_table() {
    let small_tiles = GpuOptions {
        binding_limit: Some(1 << 15),
        ..Default::default()
    };
    let Some(engine) = gpu(small_tiles) else {
        return;
    };
    let corpus = Story::new(5, 800, 1).corpus(150, 80);
    let table = 4 * 12 * corpus.words().len() as u64;
    let steps = work_of_each_step(&lda(Method::Variational, 12, 3), &corpus, &engine);
    let is_large = |&step: &usize| steps[step].bytes_up + steps[step].bytes_down > table / 3;
    assert_eq!(steps.len(), 43);
    assert_eq!(Vec::from_iter((0..43).filter(is_large)), [0, 25]);
}

#[test]
fn the_dispatches_of_a_step_end_once_its_documents_have_settled() {
    let one_pass_each = GpuOptions {
        dispatch_operations: Some(10_000),
        ..Default::default()
    };
    let Some(engine) = gpu(one_pass_each) else {
        return;
    };
    // With one topic a document settles at once, though it is allowed 100 passes.
    let corpus = corpus_of(["ant bee cow", "cow doe"]);
    let steps = work_of_each_step(&lda(Method::Variational, 1, 1), &corpus, &engine);
    assert!(steps[40].dispatches < 12, "{:?}", steps[40]);
}

#[test]
fn fixed_topics_are_sent_once_for_all_batches() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let words = Vec::from_iter((0..300).map(|word| format!("w{word} "))).concat();
    let model = KINDS[2].fit(1000, Some(1), &corpus_of([&words, "w1"]), &cpu());
    // These make three batches, each with every word.
    let texts = (0..4500).map(|at| if at % 2100 == 0 { &words[..] } else { "" });
    model
        .transform(&corpus_of(texts), &engine, &Silent)
        .unwrap();
    let table = 4 * 300 * 1000;
    let sent = take_work(&engine).bytes_up;
    assert!((table..table + table / 10).contains(&sent), "{sent}");
}

#[test]
fn no_limit_on_memory_bindings_or_dispatches_changes_a_bit() {
    let corpus = awkward_corpus(36, 25);
    let more = awkward_corpus(36, 24);
    let seeded = |method| LdaParams {
        seed_topics: vec![SeedTopic {
            name: "first".to_owned(),
            words: vec!["w3".to_owned()],
        }],
        ..lda(method, 6, 2)
    };
    let models = |options| {
        let engine = gpu(options)?;
        let batch = fit(&seeded(Method::Variational), &corpus, &engine);
        let online = fit(&seeded(Method::Online), &corpus, &engine);
        let updated = seeded(Method::Online).update(&online, &more, &engine, &Silent);
        let bound = bound(&batch, &corpus, &engine, &Silent).unwrap();
        Some((batch, online, updated.unwrap(), bound))
    };
    let ample = GpuOptions::default();
    let Some(expected) = models(ample) else {
        return;
    };
    // The table alone takes about 20 kB, so under these budgets it stays, and then passes through.
    for options in [
        GpuOptions {
            memory: Some(45_000),
            ..ample
        },
        GpuOptions {
            memory: Some(22_000),
            ..ample
        },
        GpuOptions {
            binding_limit: Some(4096),
            ..ample
        },
        GpuOptions {
            dispatch_operations: Some(50_000),
            ..ample
        },
    ] {
        assert!(models(options).unwrap() == expected, "{options:?}");
    }
}

#[test]
fn the_memory_that_a_refusal_asks_for_is_enough() {
    let Some(ample) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = awkward_corpus(24, 60);
    let model = fit(&params(50, 5), &corpus, &cpu());
    let bound_on = |engine: &Engine| bound(&model, &corpus, engine, &Silent);
    let asked = bytes_asked_for(&bound_on(&gpu_with_memory(10_000)).unwrap_err());
    assert_eq!(
        bound_on(&gpu_with_memory(asked)).unwrap(),
        bound_on(&ample).unwrap()
    );
}

#[test]
fn every_layout_of_lanes_gives_the_bound_of_the_reference() {
    let corpus = awkward_corpus(24, 60);
    let usual = GpuOptions::default();
    let few_lanes = GpuOptions {
        lanes: Some(4),
        lane_groups: Some(2),
        ..usual
    };
    let no_subgroups = GpuOptions {
        lanes: Some(32),
        without_subgroups: true,
        ..usual
    };
    // The last two have too many topics for registers.
    for (topics, options) in [
        (20, usual),
        (100, no_subgroups),
        (70, few_lanes),
        (601, usual),
        (1030, usual),
        (1030, no_subgroups),
    ] {
        let Some(engine) = gpu(options) else { return };
        let model = fit(&params(topics, 5), &corpus, &cpu());
        let [found, expected] = [engine, Engine::Reference]
            .map(|engine| bound(&model, &corpus, &engine, &Silent).unwrap().unwrap());
        assert!(
            (found - expected).abs() < 1e-3,
            "{topics}: {found} {expected}"
        );
    }
}

#[test]
fn the_bound_keeps_its_precision_under_the_least_and_the_largest_priors() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = awkward_corpus(36, 25);
    for prior in [1e-6, 1.0, 1e4] {
        let params = LdaParams {
            learn_priors: false,
            alpha: Alpha::EachTopic(prior),
            beta: prior,
            ..lda(Method::Variational, 6, 2)
        };
        let [found, expected] = [&engine, &Engine::Reference]
            .map(|engine| fit(&params, &corpus, engine).training().curve[1].1);
        assert!(
            (found - expected).abs() < 1e-4,
            "{prior}: {found} {expected}"
        );
    }
}

#[test]
fn the_stated_memory_is_an_upper_bound_near_the_peak() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = Story::new(5, 1000, 1).corpus(100, 50);
    for method in [Method::Variational, Method::Online] {
        let params = lda(method, 20, 1);
        let (_, resources) = params
            .estimate(&corpus, &whole_vocabulary(&corpus))
            .unwrap();
        fit(&params, &corpus, &engine);
        let peak = take_work(&engine).peak_bytes;
        assert!(
            (peak..peak * 3 / 2).contains(&resources.gpu),
            "{method:?}: {} for {peak}",
            resources.gpu
        );
    }
}

#[test]
fn online_training_goes_on_from_a_checkpoint_of_either_engine() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let desk = Desk::new();
    let corpus = awkward_corpus(36, 25);
    let vocabulary = whole_vocabulary(&corpus);
    let params = lda(Method::Online, 6, 3);
    let stop_midway = |event: Event| match event {
        Event::Step {
            unit: "batch",
            done: 5,
            ..
        } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let resumed_from = |first: &Engine| {
        let checkpoints =
            Checkpoints::new(desk.path("c"), Duration::ZERO, OnExisting::Resume).unwrap();
        let train = |run| {
            params.fit_in(
                &corpus,
                &vocabulary,
                &Run {
                    checkpoints: Some(&checkpoints),
                    ..run
                },
            )
        };
        assert!(train(Run::new(first, &stop_midway)).is_err() && desk.path("c").exists());
        let model = train(Run::new(&engine, &Silent)).unwrap();
        checkpoints.remove().unwrap();
        model
    };
    assert!(resumed_from(&engine) == fit(&params, &corpus, &engine));
    let gap = largest_gap(
        &resumed_from(&cpu()).topic_word(),
        &fit(&params, &corpus, &cpu()).topic_word(),
    );
    assert!(gap < 1e-3, "{gap}");
}

fn assert_blames_the_gpu<T>(outcome: Result<T>, case: &str) {
    assert!(
        matches!(outcome, Err(Error::Gpu(_))),
        "{case}: {:?}",
        outcome.err()
    );
}

#[test]
fn the_probe_finds_a_wrong_operation_in_each_kernel() {
    let corpus = corpus_of(["ant bee cow", "cow doe"]);
    let began = Mutex::new(false);
    let observer = |event: Event| {
        *began.lock().unwrap() |= matches!(event, Event::Engine(_));
        ControlFlow::Continue(())
    };
    let wide = fit(&params(1030, 1), &corpus, &cpu());
    let in_wide = [
        "weight_in(slot) * word_weights",
        "sqrt(weight_in(slot)) * word_weights",
    ];
    for miscompile in [
        ["- total_logs[vector]", "- 2.0 * total_logs[vector]"],
        ["] + base[", "] + 0.0 * base["],
        ["pow(weight, power)", "pow(weight, power * power)"],
        [
            "count_in(slot) + prior[topic_in(slot)]",
            "count_in(slot) + prior[0]",
        ],
        ["own_sums[slot] += sum", "own_sums[slot] = sum"],
        [
            "<= settings.tolerance * document.length",
            "> settings.tolerance * document.length",
        ],
        ["if end > 0u {", "if end > 9999u {"],
        ["count / length * count", "count / length"],
        [
            "log(entry.count / ratios[at])",
            "log2(entry.count / ratios[at])",
        ],
        ["log(max(of_word", "log2(max(of_word"],
        ["settings.keep * cells[item]", "settings.gain * cells[item]"],
        ["(shifted - 0.5) * growth", "shifted * growth"],
        ["prior * (growth +", "prior * (-growth +"],
        in_wide,
    ] {
        let Some(engine) = miscompiling(miscompile[0], miscompile[1]) else {
            return;
        };
        let params = lda(Method::Variational, 4, 1);
        let outcome = match miscompile == in_wide {
            true => bound(&wide, &corpus, &engine, &observer).map(drop),
            false => params
                .fit(&corpus, &whole_vocabulary(&corpus), &engine, &observer)
                .map(drop),
        };
        assert_blames_the_gpu(outcome, miscompile[1]);
        assert!(!*began.lock().unwrap(), "{miscompile:?}");
    }
}

#[test]
fn counts_that_lose_tokens_end_a_run_though_the_probe_has_passed() {
    // No document of the probe has this place.
    let wrong = "set_count(slot, fresh * f32(document_row != 30u))";
    let Some(engine) = miscompiling("set_count(slot, fresh)", wrong) else {
        return;
    };
    let corpus = awkward_corpus(36, 25);
    let outcome =
        lda(Method::Variational, 4, 1).fit(&corpus, &whole_vocabulary(&corpus), &engine, &Silent);
    assert_mentions(
        &outcome.unwrap_err().to_string(),
        &["the GPU", "total the tokens"],
    );
}
