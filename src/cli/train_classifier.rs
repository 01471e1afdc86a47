//! `train nb` and `train svm`.

use std::path::PathBuf;

use crate::corpus::Split;
use crate::evaluate::Classification;
use crate::models::Model;
use crate::models::classifier::{BayesMethod, Labels, Learner};
use crate::models::tfidf::{TermWeighting, TfIdfParams};
use crate::{Corpus, Result};

use super::holdout::Holdout;
use super::options::{DOCUMENTS_HELP, Filtering, Global};
use super::output::{self, Output};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::summary::build_vocabulary;

#[derive(clap::Args)]
pub struct BayesArgs {
    /// How a document's probability is worked out
    #[arg(long, default_value = "multinomial")]
    method: BayesMethod,
    /// Added to each term's count in each class [default: 0.1, or 0.01 for weights at unit length]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    smoothing: Option<f64>,
    #[command(flatten)]
    args: Args,
}

#[derive(clap::Args)]
pub struct SvmArgs {
    /// The price of a training error; lower it for a simpler model
    #[arg(
        short = 'c',
        long,
        value_name = "C",
        default_value_t = 1.0,
        allow_negative_numbers = true
    )]
    cost: f64,
    #[command(flatten)]
    args: Args,
}

#[derive(clap::Args)]
#[command(mut_arg("min_df", |arg| arg.help(super::train_tfidf::MIN_DF_HELP)))]
#[command(mut_arg("max_df", |arg| arg.help(super::train_tfidf::MAX_DF_HELP)))]
#[command(mut_arg("stop_words", |arg| arg.help("A file of words to leave out [default: none]")))]
#[command(mut_arg("min_length", |arg| arg.help("Drop words of fewer characters, except in Chinese and Korean script")))]
#[command(mut_arg("max_words", |arg| arg.help(super::train_tfidf::MAX_WORDS_HELP)))]
struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// How terms are weighted [default: count for nb; for svm, TF-IDF of 1 + ln(count)]
    #[arg(long)]
    weighting: Option<TermWeighting>,
    /// Also take runs of up to this many words as terms [default: 1, or 2 for an svm on short texts]
    #[arg(long, value_name = "N")]
    ngrams: Option<usize>,
    /// Learn from this model's vectors instead of from terms; the classifier's file will contain it
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["weighting", "ngrams", "Filtering"])]
    features: Option<PathBuf>,
    #[command(flatten)]
    holdout: Holdout,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

impl Args {
    /// `defaults`, with the options that were given in their place.
    fn terms(&self, defaults: TfIdfParams) -> TfIdfParams {
        let terms = self
            .weighting
            .map_or(defaults, |weighting| weighting.params(1));
        TfIdfParams {
            ngrams: self.ngrams.unwrap_or(terms.ngrams),
            ..terms
        }
    }
}

pub fn bayes(
    BayesArgs {
        method,
        smoothing,
        args,
    }: &BayesArgs,
    global: &Global,
) -> Result<()> {
    let learner = |features: Option<&Model>| {
        let is_unit = match features {
            Some(Model::TfIdf(given)) => given.params().unit_length,
            _ => args
                .weighting
                .is_some_and(|weighting| weighting != TermWeighting::Count),
        };
        Learner::Bayes {
            method: *method,
            smoothing: smoothing.unwrap_or(if is_unit { 0.01 } else { 0.1 }),
        }
    };
    run(args, learner, global)
}

pub fn svm(SvmArgs { cost, args }: &SvmArgs, global: &Global) -> Result<()> {
    run(
        args,
        |_| Learner::Svm {
            cost: *cost,
            seed: global.seed,
        },
        global,
    )
}

fn run(args: &Args, learner: impl Fn(Option<&Model>) -> Learner, global: &Global) -> Result<()> {
    args.terms(TfIdfParams::default()).check()?;
    args.holdout.check()?;
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.filtering.files().chain(args.features.as_deref()));
    let path = output::required_path(global, "slm", &inputs)?;
    let given = args.features.as_deref().map(Model::open).transpose()?;
    let learner = learner(given.as_ref());
    let limits = args
        .filtering
        .options(&args.reading, &Reporter::new(global))?;
    learner.check()?;
    given
        .iter()
        .try_for_each(|model| learner.check_features(model))?;
    let (reporter, engine) =
        Reporter::with_engine_if(given.as_ref().is_some_and(Model::has_kernel), global)?;

    let of_features = given.as_ref().map(Model::vocabulary);
    let corpus = args
        .reading
        .load_for(of_features, &args.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    check_labels(&corpus, &reporter)?;
    let split = args
        .holdout
        .is_given()
        .then(|| {
            args.holdout
                .split(&corpus, 0.1, &args.reading, global, &reporter)
        })
        .transpose()?;
    split.iter().try_for_each(Split::check_labels)?;
    let side = split.as_ref().map_or(&corpus, |split| &split.train);
    // Unlabelled documents go only now, so that the split is the one that `split` makes.
    let labelled = Labels::of(side)?.labelled_subset(side)?;
    let train = labelled.as_ref().unwrap_or(side);
    let features = match given {
        Some(model) => model,
        None => {
            let vocabulary = build_vocabulary(train, &Learner::filters(&limits), &reporter)?;
            let terms = args.terms(learner.default_terms(train));
            if terms.ngrams > 1 && args.ngrams.is_none() {
                let choice =
                    "words and pairs of words, since the texts are short (--ngrams overrides it)";
                reporter.say("terms", choice);
            }
            Model::TfIdf(terms.fit(train, vocabulary, &limits)?.into())
        }
    };
    let mut model = learner.fit(features, train, &engine, &reporter)?;
    model.label_column = args.reading.label_column().map(str::to_owned);
    let classes = model.classes().len();
    let width = counted(model.features().width(), "feature");
    reporter.say(
        "trained",
        format!(
            "{classes} classes on {}, with {width}",
            counted(train.document_count(), "document")
        ),
    );
    let scores = split
        .as_ref()
        .map(|split| Classification::of_holdout(&model, split, &engine, &reporter))
        .transpose()?;
    model.save(path)?;
    reporter.end_progress();
    reporter.say("wrote", path.display().to_string());
    match scores {
        Some(scores) => {
            super::evaluate_classifier::write(&scores, &Output::standard(global), &reporter)
        }
        None => super::topics::write_classes(
            &model,
            &Vec::from_iter(0..model.classes().len()),
            super::topics::DEFAULT_TOP,
            &Output::standard(global),
        ),
    }
}

fn check_labels(corpus: &Corpus, reporter: &Reporter) -> Result<()> {
    let labels = Labels::of(corpus)?;
    Learner::check_labels(&labels, corpus)?;
    if let Some((a, b)) = labels.near_twins() {
        reporter.warn(&format!(
            "the labels `{a:.60}` and `{b:.60}` are nearly the same, and are taken as two classes"
        ));
    }
    if let Some(name) = labels.joined_name() {
        reporter.warn(&format!(
            "`{name:.60}` looks like several labels, and is taken as a class of its own"
        ));
    }
    let unlabelled = corpus.document_count() - labels.labelled().len();
    if unlabelled > 0 {
        reporter.say(
            "left out",
            format!("{} with no label", counted(unlabelled, "document")),
        );
    }
    Ok(())
}
