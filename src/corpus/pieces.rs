//! Cutting long documents into pieces that are documents of their own.

use foldhash::HashMap;

use super::{Column, Corpus};
use crate::Result;
use crate::input::Cut;
use crate::store::{Spill, Strings, StringsBuilder};

/// The column with the id of the document that each piece was cut from.
const SOURCE: &str = "source";

impl Corpus {
    /// If any document is a piece, how many texts there were before they were [`cut`](Self::cut).
    pub fn uncut_count(&self) -> Option<usize> {
        let firsts = self.first_pieces()?.into_iter().enumerate();
        Some(firsts.filter(|(piece, first)| piece == first).count())
    }

    /// If any document is a piece: for each document, the first one that comes from the same text.
    pub(crate) fn first_pieces(&self) -> Option<Vec<usize>> {
        let sources = self.source_columns();
        let mut firsts = HashMap::default();
        let first = |document| match self.text_id(&sources, document) {
            Some(id) => *firsts.entry(id).or_insert(document),
            None => document,
        };
        let found = Vec::from_iter((0..self.document_count()).map(first));
        (!firsts.is_empty()).then_some(found)
    }

    /// Whether [`cut`](Self::cut) made both from one text.
    pub(crate) fn are_pieces_of_one(&self, first: usize, second: usize) -> bool {
        let sources = self.source_columns();
        let id = self.text_id(&sources, first);
        id.is_some() && id == self.text_id(&sources, second)
    }

    /// Each cut adds one such column, and renames the one before it.
    fn source_columns(&self) -> Vec<&Column> {
        let is_source = |column: &&Column| {
            let name = column.name.trim_end_matches("_original");
            name.eq_ignore_ascii_case(SOURCE)
        };
        self.columns.iter().filter(is_source).collect()
    }

    /// If the document is a piece, the id of the whole text, however many times that was cut.
    ///
    /// A piece's id and its source must agree. Both go wherever the piece goes, so it is still
    /// known after it is stored, exported, or joined with documents that were never cut.
    fn text_id(&self, sources: &[&Column], document: usize) -> Option<&str> {
        let ids = std::iter::successors(Some(&self.ids[document]), |id| {
            let (source, number) = id.rsplit_once('#')?;
            let is_recorded = sources.iter().any(|c| c.values[document] == *source);
            (is_recorded && number.parse::<usize>().is_ok()).then_some(source)
        });
        ids.skip(1).last()
    }

    /// Cuts the documents into pieces, each of which becomes a document.
    ///
    /// A piece's id is its document's with `#` and its number from 1. It keeps the document's
    /// columns, and has the document's id as `source`. An empty document stays, as one piece.
    pub fn cut(mut self, cut: Cut) -> Result<Self> {
        self.require_word_order("pieces")?;
        self.refuse_cutting_vectors()?;
        let mut offsets = Spill::<u64>::zeroed(1)?;
        let mut ids = StringsBuilder::new(0)?;
        let mut sources = Spill::<usize>::default();
        for (document, span) in self.spans().enumerate() {
            let pieces = match cut {
                Cut::Pieces(pieces) => span.len().min(pieces.get()),
                Cut::Tokens(tokens) => span.len().div_ceil(tokens.get()),
            };
            for piece in 1..=pieces.max(1) {
                let end = match cut {
                    Cut::Pieces(_) => {
                        (span.len() as u128 * piece as u128 / pieces.max(1) as u128) as usize
                    }
                    Cut::Tokens(tokens) => span.len().min(piece * tokens.get()),
                };
                offsets.push((span.start + end) as u64)?;
                ids.push(&format!("{}#{piece}", &self.ids[document]))?;
                sources.push(document)?;
            }
        }
        let repeated =
            |values: &Strings| Strings::spilling(sources.iter().map(|&document| &values[document]));
        for column in &mut self.columns {
            column.values = repeated(&column.values)?;
        }
        self.add_column(SOURCE, repeated(&self.ids)?);
        Ok(Self {
            offsets: offsets.into(),
            ids: ids.finish(),
            texts: None,
            phrasing: self.phrasing.inherited(),
            ..self
        })
    }
}
