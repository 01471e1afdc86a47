//! Scoring documents by their likeness to a reference set, for `relevance` and `compare`.

use super::options::{Against, Opened, Reader};
use super::wording::counted;
use super::{Documents, ModelInput, Task};
use crate::analysis::{Calibration, CrossFit, Index, Pairing};
use crate::input::Condition;
use crate::message::field;
use crate::models::Model;
use crate::{Corpus, Engine, Error, Result, Silent};

/// For a document's score, label and place in the other set, and the tables that find its copies.
const BYTES_PER_DOCUMENT: usize = 112;

/// Documents that have been read, so that a task can check them before the long work starts.
pub(super) struct Scorer<'a> {
    pub documents: Corpus,
    against: &'a Against,
    opened: Opened<'a>,
    /// Where the reference is read from.
    source: &'a Documents,
    /// Whether that is an input of its own, and not the documents again.
    is_second_input: bool,
}

/// What a [`Scorer`] has found.
pub(super) struct Scored {
    /// One for each document. A document with too few known tokens has none.
    pub scores: Vec<Option<f64>>,
    /// What a score is, for people.
    pub meaning: String,
    pub pairing: Pairing,
    index: Index,
    reference: Corpus,
}

impl<'a> Scorer<'a> {
    /// Opens the model and reads the documents.
    pub fn new(
        against: &'a Against,
        model: &ModelInput,
        documents: &'a Documents,
        reference: Option<&'a Documents>,
        task: &Task,
    ) -> Result<Self> {
        let source = reference.unwrap_or(documents);
        documents.refuse_pipe_twice(source)?;
        let opened = against.measure.open(model)?;
        // A metric that does not suit the model is refused before any reading.
        opened.space(against.min_tokens)?;
        if let Some(reference) = reference {
            check_vectors(reference, &opened.model)?;
        }
        let reader = against.reading.reader().beside(source);
        Ok(Self {
            documents: opened.read("read", documents, reader, task)?,
            against,
            opened,
            source,
            is_second_input: reference.is_some(),
        })
    }

    /// Reads the reference, and scores each document against it.
    pub fn score(&self, engine: &Engine, task: &Task) -> Result<Scored> {
        let reader = self.reference_reader(&self.against.reference_where);
        let reference = self.opened.read("reference", self.source, reader, task);
        let reference = reference.map_err(naming_reference_where)?;
        let space = self.opened.space(self.against.min_tokens)?;
        let space = space.with_extra_bytes(BYTES_PER_DOCUMENT);
        let pairing = space.pair(&self.documents, &reference, engine, task)?;
        let chosen = self.against.index();
        let index = chosen.unwrap_or_else(|| pairing.default_index());
        let places = self.documents.own_places_in(&reference)?;
        let scored = Scored {
            scores: pairing.relevance(index, &places, engine, task)?,
            meaning: meaning(index, &pairing),
            pairing,
            index,
            reference,
        };
        self.describe(&scored, places.iter().flatten().count(), task);
        Ok(scored)
    }

    /// Finds the threshold for `recall`. If that takes refitted models, it changes the scores to match.
    pub fn calibrate(
        &self,
        scored: &mut Scored,
        recall: f64,
        engine: &Engine,
        task: &Task,
    ) -> Result<Calibration> {
        let model = &*self.opened.model;
        // A refit needs the model's training corpus, which may be what the reference was picked from.
        let is_picked = !self.against.reference_where.is_empty() && !self.source.is_pipe();
        let can_refit = model.as_precomputed().is_none();
        let reader = self.reference_reader(&[]);
        let whole = (is_picked && can_refit)
            .then(|| reader.load_for(model.vocabulary(), self.source, &Silent))
            .transpose()?;
        let cross_fit = CrossFit {
            model,
            options: self.opened.options(self.against.min_tokens),
            index: scored.index,
            documents: &self.documents,
            reference: &scored.reference,
            source: whole.as_ref().unwrap_or(&scored.reference),
        };
        cross_fit.calibrate(&scored.pairing, &mut scored.scores, recall, engine, task)
    }

    fn reference_reader(&self, conditions: &'a [Condition]) -> Reader<'a> {
        let reader = self.against.reading.reader();
        match self.is_second_input {
            true => reader.for_second(conditions),
            false => reader.again(conditions),
        }
    }

    /// `shared` is how many of the documents are in the reference too.
    fn describe(&self, scored: &Scored, shared: usize, task: &Task) {
        task.say("score", &scored.meaning);
        if shared > 0 {
            let shared = counted(shared, "document");
            task.say(
                "shared",
                format!("{shared} also in the reference, and scored against the rest of it"),
            );
        }
        let unscored = scored.scores.iter().filter(|score| score.is_none()).count();
        if unscored > 0 {
            let why = match self.against.min_tokens {
                ..=1 => "no known word".to_owned(),
                least => format!("under {least} known tokens"),
            };
            let unscored = counted(unscored, "document");
            task.say("unscored", format!("{unscored} with {why}"));
        }
    }
}

/// A reference that is an input of its own has precomputed vectors exactly if the documents have.
fn check_vectors(reference: &Documents, model: &Model) -> Result<()> {
    let option = field("reference_vectors");
    match (model.as_precomputed(), reference.vectors()) {
        (Some(_), None) => Err(Error::setting(format!(
            "there is no model to make vectors for {reference}; give them with {option}"
        ))),
        (None, Some(_)) => Err(Error::setting(format!(
            "{option} goes with precomputed vectors for the documents, in place of a model"
        ))),
        _ => Ok(()),
    }
}

fn meaning(index: Index, pairing: &Pairing) -> String {
    let how = match index {
        Index::Median => "the median over the reference".to_owned(),
        Index::Mean => "the mean over the reference".to_owned(),
        Index::Nearest(few) => format!("the mean over the nearest {few} in the reference"),
    };
    format!("{how} of {}", pairing.metric().meaning_of_score())
}

/// A reader knows any conditions as `where`, but the reference's have a field of their own.
fn naming_reference_where(mut error: Error) -> Error {
    if let Error::Input { problem, .. } = &mut error {
        *problem = problem.renaming("where", "reference_where");
    }
    error
}
