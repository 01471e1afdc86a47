//! One step on the device, from its rule to its statistics.

use std::sync::Arc;

use super::documents::LoadedDocuments;
use super::launcher::Launcher;
use super::moments::MomentBuffers;
use super::prior;
use super::settle::Expectation;
use super::statistics::{MAX_TERM, Scales, Statistic, Totals, scale_for};
use super::topics::Topics;
use crate::Result;
use crate::compute::gpu::Gpu;
use crate::models::em::documents::SavedDocuments;
use crate::models::em::{Batch, Blend, Logs, Moments, Rule, Statistics, Weighting};

/// The part by which a step's counts may miss its tokens. Rounding is about a thousand times less.
const TOKEN_TOLERANCE: f64 = 1e-3;
pub(super) const NO_DOCUMENTS: &str = "documents are loaded before they are used";

/// All that is on the device for one number of topics.
pub(super) struct OnDevice<'a> {
    pub launcher: Launcher,
    pub topics: Topics<'a>,
    pub documents: Option<LoadedDocuments>,
    /// If the documents have positions.
    pub moments: Option<MomentBuffers>,
}

impl OnDevice<'_> {
    pub fn load(&mut self, batch: &Arc<Batch>, saved: Option<SavedDocuments>) -> Result<()> {
        self.documents = None;
        self.moments = None;
        // These come first, since the documents take whatever room is left.
        if batch.has_positions() {
            let Launcher {
                queue,
                shape,
                prior,
                ..
            } = &mut self.launcher;
            *prior = queue
                .gpu
                .buffer(prior::normal_len(shape.topics, batch.covariates.terms))?;
            self.moments = Some(MomentBuffers::new(&queue.gpu, batch, *shape)?);
        }
        let Launcher { queue, shape, .. } = &self.launcher;
        let loaded = LoadedDocuments::new(&queue.gpu, batch, *shape, self.topics.arrays.tiling)?;
        let documents = self.documents.insert(loaded);
        if let Some(saved) = saved {
            documents.restore(saved)?;
        }
        self.topics.expect_batch(batch)
    }

    /// Returns the statistics of this member's own documents. The topics' totals are left as they were.
    pub fn step(&mut self, expectation: Expectation, blend: Option<Blend>) -> Result<Statistics> {
        let Self {
            launcher,
            topics,
            documents,
            moments,
        } = self;
        let documents = documents.as_mut().expect(NO_DOCUMENTS);
        let rule = expectation.rule;
        launcher.begin_sums(
            scales(rule, &documents.batch),
            &prior::parameters(rule.prior),
        )?;
        launcher.total_logs.write(&topics.total_logs(rule))?;
        let batch = Arc::clone(&documents.batch);
        let normal = rule.prior.normal().zip(moments.as_ref());
        let mut moments = normal.map(|_| Moments::new(&batch, launcher.shape.topics));
        documents.visit(|visit| {
            visit.weigh_words(rule, &topics.arrays, launcher)?;
            expectation.settle(visit, launcher)?;
            visit.sum_documents(rule.prior.kind(), launcher)?;
            if let Some(((prior, buffers), moments)) = normal.zip(moments.as_mut()) {
                buffers.add_points(visit, launcher)?;
                buffers.add_hessians((visit, &batch), prior, moments, launcher)?;
            }
            blend.map_or(Ok(()), |_| visit.sum_by_word(&mut topics.arrays, launcher))
        })?;
        if let Some(blend) = blend {
            topics.blend(blend, launcher)?;
        }
        let totals = launcher.read_sums()?;
        check(&totals, documents.batch.tokens, blend, &launcher.queue.gpu)?;
        if let Some(((_, buffers), moments)) = normal.zip(moments.as_mut()) {
            buffers.take_points(moments)?;
        }
        let squares = totals.by_topic(Statistic::Squares);
        let by_topic = squares.zip(totals.by_topic(Statistic::TokensByDocument));
        Ok(Statistics {
            logs: logs(&totals, rule),
            evidence: prior::evidence(rule.prior, &totals, &documents.lengths),
            by_topic: by_topic
                .filter(|_| blend.is_some())
                .map(Into::into)
                .collect(),
            moments,
            group_shares: None,
        })
    }
}

fn scales(rule: &Rule, batch: &Batch) -> Scales {
    let terms = batch.tokens + batch.lengths.len() as f64;
    let largest_word_log = match rule.words {
        Weighting::Digamma => MAX_TERM + 1.0 / rule.beta,
        Weighting::Power(_) => MAX_TERM,
    };
    Scales {
        terms: scale_for(MAX_TERM * terms),
        word_logs: scale_for(largest_word_log * terms),
    }
}

/// Fails unless the counts are numbers that total the tokens, by document and after an M-step by word.
fn check(totals: &Totals, tokens: f64, blend: Option<Blend>, gpu: &Gpu) -> Result<()> {
    let is_sound = totals.total(Statistic::UnsoundCounts) == 0.0;
    gpu.ensure(
        is_sound,
        "it made a count that is not a number, or is out of range",
    )?;
    let is_whole = |statistic| (totals.total(statistic) - tokens).abs() <= TOKEN_TOLERANCE * tokens;
    gpu.ensure(
        is_whole(Statistic::TokensByDocument)
            && (blend.is_none() || is_whole(Statistic::TokensByWord)),
        "its counts do not total the tokens",
    )
}

fn logs(totals: &Totals, rule: &Rule) -> Logs {
    let total_if = |is_wanted, statistic| {
        if is_wanted {
            totals.total(statistic)
        } else {
            0.0
        }
    };
    Logs {
        documents: totals.total(Statistic::NormaliserLogs)
            - total_if(rule.prior.has_posterior(), Statistic::DocumentWeightLogs),
        word_scales: totals.total(Statistic::WordScaleLogs),
        words: total_if(rule.words == Weighting::Digamma, Statistic::WordWeightLogs),
    }
}
