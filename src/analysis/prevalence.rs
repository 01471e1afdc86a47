//! How much of each topic the groups of a corpus have, or its periods, or each group in each period.
//!
//! A group's share is the mean of its documents' shares, with a bootstrap interval. Each group is
//! resampled by itself, and the pieces of one text are drawn together. The topics are taken as given.
//! Documents that come in clusters take [a bootstrap of their own](super::wild_bootstrap).

use std::collections::BTreeMap;

use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::bootstrap::{RESAMPLES, cluster_errors, text_errors};
use super::statistics::CONFIDENCE;
use crate::compute::random::Stream;
use crate::corpus::{Column, Groups};
use crate::input::Period;
use crate::message::field;
use crate::models::topic::Shares;
use crate::store::reserve_memory;
use crate::{Corpus, Error, Result};

const MAX_GROUPS: usize = 5000;
/// Groups x topics. The resamples then take 1 GB.
const MAX_CELLS: usize = 250_000;

/// A share or a difference of shares, with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The value that the documents themselves give.
    pub value: f64,
    /// The 95% bootstrap interval. None where a group has only a single text or cluster.
    pub interval: Option<(f64, f64)>,
}

/// One group of a [`Prevalence`], whose methods give the group's shares.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupShares {
    /// The value that its documents have in the column.
    pub name: String,
    /// Where groups are split by period, the one that this part is in.
    pub period: Option<String>,
    /// How many of its documents have a known word.
    pub documents: usize,
    key: Key,
    /// Its texts, or its clusters where there are such.
    texts: usize,
    means: Array1<f64>,
    /// The mean shares, with each document weighed by its known tokens.
    token_means: Array1<f64>,
    /// Topics x resamples: how far each resample's mean lies from the group's.
    errors: Array2<f32>,
}

/// The groups are sorted by it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// The rank of the group's name.
    name: usize,
    /// Where groups are split by period, its place in time.
    period: Option<i64>,
}

/// One group's documents.
struct Members<'a> {
    name: &'a str,
    period: Option<&'a str>,
    key: Key,
    documents: Vec<usize>,
}

/// What a group is set against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// The documents of all other groups.
    Rest,
    /// The group before it. Where groups are split by period, its own period before.
    Previous,
    /// The group at this place. Where groups are split by period, the one of its name in the same period.
    Group(usize),
    /// Where groups are split by period: the same group, in the period of the one at this place.
    Period(usize),
}

/// Each topic's share of each group of documents, with bootstrap intervals. Its methods take a
/// group by its place in [`groups`](Self::groups).
#[derive(Debug, Clone, PartialEq)]
pub struct Prevalence {
    period: Option<Period>,
    /// The groups, in the order of their names, or of their values if all are numbers, and then of
    /// time.
    pub groups: Vec<GroupShares>,
    /// The sums of the groups' means and errors, each times its documents.
    all: GroupShares,
}

impl Prevalence {
    /// Fails now if the column's values are too many, or none.
    pub(crate) fn check(column: &Column, topics: usize) -> Result<()> {
        Self::check_by_period(column, None, topics)
    }

    /// The same for groups that are split by `periods`.
    pub(crate) fn check_by_period(
        column: &Column,
        periods: Option<&Column>,
        topics: usize,
    ) -> Result<()> {
        let groups = members(&column.as_single_labels()?, periods, |_| true).len();
        let limit = MAX_GROUPS.min(MAX_CELLS / topics);
        let problem = match (groups, periods) {
            (0, None) => "all its cells are empty".to_owned(),
            (0, Some(_)) => "no document has both a value and a date".to_owned(),
            _ if groups > limit => format!(
                "it has {groups} different {}, and with {topics} topics the limit is {limit}\n  \
                 Choose a column with fewer, or for dates a longer {}.",
                periods.map_or("values", |_| "pairs of a value and a period"),
                field("period")
            ),
            _ => return Ok(()),
        };
        Err(Error::input(
            format_args!("column `{}`", column.name),
            problem,
        ))
    }

    /// Groups the documents by `column`. `shares` are those of `corpus`, and `seed` decides the
    /// resamples. A document with an empty cell or no known word is in no group.
    pub fn new(corpus: &Corpus, column: &Column, shares: &Shares, seed: u64) -> Result<Self> {
        Self::by_period(corpus, column, None, shares, seed)
    }

    /// As [`new`](Self::new). With `periods`, the corpus's column `period`, each group is split
    /// into a part for each period in which it has documents.
    pub fn by_period(
        corpus: &Corpus,
        column: &Column,
        periods: Option<&Column>,
        shares: &Shares,
        seed: u64,
    ) -> Result<Self> {
        Self::with_clusters(corpus, column, periods, None, shares, seed)
    }

    /// As [`by_period`](Self::by_period). With `clusters`, those are resampled, and not the texts.
    pub(crate) fn with_clusters(
        corpus: &Corpus,
        column: &Column,
        periods: Option<&Column>,
        clusters: Option<&Groups>,
        shares: &Shares,
        seed: u64,
    ) -> Result<Self> {
        let topics = shares.shares.ncols();
        Self::check_by_period(column, periods, topics)?;
        let labels = column.as_labels();
        let members = members(&labels, periods, |document| shares.tokens[document] > 0);
        if members.is_empty() {
            let problem = format!(
                "no document with a value in `{}` has a word that the model knows",
                column.name
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let advice = "Choose a column with fewer values, or a longer period.";
        let what = format!("resampling {} groups", members.len());
        let _memory = reserve_memory(
            members.len() * topics * RESAMPLES * size_of::<f32>(),
            &what,
            advice,
        )?;
        let resample = |(number, members): (usize, Members)| {
            GroupShares::new(&members, shares, |means| match clusters {
                Some(clusters) => cluster_errors(clusters, &members.documents, shares, means, seed),
                None => text_errors(
                    corpus,
                    &members.documents,
                    shares,
                    means,
                    Stream::new(seed, number as u32),
                ),
            })
        };
        let groups: Vec<GroupShares> = members.into_par_iter().enumerate().map(resample).collect();
        let mut all = GroupShares {
            name: String::new(),
            period: None,
            key: Key::default(),
            token_means: Array1::zeros(0),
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
            period: periods.unwrap_or(column).period(),
            groups,
            all,
        })
    }

    /// The number of topics that each group has a share of.
    pub fn topic_count(&self) -> usize {
        self.all.means.len()
    }

    /// If the groups are periods, or are split by period: their kind, and each one's place in time.
    pub(crate) fn timeline(&self) -> Option<(Period, Vec<i64>)> {
        let period = self.period?;
        let places = self.groups.iter().map(|group| {
            group
                .key
                .period
                .or_else(|| Some(Period::place_of(&group.name)?.1))
        });
        Some((period, places.collect::<Option<_>>()?))
    }

    /// The baseline that suits these groups: the period before where there are several, and else
    /// the rest.
    pub fn default_baseline(&self) -> Baseline {
        let has_several = |places: &[i64]| places.iter().any(|&place| place != places[0]);
        match self.timeline() {
            Some((_, places)) if has_several(&places) => Baseline::Previous,
            _ => Baseline::Rest,
        }
    }

    /// The baseline that is the group of this name, or else the period, if there is either.
    pub fn baseline_named(&self, name: &str) -> Option<Baseline> {
        let group = self.groups.iter().position(|group| group.name == name);
        let is_in_period = |group: &GroupShares| group.period.as_deref() == Some(name);
        let period = self.groups.iter().position(is_in_period);
        group.map(Baseline::Group).or(period.map(Baseline::Period))
    }

    /// The topic's mean share over the documents of all groups.
    pub fn overall(&self, topic: usize) -> f64 {
        self.all.means[topic] / self.all.documents as f64
    }

    /// The topic's part of the group's known tokens, so that long documents weigh more.
    pub fn token_share(&self, group: usize, topic: usize) -> f64 {
        self.groups[group].token_means[topic]
    }

    /// The mean of the documents' shares, so that each weighs the same.
    pub fn share(&self, group: usize, topic: usize) -> Estimate {
        let group = &self.groups[group];
        let errors = (group.texts > 1).then(|| group.errors.row(topic).to_vec());
        estimate(group.means[topic], errors, 0.0)
    }

    /// The group that `baseline` means for this one, if it means a single other one.
    pub fn against(&self, group: usize, baseline: Baseline) -> Option<&GroupShares> {
        let own = self.groups[group].key;
        let key = match baseline {
            Baseline::Rest => return None,
            Baseline::Previous => {
                let previous = self.groups.get(group.checked_sub(1)?)?;
                return (own.period.is_none() || previous.key.name == own.name).then_some(previous);
            }
            Baseline::Group(other) => Key {
                name: self.groups.get(other)?.key.name,
                ..own
            },
            Baseline::Period(other) => Key {
                period: self.groups.get(other)?.key.period,
                ..own
            },
        };
        let found = self.groups.binary_search_by_key(&key, |group| group.key);
        found
            .ok()
            .filter(|&other| other != group)
            .map(|other| &self.groups[other])
    }

    /// The group's share less the baseline's. None if it has nothing to be set against.
    pub fn difference(&self, group: usize, topic: usize, baseline: Baseline) -> Option<Estimate> {
        let own = &self.groups[group];
        let all = &self.all;
        let errors = own.errors.row(topic);
        let size = own.documents as f64;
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

fn members<'a>(
    column: &'a Column,
    periods: Option<&'a Column>,
    counts: impl Fn(usize) -> bool,
) -> Vec<Members<'a>> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (document, name) in column.values.iter().enumerate() {
        if !name.is_empty() && counts(document) {
            groups.entry(name).or_default().push(document);
        }
    }
    let mut groups = Vec::from_iter(groups);
    let number = |name: &str| name.parse::<f64>().unwrap_or(f64::NAN);
    if groups.iter().all(|(name, _)| number(name).is_finite()) {
        groups.sort_by(|a, b| number(a.0).total_cmp(&number(b.0)));
    }
    let mut found = Vec::new();
    for (rank, (name, documents)) in groups.into_iter().enumerate() {
        let mut parts = BTreeMap::<Option<&str>, Vec<usize>>::new();
        for document in documents {
            let period = periods.map(|periods| &periods.values[document]);
            if period != Some("") {
                parts.entry(period).or_default().push(document);
            }
        }
        found.extend(parts.into_iter().map(|(period, documents)| Members {
            name,
            period,
            key: Key {
                name: rank,
                period: period.and_then(Period::place_of).map(|(_, place)| place),
            },
            documents,
        }));
    }
    found
}

impl Shares {
    /// The weighted mean of these documents' shares.
    pub(crate) fn weighted_mean(
        &self,
        documents: &[usize],
        weight: impl Fn(usize) -> usize,
    ) -> Array1<f64> {
        let mut sums = Array1::<f64>::zeros(self.shares.ncols());
        for &document in documents {
            let weight = weight(document) as f64;
            sums.zip_mut_with(&self.shares.row(document), |sum, &share| {
                *sum += weight * f64::from(share)
            });
        }
        sums / documents.iter().copied().map(weight).sum::<usize>() as f64
    }
}

impl GroupShares {
    /// Its name, and its period where it has one.
    pub fn full_name(&self) -> String {
        match &self.period {
            Some(period) => format!("{}, {period}", self.name),
            None => self.name.clone(),
        }
    }

    /// `resample` takes the group's means, and gives its independent texts or clusters, and its errors.
    fn new(
        members: &Members,
        shares: &Shares,
        resample: impl FnOnce(&Array1<f64>) -> (usize, Array2<f32>),
    ) -> Self {
        let documents = &members.documents;
        let means = shares.weighted_mean(documents, |_| 1);
        let (texts, errors) = resample(&means);
        Self {
            name: members.name.to_owned(),
            period: members.period.map(str::to_owned),
            documents: documents.len(),
            key: members.key,
            token_means: shares.weighted_mean(documents, |document| shares.tokens[document]),
            texts,
            means,
            errors,
        }
    }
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
