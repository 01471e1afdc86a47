//! A document's expected topic counts under LDA, by CVB0 (Asuncion, Welling, Smyth and Teh, 2009)
//! with the topics held fixed.
//!
//! Each distinct word has a belief over topics, proportional to `p(word | topic)` times the sum of
//! alpha and the document's expected count without this token. Beliefs are updated in turn until
//! they settle.

mod cpu;
mod generated;
mod gpu;
pub(crate) mod reference;

use std::sync::Arc;
use std::time::Instant;

use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel, Trial};
use crate::corpus::Counts;
use crate::models::topic::TopicModel;
use crate::{Engine, Result, Silent};
use generated::Generated;
#[cfg(test)]
pub(crate) use gpu::kernel_variants;

const MAX_PASSES: usize = 200;
/// A document has settled when a pass moves at most this part of its tokens' beliefs.
const TOLERANCE: f32 = 1e-4;

pub(crate) trait Inferrer {
    /// Fills documents x topics, which starts as zeros.
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(crate) struct Inference<'a> {
    pub model: &'a TopicModel,
    pub alpha: &'a [f64],
    /// Roughly how many the documents have.
    pub tokens: usize,
}

impl<'a> Job for Inference<'a> {
    type Running = Box<dyn Inferrer + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceInferrer(*self)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(Box::new(cpu::CpuInferrer::new(*self, simd)))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(gpu::GpuInferrer::new(*self, gpu)?))
    }

    fn describe(&self) -> String {
        format!("inference with {} topics", self.alpha.len())
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        /// Few, and odd, so that documents are put down and taken up again within a pass.
        const ROUNDS_IN_DISPATCH: usize = 5;
        let generated = Generated::for_probe(self.model)?;
        let job = generated.job();
        let mut on_gpu = gpu::GpuInferrer::new(job, gpu)?.with_max_rounds(ROUNDS_IN_DISPATCH);
        let found = generated.expected_counts(&mut on_gpu)?;
        let truth = generated.expected_counts(&mut *job.on_cpu(SimdLevel::best())?)?;
        let topics = self.alpha.len();
        let mut rows = found.chunks(topics).zip(truth.chunks(topics)).enumerate();
        // The gaps are summed, since among many topics every share is smaller than the tolerance.
        Ok(rows.all(|(document, (found, truth))| {
            let gap: f32 = found.iter().zip(truth).map(|(a, b)| (a - b).abs()).sum();
            gap <= reference::AGREEMENT * generated.documents.tokens(document) as f32
        }))
    }

    fn trial(&self) -> Option<Trial<'_>> {
        /// Tokens times topics. With fewer, the CPU has finished before a GPU would be open and loaded.
        const MIN_WORK: usize = 1 << 29;
        let topics = self.alpha.len();
        (self.tokens * topics >= MIN_WORK).then(|| Trial {
            name: format!("inference, {} topics", topics.next_power_of_two()),
            same_bytes: false,
            rate: Box::new(|engine, part| self.rate(engine, part)),
        })
    }
}

impl Inference<'_> {
    /// Generated documents a second, with the time that they take to reach the engine and to come back.
    fn rate(&self, engine: &Engine, part: f64) -> Result<f64> {
        let generated = Generated::for_trial(self.model, part)?;
        let mut inferrer = engine.start(&generated.job(), &Silent)?;
        let start = Instant::now();
        generated.expected_counts(&mut *inferrer)?;
        Ok(generated.documents.len() as f64 / start.elapsed().as_secs_f64())
    }
}

/// The model in single precision, for the two fast engines.
struct SinglePrecision<'a> {
    model: &'a TopicModel,
    alpha: Vec<f32>,
    /// p(word | topic) of a word that the topic has no token of.
    floors: Vec<f32>,
}

impl<'a> SinglePrecision<'a> {
    fn new(Inference { model, alpha, .. }: Inference<'a>) -> Self {
        let topics = 0..model.topic_count();
        Self {
            model,
            alpha: alpha.iter().map(|&a| a as f32).collect(),
            floors: topics.map(|k| model.probability(k, 0.0) as f32).collect(),
        }
    }

    /// Writes p(word | topic) to the start of `row`.
    fn write_probabilities(&self, word: u32, row: &mut [f32]) {
        row[..self.floors.len()].copy_from_slice(&self.floors);
        for (topic, count) in self.model.counts().row(word as usize) {
            row[topic] = self.model.probability(topic, count) as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::lda::LdaParams;
    use crate::{Corpus, Tokenizer, Vocabulary};

    #[test]
    fn only_a_large_job_has_a_trial_and_that_gives_a_rate() {
        let texts = ["ant bee", "bee cow", "cow ant"];
        let corpus = Corpus::from_texts(texts, Tokenizer::Pretokenized);
        let vocabulary = Vocabulary::build(&corpus, &Default::default()).unwrap();
        let params = LdaParams {
            topics: Some(3),
            iterations: Some(1),
            ..Default::default()
        };
        let cpu = Engine::Cpu(SimdLevel::best());
        let model = params.fit(&corpus, &vocabulary, &cpu, &Silent).unwrap();
        let job = |tokens| Inference {
            model: &model,
            alpha: &[0.1; 3],
            tokens,
        };
        assert!(job(1 << 20).trial().is_none());
        let large = job(1 << 30);
        assert!(
            (large.trial().unwrap().rate)(&cpu, 1.0 / 16.0)
                .unwrap()
                .is_normal()
        );
    }
}
