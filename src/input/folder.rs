//! A folder with a document a file. The id is the path inside it, and the label the subfolder.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use walkdir::WalkDir;

use super::stream::{TextStream, invalid_text, read_error};
use super::{ReadOptions, Reader, Record, Source, format_by_extension};
use crate::{Error, Result};

pub(super) struct FolderReader {
    root: PathBuf,
    walk: walkdir::IntoIter,
    encoding: Option<&'static Encoding>,
    columns: Vec<String>,
    hidden: Skipped,
    binary: Skipped,
    tables: Skipped,
    records: u64,
}

#[derive(Default)]
struct Skipped {
    count: usize,
    first: String,
}

impl Skipped {
    fn add(&mut self, id: &str) {
        if self.count == 0 {
            id.clone_into(&mut self.first);
        }
        self.count += 1;
    }
}

impl FolderReader {
    pub fn new(root: &Path, options: &ReadOptions) -> Self {
        let walk = WalkDir::new(root).min_depth(1).follow_links(true);
        Self {
            root: root.to_owned(),
            walk: walk.sort_by_file_name().into_iter(),
            encoding: options.encoding,
            columns: Vec::new(),
            hidden: Skipped::default(),
            binary: Skipped::default(),
            tables: Skipped::default(),
            records: 0,
        }
    }

    /// The path inside the folder, spelt the same on every system.
    fn id(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        parts.join("/")
    }

    fn read_file(&mut self, path: &Path, id: String) -> Result<Option<Record>> {
        if format_by_extension(path).is_some() {
            self.tables.add(&id);
            return Ok(None);
        }
        let stream = TextStream::open(&Source::Path(path.to_owned()), self.encoding)?;
        if stream.binary_kind().is_some() {
            self.binary.add(&id);
            return Ok(None);
        }
        let name = stream.name.clone();
        let mut bytes = Vec::new();
        let read = stream.into_reader().read_to_end(&mut bytes);
        read.map_err(|cause| read_error(&name, cause))?;
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            invalid_text(&name, valid.split(|&byte| byte == b'\n').count() as u64)
        })?;
        let label = id.split_once('/').map(|(folder, _)| folder.to_owned());
        if label.is_some() && self.columns.is_empty() {
            self.columns.push("label".to_owned());
        }
        let cells = label.into_iter().collect();
        self.records += 1;
        Ok(Some(Record { id, text, cells }))
    }
}

impl Reader for FolderReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(entry) = self.walk.next() {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => error.path().unwrap_or(&self.root),
            };
            let id = self.id(path);
            // Before errors, since an editor's hidden lock file is a link to nowhere.
            if is_hidden(path) && !id.is_empty() {
                self.hidden.add(&id);
                if entry.is_ok_and(|entry| entry.file_type().is_dir()) {
                    self.walk.skip_current_dir();
                }
                continue;
            }
            let entry = entry.map_err(|error| {
                let cause = error
                    .io_error()
                    .map_or("its links form a loop".to_owned(), ToString::to_string);
                Error::read(self.root.join(&id).display(), std::io::Error::other(cause))
            })?;
            if entry.file_type().is_file()
                && let Some(record) = self.read_file(entry.path(), id)?
            {
                return Ok(Some(record));
            }
        }
        match self.warnings() {
            skipped if self.records == 0 && !skipped.is_empty() => {
                let problem = format!("there are no text files\n  {}", skipped.join("\n  "));
                Err(Error::input(self.root.display(), problem))
            }
            _ => Ok(None),
        }
    }

    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn warnings(&self) -> Vec<String> {
        let kinds = [
            (&self.hidden, "hidden files and folders skipped"),
            (&self.binary, "binary files skipped"),
            (
                &self.tables,
                "tables skipped (name a table by itself to read it)",
            ),
        ];
        let root = self.root.display();
        let met = kinds.into_iter().filter(|(skipped, _)| skipped.count > 0);
        met.map(|(Skipped { count, first }, what)| {
            format!("{root}: {what}: {count}, such as {first}")
        })
        .collect()
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || matches!(&*name, "__MACOSX" | "desktop.ini" | "Thumbs.db")
}

/// Whether reading `folder` would take the existing `file` for one of its documents.
pub fn is_document_in_folder(file: &Path, folder: &Path) -> bool {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    file.is_file()
        && TextStream::open(&Source::from(file), None).is_ok_and(|s| s.binary_kind().is_none())
        && walk
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry.path()))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .filter(|entry| format_by_extension(entry.path()).is_none())
            .any(|entry| same_file::is_same_file(entry.path(), file).unwrap_or(false))
}
