//! The same work on each engine, timed.

use super::em_steps::{AFTER_MANY_STEPS, Model};
use super::timing::{Stopwatch, Timing, Unit, timed};
use crate::compute::SimdLevel;
use crate::corpus::Bags;
use crate::models::em::MAX_NORMAL_TOPICS;
use crate::models::lda::LdaParams;
use crate::models::lda::cvb0::reference::AGREEMENT;
use crate::models::lda::gibbs::{Chain, split_frequent_words};
use crate::models::vectors::Method;
use crate::models::word2vec::Word2VecParams;
use crate::{Corpus, Engine, Error, Observer, Result, Silent, Vocabulary};

/// Times Gibbs sweeps from random topics, under fixed priors.
pub(crate) fn bench_gibbs(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    params: &LdaParams,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let known = vocabulary.known_words(corpus)?;
    let mut bags = Bags::new(
        &known,
        vocabulary.len(),
        &crate::compute::communicator::Alone,
    )?;
    split_frequent_words(&mut bags);
    let priors = params.starting_priors(bags.origins.len())?;
    let chain = Chain::new(&bags, priors.alpha.len(), params.seed)?;
    let sweeps = params.iterations.unwrap_or(1);
    let tokens = bags.words.len() as f64;

    let mut timings = Vec::new();
    let mut first_counts = None;
    for (index, engine) in engines.iter().enumerate() {
        let mut watch = Stopwatch::start(engine)?;
        let mut sampler = engine.start(&&chain, observer)?;
        watch.end_setup()?;
        (1..=sweeps).try_for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors))?;
        sampler.finish()?;
        let span = watch.stop()?;
        let counts = sampler.word_topics()?;
        timings.push(Timing {
            kernel: "gibbs",
            engine: index,
            span,
            unit: Unit::Tokens,
            amount: tokens * f64::from(sweeps),
            agrees: counts == *first_counts.get_or_insert_with(|| counts.clone()),
        });
    }
    Ok(timings)
}

/// Times steps of variational LDA, of pLSI, of Laplace EM and of a dynamic model from random topics, under fixed priors.
pub(crate) fn bench_em(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    params: &LdaParams,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let documents = vocabulary
        .known_words(corpus)?
        .counts(0..corpus.document_count());
    let tokens = (0..documents.len())
        .map(|document| documents.tokens(document) as f64)
        .sum::<f64>();
    let priors = params.starting_priors(documents.len())?;
    let topics = priors.alpha.len();
    let steps = params.iterations.unwrap_or(1).div_ceil(SWEEPS_FOR_A_STEP);
    let mut timings = Vec::new();
    let mut models = vec![
        Model::Variational(&priors),
        Model::Plsi {
            topics,
            tempering: 1.0,
        },
    ];
    if (2..=MAX_NORMAL_TOPICS).contains(&topics) {
        models.push(Model::Laplace { topics, groups: 1 });
    }
    models.push(Model::Dynamic(&priors));
    for model in models {
        let mut first = None;
        for (index, engine) in engines.iter().enumerate() {
            let outcome = match model.run((&documents, vocabulary.len()), steps, engine, observer) {
                Err(Error::Limit(problem)) => {
                    observer.warn(&format!(
                        "{} is not timed: {}",
                        model.name(),
                        problem.unspelt()
                    ))?;
                    break;
                }
                outcome => outcome?,
            };
            timings.push(Timing {
                kernel: model.name(),
                engine: index,
                span: outcome.span,
                unit: Unit::Tokens,
                amount: tokens * f64::from(steps),
                agrees: first
                    .as_ref()
                    .is_none_or(|first| outcome.gap(first).is_within(AFTER_MANY_STEPS)),
            });
            first.get_or_insert(outcome);
        }
    }
    Ok(timings)
}

/// Times `transform` on a sample of the documents, with a model that was trained on those.
pub(crate) fn bench_transform(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    params: &LdaParams,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    let sample = corpus.evenly_spaced(INFERRED_DOCUMENTS)?;
    let model = params.fit(
        &sample,
        vocabulary,
        &Engine::Cpu(SimdLevel::best()),
        &Silent,
    )?;
    let mut timings = Vec::new();
    let mut first_shares = None;
    for (index, engine) in engines.iter().enumerate() {
        let (rows, span) = timed(engine, observer, |observer| {
            model.transform(&sample, engine, observer)
        })?;
        let first = first_shares.get_or_insert_with(|| rows.shares.clone());
        let gaps = first.iter().zip(&rows.shares).map(|(a, b)| (a - b).abs());
        timings.push(Timing {
            kernel: "transform",
            engine: index,
            span,
            unit: Unit::Tokens,
            amount: rows.tokens.iter().sum::<usize>() as f64,
            agrees: gaps.fold(0.0, f32::max) <= AGREEMENT,
        });
    }
    Ok(timings)
}

/// Times an epoch of CBOW and of skip-gram, each engine with its own size of step unless one is given.
pub(crate) fn bench_vectors(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    params: &Word2VecParams,
    engines: &[Engine],
    observer: &dyn Observer,
) -> Result<Vec<Timing>> {
    /// Steps of other sizes take other paths, so only the losses can be compared.
    const LOSS_AGREEMENT: f64 = 0.05;
    let tokens = vocabulary.counts().iter().sum::<u64>() as f64;
    let mut timings = Vec::new();
    for (kernel, method) in [("cbow", Method::Cbow), ("skipgram", Method::Skipgram)] {
        let params = Word2VecParams {
            method: Some(method),
            epochs: Some(1),
            ..params.clone()
        };
        let mut first_loss = None;
        for (index, engine) in engines.iter().enumerate() {
            let (model, span) = timed(engine, observer, |observer| {
                params.fit(corpus, vocabulary, engine, observer)
            })?;
            let loss = model
                .training()
                .map_or(0.0, |training| training.epochs[0].loss);
            timings.push(Timing {
                kernel,
                engine: index,
                span,
                unit: Unit::Tokens,
                amount: tokens,
                agrees: (loss / *first_loss.get_or_insert(loss) - 1.0).abs() <= LOSS_AGREEMENT,
            });
        }
    }
    Ok(timings)
}

/// Inference makes many passes over a document, so it is timed on a sample.
const INFERRED_DOCUMENTS: usize = 20_000;
/// A step of EM makes many passes too, so fewer are timed.
const SWEEPS_FOR_A_STEP: u32 = 10;
