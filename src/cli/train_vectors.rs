//! `train word2vec` and `train fasttext`.

use std::path::PathBuf;

use crate::models::vectors::{Method, Ngrams, Precision, Weighting, WordVectors};
use crate::models::word2vec::Word2VecParams;
use crate::{Error, Result};

use super::long_run::LongRunOptions;
use super::options::{Filtering, Global, Storage};

use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::summary::{build_vocabulary, note_folding};

#[derive(clap::Args)]
#[command(mut_arg("language", |arg| arg.help("Drop this language's stop words [default: keep them]")))]
#[command(mut_arg("stop_words", |arg| arg.help("A file of words to drop")))]
#[command(mut_arg("min_length", |arg| arg.help("Drop words of fewer characters")))]
#[command(mut_arg("min_count", |arg| arg.help("Drop words that occur fewer times [default: 1 to 5, by size]")))]
#[command(mut_arg("min_df", |arg| arg.help("Drop words in fewer documents: a number, or a share")))]
#[command(mut_arg("max_df", |arg| arg.help("Drop words in more documents: a number, or a share")))]
#[command(mut_arg("max_words", |arg| arg.help("Keep only this many of the most frequent words")))]
#[command(mut_arg("stem", |arg| arg.conflicts_with("update")))]
#[command(mut_arg("lemmatize", |arg| arg.conflicts_with("update")))]
#[command(mut_arg("strip_accents", |arg| arg.conflicts_with("update")))]
#[command(mut_arg("vocabulary", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(value_name = "DOCS", help = super::options::DOCUMENTS_HELP.replace(" a count file,", ""))]
    documents: PathBuf,
    /// How to train [default: skipgram]
    #[arg(long)]
    method: Option<Method>,
    /// The length of a vector [default: 100]
    #[arg(long, value_name = "N", conflicts_with = "update")]
    dimensions: Option<usize>,
    /// Passes over the documents [default: 5, and up to 100 for a small corpus]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// The most tokens on each side of a word that count as its context [default: 5]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Random words that each true one is set against [default: 5]
    #[arg(long, value_name = "N")]
    negatives: Option<usize>,
    /// Thin out words with more than this share of the tokens; 0 keeps all [default: 1e-4, 1e-3 or 0, by size]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    sample: Option<f64>,
    /// At the start; it falls to nearly 0 [default: 0.05, or 0.025 for word2vec's skipgram]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    learning_rate: Option<f64>,
    /// Windows in a step; fix it to compare devices [default: by the device and the corpus]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// How `transform` will weigh a document's words [default: count]
    #[arg(long)]
    weighting: Option<Weighting>,
    /// Train this model further, with its own method, window and negatives, adding new words
    #[arg(long, value_name = "MODEL", conflicts_with = "dry_run")]
    update: Option<PathBuf>,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    pub long_run: LongRunOptions,
}

#[derive(clap::Args)]
#[group(conflicts_with = "update", multiple = true)]
pub struct NgramOptions {
    /// Characters in the shortest n-gram [default: 3]
    #[arg(long, value_name = "N", alias = "minn")]
    min_n: Option<u32>,
    /// Characters in the longest n-gram [default: 6]
    #[arg(long, value_name = "N", alias = "maxn")]
    max_n: Option<u32>,
    /// N-grams are hashed into this many vectors [default: 2000000]
    #[arg(long, value_name = "N", alias = "bucket")]
    buckets: Option<u32>,
}

impl NgramOptions {
    pub fn ngrams(&self) -> Ngrams {
        let usual = Ngrams::default();
        Ngrams {
            shortest: self.min_n.unwrap_or(usual.shortest),
            longest: self.max_n.unwrap_or(usual.longest),
            buckets: self.buckets.unwrap_or(usual.buckets),
        }
    }
}

pub fn run(args: &Args, ngrams: Option<Ngrams>, global: &Global) -> Result<()> {
    let mut params = Word2VecParams {
        method: args.method,
        dimensions: args
            .dimensions
            .unwrap_or(Word2VecParams::default().dimensions),
        ngrams,
        epochs: args.epochs,
        window: args.window,
        negatives: args.negatives,
        sample: args.sample,
        learning_rate: args.learning_rate,
        batch_size: args.batch_size,
        precision: args.storage.precision(),
        weighting: args.weighting,
        seed: global.seed,
    };
    params.check()?;
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.filtering.files());
    if args.long_run.dry_run {
        return dry_run(args, &params, global);
    }
    super::output::add_inputs(args.update.as_deref().as_slice());
    let long_run = args.long_run.begin(global, &inputs)?;
    let old = args.update.as_deref().map(WordVectors::open).transpose()?;
    if let Some(old) = &old {
        old.check_updatable()?;
        if old.ngrams().is_some() != ngrams.is_some() {
            return Err(Error::setting(format!(
                "continue this model with `semlat train {}`",
                old.kind()
            )));
        }
        if old.precision() == Precision::Half {
            params.precision = Precision::Half;
        }
    }
    let filters = args.filtering.options(&args.reading, &long_run.reporter)?;

    let reporter = &long_run.reporter;
    let earlier = old.as_ref().map(WordVectors::vocabulary);
    let corpus = args.reading.load_for(earlier, &args.documents, reporter)?;
    reporter.say("read", corpus_size(&corpus));
    corpus.require_word_order("word vectors")?;
    old.iter()
        .for_each(|old| note_folding(old, &corpus, reporter));
    let filters = Word2VecParams::filters(&filters, &corpus);
    let model = match &old {
        Some(old) => long_run.train(|run| params.update_in(old, &corpus, &filters, run))?,
        None => {
            let vocabulary = build_vocabulary(&corpus, &filters, reporter)?;
            long_run.train(|run| params.fit_in(&corpus, &vocabulary, run))?
        }
    };
    describe(&model, old.as_ref(), reporter);
    // Some systems cannot replace a file that is still open.
    drop(old);
    long_run.finish(|path| model.save(path), |_| Ok(()))
}

fn dry_run(args: &Args, params: &Word2VecParams, global: &Global) -> Result<()> {
    let reporter = Reporter::new(global);
    let filters = args.filtering.options(&args.reading, &reporter)?;
    let corpus = args.reading.load(&args.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let vocabulary = build_vocabulary(
        &corpus,
        &Word2VecParams::filters(&filters, &corpus),
        &reporter,
    )?;
    let (params, needs) = params.plan(&corpus, &vocabulary)?;
    super::dry_run::run(&corpus, &needs, global, &reporter, |sample, run| {
        params.fit_in(sample, &vocabulary, run).map(drop)
    })
}

fn describe(model: &WordVectors, old: Option<&WordVectors>, reporter: &Reporter) {
    reporter.end_progress();
    let tokens = |model: &WordVectors| model.vocabulary().counts().iter().sum::<u64>();
    if let Some(old) = old {
        let before = old.vocabulary().len();
        let after = model.vocabulary().len();
        reporter.say(
            "added",
            format!(
                "{} to {}",
                counted(after - before, "word"),
                counted(before, "word")
            ),
        );
    }
    let Some(settings) = model.training().map(|training| &training.settings) else {
        return;
    };
    let method = format!("{:?}", settings.method).to_lowercase();
    let dimensions = counted(model.dimensions(), "dimension");
    let epochs = counted(settings.epochs, "epoch");
    let timing = reporter
        .timing((tokens(model) - old.map_or(0, tokens)) as f64 * f64::from(settings.epochs));
    reporter.say(
        "trained",
        format!("{method}, {dimensions}, {epochs} {timing}"),
    );
    reporter.say("device", reporter.engine());
}
