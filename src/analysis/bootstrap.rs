//! The bootstraps of a group's mean shares, by its texts or by its clusters.
//!
//! Each gives topics x resamples: how far each resample's mean lies from the group's.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::statistics::CONFIDENCE;
use super::wild_bootstrap::clustered_errors;
use crate::Corpus;
use crate::compute::random::{Stream, below};
use crate::corpus::Groups;
use crate::models::topic::Shares;
use crate::progress::stop_if_cancelled;

pub(super) const RESAMPLES: usize = 1000;
/// A larger group draws this many texts, and scales the spread to its own size.
const MAX_DRAWN: usize = 1000;

/// The number of texts among `documents`, and the errors of their resamples.
pub(super) fn text_errors(
    corpus: &Corpus,
    documents: &[usize],
    shares: &Shares,
    means: &Array1<f64>,
    stream: Stream,
) -> (usize, Array2<f32>) {
    let texts = &Vec::from_iter(documents.chunk_by(|&a, &b| corpus.are_pieces_of_one(a, b)));
    let topics = shares.shares.ncols();
    let count = texts.len();
    let mut sums = Array2::<f32>::zeros((count, topics));
    for (mut sum, text) in sums.rows_mut().into_iter().zip(texts) {
        text.iter()
            .for_each(|&document| sum += &shares.shares.row(document));
    }
    let drawn = count.min(MAX_DRAWN);
    let scale = widening(count) * (drawn as f64 / count as f64).sqrt();
    let resample = |number: usize| {
        let mut total = Array1::<f32>::zeros(topics);
        stop_if_cancelled();
        let mut size = 0;
        for position in number * drawn..(number + 1) * drawn {
            let text = below(stream.at(position as u32), count as u32) as usize;
            total += &sums.row(text);
            size += texts[text].len();
        }
        total.zip_mut_with(means, |sum, mean| {
            *sum = (scale * (f64::from(*sum) / size as f64 - mean)) as f32
        });
        total
    };
    let resamples: Vec<Array1<f32>> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    let mut errors = Array2::zeros((topics, RESAMPLES));
    errors
        .axis_iter_mut(Axis(1))
        .zip(&resamples)
        .for_each(|(mut column, resample)| column.assign(resample));
    (count, errors)
}

/// The same for clusters.
pub(super) fn cluster_errors(
    clusters: &Groups,
    documents: &[usize],
    shares: &Shares,
    means: &Array1<f64>,
    seed: u64,
) -> (usize, Array2<f32>) {
    let found = clustered_errors(clusters, documents, shares, means, RESAMPLES, seed);
    (
        found.clusters,
        found.errors * student_ratio(found.degrees_of_freedom) as f32,
    )
}

/// A small sample's bootstrap is too narrow, by what sets Student's interval apart from the normal one.
fn widening(texts: usize) -> f64 {
    let n = texts as f64;
    (n / (n - 1.0).max(1.0)).sqrt() * student_ratio(n - 1.0)
}

/// Student's interval over the normal one, or 0 with no degrees of freedom.
fn student_ratio(degrees_of_freedom: f64) -> f64 {
    let upper = (1.0 + CONFIDENCE) / 2.0;
    StudentsT::new(0.0, 1.0, degrees_of_freedom).map_or(0.0, |student| {
        student.inverse_cdf(upper) / Normal::standard().inverse_cdf(upper)
    })
}
