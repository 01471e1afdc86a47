//! Which of the input's own columns go on into results.

use serde::{Deserialize, Serialize};

use super::Reading;
use crate::corpus::Column;
use crate::message::field;
use crate::{Corpus, Error, Result};

/// The input's columns that a result carries.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a column's name, a list of names, or true for all"
)]
pub enum KeepColumns {
    /// All of them, or none.
    All(bool),
    /// The one with this name.
    One(String),
    /// Those with these names.
    Named(Vec<String>),
}

impl Default for KeepColumns {
    fn default() -> Self {
        Self::All(false)
    }
}

impl KeepColumns {
    pub(crate) fn is_given(&self) -> bool {
        !matches!(self, Self::All(false))
    }

    pub(crate) fn of<'a>(&self, corpus: &'a Corpus, reading: &Reading) -> Result<Vec<&'a Column>> {
        let names = match self {
            Self::All(false) => return Ok(Vec::new()),
            Self::All(true) => return Ok(corpus.columns().iter().collect()),
            Self::One(name) => std::slice::from_ref(name),
            Self::Named(names) => names,
        };
        let option = field("keep_columns");
        let text = reading.text_column.last().map_or("text", String::as_str);
        if names.iter().any(|name| name == text) && corpus.column(text, "").is_err() {
            let problem =
                format!("{option} cannot carry `{text}`, which holds the documents; join on `id`");
            return Err(Error::setting(problem));
        }
        // The id is always there, and the label column has been renamed.
        let id = reading.id_column.as_deref().unwrap_or("id");
        let names = names.iter().filter(|name| !name.eq_ignore_ascii_case(id));
        names
            .map(|name| corpus.column(reading.column_name(name), &option))
            .collect()
    }
}
