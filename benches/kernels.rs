//! `cargo bench`: the hot paths on generated text. `semlat bench` sets the engines side by side.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use semlat::compute::SimdLevel;
use semlat::evaluate::CoherenceOptions;
use semlat::models::lda::{LdaParams, Method};
use semlat::models::vectors;
use semlat::models::word2vec::Word2VecParams;
use semlat::similarity::{Comparison, Metric, Rows};
use semlat::testing::Planted;
use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};

const SWEEPS: u32 = 20;
const PLANTED: Planted = Planted {
    documents: 5000,
    mean_tokens: 100,
    topics: 50,
    words: 15_000,
    seed: 1,
};

fn tokenize(criterion: &mut Criterion) {
    let prose = include_str!("../examples/sample.csv").repeat(200);
    let mut group = criterion.benchmark_group("tokenize");
    group.throughput(Throughput::Bytes(prose.len() as u64));
    group.bench_function("english", |bencher| {
        bencher.iter(|| Corpus::from_texts(prose.lines(), Tokenizer::Unicode));
    });
}

fn train_and_transform(criterion: &mut Criterion) {
    let corpus = PLANTED.corpus();
    let vocabulary = Vocabulary::build(&corpus, &Default::default()).unwrap();
    let tokens: u64 = vocabulary.counts().iter().sum();
    let mut group = criterion.benchmark_group("lda");
    group.sample_size(10);
    for topics in [20, 100, 1000] {
        let params = LdaParams {
            topics: Some(topics),
            iterations: Some(SWEEPS),
            learn_priors: false,
            ..Default::default()
        };
        let fit = |engine: &Engine| params.fit(&corpus, &vocabulary, engine, &Silent).unwrap();
        group.throughput(Throughput::Elements(tokens * u64::from(SWEEPS)));
        for level in SimdLevel::available().into_iter().take(2) {
            let name = BenchmarkId::new(format!("gibbs/{level}"), topics);
            group.bench_function(name, |bencher| bencher.iter(|| fit(&Engine::Cpu(level))));
        }
        group.throughput(Throughput::Elements(tokens));
        group.bench_function(BenchmarkId::new("transform", topics), |bencher| {
            let engine = Engine::default();
            let model = fit(&Engine::default());
            bencher.iter(|| model.transform(&corpus, &engine, &Silent).unwrap());
        });
        group.bench_function(BenchmarkId::new("coherence", topics), |bencher| {
            let model = fit(&Engine::default());
            bencher.iter(|| {
                CoherenceOptions::default()
                    .of_model(&model, &corpus)
                    .unwrap()
            });
        });
        group.bench_function(BenchmarkId::new("variational", topics), |bencher| {
            let params = LdaParams {
                method: Method::Variational,
                ..params.clone()
            };
            bencher.iter(|| {
                params
                    .fit(&corpus, &vocabulary, &Engine::default(), &Silent)
                    .unwrap()
            });
        });
    }
}

fn word_vectors(criterion: &mut Criterion) {
    let corpus = PLANTED.corpus();
    let vocabulary = Vocabulary::build(
        &corpus,
        &Word2VecParams::filters(&Default::default(), &corpus),
    )
    .unwrap();
    let mut group = criterion.benchmark_group("vectors");
    group
        .sample_size(10)
        .throughput(Throughput::Elements(corpus.token_count() as u64));
    for (name, method, ngrams) in [
        ("cbow", vectors::Method::Cbow, None),
        ("skipgram", vectors::Method::Skipgram, None),
        (
            "fasttext",
            vectors::Method::Skipgram,
            Some(Default::default()),
        ),
    ] {
        let params = Word2VecParams {
            method: Some(method),
            ngrams,
            epochs: Some(1),
            ..Default::default()
        };
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                params
                    .fit(&corpus, &vocabulary, &Engine::default(), &Silent)
                    .unwrap()
            });
        });
    }
}

fn pairwise(criterion: &mut Criterion) {
    const ROWS: usize = 2000;
    let share = |(row, column): (usize, usize)| {
        (((row * 31 + column * 17) * (row + column) % 101) as f32).powi(9) + 1.0
    };
    let rows = Rows::from(ndarray::Array2::from_shape_fn((ROWS, 100), share));
    let mut group = criterion.benchmark_group("pairwise");
    group.throughput(Throughput::Elements((ROWS * ROWS) as u64));
    for metric in [Metric::Cosine, Metric::JensenShannon] {
        let comparison = Comparison::new(&rows, &rows, metric).unwrap();
        group.bench_function(metric.to_string(), |bencher| {
            bencher.iter(|| comparison.matrix(&Engine::default(), &Silent).unwrap())
        });
    }
}

criterion_group!(
    benches,
    tokenize,
    train_and_transform,
    word_vectors,
    pairwise
);
criterion_main!(benches);
