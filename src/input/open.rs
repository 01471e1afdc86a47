//! From a source to the reader that suits it.

use super::counts::{self, CountFile};
use super::examine::{Found, examine};
use super::fields::FieldReader;
use super::folder;
use super::options::ReadOptions;
use super::record::Reader;
use super::side;
use super::source::Source;
use crate::message::field;
use crate::{Error, Result};

pub(crate) enum Opened {
    Texts(Box<dyn Reader>),
    Counts(Box<CountFile>),
}

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<Opened> {
    let no_columns = |what: &str| match options.named_columns().next() {
        Some(column) => Err(Error::input(
            source,
            format_args!("there is no column `{column}`, since this is {what}"),
        )),
        None => Ok(()),
    };
    let reader: Box<dyn Reader> = match source {
        Source::Path(path) if path.is_dir() => Box::new(folder::FolderReader::new(path, options)?),
        _ => match examine(source, options, false)? {
            Found::Fields(fields) => Box::new(FieldReader::new(fields, source, options)?),
            Found::Plain(reader, what) => no_columns(&what).map(|()| reader)?,
            Found::Foreign(kind) => return Err(kind.refusal(&source.to_string())),
            Found::Counts(stream, format) => {
                no_columns("a count file")?;
                let listed = side::listed_vocabulary(options)?;
                return counts::read(stream, format, source, options, listed)
                    .map(|file| Opened::Counts(Box::new(file)));
            }
        },
    };
    match options.vocabulary {
        None => Ok(Opened::Texts(reader)),
        Some(_) => Err(Error::input(
            source,
            format!(
                "{} names the words of a count file (LDA-C, UCI, Matrix Market or SVMlight), and this is text",
                field("vocabulary")
            ),
        )),
    }
}
