//! Variational LDA and pLSI: right by their formulas, and alike on every engine.

use ndarray::Array2;
use semlat::compute::SimdLevel;
use semlat::models::lda::{Alpha, LdaParams, Method};
use semlat::models::plsi::PlsiParams;
use semlat::models::topic::TopicModel;
use semlat::testing::GpuOptions;
use semlat::{Corpus, Engine, Silent};
use statrs::function::gamma::{digamma, ln_gamma};

use crate::generated::{Story, corpus_of};
use crate::support::*;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Lda(Method),
    Plsi(f64),
}

pub const KINDS: [Kind; 4] = [
    Kind::Lda(Method::Variational),
    Kind::Lda(Method::Online),
    Kind::Plsi(1.0),
    Kind::Plsi(0.9),
];

impl Kind {
    pub fn fit(
        self,
        topics: usize,
        iterations: Option<u32>,
        corpus: &Corpus,
        engine: &Engine,
    ) -> TopicModel {
        let topics = Some(topics);
        match self {
            Self::Lda(method) => {
                let mut params = LdaParams {
                    method,
                    topics,
                    iterations,
                    ..Default::default()
                };
                params.online.batch_size = corpus.document_count().div_ceil(3);
                fit(&params, corpus, engine)
            }
            Self::Plsi(tempering) => {
                let params = PlsiParams {
                    topics,
                    iterations,
                    tempering,
                    ..Default::default()
                };
                params
                    .fit(corpus, &whole_vocabulary(corpus), engine, &Silent)
                    .unwrap()
            }
        }
    }
}

/// Empty documents first, last and in between, one of a single token, and a long one.
pub fn awkward_corpus(documents: usize, tokens: usize) -> Corpus {
    let mut texts = Story::new(5, 200, 1).texts(documents, tokens, &[0.1; 5]);
    texts.extend([
        texts[..documents / 4].concat(),
        "w3".to_owned(),
        String::new(),
    ]);
    for at in [0, 17, 18] {
        texts.insert(at, String::new());
    }
    corpus_of(texts)
}

pub fn largest_gap<T: Copy + Into<f64>>(a: &Array2<T>, b: &Array2<T>) -> f64 {
    let rows = a.rows().into_iter().zip(b.rows());
    let gaps = rows.map(|(a, b)| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| (a.into() - b.into()).abs())
            .sum::<f64>()
            / 2.0
    });
    gaps.max_by(f64::total_cmp).unwrap()
}

fn word_ids(model: &TopicModel, corpus: &Corpus) -> Vec<Vec<usize>> {
    let ids = model.vocabulary().map(corpus).unwrap();
    let tokens = corpus.tokens().unwrap();
    let id = |&token: &u32| ids[token as usize].unwrap() as usize;
    corpus
        .spans()
        .map(|span| tokens[span].iter().map(id).collect())
        .collect()
}

/// `selftest` compares single steps, in engines.rs.
#[test]
fn whole_runs_agree_with_the_reference_on_every_engine() {
    let small_tiles = GpuOptions {
        without_subgroups: true,
        lanes: Some(32),
        binding_limit: Some(8 << 10),
        ..Default::default()
    };
    let mut engines = Vec::from_iter(SimdLevel::available().into_iter().map(Engine::Cpu));
    engines.extend(
        [GpuOptions::default(), small_tiles]
            .into_iter()
            .map_while(gpu),
    );
    let corpus = awkward_corpus(120, 40);
    for (kind, iterations) in KINDS.into_iter().zip([1, 4, 1, 20]).chain([(KINDS[0], 20)]) {
        let truth = kind.fit(5, Some(iterations), &corpus, &Engine::Reference);
        let shares = |engine| truth.transform(&corpus, engine, &Silent).unwrap().shares;
        let last = |model: &TopicModel| model.training().curve.last().unwrap().1;
        for engine in &engines {
            let model = kind.fit(5, Some(iterations), &corpus, engine);
            let gaps = [
                largest_gap(&model.topic_word(), &truth.topic_word()),
                (last(&model) - last(&truth)).abs(),
                largest_gap(&shares(engine), &shares(&Engine::Reference)),
            ];
            assert!(
                gaps.iter().all(|&gap| gap < 1e-3),
                "{kind:?} on {engine}: {gaps:?}"
            );
        }
    }
}

#[test]
fn engines_agree_across_shards_and_on_words_in_thousands_of_documents() {
    let corpus = awkward_corpus(9000, 6);
    let truth = KINDS[0].fit(2, Some(2), &corpus, &Engine::Reference);
    for engine in [cpu()].into_iter().chain(gpu(GpuOptions::default())) {
        let model = KINDS[0].fit(2, Some(2), &corpus, &engine);
        let gap = largest_gap(&model.topic_word(), &truth.topic_word());
        assert!(gap < 1e-3, "{engine}: {gap}");
    }
}

#[test]
fn any_thread_count_gives_the_same_bytes_and_so_does_a_second_run_on_a_gpu() {
    let bytes = |kind: Kind, corpus: &Corpus, engine: &Engine| {
        let desk = Desk::new();
        let model = kind.fit(18, Some(3), corpus, engine);
        model.save(desk.path("m.slm")).unwrap();
        assert_eq!(TopicModel::open(desk.path("m.slm")).unwrap(), model);
        (
            desk.read("m.slm"),
            model.transform(corpus, engine, &Silent).unwrap(),
        )
    };
    let large = awkward_corpus(9000, 12);
    let small = awkward_corpus(40, 20);
    for kind in KINDS {
        let [one, two, seven] = [1, 2, 7].map(|n| with_threads(n, || bytes(kind, &large, &cpu())));
        assert!(one == two && one == seven, "{kind:?}");
        if let Some(gpu) = gpu(GpuOptions::default()) {
            let [one, two] = [1, 2].map(|n| with_threads(n, || bytes(kind, &small, &gpu)));
            assert!(one == two, "{kind:?}");
        }
    }
}

#[test]
fn the_bound_and_the_likelihood_never_fall() {
    let sample = Corpus::load(
        SAMPLE,
        &Default::default(),
        semlat::Tokenizer::Unicode,
        &Silent,
    );
    let engines = [(Engine::Reference, 1e-7), (cpu(), 5e-6)];
    let engines = engines
        .into_iter()
        .chain(gpu(GpuOptions::default()).map(|gpu| (gpu, 5e-6)));
    let corpora = [sample.unwrap(), awkward_corpus(100, 30)];
    for (engine, rounding) in engines {
        for corpus in &corpora {
            let fixed = LdaParams {
                method: Method::Variational,
                learn_priors: false,
                alpha: Alpha::EachTopic(0.005),
                beta: 0.005,
                ..params(8, 40)
            };
            let [learned, plsi] =
                [KINDS[0], KINDS[2]].map(|kind| kind.fit(8, Some(40), corpus, &engine));
            for model in [fit(&fixed, corpus, &engine), learned, plsi] {
                let curve = &model.training().curve;
                let rises = curve
                    .windows(2)
                    .all(|pair| pair[1].1 >= pair[0].1 - rounding);
                assert!(
                    curve.len() == 40 && rises && curve[39].1 > curve[0].1,
                    "{engine}: {curve:?}"
                );
            }
        }
    }
}

fn expected_logs(dirichlet: &[f64]) -> Vec<f64> {
    let of_sum = digamma(dirichlet.iter().sum());
    dirichlet.iter().map(|&x| digamma(x) - of_sum).collect()
}

/// The divergence of one Dirichlet distribution from another.
fn divergence(posterior: &[f64], prior: &[f64]) -> f64 {
    let ln_beta =
        |x: &[f64]| x.iter().map(|&x| ln_gamma(x)).sum::<f64>() - ln_gamma(x.iter().sum());
    let terms = posterior.iter().zip(prior).zip(expected_logs(posterior));
    ln_beta(prior) - ln_beta(posterior) + terms.map(|((q, p), log)| (q - p) * log).sum::<f64>()
}

#[test]
fn a_converged_model_is_a_fixed_point_of_the_textbook_update_and_has_the_textbook_bound() {
    let corpus = Story::new(3, 60, 2).corpus(80, 30);
    let params = LdaParams {
        method: Method::Variational,
        learn_priors: false,
        alpha: Alpha::EachTopic(0.7),
        beta: 0.6,
        ..params(3, 300)
    };
    let model = fit(&params, &corpus, &cpu());
    let words = model.vocabulary().len();
    let mut lambda = vec![vec![0.6; words]; 3];
    for (word, (topic, count)) in
        (0..words).flat_map(|w| model.counts().row(w).map(move |cell| (w, cell)))
    {
        lambda[topic][word] += count;
    }
    let of_topics: Vec<Vec<f64>> = lambda.iter().map(|row| expected_logs(row)).collect();
    let mut next = vec![vec![0.6; words]; 3];
    let mut bound: f64 = lambda
        .iter()
        .map(|row| -divergence(row, &vec![0.6; words]))
        .sum();
    for document in word_ids(&model, &corpus) {
        let weights = |gamma: &[f64], word: usize| {
            let logs = expected_logs(gamma);
            let weights = [0, 1, 2].map(|k| (logs[k] + of_topics[k][word]).exp());
            (weights, weights.iter().sum::<f64>())
        };
        let mut gamma = [1.0; 3];
        for _ in 0..300 {
            let beliefs = document.iter().map(|&word| weights(&gamma, word));
            gamma = beliefs.fold([0.7; 3], |sum, (w, z)| [0, 1, 2].map(|k| sum[k] + w[k] / z));
        }
        bound -= divergence(&gamma, &[0.7; 3]);
        for &word in &document {
            let (weights, sum) = weights(&gamma, word);
            (0..3).for_each(|k| next[k][word] += weights[k] / sum);
            bound += sum.ln();
        }
    }
    let moved = lambda
        .iter()
        .flatten()
        .zip(next.iter().flatten())
        .map(|(a, b)| (a - b).abs());
    assert!(moved.sum::<f64>() < 0.01);
    let stored = model.training().curve.last().unwrap().1;
    assert!((stored - bound / 2400.0).abs() < 1e-5, "{stored} {bound}");
}

#[test]
fn the_stored_likelihood_of_plsi_is_that_of_its_topics_and_folded_in_shares() {
    let corpus = Story::new(4, 100, 3).corpus(100, 40);
    let model = KINDS[2].fit(4, Some(200), &corpus, &cpu());
    let shares = model.transform(&corpus, &cpu(), &Silent).unwrap().shares;
    let mixtures = shares.mapv(f64::from).dot(&model.topic_word());
    let documents = word_ids(&model, &corpus).into_iter().enumerate();
    let logs =
        documents.map(|(d, words)| words.iter().map(|&w| mixtures[[d, w]].ln()).sum::<f64>());
    let found = logs.sum::<f64>() / 4000.0;
    let stored = model.training().curve.last().unwrap().1;
    assert!((found - stored).abs() < 5e-4, "{found} {stored}");
}

#[test]
fn plsi_gives_the_word_frequencies_for_one_topic_and_its_training_shares_to_an_empty_document() {
    let corpus = corpus_of(["ant ant ant bee", "", "cow cow"]);
    let one = KINDS[2].fit(1, None, &corpus, &cpu()).topic_word();
    assert!(largest_gap(&one, &ndarray::array![[0.5, 2.0 / 6.0, 1.0 / 6.0]]) < 1e-6);
    let model = KINDS[2].fit(2, None, &corpus, &cpu());
    let rows = model.transform(&corpus, &cpu(), &Silent).unwrap();
    let mut empty = rows.shares.row(1).to_vec();
    empty.sort_by(f32::total_cmp);
    assert!(
        rows.tokens[1] == 0 && (empty[0] - 1.0 / 3.0).abs() < 1e-4,
        "{empty:?}"
    );
}

#[test]
fn every_method_finds_all_of_twenty_generated_topics() {
    let mut story = Story::new(20, 600, 4);
    let corpus = story.corpus(1500, 80);
    for kind in KINDS.into_iter().chain([Kind::Lda(Method::Gibbs)]) {
        let iterations = matches!(kind, Kind::Lda(Method::Gibbs)).then_some(300);
        // Two true topics are about 0.9 apart, and a topic that holds both is 0.45 from each.
        let matches = story.matches(&kind.fit(20, iterations, &corpus, &cpu()));
        assert!(
            matches.iter().all(|found| found.1 < 0.2),
            "{kind:?}: {matches:?}"
        );
    }
}

#[test]
fn an_uneven_alpha_is_learned() {
    let mut story = Story::new(4, 800, 5);
    let alpha = [0.1, 0.2, 0.4, 0.8];
    let corpus = corpus_of(story.texts(2000, 150, &alpha));
    // Smaller alphas fit nearly as well with less distinct topics, and online training stops short.
    for (kind, allowed) in [(KINDS[0], 0.25), (KINDS[1], 0.35)] {
        let model = kind.fit(4, None, &corpus, &cpu());
        for (truth, (topic, _)) in alpha.iter().zip(story.matches(&model)) {
            let learned = model.priors().unwrap().alpha[topic];
            assert!(
                (learned / truth - 1.0).abs() < allowed,
                "{kind:?}: {learned} for {truth}"
            );
        }
    }
}

#[test]
fn tempering_that_melts_the_topics_draws_a_warning() {
    let desk = Desk::with_model();
    let run = |power: &str| {
        desk.run(&format!(
            "train plsi sample.csv --tempering {power} -o p.slm"
        ))
        .1
    };
    assert_mentions(&run("0.1"), &["made all the topics alike"]);
    assert!(!run("0.9").contains("warning"));
    let info = &desk.json("info p.slm")[0];
    assert_eq!(
        (&info["kind"], &info["tempering"]),
        (&"plsi".into(), &0.9.into())
    );
}

#[test]
fn training_perplexity_on_ap_is_near_the_published_figures() {
    let (Some(counts), Some(words)) = (real_data("ap/ap.dat.gz"), real_data("ap/vocab.txt")) else {
        return;
    };
    let desk = Desk::new();
    desk.write("ap.dat.gz", std::fs::read(counts).unwrap());
    desk.write("vocab.txt", std::fs::read(words).unwrap());
    desk.run("prepare ap.dat.gz --vocabulary vocab.txt -o ap.slc");
    let info = &desk.json("info ap.slc")[0];
    assert_eq!(
        [&info["documents"], &info["tokens"], &info["words"]],
        [2246, 435_838, 10_473]
    );
    for (topics, published) in [(5, 2960.0), (10, 2442.0)] {
        desk.run(&format!(
            "train lda ap.slc --keep-all --method variational -k {topics} -o m.slm"
        ));
        let scores = &desk.json("evaluate m.slm ap.slc --scores bound")[0];
        let found = scores["perplexity_upper_bound"].as_f64().unwrap();
        assert!((found / published - 1.0).abs() < 0.05, "{found}");
    }
}
