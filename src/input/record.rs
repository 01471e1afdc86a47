//! What every reader of text yields.

use crate::message::switch;
use crate::text::Tokenizer;
use crate::{Observer, Result};

/// One document as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Record {
    pub id: String,
    /// Whether the id only tells its place in the input.
    pub is_numbered: bool,
    pub text: String,
    /// In the order of [`Reader::columns`]. Columns past the end are empty.
    pub cells: Vec<String>,
}

impl Record {
    pub fn numbered(number: u64, text: String) -> Self {
        Self {
            id: number.to_string(),
            is_numbered: true,
            text,
            cells: Vec::new(),
        }
    }
}

/// What the user should know about the input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Remark {
    /// A choice that was made, as it would follow "took".
    Note(String),
    Warning(String),
    /// One of the tokens that the input lists, which a tokeniser may cut up.
    ListedToken(String),
}

impl Remark {
    /// `tokenizer` is the one that the text of `input` went to.
    pub fn report(&self, input: &str, tokenizer: Tokenizer, observer: &dyn Observer) -> Result<()> {
        match self {
            Self::Note(choice) => observer.guess(choice),
            Self::Warning(warning) => observer.warn(warning),
            Self::ListedToken(token) if tokenizer.unchecked_tokens(token).len() > 1 => observer.warn(&format!(
                "{input}: the texts are lists of tokens, and tokens such as `{token:.60}` were cut up again\n  \
                 Give {} to keep them as they are.",
                switch("pretokenized")
            )),
            Self::ListedToken(_) => Ok(()),
        }
    }
}

pub(crate) trait Reader: Send {
    fn next_record(&mut self) -> Result<Option<Record>>;

    /// The columns seen so far, without the text and the id. Later records may add more.
    fn columns(&self) -> &[String] {
        &[]
    }

    /// Whether the whole input is a single document.
    fn is_single(&self) -> bool {
        false
    }

    /// Whether it is plain text with a document a line.
    fn is_by_line(&self) -> bool {
        false
    }

    /// Once it has all been read.
    fn remarks(&self) -> Vec<Remark> {
        Vec::new()
    }
}
