use std::io::Write;
use std::path::PathBuf;

use crate::analysis::statistics::{ANDERSON_DARLING_P_RANGE, Test};
use crate::analysis::{Contrast, Group, Groups};
use crate::formats::{Cell, RowFormat, RowWriter};
use crate::plot::Figure;
use crate::{Error, Result};

use super::comparing::Against;
use super::options::Global;
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reporter::Reporter;

/// Test whether groups of documents differ in their likeness to a reference set
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  semlat compare posts.slm new.csv --reference wanted.csv --by source"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each group's distribution curves and histogram"))))]
pub struct Args {
    /// The column whose values are the groups; with --date-column each is split by period [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Also write each group's density and cumulative share at 200 scores to this file
    #[arg(long, value_name = "FILE")]
    curves: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    against: Against,
}

const CURVE_POINTS: usize = 200;
const GROUP_NAMES: [&str; 5] = ["documents", "mean", "mean_low", "mean_high", "median"];
const TEST_NAMES: [&str; 5] = ["ks", "ks_p", "welch_t", "welch_df", "welch_p"];

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &args.against.files())?;
    let curves = output.beside(args.curves.as_deref(), &args.against.files())?;
    args.plot.check(&args.against.files(), None)?;
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let scored = args.against.score(&engine, &reporter, |documents| {
        let reading = &args.against.reading;
        let usual = reading.dates().map_or("label", |_| "period");
        let column = documents.column(
            reading.column_name(args.by.as_deref().unwrap_or(usual)),
            "--by",
        )?;
        let column = column.as_single_labels()?;
        let periods = reading.dates().and(documents.periods());
        let column = periods.map_or_else(|| column.clone(), |periods| column.split_by(periods));
        Groups::check(&column).map(|()| column)
    })?;
    reporter.end_progress();
    let groups = Groups::new(&scored.checked, &scored.scores, &reporter)?;
    let drawn = args
        .plot
        .draw(&reporter, || Figure::of_groups(&groups, &scored.meaning));
    match output.format()? {
        RowFormat::Table => output.write(|out| write_tables(&groups, out, &output.name())),
        _ => write_pairs(&groups, &output),
    }?;
    reporter.say("device", reporter.engine());
    reporter.say_written(&output);
    let Some(curves) = curves else {
        return drawn;
    };
    curves
        .write_rows(&["group", "score", "density", "cumulative"], |rows| {
            groups.groups().iter().try_for_each(|group| {
                groups.curve(group, CURVE_POINTS).iter().try_for_each(|at| {
                    rows.write(&[
                        Cell::Text(&group.name),
                        Cell::Number(at.score),
                        at.density.into(),
                        Cell::Number(at.cumulative),
                    ])
                })
            })
        })
        .and(drawn)
}

fn group_cells(group: &Group) -> [Cell<'_>; 5] {
    let [mean, low, high, median] =
        [group.mean, group.interval.0, group.interval.1, group.median].map(Cell::Number);
    [
        Cell::Count(group.scores.len() as u64),
        mean,
        low,
        high,
        median,
    ]
}

fn contrast_cells<'a>(contrast: &Contrast<'a>) -> Vec<Cell<'a>> {
    let ks = contrast.kolmogorov_smirnov;
    let welch = contrast.welch;
    let mut cells = Vec::from(contrast.groups.map(|group| Cell::Text(&group.name)));
    cells.extend([Cell::Number(ks.statistic), Cell::Chance(ks.p)]);
    cells.extend(welch.map_or([Cell::Missing; 3], |w| {
        [
            Cell::Number(w.t),
            Cell::Number(w.degrees_of_freedom),
            Cell::Chance(w.p),
        ]
    }));
    cells
}

/// For programs: one kind of row, which has all that the tables have.
fn write_pairs(groups: &Groups, output: &Output) -> Result<()> {
    let of_other = GROUP_NAMES.map(|name| format!("other_{name}"));
    let of_other = of_other.each_ref().map(String::as_str);
    let names = [
        &["group", "other"][..],
        &TEST_NAMES,
        &GROUP_NAMES,
        &of_other,
        &["anderson_darling", "anderson_darling_p"],
    ];
    let overall = groups
        .anderson_darling()
        .map_or([Cell::Missing; 2], |test| {
            [Cell::Number(test.statistic), Cell::Chance(test.p)]
        });
    output.write_rows(&names.concat(), |rows| {
        groups.contrasts().iter().try_for_each(|contrast| {
            let mut cells = contrast_cells(contrast);
            cells.extend(
                contrast
                    .groups
                    .into_iter()
                    .flat_map(group_cells)
                    .chain(overall),
            );
            rows.write(&cells)
        })
    })
}

fn write_tables(groups: &Groups, out: &mut dyn Write, name: &str) -> Result<()> {
    let failed = |cause| Error::write(name, cause);
    let (low, high) = groups.range();
    let heading = format!("distribution from {low:.3} to {high:.3}");
    let mut rows = RowWriter::new(
        out,
        name,
        RowFormat::Table,
        &[&["group"][..], &GROUP_NAMES, &[&heading]].concat(),
    );
    for group in groups.groups() {
        let sketch = sketch(groups, group);
        rows.write(
            &[
                &[Cell::Text(&group.name)][..],
                &group_cells(group),
                &[Cell::Text(&sketch)],
            ]
            .concat(),
        )?;
    }
    rows.finish()?;
    writeln!(out).map_err(failed)?;
    let mut rows = RowWriter::new(
        out,
        name,
        RowFormat::Table,
        &[&["group", "other"][..], &TEST_NAMES].concat(),
    );
    groups
        .contrasts()
        .iter()
        .try_for_each(|contrast| rows.write(&contrast_cells(contrast)))?;
    rows.finish()?;
    let verdict = groups.anderson_darling().map_or(
        "none, since every score is the same".to_owned(),
        |Test { statistic, p }| {
            let (least, most) = ANDERSON_DARLING_P_RANGE;
            let bound = if p == least {
                "at most "
            } else if p == most {
                "at least "
            } else {
                ""
            };
            format!("{statistic:.3}, p {bound}{p:.3}")
        },
    );
    writeln!(out, "\nAnderson-Darling, all groups together: {verdict}").map_err(failed)
}

/// A group's histogram in one line of blocks.
fn sketch(groups: &Groups, group: &Group) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let mut edges = Vec::from_iter(groups.curve(group, 33).iter().map(|at| at.cumulative));
    edges[0] = 0.0;
    let shares = Vec::from_iter(edges.windows(2).map(|pair| pair[1] - pair[0]));
    let most = shares.iter().copied().fold(0.0, f64::max);
    let bar = |&share: &f64| {
        if share > 0.0 {
            BARS[(share / most * 7.0).round() as usize]
        } else {
            ' '
        }
    };
    shares.iter().map(bar).collect()
}
