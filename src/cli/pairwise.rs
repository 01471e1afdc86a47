use std::path::PathBuf;

use crate::analysis::Pairing;
use crate::formats::{Cell, NpyWriter, RowFormat, is_npy, read_npy};
use crate::similarity::Metric;
use crate::store::Strings;
use crate::{Engine, Error, Result};

use super::comparing::Measure;
use super::options::Global;
use super::output::Output;
use super::reading::{Reading, refuse_pipe_twice};
use super::reporter::{Reporter, counted};

/// Compare each row or document of A with each of B: every pair, or the nearest few
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat pairwise posts.csv --model posts.slm --top 5 -o nearest.csv\n  \
    semlat pairwise a.npy b.npy --metric jensen-shannon -o distances.npy"
)]
#[command(mut_arg("more", super::reading::more_as_option))]
pub struct Args {
    /// A .npy matrix, or with --model, documents
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The same [default: A, where --top then leaves each row itself out]
    #[arg(value_name = "B")]
    second: Option<PathBuf>,
    /// The model that turns the documents into vectors
    #[arg(long)]
    model: Option<PathBuf>,
    /// Keep only this many of the nearest for each row
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    reading: Reading,
}

const NAMES: [&str; 3] = ["id", "other", "value"];

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.first);
    inputs.extend(
        args.measure
            .files()
            .chain(args.second.as_deref())
            .chain(args.model.as_deref()),
    );
    let output = Output::new(global, &inputs)?;
    if !output.is_npy() {
        output.format()?;
    } else if args.top.is_some() {
        return Err(Error::setting(
            "--top gives rows of id, other and value; write them as .csv or .jsonl",
        ));
    }
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let (pairing, ids) = pair(&args, &output, &engine, &reporter)?;
    if global.output.is_none() {
        reporter.end_progress();
    }
    let cells = |row: usize, other: usize, value: f32| {
        let value = if value.is_nan() {
            Cell::Missing
        } else {
            Cell::Single(value)
        };
        [Cell::Text(&ids[0][row]), Cell::Text(&ids[1][other]), value]
    };
    match args.top {
        Some(top) => output.write_rows(&NAMES, |rows| {
            let own = |row| args.second.is_none().then_some(row);
            pairing.nearest(
                top as usize,
                own,
                &engine,
                &reporter,
                |row, matches| match matches {
                    [] => rows.write(&[Cell::Text(&ids[0][row]), Cell::Missing, Cell::Missing]),
                    _ => matches
                        .iter()
                        .try_for_each(|found| rows.write(&cells(row, found.other, found.value))),
                },
            )
        }),
        None if output.is_npy() => output.write(|out| {
            let failed = |cause| Error::write(output.name(), cause);
            let mut matrix = NpyWriter::new(out, ids[0].len(), ids[1].len()).map_err(failed)?;
            pairing.each_row(&engine, &reporter, |_, values| {
                matrix.write(values).map_err(failed)
            })
        }),
        None => output.write_rows(&NAMES, |rows| {
            pairing.each_row(&engine, &reporter, |row, values| {
                values
                    .iter()
                    .enumerate()
                    .try_for_each(|(other, &value)| rows.write(&cells(row, other, value)))
            })
        }),
    }?;

    reporter.end_progress();
    let others = args.second.iter().flat_map(|_| pairing.other_tokens());
    let empty = pairing
        .tokens()
        .iter()
        .chain(others)
        .filter(|&&tokens| tokens == 0)
        .count();
    if empty > 0 {
        reporter.say(
            "empty",
            format!(
                "{} with no known word, and so no value",
                counted(empty, "document")
            ),
        );
    }
    reporter.say("value", pairing.metric().meaning());
    reporter.say("device", reporter.engine());
    reporter.say_written(&output);
    Ok(())
}

/// With the ids of both sides.
fn pair(
    args: &Args,
    output: &Output,
    engine: &Engine,
    reporter: &Reporter,
) -> Result<(Pairing, [Strings; 2])> {
    let paths = || [&args.first].into_iter().chain(&args.second);
    let check_room =
        |ids: &[Strings; 2]| args.top.map_or_else(|| check_room(output, ids), |_| Ok(()));
    let Some(model) = &args.model else {
        if paths().any(|path| path.exists() && !is_npy(path))
            || args.measure.needs_model()
            || args.reading.changes_rows()
        {
            let problem = "give .npy matrices and no option for text, or give documents with --model, which turns them into vectors";
            return Err(Error::setting(problem));
        }
        let first = read_npy(&args.first)?;
        let second = args.second.as_deref().map(read_npy).transpose()?;
        let ids = [&first, second.as_ref().unwrap_or(&first)]
            .map(|rows| (1..=rows.len()).map(|row| row.to_string()).collect());
        check_room(&ids)?;
        return Ok((
            Pairing::of_rows(first, second, args.measure.metric.unwrap_or(Metric::Cosine))?,
            ids,
        ));
    };
    if paths().any(|path| is_npy(path)) {
        return Err(Error::setting(
            "a .npy matrix already holds vectors; leave --model out, and give --metric",
        ));
    }
    let opened = args.measure.open(model)?;
    let space = opened.space(1)?;
    let (first, second) = match &args.second {
        None => (
            opened.read("read", &args.first, &args.reading, reporter)?,
            None,
        ),
        Some(path) => {
            refuse_pipe_twice(&args.first, path)?;
            let first = opened.read("read", &args.first, &args.reading.beside(path), reporter)?;
            (
                first,
                Some(opened.read("others", path, &args.reading.for_second(&[]), reporter)?),
            )
        }
    };
    let second = second.as_ref().unwrap_or(&first);
    let ids = [first.ids().clone(), second.ids().clone()];
    check_room(&ids)?;
    Ok((space.pair(&first, second, engine, reporter)?, ids))
}

/// Refuses a full matrix that the disk cannot hold.
fn check_room(output: &Output, ids: &[Strings; 2]) -> Result<()> {
    let mean_len =
        |ids: &Strings| ids.iter().map(str::len).sum::<usize>() as f64 / ids.len() as f64;
    let spelt = mean_len(&ids[0]) + mean_len(&ids[1]);
    let each = match output.format() {
        _ if output.is_npy() => 4.0,
        Ok(RowFormat::JsonLines) => spelt + 40.0,
        _ => spelt + 13.0,
    };
    let rows = ids[0].len();
    let others = ids[1].len();
    let needed = rows as f64 * others as f64 * each;
    match output.free_space().filter(|&free| needed > free as f64) {
        None => Ok(()),
        Some(free) => Err(Error::limit(format!(
            "the {rows} x {others} matrix needs {:.1} GB, and the disk of {} has {:.1} GB free\n  \
             --top N keeps only the nearest N of each row.",
            needed / 1e9,
            output.name(),
            free as f64 / 1e9
        ))),
    }
}
