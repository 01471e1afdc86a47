//! The settings of a dynamic topic model, their defaults and their limits.

use serde::{Deserialize, Serialize};

use crate::corpus::TimeOptions;
use crate::input::{DateOrder, Period};
use crate::message::{field, field_is};
use crate::models::topic::{SeedTopic, check_iterations, check_seed_weight, topics_with_seeds};
use crate::{Corpus, Error, Result};

/// The column of dates, unless another is named.
const DATE: &str = "date";

/// The settings of a dynamic topic model. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DtmParams {
    /// The number of topics. When unset: 5, 10, 20, 50 or 100, by the number of documents.
    pub topics: Option<usize>,
    /// The column of the documents' dates. It is `date` unless this or `time_column` is set.
    pub date_column: Option<String>,
    /// What those dates are grouped by. When unset: the shortest periods of which there are at most 30.
    pub period: Option<Period>,
    /// How to read a date such as 03/04/2024. When unset: as the other dates show.
    pub date_order: Option<DateOrder>,
    /// A column of numbers that are the documents' times, in place of dates.
    pub time_column: Option<String>,
    /// A period spans so many of `period`, or so much of `time_column`. When unset, each of up to 50 different
    /// numbers is a period, and more are cut into at most 30.
    pub period_width: Option<f64>,
    /// The variance of the step that a word's log weight takes in one `period`, or in 1 of `time_column`.
    /// When unset, it is chosen on held-out documents.
    pub drift: Option<f64>,
    /// Exactly this many iterations. When unset: until the bound levels off, at most 500.
    pub iterations: Option<u32>,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    /// The first topics get these names, and are steered toward these words in every period.
    #[serde(rename = "seed_words")]
    pub seed_topics: Vec<SeedTopic>,
    /// Multiplies the seed words' pseudo-counts.
    pub seed_weight: f64,
    /// Decides the random start of training, and which documents are held out to choose the drift.
    pub seed: u64,
}

impl Default for DtmParams {
    fn default() -> Self {
        Self {
            topics: None,
            date_column: None,
            period: None,
            date_order: None,
            time_column: None,
            period_width: None,
            drift: None,
            iterations: None,
            min_tokens: 1,
            seed_topics: Vec::new(),
            seed_weight: 1.0,
            seed: 1,
        }
    }
}

impl DtmParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        check_iterations(self.iterations)?;
        check_seed_weight(self.seed_weight)?;
        topics_with_seeds(self.topics, &self.seed_topics, 0)?;
        self.problem()
            .map_or(Ok(()), |problem| Err(Error::setting(problem)))
    }

    fn problem(&self) -> Option<String> {
        if let Some(drift) = self
            .drift
            .filter(|drift| !(drift.is_finite() && *drift >= 0.0))
        {
            return Some(format!("{} must be 0 or more, not {drift}", field("drift")));
        }
        let of_dates = [
            ("date_column", self.date_column.is_some()),
            ("period", self.period.is_some()),
            ("date_order", self.date_order.is_some()),
        ];
        let clash = of_dates.iter().find(|(_, is_given)| *is_given);
        if let Some((name, _)) = clash.filter(|_| self.time_column.is_some()) {
            return Some(format!(
                "{} is for dates, and cannot be used with {}",
                field(name),
                field("time_column")
            ));
        }
        let width = self.period_width?;
        let name = field("period_width");
        match (&self.time_column, self.period) {
            _ if !(width.is_finite() && width > 0.0) => {
                Some(format!("{name} must be over 0, not {width}"))
            }
            (None, None) => Some(format!(
                "{name} needs {} or {}, to say what it counts",
                field("period"),
                field("time_column")
            )),
            (None, Some(period)) if width.fract() != 0.0 => Some(format!(
                "{name} must be a whole number of {}s, not {width}",
                period.noun()
            )),
            _ => None,
        }
    }

    /// It fails if no column is named, and the corpus has none called `date`.
    pub(super) fn time_options(&self, corpus: &Corpus) -> Result<TimeOptions<'_>> {
        let named = self.time_column.as_deref().or(self.date_column.as_deref());
        if named.is_none() && corpus.column(DATE, "").is_err() {
            let problem = format!(
                "a dynamic topic model needs each document's time, and there is no column `{DATE}`\n  \
                 Name a column of dates, as in {}, or one of numbers, as in {}.",
                field_is("date_column", "sent"),
                field_is("time_column", "year")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        Ok(TimeOptions {
            column: named.unwrap_or(DATE),
            are_dates: self.time_column.is_none(),
            period: self.period,
            width: self.period_width,
            order: self.date_order,
        })
    }
}
