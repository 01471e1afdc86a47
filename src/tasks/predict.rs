//! Labelling documents with a classifier, a batch at a time.

use serde::{Deserialize, Serialize};

use super::checks::within;
use super::options::{KeepColumns, Reading};
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::corpus::Column;
use crate::formats::{Cell, RowWriter, Value};
use crate::message::field;
use crate::models::classifier::{Classifier, Predictions};
use crate::store::{Charge, reserve_table};
use crate::{Corpus, Engine, Result};

/// Gives each document a label. Its rows have `id`, `tokens`, `label` and each class's `scores`.
///
/// Rows that go to a file or the stream are written a batch at a time.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Predict {
    /// Gives only this many of the best labels, as `label_1`, `score_1`, `label_2` and so on, in
    /// place of `scores`.
    pub top: Option<usize>,
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// What [`Predict`] finds. The scores are in its rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Predicted {
    /// How many of each document's tokens the model knows. With none, its class is a guess.
    pub tokens: Vec<usize>,
    /// The place of each document's best class in [`Classifier::classes`].
    pub classes: Vec<usize>,
}

impl Predict {
    /// Classifies `documents` with `model`, which must be a classifier.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Predicted>> {
        context.run(|task| {
            within("top", self.top, 1..)?;
            let mut inputs = self.reading.files(documents);
            inputs.extend(model.file());
            let output = Output::for_rows(task, &inputs)?;
            let opened = model.open()?;
            let classifier = model.as_classifier(&opened)?;
            let engine = task.engine_if(opened.has_kernel())?;
            let reader = self.reading.reader();
            let corpus = reader.read_under(&opened, "read", documents, task)?;
            let classes = classifier.classes();
            let rows = LabelRows {
                classifier,
                labels: Vec::from_iter(classes.iter().map(|class| class.label.as_str())),
                top: self.top.map(|top| top.min(classes.len())),
                corpus: &corpus,
                kept: self.keep_columns.of(&corpus, &self.reading)?,
            };
            let _rows = output.is_kept().then(|| rows.reserve()).transpose()?;
            let _memory = corpus.reserve("labelling", corpus.footprint(2 * size_of::<usize>()))?;
            let predicted = rows.write(&output, &engine, task)?;
            task.end_progress();

            let empty = predicted.tokens.iter().filter(|&&tokens| tokens == 0);
            let empty = empty.count();
            if empty > 0 {
                let empty = counted(empty, "document");
                task.say(
                    "empty",
                    format!(
                        "{empty} with no known word{}: tokens is 0, and the label is empty",
                        opened.outside_dropped()
                    ),
                );
            }
            output.say_written();
            Ok(predicted)
        })
    }
}

struct LabelRows<'a> {
    classifier: &'a Classifier,
    labels: Vec<&'a str>,
    /// At most the number of classes.
    top: Option<usize>,
    corpus: &'a Corpus,
    kept: Vec<&'a Column>,
}

impl LabelRows<'_> {
    /// For rows that stay in memory.
    fn reserve(&self) -> Result<Charge> {
        let documents = self.corpus.document_count();
        let advice = format!(
            "Keep only the best few labels with {}, or name a file with {}.",
            field("top"),
            field("output")
        );
        match self.top {
            // A label, its text and its score.
            Some(top) => reserve_table::<[Value; 3]>(documents, top, &advice),
            None => reserve_table::<f64>(documents, self.labels.len(), &advice),
        }
    }

    fn write(&self, output: &Output, engine: &Engine, task: &Task) -> Result<Predicted> {
        let ranks = 1..=self.top.unwrap_or(0);
        let ranked = ranks.flat_map(|rank| [format!("label_{rank}"), format!("score_{rank}")]);
        let ranked = Vec::from_iter(ranked);
        let mut names = vec!["id", "tokens", "label"];
        names.extend(ranked.iter().map(String::as_str));
        names.extend(self.kept.iter().map(|column| column.name.as_str()));
        names.extend(self.top.is_none().then_some("scores"));
        let mut predicted = Predicted::default();
        output.write_rows(&names, |rows| {
            rows.name_vector_columns("score_");
            let mut write = |first, raw| self.write_batch(first, raw, rows, &mut predicted);
            self.classifier
                .raw_scores_in_batches(self.corpus, engine, task, &mut write)
        })?;
        Ok(predicted)
    }

    /// The batch starts at the document `first`.
    fn write_batch(
        &self,
        first: usize,
        raw: Predictions,
        rows: &mut RowWriter,
        predicted: &mut Predicted,
    ) -> Result<()> {
        // Raw scores still rank the classes whose probabilities round to 0.
        let top = self.top.unwrap_or(1);
        let rankings = raw.best_classes(top);
        let batch = self.classifier.predictions_from(raw);
        for (row, best) in rankings.chunks(top).enumerate() {
            let document = first + row;
            let scores = batch.scores.row(row);
            let scores = scores.to_slice().expect("rows are contiguous");
            let mut cells = vec![
                Cell::Text(&self.corpus.ids()[document]),
                Cell::Count(batch.tokens[row] as u64),
                match batch.tokens[row] {
                    0 => Cell::MissingText,
                    _ => Cell::Text(self.labels[best[0]]),
                },
            ];
            for &class in &best[..self.top.unwrap_or(0)] {
                cells.extend([Cell::Text(self.labels[class]), Cell::Number(scores[class])]);
            }
            let kept = self.kept.iter();
            cells.extend(kept.map(|column| Cell::Text(&column.values[document])));
            if self.top.is_none() {
                cells.push(Cell::Named(&self.labels, scores));
            }
            rows.write(&cells)?;
            predicted.classes.push(best[0]);
        }
        predicted.tokens.extend(batch.tokens);
        Ok(())
    }
}
