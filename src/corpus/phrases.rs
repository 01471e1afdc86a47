//! Learning phrases: neighbours that are together far more often than chance would have them,
//! by normalised pointwise mutual information (Bouma, 2009).

use std::collections::{BTreeSet, HashSet};

use foldhash::HashMap;

use super::interner::Interner;
use super::vocabulary::Description;
use super::word_filter::choose_language;
use super::{Corpus, StopWords, Vocabulary, VocabularyOptions};
use crate::text::Tokenizer;
use crate::{Error, Result};

/// The second joins the phrases of the first, for up to four words.
const ROUNDS: usize = 2;
/// NPMI is highest for words that occur just once, side by side.
const LEAST_TOKENS: u64 = 5;

impl VocabularyOptions {
    pub const USUAL_PHRASE_THRESHOLD: f64 = 0.5;

    /// The user's stop words as tokens. An entry of several is a phrase, with spaces between them.
    pub(super) fn stop_entries(&self, tokenizer: Tokenizer) -> impl Iterator<Item = String> {
        let entries = self.given_stop_words();
        entries.map(move |entry| tokenizer.list_entry(entry).join(" "))
    }
}

impl Vocabulary {
    /// With the phrases that `options` has learned, and without those that its stop lists name. Both kinds
    /// are joined first, so that the words of a stopped phrase stay wherever else they occur.
    pub(super) fn build_with_phrases(corpus: &Corpus, options: &VocabularyOptions) -> Result<Self> {
        if let Some(threshold) = options.phrases {
            if !(threshold > 0.0 && threshold < 1.0) {
                return Err(Error::Setting(format!(
                    "--phrase-threshold must lie between 0 and 1, not {threshold}"
                )));
            }
            corpus.require_word_order("phrases")?;
        }
        let plain = Self::build_with(corpus, options, None)?;
        let entries = options.stop_entries(corpus.tokenizer);
        let stopped = BTreeSet::from_iter(entries.filter(|entry| entry.contains(' ')));
        if !corpus.has_word_order() || (options.phrases.is_none() && stopped.is_empty()) {
            return Ok(plain);
        }
        let language = plain.report().language;
        let options = &VocabularyOptions {
            language: language
                .map(|found| found.0)
                .filter(|_| !options.keep_all)
                .or(options.language),
            ..options.clone()
        };
        let mut phrases = Vec::from_iter(stopped.iter().cloned());
        if let Some(threshold) = options.phrases {
            let stop_words = stop_words(corpus, options)?;
            for round in 0..ROUNDS {
                let joined = corpus.with_phrases(&phrases, &plain.description)?;
                let mut found = collocations(&joined, &plain.description, &stop_words, threshold)?;
                found.retain(|phrase| phrase.matches(' ').count() > round);
                phrases.extend(found);
                phrases.sort_unstable();
                phrases.dedup();
            }
        }
        // A phrase that a filter drops would take its words with it.
        loop {
            let mut vocabulary = Self::build_with(
                &corpus.with_phrases(&phrases, &plain.description)?,
                options,
                None,
            )?;
            let (known, learned) = (vocabulary.index(), phrases.len());
            phrases.retain(|phrase| {
                stopped.contains(phrase)
                    || vocabulary
                        .form(phrase)
                        .is_some_and(|form| known.contains_key(&*form))
            });
            if phrases.len() == learned {
                vocabulary.description.phrases = phrases;
                vocabulary.description.report.language = language;
                return Ok(vocabulary);
            }
        }
    }
}

/// No phrase holds one. `of the` is none even for a model that keeps its stop words.
fn stop_words(corpus: &Corpus, options: &VocabularyOptions) -> Result<HashSet<String>> {
    let has_own = matches!(&options.stop_words, StopWords::List(own) if !own.is_empty());
    let filtering = VocabularyOptions {
        keep_all: false,
        ..options.clone()
    };
    let language = choose_language(corpus, corpus.tokens()?, &filtering).filter(|_| !has_own);
    let given = options.stop_entries(corpus.tokenizer);
    Ok(given
        .chain(language.into_iter().flat_map(|found| found.0.stop_words()))
        .collect())
}

fn collocations(
    corpus: &Corpus,
    description: &Description,
    stop_words: &HashSet<String>,
    threshold: f64,
) -> Result<Vec<String>> {
    let mut forms = Interner::default();
    let form_of = Vec::from_iter(
        corpus
            .words
            .iter()
            .map(|word| forms.intern(description.without_clitic(word))),
    );
    let forms = forms.into_words();
    let counts = corpus.frequencies(forms.len(), |word| Some(form_of[word as usize] as usize))?;
    let may_join = Vec::from_iter(forms.iter().zip(&counts).map(|(form, count)| {
        count.tokens >= LEAST_TOKENS
            && form.contains(char::is_alphanumeric)
            && !stop_words.contains(form)
            && !stop_words.contains(&form.to_lowercase())
    }));
    let (tokens, mut pairs) = (corpus.tokens()?, HashMap::<[u32; 2], u64>::default());
    for pair in corpus.spans().flat_map(|span| tokens[span].windows(2)) {
        let pair = [pair[0], pair[1]].map(|word| form_of[word as usize]);
        if pair[0] != pair[1] && pair.iter().all(|&form| may_join[form as usize]) {
            *pairs.entry(pair).or_default() += 1;
        }
    }
    let log_share = |count: u64| libm::log(count as f64 / tokens.len() as f64);
    let phrase = |(pair, together): ([u32; 2], u64)| {
        let [a, b] = pair.map(|form| form as usize);
        let npmi =
            (log_share(counts[a].tokens) + log_share(counts[b].tokens)) / log_share(together) - 1.0;
        // Initials and the letters of a formula.
        let are_letters = [a, b].iter().all(|&form| forms[form].len() == 1);
        (together >= LEAST_TOKENS && npmi >= threshold && !are_letters)
            .then(|| format!("{} {}", &forms[a], &forms[b]))
    };
    Ok(pairs.into_iter().filter_map(phrase).collect())
}
