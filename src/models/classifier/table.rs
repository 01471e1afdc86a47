//! What a classifier has learned of each feature in each class, and how its file holds that.

use super::Learner;
use super::bayes::Bayes;
use super::linear::add_products;
use crate::Result;
use crate::linalg::{SparseRows, Weight};
use crate::store::{Container, ContainerWriter, offsets_cover};

const DENSE: &str = "classifier.table";
const OFFSETS: &str = "classifier.counts.offsets";
const CLASSES: &str = "classifier.counts.classes";
const VALUES: &str = "classifier.counts.values";

/// Features x classes.
#[derive(Clone)]
pub(super) enum Table {
    /// Naive Bayes's counts, which are sparse, since most words occur in few classes.
    Counts(Bayes),
    /// The weights of an SVM or of logistic regression.
    Weights(Vec<f32>),
}

impl Table {
    /// Adds what a document's features say for each class to that class's score.
    pub fn add_scores(&self, row: &[Weight], scores: &mut [f64]) {
        match self {
            Self::Counts(bayes) => bayes.add_log_likelihoods(row, scores),
            Self::Weights(weights) => add_products(weights, row, scores),
        }
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) {
        match self {
            Self::Counts(bayes) => {
                let counts = bayes.counts();
                file.add_owned(OFFSETS, counts.offsets().iter().map(|&at| at as u64));
                file.add_owned(CLASSES, counts.weights().iter().map(|cell| cell.column));
                file.add_owned(VALUES, counts.weights().iter().map(|cell| cell.value));
            }
            Self::Weights(weights) => file.add(DENSE, weights),
        }
    }

    /// None if it is not of that shape. There must be a class.
    pub fn read(
        file: &Container,
        learner: Learner,
        features: usize,
        classes: usize,
    ) -> Result<Option<Self>> {
        let dense = || -> Result<Option<Vec<f32>>> {
            let table = file.read(DENSE)?;
            Ok((features.checked_mul(classes) == Some(table.len())).then_some(table))
        };
        let Learner::Bayes { method, smoothing } = learner else {
            return Ok(dense()?.map(Self::Weights));
        };
        // Format 1 holds the counts as a dense table.
        let counts = match file.has(DENSE) {
            true => dense()?.map(|table| without_zeros(&table, classes)),
            false => read_counts(file, features, classes)?,
        };
        Ok(counts.map(|counts| Self::Counts(Bayes::new(method, smoothing, counts))))
    }
}

fn without_zeros(table: &[f32], classes: usize) -> SparseRows {
    let row = |(): &mut (), feature: usize| {
        let cells = (0..).zip(table[feature * classes..][..classes].iter().copied());
        cells.filter(|&(_, count)| count != 0.0).collect()
    };
    SparseRows::build(0..table.len() / classes, classes, || (), row)
}

fn read_counts(file: &Container, features: usize, classes: usize) -> Result<Option<SparseRows>> {
    let offsets: Vec<u64> = file.read(OFFSETS)?;
    let columns: Vec<u32> = file.read(CLASSES)?;
    let values: Vec<f32> = file.read(VALUES)?;
    let is_sound = offsets.len() == features + 1
        && offsets_cover(&offsets, values.len())
        && columns.len() == values.len()
        && columns.iter().all(|&class| (class as usize) < classes);
    let row = |(): &mut (), feature: usize| {
        let cells = offsets[feature] as usize..offsets[feature + 1] as usize;
        cells.map(|at| (columns[at], values[at])).collect()
    };
    Ok(is_sound.then(|| SparseRows::build(0..features, classes, || (), row)))
}
