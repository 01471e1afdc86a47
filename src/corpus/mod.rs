//! Documents as tokens, and the vocabulary that maps their words to a model's.
//!
//! A [`Corpus`] keeps every token in order and filters nothing, so one corpus serves every model.

mod absences;
mod added_columns;
mod bags;
mod breaks;
mod builder;
mod copies;
mod counts;
mod design;
mod distinct_texts;
mod expand;
mod extend;
mod file;
mod filter_options;
mod folds;
mod footprint;
mod frequencies;
mod groups;
mod hashed_words;
mod ids;
mod in_memory;
mod interner;
mod join;
mod known_words;
mod labels;
mod languages;
mod lengths;
mod list_index;
mod load;
mod loading;
mod near_copies;
mod nested;
mod origin;
mod paged;
mod periods;
mod phrases;
mod phrasing;
mod pieces;
mod precomputed;
mod record;
mod released;
mod row_order;
mod sieve;
mod split;
mod stopped_phrases;
mod telling;
mod timeline;
mod vocabulary;
mod word_filter;

use std::ops::Range;

pub(crate) use absences::{Absences, Filter as AbsenceFilter};
pub(crate) use added_columns::AddedColumns;
pub(crate) use bags::{Bags, MIN_GROUPS};
pub(crate) use counts::{Counts, Entry};
pub(crate) use design::Grid;
pub use design::{Design, DesignRows, Formula, GridAxis};
pub(crate) use distinct_texts::{DistinctTexts, SeenIn};
pub use filter_options::{
    DocumentLimit, FilterDefaults, FilterReport, LanguageChoice, Removed, StopWords,
    VocabularyOptions,
};
pub(crate) use folds::Folds;
pub(crate) use groups::Groups;
pub(crate) use known_words::KnownWords;
pub(crate) use lengths::Lengths;
pub(crate) use near_copies::{FirstVersions, NearCopies};
use origin::Origin;
pub(crate) use paged::{Description as PagedDescription, PagedCorpus};
pub use precomputed::PrecomputedVectors;
pub use record::Exposure;
pub(crate) use record::{Hashing, TrainingRecord};
pub use split::Split;
pub use telling::TellingWords;
pub(crate) use timeline::TimeOptions;
pub use timeline::Timeline;
pub(crate) use vocabulary::Description as VocabularyDescription;
pub use vocabulary::Vocabulary;

use crate::compute::communicator::Communicator;
use crate::input::{self, Dates, ReadSettings};
use crate::progress::stop_if_cancelled;
use crate::store::{Array, Spill, Strings};
use crate::text::Tokenizer;
use crate::{Error, Result};

/// Documents as tokens, with their ids and columns. Nothing is filtered out, so one corpus serves
/// every model.
pub struct Corpus {
    /// For messages only; it is not stored.
    name: String,
    tokenizer: Tokenizer,
    /// Whether it came from a count file, so that the order of its tokens means nothing.
    from_counts: bool,
    reading: ReadSettings,
    /// Distinct words in order of first appearance.
    words: Strings,
    /// Document `d` is `tokens[offsets[d]..offsets[d + 1]]`.
    offsets: Array<u64>,
    tokens: file::Tokens,
    breaks: breaks::Breaks,
    ids: Strings,
    /// Whether the ids are known to be more than row numbers.
    has_own_ids: bool,
    columns: Vec<Column>,
    nested: nested::NestedColumns,
    /// Each document as it was read, if that was asked for. It is not stored.
    texts: Option<Strings>,
    /// The documents' embeddings, if the user has any. They are not stored.
    vectors: Option<PrecomputedVectors>,
    /// Where its dates are and how they are read, if the user has said.
    dates: Option<Dates>,
    phrasing: phrasing::Phrasing,
}

/// One of the input's own columns, with a value for every document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// The column's name, as in the input's header.
    pub name: String,
    /// One cell for each document, in order. A missing cell is empty.
    pub values: Strings,
}

impl Corpus {
    /// A corpus of texts in memory. Their ids count from 1.
    ///
    /// If [`Tokenizer::check`] refuses a text, all work with the corpus fails with that error.
    pub fn from_texts<T: AsRef<str>>(
        texts: impl IntoIterator<Item = T>,
        tokenizer: Tokenizer,
    ) -> Self {
        builder::from_texts(texts, tokenizer, ReadSettings::default(), None)
    }

    /// What messages call the corpus, such as the path that it was read from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rules by which its text was cut into tokens.
    pub fn tokenizer(&self) -> Tokenizer {
        self.tokenizer
    }

    /// The options that its input was read with, which a model keeps for new text.
    pub fn reading(&self) -> &ReadSettings {
        &self.reading
    }

    /// False for a corpus from a count file, whose documents are bags of words.
    pub fn has_word_order(&self) -> bool {
        !self.from_counts
    }

    /// Fails on a corpus of counts. `what` names the work that needs the order, such as "word
    /// vectors".
    pub(crate) fn require_word_order(&self, what: &str) -> Result<()> {
        let problem = format!("a count file has no word order, which {what} need; give the text");
        self.has_word_order()
            .then_some(())
            .ok_or_else(|| Error::input(&self.name, problem))
    }

    /// The number of documents, empty ones included.
    pub fn document_count(&self) -> usize {
        self.ids.len()
    }

    /// How many documents have a token.
    pub(crate) fn filled_documents(&self) -> u64 {
        self.spans().filter(|span| !span.is_empty()).count() as u64
    }

    /// The number of tokens in all documents together.
    pub fn token_count(&self) -> usize {
        self.offsets[self.document_count()] as usize
    }

    /// The distinct words, in order of first appearance.
    pub fn words(&self) -> &Strings {
        &self.words
    }

    /// Each document's id. Input that has none is numbered by row, from 1.
    pub fn ids(&self) -> &Strings {
        &self.ids
    }

    /// Each document's text, if it was raw input that was read with `keep_text`.
    pub fn texts(&self) -> Option<&Strings> {
        self.texts.as_ref()
    }

    /// The values that the documents have beside their text, such as labels and dates.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column called `name`, in any case, or at that dotted path in a column of JSON.
    /// `option` is how the user asked, for the error.
    pub fn column(&self, name: &str, option: &str) -> Result<&Column> {
        let names = self.column_names();
        match input::find_column(&names, name) {
            Some(found) => Ok(&self.columns[found]),
            None => self.nested_column(name).ok_or_else(|| {
                Error::input(&self.name, input::missing_column(name, &names, option))
            }),
        }
    }

    /// Takes the labels from the column of that name. It is false if there is none.
    pub(crate) fn take_labels_from(&mut self, name: &str) -> bool {
        let Ok(column) = self.column(name, "") else {
            return false;
        };
        self.set_column("label", column.values.clone());
        true
    }

    fn set_column(&mut self, name: &str, values: Strings) {
        self.nested = Default::default();
        self.columns.retain(|column| column.name != name);
        self.columns.push(Column {
            name: name.to_owned(),
            values,
        });
    }

    /// Adds a column of semlat's own. One of the user's that has its name gets the suffix `_original`.
    fn add_column(&mut self, name: &str, values: Strings) {
        let names = self.column_names();
        if let Some(at) = input::find_column(&names, name) {
            while names.contains(&self.columns[at].name) {
                self.columns[at].name.push_str("_original");
            }
        }
        self.set_column(name, values);
    }

    /// All tokens as places in [`words`](Self::words). A stored corpus is checked at first use.
    pub fn tokens(&self) -> Result<&[u32]> {
        self.tokens.get(self.words.len())
    }

    /// Where a document lies in [`tokens`](Self::tokens).
    pub fn span(&self, document: usize) -> Range<usize> {
        // Nearly every pass over the documents comes by here.
        stop_if_cancelled();
        self.offsets[document] as usize..self.offsets[document + 1] as usize
    }

    /// The [`span`](Self::span) of each document, in order.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        (0..self.document_count()).map(|document| self.span(document))
    }

    /// The documents of one process of a distributed run. The shares have about equally many
    /// tokens.
    pub(crate) fn share(&self, communicator: &dyn Communicator) -> Range<usize> {
        let start = |rank: usize| match rank == communicator.size() {
            true => self.document_count(),
            false => self.offsets.partition_point(|&start| {
                (start as usize) < self.token_count() * rank / communicator.size()
            }),
        };
        start(communicator.rank())..start(communicator.rank() + 1)
    }

    fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|c| c.name.clone()).collect()
    }

    /// At most `count` documents, spread over the whole corpus.
    pub(crate) fn evenly_spaced(&self, count: usize) -> Result<Self> {
        let stride = self.document_count().div_ceil(count).max(1);
        self.subset(&Vec::from_iter((0..self.document_count()).step_by(stride)))
    }

    /// The given documents, with words numbered as if nothing else had been read.
    pub fn subset(&self, documents: &[usize]) -> Result<Self> {
        let all_tokens = self.tokens()?;
        let mut renumbered = vec![None; self.words.len()];
        let mut tokens = Spill::zeroed(
            documents
                .iter()
                .map(|&document| self.span(document).len())
                .sum(),
        )?;
        let mut words = Strings::default();
        let mut offsets = Spill::<u64>::zeroed(documents.len() + 1)?;
        let mut end = 0;
        let mut breaks = breaks::BreaksBuilder::default();
        for (&document, offset) in documents.iter().zip(&mut offsets[1..]) {
            let span = self.span(document);
            breaks.copy(&self.breaks, span.clone(), end)?;
            for (to, &word) in tokens[end..].iter_mut().zip(&all_tokens[span.clone()]) {
                *to = *renumbered[word as usize].get_or_insert_with(|| {
                    words.push(&self.words[word as usize]);
                    words.len() as u32 - 1
                });
            }
            end += span.len();
            *offset = end as u64;
        }
        let pick = |values: &Strings| Strings::spilling(documents.iter().map(|&d| &values[d]));
        let columns = self.columns.iter().map(|column| {
            Ok(Column {
                name: column.name.clone(),
                values: pick(&column.values)?,
            })
        });
        Ok(Self {
            name: self.name.clone(),
            tokenizer: self.tokenizer,
            from_counts: self.from_counts,
            reading: self.reading.clone(),
            words,
            offsets: offsets.into(),
            tokens: file::Tokens::Owned(tokens),
            breaks: breaks.finish(),
            ids: pick(&self.ids)?,
            has_own_ids: self.has_own_ids,
            nested: Default::default(),
            columns: columns.collect::<Result<_>>()?,
            texts: self.texts.as_ref().map(pick).transpose()?,
            vectors: self.vectors().map(|vectors| vectors.subset(documents)),
            dates: self.dates.clone(),
            phrasing: self.phrasing.inherited(),
        })
    }
}
