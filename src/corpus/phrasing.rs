//! A corpus in the tokens of a vocabulary: cut by its rules, and with its phrases as single tokens.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use foldhash::HashMap;

use super::breaks::BreaksBuilder;
use super::file::Tokens;
use super::interner::Interner;
use super::vocabulary::Description;
use super::{Corpus, Vocabulary};
use crate::Result;
use crate::store::Spill;
use crate::text::{Language, Tokenizer};

/// Lets every model borrow its view of a corpus, which is made once.
#[derive(Default)]
pub(super) struct Phrasing {
    /// Stands for the phrases that have been joined in this corpus.
    key: Option<u64>,
    /// A view of the same text, which holds the next in turn.
    view: OnceLock<Box<Corpus>>,
}

impl Phrasing {
    pub fn inherited(&self) -> Self {
        Self {
            key: self.key,
            view: OnceLock::new(),
        }
    }
}

impl Vocabulary {
    /// The corpus with this vocabulary's phrases as single tokens, or itself if there are none.
    ///
    /// For a vocabulary of semlat 0.1, its tokens are also cut as that release cut them.
    pub fn phrased<'a>(&self, corpus: &'a Corpus) -> Result<&'a Corpus> {
        let description = &self.description;
        let is_newer = corpus.is_newer_than(description.tokenizer);
        let has_phrases =
            !description.phrases.is_empty() || !description.stopped_phrases.is_empty();
        if !(is_newer || has_phrases && corpus.has_word_order()) {
            return Ok(corpus);
        }
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((
            &description.phrases,
            &description.stopped_phrases,
            description.tokenizer == Tokenizer::Unicode1,
            description
                .clitics
                .map(|_| Vec::from_iter(description.report.languages().map(Language::code))),
        ));
        let mut view = corpus;
        while view.phrasing.key != Some(key) {
            if view.phrasing.view.get().is_none() {
                let older = is_newer.then(|| corpus.in_released_tokens()).transpose()?;
                let words = older.as_ref().unwrap_or(corpus);
                let mut phrases = description.phrases.clone();
                phrases.extend(
                    description
                        .stopped_phrases
                        .found_in(words, |word| description.without_clitic(word))?,
                );
                let mut joined = words.with_phrases(&phrases, description)?;
                joined.phrasing.key = Some(key);
                // Another thread may have been first.
                drop(view.phrasing.view.set(Box::new(joined)));
            }
            view = view.phrasing.view.get().map_or(view, Box::as_ref);
        }
        Ok(view)
    }

    /// Runs of words that count as one, joined by spaces.
    pub fn phrases(&self) -> &[String] {
        &self.description.phrases
    }
}

impl Corpus {
    /// From the left, the longest phrase that starts at a token takes the place of its words.
    /// None crosses punctuation.
    pub(super) fn with_phrases(
        &self,
        phrases: &[String],
        description: &Description,
    ) -> Result<Self> {
        let mut forms = Interner::default();
        let mut words = Interner::default();
        // A tree: the node that a node and a form lead to, and the phrase that ends at each.
        let (mut edges, mut ends) = (HashMap::<(u32, u32), u32>::default(), vec![None]);
        for phrase in phrases {
            let last = phrase.split(' ').fold(0, |node, word| {
                *edges.entry((node, forms.intern(word))).or_insert_with(|| {
                    ends.push(None);
                    ends.len() as u32 - 1
                })
            });
            ends[last as usize] = Some(phrase.as_str());
        }
        let form_of = Vec::from_iter(
            self.words
                .iter()
                .map(|word| forms.get(description.without_clitic(word))),
        );
        let all = self.tokens()?;
        let mut ids = vec![None; self.words.len()];
        let mut tokens = Spill::zeroed(all.len())?;
        let mut offsets = vec![0];
        let mut len = 0;
        let mut breaks = BreaksBuilder::default();
        for span in self.spans() {
            for clause in self.breaks.clauses(span) {
                breaks.copy(&self.breaks, clause.start..clause.start + 1, len)?;
                let mut rest = &all[clause];
                while let Some(&first) = rest.first() {
                    let path = rest.iter().scan(0, |node, &word| {
                        *node = *edges.get(&(*node, form_of[word as usize]?))?;
                        Some(ends[*node as usize])
                    });
                    let longest = path
                        .zip(1..)
                        .filter_map(|(phrase, len)| Some((phrase?, len)))
                        .last();
                    tokens[len] = match longest {
                        Some((phrase, _)) => words.intern(phrase),
                        None => *ids[first as usize]
                            .get_or_insert_with(|| words.intern(&self.words[first as usize])),
                    };
                    len += 1;
                    rest = &rest[longest.map_or(1, |(_, len)| len)..];
                }
            }
            offsets.push(len as u64);
        }
        tokens.truncate(len);
        Ok(Self {
            breaks: breaks.finish(),
            ..self.with_tokens(words, Tokens::Owned(tokens), offsets)
        })
    }

    /// The same documents in other tokens, without their columns, texts or punctuation.
    pub(super) fn with_tokens(&self, words: Interner, tokens: Tokens, offsets: Vec<u64>) -> Self {
        Self {
            name: self.name.clone(),
            tokenizer: self.tokenizer,
            from_counts: false,
            reading: self.reading.clone(),
            words: words.into_words(),
            offsets: offsets.into(),
            tokens,
            breaks: Default::default(),
            ids: self.ids.clone(),
            columns: Vec::new(),
            texts: None,
            vectors: self.vectors.clone(),
            dates: self.dates.clone(),
            phrasing: Phrasing::default(),
            has_own_ids: self.has_own_ids,
            nested: Default::default(),
        }
    }
}
