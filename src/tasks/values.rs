//! Values of options that are more than a number or a choice: files, word lists, tables and sizes.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result};

/// A file's or a folder's path. Serialised, it differs from any word, and need not be Unicode.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "PathForm", into = "PathForm")]
pub struct FilePath(PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a path")]
enum PathForm {
    Tagged {
        #[serde(rename = "$file")]
        file: OsString,
    },
    Text(String),
}

impl TryFrom<PathForm> for FilePath {
    type Error = &'static str;

    /// An empty path is what an unset variable gives, and as a folder it would be the current one.
    fn try_from(form: PathForm) -> std::result::Result<Self, Self::Error> {
        let path = match form {
            PathForm::Tagged { file } => file,
            PathForm::Text(text) => text.into(),
        };
        match path.is_empty() {
            true => Err("the path is empty"),
            false => Ok(Self(path.into())),
        }
    }
}

impl From<FilePath> for PathForm {
    fn from(path: FilePath) -> Self {
        Self::Tagged {
            file: path.0.into(),
        }
    }
}

impl FilePath {
    /// Wraps any path, which need not exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }
}

impl Deref for FilePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

/// A small table such as seed words, names or judgements.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SideInput {
    /// A file in any format that a table may have.
    File(FilePath),
    /// What a JSON file of it would hold: an array of rows, or an object of columns.
    Given(Value),
}

impl SideInput {
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Given(_) => None,
        }
    }
}

/// A list of words, of which some may be in files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Words(pub Vec<WordItem>);

/// A part of [`Words`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum WordItem {
    /// One word or term.
    Word(String),
    /// A file of them.
    File(FilePath),
}

impl TryFrom<Value> for Words {
    type Error = &'static str;

    /// A lone string is refused, since it could be a word, a file's name or a language.
    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        let items = match value {
            Value::Object(_) => Value::Array(vec![value]),
            other => other,
        };
        serde_json::from_value(items)
            .map(Self)
            .or(Err("expected a list of words, or a file's path object"))
    }
}

impl Words {
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|item| match item {
            WordItem::File(path) => Some(&**path),
            WordItem::Word(_) => None,
        })
    }
}

/// An amount of memory, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Size(pub u64);

impl Size {
    pub(crate) fn bytes(self) -> u64 {
        self.0
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Text with a bare number of bytes is more likely a slip than meant.
        let has_unit = text.contains(char::is_alphabetic);
        match text.parse::<bytesize::ByteSize>() {
            Ok(size) if has_unit => Ok(Self(size.as_u64())),
            _ => Err(Error::setting(
                "give a size with its unit, such as 500M or 8G",
            )),
        }
    }
}

impl TryFrom<Value> for Size {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match value.as_u64() {
            Some(bytes) => Ok(Self(bytes)),
            None => value.as_str().unwrap_or_default().parse(),
        }
    }
}
