//! Choosing the number of dimensions of LSA or PCA. A smaller model is the start of a larger one, so
//! only the largest is trained.

use ndarray::s;

use crate::corpus::{Split, VocabularyOptions};
use crate::models::classifier::linear::add_products;
use crate::models::classifier::{Labelled, Labels, Learner, highest, svm};
use crate::models::lsa::{Lsa, LsaParams};
use crate::similarity::Rows;
use crate::store::{FEWER_DOCUMENTS, reserve_table};
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

/// The scores of one number of dimensions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DimensionTrial {
    pub dimensions: usize,
    /// The share of the training documents' variance.
    pub explained_variance: f64,
    /// The accuracy of an SVM on the held-out documents that have a label.
    pub accuracy: Option<f64>,
    /// Whether the singular values drop to a floor of noise, and this size has all that are above it.
    pub reaches_noise: bool,
}

/// The sizes that were tried, the smallest first.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct DimensionTrials(pub Vec<DimensionTrial>);

impl DimensionTrials {
    /// How far under the best accuracy the recommended size may be.
    pub const ACCURACY_MARGIN: f64 = 0.01;
    /// With no labels and no floor of noise, the part of the largest size's variance that it must explain.
    pub const VARIANCE_PART: f64 = 0.9;

    /// Scores the sizes by the singular values alone. With no `sizes`, it tries some up to the
    /// model's default.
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
        let signal = dimensions_above_noise(model.singular_values());
        let defaults = [2, 5, 10, 20, 50]
            .into_iter()
            .chain(signal)
            .filter(|&size| size < model.dimensions() && sizes.is_empty());
        let sizes = std::collections::BTreeSet::from_iter(
            defaults
                .chain(sizes.iter().copied())
                .chain([model.dimensions()]),
        );
        let trial = |dimensions: usize| DimensionTrial {
            dimensions,
            explained_variance: model.variance_shares()[..dimensions].iter().sum(),
            accuracy: None,
            reaches_noise: signal.is_some_and(|signal| dimensions >= signal),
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
        split.check_labels()?;
        let known = Labels::of(&split.train)?;
        let mut truth = Labels::of(&split.test)?;
        truth.spell_as(known.names.iter().map(String::as_str));
        Learner::check_labels(&known, &split.train)?;
        let (mut trials, model) =
            Self::unlabelled(params, sizes, &split.train, filters, engine, observer)?;
        // The vectors are held whole, cut to a size, and again as the SVM takes them.
        let documents = split.train.document_count() + split.test.document_count();
        let _memory = reserve_table::<[f32; 3]>(documents, model.dimensions(), FEWER_DOCUMENTS)?;
        let train = model.transform(&split.train, engine, observer)?.vectors;
        let test = model.transform(&split.test, engine, observer)?.vectors;
        let labels = Vec::from_iter(known.classes.iter().flatten().copied());
        for trial in &mut trials.0 {
            let [train, test] = [(&train, &known), (&test, &truth)].map(|(all, labels)| {
                Rows::from(all.slice(s![.., ..trial.dimensions]).to_owned())
                    .select(&labels.labelled())
            });
            let data = Labelled {
                rows: &train,
                labels: &labels,
                class_weights: &vec![1.0; known.names.len()],
            };
            let linear = svm::fit(&data, 1.0, params.seed, observer)?;
            let test = test.to_sparse();
            let given = |row| {
                let mut scores = linear.biases.clone();
                add_products(&linear.weights, row, &mut scores);
                &known.names[highest(scores.into_iter())]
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
        let has_floor = self.0.iter().any(|trial| trial.reaches_noise);
        let is_near = |trial: &&DimensionTrial| match trial.accuracy {
            Some(accuracy) => accuracy >= best(|trial| trial.accuracy) - Self::ACCURACY_MARGIN,
            None if has_floor => trial.reaches_noise,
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

/// How many singular values stand above a floor of noise: they end in one step that is steeper than
/// the whole fall after it. Most real text has no such step, since its values fall as a power law.
fn dimensions_above_noise(values: &[f64]) -> Option<usize> {
    /// The least ratio of two neighbouring values that counts as a step.
    const MIN_STEP: f64 = 1.2;
    /// Fewer values after a step do not show that they are level.
    const MIN_FLOOR_VALUES: usize = 10;
    let last = values.last()?;
    // The first value stands out in any corpus, since it is the mean document's.
    (2..=values.len() / 2).rfind(|&size| {
        let step = values[size - 1] / values[size];
        values.len() - size >= MIN_FLOOR_VALUES && step >= MIN_STEP.max(values[size] / last)
    })
}
