//! A folder. A file is one document, unless it is a table, a shard or a mailbox. The label is the subfolder.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use walkdir::WalkDir;

use super::columns::find_column;
use super::examine::{Found, examine};
use super::fields::FieldReader;
use super::format::{Format, extension};
use super::options::ReadOptions;
use super::record::{Reader, Record, Remark};
use super::sample::Sampled;
use super::source::Source;
use super::{mail, prose};
use crate::message::{field_is, switch};
use crate::progress::stop_if_cancelled;
use crate::{Error, Result};

pub(super) struct FolderReader {
    root: PathBuf,
    options: ReadOptions,
    files: std::vec::IntoIter<PathBuf>,
    /// The names of the files that may be documents, with and without their extensions.
    loose_names: HashSet<String>,
    current: Option<Current>,
    columns: Vec<String>,
    /// How many files have met each fate, and the first of them.
    tallies: BTreeMap<String, (usize, String)>,
    remarks: Vec<Remark>,
    /// The column that was taken for the text, which later shards then follow.
    guess: Option<prose::Guess>,
    has_tables: bool,
    records: u64,
    census: Census,
}

/// What has become of the files, apart from hidden ones and housekeeping.
#[derive(Default)]
struct Census {
    read: usize,
    /// Skipped files that most likely hold text, such as PDFs.
    unread_documents: usize,
    /// Skipped images, count files and tables without prose.
    clutter: usize,
}

impl Census {
    /// More than this, and such files are what the folder is for, as with scanned pages.
    const MAX_CLUTTER: usize = 10;

    fn skipped(&self) -> usize {
        self.unread_documents + self.clutter
    }

    fn is_mostly_skipped(&self) -> bool {
        match self.clutter > Self::MAX_CLUTTER {
            true => self.skipped() > self.read,
            false => self.unread_documents > self.read,
        }
    }
}

struct Current {
    reader: Box<dyn Reader>,
    id: String,
    /// Where each of its columns is among the folder's.
    places: Vec<usize>,
}

impl FolderReader {
    pub fn new(root: &Path, options: &ReadOptions) -> Result<Self> {
        let mut reader = Self {
            root: root.to_owned(),
            options: options.clone(),
            files: Default::default(),
            loose_names: HashSet::new(),
            current: None,
            columns: Vec::new(),
            tallies: BTreeMap::new(),
            remarks: Vec::new(),
            guess: None,
            has_tables: false,
            records: 0,
            census: Census::default(),
        };
        let mut files = reader.list()?;
        let is_of_shards = files.iter().any(|path| {
            let extension = extension(path).unwrap_or_default();
            Format::by_extension(path).is_some() || matches!(&*extension, "parquet" | "xlsx")
        });
        let is_slack = is_slack_export(root, &files);
        let only_describes = |path: &mut PathBuf| {
            is_housekeeping(path, is_of_shards) || (is_slack && path.parent() == Some(root))
        };
        for path in files.extract_if(.., only_describes) {
            reader.tally(
                "files skipped that only describe the others",
                &reader.id(&path),
            );
        }
        for path in files
            .iter()
            .filter(|path| Format::by_extension(path).is_none())
        {
            let names = [path.file_name(), path.file_stem()].into_iter().flatten();
            reader
                .loose_names
                .extend(names.map(|name| name.to_string_lossy().into_owned()));
        }
        reader.files = files.into_iter();
        Ok(reader)
    }

    fn list(&mut self) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(&self.root).min_depth(1).follow_links(true);
        let mut walk = walk.sort_by_file_name().into_iter();
        let mut files = Vec::new();
        while let Some(entry) = walk.next() {
            stop_if_cancelled();
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => error.path().unwrap_or(&self.root),
            };
            let id = self.id(path);
            // Before errors, since an editor's hidden lock file is a link to nowhere.
            if is_hidden(path) && !id.is_empty() {
                self.tally("hidden files and folders skipped", &id);
                if entry.is_ok_and(|entry| entry.file_type().is_dir()) {
                    walk.skip_current_dir();
                }
                continue;
            }
            let entry = entry.map_err(|error| {
                let cause = error
                    .io_error()
                    .map_or("its links form a loop".to_owned(), ToString::to_string);
                Error::read(self.root.join(&id).display(), std::io::Error::other(cause))
            })?;
            files.extend(entry.file_type().is_file().then(|| entry.into_path()));
        }
        Ok(files)
    }

    /// The path inside the folder, spelt the same on every system.
    fn id(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        parts.join("/")
    }

    fn tally(&mut self, fate: &str, id: &str) {
        self.tallies
            .entry(fate.to_owned())
            .or_insert_with(|| (0, id.to_owned()))
            .0 += 1;
    }

    /// None for a file that is skipped.
    fn open(&mut self, path: PathBuf, id: &str) -> Result<Option<Box<dyn Reader>>> {
        let source = Source::Path(path);
        let found = examine(&source, &self.options, true)?;
        let is_document = matches!(found, Found::Foreign(kind) if !kind.is_image());
        let fate = match found {
            Found::Plain(reader, _) => return Ok(Some(reader)),
            Found::Foreign(kind) => format!("files skipped, each {}", kind.name()),
            Found::Counts(..) => "count files skipped (name one by itself to read it)".to_owned(),
            Found::Fields(fields) => match self.open_table(Sampled::new(fields)?, &source)? {
                Some(reader) => return Ok(Some(Box::new(reader))),
                None => "tables skipped that list the files or have no column of text".to_owned(),
            },
        };
        match is_document {
            true => self.census.unread_documents += 1,
            false => self.census.clutter += 1,
        }
        self.tally(&fate, id);
        Ok(None)
    }

    fn open_table(&mut self, table: Sampled, source: &Source) -> Result<Option<FieldReader>> {
        if let Some(text) = table.named_text(&self.options) {
            self.has_tables = true;
            return FieldReader::with_text(table, text, source, &self.options).map(Some);
        }
        table.check_countable()?;
        let guess = self.guess.clone().filter(|guess| table.has(&guess.column));
        let guess = match guess.map_or_else(|| prose::choose(&table, &self.options), Ok) {
            _ if self.lists_files(&table) => return Ok(None),
            Ok(guess) => self.guess.insert(guess).clone(),
            Err(_) if !prose::is_wordy(&table) => return Ok(None),
            Err(problem) => return Err(Error::input(source, problem)),
        };
        self.has_tables = true;
        FieldReader::with_guess(table, guess, source, &self.options).map(Some)
    }

    /// Whether a table is an index of the folder, whose titles are not documents of their own.
    fn lists_files(&self, table: &Sampled) -> bool {
        let is_file = |cell: &str| {
            self.loose_names
                .contains(cell.rsplit(['/', '\\']).next().unwrap_or(cell))
        };
        let listing = table
            .rows
            .iter()
            .filter(|row| row.cells.iter().any(|cell| is_file(cell.1.as_str())));
        2 * listing.count() > table.rows.len()
    }

    /// Gives a file's record the folder's ids and columns.
    fn adopt(&mut self, mut record: Record, from: &mut Current) -> Record {
        let mut place = |name: &str| {
            find_column(&self.columns, name).unwrap_or_else(|| {
                self.columns.push(name.to_owned());
                self.columns.len() - 1
            })
        };
        let new = &from.reader.columns()[from.places.len()..];
        from.places.extend(new.iter().map(|name| place(name)));
        let label = from
            .id
            .split_once('/')
            .map(|(folder, _)| (place("label"), folder.to_owned()));
        let own = from
            .places
            .iter()
            .copied()
            .zip(std::mem::take(&mut record.cells));
        record.cells.resize(self.columns.len(), String::new());
        label
            .into_iter()
            .chain(own)
            .for_each(|(place, cell)| record.cells[place] = cell);
        if record.is_numbered {
            record.id = match from.reader.is_single() {
                true => from.id.clone(),
                false => format!("{}:{}", from.id, record.id),
            };
        }
        let is_plain = from.reader.is_single() && from.places.is_empty();
        let start = &record.text.as_bytes()[..record.text.len().min(4096)];
        if is_plain && self.options.format.is_none() && mail::starts_like_message(start) {
            let fate = format!(
                "files read with their mail headers as text (see {} and {})",
                switch("strip_quoted"),
                field_is("input_format", "eml")
            );
            self.tally(&fate, &from.id);
        }
        self.records += 1;
        record
    }

    fn check_end(&self) -> Result<()> {
        let problem = match self.options.named_columns().next() {
            _ if self.records == 0 && !self.tallies.is_empty() => {
                format!(
                    "there are no text files\n  {}",
                    Vec::from_iter(self.tallied()).join("\n  ")
                )
            }
            _ if self.census.is_mostly_skipped() => {
                format!(
                    "most of this folder would be skipped: {} files, against {} that can be read\n  {}\n  \
                     Convert them to text first, as pdftotext and pandoc do. To go without them, move them out,\n  \
                     or name the other files, as in {} {}.",
                    self.census.skipped(),
                    self.census.read,
                    Vec::from_iter(self.tallied()).join("\n  "),
                    self.root.join("*.txt").display(),
                    field_is("input_format", "document")
                )
            }
            Some(column) if !self.has_tables => {
                format!(
                    "there is no column `{column}`, since this is a folder with a document a file"
                )
            }
            _ => return Ok(()),
        };
        Err(Error::input(self.root.display(), problem))
    }

    fn tallied(&self) -> impl Iterator<Item = String> {
        let root = self.root.display();
        let tallies = self.tallies.iter();
        tallies
            .map(move |(fate, (count, first))| format!("{root}: {fate}: {count}, such as {first}"))
    }
}

impl Reader for FolderReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        const MAX_REMARKS: usize = 20;
        loop {
            if let Some(mut current) = self.current.take() {
                if let Some(record) = current.reader.next_record()? {
                    let record = self.adopt(record, &mut current);
                    self.current = Some(current);
                    return Ok(Some(record));
                }
                for remark in current.reader.remarks() {
                    if self.remarks.len() == MAX_REMARKS {
                        self.tally("more warnings about its files", &current.id);
                    } else if !self.remarks.contains(&remark) {
                        self.remarks.push(remark);
                    }
                }
            }
            let Some(path) = self.files.next() else {
                return self.check_end().map(|()| None);
            };
            let id = self.id(&path);
            self.current = self.open(path, &id)?.map(|reader| Current {
                reader,
                id,
                places: Vec::new(),
            });
            self.census.read += usize::from(self.current.is_some());
        }
    }

    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn remarks(&self) -> Vec<Remark> {
        self.remarks
            .iter()
            .cloned()
            .chain(self.tallied().map(Remark::Warning))
            .collect()
    }
}

/// What Thunderbird, Spark and Hugging Face leave beside the data, and the notes beside shards.
fn is_housekeeping(path: &Path, is_of_shards: bool) -> bool {
    const NAMES: [&str; 7] = [
        "msgFilterRules.dat",
        "popstate.dat",
        "_SUCCESS",
        "_metadata",
        "_common_metadata",
        "dataset_info.json",
        "dataset_infos.json",
    ];
    let is_note = path.file_stem().is_some_and(|stem| {
        ["readme", "license", "licence"]
            .iter()
            .any(|note| stem.eq_ignore_ascii_case(note))
    });
    (is_note && is_of_shards)
        || path.extension().is_some_and(|e| e == "msf")
        || NAMES.iter().any(|name| path.ends_with(name))
}

/// Its messages are in a file for each channel and day. The files at its top list channels and people.
fn is_slack_export(root: &Path, files: &[PathBuf]) -> bool {
    let is_day = |path: &PathBuf| {
        let day = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".json"));
        path.parent() != Some(root) && day.is_some_and(|day| day.parse::<NaiveDate>().is_ok())
    };
    root.join("channels.json").is_file() && files.iter().any(is_day)
}

/// Office keeps a lock file whose name starts with `~$` beside an open document.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || matches!(&*name, "__MACOSX" | "desktop.ini" | "Thumbs.db")
}

/// Whether reading `folder` might take documents from the existing `file`.
pub(crate) fn is_document_in_folder(file: &Path, folder: &Path) -> bool {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    file.is_file()
        && walk
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry.path()))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .any(|entry| same_file::is_same_file(entry.path(), file).unwrap_or(false))
        && !matches!(
            examine(&Source::from(file), &ReadOptions::default(), true),
            Ok(Found::Foreign(_))
        )
}
