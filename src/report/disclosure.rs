//! What a page may show. One that quotes no document shows nothing that only a single text has: no word,
//! no phrase, no id and no cell. Copies count as one text, and so do the pieces of one.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::corpus::{Column, DistinctTexts, SeenIn};
use crate::input::label_key;
use crate::message::switch;
use crate::models::Model;
use crate::models::tfidf::TfIdf;
use crate::store::Strings;
use crate::{Corpus, Error, Result};

/// By default it shows everything.
#[derive(Default)]
pub(super) struct Disclosure {
    /// For each of the model's terms, whether it is shown.
    terms: Option<Vec<bool>>,
    texts: Option<DistinctTexts>,
}

impl Disclosure {
    pub fn without_text(model: &Model, corpus: Option<&Corpus>) -> Result<Self> {
        let Some(corpus) = corpus else {
            return Self::by_training(model);
        };
        let texts = DistinctTexts::of(corpus)?;
        let terms = match ngrams_of(model) {
            Some(terms) => {
                let rows = terms.transform(corpus)?.vectors;
                let terms_of = |document| rows.row(document).iter().map(|weight| weight.column);
                texts.shared_terms(terms.term_count(), terms_of)
            }
            None => texts.shared_words(model.vocabulary(), corpus)?,
        };
        Ok(Self {
            terms: Some(terms),
            texts: Some(texts),
        })
    }

    fn by_training(model: &Model) -> Result<Self> {
        let training = match model {
            Model::Vectors(model) => model.training(),
            _ => None,
        };
        let Some(least) = training.and_then(|training| training.min_shared_count) else {
            let problem = format!(
                "with {} this model needs documents, since it does not record which of its words \
                only one text has\n  Give the documents that it was trained on.",
                switch("no_text")
            );
            return Err(Error::setting(problem));
        };
        let counts = model.vocabulary().document_counts().iter();
        Ok(Self {
            terms: Some(counts.map(|&count| count >= least).collect()),
            texts: None,
        })
    }

    pub fn shows(&self, term: usize) -> bool {
        self.terms.as_ref().is_none_or(|shown| shown[term])
    }

    /// As [`shows`](Self::shows), for terms that a model has stored spelt out.
    pub fn spelt_terms<'a>(&self, model: &'a Model) -> impl Fn(&str) -> bool + use<'a> {
        let spell = |term: usize| match ngrams_of(model) {
            Some(terms) => terms.term(term),
            None => model.vocabulary().words()[term].into(),
        };
        let shown = self.terms.as_ref().map(|terms| {
            HashSet::from_iter((0..terms.len()).filter(|&term| terms[term]).map(spell))
        });
        move |term| shown.as_ref().is_none_or(|shown| shown.contains(term))
    }

    /// An id may be a title or an address. It stays if only its digits set it apart, as in `post-17`.
    pub fn ids<'a>(&self, corpus: &'a Corpus) -> Cow<'a, Strings> {
        let ids = corpus.ids();
        if self.texts.is_none() {
            return Cow::Borrowed(ids);
        }
        let patterns: Strings = ids
            .iter()
            .map(|id| id.replace(char::is_numeric, ""))
            .collect();
        let shows = self.values(&patterns);
        let id = |document: usize| match shows(patterns[document].trim()) {
            true => ids[document].to_owned(),
            false => format!("Document {}", document + 1),
        };
        Cow::Owned((0..ids.len()).map(id).collect())
    }

    /// The column with the same groups, some of them under a number in place of their name.
    pub fn column(&self, column: Column) -> Column {
        if self.texts.is_none() {
            return column;
        }
        let rename = self.renaming(&column.values);
        Column {
            values: column.values.iter().map(rename).collect(),
            name: column.name,
        }
    }

    /// Gives what to call a value, by how many texts have it among `cells`.
    pub fn renaming<'a>(&self, cells: &'a Strings) -> impl FnMut(&str) -> String + use<'a> {
        let shows = self.values(cells);
        let mut numbers = HashMap::<String, usize>::default();
        move |value| {
            if shows(value.trim()) {
                return value.to_owned();
            }
            let next = numbers.len() + 1;
            let number = numbers.entry(value.trim().to_owned()).or_insert(next);
            format!("(withheld {number})")
        }
    }

    /// Tells whether a value has no letter, or is among the cells of several texts.
    fn values<'a>(&self, cells: &'a Strings) -> impl Fn(&str) -> bool + use<'a> {
        let seen = self.texts.as_ref().map(|texts| {
            let mut seen = HashMap::<String, SeenIn>::default();
            for (document, cell) in cells.iter().enumerate() {
                texts.add(seen.entry(label_key(cell)).or_default(), document);
            }
            seen
        });
        move |value| {
            let is_shared = |seen: &HashMap<String, SeenIn>| {
                seen.get(&label_key(value)) == Some(&SeenIn::Several)
            };
            !value.contains(char::is_alphabetic) || seen.as_ref().is_none_or(is_shared)
        }
    }
}

/// The model's terms, if they are more than its vocabulary's words.
fn ngrams_of(model: &Model) -> Option<&TfIdf> {
    let terms = match model.features() {
        Model::TfIdf(model) => model,
        Model::Lsa(model) => model.terms(),
        _ => return None,
    };
    (terms.term_count() > terms.vocabulary().len()).then_some(terms)
}
