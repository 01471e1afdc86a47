//! The state of the `reference` and `cpu` engines, which keep the topics' counts in `f64`.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array2;

use super::curvature::Curvature;
use super::documents::{DocumentCounts, Documents, SavedDocuments, widen};
use super::groups::{GroupedCells, GroupedCounts};
use super::state::State;
use super::{
    Batch, Blend, DocumentPrior, Evidence, Logs, Moments, NormalPrior, Rule, SeededCounts, Seeding,
    Statistics, TopicCounts, softmax,
};
use crate::Result;
use crate::compute::communicator::Communicator;
use crate::compute::products::column_products;

/// One engine's form of the E-step and the sum by word.
pub(super) trait Kernels: DocumentCounts + Send {
    /// The same engine's kernels for another number of topics.
    fn with_topics(&self, topics: usize) -> Box<dyn Kernels>;

    fn load(&mut self, batch: Arc<Batch>) -> Result<()>;

    fn restore(&mut self, saved: SavedDocuments);

    /// Sets `t_wk` for the batch's words, and returns [`Logs::word_scales`].
    fn weigh_words(&mut self, counts: &SeededCounts, rule: &Rule) -> f64;

    /// Writes `t_wk` for one of the batch's rows.
    fn write_word_weights(&self, row: usize, weights: &mut [f64]);

    /// Runs the E-step, and adds the sums by word to `counts` if they are given.
    fn step(&mut self, rule: &Rule, counts: Option<&mut TopicCounts>) -> Logs;

    /// The [M-step for periods](super::random_walk), on words x periods x topics.
    fn smooth_words(&self, cells: &mut [f64], shares: &Array2<f64>, variances: &[f64]);
}

pub(super) struct HostState<'a> {
    kernels: Box<dyn Kernels>,
    counts: TopicCounts<'a>,
    seeds: Seeding,
    batch: Arc<Batch>,
}

impl HostState<'_> {
    pub fn new(kernels: impl Kernels + 'static) -> Self {
        Self {
            kernels: Box::new(kernels),
            counts: TopicCounts::empty(0, 0),
            seeds: Seeding::default(),
            batch: Arc::default(),
        }
    }

    fn view_documents(&self) -> Documents<'_> {
        Documents {
            counts: &*self.kernels,
            len: self.batch.lengths.len(),
            topics: self.counts.topic_count(),
        }
    }

    /// Returns [`Statistics::by_topic`].
    fn sum_by_topic(&self) -> Vec<[f64; 2]> {
        let add = |sums: &mut [f64], in_topics: &[f64]| {
            let inverse = in_topics.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip();
            for ([square, total], n) in sums.as_chunks_mut().0.iter_mut().zip(in_topics) {
                *square += n * n * inverse;
                *total += n;
            }
        };
        let sums = self
            .view_documents()
            .sum(2 * self.counts.topic_count(), add);
        sums.as_chunks().0.to_vec()
    }

    fn document_evidence(&self, prior: DocumentPrior) -> Evidence {
        match prior {
            DocumentPrior::Dirichlet(alpha) => {
                Evidence::of_documents(&self.view_documents(), &self.batch.lengths, alpha)
            }
            DocumentPrior::Tempered(_) | DocumentPrior::LogisticNormal(_) => Evidence::default(),
        }
    }

    fn moments(&self, prior: &NormalPrior) -> Moments {
        let topics = self.counts.topic_count();
        let covariates = &self.batch.covariates;
        let mut moments = Moments::new(&self.batch, topics);
        let write_point = |document, point: &mut [f64]| {
            let (position, rest) = point.split_at_mut(topics);
            self.kernels.write_position(document, position);
            widen(covariates.row(document), rest);
        };
        let documents = self.batch.lengths.len();
        moments.of_points = column_products(documents, moments.of_points.dim(), write_point);
        let sampled = &covariates.sampled;
        moments.add_hessians(prior, sampled.len(), |at| self.curvature(sampled[at]));
        moments
    }

    fn curvature(&self, document: usize) -> Curvature {
        let topics = self.counts.topic_count();
        let mut position = vec![0.0; topics];
        self.kernels.write_position(document, &mut position);
        let shares = softmax(&position);
        let entries = self.batch.counts.row(document);
        let write_root = |at: usize, row: &mut [f64]| {
            let entry = entries[at];
            self.kernels.write_word_weights(entry.word as usize, row);
            row.iter_mut().zip(&shares).for_each(|(t, e)| *t *= e);
            let scale = f64::from(entry.count).sqrt() / row.iter().sum::<f64>();
            row.iter_mut().for_each(|part| *part *= scale);
        };
        Curvature {
            word_products: column_products(entries.len(), (topics, topics), write_root),
            shares,
        }
    }
}

impl<'a> State<'a> for HostState<'a> {
    fn restore(&mut self, counts: TopicCounts<'a>, seeds: &Seeding) -> Result<()> {
        self.kernels = self.kernels.with_topics(counts.topic_count());
        self.counts = counts;
        self.seeds = seeds.clone();
        Ok(())
    }

    fn snapshot(&self) -> Result<Cow<'_, TopicCounts<'a>>> {
        Ok(Cow::Borrowed(&self.counts))
    }

    fn take_topics(&mut self) -> Result<TopicCounts<'a>> {
        self.kernels = self.kernels.with_topics(0);
        Ok(std::mem::replace(
            &mut self.counts,
            TopicCounts::empty(0, 0),
        ))
    }

    fn load(&mut self, batch: Arc<Batch>, saved: Option<SavedDocuments>) -> Result<()> {
        self.batch = Arc::clone(&batch);
        self.kernels.load(batch)?;
        if let Some(saved) = saved {
            self.kernels.restore(saved);
        }
        Ok(())
    }

    fn documents(&mut self) -> Result<Documents<'_>> {
        Ok(self.view_documents())
    }

    fn iterate(
        &mut self,
        rule: &Rule,
        blend: Option<Blend>,
        communicator: &dyn Communicator,
    ) -> Result<Statistics> {
        let seeded = SeededCounts {
            counts: &self.counts,
            seeds: &self.seeds,
        };
        let word_scales = self.kernels.weigh_words(&seeded, rule);
        let mut own = Statistics::default();
        match blend {
            None => own.logs = self.kernels.step(rule, None),
            Some(blend) => {
                self.counts.fade(blend);
                own.logs = self.kernels.step(rule, Some(&mut self.counts));
                communicator.sum(self.counts.for_adding().0);
                own.by_topic = self.sum_by_topic();
            }
        }
        own.logs.word_scales = word_scales;
        own.evidence = self.document_evidence(rule.prior);
        own.moments = rule.prior.normal().map(|prior| self.moments(prior));
        let mut statistics = own.summed_over(communicator);
        self.counts.add_to_totals(statistics.totals());
        if blend.is_some() && self.counts.groups() > 1 {
            let mut table = GroupedCells {
                groups: self.counts.groups(),
                topics: self.counts.topic_count(),
                cells: self.counts.for_adding().0,
                smooth: &|cells, shares, steps| self.kernels.smooth_words(cells, shares, steps),
            };
            statistics.group_shares = Some(table.fit_groups(rule.groups)?);
        }
        Ok(statistics)
    }

    fn topic_evidence(&mut self, beta: f64) -> Result<Evidence> {
        Ok(Evidence::of_topics(&self.counts, beta))
    }
}
