//! The languages of a corpus, and the words that their stop lists disagree on.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::vocabulary::Description;
use super::{Corpus, FilterReport, LanguageChoice, VocabularyOptions};
use crate::text::{Language, is_code};

const SAMPLE_TOKENS: usize = 5000;
const SAMPLE_PASSAGES: usize = 200;
/// Enough to tell a language by, and seldom so much as to hold two.
const PASSAGE_TOKENS: usize = 30;

/// The name of a language's stop list among the filters.
pub(super) fn stop_filter(language: Language) -> String {
    format!("{language} stop words")
}

/// A report that has only the languages. It has none where nothing needs one.
pub(super) fn choose_languages(
    corpus: &Corpus,
    tokens: &[u32],
    options: &VocabularyOptions,
) -> FilterReport {
    if options.language.is_some() || (options.keep_all && !options.stem && !options.lemmatize) {
        return FilterReport {
            language: options.language.map(|given| (given, LanguageChoice::Given)),
            other_languages: options.other_languages.clone(),
            ..Default::default()
        };
    }
    let word = |&token: &u32| Some(&corpus.words()[token as usize]).filter(|word| !is_code(word));
    let sample = tokens.iter().step_by(tokens.len().div_ceil(SAMPLE_TOKENS));
    let (main, choice) = match Language::detect(&Vec::from_iter(sample.filter_map(word))) {
        Some(language) => (language, LanguageChoice::Detected),
        None => (Language::ENGLISH, LanguageChoice::Assumed),
    };
    let stride = passages(corpus, tokens).count().div_ceil(SAMPLE_PASSAGES);
    let sample = passages(corpus, tokens).step_by(stride.max(1));
    let sample =
        Vec::from_iter(sample.map(|passage| Vec::from_iter(passage.iter().filter_map(word))));
    FilterReport {
        language: Some((main, choice)),
        other_languages: detect_others(main, &sample),
        ..Default::default()
    }
}

/// The languages besides `main` that a real share of the passages are in, the commonest first.
///
/// The detector often errs on so few words, so its guess must be borne out by the stop lists.
fn detect_others(main: Language, passages: &[Vec<&str>]) -> Vec<Language> {
    const MIN_PERCENT: usize = 4;
    const MIN_PASSAGES: usize = 2;
    const MIN_OWN_STOP_WORDS: usize = 3;
    // A passage with this much of the main list is not worth the detector's time.
    const CLEAR_STOP_PERCENT: usize = 40;
    let main_list = main.stop_words();
    let guess = |passage: &Vec<&str>| {
        let words = Vec::from_iter(passage.iter().map(|word| word.to_lowercase()));
        let main_hits = words
            .iter()
            .filter(|word| main_list.contains(*word))
            .count();
        if 100 * main_hits >= CLEAR_STOP_PERCENT * words.len() {
            return None;
        }
        let language: Language = whatlang::detect_lang(&words.join(" "))?
            .code()
            .parse()
            .ok()?;
        (language != main).then_some((language, words, main_hits))
    };
    let mut guessed = IndexMap::<_, (Language, Vec<_>)>::new();
    let guesses: Vec<_> = passages.par_iter().filter_map(guess).collect();
    for (language, words, main_hits) in guesses {
        let entry = guessed
            .entry(language.code())
            .or_insert((language, Vec::new()));
        entry.1.push((words, main_hits));
    }
    let needed = (passages.len() * MIN_PERCENT)
        .div_ceil(100)
        .max(MIN_PASSAGES);
    let candidates = guessed.into_values().filter(|(_, own)| own.len() >= needed);
    let confirm = |(language, own): (Language, Vec<(Vec<String>, usize)>)| {
        let list = language.stop_words();
        let confirmed = own.iter().filter(|(words, main_hits)| {
            let hits = Vec::from_iter(words.iter().filter(|word| list.contains(*word)));
            let is_own = |word: &&&String| !main_list.contains(**word) && !is_letter(word);
            let distinct: HashSet<_> = hits.iter().filter(is_own).collect();
            hits.len() > *main_hits && distinct.len() >= MIN_OWN_STOP_WORDS
        });
        Some((language, confirmed.count())).filter(|&(_, count)| count >= needed)
    };
    let mut found = Vec::from_iter(candidates.filter_map(confirm));
    found.sort_by_key(|&(_, count)| Reverse(count));
    found.into_iter().map(|(language, _)| language).collect()
}

/// Tables, formulas and encoded data are full of single Latin letters, and so are some stop lists.
fn is_letter(word: &str) -> bool {
    word.len() == 1
}

/// The documents in short runs of tokens. A count file has none.
fn passages<'a>(corpus: &'a Corpus, tokens: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    let spans = corpus.spans().filter(|_| corpus.has_word_order());
    spans.flat_map(|span| tokens[span].chunks(PASSAGE_TOKENS))
}

/// Stop words of the other languages that the main one uses too, as English does German's `war`.
#[derive(Default)]
pub(super) struct SharedWords {
    /// The main language has so much of their use that they stay.
    pub kept: HashSet<String>,
    /// The rest, with those that it uses most first.
    pub dropped: Vec<String>,
}

impl SharedWords {
    /// A use is the main language's if its passage has a word that only that language lists, and no
    /// second word that only the other languages list. Lists that were asked for keep nothing.
    pub fn find(corpus: &Corpus, tokens: &[u32], description: &Description) -> Self {
        const MIN_KEPT_PERCENT: usize = 33;
        const MIN_NAMED_PERCENT: usize = 5;
        let report = &description.report;
        let Some((main, choice)) = report
            .language
            .filter(|_| !report.other_languages.is_empty())
        else {
            return Self::default();
        };
        let main_list = description.stop_list([main]);
        let others = description.stop_list(report.other_languages.iter().copied());
        let mut candidates = Vec::from_iter(others.difference(&main_list));
        candidates.sort_unstable();
        let mut is_main = Vec::new();
        let mut candidate_of = Vec::new();
        for word in corpus.words().iter() {
            let spelling = description.spelling(&word.to_lowercase());
            is_main.push(main_list.contains(&spelling) && !others.contains(&spelling));
            candidate_of.push(candidates.binary_search(&&spelling).ok());
        }
        let mut all_uses = vec![0; candidates.len()];
        let mut main_uses = vec![0; candidates.len()];
        for passage in passages(corpus, tokens) {
            let found = || {
                passage
                    .iter()
                    .filter_map(|&token| candidate_of[token as usize])
            };
            let first = found().next();
            let is_in_main = found().all(|candidate| Some(candidate) == first)
                && passage.iter().any(|&token| is_main[token as usize]);
            for candidate in found() {
                all_uses[candidate] += 1;
                main_uses[candidate] += usize::from(is_in_main);
            }
        }
        let mut used = Vec::from_iter((0..candidates.len()).filter(|&at| main_uses[at] > 0));
        used.sort_by_key(|&at| Reverse(main_uses[at]));
        let mut shared = Self::default();
        for at in used {
            let percent = 100 * main_uses[at] / all_uses[at];
            if percent >= MIN_KEPT_PERCENT && choice != LanguageChoice::Given {
                shared.kept.insert(candidates[at].clone());
            } else if percent >= MIN_NAMED_PERCENT && main_uses[at] > 1 {
                shared.dropped.push(candidates[at].clone());
            }
        }
        shared
    }
}

impl Description {
    /// The stop words of these languages, as the vocabulary spells them.
    pub(super) fn stop_list(
        &self,
        languages: impl IntoIterator<Item = Language>,
    ) -> HashSet<String> {
        let words = languages.into_iter().flat_map(Language::stop_words);
        words.map(|word| self.spelling(&word)).collect()
    }
}
