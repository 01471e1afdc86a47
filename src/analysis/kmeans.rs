//! k-means with greedy k-means++ starts. The documents stay set up on the engine as the second
//! matrix of a comparison, and each step's centres pass through as the first.

use rayon::prelude::*;

use crate::compute::Accumulator;
use crate::compute::random::Stream;
use crate::models::classifier::members;
use crate::similarity::{Comparison, Metric, Resident, Rows};
use crate::{Engine, Error, Event, Observer, Result};

const MOST_STEPS: usize = 300;
/// A run ends when no document moves, or when a step gains less than this part of the inertia.
const LEAST_GAIN: f64 = 1e-6;
/// Rounding can put two copies of a document this part of their length apart.
const LEAST_DISTANCE: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KMeans {
    pub clusters: usize,
    pub restarts: u32,
    pub seed: u64,
}

struct Points<'a> {
    rows: &'a Rows,
    distances: Resident<'a>,
    /// A squared distance up to this counts as none.
    negligible: f64,
}

impl KMeans {
    /// Each row's cluster, none of them empty, and the inertia: the best of the restarts.
    pub fn fit(
        &self,
        rows: &Rows,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<(Vec<usize>, f64)> {
        if self.clusters == 0 || self.restarts == 0 {
            return Err(Error::Setting(
                "--clusters and --restarts must be at least 1".to_owned(),
            ));
        } else if self.clusters > rows.len() {
            return Err(too_few(rows, rows.len(), "documents with a known word"));
        }
        let comparison = Comparison::new(rows, rows, Metric::Euclidean)?;
        let longest = (0..rows.len())
            .into_par_iter()
            .map(|row| rows.values(row).iter().map(|x| x * x).sum())
            .reduce(|| 0.0, f64::max);
        let mut points = Points {
            rows,
            distances: comparison.resident(engine, observer)?,
            negligible: LEAST_DISTANCE.powi(2) * longest,
        };
        let mut best = (Vec::new(), f64::INFINITY);
        for restart in 0..self.restarts {
            let start = points.choose_centres(self.clusters, Stream::new(self.seed, restart))?;
            let run = points.settle(start)?;
            best = if run.1 < best.1 { run } else { best };
            observer.report(Event::Iterated {
                unit: "start",
                done: u64::from(restart) + 1,
                planned: self.restarts.into(),
            })?;
        }
        Ok(best)
    }
}

fn too_few(rows: &Rows, count: usize, what: &str) -> Error {
    Error::input(
        rows.name(),
        format!("it has too few {what} ({count}) for that many clusters; lower --clusters"),
    )
}

impl Points<'_> {
    fn copies(&self, chosen: &[usize]) -> Rows {
        self.rows
            .like(chosen.len(), || (), |(), at| self.rows.entries(chosen[at]))
    }

    /// Each next centre is the best of a few documents, drawn by squared distance from those so far.
    fn choose_centres(&mut self, clusters: usize, stream: Stream) -> Result<Rows> {
        let (mut chosen, mut draws) = (Vec::new(), 0..);
        let mut nearest = vec![f64::INFINITY; self.rows.len()];
        while chosen.len() < clusters {
            let weights = nearest
                .iter()
                .map(|&square| if chosen.is_empty() { 1.0 } else { square });
            let running = Vec::from_iter(weights.scan(0.0, |sum, weight| {
                *sum += weight;
                Some(*sum)
            }));
            let total = running[running.len() - 1];
            if total == 0.0 {
                return Err(too_few(self.rows, chosen.len(), "different vectors"));
            }
            let tries = if chosen.is_empty() {
                1
            } else {
                2 + (clusters as f64).ln() as usize
            };
            let draw = |at| {
                running
                    .partition_point(|&sum| sum <= total * f64::from(stream.at(at)) / 2f64.powi(32))
            };
            let candidates = Vec::from_iter(draws.by_ref().take(tries).map(draw));
            let (mut best, negligible) = (None::<(f64, usize, Vec<f64>)>, self.negligible);
            self.distances
                .each_row(&self.copies(&candidates), |at, distances| {
                    let squares = distances
                        .iter()
                        .map(|&distance| f64::from(distance).powi(2));
                    let with = Vec::from_iter(squares.zip(&nearest).map(|(new, old)| {
                        if new <= negligible {
                            0.0
                        } else {
                            new.min(*old)
                        }
                    }));
                    let left: f64 = with.iter().sum();
                    if best.as_ref().is_none_or(|best| left < best.0) {
                        best = Some((left, candidates[at], with));
                    }
                })?;
            let (_, centre, with) = best.unwrap_or_default();
            chosen.push(centre);
            nearest = with;
        }
        Ok(self.copies(&chosen))
    }

    /// Lloyd's steps.
    fn settle(&mut self, mut centres: Rows) -> Result<(Vec<usize>, f64)> {
        let (mut clusters, mut inertia) = (Vec::new(), f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let mut nearest = vec![(f32::INFINITY, 0); self.rows.len()];
            self.distances.each_row(&centres, |centre, distances| {
                for (nearest, &distance) in nearest.iter_mut().zip(distances) {
                    *nearest = if distance < nearest.0 {
                        (distance, centre)
                    } else {
                        *nearest
                    };
                }
            })?;
            fill_empty(&mut nearest, centres.len());
            let earlier = std::mem::replace(
                &mut inertia,
                nearest.iter().map(|near| f64::from(near.0).powi(2)).sum(),
            );
            let found = Vec::from_iter(nearest.iter().map(|near| near.1));
            if std::mem::replace(&mut clusters, found) == clusters
                || earlier - inertia < LEAST_GAIN * inertia
            {
                break;
            }
            let members = members(
                &Vec::from_iter(clusters.iter().copied().map(Some)),
                centres.len(),
            );
            centres = self.rows.like(
                centres.len(),
                || Accumulator::new(self.rows.width()),
                |sums, centre| {
                    let (own, share) = (&members[centre], (members[centre].len() as f64).recip());
                    own.iter()
                        .flat_map(|&row| self.rows.entries(row))
                        .for_each(|(column, x)| sums.add(column, x * share));
                    sums.take()
                },
            );
        }
        Ok((clusters, inertia))
    }
}

/// Gives each empty cluster the document that lies furthest from its own centre, and is not alone there.
fn fill_empty(nearest: &mut [(f32, usize)], clusters: usize) {
    let mut sizes = vec![0; clusters];
    nearest.iter().for_each(|near| sizes[near.1] += 1);
    for cluster in 0..clusters {
        if sizes[cluster] == 0
            && let Some(furthest) = nearest
                .iter_mut()
                .filter(|near| sizes[near.1] > 1)
                .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            (sizes[furthest.1], sizes[cluster]) = (sizes[furthest.1] - 1, 1);
            *furthest = (0.0, cluster);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_empty_cluster_takes_the_furthest_document_that_is_not_alone() {
        let mut nearest = [(1.0, 0), (9.0, 2), (3.0, 0), (2.0, 0)];
        super::fill_empty(&mut nearest, 4);
        assert_eq!(nearest, [(1.0, 0), (9.0, 2), (0.0, 1), (0.0, 3)]);
    }
}
