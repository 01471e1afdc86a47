use std::ffi::OsString;
use std::path::PathBuf;

use crate::analysis::{Hit, LeftOut, Queries, Query, Snippets, has_operators, some_words};
use crate::formats::{Cell, RowFormat};
use crate::{Error, Result};
use rayon::prelude::*;

use super::comparing::{Measure, Saved};
use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::reading::{KeepColumns, Reading, refuse_pipe_twice};
use super::reporter::{Reporter, counted};

/// Find the documents nearest to a query, or to one of them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat search terms.slm posts.csv \"worn brake pads\"\n  \
    semlat search terms.slm posts.csv 'squeal* \"brake pads\" -disc'\n  \
    semlat search posts.slm posts.slc --like 4711 --vectors shares.npy"
)]
#[command(group = clap::ArgGroup::new("asked").required(true))]
#[command(mut_arg("more", super::reading::more_as_option))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// What to look for: words, prefix*, "a phrase", -excluded, AND, OR, NOT and brackets
    #[arg(group = "asked")]
    query: Vec<String>,
    /// Many queries: one a line, or a table with `id` and `text`
    #[arg(long, value_name = "FILE", group = "asked")]
    queries: Option<PathBuf>,
    /// Take the document with this id as the query
    #[arg(long, value_name = "ID", group = "asked")]
    like: Option<String>,
    /// Read queries as prose, with no operators
    #[arg(long, conflicts_with = "like")]
    plain: bool,
    /// Hits for each query
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    saved: Saved,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(
        [
            Some(&*args.model),
            args.queries.as_deref(),
            args.saved.vectors.as_deref(),
        ]
        .into_iter()
        .flatten(),
    );
    inputs.extend(args.measure.files());
    let output = Output::for_rows(global, &inputs)?;
    args.queries
        .iter()
        .try_for_each(|queries| refuse_pipe_twice(&args.documents, queries))?;
    let opened = args.measure.open(&args.model)?;
    let space = opened.space(1)?;
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let reading = args
        .queries
        .as_ref()
        .map_or(args.reading.clone(), |queries| args.reading.beside(queries));
    let mut documents = opened.read("read", &args.documents, &reading.keeping_text(), &reporter)?;
    documents.settle_ids(args.like.as_deref().as_slice(), &reporter)?;
    let kept = args.columns.of(&documents, &args.reading)?;

    let text = query_text(&args.query, args.plain);
    let liked = args
        .like
        .as_deref()
        .map(|id| documents.find(id))
        .transpose()?;
    let vocabulary = opened.model.vocabulary();
    let asked = match (&args.queries, liked) {
        (Some(path), _) => {
            let reading = args.reading.for_queries().keeping_text();
            opened.read("queries", path, &reading, &reporter)?
        }
        (_, Some(document)) => documents.subset(&[document])?,
        _ => {
            let tokenizer = args.reading.tokenizer(vocabulary.tokenizer());
            let mut asked = vocabulary.read_queries([&text], tokenizer);
            asked.set_texts([text.as_str()].into_iter().collect())?;
            asked
        }
    };
    let understood = match args.plain || liked.is_some() {
        true => Queries::plain(asked, vocabulary, &documents)?,
        false if args.queries.is_some() => {
            Queries::parse(asked, vocabulary, &documents, &reporter)?
        }
        false => Queries::parse_typed(asked, vocabulary, &documents, &reporter)?,
    };
    let queries = understood.ranking();
    let left_out = match liked {
        Some(_) => Vec::new(),
        None => space.left_out(queries)?,
    };
    match args.queries {
        Some(_) => describe_many(&understood, &reporter),
        None if liked.is_none() => describe_one(&understood, &reporter),
        None => {}
    }
    let name = |query: usize| {
        if args.query.is_empty() {
            &queries.ids()[query]
        } else {
            &text
        }
    };
    let pairing = args
        .saved
        .pair(space, (queries, &documents), &engine, &reporter)?;
    let is_plain = !understood.each().iter().any(Query::has_operators);
    if args.queries.is_none() && is_plain && pairing.tokens() == [0] {
        let reasons = String::from_iter(
            left_out
                .iter()
                .map(|group| format!("\n  {}", group.message().unspelt())),
        );
        return Err(Error::input(
            format!("the query `{:.60}`", name(0)),
            format!("the model knows none of its words{reasons}"),
        ));
    }
    say_left_out(&left_out, &reporter);
    let hits = understood.search(&pairing, args.top as usize, liked, &engine, &reporter)?;
    reporter.end_progress();
    let mut fruitless = (0..hits.len()).filter(|&query| hits[query].is_empty());
    if let Some(first) = fruitless.next() {
        let more = match fruitless.count() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        reporter.warn(&format!(
            "nothing was found for the query `{:.60}`{more}",
            name(first)
        ));
    }

    let snippets = Snippets::new(vocabulary, queries, &documents)?;
    // On a screen, one query's text would crowd the snippets out.
    let skipped = usize::from(args.queries.is_none() && output.format()? == RowFormat::Table);
    let mut names = vec!["query", "rank", "id", "score"];
    names.extend(
        kept.iter()
            .map(|column| column.name.as_str())
            .chain(snippets.as_ref().map(|_| "snippet")),
    );
    output.write_rows(&names[skipped..], |rows| {
        for (query, hits) in hits.iter().enumerate() {
            let snippet = |hit: &Hit| Some(snippets.as_ref()?.of(query, hit.document));
            let passages: Vec<Option<String>> = hits.par_iter().map(snippet).collect();
            for ((hit, passage), rank) in hits.iter().zip(&passages).zip(1..) {
                let id = &documents.ids()[hit.document];
                let mut cells = vec![
                    Cell::Text(name(query)),
                    Cell::Count(rank),
                    Cell::Text(id),
                    match hit.score.is_nan() {
                        true => Cell::Missing,
                        false => Cell::Single(hit.score as f32),
                    },
                ];
                let texts = kept.iter().map(|column| &column.values[hit.document]);
                cells.extend(texts.chain(passage.as_deref()).map(Cell::Text));
                rows.write(&cells[skipped..])?;
            }
        }
        Ok(())
    })?;
    reporter.say("score", pairing.metric().meaning_of_score());
    reporter.say("device", reporter.engine());
    reporter.say_written(&output);
    Ok(())
}

/// Puts a space before each `-word` of a search, which would otherwise be taken for short options.
pub fn guard_exclusions(
    mut arguments: Vec<OsString>,
    is_command: fn(&str) -> bool,
) -> Vec<OsString> {
    let mut texts = arguments.iter_mut().skip(1);
    let command = texts.find(|argument| argument.to_str().is_some_and(is_command));
    if command.is_some_and(|command| command == "search") {
        for argument in texts.filter(|argument| argument.to_str().is_some_and(is_exclusion)) {
            *argument = format!(" {}", argument.display()).into();
        }
    }
    arguments
}

/// `-o`, `-qo` and `-ohits.csv` are options, and `-oil` is not.
fn is_exclusion(argument: &str) -> bool {
    let Some(word) = argument.strip_prefix('-') else {
        return false;
    };
    let after_flags = word.trim_start_matches(['q', 'h']);
    let is_output = |path: &str| path.is_empty() || path.contains(['.', '/', '=']);
    !(word.starts_with('-')
        || after_flags.is_empty()
        || after_flags.strip_prefix('o').is_some_and(is_output))
}

/// The shell takes the quotes off a phrase that is one of several arguments, so they are put back.
fn query_text(arguments: &[String], is_plain: bool) -> String {
    let requote = |argument: &String| {
        let argument = argument.trim();
        let words = argument.trim_start_matches(['-', '+']);
        let sign = &argument[..argument.len() - words.len()];
        let is_phrase = arguments.len() > 1 && words.contains(' ') && !has_operators(words);
        match is_phrase && !is_plain {
            true => format!("{sign}\"{words}\""),
            false => argument.to_owned(),
        }
    };
    Vec::from_iter(arguments.iter().map(requote)).join(" ")
}

fn describe_one(queries: &Queries, reporter: &Reporter) {
    let words = Vec::from_iter(queries.ranking().words().iter());
    if !words.is_empty() {
        reporter.say("query", format!("ranked by: {}", some_words(&words)));
    }
    let query = &queries.each()[0];
    for prefix in query.prefixes() {
        let matched = match prefix.words.len() {
            0 => "no word of the documents".to_owned(),
            count => format!("{}: {}", counted(count, "word"), some_words(&prefix.words)),
        };
        reporter.say("query", format!("{}* matches {matched}", prefix.start));
    }
    if let Some(condition) = query.condition() {
        reporter.say("query", format!("only documents with: {condition}"));
    }
}

fn describe_many(queries: &Queries, reporter: &Reporter) {
    const MAX_SHOWN: usize = 5;
    let named = queries.ranking().ids().iter().zip(queries.each());
    let with_operators = Vec::from_iter(named.filter(|(_, query)| query.has_operators()));
    if !with_operators.is_empty() {
        let count = with_operators.len();
        let all = queries.each().len();
        let line = format!("operators in {count} of {all} (--plain reads queries as prose)");
        reporter.say("query", line);
    }
    for (id, query) in with_operators.into_iter().take(MAX_SHOWN) {
        let prefixes = query.prefixes().iter().map(|prefix| {
            format!(
                "{}* matches {}",
                prefix.start,
                counted(prefix.words.len(), "word")
            )
        });
        let condition = query
            .condition()
            .map(|condition| format!("only documents with: {condition}"));
        let parts = Vec::from_iter(prefixes.chain(condition));
        reporter.say("query", format!("{id:.60}: {:.200}", parts.join("; ")));
    }
}

pub fn say_left_out(left_out: &[LeftOut], reporter: &Reporter) {
    for group in left_out {
        reporter.say(
            "left out",
            format!("of the score: {}", group.message().unspelt()),
        );
    }
}
