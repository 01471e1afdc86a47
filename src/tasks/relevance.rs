//! Filtering documents by their likeness to a reference set.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::options::{Against, FilePath, KeepColumns, PlotFile};
use super::reference_scores::Scorer;
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Calibration, FilterQuality, Threshold};
use crate::corpus::Column;
use crate::formats::Cell;
use crate::message::field_is;
use crate::plot::Figure;
use crate::{Corpus, Result};

/// Scores documents by their likeness to a reference set, and says which to keep. Its rows have
/// `id`, `tokens`, `score` and `keep`.
///
/// The threshold comes from the reference alone, each of its documents scored against the rest.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relevance {
    /// The share of documents like the reference to keep.
    pub recall: f64,
    /// Judges the filter, taking the documents with these labels as the relevant ones.
    pub relevant_label: Vec<String>,
    /// Lists the rows with the highest scores first.
    pub sort: bool,
    /// The file for one row with the threshold and the filter's figures.
    pub summary: Option<FilePath>,
    /// Draws each document's score by its label, with the threshold.
    pub plot: PlotFile,
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// How the documents are read and scored.
    #[serde(flatten)]
    pub against: Against,
}

impl Default for Relevance {
    fn default() -> Self {
        Self {
            recall: 0.95,
            relevant_label: Vec::new(),
            sort: false,
            summary: None,
            plot: PlotFile::default(),
            keep_columns: KeepColumns::default(),
            against: Against::default(),
        }
    }
}

/// What [`Relevance`] has found.
#[derive(Debug, Clone, PartialEq)]
pub struct Filtered {
    /// Each document's score, in input order. A document with too few known tokens has none.
    pub scores: Vec<Option<f64>>,
    /// The threshold, and the recall to expect of it.
    pub calibration: Calibration,
    /// How the filter did, if the relevant labels were named.
    pub quality: Option<FilterQuality>,
}

impl Relevance {
    /// Scores `documents` against `reference` under `model`, and returns the scores with the
    /// threshold. With no `reference`, [`Against::reference_where`] picks one from the documents.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        reference: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Filtered>> {
        self.against.check(reference)?;
        Threshold::check_recall(self.recall)?;
        context.run(|task| {
            let inputs = self.against.files(model, documents, reference);
            let side = ("summary", self.summary.as_deref());
            let (output, summary) = Output::with_side_table(task, &inputs, side, &self.plot)?;
            let engine = task.engine()?;
            let scorer = Scorer::new(&self.against, model, documents, reference, task)?;
            let corpus = &scorer.documents;
            let kept = self.keep_columns.of(corpus, &self.against.reading)?;
            let truth = (!self.relevant_label.is_empty())
                .then(|| corpus.has_any_label(&self.relevant_label))
                .transpose()?;

            let (scored, calibration) = scorer.filter(self.recall, &engine, task)?;
            task.end_progress();
            let threshold = &calibration.threshold;
            let drawn = self.plot.draw(task, || {
                let labels = corpus.column("label", "").ok();
                let figure =
                    Figure::of_relevance(&scored.scores, labels, threshold, &scored.meaning);
                Ok(figure)
            });
            let quality = truth.map(|truth| {
                let judged = scored.scores.iter().zip(truth);
                threshold.quality(judged.filter_map(|(score, is_relevant)| score.zip(is_relevant)))
            });
            let filtered = Filtered {
                scores: scored.scores,
                calibration,
                quality,
            };

            self.write(&filtered, scored.pairing.tokens(), corpus, &kept, &output)?;
            describe_threshold(&calibration, self.recall, task);
            filtered.describe(task);
            task.say("device", task.engine_name());
            output.say_written();
            if let Some(summary) = summary {
                summary.write_record(&filtered.fields())?;
            }
            drawn.map(|()| filtered)
        })
    }

    /// `tokens` has the number of known tokens in each document.
    fn write(
        &self,
        filtered: &Filtered,
        tokens: &[usize],
        corpus: &Corpus,
        kept: &[&Column],
        output: &Output,
    ) -> Result<()> {
        let scores = &filtered.scores;
        let mut order = Vec::from_iter(0..scores.len());
        if self.sort {
            order.sort_by(|&a, &b| scores[b].partial_cmp(&scores[a]).unwrap_or(Ordering::Equal));
        }
        let mut names = vec!["id", "tokens", "score", "keep"];
        names.extend(kept.iter().map(|column| column.name.as_str()));
        output.write_rows(&names, |rows| {
            order.iter().try_for_each(|&document| {
                let mut cells = vec![
                    Cell::Text(&corpus.ids()[document]),
                    Cell::Count(tokens[document] as u64),
                    scores[document].into(),
                    Cell::Flag(filtered.keeps(document)),
                ];
                let texts = kept.iter().map(|column| &column.values[document]);
                cells.extend(texts.map(Cell::Text));
                rows.write(&cells)
            })
        })
    }
}

impl Filtered {
    /// Whether the document at this place passes the filter. One with no score does.
    pub fn keeps(&self, document: usize) -> bool {
        self.calibration.threshold.keeps(self.scores[document])
    }

    fn discarded(&self) -> usize {
        let documents = 0..self.scores.len();
        documents.filter(|&document| !self.keeps(document)).count()
    }

    fn discarded_share(&self) -> f64 {
        self.discarded() as f64 / self.scores.len() as f64
    }

    fn describe(&self, task: &Task) {
        let percent = |share: Option<f64>| {
            share.map_or("none".to_owned(), |share| format!("{:.1}%", 100.0 * share))
        };
        let figure =
            |figure: Option<f64>| figure.map_or("none".to_owned(), |figure| format!("{figure:.3}"));
        let share = percent(Some(self.discarded_share()));
        let discarded = self.discarded();
        let all = self.scores.len();
        task.say(
            "discarded",
            format!("{share} of the documents ({discarded} of {all})"),
        );
        let Some(quality) = self.quality else {
            return;
        };
        let reached = format!(
            "recall {} of {} relevant; precision {}; AUC {}",
            figure(quality.recall),
            quality.relevant,
            figure(quality.precision),
            figure(quality.auc),
        );
        task.say("reached", reached);
        let others = format!(
            "{} discarded; {} of all could go with no relevant one lost",
            percent(quality.others_discarded),
            percent(quality.discardable),
        );
        task.say("others", others);
    }

    /// The one row of the summary.
    fn fields(&self) -> Vec<(&'static str, Cell<'static>)> {
        let threshold = &self.calibration.threshold;
        let promise = self.calibration.promise();
        let promised = |figure: fn(&Threshold) -> f64| Cell::from(promise.map(figure));
        let mut fields = vec![
            ("documents", Cell::Count(self.scores.len() as u64)),
            ("references", Cell::Count(threshold.references as u64)),
            ("threshold", Cell::Number(threshold.score)),
            ("expected_recall", promised(|t| t.expected_recall)),
            ("expected_recall_low", promised(|t| t.recall_interval.0)),
            ("expected_recall_high", promised(|t| t.recall_interval.1)),
            ("discarded", Cell::Number(self.discarded_share())),
        ];
        if let Some(quality) = self.quality {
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
}

/// `asked` is the recall that was asked for.
fn describe_threshold(calibration: &Calibration, asked: f64, task: &Task) {
    let threshold = &calibration.threshold;
    let references = counted(threshold.references, "reference document");
    if calibration.is_refitted {
        task.say(
            "refitted",
            "the model for each fold of the reference, since it was trained on only one of the two sets",
        );
    }
    task.say(
        "threshold",
        format!("{:.4}, from {references}", threshold.score),
    );
    if let Some(doubt) = calibration.doubt {
        return task.warn(format!("no recall can be promised: {doubt}"));
    }
    let (low, high) = threshold.recall_interval;
    let expected = format!(
        "{:.3} (95% interval {low:.3} to {high:.3})",
        threshold.expected_recall
    );
    task.say(
        "expected",
        format!("recall {expected}, on documents like the reference"),
    );
    if threshold.expected_recall < asked - 1e-9 {
        task.warn(format!(
            "{references} cannot promise a recall of {asked}; expect {expected}"
        ));
    }
    if threshold.expected_recall > asked + 1.0 / threshold.references as f64 {
        task.warn(format!(
            "many reference documents have the threshold's very score, so more is kept than was asked for\n  \
             They may have too few words in common; try {}, or another model.",
            field_is("nearest", 3)
        ));
    }
}
