//! A few generated steps on an adapter and on the CPU, which must agree.

use std::sync::Arc;

use super::cpu::CpuKernels;
use super::gpu::{GpuState, chunk_len};
use super::host::HostState;
use super::{
    AFTER_ONE_STEP, Blend, Covariates, Em, Evidence, NormalPrior, PriorKind, Rule, Tables,
    TopicCounts,
};
use crate::compute::SimdLevel;
use crate::compute::gpu::Gpu;
use crate::compute::random::Stream;
use crate::corpus::Counts;
use crate::models::topic::{Priors, SeedCount, SeedCounts};
use crate::{Engine, Result};

/// The documents x topics of a probe, within these numbers of documents.
const CELLS: usize = 1 << 13;
const MIN_DOCUMENTS: usize = 3;
const MAX_DOCUMENTS: usize = 24;
/// With fewer turns in a dispatch than passes, documents must wait for the next, some in mid-pass.
const TURNS: u32 = 3;
const PASSES: u32 = 4;
/// The kernels are the same for any number of groups but one.
const MAX_GROUPS: usize = 2;
/// Priors this large keep rounding from growing pass by pass.
const PRIOR: f64 = 0.3;
const STEP_VARIANCE: f64 = 0.5;

/// The steps that one set of GPU kernels makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stage {
    pub topics: usize,
    pub prior: PriorKind,
    pub groups: usize,
    pub has_periods: bool,
}

struct Outcome {
    tables: Tables,
    /// Every statistic of every step, for each token.
    figures: Vec<f64>,
}

pub(super) fn agrees(stage: Stage, gpu: &Arc<Gpu>) -> Result<bool> {
    let simd = SimdLevel::best();
    let words = chunk_len(stage.topics) + 3;
    let on_gpu = Box::new(GpuState::new(gpu).with_max_turns(TURNS));
    let on_cpu = Box::new(HostState::new(CpuKernels::new(0, simd)));
    let stage = Stage {
        groups: stage.groups.min(MAX_GROUPS),
        ..stage
    };
    let on_gpu = Em::new(on_gpu, Engine::Gpu(Arc::clone(gpu)), stage.groups);
    let on_cpu = Em::new(on_cpu, Engine::Cpu(simd), stage.groups);
    let found = run(on_gpu, stage, words)?;
    let expected = run(on_cpu, stage, words)?;
    let mut figures = found.figures.iter().zip(&expected.figures);
    Ok(found.tables.gap(&expected.tables) <= AFTER_ONE_STEP
        && figures.all(|(found, expected)| (found - expected).abs() <= AFTER_ONE_STEP))
}

/// The first document has every word, so it takes two turns a pass. The others share a few words.
fn documents(topics: usize, words: usize) -> Counts {
    let stream = Stream::new(1, 1);
    let count = (CELLS / topics).clamp(MIN_DOCUMENTS, MAX_DOCUMENTS);
    Counts::gather(0..count, |document, ids| {
        if document == 0 {
            ids.extend(0..words as u32);
        }
        // Topics differ little unless a document has about a token for each.
        let tokens = document * 5 + topics.min(CELLS);
        let word = |token| {
            stream.at((document << 16 | token) as u32) % (3 + 2 * document).min(words) as u32
        };
        ids.extend((0..tokens).map(word));
    })
}

fn run(
    mut em: Em,
    Stage {
        topics,
        prior,
        groups,
        has_periods,
    }: Stage,
    words: usize,
) -> Result<Outcome> {
    let seed_count = |word| SeedCount {
        word,
        topic: (word as usize * (topics - 1) / 2) as u16,
        count: 4,
    };
    em.set_seeds(&SeedCounts::from_iter((0..3).map(seed_count)), 0.5);
    em.restore(TopicCounts::random(words * groups, topics, 1))?;
    let documents = documents(topics, words);
    let normal = (prior == PriorKind::LogisticNormal).then(|| NormalPrior::generated(topics));
    let covariates = match normal.is_some() || groups > 1 {
        true => Covariates::generated(&documents, groups, MIN_DOCUMENTS),
        false => Covariates::default(),
    };
    em.load_with(documents, covariates);
    let tokens = em.tokens();
    let priors = Priors {
        alpha: (0..topics)
            .map(|topic| PRIOR * (1 + topic % 3) as f64)
            .collect(),
        beta: PRIOR,
    };
    let variances = vec![STEP_VARIANCE; groups - 1];
    let rule = |power, tolerance| Rule {
        max_passes: PASSES,
        tolerance,
        ..match &normal {
            Some(normal) => Rule::laplace(normal, PASSES),
            None if has_periods => Rule::dynamic(&priors.alpha, &variances, PASSES),
            None if prior == PriorKind::Dirichlet => Rule::lda(&priors),
            None => Rule::plsi(power, PASSES),
        }
    };
    let of_evidence = |evidence: Evidence| [evidence.log(), evidence.pulls().sum()];
    let mut figures = Vec::new();
    // No document settles early in the first step, and all do in the second. Rounding has no say.
    for (rule, keep) in [(rule(0.9, -1.0), 0.25), (rule(1.0, 100.0), 0.5)] {
        // The M-step of groups keeps nothing of the earlier counts.
        let keep = if groups > 1 { 0.0 } else { keep };
        let statistics = em.iterate(&rule, Blend { keep, gain: 0.75 })?;
        figures.extend([statistics.logs.entropy(), statistics.logs.of_words()]);
        figures.extend(statistics.totals());
        figures.push(statistics.distinctness() * tokens);
        figures.extend(
            normal
                .as_ref()
                .map(|normal| statistics.laplace_bound(normal)),
        );
        figures.extend(of_evidence(statistics.evidence));
    }
    if prior == PriorKind::Dirichlet {
        figures.extend(of_evidence(em.topic_evidence(PRIOR)?));
    }
    Ok(Outcome {
        tables: Tables::of(&mut em)?,
        figures: figures.iter().map(|figure| figure / tokens).collect(),
    })
}
