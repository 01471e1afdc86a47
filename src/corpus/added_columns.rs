//! Columns that a program gives beside its documents, such as their labels, and their vectors.

use super::{Column, Corpus, PrecomputedVectors};
use crate::input::{ReadOptions, find_column, is_own_id_name};
use crate::message::field;
use crate::store::Strings;
use crate::{Observer, Result};

/// Each has a value for every document of the input, before any is chosen or cut.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct AddedColumns {
    /// They replace the input's own of the same names.
    pub columns: Vec<Column>,
    /// The rows' names, which are the ids of an input that has none.
    pub index: Option<Strings>,
    pub vectors: Option<PrecomputedVectors>,
}

impl AddedColumns {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.index.is_none() && self.vectors.is_none()
    }

    /// Takes out the options that name one of these columns, which the input itself need not have.
    pub(super) fn withhold(&self, options: &mut ReadOptions) {
        let is_added = |name: &mut String| self.find(name).is_some();
        options.id_column.take_if(is_added);
        options.label_column.take_if(is_added);
    }

    pub(super) fn add_to(
        &self,
        corpus: &mut Corpus,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<()> {
        if let Some(vectors) = &self.vectors {
            corpus.set_vectors(vectors.clone())?;
        }
        let id = self.find(options.id_column.as_deref().unwrap_or("id"));
        let label = self.find(options.label_column.as_deref().unwrap_or("label"));
        for (place, Column { name, values }) in self.columns.iter().enumerate() {
            if id == Some(place) {
                corpus.set_ids(values.clone())?;
            } else if label == Some(place) {
                corpus.put_column("label", values.clone())?;
            } else {
                corpus.put_column(name, values.clone())?;
            }
        }
        // A column such as `doc_id` is taken for the ids when one is looked up.
        let holds_ids = |column: &Column| is_own_id_name(&column.name);
        if let Some(index) = &self.index
            && !corpus.has_own_ids
            && !corpus.columns.iter().any(holds_ids)
        {
            corpus.set_ids(index.clone())?;
            observer.guess(&format!(
                "the index as the ids of {}, such as `{:.60}` ({} overrides it)",
                corpus.name,
                index.iter().next().unwrap_or_default(),
                field("id_column"),
            ))?;
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Option<usize> {
        let names = Vec::from_iter(self.columns.iter().map(|column| column.name.as_str()));
        find_column(&names, name)
    }
}
