//! `train tfidf`.

use std::path::PathBuf;

use crate::Result;
use crate::models::tfidf::{Idf, TfIdfParams};

use super::options::{DOCUMENTS_HELP, Filtering, Global};
use super::output;
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::summary::build_vocabulary;

pub const MIN_DF_HELP: &str =
    "Drop terms in fewer documents: a number, or a share [default: 1, and 2 for n-grams]";
pub const MAX_DF_HELP: &str = "Drop words in more documents: a number, or a share";
pub const MAX_WORDS_HELP: &str =
    "Keep only this many of the most frequent words, and of the n-grams of each length";

#[derive(clap::Args)]
#[command(mut_arg("min_df", |arg| arg.help(MIN_DF_HELP)))]
#[command(mut_arg("max_df", |arg| arg.help(MAX_DF_HELP)))]
#[command(mut_arg("max_words", |arg| arg.help(MAX_WORDS_HELP)))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// The inverse document frequency of a term that is in df of D documents
    #[arg(long, default_value = "smooth")]
    idf: Idf,
    /// Take 1 + ln(count) for a term's count
    #[arg(long)]
    sublinear: bool,
    /// Leave each document's vector as long as it comes, not scaled to 1
    #[arg(long)]
    no_normalize: bool,
    /// Also take runs of up to this many words as terms
    #[arg(long, value_name = "N", default_value_t = 1)]
    ngrams: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let params = TfIdfParams {
        idf: args.idf,
        sublinear: args.sublinear,
        unit_length: !args.no_normalize,
        ngrams: args.ngrams,
        ..Default::default()
    };
    params.check()?;
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.filtering.files());
    let path = output::required_path(global, "slm", &inputs)?;

    let reporter = Reporter::without_engine(global);
    let limits = args.filtering.options(&args.reading, &reporter)?;
    let corpus = args.reading.load(&args.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let vocabulary = build_vocabulary(&corpus, &TfIdfParams::filters(&limits), &reporter)?;
    let model = params.fit(&corpus, vocabulary, &limits)?;
    if params.ngrams > 1 {
        reporter.say(
            "added",
            counted(model.term_count() - model.vocabulary().len(), "n-gram"),
        );
    }
    model.save(path)?;
    reporter.say("wrote", path.display().to_string());
    Ok(())
}
