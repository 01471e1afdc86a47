//! The memory and the sweeps that an HDP takes, with as many topics as it may get.

use super::HdpParams;
use super::sample::sample_size;
use super::schedule::Schedule;
use crate::Vocabulary;
use crate::message::field;
use crate::models::lda::LdaParams;
use crate::models::lda::gibbs::MAX_DENSE_TOPICS;
use crate::models::topic::Training;
use crate::train::ResourceEstimate;

impl HdpParams {
    pub(super) fn resources(
        &self,
        vocabulary: &Vocabulary,
        size: &Training,
        members: u64,
    ) -> ResourceEstimate {
        let lda = LdaParams {
            iterations: self.iterations,
            ..Default::default()
        };
        let topics = self.max_topics.min(size.tokens as usize);
        // The largest dense table may take more than a sparse one with more topics.
        let [dense, largest] = [topics.min(MAX_DENSE_TOPICS), topics]
            .map(|topics| lda.gibbs_resources(topics, vocabulary, size, members));

        let sampled = size.tokens.min(sample_size(self.min_gain) as u64);
        let part = sampled as f64 / size.tokens as f64;
        let search = 32 * sampled
            + (160.0 * part * size.documents as f64) as u64
            + 32 * (topics * topics) as u64
            + 16 * (vocabulary.len() * rayon::current_num_threads()) as u64;

        let schedule = Schedule::new(self.iterations, sampled);
        let passes = |search: u32| {
            (f64::from(search) * part).ceil() as u64 + u64::from(schedule.last_stage())
        };
        let (fewest, most) = schedule.search_sweeps().into_inner();
        ResourceEstimate {
            tokens: size.tokens,
            passes: passes(fewest)..=passes(most),
            model: dense.model.max(largest.model) + search,
            stream: dense.stream.max(largest.stream),
            checkpoint: largest.checkpoint,
            gpu: dense.gpu.max(largest.gpu),
            advice: format!(
                "Lower {} or {}, or raise {}.",
                field("max_topics"),
                field("max_words"),
                field("memory")
            ),
        }
    }
}
