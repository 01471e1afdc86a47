use std::path::PathBuf;

use crate::Result;
use crate::formats::{ImportOptions, Imported, VectorFormat, import_model};
use crate::input::Encoding;
use clap::ValueEnum;

use super::options::{Global, Storage};
use super::output;
use super::reading::encoding;
use super::reporter::{Reporter, counted};

/// Turn word vectors from word2vec, GloVe or fastText, or MALLET's state file, into a model
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat import cc.en.300.bin.gz --half -o english.slm\n  semlat import topic-state.gz -o mallet.slm"
)]
pub struct Args {
    /// The vectors or the state, plain or packed by gzip or zstd, or -
    file: PathBuf,
    /// How the vectors are laid out [default: by the first bytes]
    #[arg(long)]
    format: Option<VectorFormat>,
    /// Of the words, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    storage: Storage,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let path = output::required_path(global, "slm", &[&args.file])?;
    let reporter = Reporter::without_engine(global);
    let options = ImportOptions {
        format: args.format,
        encoding: args.encoding,
        precision: args.storage.precision(),
    };
    match import_model(&args.file, options, &reporter)? {
        Imported::Vectors(model, format) => {
            let words = counted(model.vocabulary().len(), "word");
            let dimensions = counted(model.dimensions(), "dimension");
            let format = format
                .to_possible_value()
                .map(|value| value.get_name().to_owned())
                .unwrap_or_default();
            reporter.say("read", format!("{words} of {dimensions}, as {format}"));
            model.save(path)
        }
        Imported::Topics(model) => {
            let topics = counted(model.topic_count(), "topic");
            let words = counted(model.vocabulary().len(), "word");
            let tokens = counted(model.training().tokens, "token");
            reporter.say(
                "read",
                format!("{topics} over {words}, from {tokens} of MALLET's state"),
            );
            model.save(path)
        }
    }?;
    reporter.say(
        "wrote",
        format!("{} in {:.2} s", path.display(), reporter.seconds()),
    );
    Ok(())
}
