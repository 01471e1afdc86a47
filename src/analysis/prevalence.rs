//! How much of each topic the groups or periods of a corpus have, with bootstrap intervals.
//!
//! A group's share is the mean of its documents' shares. Each group is resampled by itself, and the
//! pieces of one text are drawn together. The topics are taken as given.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::statistics::CONFIDENCE;
use crate::compute::random::{Stream, below};
use crate::corpus::Column;
use crate::input::Period;
use crate::models::topic::Shares;
use crate::{Corpus, Error, Result};

const RESAMPLES: usize = 1000;
/// A larger group draws this many texts, and scales the spread to its own size.
const MOST_DRAWN: usize = 1000;
const MOST_GROUPS: usize = 5000;
/// Groups x topics. The resamples then take 1 GB.
const MOST_CELLS: usize = 250_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// At 95%. None where a single text is all that there is.
    pub interval: Option<(f64, f64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct GroupShares {
    pub name: String,
    /// Those with a known word.
    pub documents: usize,
    texts: usize,
    means: Array1<f64>,
    /// Topics x resamples: how far each resample's mean lies from the group's.
    errors: Array2<f32>,
}

/// What a group is set against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// The documents of all other groups.
    Rest,
    /// The group before it.
    Previous,
    Group(usize),
}

/// The groups are in the order of their names, or of their values if all are numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Prevalence {
    period: Option<Period>,
    pub groups: Vec<GroupShares>,
    /// The sums of the groups' means and errors, each times its documents.
    all: GroupShares,
}

impl Prevalence {
    /// Fails now if the column's values are too many, or none.
    pub fn check(column: &Column, topics: usize) -> Result<()> {
        let (groups, most) = (
            members(column, |_| true).len(),
            MOST_GROUPS.min(MOST_CELLS / topics),
        );
        let problem = match groups {
            0 => "all its cells are empty".to_owned(),
            _ if groups > most => format!(
                "it has {groups} different values, and with {topics} topics the limit is {most}\n  \
                 Choose a column with fewer, or for dates a longer --period."
            ),
            _ => return Ok(()),
        };
        Err(Error::input(
            format_args!("column `{}`", column.name),
            problem,
        ))
    }

    /// `shares` are those of `corpus`. A document with an empty cell or no known word is in no group.
    pub fn new(corpus: &Corpus, column: &Column, shares: &Shares, seed: u64) -> Result<Self> {
        let topics = shares.shares.ncols();
        Self::check(column, topics)?;
        let members = members(column, |document| shares.tokens[document] > 0);
        if members.is_empty() {
            let problem = format!(
                "no document with a value in `{}` has a word that the model knows",
                column.name
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let resample = |(number, (name, documents)): (usize, (&str, Vec<usize>))| {
            let texts = Vec::from_iter(documents.chunk_by(|&a, &b| corpus.are_pieces_of_one(a, b)));
            GroupShares::new(name, &texts, shares, Stream::new(seed, number as u32))
        };
        let groups: Vec<GroupShares> = members.into_par_iter().enumerate().map(resample).collect();
        let mut all = GroupShares {
            name: String::new(),
            documents: 0,
            texts: 0,
            means: Array1::zeros(topics),
            errors: Array2::zeros((topics, RESAMPLES)),
        };
        for group in &groups {
            (all.documents, all.texts) = (all.documents + group.documents, all.texts + group.texts);
            all.means.scaled_add(group.documents as f64, &group.means);
            all.errors.scaled_add(group.documents as f32, &group.errors);
        }
        Ok(Self {
            period: column.period(),
            groups,
            all,
        })
    }

    pub fn topic_count(&self) -> usize {
        self.all.means.len()
    }

    /// If the groups are periods: their kind, and each one's place in time.
    pub fn timeline(&self) -> Option<(Period, Vec<i64>)> {
        let period = self.period?;
        let places = self
            .groups
            .iter()
            .map(|group| Some(Period::place_of(&group.name)?.1));
        Some((period, places.collect::<Option<_>>()?))
    }

    /// The groups that a chart shows, and a remark on any others. A few wrong dates, such as 1970, would
    /// otherwise squeeze all real ones into a corner.
    pub(crate) fn charted(&self) -> (Range<usize>, String) {
        let documents = Vec::from_iter(self.groups.iter().map(|group| group.documents));
        let shown = self.timeline().map_or(0..documents.len(), |(_, places)| {
            Period::without_strays(&places, &documents)
        });
        let remark = match documents.iter().sum::<usize>()
            - documents[shown.clone()].iter().sum::<usize>()
        {
            0 => String::new(),
            strays => format!(
                "The axis leaves out dates far from {} to {}, which {strays} of the documents have.",
                self.groups[shown.start].name,
                self.groups[shown.end - 1].name
            ),
        };
        (shown, remark)
    }

    /// Over all groups.
    pub fn overall(&self, topic: usize) -> f64 {
        self.all.means[topic] / self.all.documents as f64
    }

    pub fn share(&self, group: usize, topic: usize) -> Estimate {
        let group = &self.groups[group];
        let errors = (group.texts > 1).then(|| group.errors.row(topic).to_vec());
        estimate(group.means[topic], errors, 0.0)
    }

    /// The group that `baseline` means for this one, if it means a single other one.
    pub fn against(&self, group: usize, baseline: Baseline) -> Option<&GroupShares> {
        match baseline {
            Baseline::Rest => None,
            Baseline::Previous => self.groups.get(group.checked_sub(1)?),
            Baseline::Group(other) => self.groups.get(other).filter(|_| other != group),
        }
    }

    /// The group's share less the baseline's. None if it has nothing to be set against.
    pub fn difference(&self, group: usize, topic: usize, baseline: Baseline) -> Option<Estimate> {
        let (own, all) = (&self.groups[group], &self.all);
        let (errors, size) = (own.errors.row(topic), own.documents as f64);
        let (mean, others, has_spread) = if baseline == Baseline::Rest {
            let rest = Some((all.documents - own.documents) as f64).filter(|&rest| rest > 0.0)?;
            (
                (all.means[topic] - size * own.means[topic]) / rest,
                (&all.errors.row(topic) - &errors * size as f32) / rest as f32,
                all.texts - own.texts >= self.groups.len(),
            )
        } else {
            let other = self.against(group, baseline)?;
            (
                other.means[topic],
                other.errors.row(topic).to_owned(),
                other.texts > 1,
            )
        };
        let errors = (own.texts > 1 && has_spread).then(|| (&errors - &others).to_vec());
        Some(estimate(own.means[topic] - mean, errors, -1.0))
    }
}

fn members(column: &Column, counts: impl Fn(usize) -> bool) -> Vec<(&str, Vec<usize>)> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (document, name) in column.values.iter().map(str::trim).enumerate() {
        if !name.is_empty() && counts(document) {
            groups.entry(name).or_default().push(document);
        }
    }
    let mut groups = Vec::from_iter(groups);
    let number = |name: &str| name.parse::<f64>().unwrap_or(f64::NAN);
    if groups.iter().all(|(name, _)| number(name).is_finite()) {
        groups.sort_by(|a, b| number(a.0).total_cmp(&number(b.0)));
    }
    groups
}

impl GroupShares {
    fn new(name: &str, texts: &[&[usize]], shares: &Shares, stream: Stream) -> Self {
        let (topics, count) = (shares.shares.ncols(), texts.len());
        let documents: usize = texts.iter().map(|text| text.len()).sum();
        let mut means = Array1::<f64>::zeros(topics);
        for &document in texts.iter().copied().flatten() {
            means.zip_mut_with(&shares.shares.row(document), |sum, &share| {
                *sum += f64::from(share)
            });
        }
        means /= documents as f64;

        let mut sums = Array2::<f32>::zeros((count, topics));
        for (mut sum, text) in sums.rows_mut().into_iter().zip(texts) {
            text.iter()
                .for_each(|&document| sum += &shares.shares.row(document));
        }
        let drawn = count.min(MOST_DRAWN);
        let scale = widening(count) * (drawn as f64 / count as f64).sqrt();
        let resample = |number: usize| {
            let (mut total, mut size) = (Array1::<f32>::zeros(topics), 0);
            for position in number * drawn..(number + 1) * drawn {
                let text = below(stream.at(position as u32), count as u32) as usize;
                total += &sums.row(text);
                size += texts[text].len();
            }
            total.zip_mut_with(&means, |sum, mean| {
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
        Self {
            name: name.to_owned(),
            documents,
            texts: count,
            means,
            errors,
        }
    }
}

/// A small sample's bootstrap is too narrow, by what sets Student's interval apart from the normal one.
fn widening(texts: usize) -> f64 {
    let (n, upper) = (texts as f64, (1.0 + CONFIDENCE) / 2.0);
    StudentsT::new(0.0, 1.0, n - 1.0).map_or(0.0, |student| {
        (n / (n - 1.0)).sqrt() * student.inverse_cdf(upper) / Normal::standard().inverse_cdf(upper)
    })
}

fn estimate(value: f64, errors: Option<Vec<f32>>, least: f64) -> Estimate {
    let tail = ((1.0 - CONFIDENCE) / 2.0 * RESAMPLES as f64) as usize;
    let interval = errors.map(|mut errors| {
        let mut end = |rank: usize| {
            let error = *errors.select_nth_unstable_by(rank, f32::total_cmp).1;
            (value + f64::from(error)).clamp(least, 1.0)
        };
        (end(tail - 1), end(RESAMPLES - tail))
    });
    Estimate { value, interval }
}
