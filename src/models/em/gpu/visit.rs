//! The dispatches around a part's E-step: its words' weights before, and its sums after.

use bytemuck::{Pod, Zeroable};

use super::documents::Visit;
use super::launcher::{CountRows, Launcher, summing_workgroups};
use super::prior;
use super::topics::Arrays;
use crate::Result;
use crate::models::em::{PriorKind, Rule, Weighting};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WeighSettings {
    first: u32,
    end: u32,
    beta: f32,
    power: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DocumentSettings {
    documents: u32,
    stripes: u32,
    scale: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EntrySettings {
    entries: u32,
    scale: f32,
    word_log_scale: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WordSettings {
    first: u32,
    end: u32,
    scale: f32,
}

impl Visit<'_> {
    pub fn weigh_words(self, rule: &Rule, table: &Arrays, launcher: &mut Launcher) -> Result<()> {
        for window in table.tiling.windows(&self.part.words) {
            let settings = WeighSettings {
                first: window.span.start as u32,
                end: window.span.end as u32,
                beta: rule.beta as f32,
                power: match rule.words {
                    Weighting::Digamma => 0.0,
                    Weighting::Power(power) => power as f32,
                },
            };
            launcher.queue.launch(
                &launcher.kernels.weigh_words,
                settings,
                &[
                    &self.buffers.places,
                    table.cells.open(&window)?,
                    table.base.open(&window)?,
                    &launcher.total_logs,
                    &self.scratch.words,
                    &self.scratch.word_logs,
                ],
                window
                    .span
                    .len()
                    .div_ceil(launcher.kernels.words_together()),
            )?;
        }
        Ok(())
    }

    /// Adds the statistics of the documents, of their entries, and of their prior.
    pub fn sum_documents(self, prior: PriorKind, launcher: &mut Launcher) -> Result<()> {
        let Self {
            part,
            buffers,
            scratch,
        } = self;
        let topics = launcher.shape.topics;
        let stripes = launcher.stripes(part.filled_documents());
        let settings = DocumentSettings {
            documents: part.filled_documents() as u32,
            stripes: stripes as u32,
            scale: launcher.scales.terms,
        };
        let kernel = &launcher.kernels.sum_documents;
        launcher.queue.launch(
            kernel,
            settings,
            &[
                &launcher.statistics,
                &buffers.documents,
                &buffers.counts,
                &scratch.weights,
            ],
            kernel.workgroups_for(stripes * topics),
        )?;

        let lens = part.lens();
        let settings = EntrySettings {
            entries: lens.entries as u32,
            scale: launcher.scales.terms,
            word_log_scale: launcher.scales.word_logs,
        };
        let kernel = &launcher.kernels.sum_entries;
        launcher.queue.launch(
            kernel,
            settings,
            &[
                &launcher.statistics,
                &buffers.entries,
                &scratch.ratios,
                &scratch.word_logs,
            ],
            summing_workgroups(kernel, lens.entries),
        )?;

        let counts = CountRows {
            counts: &buffers.counts,
            rows: lens.documents,
            width: topics,
        };
        prior::add_statistics(prior, counts, launcher)
    }

    pub fn sum_by_word(self, table: &mut Arrays, launcher: &mut Launcher) -> Result<()> {
        let kernel = &launcher.kernels.sum_by_word;
        for window in table.tiling.windows(&self.part.words) {
            let segments = self.part.segments_of(window.span.clone());
            let settings = WordSettings {
                first: segments.start,
                end: segments.end,
                scale: launcher.scales.terms,
            };
            launcher.queue.launch(
                kernel,
                settings,
                &[
                    &launcher.statistics,
                    &self.buffers.segments,
                    &self.buffers.postings,
                    &self.scratch.words,
                    &self.scratch.weights,
                    &self.scratch.ratios,
                    table.sums.open(&window)?,
                ],
                kernel.workgroups_for(segments.len() * launcher.shape.depth()),
            )?;
            table.sums.close(&window)?;
        }
        Ok(())
    }
}
