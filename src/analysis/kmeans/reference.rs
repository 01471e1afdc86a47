//! k-means as the textbook has it: in each step every point meets every centre, in double precision.

use super::points::Points;
use super::{Assignment, Extension, Heartbeat, State, fill_empty, running_sums};
use crate::Result;
use crate::compute::Accumulator;
use crate::linalg::sum_of_squares;

pub(super) struct Reference<'a> {
    points: &'a Points<'a>,
    /// Each point's squared distance from the start so far.
    squares: Vec<f64>,
    /// Each centre's columns and values.
    centres: Vec<Vec<(u32, f64)>>,
    clusters: Vec<usize>,
}

impl<'a> Reference<'a> {
    pub fn new(points: &'a Points<'a>) -> Self {
        Self {
            points,
            squares: Vec::new(),
            centres: Vec::new(),
            clusters: Vec::new(),
        }
    }

    /// Each point's squared distance from a centre.
    fn squares_from(&self, entries: &[(u32, f64)]) -> Vec<f64> {
        let rows = self.points.rows;
        let mut centre = vec![0.0; rows.width()];
        for &(column, value) in entries {
            centre[column as usize] = value;
        }
        let length = sum_of_squares(entries.iter().copied());
        let square = |row| {
            let mut differences = 0.0;
            let mut met = 0.0;
            rows.visit(row, |column, x| {
                let value = centre[column as usize];
                differences += (x - value) * (x - value);
                met += value * value;
            });
            // The columns that a sparse point lacks add the centre's own squares.
            differences + (length - met).max(0.0)
        };
        (0..rows.len()).map(square).collect()
    }
}

impl State for Reference<'_> {
    fn extend_starts(
        &mut self,
        candidates: &[Vec<usize>],
        is_first: bool,
    ) -> Result<Vec<Extension>> {
        if is_first {
            self.squares = vec![f64::INFINITY; self.points.rows.len()];
        }
        let negligible = self.points.negligible();
        let with_candidate = |&point: &usize| {
            let mut squares = self.squares_from(&self.points.rows.entries(point));
            for (new, &old) in squares.iter_mut().zip(&self.squares) {
                *new = if *new <= negligible {
                    0.0
                } else {
                    new.min(old)
                };
            }
            let potential = squares.iter().sum();
            (Extension { point, potential }, squares)
        };
        let (extension, squares) = candidates[0]
            .iter()
            .map(with_candidate)
            .min_by(|a, b| a.0.potential.total_cmp(&b.0.potential))
            .expect("there is a candidate");
        self.squares = squares;
        Ok(vec![extension])
    }

    fn draw(&mut self, _start: usize, fractions: &[f64]) -> Result<Vec<usize>> {
        let running = running_sums(self.squares.iter().copied());
        let total = running[running.len() - 1];
        let draw = |fraction| running.partition_point(|&sum| sum <= total * fraction);
        Ok(fractions.iter().map(draw).collect())
    }

    fn set_centres(&mut self, points: &[usize]) -> Result<()> {
        self.centres = Vec::from_iter(points.iter().map(|&at| self.points.rows.entries(at)));
        self.clusters.clear();
        Ok(())
    }

    fn assign(&mut self, heartbeat: Heartbeat) -> Result<Assignment> {
        let mut nearest = vec![(f64::INFINITY, 0); self.points.rows.len()];
        for (cluster, centre) in self.centres.iter().enumerate() {
            for (nearest, square) in nearest.iter_mut().zip(self.squares_from(centre)) {
                if square < nearest.0 {
                    *nearest = (square, cluster);
                }
            }
            heartbeat()?;
        }
        fill_empty(&mut nearest, self.centres.len());
        let clusters = Vec::from_iter(nearest.iter().map(|near| near.1));
        Ok(Assignment {
            inertia: nearest.iter().map(|near| near.0).sum(),
            has_moved: std::mem::replace(&mut self.clusters, clusters) != self.clusters,
        })
    }

    fn move_centres(&mut self) -> Result<()> {
        let rows = self.points.rows;
        let mut sums = Accumulator::new(rows.width());
        for (cluster, centre) in self.centres.iter_mut().enumerate() {
            let mut size = 0.0;
            for row in (0..rows.len()).filter(|&row| self.clusters[row] == cluster) {
                rows.visit(row, |column, x| sums.add(column, x));
                size += 1.0;
            }
            *centre = sums.take();
            centre.iter_mut().for_each(|(_, sum)| *sum /= size);
        }
        Ok(())
    }

    fn clusters(&mut self) -> Result<Vec<usize>> {
        Ok(self.clusters.clone())
    }
}
