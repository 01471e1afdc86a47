//! Clusters of documents, by k-means or from seed texts, how tight they are, and how well they follow labels.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::footprint::held_bytes;
use super::{KMeans, Pairing, Space};
use crate::linalg::sum_of_squares;
use crate::message::{field, field_is};
use crate::models::classifier::members;
use crate::similarity::{Metric, Rows};
use crate::store::{FEWER_DOCUMENTS, reserve_memory};
use crate::{Corpus, Engine, Error, Observer, Result};

/// For a document's cluster and distance, and the sums that they come from.
const BYTES_PER_RESULT: usize = 96;

/// The cluster that each document is in, and how tight the clusters are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clustering {
    /// Each document's cluster, from 0. None for a document with no known word, or that no seed
    /// took.
    pub clusters: Vec<Option<usize>>,
    /// The number of clusters, including any whose seed took no document.
    pub count: usize,
    /// The sum of the squared distances from the centres. Only k-means gives one.
    pub inertia: Option<f64>,
    /// For each document in a cluster: its Euclidean distance from the centre, among the points that
    /// k-means works on, or 1 less its cosine with the seed.
    pub distances: Vec<Option<f64>>,
    /// For each cluster: 1 if its documents are all alike, and 0 if they are no closer than any others.
    ///
    /// From k-means it is 1 less the mean squared distance between two members, over that between any two
    /// documents. With seeds it is 1 less the members' mean distance from the seed, over that of all documents.
    /// None where there is nothing to compare.
    pub cohesion: Vec<Option<f64>>,
    /// How many of each document's tokens the model knows.
    pub tokens: Vec<usize>,
}

/// How well clusters match labels, over the documents that have both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agreement {
    /// How many documents have both a cluster and a label.
    pub documents: usize,
    /// Normalised mutual information: the mutual information over the mean of the two entropies.
    pub nmi: f64,
    /// The share of documents that have their cluster's commonest label.
    pub purity: f64,
}

impl Space<'_> {
    /// k-means needs straight lines, so cosines are taken on unit vectors, and Hellinger and
    /// Jensen-Shannon distances on the roots of the shares. Clusters are numbered by falling size.
    pub(crate) fn cluster(
        &self,
        corpus: &Corpus,
        kmeans: KMeans,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Clustering> {
        let metric = self.metric();
        if matches!(metric, Metric::SoftCosine | Metric::KullbackLeibler) {
            return Err(Error::setting(format!(
                "k-means has no centres under {metric}; choose another {}",
                field("metric")
            )));
        }
        let size = self.model.vectors_size(corpus)?;
        let held = held_bytes(size, corpus);
        let what = format!(
            "clustering {} vectors of {} dimensions",
            size.rows, size.width
        );
        // What comes before and after k-means must fit too, but gives way to its own reservation.
        let passing = (2 * size.bytes_to_make()).max(size.rows * BYTES_PER_RESULT);
        drop(reserve_memory(held + passing, &what, FEWER_DOCUMENTS)?);
        let _memory = reserve_memory(held, &what, FEWER_DOCUMENTS)?;
        let (rows, places) = self.known_vectors(corpus, engine, observer)?;
        let points = straightened(rows, metric).named(corpus.name());
        let (found, inertia) = kmeans.fit(&points, engine, observer)?;
        let mut groups = members(
            &Vec::from_iter(found.into_iter().map(Some)),
            kmeans.clusters,
        );
        groups.sort_by_key(|own| (Reverse(own.len()), own[0]));
        let of_group = |own: &Vec<usize>| squared_distances(&points, own);
        let (overall, squares) = rayon::join(
            || variance(&of_group(&Vec::from_iter(0..points.len()))),
            || groups.par_iter().map(of_group).collect::<Vec<_>>(),
        );
        let mut clusters = vec![None; corpus.document_count()];
        let mut distances = vec![None; corpus.document_count()];
        for (cluster, (own, squares)) in groups.iter().zip(&squares).enumerate() {
            for (&row, square) in own.iter().zip(squares) {
                clusters[places[row]] = Some(cluster);
                distances[places[row]] = Some(square.sqrt());
            }
        }
        Ok(Clustering {
            clusters,
            count: kmeans.clusters,
            inertia: Some(inertia),
            distances,
            cohesion: Vec::from_iter(squares.iter().map(|own| cohesion(variance(own), overall))),
            tokens: self.counted_tokens(corpus, engine)?,
        })
    }
}

/// The points among which the metric is a Euclidean distance. Dense rows are changed where they lie.
fn straightened(rows: Rows, metric: Metric) -> Rows {
    let straighten = |x: f64, length: f64| match metric {
        Metric::Cosine if length > 0.0 => x / length,
        Metric::Hellinger | Metric::JensenShannon => x.sqrt(),
        _ => x,
    };
    if metric == Metric::Euclidean {
        return rows;
    } else if !rows
        .as_dense()
        .is_some_and(|values| values.is_standard_layout())
    {
        let row = |(): &mut (), row| {
            let mut entries = rows.entries(row);
            let length = sum_of_squares(entries.iter().copied()).sqrt();
            entries
                .iter_mut()
                .for_each(|(_, x)| *x = straighten(*x, length));
            entries
        };
        return rows.like(rows.len(), || (), row);
    }
    let width = rows.width();
    let mut values = rows.into_dense().expect("the rows are dense");
    let cells = values.as_slice_mut().expect("rows are contiguous");
    cells.par_chunks_mut(width).for_each(|row| {
        let length = row
            .iter()
            .map(|&x| f64::from(x).powi(2))
            .sum::<f64>()
            .sqrt();
        row.iter_mut()
            .for_each(|x| *x = straighten((*x).into(), length) as f32);
    });
    values.into()
}

/// The squared distance of each of these rows from their mean. Only stored values are read,
/// however wide the rows are.
fn squared_distances(points: &Rows, rows: &[usize]) -> Vec<f64> {
    let mut sums = vec![0.0; points.width()];
    for &row in rows {
        points.visit(row, |column, x| sums[column as usize] += x);
    }
    let size = rows.len() as f64;
    // A row's squared length, and its product with the mean.
    let of_row = |&row: &usize| {
        let mut length = 0.0;
        let mut product = 0.0;
        points.visit(row, |column, x| {
            length += x * x;
            product += x * sums[column as usize];
        });
        (length, product / size)
    };
    let terms: Vec<(f64, f64)> = rows.par_iter().map(of_row).collect();
    let centre_length = terms.iter().map(|(_, product)| product).sum::<f64>() / size;
    let square = |(length, product): (f64, f64)| (length + centre_length - 2.0 * product).max(0.0);
    terms.into_iter().map(square).collect()
}

/// Half the mean squared distance between two points, from their squared distances from their mean.
fn variance(squares: &[f64]) -> Option<f64> {
    (squares.len() > 1).then(|| squares.iter().sum::<f64>() / (squares.len() - 1) as f64)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn cohesion(within: Option<f64>, overall: Option<f64>) -> Option<f64> {
    Some(1.0 - within? / overall.filter(|&overall| overall > 0.0)?)
}

impl Pairing {
    /// Each of the first set in turn takes the others that are still free and have (1 - cosine)^2
    /// at most `threshold`.
    pub(crate) fn seed_clusters(
        &self,
        threshold: f64,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Clustering> {
        if !self.metric().is_similarity() {
            return Err(Error::setting(format!(
                "{} goes by cosines; use {} or soft-cosine",
                field("seeds"),
                field_is("metric", "cosine")
            )));
        }
        let documents = self.other_tokens().len();
        let mut found = Clustering {
            clusters: vec![None; documents],
            count: self.tokens().len(),
            distances: vec![None; documents],
            tokens: self.other_tokens().to_vec(),
            ..Default::default()
        };
        self.each_row(engine, observer, |seed, cosines| {
            let mut all = Vec::new();
            let mut taken = Vec::new();
            for (document, &cosine) in cosines.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
                let distance = (1.0 - f64::from(cosine)).max(0.0);
                all.push(distance);
                if found.clusters[document].is_none() && distance.powi(2) <= threshold {
                    found.clusters[document] = Some(seed);
                    found.distances[document] = Some(distance);
                    taken.push(distance);
                }
            }
            found.cohesion.push(cohesion(mean(&taken), mean(&all)));
            Ok(())
        })?;
        Ok(found)
    }
}

impl Clustering {
    /// The documents of each cluster.
    pub fn members(&self) -> Vec<Vec<usize>> {
        members(&self.clusters, self.count)
    }

    /// Compares the clusters with `labels`, which numbers each document's label. None if no
    /// document has both.
    pub fn agreement(&self, labels: &[Option<usize>]) -> Option<Agreement> {
        let pairs = Vec::from_iter(
            self.clusters
                .iter()
                .zip(labels)
                .filter_map(|(cluster, label)| cluster.zip(*label)),
        );
        let tally = |key: fn(&(usize, usize)) -> (usize, usize)| {
            let mut counts = BTreeMap::<_, f64>::new();
            pairs
                .iter()
                .for_each(|pair| *counts.entry(key(pair)).or_default() += 1.0);
            counts
        };
        let total = pairs.len() as f64;
        let entropy = |counts: &BTreeMap<_, f64>| {
            counts
                .values()
                .map(|count| count / total * (total / count).ln())
                .sum::<f64>()
        };
        let joint = tally(|&pair| pair);
        let mut commonest = vec![0.0f64; self.count];
        joint
            .iter()
            .for_each(|(&(cluster, _), &count)| commonest[cluster] = commonest[cluster].max(count));
        let apart = entropy(&tally(|pair| (pair.0, 0))) + entropy(&tally(|pair| (0, pair.1)));
        (!pairs.is_empty()).then(|| Agreement {
            documents: pairs.len(),
            nmi: if apart > 0.0 {
                (2.0 * (apart - entropy(&joint)) / apart).clamp(0.0, 1.0)
            } else {
                1.0
            },
            purity: commonest.iter().sum::<f64>() / total,
        })
    }
}
