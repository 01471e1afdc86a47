//! k-means on the `cpu` and `reference` engines. The points stay set up as the second matrix of a
//! comparison, and centres pass through as the first.

use super::points::Points;
use super::{Assignment, Extension, State, fill_empty, running_sums};
use crate::Result;
use crate::compute::{Accumulator, SimdLevel};
use crate::models::classifier::members;
use crate::similarity::{Resident, Rows};

pub(super) struct CpuState<'a> {
    points: &'a Points<'a>,
    distances: Resident<'a>,
    /// Each point's squared distance from the start so far.
    squares: Vec<f64>,
    centres: Rows,
    clusters: Vec<usize>,
}

impl<'a> CpuState<'a> {
    /// With no SIMD level, the reference finds the distances.
    pub fn new(points: &'a Points<'a>, simd: Option<SimdLevel>) -> Self {
        Self {
            points,
            distances: points.comparison.resident(simd),
            squares: Vec::new(),
            centres: points.copies(&[]),
            clusters: Vec::new(),
        }
    }
}

impl State for CpuState<'_> {
    fn extend_start(&mut self, candidates: &[usize], is_first: bool) -> Result<Extension> {
        if is_first {
            self.squares = vec![f64::INFINITY; self.points.rows.len()];
        }
        let negligible = self.points.negligible();
        let mut best = None::<(Extension, Vec<f64>)>;
        let copies = self.points.copies(candidates);
        self.distances.each_row(&copies, |at, distances| {
            let pairs = distances.iter().zip(&self.squares);
            let squares = Vec::from_iter(pairs.map(|(&distance, &old)| {
                let new = f64::from(distance).powi(2);
                if new <= negligible { 0.0 } else { new.min(old) }
            }));
            let potential = squares.iter().sum();
            if best
                .as_ref()
                .is_none_or(|best| potential < best.0.potential)
            {
                let point = candidates[at];
                best = Some((Extension { point, potential }, squares));
            }
        })?;
        let (extension, squares) = best.expect("there is a candidate");
        self.squares = squares;
        Ok(extension)
    }

    fn draw(&mut self, fractions: &[f64]) -> Result<Vec<usize>> {
        let running = running_sums(self.squares.iter().copied());
        let total = running[running.len() - 1];
        let draw = |fraction| running.partition_point(|&sum| sum <= total * fraction);
        Ok(fractions.iter().map(draw).collect())
    }

    fn set_centres(&mut self, points: &[usize]) -> Result<()> {
        self.centres = self.points.copies(points);
        self.clusters.clear();
        Ok(())
    }

    fn assign(&mut self) -> Result<Assignment> {
        let mut nearest = vec![(f32::INFINITY, 0); self.points.rows.len()];
        self.distances
            .each_row(&self.centres, |centre, distances| {
                for (nearest, &distance) in nearest.iter_mut().zip(distances) {
                    *nearest = if distance < nearest.0 {
                        (distance, centre)
                    } else {
                        *nearest
                    };
                }
            })?;
        fill_empty(&mut nearest, self.centres.len());
        let clusters = Vec::from_iter(nearest.iter().map(|near| near.1));
        Ok(Assignment {
            inertia: nearest.iter().map(|near| f64::from(near.0).powi(2)).sum(),
            has_moved: std::mem::replace(&mut self.clusters, clusters) != self.clusters,
        })
    }

    fn move_centres(&mut self) -> Result<()> {
        let rows = self.points.rows;
        let clusters = Vec::from_iter(self.clusters.iter().copied().map(Some));
        let members = members(&clusters, self.centres.len());
        let mean = |sums: &mut Accumulator, centre: usize| {
            let share = (members[centre].len() as f64).recip();
            let entries = members[centre].iter().flat_map(|&row| rows.entries(row));
            entries.for_each(|(column, x)| sums.add(column, x * share));
            sums.take()
        };
        self.centres = rows.like(members.len(), || Accumulator::new(rows.width()), mean);
        Ok(())
    }

    fn clusters(&mut self) -> Result<Vec<usize>> {
        Ok(self.clusters.clone())
    }
}
