//! Clusters of documents, by k-means or from seed texts, and how well they follow labels.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{KMeans, Pairing, Space};
use crate::models::classifier::members;
use crate::similarity::Metric;
use crate::{Corpus, Engine, Error, Observer, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    /// None for a document with no known word, or that no seed took.
    pub clusters: Vec<Option<usize>>,
    pub count: usize,
    /// From k-means: the sum of the squared distances from the centres.
    pub inertia: Option<f64>,
}

/// Over the documents that have both a cluster and a label.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agreement {
    pub documents: usize,
    /// The mutual information over the mean of the two entropies.
    pub nmi: f64,
    /// The share of documents that have their cluster's commonest label.
    pub purity: f64,
}

impl Space<'_> {
    /// k-means needs straight lines, so cosines are taken on unit vectors, and Hellinger and
    /// Jensen-Shannon distances on the roots of the shares. Clusters are numbered by falling size.
    pub fn cluster(
        &self,
        corpus: &Corpus,
        kmeans: KMeans,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Clustering> {
        let metric = self.metric();
        if matches!(metric, Metric::SoftCosine | Metric::KullbackLeibler) {
            return Err(Error::Setting(format!(
                "k-means has no centres under {metric}; choose another --metric"
            )));
        }
        let (rows, places) = self.known_vectors(corpus, engine, observer)?;
        let straighten = |(): &mut (), row| {
            let mut entries = rows.entries(row);
            let length = entries.iter().map(|(_, x)| x * x).sum::<f64>().sqrt();
            for (_, x) in &mut entries {
                *x = match metric {
                    Metric::Cosine if length > 0.0 => *x / length,
                    Metric::Hellinger | Metric::JensenShannon => x.sqrt(),
                    _ => *x,
                };
            }
            entries
        };
        let (found, inertia) = kmeans.fit(
            &rows
                .like(rows.len(), || (), straighten)
                .named(corpus.name()),
            engine,
            observer,
        )?;
        let mut groups = members(
            &Vec::from_iter(found.into_iter().map(Some)),
            kmeans.clusters,
        );
        groups.sort_by_key(|own| (Reverse(own.len()), own[0]));
        let mut clusters = vec![None; corpus.document_count()];
        for (cluster, own) in groups.iter().enumerate() {
            own.iter()
                .for_each(|&row| clusters[places[row]] = Some(cluster));
        }
        Ok(Clustering {
            clusters,
            count: kmeans.clusters,
            inertia: Some(inertia),
        })
    }
}

impl Pairing {
    /// Each of the first set in turn takes the others that are still free and have (1 - cosine)^2
    /// at most `threshold`.
    pub fn seed_clusters(
        &self,
        threshold: f64,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Clustering> {
        if !self.metric().is_similarity() {
            return Err(Error::Setting(
                "--seeds goes by cosines; use --metric cosine or soft-cosine".to_owned(),
            ));
        }
        let mut clusters = vec![None; self.other_tokens().len()];
        self.each_row(engine, observer, |seed, cosines| {
            for (cluster, &cosine) in clusters.iter_mut().zip(cosines) {
                *cluster =
                    cluster.or(((1.0 - f64::from(cosine)).powi(2) <= threshold).then_some(seed));
            }
            Ok(())
        })?;
        Ok(Clustering {
            clusters,
            count: self.tokens().len(),
            inertia: None,
        })
    }
}

impl Clustering {
    /// The documents of each cluster.
    pub fn members(&self) -> Vec<Vec<usize>> {
        members(&self.clusters, self.count)
    }

    /// None if no document has both.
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
        let (joint, mut commonest) = (tally(|&pair| pair), vec![0.0f64; self.count]);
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
