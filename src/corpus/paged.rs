//! A corpus with its texts, of which a search reads only the few documents that it needs.
//!
//! It is a view of a [`Corpus`] in memory, or a part of an index's file.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::breaks::{Breaks, BreaksBuilder};
use super::file::{self, Tokens};
use super::ids::find_among;
use super::{Column, Corpus};
use crate::Result;
use crate::store::{Container, ContainerWriter, Paged, PagedLists, PagedStrings, Spill, Strings};

const WORDS: &str = "documents.words";
const TOKENS: &str = "documents.tokens";
const BREAKS: &str = "documents.breaks";
const IDS: &str = "documents.ids";
const TEXTS: &str = "documents.texts";

fn column_tensor(column: usize) -> String {
    format!("documents.columns.{column}")
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    #[serde(flatten)]
    corpus: file::Description,
    has_texts: bool,
}

pub(crate) struct PagedCorpus<'a> {
    /// The name, the rules of reading and the columns' names, with no documents.
    pub header: Corpus,
    /// Distinct words in order of first appearance.
    pub words: PagedStrings<'a>,
    /// Each document's tokens, as places in `words`.
    pub tokens: PagedLists<'a, u32>,
    pub ids: PagedStrings<'a>,
    /// In the order of the header's.
    pub columns: Vec<PagedStrings<'a>>,
    /// A prepared corpus and a count file have none.
    pub texts: Option<PagedStrings<'a>>,
    breaks: Paged<'a, u64>,
    source: Source<'a>,
}

enum Source<'a> {
    Memory(&'a Corpus),
    File(Arc<Container>),
}

impl Corpus {
    pub(crate) fn paged(&self) -> Result<PagedCorpus<'_>> {
        let offsets = Paged::Borrowed(&self.offsets);
        Ok(PagedCorpus {
            header: Self::without_documents(&self.name, self.description()),
            words: self.words.paged(),
            tokens: PagedLists::new(offsets, Paged::Borrowed(self.tokens()?)),
            ids: self.ids.paged(),
            columns: Vec::from_iter(self.columns.iter().map(|column| column.values.paged())),
            texts: self.texts.as_ref().map(Strings::paged),
            breaks: Paged::Borrowed(self.breaks.bits()),
            source: Source::Memory(self),
        })
    }

    fn without_documents(name: &str, description: file::Description) -> Self {
        let column = |name| Column {
            name,
            values: Strings::default(),
        };
        Self {
            name: name.to_owned(),
            tokenizer: description.tokenizer,
            from_counts: description.from_counts,
            reading: description.reading,
            words: Strings::default(),
            offsets: vec![0].into(),
            tokens: Tokens::Owned(Vec::new().into()),
            breaks: Breaks::default(),
            ids: Strings::default(),
            has_own_ids: description.has_own_ids,
            columns: description.columns.into_iter().map(column).collect(),
            nested: Default::default(),
            texts: None,
            vectors: None,
            dates: description.dates.clone(),
            phrasing: Default::default(),
        }
    }
}

impl PagedCorpus<'_> {
    /// Adds the tensors, and returns the part that goes into the file's description.
    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        self.words.add_to(file, WORDS);
        self.tokens.add_to(file, TOKENS);
        self.breaks.add_to(file, BREAKS);
        self.ids.add_to(file, IDS);
        for (place, column) in self.columns.iter().enumerate() {
            column.add_to(file, &column_tensor(place));
        }
        if let Some(texts) = &self.texts {
            texts.add_to(file, TEXTS);
        }
        Description {
            corpus: self.header.description(),
            has_texts: self.texts.is_some(),
        }
    }

    /// Reads nothing of the documents yet. Messages call them `name`.
    pub fn open(file: &Arc<Container>, name: &str, description: Description) -> Result<Self> {
        let columns = 0..description.corpus.columns.len();
        let columns = columns.map(|place| PagedStrings::open(file, &column_tensor(place)));
        let texts = description
            .has_texts
            .then(|| PagedStrings::open(file, TEXTS));
        let documents = Self {
            words: PagedStrings::open(file, WORDS)?,
            tokens: PagedLists::open(file, TOKENS)?,
            ids: PagedStrings::open(file, IDS)?,
            columns: columns.collect::<Result<_>>()?,
            texts: texts.transpose()?,
            breaks: Paged::open(file, BREAKS)?,
            header: Corpus::without_documents(name, description.corpus),
            source: Source::File(Arc::clone(file)),
        };
        let count = documents.tokens.len();
        let others = documents.columns.iter().chain(&documents.texts);
        if documents.ids.len() != count || others.into_iter().any(|list| list.len() != count) {
            return Err(file.damaged("its parts disagree on the documents"));
        }
        Ok(documents)
    }

    /// The number of documents, empty ones included.
    pub fn document_count(&self) -> usize {
        self.ids.len()
    }

    /// The one document that has this id. It reads all ids.
    pub fn find(&self, id: &str) -> Result<usize> {
        let ids = match &self.source {
            Source::Memory(corpus) => Cow::Borrowed(corpus.ids()),
            Source::File(file) => Cow::Owned(Strings::load(file, IDS)?),
        };
        find_among(&ids, id, self.header.name())
    }

    /// The header with every value of its columns, which a path into their JSON needs.
    pub fn whole_columns(&self) -> Result<Corpus> {
        let mut table = Corpus::without_documents(self.header.name(), self.header.description());
        for (place, column) in table.columns.iter_mut().enumerate() {
            column.values = match &self.source {
                Source::Memory(corpus) => corpus.columns[place].values.clone(),
                Source::File(file) => Strings::load(file, &column_tensor(place))?,
            };
        }
        Ok(table)
    }

    /// A document's tokens with spaces between them, to stand for a text that was not kept.
    pub fn spelt(&self, document: usize) -> Result<String> {
        let own = self.document(document)?;
        let words = own.tokens()?.iter().map(|&word| &own.words[word as usize]);
        Ok(Vec::from_iter(words).join(" "))
    }

    /// One document with its id and any vector of its own, but without its text and columns.
    pub fn document(&self, document: usize) -> Result<Corpus> {
        let mut lists = self.tokens.cursor();
        let span = lists.span(document)?;
        let mut distinct = IndexSet::new();
        let renumbered = lists.get(document)?.iter();
        let tokens = Vec::from_iter(renumbered.map(|&word| distinct.insert_full(word).0 as u32));
        // In the order of the file, so that no block is read twice.
        let mut order = Vec::from_iter(0..distinct.len());
        order.sort_unstable_by_key(|&word| distinct[word]);
        let mut words = vec![String::new(); distinct.len()];
        let mut spellings = self.words.cursor();
        for word in order {
            words[word] = spellings.get(distinct[word] as usize)?.into_owned();
        }

        let stored = self.breaks.len();
        let groups = stored.min(span.start / 64)..stored.min(span.end.div_ceil(64));
        let around = Breaks::from(self.breaks.cursor().get(groups)?.to_vec());
        let mut breaks = BreaksBuilder::default();
        breaks.copy(&around, span.start % 64..span.start % 64 + span.len(), 0)?;
        let vectors = match self.source {
            Source::Memory(corpus) => corpus.vectors(),
            Source::File(_) => None,
        };
        Ok(Corpus {
            vectors: vectors.map(|vectors| vectors.subset(&[document])),
            words: words.iter().collect(),
            offsets: vec![0, tokens.len() as u64].into(),
            tokens: Tokens::Owned(Spill::from(tokens)),
            breaks: breaks.finish(),
            ids: Strings::from_iter([self.ids.cursor().get(document)?]),
            columns: Vec::new(),
            ..Corpus::without_documents(self.header.name(), self.header.description())
        })
    }
}
