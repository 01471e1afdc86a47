//! One condition that chooses documents.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Holds for a document whose cell in `column` is one of `values`. The column may be `id`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "ConditionForm")]
pub struct Condition {
    /// The name of the column to look in.
    pub column: String,
    /// The values that a document is kept for.
    pub values: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected COLUMN=A,B, or a column with its values"
)]
enum ConditionForm {
    Text(String),
    Parts { column: String, values: Vec<String> },
}

impl TryFrom<ConditionForm> for Condition {
    type Error = Error;

    fn try_from(form: ConditionForm) -> Result<Self> {
        match form {
            ConditionForm::Text(text) => text.parse(),
            ConditionForm::Parts { column, values } => Ok(Self { column, values }),
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    /// Parses `COLUMN=A,B`. A value that holds a comma goes in double quotation marks.
    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::setting("write it as COLUMN=VALUE or COLUMN=A,B");
        let (column, values) = text.split_once('=').ok_or_else(malformed)?;
        let mut parser = csv::ReaderBuilder::new();
        let mut parser = parser.has_headers(false).from_reader(values.as_bytes());
        let values = match parser.records().next() {
            Some(row) => {
                let row = row.map_err(|_| malformed())?;
                row.iter().map(|value| value.trim().to_owned()).collect()
            }
            None => vec![String::new()],
        };
        let column = column.trim().to_owned();
        Ok(Self { column, values })
    }
}
