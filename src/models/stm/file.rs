//! The part of a model's file that a correlated or structural model has of its own.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Stm;
use crate::Result;
use crate::corpus::Design;
use crate::models::em::MAX_NORMAL_TOPICS;
use crate::models::topic::{LogisticNormal, ReadFamily, TopicVariants, WordTopics};
use crate::store::{Container, ContainerWriter};

/// The names before the tensors of the two priors.
const PRIOR: &str = "prior";
const MARGINAL: &str = "marginal";
const PARTS: [&str; 3] = ["covariance", "coefficients", "posterior_covariance"];
/// No variance that training gives lies outside this, and those inside suit single precision.
const VARIANCES: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredStm {
    topics: usize,
    is_structural: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    prevalence: Option<Design>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<StoredContent>,
}

#[derive(Serialize, Deserialize)]
struct StoredContent {
    column: String,
    groups: Vec<String>,
}

fn name_of_group(number: usize) -> String {
    format!("groups.{number}")
}

impl Stm {
    /// Adds its tensors to the file, and returns its other fields.
    pub(super) fn store<'a>(&'a self, topics: usize, file: &mut ContainerWriter<'a>) -> StoredStm {
        let marginal = self.marginal.iter().map(|prior| (MARGINAL, prior));
        for (name, prior) in marginal.chain([(PRIOR, &self.prior)]) {
            let tables = [
                &prior.covariance,
                &prior.coefficients,
                &prior.posterior_covariance,
            ];
            for (part, table) in PARTS.iter().zip(tables) {
                file.add_owned(&format!("{name}.{part}"), table.iter().copied());
            }
        }
        let of_groups = self.content.iter().flat_map(|content| &content.counts);
        for (number, (_, counts)) in of_groups.enumerate() {
            counts.add_to(&name_of_group(number), false, file);
        }
        StoredStm {
            topics,
            is_structural: self.is_structural,
            prevalence: self.prior.design.clone(),
            content: self.content.as_ref().map(|content| StoredContent {
                column: content.column.clone(),
                groups: content
                    .counts
                    .iter()
                    .map(|(name, _)| name.clone())
                    .collect(),
            }),
        }
    }
}

impl StoredStm {
    /// None if the number of topics or of groups is out of range.
    pub fn read(self, file: &Container) -> Result<Option<ReadFamily>> {
        let topics = self.topics;
        let has_one_group = (self.content.as_ref()).is_some_and(|content| content.groups.len() < 2);
        if !(2..=MAX_NORMAL_TOPICS).contains(&topics) || has_one_group {
            return Ok(None);
        }
        let marginal =
            (self.prevalence.is_some()).then(|| read_prior(file, MARGINAL, topics, None));
        let family = Stm {
            is_structural: self.is_structural,
            marginal: marginal.transpose()?,
            prior: read_prior(file, PRIOR, topics, self.prevalence)?,
            content: self.content.map(|content| content.read(file)).transpose()?,
        };
        Ok(Some(ReadFamily::new(topics, family)))
    }
}

impl StoredContent {
    fn read(self, file: &Container) -> Result<TopicVariants> {
        let read =
            |(number, name)| Ok((name, WordTopics::read(&name_of_group(number), false, file)?));
        Ok(TopicVariants {
            column: self.column,
            counts: self
                .groups
                .into_iter()
                .enumerate()
                .map(read)
                .collect::<Result<_>>()?,
        })
    }
}

fn read_prior(
    file: &Container,
    name: &str,
    topics: usize,
    design: Option<Design>,
) -> Result<LogisticNormal> {
    let unsound = || file.damaged("its prior does not fit its topics");
    let table = |part: &str, rows: usize| {
        let values: Vec<f64> = file.read(&format!("{name}.{part}"))?;
        let table = Array2::from_shape_vec((rows, topics), values).ok();
        let is_finite = |table: &Array2<f64>| table.iter().all(|value| value.is_finite());
        table.filter(is_finite).ok_or_else(unsound)
    };
    let [covariance, coefficients, posterior_covariance] = PARTS;
    let terms = design.as_ref().map_or(1, |design| design.terms().len());
    let prior = LogisticNormal {
        covariance: table(covariance, topics)?,
        coefficients: table(coefficients, terms)?,
        posterior_covariance: table(posterior_covariance, topics)?,
        design,
    };
    let is_sound = (prior.covariance.diag().iter()).all(|variance| VARIANCES.contains(variance));
    is_sound.then_some(prior).ok_or_else(unsound)
}
