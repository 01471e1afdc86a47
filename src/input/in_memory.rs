//! Documents that a program holds: a table, texts, token lists or counts.

use std::sync::Arc;

use super::table_column::TableColumn;
use crate::store::Strings;
use crate::{Error, Result};

/// Documents in memory. Every reading option applies to them as it does to a file. A clone shares them.
///
/// ```
/// use semlat::input::{InMemory, TableColumn};
/// use semlat::tasks::{Context, Prepare};
///
/// let table = InMemory::table(vec![
///     TableColumn::of_texts("id", ["a", "b"]),
///     TableColumn::of_texts("text", ["bread and butter", "stars and planets"]),
/// ])?;
/// let corpus = Prepare::default().run(&table.into(), &Context::default())?.result;
/// assert_eq!(&corpus.ids()[1], "b");
/// # Ok::<(), semlat::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InMemory {
    name: String,
    content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Content {
    Table(Arc<[TableColumn]>),
    Texts(Arc<Strings>),
    Tokens(Arc<TokenLists>),
    Counts(Arc<CountMatrix>),
}

/// Each document's tokens, which may hold spaces.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TokenLists {
    tokens: Strings,
    /// Where each document ends in `tokens`.
    ends: Vec<usize>,
}

impl TokenLists {
    /// Adds a document. Empty tokens are skipped.
    pub fn push<T: AsRef<str>>(&mut self, tokens: impl IntoIterator<Item = T>) {
        for token in tokens {
            if !token.as_ref().is_empty() {
                self.tokens.push(token.as_ref());
            }
        }
        self.ends.push(self.tokens.len());
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts
            .zip(&self.ends)
            .map(|(start, &end)| (start..end).map(|token| &self.tokens[token]))
    }

    /// Each document as one text, with spaces between its tokens.
    pub(crate) fn joined(&self) -> Strings {
        let texts = self.iter().map(|tokens| Vec::from_iter(tokens).join(" "));
        texts.collect()
    }
}

/// Documents x words, as compressed sparse rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CountMatrix {
    /// Document `d` has `cells[offsets[d]..offsets[d + 1]]`.
    pub offsets: Vec<usize>,
    /// A place in `words`, and how often the document has that word.
    pub cells: Vec<(u32, u32)>,
    /// The columns' names.
    pub words: Vec<String>,
}

impl CountMatrix {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<(u32, u32)>> {
        let spans = self.offsets.windows(2);
        spans.map(|span| self.cells[span[0]..span[1]].to_vec())
    }

    fn is_sound(&self) -> bool {
        let is_word = |&(word, _): &(u32, u32)| (word as usize) < self.words.len();
        self.offsets.is_sorted()
            && self.offsets.last() == Some(&self.cells.len())
            && self.cells.iter().all(is_word)
    }
}

impl InMemory {
    /// Holds a table, which is read as a Parquet file with these columns would be. It fails if they
    /// differ in length.
    pub fn table(columns: Vec<TableColumn>) -> Result<Self> {
        let is_even = columns.windows(2).all(|two| two[0].len() == two[1].len());
        let table = Self::new("the table", Content::Table(columns.into()));
        match is_even {
            true => Ok(table),
            false => Err(Error::input(table.name, "its columns differ in length")),
        }
    }

    /// Holds raw texts, each of which is a document.
    pub fn texts<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Self {
        let texts = Arc::new(texts.into_iter().collect());
        Self::new("the documents", Content::Texts(texts))
    }

    /// Holds token lists. They are used exactly as given, except by a model that was trained on raw
    /// text, which reads them its own way.
    pub fn tokens(documents: TokenLists) -> Self {
        Self::new("the documents", Content::Tokens(documents.into()))
    }

    /// Holds counts, which are read as a count file is. It fails if an offset or a column is out of range.
    pub fn counts(matrix: CountMatrix) -> Result<Self> {
        let is_sound = matrix.is_sound();
        let counts = Self::new("the matrix", Content::Counts(matrix.into()));
        match is_sound {
            true => Ok(counts),
            false => Err(Error::input(
                counts.name,
                "its offsets or columns point outside it",
            )),
        }
    }

    fn new(name: &str, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            content,
        }
    }

    /// Sets what messages call the documents, such as `the queries`.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        match &self.content {
            Content::Table(columns) => columns.first().map_or(0, TableColumn::len),
            Content::Texts(texts) => texts.len(),
            Content::Tokens(lists) => lists.ends.len(),
            Content::Counts(matrix) => matrix.offsets.len() - 1,
        }
    }

    /// Whether there is no document.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn content(&self) -> &Content {
        &self.content
    }
}
