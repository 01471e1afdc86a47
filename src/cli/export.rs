use std::path::PathBuf;

use crate::corpus::VocabularyOptions;
use crate::formats::{
    CountFormat, VectorFormat, export_corpus_jsonl, export_counts, export_doc_topics, export_npy,
    export_pyldavis, export_topic_keys, export_vectors, npy_files,
};
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::models::vectors::WordVectors;
use crate::store::{FileKind, file_kind, is_stream};
use crate::{Corpus, Engine, Error, Result, Vocabulary};

use super::options::Global;
use super::output::{Output, check, check_in_folder, refuse_misleading_name};
use super::reading::{KeepColumns, Reading};
use super::reporter::{Reporter, counted};

/// Write a model or a corpus for other tools
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat export posts.slm --format npy -o posts\n  \
    semlat export words.slm --format word2vec -o words.txt\n  \
    semlat export posts.slc --format jsonl -o tokens.jsonl\n  \
    semlat export posts.csv --format matrix-market -o posts.mm\n  \
    semlat export posts.slm posts.csv --format pyldavis -o posts.npz"
)]
pub struct Args {
    /// Documents, or a model, which documents may follow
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
    /// Documents as counts, with the words in FILE.vocab; after a model, only its words
    #[value(alias = "ldac")]
    LdaC,
    /// The same as UCI's bag of words
    Uci,
    /// The same as a sparse matrix of documents x words
    #[value(alias = "mm")]
    MatrixMarket,
    /// The same with labels and ids
    #[value(alias = "libsvm")]
    Svmlight,
    /// A topic model's top words, as MALLET's --output-topic-keys
    #[value(alias = "topic-keys")]
    MalletTopicKeys,
    /// A topic model and documents, as MALLET's --output-doc-topics
    #[value(alias = "doc-topics")]
    MalletDocTopics,
    /// A topic model and documents, as a .npz for pyLDAvis.prepare(**numpy.load(FILE))
    Pyldavis,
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
    let infers = matches!(args.format, Format::MalletDocTopics | Format::Pyldavis);
    let (reporter, engine) = Reporter::with_engine_if(infers, global)?;
    let is_of_counts = matches!(
        args.format,
        Format::LdaC | Format::Uci | Format::MatrixMarket | Format::Svmlight
    );
    if !infers
        && !is_of_counts
        && !matches!(args.format, Format::Jsonl)
        && args.reading.shifted().is_some()
    {
        return Err(Error::setting(
            "this format holds a model alone, so it takes no documents",
        ));
    }
    let vectors = |format| vectors(&args, format, global, &reporter);
    let counts = |format, extensions| counts(&args, format, extensions, global, &reporter);
    match args.format {
        Format::Npy => npy(&args, global, &reporter),
        Format::Jsonl => documents(&args, global, &reporter),
        Format::LdaC => counts(CountFormat::LdaC, &["ldac", "txt"]),
        Format::Uci => counts(CountFormat::Uci, &["uci", "txt"]),
        Format::MatrixMarket => counts(CountFormat::MatrixMarket, &["mtx", "txt"]),
        Format::Svmlight => counts(CountFormat::Svmlight, &["svm", "txt"]),
        Format::MalletTopicKeys | Format::MalletDocTopics | Format::Pyldavis => {
            topics(&args, global, &engine, &reporter)
        }
        Format::Word2vec => vectors(VectorFormat::Word2vec),
        Format::Word2vecBinary => vectors(VectorFormat::Word2vecBinary),
        Format::Glove => vectors(VectorFormat::Glove),
        Format::Fasttext => vectors(VectorFormat::Fasttext),
    }
}

fn npy(args: &Args, global: &Global, reporter: &Reporter) -> Result<()> {
    let folder = global.output_path().filter(|path| !path.is_file());
    let folder =
        folder.ok_or_else(|| Error::setting("name a folder to write, such as -o arrays"))?;
    let model = Model::open(&args.file)?;
    let names = npy_files(&model);
    check_in_folder(folder, &names, &[&args.file])?;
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
    let mut kept = args.columns.of(&corpus, &args.reading)?;
    // Without it, a later split could not keep a text's pieces together.
    let source = corpus.uncut_count().and(corpus.column("source", "").ok());
    kept.extend(source.filter(|source| !kept.contains(source)));
    reporter.end_progress();
    output.write(|out| export_corpus_jsonl(&corpus, &kept, out, &output.name()))
}

fn counts(
    args: &Args,
    format: CountFormat,
    extensions: &[&str],
    global: &Global,
    reporter: &Reporter,
) -> Result<()> {
    let inputs = args.reading.files(&args.file);
    let path = global
        .output_path()
        .filter(|path| !is_stream(path))
        .ok_or_else(|| {
            Error::setting(format!(
                "name the file to write, such as -o counts.{}; its words go beside it",
                extensions[0]
            ))
        })?;
    let words_path = path.with_added_extension("vocab");
    refuse_misleading_name(path, extensions)?;
    check(path, &inputs).and_then(|()| check(&words_path, &inputs))?;
    let (corpus, vocabulary) = if file_kind(&args.file)? == FileKind::Model {
        let vocabulary = Model::open(&args.file)?.vocabulary().clone();
        (
            documents_after_model(args, &vocabulary, reporter)?,
            vocabulary,
        )
    } else {
        let corpus = args.reading.load(&args.file, reporter)?;
        let every_word = VocabularyOptions {
            keep_all: true,
            ..Default::default()
        };
        let vocabulary = Vocabulary::build(&corpus, &every_word)?;
        (corpus, vocabulary)
    };
    export_counts(&corpus, &vocabulary, format, path)?;
    let documents = counted(corpus.document_count(), "document");
    let words = counted(vocabulary.len(), "word");
    reporter.say(
        "wrote",
        format!(
            "{documents} to {}, and {words} to {}",
            path.display(),
            words_path.display()
        ),
    );
    Ok(())
}

fn documents_after_model(
    args: &Args,
    vocabulary: &Vocabulary,
    reporter: &Reporter,
) -> Result<Corpus> {
    let missing = || Error::setting("this format needs documents too; name them after the model");
    let (documents, reading) = args.reading.shifted().ok_or_else(missing)?;
    reading.load_for(vocabulary, documents, reporter)
}

fn topics(args: &Args, global: &Global, engine: &Engine, reporter: &Reporter) -> Result<()> {
    let is_archive = matches!(args.format, Format::Pyldavis);
    match global.output_path() {
        Some(path) => refuse_misleading_name(
            path,
            if is_archive {
                &["npz"]
            } else {
                &["txt", "tsv"]
            },
        )?,
        None if is_archive => {
            return Err(Error::setting(
                "name the file to write, such as -o arrays.npz",
            ));
        }
        None => reporter.end_progress(),
    }
    let output = Output::new(global, &args.reading.files(&args.file))?;
    let model = TopicModel::open(&args.file)?;
    let name = output.name();
    if matches!(args.format, Format::MalletTopicKeys) {
        output.write(|out| export_topic_keys(&model, out, &name))?;
    } else {
        let corpus = documents_after_model(args, model.vocabulary(), reporter)?;
        let export = if is_archive {
            export_pyldavis
        } else {
            export_doc_topics
        };
        output.write(|out| export((&model, &corpus), engine, reporter, (out, &name)))?;
        reporter.say("device", reporter.engine());
    }
    reporter.say_written(&output);
    Ok(())
}

fn vectors(args: &Args, format: VectorFormat, global: &Global, reporter: &Reporter) -> Result<()> {
    let is_text = matches!(format, VectorFormat::Word2vec | VectorFormat::Glove);
    let extension = if is_text { "txt" } else { "bin" };
    // The words go out exactly as they are, which a terminal might act on.
    let path = global.output_path();
    match path {
        Some(path) => refuse_misleading_name(path, &[extension])?,
        None if std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
            return Err(Error::setting(format!(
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
