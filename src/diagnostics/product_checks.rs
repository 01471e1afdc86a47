//! The products behind LSA and PCA, checked against the reference and timed.

use super::timing::{Stopwatch, Timing, Unit};
use crate::linalg::{AGREEMENT, Block, Decomposition, Operator, Projection, Svd};
use crate::models::tfidf::{SparseVectors, TfIdfParams};
use crate::{Corpus, Engine, Observer, Result, Silent, Vocabulary};

/// How far two engines' singular values may lie apart, as a part of the largest.
const VALUE_AGREEMENT: f64 = 1e-4;
const TIMED_ITERATIONS: u32 = 4;

fn weigh(corpus: &Corpus, vocabulary: &Vocabulary) -> Result<SparseVectors> {
    TfIdfParams::default()
        .fit(corpus, vocabulary.clone(), &Default::default())?
        .transform(corpus)
}

fn svd(dimensions: usize, centred: bool) -> Svd {
    Svd {
        dimensions,
        centred,
        iterations: Some(TIMED_ITERATIONS),
        seed: 1,
    }
}

fn judge(gap: f32) -> (bool, String) {
    let detail = format!("sums within {gap:.0e}; {AGREEMENT:.0e} is allowed");
    (gap <= AGREEMENT, detail)
}

pub(super) fn check(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    engines: &[Engine],
    record: &mut impl FnMut(&str, usize, Result<(bool, String)>),
) -> Result<()> {
    let rows = weigh(corpus, vocabulary)?.vectors;
    for width in [7, 100] {
        let onto = Block::random(rows.width(), width, 1);
        let truth = Projection::of(&rows, &onto, &Engine::Reference, &Silent)?;
        for (index, engine) in engines.iter().enumerate() {
            let found = Projection::of(&rows, &onto, engine, &Silent);
            let outcome = found.map(|found| judge(found.gap(&truth)));
            record(&format!("sparse product, {width} columns"), index, outcome);
        }
    }
    for (kind, centred) in [("lsa", false), ("pca", true)] {
        let operator = Operator::new(&rows, centred);
        let job = Decomposition::new(svd(100, centred), &operator);
        let exercise = |engine: &Engine| engine.start(&job, &Silent)?.exercise(&job);
        let truth = exercise(&Engine::Reference)?;
        for (index, engine) in engines.iter().enumerate() {
            let outcome = exercise(engine).map(|found| judge(found.gap(&truth)));
            record(&format!("{kind}, products of an iteration"), index, outcome);
        }
    }
    Ok(())
}

/// Times a few iterations of LSA on TF-IDF weights, with their start and their last step.
pub(crate) fn bench_products(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    dimensions: usize,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let SparseVectors { tokens, vectors } = weigh(corpus, vocabulary)?;
    let operator = Operator::new(&vectors, false);
    let job = Decomposition::new(svd(dimensions, false), &operator);
    let mut first_values = None;
    let timed = |(index, engine)| {
        let mut watch = Stopwatch::start(engine)?;
        let mut solver = engine.start(&job, observer)?;
        watch.end_setup()?;
        let factors = solver.factorize(&job, &Silent)?;
        let span = watch.stop()?;
        let first = first_values.get_or_insert_with(|| factors.values.clone());
        let mut gaps = first
            .iter()
            .zip(&factors.values)
            .map(|(a, b)| (a - b).abs());
        Ok(Timing {
            kernel: "lsa",
            engine: index,
            span,
            unit: Unit::Tokens,
            // The start and the last step have one sparse product each, and so make up an iteration.
            amount: tokens.iter().sum::<usize>() as f64 * f64::from(factors.iterations + 1),
            agrees: gaps.all(|gap| gap <= VALUE_AGREEMENT * first[0]),
        })
    };
    engines.iter().enumerate().map(timed).collect()
}
