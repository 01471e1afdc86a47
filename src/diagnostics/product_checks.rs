//! The sparse product behind LSA and PCA, checked against the reference and timed.

use super::timing::{Span, Stopwatch, Timing, Unit};
use crate::compute::random::Stream;
use crate::models::lsa::Block;
use crate::models::lsa::product::Products;
use crate::models::tfidf::{SparseVectors, TfIdfParams};
use crate::{Corpus, Engine, Observer, Result, Silent, Vocabulary};

/// Of the largest value.
const AGREEMENT: f32 = 1e-5;

/// Multiplies TF-IDF weights by a random block, and their transpose by the result.
struct RoundTrip {
    vectors: SparseVectors,
    transposed: crate::similarity::SparseRows,
    start: Block,
}

impl RoundTrip {
    fn new(corpus: &Corpus, vocabulary: &Vocabulary, width: usize) -> Result<Self> {
        let vectors = TfIdfParams::default()
            .fit(corpus, vocabulary.clone(), &Default::default())?
            .transform(corpus)?;
        let noise = |row: usize, column: usize| {
            Stream::new(1, column as u32).at(row as u32) as i32 as f32 / i32::MAX as f32
        };
        Ok(Self {
            transposed: vectors.vectors.transposed(),
            start: Block::from_fn(vocabulary.len(), width, noise),
            vectors,
        })
    }

    fn run(&self, engine: &Engine, observer: &dyn Observer) -> Result<(Block, Span)> {
        let mut watch = Stopwatch::start(engine)?;
        let mut products = engine.start(
            &Products([&self.vectors.vectors, &self.transposed]),
            observer,
        )?;
        watch.end_setup()?;
        let there = products[0](&self.start)?;
        Ok((products[1](&there)?, watch.stop()?))
    }
}

fn gap(found: &Block, truth: &Block) -> f32 {
    let largest = |values: &mut dyn Iterator<Item = f32>| {
        values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
    };
    largest(
        &mut found
            .values
            .iter()
            .zip(truth.values.iter())
            .map(|(a, b)| a - b),
    ) / largest(&mut truth.values.iter().copied())
}

pub(super) fn check(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    engines: &[Engine],
    record: &mut impl FnMut(&str, usize, Result<(bool, String)>),
) -> Result<()> {
    for width in [7, 100] {
        let trip = RoundTrip::new(corpus, vocabulary, width)?;
        let (truth, _) = trip.run(&Engine::Reference, &Silent)?;
        for (index, engine) in engines.iter().enumerate() {
            let gap = trip
                .run(engine, &Silent)
                .map(|(found, _)| gap(&found, &truth));
            let outcome = gap.map(|gap| {
                (
                    gap <= AGREEMENT,
                    format!("sums within {gap:.0e}; {AGREEMENT:.0e} is allowed"),
                )
            });
            record(&format!("sparse product, {width} columns"), index, outcome);
        }
    }
    Ok(())
}

/// Times the two products of one iteration of LSA.
pub fn bench_products(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    width: usize,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let (trip, mut first) = (RoundTrip::new(corpus, vocabulary, width)?, None);
    let timed = |(index, engine)| {
        let (found, span) = trip.run(engine, observer)?;
        let agrees = gap(&found, first.get_or_insert_with(|| found.clone())) <= 2.0 * AGREEMENT;
        Ok(Timing {
            kernel: "sparse product",
            engine: index,
            span,
            unit: Unit::Tokens,
            amount: trip.vectors.tokens.iter().sum::<usize>() as f64,
            agrees,
        })
    };
    engines.iter().enumerate().map(timed).collect()
}
