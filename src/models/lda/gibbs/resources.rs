//! The memory and the sweeps that Gibbs sampling takes.

use super::MAX_DENSE_TOPICS;
use super::schedule::Schedule;
use super::train::{MAX_SWEEPS, MIN_DRAWS, MIN_SWEEPS};
use crate::Vocabulary;
use crate::compute::simd::LANES;
use crate::corpus::Bags;
use crate::message::field;
use crate::models::lda::LdaParams;
use crate::models::topic::{Training, with_spares};
use crate::train::ResourceEstimate;

impl LdaParams {
    pub(in crate::models::lda) fn gibbs_resources(
        &self,
        topics: usize,
        vocabulary: &Vocabulary,
        size: &Training,
        members: u64,
    ) -> ResourceEstimate {
        let topics = with_spares(topics);
        let words = vocabulary.len() as u64;
        let tokens = size.tokens;
        let cells: u64 = vocabulary
            .counts()
            .iter()
            .map(|&count| count.min(topics as u64))
            .sum();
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
        let fewest = u64::from(MIN_SWEEPS)
            .max(MIN_DRAWS.div_ceil(tokens))
            .min(MAX_SWEEPS.into());
        ResourceEstimate {
            tokens,
            passes: self
                .iterations
                .map_or(fewest..=MAX_SWEEPS.into(), |sweeps| {
                    sweeps.into()..=sweeps.into()
                }),
            model: table
                + 10 * cells
                + 64 * words
                + changes
                + 28 * size.documents
                + (60 * size.documents + tokens / 4) / members,
            stream: spare_tables
                + (10 * tokens + document_counts) / members
                + if members == 1 { 0 } else { 2 * tokens },
            checkpoint: 2 * tokens,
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
