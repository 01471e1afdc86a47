//! Why a word is not in a vocabulary, as far as the vocabulary can know.

use std::collections::HashSet;

use super::Vocabulary;
use super::filter_options::{GIVEN_STOP_WORDS, Removed};
use super::languages::stop_filter;
use super::sieve::{BARE_NUMBERS, is_long_enough};
use crate::Message;
use crate::text::{Language, is_bare_number, is_code};

pub(crate) struct Absences<'a> {
    vocabulary: &'a Vocabulary,
    filters: Vec<Filter<'a>>,
}

/// What is known of the words that a filter takes out.
pub(crate) enum Filter<'a> {
    StopList(Language, HashSet<String>),
    Numbers,
    MinLength(Message, usize),
    Listed(&'a Removed),
    /// Rare words and the user's stop words are not recorded.
    Unrecorded(Message),
}

impl<'a> Absences<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        let report = vocabulary.report();
        let filter = |removed: &'a Removed| {
            let name = removed.filter.as_str();
            let shown = removed.name();
            let min_length = shown.value_of("min_length");
            if let Some(language) = report
                .languages()
                .find(|&language| stop_filter(language) == name)
            {
                let mut list = vocabulary.description.stop_list([language]);
                list.extend(removed.listed.iter().cloned());
                Filter::StopList(language, list)
            } else if let Some(length) = min_length.and_then(|length| length.parse().ok()) {
                Filter::MinLength(shown, length)
            } else if name == BARE_NUMBERS {
                Filter::Numbers
            } else if name == GIVEN_STOP_WORDS {
                Filter::Unrecorded("your own stop list".into())
            } else if removed.listed.is_empty() {
                Filter::Unrecorded(shown)
            } else {
                Filter::Listed(removed)
            }
        };
        Self {
            vocabulary,
            filters: report.removed.iter().map(filter).collect(),
        }
    }

    /// The filters that took any word out, in the order that they ran.
    pub fn filters(&self) -> &[Filter<'a>] {
        &self.filters
    }

    /// For a token that the vocabulary lacks. Where several reasons are possible, it gives them all.
    pub fn reason(&self, token: &str) -> String {
        let description = &self.vocabulary.description;
        let spelling = description.spelling(token);
        let word = description.without_clitic(token);
        let root = description.root(word);
        let filters = description.origin.filters.as_ref();
        let is_default_length = filters.is_none_or(|filters| filters.min_length.is_none());
        // The default length spares digits and emoji.
        let is_exempt = is_default_length && is_code(word);
        let mut possible = Vec::new();
        for filter in &self.filters {
            match filter {
                Filter::StopList(language, list) if list.contains(&spelling) => {
                    return format!("a stop word in {language}");
                }
                Filter::Numbers if is_bare_number(word) => return "a number".to_owned(),
                Filter::MinLength(name, length)
                    if !is_exempt && !is_long_enough(&root, *length) =>
                {
                    return format!("too short for {}", name.unspelt());
                }
                Filter::Listed(removed) if removed.listed.iter().any(|word| *word == root) => {
                    return format!("dropped by {}", removed.name().unspelt());
                }
                Filter::Unrecorded(name) => possible.push(name.unspelt()),
                _ => {}
            }
        }
        let mut phrases = self.vocabulary.phrases().iter();
        if let Some(phrase) = phrases.find(|phrase| phrase.split(' ').any(|part| part == word)) {
            return format!("known only within a phrase, such as `{phrase}`");
        }
        let is_imported = description.verbatim && filters.is_none();
        match possible.join(" or ") {
            filters if !filters.is_empty() => {
                format!("not in the training text, or dropped by {filters}")
            }
            _ if is_imported => "not among the model's words".to_owned(),
            _ => "not in the training text".to_owned(),
        }
    }
}
