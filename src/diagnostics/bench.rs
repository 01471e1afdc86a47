//! The same work on each engine, timed.

use std::time::{Duration, Instant};

use crate::corpus::Bags;
use crate::models::lda::LdaParams;
use crate::models::lda::gibbs::Chain;
use crate::models::lda::infer::reference::AGREEMENT;
use crate::{Corpus, Engine, Observer, Result, Silent, Vocabulary};

#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    pub kernel: &'static str,
    /// A place in the list that was given to [`bench`].
    pub engine: usize,
    /// Building tables, compiling shaders and uploading, where that is timed apart.
    pub setup: Duration,
    pub work: Duration,
    pub tokens_per_second: f64,
    /// Whether its result is that of the first engine.
    pub agrees: bool,
}

/// Times Gibbs sweeps from random topics under fixed priors, then inference with the result.
pub fn bench(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    params: &LdaParams,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let bags = Bags::new(corpus, vocabulary, 0)?;
    let priors = params.starting_priors(bags.filled_spans().count())?;
    let chain = Chain::new(&bags, priors.alpha.len(), params.seed)?;
    let sweeps = params.iterations.unwrap_or(1);
    let tokens = bags.words.len() as f64;

    let mut timings = Vec::new();
    let mut first_counts = None;
    for (index, engine) in engines.iter().enumerate() {
        let clock = Instant::now();
        let mut sampler = engine.start(&&chain, false, observer)?;
        let setup = clock.elapsed();
        (1..=sweeps).try_for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors))?;
        sampler.finish()?;
        let work = clock.elapsed() - setup;
        let counts = sampler.word_topics()?;
        timings.push(Timing {
            kernel: "gibbs",
            engine: index,
            setup,
            work,
            tokens_per_second: tokens * f64::from(sweeps) / work.as_secs_f64(),
            agrees: counts == *first_counts.get_or_insert_with(|| counts.clone()),
        });
    }

    let model = params.fit(corpus, vocabulary, &Engine::default(), &Silent)?;
    let sample = corpus.evenly_spaced(INFERRED_DOCUMENTS)?;
    let mut first_shares = None;
    for (index, engine) in engines.iter().enumerate() {
        let clock = Instant::now();
        let rows = model.transform(&sample, engine, observer)?;
        let work = clock.elapsed();
        let first = first_shares.get_or_insert_with(|| rows.shares.clone());
        let gaps = first.iter().zip(&rows.shares).map(|(a, b)| (a - b).abs());
        timings.push(Timing {
            kernel: "transform",
            engine: index,
            setup: Duration::ZERO,
            work,
            tokens_per_second: rows.tokens.iter().sum::<usize>() as f64 / work.as_secs_f64(),
            agrees: gaps.fold(0.0, f32::max) <= AGREEMENT,
        });
    }
    Ok(timings)
}

/// Inference makes many passes over a document, so it is timed on a sample.
const INFERRED_DOCUMENTS: usize = 4000;
