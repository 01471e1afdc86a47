//! What a trained dynamic model has of its own: its periods, their topics, and their part of its file.

use std::sync::Arc;

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Dtm, DtmParams};
use crate::Result;
use crate::corpus::Timeline;
use crate::models::em::DirichletInference;
use crate::models::facts::{Fact, Facts};
use crate::models::topic::{
    DEFAULT_BETA, InferenceRun, PRIOR_RANGE, Periods, Priors, ReadFamily, Regrouping, TopicFamily,
    TopicModel, TopicVariants, Training, WordTopics,
};
use crate::models::{Options, options_of};
use crate::store::{Container, ContainerWriter};

const ALPHA: &str = "alpha";
const TOKENS: &str = "period_tokens";

fn name_of_period(number: usize) -> String {
    format!("periods.{number}")
}

/// Its fields in a model's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDtm {
    timeline: Timeline,
    drift: f64,
}

impl StoredDtm {
    /// None if its periods or its priors are out of range.
    pub fn read(self, file: &Container) -> Result<Option<ReadFamily>> {
        let alpha: Vec<f64> = file.read(ALPHA)?;
        let topics = alpha.len();
        let shape = (self.timeline.len(), topics);
        let tokens = Array2::<f64>::from_shape_vec(shape, file.read(TOKENS)?).ok();
        let is_amount = |value: &f64| value.is_finite() && *value >= 0.0;
        let is_sound = |tokens: &Array2<f64>| {
            self.timeline.is_sound()
                && tokens.iter().chain([&self.drift]).all(is_amount)
                && alpha.iter().all(|prior| PRIOR_RANGE.contains(prior))
        };
        let Some(tokens) = tokens.filter(is_sound) else {
            return Ok(None);
        };
        let read = |period| WordTopics::read(&name_of_period(period), false, file);
        let counts = (0..shape.0).map(read).collect::<Result<_>>()?;
        let priors = Priors {
            alpha,
            beta: DEFAULT_BETA,
        };
        let periods = Periods {
            timeline: self.timeline,
            drift: self.drift,
            tokens,
        };
        Ok(Some(ReadFamily::new(
            topics,
            Dtm::new(priors, periods, counts),
        )))
    }
}

impl Dtm {
    /// `counts` has each period's.
    pub(super) fn new(priors: Priors, periods: Periods, counts: Vec<WordTopics>) -> Self {
        let timeline = &periods.timeline;
        let names = (0..timeline.len()).map(|period| timeline.name(period));
        Self {
            priors,
            variants: TopicVariants {
                column: timeline.column().to_owned(),
                counts: names.zip(counts).collect(),
            },
            periods,
        }
    }
}

impl TopicFamily for Dtm {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn title(&self) -> &'static str {
        Self::TITLE
    }

    fn beta(&self) -> f64 {
        self.priors.beta
    }

    fn objective(&self, _: &Training) -> &'static str {
        Self::OBJECTIVE
    }

    fn priors(&self) -> Option<&Priors> {
        Some(&self.priors)
    }

    fn variants(&self) -> Option<&TopicVariants> {
        Some(&self.variants)
    }

    fn with_variants(&self, variants: TopicVariants) -> Option<Arc<dyn TopicFamily>> {
        Some(Arc::new(Self {
            priors: self.priors.clone(),
            periods: self.periods.clone(),
            variants,
        }))
    }

    fn periods(&self) -> Option<&Periods> {
        Some(&self.periods)
    }

    /// In each period a merged topic mixes its parts by the tokens that they have then.
    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily> {
        let totals = self.periods.tokens.sum_axis(Axis(0)).to_vec();
        let new_totals = regrouping.sums(&totals);
        let mut tokens = Array2::zeros((self.periods.timeline.len(), new_totals.len()));
        let mut counts = Vec::new();
        for (period, (_, table)) in self.variants.counts.iter().enumerate() {
            let of_parts = self.periods.tokens.row(period).to_vec();
            let sums = regrouping.sums(&of_parts);
            // A table has each topic's whole total, so it is scaled to the period's tokens and back.
            let weight = |part: usize| {
                let topic = regrouping.place_of(part)?;
                let weight = (of_parts[part] / totals[part]) / (sums[topic] / new_totals[topic]);
                weight.is_finite().then_some(weight)
            };
            let weights = Vec::from_iter((0..totals.len()).map(|part| weight(part).unwrap_or(1.0)));
            counts.push(regrouping.weighted_counts(table, &weights));
            tokens.row_mut(period).assign(&ndarray::aview1(&sums));
        }
        let periods = Periods {
            tokens,
            ..self.periods.clone()
        };
        Arc::new(Self::new(
            self.priors.regrouped(regrouping),
            periods,
            counts,
        ))
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        run.model.tell_of_periods(run.corpus, run.observer)?;
        let mut inference =
            DirichletInference::start(run.model, run.corpus, run.engine, run.observer)?;
        run.finish_with(&mut |batch, cells| {
            inference.bound(batch.documents.clone(), batch.counts.clone())?;
            inference.write_counts(cells)
        })
    }

    fn added_count(&self, _: &TopicModel, topic: usize, _: usize) -> f64 {
        self.priors.alpha[topic]
    }

    fn describe(&self, _: &Training) -> Facts {
        let names = self.variants.counts.iter().map(|(name, _)| name.clone());
        vec![
            ("drift", Fact::Number(self.periods.drift)),
            ("periods", Fact::Words(names.collect())),
            ("alpha_sum", Fact::Number(self.priors.alpha_sum())),
            ("alpha", Fact::Numbers(self.priors.alpha.clone())),
        ]
    }

    fn evident_params(&self, training: &Training) -> Options {
        let timeline = &self.periods.timeline;
        let column = timeline.column().to_owned();
        let has_dates = timeline.period().is_some();
        options_of(&DtmParams {
            date_column: has_dates.then(|| column.clone()),
            time_column: (!has_dates).then_some(column),
            period: timeline.period(),
            period_width: timeline.width(),
            drift: Some(self.periods.drift),
            seed: training.seed,
            ..Default::default()
        })
    }

    fn add_to<'a>(&'a self, _: usize, file: &mut ContainerWriter<'a>) -> Value {
        file.add(ALPHA, &self.priors.alpha);
        file.add_owned(TOKENS, self.periods.tokens.iter().copied());
        for (period, (_, counts)) in self.variants.counts.iter().enumerate() {
            counts.add_to(&name_of_period(period), false, file);
        }
        json!(StoredDtm {
            timeline: self.periods.timeline.clone(),
            drift: self.periods.drift,
        })
    }
}
