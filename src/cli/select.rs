use std::path::{Path, PathBuf};

use crate::corpus::Exposure;
use crate::evaluate::{Selection, Sizes};
use crate::formats::Cell;
use crate::plot::Figure;
use crate::train::Run;
use crate::{Corpus, Error, Result, Vocabulary};

use super::evaluate_topics::{COHERENCE_NAMES, coherence_cells, warn_of_no_word_order};
use super::holdout::Holdout;
use super::options::{DOCUMENTS_HELP, Filtering, Global};
use super::output::{self, Output};
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};
use super::select_dimensions;
use super::summary::{build_vocabulary, describe_training};
use super::trainer::{LdaOptions, PlsiOptions, Trainer};

#[derive(clap::Subcommand)]
pub enum Kind {
    /// Compare numbers of topics for LDA
    #[command(
        after_help = "Example:\n  semlat select lda posts.csv --topics 10,20,50 --save-model posts.slm"
    )]
    Lda {
        #[command(flatten)]
        options: LdaOptions,
        #[command(flatten)]
        args: Args,
    },
    /// Compare numbers of topics for pLSI
    #[command(
        after_help = "Example:\n  semlat select plsi posts.csv --topics 10,20,50 --repeats 3"
    )]
    Plsi {
        #[command(flatten)]
        options: PlsiOptions,
        #[command(flatten)]
        args: Args,
    },
    /// Compare numbers of dimensions for LSA, by explained variance and by an SVM's accuracy
    #[command(after_help = "Example:\n  semlat select lsa posts.csv --dimensions 10,50,200")]
    Lsa(select_dimensions::Args),
    /// The same for PCA
    #[command(
        after_help = "Example:\n  semlat select pca novels.jsonl --pieces 100 --label-column author"
    )]
    Pca(select_dimensions::Args),
}

#[derive(clap::Args)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the documents to hold out for perplexity [default: 0.1 to 0.3, by size]").display_order(0)))]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the scores by size"))))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// The numbers of topics to try [default: from 2 to 200, by the number of documents]
    #[arg(short = 'k', long, value_name = "K,K", value_delimiter = ',')]
    #[arg(display_order = 0)]
    topics: Vec<usize>,
    /// Train each size with this many seeds: scores are means, and `stability` compares the topics
    #[arg(long, value_name = "N", default_value_t = 1, display_order = 0)]
    repeats: u32,
    /// Train the recommended size on all the documents, and save it here
    #[arg(long, value_name = "MODEL", display_order = 0)]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    holdout: Holdout,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

pub fn run(kind: Kind, global: &Global) -> Result<()> {
    let (trainer, args) = match &kind {
        Kind::Lda { options, args } => (Trainer::Lda(options), args),
        Kind::Plsi { options, args } => (Trainer::Plsi(options), args),
        Kind::Lsa(args) => return select_dimensions::run(args, false, global),
        Kind::Pca(args) => return select_dimensions::run(args, true, global),
    };
    let sizes = Sizes {
        topics: args.topics.clone(),
        holdout: None,
        repeats: args.repeats,
        seed: global.seed,
    };
    args.holdout.check()?;
    sizes.check()?;
    sizes
        .topics
        .iter()
        .try_for_each(|&topics| trainer.check(Some(topics), &args.reading))?;
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.filtering.files().chain(trainer.files()));
    args.plot.check(&inputs, args.save_model.as_deref())?;
    let output = outputs(args.save_model.as_deref(), &inputs, global)?;
    let engine = global.engine()?;

    let reporter = Reporter::new(global);
    let filters = args.filtering.options(&args.reading, &reporter)?;
    trainer.describe_seeds(&reporter)?;
    let corpus = args.reading.load(&args.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));
    warn_of_no_word_order(&corpus, &reporter);
    let fit = |topics, seed, corpus: &Corpus, vocabulary: &Vocabulary| {
        trainer.fit(
            (Some(topics), seed),
            corpus,
            vocabulary,
            &Run::new(&engine, &reporter),
        )
    };
    let share = sizes.holdout_share(&corpus);
    let split = args
        .holdout
        .split(&corpus, share, &args.reading, global, &reporter)?;
    let selection = sizes.select_with_split(&corpus, split, &filters, &engine, &reporter, fit)?;
    reporter.say("device", reporter.engine());
    reporter.clear_progress();
    let drawn = args
        .plot
        .draw(&reporter, || Ok(Figure::of_selection(&selection)));
    write(&selection, corpus.document_count(), &output)?;
    explain(&selection, &reporter);

    if let Some(path) = &args.save_model {
        let vocabulary = build_vocabulary(&corpus, &filters, &reporter)?;
        let model = fit(selection.recommended, global.seed, &corpus, &vocabulary)?;
        describe_training(
            &model,
            model.training(),
            trainer.min_tokens(),
            false,
            &reporter,
        );
        model.save(path)?;
        reporter.say("wrote", path.display().to_string());
    }
    drawn
}

/// Checks where the scores and the model go.
pub fn outputs<'a>(
    model: Option<&Path>,
    inputs: &[&Path],
    global: &'a Global,
) -> Result<Output<'a>> {
    if global
        .output_path()
        .is_some_and(|path| path.extension() == Some("slm".as_ref()))
    {
        return Err(Error::setting(
            "-o takes the scores; --save-model takes the model",
        ));
    }
    let output = Output::for_rows(global, inputs)?;
    if let Some(path) = model {
        output::check_stored(path, "slm", inputs)?;
        output::refuse_same(path, global.output_path())?;
    }
    Ok(output)
}

fn write(selection: &Selection, documents: usize, output: &Output) -> Result<()> {
    let mut names = vec!["topics", "perplexity"];
    names.extend(COHERENCE_NAMES);
    names.extend(["coherence_error", "diversity"]);
    names.extend(selection.trials[0].stability.map(|_| "stability"));
    names.extend(["recommended", "exposure", "coherence_exposure"]);
    // Perplexity is measured on the held-out documents, and coherence on all.
    let trained_share = 1.0 - selection.held_out_documents as f64 / documents as f64;
    let exposures = [Exposure::HeldOut, Exposure::PartlyTrainedOn(trained_share)];
    output.write_rows(&names, |rows| {
        selection.trials.iter().try_for_each(|trial| {
            let mut cells = vec![
                Cell::Count(trial.topics as u64),
                Cell::Number(trial.perplexity),
            ];
            cells.extend(coherence_cells(trial.coherence));
            cells.extend([trial.coherence_error, trial.diversity].map(Cell::Number));
            cells.extend(trial.stability.map(Cell::Number));
            cells.push(Cell::Flag(trial.topics == selection.recommended));
            cells.extend(exposures.map(|exposure| Cell::Text(exposure.name())));
            rows.write(&cells)
        })
    })
}

fn explain(selection: &Selection, reporter: &Reporter) {
    /// With fewer, sizes differ by more than the margin through luck alone.
    const ENOUGH_TOKENS: u64 = 1000;
    let tokens = counted(selection.scored_tokens, "token");
    reporter.say("scored", format!("{tokens}, by document completion"));
    let has_windows = selection.trials[0].coherence.by_windows.is_some();
    let measure = if has_windows { "NPMI" } else { "UMass" };
    let coherent = selection.coherent();
    let sizes = Vec::from_iter(coherent.iter().map(|trial| trial.topics.to_string())).join(", ");
    reporter.say(
        "coherent",
        format!("{sizes}: the sizes whose {measure} is within its standard error of the highest"),
    );
    let topics = counted(selection.recommended, "topic");
    let percent = 100.0 * Selection::MARGIN;
    let rule = match coherent.len() {
        1 => "the most coherent size".to_owned(),
        _ => format!("the fewest of those whose perplexity is within {percent}% of their lowest"),
    };
    reporter.say("choice", format!("{topics}, {rule}"));
    if let [_, .., last] = &selection.trials[..]
        && last.topics == selection.recommended
    {
        reporter.say(
            "note",
            "that is the largest size tried; more topics may do better",
        );
    }
    if let [first, _, ..] = &selection.trials[..]
        && first.topics == selection.recommended
        && first.topics > 2
    {
        reporter.say(
            "note",
            "that is the smallest size tried; fewer topics may do as well",
        );
    }
    if selection.scored_tokens < ENOUGH_TOKENS {
        reporter.warn(&format!(
            "the choice rests on only {tokens}; raise --holdout"
        ));
    }
}
