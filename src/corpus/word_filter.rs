//! Building a vocabulary: the forms of a corpus's words are counted, and put through the filters in order.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use rayon::prelude::*;

use super::filter_options::{FilterDefaults, StopWords, VocabularyOptions};
use super::interner::Interner;
use super::languages::{SharedWords, choose_languages};
use super::sieve::{BARE_NUMBERS, Candidate, Sieve};
use super::vocabulary::Description;
use super::{Corpus, Origin, Vocabulary};
use crate::message::{field, switch};
use crate::progress::stop_if_cancelled;
use crate::store::{FEWER_DOCUMENTS, reserve_memory};
use crate::text::{ArabicLetters, Language, Reduction, is_bare_number, parts};
use crate::{Error, Result};

/// For a word of the corpus: its spelling, its forms with their counts, and its place in the result.
const BYTES_PER_WORD: usize = 160;

impl Vocabulary {
    /// Counts the corpus's words, and keeps those that pass the filters. It fails if none is left.
    pub fn build(corpus: &Corpus, options: &VocabularyOptions) -> Result<Self> {
        let resolved = &options.resolved();
        let mut vocabulary = Self::build_with_phrases(corpus, resolved)?;
        vocabulary.description.origin = Origin::new(corpus, options);
        Ok(vocabulary)
    }

    /// `settled` takes the place of the stemming, lemmas and accents that `options` asks for.
    pub(super) fn build_with(
        corpus: &Corpus,
        options: &VocabularyOptions,
        settled: Option<Reduction>,
    ) -> Result<Self> {
        let (mut vocabulary, stopped) = Self::sift(corpus, options, settled)?;
        vocabulary.description.stopped.extend(stopped.iter());
        Ok(vocabulary)
    }

    /// The vocabulary, and apart from it the dropped words that it has to remember.
    pub(super) fn sift(
        corpus: &Corpus,
        options: &VocabularyOptions,
        settled: Option<Reduction>,
    ) -> Result<(Self, Vec<String>)> {
        let tokens = corpus.tokens()?;
        if tokens.is_empty() {
            let problem = format!(
                "the documents hold no words\n  Punctuation and addresses are \
                dropped. Check {}, or keep everything with {}.",
                field("text_column"),
                switch("pretokenized")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let words = corpus.words().len();
        let what = format!("choosing among {words} distinct words");
        let _memory = reserve_memory(words * BYTES_PER_WORD, &what, FEWER_DOCUMENTS)?;
        let report = choose_languages(corpus, tokens, options);
        let language = report.languages().next();
        let is_text = corpus.has_word_order() && corpus.tokenizer().normalizes();
        let arabic = ArabicLetters::of(corpus.words().iter());
        let asked = Reduction {
            arabic: arabic.filter(|_| is_text || options.strip_accents),
            strip_accents: options.strip_accents,
            lemmatize: options.lemmatize,
            stem: language.filter(|_| options.stem),
        };
        let mut description = Description {
            tokenizer: corpus.tokenizer(),
            clitics: language.filter(|_| !options.keep_all && corpus.tokenizer().normalizes()),
            verbatim: !corpus.has_word_order(),
            reduction: settled
                .map_or_else(|| asked.check(language.unwrap_or(Language::ENGLISH)), Ok)?,
            stopped: Default::default(),
            stopped_phrases: Default::default(),
            phrases: Vec::new(),
            counts_parts: false,
            origin: Origin::new(corpus, options),
            report,
        };
        description.counts_parts =
            description.keeps_codes() && options.defaults == FilterDefaults::Search;
        let mut spellings = Interner::default();
        let mut roots = Interner::default();
        let mut spelling_ids = Forms::default();
        for word in corpus.words().iter() {
            let word = description.without_clitic(word);
            let parts = description.counts_parts.then(|| parts(word));
            let forms = [word].into_iter().chain(parts.into_iter().flatten());
            spelling_ids.push(forms.map(|form| spellings.intern(description.without_clitic(form))));
        }
        let mut sieve = Sieve {
            corpus,
            options,
            protected: &corpus.reading.protected_terms,
            documents: corpus.filled_documents(),
            candidates: count_forms(corpus, &spellings, &spelling_ids)?,
            removed: Vec::new(),
        };
        // `keep_all` keeps stop words, though a stemmer may need the language.
        let has_lists = options.stop_words == StopWords::OfLanguage
            && (!options.keep_all || options.language.is_some());
        let mut stopped = HashSet::new();
        if has_lists {
            let shared = SharedWords::find(corpus, tokens, &description);
            for language in description.report.languages() {
                stopped.extend(sieve.remove_stop_words(language, &shared.kept, &description)?);
            }
            description.report.shared_stop_words = shared.dropped;
        }
        stopped.extend(sieve.remove_given_words(&description)?);
        if description.keeps_codes()
            && options.defaults == FilterDefaults::Topics
            && !options.keep_all
        {
            let advice = format!(
                "Keep them with {}, or check {}.",
                switch("keep_all"),
                field("text_column")
            );
            sieve.retain(BARE_NUMBERS.to_owned(), &advice, |c| {
                !is_bare_number(c.word)
            })?;
        }
        if !description.reduction.is_none() {
            let standing = sieve.words();
            let words = spellings.words();
            let root = |word| {
                stop_if_cancelled();
                standing
                    .contains(&words[word])
                    .then(|| description.root(&words[word]))
            };
            let found: Vec<_> = (0..words.len()).into_par_iter().map(root).collect();
            let root_ids: Vec<Option<u32>> = found
                .iter()
                .map(|root| Some(roots.intern(root.as_ref()?)))
                .collect();
            let mut ids = Forms::default();
            for word in 0..corpus.words().len() as u32 {
                ids.push(spelling_ids.of(word).filter_map(|id| root_ids[id]));
            }
            sieve.candidates = count_forms(corpus, &roots, &ids)?;
            // People list the stems that they see in their topics.
            sieve.remove_given_words(&description)?;
        }
        let mut unwanted = sieve.remove_short_words(description.keeps_codes())?;
        sieve.remove_rare_words()?;
        unwanted.extend(sieve.remove_widespread_words()?);
        sieve.keep_most_frequent()?;

        if let FilterDefaults::WordVectors { .. } = options.defaults {
            stopped.extend(unwanted.into_iter().map(str::to_owned));
        } else if description.reduction.is_none() {
            stopped.clear();
        } else {
            let standing = sieve.words();
            stopped.retain(|word| standing.contains(&*description.root(word)));
        }
        let stopped = stopped
            .iter()
            .map(|word| description.spelling(word))
            .collect();
        description.report.removed = sieve.removed;
        let kept = || sieve.candidates.iter();
        let vocabulary = Self {
            words: kept().map(|c| c.word).collect(),
            counts: kept().map(|c| c.count).collect(),
            document_counts: kept().map(|c| c.documents).collect(),
            byte_order: Vec::new(),
            description,
        };
        Ok((vocabulary, stopped))
    }
}

/// For each of a corpus's words, the forms that it counts as: its own, and those of its parts.
#[derive(Default)]
struct Forms {
    ids: Vec<u32>,
    spans: Vec<Range<u32>>,
}

impl Forms {
    fn push(&mut self, ids: impl Iterator<Item = u32>) {
        let start = self.ids.len() as u32;
        self.ids.extend(ids);
        self.spans.push(start..self.ids.len() as u32);
    }

    fn of(&self, word: u32) -> impl Iterator<Item = usize> {
        let Range { start, end } = self.spans[word as usize];
        let ids = self.ids[start as usize..end as usize].iter();
        ids.map(|&id| id as usize)
    }
}

/// The most frequent first.
fn count_forms<'a>(
    corpus: &Corpus,
    forms: &'a Interner,
    form_ids: &Forms,
) -> Result<Vec<Candidate<'a>>> {
    let form_of = |word: u32| form_ids.of(word);
    let words = forms
        .words()
        .iter()
        .zip(corpus.frequencies(forms.words().len(), form_of)?);
    let candidates = words.map(|(word, frequency)| Candidate {
        word,
        count: frequency.tokens,
        documents: frequency.documents,
    });
    let mut candidates = Vec::from_iter(candidates);
    candidates.par_sort_unstable_by_key(|c| (Reverse(c.count), c.word));
    Ok(candidates)
}
