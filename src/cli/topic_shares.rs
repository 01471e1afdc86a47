//! `topics` with documents: shares by group, by period, or by both.

use std::path::Path;

use crate::analysis::{Estimate, GroupShares, Prevalence};
use crate::formats::Cell;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::{Engine, Error, Result};

use super::names::{topic_cells, topic_headings};
use super::output::Output;
use super::plot::PlotOption;
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::share_of::ShareOf;
use super::summary::warn_of_long_documents;
use super::topics::Choice;

#[derive(clap::Args)]
#[group(id = "shares", multiple = true, requires = "documents")]
pub struct Args {
    /// The column whose values are the groups; with --date-column each is split by period [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The group or period that the others are set against [default: all other documents, or the period before]
    #[arg(long, value_name = "GROUP")]
    baseline: Option<String>,
}

/// Those after the topic and the group.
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

impl Args {
    pub fn run(
        &self,
        (model, choice): (&TopicModel, &Choice),
        (documents, reading): (&Path, &Reading),
        (output, plot): (&Output, &PlotOption),
        (engine, seed): (&Engine, u64),
        reporter: &Reporter,
    ) -> Result<()> {
        let corpus = reading.load_for(model.vocabulary(), documents, reporter)?;
        reporter.say("read", corpus_size(&corpus));
        let has_periods = reading.dates().is_some()
            || (corpus.column("label", "").is_err() && corpus.column("period", "").is_ok());
        let name = self
            .by
            .as_deref()
            .unwrap_or(if has_periods { "period" } else { "label" });
        let column = corpus.column(reading.column_name(name), "--by")?;
        let periods = corpus
            .periods()
            .filter(|&periods| reading.dates().is_some() && periods != column);
        let split = periods.map_or("", |_| " and period");
        reporter.say("groups", format!("by `{name}`{split}"));
        Prevalence::check_by_period(column, periods, model.topic_count())?;
        let shares = model.transform(&corpus, engine, reporter)?;
        let prevalence = Prevalence::by_period(&corpus, column, periods, &shares, seed)?;
        reporter.end_progress();
        let groups = &prevalence.groups;
        let baseline = match &self.baseline {
            Some(name) => prevalence.baseline_named(name.trim()).ok_or_else(|| {
                let problem = format!(
                    "--baseline: there is no group `{name}`; the first is `{:.60}`",
                    groups[0].name
                );
                Error::input(corpus.name(), problem)
            })?,
            None => prevalence.default_baseline(),
        };
        let left_out =
            corpus.document_count() - groups.iter().map(|group| group.documents).sum::<usize>();
        if left_out > 0 {
            reporter.say(
                "left out",
                format!(
                    "{} with an empty cell or no known word",
                    counted(left_out, "document")
                ),
            );
        }

        let drawn = plot.draw(reporter, || {
            Figure::of_prevalence(model, &prevalence, choice.plotted(reporter))
        });
        let mut names = [topic_headings(model), &["group"]].concat();
        names.extend(periods.map(|_| "period").into_iter().chain(NAMES));
        ShareOf::Documents.write_rows(output, &names, |write| {
            for &topic in &choice.listed {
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
        })?;
        warn_of_long_documents(model, &shares.tokens, reporter);
        reporter.say(
            "shares",
            "of documents, which all weigh the same; in token_share long ones weigh more",
        );
        reporter.say("intervals", "95%, by resampling each group's documents");
        reporter.say("device", reporter.engine());
        reporter.say_written(output);
        drawn
    }
}

fn estimate_cells(estimate: Option<Estimate>) -> [Cell<'static>; 3] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    [estimate.map(|estimate| estimate.value), low, high].map(Cell::from)
}
