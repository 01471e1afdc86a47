//! Tokenising in parallel, with a result that does not depend on the number of threads.
//!
//! While one batch of documents is read, the batch before it is tokenised against the frozen word
//! table. Its new words are then numbered in input order.

use rayon::prelude::*;

use super::breaks::BreaksBuilder;
use super::file::Tokens;
use super::interner::Interner;
use super::loading::Loading;
use super::{Column, Corpus};
use crate::input::{MAX_TOKEN_BYTES, ReadSettings, Reader, Record, Selection, TextReview};
use crate::message::{field, switch};
use crate::progress::stop_if_cancelled;
use crate::store::{Charge, FEWER_DOCUMENTS, Spill, Strings, StringsBuilder};
use crate::text::{Tailoring, Tokenizer, is_turkish_corpus};
use crate::{Error, Event, Result};

/// Text that one thread tokenises at a time.
const CHUNK_BYTES: usize = 1 << 16;
const CHUNKS_PER_THREAD: usize = 16;
/// Enough to notice a column that holds no ids.
const CHECKED_IDS: usize = 10_000;
/// So that very long documents are not held by the dozen.
const MAX_BATCH_BYTES: usize = 1 << 26;
/// For a distinct word's spelling, and its entry in a table that is doubling.
const BYTES_PER_WORD: usize = 72;

pub(super) fn read(mut reader: Box<dyn Reader>, loading: Loading) -> Result<Corpus> {
    let Loading {
        source,
        options,
        observer,
        ..
    } = loading;
    let mut selection = Selection::new(options);
    let prefix = loading.id_prefix();
    let mut builder = Builder {
        offsets: Spill::zeroed(1)?,
        ..Builder::new(loading.tokenizer, options.settings(), loading.turkish)
    };
    let mut cells = Cells {
        ids: StringsBuilder::new(0)?,
        columns: Vec::new(),
        len: 0,
        has_own_ids: false,
    };
    let mut texts = options
        .keep_text
        .then(|| StringsBuilder::new(0))
        .transpose()?;
    let mut review = TextReview::new(options, loading.tokenizer);
    let mut read_batch = || {
        fill_batch(|| {
            while let Some(mut record) = reader.next_record()? {
                stop_if_cancelled();
                if let Some(prefix) = prefix.as_ref().filter(|_| record.is_numbered) {
                    record.id = if reader.is_single() {
                        source.to_string()
                    } else {
                        format!("{prefix}{}", record.id)
                    };
                }
                if selection.keeps(&record.id, reader.columns(), |c| cell(&record, c)) {
                    if !review.keeps(&record.text) {
                        record.text.clear();
                    }
                    return check_tokens(&record, loading).map(|()| Some(record));
                }
            }
            Ok(None)
        })
    };
    let mut memory = Charge::growing();
    let mut batch = read_batch()?;
    while !batch.is_empty() {
        let add = || {
            builder.add(&batch)?;
            let bytes = builder.words.words().len() * BYTES_PER_WORD;
            memory.grow_to(bytes, "the table of distinct words", FEWER_DOCUMENTS)?;
            batch.iter().flatten().try_for_each(|record| {
                texts
                    .as_mut()
                    .map(|texts| texts.push(&record.text))
                    .transpose()?;
                cells.add(record)
            })
        };
        let (next, added) = rayon::join(&mut read_batch, add);
        batch = added.and(next)?;
        observer.report(Event::Read {
            documents: cells.len,
            tokens: builder.tokens.len(),
        })?;
    }
    for remark in reader.remarks() {
        remark.report(&source.to_string(), loading.tokenizer, observer)?;
    }
    review.report(&source.to_string(), observer)?;
    if builder.reading.turkish && loading.turkish.is_none() {
        observer.guess(&format!(
            "the short texts of {source} as Turkish, like its first documents, so `KIRMIZI` is `kırmızı`"
        ))?;
    }
    // One of several shards may be empty.
    if !loading.is_part {
        selection.finish(source, reader.columns(), observer)?;
    }
    cells.widen(reader.columns().len())?;
    let columns = reader.columns().iter().cloned().zip(cells.columns);
    let corpus = Corpus {
        name: source.to_string(),
        columns: columns
            .map(|(name, values)| Column {
                name,
                values: values.finish(),
            })
            .collect(),
        texts: texts.map(StringsBuilder::finish),
        has_own_ids: cells.has_own_ids,
        ..builder.finish(cells.ids.finish())
    };
    let mut seen = foldhash::HashSet::default();
    if let Some(id) = corpus
        .ids
        .iter()
        .take(CHECKED_IDS)
        .find(|&id| !seen.insert(id))
    {
        observer.warn(&format!(
            "{source}: several documents have the id `{id:.60}`; {} names another column for it",
            field("id_column")
        ))?;
    }
    drop(seen);
    Ok(corpus)
}

/// Refuses text that this build cannot cut, and given tokens that are too long. The usual tokeniser
/// drops long runs by itself.
fn check_tokens(record: &Record, loading: Loading) -> Result<()> {
    loading.tokenizer.check(&record.text)?;
    let is_long = |text: &str| text.len() > MAX_TOKEN_BYTES;
    if loading.tokenizer == Tokenizer::Pretokenized
        && is_long(&record.text)
        && record.text.split_ascii_whitespace().any(is_long)
    {
        let problem = format!(
            "document {:.60} has a token over the limit of {MAX_TOKEN_BYTES} bytes; read it without {}",
            record.id,
            switch("pretokenized")
        );
        return Err(Error::input(loading.source, problem));
    }
    Ok(())
}

/// `turkish` says whether short texts are Turkish. None leaves that to the first of `texts`.
pub(super) fn from_texts<T: AsRef<str>>(
    texts: impl IntoIterator<Item = T>,
    tokenizer: Tokenizer,
    reading: ReadSettings,
    turkish: Option<bool>,
) -> Corpus {
    let mut is_refused = false;
    let mut records = texts
        .into_iter()
        .inspect(|text| is_refused |= tokenizer.check(text.as_ref()).is_err())
        .zip(1u64..)
        .map(|(text, row)| Record::numbered(row, text.as_ref().to_owned()));
    // Tokens that stay in memory cannot fail to be added.
    let mut builder = Builder {
        tokens: Vec::new().into(),
        breaks: BreaksBuilder(Vec::new().into()),
        ..Builder::new(tokenizer, reading, turkish)
    };
    while let Ok(batch) = fill_batch(|| Ok(records.next()))
        && !batch.is_empty()
        && builder.add(&batch).is_ok()
    {}
    let ids = (1..builder.offsets.len())
        .map(|row| row.to_string())
        .collect();
    drop(records);
    let mut corpus = builder.finish(ids);
    if is_refused {
        corpus.tokens = Tokens::Refused;
    }
    corpus
}

type Batch = Vec<Vec<Record>>;

fn fill_batch(mut next: impl FnMut() -> Result<Option<Record>>) -> Result<Batch> {
    let mut batch = Batch::new();
    let mut chunk = Vec::new();
    let mut bytes = 0;
    let mut held = 0;
    while batch.len() < CHUNKS_PER_THREAD * rayon::current_num_threads()
        && held < MAX_BATCH_BYTES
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

/// The ids and the columns of the documents so far.
struct Cells {
    ids: StringsBuilder,
    columns: Vec<StringsBuilder>,
    len: usize,
    has_own_ids: bool,
}

impl Cells {
    fn add(&mut self, record: &Record) -> Result<()> {
        self.widen(record.cells.len())?;
        for (column, values) in self.columns.iter_mut().enumerate() {
            values.push(cell(record, column))?;
        }
        self.len += 1;
        self.has_own_ids |= !record.is_numbered;
        self.ids.push(&record.id)
    }

    /// A column that appears late is empty for the documents before it.
    fn widen(&mut self, columns: usize) -> Result<()> {
        while self.columns.len() < columns {
            self.columns.push(StringsBuilder::new(self.len)?);
        }
        Ok(())
    }
}

struct Builder {
    tokenizer: Tokenizer,
    reading: ReadSettings,
    tailoring: Tailoring,
    /// Whether the next batch decides if the corpus is Turkish.
    detects_turkish: bool,
    words: Interner,
    offsets: Spill<u64>,
    tokens: Spill<u32>,
    breaks: BreaksBuilder,
}

/// A chunk's tokens. Words that the table lacked are numbered on from its end.
#[derive(Default)]
struct Tokenized {
    tokens: Vec<u32>,
    ends: Vec<usize>,
    /// The tokens that punctuation stood before.
    breaks: Vec<usize>,
    new_words: Interner,
}

impl Builder {
    fn new(tokenizer: Tokenizer, mut reading: ReadSettings, turkish: Option<bool>) -> Self {
        // Pretokenised text and the rules of semlat 0.1 take no tailoring.
        let is_tailored = tokenizer == Tokenizer::Unicode;
        if !is_tailored {
            reading.protected_terms.clear();
        }
        reading.turkish = is_tailored && turkish == Some(true);
        Self {
            tokenizer,
            tailoring: reading.tailoring(),
            detects_turkish: is_tailored && turkish.is_none(),
            reading,
            words: Interner::default(),
            offsets: vec![0].into(),
            tokens: Spill::default(),
            breaks: BreaksBuilder::default(),
        }
    }

    fn add(&mut self, batch: &Batch) -> Result<()> {
        if std::mem::take(&mut self.detects_turkish) {
            // The first chunk is the same for any number of threads, and the batch is not.
            let texts = batch[0].iter().map(|record| record.text.as_str());
            self.reading.turkish = is_turkish_corpus(texts);
            self.tailoring = self.reading.tailoring();
        }
        let known = self.words.words().len() as u32;
        let chunks = batch.par_iter().with_max_len(1);
        let chunks: Vec<Tokenized> = chunks.map(|chunk| self.tokenize(chunk, known)).collect();
        for mut chunk in chunks {
            let new_words = chunk.new_words.words().iter();
            let new_ids: Vec<u32> = new_words.map(|word| self.words.intern(word)).collect();
            let start = self.tokens.len();
            let ends = chunk.ends.iter().map(|end| (start + end) as u64);
            self.offsets.extend_from_slice(&Vec::from_iter(ends))?;
            for token in chunk.breaks {
                self.breaks.add_before(start + token)?;
            }
            for id in &mut chunk.tokens {
                *id = id
                    .checked_sub(known)
                    .map_or(*id, |new| new_ids[new as usize]);
            }
            self.tokens.extend_from_slice(&chunk.tokens)?;
        }
        Ok(())
    }

    fn tokenize(&self, records: &[Record], known: u32) -> Tokenized {
        let mut chunk = Tokenized::default();
        for record in records {
            self.tokenizer
                .scan(&record.text, &self.tailoring, |word, is_after_break| {
                    if is_after_break {
                        chunk.breaks.push(chunk.tokens.len());
                    }
                    let id = self.words.get(word);
                    let id = id.unwrap_or_else(|| known + chunk.new_words.intern(word));
                    chunk.tokens.push(id);
                });
            chunk.ends.push(chunk.tokens.len());
        }
        chunk
    }

    fn finish(self, ids: Strings) -> Corpus {
        Corpus {
            name: "the corpus".to_owned(),
            tokenizer: self.tokenizer,
            words: self.words.into_words(),
            from_counts: false,
            reading: self.reading,
            breaks: self.breaks.finish(),
            offsets: self.offsets.into(),
            tokens: Tokens::Owned(self.tokens),
            ids,
            texts: None,
            vectors: None,
            dates: None,
            phrasing: Default::default(),
            has_own_ids: false,
            nested: Default::default(),
            columns: Vec::new(),
        }
    }
}
