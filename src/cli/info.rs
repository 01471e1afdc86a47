use std::path::PathBuf;

use semlat::formats::{Cell, RowFormat};
use semlat::models::Model;
use semlat::models::classifier::{BayesMethod, Classifier, Learner};
use semlat::models::lsa::Lsa;
use semlat::models::tfidf::TfIdf;
use semlat::models::topic::{Family, TopicModel};
use semlat::models::vectors::{Precision, WordVectors};
use semlat::plot::Figure;
use semlat::store::{FileKind, file_kind};
use semlat::{Corpus, Result, Tokenizer, Vocabulary};

use super::options::Global;
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::Reporter;

/// Describe a model, a prepared corpus or raw documents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat info posts.slm --json")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("lengths, labels and word frequencies, or how training went"))))]
pub struct Args {
    /// A model, or documents
    file: PathBuf,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &args.reading.files(&args.file))?;
    args.plot.check(&args.reading.files(&args.file), None)?;
    let reporter = Reporter::without_engine(global);
    if file_kind(&args.file)? == FileKind::Model {
        if args.reading.shifted().is_some() {
            return Err(semlat::Error::Setting(
                "`info` describes one model at a time".to_owned(),
            ));
        }
        let model = Model::open(&args.file)?;
        let drawn = args.plot.draw(&reporter, || {
            Figure::of_model(&model).ok_or_else(|| {
                semlat::Error::input(
                    args.file.display(),
                    "it has no word counts and no record of training, so there is nothing to plot",
                )
            })
        });
        return match model {
            Model::Topics(model) => describe_topics(&model, &output),
            Model::Vectors(model) => describe_vectors(&model, &output),
            Model::TfIdf(model) => describe_terms(
                &model,
                vec![("kind", Cell::Text(TfIdf::KIND))],
                &[],
                &output,
            ),
            Model::Lsa(model) => describe_lsa(&model, &output),
            Model::Classifier(model) => describe_classifier(&model, &output),
        }
        .and(drawn);
    }
    let corpus = args.reading.load(&args.file, &reporter)?;
    reporter.end_progress();
    let drawn = args.plot.draw(&reporter, || Figure::of_corpus(&corpus));
    describe_corpus(&corpus, &output).and(drawn)
}

fn describe_corpus(corpus: &Corpus, output: &Output) -> Result<()> {
    // Reading the tokens checks them, so that `info` never vouches for a damaged file.
    let tokens = corpus.tokens()?.len();
    let mut lengths: Vec<usize> = corpus.spans().map(|span| span.len()).collect();
    lengths.sort_unstable();
    let length_at = |rank: usize| count(lengths.get(rank).copied().unwrap_or(0));
    let columns: Vec<&str> = corpus.columns().iter().map(|c| c.name.as_str()).collect();
    output.write_record(&[
        ("kind", Cell::Text("corpus")),
        ("documents", count(corpus.document_count())),
        (
            "empty_documents",
            count(lengths.partition_point(|&len| len == 0)),
        ),
        ("tokens", count(tokens)),
        ("words", count(corpus.words().len())),
        ("median_tokens", length_at(lengths.len() / 2)),
        ("most_tokens", length_at(lengths.len().saturating_sub(1))),
        ("tokenizer", tokenizer(corpus.tokenizer())),
        ("word_order", Cell::Flag(corpus.has_word_order())),
        ("columns", Cell::Words(&columns)),
    ])
}

fn describe_topics(model: &TopicModel, output: &Output) -> Result<()> {
    let (training, vocabulary) = (model.training(), model.vocabulary());
    let [language, filters] = describe_filters(vocabulary);
    let method = training
        .method
        .map(|method| format!("{method:?}").to_lowercase());
    let method = method.unwrap_or_else(|| "em".to_owned());
    let mut fields = vec![
        ("kind", Cell::Text(model.kind())),
        ("method", Cell::Text(&method)),
        ("topics", count(model.topic_count())),
        ("documents", Cell::Count(training.documents)),
        ("empty_documents", Cell::Count(training.empty_documents)),
        ("tokens", Cell::Count(training.tokens)),
        ("words", count(vocabulary.len())),
        ("tokenizer", tokenizer(vocabulary.tokenizer())),
        ("language", Cell::Text(&language)),
        ("filters", Cell::Text(&filters)),
        ("iterations", Cell::Count(training.iterations.into())),
        ("seed", Cell::Count(training.seed)),
        (
            training.objective(),
            training.curve.last().map(|point| point.1).into(),
        ),
    ];
    match model.family() {
        Family::Lda(priors) => fields.extend([
            ("learned_priors", Cell::Flag(training.learned_priors)),
            ("beta", Cell::Number(priors.beta)),
            ("alpha_sum", Cell::Number(priors.alpha_sum())),
            ("alpha", Cell::Numbers(&priors.alpha)),
        ]),
        &Family::Plsi { tempering } => fields.push(("tempering", Cell::Number(tempering))),
    }
    fields.extend(reductions(vocabulary));
    let is_table = output.format()? == RowFormat::Table;
    let names = (0..model.topic_count()).map(|topic| model.topic_name(topic).unwrap_or_default());
    let names = Vec::from_iter(names.filter(|name| !(is_table && name.is_empty())));
    fields.extend(model.has_names().then_some(("names", Cell::Words(&names))));
    let seeded = training.pins.topic_count();
    fields.extend((seeded > 0).then_some(("seeded_topics", count(seeded))));
    let curve: Vec<f64> = training.curve.iter().map(|point| point.1).collect();
    if !is_table {
        fields.push(("curve", Cell::Numbers(&curve)));
    }
    output.write_record(&fields)
}

fn describe_vectors(model: &WordVectors, output: &Output) -> Result<()> {
    model.verify()?;
    let vocabulary = model.vocabulary();
    let mut fields = vec![
        ("kind", Cell::Text(model.kind())),
        ("words", count(vocabulary.len())),
        ("dimensions", count(model.dimensions())),
        ("half", Cell::Flag(model.precision() == Precision::Half)),
        ("tokenizer", tokenizer(vocabulary.tokenizer())),
    ];
    fields.extend(reductions(vocabulary));
    if let Some(ngrams) = model.ngrams() {
        let sizes = [
            ("min_n", ngrams.shortest),
            ("max_n", ngrams.longest),
            ("buckets", ngrams.buckets),
        ];
        fields.extend(sizes.map(|(name, size)| (name, Cell::Count(size.into()))));
    }
    let Some(training) = model.training() else {
        return output.write_record(&fields);
    };
    let settings = &training.settings;
    let method = format!("{:?}", settings.method).to_lowercase();
    // A table would round the usual values to 0.
    let (is_table, sample) = (
        output.format()? == RowFormat::Table,
        settings.sample.to_string(),
    );
    let losses: Vec<f64> = training.epochs.iter().map(|epoch| epoch.loss).collect();
    fields.extend([
        ("method", Cell::Text(&method)),
        (
            "tokens",
            Cell::Count(
                vocabulary
                    .counts()
                    .iter()
                    .fold(0, |a, &b| b.saturating_add(a)),
            ),
        ),
        ("epochs", Cell::Count(settings.epochs.into())),
        ("window", count(settings.window)),
        ("negatives", count(settings.negatives)),
        (
            "sample",
            if is_table {
                Cell::Text(&sample)
            } else {
                Cell::Number(settings.sample)
            },
        ),
    ]);
    // An imported file does not record the rest.
    if let Some(last) = training.epochs.last() {
        fields.extend([
            ("learning_rate", Cell::Number(settings.learning_rate)),
            ("batch_size", count(training.batch_size)),
            ("seed", Cell::Count(training.seed)),
            ("documents", Cell::Count(training.documents)),
            ("trained_tokens", Cell::Count(last.tokens)),
            ("loss", Cell::Number(last.loss)),
        ]);
        fields.extend((!is_table).then_some(("curve", Cell::Numbers(&losses))));
    }
    output.write_record(&fields)
}

fn describe_lsa(model: &Lsa, output: &Output) -> Result<()> {
    let first = vec![
        ("kind", Cell::Text(model.kind())),
        ("dimensions", count(model.dimensions())),
        (
            "explained_variance",
            Cell::Number(model.variance_shares().iter().sum()),
        ),
    ];
    let last = [
        (
            "iterations",
            Cell::Count(model.training().iterations.into()),
        ),
        ("seed", Cell::Count(model.training().seed)),
        ("singular_values", Cell::Numbers(model.singular_values())),
        (
            "explained_variance_ratio",
            Cell::Numbers(model.variance_shares()),
        ),
    ];
    describe_terms(model.terms(), first, &last, output)
}

fn describe_classifier(model: &Classifier, output: &Output) -> Result<()> {
    let (features, labels) = (
        model.features(),
        Vec::from_iter(model.classes().iter().map(|class| class.label.as_str())),
    );
    let mut fields = vec![
        ("kind", Cell::Text(model.kind())),
        ("classes", count(labels.len())),
        ("labels", Cell::Words(&labels)),
        ("features", Cell::Text(features.kind())),
    ];
    fields.extend(match model.learner() {
        Learner::Bayes {
            method: BayesMethod::Multinomial,
            smoothing,
        } => [
            ("method", Cell::Text("multinomial")),
            ("smoothing", Cell::Number(smoothing)),
        ],
        Learner::Bayes { smoothing, .. } => [
            ("method", Cell::Text("bayesian")),
            ("smoothing", Cell::Number(smoothing)),
        ],
        Learner::Svm { cost, seed } => [("cost", Cell::Number(cost)), ("seed", Cell::Count(seed))],
    });
    let documents = model
        .classes()
        .iter()
        .fold(0, |sum, class| class.documents.saturating_add(sum));
    fields.extend([
        ("documents", Cell::Count(documents)),
        ("words", count(features.vocabulary().len())),
        ("dimensions", count(features.width())),
        ("tokenizer", tokenizer(features.vocabulary().tokenizer())),
    ]);
    fields.extend(reductions(features.vocabulary()));
    output.write_record(&fields)
}

/// Weighted terms, between the fields of the model that has them.
fn describe_terms(
    model: &TfIdf,
    first: Vec<(&str, Cell)>,
    last: &[(&str, Cell)],
    output: &Output,
) -> Result<()> {
    let (params, vocabulary) = (model.params(), model.vocabulary());
    let idf = format!("{:?}", params.idf).to_lowercase();
    let [language, filters] = describe_filters(vocabulary);
    let mut fields = vec![
        ("documents", Cell::Count(model.documents())),
        (
            "tokens",
            Cell::Count(
                vocabulary
                    .counts()
                    .iter()
                    .fold(0, |a, &b| b.saturating_add(a)),
            ),
        ),
        ("words", count(vocabulary.len())),
        ("terms", count(model.term_count())),
        ("ngrams", count(params.ngrams)),
        ("idf", Cell::Text(&idf)),
        ("sublinear", Cell::Flag(params.sublinear)),
        ("normalize", Cell::Flag(params.unit_length)),
        ("tokenizer", tokenizer(vocabulary.tokenizer())),
        ("language", Cell::Text(&language)),
        ("filters", Cell::Text(&filters)),
    ];
    fields.extend(reductions(vocabulary));
    output.write_record(&[&first, &fields, last].concat())
}

/// The language, and the filters that removed anything.
fn describe_filters(vocabulary: &Vocabulary) -> [String; 2] {
    let report = vocabulary.report();
    let language = report
        .language
        .map_or_else(|| "none".to_owned(), |(language, _)| language.to_string());
    [
        language,
        Vec::from_iter(report.removed.iter().map(|r| r.filter.as_str())).join(", "),
    ]
}

/// Only those that the model has.
fn reductions(vocabulary: &Vocabulary) -> impl Iterator<Item = (&str, Cell<'_>)> {
    let reduction = vocabulary.reduction();
    let all = [
        ("stem", reduction.stem.is_some()),
        ("lemmatize", reduction.lemmatize),
        ("strip_accents", reduction.strip_accents),
    ];
    all.into_iter()
        .filter(|&(_, is_used)| is_used)
        .map(|(name, _)| (name, Cell::Flag(true)))
        .chain(
            Some(vocabulary.phrases().len())
                .filter(|&len| len > 0)
                .map(|len| ("phrases", count(len))),
        )
}

fn count(value: usize) -> Cell<'static> {
    Cell::Count(value as u64)
}

fn tokenizer(tokenizer: Tokenizer) -> Cell<'static> {
    Cell::Text(match tokenizer {
        Tokenizer::Unicode => "unicode",
        Tokenizer::Pretokenized => "pretokenized",
    })
}
