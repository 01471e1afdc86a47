//! The dispatches of a part's E-step. Each is short, and they end once the documents have settled.

use bytemuck::{Pod, Zeroable};

use super::documents::Visit;
use super::launcher::Launcher;
use super::run::Run;
use crate::Result;
use crate::models::em::Rule;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    first: u32,
    end: u32,
    turns: u32,
    step: u32,
    warm: u32,
    max_passes: u32,
    tolerance: f32,
    first_point: u32,
}

/// What tells one E-step from another.
#[derive(Clone, Copy)]
pub(super) struct Expectation<'a> {
    pub rule: &'a Rule<'a>,
    /// From 1.
    pub step: u32,
    /// A further limit on the turns in one dispatch.
    pub max_turns: u32,
}

impl Expectation<'_> {
    pub fn settle(self, visit: Visit, launcher: &mut Launcher) -> Result<()> {
        let Visit {
            part,
            buffers,
            scratch,
            ..
        } = visit;
        let kernel = launcher.kernels.expect(self.rule.prior.kind());
        let turns = |run: &Run| run.turns.min(self.max_turns);
        let mut runs = Vec::from_iter(&part.runs);
        let mut rounds = 0;
        while !runs.is_empty() {
            for run in &runs {
                let settings = Settings {
                    first: run.documents.start,
                    end: run.documents.end,
                    turns: turns(run),
                    step: self.step,
                    warm: self.rule.warm.into(),
                    max_passes: self.rule.max_passes,
                    tolerance: self.rule.tolerance as f32,
                    first_point: part.lens().first_point(launcher.shape) as u32,
                };
                launcher.queue.launch(
                    &kernel,
                    settings,
                    &[
                        &launcher.prior,
                        &scratch.words,
                        &buffers.entries,
                        &buffers.documents,
                        &buffers.counts,
                        &scratch.weights,
                        &scratch.ratios,
                    ],
                    run.documents.len(),
                )?;
            }
            rounds += 1;
            runs.retain(|run| {
                rounds * u64::from(turns(run)) < run.chunks * u64::from(self.rule.max_passes)
            });
            // Asking costs a wait, so it is done only if some document could still be unsettled.
            if !runs.is_empty() {
                let end = unsettled_end(visit, launcher)?;
                runs.retain(|run| run.documents.start < end);
            }
        }
        Ok(())
    }
}

fn unsettled_end(visit: Visit, launcher: &mut Launcher) -> Result<u32> {
    let documents = visit.part.filled_documents();
    let kernel = &launcher.kernels.find_unsettled;
    launcher.unsettled_end.write(&[0])?;
    launcher.queue.launch(
        kernel,
        documents as u32,
        &[&visit.buffers.documents, &launcher.unsettled_end],
        kernel.workgroups_for(documents),
    )?;
    Ok(launcher.unsettled_end.read()?[0])
}
