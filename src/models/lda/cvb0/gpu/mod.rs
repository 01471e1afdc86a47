//! Inference on a GPU, for as many documents at once as have beliefs that fit.
//!
//! The model stays on the device in its sparse form, and each batch expands the rows of its own words
//! there. A model that would take more than half of the room sends those words with each batch instead.

mod batch;
mod kernels;
mod model;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Inference, Inferrer, MAX_PASSES, SinglePrecision, TOLERANCE};
use crate::Result;
use crate::compute::gpu::{Buffer, Commands, Dispatch, Gpu, halving, if_it_fits};
use crate::compute::slices::tiles;
use crate::corpus::Counts;
use crate::models::topic::TopicModel;
use batch::Batch;
#[cfg(test)]
pub(crate) use kernels::kernel_variants;
use kernels::{Kernels, ROUND_ENTRIES};
use model::{Expansion, SparseModel};

/// A batch ends with its slowest document working alone, so batches are large.
const MAX_BELIEFS: usize = 1 << 27;
const OPERATIONS_PER_BELIEF: usize = 8;
/// The most vectors that one lane updates in a dispatch, one after another.
const MAX_SERIAL_UPDATES: usize = 1 << 16;
const ADVICE: &str = "Split the longest document";

/// Twin: shaders/cvb0/infer_shares.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    rounds: u32,
    max_passes: u32,
    tolerance: f32,
}

pub(super) struct GpuInferrer<'a> {
    model: &'a TopicModel,
    gpu: Gpu,
    commands: Commands,
    kernels: Kernels,
    /// The topics, padded to whole vectors of four.
    width: usize,
    /// The most rounds in a dispatch.
    max_rounds: usize,
    settings: Buffer<Settings>,
    alpha: Buffer<f32>,
    floors: Buffer<f32>,
    entries_left: Buffer<u32>,
    resident: Option<SparseModel>,
}

impl<'a> GpuInferrer<'a> {
    pub fn new(inference: Inference<'a>, gpu: &Gpu) -> Result<Self> {
        let SinglePrecision {
            model,
            mut alpha,
            mut floors,
        } = SinglePrecision::new(inference);
        let kernels = Kernels::new(alpha.len(), gpu.lanes());
        let width = alpha.len().next_multiple_of(4);
        alpha.resize(width, 0.0);
        floors.resize(width, 0.0);
        let mut inferrer = Self {
            model,
            gpu: gpu.clone(),
            commands: Commands::new(gpu),
            width,
            max_rounds: (MAX_SERIAL_UPDATES / (ROUND_ENTRIES * kernels.depth)).max(1),
            kernels,
            settings: gpu.constant(Settings::zeroed())?,
            alpha: gpu.upload(&alpha)?,
            floors: gpu.upload(&floors)?,
            entries_left: gpu.buffer(1)?,
            resident: None,
        };
        let words = Vec::from_iter(0..model.vocabulary.len() as u32);
        if SparseModel::bytes(model, &words) <= gpu.room() / 2 {
            inferrer.resident = if_it_fits(SparseModel::upload(gpu, model, &words))?;
        }
        Ok(inferrer)
    }

    pub fn with_max_rounds(self, max_rounds: usize) -> Self {
        Self {
            max_rounds: max_rounds.min(self.max_rounds),
            ..self
        }
    }

    /// Fills the rows of as many of these documents as fit, and returns how many that is.
    fn infer_some(
        &mut self,
        all: &Counts,
        range: Range<usize>,
        counts: &mut [f32],
    ) -> Result<usize> {
        let topics = self.model.topic_count();
        let mut attempt = |inferrer: &mut Self| {
            halving(range.len(), 1, |len| {
                let documents = range.start..range.start + len;
                let batch = Batch::new(all, documents, inferrer.model.vocabulary.len());
                let rows = counts[range.start * topics..].chunks_mut(topics);
                for (row, found) in rows.zip(inferrer.infer(&batch)?.chunks(inferrer.width)) {
                    row.copy_from_slice(&found[..topics]);
                }
                Ok(len)
            })
        };
        if self.resident.is_some() {
            if let Some(len) = if_it_fits(attempt(self))? {
                return Ok(len);
            }
            // One document needs the room that the model takes.
            self.resident = None;
        }
        attempt(self)
    }

    /// Documents x width.
    fn infer(&mut self, batch: &Batch) -> Result<Vec<f32>> {
        let cells = batch.documents.len() * self.width;
        if batch.words.is_empty() {
            return Ok(vec![0.0; cells]);
        }
        let for_model = match self.resident {
            Some(_) => 0,
            None => SparseModel::bytes(self.model, &batch.words),
        };
        let for_expansion = SparseModel::expansion_bytes(batch.words.len());
        self.gpu
            .require_room(batch.bytes(self.width) + for_model + for_expansion, ADVICE)?;
        let probabilities = self.expand(&batch.words)?;
        let expected = self.gpu.buffer::<f32>(cells)?;
        let rounds = self.gpu.bind(
            &self.kernels.infer_shares,
            &[
                &self.settings,
                &self.alpha,
                &probabilities,
                &self.gpu.upload(&batch.entries)?,
                &self.gpu.upload(&batch.documents)?,
                &self.gpu.buffer::<f32>(batch.belief_rows() * self.width)?,
                &expected,
                &self.entries_left,
            ],
            batch.documents.len().div_ceil(self.kernels.documents),
        )?;
        self.settle(batch, &[rounds])?;
        let counts = expected.read_finite()?;
        self.gpu.ensure(
            batch.is_totalled_by(&counts, self.width),
            "a document's topic counts do not total its tokens",
        )?;
        Ok(counts)
    }

    /// A dense row of p(word | topic) for each of these words.
    fn expand(&mut self, words: &[u32]) -> Result<Buffer<f32>> {
        let probabilities = self.gpu.buffer(words.len() * self.width)?;
        let expansion = Expansion {
            kernel: &self.kernels.expand_rows,
            floors: &self.floors,
            probabilities: &probabilities,
        };
        let sparse = match &self.resident {
            Some(whole) => whole,
            None => &SparseModel::upload(&self.gpu, self.model, words)?,
        };
        self.commands
            .submit(&sparse.expand(&self.gpu, words, &expansion)?)?;
        Ok(probabilities)
    }

    /// Repeats the dispatch until every document has settled. It takes more rounds as fewer are left.
    fn settle(&mut self, batch: &Batch, dispatch: &[Dispatch]) -> Result<()> {
        let mut entries_left = batch.entries_in_first_round();
        let mut rounds_left = MAX_PASSES * batch.rounds_in_pass();
        while entries_left > 0 {
            self.gpu
                .ensure(rounds_left > 0, "it went on past a document's last pass")?;
            let operations = OPERATIONS_PER_BELIEF * self.width * entries_left;
            let rounds = self.gpu.dispatch_len(operations).min(self.max_rounds);
            self.settings.write(&[Settings {
                rounds: rounds as u32,
                max_passes: MAX_PASSES as u32,
                tolerance: TOLERANCE,
            }])?;
            self.entries_left.write(&[0])?;
            self.commands.submit(dispatch)?;
            entries_left = self.entries_left.read()?[0] as usize;
            rounds_left = rounds_left.saturating_sub(rounds);
        }
        Ok(())
    }
}

impl Inferrer for GpuInferrer<'_> {
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()> {
        // Beliefs are a batch's largest buffer, unless its rows are narrower than a document's record.
        let row_values = self.width.max(size_of::<batch::Document>() / 4);
        let sizes = (0..documents.len()).map(|d| documents.row(d).len().max(1) * row_values);
        let max_beliefs = MAX_BELIEFS
            .min(self.gpu.tile_len())
            .min(self.gpu.dispatch_len(OPERATIONS_PER_BELIEF));
        let mut max_len = documents.len();
        for mut rest in tiles(sizes, max_beliefs) {
            while !rest.is_empty() {
                let tried = rest.start..rest.end.min(rest.start + max_len);
                let len = self.infer_some(documents, tried, counts)?;
                rest.start += len;
                // Where memory is short, the next batch need not be halved all the way again.
                if !rest.is_empty() {
                    max_len = 2 * len;
                }
            }
        }
        Ok(())
    }
}
