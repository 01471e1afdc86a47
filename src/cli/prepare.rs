use std::path::PathBuf;

use semlat::Result;

use super::options::{DOCUMENTS_HELP, Global};
use super::output;
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};

/// Tokenise documents once, into a corpus (.slc) that any command can take
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat prepare posts.csv --text-column body -o posts.slc")]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let path = output::required_path(global, "slc", &args.reading.files(&args.documents))?;
    let reporter = Reporter::without_engine(global);
    let corpus = args.reading.load(&args.documents, &reporter)?;
    corpus.save(path)?;
    reporter.say("read", corpus_size(&corpus));
    let empty = corpus.spans().filter(|span| span.is_empty()).count();
    if empty > 0 {
        reporter.say(
            "empty",
            format!(
                "{} without words, kept in place",
                counted(empty, "document")
            ),
        );
    }
    reporter.say(
        "wrote",
        format!("{} in {:.2} s", path.display(), reporter.seconds()),
    );
    Ok(())
}
