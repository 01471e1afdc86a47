use std::path::PathBuf;

use crate::Result;
use crate::analysis::{Calibration, FilterQuality, Threshold};
use crate::formats::Cell;
use crate::plot::Figure;

use super::comparing::{Against, Scored};
use super::options::Global;
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::KeepColumns;
use super::reporter::{Reporter, counted};

/// Score documents by their likeness to a reference set, and say which to keep
///
/// The threshold comes from the reference alone, each of its documents scored against the rest.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  semlat relevance posts.slm new.csv --reference wanted.csv --sort -o scores.csv"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each document's score by its label, with the threshold"))))]
pub struct Args {
    /// The share of documents like the reference to keep
    #[arg(
        long,
        value_name = "SHARE",
        default_value_t = 0.95,
        allow_negative_numbers = true
    )]
    recall: f64,
    /// Judge the filter, taking the documents with these labels as the relevant ones
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    relevant_label: Vec<String>,
    /// List the highest scores first
    #[arg(long)]
    sort: bool,
    /// Also write the threshold and the filter's figures to this file, as one row
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    against: Against,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    Threshold::check_recall(args.recall)?;
    let output = Output::for_rows(global, &args.against.files())?;
    let summary = output.beside(args.summary.as_deref(), &args.against.files())?;
    args.plot.check(&args.against.files(), None)?;
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let mut scored = args.against.score(&engine, &reporter, |documents| {
        args.columns.of(documents, &args.against.reading)?;
        let wanted = &args.relevant_label;
        let truth = (!wanted.is_empty()).then(|| documents.has_any_label(wanted));
        truth.transpose()
    })?;
    let calibration = args
        .against
        .calibrate(&mut scored, args.recall, &engine, &reporter)?;
    let threshold = calibration.threshold;
    let Scored {
        documents,
        pairing,
        scores,
        meaning,
        checked: truth,
        ..
    } = scored;
    reporter.end_progress();
    let labels = documents.column("label", "").ok();
    let drawn = args.plot.draw(&reporter, || {
        Ok(Figure::of_relevance(&scores, labels, &threshold, &meaning))
    });
    let quality = truth.map(|truth| {
        threshold.quality(
            scores
                .iter()
                .zip(truth)
                .filter_map(|(&score, is_relevant)| score.zip(is_relevant)),
        )
    });

    let mut order = Vec::from_iter(0..scores.len());
    if args.sort {
        order.sort_by(|&a, &b| {
            scores[b]
                .partial_cmp(&scores[a])
                .unwrap_or(std::cmp::Ordering::Equal)
        });
    }
    let kept = args.columns.of(&documents, &args.against.reading)?;
    let mut names = vec!["id", "tokens", "score", "keep"];
    names.extend(kept.iter().map(|column| column.name.as_str()));
    output.write_rows(&names, |rows| {
        order.iter().try_for_each(|&document| {
            let tokens = pairing.tokens()[document] as u64;
            let score = scores[document];
            let mut cells = vec![
                Cell::Text(&documents.ids()[document]),
                Cell::Count(tokens),
                score.into(),
                Cell::Flag(threshold.keeps(score)),
            ];
            cells.extend(
                kept.iter()
                    .map(|column| Cell::Text(&column.values[document])),
            );
            rows.write(&cells)
        })
    })?;

    let discarded = scores
        .iter()
        .filter(|&&score| !threshold.keeps(score))
        .count();
    describe_threshold(&calibration, args.recall, &reporter);
    describe((discarded, scores.len()), quality, &reporter);
    reporter.say("device", reporter.engine());
    reporter.say_written(&output);
    summary
        .map_or(Ok(()), |summary| {
            summary.write_record(&fields(&calibration, (discarded, scores.len()), quality))
        })
        .and(drawn)
}

fn describe_threshold(calibration: &Calibration, asked: f64, reporter: &Reporter) {
    let threshold = &calibration.threshold;
    let references = counted(threshold.references, "reference document");
    if calibration.is_refitted {
        reporter.say(
            "refitted",
            "the model for each fold of the reference, since it was trained on only one of the two sets",
        );
    }
    reporter.say(
        "threshold",
        format!("{:.4}, from {references}", threshold.score),
    );
    if let Some(doubt) = calibration.doubt {
        return reporter.warn(&format!("no recall can be promised: {doubt}"));
    }
    let (low, high) = threshold.recall_interval;
    let expected = format!(
        "{:.3} (95% interval {low:.3} to {high:.3})",
        threshold.expected_recall
    );
    reporter.say(
        "expected",
        format!("recall {expected}, on documents like the reference"),
    );
    if threshold.expected_recall < asked - 1e-9 {
        reporter.warn(&format!(
            "{references} cannot promise a recall of {asked}; expect {expected}"
        ));
    }
    if threshold.expected_recall > asked + 1.0 / threshold.references as f64 {
        reporter.warn("many reference documents have the threshold's very score, so more is kept than was asked for\n  They may have too few words in common; try --nearest 3, or another model.");
    }
}

fn describe((discarded, all): (usize, usize), quality: Option<FilterQuality>, reporter: &Reporter) {
    let percent = |share: Option<f64>| {
        share.map_or("none".to_owned(), |share| format!("{:.1}%", 100.0 * share))
    };
    let figure =
        |figure: Option<f64>| figure.map_or("none".to_owned(), |figure| format!("{figure:.3}"));
    reporter.say(
        "discarded",
        format!(
            "{} of the documents ({discarded} of {all})",
            percent(Some(discarded as f64 / all as f64))
        ),
    );
    if let Some(quality) = quality {
        let [auc, precision, recall] = [quality.auc, quality.precision, quality.recall].map(figure);
        reporter.say(
            "reached",
            format!(
                "recall {recall} of {} relevant; precision {precision}; AUC {auc}",
                quality.relevant
            ),
        );
        let [others, discardable] = [quality.others_discarded, quality.discardable].map(percent);
        reporter.say(
            "others",
            format!("{others} discarded; {discardable} of all could go with no relevant one lost"),
        );
    }
}

fn fields(
    calibration: &Calibration,
    (discarded, all): (usize, usize),
    quality: Option<FilterQuality>,
) -> Vec<(&'static str, Cell<'static>)> {
    let threshold = &calibration.threshold;
    let promised = |figure: fn(&Threshold) -> f64| Cell::from(calibration.promise().map(figure));
    let mut fields = vec![
        ("documents", Cell::Count(all as u64)),
        ("references", Cell::Count(threshold.references as u64)),
        ("threshold", Cell::Number(threshold.score)),
        ("expected_recall", promised(|t| t.expected_recall)),
        ("expected_recall_low", promised(|t| t.recall_interval.0)),
        ("expected_recall_high", promised(|t| t.recall_interval.1)),
        ("discarded", Cell::Number(discarded as f64 / all as f64)),
    ];
    if let Some(quality) = quality {
        fields.extend([
            ("relevant", Cell::Count(quality.relevant as u64)),
            ("auc", quality.auc.into()),
            ("precision", quality.precision.into()),
            ("recall", quality.recall.into()),
            ("others_discarded", quality.others_discarded.into()),
            ("discardable", quality.discardable.into()),
        ]);
    }
    fields
}
