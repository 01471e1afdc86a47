//! Word vector training on each engine against the reference.

use crate::models::vectors::{Method, Ngrams, WordVectors};
use crate::models::word2vec::{STEP_TOLERANCE, Word2VecParams};
use crate::train::Run;
use crate::{Corpus, Engine, Result, Silent, Vocabulary};

/// How far any value may lie from the reference's after two epochs.
const AFTER_MANY_STEPS: f32 = 1e-3;

/// Hands `record` each kernel's name, an engine's place, and whether it passed, with the detail.
pub(super) fn check(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    engines: &[Engine],
    mut record: impl FnMut(&str, usize, Result<(bool, String)>),
) -> Result<()> {
    let ngrams = Ngrams {
        shortest: 2,
        longest: 4,
        buckets: 500,
    };
    for (name, method, ngrams, dimensions, negatives) in [
        ("cbow", Method::Cbow, None, 70, 8),
        ("skipgram", Method::Skipgram, None, 16, 5),
        ("fasttext", Method::Skipgram, Some(ngrams), 9, 3),
    ] {
        let many = Word2VecParams {
            method: Some(method),
            dimensions,
            ngrams,
            negatives: Some(negatives),
            epochs: Some(2),
            sample: Some(0.003),
            batch_size: Some(256),
            ..Default::default()
        };
        let one = Word2VecParams {
            epochs: Some(1),
            batch_size: Some(corpus.token_count()),
            ..many.clone()
        };
        let fit = |engine| many.fit(corpus, vocabulary, engine, &Silent);
        let truth = fit(&Engine::Reference)?;
        // From trained vectors, since the first step leaves the inputs as they are.
        let step = |engine| {
            let run = Run::new(engine, &Silent);
            one.train_further(&truth, corpus, &Default::default(), &run)
        };
        let stepped = step(&Engine::Reference)?;
        for (index, engine) in engines.iter().enumerate() {
            let outcome = step(engine).and_then(|model| compare(&model, &stepped, STEP_TOLERANCE));
            record(&format!("{name}, one step"), index, outcome);
            let outcome = fit(engine).and_then(|model| compare(&model, &truth, AFTER_MANY_STEPS));
            record(&format!("{name}, two epochs"), index, outcome);
        }
    }
    Ok(())
}

fn compare(model: &WordVectors, truth: &WordVectors, allowed: f32) -> Result<(bool, String)> {
    let values = |model: &WordVectors| {
        let words = model.vocabulary().len();
        let dimensions = model.dimensions();
        let mut values = model.rows(0..words)?.repeat(2);
        let mut outputs = values[words * dimensions..]
            .chunks_mut(dimensions)
            .enumerate();
        outputs.try_for_each(|(word, row)| model.write_output(word, row))?;
        let last = model.training().and_then(|training| training.epochs.last());
        // A loss is a sum of many terms, so it counts by its relative size.
        values.extend(last.map(|epoch| epoch.loss.ln() as f32));
        Ok(values)
    };
    let gaps = values(model)?
        .into_iter()
        .zip(values(truth)?)
        .map(|(a, b)| (a - b).abs());
    let largest = gaps.max_by(f32::total_cmp).unwrap_or(0.0);
    Ok((
        largest <= allowed,
        format!("values within {largest:.0e}; {allowed:.0e} is allowed"),
    ))
}
