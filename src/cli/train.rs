use std::path::{Path, PathBuf};

use crate::models::lda::{LdaParams, Method};
use crate::models::topic::{Ranking, TopicModel};
use crate::{Error, Result};

use super::long_run::{LongRun, LongRunOptions};
use super::options::{DOCUMENTS_HELP, Filtering, Global};
use super::output::Output;
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::summary::{build_vocabulary, describe_training};
use super::train_vectors::{self, NgramOptions};
use super::trainer::{LdaOptions, PlsiOptions, Trainer};
use super::{train_classifier, train_lsa, train_tfidf};

#[derive(clap::Subcommand)]
pub enum Kind {
    /// Find topics by latent Dirichlet allocation
    #[command(
        after_help = "Examples:\n  semlat train lda posts.csv --topics 20 -o posts.slm\n  \
        semlat train lda posts.csv --seed-words themes.txt -o posts.slm\n  \
        semlat train lda posts.slc --method online -o posts.slm\n  \
        semlat train lda more.csv --update posts.slm -o newer.slm"
    )]
    Lda {
        #[command(flatten)]
        options: LdaOptions,
        /// Continue this online model on the documents, with its own words, priors, batches and topic numbers
        #[arg(long, value_name = "MODEL")]
        #[arg(conflicts_with_all = ["topics", "alpha", "alpha_sum", "beta", "seed_words", "Filtering", "dry_run"])]
        update: Option<PathBuf>,
        #[command(flatten)]
        args: Args,
    },
    /// Find topics by probabilistic latent semantic indexing
    #[command(
        after_help = "Example:\n  semlat train plsi posts.csv --topics 20 --tempering 0.85 -o posts.slm"
    )]
    Plsi {
        #[command(flatten)]
        options: PlsiOptions,
        #[command(flatten)]
        args: Args,
    },
    /// Weigh words and n-grams by how few documents have them, for search
    #[command(
        after_help = "Example:\n  semlat train tfidf posts.csv --stem --ngrams 2 -o terms.slm"
    )]
    Tfidf(train_tfidf::Args),
    /// Find the main directions among the documents' terms, by latent semantic analysis
    #[command(after_help = "Example:\n  semlat train lsa posts.csv --dimensions 200 -o lsa.slm")]
    Lsa(train_lsa::Args),
    /// The same about the mean document: principal components
    #[command(
        after_help = "Example:\n  semlat train pca novels.jsonl --pieces 100 --dimensions 50 -o pca.slm"
    )]
    Pca(train_lsa::Args),
    /// Learn the documents' labels by naive Bayes
    #[command(after_help = "Example:\n  semlat train nb mail.csv --holdout 0.1 -o spam.slm")]
    Nb(train_classifier::BayesArgs),
    /// Learn the documents' labels with a linear support vector machine
    #[command(
        after_help = "Examples:\n  semlat train svm posts.csv --ngrams 2 --holdout 0.1 -o groups.slm\n  \
        semlat train svm posts.csv --features lsa.slm -o groups.slm"
    )]
    Svm(train_classifier::SvmArgs),
    /// Learn a vector for each word
    #[command(after_help = "Example:\n  semlat train word2vec articles.jsonl -o words.slm")]
    Word2vec(train_vectors::Args),
    /// Learn word vectors from character n-grams too, so that unseen words get vectors
    #[command(after_help = "Example:\n  semlat train fasttext articles.jsonl -o words.slm")]
    Fasttext {
        #[command(flatten)]
        ngrams: NgramOptions,
        #[command(flatten)]
        args: train_vectors::Args,
    },
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// How many topics to find [default: 5 to 100, by the number of documents]
    #[arg(short = 'k', long, value_name = "K", display_order = 0)]
    topics: Option<usize>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    long_run: LongRunOptions,
}

impl Kind {
    pub fn can_be_shared(&self) -> bool {
        match self {
            Self::Lda { args, .. } | Self::Plsi { args, .. } => !args.long_run.dry_run,
            Self::Word2vec(args) | Self::Fasttext { args, .. } => !args.long_run.dry_run,
            _ => false,
        }
    }
}

pub fn run(kind: Kind, global: &Global) -> Result<()> {
    match kind {
        Kind::Lda {
            options,
            update: Some(model),
            args,
        } => update(&model, options, &args, global),
        Kind::Lda { options, args, .. } => train(Trainer::Lda(&options), &args, global),
        Kind::Plsi { options, args } => train(Trainer::Plsi(&options), &args, global),
        Kind::Tfidf(args) => train_tfidf::run(&args, global),
        Kind::Lsa(args) => train_lsa::run(&args, false, global),
        Kind::Pca(args) => train_lsa::run(&args, true, global),
        Kind::Nb(args) => train_classifier::bayes(&args, global),
        Kind::Svm(args) => train_classifier::svm(&args, global),
        Kind::Word2vec(args) => train_vectors::run(&args, None, global),
        Kind::Fasttext { ngrams, args } => train_vectors::run(&args, Some(ngrams.ngrams()), global),
    }
}

fn train(trainer: Trainer, args: &Args, global: &Global) -> Result<()> {
    trainer.check(args.topics, &args.reading)?;
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.filtering.files().chain(trainer.files()));
    let read = |reporter: &Reporter| {
        let filters = args.filtering.options(&args.reading, reporter)?;
        trainer.describe_seeds(reporter)?;
        let corpus = args.reading.load(&args.documents, reporter)?;
        reporter.say("read", corpus_size(&corpus));
        build_vocabulary(&corpus, &filters, reporter).map(|vocabulary| (corpus, vocabulary))
    };
    if args.long_run.dry_run {
        let reporter = Reporter::new(global);
        let (corpus, vocabulary) = read(&reporter)?;
        let (topics, needs) = trainer.plan(args.topics, &corpus, &vocabulary)?;
        return super::dry_run::run(&corpus, &needs, global, &reporter, |sample, run| {
            trainer
                .fit((topics, global.seed), sample, &vocabulary, run)
                .map(drop)
        });
    }
    let long_run = args.long_run.begin(global, &inputs)?;
    let (corpus, vocabulary) = read(&long_run.reporter)?;
    let model =
        long_run.train(|run| trainer.fit((args.topics, global.seed), &corpus, &vocabulary, run))?;
    let min_tokens = trainer.min_tokens();
    let is_default = args.topics.is_none();
    describe_training(
        &model,
        model.training(),
        min_tokens,
        is_default,
        &long_run.reporter,
    );
    save_and_show(&model, long_run, global)
}

fn update(model: &Path, mut options: LdaOptions, args: &Args, global: &Global) -> Result<()> {
    if *options.method.get_or_insert(Method::Online) != Method::Online {
        return Err(Error::setting("--update goes with --method online"));
    }
    super::output::add_inputs(&[model]);
    // The old model may be replaced, since the new one holds all of its counts.
    let long_run = args
        .long_run
        .begin(global, &args.reading.files(&args.documents))?;
    let old = TopicModel::open(model)?;
    options.read_seeds(&args.reading)?;
    let params = options.params_over(LdaParams {
        seed: global.seed,
        ..LdaParams::for_update(&old)?
    })?;

    let reporter = &long_run.reporter;
    let corpus = args
        .reading
        .load_for(old.vocabulary(), &args.documents, reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let model = long_run.train(|run| params.update_in(&old, &corpus, run))?;
    let before = old.training();
    let after = model.training();
    let mut run = after.clone();
    run.iterations -= before.iterations;
    run.empty_documents -= before.empty_documents;
    run.tokens -= before.tokens;
    run.learned_priors = false;
    let added = counted(run.tokens, "token");
    let earlier = counted(before.tokens, "token");
    reporter.say(
        "added",
        format!("{added} in the model's vocabulary, to its {earlier}"),
    );
    describe_training(&model, &run, params.min_tokens, false, reporter);
    save_and_show(&model, long_run, global)
}

fn save_and_show(model: &TopicModel, long_run: LongRun, global: &Global) -> Result<()> {
    long_run.finish(
        |path| model.save(path),
        |reporter| show(model, global, reporter),
    )
}

fn show(model: &TopicModel, global: &Global, reporter: &Reporter) -> Result<()> {
    const MAX_SHOWN: usize = 100;
    let mut topics = model.topics(Ranking::Probability, super::topics::DEFAULT_TOP);
    if !global.json && topics.len() > MAX_SHOWN {
        topics.sort_by(|a, b| b.share.total_cmp(&a.share));
        topics.truncate(MAX_SHOWN);
        topics.sort_by_key(|topic| topic.number);
        reporter.say(
            "showing",
            format!("the {MAX_SHOWN} largest topics; `semlat topics` lists all"),
        );
    }
    super::topics::write(model, &topics, &Output::standard(global))
}
