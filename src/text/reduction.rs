//! Making several words count as one: without accents, as a lemma, or as a stem.
//!
//! Stored models depend on these rules as on the tokeniser's, so the two crates are pinned, and
//! tests/fixtures/roots/ records what they give.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use snowball_stemmers_rs::{Algorithm, Stemmer};

use super::characters::without_accents;
use super::{ArabicLetters, Language};
use crate::message::{field, switch};
use crate::{Error, Feature, Result};

/// The ways in which a vocabulary makes several words count as one. The default changes no word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reduction {
    /// Whether accents are removed, so that `café` is `cafe`.
    pub strip_accents: bool,
    /// Whether an English word counts as its dictionary form.
    pub lemmatize: bool,
    /// The language whose Snowball stemmer is used, if words are stemmed.
    pub stem: Option<Language>,
    /// The letters that the variants of Arabic script are folded to, if they are folded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arabic: Option<ArabicLetters>,
}

impl Reduction {
    /// Whether every word is left as it is.
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// Fails if `language` lacks what is asked for.
    pub(crate) fn check(self, language: Language) -> Result<Self> {
        if self.lemmatize {
            Feature::Lemmas.require(switch("lemmatize"))?;
        }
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
#[cfg(feature = "lemmas")]
fn lemma(word: &str) -> String {
    let singular = moult::singularize(word);
    let verb = moult::lemmatize(&singular, moult::PartOfSpeech::Verb);
    // Cutting -es off would turn `james` into `jam`.
    let is_misread = singular.ends_with("es") && moult::third_person_singular(&verb) != singular;
    match is_misread || (moult::is_noun(&singular) && !singular.ends_with("ing")) {
        true => singular.to_string(),
        false => verb.into_owned(),
    }
}

#[cfg(not(feature = "lemmas"))]
fn lemma(_: &str) -> String {
    unreachable!("this build neither makes nor opens a vocabulary of lemmas")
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The cells of a fixture's rows, without its header.
    fn rows(fixture: &str) -> Vec<Vec<&str>> {
        let lines = fixture.lines().filter(|line| !line.starts_with('#'));
        lines.map(|line| line.split('\t').collect()).collect()
    }

    fn stemming(language: Language) -> Reduction {
        Reduction {
            stem: Some(language),
            ..Default::default()
        }
    }

    #[test]
    fn english_lemmas_and_stems_are_those_that_stored_models_have() {
        let lemmatizing = Reduction {
            lemmatize: true,
            ..Default::default()
        };
        let rows = rows(include_str!("../../tests/fixtures/roots/english.tsv"));
        assert!(rows.len() > 5000);
        for row in rows {
            let [word, lemma, stem] = row[..] else {
                panic!("{row:?}")
            };
            assert_eq!(lemmatizing.root(word), lemma, "the lemma of {word}");
            assert_eq!(
                stemming(Language::ENGLISH).root(word),
                stem,
                "the stem of {word}"
            );
        }
    }

    #[test]
    fn every_other_stemmer_gives_the_stems_that_stored_models_have() {
        let mut listed = vec![Language::ENGLISH];
        for row in rows(include_str!("../../tests/fixtures/roots/others.tsv")) {
            let [code, word, stem] = row[..] else {
                panic!("{row:?}")
            };
            let language: Language = code.parse().unwrap();
            assert_eq!(
                stemming(language).root(word),
                stem,
                "the stem of {word} in {language}"
            );
            listed.push(language);
        }
        let known = stop_words::available_languages()
            .iter()
            .flat_map(|code| code.parse());
        for language in known.filter(|&language| algorithm(language).is_some()) {
            assert!(
                listed.contains(&language),
                "the fixture has no words in {language}"
            );
        }
    }
}
