//! Labelling documents with a classifier.

use serde::{Deserialize, Serialize};

use super::options::{KeepColumns, Reading};
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Output};
use crate::corpus::Column;
use crate::formats::Cell;
use crate::models::classifier::{Classifier, Predictions};
use crate::{Corpus, Result};

/// Gives each document a label, and each class's score. Its rows have `id`, `tokens`, `label` and `scores`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Predict {
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Predict {
    /// Classifies `documents` with `model`, which must be a classifier, and returns each document's
    /// scores for the classes.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Predictions>> {
        context.run(|task| {
            let mut inputs = self.reading.files(documents);
            inputs.extend(model.file());
            let output = Output::for_rows(task, &inputs)?;
            let opened = model.open()?;
            let classifier = model.as_classifier(&opened)?;
            let engine = task.engine_if(opened.has_kernel())?;
            let reader = self.reading.reader();
            let corpus = reader.read_under(&opened, "read", documents, task)?;
            let kept = self.keep_columns.of(&corpus, &self.reading)?;
            let predictions = classifier.predict(&corpus, &engine, task)?;
            task.end_progress();

            write(classifier, &predictions, &corpus, &kept, &output)?;
            let empty = predictions
                .tokens
                .iter()
                .filter(|&&tokens| tokens == 0)
                .count();
            if empty > 0 {
                let empty = counted(empty, "document");
                task.say(
                    "empty",
                    format!("{empty} with no known word: tokens is 0, and the label is empty"),
                );
            }
            output.say_written();
            Ok(predictions)
        })
    }
}

fn write(
    classifier: &Classifier,
    predictions: &Predictions,
    corpus: &Corpus,
    kept: &[&Column],
    output: &Output,
) -> Result<()> {
    let labels = Vec::from_iter(
        classifier
            .classes()
            .iter()
            .map(|class| class.label.as_str()),
    );
    let mut names = vec!["id", "tokens", "label"];
    names.extend(kept.iter().map(|column| column.name.as_str()));
    names.push("scores");
    output.write_rows(&names, |rows| {
        rows.name_vector_columns("score_");
        for (document, scores) in predictions.scores.rows().into_iter().enumerate() {
            let tokens = predictions.tokens[document] as u64;
            let label = match tokens {
                0 => Cell::Missing,
                _ => Cell::Text(labels[predictions.class(document)]),
            };
            let mut cells = vec![
                Cell::Text(&corpus.ids()[document]),
                Cell::Count(tokens),
                label,
            ];
            cells.extend(
                kept.iter()
                    .map(|column| Cell::Text(&column.values[document])),
            );
            cells.push(Cell::Named(
                &labels,
                scores.to_slice().expect("rows are contiguous"),
            ));
            rows.write(&cells)?;
        }
        Ok(())
    })
}
