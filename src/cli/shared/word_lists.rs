//! Flags whose value is either a file of words or the words themselves.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::tasks::options::{FilePath, WordItem, Words};

pub fn stop_words<S: Serializer>(
    given: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let words = given.as_ref().map(|path| match path == "none" {
        true => Words::default(),
        false => Words(vec![WordItem::File(FilePath::new(path))]),
    });
    words.serialize(serializer)
}

pub fn extra_stop_words<S: Serializer>(given: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    words(given, |text| text.contains(['.', '/', '\\'])).serialize(serializer)
}

/// A term may have a dot or a slash, so only an extension marks a file.
pub fn protected_terms<S: Serializer>(given: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    let is_like_file = |text: &str| {
        let extension = Path::new(text)
            .extension()
            .and_then(|extension| extension.to_str());
        matches!(extension, Some("txt" | "csv" | "tsv" | "xlsx"))
    };
    words(given, is_like_file).serialize(serializer)
}

/// `is_like_file` keeps a mistyped file name from passing for a word.
fn words(given: &[String], is_like_file: impl Fn(&str) -> bool) -> Option<Words> {
    let mut items = Vec::new();
    for text in given {
        if Path::new(text).is_file() || (is_like_file(text) && !text.contains(',')) {
            items.push(WordItem::File(FilePath::new(text)));
        } else {
            items.extend(text.split(',').map(|word| WordItem::Word(word.to_owned())));
        }
    }
    (!items.is_empty()).then_some(Words(items))
}
