//! The shares on a topic model's page: by group, by period, and by both.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{rounded, short};
use crate::analysis::{Prevalence, Trend};
use crate::corpus::{Column, Groups};
use crate::input::Period;
use crate::models::topic::Shares;
use crate::{Corpus, Result};

pub(super) struct Breakdowns<'a> {
    groups: Option<&'a Column>,
    periods: Option<&'a Column>,
    clusters: Option<Groups>,
}

impl<'a> Breakdowns<'a> {
    /// Fails before any inference if a column has too many values.
    pub fn new(
        corpus: &'a Corpus,
        groups: Option<&'a Column>,
        cluster_by: Option<&str>,
        topics: usize,
    ) -> Result<Self> {
        let periods = corpus.periods();
        let breakdowns = Self {
            groups: groups.filter(|&column| Some(column) != periods),
            periods,
            clusters: cluster_by
                .map(|name| Groups::of_clusters(corpus, Some(name)))
                .transpose()?,
        };
        for column in breakdowns.columns() {
            Prevalence::check(column, topics)?;
        }
        Ok(breakdowns)
    }

    pub fn columns(&self) -> impl Iterator<Item = &'a Column> {
        self.groups.into_iter().chain(self.periods)
    }

    pub fn data(&self, corpus: &Corpus, shares: &Shares, seed: u64) -> Result<Value> {
        let prevalence = |column, periods| {
            Prevalence::with_clusters(
                corpus,
                column,
                periods,
                self.clusters.as_ref(),
                shares,
                seed,
            )
        };
        let mut data = json!({});
        if let Some(groups) = self.groups {
            let prevalence = prevalence(groups, None)?;
            let topics = 0..prevalence.topic_count();
            let mut table = estimates(&prevalence, &Vec::from_iter(0..prevalence.groups.len()));
            table["column"] = json!(short(&groups.name));
            table["overall"] = topics
                .map(|topic| rounded(prevalence.overall(topic)))
                .collect();
            data["groups"] = table;
        }
        if let Some(periods) = self.periods {
            data["periods"] = trends(&prevalence(periods, None)?);
        }
        if let (Some(groups), Some(_)) = (self.groups, self.periods) {
            // Too many pairs cost the page this one section, which then says why.
            data["groupPeriods"] = match prevalence(groups, self.periods) {
                Ok(prevalence) => trends(&prevalence),
                Err(error) => json!({ "problem": error.message().as_stored() }),
            };
        }
        Ok(data)
    }
}

fn trends(prevalence: &Prevalence) -> Value {
    let trends = prevalence.trends().expect("the groups have periods");
    let line = |trend: &Trend| {
        let mut line = estimates(prevalence, &trend.groups);
        line["name"] = json!(trend.name.map(short));
        line["places"] = json!(trend.places);
        line["stretches"] = json!(Period::stretches(&trend.places));
        line
    };
    json!({
        "names": Vec::from_iter(trends.places.iter().map(|&place| trends.period.name_of(place))),
        "places": trends.places,
        "lines": Vec::from_iter(trends.lines.iter().map(line)),
        "remark": trends.remark,
    })
}

/// For each topic and each of `groups`: the mean share, and then the ends of any interval.
fn estimates(prevalence: &Prevalence, groups: &[usize]) -> Value {
    let of_topic = |topic: usize| {
        Vec::from_iter(groups.iter().map(|&group| {
            let share = prevalence.share(group, topic);
            let ends = share.interval.into_iter().flat_map(<[f64; 2]>::from);
            let values = [share.value].into_iter().chain(ends);
            Vec::from_iter(values.map(|value| (value * 1e5).round() / 1e5))
        }))
    };
    let groups = groups.iter().map(|&group| &prevalence.groups[group]);
    json!({
        "names": Vec::from_iter(groups.clone().map(|group| short(group.period.as_ref().unwrap_or(&group.name)))),
        "documents": Vec::from_iter(groups.map(|group| group.documents)),
        "shares": (0..prevalence.topic_count()).into_par_iter().map(of_topic).collect::<Vec<_>>(),
    })
}
