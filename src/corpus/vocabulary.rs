//! A model's words, and the map from any corpus's words to them.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::hashed_words::HashedWords;
use super::stopped_phrases::StoppedPhrases;
use super::{Corpus, FilterReport, Origin};
use crate::input::ReadSettings;
use crate::message::switch;
use crate::progress::stop_if_cancelled;
use crate::store::{Container, ContainerWriter, Strings};
use crate::text::{Language, Reduction, Tokenizer, is_code, parts};
use crate::{Error, Feature, Result};

/// A model's words, with the rules that map any corpus's words to them.
///
/// Words are in falling frequency, with ties in byte order. Imported words keep their file's order.
#[derive(Debug, Clone, PartialEq)]
pub struct Vocabulary {
    pub(super) description: Description,
    pub(super) words: Strings,
    pub(super) counts: Vec<u64>,
    pub(super) document_counts: Vec<u64>,
    /// The ids, sorted by their words. Only an index stores them, so that a query's few words are
    /// found without hashing all the others.
    pub(super) byte_order: Vec<u32>,
}

const BYTE_ORDER: &str = "vocabulary.byte_order";

/// Finds the id of a word.
enum WordIds<'a> {
    Hashed(HashMap<&'a str, u32>),
    Sorted(&'a Vocabulary),
}

impl WordIds<'_> {
    fn get(&self, word: &str) -> Option<u32> {
        match self {
            Self::Hashed(ids) => ids.get(word).copied(),
            Self::Sorted(vocabulary) => {
                let spelling = |&id: &u32| &vocabulary.words[id as usize];
                let order = &vocabulary.byte_order;
                let up_to = &order[..order.partition_point(|id| spelling(id) <= word)];
                up_to.last().filter(|id| spelling(id) == word).copied()
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(super) tokenizer: Tokenizer,
    /// The language whose clitics are cut from words before they are looked up.
    pub(super) clitics: Option<Language>,
    pub(super) report: FilterReport,
    /// Whether the words came from a count file or an import, and so met no tokeniser.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) verbatim: bool,
    #[serde(default, skip_serializing_if = "Reduction::is_none")]
    pub(super) reduction: Reduction,
    /// Stop words whose root is in the vocabulary, as `will` is by `willing`. Word vectors have
    /// every word that was dropped for any reason but being rare.
    #[serde(default, skip_serializing_if = "HashedWords::is_empty")]
    pub(super) stopped: HashedWords,
    #[serde(default, skip_serializing_if = "StoppedPhrases::is_empty")]
    pub(super) stopped_phrases: StoppedPhrases,
    #[serde(default = "Origin::of_format_1")]
    pub(super) origin: Origin,
    /// Runs of words without their clitics, joined by spaces, in byte order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) phrases: Vec<String>,
    /// Whether a code also counts as each of its parts, so that `covid` finds `covid-19`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) counts_parts: bool,
}

impl Description {
    pub(super) fn without_clitic<'a>(&self, word: &'a str) -> &'a str {
        self.clitics
            .filter(|_| word.contains('\'') && !word.contains(' ') && !self.is_protected(word))
            .map_or(word, |language| {
                without_clitics([language].into_iter().chain(self.report.languages()), word)
            })
    }

    pub(super) fn is_protected(&self, word: &str) -> bool {
        let terms = &self.origin.reading.protected_terms;
        terms
            .binary_search_by(|term| term.as_str().cmp(word))
            .is_ok()
    }

    /// What a word without its clitic counts as. Codes and protected terms have no stems.
    pub(super) fn root<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let is_kept_whole = || self.is_protected(word) || (self.keeps_codes() && is_code(word));
        match self.reduction.is_none() || is_kept_whole() {
            true => self.reduction.plain(word),
            false => self.reduction.root(word),
        }
    }

    /// Whether its words were cut by today's rules.
    pub(super) fn keeps_codes(&self) -> bool {
        self.tokenizer == Tokenizer::Unicode && !self.verbatim
    }

    /// A word as it meets a stop list.
    pub(super) fn spelling(&self, word: &str) -> String {
        self.reduction.plain(self.without_clitic(word)).into_owned()
    }
}

/// `word` without the clitic that one of the languages finds. Where they disagree, as English and
/// Italian do on `moon's`, the longer part is the word.
pub(super) fn without_clitics(languages: impl Iterator<Item = Language>, word: &str) -> &str {
    let cut = languages.map(|language| language.without_clitic(word));
    let shortened = cut.filter(|bare| bare.len() < word.len());
    shortened.max_by_key(|bare| bare.len()).unwrap_or(word)
}

impl Vocabulary {
    /// One with no words, which has no rules for reading either, and so suits any corpus.
    pub(crate) fn empty() -> Self {
        let description = Description {
            tokenizer: Tokenizer::Unicode,
            clitics: None,
            report: FilterReport::default(),
            verbatim: true,
            reduction: Reduction::default(),
            stopped: HashedWords::default(),
            stopped_phrases: StoppedPhrases::default(),
            origin: Origin::imported(),
            phrases: Vec::new(),
            counts_parts: false,
        };
        Self {
            description,
            words: Strings::default(),
            counts: Vec::new(),
            document_counts: Vec::new(),
            byte_order: Vec::new(),
        }
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The words. A word's place here is its id in the model.
    pub fn words(&self) -> &Strings {
        &self.words
    }

    /// How often each word occurs in the corpus that the vocabulary was built from.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// In how many of that corpus's documents each word occurs.
    pub fn document_counts(&self) -> &[u64] {
        &self.document_counts
    }

    /// How new text must be cut up to meet these words.
    pub fn tokenizer(&self) -> Tokenizer {
        self.description.tokenizer
    }

    /// How the training text was read. Give it to new text as [`ReadOptions::model`](crate::input::ReadOptions::model).
    pub fn reading(&self) -> &ReadSettings {
        &self.description.origin.reading
    }

    pub(crate) fn reading_mut(&mut self) -> &mut ReadSettings {
        &mut self.description.origin.reading
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.description.origin
    }

    /// How words are made to count as one.
    pub(crate) fn reduction(&self) -> Reduction {
        self.description.reduction
    }

    /// What a token is looked up as. None for a stop word that might pass for another word.
    pub(crate) fn form<'a>(&self, token: &'a str) -> Option<Cow<'a, str>> {
        let word = self.description.without_clitic(token);
        let stopped = &self.description.stopped;
        (stopped.is_empty() || !stopped.contains(&self.reduction().plain(word)))
            .then(|| self.description.root(word))
    }

    /// Whether a form that is not among the words was left out on purpose.
    pub(crate) fn has_dropped(&self, form: &str) -> bool {
        self.description.stopped.contains(form)
    }

    /// What was left out, and why.
    pub fn report(&self) -> &FilterReport {
        &self.description.report
    }

    /// For each of the corpus's words, its id here. To find phrases too, give the [`phrased`](Self::phrased) corpus.
    pub fn map(&self, corpus: &Corpus) -> Result<Vec<Option<u32>>> {
        let both_tokenized = corpus.has_word_order() && !self.description.verbatim;
        if both_tokenized && corpus.tokenizer().normalizes() != self.tokenizer().normalizes() {
            let (corpus_way, model_way) = match self.tokenizer().normalizes() {
                true => ("with", "without"),
                false => ("without", "with"),
            };
            let problem = format!(
                "it was read {corpus_way} {} and the model's training text {model_way}, \
                 so their words would not match\n  Give the raw text, which is read the model's way.",
                switch("pretokenized")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        if self.reading().strips_quoted() && corpus.reading.strip_quoted == Some(false) {
            let problem = format!(
                "it was read without {} and the model's training text with it\n  \
                Give the raw text, which is read the model's way, or prepare it with {}.",
                switch("strip_quoted"),
                switch("strip_quoted")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        if self.description.keeps_codes() {
            corpus.check_protected_terms(self.reading(), "the model's training text")?;
        }
        Ok(self.ids_of_tokens(corpus.words(), corpus))
    }

    /// For each of the corpus's words, the ids of its parts. Empty if parts do not count here.
    pub(crate) fn map_parts(&self, corpus: &Corpus) -> Vec<Box<[u32]>> {
        if !self.description.counts_parts || !corpus.has_word_order() {
            return Vec::new();
        }
        let known = self.word_ids();
        let words = corpus.words();
        let ids = |word: usize| {
            let parts = parts(self.description.without_clitic(&words[word])).into_iter();
            parts
                .filter_map(|part| known.get(&self.form(part)?))
                .collect()
        };
        (0..words.len()).into_par_iter().map(ids).collect()
    }

    /// Texts in memory, such as queries, cut up as the training text was.
    pub(crate) fn read_queries<T: AsRef<str>>(
        &self,
        texts: impl IntoIterator<Item = T>,
        tokenizer: Tokenizer,
    ) -> Corpus {
        let reading = self.reading().for_queries();
        super::builder::from_texts(texts, tokenizer, reading, Some(self.reading().turkish))
    }

    /// For words as they are in `corpus`. Where the tokeniser has folded those and not these,
    /// `paris` also finds `Paris`, and `#paris` does too.
    pub(super) fn ids_of_tokens(&self, words: &Strings, corpus: &Corpus) -> Vec<Option<u32>> {
        let known = self.word_ids();
        let id = |word| {
            stop_if_cancelled();
            known.get(&self.form(&words[word])?)
        };
        let mut ids: Vec<Option<u32>> = (0..words.len()).into_par_iter().map(id).collect();
        let unknown = ids
            .iter_mut()
            .zip(words.iter())
            .filter(|(id, _)| id.is_none());
        if self.is_verbatim() && corpus.has_word_order() && corpus.tokenizer().normalizes() {
            let forms = self.respelt(|word| corpus.tokenizer().fold(word));
            let find = |word: &str| known.get(word).or(forms.get(word).copied());
            for (id, word) in unknown {
                *id = forms
                    .get(word)
                    .copied()
                    .or_else(|| parts(word).into_iter().find_map(find));
            }
        } else if self.description.counts_parts && self.is_turkish() {
            // The I of a foreign word such as `COVID` has a dot, and many keyboards have no ı.
            let dotted = |word: &str| word.replace('ı', "i");
            let forms = self.respelt(|word| Some(dotted(word)));
            let find = |word: String| known.get(&word).or(forms.get(&word).copied());
            for (id, word) in unknown {
                *id = self.form(word).and_then(|form| find(dotted(&form)));
            }
        }
        ids
    }

    pub(crate) fn is_turkish(&self) -> bool {
        self.reading().turkish
            || (self.description.clitics).is_some_and(|language| language.code() == "tr")
    }

    /// The first word with each other spelling, of those that `respell` changes.
    fn respelt(&self, respell: impl Fn(&str) -> Option<String>) -> HashMap<String, u32> {
        let mut forms = HashMap::default();
        for (word, id) in self.words.iter().zip(0..) {
            if let Some(form) = respell(word).filter(|form| form != word) {
                forms.entry(form).or_insert(id);
            }
        }
        forms
    }

    /// For a word as the vocabulary spells it, or else as a text might.
    pub(crate) fn id_of_typed(&self, word: &str) -> Option<u32> {
        let ids = self.word_ids();
        let as_read = || ids.get(&self.form(&self.tokenizer().fold(word)?)?);
        ids.get(word).or_else(as_read)
    }

    pub(crate) fn ids_of<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<Option<u32>> {
        let ids = self.word_ids();
        words.map(|word| ids.get(word)).collect()
    }

    fn word_ids(&self) -> WordIds<'_> {
        match self.byte_order.is_empty() {
            true => WordIds::Hashed(self.index()),
            false => WordIds::Sorted(self),
        }
    }

    pub(super) fn index(&self) -> HashMap<&str, u32> {
        self.words.iter().zip(0..).collect()
    }

    /// Whether its words were cut by the tokeniser that keeps numbers and codes.
    pub(crate) fn keeps_codes(&self) -> bool {
        self.description.keeps_codes()
    }

    pub(crate) fn is_verbatim(&self) -> bool {
        self.description.verbatim
    }

    /// Adds the tensors, and returns the part that goes into the file's description.
    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        self.words.add_to(file, "vocabulary.words");
        file.add("vocabulary.counts", &self.counts);
        file.add("vocabulary.document_counts", &self.document_counts);
        self.description.clone()
    }

    /// Adds what lets the vocabulary that is read from this file look a few words up at once.
    pub(crate) fn add_byte_order_to(&self, file: &mut ContainerWriter) {
        let mut ids = Vec::from_iter(0..self.len() as u32);
        ids.par_sort_by_key(|&id| &self.words[id as usize]);
        file.add_owned(BYTE_ORDER, ids.into_iter());
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        if description.reduction.lemmatize {
            Feature::Lemmas.require("a model whose words are lemmas")?;
        }
        let vocabulary = Self {
            description,
            words: Strings::read(file, "vocabulary.words")?,
            counts: file.read("vocabulary.counts")?,
            document_counts: file.read("vocabulary.document_counts")?,
            byte_order: match file.has(BYTE_ORDER) {
                true => file.read(BYTE_ORDER)?,
                false => Vec::new(),
            },
        };
        let lengths = [vocabulary.counts.len(), vocabulary.document_counts.len()];
        let largest = vocabulary.byte_order.iter().copied().fold(0, u32::max);
        if largest as usize >= vocabulary.len() || lengths != [vocabulary.len(); 2] {
            return Err(file.damaged("its parts disagree on the vocabulary"));
        }
        Ok(vocabulary)
    }
}
