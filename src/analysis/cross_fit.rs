//! The threshold of a relevance filter, and whether its recall can be promised.
//!
//! The reference's scores stand for the documents' only if the model treats the two alike. A model
//! knows its training text's words, and places that text more sharply than any other. So where it
//! was trained on one side only, each fold of the reference is scored by a model that has been
//! refitted to treat the fold as the documents are treated.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use ndarray::Array2;
use rayon::prelude::*;

use super::{Index, Pairing, Space, SpaceOptions, Threshold, WordSource};
use crate::corpus::Exposure;
use crate::models::topic::{Method, Refit, TopicModel};
use crate::models::{Model, Retrainer};
use crate::similarity::{Rows, cut};
use crate::{Corpus, Engine, Error, Event, Observer, Result, Silent};

/// Shares of training text that differ by no more than this count as the same.
const SHARE_MARGIN: f64 = 0.1;

/// Scores by the documents' places in the reference.
type Scores = BTreeMap<usize, f64>;

/// What a relevance filter's threshold is calibrated from.
pub(crate) struct CrossFit<'a> {
    pub model: &'a Model,
    /// The options that the documents were scored with.
    pub options: SpaceOptions<'a>,
    pub index: Index,
    pub documents: &'a Corpus,
    pub reference: &'a Corpus,
    /// What the reference was picked from, or else the reference. A refit needs the model's whole
    /// training corpus, and looks for it here and in the documents.
    pub source: &'a Corpus,
}

/// A relevance filter's threshold, and whether its recall can be relied on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calibration {
    /// The threshold that the filter uses. Its recall holds only where there is no `doubt`.
    pub threshold: Threshold,
    /// Whether the threshold comes from refitted models.
    pub is_refitted: bool,
    /// Why the recall may not hold, if there is a reason.
    pub doubt: Option<Doubt>,
}

impl Calibration {
    /// The threshold, if its expected recall and its interval hold.
    pub fn promise(&self) -> Option<&Threshold> {
        self.doubt.is_none().then_some(&self.threshold)
    }
}

/// Why no recall can be promised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Doubt {
    /// It is not known whether the model was trained on the reference.
    #[error(
        "whether the model was trained on the reference could not be checked\n  \
         Train one on the reference and the documents together, or give a larger reference."
    )]
    Unchecked,
    /// The model was trained on more of the reference than of the documents, or the reverse.
    #[error(
        "the model was trained on more of one set than of the other\n  \
         Train one on the reference and the documents together."
    )]
    Mixed,
    /// The model needs a refit, and its whole training corpus is not among the inputs.
    #[error(
        "the model was trained on only one of the two sets, and its whole training corpus is not here to refit it\n  \
         Pick the reference from that corpus, or train a model on the reference and the documents together."
    )]
    NoTrainingText,
    /// The model needs a refit, and would take too long to train again.
    #[error(
        "the model was trained on only one of the two sets, and is too large to train again\n  \
         Train one on the reference and the documents together."
    )]
    TooLarge,
    /// The model needs a refit, and its training could not be repeated.
    #[error(
        "the model was trained on only one of the two sets, and could not be trained again in the same way\n  \
         Train one on the reference and the documents together."
    )]
    NotRepeatable,
    /// The model was refitted, but its kind or size puts each refit's scores on another scale.
    #[error(
        "the model was trained on only one of the two sets, and is word vectors or has many topics for its documents, so each refit scores differently\n  \
         Train one on the reference and the documents together."
    )]
    Unsteady,
    /// The model needs to be trained again, which would lose its merges and drops.
    #[error(
        "the model was trained on only one of the two sets, and its topics were edited, so it cannot be trained again\n  \
         Train one on the reference and the documents together, and edit that."
    )]
    Edited,
}

/// How the reference and the other documents stand to a model's training.
#[derive(Clone, Copy, PartialEq)]
enum Footing {
    Equal,
    OneSided { has_reference: bool },
    Doubtful(Doubt),
}

impl Footing {
    fn new(reference: Exposure, documents: Exposure) -> Self {
        // Even a few documents show as trained on if they are, so the unknown ones count as new.
        let of_documents = documents.trained_share().unwrap_or(0.0);
        let of_reference = reference.trained_share().unwrap_or(0.0);
        let gap = (of_reference - of_documents).abs();
        if reference == Exposure::Unknown {
            Self::Doubtful(Doubt::Unchecked)
        } else if gap <= SHARE_MARGIN {
            Self::Equal
        } else if gap >= 1.0 - SHARE_MARGIN {
            let has_reference = of_reference > of_documents;
            Self::OneSided { has_reference }
        } else {
            Self::Doubtful(Doubt::Mixed)
        }
    }
}

/// The work of scoring each fold of the reference by a model of its own.
struct Folds<'a> {
    fit: &'a CrossFit<'a>,
    pairing: &'a Pairing,
    /// As [`texts_of`] gives them for the reference.
    texts: &'a [usize],
    /// Whether the model was trained on the reference, so that a fold leaves and does not join.
    has_reference: bool,
    engine: &'a Engine,
    observer: &'a dyn Observer,
}

impl CrossFit<'_> {
    /// `pairing` is that of the documents with the reference, and `scores` are the documents'. After
    /// a refit, a document that is in the reference gets its score from there, like the threshold.
    pub fn calibrate(
        &self,
        pairing: &Pairing,
        scores: &mut [Option<f64>],
        recall: f64,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Calibration> {
        let own = self.documents.places_in(self.reference)?;
        let is_outside = |&at: &usize| own[at].is_none() && !self.documents.span(at).is_empty();
        let outside = Vec::from_iter((0..own.len()).filter(is_outside));
        let outside = self.documents.subset(&outside)?;
        let trained = self.find_training()?;
        let mut texts = texts_of(self.reference)?;
        // The pieces of a single text have only one another to be scored against.
        let places = pairing.other_places();
        if places.iter().all(|&at| texts[at] == texts[places[0]]) {
            texts = (0..texts.len()).collect();
        }

        let (refitted, doubt) = match self.footing(&outside, trained.as_ref())? {
            Footing::Equal => (None, None),
            Footing::Doubtful(doubt) => (None, Some(doubt)),
            Footing::OneSided { has_reference } => {
                if has_reference && self.knows_only_the_reference(trained.as_ref()) {
                    observer.warn(
                        "the model was trained on the reference alone, so other documents may score as high, or higher\n  \
                         It drops their own words, and has nowhere else to place the rest. Train on the reference and the documents together, or use TF-IDF.",
                    )?;
                }
                let folds = Folds {
                    fit: self,
                    pairing,
                    texts: &texts,
                    has_reference,
                    engine,
                    observer,
                };
                folds.refit(trained.as_ref())?
            }
        };
        let of_reference = match &refitted {
            Some(refitted) => {
                for (score, place) in scores.iter_mut().zip(own) {
                    *score = place.and_then(|at| refitted.get(&at).copied()).or(*score);
                }
                refitted.values().copied().collect()
            }
            None => pairing.reference_scores(self.index, &texts, engine, observer)?,
        };
        Ok(Calibration {
            threshold: Threshold::new(of_reference, recall)?,
            is_refitted: refitted.is_some(),
            doubt,
        })
    }

    /// The model's whole training corpus, if it is at hand.
    fn find_training(&self) -> Result<Option<Corpus>> {
        let find = |corpus: &Corpus| {
            let documents = self.model.features().find_training(corpus)?;
            documents.map(|found| corpus.subset(&found)).transpose()
        };
        for corpus in [self.source, self.reference, self.documents] {
            if let Some(trained) = find(corpus)? {
                return Ok(Some(trained));
            }
        }
        match self.reference.tokenizer() == self.documents.tokenizer() {
            true => find(&Corpus::joined(&[self.source, self.documents])?),
            false => Ok(None),
        }
    }

    /// For a model that was trained on the reference: whether its dense vectors can tell of nothing else.
    /// TF-IDF is spared, since its score rests on the words that two documents share.
    fn knows_only_the_reference(&self, trained: Option<&Corpus>) -> bool {
        let most = (1.0 + SHARE_MARGIN) * self.reference.filled_documents() as f64;
        !matches!(self.model.features(), Model::TfIdf(_))
            && trained.is_some_and(|trained| trained.filled_documents() as f64 <= most)
    }

    /// `outside` has the documents that are not in the reference.
    fn footing(&self, outside: &Corpus, trained: Option<&Corpus>) -> Result<Footing> {
        // Precomputed vectors are taken to come from a model that treats all documents alike.
        if outside.document_count() == 0 || self.model.as_precomputed().is_some() {
            return Ok(Footing::Equal);
        }
        let exposure = |corpus: &Corpus| match trained {
            Some(trained) => Exposure::among(corpus, trained),
            None => self.model.features().exposure(corpus),
        };
        // Word vectors that only say which words are alike are not refitted.
        if let Some(WordSource::Vectors(words)) = self.options.word_source
            && let Footing::OneSided { .. } | Footing::Doubtful(Doubt::Mixed) =
                Footing::new(words.exposure(self.reference)?, words.exposure(outside)?)
        {
            return Ok(Footing::Doubtful(Doubt::Mixed));
        }
        Ok(Footing::new(exposure(self.reference)?, exposure(outside)?))
    }
}

impl Folds<'_> {
    /// The reference's scores, by the best refit that can be had.
    fn refit(&self, trained: Option<&Corpus>) -> Result<(Option<Scores>, Option<Doubt>)> {
        let model = self.fit.model.features();
        let topics = match model {
            Model::Topics(topics) => Some(topics),
            _ => None,
        };
        // A sampler forgets documents that leave. Those that join settled topics never fit them as
        // well as those that shaped them.
        let can_resample = self.has_reference
            && topics.is_some_and(|topics| topics.training().method == Some(Method::Gibbs));
        let unsteady = (!is_steady(model)).then_some(Doubt::Unsteady);
        let doubt = match trained {
            None => Some(Doubt::NoTrainingText),
            Some(_) if can_resample => unsteady,
            Some(_) if topics.is_some_and(|topics| topics.is_edited()) => Some(Doubt::Edited),
            Some(_) if !Retrainer::is_quick(model) => Some(Doubt::TooLarge),
            Some(trained) => match self.by_retraining(trained)? {
                Some(scores) => return Ok((Some(scores), unsteady)),
                None => Some(Doubt::NotRepeatable),
            },
        };
        // Changed counts give a better threshold than none, even where they promise nothing.
        let scores = topics.map(|topics| self.by_changing_counts(topics, trained));
        Ok(match scores.transpose()?.flatten() {
            Some(scores) => (Some(scores), doubt),
            None => (None, doubt.or(Some(Doubt::NotRepeatable))),
        })
    }

    /// The reference's texts are dealt out in turn, since a file may be sorted by label or by date.
    fn folds(&self) -> Vec<Vec<usize>> {
        let count = fold_count(self.fit.model);
        let mut folds = vec![Vec::new(); count];
        let mut texts = IndexSet::new();
        for &document in self.pairing.other_places() {
            let (turn, _) = texts.insert_full(self.texts[document]);
            folds[turn % count].push(document);
        }
        folds.truncate(texts.len());
        folds
    }

    fn by_retraining(&self, trained: &Corpus) -> Result<Option<Scores>> {
        let Some(retrainer) = Retrainer::new(self.fit.model, trained) else {
            return Ok(None);
        };
        let folds = self.folds();
        let mut scores = Scores::new();
        for turns in cut(0..folds.len(), folds_together(self.fit.model)) {
            let score = |turn| self.score_retrained(&retrainer, trained, turn, &folds[turn]);
            let scored: Vec<_> = turns.clone().into_par_iter().map(score).collect();
            for scored in scored {
                match scored? {
                    Some(scored) => scores.extend(scored),
                    None => return Ok(None),
                }
            }
            self.report(turns.end)?;
        }
        Ok((scores.len() >= 2).then_some(scores))
    }

    /// Scores one fold by a model of its own. None if too little is left for a model of this size.
    fn score_retrained(
        &self,
        retrainer: &Retrainer,
        trained: &Corpus,
        turn: usize,
        fold: &[usize],
    ) -> Result<Option<Scores>> {
        let held = self.fit.reference.subset(fold)?;
        let places = trained.places_in(&held)?;
        let others = Vec::from_iter((0..places.len()).filter(|&at| places[at].is_none()));
        let corpus = match self.has_reference {
            true => trained.subset(&others)?,
            // A model fits each text less closely the more it has, so as many leave as join.
            false => {
                let kept = thinned(&others, fold.len().min(others.len() / 2), turn);
                Corpus::joined(&[&trained.subset(&kept)?, &held])?
            }
        };
        let scored = retrainer
            .fit(&corpus, self.engine)
            .and_then(|model| self.score_in(&model, &held, fold));
        match scored {
            Err(Error::Input { .. } | Error::Setting(_)) => Ok(None),
            scored => scored.map(Some),
        }
    }

    /// Each document of the fold against the rest of the reference.
    fn score_in(&self, model: &Model, held: &Corpus, fold: &[usize]) -> Result<Scores> {
        let reference = self.fit.reference;
        let is_outside = |document: &usize| fold.binary_search(document).is_err();
        let rest = Vec::from_iter((0..reference.document_count()).filter(is_outside));
        let mut space = Space::new(model, self.fit.options)?;
        // Word vectors of format 1 have no common direction, and the refit's scores must be like theirs.
        if self.fit.model.embedding().common_direction().is_none() {
            space = space.with_whole_vectors();
        }
        self.score(
            &space.pair(held, &reference.subset(&rest)?, self.engine, &Silent)?,
            fold,
        )
    }

    fn by_changing_counts(
        &self,
        model: &TopicModel,
        trained: Option<&Corpus>,
    ) -> Result<Option<Scores>> {
        let reference = self.fit.reference;
        let unedited = model.unedited();
        let refit = Refit::new(
            unedited,
            reference,
            self.has_reference,
            trained,
            self.engine,
        )?;
        let mut scores = Scores::new();
        let mut done = 0;
        for folds in self.folds().chunks(rayon::current_num_threads()) {
            let change = |fold: &Vec<usize>| refit.changing(fold).with_edits_of(model);
            let refitted: Vec<_> = folds.par_iter().map(change).collect();
            for (fold, model) in folds.iter().zip(refitted) {
                scores.extend(self.score_words(&model, &refit.known_words(fold), fold)?);
                done += 1;
                self.report(done)?;
            }
        }
        Ok((scores.len() >= 2).then_some(scores))
    }

    /// As [`score_in`](Self::score_in), from the known words of each reference document.
    fn score_words(
        &self,
        model: &TopicModel,
        words: &[Vec<u32>],
        fold: &[usize],
    ) -> Result<Scores> {
        let (inside, rest): (Vec<usize>, Vec<usize>) = (0..words.len())
            .filter(|&document| words[document].len() >= self.fit.options.min_tokens.max(1))
            .partition(|document| fold.binary_search(document).is_ok());
        if inside.is_empty() || rest.is_empty() {
            return Ok(Scores::new());
        }
        let mut shares = Array2::<f32>::zeros((words.len(), model.topic_count()));
        let words_of = |document: usize, list: &mut Vec<u32>| list.extend(&words[document]);
        model.infer(
            self.fit.reference,
            words_of,
            self.engine,
            &Silent,
            |batch| {
                let mut rows = shares.slice_mut(ndarray::s![batch.documents, ..]);
                rows.assign(&batch.shares);
                Ok(())
            },
        )?;
        let shares = Rows::from(shares);
        let held = shares.clone().select(&inside);
        let metric = self.pairing.metric();
        self.score(
            &Pairing::of_rows(held, Some(shares.select(&rest)), metric)?,
            &inside,
        )
    }

    /// `places` are those of the pairing's documents in the reference.
    fn score(&self, pairing: &Pairing, places: &[usize]) -> Result<Scores> {
        let scores = pairing.relevance(self.fit.index, &[], self.engine, &Silent)?;
        let placed = places.iter().zip(scores);
        Ok(placed
            .filter_map(|(&place, score)| Some((place, score?)))
            .collect())
    }

    fn report(&self, done: usize) -> Result<()> {
        self.observer.report(Event::Iterated {
            unit: "fold",
            done: done as u64,
            planned: self.folds().len() as u64,
        })
    }
}

/// The documents without `count` of them, which are evenly spaced from place `offset` on.
fn thinned(documents: &[usize], count: usize, offset: usize) -> Vec<usize> {
    let stays = |at: &usize| (at + offset) * count % documents.len() >= count;
    let places = (0..documents.len()).filter(stays);
    places.map(|at| documents[at]).collect()
}

/// Whether models trained on nearly the same documents give scores on the same scale.
fn is_steady(model: &Model) -> bool {
    match model {
        // With more, single documents get topics of their own.
        Model::Topics(model) => {
            2 * model.unedited().topic_count() <= model.training().filled_documents()
        }
        Model::Vectors(_) | Model::Precomputed(_) => false,
        Model::TfIdf(_) | Model::Lsa(_) | Model::Classifier(_) => true,
    }
}

/// Smaller folds make a refit more like the model, so there are more where training is cheap.
fn fold_count(model: &Model) -> usize {
    let tokens: u64 = model.vocabulary().counts().iter().sum();
    match (model.features(), tokens) {
        (Model::TfIdf(_), ..1_000_000) | (Model::Lsa(_), ..50_000) => 20,
        _ => 5,
    }
}

/// Training a small TF-IDF model is mostly serial and takes little memory, so each thread takes a fold.
fn folds_together(model: &Model) -> usize {
    let tokens: u64 = model.vocabulary().counts().iter().sum();
    match (model.features(), tokens) {
        (Model::TfIdf(_), ..5_000_000) => rayon::current_num_threads(),
        _ => 1,
    }
}

/// For each document, the first one that is a copy of it or a piece of the same text.
fn texts_of(corpus: &Corpus) -> Result<Vec<usize>> {
    let pieces = corpus.first_pieces();
    let copies = corpus.places_in(corpus)?.into_iter().enumerate();
    let first = |(document, copy): (usize, Option<usize>)| {
        let copy = copy.unwrap_or(document);
        pieces.as_ref().map_or(copy, |pieces| pieces[copy])
    };
    Ok(copies.map(first).collect())
}
