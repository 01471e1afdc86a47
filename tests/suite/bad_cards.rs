//! An adapter that drops work, garbles what it sends or computes wrongly ends every job in an error.

use semlat::models::Stepwise;
use semlat::models::lda::LdaParams;
use semlat::models::lsa::LsaParams;
use semlat::models::plsi::PlsiParams;
use semlat::models::topic::Method;
use semlat::models::word2vec::Word2VecParams;
use semlat::similarity::{Comparison, Metric, Rows};
use semlat::testing::{Faults, GpuOptions, KMeans, selftest, take_gpu_work};
use semlat::train::Run;
use semlat::{Corpus, Engine, Error, Result, Silent};

use crate::generated::Story;
use crate::support::*;

pub fn bad_card(faults: Faults) -> Option<Engine> {
    gpu(GpuOptions {
        faults,
        ..Default::default()
    })
}

pub fn miscompiling(right: &'static str, wrong: &'static str) -> Option<Engine> {
    bad_card(Faults {
        miscompile: Some([right, wrong]),
        ..Default::default()
    })
}

fn corpus() -> Corpus {
    Story::new(8, 300, 1).corpus(400, 60)
}

fn run_every_job(engine: &Engine) -> Vec<(&'static str, Result<()>)> {
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    let lda = |method, topics| {
        let params = LdaParams {
            method,
            ..params(topics, 3)
        };
        params.fit(&corpus, &vocabulary, engine, &Silent).map(drop)
    };
    let plsi = PlsiParams {
        iterations: Some(2),
        ..Default::default()
    };
    let vectors = Word2VecParams {
        dimensions: 8,
        epochs: Some(2),
        ..Default::default()
    };
    let model = fit(&params(8, 20), &corpus, &cpu());
    let rows = Rows::from(model.transform(&corpus, &cpu(), &Silent).unwrap().shares);
    let comparison = Comparison::new(&rows, &rows, Metric::Cosine).unwrap();
    let k_means = KMeans {
        clusters: 4,
        restarts: 1,
        seed: 1,
    };
    vec![
        ("dense gibbs", lda(Method::Gibbs, 8)),
        ("sparse gibbs", lda(Method::Gibbs, 300)),
        ("variational", lda(Method::Variational, 8)),
        ("online", lda(Method::Online, 8)),
        (
            "plsi",
            plsi.fit(&corpus, &vocabulary, engine, &Silent).map(drop),
        ),
        (
            "ctm",
            crate::stm::ctm(8, Some(2))
                .fit(&corpus, &vocabulary, engine, &Silent)
                .map(drop),
        ),
        (
            "word2vec",
            vectors.fit(&corpus, &vocabulary, engine, &Silent).map(drop),
        ),
        (
            "transform",
            model.transform(&corpus, engine, &Silent).map(drop),
        ),
        (
            "lsa",
            LsaParams::default()
                .fit(
                    &corpus,
                    vocabulary.clone(),
                    &Default::default(),
                    engine,
                    &Silent,
                )
                .map(drop),
        ),
        ("matrix", comparison.matrix(engine, &Silent).map(drop)),
        (
            "top n",
            comparison.nearest(3, engine, &Silent, |_, _| Ok(())),
        ),
        ("k-means", k_means.fit(&rows, engine, &Silent).map(drop)),
    ]
}

#[test]
fn every_job_fails_on_a_card_that_drops_work_or_sends_zeros_even_after_its_probe() {
    for after in [None, Some(0)] {
        for (drop_over, zero_over) in [(Some(1), None), (None, Some(64))] {
            let faults = Faults {
                drop_over,
                zero_over,
                after,
                miscompile: None,
            };
            let Some(engine) = bad_card(faults) else {
                return;
            };
            for (job, outcome) in run_every_job(&engine) {
                assert!(
                    matches!(outcome, Err(Error::Gpu(_))),
                    "{job}, {faults:?}: {outcome:?}"
                );
            }
        }
    }
}

#[test]
fn gibbs_goes_on_with_the_cpu_to_the_same_model_when_a_card_goes_bad_midway() {
    let Some(engine) = bad_card(Faults {
        drop_over: Some(1),
        after: Some(40),
        ..Default::default()
    }) else {
        return;
    };
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    let params = params(100, 60);
    let failure = params
        .fit(&corpus, &vocabulary, &engine, &Silent)
        .unwrap_err();
    assert_mentions(
        &failure.to_string(),
        &["did not run all of its work", "`device: cpu`"],
    );
    let run = Run {
        fallback: Some(cpu()),
        ..Run::new(&engine, &Silent)
    };
    assert!(params.fit_in(&corpus, &vocabulary, &run).unwrap() == fit(&params, &corpus, &cpu()));
}

/// One weight in 64 is one unit too large in its last place, which changes no draw of a short run.
const LAST_PLACE: [&str; 2] = [
    "return pinned(vec4<f32>(of_word) + sweep.beta);",
    "return bitcast<vec4<f32>>(bitcast<vec4<u32>>(vec4<f32>(of_word) + sweep.beta) + vec4<u32>(of_word % 64u == vec4(3u)));",
];

#[test]
fn the_gibbs_probe_notices_a_fault_in_each_kernel() {
    let corpus = corpus();
    let vocabulary = whole_vocabulary(&corpus);
    for (topics, [right, wrong]) in [
        (100, LAST_PLACE),
        (1000, LAST_PLACE),
        (100, ["u32(2u * remainder > divisor)", "0u"]),
        (
            100,
            [
                "count(piece, word, after, 1u);",
                "count(piece, word, before, 1u);",
            ],
        ),
        (
            100,
            [
                "document_counts[piece.counts + topic], change)",
                "document_counts[piece.counts], change)",
            ],
        ),
        (100, ["seed_counts[index].change", "1u"]),
        (100, ["tally(topic, count, 1u)", "tally(topic, 1u, count)"]),
        (
            100,
            [
                "tally(first_topic + place, count, 1u)",
                "tally(first_topic, count, 1u)",
            ],
        ),
        (
            100,
            [
                "tally(TOPICS, local_index, times)",
                "tally(TOPICS, 1u, times * local_index)",
            ],
        ),
        (1000, ["scale = rescale(", "_ = rescale("]),
        (
            1000,
            ["another(random), others_mass", "random, others_mass"],
        ),
        (
            1000,
            [
                "atomicStore(&table[row + CHANGED_FLAG], 1u)",
                "atomicStore(&table[row + CHANGED_FLAG], topic % 2u)",
            ],
        ),
    ] {
        let Some(engine) = miscompiling(right, wrong) else {
            return;
        };
        let outcome = params(topics, 1).fit(&corpus, &vocabulary, &engine, &Silent);
        assert!(
            matches!(outcome, Err(Error::Gpu(_))),
            "{topics} topics, {wrong}"
        );
    }
}

#[test]
fn the_selftest_notices_an_error_in_the_last_place_of_gibbs_weights_and_blames_nothing_else() {
    let Some(engine) = miscompiling(LAST_PLACE[0], LAST_PLACE[1]) else {
        return;
    };
    for check in selftest(&[engine]).unwrap() {
        assert_eq!(
            check.passed,
            !check.kernel.starts_with("gibbs"),
            "{check:?}"
        );
    }
}

#[test]
fn a_gibbs_sweep_with_learned_priors_moves_no_table_and_keeps_within_the_projected_memory() {
    let corpus = Story::new(8, 3000, 1).corpus(1000, 60);
    let vocabulary = whole_vocabulary(&corpus);
    for topics in [100, 300] {
        let work = |sweeps| {
            let Engine::Gpu(card) = gpu(GpuOptions::default())? else {
                return None;
            };
            fit(&params(topics, sweeps), &corpus, &Engine::Gpu(card.clone()));
            Some(take_gpu_work(&card).unwrap())
        };
        let Some((short, long)) = work(10).zip(work(20)) else {
            return;
        };
        let of_ten_sweeps = long.bytes_up + long.bytes_down - short.bytes_up - short.bytes_down;
        let table = 4 * (vocabulary.len() * topics) as u64;
        assert!(of_ten_sweeps < table / 20, "{of_ten_sweeps} bytes");
        let projected = params(topics, 20)
            .estimate(&corpus, &vocabulary)
            .unwrap()
            .1
            .gpu;
        assert!(
            (long.peak_bytes..2 * long.peak_bytes).contains(&projected),
            "{projected} for {long:?}"
        );
    }
}
