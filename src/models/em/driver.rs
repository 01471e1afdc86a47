//! The handle by which a training loop drives EM on any engine.

use std::borrow::Cow;
use std::sync::Arc;

use super::documents::{Documents, SavedDocuments};
use super::state::State;
use super::{Batch, Blend, Covariates, Evidence, Rule, Seeding, Statistics, TopicCounts};
use crate::compute::communicator::{Alone, Communicator};
use crate::corpus::Counts;
use crate::models::topic::SeedCounts;
use crate::store::Spill;
use crate::{Engine, Result};

/// EM on some engine. In a distributed run, each process has its own documents and a copy of the topics.
pub(crate) struct Em<'a> {
    state: Box<dyn State<'a> + 'a>,
    topics: usize,
    /// The rows that each word has in the topics' table.
    groups: usize,
    batch: Arc<Batch>,
    /// Whether the state has the batch, with counts that a step can go on from.
    is_warm: bool,
    seeds: Seeding,
    engine: Engine,
    pub(super) communicator: Arc<dyn Communicator>,
}

impl<'a> Em<'a> {
    pub(super) fn new(state: Box<dyn State<'a> + 'a>, engine: Engine, groups: usize) -> Self {
        Self {
            state,
            topics: 0,
            groups,
            batch: Arc::default(),
            is_warm: false,
            seeds: Seeding::default(),
            engine,
            communicator: Arc::new(Alone),
        }
    }

    /// The engine that was chosen.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn topic_count(&self) -> usize {
        self.topics
    }

    pub(super) fn groups(&self) -> usize {
        self.groups
    }

    /// The groups of the topics that are restored, and of the documents that are loaded, from now on.
    pub fn set_groups(&mut self, groups: usize) {
        self.groups = groups;
    }

    /// Goes on with more groups, each with the topics of the one that `origins` gives it. Documents must then be
    /// loaded again.
    pub fn split_groups(&mut self, origins: &[u32]) -> Result<()> {
        let counts = self.take_topics()?.split_groups(origins);
        self.groups = origins.len();
        self.restore(counts)
    }

    /// The seed words of the topics that are restored from now on. `part` is how much of the corpus
    /// their counts stand for.
    pub fn set_seeds(&mut self, seed_counts: &SeedCounts, part: f64) {
        self.seeds = Seeding {
            seed_counts: seed_counts.clone(),
            part,
        };
    }

    pub(super) fn seed_counts(&self) -> &SeedCounts {
        &self.seeds.seed_counts
    }

    /// Replaces the topics. The documents start afresh.
    pub fn restore(&mut self, counts: TopicCounts<'a>) -> Result<()> {
        self.topics = counts.topic_count();
        self.is_warm = false;
        self.state
            .restore(counts.in_groups(self.groups), &self.seeds)
    }

    pub fn snapshot(&self) -> Result<Cow<'_, TopicCounts<'a>>> {
        self.state.snapshot()
    }

    /// No step can follow until topics are restored.
    pub(super) fn take_topics(&mut self) -> Result<TopicCounts<'a>> {
        self.state.take_topics()
    }

    /// Frees the documents too, so that their memory is there for the model.
    pub fn into_topics(mut self) -> Result<TopicCounts<'a>> {
        self.take_topics()
    }

    /// Replaces the documents.
    pub fn load(&mut self, documents: Counts) {
        self.load_with(documents, Covariates::default());
    }

    /// Replaces the documents with some that can take steps under a logistic-normal prior too.
    pub fn load_with(&mut self, documents: Counts, covariates: Covariates) {
        self.batch = Arc::new(Batch::new(documents, covariates, self.groups));
        self.is_warm = false;
    }

    /// Goes on as if a step had left the documents so.
    pub(super) fn restore_documents(&mut self, saved: SavedDocuments) -> Result<()> {
        self.is_warm = true;
        self.state.load(Arc::clone(&self.batch), Some(saved))
    }

    /// Their counts after the last step, which a GPU must first send back.
    pub(super) fn documents(&mut self) -> Result<Documents<'_>> {
        self.state.documents()
    }

    /// The known tokens of all members' documents.
    pub fn tokens(&self) -> f64 {
        self.communicator.total(self.batch.tokens)
    }

    /// The E-step alone.
    pub fn expect(&mut self, rule: &Rule) -> Result<Statistics> {
        self.step(rule, None)
    }

    /// The E-step on other documents. The loaded ones, which must have no positions, are then as they were.
    pub fn expect_others(
        &mut self,
        documents: Counts,
        covariates: Covariates,
        rule: &Rule,
    ) -> Result<Statistics> {
        let own = Arc::clone(&self.batch);
        let mut counts = Spill::zeroed(own.counts.len() * self.topics)?;
        self.documents()?.write_all(&mut counts);
        self.load_with(documents, covariates);
        let statistics = self.expect(rule)?;
        self.batch = own;
        self.restore_documents(SavedDocuments {
            counts: &counts,
            positions: &[],
        })?;
        Ok(statistics)
    }

    /// The E-step, and then an M-step that blends the sums by word into the topics.
    pub fn iterate(&mut self, rule: &Rule, blend: Blend) -> Result<Statistics> {
        debug_assert!(self.communicator.is_alone() || blend.keep == 0.0);
        self.step(rule, Some(blend))
    }

    pub fn topic_evidence(&mut self, beta: f64) -> Result<Evidence> {
        self.state.topic_evidence(beta)
    }

    fn step(&mut self, rule: &Rule, blend: Option<Blend>) -> Result<Statistics> {
        let warm = rule.warm && self.is_warm;
        if !std::mem::replace(&mut self.is_warm, true) {
            self.state.load(Arc::clone(&self.batch), None)?;
        }
        self.state
            .iterate(&Rule { warm, ..*rule }, blend, &*self.communicator)
    }
}
