//! Documents as points in a plane.

use ndarray::Array2;
use rayon::prelude::*;

use super::Space;
use super::footprint::held_bytes;
use crate::compute::random::Shuffle;
use crate::linalg::{SparseRows, Svd, Weight, is_tall, principal_axes};
use crate::message::field_is;
use crate::models::vectors::DocumentVectors;
use crate::similarity::{Metric, Rows};
use crate::store::{FEWER_DOCUMENTS, require_table};
use crate::{Corpus, Engine, Error, Observer, Result, Silent};

/// With more documents, this many are placed by their distances, and the rest by theirs from those.
const MAX_LANDMARKS: usize = 3000;
/// For a document's length and coordinates, in each form that they pass through.
const BYTES_PER_POINT: usize = 56;
/// For the squared distance, and its product by row and by column.
const BYTES_PER_LANDMARK_PAIR: usize = 20;

/// A way to place documents in a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Map {
    /// The first two principal components of the vectors
    Pca,
    /// Classical scaling of the distances between them
    Mds,
}

/// Some rows on their own principal axes.
pub(crate) struct PrincipalComponents {
    /// Rows x the dimensions that were asked for. Those past the rank are zero.
    pub points: Array2<f64>,
    /// Each axis's share of the variance, up to the rank.
    pub variance_shares: Vec<f64>,
}

impl PrincipalComponents {
    /// `svd` must be centred.
    pub fn of(rows: &Rows, svd: Svd, engine: &Engine, observer: &dyn Observer) -> Result<Self> {
        let is_on_cpu = matches!(engine, Engine::Auto(_) | Engine::Cpu(_));
        let factors = match rows.as_dense() {
            Some(dense) if is_on_cpu && is_tall(dense.dim()) => {
                principal_axes(dense, svd.dimensions, observer)?
            }
            Some(dense) => {
                // They are copied as sparse rows, and those again by column.
                require_table::<[Weight; 2]>(dense.nrows(), dense.ncols(), FEWER_DOCUMENTS)?;
                svd.of(&rows.to_sparse(), engine, observer)?
            }
            None => svd.of(&rows.to_sparse(), engine, observer)?,
        };
        let centre = factors.vectors.weighted_sum(&factors.means);
        let mut points = Array2::zeros((rows.len(), svd.dimensions));
        let cells = points.as_slice_mut().expect("rows are contiguous");
        let place = |(row, point): (usize, &mut [f64])| {
            let entries = rows.entries(row);
            for (axis, coordinate) in point.iter_mut().enumerate().take(factors.values.len()) {
                let weight = |column: u32| f64::from(factors.vectors.row(column as usize)[axis]);
                let terms = entries.iter().map(|&(column, x)| x * weight(column));
                *coordinate = terms.sum::<f64>() - centre[axis];
            }
        };
        let rows_of_points = cells.par_chunks_mut(svd.dimensions);
        rows_of_points.enumerate().for_each(place);
        let share = |value: &f64| (value * value / factors.scatter).min(1.0);
        Ok(Self {
            points,
            variance_shares: factors.values.iter().map(share).collect(),
        })
    }
}

impl Space<'_> {
    /// Two coordinates for each document. One with no known word lies at the origin.
    pub(crate) fn map(
        self,
        map: Map,
        corpus: &Corpus,
        seed: u64,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<DocumentVectors> {
        let plane = |centred| Svd {
            dimensions: 2,
            centred,
            iterations: None,
            seed,
        };
        let tokens = self.counted_tokens(corpus, engine)?;
        let mut vectors = Array2::zeros((corpus.document_count(), 2));
        let points = match map {
            Map::Pca => self.principal_plane(corpus, plane(true), engine, observer)?,
            Map::Mds => self.scaled_plane(corpus, &tokens, plane(false), engine, observer)?,
        };
        for (document, point) in points {
            (0..2).for_each(|axis| vectors[[document, axis]] = point[axis] as f32 + 0.0);
        }
        Ok(DocumentVectors {
            documents: 0..tokens.len(),
            tokens,
            vectors,
        })
    }

    fn principal_plane(
        &self,
        corpus: &Corpus,
        svd: Svd,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, [f64; 2])>> {
        let size = self.model.vectors_size(corpus)?;
        let held = held_bytes(size, corpus) + size.rows * BYTES_PER_POINT;
        let _memory = match size.weights {
            None if is_tall(size.shape()) => corpus.reserve(
                "mapping",
                held + 4 * size.width * size.width * size_of::<f64>(),
            )?,
            None => svd.reserve(size.shape(), size.values(), held + size.to_sparse().bytes())?,
            Some(weights) => svd.reserve(size.shape(), weights, held)?,
        };
        let (rows, places) = self.known_vectors(corpus, engine, observer)?;
        let points = PrincipalComponents::of(&rows, svd, engine, observer)?.points;
        let points = points.rows().into_iter().map(|point| [point[0], point[1]]);
        Ok(places.into_iter().zip(points).collect())
    }

    /// Landmark scaling (de Silva and Tenenbaum, 2004), which is classical scaling where all are landmarks.
    fn scaled_plane(
        self,
        corpus: &Corpus,
        tokens: &[usize],
        svd: Svd,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, [f64; 2])>> {
        let metric = self.metric();
        if metric == Metric::KullbackLeibler {
            return Err(Error::setting(format!(
                "a map needs a distance, which Kullback-Leibler is not; use {}",
                field_is("metric", "jensen-shannon")
            )));
        }
        let order = Shuffle::new(tokens.len(), svd.seed, 0);
        let landmarks = (0..tokens.len())
            .map(|at| order.at(at))
            .filter(|&document| tokens[document] > 0);
        let mut landmarks = Vec::from_iter(landmarks.take(MAX_LANDMARKS));
        landmarks.sort_unstable();
        let _memory =
            corpus.reserve("mapping", landmarks.len().pow(2) * BYTES_PER_LANDMARK_PAIR)?;
        let space = self.with_extra_bytes(BYTES_PER_POINT);
        let mut pairing = space.pair(corpus, corpus, engine, observer)?;
        pairing.keep_others(&landmarks);
        // All of these are distances in some Euclidean space, so no eigenvalue is negative.
        let squared = |scores: Vec<f64>| {
            scores
                .into_iter()
                .map(move |score| match metric.is_similarity() {
                    true => 2.0 - 2.0 * score,
                    false => (metric.score(0.0) - score).powi(2),
                })
        };
        let among = pairing.summarize_others(engine, observer, |_, scores| {
            Vec::from_iter(squared(scores).map(|x| x as f32))
        })?;
        let among = Vec::from_iter(among.into_iter().flatten());
        let count = among.len();
        let means = Vec::from_iter(
            among
                .iter()
                .map(|row| row.iter().map(|&x| f64::from(x)).sum::<f64>() / count as f64),
        );
        let overall = means.iter().sum::<f64>() / count as f64;
        let products = SparseRows::build(
            0..count,
            count,
            || (),
            |(), i| {
                (0..)
                    .zip((0..count).map(|j| {
                        (-0.5 * (f64::from(among[i][j]) - means[i] - means[j] + overall)) as f32
                    }))
                    .collect()
            },
        );
        let factors = svd.of(&products, engine, &Silent)?;
        let placed = pairing.summarize(engine, observer, |_, scores| {
            let mut point = [0.0; 2];
            for (landmark, square) in squared(scores).enumerate() {
                for (axis, value) in factors.values.iter().enumerate() {
                    point[axis] -= 0.5
                        * (square - means[landmark])
                        * f64::from(factors.vectors.row(landmark)[axis])
                        / value.sqrt();
                }
            }
            point
        })?;
        Ok(placed
            .into_iter()
            .enumerate()
            .filter_map(|(document, point)| Some((document, point?)))
            .collect())
    }
}
