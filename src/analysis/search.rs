//! The documents nearest to a query, among the vectors of a [`Pairing`].

use super::Pairing;
use super::ranking::{Hit, Ranker, Selection};
use crate::{Engine, Observer, Result};

impl Pairing {
    /// Whether a score of 0 means that two documents have nothing in common.
    fn drops_zeros(&self) -> bool {
        self.is_sparse() && self.metric().is_similarity()
    }

    /// The `top` hits of each document of the first set among the others, the best first.
    ///
    /// `skipped` is never a hit. Nor, with sparse vectors, is a document that has nothing in common with the query.
    pub fn search(
        &self,
        top: usize,
        skipped: Option<usize>,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        let metric = self.metric();
        let mut all = Vec::new();
        let drops_zeros = self.drops_zeros();
        self.nearest(
            top,
            |_| skipped,
            engine,
            observer,
            |_, matches| {
                let related = matches
                    .iter()
                    .filter(|found| !(drops_zeros && found.value == 0.0));
                all.push(
                    related
                        .map(|found| Hit {
                            document: found.other,
                            score: metric.score(found.value.into()),
                        })
                        .collect(),
                );
                Ok(())
            },
        )?;
        Ok(all)
    }
}

impl Ranker for Pairing {
    fn query_tokens(&self) -> &[usize] {
        self.tokens()
    }

    fn meaning_of_score(&self) -> String {
        self.metric().meaning_of_score()
    }

    fn rank(
        &self,
        selection: &Selection,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        if selection.constraints.is_none() {
            return self.search(selection.top, selection.skipped, engine, observer);
        }
        let drops_zeros = self.drops_zeros();
        let hits_of = |query, scores: Vec<f64>| {
            let filter = selection.of(query)?;
            let scored = self.other_places().iter().zip(scores);
            let hits = scored.map(|(&document, score)| Hit { document, score });
            let hits = filter.best(hits.filter(|hit| !(drops_zeros && hit.score == 0.0)));
            Ok(filter.complete(hits, if drops_zeros { 0.0 } else { f64::NAN }))
        };
        let ranked = self.summarize(engine, observer, hits_of)?.into_iter();
        let or_unranked =
            |(hits, query): (Option<_>, _)| hits.unwrap_or_else(|| hits_of(query, Vec::new()));
        ranked.zip(0..).map(or_unranked).collect()
    }
}
