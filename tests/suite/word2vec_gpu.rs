//! Word vectors on a GPU: every shape of its kernels, what crosses to it, and its faults.

use semlat::compute::gpu::GpuWork;
use semlat::models::Stepwise;
use semlat::models::vectors::{Method, WordVectors};
use semlat::models::word2vec::Word2VecParams;
use semlat::testing::{Faults, GpuOptions};
use semlat::{Corpus, Engine, Error, Result, Silent};

use crate::adapters::{assert_fails_its_probe, faults_after, take_work};
use crate::generated::corpus_of;
use crate::long_runs::CHECKPOINT;
use crate::support::*;
use crate::word2vec::{KINDS, NGRAMS, losses, settings, train, two_groups};

fn try_on(options: GpuOptions, params: &Word2VecParams) -> Option<Result<WordVectors>> {
    let corpus = corpus_of(two_groups(40, 30, 0.1));
    Some(params.fit(&corpus, &whole_vocabulary(&corpus), &gpu(options)?, &Silent))
}

fn values(model: &WordVectors) -> Vec<f32> {
    let words = model.vocabulary().len();
    model.rows(0..words).unwrap().into_owned()
}

fn assert_agrees(options: GpuOptions, params: &Word2VecParams, corpus: &Corpus) {
    let Some(engine) = gpu(options) else { return };
    let found = train(params, corpus, &engine);
    let truth = train(params, corpus, &Engine::Reference);
    let expected = values(&truth);
    let largest = expected.iter().fold(0.0, |max: f32, x| max.max(x.abs()));
    // Long rows start so small that the table's steps of 2^-23 show.
    let allowed = (1e-3 * largest).max(2e-6);
    let mut pairs = values(&found).into_iter().zip(expected);
    assert!(
        pairs.all(|(a, b)| (a - b).abs() < allowed),
        "{params:?} {options:?}"
    );
    let mut pairs = losses(&found).into_iter().zip(losses(&truth));
    assert!(pairs.all(|(a, b)| (a / b - 1.0).abs() < 1e-4), "{params:?}");
}

fn work_of(params: &Word2VecParams, corpus: &Corpus) -> Option<GpuWork> {
    let engine = gpu(GpuOptions::default())?;
    train(params, corpus, &engine);
    Some(take_work(&engine))
}

#[test]
fn the_largest_window_negatives_and_dimensions_give_the_references_vectors() {
    let one_document = corpus_of([two_groups(14, 30, 0.1).join(" ")]);
    let short = corpus_of(two_groups(4, 30, 0.1));
    for kind in [KINDS[1], (Method::Cbow, Some(NGRAMS))] {
        for (dimensions, window, negatives, corpus) in [
            (1, 1, 1, &short),
            (40, 250, 2, &one_document),
            (10, 3, 100, &short),
            (4096, 2, 2, &short),
        ] {
            let params = Word2VecParams {
                window: Some(window),
                negatives: Some(negatives),
                batch_size: Some(48),
                ..settings(kind, dimensions, 2)
            };
            assert_agrees(GpuOptions::default(), &params, corpus);
        }
    }
}

#[test]
fn any_lanes_and_tiles_give_the_references_vectors() {
    let corpus = corpus_of(two_groups(15, 30, 0.1));
    for kind in [KINDS[0], KINDS[2]] {
        for (lanes, without_subgroups, binding_limit) in [
            (Some(4), false, None),
            (Some(32), false, None),
            (None, true, None),
            (None, false, Some(8 << 10)),
        ] {
            let options = GpuOptions {
                lanes,
                without_subgroups,
                binding_limit,
                ..Default::default()
            };
            let params = Word2VecParams {
                batch_size: Some(64),
                ..settings(kind, 50, 2)
            };
            assert_agrees(options, &params, &corpus);
        }
    }
}

#[test]
fn short_dispatches_change_no_bit() {
    // The second has too many gradients for workgroup memory.
    for (kind, dimensions) in [(KINDS[0], 20), (KINDS[1], 700), (KINDS[2], 20)] {
        let params = Word2VecParams {
            negatives: Some(9),
            batch_size: Some(200),
            ..settings(kind, dimensions, 1)
        };
        let [whole, cut] = [None, Some(50_000)].map(|dispatch_operations| {
            let options = GpuOptions {
                dispatch_operations,
                ..Default::default()
            };
            let model = try_on(options, &params)?.unwrap();
            Some((values(&model), losses(&model)))
        });
        assert!(whole == cut, "{kind:?}");
    }
}

#[test]
fn a_step_is_three_dispatches_and_only_tokens_and_losses_cross() {
    const STEPS: u64 = 10;
    const WINDOWS: u64 = 160;
    let corpus = corpus_of(two_groups(80, 30, 0.1));
    for kind in KINDS {
        let [Some(one), Some(two)] = [1, 2].map(|epochs| {
            let params = Word2VecParams {
                batch_size: Some(WINDOWS as usize),
                ..settings(kind, 100, epochs)
            };
            work_of(&params, &corpus)
        }) else {
            return;
        };
        assert_eq!(two.dispatches - one.dispatches, 3 * STEPS);
        assert!(two.bytes_up - one.bytes_up < 5 * STEPS * WINDOWS);
        assert_eq!(two.bytes_down - one.bytes_down, 8 * WINDOWS);
    }
}

#[test]
fn the_planned_gpu_memory_is_a_near_upper_bound() {
    let corpus = corpus_of(two_groups(100, 300, 0.1));
    for kind in KINDS {
        for batch_size in [None, Some(2048)] {
            let params = Word2VecParams {
                batch_size,
                ..settings(kind, 100, 1)
            };
            let (_, resources) = params
                .estimate(&corpus, &whole_vocabulary(&corpus))
                .unwrap();
            let Some(work) = work_of(&params, &corpus) else {
                return;
            };
            let ratio = resources.gpu as f64 / work.peak_bytes as f64;
            assert!((1.0..1.05).contains(&ratio), "{kind:?}: {ratio}");
        }
    }
}

fn with_faults(faults: Faults, params: &Word2VecParams) -> Option<Result<WordVectors>> {
    let options = GpuOptions {
        faults,
        ..Default::default()
    };
    try_on(options, params)
}

fn planted(wrong: [&'static str; 2]) -> Faults {
    Faults {
        miscompile: Some(wrong),
        ..Default::default()
    }
}

#[test]
fn the_probe_finds_a_wrong_operation_in_each_kernel() {
    for (kind, wrong) in [
        (KINDS[0], ["sum += word_vectors", "sum -= word_vectors"]),
        (
            KINDS[2],
            ["sources[cell] += value", "sources[cell] = value"],
        ),
        (KINDS[1], ["fma(x.w, y.w,", "fma(x.w, y.z,"]),
        (KINDS[1], ["countOneBits(input.windows)", "1u"]),
        (KINDS[1], ["max(-margin, 0.0) + tail", "tail"]),
        (KINDS[0], ["(damping * ONE)", "(damping * 1.01 * ONE)"]),
    ] {
        if let Some(outcome) = with_faults(planted(wrong), &settings(kind, 20, 1)) {
            assert_fails_its_probe(outcome);
        }
    }
}

#[test]
fn faults_that_spare_the_probe_are_found_as_training_runs() {
    let params = Word2VecParams {
        batch_size: Some(128),
        ..settings(KINDS[1], 20, 3)
    };
    let [dropping, zeroing] = faults_after(3);
    // The probe has only two runs in a step, so the planted faults pass it.
    for (faults, cause) in [
        (dropping, "did not run all"),
        (zeroing, "not what it computed"),
        (
            planted(["token != NONE;", "token != NONE && run < 5u;"]),
            "every window",
        ),
        (
            planted(["+= window_loss", "+= window_loss * f32(run < 5u)"]),
            "above 0",
        ),
    ] {
        match with_faults(faults, &params).map(|outcome| outcome.map(drop)) {
            None => return,
            Some(Err(Error::Gpu(problem))) => assert_mentions(&problem.to_string(), &[cause]),
            Some(other) => panic!("{faults:?} gave {other:?}"),
        }
    }
}

#[test]
fn divergence_and_a_loss_near_zero_are_not_blamed_on_the_adapter() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    // Every negative is the word itself, so its vectors grow until they predict it perfectly.
    let one_word = corpus_of(["same ".repeat(2000)]);
    let params = Word2VecParams {
        learning_rate: Some(1.0),
        ..settings(KINDS[0], 20, 3)
    };
    let loss = losses(&train(&params, &one_word, &engine))[2];
    assert!(loss > 0.0 && loss < 0.01, "{loss}");

    // Outputs this large saturate predictions, wrongly for half of them.
    let desk = Desk::with_model();
    desk.run("train word2vec sample.csv --device cpu -o w.slm");
    desk.run("export w.slm --format fasttext -o w.bin");
    desk.write("more.csv", desk.text("sample.csv").replace(" and ", " "));
    for (size, cause) in [(127f32, "diverged"), (1e6, "too large to train on a GPU")] {
        let mut bytes = desk.read("w.bin");
        for (value, place) in bytes.rchunks_exact_mut(4).zip(0..10_000u32) {
            let sign = if place.count_ones() % 2 == 0 {
                1.0
            } else {
                -1.0
            };
            value.copy_from_slice(&(sign * size).to_le_bytes());
        }
        desk.write("big.bin", bytes);
        desk.run("import big.bin -o big.slm");
        let update = "train word2vec more.csv --update big.slm --epochs 1 --device gpu -o x.slm";
        let message = desk.error(&format!("{update} --learning-rate 1"), 1);
        assert!(
            message.contains(cause) && !message.contains("failed"),
            "{message}"
        );
    }
}

/// Never regenerate the fixture.
#[test]
fn a_gpus_checkpoint_of_format_version_1_resumes_on_either_engine() {
    let desk = Desk::new();
    desk.write("c.slc", include_bytes!("../fixtures/version-1.slc"));
    let command = "train word2vec c.slc --dimensions 4 --epochs 12 --batch-size 64";
    let last_loss = |options: &str| {
        let (_, messages) = desk.run(&format!("{command} {options} -o m.slm"));
        assert_eq!(messages.contains("resumed"), options.contains("--resume"));
        losses(&WordVectors::open(desk.path("m.slm")).unwrap())[11]
    };
    let unbroken = last_loss("--device reference");
    for device in &["cpu", "gpu"][..1 + usize::from(has_gpu())] {
        let saved = include_bytes!("../fixtures/version-1-word2vec.checkpoint");
        desk.write(CHECKPOINT, saved);
        let resumed = last_loss(&format!("--device {device} --resume"));
        assert!((resumed / unbroken - 1.0).abs() < 1e-4, "{device}");
    }
}
