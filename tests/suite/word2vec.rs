//! Training word vectors. `selftest` compares single steps, in engines.rs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::models::vectors::{Method, Ngrams, WordVectors};
use semlat::models::word2vec::Word2VecParams;
use semlat::testing::GpuOptions;
use semlat::{Corpus, Engine, Silent};

use crate::generated::corpus_of;
use crate::support::*;

pub const NGRAMS: Ngrams = Ngrams {
    shortest: 3,
    longest: 5,
    buckets: 5000,
};
pub const KINDS: [(Method, Option<Ngrams>); 3] = [
    (Method::Cbow, None),
    (Method::Skipgram, None),
    (Method::Skipgram, Some(NGRAMS)),
];

/// Each document takes its words from one of two groups, `a0`... and `b0`..., but for a part that is `the`.
pub fn two_groups(documents: usize, words: usize, part_the: f64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut word = |group| match random.random_bool(part_the) {
        true => "the ".to_owned(),
        false => format!("{group}{} ", random.random_range(0..words)),
    };
    (0..documents)
        .map(|document| (0..20).map(|_| word(['a', 'b'][document % 2])).collect())
        .collect()
}

pub fn settings(
    (method, ngrams): (Method, Option<Ngrams>),
    dimensions: usize,
    epochs: u32,
) -> Word2VecParams {
    Word2VecParams {
        method: Some(method),
        ngrams,
        dimensions,
        epochs: Some(epochs),
        sample: Some(0.0),
        ..Default::default()
    }
}

pub fn train(params: &Word2VecParams, corpus: &Corpus, engine: &Engine) -> WordVectors {
    params
        .fit(corpus, &whole_vocabulary(corpus), engine, &Silent)
        .unwrap()
}

pub fn losses(model: &WordVectors) -> Vec<f64> {
    model
        .training()
        .unwrap()
        .epochs
        .iter()
        .map(|epoch| epoch.loss)
        .collect()
}

/// Whether the nearest words to `a0` and to `b0` are the rest of their own groups.
fn finds_the_groups(model: &WordVectors, words: usize) -> bool {
    ["a", "b"].iter().all(|group| {
        let found = model.neighbors(
            &[&format!("{group}0")],
            &[],
            words - 1,
            semlat::compute::SimdLevel::best(),
        );
        found
            .unwrap()
            .iter()
            .all(|neighbor| neighbor.word.starts_with(group))
    })
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads_and_twice_on_a_gpu() {
    let corpus = corpus_of(
        two_groups(1500, 300, 0.2)
            .into_iter()
            .chain([String::new(), "a1".to_owned()]),
    );
    for kind in KINDS {
        let bytes = |engine: &Engine, seed| {
            let params = Word2VecParams {
                sample: Some(0.01),
                batch_size: Some(500),
                seed,
                ..settings(kind, 70, 2)
            };
            let desk = Desk::new();
            train(&params, &corpus, engine)
                .save(desk.path("m.slm"))
                .unwrap();
            desk.read("m.slm")
        };
        let [one, two, seven] = [1, 2, 7].map(|threads| with_threads(threads, || bytes(&cpu(), 1)));
        assert!(
            one == two && one == seven && one != bytes(&cpu(), 2),
            "{kind:?}"
        );
        if let Some(gpu) = gpu(GpuOptions::default()) {
            assert!(
                bytes(&gpu, 1) == with_threads(1, || bytes(&gpu, 1)),
                "{kind:?}"
            );
        }
    }
}

#[test]
fn every_row_length_has_the_references_loss_at_every_level() {
    let corpus = corpus_of(two_groups(60, 30, 0.1));
    for dimensions in [1, 60, 100, 128, 150, 210] {
        for kind in KINDS {
            let params = settings(kind, dimensions, 2);
            let expected = losses(&train(&params, &corpus, &Engine::Reference))[1];
            for level in semlat::compute::SimdLevel::available() {
                let found = losses(&train(&params, &corpus, &Engine::Cpu(level)))[1];
                assert!(
                    (found / expected - 1.0).abs() < 1e-4,
                    "{kind:?}, {dimensions}, {level}"
                );
            }
        }
    }
}

#[test]
fn any_window_negatives_and_threads_give_the_references_vectors() {
    let corpus = corpus_of(
        two_groups(40, 30, 0.1)
            .into_iter()
            .chain([two_groups(12, 30, 0.1).join(" ")]),
    );
    for kind in KINDS.into_iter().chain([(Method::Cbow, Some(NGRAMS))]) {
        for (dimensions, window, negatives, batch_size, threads) in [
            (100, 1, 1, 1, 2),
            (65, 40, 6, 48, 3),
            (300, 3, 11, 100, 4),
            (20, 250, 12, 600, 9),
        ] {
            let params = Word2VecParams {
                window: Some(window),
                negatives: Some(negatives),
                batch_size: Some(batch_size),
                ..settings(kind, dimensions, 2)
            };
            let rows = |engine: &Engine| {
                let model = train(&params, &corpus, engine);
                model
                    .rows(0..model.vocabulary().len())
                    .unwrap()
                    .into_owned()
            };
            let found = with_threads(threads, || rows(&cpu()));
            let truth = rows(&Engine::Reference);
            let largest = truth
                .iter()
                .fold(0.0, |most: f32, value| most.max(value.abs()));
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-3 * largest;
            assert!(
                found.iter().zip(&truth).all(is_near),
                "{kind:?}, window {window}"
            );
        }
    }
}

#[test]
fn every_engine_ends_at_the_same_quality() {
    let corpus = corpus_of(two_groups(1000, 30, 0.1));
    let tiled = GpuOptions {
        binding_limit: Some(4 << 10),
        ..Default::default()
    };
    for kind in KINDS {
        let params = settings(kind, 24, 3);
        let expected = losses(&train(&params, &corpus, &Engine::Reference));
        for engine in [cpu()].into_iter().chain(gpu(tiled)) {
            let model = train(&params, &corpus, &engine);
            assert!(finds_the_groups(&model, 30), "{kind:?} on {engine}");
            assert!(
                (losses(&model)[2] / expected[2] - 1.0).abs() < 1e-3,
                "{kind:?} on {engine}"
            );
        }
    }
}

#[test]
fn training_stays_useful_on_few_words_on_one_that_is_half_the_text_and_on_bursts() {
    let mut bursts = two_groups(3000, 50, 0.0);
    (0..30).for_each(|burst| bursts[100 * burst] = format!("rrrrrr{burst} ").repeat(40));
    for (texts, words) in [
        (two_groups(3000, 10, 0.0), 10),
        (two_groups(3000, 50, 0.5), 50),
        (bursts, 50),
    ] {
        let corpus = corpus_of(texts);
        for (kind, dimensions) in KINDS
            .into_iter()
            .flat_map(|kind| [1, 50, 300, 1000].map(|d| (kind, d)))
        {
            let model = train(&settings(kind, dimensions, 3), &corpus, &cpu());
            let values = model.rows(0..model.vocabulary().len()).unwrap();
            assert!(
                values.iter().all(|value| value.abs() < 20.0),
                "{kind:?}, {dimensions}"
            );
            // One dimension is used up in learning that most pairs are negatives.
            let untrained = losses(&train(
                &Word2VecParams {
                    learning_rate: Some(1e-9),
                    ..settings(kind, 1, 1)
                },
                &corpus,
                &cpu(),
            ));
            assert!(
                losses(&model)[2] < 0.75 * untrained[0],
                "{kind:?}, {dimensions}"
            );
            assert!(
                dimensions == 1 || finds_the_groups(&model, words),
                "{kind:?}, {dimensions}, {words}"
            );
        }
    }
}

#[test]
fn the_end_of_a_long_document_is_trained() {
    let corpus = corpus_of(["aa bb ".repeat(5000) + &"yy zz ".repeat(50)]);
    let params = settings(KINDS[0], 10, 2);
    let model = train(&params, &corpus, &cpu());
    assert!(
        model
            .training()
            .unwrap()
            .epochs
            .iter()
            .all(|epoch| epoch.tokens == 10_100)
    );
    let still = train(
        &Word2VecParams {
            learning_rate: Some(1e-9),
            ..params
        },
        &corpus,
        &cpu(),
    );
    let before = still.vector("zz").unwrap();
    let after = model.vector("zz").unwrap();
    assert!(
        before
            .iter()
            .zip(&*after)
            .any(|(a, b)| (a - b).abs() > 0.05)
    );
}

#[test]
fn the_loss_of_a_long_epoch_is_summed_without_drift() {
    // Untrained, each of the six outputs costs ln 2, and the total passes 2^24.
    let text: String = (0..1000).map(|word| format!("w{word} ")).collect();
    let corpus = corpus_of(std::iter::repeat_n(text, 5000));
    let params = Word2VecParams {
        learning_rate: Some(1e-9),
        ..settings(KINDS[0], 1, 1)
    };
    let skipped = 5.0 / 1000.0;
    let loss = losses(&train(&params, &corpus, &cpu()))[0];
    assert!(
        (loss / ((6.0 - skipped) * 2f64.ln()) - 1.0).abs() < 1e-4,
        "{loss}"
    );
}

#[test]
fn subsampling_keeps_the_part_that_its_formula_gives() {
    let corpus = corpus_of(two_groups(5000, 5000, 0.5));
    let params = Word2VecParams {
        sample: Some(0.01),
        ..settings(KINDS[0], 1, 1)
    };
    let kept = train(&params, &corpus, &cpu()).training().unwrap().epochs[0].tokens as f64;
    let ratio: f64 = 0.01 / 0.5;
    assert!(
        (kept / (50_000.0 * (1.0 + ratio.sqrt() + ratio)) - 1.0).abs() < 0.01,
        "{kept}"
    );
}

#[test]
fn an_update_adds_new_words_beside_their_kind_and_leaves_absent_ones_alone() {
    let desk = Desk::new();
    let texts = two_groups(2000, 20, 0.0);
    desk.write("old.txt", texts.join("\n"));
    let new = texts
        .iter()
        .step_by(2)
        .filter(|text| text.contains("a7 "))
        .take(300)
        .map(|text| text.replace("a7 ", "novel "));
    desk.write("new.txt", Vec::from_iter(new).join("\n"));
    for kind in ["word2vec", "fasttext"] {
        desk.run(&format!(
            "train {kind} old.txt --dimensions 16 --epochs 3 --window 3 --sample 0 -o old.slm"
        ));
        let summary = desk
            .run(&format!(
                "train {kind} new.txt --update old.slm --epochs 3 --sample 0 -o new.slm"
            ))
            .1;
        assert_mentions(&summary, &["1 word to 40 words"]);
        let near = desk.json("neighbors new.slm novel");
        assert!(
            near.iter()
                .all(|row| row["word"].as_str().unwrap().starts_with('a')),
            "{kind}"
        );
        let [old, new] =
            ["old.slm", "new.slm"].map(|name| WordVectors::open(desk.path(name)).unwrap());
        let gaps = (old
            .vector("b3")
            .unwrap()
            .iter()
            .zip(&*new.vector("b3").unwrap()))
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max);
        assert!(
            gaps < 1e-5 && new.vocabulary().counts().is_sorted_by(|a, b| a >= b),
            "{kind}"
        );
        assert_eq!(
            (losses(&new).len(), new.training().unwrap().settings.window),
            (6, 3)
        );
    }
}

#[test]
fn stop_words_are_kept_unless_asked_and_misspelt_words_get_fasttext_vectors() {
    let desk = Desk::with_model();
    desk.run("train fasttext sample.csv -o f.slm");
    desk.run("train word2vec sample.csv --language english --epochs 1 -o w.slm");
    assert_eq!(desk.json("neighbors f.slm the").len(), 10);
    assert_mentions(
        &desk.error("neighbors w.slm the", 1),
        &["no vector for `the`"],
    );
    assert_eq!(
        desk.json("neighbors f.slm Telescoppe")[0]["word"],
        "telescope"
    );
    assert_mentions(
        &desk.error("neighbors w.slm telescpoe", 1),
        &["Near spellings: `telescope`"],
    );
}

#[test]
fn an_update_keeps_stop_words_out_and_a_diverged_one_saves_nothing() {
    let desk = Desk::with_model();
    desk.run("train word2vec sample.csv --language english -o w.slm");
    desk.write(
        "more.txt",
        "the moon and the stars\nthe dough in the oven\n".repeat(5),
    );
    desk.run("train word2vec more.txt --update w.slm -o w.slm");
    assert_mentions(&desk.error("neighbors w.slm the", 1), &["no vector"]);

    // Values this large saturate every prediction, wrongly for half of them.
    desk.run("export w.slm --format fasttext -o w.bin");
    let mut bytes = desk.read("w.bin");
    let last = bytes.rchunks_exact_mut(4).take(1000);
    last.for_each(|value| value.copy_from_slice(&1e6f32.to_le_bytes()));
    desk.write("w.bin", bytes);
    desk.run("import w.bin -o big.slm");
    let before = desk.read("big.slm");
    assert_mentions(
        &desk.error("train word2vec sample.csv --update big.slm -o big.slm", 1),
        &["diverged"],
    );
    assert!(desk.read("big.slm") == before);
}

#[test]
fn wide_windows_with_many_negatives_and_tiny_corpora_train_under_the_other_defaults() {
    let corpus = corpus_of(two_groups(300, 30, 0.2).chunks(10).map(<[_]>::concat));
    let params = Word2VecParams {
        window: Some(100),
        negatives: Some(100),
        ..settings(KINDS[1], 8, 2)
    };
    assert!(losses(&train(&params, &corpus, &cpu())).is_sorted_by(|a, b| a > b));
    let tiny = train(
        &Word2VecParams::default(),
        &corpus_of(two_groups(20, 10, 0.0)),
        &cpu(),
    );
    assert!(finds_the_groups(&tiny, 10) && tiny.training().unwrap().epochs[0].tokens == 400);
}
