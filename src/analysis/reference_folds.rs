//! Scoring each fold of a reference set by a model that is refitted without it, or with it.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use ndarray::Array2;
use rayon::prelude::*;

use super::{Doubt, Index, Pairing, Space, SpaceOptions};
use crate::models::topic::{Method, Refit, TopicModel};
use crate::models::{Model, Retrainer};
use crate::similarity::{Rows, cut};
use crate::store::reserve_memory;
use crate::{Corpus, Engine, Error, Event, Observer, Result, Silent};

/// Scores by the documents' places in the reference.
type Scores = BTreeMap<usize, f64>;

/// The work of scoring each fold of the reference by a model of its own.
pub(super) struct ReferenceFolds<'a> {
    pub model: &'a Model,
    pub options: SpaceOptions<'a>,
    pub index: Index,
    pub reference: &'a Corpus,
    /// That of the documents with the reference.
    pub pairing: &'a Pairing,
    /// For each reference document, a number that its copies and its text's other pieces share.
    pub texts: &'a [usize],
    /// Whether the model was trained on the reference, so that a fold leaves and does not join.
    pub has_reference: bool,
    pub engine: &'a Engine,
    pub observer: &'a dyn Observer,
}

impl ReferenceFolds<'_> {
    /// The reference's scores, by the best refit that can be had.
    pub fn refit(&self, trained: Option<&Corpus>) -> Result<(Option<Scores>, Option<Doubt>)> {
        let model = self.model.features();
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
        let count = fold_count(self.model);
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
        let Some(retrainer) = Retrainer::new(self.model, trained) else {
            return Ok(None);
        };
        let folds = self.folds();
        let mut scores = Scores::new();
        for turns in cut(0..folds.len(), folds_together(self.model)) {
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
        let held = self.reference.subset(fold)?;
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
        let reference = self.reference;
        let is_outside = |document: &usize| fold.binary_search(document).is_err();
        let rest = Vec::from_iter((0..reference.document_count()).filter(is_outside));
        let mut space = Space::new(model, self.options)?;
        // Word vectors of format 1 have no common direction, and the refit's scores must be like theirs.
        if self.model.embedding().common_direction().is_none() {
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
        let reference = self.reference;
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
        let folds = self.folds();
        // A model's variants are large, and are themselves changed side by side.
        let together = match model.variants() {
            Some(_) => 1,
            None => rayon::current_num_threads().min(folds.len()).max(1),
        };
        let copies = together * (1 + usize::from(model.is_edited()));
        let _memory = reserve_memory(
            copies * refit.bytes(),
            "refitting the model for a fold of the reference",
            "Train one on the reference and the documents together, which needs no refit.",
        )?;
        for folds in folds.chunks(together) {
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
            .filter(|&document| words[document].len() >= self.options.min_tokens.max(1))
            .partition(|document| fold.binary_search(document).is_ok());
        if inside.is_empty() || rest.is_empty() {
            return Ok(Scores::new());
        }
        let mut shares = Array2::<f32>::zeros((words.len(), model.topic_count()));
        let words_of = |document: usize, list: &mut Vec<u32>| list.extend(&words[document]);
        model.infer(self.reference, words_of, self.engine, &Silent, |batch| {
            let mut rows = shares.slice_mut(ndarray::s![batch.documents, ..]);
            rows.assign(&batch.shares);
            Ok(())
        })?;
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
        let scores = pairing.relevance(self.index, &[], self.engine, &Silent)?;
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
