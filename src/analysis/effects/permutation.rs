//! A permutation test: the columns are shuffled, a model that learnt from them is trained again, and
//! the effects are estimated again.
//!
//! A new model's topics do not match the old one's. So each |t| is set against the largest of its term
//! in any topic, which also adjusts for the number of topics (Westfall and Young's max-T).

use ndarray::{Array2, ArrayView2};

use super::effect::Effect;
use super::regression::Regression;
use super::{EffectMethod, Study};
use crate::compute::random::{Shuffle, mix64};
use crate::corpus::{Column, Exposure, Formula};
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::models::{Settings, TrainingSet};
use crate::store::Strings;
use crate::train::Run;
use crate::{Corpus, Engine, Error, Event, Observer, Result, Silent};

impl Study<'_> {
    /// Whether a permutation trains the model again: it does if the model learnt from columns, and
    /// may have learnt from these documents.
    pub fn refits(&self) -> Result<bool> {
        Ok(!columns_of(self.model).is_empty()
            && self.model.exposure(self.corpus())? != Exposure::HeldOut)
    }

    /// Terms x topics: the p-value of each of `observed`. The intercept has none.
    pub fn permutation_test(
        &self,
        observed: ArrayView2<Effect>,
        permutations: u32,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Array2<Option<f64>>> {
        let corpus = self.corpus();
        let own_columns = columns_of(self.model);
        let mut columns = Vec::<&Column>::new();
        for name in self
            .design
            .formula()
            .columns()
            .into_iter()
            .chain(own_columns.iter().copied())
        {
            let column = corpus.column(name, "the model")?;
            if !columns.iter().any(|other| other.name == column.name) {
                columns.push(column);
            }
        }
        let clusters = self.clusters();
        let refits = self.refits()?;
        let is_fixed = own_columns.is_empty() || (!refits && self.method == EffectMethod::Unbiased);
        let fixed_shares = is_fixed
            .then(|| self.shares(self.model, corpus, engine, observer))
            .transpose()?;
        let contrasts = Array2::eye(observed.nrows());
        let mut shuffled = corpus.subset(&Vec::from_iter(0..corpus.document_count()))?;

        let mut largest = vec![Vec::new(); observed.nrows()];
        for number in 0..permutations {
            let shuffle =
                ColumnShuffle::new(&clusters, mix64(self.seed).wrapping_add(number.into()));
            for column in &columns {
                shuffled.put_column(&column.name, shuffle.apply(column))?;
            }
            let rows = self.design.rows(&shuffled)?;
            // Shuffling whole clusters can leave a combination of levels with no document.
            if let Some(regression) = Regression::new(&rows).filter(|_| !rows.is_collinear()) {
                let refitted = refits
                    .then(|| refit(self.model, &shuffled, engine))
                    .transpose()?;
                let model = refitted.as_ref().unwrap_or(self.model);
                let shares = match &fixed_shares {
                    Some(shares) => shares,
                    None => &self.shares(model, &shuffled, engine, &Silent)?,
                };
                let effects =
                    self.regress(model, &regression, shares.view(), contrasts.view(), &Silent)?;
                for (largest, effects) in largest.iter_mut().zip(effects.rows()) {
                    let sizes = effects.iter().filter_map(|effect| Some(effect.t()?.abs()));
                    largest.extend(sizes.reduce(f64::max));
                }
            }
            observer.report(Event::Iterated {
                unit: "permutation",
                done: u64::from(number) + 1,
                planned: permutations.into(),
            })?;
        }
        Ok(Array2::from_shape_fn(observed.dim(), |cell @ (term, _)| {
            // A shuffle that changes nothing must count, however its sums were rounded.
            let size = observed[cell].t().filter(|_| term > 0)?.abs() * (1.0 - 1e-9);
            let as_large = largest[term].iter().filter(|&&other| other >= size).count();
            Some((1 + as_large) as f64 / (1 + largest[term].len()) as f64)
        }))
    }
}

/// The columns that a model's training and inference read.
fn columns_of(model: &TopicModel) -> Vec<&str> {
    let mut columns = model
        .prevalence_formula()
        .map_or_else(Vec::new, Formula::columns);
    columns.extend(model.variants().map(|variants| variants.column.as_str()));
    columns
}

/// With the model's own settings, seed and words.
fn refit(model: &TopicModel, corpus: &Corpus, engine: &Engine) -> Result<TopicModel> {
    if model.is_edited() {
        return Err(Error::setting(format!(
            "{} trains this model again, and new topics could not be merged or dropped as its own were\n  \
             Test the unedited model, or documents that it was not trained on.",
            field("permutations")
        )));
    }
    let vocabulary = model.vocabulary();
    let set = TrainingSet {
        corpus,
        vocabulary,
        filters: &vocabulary.origin().filters.clone().unwrap_or_default(),
    };
    let settings = Settings::from(model.params());
    settings
        .estimator()
        .fit_topics(set, &Run::new(engine, &Silent))
}

/// One shuffle of documents' columns that respects their clusters. Columns that are constant in every
/// cluster move together between clusters, and the others together within each.
struct ColumnShuffle<'a> {
    clusters: &'a [&'a [usize]],
    /// For each document, the one whose cell it takes, in either case.
    between: Vec<usize>,
    within: Vec<usize>,
}

impl<'a> ColumnShuffle<'a> {
    fn new(clusters: &'a [&'a [usize]], seed: u64) -> Self {
        let documents = clusters.iter().map(|cluster| cluster.len()).sum();
        let mut between = vec![0; documents];
        let mut within = vec![0; documents];
        let order = Shuffle::new(clusters.len(), seed, 0);
        for (number, cluster) in clusters.iter().enumerate() {
            let source = clusters[order.at(number)][0];
            let inner = Shuffle::new(cluster.len(), seed, 1 + number as u32);
            for (place, &document) in cluster.iter().enumerate() {
                between[document] = source;
                within[document] = cluster[inner.at(place)];
            }
        }
        Self {
            clusters,
            between,
            within,
        }
    }

    fn apply(&self, column: &Column) -> Strings {
        let labels = column.as_labels().values;
        let is_constant =
            |cluster: &&[usize]| cluster.iter().all(|&at| labels[at] == labels[cluster[0]]);
        let sources = match self.clusters.iter().all(is_constant) {
            true => &self.between,
            false => &self.within,
        };
        sources
            .iter()
            .map(|&source| &column.values[source])
            .collect()
    }
}
