//! Corpora from what a program holds: token lists and counts, with their ids, texts and columns.

use std::sync::Arc;

use super::file::Tokens;
use super::interner::Interner;
use super::loading::Loading;
use super::{Corpus, builder};
use crate::input::{
    Content, InMemory, MAX_TOKEN_BYTES, ReadOptions, TokenLists, table_reader, text_reader,
};
use crate::progress::stop_if_cancelled;
use crate::store::{Spill, Strings};
use crate::text::Tokenizer;
use crate::{Error, Result};

/// As for a count file.
const MAX_COUNTED_TOKENS: u64 = u32::MAX as u64;

impl Loading<'_> {
    pub(super) fn in_memory(self, documents: &InMemory) -> Result<Corpus> {
        let Self {
            source, options, ..
        } = self;
        documents.check(options)?;
        let mut corpus = match documents.content() {
            Content::Table(columns) => {
                return builder::read(table_reader(columns, source, options)?, self);
            }
            Content::Texts(texts) => {
                return builder::read(text_reader(Arc::clone(texts), source, options), self);
            }
            Content::Tokens(lists) if options.model.is_some() && self.tokenizer.normalizes() => {
                return self.tokens_as_text(lists);
            }
            Content::Tokens(lists) => Corpus {
                // A query's signs and ids are read from its text.
                texts: options.are_queries.then(|| lists.joined()),
                ..Corpus::from_tokens(lists.iter())?
            },
            Content::Counts(matrix) => Corpus {
                tokenizer: self.tokenizer,
                ..Corpus::from_counts(matrix.rows(), &matrix.words)?
            },
        };
        if documents.is_empty() && !self.is_part {
            return Err(Error::input(source, "there are no documents"));
        }
        corpus.name = source.to_string();
        self.of_tokenized(corpus)
    }

    /// For a model that has its own way of cutting text.
    fn tokens_as_text(self, lists: &TokenLists) -> Result<Corpus> {
        // Tokens have no lines, and so no quotations to strip.
        let mut options = ReadOptions {
            strip_quoted: false,
            ..self.options.clone()
        };
        if let Some(model) = &mut options.model {
            model.strip_quoted = None;
        }
        let options = &options;
        let reader = text_reader(lists.joined().into(), self.source, options);
        builder::read(reader, Loading { options, ..self })
    }
}

impl Corpus {
    /// A corpus of token lists. Tokens are used exactly as given, and may contain spaces. Empty
    /// ones are skipped.
    pub fn from_tokens<T: AsRef<str>>(
        documents: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> Result<Self> {
        let mut words = Interner::default();
        let mut tokens = Vec::new();
        let mut offsets = vec![0];
        for document in documents {
            stop_if_cancelled();
            for token in document {
                match token.as_ref() {
                    "" => {}
                    token if token.len() <= MAX_TOKEN_BYTES => tokens.push(words.intern(token)),
                    _ => {
                        let problem = format!(
                            "document {} has a token of over {MAX_TOKEN_BYTES} bytes",
                            offsets.len()
                        );
                        return Err(Error::input("the corpus", problem));
                    }
                }
            }
            offsets.push(tokens.len() as u64);
        }
        Ok(Self::assembled(
            words,
            tokens.into(),
            offsets,
            Tokenizer::Pretokenized,
        ))
    }

    /// A corpus with no word order, as from a count file. Each row is a document, as pairs of a
    /// place in `words` and a count.
    ///
    /// # Panics
    ///
    /// If a place is past the words.
    pub fn from_counts(
        rows: impl IntoIterator<Item = Vec<(u32, u32)>>,
        words: &[impl AsRef<str>],
    ) -> Result<Self> {
        let mut known = Interner::default();
        let mut tokens = Spill::default();
        let mut offsets = vec![0];
        for mut row in rows {
            stop_if_cancelled();
            row.sort_unstable();
            let added: u64 = row.iter().map(|cell| u64::from(cell.1)).sum();
            if tokens.len() as u64 + added > MAX_COUNTED_TOKENS {
                return Err(Error::limit(format!(
                    "counts may come to at most {MAX_COUNTED_TOKENS} tokens"
                )));
            }
            for (word, count) in row.into_iter().filter(|cell| cell.1 > 0) {
                tokens.extend_from_slice(&vec![
                    known.intern(words[word as usize].as_ref());
                    count as usize
                ])?;
            }
            offsets.push(tokens.len() as u64);
        }
        Ok(Self {
            from_counts: true,
            ..Self::assembled(known, tokens, offsets, Tokenizer::Unicode)
        })
    }

    /// With ids that count from 1.
    fn assembled(
        words: Interner,
        tokens: Spill<u32>,
        offsets: Vec<u64>,
        tokenizer: Tokenizer,
    ) -> Self {
        Self {
            name: "the corpus".to_owned(),
            tokenizer,
            from_counts: false,
            reading: Default::default(),
            words: words.into_words(),
            ids: (1..offsets.len()).map(|row| row.to_string()).collect(),
            offsets: offsets.into(),
            tokens: Tokens::Owned(tokens),
            breaks: Default::default(),
            columns: Vec::new(),
            texts: None,
            vectors: None,
            dates: None,
            phrasing: Default::default(),
            has_own_ids: false,
            nested: Default::default(),
        }
    }

    /// Replaces the ids. It fails unless there is one for each document.
    pub fn set_ids(&mut self, ids: Strings) -> Result<()> {
        self.check_len("ids", &ids)?;
        self.ids = ids;
        self.has_own_ids = true;
        Ok(())
    }

    /// Sets the texts that the tokens were cut from, for reports to quote.
    pub fn set_texts(&mut self, texts: Strings) -> Result<()> {
        self.check_len("texts", &texts)
            .map(|()| self.texts = Some(texts))
    }

    /// Adds a column, or replaces the one of that name.
    pub fn put_column(&mut self, name: &str, values: Strings) -> Result<()> {
        self.check_len(&format!("values for `{name}`"), &values)
            .map(|()| self.set_column(name, values))
    }

    fn check_len(&self, what: &str, values: &Strings) -> Result<()> {
        let given = values.len();
        let documents = self.document_count();
        let problem = format!("it has {documents} documents, and there are {given} {what}");
        (given == documents)
            .then_some(())
            .ok_or_else(|| Error::input(&self.name, problem))
    }
}
