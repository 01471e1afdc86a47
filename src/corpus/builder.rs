//! Tokenising in parallel, with a result that does not depend on the number of threads.
//!
//! While one batch of documents is read, the batch before it is tokenised against the frozen word
//! table. Its new words are then numbered in input order.

use rayon::prelude::*;

use super::file::Tokens;
use super::interner::Interner;
use super::load::Loading;
use super::{Column, Corpus};
use crate::input::{MOST_TOKEN_BYTES, Reader, Record, Remark, Selection};
use crate::store::{Array, Strings};
use crate::text::Tokenizer;
use crate::{Error, Event, Result};

/// Text that one thread tokenises at a time.
const CHUNK_BYTES: usize = 1 << 16;
const CHUNKS_PER_THREAD: usize = 16;
/// Enough to notice a column that holds no ids.
const CHECKED_IDS: usize = 10_000;
/// So that very long documents are not held by the dozen.
const MOST_BATCH_BYTES: usize = 1 << 26;

pub(super) fn read(mut reader: Box<dyn Reader>, loading: Loading) -> Result<Corpus> {
    let Loading {
        source,
        options,
        observer,
        ..
    } = loading;
    let (mut selection, prefix) = (Selection::new(options), loading.id_prefix());
    let mut builder = Builder::new(loading.tokenizer);
    builder.texts = options.keep_text.then(Strings::default);
    let mut read_batch = || {
        fill_batch(|| {
            while let Some(mut record) = reader.next_record()? {
                if let Some(prefix) = prefix.as_ref().filter(|_| record.is_numbered) {
                    record.id = if reader.is_single() {
                        source.to_string()
                    } else {
                        format!("{prefix}{}", record.id)
                    };
                }
                if selection.keeps(&record.id, reader.columns(), |c| cell(&record, c)) {
                    return check_tokens(&record, loading).map(|()| Some(record));
                }
            }
            Ok(None)
        })
    };
    let mut batch = read_batch()?;
    while !batch.is_empty() {
        let (next, ()) = rayon::join(&mut read_batch, || builder.add(&batch));
        batch = next?;
        observer.report(Event::Read {
            documents: builder.ids.len(),
            tokens: builder.tokens.len(),
        })?;
    }
    for remark in reader.remarks() {
        match remark {
            Remark::Note(choice) => observer.report(Event::Took(&choice))?,
            Remark::Warning(warning) => observer.warn(&warning)?,
        }
    }
    // One of several shards may be empty.
    if !loading.is_part {
        selection.finish(source, reader.columns(), observer)?;
    }
    let corpus = builder.finish(source.to_string(), reader.columns());
    let mut seen = foldhash::HashSet::default();
    if let Some(id) = corpus
        .ids
        .iter()
        .take(CHECKED_IDS)
        .find(|&id| !seen.insert(id))
    {
        observer.warn(&format!("{source}: several documents have the id `{id:.60}`; --id-column names another column for it"))?;
    }
    drop(seen);
    Ok(corpus)
}

/// The usual tokeniser drops long runs by itself.
fn check_tokens(record: &Record, loading: Loading) -> Result<()> {
    let is_long = |text: &str| text.len() > MOST_TOKEN_BYTES;
    if loading.tokenizer == Tokenizer::Pretokenized
        && is_long(&record.text)
        && record.text.split_ascii_whitespace().any(is_long)
    {
        let problem = format!(
            "document {:.60} has a token over the limit of {MOST_TOKEN_BYTES} bytes; read it without --pretokenized",
            record.id
        );
        return Err(Error::input(loading.source, problem));
    }
    Ok(())
}

pub(super) fn from_texts<T: AsRef<str>>(
    texts: impl IntoIterator<Item = T>,
    tokenizer: Tokenizer,
) -> Corpus {
    let mut records = texts
        .into_iter()
        .zip(1u64..)
        .map(|(text, row)| Record::numbered(row, text.as_ref().to_owned()));
    let mut builder = Builder::new(tokenizer);
    while let Ok(batch) = fill_batch(|| Ok(records.next()))
        && !batch.is_empty()
    {
        builder.add(&batch);
    }
    builder.finish("the corpus".to_owned(), &[])
}

type Batch = Vec<Vec<Record>>;

fn fill_batch(mut next: impl FnMut() -> Result<Option<Record>>) -> Result<Batch> {
    let (mut batch, mut chunk, mut bytes, mut held) = (Batch::new(), Vec::new(), 0, 0);
    while batch.len() < CHUNKS_PER_THREAD * rayon::current_num_threads()
        && held < MOST_BATCH_BYTES
        && let Some(record) = next()?
    {
        bytes += record.text.len() + size_of::<Record>();
        held += record.text.len();
        chunk.push(record);
        if bytes >= CHUNK_BYTES {
            batch.push(std::mem::take(&mut chunk));
            bytes = 0;
        }
    }
    batch.extend((!chunk.is_empty()).then_some(chunk));
    Ok(batch)
}

fn cell(record: &Record, column: usize) -> &str {
    record.cells.get(column).map_or("", String::as_str)
}

struct Builder {
    tokenizer: Tokenizer,
    words: Interner,
    offsets: Vec<u64>,
    tokens: Vec<u32>,
    ids: Strings,
    columns: Vec<Strings>,
    texts: Option<Strings>,
}

/// A chunk's tokens. Words that the table lacked are numbered on from its end.
#[derive(Default)]
struct Tokenized {
    tokens: Vec<u32>,
    ends: Vec<usize>,
    new_words: Interner,
}

impl Builder {
    fn new(tokenizer: Tokenizer) -> Self {
        Self {
            tokenizer,
            words: Interner::default(),
            offsets: vec![0],
            tokens: Vec::new(),
            ids: Strings::default(),
            columns: Vec::new(),
            texts: None,
        }
    }

    fn add(&mut self, batch: &Batch) {
        let known = self.words.words().len() as u32;
        let chunks = batch.par_iter().with_max_len(1);
        let chunks: Vec<Tokenized> = chunks.map(|chunk| self.tokenize(chunk, known)).collect();
        for chunk in chunks {
            let new_words = chunk.new_words.words().iter();
            let new_ids: Vec<u32> = new_words.map(|word| self.words.intern(word)).collect();
            let start = self.tokens.len();
            let ends = chunk.ends.iter().map(|end| (start + end) as u64);
            self.offsets.extend(ends);
            self.tokens.extend(chunk.tokens.iter().map(|&id| {
                id.checked_sub(known)
                    .map_or(id, |new| new_ids[new as usize])
            }));
        }
        for record in batch.iter().flatten() {
            self.widen(record.cells.len());
            for (column, values) in self.columns.iter_mut().enumerate() {
                values.push(cell(record, column));
            }
            self.ids.push(&record.id);
            self.texts
                .iter_mut()
                .for_each(|texts| texts.push(&record.text));
        }
    }

    fn tokenize(&self, records: &[Record], known: u32) -> Tokenized {
        let mut chunk = Tokenized::default();
        for record in records {
            self.tokenizer.tokenize(&record.text, |word| {
                let id = self.words.get(word);
                let id = id.unwrap_or_else(|| known + chunk.new_words.intern(word));
                chunk.tokens.push(id);
            });
            chunk.ends.push(chunk.tokens.len());
        }
        chunk
    }

    /// A column that appears late is empty for the documents before it.
    fn widen(&mut self, columns: usize) {
        while self.columns.len() < columns {
            self.columns.push(self.ids.iter().map(|_| "").collect());
        }
    }

    fn finish(mut self, name: String, column_names: &[String]) -> Corpus {
        self.widen(column_names.len());
        let columns = column_names.iter().cloned().zip(self.columns);
        Corpus {
            name,
            tokenizer: self.tokenizer,
            words: self.words.into_words(),
            from_counts: false,
            offsets: Array::Owned(self.offsets),
            tokens: Tokens::Owned(self.tokens),
            ids: self.ids,
            texts: self.texts,
            phrasing: Default::default(),
            columns: columns
                .map(|(name, values)| Column { name, values })
                .collect(),
        }
    }
}
