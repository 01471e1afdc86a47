//! Scores of the reference that can stand for those of the documents, though the model was trained
//! on only one of the two.
//!
//! A model places its training text more sharply than other text, which moves every score. So each
//! fold of the reference is scored by a model that has been refitted to treat it as the documents
//! are treated.

use ndarray::Array2;
use rayon::prelude::*;

use super::{Index, Pairing};
use crate::models::Model;
use crate::models::topic::{Refit, TopicModel};
use crate::similarity::{Metric, Rows};
use crate::{Corpus, Engine, Event, Observer, Result, Silent};

const FOLDS: usize = 5;

pub struct CrossFit<'a> {
    pub model: &'a Model,
    pub documents: &'a Corpus,
    pub reference: &'a Corpus,
    /// What the reference was picked from, or else the reference. The more of the training text
    /// this holds, the better the refit.
    pub source: &'a Corpus,
    pub min_tokens: usize,
}

/// A vector for each reference document, and its known tokens.
type Placed = (Rows, Vec<usize>);

impl CrossFit<'_> {
    /// Whether a model of this kind can need it.
    pub fn suits(model: &Model) -> bool {
        matches!(model.features(), Model::Topics(_) | Model::Lsa(_))
    }

    /// Scores for [`Threshold::new`](super::Threshold::new), or None where the two are on an equal
    /// footing and [`Pairing::threshold`] serves.
    pub fn scores(
        &self,
        pairing: &Pairing,
        index: Index,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<f64>>> {
        // Neighbours in a file are often alike, as the posts of a thread are, so a fold is a block.
        let places = pairing.other_places();
        let folds = Vec::from_iter(places.chunks(places.len().div_ceil(FOLDS)));
        let Some(placed) = self.place(&folds, engine, observer)? else {
            return Ok(None);
        };

        let mut scores = Vec::new();
        for (fold, placed) in folds.iter().zip(placed) {
            scores.extend(self.score(fold, placed, (pairing.metric(), index), engine)?);
        }
        Ok((scores.len() >= 2).then_some(scores))
    }

    fn place(
        &self,
        folds: &[&[usize]],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<Placed>>> {
        let own = self.documents.places_in(self.reference)?;
        let outside = Vec::from_iter((0..own.len()).filter(|&document| own[document].is_none()));
        if outside.is_empty() || folds.len() < 2 {
            return Ok(None);
        }
        let outside = self.documents.subset(&outside)?;
        let report = |done: usize| {
            let (unit, done, planned) = ("fold", done as u64, folds.len() as u64);
            observer.report(Event::Iterated {
                unit,
                done,
                planned,
            })
        };
        let mut all = Vec::new();
        match self.model.features() {
            Model::Topics(model) => {
                let has_fitted = |corpus| model.trained_part(corpus).map(|part| part > Some(0.5));
                let is_trained = has_fitted(self.reference)?;
                if is_trained == has_fitted(&outside)? {
                    return Ok(None);
                }
                let trained = if is_trained { self.source } else { &outside };
                let refit = Refit::new(model, (self.reference, is_trained), trained, engine)?;
                for folds in folds.chunks(refit.folds_at_once()) {
                    let refitted = folds.par_iter().map(|fold| refit.changing(fold, engine));
                    for (fold, model) in folds.iter().zip(refitted.collect::<Vec<_>>()) {
                        all.push(shares(&model?, &refit.known_words(fold), engine)?);
                        report(all.len())?;
                    }
                }
            }
            Model::Lsa(model) => {
                let mut trained = None;
                for corpus in [self.reference, self.source, self.documents] {
                    if trained.is_none() && model.terms().vocabulary().was_built_from(corpus)? {
                        trained = Some(corpus);
                    }
                }
                let Some(trained) = trained else {
                    return Ok(None);
                };
                let holds = |corpus: &Corpus| -> Result<bool> {
                    let held = corpus.places_in(trained)?.iter().flatten().count();
                    Ok(2 * held as u64 > corpus.filled_documents())
                };
                let is_trained = holds(self.reference)?;
                if is_trained == holds(&outside)? {
                    return Ok(None);
                }
                for fold in folds {
                    let fold = self.reference.subset(fold)?;
                    all.push(model.place_after_refit(
                        self.reference,
                        trained,
                        (&fold, is_trained),
                        engine,
                    )?);
                    report(all.len())?;
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(all))
    }

    /// Each document of the fold against the rest of the reference.
    fn score(
        &self,
        fold: &[usize],
        (vectors, tokens): Placed,

        (metric, index): (Metric, Index),
        engine: &Engine,
    ) -> Result<Vec<f64>> {
        let (inside, rest): (Vec<usize>, Vec<usize>) = (0..tokens.len())
            .filter(|&document| tokens[document] >= self.min_tokens.max(1))
            .partition(|document| fold.binary_search(document).is_ok());
        if inside.is_empty() || rest.is_empty() {
            return Ok(Vec::new());
        }
        let (inside, rest) = (vectors.clone().select(&inside), vectors.select(&rest));
        let pairing = Pairing::of_rows(inside, Some(rest), metric)?;
        let scores = pairing.relevance(index, &[], engine, &Silent)?;
        Ok(scores.into_iter().flatten().collect())
    }
}

fn shares(model: &TopicModel, words: &[Vec<u32>], engine: &Engine) -> Result<Placed> {
    let mut all = Array2::<f32>::zeros((words.len(), model.topic_count()));
    let words_of = |document: usize, list: &mut Vec<u32>| list.extend(&words[document]);
    model.infer(words.len(), words_of, engine, &Silent, |batch| {
        all.slice_mut(ndarray::s![batch.documents, ..])
            .assign(&batch.shares);
        Ok(())
    })?;
    Ok((all.into(), words.iter().map(Vec::len).collect()))
}
