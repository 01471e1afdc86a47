//! `train lsa` and `train pca`, and the options that `select` shares with them.

use std::path::PathBuf;

use crate::corpus::VocabularyOptions;
use crate::models::lsa::{Lsa, LsaParams};
use crate::models::tfidf::TermWeighting;
use crate::store::check_room;
use crate::{Corpus, Engine, Result};

use super::options::{DOCUMENTS_HELP, Filtering, Global};
use super::output::{self, Output};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::summary::build_vocabulary;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Components to find [default: 100, or fewer for a small corpus]
    #[arg(short = 'k', long, value_name = "N")]
    dimensions: Option<usize>,
    #[command(flatten)]
    options: LsaOptions,
}

#[derive(clap::Args)]
pub struct LsaOptions {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    pub documents: PathBuf,
    /// How terms are weighted
    #[arg(long, default_value = "log-entropy")]
    weighting: TermWeighting,
    /// Also take runs of up to this many words as terms
    #[arg(long, value_name = "N", default_value_t = 1)]
    ngrams: usize,
    /// Passes that refine the components [default: until they settle, and 4 for a large corpus]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub filtering: Filtering,
}

impl LsaOptions {
    pub fn params(
        &self,
        dimensions: Option<usize>,
        centred: bool,
        global: &Global,
    ) -> Result<LsaParams> {
        let weighting = self.weighting;
        let ngrams = self.ngrams;
        let iterations = self.iterations;
        let params = LsaParams {
            dimensions,
            centred,
            weighting,
            ngrams,
            iterations,
            seed: global.seed,
        };
        params.check().map(|()| params)
    }
}

pub fn run(
    Args {
        dimensions,
        options,
    }: &Args,
    centred: bool,
    global: &Global,
) -> Result<()> {
    const MAX_SHOWN: usize = 10;
    let params = options.params(*dimensions, centred, global)?;
    let mut inputs = options.reading.files(&options.documents);
    inputs.extend(options.filtering.files());
    let path = output::required_path(global, "slm", &inputs)?;
    let reporter = Reporter::new(global);
    let filters = options.filtering.options(&options.reading, &reporter)?;
    let engine = global.engine()?;
    let corpus = options.reading.load(&options.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let vocabulary = build_vocabulary(&corpus, &filters, &reporter)?;
    check_room(path, params.min_file_bytes(&corpus, &vocabulary))?;
    let model = params.fit(&corpus, vocabulary, &filters, &engine, &reporter)?;
    describe(&model, &corpus, &reporter);
    model.save(path)?;
    reporter.say("wrote", path.display().to_string());
    if model.dimensions() > MAX_SHOWN {
        reporter.say(
            "showing",
            format!("the first {MAX_SHOWN} components; `semlat topics` lists all"),
        );
    }
    super::topics::write_components(
        &model,
        &Vec::from_iter(0..model.dimensions().min(MAX_SHOWN)),
        6,
        &Output::standard(global),
    )
}

pub fn fit(
    params: LsaParams,
    corpus: &Corpus,
    filters: &VocabularyOptions,
    engine: &Engine,
    reporter: &Reporter,
) -> Result<Lsa> {
    let model = params.fit(
        corpus,
        build_vocabulary(corpus, filters, reporter)?,
        filters,
        engine,
        reporter,
    )?;
    describe(&model, corpus, reporter);
    Ok(model)
}

fn describe(model: &Lsa, corpus: &Corpus, reporter: &Reporter) {
    reporter.end_progress();
    let training = model.training();
    let dimensions = counted(model.dimensions(), "dimension");
    let empty = corpus.document_count() as u64 - training.documents;
    if empty > 0 {
        reporter.say(
            "left out",
            format!("{} with no words left", counted(empty, "document")),
        );
    }
    let how = if training.iterations == 0 {
        "outright".to_owned()
    } else {
        counted(training.iterations, "iteration")
    };
    reporter.say(
        "trained",
        format!("{dimensions}, {how}, in {:.2} s", reporter.seconds()),
    );
    if !training.has_settled {
        reporter.say(
            "note",
            "the last components are approximate; more --iterations refine them",
        );
    }
    reporter.say(
        "explains",
        format!(
            "{:.1}% of the variance",
            100.0 * model.variance_shares().iter().sum::<f64>()
        ),
    );
    reporter.say("device", reporter.engine());
}
