//! The page of a classifier.

use serde_json::json;

use super::{Body, Work, counted, rounded, short};
use crate::evaluate::Classification;
use crate::message::field;
use crate::models::classifier::{Classifier, Learner};
use crate::{Corpus, Result};

/// With more, only the largest get a curve and a place in the confusion matrix.
const MAX_DRAWN: usize = 60;

pub(super) fn body(model: &Classifier, corpus: &Corpus, work: &Work) -> Result<Body> {
    let scores = Classification::new(model, corpus, work.engine, work.observer)?;
    let mut drawn = Vec::from_iter(0..scores.classes.len());
    drawn.sort_by_key(|&at| std::cmp::Reverse(scores.classes[at].documents()));
    drawn.truncate(MAX_DRAWN);
    drawn.sort_unstable();
    let shows = work.disclosure.spelt_terms(model.features());
    let mut rename = work
        .disclosure
        .renaming(&corpus.column("label", &field("label_column"))?.values);
    let classes = scores.classes.iter().enumerate().map(|(at, class)| {
        let trained = model.classes().iter().find(|trained| trained.label == class.label);
        let words = trained.into_iter().flat_map(|class| &class.telling.words);
        let curve = drawn.contains(&at).then(|| scores.thinned_roc(at)).flatten();
        json!({
            "label": short(&rename(&class.label)),
            "documents": class.documents(),
            "precision": class.precision,
            "recall": class.recall,
            "f1": class.f1,
            "auc": class.auc,
            "words": Vec::from_iter(words.filter(|word| shows(word)).take(8)),
            "curve": curve.map(|curve| Vec::from_iter(curve.into_iter().map(|(x, y)| [x, y].map(rounded)))),
        })
    });
    let row = |&own: &usize| {
        Vec::from_iter(
            drawn
                .iter()
                .map(|&given| scores.classes[own].predicted_as[given]),
        )
    };
    Ok(Body {
        script: include_str!("page/classes.js"),
        facts: vec![
            match model.learner() {
                Learner::Bayes { .. } => "Naive Bayes",
                Learner::Svm { .. } => "Linear SVM",
                Learner::Logistic { .. } => "Logistic regression",
            }
            .to_owned(),
            counted(model.classes().len(), "class", "classes"),
            counted(
                scores.documents(),
                "labelled document",
                "labelled documents",
            ),
        ],
        data: json!({
            "accuracy": scores.accuracy(),
            "f1": scores.macro_mean(|class| class.f1),
            "auc": scores.auc(),
            "exposure": super::exposure(scores.exposure),
            "classes": Vec::from_iter(classes),
            "confusion": Vec::from_iter(drawn.iter().map(row)),
            "drawn": drawn,
        }),
        quoted: 0,
    })
}
