//! Where results go. A path is checked and claimed before the work starts, and never replaces an input.

mod claims;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::formats::{Cell, RowFormat, RowWriter};
use crate::input::{is_document_in_folder, vocabulary_beside};
use crate::store::{ResultKind, check_writable, free_space, is_stream, resolve, write_atomically};
use crate::{Error, Result};
use same_file::{Handle, is_same_file};

use super::options::Global;

pub use claims::{add_inputs, claim, release_claims};

/// The path of a corpus or model to write. `extension` is the usual one for it.
pub fn required_path<'a>(
    global: &'a Global,
    extension: &str,
    inputs: &[&Path],
) -> Result<&'a Path> {
    let example = format!("such as -o result.{extension}");
    let path = global.output_path();
    let path = path.ok_or_else(|| Error::setting(format!("name the file to write, {example}")))?;
    check_stored(path, extension, inputs).map(|()| path)
}

/// Checks the path of a corpus, model or report to write.
pub fn check_stored(path: &Path, extension: &str, inputs: &[&Path]) -> Result<()> {
    check(path, inputs)?;
    refuse_misleading_name(path, &[extension])?;
    let kind = match extension {
        "slc" => ResultKind::Corpus,
        "html" => ResultKind::Report,
        _ => ResultKind::Model,
    };
    kind.check_replaces(path)
}

/// Two results of one command, neither of which need exist yet.
pub fn refuse_same(path: &Path, other: Option<&Path>) -> Result<()> {
    if other.is_some_and(|other| resolve(path) == resolve(other)) {
        let problem = format!("{} is named for two different results", path.display());
        return Err(Error::setting(problem));
    }
    Ok(())
}

pub fn has_known_extension(path: &Path) -> bool {
    const KNOWN: [&str; 22] = [
        "parquet",
        "xlsx",
        "xls",
        "ods",
        "zst",
        "npz",
        "ris",
        "nbib",
        "mbox",
        "eml",
        "vocab",
        "csv",
        "tsv",
        "txt",
        "json",
        "jsonl",
        "gz",
        "npy",
        "mtx",
        "slc",
        "slm",
        "checkpoint",
    ];
    KNOWN.contains(&extension_of(path).as_str())
}

/// Catches a slip such as `-o posts.csv`, which would replace data with a file of another kind.
pub fn refuse_misleading_name(path: &Path, fitting: &[&str]) -> Result<()> {
    if has_known_extension(path) && !fitting.contains(&extension_of(path).as_str()) {
        let path = path.display();
        let usual = fitting[0];
        return Err(Error::setting(format!(
            "{path} is no name for this file; end it in .{usual}"
        )));
    }
    Ok(())
}

/// Checks that a result made from `inputs` can be written, and claims its path.
pub fn check(path: &Path, inputs: &[&Path]) -> Result<()> {
    prepare(path, inputs)?;
    claims::claim_result(path)
}

fn prepare(path: &Path, inputs: &[&Path]) -> Result<()> {
    refuse_inputs(path, inputs)?;
    add_inputs(inputs);
    check_writable(path)
}

/// Claims a folder that is yet to be made, if its parent is there to hold the claim.
pub fn claim_missing_folder(folder: &Path) -> Result<()> {
    match resolve(folder).parent().is_some_and(Path::is_dir) {
        true => claim(folder),
        false => Ok(()),
    }
}

/// As [`check`], for files that are to go into `folder`, which is made if it is missing.
pub fn check_in_folder(folder: &Path, names: &[&str], inputs: &[&Path]) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::write(folder.display(), cause))?;
    names.iter().try_for_each(|name| {
        let path = folder.join(name);
        prepare(&path, inputs).and_then(|()| claim(&path))
    })
}

fn refuse_inputs(path: &Path, inputs: &[&Path]) -> Result<()> {
    let is_read_from = |&input: &&Path| {
        if input == Path::new("-") {
            matches!((Handle::stdin(), Handle::from_path(path)), (Ok(a), Ok(b)) if a == b)
        } else if input.is_dir() {
            is_document_in_folder(path, input)
        } else {
            // Opening a pipe to compare it would block, or use its data up.
            input.is_file()
                && [Some(input.to_owned()), vocabulary_beside(input)]
                    .iter()
                    .flatten()
                    .any(|file| is_same_file(file, path).unwrap_or(false))
        }
    };
    if path.is_file() && inputs.iter().any(is_read_from) {
        let path = path.display();
        let problem = format!("{path} is an input, and would be overwritten; choose another name");
        return Err(Error::setting(problem));
    }
    Ok(())
}

fn extension_of(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Standard output, or the file that -o names.
pub struct Output<'a> {
    path: Option<&'a Path>,
    json: bool,
}

impl<'a> Output<'a> {
    /// For rows that go along with a stored file. They make way if that takes standard output.
    pub fn standard(global: &Global) -> Self {
        let names = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new);
        let is_taken = global
            .output_path()
            .is_some_and(|path| names.contains(&path));
        Self {
            path: is_taken.then_some(Path::new("/dev/stderr")),
            json: global.json,
        }
    }

    pub fn new(global: &'a Global, inputs: &[&Path]) -> Result<Self> {
        let path = global.output_path();
        path.map(|path| check(path, inputs)).transpose()?;
        Ok(Self {
            path,
            json: global.json,
        })
    }

    /// Like [`new`](Self::new), and the path must name a format for rows.
    pub fn for_rows(global: &'a Global, inputs: &[&Path]) -> Result<Self> {
        let output = Self::new(global, inputs)?;
        output.format().map(|_| output)
    }

    /// A second file of rows that the command writes, if one is named.
    pub fn beside(&self, path: Option<&'a Path>, inputs: &[&Path]) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Ok(None);
        };
        check(path, inputs)?;
        refuse_same(path, self.path)?;
        let output = Self {
            path: Some(path),
            json: self.json || extension_of(path) == "json",
        };
        output.format().map(|_| Some(output))
    }

    /// None for a pipe or a terminal.
    pub fn free_space(&self) -> Option<u64> {
        free_space(self.path.unwrap_or(Path::new("/dev/stdout")))
    }

    pub fn is_matrix_market(&self) -> bool {
        self.path.is_some_and(|path| extension_of(path) == "mtx")
    }

    pub fn is_npy(&self) -> bool {
        self.path.is_some_and(|path| extension_of(path) == "npy")
    }

    pub fn format(&self) -> Result<RowFormat> {
        let plain = if self.json {
            RowFormat::JsonLines
        } else {
            RowFormat::Table
        };
        let Some(path) = self.path else {
            return Ok(plain);
        };
        match extension_of(path).as_str() {
            "csv" => Ok(RowFormat::Delimited(b',')),
            "tsv" => Ok(RowFormat::Delimited(b'\t')),
            "jsonl" | "ndjson" => Ok(RowFormat::JsonLines),
            "parquet" => Ok(RowFormat::Parquet),
            "txt" => Ok(plain),
            "json" if self.json => Ok(plain),
            _ if is_stream(path) => Ok(plain),
            _ => Err(Error::setting(format!(
                "cannot tell what to write to {}; end it in .csv, .tsv, .jsonl, .parquet or .txt (`transform` and `pairwise` also write .npy)",
                path.display()
            ))),
        }
    }

    pub fn name(&self) -> String {
        let named = self.path.map(|path| path.display().to_string());
        named.unwrap_or_else(|| "standard output".to_owned())
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if let Some(path) = self.path {
            return write_atomically(path, fill);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        fill(&mut out)?;
        out.flush()
            .map_err(|cause| Error::write(self.name(), cause))
    }

    /// A field a line for people, and one row for programs.
    pub fn write_record(&self, fields: &[(&str, Cell)]) -> Result<()> {
        let (names, cells): (Vec<&str>, Vec<Cell>) = fields.iter().copied().unzip();
        if self.format()? != RowFormat::Table {
            return self.write_rows(&names, |rows| rows.write(&cells));
        }
        self.write_rows(&["field", "value"], |rows| {
            let mut lines = fields.iter().map(|&(name, cell)| [Cell::Text(name), cell]);
            lines.try_for_each(|line| rows.write(&line))
        })
    }

    /// Writes rows with these column names.
    pub fn write_rows(
        &self,
        names: &[&str],
        fill: impl FnOnce(&mut RowWriter) -> Result<()>,
    ) -> Result<()> {
        let format = self.format()?;
        let name = self.name();
        self.write(|out| {
            let mut rows = RowWriter::new(out, &name, format, names);
            fill(&mut rows)?;
            rows.finish()
        })
    }
}
