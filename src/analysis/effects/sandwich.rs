//! Standard errors that hold when variances differ, and when the documents of a cluster are alike.
//!
//! They are Bell and McCaffrey's CR2, which is HC2 when each document is alone, with their degrees of
//! freedom. So they stay honest with few clusters, or with one that has most of the documents.
//!
//! For a contrast l and a cluster with rows Q_g and residuals e_g, let w_g = (I - Q_g Q_g')^(-1/2) Q_g l.
//! The variance is the sum of (w_g' e_g)^2. With t_g = |Q_g l|^2 and b_g = Q_g' w_g, the degrees of
//! freedom are (sum t_g)^2 / (sum t_g^2 + the sum over g != h of (b_g' b_h)^2).

use faer::Mat;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::effect::{Effect, effects_of};
use super::regression::{BLOCK_DOCUMENTS, Regression, squares};
use crate::Result;
use crate::compute::slices::{for_each_in_order, tiles};
use crate::store::require_table;

/// With less room than this between a leverage and 1, the fit passes through the cluster, and its
/// residuals show nothing.
const MIN_ROOM: f64 = 1e-6;
/// A cluster with less than this part of a contrast's variance is negligible beside the others.
const MIN_PART: f64 = 0.01;
/// A share whose residuals are all smaller than this varies only by rounding.
const MIN_RESIDUAL: f64 = 1e-7;

/// The sums over some clusters.
struct Sums {
    /// Contrasts x topics.
    variances: Array2<f64>,
    /// For each contrast, the sum of t_g and that of its square.
    parts: Array1<f64>,
    squared_parts: Array1<f64>,
    /// For each contrast, the b_g of the clusters that are not negligible.
    influential: Vec<Vec<Array1<f64>>>,
}

/// Contrasts x topics. `clusters` list every document once.
pub(super) fn robust_effects(
    regression: &Regression,
    shares: ArrayView2<f32>,
    clusters: &[&[usize]],
    contrasts: ArrayView2<f64>,
) -> Result<Array2<Effect>> {
    let topics = shares.ncols();
    let largest = clusters
        .iter()
        .map(|cluster| cluster.len())
        .max()
        .unwrap_or(0);
    let width = 2 * (topics + contrasts.nrows()) + 3 * regression.terms();
    require_table::<f64>(largest, width, "Choose a column with smaller clusters.")?;

    let shares_of = |documents: &[usize]| shares.select(Axis(0), documents).mapv(f64::from);
    let coefficients = regression.project(topics, shares_of).coefficients;
    let contrasts = regression.whitened(contrasts);
    let lengths = squares(&contrasts, Axis(1));
    let of_block = |block: &std::ops::Range<usize>| {
        let clusters = &clusters[block.clone()];
        let documents = clusters.concat();
        let basis = regression.basis(&documents);
        let residuals = shares_of(&documents) - basis.dot(&coefficients);
        let weights = basis.dot(&contrasts.t());
        Sums::of_clusters(clusters, &basis, weights, &residuals, &lengths)
    };
    let mut sums = Sums::zeros(contrasts.nrows(), topics);
    let blocks = tiles(
        clusters.iter().map(|cluster| cluster.len()),
        BLOCK_DOCUMENTS,
    );
    for_each_in_order(&blocks, of_block, |more| sums.add(more));

    let freedom =
        Array1::from_shape_fn(lengths.len(), |at| sums.degrees_of_freedom(at, lengths[at]));
    for ((contrast, _), variance) in sums.variances.indexed_iter_mut() {
        if *variance < lengths[contrast] * MIN_RESIDUAL.powi(2) {
            *variance = 0.0;
        }
    }
    Ok(effects_of(
        &contrasts.dot(&coefficients),
        &sums.variances,
        freedom.view(),
    ))
}

impl Sums {
    fn zeros(contrasts: usize, topics: usize) -> Self {
        Self {
            variances: Array2::zeros((contrasts, topics)),
            parts: Array1::zeros(contrasts),
            squared_parts: Array1::zeros(contrasts),
            influential: vec![Vec::new(); contrasts],
        }
    }

    /// The tables have a row for each document of `clusters`. `weights` is Q l, and `lengths` |l|^2.
    fn of_clusters(
        clusters: &[&[usize]],
        basis: &Array2<f64>,
        mut weights: Array2<f64>,
        residuals: &Array2<f64>,
        lengths: &Array1<f64>,
    ) -> Self {
        let mut sums = Self::zeros(weights.ncols(), residuals.ncols());
        let mut start = 0;
        for cluster in clusters {
            let rows = s![start..start + cluster.len(), ..];
            start += cluster.len();
            let basis = basis.slice(rows);
            let mut weights = weights.slice_mut(rows);
            let parts = correct_for_leverage(basis, weights.view_mut());
            for (contrast, &part) in parts.iter().enumerate() {
                sums.parts[contrast] += part;
                sums.squared_parts[contrast] += part * part;
                if part > MIN_PART * lengths[contrast] {
                    sums.influential[contrast].push(basis.t().dot(&weights.column(contrast)));
                }
            }
            if cluster.len() > 1 {
                sums.variances += &weights.t().dot(&residuals.slice(rows)).pow2();
                weights.fill(0.0);
            }
        }
        // The documents that are alone take one product together.
        sums.variances += &weights.pow2().t().dot(&residuals.pow2());
        sums
    }

    fn add(&mut self, other: Self) {
        self.variances += &other.variances;
        self.parts += &other.parts;
        self.squared_parts += &other.squared_parts;
        for (own, more) in self.influential.iter_mut().zip(other.influential) {
            own.extend(more);
        }
    }

    /// NaN if the contrast rests on a cluster whose residuals show nothing.
    fn degrees_of_freedom(&self, contrast: usize, length: f64) -> f64 {
        if self.parts[contrast] < (1.0 - MIN_PART) * length {
            return f64::NAN;
        }
        let influential = &self.influential[contrast];
        let mut crossed = 0.0;
        for (at, one) in influential.iter().enumerate() {
            crossed += influential[..at]
                .iter()
                .map(|other| one.dot(other).powi(2))
                .sum::<f64>();
        }
        self.parts[contrast].powi(2) / (self.squared_parts[contrast] + 2.0 * crossed)
    }
}

/// Turns one cluster's Q_g l into w_g, and returns t_g for each contrast. Both leave out the
/// directions in which the fit passes through the cluster.
fn correct_for_leverage(basis: ArrayView2<f64>, mut weights: ArrayViewMut2<f64>) -> Array1<f64> {
    let (directions, leverages) = match basis.nrows() {
        1 => (None, vec![basis.row(0).dot(&basis.row(0))]),
        rows => {
            let table = Mat::from_fn(rows, basis.ncols(), |row, column| basis[[row, column]]);
            let svd = table.thin_svd().expect("the rows of Q are finite");
            let rank = svd.U().ncols();
            let directions = Array2::from_shape_fn((rows, rank), |cell| svd.U()[cell]);
            (
                Some(directions),
                (0..rank).map(|at| svd.S()[at].powi(2)).collect(),
            )
        }
    };
    let scale = |mut along: ArrayViewMut2<f64>| {
        let mut parts = Array1::zeros(along.ncols());
        for (mut row, leverage) in along.rows_mut().into_iter().zip(&leverages) {
            if 1.0 - leverage < MIN_ROOM {
                row.fill(0.0);
            } else {
                parts.zip_mut_with(&row, |part: &mut f64, weight| *part += weight * weight);
                row /= (1.0 - leverage).sqrt();
            }
        }
        parts
    };
    let Some(directions) = directions else {
        return scale(weights);
    };
    let mut along = directions.t().dot(&weights);
    let parts = scale(along.view_mut());
    weights.assign(&directions.dot(&along));
    parts
}
