use std::path::PathBuf;

use crate::models::Model;
use crate::store::{FileKind, file_kind};
use crate::{Error, Result};

use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::{evaluate_classifier, evaluate_retrieval, evaluate_topics, evaluate_vectors};

/// Score a topic model or a classifier on documents, word vectors on analogies and rated pairs, or any model on a search
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  semlat evaluate posts.slm test.slc\n  \
    semlat evaluate posts.slm posts.slc --by-topic\n  \
    semlat evaluate spam.slm svm.slm inbox.csv --plot roc.svg\n  \
    semlat evaluate words.slm --analogies questions-words.txt --pairs wordsim353.tsv\n  \
    semlat evaluate terms.slm abstracts.jsonl --queries queries.jsonl --qrels qrels.txt")]
#[group(skip)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("classifiers' ROC curves, or each topic's coherence"))))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`; several classifiers may be named, to compare them
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    of_topics: evaluate_topics::Args,
    #[command(flatten)]
    of_vectors: evaluate_vectors::Args,
    #[command(flatten)]
    of_search: evaluate_retrieval::Args,
    #[command(flatten)]
    of_classifier: evaluate_classifier::Args,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(mut args: Args, global: &Global) -> Result<()> {
    let mut models = vec![args.model.clone()];
    while let Some(path) = &args.documents
        && file_kind(path)? == FileKind::Model
    {
        models.push(path.clone());
        let Some((documents, reading)) = args.reading.shifted() else {
            return Err(Error::setting("name the documents after the models"));
        };
        (args.documents, args.reading) = (Some(documents.to_owned()), reading);
    }
    let mut inputs = Vec::from_iter(args.of_vectors.files());
    let has_word_tests = !inputs.is_empty();
    inputs.extend(
        args.documents
            .iter()
            .flat_map(|path| args.reading.files(path)),
    );
    inputs.extend(models.iter().map(PathBuf::as_path));
    inputs.extend(args.of_search.files());
    let output = Output::for_rows(global, &inputs)?;
    args.plot.check(&inputs, None)?;
    let is_search = args.of_search.test().is_some();
    if args.plot.is_given() && (is_search || has_word_tests) {
        return Err(Error::setting(
            "--plot goes with a classifier or a topic model, scored on documents",
        ));
    }
    if let ([_, _, ..], Some(documents)) = (&models[..], &args.documents) {
        if is_search || has_word_tests || args.of_topics.is_given() || args.of_classifier.is_given()
        {
            return Err(Error::setting(
                "several models are compared by their totals alone; give the other options with one",
            ));
        }
        return evaluate_classifier::compare(
            &models,
            (documents, &args.reading),
            (&output, &args.plot),
            global,
        );
    }
    if let Some((test, documents)) = args.of_search.test().zip(args.documents.as_deref()) {
        return evaluate_retrieval::run(
            &args.of_search,
            (&args.model, documents, &args.reading),
            test,
            &output,
            global,
        );
    }
    let problem = match (Model::open(&args.model)?, &args.documents, has_word_tests) {
        (Model::Classifier(_), ..) if args.of_topics.is_given() => {
            "--by-topic and --scores go with a topic model"
        }
        (Model::Classifier(model), Some(documents), false) => {
            return evaluate_classifier::run(
                &args.of_classifier,
                &model,
                (documents, &args.reading),
                (&output, &inputs, &args.plot),
                global,
            );
        }
        (Model::Classifier(_), ..) => {
            "a classifier is scored on labelled documents: semlat evaluate MODEL DOCS"
        }
        _ if args.of_classifier.is_given() => "--by-class and --roc go with a classifier",
        (Model::Topics(model), Some(documents), false) => {
            return evaluate_topics::run(
                &args.of_topics,
                &model,
                (documents, &args.reading),
                (&output, &args.plot),
                global,
            );
        }
        (Model::Vectors(model), None, true) => {
            return evaluate_vectors::run(&args.of_vectors, &model, &args.reading, &output, global);
        }
        (Model::Topics(_), ..) => {
            "a topic model is scored on documents: semlat evaluate MODEL DOCS"
        }
        (Model::Vectors(_), ..) => {
            "word vectors are scored by --analogies FILE or --pairs FILE, without DOCS; or on DOCS, by --queries and --qrels"
        }
        (Model::TfIdf(_) | Model::Lsa(_), ..) => {
            "this model is scored on a search: semlat evaluate MODEL DOCS --queries FILE --qrels FILE"
        }
    };
    Err(Error::setting(problem))
}
