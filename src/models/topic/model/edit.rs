//! Merging and dropping topics.
//!
//! An edited model has counts and a prior of its own, and also keeps the model that was trained. That one
//! reads each document, and its shares are then regrouped. So a merged topic's share is the sum of its
//! parts', and a dropped topic still takes its own words, which would otherwise swell the nearest topic.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::{PLSI_BETA, Shares, TopicModel};
use crate::models::facts::{Fact, Facts};
use crate::models::topic::Regrouping;
use crate::{Error, Result};

/// A merged topic is named after at most this many of its parts.
const MAX_JOINED_NAMES: usize = 3;

/// How an edited model comes from a trained one.
#[derive(Debug, PartialEq)]
pub(in crate::models::topic) struct Edit {
    pub trained: TopicModel,
    pub regrouping: Regrouping,
}

impl TopicModel {
    /// The model in which each group of `merged` is one topic, and `dropped` are gone.
    ///
    /// A merged topic takes the place of its first part, and the numbers close up.
    pub fn edit(&self, merged: &[Vec<usize>], dropped: &[usize]) -> Result<Self> {
        let groups = self.groups_after(merged, dropped)?;
        let parts = groups.iter().map(|group| {
            let mut parts = Vec::from_iter(group.iter().flat_map(|&topic| self.parts_of(topic)));
            parts.sort_unstable();
            parts
        });
        let trained = self.without_edits();
        let regrouping = Regrouping::new(parts.collect(), trained.topic_count());
        let mut edited = trained.regrouped(regrouping.expect("the groups were checked"));
        edited.name_topics(groups.iter().map(|own| self.joined_name(own)).enumerate())?;
        Ok(edited)
    }

    /// The [unedited](Self::unedited) model, with the names that its topics were given since.
    /// A merged topic's name belongs to none of its parts, and is not kept.
    pub fn without_edits(&self) -> Self {
        let names = (0..self.topic_count()).filter_map(|topic| {
            let [part] = <[usize; 1]>::try_from(self.parts_of(topic)).ok()?;
            Some((part, self.topic_name(topic).unwrap_or_default().to_owned()))
        });
        let mut trained = self.unedited().clone();
        let named = trained.name_topics(names);
        named.expect("each part is a trained topic");
        trained
    }

    /// The present topics that each topic has after an edit.
    fn groups_after(&self, merged: &[Vec<usize>], dropped: &[usize]) -> Result<Vec<Vec<usize>>> {
        let mut is_edited = vec![false; self.topic_count()];
        for &topic in merged.iter().flatten().chain(dropped) {
            let is_edited = is_edited.get_mut(topic);
            if std::mem::replace(is_edited.ok_or_else(|| self.no_topic(topic))?, true) {
                return Err(Error::setting(format!(
                    "topic {topic} is given twice; it can be merged once, or dropped"
                )));
            }
        }
        let others = (0..self.topic_count()).filter(|&topic| !is_edited[topic]);
        let mut groups = Vec::from_iter(others.map(|topic| vec![topic]));
        groups.extend(merged.iter().filter(|group| !group.is_empty()).cloned());
        groups.sort_by_key(|group| group.iter().copied().min());
        match groups.len() {
            0 => Err(Error::setting("that would drop every topic")),
            left if left < self.min_topics() => Err(Error::setting(
                "a model of correlated topics must keep at least two",
            )),
            _ => Ok(groups),
        }
    }

    /// One topic alone has no covariance.
    pub(in crate::models::topic) fn min_topics(&self) -> usize {
        1 + usize::from(self.logistic_normal().is_some())
    }

    /// The names of these topics, the largest first.
    fn joined_name(&self, topics: &[usize]) -> String {
        let mut topics = topics.to_vec();
        topics.sort_by(|&a, &b| self.topic_totals[b].total_cmp(&self.topic_totals[a]));
        let names = topics.iter().filter_map(|&topic| self.topic_name(topic));
        let mut names = Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(names));
        if names.len() > MAX_JOINED_NAMES {
            names.splice(MAX_JOINED_NAMES.., ["others"]);
        }
        names.join(" and ")
    }

    /// Edits a trained model. The result has no names, unless nothing changes.
    pub(in crate::models::topic) fn regrouped(self, regrouping: Regrouping) -> Self {
        let topics = regrouping.parts().len();
        if (0..self.topic_count()).all(|topic| regrouping.place_of(topic) == Some(topic)) {
            return self;
        }
        let mut training = self.training.clone();
        training.seed_counts = training.seed_counts.regrouped(&regrouping);
        let mut edited = Self::new(
            self.vocabulary.clone(),
            topics,
            self.family.regrouped(&regrouping),
            regrouping.counts(&self.counts),
            training,
        );
        edited.edit = Some(Arc::new(Edit {
            trained: self,
            regrouping,
        }));
        edited
    }

    /// Edits this model as `other` was edited. It must have the topics that `other` was trained with.
    pub(crate) fn with_edits_of(self, other: &Self) -> Self {
        match &other.edit {
            Some(edit) => Self {
                names: other.names.clone(),
                ..self.regrouped(edit.regrouping.clone())
            },
            None => self,
        }
    }

    /// Whether any of its topics were merged or dropped.
    pub fn is_edited(&self) -> bool {
        self.edit.is_some()
    }

    /// The model as it was trained, which is itself unless it is edited.
    pub fn unedited(&self) -> &Self {
        self.edit.as_ref().map_or(self, |edit| &edit.trained)
    }

    /// The topics of the [unedited](Self::unedited) model that a topic is made of.
    pub fn parts_of(&self, topic: usize) -> Vec<usize> {
        match &self.edit {
            Some(edit) => edit.regrouping.parts()[topic].clone(),
            None => vec![topic],
        }
    }

    /// [Those](Self::parts_of) as text, such as `2+7`.
    pub(crate) fn spelt_parts(&self, topic: usize) -> String {
        Vec::from_iter(self.parts_of(topic).iter().map(usize::to_string)).join("+")
    }

    /// The topics of the [unedited](Self::unedited) model that were dropped.
    pub fn dropped_topics(&self) -> Vec<usize> {
        let edit = self.edit.as_ref();
        edit.map_or_else(Vec::new, |edit| edit.regrouping.dropped())
    }

    pub(crate) fn has_dropped_topics(&self) -> bool {
        !self.dropped_topics().is_empty()
    }

    /// What follows "no known word" and the like in a message, since the words of dropped topics are
    /// known but do not count. It is empty if none were dropped.
    pub(crate) fn outside_dropped(&self) -> &'static str {
        match self.has_dropped_topics() {
            true => " outside the dropped topics",
            false => "",
        }
    }

    /// The part of the training tokens that the dropped topics hold.
    pub fn dropped_share(&self) -> f64 {
        let shares = self.unedited().topic_shares();
        let dropped = self.dropped_topics();
        dropped.iter().fold(0.0, |sum, &topic| sum + shares[topic])
    }

    /// Gives p(word | the dropped topics, taken as one), in any period or group that is named.
    pub(crate) fn dropped_probabilities(
        &self,
        variant: Option<usize>,
    ) -> impl Fn(usize) -> f64 + '_ {
        let trained = self.unedited();
        let dropped = self.dropped_topics();
        let total: f64 = dropped.iter().map(|&at| trained.topic_totals[at]).sum();
        move |word| {
            let row = trained.counts_in(variant).row(word);
            let held = row.filter(|(topic, _)| dropped.binary_search(topic).is_ok());
            trained.smoothed(held.map(|(_, count)| count).sum(), total)
        }
    }

    /// The model with its dropped topics put back after the others, for work that must account for every word.
    pub(crate) fn with_dropped_topics(&self) -> Cow<'_, Self> {
        let Some(edit) = self.edit.as_ref().filter(|_| self.has_dropped_topics()) else {
            return Cow::Borrowed(self);
        };
        let mut parts = edit.regrouping.parts().to_vec();
        parts.extend(self.dropped_topics().into_iter().map(|topic| vec![topic]));
        let regrouping = Regrouping::new(parts, edit.trained.topic_count());
        let regrouping = regrouping.expect("a dropped topic is a part of no other");
        Cow::Owned(edit.trained.clone().regrouped(regrouping))
    }

    /// Turns the trained model's shares into this one's. Tokens of dropped topics no longer count.
    pub(super) fn regroup_shares(&self, edit: &Edit, batch: Shares) -> Shares {
        let trained = &edit.trained;
        let dropped = edit.regrouping.dropped();
        let average = Vec::from_iter(self.topic_totals.iter().map(|total| total + PLSI_BETA));
        let mut tokens = batch.tokens;
        let mut shares = Array2::<f32>::zeros((tokens.len(), self.topic_count()));
        let cells = shares.as_slice_mut().expect("rows are contiguous");
        let of_parts = batch.shares.as_slice().expect("rows are contiguous");
        let rows = cells.par_chunks_mut(self.topic_count());
        let rows = rows.zip(of_parts.par_chunks(trained.topic_count()));
        rows.zip(&mut tokens).for_each(|((row, of_parts), tokens)| {
            let known = *tokens;
            *tokens = known.saturating_sub(trained.tokens_in(&dropped, of_parts, known));
            let mut sums = edit.regrouping.sums(of_parts);
            // What is left of a document that was dropped whole is noise.
            if (known > 0 && *tokens == 0) || sums.iter().all(|&sum| sum == 0.0) {
                sums.clone_from(&average);
            }
            let all: f64 = sums.iter().sum();
            for (share, sum) in row.iter_mut().zip(sums) {
                *share = (sum / all) as f32;
            }
        });
        Shares {
            documents: batch.documents,
            tokens,
            shares,
        }
    }

    /// How many of a document's `known` tokens these topics hold, given its shares of all topics.
    fn tokens_in(&self, topics: &[usize], shares: &[f32], known: usize) -> usize {
        if topics.is_empty() {
            return 0;
        }
        let length = self.smoothed_length(known);
        let count = |&topic: &usize| self.topic_tokens(topic, shares[topic], known, length);
        topics.iter().map(count).sum::<f64>().round() as usize
    }

    /// The topics that have several parts.
    pub(crate) fn merged_topics(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.topic_count()).filter(|&topic| self.parts_of(topic).len() > 1)
    }

    /// How it was edited, in one line. None if it was not.
    pub(crate) fn edits_in_brief(&self) -> Option<String> {
        let trained = self.edit.as_ref()?.trained.topic_count();
        let merged = Vec::from_iter(self.merged_topics());
        let parts: usize = merged.iter().map(|&topic| self.parts_of(topic).len()).sum();
        let dropped = self.dropped_topics().len();
        let percent = 100.0 * self.dropped_share();
        let mut changes = Vec::new();
        changes.extend((parts > 0).then(|| format!("{parts} merged into {}", merged.len())));
        changes.extend(
            (dropped > 0).then(|| format!("{dropped} dropped ({percent:.1}% of the tokens)")),
        );
        Some(format!(
            "of {trained} trained topics, {}",
            changes.join(" and ")
        ))
    }

    /// How it was edited, for `info`.
    pub(in crate::models::topic) fn describe_edits(&self) -> Facts {
        if !self.is_edited() {
            return Vec::new();
        }
        let trained = self.unedited();
        let labels = trained.topic_labels();
        let merged = self.merged_topics();
        let merged = merged.map(|topic| format!("{topic} = {}", self.spelt_parts(topic)));
        let dropped = self.dropped_topics().into_iter();
        let dropped = dropped.map(|topic| labels[topic].replace(", ", " "));
        vec![
            ("trained_topics", Fact::count(trained.topic_count())),
            ("merged_topics", Fact::Words(merged.collect())),
            ("dropped_topics", Fact::Words(dropped.collect())),
            ("dropped_share", Fact::Number(self.dropped_share())),
        ]
    }
}
