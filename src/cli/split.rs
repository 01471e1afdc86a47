use std::path::PathBuf;

use crate::formats::Cell;
use crate::{Error, Result};

use super::holdout::Holdout;
use super::options::{DOCUMENTS_HELP, Global};
use super::output::{self, Output};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size};

/// Split documents at random into a training and a test corpus
///
/// Each label is split in proportion, and a text's copies and pieces stay on one side. -o names a
/// folder for train.slc and test.slc; --train and --test name the files instead.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat split posts.csv --holdout 0.1 -o posts\n  \
    semlat split posts.csv --train a.slc --test b.slc"
)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the documents for the test corpus [default: 0.1]")))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    #[command(flatten)]
    holdout: Holdout,
    /// Where to write the training corpus
    #[arg(long, value_name = "FILE", requires = "test")]
    train: Option<PathBuf>,
    /// Where to write the test corpus
    #[arg(long, value_name = "FILE", requires = "train")]
    test: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

const NAMES: [&str; 2] = ["train.slc", "test.slc"];

pub fn run(args: Args, global: &Global) -> Result<()> {
    args.holdout.check()?;
    let folder = global.output_path();
    let paths = match (folder, args.train.clone().zip(args.test.clone())) {
        (None, Some((train, test))) => [train, test],
        (Some(folder), None) if !folder.is_file() && !output::has_known_extension(folder) => {
            NAMES.map(|name| folder.join(name))
        }
        _ => {
            let problem =
                "name either a folder, such as -o parts, or two files with --train and --test";
            return Err(Error::setting(problem));
        }
    };
    let inputs = args.reading.files(&args.documents);
    match folder.filter(|folder| !folder.is_dir()) {
        // It is made only once there is something to put in it.
        Some(missing) => output::claim_missing_folder(missing)?,
        None => {
            paths
                .iter()
                .try_for_each(|path| output::check_stored(path, "slc", &inputs))?;
            output::refuse_same(&paths[0], Some(&paths[1]))?;
        }
    }

    let reporter = Reporter::without_engine(global);
    let corpus = args.reading.load(&args.documents, &reporter)?;
    reporter.end_progress();
    reporter.say("read", corpus_size(&corpus));
    let split = args
        .holdout
        .split(&corpus, 0.1, &args.reading, global, &reporter)?;
    if let Some(folder) = folder {
        output::check_in_folder(folder, &NAMES, &inputs)?;
    }
    split.save(&paths[0], &paths[1])?;

    let sides = [("train", &split.train), ("test", &split.test)];
    Output::standard(global).write_rows(&["side", "documents", "tokens", "file"], |rows| {
        sides
            .iter()
            .zip(&paths)
            .try_for_each(|((side, corpus), path)| {
                rows.write(&[
                    Cell::Text(side),
                    Cell::Count(corpus.document_count() as u64),
                    Cell::Count(corpus.token_count() as u64),
                    Cell::Text(&path.to_string_lossy()),
                ])
            })
    })
}
