//! The rows of a search. Only the documents that are hits are read, each once for many queries.

use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::{Hit, Snippets};
use crate::compute::slices::tiles;
use crate::corpus::{Column, PagedCorpus};
use crate::formats::{Cell, name_before};
use crate::store::{PagedStrings, StringCursor};
use crate::tasks::Output;
use crate::tasks::options::{KeepColumns, Reading};
use crate::{Event, Observer, Result};

/// The hits whose cells are held at once.
const BAND_HITS: usize = 1 << 14;

/// The input's columns that the rows carry.
pub(super) enum Kept {
    /// By their places among the documents' own.
    Own(Vec<usize>),
    /// Some are found by a path into the JSON of another.
    Nested(Vec<Column>),
}

impl Kept {
    pub fn new(asked: &KeepColumns, documents: &PagedCorpus, reading: &Reading) -> Result<Self> {
        let header = &documents.header;
        let place = |column: &Column| {
            header
                .columns()
                .iter()
                .position(|own| std::ptr::eq(own, column))
        };
        let columns = asked.of(header, reading).ok();
        if let Some(places) = columns.and_then(|all| all.into_iter().map(place).collect()) {
            return Ok(Self::Own(places));
        }
        let table = documents.whole_columns()?;
        let columns = asked.of(&table, reading)?;
        Ok(Self::Nested(columns.into_iter().cloned().collect()))
    }

    fn columns<'a>(&'a self, documents: &'a PagedCorpus) -> Vec<(&'a str, PagedStrings<'a>)> {
        let names = documents.header.columns();
        match self {
            Self::Own(places) => Vec::from_iter(
                (places.iter()).map(|&at| (&*names[at].name, documents.columns[at].clone())),
            ),
            Self::Nested(columns) => {
                Vec::from_iter(columns.iter().map(|own| (&*own.name, own.values.paged())))
            }
        }
    }
}

/// What the row of a hit shows beside its rank and its score.
pub(super) struct HitRows<'a> {
    /// Whether rows start with the query's name.
    pub has_query: bool,
    pub queries: &'a [&'a str],
    pub documents: &'a PagedCorpus<'a>,
    pub kept: Kept,
    pub snippets: Option<Snippets<'a>>,
}

/// One query's hit on a document.
struct Found {
    document: usize,
    query: usize,
    /// Its place among the rows of its band.
    row: usize,
}

/// What one thread reads documents with.
struct Cursors<'a> {
    /// The ids, and then the kept columns.
    columns: Vec<StringCursor<'a>>,
    texts: Option<StringCursor<'a>>,
}

impl HitRows<'_> {
    pub fn write(&self, hits: &[Vec<Hit>], output: &Output, observer: &dyn Observer) -> Result<()> {
        let skipped = usize::from(!self.has_query);
        let last = self.snippets.is_some().then_some("snippet");
        let mut kept_names = Vec::new();
        let mut columns = vec![self.documents.ids.clone()];
        for (name, values) in self.kept.columns(self.documents) {
            kept_names.push(name_before(name, last.as_slice()));
            columns.push(values);
        }
        let mut names = vec!["query", "rank", "id", "score"];
        names.extend(kept_names.iter().map(String::as_str));
        names.extend(last);
        output.write_rows(&names[skipped..], |rows| {
            for band in tiles(hits.iter().map(|hits| hits.len() + 1), BAND_HITS) {
                let mut all_texts = self
                    .texts(hits, band.clone(), &columns, observer)?
                    .into_iter();
                for query in band {
                    for (hit, rank) in hits[query].iter().zip(1..) {
                        let texts = all_texts.next().expect("each hit has its texts");
                        let mut cells = vec![
                            Cell::Text(self.queries[query]),
                            Cell::Count(rank),
                            Cell::Text(&texts[0]),
                            match hit.score.is_nan() {
                                true => Cell::Missing,
                                false => Cell::Single(hit.score as f32),
                            },
                        ];
                        cells.extend(texts[1..].iter().map(|text| Cell::Text(text)));
                        rows.write(&cells[skipped..])?;
                    }
                }
            }
            Ok(())
        })
    }

    /// For each hit of these queries in turn, its cells of `columns` and then its snippet.
    fn texts(
        &self,
        hits: &[Vec<Hit>],
        queries: Range<usize>,
        columns: &[PagedStrings],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<String>>> {
        const DOCUMENTS_PER_THREAD: usize = 256;
        let pairs = queries.flat_map(|query| hits[query].iter().map(move |hit| (query, hit)));
        let mut found = Vec::from_iter(pairs.enumerate().map(|(row, (query, hit))| Found {
            document: hit.document,
            query,
            row,
        }));
        found.sort_unstable_by_key(|found| found.document);
        let by_document = Vec::from_iter(found.chunk_by(|a, b| a.document == b.document));
        let cursors = || Cursors {
            columns: columns.iter().map(PagedStrings::cursor).collect(),
            texts: self.documents.texts.as_ref().map(PagedStrings::cursor),
        };
        let mut all = vec![Vec::new(); found.len()];
        let total = by_document.len();
        let mut done = 0;
        for part in by_document.chunks(DOCUMENTS_PER_THREAD * rayon::current_num_threads()) {
            let read = |cursors: &mut Cursors, found: &&[Found]| self.texts_of(found, cursors);
            let texts: Result<Vec<_>> = part.par_iter().map_init(cursors, read).collect();
            for (found, texts) in part
                .iter()
                .copied()
                .flatten()
                .zip(texts?.into_iter().flatten())
            {
                all[found.row] = texts;
            }
            done += part.len();
            observer.report(Event::Inferred { done, total })?;
        }
        observer.report(Event::Idle)?;
        Ok(all)
    }

    /// The same for the hits on one document.
    fn texts_of(&self, found: &[Found], cursors: &mut Cursors) -> Result<Vec<Vec<String>>> {
        let document = found[0].document;
        let cells = cursors.columns.iter_mut();
        let cells = cells.map(|column| Ok(column.get(document)?.into_owned()));
        let mut rows = vec![cells.collect::<Result<Vec<String>>>()?; found.len()];
        if let Some(snippets) = &self.snippets {
            let text = match &mut cursors.texts {
                Some(texts) => texts.get(document)?,
                None => self.documents.spelt(document)?.into(),
            };
            let marked = snippets.mark(&text);
            for (row, found) in rows.iter_mut().zip(found) {
                row.push(marked.snippet(found.query));
            }
        }
        Ok(rows)
    }
}
