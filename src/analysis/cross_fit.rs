//! The threshold of a relevance filter, and whether its recall can be promised.
//!
//! The reference's scores stand for the documents' only if the model treats the two alike. A model
//! knows its training text's words, and places that text more sharply than any other. So where it
//! was trained on one side only, each fold of the reference is scored by a model that has been
//! refitted to treat the fold as the documents are treated.

use super::reference_folds::ReferenceFolds;
use super::{Calibration, Doubt, Index, Pairing, SpaceOptions, Threshold, WordSource};
use crate::corpus::Exposure;
use crate::models::Model;
use crate::{Corpus, Engine, Observer, Result};

/// Shares of training text, or of dated text, that differ by no more than this count as the same.
const SHARE_MARGIN: f64 = 0.1;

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
    /// Whether the model is known to favour neither the documents nor the reference.
    pub treats_both_alike: bool,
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
        let outside = outside(self.documents, &own)?;
        let is_equal = self.treats_both_alike || outside.document_count() == 0;
        let trained = match is_equal {
            true => None,
            false => self.find_training()?,
        };
        let mut texts = texts_of(self.reference)?;
        // The pieces of a single text have only one another to be scored against.
        let places = pairing.other_places();
        if places.iter().all(|&at| texts[at] == texts[places[0]]) {
            texts = (0..texts.len()).collect();
        }

        let footing = match is_equal {
            true => Footing::Equal,
            false => self.footing(&outside, trained.as_ref())?,
        };
        let footing = match self.is_dated_alike(&outside, footing)? {
            true => footing,
            false => Footing::Doubtful(Doubt::Undated),
        };
        let (refitted, doubt) = match footing {
            Footing::Equal => (None, None),
            Footing::Doubtful(doubt) => (None, Some(doubt)),
            Footing::OneSided { has_reference } => {
                let folds = ReferenceFolds {
                    model: self.model,
                    options: self.options,
                    index: self.index,
                    reference: self.reference,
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

    /// Whether a dynamic model treats both sides' times alike. It reads a document without a time by
    /// the topics of all periods together, and would leave it out of a refit.
    fn is_dated_alike(&self, outside: &Corpus, footing: Footing) -> Result<bool> {
        let Some(timeline) = self.model.timeline() else {
            return Ok(true);
        };
        if outside.document_count() == 0 {
            return Ok(true);
        }
        let of_reference = timeline.dated_share(self.reference)?;
        let gap = (of_reference - timeline.dated_share(outside)?).abs();
        let must_join = matches!(
            footing,
            Footing::OneSided {
                has_reference: false
            }
        );
        let can_join =
            of_reference >= 1.0 - SHARE_MARGIN && timeline.reads_as_in_training(self.reference);
        Ok(gap <= SHARE_MARGIN && (can_join || !must_join))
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

    /// `outside` has the documents that are not in the reference.
    fn footing(&self, outside: &Corpus, trained: Option<&Corpus>) -> Result<Footing> {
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

/// The documents that have a token and no place in the reference. `places` has those places.
pub(super) fn outside(documents: &Corpus, places: &[Option<usize>]) -> Result<Corpus> {
    let is_outside = |&at: &usize| places[at].is_none() && !documents.span(at).is_empty();
    documents.subset(&Vec::from_iter((0..places.len()).filter(is_outside)))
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
