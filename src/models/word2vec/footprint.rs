//! What training takes of memory, of disk and of a GPU. docs/scale.md has the formulas.

use super::changes::Changes;
use super::{Rows, Word2VecParams, cpu, gpu, runs_in_step};
use crate::message::field;
use crate::models::vectors::{Precision, Settings};
use crate::store::MIN_BYTES_PER_WORD;
use crate::train::ResourceEstimate;
use crate::{Corpus, Vocabulary};

pub(super) struct Footprint<'a> {
    pub params: &'a Word2VecParams,
    pub settings: &'a Settings,
    pub rows: &'a Rows,
    /// The number of processes that share the training.
    pub members: u64,
    pub may_use_cpu: bool,
}

impl Footprint<'_> {
    /// The tables as they are stored, and the least for the words.
    pub fn min_file_bytes(&self, words: usize) -> u64 {
        let value_bytes = match self.params.precision {
            Precision::Single => 4,
            Precision::Half => 2,
        };
        let values = self.rows.len() * self.params.dimensions;
        value_bytes * values as u64 + MIN_BYTES_PER_WORD * words as u64
    }

    pub fn resources(&self, corpus: &Corpus, vocabulary: &Vocabulary) -> ResourceEstimate {
        let Self {
            settings,
            rows,
            members,
            ..
        } = *self;
        let dimensions = self.params.dimensions;
        let table = 4 * (rows.len() * dimensions.next_multiple_of(16)) as u64;
        let merged = match members {
            1 => 0,
            // Everyone's changes, and the corrections that follow from them.
            _ => members * (rows.len() * Changes::record_bytes(dimensions)) as u64 + table,
        };
        let tokens = vocabulary.counts().iter().sum::<u64>();
        let windows = tokens as f64 * f64::from(settings.epochs);
        let runs = |default| runs_in_step(self.params.batch_size, windows, default);
        let step = match self.may_use_cpu {
            true => (runs(cpu::DEFAULT_RUNS) * cpu::bytes_for_run(settings, dimensions)) as u64,
            false => 0,
        };
        let layout = gpu::Layout::new(settings, dimensions);
        // A GPU's next epoch is subsampled beside the present one.
        let samples = u64::from(settings.epochs.min(2));
        ResourceEstimate {
            tokens,
            passes: settings.epochs.into()..=settings.epochs.into(),
            model: table * 3 / 2
                + merged
                + step
                + 4 * rows.lists.len() as u64
                + 128 * vocabulary.len() as u64,
            stream: 4 * samples * corpus.token_count() as u64 / members + table * members.min(2),
            checkpoint: table * 5 / 4,
            gpu: gpu::max_bytes(layout, rows, runs(layout.default_runs())),
            advice: format!(
                "Lower {}, {}, {} or {}, or raise {} or {}.",
                field("dimensions"),
                field("max_words"),
                field("buckets"),
                field("batch_size"),
                field("min_count"),
                field("memory")
            ),
        }
    }
}
