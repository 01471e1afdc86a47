//! `topics` with documents: shares by group, by period, or by both.

use super::View;
use crate::analysis::{Baseline, Estimate, GroupShares, Prevalence};
use crate::corpus::{Column, Groups};
use crate::formats::Cell;
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::tasks::Documents;
use crate::tasks::choice::Choice;
use crate::tasks::options::{topic_cells, topic_headings};
use crate::tasks::share_of::ShareOf;
use crate::tasks::summary::warn_of_long_documents;
use crate::tasks::wording::{corpus_size, counted};
use crate::{Corpus, Engine, Error, Result};

/// The fields that follow the topic, the group and any period.
const NAMES: [&str; 9] = [
    "documents",
    "share",
    "share_low",
    "share_high",
    "against",
    "difference",
    "difference_low",
    "difference_high",
    "token_share",
];

impl View<'_> {
    pub(super) fn show_shares(
        &self,
        model: &TopicModel,
        choice: &Choice,
        documents: &Documents,
        engine: &Engine,
    ) -> Result<Prevalence> {
        let task = self.task;
        let reading = &self.request.reading;
        let mut corpus = reading.load_for(model, documents, task)?;
        let by = self.request.by.as_deref();
        if let Some(periods) = model.periods()
            && by.is_some_and(|name| name.eq_ignore_ascii_case("period"))
        {
            periods.timeline.add_periods_to(&mut corpus)?;
        }
        task.say("read", corpus_size(&corpus));
        let (groups, periods) = self.groups_and_periods(&corpus)?;
        Prevalence::check_by_period(groups, periods, model.topic_count())?;
        let cluster_by = self.request.cluster_by.as_deref();
        let clusters =
            cluster_by.map(|name| Groups::of_clusters(&corpus, Some(reading.column_name(name))));
        let clusters = clusters.transpose()?;
        let _memory = model.reserve_shares(&corpus)?;
        let shares = model.transform_words_alone(&corpus, engine, task)?;
        let seed = task.options.seed;
        let prevalence =
            Prevalence::with_clusters(&corpus, groups, periods, clusters.as_ref(), &shares, seed)?;
        task.end_progress();

        let baseline = self.baseline(&prevalence, &corpus)?;
        let grouped: usize = prevalence.groups.iter().map(|group| group.documents).sum();
        if grouped < corpus.document_count() {
            let left_out = counted(corpus.document_count() - grouped, "document");
            task.say(
                "left out",
                format!(
                    "{left_out} with an empty cell or no known word{}",
                    model.outside_dropped()
                ),
            );
        }
        let drawn = self.request.plot.draw(task, || {
            Figure::of_prevalence(model, &prevalence, choice.plotted(task))
        });
        self.write_shares(model, &choice.listed, &prevalence, baseline)?;
        warn_of_long_documents(model, &shares.tokens, task);
        task.say(
            "shares",
            "of documents, which all weigh the same; in token_share long ones weigh more",
        );
        let resampled = cluster_by.map_or("each group's documents".to_owned(), |name| {
            format!("the clusters of `{name:.60}`")
        });
        task.say("intervals", format!("95%, by resampling {resampled}"));
        if model.reads_columns() {
            task.say(
                "inferred",
                "from the words alone, without the model's covariates",
            );
        }
        task.say("device", task.engine_name());
        self.output.say_written();
        drawn.map(|()| prevalence)
    }

    /// The column whose values are the groups, and any periods that each group is split by.
    fn groups_and_periods<'c>(
        &self,
        corpus: &'c Corpus,
    ) -> Result<(&'c Column, Option<&'c Column>)> {
        let reading = &self.request.reading;
        let has_dates = reading.dates().is_some();
        let has_column = |name| corpus.column(name, "").is_ok();
        let name = match &self.request.by {
            Some(name) => name,
            None if has_dates || (!has_column("label") && has_column("period")) => "period",
            None => "label",
        };
        let groups = corpus.column(reading.column_name(name), &field("by"))?;
        let periods = corpus.periods();
        let periods = periods.filter(|&periods| has_dates && periods != groups);
        let split = periods.map_or("", |_| " and period");
        self.task.say("groups", format!("by `{name}`{split}"));
        Ok((groups, periods))
    }

    fn baseline(&self, prevalence: &Prevalence, corpus: &Corpus) -> Result<Baseline> {
        let Some(name) = &self.request.baseline else {
            return Ok(prevalence.default_baseline());
        };
        prevalence.baseline_named(name.trim()).ok_or_else(|| {
            let problem = format!(
                "{}: there is no group `{name}`; the first is `{:.60}`",
                field("baseline"),
                prevalence.groups[0].name
            );
            Error::input(corpus.name(), problem)
        })
    }

    /// A row for each of `topics` in each group.
    fn write_shares(
        &self,
        model: &TopicModel,
        topics: &[usize],
        prevalence: &Prevalence,
        baseline: Baseline,
    ) -> Result<()> {
        let groups = &prevalence.groups;
        let mut names = [topic_headings(model), &["group"]].concat();
        if groups.iter().any(|group| group.period.is_some()) {
            names.push("period");
        }
        names.extend(NAMES);
        ShareOf::Documents.write_rows(self.output, &names, |write| {
            for &topic in topics {
                for (number, group) in groups.iter().enumerate() {
                    let difference = prevalence.difference(number, topic, baseline);
                    let against = prevalence
                        .against(number, baseline)
                        .map_or("the rest".to_owned(), GroupShares::full_name);
                    let mut cells = topic_cells(model, topic);
                    cells.push(Cell::Text(&group.name));
                    cells.extend(group.period.as_deref().map(Cell::Text));
                    cells.push(Cell::Count(group.documents as u64));
                    cells.extend(estimate_cells(Some(prevalence.share(number, topic))));
                    cells.push(Cell::Text(difference.map_or("", |_| &against)));
                    cells.extend(estimate_cells(difference));
                    cells.push(Cell::Number(prevalence.token_share(number, topic)));
                    write(&cells)?;
                }
            }
            Ok(())
        })
    }
}

/// The value, and the two ends of its interval.
fn estimate_cells(estimate: Option<Estimate>) -> [Cell<'static>; 3] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    [estimate.map(|estimate| estimate.value), low, high].map(Cell::from)
}
