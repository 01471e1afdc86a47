use std::path::PathBuf;

use semlat::formats::{VectorFormat, export_corpus_jsonl, export_npy, export_vectors, npy_files};
use semlat::models::Model;
use semlat::models::vectors::WordVectors;
use semlat::{Error, Result};

use super::options::Global;
use super::output::{Output, refuse_inputs, refuse_misleading_name};
use super::reading::{KeepColumns, Reading};
use super::report::Reporter;

/// Write a model or a corpus for other tools
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat export posts.slm --format npy -o posts\n  \
    semlat export words.slm --format word2vec -o words.txt\n  \
    semlat export posts.slc --format jsonl -o tokens.jsonl"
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
    /// A model, as a folder with vocabulary.txt and topic_word.npy (topics x words), vectors.npy (words x dimensions), components.npy (dimensions x words) or idf.npy
    Npy,
    /// Documents, as a JSON object a line with `id` and `tokens`
    Jsonl,
    /// Word vectors as text with a header, which is also fastText's .vec
    #[value(alias = "vec")]
    Word2vec,
    /// Word vectors in word2vec's binary format
    #[value(alias = "word2vec-bin")]
    Word2vecBinary,
    /// Word vectors as text without a header
    Glove,
    /// Word vectors as fastText's .bin, with their n-grams
    Fasttext,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let reporter = Reporter::without_engine(global);
    let vectors = |format| vectors(&args, format, global, &reporter);
    match args.format {
        Format::Npy => npy(&args, global, &reporter),
        Format::Jsonl => documents(&args, global, &reporter),
        Format::Word2vec => vectors(VectorFormat::Word2vec),
        Format::Word2vecBinary => vectors(VectorFormat::Word2vecBinary),
        Format::Glove => vectors(VectorFormat::Glove),
        Format::Fasttext => vectors(VectorFormat::Fasttext),
    }
}

fn npy(args: &Args, global: &Global, reporter: &Reporter) -> Result<()> {
    let folder = global.output_path().filter(|path| !path.is_file());
    let folder = folder
        .ok_or_else(|| Error::Setting("name a folder to write, such as -o arrays".to_owned()))?;
    let model = Model::open(&args.file)?;
    let names = npy_files(&model);
    names
        .iter()
        .try_for_each(|name| refuse_inputs(&folder.join(name), &[&args.file]))?;
    export_npy(&model, folder)?;
    reporter.say(
        "wrote",
        format!("{} in {}", names.join(" and "), folder.display()),
    );
    Ok(())
}

fn documents(args: &Args, global: &Global, reporter: &Reporter) -> Result<()> {
    let output = Output::new(global, &args.reading.files(&args.file))?;
    if let Some(path) = global.output_path() {
        refuse_misleading_name(path, &["jsonl", "json", "txt"])?;
    }
    let corpus = args.reading.load(&args.file, reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    reporter.end_progress();
    output.write(|out| export_corpus_jsonl(&corpus, &kept, out, &output.name()))
}

fn vectors(args: &Args, format: VectorFormat, global: &Global, reporter: &Reporter) -> Result<()> {
    let is_text = matches!(format, VectorFormat::Word2vec | VectorFormat::Glove);
    let extension = if is_text { "txt" } else { "bin" };
    // The words go out exactly as they are, which a terminal might act on.
    let path = global.output_path();
    match path {
        Some(path) => refuse_misleading_name(path, &[extension])?,
        None if std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
            return Err(Error::Setting(format!(
                "name the file to write, such as -o vectors.{extension}"
            )));
        }
        None => {}
    }
    let output = Output::new(global, &[&args.file])?;
    let model = WordVectors::open(&args.file)?;
    output.write(|out| export_vectors(&model, format, out, &output.name()))?;
    if model.ngrams().is_some() && format != VectorFormat::Fasttext {
        reporter.say(
            "left out",
            "the n-grams, which only --format fasttext holds",
        );
    }
    reporter.say("wrote", output.name());
    Ok(())
}
