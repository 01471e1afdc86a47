//! One seed, one model file, whatever runs it.

use semlat::compute::SimdLevel;
use semlat::models::lda::{Alpha, LdaParams};
use semlat::testing::{GpuOptions, Planted, selftest};
use semlat::{Corpus, Engine, Silent, Tokenizer};

use crate::support::*;

const PLANTED: Planted = Planted {
    documents: 150,
    mean_tokens: 40,
    topics: 5,
    words: 120,
    seed: 2,
};

/// Short documents, with empty ones first, last and in between, and one of a single token.
fn awkward_corpus(extra: Option<String>) -> Corpus {
    let mut texts: Vec<String> = PLANTED.texts().chain(extra).collect();
    for at in [0, 17, 18] {
        texts.insert(at, String::new());
    }
    texts.extend(["w3".to_owned(), String::new()]);
    Corpus::from_texts(texts, Tokenizer::Pretokenized)
}

fn gpu_variants(small_tiles: u64) -> Vec<(String, Engine)> {
    let variants = [
        (false, None, None),
        (true, None, None),
        (false, None, Some(small_tiles)),
        // The widths of real cards, whatever this adapter's own.
        (false, Some(32), None),
        (true, Some(64), Some(small_tiles)),
    ];
    let open = |(without_subgroups, lanes, binding_limit)| {
        let options = GpuOptions {
            without_subgroups,
            lanes,
            binding_limit,
            ..Default::default()
        };
        Some((format!("{options:?}"), gpu(options)?))
    };
    variants.into_iter().map_while(open).collect()
}

fn assert_same_bytes_everywhere(params: &LdaParams, corpus: &Corpus, gpus: &[(String, Engine)]) {
    let bytes = |engine: &Engine| {
        let desk = Desk::new();
        fit(params, corpus, engine)
            .save(desk.path("m.slm"))
            .unwrap();
        desk.read("m.slm")
    };
    let expected = bytes(&Engine::Reference);
    for level in SimdLevel::available() {
        for threads in [1, 2, 7] {
            let found = with_threads(threads, || bytes(&Engine::Cpu(level)));
            assert!(found == expected, "{level}, {threads} threads, {params:?}");
        }
    }
    for (name, engine) in gpus {
        assert!(bytes(engine) == expected, "{name}, {params:?}");
    }
}

#[test]
fn few_topics_give_the_same_bytes_on_every_engine() {
    let corpus = awkward_corpus(None);
    let gpus = gpu_variants(4 << 10);
    for topics in [1, 3, 16, 17, 100, 255, 256] {
        // Long enough for the priors to be learned and then used.
        assert_same_bytes_everywhere(&params(topics, 12), &corpus, &gpus);
    }
}

#[test]
fn many_topics_give_the_same_bytes_on_every_engine() {
    let corpus = awkward_corpus(None);
    for (topics, sweeps, small_tiles) in [
        (257, 12, 16 << 10),
        (1001, 3, 64 << 10),
        (4096, 2, 256 << 10),
    ] {
        assert_same_bytes_everywhere(&params(topics, sweeps), &corpus, &gpu_variants(small_tiles));
    }
}

#[test]
fn the_most_topics_give_the_same_bytes_on_every_engine() {
    let corpus = Corpus::from_texts(PLANTED.texts().take(20), Tokenizer::Pretokenized);
    assert_same_bytes_everywhere(
        &params(65_535, 2),
        &corpus,
        gpu_variants(8 << 20).get(..1).unwrap_or_default(),
    );
}

#[test]
fn a_document_of_100_000_tokens_gives_the_same_bytes_on_every_engine() {
    let source = Planted {
        documents: 4000,
        ..PLANTED
    };
    let text: String = source.texts().collect();
    let long: Vec<&str> = text.split_whitespace().take(100_000).collect();
    assert_eq!(long.len(), 100_000);
    let corpus = awkward_corpus(Some(long.join(" ")));
    for (topics, small_tiles) in [(21, 4 << 10), (700, 128 << 10)] {
        assert_same_bytes_everywhere(&params(topics, 2), &corpus, &gpu_variants(small_tiles));
    }
}

#[test]
fn priors_at_their_limits_give_the_same_bytes_on_every_engine() {
    let corpus = awkward_corpus(None);
    let gpus = gpu_variants(64 << 10);
    for topics in [9, 300] {
        for (alpha, beta) in [(1e-6, 1e-6), (1e4, 1e-6), (1e-6, 1e4), (1e4, 1e4)] {
            let params = LdaParams {
                alpha: Alpha::EachTopic(alpha),
                beta,
                learn_priors: false,
                ..params(topics, 4)
            };
            assert_same_bytes_everywhere(&params, &corpus, gpus.get(..1).unwrap_or_default());
        }
    }
}

#[test]
fn every_row_width_matches_the_reference_with_all_threads_at_work() {
    let planted = Planted {
        documents: 3000,
        ..PLANTED
    };
    let corpus = planted.corpus();
    for topics in (1..=17).map(|vectors| 16 * vectors - 5) {
        let expected = fit(&params(topics, 2), &corpus, &Engine::Reference);
        assert!(
            with_threads(7, || fit(&params(topics, 2), &corpus, &cpu())) == expected,
            "{topics}"
        );
    }
}

#[test]
fn another_seed_gives_another_model() {
    let corpus = awkward_corpus(None);
    let with_seed = |seed| {
        fit(
            &LdaParams {
                seed,
                ..params(5, 5)
            },
            &corpus,
            &cpu(),
        )
    };
    assert_ne!(with_seed(1).counts(), with_seed(2).counts());
}

#[test]
fn shares_agree_between_engines_and_do_not_depend_on_threads() {
    let corpus = awkward_corpus(Some(PLANTED.texts().collect()));
    for topics in [1, 21, 300] {
        let model = fit(&params(topics, 60), &corpus, &cpu());
        let shares = |engine: &Engine| model.transform(&corpus, engine, &Silent).unwrap().shares;
        let expected = shares(&Engine::Reference);
        let on_cpu = shares(&cpu());
        assert_eq!(with_threads(7, || shares(&cpu())), on_cpu);
        let on_gpus = gpu_variants(64 << 10)
            .into_iter()
            .take(if topics < 100 { 5 } else { 3 });
        for found in on_gpus.map(|(_, engine)| shares(&engine)).chain([on_cpu]) {
            let gap = (found - &expected).fold(0.0f32, |gap, d| gap.max(d.abs()));
            assert!(gap < 1e-3, "{topics} topics: {gap}");
        }
    }
}

#[test]
fn a_gpu_pass_that_spans_several_dispatches_gives_the_same_shares() {
    let Some(gpu) = gpu(GpuOptions::default()) else {
        return;
    };
    let model = fit(&params(4096, 20), &awkward_corpus(None), &cpu());
    let texts = [PLANTED.texts().take(20).collect(), "w1 w2".to_owned()];
    let documents = Corpus::from_texts(texts, Tokenizer::Pretokenized);
    assert!(documents.words().len() * 4096 > 1 << 18);
    let shares = |engine| model.transform(&documents, engine, &Silent).unwrap().shares;
    assert!(
        (shares(&gpu) - shares(&Engine::Reference))
            .iter()
            .all(|gap| gap.abs() < 1e-3)
    );
}

#[test]
fn the_selftest_passes() {
    let engines: Vec<Engine> = gpu(GpuOptions::default())
        .into_iter()
        .chain([cpu()])
        .collect();
    let checks = selftest(&engines).unwrap();
    assert!(checks.len() >= 4 * engines.len());
    assert!(checks.iter().all(|check| check.passed), "{checks:#?}");
}
