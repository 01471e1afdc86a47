//! Vocabularies that are not built from one corpus: imported ones, and those that grow.

use std::cmp::Reverse;

use super::sieve::names_in;
use super::vocabulary::Description;
use super::{Corpus, Origin, Vocabulary, VocabularyOptions};
use crate::message::field;
use crate::store::Strings;
use crate::text::Tokenizer;
use crate::{Error, Result};

impl Vocabulary {
    /// Distinct words as another tool spelt and ordered them. A count that is not known is 0.
    pub(crate) fn verbatim(words: Strings, counts: Vec<u64>) -> Self {
        Self {
            description: Description {
                tokenizer: Tokenizer::Unicode,
                clitics: None,
                verbatim: true,
                report: Default::default(),
                reduction: Default::default(),
                stopped: Default::default(),
                stopped_phrases: Default::default(),
                phrases: Vec::new(),
                counts_parts: false,
                origin: Origin::imported(),
            },
            document_counts: vec![0; words.len()],
            byte_order: Vec::new(),
            words,
            counts,
        }
    }

    /// These words with the corpus's counts added, and its other words that pass the filters.
    pub(crate) fn extended(&self, corpus: &Corpus, filters: &VocabularyOptions) -> Result<Self> {
        let known = self.index();
        let entries = Vec::from_iter(filters.stop_entries(corpus));
        if let Some(word) = entries
            .iter()
            .find(|entry| known.contains_key(entry.as_str()))
        {
            return Err(Error::setting(format!(
                "the model already has the stop word `{word:.60}`, and {} cannot take a word out\n  \
                 Train a new model without it, or take it off the list.",
                field("update")
            )));
        }
        let mut earlier = self.clone();
        earlier
            .description
            .stopped_phrases
            .extend(entries.into_iter());
        earlier.with_words_of(earlier.phrased(corpus)?, filters)
    }

    fn with_words_of(&self, corpus: &Corpus, filters: &VocabularyOptions) -> Result<Self> {
        let ids = self.map(corpus)?;
        let added =
            corpus.frequencies(self.len(), |word| ids[word as usize].map(|id| id as usize))?;
        let old = added.iter().enumerate().map(|(id, added)| {
            (
                &self.words[id],
                self.counts[id] + added.tokens,
                self.document_counts[id] + added.documents,
            )
        });
        let mut entries: Vec<(&str, u64, u64)> = old.collect();
        let mut description = self.description.clone();
        description.origin.version = Origin::VERSION.to_owned();
        description.origin.given_stop_words += filters.given_stop_words().count();
        let earlier = description.origin.filters.as_ref();
        let mut filters = earlier
            .map_or_else(|| filters.clone(), |earlier| filters.or(earlier))
            .resolved();
        filters.extra_stop_words.extend(self.dropped_in(corpus));
        // The corpus has been read and mapped, so only its filters can fail here: then no word is new.
        let own = Self::sift(corpus, &filters, Some(self.reduction())).ok();
        if let Some((own, stopped)) = &own {
            let known = self.index();
            let is_unknown = |word: &&String| !known.contains_key(&*self.description.root(word));
            description
                .stopped
                .extend(stopped.iter().filter(is_unknown));
            // The stem of a stem may be another word.
            let ids = match self.reduction().is_none() {
                true => self.ids_of_tokens(&own.words, corpus),
                false => self.ids_of(own.words.iter()),
            };
            let new = ids.into_iter().enumerate().filter(|(_, id)| id.is_none());
            entries.extend(
                new.map(|(at, _)| (&own.words[at], own.counts[at], own.document_counts[at])),
            );
        }
        entries.sort_unstable_by_key(|&(word, count, _)| (Reverse(count), word));
        Ok(Self {
            description,
            words: entries.iter().map(|entry| entry.0).collect(),
            counts: entries.iter().map(|entry| entry.1).collect(),
            document_counts: entries.iter().map(|entry| entry.2).collect(),
            byte_order: Vec::new(),
        })
    }

    /// The spellings and roots in a corpus that this vocabulary remembers dropping.
    fn dropped_in(&self, corpus: &Corpus) -> Vec<String> {
        let forms = corpus.words().iter().flat_map(|word| {
            let root = self.description.root(self.description.without_clitic(word));
            let spelling = self.description.spelling(word);
            let names = names_in(&spelling).map(str::to_owned);
            Vec::from_iter(names.chain([root.into_owned()]))
        });
        forms.filter(|form| self.has_dropped(form)).collect()
    }
}
