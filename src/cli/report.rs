use std::path::PathBuf;

use crate::models::Model;
use crate::report::{Report, ReportOptions};
use crate::store::is_stream;
use crate::{Error, Result};

use super::names::Names;
use super::options::{DOCUMENTS_HELP, Global};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::{evaluate_classifier, output};

/// Write one page that explains a model, and works offline
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat report posts.slm posts.csv --by source -o posts.html\n  \
    semlat report words.slm -o words.html"
)]
pub struct Args {
    /// A topic model, LSA, PCA, word vectors or a classifier
    model: PathBuf,
    #[arg(value_name = "DOCS", help = format!("{DOCUMENTS_HELP}; word vectors need none"))]
    documents: Option<PathBuf>,
    /// The column whose values are the groups [default: label, if it has up to 50]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Quote no document, and show no word, id or group that only one text has
    #[arg(long)]
    no_text: bool,
    /// The page's heading [default: the model's file name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    names: Names,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = Vec::from_iter(
        args.documents
            .iter()
            .flat_map(|path| args.reading.files(path)),
    );
    inputs.extend(args.names.file().into_iter().chain([&*args.model]));
    let path = output::required_path(global, "html", &inputs)?;
    let is_page = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    if !is_page && !is_stream(path) {
        return Err(Error::setting(format!(
            "{} is no name for a page; end it in .html",
            path.display()
        )));
    }
    let mut model = Model::open(&args.model)?;
    args.names.give_to(&mut model, &args.reading, global)?;
    if Report::needs_documents(&model)? && args.documents.is_none() {
        return Err(Error::setting(
            "name the documents too: semlat report MODEL DOCS -o report.html",
        ));
    }
    let has_kernel = model.has_kernel() || matches!(model, Model::Vectors(_));
    let (reporter, engine) = Reporter::with_engine_if(has_kernel, global)?;
    let read = |documents: &PathBuf| {
        let reading = match &model {
            Model::Classifier(model) => {
                return evaluate_classifier::read(model, (documents, &args.reading), &reporter);
            }
            Model::Topics(_) | Model::Lsa(_) if !args.no_text => &args.reading.keeping_text(),
            _ => &args.reading,
        };
        let corpus = reading.load_for(model.vocabulary(), documents, &reporter);
        corpus.inspect(|corpus| reporter.say("read", corpus_size(corpus)))
    };
    let corpus = args.documents.as_ref().map(read).transpose()?;
    let options = ReportOptions {
        title: args.title.clone().unwrap_or_else(|| {
            args.model
                .file_stem()
                .unwrap_or_default()
                .display()
                .to_string()
        }),
        by: args
            .by
            .as_deref()
            .map(|name| args.reading.column_name(name).to_owned()),
        quotes: !args.no_text,
        seed: global.seed,
    };
    let report = Report::new(&model, corpus.as_ref(), &options, &engine, &reporter)?;
    reporter.end_progress();
    report.save(path)?;
    if has_kernel {
        reporter.say("device", reporter.engine());
    }
    let size = bytesize::ByteSize(report.html.len() as u64).display().si();
    reporter.say("wrote", format!("{}, {size}", path.display()));
    if report.quoted > 0 {
        let quoted = counted(report.quoted, "document");
        reporter.warn(&format!("the page quotes {quoted}, so share it as you would share them; --no-text leaves them out"));
    }
    Ok(())
}
