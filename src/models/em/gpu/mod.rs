//! The state of EM on a GPU.
//!
//! The topics' counts and the documents stay on the device, and a step sends up the priors and reads back
//! one small table of [`statistics`]. Where memory is short, documents pass through in parts, and then so do
//! the rows of the topics' table. Every sum across documents or words is in fixed point, so the bits are the
//! same however the work is cut.

mod documents;
mod groups;
mod launcher;
mod memory;
mod moments;
mod part;
mod prior;
mod run;
mod settle;
mod shape;
mod statistics;
mod step;
mod tiled;
mod topics;
mod visit;

use std::borrow::Cow;
use std::sync::Arc;

use super::documents::{Documents, SavedDocuments};
use super::state::State;
use super::{Batch, Blend, Evidence, Rule, Seeding, Statistics, TopicCounts};
use crate::Result;
use crate::compute::communicator::Communicator;
use crate::compute::gpu::{Gpu, if_it_fits};
use crate::message::field;
use launcher::Launcher;
use settle::Expectation;
use shape::Shape;
#[cfg(test)]
pub(crate) use shape::kernel_variants;
use step::{NO_DOCUMENTS, OnDevice};
use topics::{Residency, Topics};

fn advice() -> String {
    format!("Lower {}", field("topics"))
}

const NO_TOPICS: &str = "topics are restored before they are used";

/// The most entries of a document that the E-step takes in one turn.
pub(super) fn chunk_len(topics: usize) -> usize {
    Shape { topics }.chunk_len()
}

pub(super) struct GpuState<'a> {
    gpu: Arc<Gpu>,
    seeds: Seeding,
    on_device: Option<OnDevice<'a>>,
    /// Steps so far, by which a document knows that a new one has begun.
    steps: u32,
    max_turns: u32,
}

impl<'a> GpuState<'a> {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: Arc::clone(gpu),
            seeds: Seeding::default(),
            on_device: None,
            steps: 0,
            max_turns: u32::MAX,
        }
    }

    /// Cuts the E-step into shorter dispatches than the adapter needs, which changes no bit.
    pub fn with_max_turns(self, max_turns: u32) -> Self {
        Self { max_turns, ..self }
    }

    fn place(&mut self, counts: TopicCounts<'a>, most: Residency) -> Result<()> {
        self.on_device = None;
        let shape = Shape {
            topics: counts.topic_count(),
        };
        self.on_device = Some(OnDevice {
            launcher: Launcher::new(&self.gpu, shape)?,
            topics: Topics::new(&self.gpu, counts, &self.seeds, most)?,
            documents: None,
            moments: None,
        });
        Ok(())
    }

    fn on_device(&mut self) -> &mut OnDevice<'a> {
        self.on_device.as_mut().expect(NO_TOPICS)
    }
}

impl<'a> State<'a> for GpuState<'a> {
    fn restore(&mut self, counts: TopicCounts<'a>, seeds: &Seeding) -> Result<()> {
        self.seeds = seeds.clone();
        self.place(counts, Residency::Whole)
    }

    fn snapshot(&self) -> Result<Cow<'_, TopicCounts<'a>>> {
        self.on_device
            .as_ref()
            .expect(NO_TOPICS)
            .topics
            .snapshot()
            .map(Cow::Owned)
    }

    fn take_topics(&mut self) -> Result<TopicCounts<'a>> {
        self.on_device.take().expect(NO_TOPICS).topics.snapshot()
    }

    fn load(&mut self, batch: Arc<Batch>, saved: Option<SavedDocuments>) -> Result<()> {
        for less in [Residency::Tile, Residency::Row] {
            if if_it_fits(self.on_device().load(&batch, saved))?.is_some() {
                return Ok(());
            }
            // A long document needs the room that the table has.
            let topics = self.take_topics()?;
            self.place(topics, less)?;
        }
        self.on_device().load(&batch, saved)
    }

    fn documents(&mut self) -> Result<Documents<'_>> {
        let on_device = self.on_device();
        let documents = on_device.documents.as_mut().expect(NO_DOCUMENTS);
        documents.fetch()?;
        Ok(Documents {
            len: documents.batch.lengths.len(),
            topics: on_device.launcher.shape.topics,
            counts: documents,
        })
    }

    fn iterate(
        &mut self,
        rule: &Rule,
        blend: Option<Blend>,
        communicator: &dyn Communicator,
    ) -> Result<Statistics> {
        self.steps = self.steps % u32::MAX + 1;
        let expectation = Expectation {
            rule,
            step: self.steps,
            max_turns: self.max_turns,
        };
        let own = self.on_device().step(expectation, blend)?;
        let OnDevice {
            topics, launcher, ..
        } = self.on_device();
        let Some(blend) = blend else {
            return Ok(own.summed_over(communicator));
        };
        topics.sum_over(communicator)?;
        let mut statistics = own.summed_over(communicator);
        topics.blend_totals(blend, statistics.totals());
        statistics.group_shares = topics.fit_groups(rule.groups, launcher)?;
        Ok(statistics)
    }

    fn topic_evidence(&mut self, beta: f64) -> Result<Evidence> {
        let on_device = self.on_device();
        on_device.topics.evidence(beta, &mut on_device.launcher)
    }
}
