//! One condition of `--where`.

use std::str::FromStr;

use crate::{Error, Result};

/// Holds for a document whose cell in `column` is one of `values`. The column may be `id`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub column: String,
    pub values: Vec<String>,
}

impl FromStr for Condition {
    type Err = Error;

    /// Parses `COLUMN=A,B`. A value that holds a comma goes in double quotation marks.
    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::Setting("write it as COLUMN=VALUE or COLUMN=A,B".to_owned());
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
