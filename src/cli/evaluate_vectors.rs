//! `evaluate` for word vectors.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::evaluate::{Analogies, AnalogyScore, RatedPairs};
use crate::formats::Cell;
use crate::models::vectors::WordVectors;

use super::options::Global;
use super::output::Output;
use super::reading::Reading;
use super::reporter::Reporter;

#[derive(clap::Args)]
#[command(next_help_heading = "Word vectors")]
#[group(id = "of_vectors", multiple = true, conflicts_with_all = ["of_topics", "Reading"])]
pub struct Args {
    /// Questions of four words a line, as in word2vec's questions-words.txt
    #[arg(long, value_name = "FILE")]
    analogies: Option<PathBuf>,
    /// Two words and a rating on each line, as in WordSim-353
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// Answer analogies among this many of the most frequent words
    #[arg(
        long,
        value_name = "N",
        default_value_t = 300_000,
        requires = "analogies"
    )]
    max_words: usize,
    /// Give the accuracy of each section of the analogies, a row for each
    #[arg(long, requires = "analogies", conflicts_with = "pairs")]
    by_section: bool,
}

impl Args {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.analogies
            .iter()
            .chain(&self.pairs)
            .map(PathBuf::as_path)
    }
}

pub fn run(
    args: &Args,
    model: &WordVectors,
    reading: &Reading,
    output: &Output,
    global: &Global,
) -> Result<()> {
    let reporter = Reporter::without_engine(global);
    let read_analogies = |path| Analogies::from_table(&reading.side_table(path)?);
    let read_pairs = |path| RatedPairs::from_table(&reading.side_table(path)?, &reporter);
    let analogies = args.analogies.as_deref().map(read_analogies).transpose()?;
    let pairs = args.pairs.as_deref().map(read_pairs).transpose()?;
    let mut fields = Vec::new();
    if let Some(analogies) = analogies {
        let scores = analogies.score(model, args.max_words)?;
        if args.by_section {
            let names = [&["section"], &ANALOGY_NAMES[..]].concat();
            return output.write_rows(&names, |rows| {
                let mut sections = analogies.0.iter().zip(scores);
                sections.try_for_each(|((name, _), score)| {
                    rows.write(&[&[Cell::Text(name)], &analogy_cells(score)[..]].concat())
                })
            });
        }
        fields.extend(
            ANALOGY_NAMES
                .into_iter()
                .zip(analogy_cells(AnalogyScore::total(&scores))),
        );
    }
    if let Some(pairs) = pairs {
        let score = pairs.score(model)?;
        if let (0, Some((a, b, _))) = (score.scored, pairs.0.first()) {
            reporter.warn(&format!(
                "the model has both words of no pair; the first was read as `{a}` and `{b}`"
            ));
        }
        fields.extend([
            ("spearman", score.spearman.into()),
            ("pearson", score.pearson.into()),
            ("pairs", Cell::Count(score.pairs as u64)),
            (
                "pair_coverage",
                Cell::Number(score.scored as f64 / score.pairs as f64),
            ),
        ]);
    }
    output.write_record(&fields)
}

const ANALOGY_NAMES: [&str; 3] = ["accuracy", "questions", "analogy_coverage"];

fn analogy_cells(score: AnalogyScore) -> [Cell<'static>; 3] {
    [
        score.accuracy().into(),
        Cell::Count(score.questions as u64),
        Cell::Number(score.coverage()),
    ]
}
