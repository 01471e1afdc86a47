//! Choosing the number of dimensions of LSA or PCA. A smaller model is the start of a larger one, so
//! only the largest is trained.

use ndarray::s;

use crate::corpus::{Split, VocabularyOptions};
use crate::models::classifier::{Labelled, Labels, Learner, highest, svm};
use crate::models::lsa::{Lsa, LsaParams};
use crate::similarity::Rows;
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DimensionTrial {
    pub dimensions: usize,
    /// The share of the training documents' variance.
    pub explained_variance: f64,
    /// Of an SVM, on the held-out documents that have a label.
    pub accuracy: Option<f64>,
}

/// By rising size.
#[derive(Debug, Clone, PartialEq)]
pub struct DimensionTrials(pub Vec<DimensionTrial>);

impl DimensionTrials {
    /// How far under the best accuracy the recommended size may be.
    pub const ACCURACY_MARGIN: f64 = 0.01;
    /// Without labels, the part of the largest size's variance that it must explain.
    pub const VARIANCE_PART: f64 = 0.9;

    /// By explained variance alone. With no `sizes`, it tries some up to the model's default.
    pub fn unlabelled(
        params: LsaParams,
        sizes: &[usize],
        corpus: &Corpus,
        filters: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<(Self, Lsa)> {
        let params = LsaParams {
            dimensions: sizes.iter().copied().max(),
            ..params
        };
        let model = params.fit(
            corpus,
            Vocabulary::build(corpus, filters)?,
            filters,
            engine,
            observer,
        )?;
        let usual = [2, 5, 10, 20, 50]
            .into_iter()
            .filter(|&size| size < model.dimensions() && sizes.is_empty());
        let sizes = std::collections::BTreeSet::from_iter(
            usual
                .chain(sizes.iter().copied())
                .chain([model.dimensions()]),
        );
        let trial = |dimensions: usize| DimensionTrial {
            dimensions,
            explained_variance: model.variance_shares()[..dimensions].iter().sum(),
            accuracy: None,
        };
        Ok((Self(sizes.into_iter().map(trial).collect()), model))
    }

    /// Fits the words, the components and an SVM for each size on the training side alone.
    pub fn labelled(
        params: LsaParams,
        sizes: &[usize],
        split: &Split,
        filters: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (known, truth) = (Labels::of(&split.train)?, Labels::of(&split.test)?);
        Learner::check_labels(&known, &split.train)?;
        if !truth
            .names
            .iter()
            .any(|name| known.names.binary_search(name).is_ok())
        {
            return Err(Error::input(
                split.test.name(),
                "no held-out document has a label that training met; check --label-column",
            ));
        }
        let (mut trials, model) =
            Self::unlabelled(params, sizes, &split.train, filters, engine, observer)?;
        let (train, test) = (
            model.transform(&split.train, engine, observer)?.vectors,
            model.transform(&split.test, engine, observer)?.vectors,
        );
        let labels = Vec::from_iter(known.classes.iter().flatten().copied());
        for trial in &mut trials.0 {
            let [train, test] = [(&train, &known), (&test, &truth)].map(|(all, labels)| {
                Rows::from(all.slice(s![.., ..trial.dimensions]).to_owned())
                    .select(&labels.labelled())
            });
            let data = Labelled {
                rows: &train.to_sparse(),
                labels: &labels,
                classes: known.names.len(),
            };
            let (linear, test) = (svm::fit(&data, true, 1.0, params.seed), test.to_sparse());
            let given = |row| {
                &known.names[highest(
                    (0..data.classes)
                        .map(|class| svm::margin(&linear.weights, &linear.biases, row, class)),
                )]
            };
            let right = test
                .rows()
                .zip(truth.classes.iter().flatten())
                .filter(|&(row, &own)| *given(row) == truth.names[own]);
            trial.accuracy = Some(right.count() as f64 / test.len() as f64);
        }
        Ok(trials)
    }

    /// The smallest size that comes near the best.
    pub fn recommended(&self) -> usize {
        let best = |score: fn(&DimensionTrial) -> Option<f64>| {
            self.0.iter().filter_map(score).fold(0.0, f64::max)
        };
        let is_near = |trial: &&DimensionTrial| match trial.accuracy {
            Some(accuracy) => accuracy >= best(|trial| trial.accuracy) - Self::ACCURACY_MARGIN,
            None => {
                trial.explained_variance
                    >= Self::VARIANCE_PART * best(|trial| Some(trial.explained_variance))
            }
        };
        self.0
            .iter()
            .find(is_near)
            .map_or(0, |trial| trial.dimensions)
    }
}
