//! A fixed piece of k-means, for checks and timings. No random draw steers it,
//! so engines can be compared figure by figure.

use super::job::Fit;
use super::points::Points;
use super::{spaced, take_steps, tries};
use crate::similarity::Rows;
use crate::{Engine, Observer, Result};

/// The centres that are added to a start.
const EXTENSIONS: usize = 3;

/// What an engine has made of the beginning of a start, and of some steps from evenly spaced centres.
#[derive(Debug, Clone)]
pub(crate) struct Exercise {
    /// The potential after each centre of the start, and then the inertia after each step.
    pub figures: Vec<f64>,
    /// The points that were drawn from the start, and then each point's last cluster.
    pub choices: Vec<usize>,
    /// The pairs of a point and a centre, including those that an engine ruled out by bounds.
    pub pairs: f64,
}

impl Exercise {
    /// There must be at least as many `rows` as `clusters`.
    pub fn run(
        rows: &Rows,
        clusters: usize,
        steps: usize,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let fit = Fit {
            points: &Points::new(rows, clusters)?,
            restarts: 1,
        };
        let mut state = engine.start(&fit, observer)?;
        let tries = tries(clusters);
        let mut figures = Vec::new();
        let mut choices = Vec::new();
        let candidates = spaced(EXTENSIONS * tries, rows.len());
        for (at, candidates) in candidates.chunks(tries).enumerate() {
            let extensions = state.extend_starts(&[candidates.to_vec()], at == 0)?;
            figures.push(extensions[0].potential);
        }
        if figures[EXTENSIONS - 1] > 0.0 {
            // Among copies, half of the potential would end exactly between two points.
            choices = state.draw(0, &[0.1, 0.55, 0.9])?;
        }
        figures.extend(take_steps(&mut *state, fit.points, steps, observer)?);
        choices.extend(state.clusters()?);
        Ok(Self {
            figures,
            choices,
            pairs: rows.len() as f64 * (candidates.len() + steps * clusters) as f64,
        })
    }

    /// The largest gap between two figures. Past 1 it is a part of the true one.
    pub fn gap(&self, truth: &Self) -> f64 {
        let pairs = self.figures.iter().zip(&truth.figures);
        let gaps = pairs.map(|(found, truth)| (found - truth).abs() / truth.max(1.0));
        gaps.max_by(f64::total_cmp).unwrap_or(0.0)
    }
}
