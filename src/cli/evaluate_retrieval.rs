//! `evaluate` for a search, with any kind of model.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::evaluate::{Judgements, RankingScores};
use crate::formats::Cell;

use super::comparing::{Measure, Saved};
use super::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields};
use super::options::Global;
use super::output::Output;
use super::reading::{Reading, refuse_pipe_twice};
use super::reporter::Reporter;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
#[command(group = clap::ArgGroup::new("of_search")
    .args(["queries", "qrels", "by_query", "vectors", "metric", "weighting", "word_similarity", "word_neighbors"])
    .multiple(true)
    .requires_all(["queries", "qrels", "documents"])
    .conflicts_with_all(["of_topics", "of_vectors"]))]
#[group(skip)]
pub struct Args {
    /// Queries: one a line, or a table with `id` and `text`
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Relevance judgements: `query 0 document grade` or `query document grade` on each line
    #[arg(long, value_name = "FILE")]
    qrels: Option<PathBuf>,
    /// Give each query's scores, a row for each
    #[arg(long)]
    by_query: bool,
    #[command(flatten)]
    saved: Saved,
    #[command(flatten)]
    measure: Measure,
}

impl Args {
    /// The queries and the judgements.
    pub fn test(&self) -> Option<(&Path, &Path)> {
        self.queries.as_deref().zip(self.qrels.as_deref())
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let own = [&self.queries, &self.qrels, &self.saved.vectors]
            .into_iter()
            .flatten();
        own.map(PathBuf::as_path).chain(self.measure.files())
    }
}

pub fn run(
    args: &Args,
    (model, documents, reading): (&Path, &Path, &Reading),
    (queries, qrels): (&Path, &Path),
    output: &Output,
    global: &Global,
) -> Result<()> {
    refuse_pipe_twice(documents, queries)?;
    let opened = args.measure.open(model)?;
    let space = opened.space(1)?;
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let judgements = Judgements::from_table(&reading.side_table(qrels)?, &reporter)?;
    let documents = opened.read("read", documents, &reading.beside(queries), &reporter)?;
    let queries = opened.read("queries", queries, &reading.for_queries(), &reporter)?;
    let queries = judgements.identify(queries, &reporter)?;
    let judged = judgements.locate(&queries, &documents, &reporter)?;
    let pairing = args
        .saved
        .pair(space, (&queries, &documents), &engine, &reporter)?;
    let scores = judged.score(&pairing, &engine, &reporter)?;
    reporter.end_progress();
    let blank = scores
        .iter()
        .filter(|(query, _)| pairing.tokens()[*query] == 0)
        .count();
    if blank > 0 {
        reporter.warn(&format!(
            "the model knows no word of {blank} of the judged queries, which score 0"
        ));
    }
    reporter.say("score", pairing.metric().meaning_of_score());
    reporter.say("device", reporter.engine());

    // A model is commonly trained on the collection that it searches, so that draws no warning.
    let exposure = opened.model.features().exposure(&documents)?;
    let cells = |s: RankingScores| {
        [s.average_precision, s.ndcg, s.ndcg_at_10, s.precision_at_10].map(Cell::Number)
    };
    let names = |first| [first, "ndcg", "ndcg_at_10", "precision_at_10"];
    if args.by_query {
        return output.write_rows(
            &[&["query"], &names("average_precision")[..], &EXPOSURE_NAMES].concat(),
            |rows| {
                let mut all = scores.iter().map(|&(query, scores)| {
                    (Cell::Text(&judged.query_ids()[query]), cells(scores))
                });
                all.try_for_each(|(query, cells)| {
                    rows.write(&[&[query], &cells[..], &exposure_cells(exposure)].concat())
                })
            },
        );
    }
    let means = cells(RankingScores::mean(scores.iter().map(|scored| scored.1)));
    let fields = names("map")
        .into_iter()
        .zip(means)
        .chain([("queries", Cell::Count(scores.len() as u64))])
        .chain(exposure_fields(exposure));
    output.write_record(&Vec::from_iter(fields))
}
