use std::path::PathBuf;

use semlat::formats::{NPY_EXPORT_FILES, export_corpus_jsonl, export_topics_npy};
use semlat::models::topic::TopicModel;
use semlat::{Error, Result};

use super::options::{Global, KeepColumns, Reading};
use super::output::{Output, refuse_inputs, refuse_misleading_name};
use super::report::Reporter;

/// Write a model or a corpus for other tools
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat export posts.slm --format npy -o posts\n  semlat export posts.slc --format jsonl -o tokens.jsonl"
)]
pub struct Args {
    /// A model, or documents
    file: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A model, as a folder with topic_word.npy (topics x words) and vocabulary.txt
    Npy,
    /// Documents, as a JSON object a line with `id` and `tokens`
    Jsonl,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let reporter = Reporter::without_engine(global);
    match args.format {
        Format::Npy => {
            let folder = global.output_path().filter(|path| !path.is_file());
            let folder = folder.ok_or_else(|| {
                Error::Setting("name a folder to write, such as -o topics".to_owned())
            })?;
            for name in NPY_EXPORT_FILES {
                refuse_inputs(&folder.join(name), &[&args.file])?;
            }
            export_topics_npy(&TopicModel::open(&args.file)?, folder)?;
            reporter.say(
                "wrote",
                format!("{} in {}", NPY_EXPORT_FILES.join(" and "), folder.display()),
            );
            Ok(())
        }
        Format::Jsonl => {
            let output = Output::new(global, &args.reading.files(&args.file))?;
            if let Some(path) = global.output_path() {
                refuse_misleading_name(path, &["jsonl", "json", "txt"])?;
            }
            let corpus = args.reading.load(&args.file, &reporter)?;
            let kept = args.columns.of(&corpus, &args.reading)?;
            reporter.end_progress();
            output.write(|out| export_corpus_jsonl(&corpus, &kept, out, &output.name()))
        }
    }
}
