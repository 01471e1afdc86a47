//! The documents that must stay together when some are held out of training, or are resampled.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Column, Corpus};
use crate::input::label_key;
use crate::message::field;
use crate::{Error, Result};

pub(crate) struct Groups {
    /// For each document, the first of its group.
    pub leaders: Vec<usize>,
    /// Documents that are in a group as a copy.
    pub copies: usize,
}

impl Groups {
    /// Ties copies, the pieces of one text, and documents with one value in a column of `together`.
    pub fn of_texts(corpus: &Corpus, together: &[&Column]) -> Result<Self> {
        let mut groups = Self::of_copies(corpus)?;
        if let Some(first_pieces) = corpus.first_pieces() {
            groups = groups.by_text(&first_pieces);
        }
        for column in together {
            groups.join(column);
        }
        Ok(groups)
    }

    /// Ties the documents that are not independent: the pieces of one text, and those with one value
    /// in the column `cluster_by`. An empty cell ties nothing.
    pub fn of_clusters(corpus: &Corpus, cluster_by: Option<&str>) -> Result<Self> {
        let alone = || (0..corpus.document_count()).collect();
        let mut groups = Self {
            leaders: corpus.first_pieces().unwrap_or_else(alone),
            copies: 0,
        };
        if let Some(name) = cluster_by {
            let option = field("cluster_by");
            let column = corpus.column(name, &option)?;
            groups.join(column);
            let is_empty = column.values.iter().all(|cell| label_key(cell).is_empty());
            if is_empty || groups.leaders.iter().all(|&leader| leader == 0) {
                let problem = format!(
                    "{option} needs a column with several values, and `{name:.60}` is the same in every document"
                );
                return Err(Error::input(corpus.name(), problem));
            }
        }
        Ok(groups)
    }

    /// Ties copies alone.
    pub fn of_copies(corpus: &Corpus) -> Result<Self> {
        let leaders = corpus.originals()?;
        let copies = (0..leaders.len()).filter(|&d| leaders[d] != d).count();
        Ok(Self { leaders, copies })
    }

    /// Turns groups of copied pieces into groups of whole texts and their copies. One shared piece
    /// does not tie two texts, or stock phrases would chain the whole corpus together.
    fn by_text(self, first_pieces: &[usize]) -> Self {
        let mut texts = IndexMap::<usize, Vec<usize>>::new();
        for (&first, original) in first_pieces.iter().zip(self.leaders) {
            texts.entry(first).or_default().push(original);
        }
        let mut originals = HashMap::default();
        for (&first, pieces) in &texts {
            originals.entry(pieces).or_insert(first);
        }
        let mut leaders = first_pieces.to_vec();
        let mut copies = 0;
        for (piece, &first) in first_pieces.iter().enumerate() {
            leaders[piece] = match piece == first {
                true => originals[&texts[&first]],
                false => leaders[first],
            };
            copies += usize::from(leaders[piece] != first);
        }
        Self { leaders, copies }
    }

    /// Merges the groups of documents that have equal cells.
    fn join(&mut self, column: &Column) {
        let mut firsts = HashMap::default();
        let cells = column.values.iter().map(label_key).enumerate();
        for (document, value) in cells.filter(|(_, value)| !value.is_empty()) {
            let first = *firsts.entry(value).or_insert(document);
            let [a, b] = [document, first].map(|member| self.root(member));
            self.leaders[a.max(b)] = a.min(b);
        }
        for document in 0..self.leaders.len() {
            self.leaders[document] = self.root(document);
        }
    }

    fn root(&mut self, mut document: usize) -> usize {
        while self.leaders[document] != document {
            self.leaders[document] = self.leaders[self.leaders[document]];
            document = self.leaders[document];
        }
        document
    }
}
