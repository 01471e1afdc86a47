//! The state of EM, which an engine owns.

use std::borrow::Cow;
use std::sync::Arc;

use super::documents::{Documents, SavedDocuments};
use super::{Batch, Blend, Evidence, Rule, Seeding, Statistics, TopicCounts};
use crate::Result;
use crate::compute::communicator::Communicator;

/// The topics' counts and the documents', wherever an engine keeps them.
pub(crate) trait State<'a>: Send + Sync {
    /// Replaces the topics, whose number may change. Documents must then be loaded again.
    fn restore(&mut self, counts: TopicCounts<'a>, seeds: &Seeding) -> Result<()>;

    /// The topics' counts, from which [`restore`](Self::restore) goes on with the same bits.
    fn snapshot(&self) -> Result<Cow<'_, TopicCounts<'a>>>;

    /// As [`snapshot`](Self::snapshot), with no second copy. The state is left empty.
    fn take_topics(&mut self) -> Result<TopicCounts<'a>>;

    /// Replaces the documents.
    fn load(&mut self, batch: Arc<Batch>, saved: Option<SavedDocuments>) -> Result<()>;

    /// Their counts after the last step.
    fn documents(&mut self) -> Result<Documents<'_>>;

    /// The E-step, and the M-step if there is a `blend`. Sums are over the documents of all members.
    fn iterate(
        &mut self,
        rule: &Rule,
        blend: Option<Blend>,
        communicator: &dyn Communicator,
    ) -> Result<Statistics>;

    /// Of the learned counts, under a symmetric Dirichlet prior.
    fn topic_evidence(&mut self, beta: f64) -> Result<Evidence>;
}
