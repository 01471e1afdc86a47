//! k-means with greedy k-means++ starts. An engine owns the points' distances, their clusters and the
//! centres, as a [`State`]. The loops here send it a few row numbers and get a few statistics.

mod cpu;
mod exercise;
mod gpu;
mod job;
mod points;
mod probe;
mod reference;

pub(crate) use exercise::Exercise;
#[cfg(test)]
pub(super) use gpu::kernel_variants;

use std::ops::Range;

use crate::compute::random::Stream;
use crate::message::field;
use crate::similarity::Rows;
use crate::{Engine, Error, Event, Observer, Result};
use job::Fit;
use points::Points;

const MAX_STEPS: usize = 300;
/// A run ends when no document moves, or when a step gains less than this part of the inertia.
const MIN_GAIN: f64 = 1e-6;
/// A run is given up if this many more steps like its last would leave it behind an earlier run.
const CATCH_UP_STEPS: f64 = 100.0;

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

/// Shows that long work goes on, and fails if it is cancelled.
type Heartbeat<'a> = &'a dyn Fn() -> Result<()>;

/// A run on one engine. The potential is the sum of the squared distances from a start so far.
trait State {
    /// How many starts it can choose side by side. That changes none of them.
    fn max_starts(&self) -> usize {
        1
    }

    /// Adds to each start whichever of its candidates lowers the potential most, or begins new starts.
    fn extend_starts(
        &mut self,
        candidates: &[Vec<usize>],
        is_first: bool,
    ) -> Result<Vec<Extension>>;

    /// For each fraction, the point at which the running sum of a start's potential passes that part of it.
    fn draw(&mut self, start: usize, fractions: &[f64]) -> Result<Vec<usize>>;

    /// Makes these points the centres, with nothing assigned to them.
    fn set_centres(&mut self, points: &[usize]) -> Result<()>;

    /// Gives each point to its nearest centre, and then [fills empty clusters](fill_empty).
    fn assign(&mut self, heartbeat: Heartbeat) -> Result<Assignment>;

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
        let restarts = self.restarts as usize;
        let report = |done: usize| {
            observer.report(Event::Iterated {
                unit: "start",
                done: done as u64,
                planned: restarts as u64,
            })
        };
        let mut starts = Vec::new();
        let mut best = (Vec::new(), f64::INFINITY);
        let mut done = 0;
        engine.run(&fit, observer, |mut state| {
            while starts.len() < restarts {
                let numbers = starts.len()..restarts.min(starts.len() + state.max_starts());
                starts.extend(self.choose_starts(&mut *state, rows, numbers, observer)?);
            }
            while done < restarts {
                let inertia = converge(&mut *state, &starts[done], best.1, &|| report(done))?;
                if inertia < best.1 {
                    best = (state.clusters()?, inertia);
                }
                done += 1;
                report(done)?;
            }
            Ok(())
        })?;
        Ok(best)
    }

    /// Each next centre is the best of a few documents, drawn by squared distance from those so far.
    /// A start depends only on the seed and on its own number.
    fn choose_starts(
        &self,
        state: &mut dyn State,
        rows: &Rows,
        numbers: Range<usize>,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<usize>>> {
        let fraction = |number: usize, draw: usize| {
            let stream = Stream::new(self.seed, number as u32);
            f64::from(stream.at(draw as u32)) / 2f64.powi(32)
        };
        let first = |number| vec![(fraction(number, 0) * rows.len() as f64) as usize];
        let mut candidates = Vec::from_iter(numbers.clone().map(first));
        let mut starts = vec![Vec::new(); numbers.len()];
        let tries = tries(self.clusters);
        for centres in 1..=self.clusters {
            let extensions = state.extend_starts(&candidates, centres == 1)?;
            for (at, extension) in extensions.into_iter().enumerate() {
                starts[at].push(extension.point);
                if centres == self.clusters {
                    continue;
                } else if extension.potential == 0.0 {
                    return Err(too_few(rows, centres, "different vectors"));
                }
                let drawn = 1 + (centres - 1) * tries;
                let fractions =
                    (drawn..drawn + tries).map(|draw| fraction(numbers.start + at, draw));
                candidates[at] = state.draw(at, &Vec::from_iter(fractions))?;
            }
            observer.report(Event::Iterated {
                unit: "centre",
                done: (numbers.start * self.clusters + numbers.len() * centres) as u64,
                planned: u64::from(self.restarts) * self.clusters as u64,
            })?;
        }
        Ok(starts)
    }
}

/// The candidates for each centre of a start but its first.
fn tries(clusters: usize) -> usize {
    2 + (clusters as f64).ln() as usize
}

/// Makes Lloyd's steps from a start, and returns the inertia. `best` is the least of the earlier runs.
fn converge(
    state: &mut dyn State,
    start: &[usize],
    best: f64,
    heartbeat: Heartbeat,
) -> Result<f64> {
    state.set_centres(start)?;
    let mut last = state.assign(heartbeat)?;
    for _ in 1..MAX_STEPS {
        state.move_centres()?;
        let earlier = std::mem::replace(&mut last, state.assign(heartbeat)?);
        let gain = earlier.inertia - last.inertia;
        let has_converged = !last.has_moved || gain <= MIN_GAIN * last.inertia;
        if has_converged || last.inertia - CATCH_UP_STEPS * gain > best {
            break;
        }
    }
    Ok(last.inertia)
}

/// Makes Lloyd's steps from evenly spaced points, and returns the inertia after each.
fn take_steps(
    state: &mut dyn State,
    points: &Points,
    steps: usize,
    observer: &dyn Observer,
) -> Result<Vec<f64>> {
    state.set_centres(&spaced(points.clusters, points.rows.len()))?;
    let step = |done: usize| {
        let heartbeat = || {
            observer.report(Event::Iterated {
                unit: "step",
                done: done as u64,
                planned: steps as u64,
            })
        };
        let inertia = state.assign(&heartbeat)?.inertia;
        state.move_centres().map(|()| inertia)
    };
    (0..steps).map(step).collect()
}

fn spaced(count: usize, len: usize) -> Vec<usize> {
    (0..count).map(|at| at * len / count).collect()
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

/// A draw by potential, for an engine that sums the potential by blocks of points.
struct Draw {
    /// The block that has the point.
    block: usize,
    /// The part of that block's potential that lies before the point.
    rest: f64,
}

impl Draw {
    /// `running` is the running sum of the blocks' potentials.
    fn new(running: &[f64], fraction: f64) -> Self {
        let target = fraction * running[running.len() - 1];
        let block = running.partition_point(|&sum| sum <= target);
        let before = running[..block].last().copied().unwrap_or(0.0);
        Self {
            block,
            rest: target - before,
        }
    }

    /// Finds the point among the block's rows and their squares. There is none if all those are 0.
    fn among(&self, squares: impl Iterator<Item = (usize, f32)>) -> Option<usize> {
        // The block's sum was rounded, so the target may lie past its last point.
        let mut sum = 0.0;
        let mut drawn = None;
        for (row, square) in squares.filter(|&(_, square)| square > 0.0) {
            drawn = Some(row);
            sum += f64::from(square);
            if sum > self.rest {
                break;
            }
        }
        drawn
    }
}

/// Gives each empty cluster the document that lies furthest from its own centre, and is not alone there.
fn fill_empty(nearest: &mut [(f64, usize)], clusters: usize) {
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
