//! Cutting long documents into pieces that are documents of their own.

use super::Corpus;
use crate::Result;
use crate::input::Cut;
use crate::store::Strings;

impl Corpus {
    /// Whether [`cut`](Self::cut) made both from one text.
    pub(crate) fn are_pieces_of_one(&self, first: usize, second: usize) -> bool {
        let source = |document: usize| {
            self.ids[document]
                .rsplit_once('#')
                .map(|(source, _)| source)
        };
        let is_source = |column: &super::Column| {
            column.name == "source" && Some(&column.values[first]) == source(first)
        };
        source(first) == source(second) && self.columns.iter().any(is_source)
    }

    /// A piece's id is its document's with `#` and its number from 1. It keeps the document's
    /// columns, and has the document's id as `source`. An empty document stays, as one piece.
    pub fn cut(mut self, cut: Cut) -> Result<Self> {
        self.require_word_order("pieces")?;
        let (mut offsets, mut ids, mut sources) = (vec![0], Strings::default(), Vec::new());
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
                offsets.push((span.start + end) as u64);
                ids.push(&format!("{}#{piece}", &self.ids[document]));
                sources.push(document);
            }
        }
        let repeated =
            |values: &Strings| sources.iter().map(|&document| &values[document]).collect();
        self.columns
            .iter_mut()
            .for_each(|column| column.values = repeated(&column.values));
        self.add_column("source", repeated(&self.ids));
        Ok(Self {
            offsets: offsets.into(),
            ids,
            texts: None,
            phrasing: self.phrasing.inherited(),
            ..self
        })
    }
}
