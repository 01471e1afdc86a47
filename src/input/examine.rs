//! Finding out what one file is, and starting the parser that suits it.

use std::path::Path;

use super::bytes::ByteStream;
use super::foreign::{Kind, structured};
use super::format::{Format, extension};
use super::lines::{LineReader, WholeReader};
use super::nested::Nested;
use super::options::ReadOptions;
use super::record::Reader;
use super::row::{Fields, Naming};
use super::source::Source;
use super::stream::TextStream;
use super::subheaders::Body;
use super::{citations, detect, fasttext, foreign, header, json, mail, mallet, table};
use crate::Result;
use crate::message::{field, field_is, switch};

/// What a file has turned out to be.
pub(super) enum Found {
    Fields(Box<dyn Fields>),
    /// With no columns. The text says what it is, for a message.
    Plain(Box<dyn Reader>, String),
    Counts(TextStream, Format),
    Foreign(Kind),
}

/// In a folder, a file is one document unless its name or a signature says otherwise.
pub(super) fn examine(source: &Source, options: &ReadOptions, in_folder: bool) -> Result<Found> {
    let mut table = match start_parser(source, options, in_folder)? {
        Found::Fields(table) => table,
        other => return Ok(other),
    };
    if table.naming() == Naming::Header && !table.names().is_empty() {
        table = Box::new(Body::new(table, source.to_string(), options.header_rows));
    }
    Ok(Found::Fields(Box::new(Nested::new(table, options))))
}

fn start_parser(source: &Source, options: &ReadOptions, in_folder: bool) -> Result<Found> {
    let bytes = ByteStream::open(source)?;
    match foreign::signed_kind(bytes.head()) {
        Some(kind @ (foreign::ZIP | foreign::OLD_OFFICE | foreign::PARQUET)) => {
            return open_binary_table(bytes, kind, source.to_string(), options);
        }
        Some(kind) => return Ok(Found::Foreign(Kind::Binary(kind))),
        None => {}
    }
    let path = match source {
        Source::Path(path) => path,
        Source::Stdin | Source::Memory(_) => Path::new(""),
    };
    let named = options.format.or_else(|| Format::by_extension(path));
    // Mail names its own character sets.
    let is_mail = match named {
        Some(format) => matches!(format, Format::Mbox | Format::Eml),
        None => {
            mail::starts_like_mailbox(bytes.head()) || is_message(path, bytes.head(), in_folder)
        }
    };
    let stream = TextStream::decode(bytes, options.encoding.filter(|_| !is_mail))?;
    let head = stream.head();
    let markup = structured::by_start(head).filter(|_| options.format.is_none());
    if let Some(kind) = foreign::binary_kind(head).map(Kind::Binary).or(markup) {
        return Ok(Found::Foreign(kind));
    }
    let format = match named {
        Some(format) => format,
        None if !in_folder => detect::by_content(head, options),
        None if is_message(path, head, true) => Format::Eml,
        None if header::is_tabbed(head, options) => Format::Tsv,
        None => detect::by_signature(head).unwrap_or(Format::Document),
    };
    let structure = match format {
        _ if named.is_some() => None,
        Format::Text | Format::Mallet => structured::by_lines(head),
        Format::Document => structured::in_folder(head),
        _ => None,
    };
    if let Some(kind) = structure {
        return Ok(Found::Foreign(kind));
    }
    let fields: Box<dyn Fields> = match format {
        Format::Text => {
            let doubt = options
                .format
                .is_none()
                .then(|| doubt_about_lines(head))
                .flatten();
            let what = format!("read as a document a line (see {})", field("input_format"));
            return Ok(Found::Plain(
                Box::new(LineReader::new(stream, doubt, options)),
                what,
            ));
        }
        Format::Document => {
            return Ok(Found::Plain(
                Box::new(WholeReader::new(stream, options)),
                "read as one document".to_owned(),
            ));
        }
        Format::LdaC | Format::Uci | Format::MatrixMarket | Format::Svmlight => {
            return Ok(Found::Counts(stream, format));
        }
        Format::Csv | Format::Tsv => {
            Box::new(table::Rows::new(stream, format, named.is_some(), options)?)
        }
        Format::Json | Format::Jsonl => Box::new(json::Objects::new(stream, format, options)?),
        Format::Ris | Format::Pubmed => Box::new(citations::Citations::new(stream, format)),
        #[cfg(not(feature = "mail"))]
        Format::Mbox | Format::Eml => {
            return Err(crate::Feature::Mail.missing_for(format_args!("reading {source} as mail")));
        }
        #[cfg(feature = "mail")]
        Format::Mbox | Format::Eml => {
            let is_guessed = named.is_none() && !in_folder;
            Box::new(mail::Messages::new(stream, format, is_guessed, options))
        }
        Format::Fasttext => Box::new(fasttext::LabelledLines::new(
            stream,
            options.format.is_none(),
        )),
        Format::Mallet => Box::new(mallet::ImportLines::new(stream, options.format.is_none())),
    };
    Ok(Found::Fields(fields))
}

/// `kind` is what the file is by its first bytes, which a workbook shares with other archives.
#[cfg(feature = "tables")]
fn open_binary_table(
    bytes: ByteStream,
    kind: &'static str,
    name: String,
    options: &ReadOptions,
) -> Result<Found> {
    let file = bytes.into_file()?;
    if kind == foreign::PARQUET {
        return Ok(Found::Fields(Box::new(super::parquet::Rows::new(
            file, name,
        )?)));
    }
    let sheet = super::workbook::open(file, kind, name, options)?;
    Ok(sheet.map_or_else(|kind| Found::Foreign(Kind::Binary(kind)), Found::Fields))
}

/// This is an error even in a folder, where skipping the file would lose its documents.
#[cfg(not(feature = "tables"))]
fn open_binary_table(
    _: ByteStream,
    kind: &'static str,
    name: String,
    _: &ReadOptions,
) -> Result<Found> {
    let work = match kind {
        foreign::PARQUET => format!("reading {name}, which is {kind},"),
        _ => format!("reading {name}, which may be a workbook,"),
    };
    Err(crate::Feature::Tables.missing_for(work))
}

/// In a folder, headers make a file mail only in a Maildir, so that like files are read alike.
fn is_message(path: &Path, head: &[u8], in_folder: bool) -> bool {
    let is_in_maildir = || {
        let parent = path.parent().and_then(Path::file_name);
        parent.is_some_and(|name| name == "cur" || name == "new")
            && extension(path).as_deref() != Some("txt")
    };
    (!in_folder || is_in_maildir()) && mail::starts_like_message(head)
}

fn doubt_about_lines(head: &[u8]) -> Option<String> {
    let doubt = if header::has_even_columns(head) {
        format!(
            "looks like a table with no header, and each whole line was read as a document\n  \
         Give {} to read its columns",
            switch("no_header")
        )
    } else if let Some(kind) = structured::suspected(head) {
        format!(
            "may be {}, and each line was read as a document\n  \
             Convert it to a table with a row for each document",
            kind.name()
        )
    } else if structured::is_wrapped(head) {
        format!(
            "has sentences that run on from line to line, and each line was read as a document\n  \
         Give {}, with {} to cut it up",
            field_is("input_format", "document"),
            field("chunk_tokens")
        )
    } else if mallet::is_likely(head, &[' ']) {
        format!(
            "looks like MALLET's import lines, and each whole line was read as a document\n  \
         Give {}",
            field_is("input_format", "mallet")
        )
    } else {
        return None;
    };
    Some(format!(
        "{doubt}, or confirm with {}.",
        field_is("input_format", "text")
    ))
}
