//! k-means with greedy k-means++ starts. An engine owns the points' distances, their clusters and the
//! centres, as a [`State`]. The loops here send it a few row numbers and get a few statistics.

mod cpu;
mod gpu;
mod job;
mod points;
mod probe;

#[cfg(test)]
pub(super) use gpu::kernel_variants;

use crate::compute::random::Stream;
use crate::message::field;
use crate::similarity::Rows;
use crate::{Engine, Error, Event, Observer, Result};
use job::Fit;
use points::Points;

const MAX_STEPS: usize = 300;
/// A run ends when no document moves, or when a step gains less than this part of the inertia.
const MIN_GAIN: f64 = 1e-6;

/// The settings of k-means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KMeans {
    /// How many clusters to find.
    pub clusters: usize,
    /// How many starts to try. The run with the least inertia is kept.
    pub restarts: u32,
    /// Decides the starts.
    pub seed: u64,
}

/// A run on one engine. The potential is the sum of the squared distances from the start so far.
trait State {
    /// Adds whichever of these points lowers the potential most to the start, or begins a new start.
    fn extend_start(&mut self, candidates: &[usize], is_first: bool) -> Result<Extension>;

    /// For each fraction, the point at which the running sum of the potential passes that part of it.
    fn draw(&mut self, fractions: &[f64]) -> Result<Vec<usize>>;

    /// Makes these points the centres, with nothing assigned to them.
    fn set_centres(&mut self, points: &[usize]) -> Result<()>;

    /// Gives each point to its nearest centre, and then [fills empty clusters](fill_empty).
    fn assign(&mut self) -> Result<Assignment>;

    /// Moves each centre to the mean of its points. It must come between any two assignments.
    fn move_centres(&mut self) -> Result<()>;

    fn clusters(&mut self) -> Result<Vec<usize>>;
}

struct Extension {
    point: usize,
    potential: f64,
}

struct Assignment {
    inertia: f64,
    has_moved: bool,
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
            return Err(Error::setting(format!(
                "{} and {} must be at least 1",
                field("clusters"),
                field("restarts")
            )));
        } else if self.clusters > rows.len() {
            return Err(too_few(rows, rows.len(), "documents with a known word"));
        }
        let fit = Fit {
            points: &Points::new(rows, self.clusters)?,
            restarts: self.restarts,
        };
        let mut best = (Vec::new(), f64::INFINITY);
        let mut done = 0;
        engine.run(&fit, observer, |mut state| {
            while done < self.restarts {
                let start = self.choose_start(&mut *state, rows, Stream::new(self.seed, done))?;
                let inertia = converge(&mut *state, &start)?;
                if inertia < best.1 {
                    best = (state.clusters()?, inertia);
                }
                done += 1;
                observer.report(Event::Iterated {
                    unit: "start",
                    done: done.into(),
                    planned: self.restarts.into(),
                })?;
            }
            Ok(())
        })?;
        Ok(best)
    }

    /// Each next centre is the best of a few documents, drawn by squared distance from those so far.
    fn choose_start(
        &self,
        state: &mut dyn State,
        rows: &Rows,
        stream: Stream,
    ) -> Result<Vec<usize>> {
        let fraction = |draw: usize| f64::from(stream.at(draw as u32)) / 2f64.powi(32);
        let first = (fraction(0) * rows.len() as f64) as usize;
        let mut last = state.extend_start(&[first], true)?;
        let mut start = vec![last.point];
        let tries = tries(self.clusters);
        while start.len() < self.clusters {
            if last.potential == 0.0 {
                return Err(too_few(rows, start.len(), "different vectors"));
            }
            let drawn = 1 + (start.len() - 1) * tries;
            let candidates = state.draw(&Vec::from_iter((drawn..drawn + tries).map(fraction)))?;
            last = state.extend_start(&candidates, false)?;
            start.push(last.point);
        }
        Ok(start)
    }
}

/// The candidates for each centre of a start but its first.
fn tries(clusters: usize) -> usize {
    2 + (clusters as f64).ln() as usize
}

/// Makes Lloyd's steps from a start, and returns the inertia.
fn converge(state: &mut dyn State, start: &[usize]) -> Result<f64> {
    state.set_centres(start)?;
    let mut last = state.assign()?;
    for _ in 1..MAX_STEPS {
        state.move_centres()?;
        let earlier = std::mem::replace(&mut last, state.assign()?);
        if !last.has_moved || earlier.inertia - last.inertia < MIN_GAIN * last.inertia {
            break;
        }
    }
    Ok(last.inertia)
}

fn too_few(rows: &Rows, count: usize, what: &str) -> Error {
    Error::input(
        rows.name(),
        format!(
            "it has too few {what} ({count}) for that many clusters; lower {}",
            field("clusters")
        ),
    )
}

fn running_sums(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    Vec::from_iter(weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    }))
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
