//! The memory and the sweeps that Gibbs sampling takes.

use super::MAX_DENSE_TOPICS;
use super::schedule::Schedule;
use super::stopping::{LONG_RUN, possible_sweeps};
use crate::Vocabulary;
use crate::compute::simd::LANES;
use crate::corpus::Bags;
use crate::message::field;
use crate::models::lda::LdaParams;
use crate::models::topic::{SAMPLES, Training, with_spares};
use crate::train::ResourceEstimate;

impl LdaParams {
    pub(in crate::models) fn gibbs_resources(
        &self,
        topics: usize,
        vocabulary: &Vocabulary,
        size: &Training,
        members: u64,
    ) -> ResourceEstimate {
        let cells_in = |samples: u32, topics: usize| -> u64 {
            let of_word = |&count: &u64| (count * u64::from(samples)).min(topics as u64);
            vocabulary.counts().iter().map(of_word).sum()
        };
        let is_mean = self.iterations.is_none_or(|sweeps| sweeps >= LONG_RUN);
        let sums = u64::from(is_mean) * 10 * cells_in(SAMPLES, topics);
        let topics = with_spares(topics);
        let words = vocabulary.len() as u64;
        let tokens = size.tokens;
        let cells = cells_in(1, topics);
        let table = match topics > MAX_DENSE_TOPICS {
            true => 6 * cells,
            false => 4 * words * topics.next_multiple_of(LANES) as u64,
        };
        let spare_tables = match topics > MAX_DENSE_TOPICS {
            true => 0,
            false => table * super::cpu::spare_tables(table, rayon::current_num_threads()) as u64,
        };
        let [_, stored_documents] = Schedule::bounds(tokens, size.documents, topics);
        let document_counts = 4 * stored_documents * topics.next_multiple_of(LANES) as u64;
        let word_totals = Vec::from_iter(vocabulary.counts().iter().map(|&count| count as usize));
        let slice = tokens / Bags::group_count(tokens as usize) as u64;
        let changes = if members == 1 { 16 } else { 48 } * slice;
        ResourceEstimate {
            tokens,
            passes: self.iterations.map_or(possible_sweeps(tokens), |sweeps| {
                sweeps.into()..=sweeps.into()
            }),
            model: table
                + (10 * cells).max(6 * cells + sums)
                + 64 * words
                + changes
                + 28 * size.documents
                + (60 * size.documents + tokens / 4) / members,
            stream: spare_tables
                + (10 * tokens + document_counts) / members
                + if members == 1 { 0 } else { 2 * tokens },
            checkpoint: 2 * tokens + sums,
            gpu: super::gpu::bytes(topics, &word_totals, size.documents),
            advice: format!(
                "Lower {} or {}, or raise {}.",
                field("topics"),
                field("max_words"),
                field("memory")
            ),
        }
    }
}
