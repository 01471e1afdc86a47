//! Two inputs, such as documents and queries, that are read with one set of options.

use super::columns::find_column;
use super::examine::{Found, examine};
use super::format::Format;
use super::options::ReadOptions;
use super::sample::Sampled;
use super::settings::ReadSettings;
use super::source::Source;
use crate::Result;
use crate::store::{FileKind, file_kind};

/// What test collections call the id of a query or a document.
pub(crate) const OTHER_ID_NAMES: [&str; 8] = [
    "_id", "qid", "query_id", "query-id", "docno", "docid", "doc_id", "pid",
];
const QUERY_NAMES: [&str; 3] = ["text", "query", "question"];

/// Whether a column's name says that it holds the rows' own ids, as `Document ID`, `docno` and `number` do.
pub(crate) fn is_own_id_name(name: &str) -> bool {
    const SUBJECTS: [&str; 12] = [
        "", "q", "p", "pm", "uu", "doc", "document", "query", "question", "topic", "passage",
        "record",
    ];
    let plain = name
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "");
    ["id", "no", "nr", "num", "number", "identifier"]
        .iter()
        .filter_map(|ending| plain.strip_suffix(ending))
        .any(|subject| SUBJECTS.contains(&subject))
}

/// Whether a column's name says that it holds ids, which may be foreign keys such as `user_id`.
pub(crate) fn is_id_name(name: &str) -> bool {
    let last_word = name.trim().rsplit(|c: char| !c.is_alphanumeric()).next();
    is_own_id_name(name)
        || name.ends_with("Id")
        || last_word.is_some_and(|word| matches!(&*word.to_lowercase(), "id" | "uid"))
}

/// What a first look at an input shows.
#[derive(Default)]
struct Glance {
    columns: Vec<String>,
    has_counts: bool,
}

impl Glance {
    /// None for a pipe, which cannot be looked at twice. A fault is left for the reading to report.
    fn at(source: &Source, options: &ReadOptions) -> Result<Option<Self>> {
        let path = match source {
            Source::Path(path) => path,
            Source::Stdin => return Ok(None),
            Source::Memory(documents) => {
                return Ok(Some(Self {
                    columns: documents.column_names(options)?,
                    has_counts: false,
                }));
            }
        };
        let in_folder = path.is_dir();
        let mut glance = Self::default();
        let files = walkdir::WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name();
        let files = files
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        for file in files.take(10) {
            if !in_folder && file_kind(path)? != FileKind::Other {
                break;
            }
            match examine(&Source::Path(file.into_path()), options, in_folder) {
                Ok(Found::Fields(fields)) => {
                    let known = fields.names().to_vec();
                    let sampled =
                        Sampled::new(fields).map(|sampled| sampled.fields.names().to_vec());
                    glance.columns.extend(sampled.unwrap_or(known));
                }
                Ok(Found::Counts(..)) => glance.has_counts = !in_folder,
                _ => {}
            }
        }
        Ok((path.is_file() || in_folder).then_some(glance))
    }

    fn has(&self, column: &str) -> bool {
        find_column(&self.columns, column).is_some()
    }
}

impl ReadOptions {
    /// For the second input: without the columns that it lacks, and without a word list unless it
    /// is a count file.
    pub fn for_second(&self, source: &Source) -> Result<Self> {
        let is_table = matches!(
            source.path().and_then(Format::by_extension),
            Some(Format::Csv | Format::Tsv)
        );
        let options = Self {
            format: None,
            no_header: self.no_header && is_table,
            header_rows: self.header_rows.filter(|_| is_table),
            dates: None,
            ..self.clone()
        };
        let Some(glance) = Glance::at(source, &options)? else {
            return Ok(Self {
                dates: None,
                ..self.clone()
            });
        };
        Ok(Self {
            vocabulary: self.vocabulary.clone().filter(|_| glance.has_counts),
            ..options.keeping_columns(|column| glance.has(column))
        })
    }

    /// For the first input: without the columns that only the second has.
    pub fn for_first(&self, source: &Source, second: &Source) -> Result<Self> {
        let own = Glance::at(source, self)?;
        let other = self.for_second(second)?;
        Ok(self.clone().keeping_columns(|column| {
            own.as_ref().is_none_or(|own| own.has(column))
                || !other.named_columns().any(|name| name == column)
        }))
    }

    /// As [`for_second`](Self::for_second), with the usual names of a table of queries too. Every
    /// query is kept, and whole.
    pub fn for_queries(&self, source: &Source) -> Result<Self> {
        let mut options = Self {
            are_queries: true,
            keep_text: true,
            dedupe: false,
            cut: None,
            strip_quoted: false,
            header_rows: None,
            model: Some(
                self.model
                    .as_ref()
                    .map_or_else(ReadSettings::default, ReadSettings::for_queries),
            ),
            ..self.for_second(source)?
        };
        if let Some(glance) = Glance::at(source, &options)? {
            let first = |names: &[&str]| {
                names
                    .iter()
                    .find(|name| glance.has(name))
                    .map(|&name| name.to_owned())
            };
            // MS MARCO's queries have no header, so the first id has been taken for a name.
            if let [id, _] = &glance.columns[..]
                && id.ends_with(|c: char| c.is_ascii_digit())
                && !id.starts_with("column_")
                && options.named_columns().next().is_none()
                && first(&QUERY_NAMES).is_none()
            {
                options.no_header = true;
                options.id_column = Some("column_1".to_owned());
                options.text_columns.push("column_2".to_owned());
            }
            if options.text_columns.is_empty() {
                options.text_columns.extend(first(&QUERY_NAMES));
            }
            options.id_column = options
                .id_column
                .or_else(|| first(&["id"]))
                .or_else(|| first(&OTHER_ID_NAMES));
        }
        Ok(options)
    }

    fn keeping_columns(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.text_columns.retain(|column| keep(column));
        self.id_column.take_if(|column| !keep(column));
        self.label_column.take_if(|column| !keep(column));
        self
    }
}
