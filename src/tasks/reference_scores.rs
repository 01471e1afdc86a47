//! Scoring documents by their likeness to a reference set, for `relevance` and `compare`.

use super::options::{Against, Opened, Reader};
use super::wording::counted;
use super::{Documents, ModelInput, Task};
use crate::analysis::{Calibration, CrossFit, Index, NarrowModel, Pairing};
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
        let reference = self.read_reference(task)?;
        let model = &self.opened.model;
        if let Some(narrow) = NarrowModel::find(model, &self.documents, &reference, &reference)? {
            warn_of_scores_by(&narrow, task);
        }
        self.score_under(&self.opened, &reference, engine, task)
    }

    /// As [`score`](Self::score), with the threshold for `recall`. The scores are those that the
    /// threshold is for, so some or all may come from other models than the one that was given.
    pub fn filter(
        &self,
        recall: f64,
        engine: &Engine,
        task: &Task,
    ) -> Result<(Scored, Calibration)> {
        let reference = self.read_reference(task)?;
        let whole = self.read_whole_source()?;
        let source = whole.as_ref().unwrap_or(&reference);
        let stand_in = self.stand_in(&reference, source, engine, task)?;
        let opened = stand_in.as_ref().unwrap_or(&self.opened);
        let mut scored = self.score_under(opened, &reference, engine, task)?;
        let cross_fit = CrossFit {
            model: &opened.model,
            options: opened.options(self.against.min_tokens),
            index: scored.index,
            documents: &self.documents,
            reference: &reference,
            source,
            // Precomputed vectors are taken to come from a model that treats all documents alike.
            treats_both_alike: stand_in.is_some() || opened.model.as_precomputed().is_some(),
        };
        let calibration =
            cross_fit.calibrate(&scored.pairing, &mut scored.scores, recall, engine, task)?;
        Ok((scored, calibration))
    }

    fn read_reference(&self, task: &Task) -> Result<Corpus> {
        let reader = self.reference_reader(&self.against.reference_where);
        let reference = self.opened.read("reference", self.source, reader, task);
        reference.map_err(naming_reference_where)
    }

    /// What the reference was picked from, since that may be the model's training corpus.
    fn read_whole_source(&self) -> Result<Option<Corpus>> {
        let model = &*self.opened.model;
        let is_picked = !self.against.reference_where.is_empty() && !self.source.is_pipe();
        let reader = self.reference_reader(&[]);
        (is_picked && model.as_precomputed().is_none())
            .then(|| reader.load_under(model, self.source, &Silent))
            .transpose()
    }

    /// The model that scores in place of a [`NarrowModel`], unless the user has said how theirs is to score.
    fn stand_in(
        &self,
        reference: &Corpus,
        source: &Corpus,
        engine: &Engine,
        task: &Task,
    ) -> Result<Option<Opened<'a>>> {
        let model = &self.opened.model;
        let Some(narrow) = NarrowModel::find(model, &self.documents, reference, source)? else {
            return Ok(None);
        };
        let measure = &self.against.measure;
        if measure.metric.is_some() || measure.needs_model() {
            warn_of_scores_by(&narrow, task);
            return Ok(None);
        }
        task.warn(format!(
            "scoring by TF-IDF instead: {narrow}, so it cannot tell other subjects from it\n  \
             Train on a wider corpus, or name a {} to score by the model even so.",
            field("metric")
        ));
        Ok(Some(self.opened.with_model(narrow.stand_in(engine)?)))
    }

    fn score_under(
        &self,
        opened: &Opened,
        reference: &Corpus,
        engine: &Engine,
        task: &Task,
    ) -> Result<Scored> {
        let space = opened.space(self.against.min_tokens)?;
        let space = space.with_extra_bytes(BYTES_PER_DOCUMENT);
        let pairing = space.pair(&self.documents, reference, engine, task)?;
        let chosen = self.against.index();
        let index = chosen.unwrap_or_else(|| pairing.default_index());
        let places = self.documents.own_places_in(reference)?;
        let scored = Scored {
            scores: pairing.relevance(index, &places, engine, task)?,
            meaning: meaning(index, &pairing),
            pairing,
            index,
        };
        self.describe(&scored, places.iter().flatten().count(), task);
        Ok(scored)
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
                ..=1 => format!("no known word{}", self.opened.model.outside_dropped()),
                least => format!("under {least} known tokens"),
            };
            let unscored = counted(unscored, "document");
            task.say("unscored", format!("{unscored} with {why}"));
        }
    }
}

fn warn_of_scores_by(narrow: &NarrowModel, task: &Task) {
    task.warn(format!(
        "{narrow}, so documents on other subjects may score as high, or higher\n  \
         Train on a wider corpus, or use TF-IDF."
    ));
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
