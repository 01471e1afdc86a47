//! How well models do, and how fast engines are.

use super::Figure;
use super::drawing::Chart;
use super::series::{MAX_COLOURS, Row, Series, colour};

use crate::diagnostics::{Timing, Unit};
use crate::evaluate::{Classification, Coherence, DimensionTrials, Selection, Trial};
use crate::models::topic::TopicModel;
use crate::{Error, Result};

const MAX_GRID_CLASSES: usize = 40;
const MAX_ROWS: usize = 100;

impl Figure {
    /// Each score by the number of topics.
    pub(crate) fn of_selection(selection: &Selection) -> Self {
        type Score = fn(&Trial) -> Option<f64>;
        let has_windows = selection.trials[0].coherence.by_windows.is_some();
        let scores: [(&str, Score); 6] = [
            ("Held-out perplexity (lower is better)", |trial| {
                Some(trial.perplexity)
            }),
            match has_windows {
                true => ("Coherence, NPMI", |trial| {
                    Some(trial.coherence.by_windows?.npmi)
                }),
                false => ("Coherence, UMass", |trial| Some(trial.coherence.umass)),
            },
            ("Coherence, C_v", |trial| {
                Some(trial.coherence.by_windows?.c_v)
            }),
            ("Diversity", |trial| Some(trial.diversity)),
            ("Exclusivity", |trial| Some(trial.exclusivity)),
            ("Stability", |trial| trial.stability),
        ];
        let lines = scores.map(|(title, score)| {
            (
                title,
                Vec::from_iter(
                    selection
                        .trials
                        .iter()
                        .filter_map(|trial| Some((trial.topics as f64, score(trial)?))),
                ),
            )
        });
        by_size(lines, "Topics", selection.recommended)
    }

    /// Explained variance and accuracy by the number of dimensions.
    pub(crate) fn of_dimension_trials(trials: &DimensionTrials) -> Self {
        let variance = trials
            .0
            .iter()
            .map(|trial| (trial.dimensions as f64, trial.explained_variance));
        let accuracy = trials
            .0
            .iter()
            .filter_map(|trial| Some((trial.dimensions as f64, trial.accuracy?)));
        let lines = [
            ("Explained variance", variance.collect()),
            ("Held-out accuracy", accuracy.collect()),
        ];
        by_size(lines, "Dimensions", trials.recommended())
    }

    /// Draws each topic's coherence, the best first.
    pub fn of_coherence(model: &TopicModel, coherence: &Coherence) -> Self {
        let topics = model.topic_labels().into_iter().zip(&coherence.topics);
        let mut rows =
            Vec::from_iter(topics.map(|(label, topic)| Row::new(label, topic.scores.headline().1)));
        rows.sort_by(|a, b| b.value.total_cmp(&a.value));
        let (all, (name, mean)) = (rows.len(), coherence.mean.headline());
        let mut note = "The dashed line is the mean.".to_owned();
        if all > MAX_ROWS {
            rows.drain(MAX_ROWS / 2..all - MAX_ROWS / 2);
            note += &format!(
                " The best and the worst {} of {all} topics are shown.",
                MAX_ROWS / 2
            );
        }
        let chart = Chart::bars(&rows);
        let (width, height) = chart.size;
        Self::new(
            vec![
                chart
                    .sized(width + 140.0, height)
                    .mark(mean)
                    .title("Coherence")
                    .x_axis(name),
            ],
            1,
        )
        .note(&note)
    }

    /// Draws one classifier's ROC curves and confusion matrix.
    pub fn of_classification(scores: &Classification) -> Self {
        let has_colours = scores.classes.len() <= MAX_COLOURS;
        let mut series = Vec::new();
        if !has_colours {
            series.extend(
                scores.main_roc().map(|(_, curve)| {
                    Series::new(0, curve).named(&with_area("mean", scores.auc()))
                }),
            );
        }
        for (at, class) in scores.classes.iter().enumerate() {
            series.extend(scores.thinned_roc(at).map(|curve| match has_colours {
                true => Series::new(at, curve).named(&with_area(&class.label, class.auc)),
                false => Series::new(MAX_COLOURS, curve),
            }));
        }
        let mut charts = vec![roc(series).title("Each class against the rest")];
        if scores.classes.len() <= MAX_GRID_CLASSES {
            let labels = Vec::from_iter(scores.classes.iter().map(|class| &*class.label));
            let rows = scores.classes.iter().map(|class| {
                Vec::from_iter(
                    class
                        .predicted_as
                        .iter()
                        .map(|&count| count as f64 / class.documents().max(1) as f64),
                )
            });
            let grid = Chart::grid(&labels, rows.collect(), "Share");
            charts.push(
                grid.title("Confusion, as shares of each true label")
                    .x_axis("Predicted label")
                    .y_axis("True label"),
            );
        }
        let note = if has_colours {
            ""
        } else {
            "Each grey curve is a class."
        };
        Self::new(charts, 2).note(note)
    }

    /// A ROC curve for each named classifier, all scored on the same documents.
    pub(crate) fn of_classifiers(all: &[(String, Classification)]) -> Result<Self> {
        if all.len() > MAX_COLOURS {
            return Err(Error::limit(format!(
                "a plot shows at most {MAX_COLOURS} models"
            )));
        }
        let mut series = Vec::new();
        let mut title = String::new();
        for (number, (name, scores)) in all.iter().enumerate() {
            if let Some((class, curve)) = scores.main_roc() {
                title = class.map_or("The mean of the classes' curves".to_owned(), |class| {
                    format!("Finding {}", class.label)
                });
                series.push(Series::new(number, curve).named(&with_area(
                    name,
                    class.map_or(scores.auc(), |class| class.auc),
                )));
            }
        }
        Ok(Self::new(vec![roc(series).title(&title)], 1))
    }

    /// Each kernel's rate on each engine. A timing comes with the size that it ran at.
    pub(crate) fn of_timings(timings: &[(String, &Timing)], engines: &[String]) -> Self {
        let panel = |(unit, axis): (Unit, &str)| {
            let own = Vec::from_iter(timings.iter().filter(|(_, timing)| timing.unit == unit));
            let kernels = own.chunks(engines.len());
            let labels = Vec::from_iter(
                kernels
                    .clone()
                    .map(|all| format!("{}, {}", all[0].1.kernel, all[0].0)),
            );
            let of_engine = |engine: usize| {
                let rates = kernels
                    .clone()
                    .rev()
                    .map(|all| all[engine].1.per_second().log10());
                Series::new(engine, rates.zip((1..).map(f64::from)))
            };
            let chart = Chart::rates(&labels, &Vec::from_iter((0..engines.len()).map(of_engine)))
                .x_axis(axis);
            let (width, height) = chart.size;
            (!labels.is_empty()).then(|| chart.sized(width + 200.0, height - 20.0))
        };
        let units = [
            (Unit::Tokens, "Tokens a second"),
            (Unit::Pairs, "Pairs a second"),
        ];
        let mut charts = Vec::from_iter(units.into_iter().filter_map(panel));
        Chart::align(&mut charts);
        let names = Vec::from_iter(engines.iter().map(|name| format!("● {name}  ")));
        Self::new(charts, 1).paragraph(
            names
                .iter()
                .enumerate()
                .map(|(number, name)| (&**name, colour(number))),
            usize::MAX,
        )
    }
}

fn by_size<const N: usize>(
    lines: [(&str, Vec<(f64, f64)>); N],
    size: &str,
    recommended: usize,
) -> Figure {
    let filled = lines.into_iter().filter(|(_, points)| !points.is_empty());
    let charts = filled.map(|(title, points)| {
        let chart = Chart::lines(vec![Series::new(0, points)])
            .sized(340.0, 250.0)
            .whole_x();
        chart.mark(recommended as f64).title(title).x_axis(size)
    });
    Figure::new(charts.collect(), 3).note(&format!(
        "The dashed line is the recommended size, {recommended}."
    ))
}

fn with_area(name: &str, auc: Option<f64>) -> String {
    let name = match name.char_indices().nth(22) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    };
    auc.map_or(name.clone(), |auc| format!("{name} (AUC {auc:.3})"))
}

fn roc(series: Vec<Series>) -> Chart {
    let chart = Chart::lines(series).sized(400.0, 400.0).diagonal();
    chart
        .x_range((-0.01, 1.0))
        .y_range((0.0, 1.01))
        .x_axis("False positive rate")
        .y_axis("True positive rate")
}
