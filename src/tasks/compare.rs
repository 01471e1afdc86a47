//! Testing whether groups of documents differ in their likeness to a reference set.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::options::{Against, FilePath, PlotFile};
use super::reference_scores::Scorer;
use super::{Context, Documents, ModelInput, Outcome, Output};
use crate::analysis::statistics::{ANDERSON_DARLING_P_RANGE, Test};
use crate::analysis::{Contrast, Group, Groups};
use crate::corpus::Column;
use crate::formats::{Cell, RowFormat, RowWriter};
use crate::message::field;
use crate::plot::Figure;
use crate::{Corpus, Error, Result};

const CURVE_POINTS: usize = 200;
const GROUP_NAMES: [&str; 5] = ["documents", "mean", "mean_low", "mean_high", "median"];
const TEST_NAMES: [&str; 7] = [
    "group", "other", "ks", "ks_p", "welch_t", "welch_df", "welch_p",
];

/// Tests whether groups of documents differ in their likeness to a reference set.
///
/// It has a row for each pair of groups, with the Kolmogorov-Smirnov and Welch tests, each group's
/// size, mean and median, and the Anderson-Darling test of all groups together.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Compare {
    /// The column whose values are the groups, which dates split by period. When unset, it is
    /// `label`, or with dates `period`.
    pub by: Option<String>,
    /// The file for each group's density and cumulative share at 200 scores.
    pub curves: Option<FilePath>,
    /// Draws each group's distribution curves and histogram.
    pub plot: PlotFile,
    /// How the documents are read and scored.
    #[serde(flatten)]
    pub against: Against,
}

impl Compare {
    /// Scores `documents` against `reference` under `model`, and returns each group's scores, which
    /// have the tests. With no `reference`, [`Against::reference_where`] picks one from the
    /// documents.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        reference: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Groups>> {
        self.against.check(reference)?;
        context.run(|task| {
            let inputs = self.against.files(model, documents, reference);
            let side = ("curves", self.curves.as_deref());
            let (output, curves) = Output::with_side_table(task, &inputs, side, &self.plot)?;
            let engine = task.engine()?;
            let scorer = Scorer::new(&self.against, model, documents, reference, task)?;
            let column = self.group_column(&scorer.documents)?;
            let scored = scorer.score(&engine, task)?;
            task.end_progress();

            let groups = Groups::new(&column, &scored.scores, task)?;
            let figure = || Figure::of_groups(&groups, &scored.meaning);
            let drawn = self.plot.draw(task, figure);
            match output.format()? {
                RowFormat::Table => output.write(|out| write_tables(&groups, out, &output.name())),
                _ => write_pairs(&groups, &output),
            }?;
            task.say("device", task.engine_name());
            output.say_written();
            if let Some(curves) = curves {
                write_curves(&groups, &curves)?;
            }
            drawn.map(|()| groups)
        })
    }

    /// Each document's group. It fails if there are too few or too many groups to compare.
    fn group_column(&self, corpus: &Corpus) -> Result<Column> {
        let reading = &self.against.reading;
        let default = reading.dates().map_or("label", |_| "period");
        let name = reading.column_name(self.by.as_deref().unwrap_or(default));
        let column = corpus.column(name, &field("by"))?.as_single_labels()?;
        let periods = reading.dates().and(corpus.periods());
        let column = periods.map_or_else(|| column.clone(), |periods| column.split_by(periods));
        Groups::check(&column).map(|()| column)
    }
}

/// The cells under [`GROUP_NAMES`].
fn group_cells(group: &Group) -> [Cell<'_>; 5] {
    [
        Cell::Count(group.scores.len() as u64),
        Cell::Number(group.mean),
        Cell::Number(group.interval.0),
        Cell::Number(group.interval.1),
        Cell::Number(group.median),
    ]
}

/// The cells under [`TEST_NAMES`].
fn contrast_cells<'a>(contrast: &Contrast<'a>) -> Vec<Cell<'a>> {
    let mut cells = Vec::from(contrast.groups.map(|group| Cell::Text(&group.name)));
    cells.extend(test_cells(contrast.kolmogorov_smirnov));
    cells.extend(contrast.welch.map_or([Cell::Missing; 3], |welch| {
        [
            Cell::Number(welch.t),
            Cell::Number(welch.degrees_of_freedom),
            Cell::Chance(welch.p),
        ]
    }));
    cells
}

fn test_cells(test: Test) -> [Cell<'static>; 2] {
    [Cell::Number(test.statistic), Cell::Chance(test.p)]
}

/// Writes one kind of row for programs, which has all that the tables for people have.
fn write_pairs(groups: &Groups, output: &Output) -> Result<()> {
    let of_other = GROUP_NAMES.map(|name| format!("other_{name}"));
    let mut names = [&TEST_NAMES[..], &GROUP_NAMES].concat();
    names.extend(of_other.iter().map(String::as_str));
    names.extend(["anderson_darling", "anderson_darling_p"]);
    let overall = groups.anderson_darling();
    let overall = overall.map_or([Cell::Missing; 2], test_cells);
    output.write_rows(&names, |rows| {
        groups.contrasts().iter().try_for_each(|contrast| {
            let mut cells = contrast_cells(contrast);
            cells.extend(contrast.groups.into_iter().flat_map(group_cells));
            cells.extend(overall);
            rows.write(&cells)
        })
    })
}

fn write_curves(groups: &Groups, output: &Output) -> Result<()> {
    output.write_rows(&["group", "score", "density", "cumulative"], |rows| {
        for group in groups.groups() {
            for point in groups.curve(group, CURVE_POINTS) {
                rows.write(&[
                    Cell::Text(&group.name),
                    Cell::Number(point.score),
                    point.density.into(),
                    Cell::Number(point.cumulative),
                ])?;
            }
        }
        Ok(())
    })
}

/// Writes a table of groups, a table of pairs and the overall test, for people. `name` is that of `out`.
fn write_tables(groups: &Groups, out: &mut dyn Write, name: &str) -> Result<()> {
    let failed = |cause| Error::write(name, cause);
    let (low, high) = groups.range();
    let heading = format!("distribution from {low:.3} to {high:.3}");
    let names = [&["group"][..], &GROUP_NAMES, &[&heading]].concat();
    let mut rows = RowWriter::new(out, name, RowFormat::Table, &names);
    for group in groups.groups() {
        let histogram = histogram(groups, group);
        let mut cells = vec![Cell::Text(&group.name)];
        cells.extend(group_cells(group));
        cells.push(Cell::Text(&histogram));
        rows.write(&cells)?;
    }
    rows.finish()?;
    writeln!(out).map_err(failed)?;

    let mut rows = RowWriter::new(out, name, RowFormat::Table, &TEST_NAMES);
    for contrast in groups.contrasts() {
        rows.write(&contrast_cells(&contrast))?;
    }
    rows.finish()?;
    let verdict = overall_verdict(groups.anderson_darling());
    writeln!(out, "\nAnderson-Darling, all groups together: {verdict}").map_err(failed)
}

fn overall_verdict(anderson_darling: Option<Test>) -> String {
    let Some(Test { statistic, p }) = anderson_darling else {
        return "none, since every score is the same".to_owned();
    };
    let bound = match ANDERSON_DARLING_P_RANGE {
        (least, _) if p == least => "at most ",
        (_, most) if p == most => "at least ",
        _ => "",
    };
    format!("{statistic:.3}, p {bound}{p:.3}")
}

/// A group's histogram in one line of blocks.
fn histogram(groups: &Groups, group: &Group) -> String {
    const BINS: usize = 32;
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let curve = groups.curve(group, BINS + 1);
    let mut edges = Vec::from_iter(curve.iter().map(|point| point.cumulative));
    // The first bin includes the lowest score.
    edges[0] = 0.0;
    let shares = Vec::from_iter(edges.windows(2).map(|pair| pair[1] - pair[0]));
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let bar = |&share: &f64| match share > 0.0 {
        true => BARS[(share / largest * (BARS.len() - 1) as f64).round() as usize],
        false => ' ',
    };
    shares.iter().map(bar).collect()
}
