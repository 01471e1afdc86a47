//! Whether documents' columns change how much of each topic they have: a regression of every topic's
//! share on a formula. The topics are taken as given.

mod composition;
mod effect;
mod permutation;
mod regression;
mod sandwich;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use serde::{Deserialize, Serialize};

use super::statistics::Adjustment;
use crate::corpus::{Design, Formula, Grid, GridAxis, Groups};
use crate::message::{field, field_is};
use crate::models::topic::TopicModel;
use crate::store::Charge;
use crate::{Corpus, Engine, Error, Observer, Result};
pub use effect::{Effect, Uncertainty};
use regression::Regression;

/// Which shares are regressed, and how their errors are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum EffectMethod {
    /// Shares that no prior has pulled on, with robust errors
    #[default]
    Unbiased,
    /// The shares of `transform`, with robust errors
    Inferred,
    /// As estimateEffect in R's stm, for CTM and STM; its intervals can be too narrow
    Stm,
}

/// The regression of each topic's share on a formula.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicEffects {
    /// The formula, with the names of its terms.
    pub design: Design,
    /// Terms x topics.
    pub coefficients: Array2<Effect>,
    /// Terms x topics: the p-values of a permutation test, if one was made.
    pub permutation_p: Option<Array2<Option<f64>>>,
    /// The shares at each set of chosen values.
    pub predictions: Vec<Predictions>,
}

/// The mean shares that the documents would have, if all had the same values in some columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The columns and their values.
    pub axes: Vec<GridAxis>,
    /// Combinations of values x topics. The last axis changes fastest.
    pub shares: Array2<Effect>,
}

impl TopicEffects {
    /// The p-value of a term in each topic, adjusted for the number of topics.
    pub fn adjusted_p(&self, term: usize, adjustment: Adjustment) -> Vec<Option<f64>> {
        let effects = self.coefficients.row(term);
        adjustment.apply(&Vec::from_iter(
            effects.iter().map(|effect| Some(effect.uncertainty?.p)),
        ))
    }
}

/// One line of predictions: along one axis, with the others held.
pub(crate) struct PredictedLine {
    /// The values of the other axes, such as `party Green`.
    pub name: String,
    /// Its rows of the shares, in the order of the axis.
    pub points: Vec<usize>,
}

impl Predictions {
    /// The axis of numbers or dates with the most values, if it has enough for a curve, and the lines along it.
    pub(crate) fn curves(&self) -> Option<(&GridAxis, Vec<PredictedLine>)> {
        let quantities = self
            .axes
            .iter()
            .enumerate()
            .filter_map(|(at, axis)| Some((at, axis.places.as_ref()?)));
        let (along, places) = quantities.rev().max_by_key(|(_, places)| places.len())?;
        let mut lines = indexmap::IndexMap::<String, Vec<usize>>::new();
        for point in 0..self.shares.nrows() {
            lines
                .entry(self.name_of(point, Some(along)))
                .or_default()
                .push(point);
        }
        let place = |point: usize| places[GridAxis::positions(&self.axes, point)[along]];
        let lines = lines.into_iter().map(|(name, mut points)| {
            points.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
            PredictedLine { name, points }
        });
        (places.len() > 2).then(|| (&self.axes[along], lines.collect()))
    }

    /// Where a point lies on one of the axes, which must be of numbers or dates.
    pub(crate) fn place_on(&self, axis: &GridAxis, point: usize) -> f64 {
        let at = self
            .axes
            .iter()
            .position(|own| own.column == axis.column)
            .expect("it is one of the axes");
        axis.places.as_ref().expect("it is no category")[GridAxis::positions(&self.axes, point)[at]]
    }

    /// A combination's values, but for that of the axis `skipped`. A number comes with its column.
    pub(crate) fn name_of(&self, point: usize, skipped: Option<usize>) -> String {
        let values = self.axes.iter().zip(GridAxis::positions(&self.axes, point));
        let values = values.enumerate().filter(|&(at, _)| Some(at) != skipped);
        let names = values.map(|(_, (axis, position))| match &axis.labels[position] {
            label if label.parse::<f64>().is_ok() => format!("{} {label}", axis.column),
            label => label.clone(),
        });
        Vec::from_iter(names).join(", ")
    }
}

/// A model, a formula and the documents that have a known word, checked and ready to be regressed.
pub(crate) struct Study<'a> {
    model: &'a TopicModel,
    given: &'a Corpus,
    /// The documents with a known word, if not all of `given` have one.
    filled: Option<Corpus>,
    pub design: Design,
    /// The documents, sorted by cluster.
    order: Vec<usize>,
    groups: Groups,
    method: EffectMethod,
    seed: u64,
    _memory: Charge,
}

impl<'a> Study<'a> {
    /// The pieces of one text are always one cluster, and so are documents with one value in `cluster_by`.
    pub fn new(
        model: &'a TopicModel,
        given: &'a Corpus,
        formula: &Formula,
        cluster_by: Option<&str>,
        method: EffectMethod,
        seed: u64,
    ) -> Result<Self> {
        if method == EffectMethod::Stm && model.logistic_normal().is_none() {
            return Err(Error::setting(format!(
                "{} needs a correlated or structural model, and this one is {}",
                field_is("method", "stm"),
                model.family().title()
            )));
        }
        let memory = model.reserve_shares(given)?;
        let lengths = model.regressed_lengths(given)?;
        let filled = Vec::from_iter((0..lengths.len()).filter(|&document| lengths[document] > 0));
        if filled.is_empty() {
            let problem = format!(
                "no document has a word that the model knows{}; check {}",
                model.outside_dropped(),
                field("text_column")
            );
            return Err(Error::input(given.name(), problem));
        }
        let filled = (filled.len() < lengths.len())
            .then(|| given.subset(&filled))
            .transpose()?;
        let corpus = filled.as_ref().unwrap_or(given);
        let design = Design::fit(formula, corpus)?;
        let groups = Groups::of_clusters(corpus, cluster_by)?;
        let mut order = Vec::from_iter(0..corpus.document_count());
        order.sort_by_key(|&document| groups.leaders[document]);
        Ok(Self {
            model,
            given,
            filled,
            design,
            order,
            groups,
            method,
            seed,
            _memory: memory,
        })
    }

    /// What the documents that are left out have, for a message.
    pub fn lack(&self) -> String {
        match self.model.outside_dropped() {
            "" => "no known word".to_owned(),
            outside => format!("few or no known words{outside}"),
        }
    }

    /// The documents that count.
    pub fn corpus(&self) -> &Corpus {
        self.filled.as_ref().unwrap_or(self.given)
    }

    pub fn clusters(&self) -> Vec<&[usize]> {
        let leaders = &self.groups.leaders;
        self.order
            .chunk_by(|&a, &b| leaders[a] == leaders[b])
            .collect()
    }

    /// The coefficients, and the predictions at each of `grids`.
    pub fn estimate(
        &self,
        grids: Vec<Grid>,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicEffects> {
        let corpus = self.corpus();
        let shares = self.shares(self.model, corpus, engine, observer)?;
        let rows = self.design.rows(corpus)?;
        let regression = Regression::new(&rows).ok_or_else(|| {
            Error::input(corpus.name(), "the formula's columns are nearly collinear")
        })?;
        let terms = regression.terms();
        let identity = Array2::eye(terms);
        let contrasts = [&identity]
            .into_iter()
            .chain(grids.iter().map(|grid| &grid.rows));
        let contrasts = concatenate(Axis(0), &Vec::from_iter(contrasts.map(|rows| rows.view())))
            .expect("every contrast has a weight for each term");
        let all = self.regress(
            self.model,
            &regression,
            shares.view(),
            contrasts.view(),
            observer,
        )?;

        let mut start = terms;
        let predictions = grids.into_iter().map(|Grid { axes, rows, .. }| {
            let mut shares = all.slice(s![start..start + rows.nrows(), ..]).to_owned();
            start += rows.nrows();
            shares.map_inplace(Effect::clamp_to_share);
            Predictions { axes, shares }
        });
        Ok(TopicEffects {
            design: self.design.clone(),
            coefficients: all.slice(s![..terms, ..]).to_owned(),
            permutation_p: None,
            predictions: predictions.collect(),
        })
    }

    fn shares(
        &self,
        model: &TopicModel,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Array2<f32>> {
        match self.method {
            EffectMethod::Unbiased => model.unbiased_shares(corpus, observer),
            EffectMethod::Inferred | EffectMethod::Stm => {
                Ok(model.transform(corpus, engine, observer)?.shares)
            }
        }
    }

    fn regress(
        &self,
        model: &TopicModel,
        regression: &Regression,
        shares: ArrayView2<f32>,
        contrasts: ArrayView2<f64>,
        observer: &dyn Observer,
    ) -> Result<Array2<Effect>> {
        match self.method {
            EffectMethod::Unbiased | EffectMethod::Inferred => {
                sandwich::robust_effects(regression, shares, &self.clusters(), contrasts)
            }
            EffectMethod::Stm => {
                let prior = model
                    .logistic_normal()
                    .expect("the model's kind was checked");
                let covariance = &prior.posterior_covariance;
                composition::composed_effects(
                    regression, shares, covariance, contrasts, self.seed, observer,
                )
            }
        }
    }
}
