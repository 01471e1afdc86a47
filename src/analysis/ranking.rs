//! What ranks documents for queries, and which of them become hits.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;
use foldhash::HashSet;

use crate::{Engine, Observer, Result};

/// A document that a search has found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// Its place among the searched documents, from 0.
    pub document: usize,
    /// How like the query it is. Higher is more alike, whatever the metric.
    pub score: f64,
}

/// Some queries and some documents, as vectors.
pub(crate) trait Ranker: Sync {
    /// How many tokens the model knows in each query.
    fn query_tokens(&self) -> &[usize];

    /// What a score is, for people.
    fn meaning_of_score(&self) -> String;

    /// Each query's hits, the best first.
    fn rank(
        &self,
        selection: &Selection,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>>;
}

/// Finds what a query's operators ask of the documents. It gives None for a query that has none.
pub(super) type FindConstraints<'a> = &'a (dyn Fn(usize) -> Result<Option<Constraints>> + Sync);

/// Which documents are wanted as hits, for all queries.
pub(crate) struct Selection<'a> {
    /// The most hits for each query. It is at least 1.
    pub(super) top: usize,
    /// A document that is never a hit.
    pub(super) skipped: Option<usize>,
    /// None if no query has operators.
    pub(super) constraints: Option<FindConstraints<'a>>,
}

/// What the operators of one query ask.
pub(super) struct Constraints {
    /// The documents that meet its conditions.
    pub allowed: FixedBitSet,
    /// Those that are hits if they are allowed, even if the model cannot rank them.
    pub named: FixedBitSet,
}

impl Selection<'_> {
    pub(super) fn of(&self, query: usize) -> Result<Filter> {
        Ok(Filter {
            top: self.top,
            skipped: self.skipped,
            constraints: self.constraints.map_or(Ok(None), |find| find(query))?,
        })
    }
}

/// Which documents are wanted as hits of one query.
pub(super) struct Filter {
    top: usize,
    skipped: Option<usize>,
    constraints: Option<Constraints>,
}

impl Filter {
    fn allows(&self, document: usize) -> bool {
        let constraints = self.constraints.as_ref();
        Some(document) != self.skipped && constraints.is_none_or(|c| c.allowed.contains(document))
    }

    /// The best of the candidates that are allowed, in order. A tie goes to the earlier document.
    pub fn best(&self, candidates: impl Iterator<Item = Hit>) -> Vec<Hit> {
        let room = self.top.saturating_mul(2).max(64);
        let mut kept = Vec::new();
        let mut least = f64::NEG_INFINITY;
        candidates.for_each(|hit| {
            if hit.score >= least && self.allows(hit.document) {
                kept.push(hit);
                if kept.len() == room {
                    least = kept.select_nth_unstable_by(self.top - 1, by_rank).1.score;
                    kept.truncate(self.top);
                }
            }
        });
        kept.sort_unstable_by(by_rank);
        kept.truncate(self.top);
        kept
    }

    /// Fills the room after the [`best`](Self::best) hits with the documents that the query names,
    /// which get this score.
    pub fn complete(&self, mut hits: Vec<Hit>, score: f64) -> Vec<Hit> {
        if let Some(constraints) = &self.constraints {
            let found = HashSet::from_iter(hits.iter().map(|hit| hit.document));
            let named = constraints.named.ones();
            let unranked = named.filter(|&named| self.allows(named) && !found.contains(&named));
            let room = self.top - hits.len();
            hits.extend(unranked.take(room).map(|document| Hit { document, score }));
        }
        hits
    }
}

fn by_rank(a: &Hit, b: &Hit) -> Ordering {
    // Adding zero makes the two zeros one.
    let by_score = (b.score + 0.0).total_cmp(&(a.score + 0.0));
    by_score.then(a.document.cmp(&b.document))
}
