//! `select lsa` and `select pca`.

use std::path::PathBuf;

use crate::Result;
use crate::corpus::Exposure;
use crate::evaluate::DimensionTrials;
use crate::formats::Cell;
use crate::models::classifier::Labels;
use crate::models::lsa::LsaParams;
use crate::plot::Figure;

use super::holdout::Holdout;
use super::options::Global;
use super::plot::{PlotOption, plot_help};
use super::reporter::{Reporter, corpus_size, counted};
use super::train_lsa::{self, LsaOptions};

#[derive(clap::Args)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the labelled documents that the SVM is scored on [default: 0.2]")))]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the scores by size"))))]
pub struct Args {
    /// The sizes to try [default: from 2 to 100]
    #[arg(short = 'k', long, value_name = "N,N", value_delimiter = ',')]
    dimensions: Vec<usize>,
    #[command(flatten)]
    holdout: Holdout,
    /// Train the recommended size on all the documents, and save it here
    #[arg(long, value_name = "MODEL")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    options: LsaOptions,
}

pub fn run(
    Args {
        dimensions: sizes,
        holdout,
        save_model,
        plot,
        options,
    }: &Args,
    centred: bool,
    global: &Global,
) -> Result<()> {
    let params = options.params(None, centred, global)?;
    sizes
        .iter()
        .try_for_each(|&size| options.params(Some(size), centred, global).map(drop))?;
    holdout.check()?;
    let mut inputs = options.reading.files(&options.documents);
    inputs.extend(options.filtering.files());
    plot.check(&inputs, save_model.as_deref())?;
    let output = super::select::outputs(save_model.as_deref(), &inputs, global)?;
    let reporter = Reporter::new(global);
    let filters = options.filtering.options(&options.reading, &reporter)?;
    let engine = global.engine()?;
    let corpus = options.reading.load(&options.documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));

    // Labels that seldom repeat are titles or ids, and no test of accuracy.
    let texts = corpus.uncut_count().unwrap_or(corpus.document_count());
    let are_classes =
        |labels: Labels| (2..=texts.min(labels.labelled().len()) / 2).contains(&labels.names.len());
    let has_classes = match Labels::of(&corpus) {
        labels if holdout.is_given() => labels.map(|_| true)?,
        labels => labels.is_ok_and(are_classes),
    };
    let trials = if has_classes {
        let split = holdout.split(&corpus, 0.2, &options.reading, global, &reporter)?;
        DimensionTrials::labelled(params, sizes, &split, &filters, &engine, &reporter)?
    } else {
        DimensionTrials::unlabelled(params, sizes, &corpus, &filters, &engine, &reporter)?.0
    };
    reporter.say("device", reporter.engine());
    reporter.clear_progress();
    let drawn = plot.draw(&reporter, || Ok(Figure::of_dimension_trials(&trials)));
    let recommended = trials.recommended();
    output.write_rows(
        &[
            "dimensions",
            "explained_variance",
            "accuracy",
            "recommended",
            "exposure",
        ],
        |rows| {
            trials.0.iter().try_for_each(|trial| {
                let size = Cell::Count(trial.dimensions as u64);
                let variance = Cell::Number(trial.explained_variance);
                // Without an accuracy, the only score is the training documents' variance.
                let exposure = trial
                    .accuracy
                    .map_or(Exposure::TrainedOn, |_| Exposure::HeldOut);
                rows.write(&[
                    size,
                    variance,
                    trial.accuracy.into(),
                    Cell::Flag(trial.dimensions == recommended),
                    Cell::Text(exposure.name()),
                ])
            })
        },
    )?;
    explain(&trials, &reporter);
    if let Some(path) = save_model {
        train_lsa::fit(
            LsaParams {
                dimensions: Some(recommended),
                ..params
            },
            &corpus,
            &filters,
            &engine,
            &reporter,
        )?
        .save(path)?;
        reporter.say("wrote", path.display().to_string());
    }
    drawn
}

fn explain(trials: &DimensionTrials, reporter: &Reporter) {
    let Some(largest) = trials.0.last() else {
        return;
    };
    let rule = match largest.accuracy {
        Some(_) => format!(
            "the fewest whose accuracy is within {} of the best",
            DimensionTrials::ACCURACY_MARGIN
        ),
        None if largest.reaches_noise => {
            "the fewest after which the singular values are only a floor of noise".to_owned()
        }
        None => format!(
            "the fewest that explain {}% of what the most do; labels would give a better test",
            100.0 * DimensionTrials::VARIANCE_PART
        ),
    };
    let recommended = trials.recommended();
    reporter.say(
        "choice",
        format!("{}, {rule}", counted(recommended, "dimension")),
    );
    if trials.0.len() > 1 && recommended == largest.dimensions && !largest.reaches_noise {
        reporter.say(
            "note",
            "that is the largest size tried; more dimensions may do better",
        );
    }
}
