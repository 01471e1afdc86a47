use std::path::PathBuf;

use crate::Result;
use crate::formats::Cell;
use crate::models::vectors::WordVectors;

use super::options::Global;
use super::output::Output;
use super::reporter::Reporter;

/// List the words nearest to a word, or complete an analogy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  semlat neighbors words.slm paris\n  \
    semlat neighbors words.slm king --plus woman --minus man")]
pub struct Args {
    /// Word vectors from `semlat train` or `semlat import`
    model: PathBuf,
    /// The word to start from
    word: String,
    /// Add this word's direction; may be repeated
    #[arg(long, value_name = "WORD")]
    plus: Vec<String>,
    /// Take this word's direction away; may be repeated
    #[arg(long, value_name = "WORD")]
    minus: Vec<String>,
    /// Words to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &[&args.model])?;
    let reporter = Reporter::without_engine(global);
    let model = WordVectors::open(&args.model)?;
    let plus: Vec<&str> = [&args.word]
        .into_iter()
        .chain(&args.plus)
        .map(String::as_str)
        .collect();
    let minus: Vec<&str> = args.minus.iter().map(String::as_str).collect();
    let neighbors = model.neighbors(&plus, &minus, args.top as usize, global.simd())?;
    for word in plus
        .iter()
        .chain(&minus)
        .filter(|word| model.find(word).is_none())
    {
        reporter.say(
            "unseen",
            format!("`{word}` is not in the vocabulary; its vector is that of its n-grams"),
        );
    }
    output.write_rows(&["word", "score"], |rows| {
        let mut cells = neighbors
            .iter()
            .map(|found| [Cell::Text(found.word), Cell::Number(found.score.into())]);
        cells.try_for_each(|cells| rows.write(&cells))
    })
}
