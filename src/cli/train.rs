use std::path::{Path, PathBuf};

use semlat::corpus::LanguageChoice;
use semlat::models::lda::{Alpha, LdaModel, LdaParams, Method, Ranking};
use semlat::{Result, Vocabulary};

use super::options::{Filtering, Global, Reading};
use super::output::{self, Output};
use super::report::{Reporter, corpus_size, counted, rate};

#[derive(clap::Subcommand)]
pub enum Kind {
    Lda(LdaArgs),
}

/// Find topics by latent Dirichlet allocation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat train lda posts.csv --topics 20 -o posts.slm")]
pub struct LdaArgs {
    /// A prepared corpus, a text file with a document a line, a folder, a CSV, TSV or JSON Lines file, or -
    #[arg(value_name = "DOCS")]
    documents: PathBuf,
    /// How many topics to find [default: 5 to 100, by the number of documents]
    #[arg(short = 'k', long, value_name = "K")]
    topics: Option<usize>,
    /// How to train
    #[arg(long, default_value = "gibbs")]
    method: Method,
    /// Run exactly this many sweeps [default: until the likelihood levels off, at most 1000]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// The document prior for EACH topic, as in gensim
    #[arg(
        long,
        value_name = "X",
        conflicts_with = "alpha_sum",
        allow_negative_numbers = true
    )]
    alpha: Option<f64>,
    /// The document prior SUMMED over topics, as in MALLET [default: 5]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha_sum: Option<f64>,
    /// The topic prior for each word [default: 0.01]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Keep alpha and beta as given, instead of learning them from there
    #[arg(long)]
    fixed_priors: bool,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_tokens: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

pub fn run(Kind::Lda(args): Kind, global: &Global) -> Result<()> {
    let defaults = LdaParams::default();
    let alpha = args
        .alpha
        .map(Alpha::EachTopic)
        .or(args.alpha_sum.map(Alpha::Sum));
    let params = LdaParams {
        topics: args.topics,
        iterations: args.iterations,
        alpha: alpha.unwrap_or(defaults.alpha),
        beta: args.beta.unwrap_or(defaults.beta),
        learn_priors: !args.fixed_priors,
        min_tokens: args.min_tokens,
        seed: global.seed,
    };
    params.check()?;
    let inputs: Vec<&Path> = args.filtering.files().chain([&*args.documents]).collect();
    let path = output::required_path(global, "slm", &inputs)?;
    let filters = args.filtering.options()?;
    let engine = global.engine()?;

    let reporter = Reporter::new(global);
    let corpus = args.reading.load(&args.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let vocabulary = Vocabulary::build(&corpus, &filters)?;
    if filters.given_stop_words().next().is_some() && !vocabulary.report().used_given_stop_words() {
        reporter.warn(
            "the stop words that you gave removed nothing; check the file's name and its words",
        );
    }
    summarize_vocabulary(&vocabulary, &reporter);
    let model = params.fit(&corpus, &vocabulary, &engine, &reporter)?;
    reporter.end_progress();
    summarize_training(&model, &params, &reporter);
    model.save(path)?;
    reporter.say("wrote", path.display().to_string());
    show_topics(&model, global, &reporter)
}

fn summarize_vocabulary(vocabulary: &Vocabulary, reporter: &Reporter) {
    let report = vocabulary.report();
    if let Some((language, choice)) = report.language {
        let how = match choice {
            LanguageChoice::Given => "as given",
            LanguageChoice::Detected => "detected (--language overrides it)",
            LanguageChoice::Assumed => "assumed, since none was clear (--language overrides it)",
        };
        reporter.say("language", format!("{language}, {how}"));
    }
    let size = |words: u64, tokens: u64| {
        format!("{}, {}", counted(words, "word"), counted(tokens, "token"))
    };
    for removed in &report.removed {
        reporter.say(
            "filtered",
            format!(
                "{}: {}",
                removed.filter,
                size(removed.words, removed.tokens)
            ),
        );
    }
    reporter.say(
        "kept",
        size(vocabulary.len() as u64, vocabulary.counts().iter().sum()),
    );
}

fn summarize_training(model: &LdaModel, params: &LdaParams, reporter: &Reporter) {
    let (training, priors, seconds) = (model.training(), model.priors(), reporter.seconds());
    if training.empty_documents > 0 {
        let why = match params.min_tokens {
            ..=1 => "no words left".to_owned(),
            least => format!("under {least} words left"),
        };
        reporter.say(
            "left out",
            format!(
                "{} with {why}",
                counted(training.empty_documents, "document")
            ),
        );
    }
    let chosen = if params.topics.is_none() {
        " (set it with --topics)"
    } else {
        ""
    };
    let (topics, sweeps) = (
        counted(model.topic_count(), "topic"),
        counted(training.iterations, "sweep"),
    );
    let speed = rate(training.tokens as f64 * f64::from(training.iterations) / seconds);
    reporter.say(
        "trained",
        format!("{topics}{chosen}, {sweeps} in {seconds:.2} s, {speed}"),
    );
    reporter.say("device", reporter.engine());
    let (sum, beta) = (priors.alpha_sum(), priors.beta);
    let each = sum / model.topic_count() as f64;
    reporter.say(
        "priors",
        match training.learned_priors {
            true => format!(
                "learned: alpha {each:.4} for each topic on average, sum {sum:.3}; beta {beta:.4}"
            ),
            false => format!("fixed: alpha {each:.4} for each topic, sum {sum:.3}; beta {beta}"),
        },
    );
    if let Some((_, likelihood)) = training.log_likelihood.last() {
        reporter.say(
            "fit",
            format!("log-likelihood {likelihood:.4} for each token"),
        );
    }
}

fn show_topics(model: &LdaModel, global: &Global, reporter: &Reporter) -> Result<()> {
    const MOST_SHOWN: usize = 100;
    let mut topics = model.topics(Ranking::Probability, super::topics::DEFAULT_TOP);
    if !global.json && topics.len() > MOST_SHOWN {
        topics.sort_by(|a, b| b.share.total_cmp(&a.share));
        topics.truncate(MOST_SHOWN);
        topics.sort_by_key(|topic| topic.number);
        reporter.say(
            "showing",
            format!("the {MOST_SHOWN} largest topics; `semlat topics` lists all"),
        );
    }
    super::topics::write(&topics, &Output::standard(global))
}
