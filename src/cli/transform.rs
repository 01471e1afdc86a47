use std::path::PathBuf;

use ndarray::ArrayView2;
use semlat::corpus::Column;
use semlat::formats::{Cell, NpyWriter};
use semlat::models::Model;
use semlat::models::vectors::Weighting;
use semlat::{Corpus, Engine, Error, Result};

use super::options::{DOCUMENTS_HELP, Global, KeepColumns, Reading};
use super::output::Output;
use super::report::{Reporter, corpus_size, counted};

/// Turn documents into topic shares, or into means of word vectors: one row for each, in input order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  semlat transform posts.slm new.csv -o shares.csv --keep-columns label"
)]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// How word vectors are weighted in a document's mean [default: count]
    #[arg(long)]
    weighting: Option<Weighting>,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    reading: Reading,
}

/// Takes the place of a batch's first document, each one's known tokens, and their vectors.
type Receive<'a> = &'a mut dyn FnMut(usize, &[usize], ArrayView2<f32>) -> Result<()>;

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.push(&args.model);
    let output = Output::new(global, &inputs)?;
    if !output.is_npy() {
        output.format()?;
    } else if args.columns.is_given() {
        let problem = "a .npy file holds only numbers; use .csv or .jsonl with --keep-columns";
        return Err(Error::Setting(problem.to_owned()));
    }
    let model = Model::open(&args.model)?;
    let (reporter, engine) = match model {
        Model::Topics(_) if args.weighting.is_some() => {
            return Err(Error::Setting(
                "--weighting goes with word vectors".to_owned(),
            ));
        }
        Model::Topics(_) => (Reporter::new(global), global.engine()?),
        Model::Vectors(_) => (Reporter::without_engine(global), Engine::default()),
    };
    let corpus =
        args.reading
            .load_with(&args.documents, model.vocabulary().tokenizer(), &reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    reporter.say("read", corpus_size(&corpus));
    if let Model::Vectors(model) = &model {
        super::summary::note_folding(model, &corpus, &reporter);
    }
    if global.output.is_none() {
        reporter.end_progress();
    }

    let (mut known_tokens, mut unknown_documents) = (0, 0);
    let weighting = args.weighting.unwrap_or(Weighting::Count);
    let each_batch = |write: Receive| {
        let mut receive = |first, tokens: &[usize], vectors: ArrayView2<f32>| {
            known_tokens += tokens.iter().sum::<usize>();
            unknown_documents += tokens.iter().filter(|&&tokens| tokens == 0).count();
            write(first, tokens, vectors)
        };
        match &model {
            Model::Topics(model) => {
                model.transform_in_batches(&corpus, &engine, &reporter, |batch| {
                    receive(batch.documents.start, &batch.tokens, batch.shares.view())
                })
            }
            Model::Vectors(model) => {
                model.transform_in_batches(&corpus, weighting, &reporter, |batch| {
                    receive(batch.documents.start, &batch.tokens, batch.vectors.view())
                })
            }
        }
    };
    let (width, prefix, of_empty) = match &model {
        Model::Topics(model) => (
            model.topic_count(),
            "topic_",
            "the shares are the model's average",
        ),
        Model::Vectors(model) => (model.dimensions(), "dimension_", "the vector is zero"),
    };
    match output.is_npy() {
        true => write_npy(&output, (corpus.document_count(), width), each_batch)?,
        false => write_rows(&output, &corpus, &kept, prefix, each_batch)?,
    }

    reporter.end_progress();
    reporter.say(
        "known",
        format!("{} by the model", counted(known_tokens, "token")),
    );
    if unknown_documents > 0 {
        let documents = counted(unknown_documents, "document");
        reporter.say(
            "empty",
            format!("{documents} with no known word: tokens is 0, and {of_empty}"),
        );
    }
    match (&model, weighting) {
        (Model::Topics(_), _) => reporter.say("device", reporter.engine()),
        (Model::Vectors(model), Weighting::Tfidf) if model.has_document_counts() => {
            reporter.say("weights", "TF-IDF, by the training text");
        }
        (_, Weighting::Tfidf) => reporter.say("weights", "TF-IDF, by these documents"),
        (_, Weighting::Count) => {}
    }
    reporter.say(
        "wrote",
        format!("{} in {:.2} s", output.name(), reporter.seconds()),
    );
    Ok(())
}

fn write_npy(
    output: &Output,
    (rows, columns): (usize, usize),
    each_batch: impl FnOnce(Receive) -> Result<()>,
) -> Result<()> {
    let failed = |cause| Error::write(output.name(), cause);
    output.write(|out| {
        let mut matrix = NpyWriter::new(out, rows, columns).map_err(failed)?;
        each_batch(&mut |_, _, vectors| {
            matrix
                .write(vectors.as_slice().unwrap_or_default())
                .map_err(failed)
        })
    })
}

fn write_rows(
    output: &Output,
    corpus: &Corpus,
    kept: &[&Column],
    prefix: &'static str,
    each_batch: impl FnOnce(Receive) -> Result<()>,
) -> Result<()> {
    let mut names = vec!["id", "tokens"];
    names.extend(kept.iter().map(|column| column.name.as_str()));
    names.push("vector");
    output.write_rows(&names, |rows| {
        rows.name_vector_columns(prefix);
        each_batch(&mut |first, tokens, vectors| {
            for ((document, &tokens), vector) in (first..).zip(tokens).zip(vectors.rows()) {
                let mut cells = vec![
                    Cell::Text(&corpus.ids()[document]),
                    Cell::Count(tokens as u64),
                ];
                cells.extend(
                    kept.iter()
                        .map(|column| Cell::Text(&column.values[document])),
                );
                cells.push(Cell::Vector(vector.as_slice().unwrap_or_default()));
                rows.write(&cells)?;
            }
            Ok(())
        })
    })
}
