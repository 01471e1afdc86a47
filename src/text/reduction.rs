//! Making several words count as one: without accents, as a lemma, or as a stem.
//!
//! Stored models depend on these rules as on the tokeniser's, so the two crates are pinned.

use std::borrow::Cow;

use moult::PartOfSpeech::Verb;
use serde::{Deserialize, Serialize};
use snowball_stemmers_rs::{Algorithm, Stemmer};

use super::characters::without_accents;
use super::{ArabicLetters, Language};
use crate::message::{field, switch};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reduction {
    pub strip_accents: bool,
    pub lemmatize: bool,
    /// The language whose stemmer is used.
    pub stem: Option<Language>,
    /// Set where the variants of Arabic script are folded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arabic: Option<ArabicLetters>,
}

impl Reduction {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// Fails if `language` lacks what is asked for.
    pub(crate) fn check(self, language: Language) -> Result<Self> {
        let problem = if self.lemmatize && language != Language::ENGLISH {
            format!(
                "{} knows only English, and the text is taken as {language}\n  Use {}, or name the language with {}.",
                switch("lemmatize"),
                switch("stem"),
                field("language")
            )
        } else if self
            .stem
            .is_some_and(|language| algorithm(language).is_none())
        {
            format!(
                "there is no stemmer for {language}\n  Leave {} out, or name the language with {}.",
                field("stem"),
                field("language")
            )
        } else {
            return Ok(self);
        };
        Err(Error::setting(problem))
    }

    /// The word as it meets a stop list.
    pub(crate) fn plain(self, word: &str) -> Cow<'_, str> {
        let word = self
            .arabic
            .map_or(word.into(), |letters| letters.fold(word));
        match self.strip_accents && !word.is_ascii() {
            true => without_accents(&word).into(),
            false => word,
        }
    }

    /// Accents go last, since a stemmer needs them to know its suffixes.
    pub(crate) fn root(self, word: &str) -> Cow<'_, str> {
        if !self.lemmatize && self.stem.is_none() {
            return self.plain(word);
        }
        if word.contains(' ') {
            return Vec::from_iter(word.split(' ').map(|part| self.root(part)))
                .join(" ")
                .into();
        }
        let lemma = if self.lemmatize {
            lemma(word).into()
        } else {
            Cow::from(word)
        };
        let stem = self
            .stem
            .and_then(algorithm)
            .map(|algorithm| Stemmer::create(algorithm).stem(&lemma));
        self.plain(
            stem.as_deref()
                .filter(|stem| !stem.is_empty())
                .unwrap_or(&lemma),
        )
        .into_owned()
        .into()
    }
}

/// With no tagger, a word that can be a noun is taken as one, unless it ends in -ing.
fn lemma(word: &str) -> String {
    let singular = moult::singularize(word);
    let verb = moult::lemmatize(&singular, Verb);
    // Cutting -es off would turn `james` into `jam`.
    let is_misread = singular.ends_with("es") && moult::third_person_singular(&verb) != singular;
    match is_misread || (moult::is_noun(&singular) && !singular.ends_with("ing")) {
        true => singular.to_string(),
        false => verb.into_owned(),
    }
}

fn algorithm(language: Language) -> Option<Algorithm> {
    use Algorithm::*;
    Some(match language.code() {
        "ar" => Arabic,
        "ca" => Catalan,
        "cs" => Czech,
        "da" => Danish,
        "de" => German,
        "el" => Greek,
        "en" => Porter,
        "eo" => Esperanto,
        "es" => Spanish,
        "et" => Estonian,
        "eu" => Basque,
        "fa" => Persian,
        "fi" => Finnish,
        "fr" => French,
        "ga" => Irish,
        "hi" => Hindi,
        "hu" => Hungarian,
        "hy" => Armenian,
        "id" => Indonesian,
        "it" => Italian,
        "lt" => Lithuanian,
        "ne" => Nepali,
        "nl" => Dutch,
        "no" => Norwegian,
        "pl" => Polish,
        "pt" => Portuguese,
        "ro" => Romanian,
        "ru" => Russian,
        "st" => Sesotho,
        "sv" => Swedish,
        "ta" => Tamil,
        "tr" => Turkish,
        "uk" => Ukrainian,
        _ => return None,
    })
}
