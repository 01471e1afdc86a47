//! From a word as someone wrote it to its vector.
//!
//! A word is taken as written if the model has it, and else as the tokeniser would fold it, and
//! then as its stem or lemma. Imported
//! words met no tokeniser, so there `paris` also finds `Paris`. What is still unknown is left to the
//! n-grams.

use std::borrow::Cow;

use rayon::prelude::*;

use super::WordVectors;
use crate::message::field;
use crate::{Error, Result};

impl WordVectors {
    /// The id of a word of the vocabulary.
    pub fn find(&self, word: &str) -> Option<usize> {
        let words = self.vocabulary.words();
        let first = |is_it: &(dyn Fn(&str) -> bool + Sync)| {
            (0..words.len())
                .into_par_iter()
                .by_exponential_blocks()
                .find_first(|&id| is_it(&words[id]))
        };
        let fold = |word: &str| self.vocabulary.tokenizer().fold(word);
        let exact = |word: &str| first(&|other| other == word);
        let phrase = || {
            let parts = word.split([' ', '_']).map(fold).collect::<Option<Vec<_>>>();
            let phrase = parts.filter(|parts| parts.len() > 1)?.join(" ");
            exact(&self.vocabulary.form(&phrase)?)
        };
        let protected = || {
            let terms = &self.vocabulary.reading().protected_terms;
            exact(terms.iter().find(|term| **term == word.to_lowercase())?)
        };
        let turkish = || {
            let is_dotless = self.vocabulary.reading().turkish && word.contains('I');
            is_dotless.then(|| self.find(&word.replace('I', "ı")))?
        };
        exact(word)
            .or_else(protected)
            .or_else(turkish)
            .or_else(phrase)
            .or_else(|| {
                let form = fold(word)?;
                let folds_to_it = |other: &str| fold(other).is_some_and(|other| other == form);
                let reduced = || exact(&self.vocabulary.form(&form).filter(|_| self.is_reduced())?);
                exact(&form)
                    .or_else(reduced)
                    .or_else(|| (!self.is_folded()).then(|| first(&folds_to_it))?)
            })
    }

    /// Whether its words are stems or lemmas, or have lost their accents.
    pub(crate) fn is_reduced(&self) -> bool {
        !self.vocabulary.reduction().is_none()
    }

    /// As [`compose`](Self::compose), for a token as the tokeniser gives it.
    pub(super) fn compose_token(&self, token: &str) -> Result<Option<Vec<f32>>> {
        let form = self.ngrams.and_then(|_| self.vocabulary.form(token));
        form.filter(|form| !self.vocabulary.has_dropped(form))
            .map_or(Ok(None), |form| self.compose(&form))
    }

    /// Whether every word has been through the usual tokeniser.
    fn is_folded(&self) -> bool {
        !self.vocabulary.is_verbatim() && self.vocabulary.tokenizer().normalizes()
    }

    /// A word's vector. The error for one that has none lists near spellings.
    pub fn vector(&self, word: &str) -> Result<Cow<'_, [f32]>> {
        self.vector_of(self.find(word), word)?
            .ok_or_else(|| self.unknown(word))
    }

    /// `id` is what was found for the word.
    pub(crate) fn vector_of(
        &self,
        id: Option<usize>,
        word: &str,
    ) -> Result<Option<Cow<'_, [f32]>>> {
        if let Some(id) = id {
            return self.vectors.row(id).map(Some);
        }
        if word.contains(' ') {
            return Ok(None);
        }
        let form = self
            .is_folded()
            .then(|| self.vocabulary.tokenizer().fold(word))
            .flatten();
        Ok(self
            .compose_token(form.as_deref().unwrap_or(word))?
            .map(Cow::Owned))
    }

    fn unknown(&self, word: &str) -> Error {
        const MAX_SHOWN: usize = 5;
        let words = self.vocabulary.words();
        let wanted = word.to_lowercase();
        let len = wanted.chars().count();
        let max_edits = (len / 3).clamp(1, 3);
        let near = (0..words.len()).into_par_iter().filter_map(|id| {
            let is_like = words[id].chars().count().abs_diff(len) <= max_edits;
            let edits =
                is_like.then(|| strsim::osa_distance(&wanted, &words[id].to_lowercase()))?;
            (edits <= max_edits).then_some((edits, id))
        });
        let mut near: Vec<(usize, usize)> = near.collect();
        near.sort_unstable();
        let shown = near
            .iter()
            .take(MAX_SHOWN)
            .map(|&(_, id)| format!("`{}`", &words[id]));
        let advice = match Vec::from_iter(shown).join(", ") {
            _ if self.vocabulary.has_dropped(&wanted) => {
                "A stop list or another filter dropped it in training.".to_owned()
            }
            list if !list.is_empty() => format!("Near spellings: {list}."),
            _ if word.contains(' ') => {
                format!("Give one word at a time; {} adds another.", field("plus"))
            }
            _ => format!(
                "No word is spelt like it. Training drops rare words; see {}.",
                field("min_count")
            ),
        };
        Error::UnknownWord {
            word: word.to_owned(),
            advice: advice.into(),
        }
    }
}
