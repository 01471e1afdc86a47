//! Each kernel against its reference.

use std::sync::Arc;

use ndarray::Array2;

use super::Planted;
use crate::compute::gpu::{Commands, Gpu, Shader};
use crate::corpus::VocabularyOptions;
use crate::models::lda::infer::reference::AGREEMENT;
use crate::models::lda::{LdaModel, LdaParams};
use crate::{Corpus, Engine, Result, Silent, Tokenizer, Vocabulary};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub kernel: String,
    /// A place in the list that was given to [`selftest`].
    pub engine: usize,
    pub passed: bool,
    pub detail: String,
}

/// Runs every kernel on each engine. A kernel that fails to run is a failed check, not an error.
pub fn selftest(engines: &[Engine]) -> Result<Vec<Check>> {
    let planted = Planted {
        documents: 120,
        mean_tokens: 60,
        topics: 6,
        words: 300,
        seed: 1,
    };
    // An empty document, and one long enough to be cut into pieces.
    let edges = [String::new(), planted.texts().take(40).collect()];
    let corpus = Corpus::from_texts(planted.texts().chain(edges), Tokenizer::Pretokenized);
    let keep_all = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    let vocabulary = Vocabulary::build(&corpus, &keep_all)?;

    let mut checks = Vec::new();
    let mut record = |kernel: &str, engine, outcome: Result<(bool, String)>| {
        let (passed, detail) = outcome.unwrap_or_else(|error| (false, error.to_string()));
        checks.push(Check {
            kernel: kernel.to_owned(),
            engine,
            passed,
            detail,
        });
    };
    for (index, engine) in engines.iter().enumerate() {
        if let Engine::Gpu(gpu) = engine {
            record("long loop", index, long_loop(gpu));
        }
    }
    for (kernel, topics) in [("dense", 7), ("dense", 100), ("sparse", 1000)] {
        let params = LdaParams {
            topics: Some(topics),
            iterations: Some(12),
            ..Default::default()
        };
        let fit = |engine| params.fit(&corpus, &vocabulary, engine, &Silent);
        let truth = fit(&Engine::Reference)?;
        for (index, engine) in engines.iter().enumerate() {
            let outcome = fit(engine).map(|model| compare_models(&model, &truth));
            record(&format!("gibbs {kernel}, {topics} topics"), index, outcome);
        }
        if topics == 100 {
            let shares = |engine| Ok(truth.transform(&corpus, engine, &Silent)?.shares);
            let expected = shares(&Engine::Reference)?;
            for (index, engine) in engines.iter().enumerate() {
                let outcome = shares(engine).map(|found| compare_shares(&found, &expected));
                record(&format!("transform, {topics} topics"), index, outcome);
            }
        }
    }
    checks.sort_by_key(|check| check.engine);
    Ok(checks)
}

fn compare_models(model: &LdaModel, truth: &LdaModel) -> (bool, String) {
    let training = truth.training();
    let draws = training.tokens * u64::from(training.iterations);
    let same = model == truth;
    let verdict = if same { "the same" } else { "a different" };
    (same, format!("{verdict} model after {draws} draws"))
}

fn compare_shares(found: &Array2<f32>, expected: &Array2<f32>) -> (bool, String) {
    let gaps = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
    let largest = gaps.max_by(f32::total_cmp).unwrap_or(0.0);
    let detail = format!("shares within {largest:.0e}; {AGREEMENT:.0e} is allowed");
    (largest <= AGREEMENT, detail)
}

pub(super) fn long_loop_shader() -> Shader {
    Shader::new(
        "count_loop",
        &[],
        &[include_str!("../../shaders/count_loop.wgsl")],
    )
}

fn long_loop(gpu: &Arc<Gpu>) -> Result<(bool, String)> {
    const STEPS: u32 = 1_000_000;
    let value = gpu.storage(&[STEPS])?;
    let mut commands = Commands::new(gpu)?;
    commands.submit(&[gpu.dispatch(&long_loop_shader(), &[&value], 1)?])?;
    commands.finish()?;
    let expected = (0..STEPS).fold(1u32, |state, step| {
        (state ^ (state >> 7))
            .wrapping_mul(747_796_405)
            .wrapping_add(step)
    });
    Ok(match gpu.read::<u32>(&value)? == [expected] {
        true => (true, format!("ran all {STEPS} steps")),
        false => (
            false,
            "the driver ends loops early, as lavapipe 22 does; upgrade it".to_owned(),
        ),
    })
}
