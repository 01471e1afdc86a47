//! Terms as features: the defaults that suit a classifier, and the terms that tell classes apart.

use rayon::prelude::*;

use super::table::Table;
use super::{Learner, TELLING_WORDS};
use crate::corpus::{FilterDefaults, TellingWords, VocabularyOptions};
use crate::models::tfidf::{TermWeighting, TfIdf, TfIdfParams};
use crate::{Corpus, Result};

/// Documents with no more tokens than this on average are short, as titles and requests are.
const MAX_SHORT_TOKENS: usize = 50;

impl Learner {
    /// Replaces the default filters, which suit topics. Every word stays, since `not` can decide a class.
    pub fn filters(given: &VocabularyOptions) -> VocabularyOptions {
        VocabularyOptions {
            defaults: FilterDefaults::Classifier,
            ..given.clone()
        }
    }

    /// The terms that suit this learner and corpus.
    ///
    /// Naive Bayes takes counts. The others take TF-IDF of the logs of counts, or stop words would
    /// outweigh the rest of a long document. Short documents have too few words to go by, so they
    /// take their pairs of words too.
    ///
    /// ```
    /// use semlat::models::{Model, classifier::Learner};
    /// use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};
    ///
    /// let mut corpus = Corpus::from_texts(["this is good", "this is not good"], Tokenizer::Unicode);
    /// corpus.put_column("label", ["praise", "blame"].into_iter().collect())?;
    /// let learner = Learner::Svm { cost: 1.0, seed: 1 };
    /// let filters = Learner::filters(&Default::default());
    /// let vocabulary = Vocabulary::build(&corpus, &filters)?;
    /// let terms = learner.default_terms(&corpus).fit(&corpus, vocabulary, &filters)?;
    /// let engine = Engine::default();
    /// let model = learner.fit(Model::TfIdf(terms.into()), &corpus, &engine, &Silent)?;
    /// let class = model.predict(&corpus, &engine, &Silent)?.class(1);
    /// assert_eq!(model.classes()[class].label, "blame");
    /// # Ok::<(), semlat::Error>(())
    /// ```
    pub fn default_terms(&self, corpus: &Corpus) -> TfIdfParams {
        let is_short =
            corpus.token_count() <= MAX_SHORT_TOKENS * corpus.filled_documents() as usize;
        let has_pairs = is_short && corpus.has_word_order();
        match self {
            Self::Bayes { .. } => TermWeighting::Count.params(1),
            Self::Svm { .. } | Self::Logistic { .. } => TfIdfParams {
                sublinear: true,
                damp_ngrams: true,
                ..TermWeighting::Tfidf.params(if has_pairs { 2 } else { 1 })
            },
        }
    }
}

impl Table {
    /// For each class, its most telling terms that are not all stop words.
    pub(super) fn telling_terms(
        &self,
        terms: &TfIdf,
        corpus: &Corpus,
    ) -> Result<Vec<TellingWords>> {
        let is_stop_word = terms.vocabulary().stop_word_flags(corpus)?;
        let may_tell = |term| terms.words_of(term).any(|word| !is_stop_word[word]);
        let allowed = Vec::from_iter((0..terms.term_count()).map(may_tell));
        let best = |scores: &mut dyn Iterator<Item = (u32, f64)>| {
            let scores = scores.filter(|&(term, _)| allowed[term as usize]);
            TellingWords::best(scores, TELLING_WORDS, |term| terms.term(term).into_owned())
        };
        Ok(match self {
            Self::Counts(bayes) => {
                let classes = bayes.telling().into_par_iter();
                classes
                    .map(|scores| best(&mut scores.into_iter()))
                    .collect()
            }
            Self::Weights(weights) => {
                let classes = weights.len() / terms.term_count();
                let of_class = |class: usize| {
                    let own = weights[class..].iter().step_by(classes);
                    best(&mut (0..).zip(own.map(|&weight| weight.into())))
                };
                (0..classes).into_par_iter().map(of_class).collect()
            }
        })
    }
}
