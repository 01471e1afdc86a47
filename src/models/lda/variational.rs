//! Variational EM over all documents at once (Blei, Ng and Jordan, 2003), with smoothed topics.
//!
//! Documents go on from their counts of the iteration before. Every update is then a step uphill on
//! one bound, which never falls.

use super::LdaParams;
use super::priors::{next_alpha, next_beta};
use crate::models::em::{BatchFit, Blend, Em, Evidence, Fitted, PriorKind, Rule, Size};
use crate::models::lda::Lda;
use crate::models::topic::{Priors, TopicModel, Training};
use crate::train::Run;
use crate::{Corpus, Result, Vocabulary};

impl LdaParams {
    pub(super) fn fit_variational(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        mut training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = &vocabulary.known_words(corpus)?.at_least(self.min_tokens);

        let priors = self.starting_priors(training.filled_documents())?;
        let size = Size::of(priors.alpha.len(), vocabulary, &training);
        // Learned priors wait for the next iteration, so that a model's bound is that of its own.
        let step = |em: &mut Em, [priors, next]: &mut [Priors; 2]| {
            priors.clone_from(next);
            let statistics = em.iterate(&Rule::lda(priors), Blend::REPLACE)?;
            let topics = em.topic_evidence(priors.beta)?;
            if self.learn_priors {
                next.alpha = improved_alpha(&priors.alpha, &statistics.evidence, 1.0);
                next.beta = improved_beta(priors.beta, &topics, size.words);
            }
            Ok(statistics.logs.entropy() + statistics.evidence.log() + topics.log())
        };
        let fit = BatchFit {
            known,
            size,
            prior: PriorKind::Dirichlet,
            iterations: self.iterations,
            restarts: 1,
            covariates: None,
            run,
        };
        let identify = || self.identity(size.topics, corpus, vocabulary);
        let Fitted {
            em,
            own: [priors, _],
            ..
        } = fit.fit(&mut training, identify, [priors.clone(), priors], step)?;
        let counts = em.into_topics()?;
        Ok(TopicModel::new(
            vocabulary.clone(),
            size.topics,
            Lda::new(priors),
            counts.finish(),
            training,
        ))
    }
}

/// `weight` is how many documents each one behind the evidence stands for.
pub(crate) fn improved_alpha(alpha: &[f64], documents: &Evidence, weight: f64) -> Vec<f64> {
    let improve = |(&value, pull): (&f64, f64)| {
        let guarded = next_alpha(
            value,
            weight * pull,
            weight * documents.resistance(),
            alpha.len(),
        );
        // The guard may hold alpha back, but moving it the other way would lower the bound.
        let likeliest = value * pull / documents.resistance();
        guarded.clamp(value.min(likeliest), value.max(likeliest))
    };
    alpha.iter().zip(documents.pulls()).map(improve).collect()
}

pub(super) fn improved_beta(beta: f64, topics: &Evidence, words: usize) -> f64 {
    next_beta(beta, topics.pulls().sum(), topics.resistance(), words)
}
