//! Each kernel against its reference.

use ndarray::Array2;

use super::Planted;
use super::em_steps::{AFTER_MANY_STEPS, AFTER_ONE_STEP, Gap, Model};
use crate::compute::gpu::{Commands, Gpu, Kernel, wgsl};
use crate::corpus::VocabularyOptions;
use crate::models::lda::LdaParams;
use crate::models::lda::cvb0::reference::AGREEMENT;
use crate::models::topic::{Priors, TopicModel};
use crate::{Corpus, Engine, Result, Silent, Tokenizer, Vocabulary};

/// How one kernel on one engine compared with its reference.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// The kernel and the size that it ran at, such as `gibbs dense, 7 topics`.
    pub kernel: String,
    /// The engine's index among those that were tested.
    pub engine: usize,
    /// Whether the kernel ran, and agreed with the reference as closely as it must.
    pub passed: bool,
    /// How close the results were, or why the kernel did not run.
    pub detail: String,
}

/// Runs every kernel on each engine. A kernel that fails to run is a failed check, not an error.
pub(crate) fn selftest(engines: &[Engine]) -> Result<Vec<Check>> {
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
        let (passed, detail) = outcome.unwrap_or_else(|error| (false, error.message().as_stored()));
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
    let documents = vocabulary
        .known_words(&corpus)?
        .counts(0..corpus.document_count());
    for (topics, steps, allowed) in [
        (7, 1, AFTER_ONE_STEP),
        (150, 1, AFTER_ONE_STEP),
        (7, 20, AFTER_MANY_STEPS),
    ] {
        // Priors this small underflow unless weights are scaled in log space.
        let priors = Priors {
            alpha: (0..topics).map(|k| 0.005 * (1 + k % 7) as f64).collect(),
            beta: 0.005,
        };
        let tempering = if topics == 7 { 1.0 } else { 0.9 };
        for model in [
            Model::Variational(&priors),
            Model::Plsi { topics, tempering },
            Model::Laplace { topics, groups: 1 },
            Model::Laplace { topics, groups: 3 },
            Model::Dynamic(&priors),
        ] {
            let run = |engine| model.run((&documents, vocabulary.len()), steps, engine, &Silent);
            let truth = run(&Engine::Reference)?;
            let kernel = format!("{}, {topics} topics, step {steps}", model.name());
            for (index, engine) in engines.iter().enumerate() {
                let outcome = run(engine).map(|found| judge_gap(found.gap(&truth), allowed));
                record(&kernel, index, outcome);
            }
        }
    }
    super::vector_checks::check(&corpus, &vocabulary, engines, &mut record)?;
    super::pair_checks::check(engines, &mut record)?;
    super::cluster_checks::check(engines, &mut record)?;
    super::product_checks::check(&corpus, &vocabulary, engines, &mut record)?;
    checks.sort_by_key(|check| check.engine);
    Ok(checks)
}

fn compare_models(model: &TopicModel, truth: &TopicModel) -> (bool, String) {
    let training = truth.training();
    let draws = training.tokens * u64::from(training.iterations);
    let same = model == truth;
    let verdict = if same { "the same" } else { "a different" };
    (same, format!("{verdict} model after {draws} draws"))
}

fn judge_gap(gap: Gap, allowed: f64) -> (bool, String) {
    let Gap { tokens, objective } = gap;
    let detail =
        format!("counts within {tokens:.0e}, objective {objective:.0e}; {allowed:.0e} is allowed");
    (gap.is_within(allowed), detail)
}

fn compare_shares(found: &Array2<f32>, expected: &Array2<f32>) -> (bool, String) {
    let gaps = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
    let largest = gaps.max_by(f32::total_cmp).unwrap_or(0.0);
    let detail = format!("shares within {largest:.0e}; {AGREEMENT:.0e} is allowed");
    (largest <= AGREEMENT, detail)
}

pub(super) fn long_loop_kernel() -> Kernel {
    Kernel::new("count_loop", 1, &[], &[wgsl!("count_loop")])
}

fn long_loop(gpu: &Gpu) -> Result<(bool, String)> {
    const STEPS: u32 = 1_000_000;
    let value = gpu.upload(&[STEPS])?;
    Commands::new(gpu).submit(&[gpu.bind(&long_loop_kernel(), &[&value], 1)?])?;
    let expected = (0..STEPS).fold(1u32, |state, step| {
        (state ^ (state >> 7))
            .wrapping_mul(747_796_405)
            .wrapping_add(step)
    });
    Ok(match value.read()? == [expected] {
        true => (true, format!("ran all {STEPS} steps")),
        false => (
            false,
            "the driver ends loops early, as lavapipe 22 does; upgrade it".to_owned(),
        ),
    })
}
