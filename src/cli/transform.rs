use std::path::PathBuf;

use crate::analysis::Map;
use crate::corpus::Column;
use crate::formats::{Cell, NpyWriter};
use crate::models::Model;
use crate::models::vectors::{DocumentVectors, Weighting};
use crate::{Corpus, Error, Result};
use ndarray::ArrayView2;

use super::comparing::Measure;
use super::names::Names;
use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::reading::{KeepColumns, Reading};
use super::reporter::{Reporter, counted};

/// Turn documents into the vectors of a model, or into points on a map: one row for each, in input order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  semlat transform posts.slm new.csv -o shares.csv --keep-columns label"
)]
#[command(mut_arg("weighting", |arg| arg.help("How word vectors are weighted in a document's mean [default: the model's, or tfidf on a map]")))]
#[command(mut_arg("metric", |arg| arg.help("The distance for --map mds [default: the model's own]")))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// Give two coordinates for each document instead
    #[arg(long)]
    map: Option<Map>,
    #[command(flatten)]
    names: Names,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    reading: Reading,
}

/// Takes the known tokens and the vectors of the next documents.
type Receive<'a> = &'a mut dyn FnMut(&[usize], ArrayView2<f32>) -> Result<()>;

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(
        args.measure
            .files()
            .chain(args.names.file())
            .chain([&*args.model]),
    );
    let output = Output::new(global, &inputs)?;
    if !output.is_npy() && !output.is_matrix_market() {
        output.format()?;
    } else if args.columns.is_given() {
        let problem =
            "a .npy or .mtx file holds only numbers; use .csv or .jsonl with --keep-columns";
        return Err(Error::setting(problem));
    }
    if args.map != Some(Map::Mds)
        && (args.measure.metric.is_some() || args.measure.is_about_words())
    {
        return Err(Error::setting("a metric goes with --map mds"));
    }
    let mut opened = args.measure.open(&args.model)?;
    args.names
        .give_to(&mut opened.model, &args.reading, global)?;
    let model = opened.model.features();
    let space = opened.space(1)?;
    if output.is_matrix_market() && (args.map.is_some() || !matches!(model, Model::TfIdf(_))) {
        return Err(Error::setting(
            ".mtx is for TF-IDF's sparse vectors; write these as .npy",
        ));
    }
    let has_kernel = model.has_kernel() || args.map.is_some();
    let (reporter, engine) = Reporter::with_engine_if(has_kernel, global)?;
    let corpus = opened.read("read", &args.documents, &args.reading, &reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    if global.output.is_none() {
        reporter.end_progress();
    }

    let weighting = match model {
        Model::Vectors(model) if args.map.is_none() => {
            args.measure.weighting.unwrap_or(model.weighting())
        }
        _ => space.weighting(),
    };
    let dense = Dense {
        output: &output,
        corpus: &corpus,
        kept: &kept,
        width: args.map.map_or(model.width(), |_| 2),
    };
    let whole = |all: DocumentVectors| {
        dense.write(Vec::new(), |write| write(&all.tokens, all.vectors.view()))
    };
    let tokens = match model {
        _ if let Some(map) = args.map => {
            whole(space.map(map, &corpus, global.seed, &engine, &reporter)?)
        }
        Model::Lsa(model) => whole(model.transform(&corpus, &engine, &reporter)?),
        Model::Classifier(_) => unreachable!("a classifier's features are no classifier"),
        Model::Topics(model) => dense.write(model.column_names(), |write| {
            model.transform_in_batches(&corpus, &engine, &reporter, |batch| {
                write(&batch.tokens, batch.shares.view())
            })
        }),
        Model::Vectors(model) => dense.write(Vec::new(), |write| {
            model.transform_in_batches(&corpus, weighting, &reporter, |batch| {
                write(&batch.tokens, batch.vectors.view())
            })
        }),
        Model::TfIdf(model) => super::transform_sparse::write(model, &corpus, &kept, &output),
    }?;
    let known_tokens: usize = tokens.iter().sum();
    let unknown_documents = tokens.iter().filter(|&&tokens| tokens == 0).count();
    let of_empty = match model {
        Model::Topics(_) if args.map.is_none() => "the shares are the model's average",
        Model::Lsa(model) if args.map.is_none() && model.kind() == "pca" => {
            "the vector is that of no words less the mean"
        }
        _ => "the vector is zero",
    };

    reporter.end_progress();
    reporter.say(
        "known",
        format!("{} by the model", counted(known_tokens, "token")),
    );
    let documents = counted(unknown_documents, "document");
    if unknown_documents > 0 && (output.is_npy() || output.is_matrix_market()) {
        reporter.warn(&format!(
            "the matrix has rows of zeros for {documents} with no known word; leave those out of any mean"
        ));
    } else if unknown_documents > 0 {
        reporter.say(
            "empty",
            format!("{documents} with no known word: tokens is 0, and {of_empty}"),
        );
    }
    if let (Model::Vectors(model), Weighting::Tfidf) = (model, weighting) {
        let source = if model.has_document_counts() {
            "the training text"
        } else {
            "these documents"
        };
        reporter.say("weights", format!("TF-IDF, by {source}"));
    }
    if has_kernel {
        reporter.say("device", reporter.engine());
    }
    reporter.say_written(&output);
    Ok(())
}

pub fn names<'a>(kept: &[&'a Column]) -> Vec<&'a str> {
    let own = kept.iter().map(|column| column.name.as_str());
    ["id", "tokens"]
        .into_iter()
        .chain(own)
        .chain(["vector"])
        .collect()
}

pub fn cells<'a>(
    corpus: &'a Corpus,
    kept: &[&'a Column],
    (document, tokens): (usize, usize),
    vector: Cell<'a>,
) -> Vec<Cell<'a>> {
    let own = kept
        .iter()
        .map(|column| Cell::Text(&column.values[document]));
    let first = [
        Cell::Text(&corpus.ids()[document]),
        Cell::Count(tokens as u64),
    ];
    first.into_iter().chain(own).chain([vector]).collect()
}

struct Dense<'a> {
    output: &'a Output<'a>,
    corpus: &'a Corpus,
    kept: &'a [&'a Column],
    width: usize,
}

impl Dense<'_> {
    /// Returns each document's known tokens. A vector's columns are dimensions, unless they are named.
    fn write(
        &self,
        columns: Vec<String>,
        each_batch: impl FnOnce(Receive) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let output = self.output;
        let mut all_tokens = Vec::new();
        if output.is_npy() {
            let failed = |cause| Error::write(output.name(), cause);
            let zeros = vec![0.0f32; self.width];
            output.write(|out| {
                let mut matrix = NpyWriter::new(out, self.corpus.document_count(), self.width)
                    .map_err(failed)?;
                each_batch(&mut |tokens, vectors| {
                    all_tokens.extend(tokens);
                    // A matrix has no `tokens` to tell a prior's shares from a real document's.
                    let mut rows = tokens.iter().zip(vectors.rows());
                    rows.try_for_each(|(&tokens, row)| match tokens {
                        0 => matrix.write(&zeros),
                        _ => matrix.write(row.as_slice().expect("rows are contiguous")),
                    })
                    .map_err(failed)
                })
            })?;
            return Ok(all_tokens);
        }
        output.write_rows(&names(self.kept), |rows| {
            rows.name_vector_columns("dimension_");
            rows.set_vector_columns(columns);
            each_batch(&mut |tokens, vectors| {
                for (&tokens, vector) in tokens.iter().zip(vectors.rows()) {
                    let vector = Cell::Vector(vector.as_slice().unwrap_or_default());
                    rows.write(&cells(
                        self.corpus,
                        self.kept,
                        (all_tokens.len(), tokens),
                        vector,
                    ))?;
                    all_tokens.push(tokens);
                }
                Ok(())
            })
        })?;
        Ok(all_tokens)
    }
}
