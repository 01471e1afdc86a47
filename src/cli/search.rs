use std::path::PathBuf;

use rayon::prelude::*;
use semlat::analysis::{Hit, Snippets};
use semlat::formats::{Cell, RowFormat};
use semlat::models::Model;
use semlat::{Corpus, Error, Result};

use super::comparing::{Measure, Saved};
use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::reading::{KeepColumns, Reading, refuse_pipe_twice};
use super::reporter::Reporter;

/// Find the documents nearest to a query, or to one of them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat search terms.slm posts.csv \"worn brake pads\"\n  \
    semlat search posts.slm posts.slc --like 4711 --vectors shares.npy"
)]
#[command(group = clap::ArgGroup::new("asked").required(true))]
#[command(mut_arg("more", super::reading::more_as_option))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// What to look for
    #[arg(group = "asked")]
    query: Vec<String>,
    /// Many queries: one a line, or a table with `id` and `text`
    #[arg(long, value_name = "FILE", group = "asked")]
    queries: Option<PathBuf>,
    /// Take the document with this id as the query
    #[arg(long, value_name = "ID", group = "asked")]
    like: Option<String>,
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
    let (space, reporter, engine) = (opened.space(1)?, Reporter::new(global), global.engine()?);
    let reading = args
        .queries
        .as_ref()
        .map_or(args.reading.clone(), |queries| args.reading.beside(queries));
    let mut documents = opened.read("read", &args.documents, &reading.keeping_text(), &reporter)?;
    documents.settle_ids(args.like.as_deref().as_slice(), &reporter)?;
    let kept = args.columns.of(&documents, &args.reading)?;

    let text = args.query.join(" ");
    let liked = args
        .like
        .as_deref()
        .map(|id| documents.find(id))
        .transpose()?;
    let queries = match (&args.queries, liked) {
        (Some(path), _) => opened.read("queries", path, &args.reading.for_queries(), &reporter)?,
        (_, Some(document)) => documents.subset(&[document])?,
        _ => opened.model.vocabulary().read_queries(
            [&text],
            args.reading
                .tokenizer(opened.model.vocabulary().tokenizer()),
        ),
    };
    let name = |query: usize| {
        if args.query.is_empty() {
            &queries.ids()[query]
        } else {
            &text
        }
    };
    let pairing = args
        .saved
        .pair(space, (&queries, &documents), &engine, &reporter)?;
    if args.queries.is_none() && pairing.tokens() == [0] {
        let problem = "the model knows none of its words\n  They are stop words, or the training text had too few of them.";
        return Err(Error::input(
            format!("the query `{:.60}`", name(0)),
            problem,
        ));
    }
    if !args.query.is_empty() {
        let unknown = unknown_words(&opened.model, &queries)?;
        unknown.first().inspect(|_| {
            reporter.say(
                "unknown",
                format!("to the model, and left out: {:.200}", unknown.join(" ")),
            )
        });
    }
    let hits = pairing.search(args.top as usize, liked, &engine, &reporter)?;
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

    let snippets = Snippets::new(opened.model.vocabulary(), &queries, &documents)?;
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
                    Cell::Single(hit.score as f32),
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

/// But for stop words, which no one expects to count. fastText has a vector for any word.
fn unknown_words<'a>(model: &Model, query: &'a Corpus) -> Result<Vec<&'a str>> {
    let stop_words = model
        .vocabulary()
        .report()
        .language
        .map(|(language, _)| language.stop_words())
        .unwrap_or_default();
    let query = model.vocabulary().phrased(query)?;
    let words = query.words().iter().zip(model.vocabulary().map(query)?);
    let unknown = words.filter(|(word, id)| {
        id.is_none() && !stop_words.contains(*word) && model.features().kind() != "fasttext"
    });
    Ok(unknown.map(|(word, _)| word).collect())
}
