//! The wild cluster bootstrap of a group's mean shares.
//!
//! A resample multiplies each cluster's summed residuals by one normal draw. A cluster has the same
//! draws in every group, so a difference between groups that share authors gets the right spread.
//! Residuals and degrees of freedom are corrected for each cluster's size, after Bell and McCaffrey.

use ndarray::{Array1, Array2};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::compute::random::mix64;
use crate::compute::slices::for_each_in_order;
use crate::corpus::Groups;
use crate::models::topic::Shares;

const BLOCK_CLUSTERS: usize = 256;

pub(super) struct ClusteredErrors {
    /// Topics x resamples: how far each resample's mean lies from the group's.
    pub errors: Array2<f32>,
    pub clusters: usize,
    /// 0 for a single cluster.
    pub degrees_of_freedom: f64,
}

/// `means` are those of the shares of `documents`.
pub(super) fn clustered_errors(
    Groups { leaders, .. }: &Groups,
    documents: &[usize],
    shares: &Shares,
    means: &Array1<f64>,
    resamples: usize,
    seed: u64,
) -> ClusteredErrors {
    let mut order = documents.to_vec();
    order.sort_by_key(|&document| leaders[document]);
    let clusters = Vec::from_iter(order.chunk_by(|&a, &b| leaders[a] == leaders[b]));
    let mut found = ClusteredErrors {
        errors: Array2::zeros((means.len(), resamples)),
        clusters: clusters.len(),
        degrees_of_freedom: 0.0,
    };
    if clusters.len() == 1 {
        return found;
    }

    let part = |cluster: &[usize]| cluster.len() as f64 / documents.len() as f64;
    let of_block = |block: &&[&[usize]]| {
        let mut residuals = Array2::<f32>::zeros((means.len(), block.len()));
        let mut draws = Array2::<f32>::zeros((block.len(), resamples));
        for (at, cluster) in block.iter().enumerate() {
            let weight = part(cluster) / (1.0 - part(cluster)).sqrt();
            let residual = (shares.weighted_mean(cluster, |_| 1) - means) * weight;
            residuals
                .column_mut(at)
                .assign(&residual.mapv(|value| value as f32));
            let key = mix64(seed).wrapping_add(leaders[cluster[0]] as u64);
            let mut random = Xoshiro256PlusPlus::seed_from_u64(key);
            draws
                .row_mut(at)
                .map_inplace(|draw| *draw = random.sample(StandardNormal));
        }
        residuals.dot(&draws)
    };
    let blocks = Vec::from_iter(clusters.chunks(BLOCK_CLUSTERS));
    for_each_in_order(&blocks, of_block, |errors| found.errors += &errors);

    let mut inverse = 0.0;
    let mut earlier = 0.0;
    for part in clusters.iter().map(|cluster| part(cluster)) {
        let own = part * part / (1.0 - part);
        inverse += part * part + 2.0 * own * earlier;
        earlier += own;
    }
    found.degrees_of_freedom = inverse.recip();
    found
}
