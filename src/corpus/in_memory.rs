//! Corpora from what a program holds: token lists and counts, with their ids, texts and columns.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Corpus;
use super::file::Tokens;
use super::interner::Interner;
use crate::input::{MAX_TOKEN_BYTES, PrintedLists, ReadOptions, TextReview};
use crate::store::{Spill, Strings};
use crate::text::{Tokenizer, without_quoted};
use crate::{Error, Observer, Result};

/// As for a count file.
const MAX_COUNTED_TOKENS: u64 = u32::MAX as u64;

impl Corpus {
    /// As [`from_texts`](Self::from_texts), with those of the options that apply to bare texts:
    /// whether to strip quotations and to keep placeholders, and `keep_text`. The texts are checked as a file's are.
    pub fn read_texts(
        texts: &[String],
        options: &ReadOptions,
        tokenizer: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Self> {
        const INPUT: &str = "the documents";
        let stripped: Option<Vec<String>> = options
            .strips_quoted()
            .then(|| texts.par_iter().map(|text| without_quoted(text)).collect());
        let mut review = TextReview::new(options, tokenizer);
        let mut lists = PrintedLists::default();
        let texts = stripped.as_deref().unwrap_or(texts).iter().map(|text| {
            let text = lists
                .joined(text)
                .map_or(Cow::Borrowed(text.as_str()), Cow::Owned);
            if review.keeps(&text) { text } else { "".into() }
        });
        let texts = Vec::from_iter(texts);
        for remark in lists.remarks(INPUT) {
            remark.report(INPUT, tokenizer, observer)?;
        }
        review.report(INPUT, observer)?;
        Ok(Self {
            texts: options.keep_text.then(|| texts.iter().collect()),
            ..super::builder::from_texts(texts, tokenizer, options.settings())
        })
    }

    /// Tokens are taken as they are, and may hold spaces. Empty ones are skipped.
    pub fn from_tokens<T: AsRef<str>>(
        documents: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> Result<Self> {
        let mut words = Interner::default();
        let mut tokens = Vec::new();
        let mut offsets = vec![0];
        for document in documents {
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

    /// Each row has places in `words` with their counts. The result is that of a count file.
    ///
    /// # Panics
    /// If a place is past the words.
    pub fn from_counts(
        rows: impl IntoIterator<Item = Vec<(u32, u32)>>,
        words: &[impl AsRef<str>],
    ) -> Result<Self> {
        let mut known = Interner::default();
        let mut tokens = Spill::default();
        let mut offsets = vec![0];
        for mut row in rows {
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
            phrasing: Default::default(),
            has_own_ids: false,
            nested: Default::default(),
        }
    }

    pub fn set_ids(&mut self, ids: Strings) -> Result<()> {
        self.check_len("ids", &ids)?;
        self.ids = ids;
        self.has_own_ids = true;
        Ok(())
    }

    /// The texts that the tokens were cut from, for reports to quote.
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
