//! Other tools' word vectors, in and out: word2vec's text and binary, GloVe's text, and fastText's
//! `.bin` and `.vec`. docs/vector-files.md gives the layouts.

mod bytes;
mod fasttext;
mod plain;
mod words;

use std::borrow::Cow;
use std::io::Write;

use crate::input::{Encoding, TextStream};
use crate::models::vectors::{Precision, WordVectors};
use crate::{Error, Observer, Result};
use bytes::Bytes;
use words::Words;

const MAX_DIMENSIONS: usize = 1 << 16;

/// Another tool's file format for word vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum VectorFormat {
    /// Text with a header, which is also fastText's .vec
    #[cfg_attr(feature = "cli", value(alias = "vec"))]
    #[serde(alias = "vec")]
    Word2vec,
    /// word2vec's binary format
    #[cfg_attr(feature = "cli", value(alias = "word2vec-bin"))]
    #[serde(alias = "word2vec-bin")]
    Word2vecBinary,
    /// Text without a header
    Glove,
    /// fastText's .bin, with its n-grams
    Fasttext,
}

/// How another tool's word vectors are read.
#[derive(Debug, Clone, Copy)]
pub struct ImportOptions {
    /// The file's format. It is told from the first bytes when unset.
    pub format: Option<VectorFormat>,
    /// The encoding of the words. UTF-8 when unset.
    pub encoding: Option<&'static Encoding>,
    /// The precision that the model stores the vectors in.
    pub precision: Precision,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            format: None,
            encoding: None,
            precision: Precision::Single,
        }
    }
}

pub(super) fn read(
    stream: TextStream,
    options: ImportOptions,
    observer: &dyn Observer,
) -> Result<(WordVectors, VectorFormat)> {
    let format = options.format.or_else(|| recognize(stream.head(), stream.line_ending())).ok_or_else(|| {
        let problem = "this is no file of word vectors, and no state of MALLET's\n  semlat imports word2vec's text and binary, \
            GloVe's text, and fastText's .vec and .bin (from version 11), plain or packed by gzip or zstd. Unpack a zip archive first.";
        Error::input(&stream.origin.name, problem)
    })?;
    let bytes = Bytes::new(stream);
    let words = Words::new(options.encoding, observer);
    let parts = match format {
        VectorFormat::Fasttext => fasttext::read(bytes, words)?,
        VectorFormat::Word2vecBinary => plain::read_binary(bytes, words)?,
        _ => plain::read_text(bytes, words, format == VectorFormat::Word2vec)?,
    };
    Ok((parts.assemble(options.precision)?, format))
}

/// Words keep their order, which for a trained model is falling frequency. `name` is what errors call `out`.
pub(crate) fn export_vectors(
    model: &WordVectors,
    format: VectorFormat,
    out: &mut dyn Write,
    name: &str,
) -> Result<()> {
    let separator = match format {
        VectorFormat::Word2vecBinary => ' ',
        VectorFormat::Fasttext => '\0',
        VectorFormat::Word2vec | VectorFormat::Glove => '\n',
    };
    if let Some(word) = model
        .vocabulary()
        .words()
        .iter()
        .find(|word| spelling(model, word).contains(separator))
    {
        let problem =
            format!("in this format {separator:?} ends a word, so it cannot hold `{word:.40}`");
        return Err(Error::input(name, problem));
    }
    let mut put = |bytes: &[u8]| {
        out.write_all(bytes)
            .map_err(|cause| Error::write(name, cause))
    };
    match format {
        VectorFormat::Fasttext => fasttext::write(model, &mut put),
        _ => plain::write(model, format, &mut put),
    }
}

/// Other tools join a phrase's words by `_`.
fn spelling<'a>(model: &WordVectors, word: &'a str) -> Cow<'a, str> {
    match model.vocabulary().phrases() {
        [] => word.into(),
        _ => word.replace(' ', "_").into(),
    }
}

fn recognize(head: &[u8], line_ending: u8) -> Option<VectorFormat> {
    if head.starts_with(&fasttext::MAGIC.to_le_bytes()) {
        return Some(VectorFormat::Fasttext);
    }
    let mut lines = head
        .split(|&byte| byte == line_ending)
        .filter(|line| !line.trim_ascii().is_empty());
    let first = lines.next()?;
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    if plain::header(first).is_none() {
        return plain::starts_like_row(first).then_some(VectorFormat::Glove);
    }
    // A few bad rows are left for the parser to name.
    let rows: Vec<&[u8]> = lines.take(10).collect();
    let mostly_rows = 2 * rows
        .iter()
        .filter(|row| plain::starts_like_row(row))
        .count()
        > rows.len();
    Some(
        match mostly_rows || (str::from_utf8(head).is_ok() && !head.iter().any(is_control)) {
            true => VectorFormat::Word2vec,
            false => VectorFormat::Word2vecBinary,
        },
    )
}
